//! Brings two agents of a net together, by moving each one between them to before the first or to after the second.

use rustc_hash::FxHashSet;

use super::Pass;
use crate::optimise::prune::is_inert;
use crate::{Agent, Op, Port, Type, ViewOp};

/// The first agent, and those that must stay after it.
#[derive(Default)]
struct Waiting {
    made: FxHashSet<Port>,
    /// An array is read in order, before the agent that takes it.
    arrays: FxHashSet<Port>,
    /// Whether they read a frozen view, or a term that may hold one. The end of its loan must then wait too.
    are_readers: bool,
}

impl Pass<'_> {
    fn wait(&self, waiting: &mut Waiting, agent: &Agent) {
        waiting.made.extend(agent.outputs.iter().map(|&wire| Port::Wire(wire)));
        for port in agent.mentions() {
            match self.build.def.type_of(port) {
                Type::Array => _ = waiting.arrays.insert(port),
                Type::Any | Type::Frozen => waiting.are_readers = true,
                Type::Scalar(_) => {}
            }
        }
    }

    fn ends_reading(&self, agent: &Agent) -> bool {
        let thaws = |def: crate::DefId| self.may_thaw.get(def.index()).is_none_or(|&thaws| thaws);
        match &agent.op {
            Op::View(op) => matches!(op, ViewOp::Thaw | ViewOp::EndLoan | ViewOp::Reclaim),
            Op::Switch(switch) => switch.arms().flat_map(|arm| &arm.agents).any(|agent| self.ends_reading(agent)),
            Op::Apply | Op::Offload => true,
            // A loop that fusion has just made has a new body, and a thaw in any body copies anyway.
            Op::Par(_) => false,
            _ => agent.callees().iter().any(|&def| thaws(def)),
        }
    }

    /// For each agent between `first` and `second`, whether it must come after both. Nothing if one must stay between
    /// them. `second` takes the `linked` views from `first`, and no longer from their producers.
    pub fn stays_after(&self, first: &Agent, between: &[Agent], second: &Agent, linked: &[Port]) -> Option<Vec<bool>> {
        let mut waiting = Waiting::default();
        self.wait(&mut waiting, first);
        let mut stays = Vec::new();
        for agent in between {
            let depends =
                agent.mentions().iter().any(|port| waiting.made.contains(port) || waiting.arrays.contains(port));
            stays.push(depends || (waiting.are_readers && self.ends_reading(agent)));
            if stays[stays.len() - 1] {
                self.wait(&mut waiting, agent);
            }
        }
        let depends =
            |port: &Port| waiting.arrays.contains(port) || (waiting.made.contains(port) && !linked.contains(port));
        let env = second.par().map(|par| par.split_inputs(&second.inputs).env).unwrap_or_default();
        let is_free = !second.inputs.iter().any(depends) && !env.iter().any(|port| waiting.made.contains(port));
        // What one handle writes, another may read.
        let is_unordered = |(agent, &stays): (&Agent, &bool)| {
            !stays || agent.op == Op::View(ViewOp::Freeze) || (is_inert(&agent.op) && !matches!(agent.op, Op::View(_)))
        };
        let holds_term = |agent: &Agent| agent.inputs.iter().any(|&port| self.build.def.type_of(port) == Type::Any);
        let keeps_order = || between.iter().zip(&stays).all(is_unordered) && !holds_term(first) && !holds_term(second);
        (is_free && (!self.book.aliases_arrays || keeps_order())).then_some(stays)
    }
}
