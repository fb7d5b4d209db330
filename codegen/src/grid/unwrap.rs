//! Takes the wraps and tests out of the indices that a thread's loops load at, where the host can tell that they do
//! nothing. Such an index is then worked out as wide as an address, so the compiler can step a pointer.

use rustc_hash::{FxHashMap, FxHashSet};

use super::copy::{Step, copy, has, kind};
use super::nest::{Condition, Nest, as_offset, is_ring};
use crate::ir::{Builder, Inst, Op, Operand, ParKind, Region, Renaming, Type, Value};

/// The most instructions of one index that are written anew.
const FUEL: u32 = 40;

/// A `par` with plainer indices, and the test that the host must make before it may run that instead.
pub fn unwrap_indices(b: &mut Builder, par: &Inst) -> Option<(Condition, Inst)> {
    let (mut nest, mut condition, mut plain) = (Nest::new(par), Condition::ALWAYS, FxHashMap::default());
    let (mut repeated, mut passing) = (Vec::new(), FxHashSet::default());
    let repeats = kind(par) == Some(ParKind::Reduce) || has(par, |inst| matches!(inst.op, Op::Atomic(..)));
    repeated_loads(&par.regions[0], repeats, &mut repeated);
    for load in repeated {
        let Some(cast) =
            nest.definitions.get(load.args[1]).filter(|it| it.op == Op::Cast && b.ty(it.args[0]) == Type::U32)
        else {
            continue;
        };
        // The tests that are left are those that the host could not settle.
        let is_tested = nest.definitions.get(cast.args[0]).is_some_and(|inst| inst.op == Op::Check);
        let found = within_bounds(b, &mut nest, cast.args[0]);
        if let Some((test, index)) =
            found.filter(|found| found.0 == Operand::TRUE || !is_tested && has_wrap(&nest, cast))
        {
            condition.require(b, test);
            plain.insert(cast.results[0], index);
            passing.insert(cast.args[0]);
        }
    }
    (!plain.is_empty()).then_some(())?;
    let mut widen = |b: &mut Builder, inst: &Inst, renaming: &mut Renaming| {
        let Some(&result) = inst.results.first() else { return Step::Copy };
        if inst.op == Op::Check && passing.contains(&result.into()) {
            return Step::Replace(renaming.all(&inst.args[..1]));
        }
        let Some(&index) = plain.get(&result) else { return Step::Copy };
        let wide = widened(b, &nest, index, renaming, &mut { FUEL });
        Step::Replace(vec![wide.unwrap_or_else(|| b.cast(renaming.get(index), Type::INDEX))])
    };
    let regions = par.regions.iter().map(|region| copy(b, region, &mut Renaming::default(), &mut widen)).collect();
    Some((condition, Inst { regions, ..par.clone() }))
}

fn has_wrap(nest: &Nest, cast: &Inst) -> bool {
    nest.definitions.get(cast.args[0]).is_some_and(super::offsets::is_wrap)
}

fn repeated_loads<'a>(region: &'a Region, repeats: bool, found: &mut Vec<&'a Inst>) {
    for inst in &region.insts {
        found.extend((repeats && matches!(inst.op, Op::Load(_))).then_some(inst));
        inst.regions.iter().for_each(|inner| repeated_loads(inner, repeats || inst.is_loop(), found));
    }
}

/// The sum that an index wraps, and the test that it neither wraps there nor overflows.
fn within_bounds(b: &mut Builder, nest: &mut Nest, index: Operand) -> Option<(Operand, Operand)> {
    let (inst, mut test) = (nest.definitions.get(index)?, Condition::ALWAYS);
    let sum = match (inst.verb(), &inst.args[..]) {
        (verb, &[sum, bound, ..]) if super::offsets::is_wrap(inst) => {
            let (bound, high) = (nest.on_host(b, bound)?, nest.range(b, sum).1);
            let mut length = b.cast(bound, Type::INDEX);
            if verb == "and" {
                let mask = length;
                length = b.add(mask, Operand::index(1));
                let overlap = b.prim("and", &[mask, length]);
                test.require_that(b, overlap, "is_eq", Operand::index(0));
            }
            test.require_that(b, high, "is_lt", length);
            sum
        }
        _ => index,
    };
    is_affine(nest, sum, 0).then_some(())?;
    let is_exact = nest.is_exact(b, sum);
    test.require(b, is_exact);
    Some((test.possible()?, sum))
}

/// Whether it is a sum with a counter among its terms. One that is not would most likely fail the host's test.
fn is_affine(nest: &Nest, integer: Operand, depth: u32) -> bool {
    let is_counter = |value: Value| nest.counts.contains_key(&value);
    let is_term = |inst: &&Inst| depth < 8 && (inst.op == Op::Cast || matches!(inst.verb(), "add" | "sub" | "mul"));
    integer.value().is_some_and(is_counter)
        || nest
            .definitions
            .get(integer)
            .filter(is_term)
            .is_some_and(|inst| inst.args.iter().any(|&arg| is_affine(nest, arg, depth + 1)))
}

/// The sums and products that [`Nest::is_exact`] judges, done on indices.
fn widened(b: &mut Builder, nest: &Nest, integer: Operand, renaming: &Renaming, fuel: &mut u32) -> Option<Operand> {
    *fuel = fuel.checked_sub(1)?;
    let ty = b.ty(integer);
    match nest.definitions.get(integer).filter(|_| !nest.is_on_host(integer)).map(|inst| (inst, &inst.args[..])) {
        Some((inst, &[left, right])) if is_ring(ty) && matches!(inst.verb(), "add" | "sub" | "mul") => {
            let sides = [widened(b, nest, left, renaming, fuel)?, widened(b, nest, right, renaming, fuel)?];
            Some(b.prim(inst.verb(), &sides))
        }
        Some((inst, &[from])) if inst.op == Op::Cast && b.ty(from).bytes() == 8 && ty.bytes() >= 4 => {
            widened(b, nest, from, renaming, fuel)
        }
        _ => Some(as_offset(b, renaming.get(integer))),
    }
}
