//! `v[..]`: cells and parts.

use super::Typer;
use super::expr::Operand;
use super::mentions::flattened;
use crate::diagnostic::{KernelProblem, Result};
use crate::kernel::tree::{Value, Var};
use crate::kernel::types::Ty;
use crate::number::Number;
use crate::source::Span;
use crate::syntax::kernel::ast::{Binary, Expr, Form as Syntax};

/// A variable that is not `Data`, or a part of one that is an owned view.
#[derive(Clone)]
pub(super) struct Place<'s> {
    pub span: Span,
    pub var: Var,
    pub steps: Vec<Step<'s>>,
    pub ty: Ty,
}

/// From a view to a part of it.
#[derive(Clone)]
pub(super) enum Step<'s> {
    Index(usize, Value<'s>),
    Range { axis: usize, from: Value<'s>, to: Option<Value<'s>>, step: Value<'s> },
}

/// What an iteration of a parallel loop may reach of one axis of a view.
#[derive(Clone)]
pub(super) enum Window<'s> {
    /// It has only the cells from `origin` on, of a whole that has this extent.
    Share { axis: usize, origin: Value<'s>, extent: Value<'s> },
    /// On the first axis, it must stay between these.
    Band { from: Value<'s>, to: Value<'s> },
}

impl Window<'_> {
    fn axis(&self) -> usize {
        if let Window::Share { axis, .. } = self { *axis } else { 0 }
    }
}

pub(super) enum Selection<'s> {
    Cell(Operand<'s>, Vec<Value<'s>>),
    Part(Operand<'s>),
}

impl<'s> Typer<'_, 's> {
    pub(super) fn index(&mut self, base: Expr<'s>, selectors: &[Expr<'s>]) -> Result<Operand<'s>> {
        let (base, selectors) = flattened(base, selectors);
        let (mut view, mut selectors) = (self.expr(base, None)?, &selectors[..]);
        // `v[i][j]` may also index a view that is a cell of `v`.
        while !selectors.is_empty() {
            let (own, rest) = selectors.split_at(self.indexed_axes(&view, selectors)?);
            view = match self.select(view, own)? {
                Selection::Cell(view, indices) => Operand::Value(self.read_cell(&view, &indices)?),
                Selection::Part(part) => part,
            };
            selectors = rest;
        }
        Ok(view)
    }

    /// How many of these selectors are for this view's own axes.
    pub(super) fn indexed_axes(&mut self, view: &Operand<'s>, selectors: &[Expr<'s>]) -> Result<usize> {
        if self.view(view.ty()).is_none() {
            let error = self.at(view.span(), |this| Ok(this.wrong_kind("a view", view.ty())))?;
            return Err(match self.base_name(view.ty()) {
                Some("List") => {
                    error.help("a list is read from its head: loop over it, or make a slice with `from_list`")
                }
                _ if self.constructors(view.ty()) == [self.book().known.tuple] => {
                    error.help("take a tuple apart: `(a, b) = ..`")
                }
                _ => error,
            });
        }
        let (own, rank) = self.ranked(view.ty())?;
        if selectors.len() > rank && self.view(&own.cell).is_none() {
            return Err(KernelProblem::TooManyIndices { rank, given: selectors.len() }.at(self.at));
        }
        Ok(rank.min(selectors.len()))
    }

    /// The extent that a variable's axis has outside the parallel loops that share it out.
    pub(super) fn whole_extent(&mut self, view: &Operand<'s>, axis: usize) -> Result<Value<'s>> {
        let whole = self
            .windows(view, axis)
            .into_iter()
            .find_map(|window| if let Window::Share { extent, .. } = window { Some(extent) } else { None });
        whole.map_or_else(|| self.extent(view, axis), Ok)
    }

    /// Innermost loop first.
    fn windows(&self, view: &Operand<'s>, axis: usize) -> Vec<Window<'s>> {
        match view {
            Operand::Place(place) if place.steps.is_empty() => {
                self.locals[place.var.0].windows.iter().rev().filter(|window| window.axis() == axis).cloned().collect()
            }
            _ => Vec::new(),
        }
    }

    fn index_value(&mut self, expr: Expr<'s>) -> Result<Value<'s>> {
        if matches!(expr.form, Syntax::Number(numeral) if numeral.digits.starts_with('-')) {
            return self.at(expr.span, |this| {
                Err(this.refuse("an index cannot be negative").help("count from the end with `len(v) - 1`"))
            });
        }
        self.check(expr, &Number::U32.into())
    }

    /// An index, or with `is_bound` the bound of a range, as it is within a variable's windows.
    fn localised(&mut self, mut index: Value<'s>, windows: &[Window<'s>], is_bound: bool) -> Result<Value<'s>> {
        let (bands, shares): (Vec<_>, Vec<_>) =
            windows.iter().cloned().partition(|window| matches!(window, Window::Band { .. }));
        for window in bands.into_iter().chain(shares) {
            index = match window {
                Window::Band { from, to } => {
                    self.base(if is_bound { "Run.bound_in_band" } else { "Run.band" }, [index, from, to])?
                }
                Window::Share { origin, extent, .. } => {
                    let inside = self.base(if is_bound { "Run.bound" } else { "Run.index" }, [index, extent])?;
                    self.integer(inside, Binary::Sub, origin)?
                }
            };
        }
        Ok(index)
    }

    /// There are no more selectors than axes.
    pub(super) fn select(&mut self, view: Operand<'s>, selectors: &[Expr<'s>]) -> Result<Selection<'s>> {
        let (own, rank) = self.ranked(view.ty())?;
        let view = if matches!(view, Operand::Place(_)) { view } else { self.readable(view)? };
        let (mut steps, mut indices) = (Vec::new(), Vec::new());
        for (written_axis, selector) in selectors.iter().enumerate() {
            let (windows, axis) = (self.windows(&view, written_axis), written_axis - indices.len());
            let Syntax::Range { from, to, step } = selector.form else {
                let index = self.index_value(selector).and_then(|index| self.localised(index, &windows, false))?;
                indices.push(index.clone());
                steps.push(Step::Index(axis, index));
                continue;
            };
            if own.is_array {
                return self.at(selector.span, |this| {
                    Err(this.refuse("an array has no parts").help("`Slice.from_array` makes a slice of it"))
                });
            }
            if from.or(to).or(step).is_none() && windows.is_empty() {
                continue;
            }
            let from = from.map_or(Ok(self.u32(0)), |from| self.index_value(from))?;
            let to = match to {
                Some(to) => Some(self.index_value(to)?),
                None => (!windows.is_empty()).then(|| self.whole_extent(&view, written_axis)).transpose()?,
            };
            let (from, to) =
                (self.localised(from, &windows, true)?, to.map(|to| self.localised(to, &windows, true)).transpose()?);
            steps.push(Step::Range {
                axis,
                from,
                to,
                step: step.map_or(Ok(self.u32(1)), |step| self.index_value(step))?,
            });
        }
        if indices.len() == rank {
            return Ok(Selection::Cell(view, indices));
        }
        Ok(Selection::Part(match view {
            Operand::Place(mut place) => {
                // So that `v[..]` is a part too, and is not moved.
                steps.extend(steps.is_empty().then(|| Step::Range {
                    axis: 0,
                    from: self.u32(0),
                    to: None,
                    step: self.u32(1),
                }));
                place.steps.append(&mut steps);
                Operand::Place(Place { span: self.at, ty: self.tensor_type(own.cell, rank - indices.len()), ..place })
            }
            view => {
                let whole = self.owned(view)?;
                Operand::Value(steps.into_iter().try_fold(whole, |part, step| self.frozen_part(part, step))?)
            }
        }))
    }
}
