//! The tokens and errors that both parsers share.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{take_till, take_while1};
use nom::character::complete::{char, multispace1};
use nom::error::ErrorKind;
use nom::multi::many0_count;
use nom::sequence::preceded;

use super::ParseError;

pub type Parsed<'a, T> = nom::IResult<&'a str, T, Problem<'a>>;

#[derive(Debug)]
pub struct Problem<'a> {
    /// A slice of the text that starts where it goes wrong.
    pub at: &'a str,
    pub message: String,
}

impl<'a> nom::error::ParseError<&'a str> for Problem<'a> {
    fn from_error_kind(at: &'a str, _: ErrorKind) -> Self {
        Problem { at, message: "this does not belong here".into() }
    }

    fn append(_: &'a str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

impl<'a> From<nom::Err<Problem<'a>>> for Problem<'a> {
    fn from(error: nom::Err<Problem<'a>>) -> Self {
        match error {
            nom::Err::Error(problem) | nom::Err::Failure(problem) => problem,
            nom::Err::Incomplete(_) => unreachable!("every parser here reads complete input"),
        }
    }
}

impl Problem<'_> {
    pub fn locate(self, text: &str) -> ParseError {
        ParseError { offset: nom::Offset::offset(text, self.at), message: self.message }
    }
}

/// An error that no alternative can mend.
pub fn refuse(at: &str, message: impl Into<String>) -> nom::Err<Problem<'_>> {
    nom::Err::Failure(Problem { at, message: message.into() })
}

pub fn skip_blanks(input: &str) -> &str {
    let comment = preceded(char('#'), take_till(|c| c == '\n'));
    let skipped: Parsed<usize> = many0_count(alt((multispace1, comment))).parse(input);
    skipped.map_or(input, |(rest, _)| rest)
}

fn expected<'a>(at: &'a str, what: &str) -> nom::Err<Problem<'a>> {
    nom::Err::Error(Problem { at, message: format!("expected {what}") })
}

/// Punctuation, and the blanks after it.
pub fn symbol<'a>(text: &'static str) -> impl Fn(&'a str) -> Parsed<'a, ()> {
    move |input| match input.strip_prefix(text) {
        Some(rest) => Ok((skip_blanks(rest), ())),
        None => Err(expected(input, &format!("`{text}`"))),
    }
}

pub fn is_word_character(c: char) -> bool {
    !c.is_whitespace() && !"(){},:=#&*@~".contains(c)
}

/// A name or a number, and the blanks after it.
pub fn word(input: &str) -> Parsed<'_, &str> {
    let parsed: Parsed<&str> = take_while1(is_word_character).parse(input);
    parsed.map(|(rest, word)| (skip_blanks(rest), word)).map_err(|_| expected(input, "a name or a number"))
}

pub fn keyword<'a>(text: &'static str) -> impl Fn(&'a str) -> Parsed<'a, ()> {
    move |input| match word(input) {
        Ok((rest, found)) if found == text => Ok((rest, ())),
        _ => Err(expected(input, &format!("`{text}`"))),
    }
}

pub fn number(input: &str) -> Parsed<'_, u32> {
    let (rest, digits) = word(input)?;
    Ok((rest, digits.parse().map_err(|_| refuse(input, "expected a number below 2^32"))?))
}

pub fn rest_of_line(input: &str) -> Parsed<'_, String> {
    take_till(|c| c == '\n').parse(input).map(|(rest, line): (&str, &str)| (skip_blanks(rest), line.trim().to_owned()))
}
