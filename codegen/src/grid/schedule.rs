//! Gives a schedule and a grid to each `par` whose iterations are for single threads.

use bend_machine::grid::MOST_PARTIALS;
use bend_net::Scalar;

use super::atomics::{Leaves, is_atomic};
use super::batch::{self, BYTES_IN_FLIGHT, Share};
use super::collapse::collapsed;
use super::copy::{has, kind, lambda, map, repeat, top_loops, types_of};
use super::nest::{ONE, ZERO};
use super::pool::device_slice;
use super::rows;
use super::sums::neutral;
use super::team::{BLOCK, cells_of_scan, for_thread};
use crate::analysis::operators;
use crate::ir::{Builder, Inst, Op, Operand, ParKind, Routine, Schedule, Type};

/// With fewer iterations a card is not full, and more threads are better than batches.
const FEWEST_BATCHED: i64 = 1 << 18;

pub fn schedule(b: &mut Builder, par: &Inst) -> Vec<Operand> {
    if !has(par, is_atomic) || kind(par) == Some(ParKind::Scan) {
        return for_threads(b, par, true);
    }
    // An inner map is left only where `bins` has made it.
    let is_keys = |inst: &&Inst| kind(inst) == Some(ParKind::Map);
    let (is_leaves, one_leaf) = (top_loops(&par.regions[0]).iter().any(is_keys), as_one_leaf(b, par));
    let leaves = if is_leaves { par } else { &one_leaf };
    let keys = top_loops(&leaves.regions[0]).into_iter().find(|inst| kind(inst).is_some()).expect("it has one");
    let in_place = |b: &mut Builder| match is_leaves {
        true => (collapsed(b, par, &mut |b, flat| _ = for_threads(b, flat, true)), Vec::new()).1,
        false => for_threads(b, par, true),
    };
    match Leaves::of(b, leaves, keys) {
        Some(leaves) => b.if_else(leaves.fit.0, |b| leaves.launch(b), in_place),
        None => in_place(b),
    }
}

fn as_one_leaf(b: &mut Builder, par: &Inst) -> Inst {
    let mut results = Vec::new();
    let mut leaf = map(b, ONE, |b, _| results = repeat(b, par));
    leaf.regions[0].args = results;
    leaf
}

/// Unless it `is_batched` a thread takes one value at a time, which is quicker to compile.
pub fn for_threads(b: &mut Builder, par: &Inst, is_batched: bool) -> Vec<Operand> {
    let (count, mut regions) = (par.args[0], for_thread(b, par, false));
    if kind(par) == Some(ParKind::Map) {
        let alone = Inst { regions: regions.clone(), ..par.clone() };
        if let Some((body, bytes)) = is_batched.then(|| rows::staged(b, &alone)).flatten() {
            let args = vec![b.div_ceil(count, Operand::index(BLOCK.into())), Operand::index(bytes), count];
            return b.nested(Op::Schedule(Schedule::GridMap, vec![1]), args, &[], vec![body]);
        }
        let (batch, body) = (batch::size(&regions[0], &b.types, BYTES_IN_FLIGHT), &regions[0]);
        let is_large = b.prim("is_le", &[Operand::index(FEWEST_BATCHED), count]);
        let (mut threads, block) = (count, Operand::index(BLOCK.into()));
        if is_batched && batch > 1 && is_large != Operand::FALSE {
            let window = b.select(is_large, Operand::index((BLOCK * batch).into()), block);
            let blocks = b.div_ceil(count, window);
            threads = b.mul(blocks, block);
            regions[0] = lambda(b, &[Type::INDEX], |b, thread| {
                let thread = b.cast(thread[0], Type::U32);
                let [block, member] = ["div", "mod"].map(|verb| b.prim(verb, &[thread, Operand::u32(BLOCK)]));
                let [block, member] = [block, member].map(|number| b.cast(number, Type::INDEX));
                let start = b.mul(block, window);
                let end = b.add(start, window);
                Share { start, end: b.min(end, count), member, members: BLOCK.into(), batch }.run(b, body, true);
                Vec::new()
            });
        }
        let args = vec![b.div_ceil(threads, block), ZERO, threads];
        return b.nested(Op::Schedule(Schedule::GridMap, vec![1]), args, &[], regions);
    }
    let batch = if is_batched { batch::ordered(&regions) } else { 1 };
    let pieces = b.div_ceil(count, Operand::index((BLOCK * batch).into()));
    if kind(par) == Some(ParKind::Scan) {
        // A count of the blocks, and for each a flag and a value.
        let nodes = b.mul(pieces, Operand::index(1 + regions[0].args.len() as i64));
        let words = b.add(nodes, ONE);
        let shared = device_slice(b, words, Scalar::U64, true);
        regions.extend(cells_of_scan(b, par, par.args[1], false));
        b.nested(Op::Schedule(Schedule::GridScan, vec![batch]), vec![pieces, ZERO, count, shared], &[], regions);
        b.run(Routine::ReleaseView, &[shared]);
        return Vec::new();
    }
    let neutrals = operators(&regions[1]).map(|operators| b.arm(|_| operators.into_iter().map(neutral).collect()));
    let schedule = if neutrals.is_some() { Schedule::GridSum } else { Schedule::GridReduce };
    regions.extend(neutrals);
    let args = vec![b.min(pieces, Operand::index(MOST_PARTIALS as i64)), ZERO, count];
    b.nested(Op::Schedule(schedule, vec![batch]), args, &types_of(b, &par.results), regions)
}
