//! Histograms and scatters, whose iterations name the cells that they write.

use bend_net::Scalar;

use super::outline::{halves, offers};
use super::{Cells, Iterations, Planes, Workers, for_each};
use crate::ir::{Builder, Definitions, Exit, Field, For, Inst, Level, Measure, Op, Operand, Routine, Type};

/// The values that are worked out at once, as a loop that vectorises. The cache is for the cells that they go to.
const BATCH: i64 = 256;
const BYTE: Type = Type::Scalar(Scalar::U8);

/// Gives `put` the index and the value of each of some iterations, in order.
fn deposit(b: &mut Builder, work: &Iterations, range: &[Operand], put: impl Fn(&mut Builder, Operand, &[Operand])) {
    let in_order = For { level: Level::Remainder, is_unrolled: true, ..For::default() };
    if work.body.any(Inst::is_loop) {
        b.for_loop(For::default(), range[1], &[], |b, k, _| {
            let value = work.value(b, range[0], k);
            put(b, value[0], &value[1..]);
            Vec::new()
        });
        return;
    }
    // The wrap or the test of an index does not vectorise, so it is left for when the index is used.
    let (definitions, inside) = (Definitions::of(work.body), work.body.own_values());
    let varies = |operand: &Operand| operand.value().is_some_and(|value| inside.contains(&value));
    let is_test = |inst: &&Inst| (inst.op == Op::Check || inst.verb() == "wrap") && !inst.args[1..].iter().any(varies);
    let widening = definitions.get(work.body.args[0]).filter(|inst| inst.op == Op::Cast);
    let test = widening.and_then(|inst| definitions.get(inst.args[0])).filter(is_test);
    let mut body = work.body.clone();
    if let Some(test) = test {
        body.args[0] = test.args[0];
        let (mut uses, tested) = (0, [test.results[0].into(), work.body.args[0]]);
        body.visit_uses(&mut |operand| uses += usize::from(tested.contains(&operand)));
        body.insts.retain(|inst| uses > 1 || !inst.results.iter().any(|&result| tested.contains(&result.into())));
    }
    // An index fits in half the bytes, and a value that is always the same needs none.
    let varying: Vec<_> = (1..body.args.len()).filter(|&wire| varies(&body.args[wire])).collect();
    let types: Vec<_> = [Type::U32].into_iter().chain(varying.iter().map(|&wire| b.ty(body.args[wire]))).collect();
    let (planes, end) = (Planes::new(b, &types, BATCH), b.add(range[0], range[1]));
    b.repeat(&range[..1], |b, first| {
        let rest = b.sub(end, first[0]);
        let count = b.min(rest, Operand::index(BATCH));
        for_each(b, count, |b, k| {
            let value = Iterations { body: &body, ..*work }.value(b, first[0], k);
            let index = b.cast(value[0], Type::U32);
            planes.put(b, k, &[index].into_iter().chain(varying.iter().map(|&wire| value[wire])).collect::<Vec<_>>());
        });
        b.for_loop(in_order, count, &[], |b, k, _| {
            let (kept, mut value) = (planes.get(b, k), body.args.clone());
            varying.iter().zip(&kept[1..]).for_each(|(&wire, &kept)| value[wire] = kept);
            let tested = |test: &Inst| b.op(test.op.clone(), &[&kept[..1], &test.args[1..]].concat(), Type::U32);
            let index = test.map_or(kept[0], tested);
            let index = b.cast(index, Type::INDEX);
            put(b, index, &value[1..]);
            Vec::new()
        });
        let is_last = b.prim("is_le", &[rest, count]);
        b.leave_if(is_last, Exit::Break, first.to_vec());
        vec![b.add(first[0], count)]
    });
}

fn length(b: &mut Builder, cells: &Cells) -> Operand {
    let length = b.measure(Measure::LENGTH, cells.view);
    b.cast(length, Type::INDEX)
}

/// A new slice of numbers, as long as the target.
fn scratch(b: &mut Builder, target: &Cells, ty: Type, is_zeroed: bool) -> Cells {
    let layout = Operand::u32(ty.scalar().expect("it is a number") as u32);
    let args = [b.measure(Measure::LENGTH, target.view), layout, Operand::bool(is_zeroed)];
    let view = b.op(Op::Routine(Routine::BlankSlice), &args, b.ty(target.view));
    Cells { view, fields: vec![Field::whole(ty)], types: vec![ty] }
}

impl Workers<'_> {
    /// A range that is offered gets bins of its own, which are added in after the join.
    pub(super) fn histogram(&mut self, b: &mut Builder, work: &Iterations, target: &Cells) {
        let combine_into = |b: &mut Builder, bins: &Cells, index: Operand, value: &[Operand]| {
            let old = bins.get(b, index);
            let new = work.combined(b, &old, value);
            bins.put(b, index, &new);
        };
        let (Some(neutral), &[ty]) = (work.neutral(), &target.types[..]) else {
            return deposit(b, work, &[Operand::index(0), work.count], |b, index, value| {
                combine_into(b, target, index, value)
            });
        };
        let bins = length(b, target);
        let worth_bins = b.mul(bins, Operand::index(4));
        let longest = b.prim("max", &[work.grain, worth_bins]);
        let params = [Type::INDEX, Type::INDEX, b.ty(target.view)];
        let recursion = self.outline(b, "range", (&params, &[]), |_, b, itself, params| {
            let own = Cells { view: params[2], ..target.clone() };
            let is_leaf = b.prim("is_le", &[params[1], longest]);
            let leaf = |b: &mut Builder| {
                deposit(b, work, params, |b, index, value| combine_into(b, &own, index, value));
                Vec::new()
            };
            b.if_else(is_leaf, leaf, |b| {
                let [low, high] = halves(b, params[0], params[1]);
                let (with, forks) = (|[first, count]: [Operand; 2], bins: &Cells| [first, count, bins.view], offers(b));
                let fork = |b: &mut Builder| {
                    let other = scratch(b, target, ty, false);
                    for_each(b, bins, |b, bin| other.put(b, bin, &neutral));
                    itself.fork(b, [&with(low, &own), &with(high, &other)]);
                    for_each(b, bins, |b, bin| {
                        let value = other.get(b, bin);
                        combine_into(b, &own, bin, &value);
                    });
                    b.run(Routine::ReleaseView, &[other.view]);
                    Vec::new()
                };
                b.if_else(forks, fork, |b| {
                    [low, high].into_iter().flat_map(|part| itself.call(b, &with(part, &own))).collect()
                })
            })
        });
        recursion.call(b, &[Operand::index(0), work.count, target.view]);
    }

    /// A scatter is usually a permutation, whose writes can go in any order. So workers write at once and mark the cells
    /// that they write. If there are as many marks as values, no two met. Otherwise one worker writes them all again, in
    /// order, over whatever the race left.
    pub(super) fn scatter(&mut self, b: &mut Builder, work: &Iterations, target: &Cells) {
        let (cells, zero, eight) = (length(b, target), Operand::index(0), Operand::index(8));
        let (least, fewest) = (b.mul(work.grain, eight), b.prim("div", &[cells, eight]));
        let least = b.prim("max", &[least, fewest]);
        let tests = [b.less(least, work.count), b.prim("is_le", &[work.count, cells]), b.get(Routine::WantsWork, &[])];
        let is_shared = tests.into_iter().fold(Operand::TRUE, |all, test| b.prim("and", &[all, test]));
        let race = |b: &mut Builder| {
            let marks = scratch(b, target, BYTE, true);
            let last = b.sub(work.count, Operand::index(1));
            let before_last = b.prim("div", &[last, work.grain]);
            let ranges = b.add(before_last, Operand::index(1));
            self.map(b, ranges, Operand::index(1), |b, number| {
                let first = b.mul(number, work.grain);
                let rest = b.sub(work.count, first);
                let range = [first, b.min(rest, work.grain)];
                deposit(b, work, &range, |b, index, value| {
                    target.put(b, index, value);
                    marks.put(b, index, &[Operand::Const(Scalar::U8, 1)]);
                });
            });
            let marked = b.for_loop(For::default(), cells, &[Operand::u32(0)], |b, k, total| {
                let mark = marks.get(b, k)[0];
                let mark = b.cast(mark, Type::U32);
                vec![b.add(total[0], mark)]
            });
            b.run(Routine::ReleaseView, &[marks.view]);
            let marked = b.cast(marked[0], Type::INDEX);
            vec![b.less(marked, work.count)]
        };
        let is_undone = b.if_else(is_shared, race, |_| vec![Operand::TRUE])[0];
        b.when(is_undone, |b| deposit(b, work, &[zero, work.count], |b, index, value| target.put(b, index, value)));
    }
}
