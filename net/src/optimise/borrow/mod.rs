//! Lets a caller keep a value that it passes, so that reading shared data touches no count.
//!
//! A caller that still needs an argument would otherwise add to its count, and the callee would find every node shared.
//! So such a call goes to a copy of the callee that borrows the parameter. The value lives no longer than it would have,
//! and a call that passes its last reference still frees, or reuses, each node as it goes.

mod copies;
mod lend;

use copies::Copies;

use crate::{Book, Calls, Def, DefId, Op, Par, ParKind, Port, Type, ViewOp, Wire};

/// For each definition, whether a call of it can reach a thaw.
pub fn may_thaw(book: &Book, calls: &Calls) -> Vec<bool> {
    let thaws = |id| book.def(id).net.any(|agent, _| agent.op == Op::View(ViewOp::Thaw));
    let any_thaws = book.ids().any(thaws);
    calls
        .only(|reference| !reference.is_closure)
        .reaching(|id| any_thaws && (thaws(id) || book.def(id).net.any(|agent, _| agent.op == Op::Apply)))
}

pub fn borrow_readers(book: &mut Book) {
    let calls = Calls::new(book);
    // A reader that is lent for the last time lives until its call returns. A thaw during that call could then copy.
    let may_thaw = may_thaw(book, &calls);
    // A closure has no caller to keep its captures, and tail calls round a cycle leave none.
    let is_mutual = calls.mutual_tail_callers();
    let mut must_own = is_mutual.clone();
    for reference in calls.references() {
        must_own[reference.to.index()] |= reference.is_closure;
    }
    let applies =
        calls.only(|call| call.is_tail_call).reaching(|id| is_mutual[id.index()] || book.def(id).ends_in_apply());
    for id in book.ids().filter(|id| !(may_thaw[id.index()] || must_own[id.index()] || applies[id.index()])) {
        book.defs[id.index()].borrowed = frozen_params(book.def(id), id);
    }
    let mut bodies = Vec::new();
    for def in &book.defs {
        def.net.visit(&mut |agent, _| bodies.extend(agent.par().map(|par| (par.body, kept_by_agent(book, par)))));
    }
    for (body, borrowed) in bodies.into_iter().filter(|(body, _)| !applies[body.index()]) {
        book.defs[body.index()].borrowed = borrowed;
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

/// The parameters of a body whose values outlive its call: the environment, and the cells that it does not replace.
fn kept_by_agent(book: &Book, par: &Par) -> Vec<Wire> {
    let body = book.def(par.body);
    let params: Vec<_> = body.param_wires().collect();
    let params = par.split_params(book, &params);
    let cells = par.views.iter().zip(params.views).filter(|(view, _)| view.is_read() || par.kind == ParKind::Scan);
    let kept = cells.flat_map(|(_, cell)| cell).chain(params.env).copied();
    kept.filter(|wire| matches!(body.wires[wire.index()], Type::Any | Type::Frozen)).collect()
}
