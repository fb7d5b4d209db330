//! What tensors have and arrays lack: shapes, axes and parts.
//!
//! An agent has its rank and its axis in its kind. So a list or an axis that is computed becomes a switch, with an agent
//! for each value that it may have.

use bend_net::{Access, Axis, Index, Known, Op, Par, ParKind, Port, Scalar, Selection, Type, ViewOp};

use super::builder::Builder;
use super::value::Value;
use crate::builtin::{Part, prim};
use crate::typed::{Call, Expr, Shape};

const MOST_RANK: u32 = bend_net::MOST_RANK as u32;

const NO_AXIS: &str = "this tensor has no such axis";
const LAST_AXIS: &str = "an index into a tensor of one axis gives a cell, and not a tensor";
const BAD_INDICES: &str = "a cell of a tensor is named by one index for each axis";
const BAD_SHAPE: &str = "a tensor has 1 to 6 axes, and its shape has one extent for each";
const SHAPES_DIFFER: &str = "the shapes differ: on axis {0}, an extent of {1} meets one of {2}";
const BAD_RANGE: &str = "the range {0}..{1} is not within an extent of {2}";

/// What to do with the numbers in a list.
type Numbers<'f, 'a, 'program> = &'f mut dyn FnMut(&mut Builder<'a, 'program>, &[Port]) -> Value;

impl<'a, 'program> Builder<'a, 'program> {
    /// An argument of an operation on views. A list that is written out is not built.
    pub fn operand(&mut self, argument: &Expr, shape: &Shape) -> Value {
        let (links, last) = argument.spine();
        let is_list = links.first().is_some_and(|link| {
            let constructor = self.lowering.program.constructor(link.constructor);
            constructor.in_base && constructor.name == "Con"
        });
        if !is_list || links.len() > MOST_RANK as usize {
            return self.expr(argument, shape);
        }
        let heads: Vec<_> = links.iter().map(|link| self.expr(&link.others[0], &Shape::Any)).collect();
        let last = self.expr(last, &Shape::Any);
        heads.into_iter().rfold(last, |tail, head| Value::Record(Known::Con.into(), [head, tail].into()))
    }

    pub fn new_tensor(&mut self, arguments: &[Value], call: &Call) -> Value {
        self.lowering.layout(&call.types[0]);
        let rest = [self.sample(&arguments[2], &call.types[0]), self.lowering.site(call.site)];
        self.on_shape(&arguments[0], &arguments[1], call, |builder, extents| {
            builder.view_agent(ViewOp::NewTensor(extents.len() as u32), [extents, &rest].concat(), &[Type::Array])
        })
    }

    pub fn reshape(&mut self, ty: Type, arguments: &[Value], call: &Call) -> Value {
        let (view, site) = (self.port(&arguments[1], ty), self.lowering.site(call.site));
        self.on_shape(&arguments[0], &arguments[2], call, |builder, extents| {
            builder.view_agent(ViewOp::Reshape(extents.len() as u32), [&[view], extents, &[site]].concat(), &[ty])
        })
    }

    /// For a device it is a nest of loops, so that it can be a kernel or a part of one.
    pub fn assign(&mut self, arguments: &[Value], call: &Call) -> Value {
        let (views, cell) = (self.ports(arguments, &[Type::Array, Type::Frozen]), &call.types[0]);
        let is_loop = |rank: &u32| self.lowering.offloads && cell.is_flat() && (1..=MOST_RANK).contains(rank);
        let Some(rank) = call.rank.filter(is_loop) else {
            let inputs = vec![views[0], views[1], self.lowering.site(call.site)];
            return self.view_agent(ViewOp::Assign, inputs, &[Type::Array]);
        };
        for axis in 0..rank {
            let [own, other] = [0, 1].map(|side| self.extent(views[side], Axis(axis)));
            self.stop_unless_so("U32.is_eq", [own, other], call.site, SHAPES_DIFFER, &[Port::u32(axis), own, other]);
        }
        Value::Port(self.copy_cells(views[0], &views[1..], rank, cell))
    }

    /// `source` is a frozen view and an index for each of its first axes. On those the array has an extent of one.
    fn copy_cells(&mut self, array: Port, source: &[Port], rank: u32, cell: &Shape) -> Port {
        let axis = Axis(source.len() as u32 - 1);
        if axis.0 == rank {
            let value = self.get_cell(Index::exact(rank), source, cell);
            let place = [vec![array], vec![Port::u32(0); rank as usize]].concat();
            return self.set_cell(Index::exact(rank), &place, &value, cell);
        }
        let params = [vec![Type::U32, Type::Array, Type::Frozen], vec![Type::U32; axis.0 as usize]].concat();
        let body = self.lowering.define("Tensor.assign$body".into(), &params, |builder, params| {
            vec![builder.copy_cells(params[1], &[&params[2..], &params[..1]].concat(), rank, cell)]
        });
        self.lowering.book.defs[body.index()].results = vec![Type::Array];
        let (count, par) = (self.extent(array, axis), Par::new(ParKind::Map, vec![Access::Part(axis)], body));
        let copied =
            self.switch(count, (vec![(0, None)], Some(par)), &Shape::Array(Shape::Any.into()), |builder, par| {
                let inputs = [&[count, array, Port::u32(1)], source].concat();
                Value::Port(par.map_or(array, |par| builder.agent(Op::Par(par.into()), inputs, Type::Array)))
            });
        self.port(&copied, Type::Array)
    }

    /// At a place, or after so many bands of a width.
    pub fn split(&mut self, arguments: &[Value], call: &Call) -> Value {
        let (view, site) = (self.port(&arguments[0], Type::Array), self.lowering.site(call.site));
        self.on_axis(view, &arguments[1], call.rank, call, |builder, axis| {
            let at = match &arguments[2..] {
                [count, width] => {
                    let extent = Value::Port(builder.extent(view, axis));
                    builder.end_of_bands(count, width, extent)
                }
                numbers => numbers[0].clone(),
            };
            // A cut cannot fail, so it has no site.
            let (at, site) = (builder.port(&at, Type::U32), if arguments.len() > 3 { Port::u32(0) } else { site });
            builder.view_agent(ViewOp::Split(axis), vec![view, at, site], &[Type::Array; 2])
        })
    }

    fn end_of_bands(&mut self, count: &Value, width: &Value, extent: Value) -> Value {
        if matches!(width, Value::Port(Port::Number(_, 1))) {
            return self.operate(prim("U32.min"), &[count.clone(), extent]);
        }
        let [count, width, extent] =
            [count.clone(), width.clone(), extent].map(|number| self.operate(prim("U32.to_u64"), &[number]));
        let product = self.operate(prim("U64.mul"), &[count, width]);
        let end = self.operate(prim("U64.min"), &[product, extent]);
        self.operate(prim("U64.to_u32"), &[end])
    }

    pub fn select(&mut self, part: Part, arguments: &[Value], call: &Call) -> Value {
        self.on_part(part, Type::Frozen, arguments, call, |builder, selection, inputs| {
            builder.view_agent(ViewOp::Select(selection), inputs, &[Type::Frozen])
        })
    }

    pub fn with_part(&mut self, part: Part, arguments: &[Value], call: &Call) -> Value {
        let (is_proved, site) = (self.is_proved(call.site), self.lowering.site(call.site));
        self.on_part(part, Type::Array, arguments, call, |builder, selection, inputs| {
            let taken = builder.agent_with(Op::View(ViewOp::Take { selection, is_proved }), inputs, &[Type::Array; 2]);
            let given = builder.apply(&arguments[arguments.len() - 1], &Value::Port(taken[1]));
            let inputs = vec![taken[0], builder.port(&given, Type::Array), site];
            builder.view_agent(ViewOp::PutBack { is_proved }, inputs, &[Type::Array])
        })
    }

    /// Gives `lower` the view and the numbers of a selection, which have been checked.
    fn on_part(
        &mut self,
        part: Part,
        ty: Type,
        arguments: &[Value],
        call: &Call,
        lower: impl Fn(&mut Self, Selection, Vec<Port>) -> Value,
    ) -> Value {
        let view = self.port(&arguments[0], ty);
        if part == Part::Range {
            let numbers = self.ports(&arguments[2..], &[Type::U32; 3]);
            return self.on_axis(view, &arguments[1], call.rank, call, |builder, axis| {
                let (from, step, extent) = (numbers[0], numbers[2], builder.extent(view, axis));
                let count = builder.count_in_range([from, numbers[1], extent], step, call);
                lower(builder, Selection::Range(axis), vec![view, from, count, step])
            });
        }
        match call.rank {
            Some(0) => return self.stop_as(call.site, LAST_AXIS, &[], &call.shape),
            Some(_) => {}
            None => self.expect_rank(view, "U32.is_gt", 1, call, LAST_AXIS),
        }
        let index = self.port(&arguments[2], Type::U32);
        self.on_axis(view, &arguments[1], call.rank.map(|rank| rank + 1), call, |builder, axis| {
            let extent = builder.extent(view, axis);
            let index = builder.check_index(index, extent, call.site);
            lower(builder, Selection::Index(axis), vec![view, index])
        })
    }

    fn count_in_range(&mut self, bounds: [Port; 3], step: Port, call: &Call) -> Port {
        let [from, to, extent] = bounds;
        self.stop_unless_so("U32.is_le", [from, to], call.site, BAD_RANGE, &bounds);
        self.stop_unless_so("U32.is_le", [to, extent], call.site, BAD_RANGE, &bounds);
        let operate = |builder: &mut Self, name, sides: [Port; 2]| {
            builder.agent(Op::Operate(prim(name)), sides.into(), Type::U32)
        };
        let (span, one) = (operate(self, "U32.sub", [to, from]), Port::u32(1));
        if step == one {
            return span;
        }
        self.stop_unless_so("U32.is_ne", [step, Port::u32(0)], call.site, "a range cannot have a step of 0", &[]);
        // Rounded up, with no sum that could wrap.
        let first = operate(self, "U32.min", [span, one]);
        let rest = operate(self, "U32.sub", [span, first]);
        let others = operate(self, "U32.div", [rest, step]);
        operate(self, "U32.add", [others, first])
    }

    fn expect_rank(&mut self, view: Port, comparison: &str, number: u32, call: &Call, message: &str) {
        let rank = self.agent(Op::View(ViewOp::Rank), vec![view], Type::U32);
        self.stop_unless_so(comparison, [rank, Port::u32(number)], call.site, message, &[]);
    }

    /// The call's value, on whichever axis of the view this is.
    pub fn on_axis(
        &mut self,
        view: Port,
        axis: &Value,
        rank: Option<u32>,
        call: &Call,
        lower: impl Fn(&mut Self, Axis) -> Value,
    ) -> Value {
        let axes = 0..u64::from(rank.map_or(MOST_RANK, |rank| rank.min(MOST_RANK)));
        let arm = |builder: &mut Self, number: u64| {
            if !axes.contains(&number) {
                return builder.stop_as(call.site, NO_AXIS, &[], &call.shape);
            }
            if rank.is_none() && number > 0 {
                builder.expect_rank(view, "U32.is_gt", number as u32, call, NO_AXIS);
            }
            lower(builder, Axis(number as u32))
        };
        match self.port(axis, Type::NAT) {
            Port::Number(_, number) => arm(self, number),
            wire => self.switch(wire, (axes.clone().zip(axes.clone()).collect(), axes.end), &call.shape, arm),
        }
    }

    /// The call's value, from a list that has an index for each axis of the view.
    pub fn on_indices(
        &mut self,
        view: Port,
        list: &Value,
        call: &Call,
        lower: impl Fn(&mut Self, &[Port]) -> Value,
    ) -> Value {
        self.on_list(list, Vec::new(), (call.rank, BAD_INDICES), call, &mut |builder, indices| {
            if call.rank.is_none() {
                builder.expect_rank(view, "U32.is_eq", indices.len() as u32, call, BAD_INDICES);
            }
            lower(builder, indices)
        })
    }

    fn on_shape(
        &mut self,
        rank: &Value,
        list: &Value,
        call: &Call,
        lower: impl Fn(&mut Self, &[Port]) -> Value,
    ) -> Value {
        let rank = self.port(rank, Type::NAT);
        let known = if let Port::Number(_, rank) = rank { u32::try_from(rank).ok() } else { None };
        self.on_list(list, Vec::new(), (known, BAD_SHAPE), call, &mut |builder, extents| {
            if known.is_none() {
                let length = Port::Number(Scalar::Nat, extents.len() as u64);
                builder.stop_unless_so("Nat.is_eq", [rank, length], call.site, BAD_SHAPE, &[]);
            }
            lower(builder, extents)
        })
    }

    /// Stops the run unless the numbers that are `found` and those in the list are as many as a tensor may have axes.
    fn on_list(
        &mut self,
        list: &Value,
        mut found: Vec<Port>,
        (length, message): (Option<u32>, &str),
        call: &Call,
        lower: Numbers<'_, 'a, 'program>,
    ) -> Value {
        let count = found.len() as u32;
        let mut arm = |builder: &mut Self, is_empty: bool| {
            if is_empty && count > 0 && length.is_none_or(|length| length == count) {
                return lower(builder, &found);
            }
            if is_empty || count == MOST_RANK || length == Some(count) {
                return builder.stop_as(call.site, message, &[], &call.shape);
            }
            let fields = builder.fields(list, Known::Con.into(), 2);
            found.push(builder.port(&fields[0], Type::U32));
            builder.on_list(&fields[1], found.clone(), (length, message), call, lower)
        };
        match *list {
            Value::Record(..) => arm(self, false),
            Value::Port(port) if port == Port::constructor(Known::Nil.into()) => arm(self, true),
            Value::Port(port) => {
                let which = self.agent(Op::Which, vec![port], Type::ENUM);
                self.switch(which, (vec![(Known::Nil as u64, true)], false), &call.shape, arm)
            }
        }
    }
}
