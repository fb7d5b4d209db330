//! Lets callers keep the frozen arrays that they pass, so that a fork tree of readers touches no count.

use crate::net::{Book, Calls, Def, DefId, Op, Port, Type, ViewOp, Wire};

pub fn borrow_readers(book: &mut Book) {
    // A borrowed reader lives until its call returns. A thaw during that call could then copy needlessly.
    let may_thaw = Calls::new(book, |reference| !reference.is_closure)
        .reaching(|id| book.def(id).net.any(|agent, _| matches!(agent.op, Op::Apply | Op::View(ViewOp::Thaw))));
    // A closure has no caller to keep its captures, and tail calls round a cycle leave none.
    let mut must_own = Calls::mutual_tail_callers(book);
    for reference in book.references() {
        must_own[reference.to.index()] |= reference.is_closure;
    }
    for id in book.ids().filter(|id| !may_thaw[id.index()] && !must_own[id.index()]) {
        book.defs[id.index()].borrowed = borrowable(book.def(id), id);
    }
}

/// The frozen parameters, less those to which a loop passes a reference of its own: it could not drop that later.
fn borrowable(def: &Def, id: DefId) -> Vec<Wire> {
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
