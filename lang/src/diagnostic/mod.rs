//! Errors as data, and the one place that turns them into text.

mod hint;
mod kernel;
mod problem;
mod render;

pub(crate) use kernel::KernelProblem;
pub(crate) use problem::{Problem, Shown};
pub(crate) use render::placed;
pub use render::{Colour, Failure};

use crate::source::Span;

/// No more are shown: further errors are more likely to follow from these than to be of use.
const MOST_ERRORS: usize = 20;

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
    /// In place of the problem's usual one.
    help: Option<String>,
    /// Errors that were found by going on after this one.
    later: Vec<Diagnostic>,
    /// Whether the text could not even be read.
    is_syntax: bool,
}

impl Problem {
    pub(crate) fn at(self, span: Span) -> Diagnostic {
        let label = self.label().map(String::from);
        let (related, notes, help, later) = Default::default();
        Diagnostic(Box::new(Details { problem: self, span, label, related, notes, help, later, is_syntax: false }))
    }
}

impl Diagnostic {
    /// Whether to stop looking, since there are more than will be shown.
    pub fn are_enough(errors: &[Diagnostic]) -> bool {
        errors.len() > MOST_ERRORS
    }

    /// Fails with all of these, unless there are none.
    pub fn all(errors: Vec<Diagnostic>) -> Result<()> {
        let mut errors = errors.into_iter();
        let Some(mut first) = errors.next() else { return Ok(()) };
        first.0.later.extend(errors);
        Err(first)
    }

    pub fn problem(&self) -> &Problem {
        &self.0.problem
    }

    /// Whether it is about a kernel's value of the wrong type.
    pub fn is_mismatch(&self) -> bool {
        matches!(self.0.problem, Problem::Kernel(KernelProblem::Mismatch { .. }))
    }

    pub fn has_note(&self) -> bool {
        !self.0.notes.is_empty()
    }

    /// Gives a place to a problem that was raised without one.
    pub fn or_at(mut self, span: Span) -> Self {
        if self.0.span == Span::NOWHERE {
            self.0.span = span;
        }
        self
    }

    pub fn of_syntax(mut self) -> Self {
        self.0.is_syntax = true;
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

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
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
