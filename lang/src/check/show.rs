//! The terms in error messages. Nothing here runs until there is an error.

use super::Checker;

use crate::diagnostic::{Diagnostic, Problem, Shown};
use crate::eval::{Style, Thunk};
use crate::source::Span;
use crate::term::print_as_written;

/// The most that is spent on one part of a message.
pub(super) const STEPS: u64 = 200_000;
const LONGEST: usize = 600;

impl Shown {
    /// Cuts each text down to a part that has the character at this position.
    fn excerpt(self, in_written: usize, in_computed: usize) -> Shown {
        let cut = |text: String, position: usize| {
            let start = if position < LONGEST { 0 } else { position - LONGEST / 2 };
            let mut characters = text.chars().skip(start);
            let part: String = characters.by_ref().take(LONGEST).collect();
            format!("{}{part}{}", if start > 0 { "... " } else { "" }, characters.next().map_or("", |_| " ..."))
        };
        Shown { written: cut(self.written, in_written), computed: self.computed.map(|text| cut(text, in_computed)) }
    }
}

impl Checker<'_> {
    pub(super) fn show(&self, thunk: &Thunk) -> Shown {
        self.show_whole(thunk).excerpt(0, 0)
    }

    /// Two terms that are not the same. Long ones are shown where they first differ.
    pub(super) fn show_apart(&self, first: &Thunk, second: &Thunk) -> (Shown, Shown) {
        let (mut first, mut second) = (self.show_whole(first), self.show_whole(second));
        let last = |shown: &Shown| shown.computed.clone().unwrap_or_else(|| shown.written.clone());
        if last(&first) == last(&second) {
            (first.computed, second.computed) = (None, None);
        } else if first.written == second.written {
            [&mut first, &mut second]
                .into_iter()
                .for_each(|shown| (shown.written, shown.computed) = (last(shown), None));
        }
        let agreeing = |a: &str, b: &str| a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
        let (written, computed) = (agreeing(&first.written, &second.written), agreeing(&last(&first), &last(&second)));
        let is_alike = first.written == second.written;
        let (first, mut second) = (first.excerpt(written, computed), second.excerpt(written, computed));
        if is_alike {
            second.written += " (another, which only reads alike)";
        }
        (first, second)
    }

    fn show_whole(&self, thunk: &Thunk) -> Shown {
        let scope: Vec<_> = self.context.entries.iter().map(|entry| entry.binder).collect();
        let here = scope.last().map_or(self.book.def(self.subject.def).span, |innermost| innermost.name);
        let aliases = self.book.sources.file(here).map_or(&[][..], |file| self.book.aliases_in(file));
        let text = |style| {
            let mut eval = self.definitions.evaluator(self.subject.horizon).limited(STEPS);
            let term = eval.quote(thunk, style, self.context.depth()).ok()?;
            Some(print_as_written(self.book, aliases, &scope, &term))
        };
        let written = text(Style::Written).unwrap_or_else(|| "...".to_owned());
        // How an action is encoded is of no help to anyone.
        let is_telling = |computed: &String| *computed != written && !computed.contains("IO.OP<");
        Shown { computed: text(Style::Public).filter(is_telling), written }
    }

    pub(super) fn hole(&self, span: Span, goal: &Thunk) -> Diagnostic {
        let hole = Problem::Hole { name: self.book.sources.text(span).into(), goal: self.show(goal) }.at(span);
        let named = self.context.entries.iter().filter(|entry| self.book.name(entry.binder) != "_");
        named.fold(hole, |hole, entry| {
            hole.note(format!("`{}` has type {}", self.book.name(entry.binder), self.show(&entry.ty)))
        })
    }
}
