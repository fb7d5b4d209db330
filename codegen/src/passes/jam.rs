//! Unroll and jam: where each iteration of a loop adds to the same row of cells, several share one pass along the row.
//!
//! The row is then loaded and stored once for all of them, and their operands stream in side by side. Each cell still takes
//! its terms in order. That is the product of a vector and a matrix, and any nest that is too thin for `contraction`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::interleave::in_groups;
use crate::analysis::{Access, Linears, are_independent_and_dense};
use crate::ir::{
    Builder, Definitions, Effect, Exit, Field, For, Function, Inst, Level, Op, Operand, Ownership, Region, Renaming,
    Type, Value,
};

const TOGETHER: i64 = 8;
/// In instructions. Beside more work the row's traffic hardly shows.
const LARGEST_BODY: usize = 40;
/// For each iteration. With more, the addresses would not fit the registers.
const MOST_STREAMS: usize = 1;

pub fn jam_rows(function: &mut Function) {
    Builder::rewrite(function, |b, inst| {
        let Op::For(attributes @ For { level: Level::Serial, .. }) = inst.op else { return Err(inst) };
        let (count, body) = (inst.args[0], &inst.regions[0]);
        let is_long = count.constant().is_none_or(|count| count >= 2 * TOGETHER);
        if !(is_long && inst.results.is_empty() && body.size() <= LARGEST_BODY && adds_to_row(body, &b.types)) {
            return Err(inst);
        }
        let attributes = For { is_entered: false, ..attributes };
        Ok(in_groups(b, attributes, count, TOGETHER, body, |b, iterations| jammed(b, body, iterations)))
    });
}

/// The one inner loop that a region ends with, if every iteration reaches it alike and only reads before it.
fn row_loop<'a>(region: &'a Region, inside: &FxHashSet<Value>, types: &[Type]) -> Option<&'a Inst> {
    let (last, before) = region.insts.split_last()?;
    let only_reads = |inst: &Inst| inst.regions.is_empty() && inst.effect(types) <= Effect::Fails;
    let is_uniform = last.args.first()?.value().is_none_or(|value| !inside.contains(&value));
    (region.exit == Exit::Yield && before.iter().all(only_reads) && last.results.is_empty() && is_uniform)
        .then_some(())?;
    match (&last.op, &last.regions[..]) {
        (Op::For(For { level: Level::Serial, .. }), [row]) => {
            let is_plain = |inst: &Inst| only_reads(inst) || matches!(inst.op, Op::Store(_));
            row.insts.iter().all(is_plain).then_some(last)
        }
        (Op::Switch(_), [skip, arm] | [arm, skip]) if skip.insts.is_empty() && skip.exit == Exit::Yield => {
            row_loop(arm, inside, types)
        }
        _ => None,
    }
}

fn adds_to_row(body: &Region, types: &[Type]) -> bool {
    let Some(row_loop) = row_loop(body, &body.own_values(), types) else { return false };
    let (row, mut linears) = (&row_loop.regions[0], Linears::narrow(Definitions::of(body), types));
    let mut moving = FxHashSet::from_iter([body.params[0]]);
    body.visit(&mut |inst| {
        if matches!(inst.op, Op::Load(_))
            || inst.args.iter().filter_map(|arg| arg.value()).any(|it| moving.contains(&it))
        {
            moving.extend(&inst.results);
        }
    });
    let stays = |operand: Operand| operand.value().is_none_or(|value| !moving.contains(&value));
    let stores: Vec<_> = row.insts.iter().filter(|inst| matches!(inst.op, Op::Store(_))).collect();
    let is_written = |view: Operand| stores.iter().any(|store| store.args[0] == view);
    let loads_row = |inst: &&Inst| matches!(inst.op, Op::Load(_)) && is_written(inst.args[0]);
    let is_own_cell =
        |inst: &Inst| stores.iter().all(|store| store.args[0] != inst.args[0] || store.args[1] == inst.args[1]);
    let is_sound = |inst: &Inst| match inst.op {
        Op::Load(_) | Op::Store(_) if inst.args[0].ty(types) == Type::View(Ownership::Shared) => false,
        Op::Load(_) | Op::Store(_) if is_written(inst.args[0]) => {
            row.insts.iter().any(|own| std::ptr::eq(own, inst))
                && is_own_cell(inst)
                && inst.args[..2].iter().all(|&it| stays(it))
        }
        Op::Load(_) => stays(inst.args[0]),
        _ => true,
    };
    let streams = row.insts.iter().filter(|inst| matches!(inst.op, Op::Load(_)) && !stays(inst.args[1])).count();
    let accesses = Access::all(row, &mut linears);
    let is_independent = matches!(row_loop.op, Op::For(For { is_independent: true, .. }))
        || are_independent_and_dense(row, &accesses, types);
    row.insts.iter().any(|inst| loads_row(&inst))
        && streams <= MOST_STREAMS
        && is_independent
        && !body.any(|inst| !is_sound(inst))
}

/// Writes some iterations as one.
fn jammed(b: &mut Builder, region: &Region, iterations: &mut [Renaming]) {
    let Some((last, before)) = region.insts.split_last().filter(|(last, _)| last.holds_loop()) else { return };
    for values in &mut *iterations {
        before.iter().for_each(|inst| b.copy(inst, values, None));
    }
    let regions = last.regions.iter().map(|inner| match inner.params[..] {
        [counter] => b.region(&[Type::INDEX], |b, own| {
            iterations.iter_mut().for_each(|values| values.bind(&[counter], own));
            along_row(b, inner, iterations);
            (Exit::Yield, Vec::new())
        }),
        _ => b.arm(|b| {
            jammed(b, inner, iterations);
            Vec::new()
        }),
    });
    let regions = regions.collect();
    b.append(Inst { regions, ..last.clone() });
}

/// Only the last iteration stores. The others hand their values on.
fn along_row(b: &mut Builder, row: &Region, iterations: &mut [Renaming]) {
    let (mut cells, count): (FxHashMap<(Operand, Field), Operand>, _) = (FxHashMap::default(), iterations.len());
    for (number, values) in (1..).zip(iterations) {
        for inst in &row.insts {
            match inst.op {
                Op::Load(field) if let Some(&value) = cells.get(&(inst.args[0], field)) => {
                    values.bind(&inst.results, &[value]);
                }
                Op::Store(field) => {
                    cells.insert((inst.args[0], field), values.get(inst.args[2]));
                    if number == count {
                        b.copy(inst, values, None);
                    }
                }
                _ => b.copy(inst, values, None),
            }
        }
    }
}
