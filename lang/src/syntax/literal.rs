//! Numbers, characters and strings.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag_no_case, take_while_m_n};
use nom::character::complete::{anychar, char, digit1, none_of, one_of};
use nom::combinator::{opt, recognize, value};
use nom::multi::many0;
use nom::sequence::{delimited, preceded, terminated};

use super::Grammar;
use super::ast::Form;
use super::token::{Fault, Parsed, fail, word};
use crate::number::Number;

impl<'s> Grammar<'s> {
    /// A number with its sign and suffix, or the successor form `Kn+e`.
    pub(super) fn number(&self, input: &'s str) -> Parsed<'s, Form<'s>> {
        let (rest, digits) = digits(input)?;
        let (suffix, is_float) = (word(rest), digits.contains('.'));
        let (number, suffix) = match suffix {
            "f64" if !(is_float && self.nesting.get().binds_f64) => (Number::F64, suffix),
            _ if is_float => (Number::F32, ""),
            "" => (Number::U32, suffix),
            _ if let Some(number) = Number::ALL.into_iter().find(|number| number.suffix() == Some(suffix)) => {
                (number, suffix)
            }
            _ if !is_float && exponent(rest).is_ok() => {
                return fail(Fault::malformed(input, "outside a kernel, a number with an exponent needs a point"));
            }
            _ => {
                return fail(Fault::malformed(
                    input,
                    "a number is written like 7, 7n, 7.5, 7u8, 7i32, 7u64, 7i64 or 7.5f64",
                ));
            }
        };
        let bits = match number.read(digits) {
            Ok(bits) => bits,
            Err(why) => return fail(Fault::malformed(input, why)),
        };
        let rest = &rest[suffix.len()..];
        match rest.strip_prefix('+') {
            Some(rest) if number == Number::Nat => self.operand().map(|e| Form::Successor(bits as u32, e)).parse(rest),
            _ => Ok((rest, Form::Number(number, bits))),
        }
    }

    pub(super) fn string(&self, input: &'s str) -> Parsed<'s, Form<'s>> {
        let plain = none_of("\"\\").map(u32::from);
        let (rest, codes) = preceded(char('"'), many0(alt((plain, escape)))).parse(input)?;
        match rest.strip_prefix('"') {
            Some(rest) => Ok((rest, Form::String(self.slice(&codes)))),
            None => fail(Fault::malformed(input, "this string is never closed")),
        }
    }
}

pub(super) fn character(input: &str) -> Parsed<'_, Form<'_>> {
    match opt(delimited(char('\''), alt((escape, anychar.map(u32::from))), char('\''))).parse(input)? {
        (rest, Some(code)) => Ok((rest, Form::Number(Number::Char, code.into()))),
        (_, None) => fail(Fault::malformed(input, "a character literal holds exactly one character")),
    }
}

/// Whether `input` starts with a negative literal that has a suffix, such as `-7i64`.
pub(super) fn is_negative_with_suffix(input: &str) -> bool {
    input.starts_with('-') && digits(input).is_ok_and(|(rest, _)| matches!(word(rest), "i16" | "i32" | "i64" | "f64"))
}

fn exponent(input: &str) -> Parsed<'_, &str> {
    recognize((one_of("eE"), opt(one_of("+-")), digit1)).parse(input)
}

/// A number up to its suffix.
fn digits(input: &str) -> Parsed<'_, &str> {
    let fraction = (char('.'), digit1, opt(exponent));
    recognize((opt(char('-')), digit1, opt(fraction))).parse(input)
}

pub(super) fn escape(input: &str) -> Parsed<'_, u32> {
    let (rest, _) = char('\\')(input)?;
    let named = alt((value(10, char('n')), value(9, char('t')), value(13, char('r')), value(0, char('0'))));
    let hex = take_while_m_n(1, 8, |c: char| c.is_ascii_hexdigit()).map_opt(|hex| u32::from_str_radix(hex, 16).ok());
    let code = preceded(tag_no_case("u{"), terminated(hex, char('}')));
    let escaped: Parsed<'_, u32> = alt((named, one_of("\\'\"").map(u32::from), code)).parse(rest);
    escaped.or_else(|_| fail(Fault::malformed(input, r#"the escapes are \n, \t, \r, \0, \\, \', \" and \u{hex}"#)))
}
