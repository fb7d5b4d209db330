//! The agents on views. A cell of a known type is a plain load or store.

use bend_machine::shape::Fact;
use bend_net::{Axis, CtorId, Index, Layout, MOST_RANK, Port, Scalar, Selection, ViewOp, Wire};

use super::{Rule, convert};
use crate::build::overwritten::is_overwritten;
use crate::ir::{Field, Measure, Op, Operand, Ownership, Reindex, Routine, Type};

/// The type that a cell stores for a value of this one. An enum may also be stored as a flag or a case.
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
        if let Some(mode) = op.index() {
            let (indices, rest) = args[1..].split_at(mode.rank() as usize);
            let index = self.cell_index(inputs[0], indices, mode);
            return self.cell(op, [args[0], index], rest, outputs);
        }
        let (view, last) = (args[0], outputs[outputs.len() - 1]);
        let (ty, trusts) = (self.wire_type(last), !self.conventions.book.checks_facts);
        match op {
            ViewOp::NewTensor(rank) => args = [&[self.shape(&args[..rank as usize])], &args[rank as usize..]].concat(),
            ViewOp::Reshape(rank) => args = vec![view, self.shape(&args[1..=rank as usize]), args[1 + rank as usize]],
            _ => {}
        }
        if matches!(op, ViewOp::New | ViewOp::NewTensor(_) | ViewOp::Refill) {
            args[1] = convert(&mut self.b, args[1], Type::Term);
        }
        let fact = |is_proved| {
            let fact = match (is_proved, trusts) {
                (false, _) => Fact::Unknown,
                (true, true) => Fact::Trusted,
                (true, false) => Fact::Checked,
            };
            Operand::u32(fact as u32)
        };
        let is_trusted = |is_proved| is_proved && trusts && !self.conventions.book.aliases_arrays;
        let lender = inputs[0].wire().and_then(|wire| self.lenders.get(&wire).copied());
        let is_blank = matches!(op, ViewOp::NewTensor(rank) if self.needs_no_fill(inputs, rank as usize, last));
        let mut call = |routine, args: &[Operand]| self.b.op(Op::Routine(routine), args, ty);
        let value = match op {
            ViewOp::New => call(Routine::NewArray, &args),
            ViewOp::NewTensor(_) if is_blank => call(Routine::BlankTensor, &args),
            ViewOp::NewTensor(_) => call(Routine::NewTensor, &args),
            ViewOp::Clone => call(Routine::CloneView, &args),
            ViewOp::Reshape(_) if ty == Type::View(Ownership::Frozen) => call(Routine::ReshapeFrozen, &args),
            ViewOp::Reshape(_) => call(Routine::Reshape, &args),
            ViewOp::AsArray => call(Routine::AsArray, &args),
            ViewOp::Refill => call(Routine::RefillLeaf, &args),
            ViewOp::Freeze if self.readers.loans.contains(&last) => {
                self.lenders.insert(last, view);
                call(Routine::Lent, &args)
            }
            ViewOp::Freeze => call(Routine::Freeze, &args),
            ViewOp::Thaw | ViewOp::EndLoan => call(Routine::Thaw, &args),
            ViewOp::Reclaim => {
                lender.unwrap_or_else(|| call(Routine::Reclaim, &[view, Operand::bool(trusts), args[1]]))
            }
            ViewOp::Join(axis) | ViewOp::Rejoin(axis) => {
                call(Routine::Join, &[Operand::u32(axis.0), view, args[1], fact(op == ViewOp::Rejoin(axis)), args[2]])
            }
            ViewOp::Take { selection, is_proved } if is_trusted(is_proved) => {
                let whole = call(Routine::Unboxed, &[view]);
                self.bind(outputs[0], view);
                self.select(selection, [inputs[0], Port::Wire(last)], whole, &args[1..])
            }
            ViewOp::Take { selection, .. } => {
                let whole = self.exclusive(view);
                let place = self.select(selection, [inputs[0], Port::Wire(last)], whole, &args[1..]);
                let waiting = self.b.op(Op::Routine(Routine::TakePart), &[whole, place], ty);
                self.bind(outputs[0], waiting);
                self.b.op(Op::Routine(Routine::TakenPart), &[waiting], ty)
            }
            ViewOp::PutBack { is_proved } if is_trusted(is_proved) => {
                // The part may have come back in a box.
                self.exclusive(args[1]);
                view
            }
            ViewOp::PutBack { is_proved } => call(Routine::PutBack, &[view, args[1], fact(is_proved), args[2]]),
            ViewOp::Assign => {
                self.b.run(Routine::Assign, &args);
                view
            }
            ViewOp::Select(selection) => {
                let part = self.select(selection, [inputs[0], Port::Wire(last)], view, &args[1..]);
                self.boxed_on_device(part)
            }
            ViewOp::Transpose => {
                let turned = self.b.reindex(Reindex::Transpose, &args);
                self.boxed_on_device(turned)
            }
            ViewOp::Extent(axis) => self.b.measure(Measure::Extent(axis), view),
            ViewOp::Rank => self.b.measure(Measure::Rank, view),
            ViewOp::Halves => {
                let length = self.b.measure(Measure::LENGTH, view);
                let half = self.b.prim("shr", &[length]);
                return self.split(Axis::HALVES, inputs[0], [half, args[1]], outputs);
            }
            ViewOp::Split(axis) => return self.split(axis, inputs[0], [args[1], args[2]], outputs),
            ViewOp::Leaf => {
                let leaf = self.exclusive(view);
                self.bind(outputs[0], leaf);
                self.b.get(Routine::EmptyLeaf, &[leaf])
            }
            _ => unreachable!("{op:?} names a cell"),
        };
        self.bind(last, value);
    }

    /// A cell that is a term must hold one at all times.
    fn needs_no_fill(&self, inputs: &[Port], rank: usize, tensor: Wire) -> bool {
        self.conventions.plan.is_none()
            && stored(self.conventions.ty(self.def.type_of(inputs[rank]))).scalar().is_some()
            && is_overwritten(self.conventions.book, self.def, tensor, &inputs[..rank])
    }

    /// An agent on one cell, with the inputs that follow its indices.
    fn cell(&mut self, op: ViewOp, place @ [view, index]: [Operand; 2], rest: &[Operand], outputs: &[Wire]) {
        let last = outputs[outputs.len() - 1];
        let ty = self.wire_type(last);
        if !op.only_reads() && outputs.len() == 2 {
            self.bind(outputs[0], view);
        }
        let value = match op {
            ViewOp::Get(_) if matches!(ty, Type::Term | Type::BOOL) => self.b.get(Routine::GetCell, &place),
            ViewOp::Get(_) | ViewOp::Peek(_) => self.b.load(Field::whole(stored(ty)), view, index, stored(ty)),
            ViewOp::Set(_) => {
                self.set(place, rest[0]);
                view
            }
            ViewOp::Swap(_) => self.swap(place, rest[0]),
            ViewOp::GetFields(_, layout) => {
                let load = |(field, ty)| self.b.load(field, view, index, ty);
                let leaves: Vec<_> = leaves(self.conventions.book.layout(layout)).into_iter().map(load).collect();
                return self.bind_all(outputs, &leaves);
            }
            ViewOp::SetFields(_, layout) => {
                let leaves = leaves(self.conventions.book.layout(layout)).into_iter().zip(rest);
                leaves.for_each(|((field, _), &leaf)| self.b.store(field, view, index, leaf));
                view
            }
            ViewOp::CompareSwap => self.b.get(Routine::CompareSwapCell, &[&place, rest].concat()),
            ViewOp::Update(prim) => {
                let is_float = prim.output() == Scalar::F32;
                let bits = if is_float { self.b.prim("bits", rest) } else { rest[0] };
                let old = self.b.get(Routine::UpdateCell, &[view, index, Operand::u32(prim.0), bits]);
                if is_float { self.b.prim("from_bits", &[old]) } else { old }
            }
            _ => unreachable!("{op:?} names no cell"),
        };
        self.bind(last, value);
    }

    pub(super) fn exclusive(&mut self, view: Operand) -> Operand {
        self.b.op(Op::Routine(Routine::Exclusive), &[view], self.b.ty(view))
    }

    fn shape(&mut self, extents: &[Operand]) -> Operand {
        let mut args = [&[Operand::u32(extents.len() as u32)], extents].concat();
        args.resize(1 + MOST_RANK, Operand::u32(1));
        self.b.op(Op::Routine(Routine::Shape), &args, Type::View(Ownership::Frozen))
    }

    /// Tells the passes of a stride that is known to be one, in the view that this port has or had.
    pub(super) fn with_known_stride(&mut self, port: Port, view: Operand) -> Operand {
        self.conventions
            .strides
            .unit_axis(self.id, port)
            .map_or(view, |axis| self.b.reindex(Reindex::Unit(axis), &[view]))
    }

    fn select(&mut self, selection: Selection, [from, to]: [Port; 2], view: Operand, numbers: &[Operand]) -> Operand {
        let (whole, axis, one) = (self.with_known_stride(from, view), selection.axis(), Operand::u32(1));
        let range = self.b.subview(axis, whole, numbers[0], numbers.get(1).copied().unwrap_or(one));
        let part = match selection {
            Selection::Index(_) => self.b.reindex(Reindex::Without(axis), &[range]),
            Selection::Range(_) if numbers[2] == one => range,
            Selection::Range(_) => self.b.reindex(Reindex::Step(axis), &[range, numbers[2]]),
        };
        self.with_known_stride(to, part)
    }

    /// A rule that yields boxes even what it borrows, so there no part is without its box.
    fn boxed_on_device(&mut self, part: Operand) -> Operand {
        if self.conventions.plan.is_some() { convert(&mut self.b, part, Type::Term) } else { part }
    }

    /// How far an index of an axis is from the first.
    pub(super) fn offset(&mut self, view: Operand, axis: Axis, index: Operand, is_unit: bool) -> Operand {
        let stride = if is_unit { Operand::index(1) } else { self.b.measure(Measure::Stride(axis), view) };
        let index = self.b.cast(index, Type::INDEX);
        self.b.mul(index, stride)
    }

    fn cell_index(&mut self, port: Port, indices: &[Operand], mode: Index) -> Operand {
        let (view, rank) = (self.value(port), mode.rank());
        let ends_in_unit = self.conventions.strides.ends_in_unit(self.id, port, rank);
        (0..).zip(indices).fold(Operand::index(0), |sum, (axis, &(mut index))| {
            if mode == Index::Masked {
                let length = self.b.measure(Measure::LENGTH, view);
                let mask = self.b.sub(length, Operand::u32(1));
                index = self.b.prim("and", &[index, mask]);
            }
            let offset = self.offset(view, Axis(axis), index, ends_in_unit && axis + 1 == rank);
            self.b.add(sum, offset)
        })
    }

    /// Gives the old cell, as it was stored.
    pub(super) fn swap(&mut self, [view, index]: [Operand; 2], value: Operand) -> Operand {
        let ty =
            match (value, self.b.ty(value)) {
                (Operand::FALSE | Operand::TRUE, _) => Type::FLAG,
                (Operand::Const(Scalar::Enum, id), _) => {
                    if self.conventions.book.constructor(CtorId(id as u32)).is_enum { Type::CASE } else { Type::Term }
                }
                (_, ty @ Type::Scalar(_)) if ty != Type::BOOL => stored(ty),
                _ => {
                    let term = convert(&mut self.b, value, Type::Term);
                    return self.b.get(Routine::SwapCell, &[view, index, term]);
                }
            };
        let (old, new) = (self.b.load(Field::whole(ty), view, index, ty), convert(&mut self.b, value, ty));
        self.b.store(Field::whole(ty), view, index, new);
        old
    }

    fn set(&mut self, place: [Operand; 2], value: Operand) {
        let old = self.swap(place, value);
        // `None{}` is an enum, but may replace a `Some{x}`.
        if self.b.ty(old) == Type::Term && self.b.ty(value) != Type::NAT {
            self.b.run(Routine::Release, &[old]);
        }
    }

    fn split(&mut self, axis: Axis, port: Port, [at, site]: [Operand; 2], parts: &[Wire]) {
        let view = self.value(port);
        // One that cannot fail has no site.
        let whole = if site == Operand::u32(0) {
            self.exclusive(view)
        } else {
            self.b.op(Op::Routine(Routine::ReadyToSplit), &[Operand::u32(axis.0), view, at, site], self.b.ty(view))
        };
        let whole = self.with_known_stride(port, whole);
        let extent = self.b.measure(Measure::Extent(Axis(axis.number())), whole);
        let ranges = [[Operand::u32(0), at], [at, self.b.sub(extent, at)]];
        let values = ranges.map(|[start, extent]| self.b.subview(axis, whole, start, extent));
        self.bind_all(parts, &values);
    }
}
