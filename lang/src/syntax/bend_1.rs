//! Recognises a program in Bend 1, whose errors would otherwise only puzzle.

use crate::diagnostic::Diagnostic;

const BEND_1: &str = "this looks like a Bend 1 program; Bend 2 is a different, typed language, so it must be rewritten";

/// Adds a note to an error in `text`, if that is why it arose.
pub(crate) fn note_bend_1(error: Diagnostic, text: &str) -> Diagnostic {
    if looks_like_bend_1(text) { error.note(BEND_1) } else { error }
}

/// Whether a text that has been refused has a line that only Bend 1 would accept.
fn looks_like_bend_1(text: &str) -> bool {
    text.lines().any(|line| {
        let code = line.split('#').next().unwrap_or("").trim_end();
        let words: Vec<_> = code.split_whitespace().collect();
        let is_outermost = !code.starts_with([' ', '\t']);
        match words[..] {
            ["bend" | "fold" | "switch" | "when", _, ..] => code.ends_with(':') && words[1] != "=",
            ["def", "main:"] | ["def", .., "->", "u24:" | "i24:" | "f24:"] => true,
            ["def", "main():"] | ["return", ..] => !text.contains("import Base"),
            ["object" | "data", _, _, ..] | ["from", _, "import", ..] => is_outermost,
            ["main" | "Main" | "(main)" | "(Main)", "=", ..] => is_outermost,
            ["type", name] => is_outermost && name.ends_with(':'),
            _ => false,
        }
    })
}
