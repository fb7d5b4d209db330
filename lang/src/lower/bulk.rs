//! A bulk operation becomes one `par` agent. Its model in Base is only for proofs, and is not lowered.

use bend_net::{Access, Axis, Cell, DefId, Known, Op, Par, ParKind, Port, Type, ViewOp};

use super::Lowering;
use super::builder::Builder;
use super::value::{Value, cell_type, wire_types};
use crate::builtin::{BulkCall, BulkKind, prim};
use crate::typed::{Shape, Site};

impl Builder<'_, '_> {
    pub fn bulk(&mut self, call: &BulkCall) -> Value {
        use BulkKind::{Histogram, Reduce, ReduceRange, ReduceSegments, Scan, ScanInPlace, Scatter, Tabulate, Update};
        let signature = self.lowering.program.signature(call.model.def);
        let mut operands = Vec::new();
        for (argument, shape) in call.model.args.iter().zip(&signature.params) {
            let value = self.expr(argument, shape);
            operands.extend(self.flatten(&value, shape));
        }
        let par = Parts { lowering: self.lowering, call, name: &signature.name }.par();
        let (outputs, site) = (par.output_types(&self.lowering.book), call.model.site);
        let fire = |builder: &mut Self, inputs| builder.agent_with(Op::Par(Box::new(par)), inputs, &outputs);
        let results = match call.kind {
            Tabulate => fire(self, operands),
            // The first index goes with the environment.
            ReduceRange => fire(self, [&[operands[1], operands[0]], &operands[2..]].concat()),
            Update | Reduce | ReduceSegments | Scan | ScanInPlace => {
                if call.kind == ReduceSegments {
                    self.expect_some(operands[1], site, "a segment needs at least one cell");
                }
                operands[0] = self.without_aliases(operands[0]);
                let count = self.extent(operands[0], Axis::FIRST);
                if call.kind == Reduce {
                    self.expect_some(count, site, "a reduction needs at least one cell");
                }
                fire(self, [vec![count], operands].concat())
            }
            Histogram | Scatter => {
                let (target, count) = (operands[0], operands[1]);
                // The body checks each place, by a length that goes with the environment.
                let length = self.extent(target, Axis::FIRST);
                fire(self, [&[count, target, length], &operands[2..]].concat())
            }
        };
        self.assemble(&signature.result, &mut results.into_iter())
    }

    fn expect_some(&mut self, count: Port, site: Site, reason: &str) {
        self.stop_unless_so("U32.is_ne", [count, Port::u32(0)], site, reason, &[]);
    }

    /// The model splits an array that it rewrites, which parts that from any other handle.
    fn without_aliases(&mut self, view: Port) -> Port {
        if !self.lowering.book.aliases_arrays || self.def.type_of(view) != Type::Array {
            return view;
        }
        let frozen = self.agent(Op::View(ViewOp::Freeze), vec![view], Type::Frozen);
        self.agent(Op::View(ViewOp::EndLoan), vec![frozen], Type::Array)
    }

    fn cell_wires(&mut self, value: &Value, cell: Cell, shape: &Shape) -> Vec<Port> {
        match cell {
            Cell::Wire(ty) => vec![self.port(value, ty)],
            Cell::Record(_) => self.flatten(value, shape),
        }
    }

    fn cell_value(&mut self, cell: Cell, shape: &Shape, wires: &[Port]) -> Value {
        match cell {
            Cell::Wire(_) => self.out_of_cell(wires[0], shape),
            Cell::Record(_) => self.assemble(shape, &mut wires.iter().copied()),
        }
    }
}

struct Parts<'a, 'program> {
    lowering: &'a mut Lowering<'program>,
    call: &'a BulkCall<'a>,
    name: &'a str,
}

impl Parts<'_, '_> {
    fn cell(&mut self, shape: &Shape) -> Cell {
        self.lowering.layout(shape).map_or(Cell::Wire(cell_type(shape)), Cell::Record)
    }

    fn par(&mut self) -> Par {
        let signature = self.lowering.program.signature(self.call.element);
        let kind = match self.call.kind {
            BulkKind::Tabulate | BulkKind::Update => ParKind::Map,
            BulkKind::Reduce | BulkKind::ReduceRange => ParKind::Reduce,
            BulkKind::ReduceSegments => ParKind::Segments,
            BulkKind::Scan | BulkKind::ScanInPlace => ParKind::Scan,
            BulkKind::Histogram => ParKind::Histogram,
            BulkKind::Scatter => ParKind::Scatter,
        };
        let value = match &signature.result {
            Shape::Record(_, pair) if kind.deposits() => &pair[1],
            _ if kind.deposits() => &Shape::Any,
            value => value,
        };
        let view = match self.call.kind {
            BulkKind::Tabulate => Some(Access::Write(self.cell(value))),
            BulkKind::Update | BulkKind::ScanInPlace => Some(Access::Update(self.cell(value))),
            BulkKind::Reduce | BulkKind::ReduceSegments | BulkKind::Scan => {
                Some(Access::Read(self.cell(&signature.params[2])))
            }
            BulkKind::ReduceRange | BulkKind::Histogram | BulkKind::Scatter => None,
        };
        let cell = (!kind.takes_any_views()).then(|| self.cell(value));
        // Of what the body gives, unless that is a value on its own wires.
        let given = if kind == ParKind::Map { view.and_then(Access::cell) } else { cell.filter(|_| kind.deposits()) };
        let body = self.body(view, given, value, kind.deposits());
        let combine = self.call.combine.map(|function| self.combine(function, value, given));
        let pack = cell.filter(|_| given.is_none()).map(|cell| self.pack(value, cell));
        Par { combine, pack, cell, ..Par::new(kind, Vec::from_iter(view), body) }
    }

    fn define(
        &mut self,
        role: &str,
        params: &[Type],
        results: &[Type],
        body: impl FnOnce(&mut Builder, Vec<Port>) -> Vec<Port>,
    ) -> DefId {
        let id = self.lowering.define(format!("{}${role}", self.name), params, body);
        self.lowering.book.defs[id.index()].results = results.to_vec();
        id
    }

    fn body(&mut self, view: Option<Access>, given: Option<Cell>, shape: &Shape, deposits: bool) -> DefId {
        let (function, book) = (self.call.element, &self.lowering.book);
        let signature = self.lowering.program.signature(function);
        let passed = view.map(|view| view.passes(book)).unwrap_or_default();
        let first = (self.call.kind == BulkKind::ReduceRange || deposits).then_some(Type::U32);
        let site = self.call.model.site;
        let params = [&[Type::U32], &passed[..], first.as_slice(), &wire_types(&signature.params[0])].concat();
        let mut results = Vec::from_iter(deposits.then_some(Type::U32));
        results.extend(given.map_or_else(|| wire_types(&signature.result), |cell| cell.wires(book)));
        self.define("body", &params, &results, |builder, params| {
            let (mut index, (wires, env)) = (params[0], params[1..].split_at(passed.len()));
            let env = &mut env.iter().copied();
            // The first index of a range, or the length of a target.
            let own = first.and_then(|_| env.next());
            if let Some(first) = own.filter(|_| !deposits) {
                index = builder.agent(Op::Operate(prim("U32.add")), vec![first, index], Type::U32);
            }
            let cell = match view {
                Some(Access::Read(cell) | Access::Update(cell)) => {
                    builder.cell_value(cell, &signature.params[2], wires)
                }
                _ => Value::Port(Port::constructor(Known::Unit.into())),
            };
            let env = builder.assemble(&signature.params[0], env);
            let value = builder.call(function, vec![env, Value::Port(index), cell]);
            match given {
                Some(cell) if deposits && let Some(length) = own => {
                    let pair = builder.fields(&value, Known::Tuple.into(), 2);
                    let place = builder.port(&pair[0], Type::U32);
                    [vec![builder.check_index(place, length, site)], builder.cell_wires(&pair[1], cell, shape)].concat()
                }
                Some(cell) => builder.cell_wires(&value, cell, shape),
                None => builder.flatten(&value, &signature.result),
            }
        })
    }

    /// Of two cells if that is what the body gives, and else of two values.
    fn combine(&mut self, function: crate::typed::DefId, shape: &Shape, cell: Option<Cell>) -> DefId {
        let types = cell.map_or_else(|| wire_types(shape), |cell| cell.wires(&self.lowering.book));
        self.define("combine", &types.repeat(2), &types, |builder, params| {
            let side = |wires: &[Port]| match cell {
                Some(cell) => builder.cell_value(cell, shape, wires),
                None => builder.assemble(shape, &mut wires.iter().copied()),
            };
            let sides = params.chunks(types.len()).map(side).collect();
            let combined = builder.call(function, sides);
            match cell {
                Some(cell) => builder.cell_wires(&combined, cell, shape),
                None => builder.flatten(&combined, shape),
            }
        })
    }

    fn pack(&mut self, shape: &Shape, cell: Cell) -> DefId {
        self.define("pack", &wire_types(shape), &cell.wires(&self.lowering.book), |builder, params| {
            let value = builder.assemble(shape, &mut params.into_iter());
            builder.cell_wires(&value, cell, shape)
        })
    }
}
