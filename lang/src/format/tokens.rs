//! A declaration as tokens, each with the blanks before it and what the parser took it for.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::Part;

/// The symbols of several characters that are not binary operators.
const SYMBOLS: [&str; 9] = ["{==}", "..", "->", "=>", "<-", "==", "!=", ">=", "<="];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Comment,
    Operator,
    /// A kernel's `-` or `!` before an operand.
    Prefix,
    /// The bracket that opens arguments or indices.
    Arguments,
    Other,
}

pub(super) struct Token<'t> {
    pub gap: &'t str,
    pub text: &'t str,
    pub kind: Kind,
}

pub(super) fn of<'t>(text: &'t str, parts: &[(Part, Range<usize>)]) -> Vec<Token<'t>> {
    let of_kind =
        |wanted| parts.iter().filter(move |(part, _)| *part == wanted).map(|(_, range)| (range.start, range.end));
    let (operators, texts): (FxHashMap<_, _>, FxHashMap<_, _>) =
        (of_kind(Part::Operator).collect(), of_kind(Part::Text).collect());
    let (prefixes, heads): (FxHashMap<_, _>, FxHashSet<_>) =
        (of_kind(Part::Prefixed).collect(), of_kind(Part::Head).map(|(_, end)| end).collect());
    let (mut tokens, mut end) = (Vec::new(), 0);
    while let Some(blanks) = text[end..].find(|c: char| !c.is_ascii_whitespace()) {
        let (start, rest) = (end + blanks, &text[end + blanks..]);
        let (length, kind) = match (operators.get(&start), texts.get(&start)) {
            (Some(end), _) => (end - start, Kind::Operator),
            (_, Some(end)) => (end - start, Kind::Other),
            _ if rest.starts_with('#') => (rest.lines().next().map_or(1, |line| line.trim_end().len()), Kind::Comment),
            // In `type Name<-T: ..>`, that is no arrow.
            _ if rest.starts_with("<-") && text.starts_with("type") => (1, Kind::Other),
            _ if prefixes.contains_key(&start) => (1, Kind::Prefix),
            _ if heads.contains(&end) && rest.starts_with(['(', '[']) => (1, Kind::Arguments),
            _ => {
                let is_operator = |&at: &usize| operators.contains_key(&(start + at));
                let length = length(rest);
                ((1..length).find(is_operator).unwrap_or(length), Kind::Other)
            }
        };
        tokens.push(Token { gap: &text[end..start], text: &rest[..length], kind });
        end = start + length;
    }
    tokens
}

/// Of a word, a symbol, or the path of a foreign def.
fn length(text: &str) -> usize {
    if let Some(symbol) = SYMBOLS.iter().find(|symbol| text.starts_with(**symbol)) {
        return symbol.len();
    }
    if let Some(path) = text.strip_prefix('"') {
        return path.find('"').map_or(text.len(), |end| end + 2);
    }
    let word = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_.$".contains(c)).next().unwrap_or_default();
    word.find("..").unwrap_or(word.len()).max(text.chars().next().map_or(0, char::len_utf8))
}
