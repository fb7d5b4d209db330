//! Makes a `for` of each `loop` whose number of iterations is known as it starts.
//!
//! The loop's tests must be on induction variables: integers to which each iteration adds the same amount. Those become
//! functions of the counter, so it does not matter whether the program counted up or down, or with fuel beside its index.
//! The `for` runs the iterations that pass every test, and what is left of the `loop` finds the way out.

mod exits;
mod variables;

use exits::cut_after_tests;
pub use exits::{Stays, Test, straighten};
use variables::{BoundKind, Loop};

use crate::ir::{Builder, For, Function, Inst, Op, Operand, Renaming};

pub fn count_loops(function: &mut Function) {
    Builder::rewrite(function, |b, inst| if inst.op == Op::Loop { count(b, inst) } else { Err(inst) });
}

fn count(b: &mut Builder, mut inst: Inst) -> Result<Vec<Operand>, Inst> {
    let Some((body, tests)) = straighten(b, &inst.regions[0]) else { return Err(inst) };
    let types = b.types.clone();
    let mut loop_ = Loop::new(&body, &types, &tests);
    let mut bounds = Vec::new();
    let are_known = tests.iter().all(|test| loop_.bounds(test.number, test.stays, 0, &mut bounds).is_some());
    if !are_known || bounds.iter().all(|bound| matches!(bound.kind, BoundKind::Fixed { .. })) {
        return Err(inst);
    }

    let mut at_start = Renaming::of(&body.params, &inst.args);
    let counts: Vec<_> = bounds.iter().map(|bound| loop_.iterations(b, bound, &mut at_start)).collect();
    let count = counts.iter().map(|count| count.0).reduce(|a, c| b.min(a, c)).expect("there is a test");
    let first = inst.args.clone();
    let carried = b.for_loop(For::default(), count, &first, |b, counter, carried| {
        let params = loop_.at_iteration(b, counter, &first, carried);
        loop_.iteration(b, &params, &tests)
    });
    inst.args = loop_.at_iteration(b, count, &first, &carried);
    if counts.iter().all(|count| count.1) {
        cut_after_tests(&mut inst.regions[0], tests.len());
    }
    // What is left is not the loop that the report speaks of.
    inst.origin = Default::default();
    Err(inst)
}
