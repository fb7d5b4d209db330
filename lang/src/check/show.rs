//! The terms in error messages. Nothing here runs until there is an error.

use super::Checker;

use crate::diagnostic::{Diagnostic, Problem, Shown};
use crate::eval::{Style, Thunk};
use crate::source::Span;
use crate::term::print_as_written;

/// The most that is spent on one part of a message.
pub(super) const STEPS: u64 = 200_000;
const LONGEST: usize = 600;

impl Checker<'_> {
    pub(super) fn show(&self, thunk: &Thunk) -> Shown {
        let scope: Vec<_> = self.context.entries.iter().map(|entry| entry.binder).collect();
        let here = scope.last().map_or(self.book.def(self.subject.def).span, |innermost| innermost.name);
        let aliases = self.book.sources.file(here).map_or(&[][..], |file| self.book.aliases_in(file));
        let text = |style| {
            let mut eval = self.definitions.evaluator(self.subject.horizon).limited(STEPS);
            let term = eval.quote(thunk, style, self.context.depth()).ok()?;
            let text = print_as_written(self.book, aliases, &scope, &term);
            Some(
                text.char_indices()
                    .nth(LONGEST)
                    .map_or_else(|| text.clone(), |(cut, _)| format!("{} ...", &text[..cut])),
            )
        };
        let written = text(Style::Written).unwrap_or_else(|| "...".to_owned());
        // How an action is encoded is of no help to anyone.
        let is_telling = |computed: &String| *computed != written && !computed.contains("IO.OP<");
        Shown { computed: text(Style::Normal).filter(is_telling), written }
    }

    pub(super) fn hole(&self, span: Span, goal: &Thunk) -> Diagnostic {
        let hole = Problem::Hole { name: self.book.sources.text(span).into(), goal: self.show(goal) }.at(span);
        let named = self.context.entries.iter().filter(|entry| self.book.name(entry.binder) != "_");
        named.fold(hole, |hole, entry| {
            hole.note(format!("`{}` has type {}", self.book.name(entry.binder), self.show(&entry.ty)))
        })
    }
}
