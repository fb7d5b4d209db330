//! The blanks between two tokens of a line. Where no rule speaks, there is one space if there was any.

use super::tokens::{Kind, Token};

/// With `keeps_colon`, a space before a colon stays, as in `(a + b : U32)`.
pub(super) fn between<'t>(left: &Token<'t>, right: &Token<'t>, keeps_colon: bool) -> &'t str {
    let is_spaced = |token: &Token<'_>| {
        token.kind == Kind::Operator || matches!(token.text, "=" | "->" | "=>" | "<-" | "==" | "!=")
    };
    let has_space = match (left.text, right.text) {
        // The comments at the ends of lines may have been aligned.
        _ if right.kind == Kind::Comment => {
            return if right.gap.is_empty() || right.gap.contains('\t') { "  " } else { right.gap };
        }
        ("(" | "[" | "{", _) | (_, ")" | "]" | "}" | "," | ";") => false,
        _ if right.kind == Kind::Arguments => false,
        ("," | ";" | ":", _) => true,
        _ if is_spaced(left) || is_spaced(right) => true,
        (_, ":") => keeps_colon && !right.gap.is_empty(),
        ("..", "step") => !right.gap.is_empty(),
        ("..", _) | (_, "..") => false,
        // A sign that touches a number is a part of it.
        _ if left.kind == Kind::Prefix => {
            !right.gap.is_empty() && right.text.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        }
        _ => !right.gap.is_empty(),
    };
    if has_space { " " } else { "" }
}
