//! Lets a caller keep a value that it passes, so that reading shared data touches no count.
//!
//! A caller that still needs an argument would otherwise add to its count, and the callee would find every node shared.
//! So such a call goes to a copy of the callee that borrows the parameter. The value lives no longer than it would have,
//! and a call that passes its last reference still frees, or reuses, each node as it goes.

mod copies;
mod lend;

use copies::Copies;

use crate::{Book, Bulk, BulkRole, Calls, Def, DefId, Op, Port, Type, ViewOp, Wire};

pub fn borrow_readers(book: &mut Book) {
    // A reader that is lent for the last time lives until its call returns. A thaw during that call could then copy.
    let thaws = |id| book.def(id).net.any(|agent, _| agent.op == Op::View(ViewOp::Thaw));
    let any_thaws = book.ids().any(thaws);
    let calls = Calls::new(book);
    let may_thaw = calls
        .only(|reference| !reference.is_closure)
        .reaching(|id| any_thaws && (thaws(id) || book.def(id).net.any(|agent, _| agent.op == Op::Apply)));
    // A closure has no caller to keep its captures, and tail calls round a cycle leave none.
    let is_mutual = calls.mutual_tail_callers();
    let mut must_own = is_mutual.clone();
    for reference in calls.references() {
        must_own[reference.to.index()] |= reference.is_closure;
    }
    let applies =
        calls.only(|call| call.is_tail_call).reaching(|id| is_mutual[id.index()] || book.def(id).ends_in_apply());
    // A bulk kernel keeps the cells and the environment that it maps over.
    let maps = |bulk: &Bulk| [BulkRole::Element, BulkRole::Strip].map(|role| bulk.part(role));
    let maps: Vec<_> = book.defs.iter().filter_map(Def::bulk).flat_map(maps).flatten().collect();
    for id in book.ids().filter(|id| !(may_thaw[id.index()] || must_own[id.index()] || applies[id.index()])) {
        let def = book.def(id);
        let mut borrowed = frozen_params(def, id);
        if maps.contains(&id) {
            borrowed.extend(def.param_wires().filter(|wire| def.wires[wire.index()] == Type::Any));
            borrowed.sort();
        }
        book.defs[id.index()].borrowed = borrowed;
    }

    let mut copies = Copies::new(book, &is_mutual, may_thaw);
    while let Some(id) = copies.next_pending() {
        lend::lend_values(book, &mut copies, id);
    }
}

/// Frozen parameters are always borrowed, less those to which a loop passes a reference of its own: it could not drop
/// that later.
fn frozen_params(def: &Def, id: DefId) -> Vec<Wire> {
    let mut borrowed: Vec<_> = def.param_wires().filter(|wire| def.wires[wire.index()] == Type::Frozen).collect();
    loop {
        let is_borrowed = |port: Port| port.wire().is_some_and(|wire| borrowed.contains(&wire));
        let receives_owned = |param: &Wire| {
            def.net
                .any(|agent, is_tail| is_tail && agent.op == Op::Call(id) && !is_borrowed(agent.inputs[param.index()]))
        };
        match borrowed.iter().position(receives_owned) {
            Some(index) => borrowed.remove(index),
            None => return borrowed,
        };
    }
}
