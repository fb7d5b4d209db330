//! Finds, over the whole program, the views whose extents are the same numbers in every run.

use super::roots::Roots;
use crate::{Access, Agent, Axis, Book, DefId, MOST_RANK, Op, ParKind, Port, Selection, ViewOp, Wire};

/// That of each axis, unless it varies.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Extents([Option<u32>; MOST_RANK]);

impl Extents {
    fn of(extents: impl IntoIterator<Item = Option<u32>>) -> Extents {
        (0..).zip(extents).fold(Extents([Some(1); MOST_RANK]), |all, (axis, extent)| all.with(Axis(axis), extent))
    }

    pub fn along(self, axis: Axis) -> Option<u32> {
        self.0[axis.number() as usize]
    }

    fn with(mut self, axis: Axis, extent: Option<u32>) -> Extents {
        self.0[axis.number() as usize] = extent.filter(|&extent| extent > 0);
        self
    }
}

/// How one view's extents follow from another's.
#[derive(Clone, Copy)]
enum Change {
    Same,
    Half,
    Before(Axis, Option<u32>),
    After(Axis, Option<u32>),
    Without(Axis),
    Transposed,
}

impl Change {
    fn of(self, from: Extents) -> Extents {
        match self {
            Change::Same => from,
            Change::Half => from.with(Axis::FIRST, from.along(Axis::FIRST).map(|length| length / 2)),
            Change::Before(axis, at) => from.with(axis, at),
            Change::After(axis, at) => {
                from.with(axis, from.along(axis).zip(at).and_then(|(all, at)| all.checked_sub(at)))
            }
            Change::Without(axis) => {
                Extents::of((0..).zip(from.0).filter(|&(number, _)| number != axis.number()).map(|(_, extent)| extent))
            }
            Change::Transposed => Extents::of([from.0[1], from.0[0]]),
        }
    }
}

/// A graph with a node for each wire and each result. A node changes at most once for each axis, so the work is linear.
pub struct Literals {
    starts: Vec<usize>,
    /// Missing while no view is known to come there.
    extents: Vec<Option<Extents>>,
    edges: Vec<Vec<(usize, Change)>>,
    pending: Vec<usize>,
}

fn literal(port: Port) -> Option<u32> {
    port.bits().and_then(|bits| bits.try_into().ok())
}

impl Literals {
    /// `roots` has those of each definition that is reached.
    pub fn of(book: &Book, roots: &[Option<Roots>]) -> Literals {
        let mut starts = vec![0];
        book.defs.iter().for_each(|def| starts.push(starts[starts.len() - 1] + def.wires.len() + def.results.len()));
        let nodes = starts[book.defs.len()];
        let mut this =
            Literals { starts, extents: vec![None; nodes], edges: vec![Vec::new(); nodes], pending: Vec::new() };
        book.roots().for_each(|root| this.expose(book, root));
        for (id, roots) in book.ids().zip(roots).filter_map(|(id, roots)| Some((id, roots.as_ref()?))) {
            let def = book.def(id);
            def.net.visit(&mut |agent, _| this.agent(book, id, roots, agent));
            for (index, &port) in def.net.results.iter().enumerate() {
                this.flow(book, id, port, this.result(book, id, index), Change::Same);
            }
        }
        while let Some(node) = this.pending.pop() {
            for index in 0..this.edges[node].len() {
                let (to, change) = this.edges[node][index];
                this.meet(to, change.of(this.extents[node].unwrap_or_default()));
            }
        }
        this
    }

    pub fn extents(&self, id: DefId, view: Port) -> Extents {
        let end = self.starts.get(id.index() + 1);
        let node = end.zip(view.wire()).map(|(&end, wire)| (self.node(id, wire), end)).filter(|(node, end)| node < end);
        node.and_then(|(node, _)| self.extents[node]).unwrap_or_default()
    }

    fn node(&self, id: DefId, wire: Wire) -> usize {
        self.starts[id.index()] + wire.index()
    }

    fn result(&self, book: &Book, id: DefId, index: usize) -> usize {
        self.starts[id.index()] + book.def(id).wires.len() + index
    }

    fn meet(&mut self, node: usize, new: Extents) {
        let both =
            |old: Extents| Extents(std::array::from_fn(|axis| old.0[axis].filter(|_| old.0[axis] == new.0[axis])));
        let met = Some(self.extents[node].map_or(new, both));
        if std::mem::replace(&mut self.extents[node], met) != met {
            self.pending.push(node);
        }
    }

    fn flow(&mut self, book: &Book, id: DefId, from: Port, to: usize, change: Change) {
        if let Some(wire) = from.wire().filter(|_| !book.def(id).type_of(from).is_scalar()) {
            let from = self.node(id, wire);
            self.edges[from].push((to, change));
        }
    }

    /// For a definition whose arguments are not followed.
    fn expose(&mut self, book: &Book, id: DefId) {
        book.def(id).param_wires().for_each(|param| self.meet(self.node(id, param), Extents::default()));
    }

    fn agent(&mut self, book: &Book, id: DefId, roots: &Roots, agent: &Agent) {
        let inputs = &agent.inputs;
        let mut from_results = Vec::new();
        for call in agent.branches(book) {
            for (&port, param) in call.inputs.iter().zip(book.def(call.def).param_wires()) {
                self.flow(book, id, port, self.node(call.def, param), Change::Same);
            }
            from_results.extend((0..call.outputs.len()).map(|index| self.result(book, call.def, index)));
        }
        match &agent.op {
            &Op::Closure(code) => self.expose(book, code),
            Op::Par(_) => self.enter_par(book, id, agent),
            _ => {}
        }
        for (index, &output) in agent.outputs.iter().enumerate() {
            let Some(root) = roots.of_port(Port::Wire(output)) else { continue };
            let node = self.node(id, output);
            match &agent.op {
                _ if book.def(id).wires[output.index()].is_scalar() => {}
                _ if root != output => self.flow(book, id, Port::Wire(root), node, Change::Same),
                Op::Call(_) | Op::Fork(_) => self.edges[from_results[index]].push((node, Change::Same)),
                Op::Switch(switch) => {
                    switch.arms().for_each(|arm| self.flow(book, id, arm.results[index], node, Change::Same));
                }
                Op::View(ViewOp::Clone) => self.flow(book, id, inputs[0], node, Change::Same),
                Op::View(ViewOp::Halves) => self.flow(book, id, inputs[0], node, Change::Half),
                Op::View(ViewOp::Transpose) => self.flow(book, id, inputs[0], node, Change::Transposed),
                &Op::View(ViewOp::Select(selection) | ViewOp::Take { selection, .. }) => {
                    let change = match selection {
                        Selection::Index(axis) => Change::Without(axis),
                        Selection::Range(axis) => Change::Before(axis, literal(inputs[2])),
                    };
                    self.flow(book, id, inputs[0], node, change);
                }
                &Op::View(ViewOp::Split(axis)) => {
                    let change = [Change::Before, Change::After][index](axis, literal(inputs[1]));
                    self.flow(book, id, inputs[0], node, change);
                }
                _ => self.meet(node, made(agent, output)),
            }
        }
    }

    fn enter_par(&mut self, book: &Book, id: DefId, agent: &Agent) {
        let Some(par) = agent.par() else { return };
        par.parts().skip(1).for_each(|part| self.expose(book, part));
        let params: Vec<_> = book.def(par.body).param_wires().map(|wire| self.node(par.body, wire)).collect();
        let (inputs, params) = (par.split_inputs(&agent.inputs), par.split_params(book, &params));
        for ((&access, view), params) in par.views.iter().zip(inputs.views).zip(params.views) {
            match access {
                Access::Part(axis) | Access::Ragged(axis) => {
                    self.flow(book, id, view[0], params[0], Change::Before(axis, literal(view[1])))
                }
                Access::Share(axis) => self.flow(book, id, view[0], params[0], Change::Before(axis, None)),
                _ => params.iter().for_each(|&cell| self.meet(cell, Extents::default())),
            }
        }
        inputs.env.iter().zip(params.env).for_each(|(&port, &param)| self.flow(book, id, port, param, Change::Same));
    }
}

/// Of an output that does not come from another view.
fn made(agent: &Agent, output: Wire) -> Extents {
    let number = |index: usize| literal(agent.inputs[index]);
    match &agent.op {
        Op::View(ViewOp::New) => Extents::of([number(0).and_then(|depth| 1u32.checked_shl(depth))]),
        &Op::View(ViewOp::NewTensor(rank)) => Extents::of((0..rank as usize).map(number)),
        &Op::View(ViewOp::Reshape(rank)) => Extents::of((1..=rank as usize).map(number)),
        Op::Par(par) if par.kind == ParKind::Segments => {
            let length = par.split_inputs(&agent.inputs).own.and_then(literal).filter(|&length| length > 0);
            Extents::of([number(0).zip(length).map(|(count, length)| count.div_ceil(length))])
        }
        Op::Par(par) if par.slices(&agent.outputs).contains(&output) => Extents::of([number(0)]),
        _ => Extents::default(),
    }
}
