//! Arithmetic on whole views. An expression is kept as a tree until something consumes it, so it makes one loop.

use super::Typer;
use super::arithmetic::Operation;
use super::expr::Operand;
use super::mentions::same_text;
use super::select::Place;
use crate::diagnostic::{KernelProblem, Result};
use crate::kernel::tree::{Form, Value, Var};
use crate::kernel::types::Ty;
use crate::source::Span;
use crate::syntax::kernel::ast::Operator;

#[derive(Clone)]
pub(super) struct Cells<'s> {
    pub span: Span,
    /// That of the tensor which it would be.
    pub ty: Ty,
    operation: Operation,
    operands: Vec<Operand<'s>>,
}

/// The same tree, ready to give one cell at a time.
#[derive(Clone)]
pub(super) enum Formula<'s> {
    Number(Value<'s>),
    /// A read-only view.
    View(Value<'s>),
    /// The cell that is being replaced.
    Old,
    Operation(Span, Operation, Vec<Formula<'s>>),
}

impl<'s> Formula<'s> {
    pub fn views(&mut self) -> Vec<&mut Value<'s>> {
        match self {
            Formula::Number(_) | Formula::Old => Vec::new(),
            Formula::View(view) => vec![view],
            Formula::Operation(.., operands) => {
                crate::stack::deep(|| operands.iter_mut().flat_map(Formula::views).collect())
            }
        }
    }
}

impl<'s> Typer<'_, 's> {
    pub(super) fn operate(&mut self, operation: Operation, operands: Vec<Operand<'s>>) -> Result<Operand<'s>> {
        let ranks = operands
            .iter()
            .filter(|operand| self.view(operand.ty()).is_some())
            .map(|view| Ok(self.ranked(view.ty())?.1));
        let ranks = ranks.collect::<Result<Vec<_>>>()?;
        let Some(&rank) = ranks.first() else {
            let values = operands.into_iter().map(|operand| self.owned(operand)).collect::<Result<_>>()?;
            return self.compute(operation, values).map(Operand::Value);
        };
        if let Some(&other) = ranks.iter().find(|&&other| other != rank) {
            return Err(KernelProblem::Ranks(rank, other)
                .at(self.at)
                .help("only a number is broadcast; for the rest, write a generator"));
        }
        // The type of a cell is found by elaborating the operation once, for nothing.
        let (_, cell) = self.framed(|this| {
            let mut stand_in = |operand: &Operand<'s>| {
                let var = this.temporary(this.cell_or_own_type(operand));
                Value { span: operand.span(), ..this.value_of(var) }
            };
            let values = operands.iter().map(&mut stand_in).collect();
            this.compute(operation, values)
        })?;
        Ok(Operand::Cells(Cells { span: self.at, ty: self.new_type(cell.ty, rank)?, operation, operands }))
    }

    /// Lends the views of an expression. A mention of `replaced` stands for the old cell.
    pub(super) fn formula(&mut self, operand: Operand<'s>, replaced: Option<&Place<'s>>) -> Result<Formula<'s>> {
        Ok(match operand {
            Operand::Cells(Cells { span, operation, operands, .. }) => {
                let operands = self
                    .at(span, |this| operands.into_iter().map(|operand| this.formula(operand, replaced)).collect())?;
                Formula::Operation(span, operation, operands)
            }
            Operand::Place(place) if replaced.is_some_and(|replaced| self.is_same(&place, replaced)) => Formula::Old,
            operand if self.view(operand.ty()).is_some() => Formula::View(self.frozen(operand)?),
            operand => Formula::Number(self.owned(operand)?),
        })
    }

    fn is_same(&self, a: &Place<'s>, b: &Place<'s>) -> bool {
        a.var == b.var && same_text(self.book(), a.span, b.span)
    }

    /// Whether an expression reads other cells of a variable than those that it replaces.
    fn may_overlap(&self, operand: &Operand<'s>, replaced: &Place<'s>) -> bool {
        match operand {
            Operand::Cells(cells) => {
                crate::stack::deep(|| cells.operands.iter().any(|operand| self.may_overlap(operand, replaced)))
            }
            Operand::Place(place) => place.var == replaced.var && !self.is_same(place, replaced),
            Operand::Value(_) => false,
        }
    }

    /// Whether assigning an expression to a variable may as well change its cells in place, as with `v = exp(v - 1)`.
    pub(super) fn replaces_cells(&self, whole: &Place<'s>, operand: &Operand<'s>) -> bool {
        let (mut pending, mut is_read) = (vec![operand], false);
        while let Some(operand) = pending.pop() {
            match operand {
                Operand::Cells(cells) => pending.extend(&cells.operands),
                Operand::Place(place) if self.is_same(place, whole) => is_read = true,
                Operand::Place(place) if place.var == whole.var => return false,
                // A view that has been computed may be of the same cells. One with a name is older than their loan.
                Operand::Value(value) if self.view(&value.ty).is_some() && !self.is_named_reader(value) => {
                    return false;
                }
                _ => {}
            }
        }
        is_read && matches!(operand, Operand::Cells(cells) if self.known(&cells.ty) == self.known(&whole.ty))
    }

    fn is_named_reader(&self, view: &Value<'s>) -> bool {
        matches!(view.form, Form::Var(var) if !self.locals[var.0].name.is_empty())
    }

    /// The one shape of a formula's views, and of `known`. If they differ, the run stops.
    pub(super) fn common_shape(
        &mut self,
        formula: &mut Formula<'s>,
        mut known: Option<Vec<Value<'s>>>,
    ) -> Result<Vec<Value<'s>>> {
        for view in formula.views() {
            let own = self.shape(&Operand::Value(view.clone()))?;
            known = Some(match known {
                Some(known) => {
                    known.into_iter().zip(own).map(|(a, b)| self.base("Run.same", [a, b])).collect::<Result<_>>()?
                }
                None => own,
            });
        }
        Ok(known.unwrap_or_default())
    }

    pub(super) fn cell_of(
        &mut self,
        formula: &Formula<'s>,
        indices: &[Value<'s>],
        old: Option<&Value<'s>>,
    ) -> Result<Value<'s>> {
        match formula {
            Formula::Number(value) => Ok(value.clone()),
            Formula::View(view) => self.at(view.span, |this| this.read_cell(&Operand::Value(view.clone()), indices)),
            Formula::Old => Ok(old.expect("only an update has an old cell").clone()),
            Formula::Operation(span, operation, operands) => self.at(*span, |this| {
                let values =
                    operands.iter().map(|operand| this.cell_of(operand, indices, old)).collect::<Result<_>>()?;
                this.compute(*operation, values)
            }),
        }
    }

    pub(super) fn materialise(&mut self, cells: Cells<'s>) -> Result<Value<'s>> {
        let formula = self.formula(Operand::Cells(cells), None)?;
        self.elements_of(formula).and_then(|elements| self.tabulate(elements))
    }

    /// `place = source` or `place += source`, in place, where the source is a number or has the place's shape.
    pub(super) fn update_cells(
        &mut self,
        place: Place<'s>,
        operator: Option<Operator>,
        mut source: Operand<'s>,
    ) -> Result<()> {
        if self.may_overlap(&source, &place) {
            source = Operand::Value(self.copied(source)?);
        }
        let is_plain = operator.is_none() && !matches!(source, Operand::Cells(_)) && self.view(source.ty()).is_some();
        if let Some(operator) = operator {
            source = self.operate(Operation::Binary(operator), vec![Operand::Place(place.clone()), source])?;
        }
        let (target, rank) = self.ranked(&place.ty)?;
        match self.view(source.ty()) {
            Some(view) if view.is_array || target.is_array => self.require(
                &self.tensor_type(view.cell, self.ranked(source.ty())?.1),
                &self.tensor_type(target.cell.clone(), rank),
                source.span(),
            ),
            Some(_) => self.accept(&source, &self.frozen_type(&place.ty)),
            None => self.require(source.ty(), &target.cell, source.span()),
        }?;
        self.reclaim(place.var)?;
        let mut formula = self.formula(source, Some(&place))?;
        self.hand_over(&place, |this, part| match formula {
            Formula::View(view) if is_plain => {
                let view = this.frozen_tensor(Operand::Value(view))?;
                this.base("Tensor.assign", [this.value_of(part), view]).map(|assigned| this.set(part, assigned))
            }
            _ => this.as_tensor(part, |this, part| {
                let own = this.shape(&this.place(part))?;
                let shape = this.common_shape(&mut formula, Some(own))?;
                this.each_cell(part, &shape, &mut |this, share, within, indices| {
                    let old = (!matches!(formula, Formula::Number(_)))
                        .then(|| this.read_cell(&this.place(share), within))
                        .transpose()?;
                    this.cell_of(&formula, indices, old.as_ref()).and_then(|new| this.write_cell(share, within, new))
                })
            }),
        })
    }

    /// Lets `change` assign a view as a tensor, even if it is an array.
    fn as_tensor(&mut self, var: Var, change: impl FnOnce(&mut Self, Var) -> Result<()>) -> Result<()> {
        if self.view(&self.type_of(var)).is_none_or(|view| !view.is_array) {
            return change(self, var);
        }
        let slice = self.base("Slice.from_array", [self.value_of(var)]).map(|slice| self.hold(slice))?;
        change(self, slice)?;
        self.base("Slice.to_array", [self.value_of(slice)]).map(|array| self.set(var, array))
    }

    /// A view with cells of its own.
    pub(super) fn copied(&mut self, view: Operand<'s>) -> Result<Value<'s>> {
        if matches!(view, Operand::Cells(_)) {
            return self.owned(view);
        }
        let is_array = self.view(view.ty()).is_some_and(|view| view.is_array);
        let copy = self.frozen_tensor(view).and_then(|frozen| self.base("FrozenTensor.copy", [frozen]))?;
        if is_array { self.base("Slice.to_array", [copy]) } else { Ok(copy) }
    }
}
