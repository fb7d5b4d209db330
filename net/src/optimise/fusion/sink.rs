//! Moves a loop that makes a slice into the arms of the switch that alone uses it, to meet the loop that reads it there.
//!
//! `Range.reduce` and a fork tree each test for an empty range before their loops. Each arm gets a copy, so a fail-stop
//! is kept.

use rustc_hash::FxHashMap;

use super::Pass;
use crate::optimise::guard::only_fails;
use crate::{Access, Agent, Def, Net, Op, ParKind, Port, ViewOp, Wire};

/// How far back from a switch it looks.
const REACH: usize = 32;

impl Pass<'_> {
    pub fn sink(&mut self, mut agent: Agent) {
        if let Op::Switch(switch) = &mut agent.op
            && switch.cases.len() == 1
            && !switch.arms().any(only_fails)
            && switch.arms().any(|arm| arm.agents.iter().any(|agent| agent.par().is_some()))
        {
            let mut uses = FxHashMap::default();
            switch.arms().for_each(|arm| count_uses(arm, &mut uses));
            let sunk = self.take_producers(uses);
            for arm in switch.arms_mut().filter(|_| !sunk.is_empty()) {
                arm.agents.splice(..0, sunk.iter().cloned());
                *arm = self.build.another(arm);
                self.changed = true;
            }
        }
        self.build.agents.push(agent);
    }

    /// Takes out the latest maps that only write, and their freezes, of which the arms have all the uses.
    fn take_producers(&mut self, mut uses: FxHashMap<Wire, usize>) -> Vec<Agent> {
        let mut places = Vec::new();
        for (place, agent) in self.build.agents.iter().enumerate().rev().take(REACH) {
            let only_writes = agent.par().is_some_and(|par| {
                par.kind == ParKind::Map && par.views.iter().all(|view| matches!(view, Access::Write(_)))
            });
            let is_theirs = |wire: &Wire| {
                self.facts.producers.contains_key(wire) && uses.get(wire) == Some(&self.facts.uses(*wire))
            };
            if (only_writes || agent.op == Op::View(ViewOp::Freeze)) && agent.outputs.iter().all(is_theirs) {
                places.push(place);
                agent.inputs.iter().filter_map(|port| port.wire()).for_each(|wire| *uses.entry(wire).or_default() += 1);
            } else if !takes_only_numbers(&self.build.def, agent) {
                // What the loop reads would live on past this, and might make it copy.
                break;
            }
        }
        if *self.room < places.len() || places.iter().all(|&place| self.build.agents[place].par().is_none()) {
            return Vec::new();
        }
        *self.room -= places.len();
        let mut sunk: Vec<_> = places.into_iter().map(|place| self.build.agents.remove(place)).collect();
        sunk.reverse();
        // What they take is about to have more uses than the facts say.
        for wire in sunk.iter().flat_map(|agent| &agent.inputs).filter_map(|port| port.wire()) {
            self.facts.producers.remove(&wire);
        }
        sunk
    }
}

fn count_uses(net: &Net, uses: &mut FxHashMap<Wire, usize>) {
    let mut count = |ports: &[Port]| {
        ports.iter().filter_map(|port| port.wire()).for_each(|wire| *uses.entry(wire).or_default() += 1);
    };
    count(&net.results);
    net.visit(&mut |agent, _| {
        count(&agent.inputs);
        if let Op::Switch(switch) = &agent.op {
            switch.arms().for_each(|arm| count(&arm.results));
        }
    });
}

fn takes_only_numbers(def: &Def, agent: &Agent) -> bool {
    let takes_more = |agent: &Agent| agent.inputs.iter().any(|&port| !def.type_of(port).is_scalar());
    let Op::Switch(switch) = &agent.op else { return !takes_more(agent) };
    !switch.arms().any(|arm| !only_fails(arm) && arm.any(|agent, _| takes_more(agent)))
}
