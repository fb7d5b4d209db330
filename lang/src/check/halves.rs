//! The uses of `Array.halves` that taint the verdict.

use super::Checker;
use super::context::Role;
use crate::diagnostic::Result;
use crate::eval::{Head, Thunk, Value};
use crate::source::Span;
use crate::term::{Book, DefKind, Form, Term};
use crate::typed::DefId;

/// Whether the def at this position of the book's order fills a law, or has an equation or `Empty` in its type.
pub(super) fn is_claim(book: &Book, def: DefId, position: u32) -> bool {
    let empty = book.base_def("Empty");
    let mut found = book.order.get(position as usize).is_some_and(|step| !step.gives_type);
    if let Some(function) = book.def(def).function() {
        function.ty.visit(|term, _| match *term.form() {
            Form::Equal(_) => found = true,
            Form::Global(named) | Form::Data(named, ..) => found |= Some(named) == empty,
            _ => {}
        });
    }
    found
}

impl Checker<'_> {
    /// `Array.halves` promises two values from one, which only a `Data` cell can honour when there is just one.
    pub(super) fn judge_halves(&mut self, def: DefId, args: &[Term], span: Span) -> Result<()> {
        if &*self.book.def(def).name != "Array.halves" {
            return Ok(());
        }
        let cell = args.first().map(|cell| self.context.thunk(cell));
        let is_sound = match cell {
            Some(cell) => self.is_data(&cell)? || self.awaits_instance(&cell)?,
            None => false,
        };
        if !is_sound {
            self.bad_halves.push(span);
        }
        Ok(())
    }

    /// Whether the kind of `ty` turns on `~` arguments that are not known here. Each real instance is then judged.
    fn awaits_instance(&mut self, ty: &Thunk) -> Result<bool> {
        if !self.subject.is_generic || self.subject.is_claim {
            return Ok(false);
        }
        let is_constant = match self.eval.force(ty)? {
            Value::Stuck(stuck) => match stuck.head {
                Head::Var(level) => {
                    level < self.context.depth() && matches!(self.context.entry(level).role, Role::Constant(_))
                }
                Head::Def(def) => matches!(self.book.def(def).kind, DefKind::Constant { .. }),
                _ => false,
            },
            _ => false,
        };
        let quantity = self.kind_of(ty)?.map(|quantity| self.eval.force(&quantity)).transpose()?;
        Ok(is_constant || matches!(quantity, Some(Value::Stuck(_))))
    }
}
