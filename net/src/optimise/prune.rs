//! Removes what nothing uses.

use crate::{Agent, Book, Calls, Def, DefId, Net, Op, Port, Scalar, Type, ViewOp, Wire};

/// Whether an agent can neither fail, loop nor write. The others fire even if nothing uses their outputs.
pub fn is_inert(op: &Op) -> bool {
    match op {
        Op::Operate(prim) => !prim.entry().checked,
        Op::Dup | Op::Cast | Op::Make(_) | Op::Which | Op::Open(_) | Op::Peek(_) | Op::Text(_) | Op::Closure(_) => true,
        Op::View(op) => op.only_reads() || matches!(op, ViewOp::Select(_) | ViewOp::Transpose),
        _ => false,
    }
}

/// One call leaves nothing for a second to drop.
pub fn drop_unused_agents(def: &mut Def) {
    let mut used = vec![false; def.wires.len()];
    sweep(&mut def.net, &mut used, &mut def.wires);
}

fn sweep(net: &mut Net, used: &mut [bool], types: &mut [Type]) {
    let mark = |ports: &[Port], used: &mut [bool]| {
        ports.iter().filter_map(|port| port.wire()).for_each(|wire| used[wire.index()] = true);
    };
    mark(&net.results, used);
    net.agents.reverse();
    net.agents.retain_mut(|agent| {
        let only_lends = matches!(agent.op, Op::View(ViewOp::Freeze | ViewOp::Reclaim));
        if (is_inert(&agent.op) || only_lends) && !agent.outputs.iter().any(|wire| used[wire.index()]) {
            return false;
        }
        if let Op::Switch(switch) = &mut agent.op {
            let is_used: Vec<_> = agent.outputs.iter().map(|wire| used[wire.index()]).collect();
            let is_wanted = is_used.contains(&true);
            let must_fire = |agent: &Agent, _| !is_inert(&agent.op) && !matches!(agent.op, Op::Switch(_));
            if !is_wanted && !switch.arms().any(|arm| arm.any(must_fire)) {
                return false;
            }
            if is_wanted {
                retain_at(&mut agent.outputs, &is_used);
                switch.arms_mut().for_each(|arm| retain_at(&mut arm.results, &is_used));
            } else {
                // A switch has at least one output. A real one could be a second use of a closure that an arm applies.
                agent.outputs.truncate(1);
                types[agent.outputs[0].index()] = Type::Scalar(Scalar::U32);
                switch.arms_mut().for_each(|arm| arm.results = vec![Port::Number(Scalar::U32, 0)]);
            }
            switch.arms_mut().for_each(|arm| sweep(arm, used, types));
        }
        mark(&agent.inputs, used);
        true
    });
    net.agents.reverse();
}

fn retain_at<T>(items: &mut Vec<T>, are_kept: &[bool]) {
    let mut are_kept = are_kept.iter();
    items.retain(|_| are_kept.next() == Some(&true));
}

/// Also puts each definition after those that it refers to.
pub fn drop_unreachable_defs(book: &mut Book) {
    keep_reachable_defs(book);
}

/// Gives the old number of each that is left.
pub fn keep_reachable_defs(book: &mut Book) -> Vec<DefId> {
    let order = Calls::new(book).callees_first(book.roots());
    let mut new_ids = vec![DefId(0); book.defs.len()];
    for (index, old) in order.iter().enumerate() {
        new_ids[old.index()] = DefId(index as u32);
    }
    let rename = |def: &mut DefId| *def = new_ids[def.index()];
    book.defs = order.iter().map(|old| std::mem::take(&mut book.defs[old.index()])).collect();
    let exports = book.exports.iter_mut().map(|export| &mut export.def);
    [&mut book.main].into_iter().chain(&mut book.finish).chain(exports).for_each(rename);
    for def in &mut book.defs {
        def.net.visit_mut(&mut |agent| match &mut agent.op {
            Op::Call(def) | Op::Closure(def) => rename(def),
            Op::Fork(defs) => defs.iter_mut().for_each(rename),
            Op::Par(par) => {
                [&mut par.body]
                    .into_iter()
                    .chain(&mut par.combine)
                    .chain(&mut par.pack)
                    .chain(&mut par.model)
                    .for_each(rename);
            }
            _ => {}
        });
    }
    order
}

/// Numbers the wires in the order in which they are produced, with no gaps.
pub fn renumber_wires(book: &mut Book) {
    for def in &mut book.defs {
        let mut new_wires: Vec<_> = (0..def.wires.len() as u32).map(Wire).collect();
        let mut order: Vec<_> = def.param_wires().collect();
        renumber(&mut def.net, &mut new_wires, &mut order);
        def.wires = order.iter().map(|old| def.wires[old.index()]).collect();
    }
}

fn renumber(net: &mut Net, new_wires: &mut [Wire], order: &mut Vec<Wire>) {
    let rename = |ports: &mut [Port], new_wires: &[Wire]| {
        for port in ports {
            *port = port.wire().map_or(*port, |wire| Port::Wire(new_wires[wire.index()]));
        }
    };
    for agent in &mut net.agents {
        rename(&mut agent.inputs, new_wires);
        if let Op::Switch(switch) = &mut agent.op {
            switch.arms_mut().for_each(|arm| renumber(arm, new_wires, order));
        }
        for wire in &mut agent.outputs {
            new_wires[wire.index()] = Wire(order.len() as u32);
            order.push(*wire);
            *wire = new_wires[wire.index()];
        }
    }
    rename(&mut net.results, new_wires);
}
