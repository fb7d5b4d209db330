//! Makes a Book linear: a DUP for each further use of a wire, and an ERA as soon as one is no longer needed.
//!
//! Erasing early is more than thrift. A thaw copies if a reader is alive, so a reader must not linger.

use crate::{Agent, Book, DefId, Net, Op, Port, Type, Wire};

pub fn add_dups_and_erasers(book: &mut Book) {
    book.ids().for_each(|id| make_linear(book, id));
}

pub fn make_linear(book: &mut Book, id: DefId) {
    let mut net = std::mem::take(&mut book.defs[id.index()].net);
    let def = book.def(id);
    let mut sharer = Sharer { book, wires: def.wires.clone(), needed: vec![false; def.wires.len()], found: vec![] };
    // The caller needs these after the last agent.
    def.borrowed.iter().for_each(|wire| sharer.needed[wire.index()] = true);
    // A borrowed field has no consumer, and its holder outlives its uses.
    net.visit(&mut |agent, _| {
        let fields = agent.outputs.iter().filter(|wire| agent.peeks() && def.wires[wire.index()] == Type::Any);
        fields.for_each(|wire| sharer.needed[wire.index()] = true);
    });
    sharer.net(&mut net);
    net.agents.splice(..0, def.param_wires().filter(|wire| !sharer.needed[wire.index()]).map(eraser));
    let wires = sharer.wires;
    let def = &mut book.defs[id.index()];
    (def.net, def.wires) = (net, wires);
}

fn eraser(wire: Wire) -> Agent {
    Agent::new(Op::Era, vec![Port::Wire(wire)], vec![])
}

/// Walks a definition from its results to its parameters.
struct Sharer<'a> {
    book: &'a Book,
    wires: Vec<Type>,
    /// Whether something later in the definition uses each wire.
    needed: Vec<bool>,
    /// The wires that have become needed, in order.
    found: Vec<Wire>,
}

impl Sharer<'_> {
    /// Marks a wire as needed, and says whether this is its last use.
    fn need(&mut self, wire: Wire) -> bool {
        let is_last = !std::mem::replace(&mut self.needed[wire.index()], true);
        if is_last {
            self.found.push(wire);
        }
        is_last
    }

    /// Gives the port a wire of its own, and answers the DUP if that takes one.
    fn consume(&mut self, port: &mut Port) -> Option<Agent> {
        let wire = port.wire().filter(|&wire| !self.need(wire))?;
        let copy = Wire(self.wires.len() as u32);
        self.wires.push(self.wires[wire.index()]);
        *port = Port::Wire(copy);
        Some(Agent::new(Op::Dup, vec![Port::Wire(wire)], vec![copy]))
    }

    fn net(&mut self, net: &mut Net) {
        let mut backwards: Vec<_> = net.results.iter_mut().rev().filter_map(|port| self.consume(port)).collect();
        for mut agent in std::mem::take(&mut net.agents).into_iter().rev() {
            for &wire in &agent.outputs {
                if !std::mem::take(&mut self.needed[wire.index()]) {
                    backwards.push(eraser(wire));
                }
            }
            if let Op::Switch(switch) = &mut agent.op {
                self.arms(switch.arms_mut().collect());
            }
            let reads = agent.reads(self.book);
            let read = agent.inputs.iter().zip(&reads).filter_map(|(port, &is_read)| port.wire().filter(|_| is_read));
            backwards.extend(read.filter(|&wire| self.need(wire)).map(eraser));
            let consumed = agent.inputs.iter_mut().zip(reads).rev().filter(|(_, is_read)| !is_read);
            let dups: Vec<_> = consumed.filter_map(|(port, _)| self.consume(port)).collect();
            backwards.push(agent);
            backwards.extend(dups);
        }
        backwards.reverse();
        net.agents = backwards;
    }

    /// An arm starts by erasing the wires that only its siblings use.
    fn arms(&mut self, mut arms: Vec<&mut Net>) {
        let mut uses = Vec::new();
        for arm in &mut arms {
            let start = self.found.len();
            self.net(arm);
            let mut outer = self.found.split_off(start);
            outer.retain(|wire| std::mem::take(&mut self.needed[wire.index()]));
            outer.sort();
            uses.push(outer);
        }
        let all: Vec<_> = uses.iter().flatten().copied().filter(|&wire| self.need(wire)).collect();
        for (arm, used) in arms.into_iter().zip(uses) {
            arm.agents.splice(..0, all.iter().copied().filter(|wire| used.binary_search(wire).is_err()).map(eraser));
        }
    }
}
