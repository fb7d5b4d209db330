//! Indentation and empty lines. Each block is two spaces further in than the one around it.

use super::spacing;
use super::tokens::{Kind, Token};

#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    /// Whether the blanks within lines are changed, and those at their starts.
    pub spaces: bool,
    pub indents: bool,
    pub newline: &'a str,
}

/// The widths that the open blocks had, outermost first.
#[derive(Clone)]
struct Margins(Vec<usize>);

impl Margins {
    /// The depth of a line that had this margin.
    fn enter(&mut self, margin: usize) -> usize {
        self.0.retain(|&outer| outer < margin);
        self.0.push(margin);
        self.0.len() - 1
    }
}

/// The blanks before a token that is first on its line.
fn margin<'t>(token: &Token<'t>) -> Option<&'t str> {
    token.gap.rsplit_once('\n').map(|(_, margin)| margin)
}

pub(super) fn laid_out(tokens: &[Token<'_>], layout: Layout<'_>) -> String {
    let is_datatype = tokens.first().is_some_and(|first| first.text == "type");
    // Lines inside brackets have margins of their own, which end with the brackets.
    let (mut margins, mut outside) = (Margins(vec![0]), Margins(Vec::new()));
    let (mut text, mut brackets, mut in_header, mut in_rewrite) = (String::new(), 0usize, true, false);
    for (position, token) in tokens.iter().enumerate() {
        match (margin(token), position.checked_sub(1)) {
            (Some(own), _) => {
                let is_opening = in_header || opens_block(&tokens[..position]);
                text += &layout.newline.repeat(if token.gap.matches('\n').count() > 1 && !is_opening { 2 } else { 1 });
                let depth = if token.kind == Kind::Comment {
                    comment_depth(&margins, own.len(), &tokens[position..])
                } else if brackets > 0 && outside.0.last().is_some_and(|&outer| own.len() < outer) {
                    // It goes on with a line that is further in than itself.
                    outside.0.len() - usize::from(matches!(token.text, ")" | "]" | "}"))
                } else {
                    margins.enter(own.len())
                };
                text += &if layout.indents { "  ".repeat(depth) } else { own.to_owned() };
            }
            (None, None) => {}
            (None, Some(_)) if !layout.spaces => text += token.gap,
            (None, Some(before)) => {
                text += spacing::between(
                    &tokens[before],
                    token,
                    in_rewrite || brackets > usize::from(in_header || is_datatype),
                )
            }
        }
        text += token.text;
        match token.text {
            "(" | "[" | "{" => {
                brackets += 1;
                (brackets == 1).then(|| outside.clone_from(&margins));
            }
            ")" | "]" | "}" => {
                brackets = brackets.saturating_sub(1);
                (brackets == 0).then(|| margins.clone_from(&outside));
                in_header &= brackets > 0;
            }
            ":" if brackets == 0 => (in_header, in_rewrite) = (false, false),
            "%" if token.kind != Kind::Operator => in_rewrite = true,
            _ => {}
        }
    }
    text
}

/// Whether the last line ends in a colon, its comment aside.
fn opens_block(tokens: &[Token<'_>]) -> bool {
    match tokens {
        [.., last, comment] if comment.kind == Kind::Comment && margin(comment).is_none() => last.text == ":",
        _ => tokens.last().is_some_and(|last| last.text == ":"),
    }
}

/// A comment stays with the open block whose margin it has, and otherwise goes with the code after it.
fn comment_depth(margins: &Margins, own: usize, rest: &[Token<'_>]) -> usize {
    let next = || {
        rest.iter()
            .find(|token| token.kind != Kind::Comment)
            .and_then(margin)
            .map_or(0, |next| margins.clone().enter(next.len()))
    };
    margins.0.iter().position(|&margin| margin == own).unwrap_or_else(next)
}

/// What lies before, between or after the declarations: imports, comments and empty lines.
pub(super) fn between(text: &str, is_first: bool, has_next: bool, newline: &str) -> String {
    let (trailing, below) = if is_first { ("", text) } else { text.split_once('\n').unwrap_or((text, "")) };
    let mut formatted = match trailing.trim_end() {
        comment if comment.is_empty() || comment.starts_with(' ') => comment.to_owned(),
        comment => format!("  {}", comment.trim_start()),
    };
    let mut lines: Vec<_> = below.split('\n').map(line_between).collect();
    // The last piece is what stands before the next declaration on its own line.
    lines.truncate(lines.len() - usize::from(has_next));
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    lines.drain(..usize::from(is_first && lines.first().is_some_and(String::is_empty)));
    lines.pop_if(|last| last.is_empty() && !has_next);
    formatted += if is_first { "" } else { newline };
    lines.into_iter().fold(formatted, |formatted, line| formatted + &line + newline)
}

/// An indented comment belongs to the end of the body above it, and stays where it is.
fn line_between(line: &str) -> String {
    match line.find('#').map_or((line, ""), |start| line.split_at(start)) {
        (code, "") => code.split_whitespace().collect::<Vec<_>>().join(" "),
        _ => line.trim_end().to_owned(),
    }
}
