//! Expressions whose values are views.

use super::Writer;
use super::extents::{Extent, values};
use super::scalars::{Typing, operators};
use super::syntax::{Expr, Function, builtin};
use super::types::Type;
use crate::generate::number::Number;

/// A view of no particular shape.
pub struct Made {
    pub value: Expr,
    pub ty: Type,
    pub shape: Vec<Extent>,
}

impl Writer {
    /// For where a read-only view is wanted, so it may be an owned variable or a part of one.
    pub(super) fn view(&mut self, cell: &Type, shape: &[Extent], depth: usize) -> Expr {
        self.part(|this| match this.part_of_shape(shape, |local| local.ty.cell() == cell) {
            Some(part) if depth == 0 || this.choose.chance(55) => part,
            _ if depth > 0 && this.choose.chance(35) => this.read_only(cell, shape, depth),
            _ => this.owned(cell, shape, depth),
        })
    }

    pub(super) fn read_only(&mut self, cell: &Type, shape: &[Extent], depth: usize) -> Expr {
        let (inner, turned) = (depth.saturating_sub(1), Vec::from_iter(shape.iter().rev().cloned()));
        let held = self.part_of_shape(shape, |local| local.ty.cell() == cell && local.ty.is_data());
        match (self.choose.weighted(&[3, 4, 8 * usize::from(shape.len() == 2), 2]), held) {
            (1, Some(part)) => part,
            (2, _) => builtin("transpose", [self.view(cell, &turned, inner)]),
            (3, _) => {
                let flat = vec![shape[1..].iter().fold(shape[0].clone(), |cells, extent| cells.times(extent))];
                let from = self.choose.pick(&[turned, flat]);
                builtin("reshape", [vec![self.view(cell, &from, inner)], values(shape)].concat())
            }
            _ => builtin("freeze", [self.owned(cell, shape, depth)]),
        }
    }

    pub(super) fn owned(&mut self, cell: &Type, shape: &[Extent], depth: usize) -> Expr {
        self.part(|this| {
            let (grows, inner) = (depth.min(1) * usize::from(this.has_room()), depth.saturating_sub(1));
            let (slice, number) = (grows * usize::from(shape.len() == 1), cell.number());
            let multiplies = grows * usize::from(shape.len() == 2 && number.is_some_and(Number::is_float));
            let held = this.part_of_shape(shape, |local| local.ty.cell() == cell);
            let copies = 4 * usize::from(held.is_some());
            let weights = [2, 6, copies, (copies + 1) * grows, grows, 4 * slice, 5 * slice, 20 * multiplies, grows];
            match (this.choose.weighted(&weights), number, held) {
                (0, ..) => builtin("fill", [vec![this.scalar(cell, Typing::Own, inner)], values(shape)].concat()),
                (2, _, Some(part)) => builtin("copy", [part]),
                (3, Some(number), _) => this.whole_arithmetic(number, shape, inner),
                (4, ..) => builtin("thaw", [this.read_only(cell, shape, inner)]),
                (5, ..) => {
                    let slice = this.owned(cell, shape, inner);
                    this.sorted(cell, slice)
                }
                (6, ..) => this.scan(cell, &shape[0], inner),
                (7, Some(number), _) => {
                    let shared = this.extent(20);
                    let shapes = [[shape[0].clone(), shared.clone()], [shared, shape[1].clone()]];
                    Function::Numeric("matmul", number).of(shapes.map(|shape| this.view(cell, &shape, inner)))
                }
                (8, ..) if shape[0].least > 0 => {
                    let firsts = [Extent::exactly(1), shape[0].less(1)];
                    builtin("concat", firsts.map(|first| this.view(cell, &[&[first], &shape[1..]].concat(), inner)))
                }
                _ => this.tabulation(cell, shape, depth),
            }
        })
    }

    pub(super) fn sorted(&mut self, cell: &Type, slice: Expr) -> Expr {
        if cell.number().is_some() && self.choose.chance(50) {
            return builtin("sort", [slice]);
        }
        let key = Type::Number(self.number());
        builtin("sort_by", [slice, self.lambda(std::slice::from_ref(cell), &key, Typing::Own)])
    }

    /// An operator that is unlikely to stop on the cells of a view.
    pub(super) fn whole_operator(&mut self, number: Number) -> &'static str {
        let suits = |symbol: &&str| number.is_float() || !["/", "%", "<<", ">>"].contains(symbol);
        self.choose.pick(&Vec::from_iter(operators(number).iter().copied().filter(suits)))
    }

    pub(super) fn whole_arithmetic(&mut self, number: Number, shape: &[Extent], depth: usize) -> Expr {
        let (cell, symbol) = (Type::Number(number), self.whole_operator(number));
        let way = self.choose.weighted(&[4, 2, 2, 2, usize::from(number.is_signed()), usize::from(number.is_float())]);
        let from = if way == 3 { Type::Number(self.number()) } else { cell.clone() };
        let view = self.view(&from, shape, depth);
        match way {
            0 => view.binary(symbol, Some(number), self.view(&cell, shape, depth)),
            1 => self.scalar(&cell, Typing::Wanted, depth).binary(symbol, Some(number), view),
            2 => {
                let symbol = self.choose.pick(operators(number));
                view.binary(symbol, Some(number), self.right_operand(symbol, number, Typing::Wanted, depth))
            }
            3 => Function::Conversion(number).of([view]),
            4 => Expr::Unary("-", Some(number), Box::new(view)),
            _ => Function::Numeric(self.choose.pick(&["abs", "sqrt"]), number).of([view]),
        }
    }

    /// A value for a new variable, whose shape is for the caller to measure.
    pub(super) fn derived(&mut self, depth: usize) -> Made {
        let source = self.local(|local| local.is_readable() && !local.shape().is_empty());
        let Some(source) = source.filter(|_| self.choose.chance(75)) else {
            let cell = self.cell();
            let (value, most) = match self.choose.chance(25) {
                true => (builtin("from_list", [self.scalar(&cell.list(), Typing::Own, depth)]), 4),
                false => self.filtered(&cell, depth),
            };
            return Made { value, ty: cell.view(1, true), shape: vec![Extent::up_to(most)] };
        };
        let (cell, (part, mut shape)) = (source.ty.cell(), self.any_part(&source));
        let (value, is_owned) = match self.choose.weighted(&[2, 3, 2, 2, 8 * usize::from(shape.len() == 2)]) {
            0 => (builtin("copy", [part]), true),
            1 => (part, false),
            2 => {
                let other = [&[self.extent(8)], &shape[1..]].concat();
                shape[0] = shape[0].plus(&other[0]);
                (builtin("concat", [part, self.view(cell, &other, depth)]), true)
            }
            3 => {
                shape = match &shape[..] {
                    [a, b, rest @ ..] if self.choose.chance(60) => [rest, &[a.times(b)]].concat(),
                    [_, _, _, _] => shape.into_iter().rev().collect(),
                    _ => [&shape[1..], &[Extent::exactly(1), shape[0].clone()]].concat(),
                };
                (builtin("reshape", [vec![part], values(&shape)].concat()), false)
            }
            _ => {
                shape.reverse();
                (builtin("transpose", [part]), false)
            }
        };
        Made { value, ty: cell.view(shape.len(), is_owned), shape }
    }
}
