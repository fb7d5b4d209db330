//! Reads a cell ahead of the switch that may want it, if its indices have been checked already.
//!
//! What is left of `a && v[i] == 1` is then arithmetic, which vectorises. Few processors can load bytes under a mask.

use rustc_hash::FxHashSet;

use super::prune::is_inert;
use crate::{Agent, Book, Calls, Index, Net, Op, Port, Type, ViewOp};

/// In agents. The branch to a longer arm is worth taking.
const LARGEST_SWITCH: usize = 16;

pub fn read_ahead(book: &mut Book) {
    let is_within_par = Calls::new(book).within_pars(book);
    for id in book.ids() {
        if is_within_par[id.index()] || book.is_loop(id) {
            let def = &mut book.defs[id.index()];
            lift(&mut def.net, &def.wires, &mut FxHashSet::default());
        }
    }
}

fn lift(net: &mut Net, types: &[Type], checked: &mut FxHashSet<Port>) {
    for mut agent in std::mem::take(&mut net.agents) {
        let is_small = matches!(agent.op, Op::Switch(_)) && agent.size() <= LARGEST_SWITCH;
        match &mut agent.op {
            Op::CheckIndex => _ = checked.insert(Port::Wire(agent.outputs[0])),
            Op::Switch(switch) => {
                switch.arms_mut().for_each(|arm| lift(arm, types, checked));
                let is_arithmetic = |agent: &Agent| match agent.op {
                    Op::Switch(_) => true,
                    _ => is_inert(&agent.op) && agent.outputs.iter().all(|wire| types[wire.index()].is_scalar()),
                };
                // Such arms check no index and make no view, so what a read takes was there before them.
                if is_small && !switch.arms().any(|arm| arm.any(|agent, _| !is_arithmetic(agent))) {
                    for arm in switch.arms_mut() {
                        let made: Vec<_> = arm.agents.iter().flat_map(|agent| agent.outputs.clone()).collect();
                        let is_outside = |port: &Port| port.wire().is_none_or(|wire| !made.contains(&wire));
                        let can_move =
                            |agent: &mut Agent| is_checked_read(agent, checked) && agent.inputs.iter().all(is_outside);
                        net.agents.extend(arm.agents.extract_if(.., can_move));
                    }
                }
            }
            _ => {}
        }
        net.agents.push(agent);
    }
}

fn is_checked_read(agent: &Agent, checked: &FxHashSet<Port>) -> bool {
    let Op::View(ViewOp::Get(Index::Exact | Index::Each(_))) = agent.op else { return false };
    let mut wires = agent.inputs[1..].iter().filter(|index| index.wire().is_some()).peekable();
    wires.peek().is_some() && wires.all(|index| checked.contains(index))
}
