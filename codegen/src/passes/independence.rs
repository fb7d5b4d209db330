//! Finds the serial loops round others whose iterations are independent, for `interchange` and `lockstep`.

use crate::analysis::{Access, Linears, are_independent_and_dense};
use crate::ir::{Definitions, Effect, For, Function, Inst, Level, Op, Par, ParKind};

/// In instructions.
const LARGEST_BODY: usize = 300;

pub fn mark_independent(function: &mut Function) {
    let types = &function.types;
    let is_plain = |inst: &Inst| match inst.op {
        Op::Store(_) | Op::Switch(_) | Op::Loop | Op::For(_) | Op::Par(Par { kind: ParKind::Reduce, .. }) => true,
        _ => inst.regions.is_empty() && inst.effect(types) <= Effect::Fails,
    };
    function.body.visit_mut(&mut |inst| {
        let (Op::For(attributes @ For { level: Level::Serial, .. }), [body]) = (&mut inst.op, &inst.regions[..]) else {
            return;
        };
        if inst.results.is_empty()
            && body.size() <= LARGEST_BODY
            && body.any(Inst::is_loop)
            && !body.any(|it| !is_plain(it))
        {
            let accesses = Access::all(body, &mut Linears::narrow(Definitions::of(body), types));
            attributes.is_independent |= are_independent_and_dense(body, &accesses, types);
        }
    });
}
