//! The import lines at the top of a file.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1, take_while, take_while_m_n, take_while1};
use nom::character::complete::{char, digit1, satisfy, space0, space1};
use nom::combinator::{all_consuming, recognize, rest, success, verify};
use nom::multi::{count, many0};
use nom::sequence::{preceded, separated_pair, terminated};

use super::ast::Name;
use super::token::{Fault, Parsed, blank, is_reserved, word};
use crate::diagnostic::Result;
use crate::source::{File, Span};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Import<'s> {
    Base,
    Module { path: ImportPath<'s>, span: Span, alias: Name<'s> },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ImportPath<'s> {
    /// Absolute, or relative to the importing file.
    Local(&'s str),
    /// A file of the package with this hash.
    Hashed { hash: &'s str, file: &'s str },
    /// A file of `name@version`.
    Named { package: &'s str, file: &'s str },
}

/// The file's imports, and the offset at which its declarations start.
pub(crate) fn imports(file: &File) -> Result<(Vec<Import<'_>>, usize)> {
    let span = |from: &str, length: usize| {
        let start = file.start + (file.text.len() - from.len()) as u32;
        Span { start, end: start + length as u32 }
    };
    let malformed = |at: &str, why| Fault::malformed(at, why).diagnose(file);
    let mut imports = Vec::new();
    let mut input = blank(&file.text);
    while word(input) == "import" {
        let after = input["import".len()..].trim_start_matches([' ', '\t']);
        let (rest, import) = if word(after) == "Base" && ends_line(&after[4..]) {
            (&after[4..], Import::Base)
        } else {
            let (rest, (written, alias)) =
                aliased(after).ok().filter(|(rest, _)| ends_line(rest)).ok_or_else(|| malformed(input, SHAPE))?;
            let (_, path) = path(written).map_err(|_| malformed(after, PATH))?;
            let alias = Name { text: alias, span: span(&after[after.len() - rest.len() - alias.len()..], alias.len()) };
            (rest, Import::Module { path, span: span(after, written.len()), alias })
        };
        imports.push(import);
        input = blank(rest);
    }
    Ok((imports, file.text.len() - input.len()))
}

const SHAPE: &str = "an import is `import Base` or `import path.bend as Alias`, alone on its line";
const PATH: &str = "an import path is `./a/b.bend`, `../b.bend`, `/a/b.bend`, `0x<hash>/b.bend` or `name@1.0.0.0/b.bend`, \
                    with only letters, digits, `_` and `-` in each name";

fn ends_line(input: &str) -> bool {
    input.trim_start_matches([' ', '\t', '\r']).chars().next().is_none_or(|c| matches!(c, '\n' | '#'))
}

fn aliased(input: &str) -> Parsed<'_, (&str, &str)> {
    let alias = recognize((satisfy(starts_segment), take_while(|c: char| c.is_ascii_alphanumeric() || c == '_')));
    let alias = verify(alias, |alias: &str| !is_reserved(alias));
    preceded(space0, separated_pair(take_till1(char::is_whitespace), (space1, tag("as"), space1), alias)).parse(input)
}

fn path(input: &str) -> Parsed<'_, ImportPath<'_>> {
    let hash = recognize((tag("0x"), take_while1(|c| matches!(c, '0'..='9' | 'a'..='f'))));
    let part = || verify(digit1, |digits: &str| digits == "0" || !digits.starts_with('0'));
    let name =
        (satisfy(|c| c.is_ascii_lowercase()), take_while_m_n(0, 63, |c| matches!(c, 'a'..='z' | '0'..='9' | '-')));
    let package = recognize((name, char('@'), count(terminated(part(), char('.')), 3), part()));
    let leading = alt((tag("/"), recognize(many0(alt((tag("./"), tag("../"))))), success("")));
    all_consuming(alt((
        separated_pair(hash, char('/'), file).map(|(hash, file)| ImportPath::Hashed { hash, file }),
        separated_pair(package, char('/'), file).map(|(package, file)| ImportPath::Named { package, file }),
        recognize((leading, file)).map(ImportPath::Local),
    )))
    .parse(input)
}

fn file(input: &str) -> Parsed<'_, &str> {
    verify(rest, |path: &str| path.strip_suffix(".bend").is_some_and(|stem| stem.split('/').all(is_segment)))
        .parse(input)
}

fn starts_segment(c: char) -> bool {
    c.is_ascii_alphabetic() || c == '_'
}

/// Whether a folder or a file, less its `.bend`, may be part of a module's name.
pub(crate) fn is_segment(text: &str) -> bool {
    text.starts_with(starts_segment) && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
}
