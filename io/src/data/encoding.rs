//! The types of number that files hold, and their conversion to Bend's wherever no value changes.

use std::fmt::{self, Debug, Display};
use std::str::{FromStr, ParseBoolError};

use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};
use half::{bf16, f16};

use bend_net::Scalar;

/// Cells are converted so many at a time, through a buffer that stays in the cache.
const BATCH: usize = 1024;

/// How a file stores a cell. The names are those of safetensors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Bool,
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F16,
    BF16,
    F32,
    F64,
}

impl Encoding {
    pub const ALL: [Encoding; 13] = {
        use Encoding::*;
        [Bool, U8, I8, U16, I16, U32, I32, U64, I64, F16, BF16, F32, F64]
    };

    /// In bytes.
    pub fn size(self) -> usize {
        match self {
            Encoding::Bool | Encoding::U8 | Encoding::I8 => 1,
            Encoding::U16 | Encoding::I16 | Encoding::F16 | Encoding::BF16 => 2,
            Encoding::U32 | Encoding::I32 | Encoding::F32 => 4,
            Encoding::U64 | Encoding::I64 | Encoding::F64 => 8,
        }
    }

    /// NumPy's name, without the byte order.
    pub fn code(self) -> Option<String> {
        let kind = format!("{self:?}")[..1].to_lowercase();
        (self != Encoding::BF16).then(|| format!("{kind}{}", self.size()))
    }
}

impl Display for Encoding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.code() {
            Some(code) => write!(out, "{self:?} (NumPy's {code})"),
            None => write!(out, "{self:?}"),
        }
    }
}

/// A type of number that both Bend and a file have.
#[derive(Clone, Copy, PartialEq)]
pub struct Dtype {
    scalar: Scalar,
    pub(super) encoding: Encoding,
}

/// The Rust type of a [`Dtype`].
pub(super) trait Cell: Copy + Debug + FromStr {
    const IS_FLOAT: bool;

    /// Nothing, if the value would change. A NaN stays one.
    fn from_float(value: f64) -> Option<Self>;
    fn from_integer(value: i128) -> Option<Self>;
    fn is_infinite(self) -> bool;
    fn read(bytes: &[u8]) -> Self;
    fn write(self, bytes: &mut [u8]);
}

macro_rules! cells {
    ($is_float:literal: $($Type:ty),*) => {$(
        impl Cell for $Type {
            const IS_FLOAT: bool = $is_float;

            #[inline]
            fn from_float(value: f64) -> Option<$Type> {
                let cell = value as $Type;
                // A cast saturates, and the greatest integer of 64 bits rounds up to the first that is too large.
                let fits = if $is_float { true } else { value < <$Type>::MAX as f64 + 1.0 };
                (cell as f64 == value && fits || $is_float && value.is_nan()).then_some(cell)
            }

            #[inline]
            fn from_integer(value: i128) -> Option<$Type> {
                Some(value as $Type).filter(|&cell| cell as i128 == value)
            }

            fn is_infinite(self) -> bool {
                (self as f64).is_infinite()
            }

            #[inline]
            fn read(bytes: &[u8]) -> $Type {
                <$Type>::from_le_bytes(bytes.try_into().expect("the bytes are one cell's"))
            }

            #[inline]
            fn write(self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}

cells!(false: u8, u16, i16, u32, i32, u64, i64);
cells!(true: f32, f64);

/// A `Bool`, which as a number is 0 or 1.
#[derive(Clone, Copy)]
pub(super) struct Flag(bool);

impl Cell for Flag {
    const IS_FLOAT: bool = false;

    fn from_float(value: f64) -> Option<Flag> {
        (value == 0.0 || value == 1.0).then_some(Flag(value == 1.0))
    }

    fn from_integer(value: i128) -> Option<Flag> {
        matches!(value, 0 | 1).then_some(Flag(value == 1))
    }

    fn is_infinite(self) -> bool {
        false
    }

    fn read(bytes: &[u8]) -> Flag {
        Flag(bytes[0] != 0)
    }

    fn write(self, bytes: &mut [u8]) {
        bytes[0] = self.0.into();
    }
}

impl Debug for Flag {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        Debug::fmt(&u8::from(self.0), out)
    }
}

/// As pandas, R and spreadsheets spell it. Digits are read as any integer's are.
impl FromStr for Flag {
    type Err = ParseBoolError;

    fn from_str(text: &str) -> Result<Flag, ParseBoolError> {
        text.to_ascii_lowercase().parse().map(Flag)
    }
}

/// The instance of a function that is generic in a [`Cell`].
macro_rules! for_dtype {
    ($dtype:expr, $function:ident) => {
        match $dtype.encoding {
            Encoding::Bool => $function::<$crate::data::encoding::Flag>,
            Encoding::U8 => $function::<u8>,
            Encoding::U16 => $function::<u16>,
            Encoding::I16 => $function::<i16>,
            Encoding::U32 => $function::<u32>,
            Encoding::I32 => $function::<i32>,
            Encoding::U64 => $function::<u64>,
            Encoding::I64 => $function::<i64>,
            Encoding::F32 => $function::<f32>,
            _ => $function::<f64>,
        }
    };
}
pub(super) use for_dtype;

impl Dtype {
    /// The type whose cells have this layout.
    pub fn of(cell: u32) -> Option<Dtype> {
        let all = [
            (Scalar::Flag, Encoding::Bool),
            (Scalar::U8, Encoding::U8),
            (Scalar::U16, Encoding::U16),
            (Scalar::I16, Encoding::I16),
            (Scalar::U32, Encoding::U32),
            (Scalar::I32, Encoding::I32),
            (Scalar::U64, Encoding::U64),
            (Scalar::I64, Encoding::I64),
            (Scalar::F32, Encoding::F32),
            (Scalar::F64, Encoding::F64),
        ];
        all.into_iter().find(|&(scalar, _)| scalar as u32 == cell).map(|(scalar, encoding)| Dtype { scalar, encoding })
    }

    /// The layout of its cells.
    pub fn cell(self) -> u32 {
        self.scalar as u32
    }

    /// The bytes in one cell.
    pub fn size(self) -> u64 {
        self.encoding.size() as u64
    }

    /// Fills `cells` from as many little-endian ones, or else gives the first value that would change.
    pub(super) fn convert(self, cells: &mut [u8], stored: &[u8], encoding: Encoding) -> Result<(), String> {
        for_dtype!(self, convert)(cells, stored, encoding)
    }
}

impl Display for Dtype {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        Debug::fmt(&self.encoding, out)
    }
}

fn convert<T: Cell>(cells: &mut [u8], stored: &[u8], encoding: Encoding) -> Result<(), String> {
    let mut floats = [0.0; BATCH];
    for (cells, stored) in cells.chunks_mut(BATCH * size_of::<T>()).zip(stored.chunks(BATCH * encoding.size())) {
        let cells = cells.chunks_exact_mut(size_of::<T>());
        if matches!(encoding, Encoding::U64 | Encoding::I64) {
            for (cell, bits) in cells.zip(stored.chunks_exact(8).map(u64::read)) {
                let value = if encoding == Encoding::I64 { bits.cast_signed().into() } else { bits.into() };
                T::from_integer(value).ok_or_else(|| value.to_string())?.write(cell);
            }
        } else {
            widen(&mut floats[..cells.len()], stored, encoding);
            for (cell, &value) in cells.zip(&floats) {
                T::from_float(value).ok_or_else(|| show(value, encoding))?.write(cell);
            }
        }
    }
    Ok(())
}

#[cold]
fn show(value: f64, encoding: Encoding) -> String {
    match encoding {
        Encoding::F64 => format!("{value:?}"),
        Encoding::F16 | Encoding::BF16 | Encoding::F32 => format!("{:?}", value as f32),
        _ => value.to_string(),
    }
}

/// An `f64` holds every value of all but the integers of 64 bits.
fn widen(floats: &mut [f64], stored: &[u8], encoding: Encoding) {
    fn each<const N: usize, T>(to: &mut [T], stored: &[u8], widen: impl Fn([u8; N]) -> T) {
        to.iter_mut().zip(stored.as_chunks().0).for_each(|(to, &bytes)| *to = widen(bytes));
    }
    match encoding {
        Encoding::Bool => each(floats, stored, |[byte]| (byte != 0).into()),
        Encoding::U8 => each(floats, stored, |bytes| u8::from_le_bytes(bytes).into()),
        Encoding::I8 => each(floats, stored, |bytes| i8::from_le_bytes(bytes).into()),
        Encoding::U16 => each(floats, stored, |bytes| u16::from_le_bytes(bytes).into()),
        Encoding::I16 => each(floats, stored, |bytes| i16::from_le_bytes(bytes).into()),
        Encoding::U32 => each(floats, stored, |bytes| u32::from_le_bytes(bytes).into()),
        Encoding::I32 => each(floats, stored, |bytes| i32::from_le_bytes(bytes).into()),
        Encoding::BF16 => each(floats, stored, |bytes| bf16::from_le_bytes(bytes).to_f32().into()),
        Encoding::F32 => each(floats, stored, |bytes| f32::from_le_bytes(bytes).into()),
        Encoding::F64 => each(floats, stored, f64::from_le_bytes),
        Encoding::F16 => {
            // The processor converts several at once.
            let mut bits = [0; BATCH];
            each(&mut bits, stored, u16::from_le_bytes);
            bits[..floats.len()].reinterpret_cast::<f16>().convert_to_f64_slice(floats);
        }
        Encoding::U64 | Encoding::I64 => unreachable!("they are converted as integers"),
    }
}

#[cfg(test)]
mod tests {
    use super::Cell;

    #[test]
    fn a_value_converts_only_if_it_stays_the_same() {
        assert_eq!(
            [255.0, 256.0, -0.0, -1.0, 0.5, f64::NAN].map(u8::from_float),
            [Some(255), None, Some(0), None, None, None]
        );
        assert_eq!([-(2f64.powi(63)), 2f64.powi(63)].map(i64::from_float), [Some(i64::MIN), None]);
        assert_eq!([2f64.powi(63), 2f64.powi(64)].map(u64::from_float), [Some(1 << 63), None]);
        assert_eq!([0.5, 0.1, 1e39, f64::INFINITY].map(f32::from_float), [Some(0.5), None, None, Some(f32::INFINITY)]);
        assert!(f32::from_float(f64::NAN).is_some_and(f32::is_nan));
        assert_eq!([1 << 24, (1 << 24) + 1].map(f32::from_integer), [Some(16777216.0), None]);
        assert_eq!([u64::MAX.into(), 1 << 53].map(f64::from_integer), [None, Some(9007199254740992.0)]);
        assert_eq!([-1, 1 << 32, 7].map(u32::from_integer), [None, None, Some(7)]);
    }
}
