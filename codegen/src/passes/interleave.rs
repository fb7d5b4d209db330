//! Runs four independent iterations as one, where each waits on a chain of floats along its own row.
//!
//! A running sum, a filter or a sweep of a tridiagonal solve takes the latency of its arithmetic for each cell, and leaves
//! the processor mostly idle. The chains of neighbouring rows fill that time.

use super::cost::is_long;
use super::interchange::uniform_values;
use crate::analysis::{Access, Linears};
use crate::ir::{
    Builder, Definitions, Effect, Exit, For, Function, Inst, Level, Op, Operand, Region, Renaming, Type, Value,
};

const TOGETHER: i64 = 4;
/// In instructions.
const LARGEST_BODY: usize = 120;
/// In instructions. Beside more work the latency hardly shows.
const LARGEST_LINK: usize = 32;
/// The processor overlaps shorter chains by itself.
const SHORTEST_CHAIN: i64 = 64;

pub fn interleave_rows(function: &mut Function) {
    Builder::rewrite(function, |b, inst| {
        let Op::For(attributes @ For { level: Level::Serial, is_independent: true, .. }) = inst.op else {
            return Err(inst);
        };
        let (count, body) = (inst.args[0], &inst.regions[0]);
        if !applies(count, body, &b.types) {
            return Err(inst);
        }
        let attributes = For { is_entered: false, ..attributes };
        Ok(in_groups(b, attributes, count, TOGETHER, body, |b, iterations| _ = together(b, body, iterations)))
    });
}

/// Runs a body that carries nothing for so many iterations at a time, and then for each that is left.
pub fn in_groups(
    b: &mut Builder,
    attributes: For,
    count: Operand,
    size: i64,
    body: &Region,
    group: impl FnOnce(&mut Builder, &mut [Renaming]),
) -> Vec<Operand> {
    let count = b.prim("max", &[count, Operand::index(0)]);
    let groups = b.prim("div", &[count, Operand::index(size)]);
    b.for_loop(attributes, groups, &[], |b, number, _| {
        let first = b.mul(number, Operand::index(size));
        let iteration = |k| Renaming::of(&body.params, &[b.add(first, Operand::index(k))]);
        let mut iterations: Vec<_> = (0..size).map(iteration).collect();
        group(b, &mut iterations);
        Vec::new()
    });
    let done = b.mul(groups, Operand::index(size));
    let left = b.sub(count, done);
    b.for_loop(attributes, left, &[], |b, k, _| {
        let counter = b.add(done, k);
        b.expand(body, &[counter])
    })
}

/// Whether independent iterations with this body would be interleaved.
pub fn applies(count: Operand, body: &Region, types: &[Type]) -> bool {
    let is_other = |inst: &Inst| match inst.op {
        Op::For(For { level: Level::Serial, .. }) => !is_chain(inst, body, types),
        Op::Store(_) => false,
        _ => inst.is_loop() || inst.effect(types) > Effect::Fails,
    };
    body.args.is_empty()
        && body.size() <= LARGEST_BODY
        && count.constant().is_none_or(|count| count >= TOGETHER)
        && body.any(Inst::is_loop)
        && !body.any(is_other)
        && uniform_values(body, types).is_some()
}

/// Whether each iteration of a `for` is short, and needs one float of the one before.
fn is_chain(inst: &Inst, around: &Region, types: &[Type]) -> bool {
    let link = &inst.regions[0];
    let floats = inst.results.iter().filter(|result| result.ty(types).is_float()).count();
    let passes_cell = || {
        let accesses = Access::all(link, &mut Linears::narrow(Definitions::of(around), types));
        let inside = link.own_values();
        let is_earlier = |read: &Access, write: &Access| {
            let step = write.index.coefficient(link.params[0]) as i32;
            (read.view, &read.index.terms) == (write.view, &write.index.terms)
                && write.index.terms.keys().all(|term| *term == link.params[0] || !inside.contains(term))
                && write.index.constant.wrapping_sub(read.index.constant) as i32 == step
        };
        let (writes, reads): (Vec<_>, Vec<_>) = accesses.iter().partition(|access| access.writes);
        link.any(|inst| matches!(inst.op, Op::Store(_)) && inst.args[2].ty(types).is_float())
            && reads.iter().any(|read| writes.iter().any(|write| is_earlier(read, write)))
    };
    link.size() <= LARGEST_LINK
        && inst.args[0].constant().is_none_or(|count| count >= SHORTEST_CHAIN)
        && !link.any(|inst| inst.is_loop() || is_long(inst))
        && (floats == 1 || floats == 0 && passes_cell())
}

/// Writes a region for all of the iterations, which take one way through its loops. Gives what each yields, in turn.
fn together(b: &mut Builder, region: &Region, iterations: &mut [Renaming]) -> Vec<Operand> {
    let each = |iterations: &[Renaming], operands: &[Operand]| -> Vec<_> {
        iterations.iter().flat_map(|values| values.all(operands)).collect()
    };
    let share = |iterations: &mut [Renaming], values: &[Value], all: &[Operand]| {
        iterations.iter_mut().zip(all.chunks(values.len().max(1))).for_each(|(own, part)| own.bind(values, part));
    };
    for inst in &region.insts {
        if !inst.holds_loop() {
            iterations.iter_mut().for_each(|values| b.copy(inst, values, None));
            continue;
        }
        let types: Vec<_> = inst.results.iter().map(|result| result.ty(&b.types)).collect();
        let types = types.repeat(iterations.len());
        let args = [vec![iterations[0].get(inst.args[0])], each(iterations, &inst.args[1..])].concat();
        let regions = inst.regions.iter().map(|inner| match &inner.params[..] {
            [] => b.arm(|b| together(b, inner, iterations)),
            [counter, carried @ ..] => b.region(&[&[Type::INDEX], &types[..]].concat(), |b, params| {
                iterations.iter_mut().for_each(|values| values.bind(&[*counter], &params[..1]));
                share(iterations, carried, &params[1..]);
                (Exit::Yield, together(b, inner, iterations))
            }),
        });
        let regions = regions.collect();
        b.origin = inst.origin;
        share(iterations, &inst.results, &b.nested(inst.op.clone(), args, &types, regions));
    }
    each(iterations, &region.args)
}
