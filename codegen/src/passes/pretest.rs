//! Makes the index tests of an inner loop's first iteration before the loop, where one that never changes lies behind one
//! that does. Tests must fail in their order, so `hoist` would leave it there, with every load that needs it.

use super::hoist::with_preheader;
use super::nested_loops;
use crate::ir::{Builder, Effect, Function, Inst, Op, Operand, Region, Renaming, Type};

pub fn test_first_iteration(function: &mut Function) {
    let nested = nested_loops(&function.body);
    Builder::rewrite(function, |b, inst| {
        let (Op::For(_), [body]) = (&inst.op, &inst.regions[..]) else { return Err(inst) };
        let steps = if nested.contains(&body.params[0]) { steps(body, &b.types) } else { Vec::new() };
        if steps.is_empty() {
            return Err(inst);
        }
        let mut renaming = Renaming::of(&body.params, &[&[Operand::index(0)], &inst.args[1..]].concat());
        Ok(with_preheader(b, inst, |b| steps.iter().for_each(|step| b.copy(step, &mut renaming, None))))
    });
}

/// The arithmetic and the tests with which an iteration starts, as far as the last test that is the same in all.
fn steps(body: &Region, types: &[Type]) -> Vec<Inst> {
    let (inside, mut unknown) = (body.own_values(), body.own_values());
    body.params.iter().for_each(|param| _ = unknown.remove(param));
    let (mut steps, mut needed) = (Vec::new(), 0);
    for inst in &body.insts {
        if (inst.is_test() || inst.only_computes(types)) && inst.inputs().all(|value| !unknown.contains(&value)) {
            inst.results.iter().for_each(|result| _ = unknown.remove(result));
            steps.push(inst.clone());
            if inst.op == Op::Check && inst.inputs().all(|value| !inside.contains(&value)) {
                needed = steps.len();
            }
        } else if !matches!(inst.op, Op::Store(_)) && (inst.effect(types) > Effect::Reads || !inst.regions.is_empty()) {
            break;
        }
    }
    steps.truncate(needed);
    steps
}
