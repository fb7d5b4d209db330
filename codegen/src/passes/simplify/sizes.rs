//! Sizes that are known only at run time: which are zero, which views share them, and which counters stay below them.

use std::collections::hash_map::Entry;

use bend_net::Scalar;

use super::Simplifier;
use crate::ir::{Inst, Op, Operand, Ownership, Reindex, Routine, Type};

/// How many operations deep a count is looked through.
const DEEPEST_COUNT: u32 = 6;

impl Simplifier {
    /// The `u32` that a truth says is zero.
    fn said_zero(&self, truth: Operand) -> Option<Operand> {
        let sides = self.made_by("is_eq", truth).or_else(|| self.made_by("is_le", truth))?;
        (sides[1] == Operand::u32(0)).then_some(sides[0])
    }

    /// If a switch only asks whether a `u32` is zero: that, and the arm for when it is.
    pub(super) fn zero_test(&self, number: Operand, keys: &[u64]) -> Option<(Operand, usize)> {
        match *keys {
            [0] if self.b.ty(number) == Type::U32 => Some((number, 0)),
            [key @ (0 | 1)] => Some((self.said_zero(number)?, usize::from(key == 0))),
            _ => None,
        }
    }

    /// It holds until the open region ends.
    pub(super) fn learn_zero(&mut self, size: Operand, is_zero: bool) {
        if let Entry::Vacant(unknown) = self.zeros.entry(size) {
            unknown.insert(is_zero);
            self.learnt.push(size);
        }
    }

    pub(super) fn forget_since(&mut self, mark: usize) {
        self.learnt.drain(mark..).for_each(|size| _ = self.zeros.remove(&size));
    }

    pub(super) fn learn_from_assertion(&mut self, holds: Operand) {
        if let Some(size) = self.made_by("not", holds).and_then(|negated| self.said_zero(negated[0])) {
            self.learn_zero(size, false);
        }
    }

    /// Whether an index is the counter of a loop that has at most so many iterations.
    pub(super) fn is_below(&self, index: Operand, extent: Operand) -> bool {
        let Some((Op::Cast, &[counter])) = self.source(index).filter(|_| self.b.ty(index) == Type::U32) else {
            return false;
        };
        self.counts.get(&counter).is_some_and(|&count| self.is_at_most(count, extent, DEEPEST_COUNT))
    }

    fn is_at_most(&self, count: Operand, extent: Operand, depth: u32) -> bool {
        let is_at_most = |&part: &Operand| depth > 0 && self.is_at_most(part, extent, depth - 1);
        match self.source(count) {
            _ if count == extent || count.constant() == Some(0) && self.b.ty(count).is_integer() => true,
            Some((Op::Cast, [from])) => !self.b.ty(*from).is_signed() && is_at_most(from),
            Some((Op::Select, [_, sides @ ..])) => sides.iter().all(is_at_most),
            Some((Op::Prim(prim), sides)) if prim.verb() == "min" => sides.iter().any(is_at_most),
            Some((Op::Prim(prim), &[size, Operand::Const(Scalar::U32, 1)])) if prim.verb() == "max" => {
                self.zeros.get(&size) == Some(&false) && is_at_most(&size)
            }
            _ => false,
        }
    }

    /// The earliest view that is known to have the extents of this one.
    pub(super) fn first_of_shape(&self, view: Operand) -> Operand {
        let earlier = |&view: &Operand| match self.source(view) {
            Some((Op::Routine(routine), args)) => {
                routine.keeps_shape().or(routine.renames_view().then_some(0)).map(|at| args[at])
            }
            Some((Op::Reindex(Reindex::Unit(_)), args)) => Some(args[0]),
            _ => self.shapes.get(&view).copied(),
        };
        std::iter::successors(Some(view), earlier).last().unwrap_or(view)
    }

    fn length_of_new_slice(&self, view: Operand) -> Option<Operand> {
        match self.source(view)? {
            (Op::Routine(Routine::BlankSlice), args) => Some(args[0]),
            (Op::Routine(Routine::Shape), args) => (args[0] == Operand::u32(1)).then_some(args[1]),
            _ => None,
        }
    }

    /// Notes the views that a switch gives with one shape from both its arms. A generator has an arm for no cells.
    pub(super) fn note_shapes(&mut self, switch: &Inst, yielded: &[Vec<Operand>], zero_test: Option<(Operand, usize)>) {
        let ([first, second], 2) = (yielded, switch.regions.len()) else { return };
        for (index, &result) in switch.results.iter().enumerate() {
            let ty = self.b.ty(result.into());
            if !ty.is_view() {
                continue;
            }
            let shapes = [first[index], second[index]].map(|view| self.first_of_shape(view));
            if shapes[0] == shapes[1] {
                self.shapes.insert(result.into(), shapes[0]);
            } else if let Some((size, empty)) = zero_test
                && [empty, 1 - empty].map(|arm| self.length_of_new_slice(shapes[arm]))
                    == [Operand::u32(0), size].map(Some)
            {
                let mut args = [Operand::u32(1); 7];
                args[1] = size;
                let shape = self.emit(Op::Routine(Routine::Shape), &args, Type::View(Ownership::Frozen));
                self.shapes.insert(result.into(), shape);
            }
        }
    }
}
