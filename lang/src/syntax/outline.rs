//! What the parser made of a text, apart from its blanks: enough to lay it out again, and to tell that it still reads the same.

use bumpalo::Bump;

use super::Grammar;
use crate::diagnostic::Result;
use crate::limits::{Limit, Limits};
use crate::source::{File, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Declaration,
    /// A statement, a body or an expression.
    Construct,
    /// The sign of a binary operator.
    Operator,
    /// A string or a character.
    Text,
    /// What is called or indexed.
    Head,
    /// A kernel's `-x` or `!x`.
    Prefixed,
}

/// The parts of the declarations that start at byte `from`, in the order in which they were read.
pub(crate) fn outline(file: &File, from: usize) -> Result<Vec<(Part, Span)>> {
    let arena = Bump::new();
    let grammar = Grammar {
        outline: Some(Default::default()),
        ..Grammar::new(file, Limits::default().most(Limit::Nesting), &arena)
    };
    grammar.declarations(&file.text[from..])?;
    Ok(grammar.outline.unwrap_or_default().into_inner())
}

impl Grammar<'_> {
    pub(super) fn note(&self, part: Part, span: impl FnOnce() -> Span) {
        if let Some(outline) = &self.outline {
            outline.borrow_mut().push((part, span()));
        }
    }

    /// Tries a reading, and forgets its parts unless it is kept.
    pub(super) fn attempt<T>(&self, read: impl FnOnce() -> T, is_kept: impl FnOnce(&T) -> bool) -> T {
        let Some(outline) = &self.outline else { return read() };
        let mark = outline.borrow().len();
        let reading = read();
        if !is_kept(&reading) {
            outline.borrow_mut().truncate(mark);
        }
        reading
    }
}
