//! Calls of `Range.fork`, the one parallel loop that writes. Its iterations get shares of some views, and give values.

use super::Typer;
use super::block::Barrier;
use super::records::Bundle;
use super::scope::Role;
use crate::diagnostic::Result;
use crate::kernel::tree::{Value, Var};
use crate::kernel::types::Ty;
use crate::number::Number;
use crate::term::ParallelLoop;

/// An owned view that the iterations write.
pub(super) struct Shared<'s> {
    pub var: Var,
    pub split: Split<'s>,
}

pub(super) enum Split<'s> {
    /// Iteration `k` gets `width` places of one axis, from `first + k * width` on.
    Cut { axis: usize, first: Value<'s>, width: Value<'s> },
    /// Each gets a whole view of its own, and these are combined cell by cell.
    Private(Combine),
}

/// An operation for which the order and the bracketing of the iterations do not matter, or for `Append` only the order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Combine {
    Add,
    And,
    Or,
    Xor,
    Min,
    Max,
    Append { is_reversed: bool },
}

impl Combine {
    pub fn verb(self) -> &'static str {
        match self {
            Combine::Add => "add",
            Combine::And => "and",
            Combine::Or => "or",
            Combine::Xor => "xor",
            Combine::Min => "min",
            Combine::Max => "max",
            Combine::Append { .. } => "append",
        }
    }
}

type CellBody<'a, 'h, 's> = &'a mut dyn FnMut(&mut Typer<'h, 's>, Var, &[Value<'s>], &[Value<'s>]) -> Result<()>;

impl<'h, 's> Typer<'h, 's> {
    pub(super) fn combine(&mut self, combine: Combine, left: Value<'s>, right: Value<'s>) -> Result<Value<'s>> {
        self.verb(
            combine.verb(),
            if combine == (Combine::Append { is_reversed: true }) { [right, left] } else { [left, right] },
        )
    }

    /// The value that `combine` leaves others unchanged by.
    pub(super) fn identity(&mut self, combine: Combine, ty: &Ty) -> Result<Value<'s>> {
        let Some(number) = self.known(ty).number() else {
            return Ok(if matches!(combine, Combine::Append { .. }) {
                self.list(ty.clone(), Vec::new())
            } else {
                self.bool(combine == Combine::And)
            });
        };
        let ones = number.word_width().map(|width| u64::MAX >> (64 - width));
        let largest = ones.map(|ones| ones >> u8::from(number.is_signed()));
        match (combine, ones.zip(largest)) {
            (Combine::Min, None) => self.base("Range.fuel", []),
            (Combine::Min, Some((_, largest))) => Ok(self.number(number, largest)),
            (Combine::Max, Some((ones, largest))) => Ok(self.number(number, ones - largest)),
            (Combine::And, Some((ones, _))) => Ok(self.number(number, ones)),
            _ => Ok(self.number(number, 0)),
        }
    }

    /// A `Bool` that is true where a GPU's kernels run the program. The result must not depend on it.
    pub(super) fn on_grid(&mut self) -> Result<Value<'s>> {
        let call = self.base("Run.on_grid", [])?;
        self.host.book_mut().grid_choices.insert(call.span);
        Ok(call)
    }

    /// Runs `body` for each number below `count`. It is given a variable for each share, and gives a value for each result.
    pub(super) fn fork(
        &mut self,
        count: Value<'s>,
        views: &[Shared<'s>],
        results: &[(Combine, Ty)],
        body: impl FnOnce(&mut Self, Value<'s>, &[Var]) -> Result<Vec<Value<'s>>>,
    ) -> Result<Vec<Value<'s>>> {
        let fronts = views.iter().map(|view| self.cut_front(view)).collect::<Result<Vec<_>>>()?;
        let state = self.bundle_type(Bundle::Tuple, views.iter().map(|view| self.type_of(view.var)));
        let result = self.bundle_type(Bundle::Record, results.iter().map(|(_, ty)| ty.clone()));
        let params = [Number::U32.into(), state.clone()];
        let body = self.lift(("parallel", Barrier::Parallel), &params, |this, params| {
            let shares = this.shares(views, params[1])?;
            let values = body(this, this.value_of(params[0]), &shares)?;
            let shares = this.bundle(Bundle::Tuple, shares.into_iter().map(|share| this.value_of(share)));
            Ok(this.bundle(Bundle::Tuple, [shares, this.bundle(Bundle::Record, values)]))
        })?;
        let split = self.lift(("split", Barrier::Parallel), &params, |this, params| {
            let (shares, mut sides) = (this.shares(views, params[1])?, [Vec::new(), Vec::new()]);
            if let ([only], &[share]) = (views, &shares[..]) {
                return this.split(only, share, this.value_of(params[0]), &count);
            }
            for (view, share) in views.iter().zip(shares) {
                let parts = this.split(view, share, this.value_of(params[0]), &count)?;
                sides.iter_mut().zip(this.unpair(parts)?).for_each(|(side, part)| side.push(part));
            }
            Ok(this.bundle(Bundle::Tuple, sides.map(|side| this.bundle(Bundle::Tuple, side))))
        })?;
        let join = self.of_two("join", state, |this, sides| {
            let (lefts, rights) =
                (this.unbundle(sides[0].clone(), views.len())?, this.unbundle(sides[1].clone(), views.len())?);
            let joined = views
                .iter()
                .zip(lefts.into_iter().zip(rights))
                .map(|(view, (left, right))| this.join(view, left, right));
            joined.collect::<Result<Vec<_>>>().map(|joined| this.bundle(Bundle::Tuple, joined))
        })?;
        let op = self.of_two("combine", result, |this, sides| {
            let (lefts, rights) =
                (this.unbundle(sides[0].clone(), results.len())?, this.unbundle(sides[1].clone(), results.len())?);
            let combined = results
                .iter()
                .zip(lefts.into_iter().zip(rights))
                .map(|(&(combine, _), (left, right))| this.combine(combine, left, right));
            combined.collect::<Result<Vec<_>>>().map(|combined| this.bundle(Bundle::Record, combined))
        })?;
        let (env, [split, body]) = self.with_environment([split, body]);
        let none = results.iter().map(|(combine, ty)| self.identity(*combine, ty)).collect::<Result<Vec<_>>>()?;
        let state = self.bundle(Bundle::Tuple, views.iter().map(|view| self.value_of(view.var)));
        let mut args = vec![split, join, op, body, env, count, state, self.bundle(Bundle::Record, none)];
        let has_private = views.iter().any(|view| matches!(view.split, Split::Private(_)));
        let done = if has_private && !results.iter().any(|(combine, _)| matches!(combine, Combine::Append { .. })) {
            args.push(self.on_grid()?);
            self.base("Range.fork_unless", args)?
        } else {
            self.base("Range.fork", args)?
        };
        let [state, result] = self.unpair(done)?;
        for ((view, front), rest) in views.iter().zip(fronts).zip(self.unbundle(state, views.len())?) {
            let whole = front.map_or(Ok(rest.clone()), |front| self.join(view, front, rest))?;
            self.set(view.var, whole);
        }
        self.unbundle(result, results.len())
    }

    /// A function of two values of one type. For `Unit` it is a constant, which tells the compiler that there is nothing to do.
    fn of_two(
        &mut self,
        kind: &'static str,
        ty: Ty,
        body: impl FnOnce(&mut Self, Vec<Value<'s>>) -> Result<Value<'s>>,
    ) -> Result<Value<'s>> {
        let params = [ty.clone(), ty];
        if params[0] == self.unit_type() {
            self.closure(&params, |this, _| Ok(this.unit()))
        } else {
            self.template_function(kind, &params, body)
        }
    }

    /// Sets aside the cells before the first iteration's.
    fn cut_front(&mut self, view: &Shared<'s>) -> Result<Option<Value<'s>>> {
        self.check_available(view.var)?;
        self.reclaim(view.var)?;
        let Split::Cut { axis, first, .. } = &view.split else { return Ok(None) };
        if first.literal() == Some(0) {
            return Ok(None);
        }
        let parts = self.base("Tensor.cut", [self.value_of(view.var), self.axis(*axis), first.clone(), self.u32(1)])?;
        let [front, rest] = self.unpair(parts)?;
        self.set(view.var, rest);
        Ok(Some(front))
    }

    /// A variable for each view in a state, under the name of the whole.
    fn shares(&mut self, views: &[Shared<'s>], state: Var) -> Result<Vec<Var>> {
        let values = self.unbundle(self.value_of(state), views.len())?;
        let share = |(view, value): (&Shared<'s>, Value<'s>)| {
            let share = self.variable(self.locals[view.var.0].name, value.ty.clone(), Role::Part);
            self.locals[share.0].windows = self.locals[view.var.0].windows.clone();
            self.set(share, value);
            share
        };
        Ok(views.iter().zip(values).map(share).collect())
    }

    /// The share of the first `iterations` of `count`, and the rest.
    fn split(&mut self, view: &Shared<'s>, share: Var, iterations: Value<'s>, count: &Value<'s>) -> Result<Value<'s>> {
        let combine = match &view.split {
            Split::Cut { axis, width, .. } => {
                return self.base("Tensor.cut", [self.value_of(share), self.axis(*axis), iterations, width.clone()]);
            }
            Split::Private(combine) => *combine,
        };
        let (own, mut shape) = (self.ranked(&self.type_of(share))?.0, self.shape(&self.place(share))?);
        // What is left when all have had theirs is nobody's, and needs no cells.
        let has_others = self
            .verb("is_lt", [iterations, count.clone()])
            .and_then(|has_others| self.convert(has_others, Number::U32))?;
        shape[0] = self.verb("mul", [shape[0].clone(), has_others])?;
        let identity = self.identity(combine, &own.cell)?;
        let private = match own.is_array {
            true => self.verb("log2", [shape.remove(0)]).and_then(|depth| self.base("Array.new", [depth, identity]))?,
            false => self.new_tensor(&shape, identity)?,
        };
        Ok(self.bundle(Bundle::Tuple, [self.value_of(share), private]))
    }

    fn join(&mut self, view: &Shared<'s>, left: Value<'s>, right: Value<'s>) -> Result<Value<'s>> {
        let combine = match view.split {
            Split::Cut { axis, .. } => return self.base("Tensor.join", [self.axis(axis), left, right]),
            Split::Private(combine) => combine,
        };
        let (total, other) = (self.hold(left), self.readable(super::expr::Operand::Value(right))?);
        let shape = self.shape(&other)?;
        self.each_index(&shape, &[], &mut |this, indices| {
            let (left, right) = (this.read_cell(&this.place(total), indices)?, this.read_cell(&other, indices)?);
            this.combine(combine, left, right).and_then(|combined| this.write_cell(total, indices, combined))
        })?;
        Ok(self.value_of(total))
    }

    /// Runs `body` in parallel for each cell of a tensor of this shape. It is given a share that has only that cell, the
    /// cell's indices in the share, and its indices in the whole.
    pub(super) fn each_cell(&mut self, var: Var, shape: &[Value<'s>], body: CellBody<'_, 'h, 's>) -> Result<()> {
        let report = ParallelLoop { kernel: self.header.name.span, span: self.at, ..ParallelLoop::default() };
        self.host.book_mut().parallel_loops.push(report);
        self.each_cell_after(var, shape, &[], body)
    }

    /// The same, in a share that has one index on its first axes. Those are `outer`.
    pub(super) fn each_cell_after(
        &mut self,
        var: Var,
        shape: &[Value<'s>],
        outer: &[Value<'s>],
        body: CellBody<'_, 'h, 's>,
    ) -> Result<()> {
        let Some(extent) = shape.get(outer.len()) else {
            return body(self, var, &vec![self.u32(0); shape.len()], outer);
        };
        let split = Split::Cut { axis: outer.len(), first: self.u32(0), width: self.u32(1) };
        let each = |this: &mut Self, index, shares: &[Var]| {
            this.each_cell_after(shares[0], shape, &[outer, &[index]].concat(), body).map(|()| Vec::new())
        };
        self.fork(extent.clone(), &[Shared { var, split }], &[], each).map(drop)
    }
}
