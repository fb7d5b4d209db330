//! A block of a reduction whose wires are sums of floats, or totals that any order gives.
//!
//! One loop writes the terms of each sum to a buffer, and `c/sums.h` adds those up in vectors. Memory would be idle meanwhile,
//! so that also prefetches the cells that follow those which the loop read, as the next block or row will want them.

use bend_net::{Prim, Scalar};

use super::{Iterations, Planes};
use crate::analysis::operators_among;
use crate::ir::{Builder, Effect, For, Op, Operand, Region, Renaming, Routine, Type};

/// The cells that the routines write after the terms.
const SPARE: i64 = 64;

/// The operator of each wire, if the reduction is of that kind.
pub fn operators(combine: &Region) -> Option<Vec<Prim>> {
    operators_among(combine, |prim| prim.neutral().is_some() || routine(prim).is_some())
}

fn routine(operator: Prim) -> Option<Routine> {
    match (operator.verb(), operator.output()) {
        ("add", Scalar::F32) => Some(Routine::SumF32),
        ("add", Scalar::F64) => Some(Routine::SumF64),
        _ => None,
    }
}

/// `count` is at most `block`.
pub fn block(
    b: &mut Builder,
    work: &Iterations,
    operators: &[Prim],
    [first, count]: [Operand; 2],
    block: i64,
) -> Vec<Operand> {
    let (sums, totals): (Vec<_>, Vec<_>) = (0..operators.len()).partition(|&wire| routine(operators[wire]).is_some());
    let types: Vec<_> = sums.iter().map(|&wire| Type::Scalar(operators[wire].output())).collect();
    let planes = Planes::new(b, &types, count.constant().unwrap_or(block) + SPARE);
    let neutral = |prim: Prim| Some(Operand::Const(prim.output(), prim.neutral()?));
    let from: Vec<_> = operators.iter().copied().filter_map(neutral).collect();
    let attributes = For { is_independent: true, is_entered: true, ..For::default() };
    let reached = b.for_loop(attributes, count, &from, |b, k, so_far| {
        let value = work.value(b, first, k);
        planes.put(b, k, &sums.iter().map(|&wire| value[wire]).collect::<Vec<_>>());
        totals.iter().zip(so_far).map(|(&wire, &total)| b.prim(operators[wire].verb(), &[total, value[wire]])).collect()
    });
    let end = b.add(first, count);
    let (view, next) = streamed(b, work.body, end).unwrap_or((planes.0[0].view, Operand::index(0)));
    let cells = b.get(Routine::FirstCell, &[view]);
    let (mut planes, mut reached) = (planes.0.iter(), reached.into_iter());
    let result = |&operator: &Prim| match routine(operator) {
        Some(routine) => planes.next().map(|plane| b.get(routine, &[plane.view, count, cells, next])),
        None => reached.next(),
    };
    operators.iter().filter_map(result).collect()
}

/// The view and the offset in bytes of a cell that this iteration would read, which need not exist. One that lies further on than
/// its counter is preferred, since that is in a row of many.
fn streamed(b: &mut Builder, body: &Region, iteration: Operand) -> Option<(Operand, Operand)> {
    let (mut unknown, mut renaming) = (body.own_values(), Renaming::of(&body.params, &[iteration]));
    let (mut counters, mut found) = (vec![Operand::from(body.params[0])], None);
    unknown.remove(&body.params[0]);
    for inst in &body.insts {
        if inst.args.iter().any(|arg| arg.value().is_some_and(|value| unknown.contains(&value))) {
            continue;
        }
        match inst.op {
            Op::Load(field) if found.is_none() || !counters.contains(&inst.args[1]) => {
                let offset = b.mul(renaming.get(inst.args[1]), Operand::index(field.cell_size.into()));
                found = Some((renaming.get(inst.args[0]), offset));
                if counters.contains(&inst.args[1]) { continue } else { break }
            }
            Op::Check => renaming.bind(&inst.results, &[renaming.get(inst.args[0])]),
            _ if inst.effect(&b.types) == Effect::Pure => b.copy(inst, &mut renaming, None),
            _ => continue,
        }
        unknown.remove(&inst.results[0]);
        if matches!(inst.op, Op::Cast | Op::Check) && counters.contains(&inst.args[0]) {
            counters.push(inst.results[0].into());
        }
    }
    found
}
