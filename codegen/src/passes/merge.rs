//! Makes one function of those that have the same code. Each use of a generic loop, and each copy that inlining made of
//! one, has left its own.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::prune::{callees_first, redirect};
use crate::ir::{Function, FunctionId, Linkage, Module, Op, Ownership, Routine, Type};

/// Stands for the function itself.
const ITSELF: FunctionId = FunctionId(u32::MAX);

/// A usual function that the C compiler may expand stays, since it may learn from its own callers.
pub fn merge_equal(module: &mut Module, is_usual: &[bool]) {
    let (mut firsts, mut kept) = (FxHashMap::default(), Vec::from_iter(module.ids()));
    for id in callees_first(module) {
        let function = &mut module[id];
        redirect(&mut function.body, |callee| kept[callee.index()]);
        if function.entry.is_some() || (function.linkage == Linkage::Auto && is_usual[id.index()]) {
            continue;
        }
        // The copy numbers its values in order.
        let mut code = Function::of(&function.body, &function.types, &function.results);
        redirect(&mut code.body, |callee| if callee == id { ITSELF } else { callee });
        // Only the functions of a profile have origins, and it must tell them apart.
        if function.origin == Default::default() {
            code.body.visit_mut(&mut |inst| inst.origin = Default::default());
        }
        // An address has no owner, so the C of such a view is the same whoever may write it.
        let (body, types) = (&code.body, &mut code.types);
        for inst in body.insts.iter().filter(|inst| inst.op == Op::Routine(Routine::CellsAt)) {
            types[inst.results[0].0 as usize] = Type::View(Ownership::Shared);
        }
        match firsts.entry((function.linkage, function.origin, code.types, code.results, code.body)) {
            Entry::Occupied(first) => kept[id.index()] = *first.get(),
            Entry::Vacant(place) => _ = place.insert(id),
        }
    }
    module.functions.iter_mut().for_each(|function| redirect(&mut function.body, |callee| kept[callee.index()]));
}
