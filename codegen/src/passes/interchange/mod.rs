//! Moves a loop of independent iterations inside the serial loops in its body, where it can go to the lanes of vectors.
//!
//! A sum of floats keeps its order, so the loop that makes it does not vectorise; but the sums of neighbouring results can
//! be made side by side. That is how `for j: for k: c[j] += a[k] * b[k, j]` comes to run along the rows of `b`. Each
//! iteration still does all that it did, in the same order.

mod distribute;

use distribute::{Distributor, mentions};
use rustc_hash::FxHashSet;

use super::cost::is_branching;
use crate::analysis::{Strides, is_reduction};
use crate::ir::{Builder, Definitions, Effect, Exit, For, Function, Inst, Level, Op, Operand, Region, Type, Value};

/// Fewer iterations do not fill a vector.
const FEWEST_ITERATIONS: i64 = 8;
/// In instructions.
const LARGEST_BODY: usize = 1500;
/// What the iterations of one block keep between their loops: half of a first-level cache.
const BLOCK_BYTES: u32 = 16 << 10;
const SHORTEST_BLOCK: u32 = 64;
const LONGEST_BLOCK: u32 = 4096;

pub fn interchange(function: &mut Function) {
    Builder::rewrite(function, |b, inst| {
        let Op::For(attributes @ For { level: Level::Serial, is_independent: true, .. }) = inst.op else {
            return Err(inst);
        };
        let (count, body) = (inst.args[0], &inst.regions[0]);
        let Some(uniform) = plan(count, body, &b.types) else { return Err(inst) };
        let write = |b: &mut Builder, first, count, block, totals: &[Operand]| {
            Distributor::new(body, &uniform, first, count, block).write(b, totals)
        };
        let (trial, totals) = (b.begin(&[]), &inst.args[1..]);
        let (_, bytes) = write(b, Operand::index(0), count, 1, totals);
        b.end(trial, Default::default());
        let Some(block) = bytes.map(|bytes| BLOCK_BYTES / bytes.max(1)).filter(|&block| block >= SHORTEST_BLOCK) else {
            return Err(inst);
        };
        let block = 1 << block.min(LONGEST_BLOCK).ilog2();
        if count.constant().is_some_and(|count| count <= block.into()) {
            return Ok(write(b, Operand::index(0), count, block, totals).0);
        }
        Ok(in_blocks(b, attributes, &inst.args, block.into(), |b, first, count, totals| {
            write(b, first, count, block, totals).0
        }))
    });
}

/// Writes a loop over blocks of the iterations of a `for` with these arguments. `block` is given the first of one, their
/// count, and what the loop carries.
pub fn in_blocks(
    b: &mut Builder,
    attributes: For,
    args: &[Operand],
    length: i64,
    block: impl FnOnce(&mut Builder, Operand, Operand, &[Operand]) -> Vec<Operand>,
) -> Vec<Operand> {
    let length = Operand::index(length);
    let blocks = b.div_ceil(args[0], length);
    b.for_loop(For { is_independent: false, ..attributes }, blocks, &args[1..], |b, number, totals| {
        let first = b.mul(number, length);
        let left = b.sub(args[0], first);
        let count = b.min(left, length);
        block(b, first, count, totals)
    })
}

/// Whether a loop of independent iterations with this body would be moved inside.
pub fn applies(count: Operand, body: &Region, types: &[Type]) -> bool {
    plan(count, body, types).is_some()
}

/// The values in the body that are the same for all iterations, and can be worked out ahead of them.
fn plan(count: Operand, body: &Region, types: &[Type]) -> Option<FxHashSet<Value>> {
    let is_plain = |inst: &Inst| match inst.op {
        Op::For(attributes) => attributes.level == Level::Serial,
        Op::Store(_) => true,
        Op::Loop | Op::Par(_) | Op::Slot => false,
        _ => inst.effect(types) <= Effect::Fails,
    };
    // A running total must wait for the last stretch, which takes the iterations in order.
    let last_loop = body.insts.iter().rposition(Inst::holds_loop)?;
    let uses_total = |inst: &Inst| mentions(inst).iter().any(|value| body.params[1..].contains(value));
    let fits = !body.insts[..=last_loop].iter().any(uses_total)
        && count.constant().is_none_or(|count| count >= FEWEST_ITERATIONS)
        && body.size() <= LARGEST_BODY
        && !body.any(|inst| !is_plain(inst));
    let uniform = fits.then(|| uniform_values(body, types))??;
    let is_scalar = |inst: &Inst| is_branching(inst) && !uniform.contains(&inst.results[0]);
    (!body.any(is_scalar) && pays(body)).then_some(uniform)
}

/// Those that are the same in all iterations, if every iteration takes the same way through the loops of a body.
pub fn uniform_values(body: &Region, types: &[Type]) -> Option<FxHashSet<Value>> {
    let mut uniform = FxHashSet::default();
    find_uniform(body, &body.own_values(), types, &mut uniform).then_some(uniform)
}

/// Says whether every iteration takes the same way through the loops of a region.
fn find_uniform(region: &Region, inside: &FxHashSet<Value>, types: &[Type], uniform: &mut FxHashSet<Value>) -> bool {
    region.exit == Exit::Yield
        && region.insts.iter().all(|inst| {
            let is_uniform = |value: Value| !inside.contains(&value) || uniform.contains(&value);
            if !inst.holds_loop() {
                if inst.only_computes(types) && inst.inputs().all(is_uniform) {
                    uniform.extend(&inst.results);
                }
                return true;
            }
            let is_same_way = inst.args[0].value().is_none_or(is_uniform);
            uniform.extend(inst.regions[0].params.first());
            is_same_way && inst.regions.iter().all(|inner| find_uniform(inner, inside, types, uniform))
        })
}

/// Whether the loops in a body would touch fewer cells that lie apart.
pub fn reads_closer(body: &Region) -> bool {
    let Outlook { apart_before, apart_after, .. } = outlook(body);
    apart_after < apart_before
}

fn pays(body: &Region) -> bool {
    let Outlook { apart_before, apart_after, is_all_serial } = outlook(body);
    apart_after < apart_before || (apart_after == 0 && is_all_serial)
}

/// Of the loops in a body.
struct Outlook {
    /// The loads and stores that would not move by one cell or none.
    apart_before: usize,
    apart_after: usize,
    /// Whether no innermost one vectorises as it is.
    is_all_serial: bool,
}

fn outlook(body: &Region) -> Outlook {
    let definitions = Definitions::of(body);
    let is_buffer = |view| definitions.get(view).is_some_and(|inst| matches!(inst.op, Op::Buffer(_)));
    let mut across = Strides::new(&definitions, body.params[0]);
    let (mut apart_before, mut apart_after, mut is_all_serial) = (0, 0, true);
    body.visit(&mut |inner| {
        let is_counted = matches!(inner.op, Op::For(_) | Op::Par(_));
        let Some(inner) = inner.regions.first().filter(|_| is_counted) else { return };
        let mut along = Strides::new(&definitions, inner.params[0]);
        let mut carried = inner.params[1..].iter().zip(&inner.args);
        let mut carries = carried.any(|(&old, &new)| !is_reduction(&definitions, old, new));
        for inst in inner.paths().into_iter().flat_map(|path| &path.insts) {
            if matches!(inst.op, Op::Load(_) | Op::Store(_)) && !is_buffer(inst.args[0]) {
                let stride = along.of(inst.args[1]);
                apart_before += usize::from(!matches!(stride, Some(-1..=1)));
                apart_after += usize::from(!matches!(across.of(inst.args[1]), Some(-1..=1)));
                carries |= stride == Some(0) && inst.results.is_empty();
            }
        }
        is_all_serial &= carries || inner.any(Inst::is_loop);
    });
    Outlook { apart_before, apart_after, is_all_serial }
}
