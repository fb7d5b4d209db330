//! Scans.
//!
//! An operator that gives one result in any order keeps a running total. For any other, the values go to the target, and
//! are combined there up a tree and down again (Brent and Kung, 1982), which gives the fixed bracketing.

use super::reduce::running_total;
use super::{Cells, Iterations, Planes, Workers, for_each};
use crate::ir::{Builder, Exit, For, Level, Operand, Routine};

/// The most ranges, each with a total in the frame, into which a running total is cut.
const MOST_RANGES: i64 = 256;
/// A body with a shorter grain is too costly to run twice.
const CHEAP_GRAIN: i64 = 2048;
/// The cells of a subtree that stays in the cache, as a power of two.
const BLOCK: i64 = 4096;

const ZERO: Operand = Operand::index(0);
const ONE: Operand = Operand::index(1);

fn divide_up(b: &mut Builder, count: Operand, by: Operand) -> Operand {
    let last = b.sub(count, ONE);
    let before_last = b.prim("div", &[last, by]);
    b.add(before_last, ONE)
}

/// The first index and the count of a range of this length, of which the last may be short.
fn range(b: &mut Builder, work: &Iterations, number: Operand, length: Operand) -> (Operand, Operand) {
    let first = b.mul(number, length);
    let rest = b.sub(work.count, first);
    (first, b.min(length, rest))
}

impl Workers<'_> {
    pub(super) fn scan(&mut self, b: &mut Builder, work: &Iterations, target: &Cells) {
        match work.neutral().filter(|_| work.grain.constant().is_some_and(|grain| grain >= CHEAP_GRAIN)) {
            Some(neutral) => self.scan_by_totals(b, work, target, &neutral),
            None => self.scan_by_tree(b, work, target),
        }
    }

    /// Alone, a worker makes one pass. With helpers, a first pass finds the totals, so that any range can go in any order.
    fn scan_by_totals(&mut self, b: &mut Builder, work: &Iterations, target: &Cells, neutral: &[Operand]) {
        let least = b.mul(work.grain, Operand::index(8));
        let is_long = b.less(least, work.count);
        let wanted = b.get(Routine::WantsWork, &[]);
        let is_shared = b.prim("and", &[is_long, wanted]);
        let share = divide_up(b, work.count, Operand::index(MOST_RANGES));
        let share = b.prim("max", &[share, work.grain]);
        let length = b.select(is_shared, share, work.count);
        let (ranges, totals) = (divide_up(b, work.count, length), Planes::new(b, &target.types, MOST_RANGES));
        let before_last = b.sub(ranges, ONE);
        self.map(b, before_last, ONE, |b, number| {
            let (first, next) = (b.mul(number, length), b.add(number, ONE));
            let total = running_total(b, work, first, length, neutral);
            totals.put(b, next, &total);
        });
        totals.put(b, ZERO, neutral);
        b.for_loop(For { level: Level::Remainder, ..For::default() }, ranges, neutral, |b, number, before| {
            let own = totals.get(b, number);
            let total = work.combined(b, before, &own);
            totals.put(b, number, &total);
            total
        });
        self.map(b, ranges, ONE, |b, number| {
            let ((first, count), before) = (range(b, work, number, length), totals.get(b, number));
            b.for_loop(For { is_entered: true, ..For::default() }, count, &before, |b, k, before| {
                let (index, value) = (b.add(first, k), work.value(b, first, k));
                let prefix = work.combined(b, before, &value);
                target.put(b, index, &prefix);
                prefix
            });
        });
    }

    fn scan_by_tree(&mut self, b: &mut Builder, work: &Iterations, target: &Cells) {
        self.map(b, work.count, work.grain, |b, index| {
            let value = work.value(b, index, ZERO);
            target.put(b, index, &value);
        });
        let (block, grain) = (Operand::index(BLOCK), Operand::index(4));
        let (blocks, whole) = (divide_up(b, work.count, block), b.prim("div", &[work.count, block]));
        self.map(b, blocks, grain, |b, number| {
            let (first, count) = range(b, work, number, block);
            Tree { work, target, first, count, spacing: ONE }.go_up(b);
        });
        // The last cell of each whole block holds its total.
        let ends = Tree { work, target, first: ZERO, count: whole, spacing: block };
        ends.go_up(b);
        ends.go_down(b, Operand::index(1 << 31));
        self.map(b, blocks, grain, |b, number| {
            let (first, count) = range(b, work, number, block);
            Tree { work, target, first, count, spacing: ONE }.go_down(b, Operand::index(BLOCK / 2));
        });
    }
}

/// `count` cells of the target. The one numbered n, from one, ends `n * spacing` cells after `first`.
struct Tree<'a> {
    work: &'a Iterations<'a>,
    target: &'a Cells,
    first: Operand,
    count: Operand,
    spacing: Operand,
}

impl Tree<'_> {
    /// Combines into the cells numbered `from`, and every `2 * width` on, the cell that is `width` before each.
    fn level(&self, b: &mut Builder, from: Operand, width: Operand) {
        let (step, room) = (b.add(width, width), b.sub(self.count, from));
        let has_some = b.prim("is_le", &[from, self.count]);
        b.when(has_some, |b| {
            let further = b.prim("div", &[room, step]);
            let count = b.add(further, ONE);
            let [start, stride, back] = [from, step, width].map(|cells| b.mul(cells, self.spacing));
            let start = b.add(self.first, start);
            let start = b.sub(start, ONE);
            for_each(b, count, |b, k| {
                let way = b.mul(k, stride);
                let index = b.add(start, way);
                let before = b.sub(index, back);
                let (left, right) = (self.target.get(b, before), self.target.get(b, index));
                let both = self.work.combined(b, &left, &right);
                self.target.put(b, index, &both);
            });
        });
    }

    /// Leaves in each cell the reduction of the largest aligned block that ends there.
    fn go_up(&self, b: &mut Builder) {
        b.repeat(&[ONE], |b, width| {
            let double = b.add(width[0], width[0]);
            let is_top = b.less(self.count, double);
            b.leave_if(is_top, Exit::Break, width.to_vec());
            self.level(b, double, width[0]);
            vec![double]
        });
    }

    /// Folds the prefix before its block into each cell whose block is no wider than this. The cell before the first holds
    /// its own prefix already, if there is one.
    fn go_down(&self, b: &mut Builder, widest: Operand) {
        let is_first = b.prim("is_eq", &[self.first, ZERO]);
        let blocks_skipped = b.select(is_first, Operand::index(3), ONE);
        b.repeat(&[widest], |b, width| {
            let is_done = b.prim("is_eq", &[width[0], ZERO]);
            b.leave_if(is_done, Exit::Break, width.to_vec());
            let from = b.mul(width[0], blocks_skipped);
            self.level(b, from, width[0]);
            vec![b.prim("shr", width)]
        });
    }
}
