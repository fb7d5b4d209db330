//! Base's operations on arrays and tensors, as agents on views.

use bend_net::{Axis, Index, Known, Op, Port, Type, ViewOp};

use super::builder::Builder;
use super::value::Value;
use crate::builtin::{ArrayOp, Indexing};
use crate::typed::{Call, Shape, Site};

fn beside(view: Port, answer: Value) -> Value {
    Value::Record(Known::Tuple.into(), [Value::Port(view), answer].into())
}

fn pair(first: Port, second: Port) -> Value {
    beside(first, Value::Port(second))
}

impl Builder<'_, '_> {
    pub fn array(&mut self, op: ArrayOp, arguments: &[Value], call: &Call) -> Value {
        use Type::Array;
        let (cell, last) = (call.types.first().unwrap_or(&Shape::Any), &arguments[arguments.len() - 1]);
        let with_view = |view, ty, answer| if ty == Array { beside(view, answer) } else { answer };
        match op {
            ArrayOp::Shape(op, types, count) => {
                let mut inputs = self.ports(arguments, types);
                if op == ViewOp::New {
                    // The machine finds the layout from the value, if the Book has it.
                    self.lowering.layout(cell);
                    inputs[1] = self.sample(&Value::Port(inputs[1]), cell);
                }
                inputs.push(self.lowering.site(call.site));
                self.view_agent(op, inputs, &vec![Array; count])
            }
            ArrayOp::NewTensor => self.new_tensor(arguments, call),
            ArrayOp::Reshape(ty) => self.reshape(ty, arguments, call),
            ArrayOp::Assign => self.assign(arguments, call),
            ArrayOp::Split | ArrayOp::Cut => self.split(arguments, call),
            ArrayOp::Join => {
                let sides = self.ports(&arguments[1..], &[Array; 2]);
                self.on_axis(sides[0], &arguments[0], call.rank, call, |builder, axis| {
                    Value::Port(builder.join(axis, sides.clone(), call.site))
                })
            }
            ArrayOp::Node => {
                let sides = self.ports(arguments, &[Array; 2]);
                Value::Port(self.join(Axis::HALVES, sides, call.site))
            }
            ArrayOp::Select(part) => self.select(part, arguments, call),
            ArrayOp::With(part) => self.with_part(part, arguments, call),
            ArrayOp::Transpose => {
                let inputs = self.ports(arguments, &[Type::Frozen]);
                self.view_agent(ViewOp::Transpose, inputs, &[Type::Frozen])
            }
            ArrayOp::Extent(ty) => {
                let view = self.port(&arguments[0], ty);
                let measure = |builder: &mut Self, axis| with_view(view, ty, Value::Port(builder.extent(view, axis)));
                match arguments {
                    [_, axis] => self.on_axis(view, axis, call.rank, call, measure),
                    _ => measure(self, Axis::FIRST),
                }
            }
            ArrayOp::Get(indexing, ty) => self.at_cell(indexing, ty, arguments, call, |builder, mode, place| {
                with_view(place[0], ty, builder.get_cell(mode, place, cell))
            }),
            ArrayOp::Set(indexing) => self.at_cell(indexing, Array, arguments, call, |builder, mode, place| {
                Value::Port(builder.set_cell(mode, place, last, cell))
            }),
            ArrayOp::Swap(indexing) => self.at_cell(indexing, Array, arguments, call, |builder, mode, place| {
                let (array, old) = builder.swap_cell(mode, place, last, cell);
                beside(array, old)
            }),
            ArrayOp::Clone(ty) => {
                let view = self.port(&arguments[0], ty);
                with_view(view, ty, self.view_agent(ViewOp::Clone, vec![view], &[Array]))
            }
            ArrayOp::Freeze => {
                let array = self.port(&arguments[0], Array);
                self.array_as(array, Type::Frozen)
            }
            ArrayOp::Thaw => Value::Port(self.as_array(&arguments[0], Type::Frozen)),
            ArrayOp::Lend => self.lend(&arguments[0], &arguments[1], call.site),
            ArrayOp::Fork => {
                let array = self.port(&arguments[0], Array);
                pair(array, array)
            }
            ArrayOp::First => arguments[0].clone(),
            ArrayOp::CompareSwap => {
                let inputs = self.ports(arguments, &[Array, Type::U32, Type::U32, Type::U32]);
                self.view_agent(ViewOp::CompareSwap, inputs, &[Array, Type::U32])
            }
            ArrayOp::Update(prim) => {
                let number = Type::Scalar(prim.output());
                let inputs = self.ports(arguments, &[Array, Type::U32, number]);
                self.view_agent(ViewOp::Update(prim), inputs, &[Array, number])
            }
        }
    }

    pub fn ports(&mut self, values: &[Value], types: &[Type]) -> Vec<Port> {
        values.iter().zip(types).map(|(value, &ty)| self.port(value, ty)).collect()
    }

    pub fn view_agent(&mut self, op: ViewOp, inputs: Vec<Port>, outputs: &[Type]) -> Value {
        match self.agent_with(Op::View(op), inputs, outputs)[..] {
            [first, second] => pair(first, second),
            ref only => Value::Port(only[0]),
        }
    }

    pub fn join(&mut self, axis: Axis, mut inputs: Vec<Port>, site: Site) -> Port {
        inputs.push(self.lowering.site(site));
        let op = if self.is_proved(site) { ViewOp::Rejoin(axis) } else { ViewOp::Join(axis) };
        self.agent(Op::View(op), inputs, Type::Array)
    }

    pub fn extent(&mut self, view: Port, axis: Axis) -> Port {
        self.agent(Op::View(ViewOp::Extent(axis)), vec![view], Type::U32)
    }

    /// Gives `access` the view and the indices of the cell that the first arguments name.
    fn at_cell(
        &mut self,
        indexing: Indexing,
        ty: Type,
        arguments: &[Value],
        call: &Call,
        access: impl Fn(&mut Self, Index, &[Port]) -> Value,
    ) -> Value {
        let view = self.port(&arguments[0], ty);
        if indexing == Indexing::Array {
            let index = self.port(&arguments[1], Type::U32);
            return access(self, Index::Masked, &[view, index]);
        }
        self.on_indices(view, &arguments[1], call, |builder, indices| {
            let mut place = vec![view];
            for (axis, &index) in (0..).map(Axis).zip(indices) {
                let extent = builder.extent(view, axis);
                place.push(builder.check_index(index, extent, call.site));
            }
            access(builder, Index::exact(indices.len() as u32), &place)
        })
    }

    pub fn check_index(&mut self, index: Port, extent: Port, site: Site) -> Port {
        let site = self.lowering.site(site);
        self.agent(Op::CheckIndex, vec![index, extent, site], Type::U32)
    }

    /// The loan's end comes after the borrower in the list, so it finds the count that the finished borrower left.
    fn lend(&mut self, array: &Value, borrower: &Value, site: Site) -> Value {
        let array = self.port(array, Type::Array);
        let frozen = self.agent(Op::View(ViewOp::Freeze), vec![array], Type::Frozen);
        let answer = self.apply(borrower, &Value::Port(frozen));
        let (op, inputs) = if self.is_proved(site) {
            (ViewOp::Reclaim, vec![frozen, self.lowering.site(site)])
        } else {
            (ViewOp::EndLoan, vec![frozen])
        };
        Value::Record(Known::Tuple.into(), [self.view_agent(op, inputs, &[Type::Array]), answer].into())
    }
}
