//! The types of Base that are machine numbers at run time, and how their literals are written.

use bend_net::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    Nat,
    Char,
    U8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
}

impl Number {
    pub(crate) const ALL: [Number; 11] = [
        Self::Nat,
        Self::Char,
        Self::U8,
        Self::U16,
        Self::I16,
        Self::U32,
        Self::I32,
        Self::U64,
        Self::I64,
        Self::F32,
        Self::F64,
    ];

    pub(crate) fn type_name(self) -> &'static str {
        ["Nat", "Char", "U8", "U16", "I16", "U32", "I32", "U64", "I64", "F32", "F64"][self as usize]
    }

    /// The width of the word that the type's constructor wraps, if it wraps one.
    pub(crate) fn word_width(self) -> Option<u8> {
        match self {
            Self::Nat | Self::Char => None,
            Self::U8 => Some(8),
            Self::U16 | Self::I16 => Some(16),
            Self::U32 | Self::I32 | Self::F32 => Some(32),
            Self::U64 | Self::I64 | Self::F64 => Some(64),
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether it has negative values.
    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::I16 | Self::I32 | Self::I64 | Self::F32 | Self::F64)
    }

    pub(crate) fn scalar(self) -> Scalar {
        match self {
            Self::Nat => Scalar::Nat,
            Self::Char => Scalar::Char,
            Self::U8 => Scalar::U8,
            Self::U16 => Scalar::U16,
            Self::I16 => Scalar::I16,
            Self::U32 => Scalar::U32,
            Self::I32 => Scalar::I32,
            Self::U64 => Scalar::U64,
            Self::I64 => Scalar::I64,
            Self::F32 => Scalar::F32,
            Self::F64 => Scalar::F64,
        }
    }

    /// What follows the digits of a literal. A `Char` has no digits.
    pub(crate) fn suffix(self) -> Option<&'static str> {
        Some(match self {
            Self::Char => return None,
            Self::Nat => "n",
            Self::U32 | Self::F32 => "",
            Self::U8 => "u8",
            Self::U16 => "u16",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::U64 => "u64",
            Self::I64 => "i64",
            Self::F64 => "f64",
        })
    }

    /// The bits, zero-extended, of a literal less its suffix; or why this type has no such value.
    pub(crate) fn read(self, digits: &str) -> Result<u64, &'static str> {
        if digits.starts_with('-') && !self.is_signed() {
            return Err("only a float or a signed literal, such as -7i32, can be negative");
        }
        let (bits, range) = match self {
            Self::U8 => (digits.parse::<u8>().ok().map(u64::from), "a U8 is at most 255"),
            Self::U16 => (digits.parse::<u16>().ok().map(u64::from), "a U16 is at most 65535"),
            Self::I16 => {
                (digits.parse::<i16>().ok().map(|n| n.cast_unsigned().into()), "an I16 lies between -32768 and 32767")
            }
            Self::U32 | Self::Char => (digits.parse::<u32>().ok().map(u64::from), "a U32 is at most 4294967295"),
            Self::Nat => (digits.parse::<u32>().ok().map(u64::from), "a Nat literal is at most 4294967295n"),
            Self::U64 => (digits.parse().ok(), "a U64 is at most 18446744073709551615"),
            Self::I32 => (
                digits.parse::<i32>().ok().map(|n| n.cast_unsigned().into()),
                "an I32 lies between -2147483648 and 2147483647",
            ),
            Self::I64 => (
                digits.parse().ok().map(i64::cast_unsigned),
                "an I64 lies between -9223372036854775808 and 9223372036854775807",
            ),
            Self::F32 => (
                digits.parse::<f32>().ok().filter(|x| x.is_finite()).map(|x| x.to_bits().into()),
                "this number is too large for an F32",
            ),
            Self::F64 => (
                digits.parse::<f64>().ok().filter(|x| x.is_finite()).map(f64::to_bits),
                "this number is too large for an F64",
            ),
        };
        bits.ok_or(range)
    }
}
