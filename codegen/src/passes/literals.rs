//! Gives a loop the literal itself, where it used the result of a test of that index from before it, as in `p[i, 2]`.
//!
//! The result is what tied a load to its test. So no pass may move a load back past [such a test](Inst::tests_literal).

use rustc_hash::FxHashMap;

use crate::ir::{Function, Inst, Op, Operand, Region, Type, Value};

pub fn name_tested_literals(function: &mut Function) {
    name_in(&mut function.body, &mut FxHashMap::default(), &function.types);
}

fn name_in(region: &mut Region, literals: &mut FxHashMap<Value, Operand>, types: &[Type]) {
    for inst in &mut region.insts {
        literals.extend(literal(inst, literals, types).map(|literal| (inst.results[0], literal)));
        let is_loop = inst.is_loop();
        for inner in &mut inst.regions {
            if is_loop {
                inner.substitute(literals);
            }
            name_in(inner, literals, types);
        }
    }
}

fn literal(inst: &Inst, literals: &FxHashMap<Value, Operand>, types: &[Type]) -> Option<Operand> {
    match inst.op {
        Op::Cast => inst.op.evaluate(&[*literals.get(&inst.args[0].value()?)?], inst.results[0].ty(types)),
        _ => inst.tests_literal().then(|| inst.args[0]),
    }
}
