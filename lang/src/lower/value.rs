//! How a value lies on wires, and how it moves from one such layout to another.

use std::rc::Rc;

use bend_net::{Op, Port, Type};

use super::builder::Builder;

use crate::typed::Shape;

#[derive(Clone)]
pub(super) enum Value {
    Port(Port),
    /// A record that has not been built. It is, if it is ever needed as one term.
    Record(bend_net::CtorId, Rc<[Value]>),
}

impl Value {
    pub fn map(&self, change: &mut impl FnMut(Port) -> Port) -> Value {
        match self {
            Value::Port(port) => Value::Port(change(*port)),
            Value::Record(id, fields) => Value::Record(*id, fields.iter().map(|field| field.map(change)).collect()),
        }
    }
}

/// The type of one wire that carries a whole value of this shape.
pub(super) fn wire_type(shape: &Shape) -> Type {
    match shape {
        Shape::Any | Shape::Param(_) | Shape::Record(..) => Type::Any,
        Shape::Number(number) => Type::Scalar(number.scalar()),
        Shape::Bool | Shape::Enum => Type::ENUM,
        Shape::Array(_) => Type::Array,
        Shape::Frozen(_) => Type::Frozen,
    }
}

/// The type of the wire on which a cell of this shape is read or written.
pub(super) fn cell_type(shape: &Shape) -> Type {
    match shape {
        Shape::Number(number) => Type::Scalar(number.scalar()),
        Shape::Bool => Type::FLAG,
        Shape::Enum => Type::CASE,
        _ => Type::Any,
    }
}

/// The types of the wires that carry a value of this shape into or out of a definition.
pub(super) fn wire_types(shape: &Shape) -> Vec<Type> {
    match shape {
        Shape::Record(_, fields) => fields.iter().flat_map(wire_types).collect(),
        _ => vec![wire_type(shape)],
    }
}

impl Builder<'_, '_> {
    /// The value on one port of this type.
    pub fn port(&mut self, value: &Value, ty: Type) -> Port {
        let port = match value {
            Value::Port(port) => *port,
            Value::Record(id, fields) => self.make(*id, fields),
        };
        if ty == Type::Any || ty == self.def.type_of(port) { port } else { self.agent(Op::Cast, vec![port], ty) }
    }

    fn field_types(&self, id: bend_net::CtorId) -> Vec<Type> {
        self.lowering.book.constructors[id.0 as usize].fields.clone()
    }

    pub fn make(&mut self, id: bend_net::CtorId, fields: &[Value]) -> Port {
        if fields.is_empty() {
            return Port::constructor(id);
        }
        let inputs = fields.iter().zip(self.field_types(id)).map(|(field, ty)| self.port(field, ty)).collect();
        self.agent(Op::Make(id), inputs, Type::Any)
    }

    /// The fields of a value that has this constructor.
    pub fn fields(&mut self, value: &Value, id: bend_net::CtorId, count: usize) -> Vec<Value> {
        match value {
            _ if count == 0 => Vec::new(),
            Value::Record(built, fields) if *built == id => fields.to_vec(),
            _ => {
                let whole = self.port(value, Type::Any);
                self.agent_with(Op::Open(id), vec![whole], &self.field_types(id)).into_iter().map(Value::Port).collect()
            }
        }
    }

    /// The value on ports of the [`wire_types`] of this shape.
    pub fn flatten(&mut self, value: &Value, shape: &Shape) -> Vec<Port> {
        let Shape::Record(constructor, shapes) = shape else { return vec![self.port(value, wire_type(shape))] };
        let id = self.lowering.constructor_id(*constructor);
        let fields = self.fields(value, id, shapes.len());
        fields.iter().zip(shapes.iter()).flat_map(|(field, shape)| self.flatten(field, shape)).collect()
    }

    /// The inverse of [`Builder::flatten`].
    pub fn assemble(&mut self, shape: &Shape, ports: &mut impl Iterator<Item = Port>) -> Value {
        match shape {
            Shape::Record(constructor, shapes) => {
                let id = self.lowering.constructor_id(*constructor);
                Value::Record(id, shapes.iter().map(|shape| self.assemble(shape, ports)).collect())
            }
            _ => Value::Port(ports.next().expect("there is a port for each leaf")),
        }
    }

    /// Gives numbers and views their types. A record on the heap stays there, since it may only be passed on.
    pub fn refine(&mut self, value: &Value, shape: &Shape) -> Value {
        match (value, shape) {
            (Value::Record(id, fields), Shape::Record(_, shapes)) if fields.len() == shapes.len() => Value::Record(
                *id,
                fields.iter().zip(shapes.iter()).map(|(field, shape)| self.refine(field, shape)).collect(),
            ),
            (_, Shape::Any | Shape::Record(..)) => value.clone(),
            _ => Value::Port(self.port(value, wire_type(shape))),
        }
    }
}
