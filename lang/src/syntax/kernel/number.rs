//! Numbers: `7`, `-7`, `0xff`, `1_000`, `0.5`, `1e-3`, and any of them with a suffix.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag_no_case, take_while};
use nom::character::complete::{char, digit1, one_of};
use nom::combinator::{not, opt, recognize, value};

use super::ast::Numeral;
use super::layout::identifier;
use crate::number::Number;
use crate::syntax::Grammar;
use crate::syntax::token::{Fault, Parsed, fail};

pub(super) fn starts_number(input: &str) -> bool {
    let unsigned = input.strip_prefix('-').unwrap_or(input);
    matches!(unsigned.as_bytes(), [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..])
}

fn digits(radix: u32) -> impl Fn(&str) -> Parsed<'_, &str> {
    move |input| take_while(|c: char| c.is_digit(radix) || c == '_')(input)
}

fn decimal(input: &str) -> Parsed<'_, &str> {
    let fraction = (char('.'), not(one_of(".&|^")), digits(10));
    recognize((digits(10), opt(fraction), opt((one_of("eE"), opt(one_of("+-")), digit1)))).parse(input)
}

impl<'s> Grammar<'s> {
    pub(super) fn numeral(&self, input: &'s str) -> Parsed<'s, Numeral<'s>> {
        let prefix = alt((value(16, tag_no_case("0x")), value(8, tag_no_case("0o")), value(2, tag_no_case("0b"))));
        let (rest, (sign, radix)) = (recognize(opt(char('-'))), opt(prefix)).parse(input)?;
        let (rest, written) = radix.map_or_else(|| decimal(rest), |radix| digits(radix)(rest))?;
        let written = written.replace('_', "");
        let magnitude = match radix.map(|radix| u64::from_str_radix(&written, radix)) {
            Some(Ok(magnitude)) => magnitude.to_string(),
            Some(Err(_)) => return fail(Fault::malformed(input, "this prefix needs digits, of at most 64 bits")),
            None => written,
        };
        let is_whole = magnitude.bytes().all(|byte| byte.is_ascii_digit());
        let name = identifier(rest);
        let is_named = |number: &Number| {
            number.suffix().is_some_and(|own| own == name || number.type_name().to_lowercase() == name)
        };
        let suffix = Number::ALL.into_iter().find(is_named).filter(|_| !name.is_empty());
        if (!name.is_empty() && suffix.is_none()) || rest.starts_with(|c: char| c.is_ascii_digit()) {
            return fail(Fault::malformed(
                input,
                "a number is written like 7, 0xff, 1_000, 7.5, 1e-3, 7n, 7u8 or 7.5f64",
            ));
        }
        let digits = self.arena.alloc_str(&format!("{sign}{magnitude}"));
        Ok((&rest[name.len()..], Numeral { digits, is_whole, suffix }))
    }
}
