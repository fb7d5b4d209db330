//! The passes over `par` agents, and over the arrays between them.

mod arrays;
mod cells;
mod draft;
mod merge;
mod narrow;
mod reorder;
mod sink;

use rustc_hash::FxHashMap;

use super::lengths::Lengths;
use super::prune::drop_unused_agents;
use super::uses::Uses;
use crate::build::Build;
use crate::{Agent, Book, Calls, Def, DefId, Finding, Net, Op, Port, ViewOp, Wire};

/// Keeps count of the agents that may still be copied to give a body its constants. A nest of loops could otherwise
/// double them at each level.
pub struct Fusion {
    room: usize,
}

impl Fusion {
    pub fn new(book: &Book) -> Fusion {
        Fusion { room: 4000 + 4 * book.defs.iter().map(|def| def.net.size()).sum::<usize>() }
    }

    /// Gives the definitions that it has changed.
    pub fn improve(&mut self, book: &mut Book, lengths: &Lengths) -> Vec<DefId> {
        self.run(book, lengths, false)
    }

    /// Likewise. It saves no array, and could stand in the way of a merge that does, so it is for when nothing else is left.
    pub fn merge_neighbours(&mut self, book: &mut Book, lengths: &Lengths) -> Vec<DefId> {
        self.run(book, lengths, true)
    }

    /// Each definition takes one kind of step, since the next needs it simplified.
    fn run(&mut self, book: &mut Book, lengths: &Lengths, with_neighbours: bool) -> Vec<DefId> {
        book.remarks.retain(|remark| !matches!(remark.finding, Finding::NotFused(..)));
        let calls = Calls::new(book);
        let may_thaw = super::borrow::may_thaw(book, &calls);
        let mut changed = Vec::new();
        for id in calls.callees_first(book.roots()) {
            if !book.def(id).net.any(|agent, _| agent.par().is_some() || arrays::is_concerned(agent)) {
                continue;
            }
            let mut def = book.def(id).clone();
            drop_unused_agents(&mut def);
            let facts = Facts::of(&def);
            let mut net = std::mem::take(&mut def.net);
            let (build, first_new) = (Build::within(def), book.next_id());
            let mut pass = Pass {
                book,
                id,
                lengths,
                may_thaw: &may_thaw,
                facts,
                build,
                room: &mut self.room,
                changed: false,
                with_neighbours,
                first_new,
            };
            for step in [Pass::drop_arrays, Pass::narrow, Pass::fuse, Pass::sink] {
                if !pass.changed {
                    pass.net(&mut net, step);
                }
            }
            if pass.changed {
                let mut def = Def { net, ..pass.build.def };
                drop_unused_agents(&mut def);
                book.defs[id.index()] = def;
                changed.push(id);
            }
        }
        changed
    }
}

/// Of one definition, before a step.
struct Facts {
    uses: Uses,
    /// The uses that the step has taken away since.
    lost: FxHashMap<Wire, usize>,
    /// For the views that a `par` or an agent on views gives.
    producers: FxHashMap<Wire, std::rc::Rc<Agent>>,
}

impl Facts {
    fn of(def: &Def) -> Facts {
        let mut producers = FxHashMap::default();
        def.net.visit(&mut |agent, _| {
            if matches!(agent.op, Op::Par(_) | Op::View(_)) {
                let shared = std::rc::Rc::new(agent.clone());
                let views = agent.outputs.iter().filter(|wire| def.wires[wire.index()].is_view());
                producers.extend(views.map(|&wire| (wire, shared.clone())));
            }
        });
        Facts { uses: Uses::new(def), lost: FxHashMap::default(), producers }
    }

    fn uses(&self, wire: Wire) -> usize {
        self.uses.count(wire).saturating_sub(self.lost.get(&wire).copied().unwrap_or(0))
    }

    fn producer(&self, port: Port) -> Option<&Agent> {
        self.producers.get(&port.wire()?).map(|agent| &**agent)
    }

    /// The agent that gives a view which has just one use.
    fn only_for(&self, port: Port) -> Option<&Agent> {
        self.producer(port).filter(|_| port.wire().is_some_and(|wire| self.uses(wire) == 1))
    }

    /// The array that a frozen view was made of, or else the view itself.
    fn unfrozen(&self, view: Port) -> Port {
        self.producer(view).filter(|agent| agent.op == Op::View(ViewOp::Freeze)).map_or(view, |agent| agent.inputs[0])
    }
}

struct Pass<'a> {
    book: &'a mut Book,
    id: DefId,
    lengths: &'a Lengths,
    may_thaw: &'a [bool],
    facts: Facts,
    /// Has the agents of the current net so far.
    build: Build,
    room: &'a mut usize,
    changed: bool,
    with_neighbours: bool,
    /// The first of the definitions that this step has made. No two agents share one of those.
    first_new: DefId,
}

impl Pass<'_> {
    /// Gives each agent to a step, which adds it or what takes its place.
    fn net(&mut self, net: &mut Net, step: fn(&mut Self, Agent)) {
        if super::guard::only_fails(net) {
            return;
        }
        let outer = std::mem::take(&mut self.build.agents);
        for mut agent in std::mem::take(&mut net.agents) {
            if let Op::Switch(switch) = &mut agent.op {
                switch.arms_mut().for_each(|arm| self.net(arm, step));
            }
            self.build.origin = agent.origin;
            step(self, agent);
        }
        net.agents = std::mem::replace(&mut self.build.agents, outer);
    }
}
