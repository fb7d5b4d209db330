//! Views of either family, owned or read-only: their types, their extents and their cells.

use super::Typer;
use super::expr::Operand;
use super::records::Bundle;
use super::select::{Place, Step};
use crate::diagnostic::{KernelProblem, Result};
use crate::kernel::tree::{Pattern, Statement, Value, Var};
use crate::kernel::types::{Head, Ty};
use crate::number::Number;
use crate::syntax::kernel::ast::Expr;

const HIGHEST_RANK: usize = 6;

pub(super) struct View {
    pub cell: Ty,
    pub rank: Ty,
    pub is_frozen: bool,
    /// An array's indices wrap, and it has no parts.
    pub is_array: bool,
}

impl<'s> Typer<'_, 's> {
    pub(super) fn view(&self, ty: &Ty) -> Option<View> {
        let ty = self.known(ty);
        let name = self.base_name(&ty)?;
        let (is_frozen, is_array) = (name.starts_with("Frozen"), matches!(name, "Array" | "Frozen"));
        (is_array || matches!(name, "Tensor" | "FrozenTensor")).then(|| View {
            cell: ty.args[0].clone(),
            rank: ty.args.get(1).cloned().unwrap_or_else(|| Ty::nat(1)),
            is_frozen,
            is_array,
        })
    }

    pub(super) fn is_owned_view(&self, var: Var) -> bool {
        self.view(&self.type_of(var)).is_some_and(|view| !view.is_frozen)
    }

    pub(super) fn tensor_type(&self, cell: Ty, rank: usize) -> Ty {
        self.base_type("Tensor", [cell, Ty::nat(rank as u64)])
    }

    fn in_family(&self, ty: &Ty, [tensor, array]: [&str; 2]) -> Ty {
        self.view(ty).map_or_else(
            || ty.clone(),
            |view| self.base_type(if view.is_array { array } else { tensor }, self.known(ty).args),
        )
    }

    pub(super) fn frozen_type(&self, ty: &Ty) -> Ty {
        self.in_family(ty, ["FrozenTensor", "Frozen"])
    }

    pub(super) fn owned_type(&self, ty: &Ty) -> Ty {
        self.in_family(ty, ["Tensor", "Array"])
    }

    pub(super) fn cell_or_own_type(&self, operand: &Operand<'s>) -> Ty {
        self.view(operand.ty()).map_or_else(|| operand.ty().clone(), |view| view.cell)
    }

    /// The view that a type is, and its rank, which has to be a number.
    pub(super) fn ranked(&self, ty: &Ty) -> Result<(View, usize)> {
        let view = self.view(ty).ok_or_else(|| self.wrong_kind("a view", ty))?;
        let Head::Literal(_, rank) = view.rank.head else {
            return Err(self.wrong_kind("a view whose rank is a number", ty));
        };
        Ok((view, rank as usize))
    }

    /// The type of a new tensor.
    pub(super) fn new_type(&mut self, cell: Ty, rank: usize) -> Result<Ty> {
        if !(1..=HIGHEST_RANK).contains(&rank) {
            return Err(self.refuse("a tensor has from 1 to 6 axes"));
        }
        if !self.is_data(&cell)? {
            return Err(KernelProblem::CellNotData(self.show_type(&cell)).at(self.at));
        }
        Ok(self.tensor_type(cell, rank))
    }

    pub(super) fn new_tensor(&mut self, shape: &[Value<'s>], cell: Value<'s>) -> Result<Value<'s>> {
        let ty = self.new_type(cell.ty.clone(), shape.len())?;
        self.base_giving("Tensor.new", [self.indices(shape), cell], &ty)
    }

    pub(super) fn indices(&self, numbers: &[Value<'s>]) -> Value<'s> {
        self.list(self.list_type(Number::U32.into()), numbers.to_vec())
    }

    /// An argument that is only read if it is a view. Its cells are wanted to have the type `cell`.
    pub(super) fn view_argument(&mut self, expr: Expr<'s>, cell: Option<&Ty>) -> Result<Operand<'s>> {
        let [any_cell, rank] = [(); 2].map(|()| self.unknowns.fresh(self.at));
        self.expr(expr, Some(&self.base_type("FrozenTensor", [cell.cloned().unwrap_or(any_cell), rank])))
    }

    /// A view, to be read. A variable is lent, and a temporary is frozen.
    pub(super) fn frozen(&mut self, operand: Operand<'s>) -> Result<Value<'s>> {
        self.at(operand.span(), |this| {
            let view = this.view(operand.ty()).ok_or_else(|| this.wrong_kind("a view", operand.ty()))?;
            match operand {
                Operand::Place(Place { var, steps, .. }) => {
                    let whole = this.reader(var)?;
                    steps.into_iter().try_fold(whole, |part, step| this.frozen_part(part, step))
                }
                operand if view.is_frozen => this.owned(operand),
                operand => this.owned(operand).and_then(|owned| this.verb("freeze", [owned])),
            }
        })
    }

    /// The same, with an array as a slice.
    pub(super) fn frozen_tensor(&mut self, operand: Operand<'s>) -> Result<Value<'s>> {
        let frozen = self.frozen(operand)?;
        if self.ranked(&frozen.ty).is_ok_and(|(view, _)| view.is_array) {
            self.base("$Frozen.to_slice", [frozen])
        } else {
            Ok(frozen)
        }
    }

    pub(super) fn frozen_part(&mut self, whole: Value<'s>, step: Step<'s>) -> Result<Value<'s>> {
        match step {
            Step::Index(axis, index) => self.base("FrozenTensor.index", [whole, self.axis(axis), index]),
            Step::Range { axis, from, to, step } => {
                let to = to.map_or_else(|| self.extent(&Operand::Value(whole.clone()), axis), Ok)?;
                self.base("FrozenTensor.range", [whole, self.axis(axis), from, to, step])
            }
        }
    }

    /// Lets `change` assign the variable that it is given, which is this part of an owned view.
    pub(super) fn hand_over(
        &mut self,
        place: &Place<'s>,
        change: impl FnOnce(&mut Self, Var) -> Result<()>,
    ) -> Result<()> {
        let mut change = Some(change);
        self.hand_steps(place.var, &place.steps, &mut |this, part| {
            change.take().map_or(Ok(()), |change| change(this, part))
        })
    }

    fn hand_steps(
        &mut self,
        var: Var,
        steps: &[Step<'s>],
        change: &mut dyn FnMut(&mut Self, Var) -> Result<()>,
    ) -> Result<()> {
        self.check_available(var)?;
        self.reclaim(var)?;
        let [step, rest @ ..] = steps else { return change(self, var) };
        let (view, rank) = self.ranked(&self.type_of(var))?;
        let (name, rank, args) = match step.clone() {
            Step::Index(axis, index) => ("Tensor.with_index", rank - 1, vec![self.axis(axis), index]),
            Step::Range { axis, from, to, step } => {
                let to = to.map_or_else(|| self.extent(&self.place(var), axis), Ok)?;
                ("Tensor.with_range", rank, vec![self.axis(axis), from, to, step])
            }
        };
        let whole = self.take(var)?;
        let function = self.closure(&[self.tensor_type(view.cell, rank)], |this, parts| {
            this.locals[parts[0].0].name = this.locals[var.0].name;
            this.hand_steps(parts[0], rest, change).and_then(|()| this.take(parts[0]))
        })?;
        self.base(name, [whole].into_iter().chain(args).chain([function])).map(|whole| self.set(var, whole))
    }

    pub(super) fn place(&self, var: Var) -> Operand<'s> {
        Operand::Place(Place { span: self.at, var, steps: Vec::new(), ty: self.type_of(var) })
    }

    /// Calls a function of a view that only reads it. One that takes an owned view gives it back beside its answer.
    fn read(&mut self, view: &Operand<'s>, verb: &str, args: Vec<Value<'s>>) -> Result<Value<'s>> {
        let owner = match view {
            Operand::Place(place) if place.steps.is_empty() && !self.needs_loan(place.var) => Some(place.var),
            _ => None,
        };
        let view = if let Some(owner) = owner {
            self.check_available(owner).map(|()| self.value_of(owner))
        } else {
            self.frozen(view.clone())
        }?;
        let name = format!("{}.{verb}", self.base_name(&view.ty).unwrap_or_default());
        let answer = self.base(&name, [view].into_iter().chain(args))?;
        let Some(owner) = owner else { return Ok(answer) };
        let (result, tuple) = (self.temporary(answer.ty.args[3].clone()), self.book().known.tuple);
        self.push(Statement::Assign(
            Pattern::Construct(tuple, vec![Pattern::Var(owner), Pattern::Var(result)]),
            answer,
        ));
        Ok(self.value_of(result))
    }

    /// An operand that can be read many times: a temporary view is frozen.
    pub(super) fn readable(&mut self, view: Operand<'s>) -> Result<Operand<'s>> {
        match view {
            Operand::Place(place) if place.steps.is_empty() => Ok(Operand::Place(place)),
            view => self.frozen(view).map(|frozen| Operand::Value(self.fixed(frozen))),
        }
    }

    /// The extent of a [readable](Self::readable) view's own cells, which for a share are not the whole's.
    pub(super) fn extent(&mut self, view: &Operand<'s>, axis: usize) -> Result<Value<'s>> {
        match self.view(view.ty()).is_some_and(|view| view.is_array) {
            true => self.read(view, "size", Vec::new()),
            false => self.read(view, "extent", vec![self.axis(axis)]),
        }
    }

    pub(super) fn shape(&mut self, view: &Operand<'s>) -> Result<Vec<Value<'s>>> {
        (0..self.ranked(view.ty())?.1).map(|axis| self.extent(view, axis)).collect()
    }

    fn position(&self, view: &Ty, indices: &[Value<'s>]) -> Value<'s> {
        if self.view(view).is_some_and(|view| view.is_array) { indices[0].clone() } else { self.indices(indices) }
    }

    pub(super) fn read_cell(&mut self, view: &Operand<'s>, indices: &[Value<'s>]) -> Result<Value<'s>> {
        self.read(view, "get", vec![self.position(view.ty(), indices)])
    }

    pub(super) fn write_cell(&mut self, var: Var, indices: &[Value<'s>], cell: Value<'s>) -> Result<()> {
        if let Some(buffer) = self.locals[var.0].buffer {
            return self.buffer_write(var, buffer, indices, cell);
        }
        self.check_available(var)?;
        self.reclaim(var)?;
        let position = self.position(&self.type_of(var), indices);
        self.verb("set", [self.value_of(var), position, cell]).map(|written| self.set(var, written))
    }

    /// Notes a write, for after the loop. Its indices are tested now, so that a stop names this place.
    fn buffer_write(&mut self, var: Var, buffer: Var, indices: &[Value<'s>], cell: Value<'s>) -> Result<()> {
        let (view, mut entry) = (self.place(var), indices.to_vec());
        for (axis, index) in entry
            .iter_mut()
            .enumerate()
            .filter(|_| self.view(view.ty()).is_some_and(|view| !view.is_array))
            .collect::<Vec<_>>()
        {
            let extent = self.extent(&view, axis)?;
            *index = self.base("Run.index", [index.clone(), extent])?;
        }
        let entry = self.bundle(Bundle::Record, entry.into_iter().chain([cell]));
        self.base("Buffer.push", [self.value_of(buffer), entry]).map(|longer| self.set(buffer, longer))
    }
}
