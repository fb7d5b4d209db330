//! What loops and generators go through. Each of these declares the variables in the scope at hand.

use super::Writer;
use super::extents::Extent;
use super::scalars::Typing;
use super::scope::Access;
use super::syntax::{Domain, Expr, Function, Name, Range, count};
use super::types::{Type, U32};
use crate::generate::number::Number;

/// A range whose index is not yet declared.
pub struct Bounds {
    pub number: Number,
    pub low: Expr,
    pub high: Expr,
    pub step: Option<Expr>,
    pub is_reversed: bool,
    pub below: Option<Extent>,
}

impl Bounds {
    pub fn over(extent: &Extent) -> Bounds {
        let (high, below) = (extent.value.clone(), Some(extent.clone()));
        Bounds { number: Number::U32, low: count(0), high, step: None, is_reversed: false, below }
    }
}

impl Writer {
    pub(super) fn ranges(&mut self, all: Vec<Bounds>) -> Vec<Range> {
        let may_hide = all.len() == 1;
        let range = |Bounds { number, low, high, step, is_reversed, below }| {
            let index = self.binder('i', &Type::Number(number), &[], may_hide);
            self.scope.locals.last_mut().expect("the index is declared").below = below;
            Range { index, low, high, step, is_reversed }
        };
        all.into_iter().map(range).collect()
    }

    /// Some of the indices of an axis.
    pub(super) fn bounds_within(&mut self, extent: &Extent) -> Bounds {
        let mut bounds = Bounds::over(extent);
        match self.choose.weighted(&[12, 2, 2 * extent.least.min(1), 2, 2]) {
            0 => {}
            1 => bounds.low = count(1 + self.choose.below(3)),
            2 => (bounds.low, bounds.high) = (count(1), extent.less(1).value),
            3 => bounds.low = self.scalar(&U32, Typing::Wanted, 0).with("%", count(4)),
            _ => bounds.high = self.scalar(&U32, Typing::Wanted, 0).with("%", bounds.high.with("+", count(1))),
        }
        bounds.step = self.choose.chance(18).then(|| self.step());
        bounds.is_reversed = self.choose.chance(15);
        bounds
    }

    pub(super) fn step(&mut self) -> Expr {
        match self.choose.chance(25) {
            true => self.scalar(&U32, Typing::Wanted, 0).with("%", count(3)).with("+", count(1)),
            false => count(self.choose.pick(&[2, 3, 1, 4])),
        }
    }

    /// A few values of any integer type, around zero or at an end of the type.
    fn short_bounds(&mut self, number: Number) -> Bounds {
        let ((least, most), length) = (number.range(), 1 + self.choose.below(7) as i128);
        let starts = [0, least.max(-3), least, most - length];
        let start = self.choose.pick(&starts[..if number == Number::Nat { 1 } else { 4 }]);
        let low = self.whole_literal(number, start, Typing::Wanted);
        let high = match self.choose.chance(50) {
            true => self.whole_literal(number, start + length, Typing::Explicit),
            false => {
                let length = self.scalar(&U32, Typing::Own, 0).with("%", count(length as usize + 1));
                low.clone().binary("+", Some(number), Function::Conversion(number).of([length]))
            }
        };
        let step = self.choose.chance(35).then(|| count(2 + self.choose.below(3)));
        Bounds { number, low, high, step, is_reversed: self.choose.chance(25), below: None }
    }

    pub(super) fn some_bounds(&mut self) -> Vec<Bounds> {
        let rank = 1 + self.choose.weighted(&[14, 4, 1]);
        let shape = self.shape(rank);
        let bounds = |extent: &Extent| match self.number() {
            number if !number.is_float() && self.choose.chance(20) => self.short_bounds(number),
            _ => self.bounds_within(extent),
        };
        shape.iter().map(bounds).collect()
    }

    fn element_binder(&mut self, cell: &Type, shape: &[Extent]) -> Name {
        let ty = if shape.len() == 1 { cell.clone() } else { cell.view(shape.len() - 1, false) };
        self.binder('e', &ty, &shape[1..], true)
    }

    pub(super) fn domain(&mut self) -> Domain {
        let held = self.local(|local| local.is_readable() && !local.shape().is_empty());
        match (self.choose.weighted(&[14, 4, 1, 1]), held) {
            (1, Some(local)) => {
                let (part, shape) = self.any_part(&local);
                self.scope.restrict(local.name, Access::Read);
                Domain::Elements(self.element_binder(local.ty.cell(), &shape), part)
            }
            (2, _) => {
                let cell = self.cell();
                let list = self.scalar(&cell.list(), Typing::Own, 1);
                Domain::Elements(self.binder('e', &cell, &[], true), list)
            }
            (3, _) => {
                let (cell, rank) = (self.cell(), 1 + self.choose.below(2));
                let shape = self.shape(rank);
                let view = self.owned(&cell, &shape, 1);
                Domain::Elements(self.element_binder(&cell, &shape), view)
            }
            _ => {
                let bounds = self.some_bounds();
                Domain::Ranges(self.ranges(bounds))
            }
        }
    }

    /// One with exactly these numbers of iterations.
    pub(super) fn domain_of_shape(&mut self, shape: &[Extent]) -> Domain {
        let held = self.local(|local| local.is_readable() && local.shape().first() == Some(&shape[0]));
        if let Some(local) = held.filter(|_| shape.len() == 1 && self.choose.chance(30)) {
            return Domain::Elements(self.element_binder(local.ty.cell(), &local.shape()), local.at(Vec::new()));
        }
        let bounds = |extent: &Extent| {
            let mut bounds = Bounds { is_reversed: self.choose.chance(8), ..Bounds::over(extent) };
            if self.choose.chance(12) {
                let (low, step) = (count(self.choose.below(4)), count(1 + self.choose.below(3)));
                let high = bounds.high.with("*", step.clone()).with("+", low.clone());
                bounds = Bounds { low, high, step: Some(step), below: None, ..bounds };
            }
            bounds
        };
        let bounds = shape.iter().map(bounds).collect();
        Domain::Ranges(self.ranges(bounds))
    }
}
