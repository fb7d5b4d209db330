//! Moves the agents that take a switch's result apart into its arms, where they meet the agents that make it.
//!
//! An inlined search that ends in `Some{x}` or `None{}`, and the match on its answer, then allocate nothing. Copies of an
//! agent share its wires, so the definition must be simplified, which names them afresh, before anything else sees it.

use crate::{Agent, Def, Net, Op, Port, Scalar, Type, Wire};

/// How far after a switch its consumer is looked for.
const NEAREST: usize = 12;
/// The agents by which a definition may grow for one allocation saved.
const MOST_GROWTH: usize = 48;
/// Each arm gets a whole copy, before the simplifier drops what it cannot reach.
const MOST_COPIED: usize = 4000;

/// Says whether anything moved.
pub fn thread_switches(def: &mut Def) -> bool {
    thread(&mut def.net, &def.wires)
}

fn thread(net: &mut Net, wires: &[Type]) -> bool {
    let mut changed = false;
    let mut rest = std::mem::take(&mut net.agents).into_iter();
    while let Some(mut agent) = rest.next() {
        if let Some(count) = consumers(&agent, rest.as_slice(), wires) {
            continue_arms(&mut agent, &rest.by_ref().take(count).collect::<Vec<_>>());
            changed = true;
        } else if let Op::Switch(switch) = &mut agent.op {
            switch.arms_mut().for_each(|arm| changed |= thread(arm, wires));
        }
        net.agents.push(agent);
    }
    changed
}

/// How many of the agents after a switch are worth moving into it.
fn consumers(agent: &Agent, after: &[Agent], wires: &[Type]) -> Option<usize> {
    let Op::Switch(switch) = &agent.op else { return None };
    let near = &after[..after.len().min(NEAREST)];
    let takes = |wire: Wire, test: fn(&Op) -> bool| {
        near.iter().position(|agent| test(&agent.op) && agent.inputs[0] == Port::Wire(wire))
    };
    let mut terms = agent.outputs.iter().enumerate().filter(|(_, wire)| wires[wire.index()] == Type::Any);
    terms.find_map(|(output, &wire)| {
        let first = takes(wire, |op| matches!(op, Op::Which | Op::Open(_) | Op::Apply))?;
        let is_match = near[first].op == Op::Which;
        let last = if is_match { takes(near[first].outputs[0], |op| matches!(op, Op::Switch(_)))? } else { first };
        let moved = &near[..=last];

        let makers: Vec<_> = switch.arms().flat_map(Net::endings).map(|ending| maker(ending, output)).collect();
        let whole: usize = moved.iter().map(Agent::size).sum();
        let copied = |maker: &Maker| match (&near[last].op, maker.constructor) {
            (Op::Switch(inner), Some(bits)) => last + inner.arm_for(bits).size(),
            _ => whole,
        };
        let pays = makers.iter().any(|maker| maker.allocates)
            && makers.iter().map(copied).sum::<usize>() <= whole + MOST_GROWTH
            && makers.len() * whole <= MOST_COPIED;
        pays.then_some(moved.len())
    })
}

/// What is known of the result at the end of one path.
struct Maker {
    constructor: Option<u64>,
    allocates: bool,
}

fn maker(net: &Net, result: usize) -> Maker {
    let producer = |wire| net.agents.iter().rfind(|agent| agent.outputs.contains(&wire)).map(|agent| &agent.op);
    match (net.results[result], net.results[result].wire().and_then(producer)) {
        (Port::Number(Scalar::Enum, bits), _) => Maker { constructor: Some(bits), allocates: false },
        (_, Some(Op::Make(id))) => Maker { constructor: Some(id.0.into()), allocates: true },
        (_, producer) => Maker { constructor: None, allocates: matches!(producer, Some(Op::Closure(_))) },
    }
}

/// Makes a switch give the outputs of `moved` as well as its own.
fn continue_arms(agent: &mut Agent, moved: &[Agent]) {
    let all: Vec<_> = agent.outputs.iter().chain(moved.iter().flat_map(|agent| &agent.outputs)).copied().collect();
    let own = std::mem::replace(&mut agent.outputs, all.clone());
    if let Op::Switch(switch) = &mut agent.op {
        switch.arms_mut().for_each(|arm| continue_paths(arm, &own, moved, &all));
    }
}

/// Ends each path of a net by putting its results on the wires `old`, firing `more`, and giving `new`.
pub fn continue_paths(net: &mut Net, old: &[Wire], more: &[Agent], new: &[Wire]) {
    let has_tail = net.ends_in_tail();
    let results = std::mem::replace(&mut net.results, new.iter().map(|&wire| Port::Wire(wire)).collect());
    if let Some(Agent { op: Op::Switch(switch), outputs, .. }) = net.agents.last_mut().filter(|_| has_tail) {
        *outputs = new.to_vec();
        return switch.arms_mut().for_each(|arm| continue_paths(arm, old, more, new));
    }
    net.agents.extend(results.into_iter().zip(old).map(|(result, &wire)| Agent::connect(result, wire)));
    net.agents.extend_from_slice(more);
}
