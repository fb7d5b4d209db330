//! Numbers, characters and strings, as literals.

use std::fmt::{LowerExp, Write};

use crate::number::Scalar;

impl Scalar {
    /// The number with these bits, as a result prints it.
    pub fn literal(self, bits: u64) -> String {
        number_text(self as u32, bits)
    }
}

pub fn number_text(scalar: u32, bits: u64) -> String {
    match Scalar::from_repr(scalar) {
        Some(Scalar::Nat) => format!("{bits}n"),
        Some(Scalar::Char) => quoted([bits as u32], '\''),
        Some(Scalar::U8) => format!("{bits}u8"),
        Some(Scalar::U16) => format!("{bits}u16"),
        Some(Scalar::I16) => format!("{}i16", bits as i16),
        Some(Scalar::I32) => format!("{}i32", bits as i32),
        Some(Scalar::U64) => format!("{bits}u64"),
        Some(Scalar::I64) => format!("{}i64", bits as i64),
        Some(Scalar::F32) => float_text(f32::from_bits(bits as u32), ""),
        Some(Scalar::F64) => float_text(f64::from_bits(bits), "f64"),
        _ => bits.to_string(),
    }
}

/// The fewest digits that read back as the same number, correctly rounded, and always with a point.
fn float_text<F: Copy + PartialEq + LowerExp + std::str::FromStr + Into<f64>>(value: F, suffix: &str) -> String {
    let wide: f64 = value.into();
    if !wide.is_finite() {
        return wide.to_string().to_lowercase();
    }
    let mut candidates = (0..).map(|decimals| format!("{value:.decimals$e}"));
    let text = candidates.find(|text| text.parse().is_ok_and(|read: F| read == value)).expect("17 digits suffice");
    let (mantissa, exponent) = text.split_once('e').expect("the format has an exponent");
    let exponent: i32 = exponent.parse().expect("the exponent is an integer");
    let sign = if wide.is_sign_negative() { "-" } else { "" };
    let digits: String = mantissa.chars().filter(char::is_ascii_digit).collect();
    let (digits, point, scale) = match exponent {
        0..=20 => (digits, exponent as usize + 1, String::new()),
        -6..0 => ("0".repeat(-exponent as usize) + &digits, 1, String::new()),
        _ => (digits, 1, format!("e{exponent:+}")),
    };
    let digits = format!("{digits:0<width$}", width = point + 1);
    format!("{sign}{}.{}{scale}{suffix}", &digits[..point], &digits[point..])
}

/// Code points between two `quote`s, with escapes.
pub fn quoted(codes: impl IntoIterator<Item = u32>, quote: char) -> String {
    let mut text = String::from(quote);
    for code in codes {
        let _ = match char::from_u32(code) {
            Some('\0') => write!(text, "\\0"),
            Some('\t') => write!(text, "\\t"),
            Some('\n') => write!(text, "\\n"),
            Some('\r') => write!(text, "\\r"),
            Some(c) if c == '\\' || c == quote => write!(text, "\\{c}"),
            Some(c) if !c.is_ascii_control() => write!(text, "{c}"),
            _ => write!(text, "\\u{{{code:x}}}"),
        };
    }
    text.push(quote);
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_switch_to_an_exponent_outside_the_plain_range() {
        let cases = [
            (2.0, "2.0"),
            (-0.0, "-0.0"),
            (1.0 / 3.0, "0.33333334"),
            (4_294_967_296.0, "4294967300.0"),
            (1e20, "100000000000000000000.0"),
            (1e21, "1.0e+21"),
            (1e-6, "0.000001"),
            (1.5e-7, "1.5e-7"),
            (1e-45, "1.0e-45"),
            (f32::NEG_INFINITY, "-inf"),
            (f32::NAN, "nan"),
        ];
        for (value, text) in cases {
            assert_eq!(float_text::<f32>(value, ""), text);
        }
    }
}
