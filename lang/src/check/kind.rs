//! Kinds: which types are `Data`, so that their values may be copied.

use super::infer::needs_goal;
use super::{Checker, Mode};
use crate::diagnostic::{Diagnostic, Problem, Result};
use crate::eval::{Head, Stuck, Thunk, Value};
use crate::source::Span;
use crate::term::{Binder, Quantity, Term};

impl Checker<'_> {
    pub(super) fn check_type(&mut self, ty: &Term) -> Result<()> {
        self.has_kind(ty, &Thunk::known(Value::Quantity(Quantity::Once))).map(drop)
    }

    /// Checks that `ty` is a type, and says whether it fits `Kind(quantity)` as it is written.
    pub(super) fn has_kind(&mut self, ty: &Term, quantity: &Thunk) -> Result<bool> {
        if needs_goal(ty).is_some() {
            return self.check(ty, &Thunk::known(Value::Kind(quantity.clone())), Mode::Dead).map(|_| true);
        }
        let (kind, _) = self.infer(ty, Mode::Dead)?;
        let fits = match self.eval.force(&kind) {
            Ok(Value::Kind(own)) => self.eval.subkind(&own, quantity, self.context.depth()),
            Ok(_) => {
                return Err(
                    Problem::WrongType { wanted: "a kind, so it is no type", found: self.show(&kind) }.at(ty.span())
                );
            }
            Err(halt) => Err(halt),
        };
        fits.map_err(|halt| Diagnostic::from(halt).or_at(ty.span()))
    }

    /// Checks the type of a binder, and brings the binder into scope.
    pub(super) fn declare(&mut self, binder: Binder, ty: &Term) -> Result<()> {
        let needed = if self.subject.is_unsafe { Quantity::Once } else { binder.quantity };
        let fits = self.has_kind(ty, &Thunk::known(Value::Quantity(needed)))?;
        let ty = self.context.thunk(ty);
        if !fits {
            return Err(self.not_data(binder, &ty, binder.name));
        }
        self.context.bind(binder, ty);
        Ok(())
    }

    /// The condition on a `+` whose type is not written beside it.
    pub(super) fn require_data(&mut self, binder: Binder, ty: &Thunk, mark: Span) -> Result<()> {
        if self.subject.is_unsafe || self.is_data(ty)? { Ok(()) } else { Err(self.not_data(binder, ty, mark)) }
    }

    pub(super) fn not_data(&self, binder: Binder, ty: &Thunk, mark: Span) -> Diagnostic {
        Problem::NotData { name: self.book.name(binder).into(), ty: self.show(ty) }.at(mark)
    }

    pub(super) fn is_data(&mut self, ty: &Thunk) -> Result<bool> {
        let Some(quantity) = self.kind_of(ty)? else { return Ok(false) };
        Ok(self.eval.subkind(&quantity, &Thunk::known(Value::Quantity(Quantity::Many)), self.context.depth())?)
    }

    /// The quantity in the kind of a type, if its head tells.
    pub(super) fn kind_of(&mut self, ty: &Thunk) -> Result<Option<Thunk>> {
        let kind = match self.eval.force(ty)? {
            Value::Equal(_) => Some(Thunk::kind(Quantity::Many)),
            Value::Data(datatype, args, _) => self.type_of(datatype).and_then(|ty| self.after(ty, &args))?,
            Value::Stuck(stuck) => self.stuck_type(&stuck)?,
            _ => Some(Thunk::kind(Quantity::Once)),
        };
        Ok(match kind.map(|kind| self.eval.force(&kind)).transpose()? {
            Some(Value::Kind(quantity)) => Some(quantity),
            _ => None,
        })
    }

    fn stuck_type(&mut self, stuck: &Stuck) -> Result<Option<Thunk>> {
        let head = match &stuck.head {
            Head::Var(level) if *level < self.context.depth() => self.context.entry(*level).ty.clone(),
            Head::Def(def) => self.type_of(*def)?,
            Head::Cases { origin: Some(origin), .. } => return self.stuck_type(origin),
            _ => return Ok(None),
        };
        self.after(head, &stuck.args)
    }
}
