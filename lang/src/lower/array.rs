//! Base's operations on arrays, slices and tiles, as agents on views.

use bend_net::{Axis, Index, Known, Op, Port, Type, ViewOp};

use super::builder::Builder;
use super::value::Value;
use crate::builtin::{ArrayOp, Indexing, prim};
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
        let cell = call.types.first().unwrap_or(&Shape::Any);
        let with_view = |view, ty, answer| if ty == Array { beside(view, answer) } else { answer };
        match op {
            ArrayOp::Shape(op, types, count) => {
                if matches!(op, ViewOp::New | ViewOp::NewSlice) {
                    // The machine finds the layout from the value, if the Book has it.
                    self.lowering.layout(cell);
                }
                let mut inputs = self.ports(arguments, types);
                if op != ViewOp::AsSlice {
                    inputs.push(self.lowering.site(call.site));
                }
                self.view_agent(op, inputs, &vec![Array; count])
            }
            ArrayOp::Join(axis) => {
                let sides = self.ports(arguments, &[Array; 2]);
                Value::Port(self.join(axis, sides, call.site))
            }
            ArrayOp::Measure(op, ty) => {
                let view = self.port(&arguments[0], ty);
                with_view(view, ty, Value::Port(self.agent(Op::View(op), vec![view], Type::U32)))
            }
            ArrayOp::Get(indexing, ty) => {
                let (mode, place) = self.locate(indexing, ty, arguments, call.site);
                with_view(place[0], ty, self.get_cell(mode, place, cell))
            }
            ArrayOp::Set(indexing) => {
                let (mode, place) = self.locate(indexing, Array, arguments, call.site);
                Value::Port(self.set_cell(mode, place, &arguments[arguments.len() - 1], cell))
            }
            ArrayOp::Swap(indexing) => {
                let (mode, place) = self.locate(indexing, Array, arguments, call.site);
                let (array, old) = self.swap_cell(mode, place, &arguments[arguments.len() - 1], cell);
                beside(array, old)
            }
            ArrayOp::Clone => {
                let view = self.port(&arguments[0], Array);
                pair(view, self.agent(Op::View(ViewOp::Clone), vec![view], Array))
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

    fn ports(&mut self, values: &[Value], types: &[Type]) -> Vec<Port> {
        values.iter().zip(types).map(|(value, &ty)| self.port(value, ty)).collect()
    }

    fn view_agent(&mut self, op: ViewOp, inputs: Vec<Port>, outputs: &[Type]) -> Value {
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

    /// The view and the index of the cell that the first arguments name.
    fn locate(&mut self, indexing: Indexing, ty: Type, arguments: &[Value], site: Site) -> (Index, [Port; 2]) {
        let view = self.port(&arguments[0], ty);
        let measure = |builder: &mut Self, op| Value::Port(builder.agent(Op::View(op), vec![view], Type::U32));
        let check = |builder: &mut Self, index: &Value, op| {
            let (index, extent) = (builder.port(index, Type::U32), builder.agent(Op::View(op), vec![view], Type::U32));
            Value::Port(builder.check_index(index, extent, site))
        };
        let (mode, index) = match indexing {
            Indexing::Array => (Index::Masked, arguments[1].clone()),
            Indexing::Slice => (Index::Exact, check(self, &arguments[1], ViewOp::Size)),
            Indexing::Tile => {
                let factors = [check(self, &arguments[1], ViewOp::Rows), measure(self, ViewOp::Stride)];
                let terms = [self.operate(prim("U32.mul"), &factors), check(self, &arguments[2], ViewOp::Size)];
                (Index::Exact, self.operate(prim("U32.add"), &terms))
            }
        };
        (mode, [view, self.port(&index, Type::U32)])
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
