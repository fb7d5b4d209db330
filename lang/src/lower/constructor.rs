//! Constructors. Those of numbers and arrays describe a model, and stand for operations on the machine's own form.

use bend_net::{Axis, Index, Op, Port, Scalar, Type, ViewOp};

use super::builder::Builder;
use super::value::Value;
use crate::builtin::{Meaning, prim};
use crate::typed::{Arm, CtorId, Expr, Shape, Site};

const FIRST: Port = Port::Number(Scalar::U32, 0);

impl Builder<'_, '_> {
    pub fn meaning(&self, constructor: CtorId) -> Meaning {
        Meaning::of(self.lowering.program, constructor)
    }

    /// A constructor that has fields, and those along its spine.
    pub fn constructors(&mut self, expr: &Expr, mut wanted: &Shape) -> Value {
        let (links, last) = expr.spine();
        let mut outer = Vec::with_capacity(links.len());
        for link in &links {
            let field = |(index, field)| self.expr(field, self.field_shape(link.constructor, wanted, index));
            outer.push((link.others.iter().enumerate().map(field).collect::<Vec<_>>(), wanted));
            wanted = self.field_shape(link.constructor, wanted, link.others.len());
        }
        let last = self.expr(last, wanted);
        links.iter().zip(outer).rfold(last, |last, (link, (mut fields, wanted))| {
            fields.push(last);
            self.construct(link.constructor, fields, link.site, wanted)
        })
    }

    fn field_shape<'s>(&self, constructor: CtorId, whole: &'s Shape, index: usize) -> &'s Shape {
        match whole {
            Shape::Record(record, shapes) if *record == constructor => &shapes[index],
            Shape::Array(cell) | Shape::Frozen(cell) if matches!(self.meaning(constructor), Meaning::Leaf(_)) => cell,
            Shape::Array(_) | Shape::Frozen(_) if matches!(self.meaning(constructor), Meaning::Node(_)) => whole,
            _ => &Shape::Any,
        }
    }

    pub fn construct(&mut self, constructor: CtorId, fields: Vec<Value>, site: Site, wanted: &Shape) -> Value {
        match self.meaning(constructor) {
            Meaning::Zero => Value::Port(Port::Number(Scalar::Nat, 0)),
            Meaning::Succ => self.operate(prim("Nat.succ"), &fields),
            Meaning::Char => self.operate(prim("Char.from_u32"), &fields),
            Meaning::Word { close, .. } => self.call(close, fields),
            Meaning::Leaf(ty) => {
                let array = self.leaf(&fields[0], self.field_shape(constructor, wanted, 0));
                self.array_as(array, ty)
            }
            Meaning::Node(ty) => {
                let halves = fields.iter().map(|half| self.as_array(half, ty)).collect();
                let array = self.join(Axis::HALVES, halves, site);
                self.array_as(array, ty)
            }
            Meaning::Step | Meaning::Data => {
                let id = self.lowering.constructor_id(constructor);
                if matches!(wanted, Shape::Record(record, _) if *record == constructor) {
                    Value::Record(id, fields.into())
                } else {
                    Value::Port(self.make(id, &fields))
                }
            }
        }
    }

    /// An array of one cell, in the place of the last one that was emptied.
    fn leaf(&mut self, value: &Value, shape: &Shape) -> Port {
        let layout = self.lowering.layout(shape);
        let (op, first) = match self.emptied_leaves.pop() {
            Some((emptied, held)) if held.is_some() && held == layout => {
                return self.set_cell(Index::Masked, &[emptied, FIRST], value, shape);
            }
            Some((emptied, _)) => (ViewOp::Refill, emptied),
            None => (ViewOp::New, Port::Number(Scalar::Nat, 0)),
        };
        let mut inputs = vec![first, self.sample(value, shape)];
        // It cannot fail, so it needs no place in the source.
        inputs.extend((op == ViewOp::New).then_some(Port::u32(0)));
        self.agent(Op::View(op), inputs, Type::Array)
    }

    /// The fields of a value that has the arm's constructor.
    pub fn destructure(&mut self, arm: &Arm, value: &Value) -> Vec<Value> {
        let (constructor, whole) = (arm.constructor, std::slice::from_ref(value));
        match self.meaning(constructor) {
            Meaning::Zero => Vec::new(),
            Meaning::Succ => vec![self.operate(prim("Nat.pred"), whole)],
            Meaning::Char => vec![self.operate(prim("Char.to_u32"), whole)],
            Meaning::Word { open, .. } => vec![self.call(open, whole.to_vec())],
            Meaning::Leaf(Type::Frozen) => {
                let view = self.port(value, Type::Frozen);
                vec![self.get_cell(Index::Masked, &[view, FIRST], self.shape_of(arm.fields[0]))]
            }
            Meaning::Leaf(ty) => {
                let (array, shape) = (self.as_array(value, ty), self.shape_of(arm.fields[0]));
                // A flat record holds no reference, so it need not be taken out. But an alias must not see it replaced.
                if let Some(layout) = self.lowering.layout(shape).filter(|_| !self.lowering.book.aliases_arrays) {
                    self.emptied_leaves.push((array, Some(layout)));
                    return vec![self.get_cell(Index::Masked, &[array, FIRST], shape)];
                }
                let parts = self.agent_with(Op::View(ViewOp::Leaf), vec![array], &[Type::Array, Type::Any]);
                self.emptied_leaves.push((parts[0], None));
                vec![self.out_of_cell(parts[1], shape)]
            }
            Meaning::Node(ty) => {
                let inputs = vec![self.as_array(value, ty), self.lowering.site(arm.site)];
                let halves = self.agent_with(Op::View(ViewOp::Halves), inputs, &[Type::Array; 2]);
                halves.into_iter().map(|half| self.array_as(half, ty)).collect()
            }
            Meaning::Step | Meaning::Data => {
                let id = self.lowering.constructor_id(constructor);
                self.fields(value, id, arm.fields.len())
            }
        }
    }

    /// A view of type `ty`, thawed if it is frozen.
    pub fn as_array(&mut self, view: &Value, ty: Type) -> Port {
        let port = self.port(view, ty);
        if ty == Type::Frozen { self.agent(Op::View(ViewOp::Thaw), vec![port], Type::Array) } else { port }
    }

    /// An array, frozen if that is the type wanted.
    pub fn array_as(&mut self, array: Port, ty: Type) -> Value {
        Value::Port(if ty == Type::Frozen { self.agent(Op::View(ViewOp::Freeze), vec![array], ty) } else { array })
    }
}
