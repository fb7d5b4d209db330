//! How a value goes into and out of a cell: a flat record on a wire for each leaf, and anything else on one wire.

use bend_net::{Flat, Index, LayoutId, Op, Port, Scalar, Type, ViewOp};

use super::Lowering;
use super::builder::Builder;
use super::value::{Value, cell_type};
use crate::typed::Shape;

impl Lowering<'_> {
    /// The layout of cells of this shape, if they are flat records.
    pub fn layout(&mut self, shape: &Shape) -> Option<LayoutId> {
        let record = Some(shape).filter(|shape| matches!(shape, Shape::Record(..)) && shape.is_flat())?;
        let record = self.flat(record)?;
        self.book.declare_layout(record)
    }

    /// Code that does not know a cell's type finds its layout from one value, so that must speak for the whole type.
    fn flat(&mut self, shape: &Shape) -> Option<Flat> {
        match shape {
            Shape::Number(number) => Some(Flat::Leaf(number.scalar())),
            Shape::Bool | Shape::Enum => Some(Flat::Leaf(Scalar::Enum)),
            Shape::Record(constructor, fields) if !self.call_graph.varying.contains(constructor) => {
                let fields = fields.iter().map(|field| self.flat(field)).collect::<Option<_>>()?;
                Some(Flat::Record(self.constructor_id(*constructor), fields))
            }
            _ => None,
        }
    }
}

impl Builder<'_, '_> {
    /// `place` is a view and its indices.
    pub fn get_cell(&mut self, mode: Index, place: &[Port], shape: &Shape) -> Value {
        match self.lowering.layout(shape) {
            Some(layout) => self.agent_of_shape(Op::View(ViewOp::GetFields(mode, layout)), place.into(), shape),
            None => {
                let cell = self.agent(Op::View(ViewOp::Get(mode)), place.into(), cell_type(shape));
                self.out_of_cell(cell, shape)
            }
        }
    }

    /// Gives the array.
    pub fn set_cell(&mut self, mode: Index, place: &[Port], value: &Value, shape: &Shape) -> Port {
        let (op, wires) = match self.lowering.layout(shape) {
            Some(layout) => (ViewOp::SetFields(mode, layout), self.flatten(value, shape)),
            None => (ViewOp::Set(mode), vec![self.port(value, cell_type(shape))]),
        };
        self.agent(Op::View(op), [place, &wires].concat(), Type::Array)
    }

    /// Gives the array and the old value.
    pub fn swap_cell(&mut self, mode: Index, place: &[Port], value: &Value, shape: &Shape) -> (Port, Value) {
        if self.lowering.layout(shape).is_some() {
            let old = self.get_cell(mode, place, shape);
            return (self.set_cell(mode, place, value, shape), old);
        }
        let inputs = [place, &[self.port(value, cell_type(shape))]].concat();
        let outputs = self.agent_with(Op::View(ViewOp::Swap(mode)), inputs, &[Type::Array, cell_type(shape)]);
        (outputs[0], self.out_of_cell(outputs[1], shape))
    }

    /// The value that a cell of this shape has given on one wire. The cast tells the passes how it was stored.
    pub fn out_of_cell(&mut self, cell: Port, shape: &Shape) -> Value {
        if !cell_type(shape).is_constructor() {
            return Value::Port(cell);
        }
        let stored = Value::Port(self.port(&Value::Port(cell), cell_type(shape)));
        Value::Port(self.port(&stored, Type::ENUM))
    }

    /// The term that fills a new block, on a wire that says how it is stored.
    pub fn sample(&mut self, value: &Value, shape: &Shape) -> Port {
        self.port(value, Some(cell_type(shape)).filter(|ty| ty.is_constructor()).unwrap_or(Type::Any))
    }
}
