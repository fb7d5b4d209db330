//! A bulk operation becomes one agent, which names its model and the parts from which a back end can make a kernel.

use bend_net::{Bulk, BulkKind, BulkRole, Index, Known, Op, Port, Scalar, Type, ViewOp};

use super::Lowering;
use super::builder::Builder;
use super::value::{Value, cell_type, wire_types};
use crate::builtin::{BulkCall, prim};
use crate::typed::Shape;

impl Builder<'_, '_> {
    pub fn bulk(&mut self, call: &BulkCall) -> Value {
        let signature = self.lowering.program.signature(call.model.def);
        let mut inputs = Vec::new();
        for (argument, shape) in call.model.args.iter().zip(&signature.params) {
            let value = self.expr(argument, shape);
            inputs.extend(self.flatten(&value, shape));
        }
        let (model, shape) = (self.lowering.def_id(call.model.def), self.lowering.result_shape(call.model.def));
        let mut parts = Parts { lowering: self.lowering, call, name: &signature.name };
        let bulk = Bulk { kind: call.kind, model, parts: parts.all() };
        let types: Vec<_> = signature.params.iter().flat_map(wire_types).collect();
        let def = parts.define("bulk", &types, &wire_types(&shape), |builder, params| {
            builder.agent_with(Op::Bulk(Box::new(bulk)), params, &wire_types(&shape))
        });
        self.agent_of_shape(Op::Call(def), inputs, &shape)
    }

    /// A wire of a value, as a number that a cell stores bare.
    fn bare(&mut self, port: Port) -> Port {
        match self.def.type_of(port) {
            Type::ENUM => self.agent(Op::Operate(prim("Enum.number")), vec![port], Type::U32),
            Type::NAT => self.agent(Op::Operate(prim("U64.from_nat")), vec![port], Type::Scalar(Scalar::U64)),
            _ => port,
        }
    }
}

struct Parts<'a, 'program> {
    lowering: &'a mut Lowering<'program>,
    call: &'a BulkCall<'a>,
    name: &'a str,
}

impl Parts<'_, '_> {
    fn all(&mut self) -> Vec<bend_net::DefId> {
        let (roles, element) = (self.call.kind.roles(), self.element());
        let part = |role: &BulkRole| match role {
            BulkRole::Element => element,
            BulkRole::Strip => self.strip(element),
            BulkRole::Combine => self.combine(),
            BulkRole::Pack => self.pack(),
        };
        roles.iter().map(part).collect()
    }

    fn define(
        &mut self,
        role: &str,
        params: &[Type],
        results: &[Type],
        body: impl FnOnce(&mut Builder, Vec<Port>) -> Vec<Port>,
    ) -> bend_net::DefId {
        let id = self.lowering.define(format!("{}${role}", self.name), params, body);
        self.lowering.book.defs[id.index()].results = results.to_vec();
        id
    }

    fn element(&mut self) -> bend_net::DefId {
        let (kind, function) = (self.call.kind, self.call.element);
        let signature = self.lowering.program.signature(function);
        let (env, cell) = (&signature.params[0], kind.reads_cells().then(|| cell_type(&signature.params[2])));
        let params: Vec<_> = [Type::U32].into_iter().chain(cell).chain(wire_types(env)).collect();
        let results = match &signature.result {
            Shape::Record(_, pair) if kind.deposits() => vec![Type::U32, cell_type(&pair[1])],
            _ if kind.deposits() => vec![Type::U32, Type::Any],
            cell if matches!(kind, BulkKind::Tabulate | BulkKind::Update) => vec![cell_type(cell)],
            value => wire_types(value),
        };
        self.define("element", &params, &results, |builder, params| {
            let mut params = params.into_iter();
            let index = params.next();
            let cell = cell.and_then(|_| params.next()).unwrap_or(Port::constructor(Known::Unit.into()));
            let env = builder.assemble(env, &mut params);
            let value = builder
                .call(function, [env].into_iter().chain(index.into_iter().chain([cell]).map(Value::Port)).collect());
            let cells = match kind {
                BulkKind::Histogram | BulkKind::Scatter => builder.fields(&value, Known::Tuple.into(), 2),
                BulkKind::Tabulate | BulkKind::Update => vec![value],
                _ => return builder.flatten(&value, &signature.result),
            };
            cells.iter().zip(&results).map(|(cell, &ty)| builder.port(cell, ty)).collect()
        })
    }

    /// It has the form of a counted loop, so the emitter finds the stretches in which no index wraps.
    fn strip(&mut self, element: bend_net::DefId) -> bend_net::DefId {
        let kind = self.call.kind;
        let def = &self.lowering.book.defs[element.index()];
        let value = def.results.clone();
        let (cell, env) = def.wires[1..def.params].split_at(usize::from(kind.reads_cells()));
        let cell = cell.first().copied();
        let source = cell.filter(|_| kind != BulkKind::Update).map(|_| Type::Frozen);
        let arrays = vec![Type::Array; value.len()];
        let params = [&[Type::NAT, Type::U32, Type::U32], source.as_slice(), &arrays, env].concat();
        let itself = bend_net::DefId(self.lowering.book.defs.len() as u32);
        self.define("strip", &params, &arrays, |builder, params| {
            let (&[left, index, place], views) = (&params[..3], &params[3..]) else { unreachable!("it has three") };
            let (source, rest) = views.split_at(source.iter().len());
            let (outs, env) = rest.split_at(arrays.len());
            let iterate = |builder: &mut Builder| {
                let read = source.first().map_or([outs[0], place], |&cells| [cells, index]);
                let cell = cell.map(|ty| builder.agent(Op::View(ViewOp::Get(Index::Exact)), read.to_vec(), ty));
                let value = builder.agent_with(Op::Call(element), [&[index], cell.as_slice(), env].concat(), &value);
                let step =
                    [("Nat.pred", left, Type::NAT), ("U32.inc", index, Type::U32), ("U32.inc", place, Type::U32)];
                let mut next =
                    step.map(|(name, port, ty)| builder.agent(Op::Operate(prim(name)), vec![port], ty)).to_vec();
                next.extend(source);
                for (&out, wire) in outs.iter().zip(value) {
                    let is_result = matches!(kind, BulkKind::Tabulate | BulkKind::Update);
                    let inputs = vec![out, place, if is_result { wire } else { builder.bare(wire) }];
                    next.push(builder.agent(Op::View(ViewOp::Set(Index::Exact)), inputs, Type::Array));
                }
                next.extend(env);
                builder.agent_with(Op::Call(itself), next, &arrays)
            };
            let switch = bend_net::Switch {
                cases: vec![(0, bend_net::Net { agents: Vec::new(), results: outs.to_vec() })],
                default: builder.arm(iterate),
            };
            builder.agent_with(Op::Switch(Box::new(switch)), vec![left], &arrays)
        })
    }

    fn combine(&mut self) -> bend_net::DefId {
        let function = self.call.combine.expect("Base shows the operator of each operation that has one");
        let shape = &self.lowering.program.signature(function).result;
        let value = wire_types(shape);
        self.define("combine", &value.repeat(2), &value, |builder, params| {
            let params = &mut params.into_iter();
            let sides = vec![builder.assemble(shape, params), builder.assemble(shape, params)];
            let combined = builder.call(function, sides);
            builder.flatten(&combined, shape)
        })
    }

    fn pack(&mut self) -> bend_net::DefId {
        let shape = &self.lowering.program.signature(self.call.element).result;
        self.define("pack", &wire_types(shape), &[cell_type(shape)], |builder, params| {
            let value = builder.assemble(shape, &mut params.into_iter());
            vec![builder.port(&value, cell_type(shape))]
        })
    }
}
