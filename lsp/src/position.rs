//! The protocol's positions: lines from zero, and UTF-16 units within one.

use std::ops;

use gen_lsp_types::{Position, Range};

fn line(text: &str, number: usize) -> (usize, &str) {
    let start = text.split_inclusive('\n').take(number).map(str::len).sum();
    (start, text[start..].lines().next().unwrap_or(""))
}

/// The byte at a position. One past the end of its line is at that end.
pub fn offset(text: &str, position: Position) -> usize {
    let (start, line) = line(text, position.line as usize);
    let mut units = position.character as usize;
    let is_passed = |c: &char| units.checked_sub(c.len_utf16()).map(|left| units = left).is_some();
    start + line.chars().take_while(is_passed).map(char::len_utf8).sum::<usize>()
}

/// The byte at a line and a column that count from one, the column in characters.
pub fn offset_of_column(text: &str, number: usize, column: usize) -> usize {
    let (start, line) = line(text, number - 1);
    start + line.chars().take(column - 1).map(char::len_utf8).sum::<usize>()
}

pub fn range(text: &str, bytes: ops::Range<usize>) -> Range {
    let position = |offset: usize| {
        let before = &text[..offset];
        let line = before.rsplit('\n').next().unwrap_or(before);
        Position { line: before.matches('\n').count() as u32, character: line.encode_utf16().count() as u32 }
    };
    Range { start: position(bytes.start), end: position(bytes.end) }
}
