//! Finds, over the whole program, the views whose last stride is one. Only the others pay for a stride.
//!
//! A view gets another from a column, a stepped range or a transpose, or from a caller. Those are followed through calls and captures. The
//! views that go into a field, a cell or the argument of a closure are not told apart, except by their ranks.

use bend_net::interface::{Export, Type};
use bend_net::{Agent, Axis, Book, DefId, Op, Port, Selection, ViewOp};

/// The views that may come to a place. Each set has a bit for the last axis of each rank.
#[derive(Clone, Copy, Default, PartialEq)]
struct Views {
    all: u8,
    strided: u8,
}

impl Views {
    fn dense(rank: u32) -> Views {
        Views { all: 1 << (rank - 1), strided: 0 }
    }
}

#[derive(Clone, Copy)]
enum Change {
    Same,
    Copied,
    Stepped(Axis),
    Without(Axis),
    Reshaped(u32),
}

impl Change {
    fn of(self, Views { all, strided }: Views) -> Views {
        let strided_if_last = |axis: Axis| strided | (all & 1 << axis.number());
        match self {
            Change::Same => Views { all, strided },
            Change::Copied => Views { all, strided: 0 },
            Change::Stepped(axis) => Views { all, strided: strided_if_last(axis) },
            Change::Without(axis) => Views { all: all >> 1, strided: strided_if_last(axis) >> 1 },
            Change::Reshaped(rank) => Views { strided: u8::from(strided != 0) << (rank - 1), ..Views::dense(rank) },
        }
    }
}

/// The node for all that is not told apart.
const HEAP: usize = 0;

/// A graph with a node for each wire and each result. A node only gains bits, so the work is linear.
pub struct Strides {
    starts: Vec<usize>,
    views: Vec<Views>,
}

struct Graph<'a> {
    book: &'a Book,
    strides: Strides,
    edges: Vec<Vec<(usize, Change)>>,
    pending: Vec<usize>,
}

impl Strides {
    pub fn of(book: &Book) -> Strides {
        let mut starts = vec![HEAP + 1];
        book.defs.iter().for_each(|def| starts.push(starts[starts.len() - 1] + def.wires.len() + def.results.len()));
        let nodes = starts[book.defs.len()];
        let strides = Strides { starts, views: vec![Views::default(); nodes] };
        let mut graph = Graph { book, strides, edges: vec![Vec::new(); nodes], pending: Vec::new() };
        book.finish.inspect(|&finish| graph.expose(finish));
        book.exports.iter().for_each(|export| graph.give(export));
        for id in book.ids() {
            book.def(id).net.visit(&mut |agent, _| graph.agent(id, agent));
            for (index, &port) in book.def(id).net.results.iter().enumerate() {
                graph.flow(id, port, graph.result(id, index), Change::Same);
            }
        }
        while let Some(node) = graph.pending.pop() {
            for index in 0..graph.edges[node].len() {
                let (to, change) = graph.edges[node][index];
                graph.add(to, change.of(graph.strides.views[node]));
            }
        }
        graph.strides
    }

    fn at(&self, id: DefId, view: Port) -> Views {
        view.wire().map_or_else(Views::default, |wire| self.views[self.starts[id.index()] + wire.index()])
    }

    /// Of a view that is known to have this rank.
    pub fn ends_in_unit(&self, id: DefId, view: Port, rank: u32) -> bool {
        self.at(id, view).strided & Views::dense(rank).all == 0
    }

    /// The axis whose stride is one, if the view always has the same rank.
    pub fn unit_axis(&self, id: DefId, view: Port) -> Option<Axis> {
        let Views { all, strided } = self.at(id, view);
        (all.is_power_of_two() && strided == 0).then(|| Axis(all.ilog2()))
    }
}

impl Graph<'_> {
    fn node(&self, id: DefId, wire: usize) -> usize {
        self.strides.starts[id.index()] + wire
    }

    fn result(&self, id: DefId, index: usize) -> usize {
        self.node(id, self.book.def(id).wires.len() + index)
    }

    fn add(&mut self, node: usize, new: Views) {
        let old = self.strides.views[node];
        self.strides.views[node] = Views { all: old.all | new.all, strided: old.strided | new.strided };
        self.pending.extend((self.strides.views[node] != old).then_some(node));
    }

    fn flow(&mut self, id: DefId, from: Port, to: usize, change: Change) {
        if let Some(wire) = from.wire().filter(|_| !self.book.def(id).type_of(from).is_scalar()) {
            let from = self.node(id, wire.index());
            self.edges[from].push((to, change));
        }
    }

    /// For the definition of a closure.
    fn expose(&mut self, code: DefId) {
        let (argument, result) = (self.node(code, self.book.def(code).params - 1), self.result(code, 0));
        self.edges[HEAP].push((argument, Change::Same));
        self.edges[result].push((HEAP, Change::Same));
    }

    /// For the views that a caller gives.
    fn give(&mut self, export: &Export) {
        for (index, param) in export.signature.params.iter().enumerate() {
            let node = if let Type::Tensor(_) = param.ty { self.node(export.def, index) } else { HEAP };
            for Views { all, .. } in
                export.signature.tensors(&param.ty).into_iter().map(|tensor| Views::dense(tensor.rank))
            {
                self.add(node, Views { all, strided: if param.is_strided { all } else { 0 } });
            }
        }
    }

    fn pass(&mut self, id: DefId, arguments: &[Port], callee: DefId) {
        (0..).zip(arguments).for_each(|(param, &port)| self.flow(id, port, self.node(callee, param), Change::Same));
    }

    fn agent(&mut self, id: DefId, agent: &Agent) {
        let (inputs, outputs) = (&agent.inputs, agent.outputs.iter().map(|wire| self.node(id, wire.index())));
        let outputs: Vec<_> = outputs.collect();
        match &agent.op {
            Op::Era | Op::Watch | Op::Which | Op::Fail => {}
            Op::Dup | Op::Cast => self.flow(id, inputs[0], outputs[0], Change::Same),
            &Op::Closure(code) => {
                self.pass(id, inputs, code);
                self.expose(code);
            }
            Op::Switch(switch) => {
                let results = switch.arms().flat_map(|arm| arm.results.iter().zip(&outputs));
                results.for_each(|(&port, &output)| self.flow(id, port, output, Change::Same));
            }
            &Op::View(op) => self.view(id, op, inputs, &outputs),
            // A `par` is followed through its model.
            _ if !agent.callees().is_empty() => {
                for call in agent.branches(self.book) {
                    self.pass(id, call.inputs, call.def);
                    for (index, output) in call.outputs.iter().enumerate() {
                        let (result, output) = (self.result(call.def, index), self.node(id, output.index()));
                        self.edges[result].push((output, Change::Same));
                    }
                }
            }
            Op::Open(_) | Op::Peek(_) => self.through_heap(id, &[], &outputs),
            Op::Make(_) => self.through_heap(id, inputs, &[]),
            Op::Apply | Op::Offload => self.through_heap(id, inputs, &outputs),
            _ => {}
        }
    }

    fn through_heap(&mut self, id: DefId, inputs: &[Port], outputs: &[usize]) {
        inputs.iter().for_each(|&port| self.flow(id, port, HEAP, Change::Same));
        self.edges[HEAP].extend(outputs.iter().map(|&output| (output, Change::Same)));
    }

    fn view(&mut self, id: DefId, op: ViewOp, inputs: &[Port], outputs: &[usize]) {
        let (view, first, last) = (inputs[0], outputs[0], outputs[outputs.len() - 1]);
        match op {
            ViewOp::Extent(_) | ViewOp::Rank | ViewOp::GetFields(..) => {}
            ViewOp::Get(_) | ViewOp::Peek(_) => self.through_heap(id, &[], outputs),
            ViewOp::New | ViewOp::NewTensor(_) => {
                self.through_heap(id, inputs, &[]);
                self.add(first, Views::dense(if let ViewOp::NewTensor(rank) = op { rank } else { 1 }));
            }
            ViewOp::Set(_) | ViewOp::Swap(_) | ViewOp::Leaf | ViewOp::Refill => {
                self.through_heap(id, &inputs[1..], &outputs[1..]);
                self.flow(id, view, first, Change::Same);
            }
            ViewOp::Clone => self.flow(id, view, first, Change::Copied),
            ViewOp::Reshape(rank) => self.flow(id, view, first, Change::Reshaped(rank)),
            ViewOp::Transpose => self.flow(id, view, first, Change::Stepped(Axis(1))),
            ViewOp::Select(selection) | ViewOp::Take { selection, .. } => {
                let change = match selection {
                    Selection::Index(axis) => Change::Without(axis),
                    Selection::Range(_) if inputs[3] == Port::u32(1) => Change::Same,
                    Selection::Range(axis) => Change::Stepped(axis),
                };
                self.flow(id, view, last, change);
                outputs
                    .iter()
                    .filter(|&&whole| whole != last)
                    .for_each(|&whole| self.flow(id, view, whole, Change::Same));
            }
            ViewOp::Join(_) | ViewOp::Rejoin(_) => {
                inputs.iter().for_each(|&side| self.flow(id, side, first, Change::Same));
            }
            _ => outputs.iter().for_each(|&output| self.flow(id, view, output, Change::Same)),
        }
    }
}
