//! Blanks, symbols and names, and the errors that parsers raise.

use nom::bytes::complete::tag;
use nom::combinator::{cut, opt};
use nom::error::{ErrorKind, ParseError};
use nom::multi::many0;
use nom::sequence::terminated;
use nom::{Err, IResult, Parser};

use super::Grammar;
use super::ast::Name;
use crate::diagnostic::{Diagnostic, Problem};
use crate::limits::Limit;
use crate::source::{File, Span};

pub(super) type Parsed<'s, T> = IResult<&'s str, T, Fault>;

/// A syntax error. Alternatives fail all the time, so it holds no text until it is diagnosed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fault {
    /// How many bytes lie between the error and the end of the file.
    remaining: usize,
    reason: Reason,
}

#[derive(Clone, Copy, Debug)]
enum Reason {
    Token(&'static str),
    Expected(&'static str),
    Malformed(&'static str),
    TooDeep(u64),
}

impl Fault {
    pub fn expected(at: &str, what: &'static str) -> Self {
        Self { remaining: at.len(), reason: Reason::Expected(what) }
    }

    pub fn malformed(at: &str, why: &'static str) -> Self {
        Self { remaining: at.len(), reason: Reason::Malformed(why) }
    }

    pub fn too_deep(at: &str, deepest: u64) -> Self {
        Self { remaining: at.len(), reason: Reason::TooDeep(deepest) }
    }

    pub fn diagnose(self, file: &File) -> Diagnostic {
        let rest = &file.text[file.text.len() - self.remaining..];
        let token = match word(rest) {
            "" => &rest[..rest.chars().next().map_or(0, char::len_utf8)],
            word => word,
        };
        let found = match token.chars().next() {
            None => "the end of the file".to_owned(),
            Some('\n' | '\r') => "the end of the line".to_owned(),
            Some(c) if !c.is_ascii_graphic() => format!("the character U+{:04X}", c as u32),
            Some(_) => format!("`{token}`"),
        };
        let problem = match self.reason {
            Reason::Token(token) => Problem::Expected { wanted: format!("`{token}`"), found },
            Reason::Expected(what) => Problem::Expected { wanted: what.to_owned(), found },
            Reason::Malformed(why) => Problem::Malformed(why),
            Reason::TooDeep(deepest) => Problem::PastLimit(Limit::Nesting, deepest),
        };
        let offset = if rest.is_empty() { file.text.trim_end().len() } else { file.text.len() - rest.len() };
        let start = file.start + offset as u32;
        problem.at(Span { start, end: start + token.len() as u32 })
    }
}

impl ParseError<&str> for Fault {
    fn from_error_kind(input: &str, _: ErrorKind) -> Self {
        Self::expected(input, "something else")
    }

    fn append(_: &str, _: ErrorKind, inner: Self) -> Self {
        inner
    }
}

/// An error that no alternative may recover from.
pub(super) fn fail<'s, T>(fault: Fault) -> Parsed<'s, T> {
    Err(Err::Failure(fault))
}

/// Says that `what` does not start here. An alternative may.
pub(super) fn absent<'s, T>(input: &'s str, what: &'static str) -> Parsed<'s, T> {
    Err(Err::Error(Fault::expected(blank(input), what)))
}

/// Skips blanks and comments.
#[inline]
pub(super) fn blank(input: &str) -> &str {
    // Several parsers look at each token, and most find that there is nothing left to skip.
    if input.as_bytes().first().is_some_and(|&byte| byte > b'#') { input } else { skip_blanks(input) }
}

fn skip_blanks(mut input: &str) -> &str {
    loop {
        let blanks = input.bytes().take_while(|byte| matches!(byte, b' ' | b'\n' | b'\t' | b'\r')).count();
        input = &input[blanks..];
        if !input.starts_with('#') {
            return input;
        }
        input = &input[input.find('\n').unwrap_or(input.len())..];
    }
}

/// Whether the next token is first on its line. `input` starts where the last token ended.
pub(super) fn starts_line(input: &str) -> bool {
    input.as_bytes()[..input.len() - blank(input).len()].contains(&b'\n')
}

pub(super) fn starts_name(c: char) -> bool {
    c.is_ascii_alphabetic() || matches!(c, '_' | '$')
}

pub(super) fn continues_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.')
}

/// The longest run of name characters at the very start of `input`.
pub(super) fn word(input: &str) -> &str {
    let sigil = usize::from(input.starts_with('$'));
    &input[..sigil + input.bytes().skip(sigil).take_while(|&byte| continues_name(byte as char)).count()]
}

pub(crate) fn is_reserved(word: &str) -> bool {
    matches!(word, "def" | "type" | "law" | "match" | "case" | "do" | "return" | "for" | "exs" | "where" | "is")
        || matches!(word, "import" | "Type" | "Data" | "Kind" | "Quant")
}

pub(super) fn symbol<'s>(text: &'static str) -> impl Fn(&'s str) -> Parsed<'s, &'s str> + Copy {
    move |input| {
        let input = blank(input);
        tag(text)(input).map_err(|_: Err<()>| Err::Error(Fault { remaining: input.len(), reason: Reason::Token(text) }))
    }
}

/// A symbol that has to come next.
pub(super) fn require<'s>(text: &'static str) -> impl Parser<&'s str, Output = &'s str, Error = Fault> {
    cut(symbol(text))
}

pub(super) fn keyword<'s>(text: &'static str) -> impl Fn(&'s str) -> Parsed<'s, &'s str> + Copy {
    move |input| match symbol(text)(input)? {
        (rest, _) if rest.starts_with(continues_name) => {
            Err(Err::Error(Fault { remaining: rest.len() + text.len(), reason: Reason::Token(text) }))
        }
        found => Ok(found),
    }
}

/// The `=` of a let, which is not the start of `==` or `=>`.
pub(super) fn equals(input: &str) -> Parsed<'_, &str> {
    match symbol("=")(input)? {
        (rest, _) if rest.starts_with(['=', '>']) => absent(input, "`=`"),
        found => Ok(found),
    }
}

/// Items up to `closer`, with optional commas.
pub(super) fn sequence<'s, T>(
    item: impl Parser<&'s str, Output = T, Error = Fault>,
    closer: &'static str,
) -> impl Parser<&'s str, Output = Vec<T>, Error = Fault> {
    terminated(many0(terminated(item, opt(symbol(",")))), require(closer))
}

impl<'s> Grammar<'s> {
    pub(super) fn name(&self, input: &'s str) -> Parsed<'s, Name<'s>> {
        let start = blank(input);
        let text = word(start);
        if !text.starts_with(starts_name) || is_reserved(text) || (text.starts_with('$') && !self.file.in_base) {
            return absent(start, "a name");
        }
        let bytes = text.as_bytes();
        let starts_word = |at: usize| bytes.get(at).is_some_and(|&byte| starts_name(byte as char));
        if !(0..bytes.len()).all(|at| bytes[at] != b'.' || starts_word(at + 1)) {
            return fail(Fault::malformed(start, "each dot in a name must be followed by a letter or `_`"));
        }
        let rest = &start[text.len()..];
        Ok((rest, Name { text, span: self.span(start, rest) }))
    }

    /// A fault at text that has already been parsed.
    pub(super) fn malformed<T>(&self, span: Span, why: &'static str) -> Parsed<'s, T> {
        fail(Fault::malformed(&self.file.text[self.file.range(span).start..], why))
    }
}
