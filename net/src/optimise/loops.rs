//! Makes a `loop` of each definition that calls itself last, so that no back end has to find that out.

use crate::{Book, DefId, Net, Op};

/// It goes last: to the other passes a loop is a recursion like any other.
pub fn name_loops(book: &mut Book) {
    let are_loops: Vec<_> = book.ids().map(|id| book.is_loop(id)).collect();
    for id in book.ids() {
        let net = &mut book.defs[id.index()].net;
        go_round(net, id);
        net.visit_mut(&mut |agent| match agent.op {
            Op::Call(body) if are_loops[body.index()] => agent.op = Op::Loop(body),
            _ => {}
        });
    }
}

fn go_round(net: &mut Net, id: DefId) {
    let has_tail = net.ends_in_tail();
    match net.agents.last_mut().filter(|_| has_tail).map(|last| &mut last.op) {
        Some(Op::Switch(switch)) => switch.arms_mut().for_each(|arm| go_round(arm, id)),
        Some(op) if *op == Op::Call(id) => *op = Op::Next(id),
        _ => {}
    }
}
