//! Finds out about the variable at one place in the source, for an editor.

use super::declaration::subject;
use super::{Checker, Instances};
use crate::eval::Definitions;
use crate::source::Span;
use crate::term::{Binder, Level};

#[derive(Default)]
pub(super) struct Probe {
    wanted: Option<Span>,
    found: Option<(Binder, String)>,
}

/// The binder and the type of the variable whose name is at `span`, if the checker gets that far in that step.
pub(crate) fn variable_at(definitions: &Definitions, position: usize, span: Span) -> Option<(Binder, String)> {
    let (book, mut instances) = (&definitions.book, Instances::default());
    let step = &book.order[position];
    let mut checker = Checker::new(definitions, &mut instances, subject(book, step.def, position as u32));
    checker.probe.wanted = Some(span);
    let _ = checker.step(step);
    checker.probe.found
}

impl Checker<'_> {
    /// Notes that the name at `span` binds or uses this variable.
    pub(super) fn observe(&mut self, level: Level, span: Span) {
        if self.probe.wanted == Some(span) {
            let entry = self.context.entry(level);
            // A matched variable stands for its fields, which are not what was asked about.
            if self.book.name(entry.binder) == self.book.sources.text(span) {
                self.probe.found = Some((entry.binder, self.show(&entry.ty).written));
            }
        }
    }
}
