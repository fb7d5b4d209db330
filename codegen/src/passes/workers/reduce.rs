//! Maps and reductions.
//!
//! An operator that gives one result in any order keeps a running total, and sums of floats have a module of their own.
//! Any other combines a block of values level by level: combining neighbours, and passing an odd last value up as it is,
//! brackets a range exactly as cutting it at the largest power of two does, and each level is a loop that vectorises.

use super::outline::{even_halves, halves, offers};
use super::{Iterations, Planes, UNSHARED, Workers, for_each, sums};
use crate::ir::{Builder, Exit, For, Inst, Op, Operand, Type};

/// The most bytes of values in a block. With its tree, that is half of a first-level cache.
const BLOCK_BYTES: u32 = 8 << 10;
/// In instructions: the most that a short reduction is written out to.
const LARGEST_UNROLLED: i64 = 600;
/// In instructions: a body that is worth a second copy.
pub const SMALL_BODY: usize = 60;

impl Workers<'_> {
    /// A map is a reduction of no wires.
    pub(super) fn reduce(&mut self, b: &mut Builder, work: &Iterations) -> Vec<Operand> {
        let (types, zero) = (b.types_of(&work.body.args), Operand::index(0));
        let neutral = work.neutral();
        let block = 1 << (BLOCK_BYTES / types.iter().map(|ty| ty.bytes()).sum::<u32>().clamp(1, BLOCK_BYTES)).ilog2();
        let longest = match neutral {
            Some(_) => work.grain,
            None if types.iter().all(|ty| ty.scalar().is_some()) => {
                let most = b.min(work.grain, Operand::index(block));
                most.constant().map_or(most, |most| Operand::index(1 << most.ilog2()))
            }
            None => Operand::index(1),
        };
        let leaf = |b: &mut Builder, first: Operand, count: Operand| match &neutral {
            Some(neutral) => running_total(b, work, first, count, neutral),
            None if longest == Operand::index(1) => work.value(b, first, zero),
            // Every block of a literal range but the last is whole, so that each level has a literal length.
            None if let (Some(all), Some(whole), None) =
                (work.count.constant(), longest.constant(), count.constant()) =>
            {
                let is_whole = if all % whole == 0 { Operand::TRUE } else { b.prim("is_eq", &[count, longest]) };
                let last = |b: &mut Builder| tree(b, work, first, Operand::index(all % whole), &types, block);
                b.if_else(is_whole, |b| tree(b, work, first, longest, &types, block), last)
            }
            None => tree(b, work, first, count, &types, block),
        };
        let is_leaf = if longest == UNSHARED { Operand::TRUE } else { b.prim("is_le", &[work.count, longest]) };
        let has_own_leaf =
            neutral.is_some() && work.body.size() <= self.largest_own_leaf && !work.body.any(Inst::is_loop);
        let is_leaf = if has_own_leaf || is_leaf == Operand::TRUE { is_leaf } else { Operand::FALSE };
        let signature = (&[Type::INDEX; 2][..], &types[..]);
        let divide = |b: &mut Builder| {
            // The frames of a recursion must not hold a block.
            let apart = (neutral.is_none() || work.body.any(|inst| matches!(inst.op, Op::Buffer(_))))
                .then(|| self.outline(b, "leaf", signature, |_, b, _, range| leaf(b, range[0], range[1])));
            let recursion = self.outline(b, "range", signature, |_, b, itself, range| {
                let is_leaf = b.prim("is_le", &[range[1], longest]);
                let leaf = |b: &mut Builder| {
                    if let Some(apart) = &apart { apart.call(b, range) } else { leaf(b, range[0], range[1]) }
                };
                b.if_else(is_leaf, leaf, |b| {
                    let cut = if neutral.is_some() { even_halves } else { halves };
                    let [low, high] = cut(b, range[0], range[1]);
                    let tests = [b.less(work.grain, range[1]), offers(b)];
                    let forks = b.prim("and", &tests);
                    let both = b.if_else(
                        forks,
                        |b| itself.fork(b, [&low, &high]),
                        |b| [itself.call(b, &low), itself.call(b, &high)].concat(),
                    );
                    work.combined(b, &both[..types.len()], &both[types.len()..])
                })
            });
            recursion.call(b, &[zero, work.count])
        };
        b.if_else(is_leaf, |b| leaf(b, zero, work.count), divide)
    }

    /// Runs `body` for each index, with so many to a leaf.
    pub(super) fn map(
        &mut self,
        b: &mut Builder,
        count: Operand,
        grain: Operand,
        body: impl FnOnce(&mut Builder, Operand),
    ) {
        let body = b.region(&[Type::INDEX], |b, index| {
            body(b, index[0]);
            (Exit::Yield, Vec::new())
        });
        let has_some = b.less(Operand::index(0), count);
        b.when(has_some, |b| _ = self.reduce(b, &Iterations { count, grain, body: &body, combine: None }));
    }
}

pub fn running_total(
    b: &mut Builder,
    work: &Iterations,
    first: Operand,
    count: Operand,
    from: &[Operand],
) -> Vec<Operand> {
    b.for_loop(For { is_independent: true, is_entered: true, ..For::default() }, count, from, |b, k, total| {
        let value = work.value(b, first, k);
        work.combined(b, total, &value)
    })
}

pub fn written_out(b: &mut Builder, work: &Iterations, first: Operand, count: Operand) -> Vec<Operand> {
    if count == Operand::index(1) {
        return work.value(b, first, Operand::index(0));
    }
    let [left, right] = halves(b, first, count).map(|[first, count]| written_out(b, work, first, count));
    work.combined(b, &left, &right)
}

fn tree(
    b: &mut Builder,
    work: &Iterations,
    first: Operand,
    count: Operand,
    types: &[Type],
    block: i64,
) -> Vec<Operand> {
    let size = work.body.size() + work.combine.map_or(0, |combine| combine.size());
    if count
        .constant()
        .is_some_and(|count| count <= 32 && count * size as i64 <= LARGEST_UNROLLED && !work.body.any(Inst::is_loop))
    {
        return written_out(b, work, first, count);
    }
    if let Some(operators) = work.combine.and_then(sums::operators) {
        return sums::block(b, work, &operators, [first, count], block);
    }
    let (planes, zero) = (Planes::new(b, types, 2 * count.constant().unwrap_or(block) + 32), Operand::index(0));
    // The lowest level is half of the tree. Of values that are cheap to make in pairs, it need not be stored.
    let mut loads = 0;
    work.body.visit(&mut |inst| loads += usize::from(matches!(inst.op, Op::Load(_))));
    let count = if size <= SMALL_BODY && loads <= 2 && !work.body.any(Inst::is_loop) {
        pair_up(b, work, count, &planes, zero, |b, k| work.value(b, first, k))
    } else {
        for_each(b, count, |b, k| {
            let value = work.value(b, first, k);
            planes.put(b, k, &value);
        });
        count
    };
    // Each level lies after the one below.
    let next = |b: &mut Builder, &[start, count]: &[Operand; 2]| {
        let above = b.add(start, count);
        let below = |b: &mut Builder, k| {
            let index = b.add(start, k);
            planes.get(b, index)
        };
        [above, pair_up(b, work, count, &planes, above, below)]
    };
    let mut level = [zero, count];
    while level[1].constant().is_some_and(|count| count > 1) {
        level = next(b, &level);
    }
    if level[1].constant().is_none() {
        level[0] = b.repeat(&level, |b, level| {
            let is_top = b.prim("is_le", &[level[1], Operand::index(1)]);
            b.leave_if(is_top, Exit::Break, level.to_vec());
            next(b, &[level[0], level[1]]).to_vec()
        })[0];
    }
    planes.get(b, level[0])
}

/// Writes, from `start` on, the level above `count` values. Gives its count.
fn pair_up(
    b: &mut Builder,
    work: &Iterations,
    count: Operand,
    planes: &Planes,
    start: Operand,
    below: impl Fn(&mut Builder, Operand) -> Vec<Operand>,
) -> Operand {
    let (one, pairs) = (Operand::index(1), b.prim("shr", &[count]));
    for_each(b, pairs, |b, k| {
        let even = b.mul(k, Operand::index(2));
        let (odd, index) = (b.add(even, one), b.add(start, k));
        let (left, right) = (below(b, even), below(b, odd));
        let both = work.combined(b, &left, &right);
        planes.put(b, index, &both);
    });
    let spare = b.prim("and", &[count, one]);
    let is_odd = b.prim("is_eq", &[spare, one]);
    b.when(is_odd, |b| {
        let (last, index) = (b.sub(count, one), b.add(start, pairs));
        let value = below(b, last);
        planes.put(b, index, &value);
    });
    b.sub(count, pairs)
}
