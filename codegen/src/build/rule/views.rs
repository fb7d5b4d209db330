//! The agents on views. A cell of a known type is a plain load or store.

use bend_machine::shape::Fact;
use bend_net::{Axis, Index, Layout, Port, Scalar, ViewOp, Wire};

use super::{Rule, convert};
use crate::ir::{Field, Measure, Op, Operand, Routine, Type};

/// The type that a cell stores for a value of this one.
pub fn stored(ty: Type) -> Type {
    if matches!(ty, Type::BOOL | Type::NAT) { Type::Term } else { ty }
}

/// Where each leaf of a flat record lies, and its type.
pub fn leaves(layout: &Layout) -> Vec<(Field, Type)> {
    layout
        .leaves
        .iter()
        .map(|&(scalar, offset)| (Field { cell_size: layout.size, offset }, Type::Scalar(scalar)))
        .collect()
}

impl Rule<'_, '_> {
    pub(super) fn view(&mut self, op: ViewOp, inputs: &[Port], outputs: &[Wire]) {
        let mut args: Vec<_> = inputs.iter().map(|&port| self.value(port)).collect();
        let (view, last) = (args[0], outputs[outputs.len() - 1]);
        let (ty, trusts) = (self.wire_type(last), !self.conventions.book.checks_facts);
        if matches!(op, ViewOp::New | ViewOp::NewSlice | ViewOp::Refill) {
            args[1] = convert(&mut self.b, args[1], Type::Term);
        }
        let mut call = |routine, args: &[Operand]| self.b.op(Op::Routine(routine), args, ty);
        let value = match op {
            ViewOp::New => call(Routine::NewArray, &args),
            ViewOp::NewSlice => call(Routine::NewSlice, &args),
            ViewOp::Clone => call(Routine::CloneView, &args),
            ViewOp::AsTile => call(Routine::AsTile, &args),
            ViewOp::AsSlice => call(Routine::AsSlice, &args),
            ViewOp::AsArray => call(Routine::AsArray, &args),
            ViewOp::Refill => call(Routine::RefillLeaf, &args),
            ViewOp::Freeze => call(Routine::Freeze, &args),
            ViewOp::Thaw | ViewOp::EndLoan => call(Routine::Exclusive, &args),
            ViewOp::Reclaim => call(Routine::Reclaim, &[view, Operand::bool(trusts), args[1]]),
            ViewOp::Join(axis) | ViewOp::Rejoin(axis) => {
                let fact = match op {
                    ViewOp::Join(_) => Fact::Unknown,
                    _ if trusts => Fact::Trusted,
                    _ => Fact::Checked,
                };
                call(Routine::Join, &[Operand::u32(axis as u32), view, args[1], Operand::u32(fact as u32), args[2]])
            }
            ViewOp::Size => self.b.measure(Measure::Length, view),
            ViewOp::Rows => self.b.measure(Measure::Rows, view),
            ViewOp::Stride => self.b.measure(Measure::Stride, view),
            ViewOp::Get(_) if ty == Type::Term => call(Routine::GetCell, &args),
            ViewOp::Get(mode) | ViewOp::Peek(mode) => {
                let index = self.cell_index(view, args[1], mode);
                self.b.load(Field::whole(stored(ty)), view, index, stored(ty))
            }
            ViewOp::Set(mode) => {
                self.set(view, args[1], mode, args[2]);
                view
            }
            ViewOp::GetFields(mode, layout) => {
                let index = self.cell_index(view, args[1], mode);
                let load = |(field, ty)| self.b.load(field, view, index, ty);
                let leaves: Vec<_> = leaves(self.conventions.book.layout(layout)).into_iter().map(load).collect();
                return self.bind_all(outputs, &leaves);
            }
            ViewOp::SetFields(mode, layout) => {
                let (index, leaves) =
                    (self.cell_index(view, args[1], mode), leaves(self.conventions.book.layout(layout)));
                leaves
                    .into_iter()
                    .zip(&args[2..])
                    .for_each(|((field, _), &leaf)| self.b.store(field, view, index, leaf));
                view
            }
            ViewOp::Swap(mode) => {
                self.bind(outputs[0], view);
                self.swap(view, args[1], mode, args[2])
            }
            ViewOp::Halves => {
                let length = self.b.measure(Measure::Length, view);
                let half = self.b.prim("shr", &[length]);
                return self.split(Axis::Halves, [view, half, args[1]], outputs);
            }
            ViewOp::Split(axis) => return self.split(axis, [view, args[1], args[2]], outputs),
            ViewOp::Leaf => {
                let leaf = self.exclusive(view);
                self.bind(outputs[0], leaf);
                self.b.get(Routine::EmptyLeaf, &[leaf])
            }
            ViewOp::CompareSwap => {
                self.bind(outputs[0], view);
                self.b.get(Routine::CompareSwapCell, &args)
            }
            ViewOp::Update(prim) => {
                self.bind(outputs[0], view);
                let is_float = prim.output() == Scalar::F32;
                let bits = if is_float { self.b.prim("bits", &args[2..]) } else { args[2] };
                let old = self.b.get(Routine::UpdateCell, &[view, args[1], Operand::u32(prim.0), bits]);
                if is_float { self.b.prim("from_bits", &[old]) } else { old }
            }
        };
        self.bind(last, value);
    }

    pub(super) fn exclusive(&mut self, view: Operand) -> Operand {
        self.b.op(Op::Routine(Routine::Exclusive), &[view], self.b.ty(view))
    }

    fn cell_index(&mut self, view: Operand, mut index: Operand, mode: Index) -> Operand {
        if mode == Index::Masked {
            let length = self.b.measure(Measure::Length, view);
            let mask = self.b.sub(length, Operand::u32(1));
            index = self.b.prim("and", &[index, mask]);
        }
        self.b.cast(index, Type::INDEX)
    }

    /// Gives the old cell, as it was stored.
    pub(super) fn swap(&mut self, view: Operand, index: Operand, mode: Index, value: Operand) -> Operand {
        let ty = self.b.ty(value);
        if ty.scalar().is_none() {
            let term = convert(&mut self.b, value, Type::Term);
            return self.b.get(Routine::SwapCell, &[view, index, term]);
        }
        let (field, index) = (Field::whole(stored(ty)), self.cell_index(view, index, mode));
        let (old, new) = (self.b.load(field, view, index, stored(ty)), convert(&mut self.b, value, stored(ty)));
        self.b.store(field, view, index, new);
        old
    }

    fn set(&mut self, view: Operand, index: Operand, mode: Index, value: Operand) {
        let old = self.swap(view, index, mode, value);
        // `None{}` is an enum, but may replace a `Some{x}`.
        let is_truth = matches!(value, Operand::FALSE | Operand::TRUE) || self.truths.contains(&value);
        if !(is_truth || self.b.ty(value).scalar().is_some_and(|scalar| scalar != Scalar::Enum)) {
            self.b.run(Routine::Release, &[old]);
        }
    }

    fn split(&mut self, axis: Axis, [view, at, site]: [Operand; 3], parts: &[Wire]) {
        let ty = self.b.ty(view);
        let whole = self.b.op(Op::Routine(Routine::ReadyToSplit), &[Operand::u32(axis as u32), view, at, site], ty);
        let extent = self.b.measure(if axis == Axis::Rows { Measure::Rows } else { Measure::Length }, whole);
        let ranges = [[Operand::u32(0), at], [at, self.b.sub(extent, at)]];
        let values = ranges.map(|[start, extent]| self.b.op(Op::Subview(axis), &[whole, start, extent], ty));
        self.bind_all(parts, &values);
    }
}
