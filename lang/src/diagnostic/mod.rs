//! Errors as data, and the one place that turns them into text.

mod problem;
mod render;

pub(crate) use problem::{Problem, Shown};
pub(crate) use render::placed;
pub use render::{Colour, Failure};

use crate::source::Span;

pub(crate) type Result<T> = std::result::Result<T, Diagnostic>;

/// A problem and the places it concerns. Boxed, so that a `Result` stays small on the paths that succeed.
#[derive(Clone, Debug)]
pub(crate) struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    problem: Problem,
    span: Span,
    label: Option<String>,
    related: Vec<(Span, String)>,
    notes: Vec<String>,
}

impl Problem {
    pub(crate) fn at(self, span: Span) -> Diagnostic {
        let label = self.label().map(String::from);
        Diagnostic(Box::new(Details { problem: self, span, label, related: Vec::new(), notes: Vec::new() }))
    }
}

impl Diagnostic {
    /// Gives a place to a problem that was raised without one.
    pub fn or_at(mut self, span: Span) -> Self {
        if self.0.span == Span::NOWHERE {
            self.0.span = span;
        }
        self
    }

    pub fn span(&self) -> Span {
        self.0.span
    }

    pub fn label(mut self, label: &str) -> Self {
        self.0.label = Some(label.to_owned());
        self
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.0.related.push((span, label.into()));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// Moves the blame to `span`. The place first blamed stays as a related one.
    pub fn blame(mut self, span: Span, label: String) -> Self {
        let details = &mut *self.0;
        let cause = (details.span, details.label.replace(label).unwrap_or_else(|| "it fails here".to_owned()));
        if cause.0 != span {
            details.related.push(cause);
        }
        details.span = span;
        self
    }
}
