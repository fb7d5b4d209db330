//! Statements that may well stop the run. A value that is never used may be skipped with its stops, so each of these
//! puts what it computes in the hash.

use super::Writer;
use super::extents::values;
use super::syntax::{Block, Domain, Expr, Function, Generator, Range, Statement, Subscript, WHOLE, builtin, count};
use super::types::{Type, U32};
use crate::generate::number::Number;

impl Writer {
    /// 0, 1 or 2.
    fn small(&mut self) -> Expr {
        let word = self.local(|local| local.is_readable() && local.ty == U32).map_or(count(0), |local| local.path);
        word.with("%", count(3))
    }

    pub(super) fn risk(&mut self) -> Option<Block> {
        if !self.scope.may_stop {
            return None;
        }
        let block = match self.choose.weighted(&[2, 2, 1, 8]) {
            0 => vec![Statement::Assert(self.parity())],
            1 => {
                let number = Some(self.number()).filter(|number| !number.is_float()).unwrap_or(Number::U32);
                let [a, b] = [(); 2].map(|()| Function::Conversion(number).of([self.small()]));
                let quotient = a.binary(self.choose.pick(&["/", "%"]), Some(number), b);
                vec![self.absorb(&Type::Number(number), quotient)?]
            }
            2 => {
                // There may be no elements, and the step may be zero.
                let (index, step) = (self.name('i'), self.choose.chance(50).then(|| self.small()));
                let high = if step.is_some() { count(5) } else { self.small() };
                let domain = Domain::Ranges(vec![Range { index, low: count(0), high, step, is_reversed: false }]);
                let generator = Generator { element: index.read(), element_rank: 0, domain, filter: None };
                let name = self.choose.pick(&["min", "argmax"]);
                let best = Function::Reduction(name, Some(Number::U32)).of([Expr::Generator(Box::new(generator))]);
                vec![self.absorb(&U32, best)?]
            }
            _ => self.risk_with_a_view()?,
        };
        Some(vec![Statement::MayStop(block)])
    }

    fn risk_with_a_view(&mut self) -> Option<Block> {
        let local = self.local(|local| local.is_readable() && local.ty.is_view() && local.is_variable())?;
        let (cell, mut extents) = (local.ty.cell(), values(&local.shape()));
        let (axis, rank) = (self.choose.below(extents.len()), extents.len());
        let end = extents[axis].clone().with("+", self.small());
        let last = Subscript::At(end.clone().with("-", count(1)));
        let on_axis = |subscript, other: Subscript| {
            let mut subscripts = vec![other; rank];
            subscripts[axis] = subscript;
            local.at(subscripts)
        };
        let first = || Subscript::At(count(0));
        extents[axis] = end.clone();
        let copies = self.choose.chance(50);
        let writes = usize::from(local.is_writable() && local.is_owned_view());
        Some(match (self.choose.weighted(&[3, 2, 2 * writes, 4]), cell.number()) {
            (1, _) => {
                let part = on_axis(Subscript::Range { low: Some(self.small()), high: Some(end), step: None }, WHOLE);
                vec![self.absorb(&local.ty, part)?]
            }
            (2, _) => {
                let write = on_axis(last, first()).assign(on_axis(first(), first()));
                vec![write, self.absorb(&local.ty, local.path.clone())?]
            }
            (3, Some(number)) => {
                let other = builtin("fill", [vec![Function::Conversion(number).of([count(1)])], extents].concat());
                match writes == 1 && copies {
                    true => {
                        let write = Expr::Index(Box::new(local.path.clone()), vec![WHOLE]).assign(other);
                        vec![write, self.absorb(&local.ty, local.path.clone())?]
                    }
                    false => vec![self.absorb(&local.ty, local.path.clone().binary("+", Some(number), other))?],
                }
            }
            _ => vec![self.absorb(cell, on_axis(last, first()))?],
        })
    }
}
