//! Finds the results that are a parameter's view again, as most are: a loop writes cells, and a fork joins what it split.
//!
//! Only the owner may differ, since a split takes a view out of its box.

use rustc_hash::FxHashMap;

use bend_net::{Agent, Axis, Book, Calls, DefId, Net, Op, Port, Type, ViewOp, Wire};

/// Which cells a wire's view names.
#[derive(Clone, Copy, PartialEq)]
enum Cells {
    /// No run is known to get this far, so any claim holds.
    Unreached,
    Parameter(Wire),
    /// A side of the split whose first output is this wire.
    Lower(Wire),
    Upper(Wire),
    Unknown,
}

impl Cells {
    fn or(self, other: Cells) -> Cells {
        match (self, other) {
            (Cells::Unreached, cells) | (cells, Cells::Unreached) => cells,
            _ if self == other => self,
            _ => Cells::Unknown,
        }
    }
}

/// For each result of each definition, the parameter that it hands back.
pub fn find(book: &Book) -> Vec<Vec<Option<Wire>>> {
    let mut claims: Vec<_> = book.defs.iter().map(|def| vec![Cells::Unknown; def.results.len()]).collect();
    // A split copies a view that has another handle.
    let has_one_handle = !book.aliases_arrays && !book.checks_facts;
    for id in Calls::new(book).callees_first(book.ids()) {
        if has_one_handle && book.def(id).results.contains(&Type::Array) {
            settle(book, id, &mut claims);
        }
    }
    let parameter = |cells| if let Cells::Parameter(wire) = cells { Some(wire) } else { None };
    claims.into_iter().map(|results| results.into_iter().map(parameter).collect()).collect()
}

/// Weakens what is claimed of a definition, until its own calls bear that out.
fn settle(book: &Book, id: DefId, claims: &mut [Vec<Cells>]) {
    let def = book.def(id);
    let at_first = |&ty| if ty == Type::Array { Cells::Unreached } else { Cells::Unknown };
    claims[id.index()] = def.results.iter().map(at_first).collect();
    loop {
        let arrays = def.param_wires().filter(|param| def.wires[param.index()] == Type::Array);
        let wires = arrays.map(|param| (param, Cells::Parameter(param))).collect();
        let found = Tracer { book, claims, wires, splits: FxHashMap::default() }.net(&def.net);
        let weaker: Vec<_> = claims[id.index()].iter().zip(found).map(|(claim, found)| claim.or(found)).collect();
        if weaker == claims[id.index()] {
            return;
        }
        claims[id.index()] = weaker;
    }
}

struct Tracer<'a> {
    book: &'a Book,
    claims: &'a [Vec<Cells>],
    wires: FxHashMap<Wire, Cells>,
    /// What each split took apart, by its first output.
    splits: FxHashMap<Wire, (Axis, Cells)>,
}

impl Tracer<'_> {
    fn of(&self, port: Port) -> Cells {
        port.wire().and_then(|wire| self.wires.get(&wire)).copied().unwrap_or(Cells::Unknown)
    }

    fn net(&mut self, net: &Net) -> Vec<Cells> {
        for agent in &net.agents {
            let outputs = self.agent(agent);
            self.wires.extend(agent.outputs.iter().copied().zip(outputs));
        }
        net.results.iter().map(|&port| self.of(port)).collect()
    }

    /// The cells of as many of the outputs as anything is known of.
    fn agent(&mut self, agent: &Agent) -> Vec<Cells> {
        let unreached = || vec![Cells::Unreached; agent.outputs.len()];
        match &agent.op {
            Op::View(ViewOp::Set(_) | ViewOp::SetFields(..) | ViewOp::Swap(_)) => vec![self.of(agent.inputs[0])],
            Op::View(ViewOp::Halves) => self.split(agent, Axis::Halves),
            &Op::View(ViewOp::Split(axis)) => self.split(agent, axis),
            &Op::View(ViewOp::Join(axis) | ViewOp::Rejoin(axis)) => vec![self.join(agent, axis)],
            Op::Call(_) | Op::Fork(_) => {
                let mut outputs = Vec::new();
                for call in agent.branches(self.book) {
                    outputs.extend(self.claims[call.def.index()].iter().map(|&claim| match claim {
                        Cells::Parameter(param) => self.of(call.inputs[param.index()]),
                        Cells::Unreached => claim,
                        _ => Cells::Unknown,
                    }));
                }
                outputs
            }
            Op::Switch(switch) => switch.arms().fold(unreached(), |others, arm| {
                others.into_iter().zip(self.net(arm)).map(|(others, cells)| others.or(cells)).collect()
            }),
            Op::Fail => unreached(),
            _ => Vec::new(),
        }
    }

    fn split(&mut self, agent: &Agent, axis: Axis) -> Vec<Cells> {
        let name = agent.outputs[0];
        self.splits.insert(name, (axis, self.of(agent.inputs[0])));
        vec![Cells::Lower(name), Cells::Upper(name)]
    }

    fn join(&self, agent: &Agent, axis: Axis) -> Cells {
        match (self.of(agent.inputs[0]), self.of(agent.inputs[1])) {
            (Cells::Unreached, _) | (_, Cells::Unreached) => Cells::Unreached,
            (Cells::Lower(a), Cells::Upper(b)) if a == b && self.splits[&a].0 == axis => self.splits[&a].1,
            _ => Cells::Unknown,
        }
    }
}
