//! Removes the functions that no entry reaches.

use crate::ir::{FunctionId, Module, Op, Region};

/// For each function, whether one of these reaches it.
pub fn reached(module: &Module, roots: impl Iterator<Item = FunctionId>) -> Vec<bool> {
    let (mut is_reached, mut pending) = (vec![false; module.functions.len()], Vec::from_iter(roots));
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_reached[id.index()], true) {
            module[id].body.visit(&mut |inst| pending.extend(inst.callees()));
        }
    }
    is_reached
}

pub fn drop_unreachable_functions(module: &mut Module) {
    let is_reached = reached(module, module.ids().filter(|&id| module[id].entry.is_some()));
    let mut kept = 0;
    let new_ids: Vec<_> = is_reached.iter().map(|&stays| (FunctionId(kept), kept += u32::from(stays)).0).collect();
    let mut stays = is_reached.into_iter();
    module.functions.retain(|_| stays.next() == Some(true));
    module.functions.iter_mut().for_each(|function| redirect(&mut function.body, |callee| new_ids[callee.index()]));
}

/// Has each call go to another function.
pub fn redirect(body: &mut Region, new: impl Fn(FunctionId) -> FunctionId) {
    body.visit_mut(&mut |inst| match &mut inst.op {
        Op::Call(callee) => *callee = new(*callee),
        Op::Fork(callees, _) => callees.iter_mut().for_each(|callee| *callee = new(*callee)),
        _ => {}
    });
}

/// Every function, after those that it calls as far as cycles allow.
pub fn callees_first(module: &Module) -> Vec<FunctionId> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; module.functions.len()]);
    let mut pending: Vec<_> = module.ids().map(|id| (id, false)).collect();
    pending.reverse();
    while let Some((id, is_ready)) = pending.pop() {
        if is_ready {
            order.push(id);
        } else if !std::mem::replace(&mut is_seen[id.index()], true) {
            pending.push((id, true));
            module[id].body.visit(&mut |inst| pending.extend(inst.callees().iter().map(|&callee| (callee, false))));
        }
    }
    order
}
