//! The terms in error messages. Nothing here runs until there is an error.

use super::Checker;
use super::reuse::{Family, Fate};
use crate::diagnostic::{Diagnostic, Problem, Shown};
use crate::eval::{Style, Thunk, Value};
use crate::source::Span;
use crate::term::{Binder, Function, print_as_written};

const STEPS: u64 = 200_000;
const LONGEST: usize = 600;

impl Checker<'_> {
    pub(super) fn show(&self, thunk: &Thunk) -> Shown {
        let scope: Vec<_> = self.context.entries.iter().map(|entry| entry.binder).collect();
        let here = scope.last().map_or(self.book.def(self.subject.def).span, |innermost| innermost.name);
        let aliases = self
            .book
            .sources
            .file(here)
            .and_then(|file| self.book.aliases.get(&file.start))
            .map_or(&[][..], Vec::as_slice);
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

    pub(super) fn used_twice(&mut self, binder: Binder, ty: &Thunk, first: Span, second: Span) -> Diagnostic {
        let family = match self.eval.force(ty) {
            Ok(Value::Data(datatype, ..)) => Family::of(self.book, datatype),
            _ => None,
        };
        let (name, is_data) = (self.book.name(binder), self.is_data(ty).unwrap_or(false));
        let (first, second) = (first.min(second), first.max(second));
        let whole =
            [first, second].map(|span| self.book.sources.text(span)).into_iter().find(|written| *written != name);
        let shown = whole.filter(|_| name == "_").unwrap_or(name);
        let body = self.book.def(self.subject.def).function().and_then(Function::body).filter(|_| family.is_some());
        let fate = body.map_or(Fate::Moved, |body| Fate::of(self.book, body, [first, second]));
        // To use the whole of a matched view beside one of its halves is to use it after a split.
        let cure = family
            .map(|family| whole.map_or_else(|| family.cure(shown, &fate), |whole| family.cure(whole, &Fate::Split)));
        let mut error = Problem::UsedTwice { name: shown.into(), is_data, cure }.at(second);
        if matches!(fate, Fate::Forked) {
            error = error.label("and to another here");
        }
        if first != second {
            error = error.related(first, fate.label(self.book));
        }
        match whole {
            Some(whole) => error.note(format!("`{whole}` has been matched, so each use of it is a use of its fields")),
            None => error,
        }
    }
}
