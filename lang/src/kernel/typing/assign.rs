//! Assignments to variables, fields, cells and parts.

use super::Typer;
use super::arithmetic::Operation;
use super::call::Handing;
use super::expr::Operand;
use super::mentions::flattened;
use super::records::Bundle;
use super::scope::Role;
use super::select::{Place, Selection};
use crate::diagnostic::{Diagnostic, KernelProblem, Result};
use crate::kernel::tree::{Value, Var};
use crate::kernel::types::Ty;
use crate::syntax::ast::{self, Name};
use crate::syntax::kernel::ast::{Expr, Form as Syntax, Operator};

enum Target<'s> {
    Variable(Var),
    /// A cell of an owned view, or the field at the end of a path from it.
    Cell(Place<'s>, Vec<Value<'s>>, Vec<Name<'s>>),
    Part(Place<'s>),
}

impl<'s> Typer<'_, 's> {
    pub(super) fn assignment(
        &mut self,
        targets: &'s [Expr<'s>],
        ty: Option<ast::Expr<'s>>,
        values: &[Expr<'s>],
        is_parallel: bool,
    ) -> Result<()> {
        if let (&[target], &[value]) = (targets, values) {
            let ty = ty.map(|ty| self.written_type(ty)).transpose()?;
            let hint = ty.clone().or_else(|| self.target_type(target));
            self.handing = if matches!(target.form, Syntax::Index(..)) {
                Handing::Offered { call: value.span, target }
            } else {
                Handing::Nothing
            };
            let operand = self.expr(value, hint.as_ref())?;
            return match std::mem::replace(&mut self.handing, Handing::Nothing) {
                Handing::Done => Ok(()),
                _ => self.assign_as(target, ty.as_ref(), operand),
            };
        }
        if ty.is_some() {
            return Err(self.refuse("a type goes with one name and one value"));
        }
        if let &[value] = values {
            let hint = self.bundle_hint(targets);
            let whole = self.value(value, Some(&hint))?;
            return self
                .destructure_all(targets, whole, &mut |this, target, part| this.assign(target, Operand::Value(part)));
        }
        if targets.len() != values.len() && targets.len() != 1 {
            let usage = KernelProblem::Usage { name: "=".into(), wanted: "as many values as it has targets" };
            return Err(usage.at(values[0].span.to(values[values.len() - 1].span)));
        }
        let hints: Vec<_> = (0..values.len())
            .map(|position| {
                targets.get(position).filter(|_| targets.len() > 1).and_then(|target| self.target_type(target))
            })
            .collect();
        let computed =
            if is_parallel { self.parallel_let(values, &hints)? } else { self.right_sides(targets, values, &hints)? };
        match targets {
            [only] => self.assign(only, Operand::Value(self.bundle(Bundle::Tuple, computed))),
            _ => {
                targets.iter().zip(computed).try_for_each(|(target, value)| self.assign(target, Operand::Value(value)))
            }
        }
    }

    /// Computes all the values, so that no target can change one. What goes to a part is copied.
    fn right_sides(
        &mut self,
        targets: &[Expr<'s>],
        values: &[Expr<'s>],
        hints: &[Option<Ty>],
    ) -> Result<Vec<Value<'s>>> {
        let mut operands = Vec::new();
        for (position, (value, hint)) in values.iter().zip(hints).enumerate() {
            let is_part = targets.len() > 1 && matches!(targets[position].form, Syntax::Index(..));
            operands.push(match self.expr(value, hint.as_ref())? {
                view @ Operand::Place(_) if is_part && self.view(view.ty()).is_some() => {
                    Operand::Value(self.copied(view)?)
                }
                operand => self.settled(operand)?,
            });
        }
        operands.into_iter().map(|operand| self.owned(operand).map(|value| self.fixed(value))).collect()
    }

    fn bundle_hint(&mut self, targets: &[Expr<'s>]) -> Ty {
        let types: Vec<_> = targets
            .iter()
            .map(|target| {
                self.target_type(target)
                    .map(|ty| self.owned_type(&ty))
                    .unwrap_or_else(|| self.unknowns.fresh(target.span))
            })
            .collect();
        self.bundle_type(Bundle::Tuple, types)
    }

    /// The type that a target has now, found without computing anything.
    pub(super) fn target_type(&mut self, target: Expr<'s>) -> Option<Ty> {
        let field = |this: &mut Self, ty: Ty, name| {
            let (constructor, position) = this.find_field(&ty, name).ok()?;
            Some(this.field_types(constructor, &ty).ok()?.swap_remove(position))
        };
        match target.form {
            Syntax::Name(_) => {
                let (var, path) = self.lookup(target.name()?)?;
                path.into_iter().try_fold(self.type_of(var), |ty, name| field(self, ty, name))
            }
            Syntax::Field(record, name) => self.target_type(record).and_then(|ty| field(self, ty, name)),
            Syntax::Index(base, selectors) => {
                let (view, rank) = self.target_type(base).and_then(|ty| self.ranked(&ty).ok())?;
                let kept = rank.checked_sub(
                    selectors.iter().filter(|selector| !matches!(selector.form, Syntax::Range { .. })).count(),
                )?;
                Some(if kept == 0 { view.cell } else { self.tensor_type(view.cell, kept) })
            }
            Syntax::Tuple(items) => Some(self.bundle_hint(items)),
            _ => None,
        }
    }

    pub(super) fn assign_as(&mut self, target: Expr<'s>, ty: Option<&Ty>, operand: Operand<'s>) -> Result<()> {
        let operand = if let Some(ty) = ty {
            Operand::Value(Value { ty: self.known(ty), ..self.coerce(operand, ty)? })
        } else {
            operand
        };
        self.assign(target, operand)
    }

    fn assign(&mut self, target: Expr<'s>, operand: Operand<'s>) -> Result<()> {
        self.at(target.span, |this| match target.form {
            Syntax::Tuple(_) | Syntax::Constructor(..) => {
                let whole = this.owned(operand)?;
                this.destructure(target, whole, &mut |this, target, part| this.assign(target, Operand::Value(part)))
            }
            Syntax::Name(text) if !text.contains('.') && this.declares(text, &operand) => {
                let (name, value) = (this.binder(target)?, this.owned(operand)?);
                let var = this.declare(name, value.ty.clone(), Role::Variable);
                this.set(var, value);
                Ok(())
            }
            _ => match this.target(target)? {
                Target::Variable(var) => {
                    let whole = Place { span: target.span, var, steps: Vec::new(), ty: this.type_of(var) };
                    if this.replaces_cells(&whole, &operand) {
                        return this.update_cells(whole, None, operand);
                    }
                    let value =
                        this.coerce(operand, &this.type_of(var)).map_err(|error| this.keeps_its_type(error, var))?;
                    this.store(var, value)
                }
                Target::Cell(place, indices, path) if path.is_empty() => {
                    let cell = this.coerce(operand, &this.cell_or_own_type(&Operand::Place(place.clone())))?;
                    this.write_place(&place, &indices, cell)
                }
                Target::Cell(place, indices, path) => {
                    this.change_cell(&place, &indices, &path, |this, old| this.coerce(operand, &old.ty))
                }
                Target::Part(place) => this.update_cells(place, None, operand),
            },
        })
    }

    /// Whether assigning this to a name makes a new variable, as it does where the name's own block gives it another type.
    fn declares(&mut self, name: &str, operand: &Operand<'s>) -> bool {
        let Some(var) = self.scope.get(name) else { return true };
        let local = &self.locals[var.0];
        let may_change = local.block == self.scope.block && local.role == Role::Variable;
        may_change && !self.unknowns.unify(operand.ty(), &self.type_of(var))
    }

    fn keeps_its_type(&self, error: Diagnostic, var: Var) -> Diagnostic {
        match error.is_mismatch() && self.locals[var.0].role == Role::Variable {
            true => error.related(
                self.locals[var.0].name,
                "it has that type from here, and only this block can give it another",
            ),
            false => error,
        }
    }

    /// Fails unless a variable can be assigned, or with `is_indexed` its cells.
    pub(super) fn check_writable(&self, var: Var, is_indexed: bool) -> Result<()> {
        let what = match self.locals[var.0].role {
            _ if is_indexed && self.view(&self.type_of(var)).is_some_and(|view| view.is_frozen) => {
                return Err(KernelProblem::ReadOnly(self.name_of(var))
                    .at(self.at)
                    .related(self.locals[var.0].name, format!("it is a `{}`", self.show_type(&self.type_of(var)))));
            }
            Role::Counter => "the index of a loop",
            Role::Static => "erased, or mentioned in a type",
            Role::Variable | Role::Part => return Ok(()),
        };
        Err(KernelProblem::Constant { name: self.name_of(var), what }
            .at(self.at)
            .help("assign a variable of another name"))
    }

    fn target(&mut self, target: Expr<'s>) -> Result<Target<'s>> {
        match target.form {
            Syntax::Name(text) => {
                let name = Name { text, span: target.span };
                let (var, path) = self.lookup(name).ok_or_else(|| self.undefined(name))?;
                self.note_mention(name, var, &path);
                path.first().map(|&field| self.find_field(&self.type_of(var), field)).transpose()?;
                self.check_writable(var, false).map(|()| Target::Variable(var))
            }
            Syntax::Field(record, name) => match self.target(record)? {
                Target::Cell(place, indices, path) => Ok(Target::Cell(place, indices, [&path[..], &[name]].concat())),
                _ => Err(self.refuse("only a variable or a cell has fields that can be assigned")),
            },
            Syntax::Index(base, selectors) => {
                let (base, selectors) = flattened(base, selectors);
                let view = match self.at(base.span, |this| this.target(base))? {
                    Target::Variable(var) => self
                        .check_writable(var, true)
                        .and_then(|()| self.check_available(var))
                        .map(|()| self.place(var))?,
                    Target::Part(place) => Operand::Place(place),
                    Target::Cell(..) => return Err(KernelProblem::ReadOnly(self.quoted(base.span).into()).at(self.at)),
                };
                if self.indexed_axes(&view, &selectors)? < selectors.len() {
                    return Err(self.refuse("a view that is a cell of another is read-only"));
                }
                match self.select(view, &selectors)? {
                    Selection::Cell(Operand::Place(place), indices) => Ok(Target::Cell(place, indices, Vec::new())),
                    Selection::Part(Operand::Place(place)) => Ok(Target::Part(place)),
                    _ => unreachable!("what is selected from a place is a place"),
                }
            }
            _ => Err(self
                .refuse("this cannot be assigned")
                .help("a target is a name, a field, a cell, a part of a view, or a tuple or a record of those")),
        }
    }

    fn write_place(&mut self, place: &Place<'s>, indices: &[Value<'s>], cell: Value<'s>) -> Result<()> {
        if place.steps.is_empty() {
            self.write_cell(place.var, indices, cell)
        } else {
            self.hand_over(place, |this, part| this.write_cell(part, indices, cell))
        }
    }

    fn change_cell(
        &mut self,
        place: &Place<'s>,
        indices: &[Value<'s>],
        path: &[Name<'s>],
        change: impl FnOnce(&mut Self, Value<'s>) -> Result<Value<'s>>,
    ) -> Result<()> {
        let old = self.read_cell(&Operand::Place(place.clone()), indices)?;
        self.with_field(old, path, change).and_then(|new| self.write_place(place, indices, new))
    }

    /// `target += value`
    pub(super) fn update(&mut self, target: Expr<'s>, operator: Operator, value: Expr<'s>) -> Result<()> {
        let hint = if operator.binary.is_shift() { None } else { self.target_type(target) };
        let operand = self.expr(value, hint.as_ref())?;
        let combine = |this: &mut Self, old: Value<'s>, operand| {
            let ty = old.ty.clone();
            let new = this.operate(
                Operation::Binary(operator),
                vec![Operand::Value(Value { span: target.span, ..old }), operand],
            )?;
            this.coerce(new, &ty)
        };
        match self.at(target.span, |this| this.target(target))? {
            Target::Variable(var) if self.view(&self.type_of(var)).is_some() => {
                self.at(target.span, |this| this.check_writable(var, true))?;
                self.update_cells(
                    Place { span: target.span, var, steps: Vec::new(), ty: self.type_of(var) },
                    Some(operator),
                    operand,
                )
            }
            Target::Variable(var) => {
                self.take(var).and_then(|old| combine(self, old, operand)).and_then(|new| self.store(var, new))
            }
            Target::Cell(place, indices, path) => {
                self.change_cell(&place, &indices, &path, |this, old| combine(this, old, operand))
            }
            Target::Part(place) => self.update_cells(place, Some(operator), operand),
        }
    }
}
