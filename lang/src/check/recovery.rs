//! Going on after an error, without reporting what only follows from it.

use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, Problem, Result};
use crate::term::{Book, DefKind};
use crate::typed::DefId;

#[derive(Default)]
pub(super) struct Recovery {
    errors: Vec<Diagnostic>,
    /// The declarations that nothing can be checked against.
    broken: FxHashSet<DefId>,
    unknown: FxHashSet<String>,
}

/// An ill-typed body may not end when it is unfolded, so after an error a declaration gets only this many steps.
pub(super) const STEPS_AFTER_ERROR: u64 = 500_000;

impl Recovery {
    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Whether a declaration mentions a broken one. It then counts as broken itself.
    pub fn skips(&mut self, book: &Book, def: DefId) -> bool {
        if self.broken.is_empty() {
            return false;
        }
        let mut is_broken = self.broken.contains(&def);
        book.each_mention(def, |other, _| is_broken |= self.broken.contains(&other));
        self.broken.extend(is_broken.then_some(def));
        is_broken
    }

    pub fn mark_broken(&mut self, def: DefId) {
        self.broken.insert(def);
    }

    pub fn has_enough(&self) -> bool {
        Diagnostic::are_enough(&self.errors)
    }

    /// An unknown name is reported once. Advice is costly, so only an error that is kept gets any.
    pub fn report(&mut self, error: Diagnostic, advise: impl FnOnce(Diagnostic) -> Diagnostic) {
        let is_news = match error.problem() {
            Problem::Undefined(name) | Problem::UnknownConstructor(name) => self.unknown.insert(name.clone()),
            Problem::PastLimit(..) | Problem::Unchecked => self.errors.is_empty(),
            _ => true,
        };
        self.errors.extend((is_news && !self.has_enough()).then(|| advise(error)));
    }

    pub fn finish(self) -> Result<()> {
        Diagnostic::all(self.errors)
    }
}

/// The names in a declaration that nothing declares. The checker stops at the first error, and may not reach them.
pub(super) fn unknown_names(book: &Book, def: DefId) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    book.each_mention(def, |other, term| {
        let other = book.def(other);
        if matches!(other.kind, DefKind::Undeclared) && book.sources.text(term.span()).starts_with(&*other.name) {
            errors.push(Problem::Undefined(other.name.to_string()).at(term.span()));
        }
    });
    errors
}
