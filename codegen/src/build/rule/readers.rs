//! The frozen views of one definition that need no count, because another keeps their cells for as long as they are used.

use bend_net::{Agent, Book, Def, Net, Op, Port, Type, ViewOp, Wire};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Readers {
    /// The outputs of the `freeze` agents whose loans end, on every path, in a `reclaim`.
    pub loans: FxHashSet<Wire>,
    /// Copies, and parts of them, that are only read and then erased.
    pub uncounted: FxHashSet<Wire>,
}

impl Readers {
    pub fn of(book: &Book, def: &Def) -> Readers {
        let mut counted = FxHashSet::default();
        // A copy that must be counted after all leaves those made from it to depend on it alone.
        loop {
            let before = counted.len();
            let mut walk = Walk { book, def, counted, copies: FxHashMap::default(), loans: FxHashSet::default() };
            walk.net(&def.net, &mut FxHashSet::default());
            if walk.counted.len() == before {
                walk.loans.retain(|_| !(book.aliases_arrays || book.checks_facts));
                return Readers { loans: walk.loans, uncounted: walk.copies.into_keys().collect() };
            }
            counted = walk.counted;
        }
    }
}

#[derive(Clone, Copy)]
struct Copy {
    /// The output of its DUP.
    first: Wire,
    keeper: Wire,
}

struct Walk<'a> {
    book: &'a Book,
    def: &'a Def,
    /// The outputs of the DUPs that are known to need a count.
    counted: FxHashSet<Wire>,
    copies: FxHashMap<Wire, Copy>,
    loans: FxHashSet<Wire>,
}

impl Walk<'_> {
    fn frozen(&self, port: Port) -> Option<Wire> {
        port.wire().filter(|_| self.def.type_of(port) == Type::Frozen)
    }

    fn net(&mut self, net: &Net, consumed: &mut FxHashSet<Wire>) {
        net.agents.iter().for_each(|agent| self.agent(agent, consumed));
        net.results.iter().for_each(|&port| self.consume(port, None, consumed));
    }

    fn consume(&mut self, port: Port, op: Option<&Op>, consumed: &mut FxHashSet<Wire>) {
        let Some(wire) = self.frozen(port) else { return };
        consumed.insert(wire);
        if op != Some(&Op::View(ViewOp::Reclaim)) {
            self.loans.remove(&wire);
        }
        if !matches!(op, Some(Op::Era | Op::View(ViewOp::Select(_) | ViewOp::Transpose))) {
            self.counted.extend(self.copies.get(&wire).map(|copy| copy.first));
        }
    }

    fn agent(&mut self, agent: &Agent, consumed: &mut FxHashSet<Wire>) {
        if agent.inputs.iter().any(|&port| self.frozen(port).is_some()) {
            for (&port, _) in agent.inputs.iter().zip(agent.reads(self.book)).filter(|(_, is_read)| !is_read) {
                self.consume(port, Some(&agent.op), consumed);
            }
            let used = agent.inputs.iter().filter_map(|port| self.copies.get(&port.wire()?));
            let orphans = used.filter(|copy| agent.op != Op::Era && consumed.contains(&copy.keeper));
            self.counted.extend(orphans.map(|copy| copy.first));
        }
        let input = agent.inputs.first().and_then(|&port| self.frozen(port));
        match (&agent.op, input, input.and_then(|wire| self.copies.get(&wire).copied())) {
            (Op::Dup, Some(wire), copy) if !self.counted.contains(&agent.outputs[0]) => {
                let keeper = copy.map_or(wire, |copy| copy.keeper);
                self.copies.insert(agent.outputs[0], Copy { first: agent.outputs[0], keeper });
            }
            (Op::View(ViewOp::Select(_) | ViewOp::Transpose), _, Some(copy)) => {
                self.copies.insert(agent.outputs[0], copy);
            }
            (Op::View(ViewOp::Freeze), ..) => _ = self.loans.insert(agent.outputs[0]),
            (Op::Switch(switch), ..) => {
                let before = consumed.clone();
                for arm in switch.arms() {
                    consumed.clone_from(&before);
                    self.net(arm, consumed);
                }
            }
            _ => {}
        }
    }
}
