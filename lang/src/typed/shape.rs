//! What a type says about the representation of its values.

use std::rc::Rc;

use super::{CtorId, Number};

/// [`Shape::Any`] is true of every type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Any,
    /// The shape that a call gives to this type parameter: an index into [`Signature::types`](super::Signature::types).
    Param(usize),
    Number(Number),
    Bool,
    /// Any other datatype none of whose constructors has a run-time field, such as `Unit`.
    Enum,
    /// Base's `Array` or `Tensor`, with the shape of its cells.
    Array(Rc<Shape>),
    /// Base's `Frozen` or `FrozenTensor`, with the shape of its cells.
    Frozen(Rc<Shape>),
    /// A datatype with one constructor, with the shapes of its run-time fields (at least one).
    /// It has at most [`Shape::MOST_LEAVES`] leaves, or [`Shape::MOST_BARE_LEAVES`] if none is `Any`. A larger or
    /// recursive record is cut off with `Any`.
    Record(CtorId, Rc<[Shape]>),
}

impl Shape {
    pub const MOST_LEAVES: usize = 16;
    /// A wide record of only numbers and views is probably a tile of sums, which belongs in registers.
    pub const MOST_BARE_LEAVES: usize = 128;
    /// Cuts off records and arrays that nest without ever repeating.
    pub(crate) const DEEPEST: usize = 12;

    /// The parts that are not records, in order.
    pub(crate) fn leaves(&self) -> Vec<&Shape> {
        if let Shape::Record(_, fields) = self { fields.iter().flat_map(Shape::leaves).collect() } else { vec![self] }
    }

    /// The type parameters among its leaves.
    pub(crate) fn params(&self) -> impl Iterator<Item = usize> {
        self.leaves().into_iter().filter_map(|leaf| if let Shape::Param(index) = *leaf { Some(index) } else { None })
    }

    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self, Shape::Number(_) | Shape::Bool | Shape::Enum)
    }

    /// Whether it is made of scalars alone.
    pub(crate) fn is_flat(&self) -> bool {
        self.leaves().iter().all(|leaf| leaf.is_scalar())
    }

    /// The largest shape within the limits, from a function that gives one of at most so many leaves.
    pub(crate) fn largest(mut within: impl FnMut(usize) -> Shape) -> Shape {
        let wide = within(Shape::MOST_BARE_LEAVES);
        let leaves = wide.leaves();
        if leaves.len() <= Shape::MOST_LEAVES || !leaves.contains(&&Shape::Any) {
            wide
        } else {
            within(Shape::MOST_LEAVES)
        }
    }

    /// A record of at most `room` leaves. `shape` gives that of a field, within the room that is left for it.
    pub(crate) fn record<Field>(
        constructor: CtorId,
        fields: &[Field],
        room: usize,
        mut shape: impl FnMut(&Field, usize) -> Shape,
    ) -> Shape {
        let Some(mut spare) = room.checked_sub(fields.len()) else { return Shape::Any };
        let shapes = fields.iter().map(|field| {
            let shape = shape(field, spare + 1);
            spare -= shape.leaves().len() - 1;
            shape
        });
        Shape::Record(constructor, shapes.collect())
    }

    /// The shape with `types` for its parameters, and `Any` for those past their end.
    pub(crate) fn substituted(&self, types: &[Shape]) -> Shape {
        Shape::largest(|room| self.substituted_within(Some(types), room, 0))
    }

    /// `types` is `None` inside one of them, whose own parameters are the caller's.
    fn substituted_within(&self, types: Option<&[Shape]>, room: usize, depth: usize) -> Shape {
        let inner = |shape: &Shape, room| shape.substituted_within(types, room, depth + 1);
        match self {
            &Shape::Param(index) if let Some(types) = types => {
                types.get(index).map_or(Shape::Any, |shape| shape.substituted_within(None, room, depth))
            }
            Shape::Any | Shape::Param(_) | Shape::Number(_) | Shape::Bool | Shape::Enum => self.clone(),
            _ if depth == Shape::DEEPEST => Shape::Any,
            Shape::Array(cell) => Shape::Array(inner(cell, Shape::MOST_LEAVES).into()),
            Shape::Frozen(cell) => Shape::Frozen(inner(cell, Shape::MOST_LEAVES).into()),
            Shape::Record(constructor, fields) => Shape::record(*constructor, fields, room, inner),
        }
    }
}
