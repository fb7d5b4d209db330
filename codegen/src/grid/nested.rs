//! A `par` within another is run by the thread of the outer iteration, or else by a warp that takes that iteration.

use super::copy::{Step, copy, expand, has, is_par, types_of};
use super::flatten::unit_loads;
use super::nest::{ONE, ZERO};
use super::sums::neutral;
use crate::analysis::operators;
use crate::ir::{
    Builder, Conversion, Definitions, Exit, For, Inst, Op, Operand, ParKind, Region, Renaming, Routine, Type,
};

const LANES: i64 = 32;
/// No grid has more threads than a `u32` can number.
const MOST_WARPS: i64 = 1 << 26;
/// The height of the subtrees that a thread reduces without a loop.
const WRITTEN_OUT: u32 = 3;

fn kind(inst: &Inst) -> Option<ParKind> {
    if let Op::Par(par) = &inst.op { Some(par.kind) } else { None }
}

/// Writes a `par` with no other in it, unless one is of a kind that this cannot serve.
pub fn unnest(b: &mut Builder, par: &Inst) -> Vec<Operand> {
    let (args, regions) = if suits_warps(par) {
        let (count, body) = for_warps(b, par);
        (vec![count], vec![body])
    } else {
        let regions = par.regions.iter().map(|region| copy(b, region, &mut Renaming::default(), &mut for_thread));
        (par.args.clone(), regions.collect())
    };
    b.nested(par.op.clone(), args, &types_of(b, &par.results), regions)
}

/// Whether a map's iterations reduce along neighbouring cells, or in a way that one thread cannot.
fn suits_warps(par: &Inst) -> bool {
    let (body, definitions) = (&par.regions[0], Definitions::of(&par.regions[0]));
    let wants_warp = |inner: &Inst| {
        let (term, count) = (&inner.regions[0], inner.args[0].constant());
        let is_along = unit_loads(term, &definitions, term.params[0]) > unit_loads(term, &definitions, body.params[0]);
        count.map_or(is_along || operators(&inner.regions[1]).is_none(), |count| is_along && count >= LANES)
    };
    kind(par) == Some(ParKind::Map) && has_reduction(body, &wants_warp)
}

/// Those in an inner map are each for one thread anyway.
fn has_reduction(region: &Region, test: &impl Fn(&Inst) -> bool) -> bool {
    region.insts.iter().filter(|inst| kind(inst) != Some(ParKind::Map)).any(|inst| {
        (kind(inst) == Some(ParKind::Reduce) && test(inst))
            || inst.regions.iter().any(|inner| has_reduction(inner, test))
    })
}

fn for_thread(b: &mut Builder, inst: &Inst, renaming: &mut Renaming) -> Step {
    if !matches!(kind(inst), Some(ParKind::Map | ParKind::Reduce)) {
        return Step::Copy;
    }
    let (count, mut inner) = (renaming.get(inst.args[0]), Inner { par: inst, renaming });
    let height = count.constant().map_or(u32::BITS, |count| (count as u64).next_power_of_two().ilog2());
    Step::Replace(match inner.neutrals() {
        Some(neutrals) => inner.strided(b, count, &neutrals, ZERO, ONE),
        None => inner.subtree(b, ZERO, height, count),
    })
}

/// The count and the body of a map with 32 threads for each of its iterations. They all run the code between the inner
/// loops alike, but that only the first stores.
fn for_warps(b: &mut Builder, par: &Inst) -> (Operand, Region) {
    let (count, warps) = (par.args[0], b.min(par.args[0], Operand::index(MOST_WARPS)));
    let body = b.region(&[Type::INDEX], |b, thread| {
        let thread = b.cast(thread[0], Type::U32);
        let [warp, lane] = ["div", "mod"].map(|verb| b.prim(verb, &[thread, Operand::u32(LANES as u32)]));
        let iteration = |b: &mut Builder, index: Operand| {
            expand(b, &par.regions[0], &[index], &mut Renaming::default(), &mut |b, inst, renaming| {
                for_warp(b, inst, renaming, lane)
            })
        };
        let warp = b.cast(warp, Type::INDEX);
        if warps == count {
            return (Exit::Yield, iteration(b, warp));
        }
        (Exit::Yield, each_stride(b, count, &[], warp, warps, |b, index, _| iteration(b, index)))
    });
    (b.mul(warps, Operand::index(LANES)), body)
}

fn for_warp(b: &mut Builder, inst: &Inst, renaming: &mut Renaming, lane: Operand) -> Step {
    let is_store = |inst: &Inst| matches!(inst.op, Op::Store(_));
    if !(is_store(inst) || matches!(kind(inst), Some(ParKind::Map | ParKind::Reduce))) {
        return Step::Copy;
    }
    let sync = |b: &mut Builder| has(inst, is_store).then(|| b.run(Routine::SyncWarp, &[]));
    sync(b);
    let (args, mut inner) = (renaming.all(&inst.args), Inner { par: inst, renaming });
    let results = if !is_par(inst) {
        let is_first = b.prim("is_eq", &[lane, Operand::u32(0)]);
        b.if_else(is_first, |b| b.nested(inst.op.clone(), args, &[], Vec::new()), |_| Vec::new())
    } else if let Some(neutrals) = inner.neutrals() {
        let first = b.cast(lane, Type::INDEX);
        let own = inner.strided(b, args[0], &neutrals, first, Operand::index(LANES));
        inner.across_lanes(b, own, lane, Operand::u32(LANES as u32))
    } else {
        inner.in_windows(b, args[0], lane)
    };
    sync(b);
    Step::Replace(results)
}

/// A loop over every `stride`th index below the count, from `first` on.
fn each_stride(
    b: &mut Builder,
    count: Operand,
    start: &[Operand],
    first: Operand,
    stride: Operand,
    body: impl FnOnce(&mut Builder, Operand, &[Operand]) -> Vec<Operand>,
) -> Vec<Operand> {
    let (left, spare) = (b.sub(count, first), b.sub(stride, ONE));
    let rounded = b.add(left, spare);
    let turns = b.prim("div", &[rounded, stride]);
    let attributes = For { is_independent: true, is_entered: first == ZERO, ..For::default() };
    b.for_loop(attributes, turns, start, |b, turn, carried| {
        let way = b.mul(turn, stride);
        let index = b.add(first, way);
        body(b, index, carried)
    })
}

/// The value that another lane has.
fn from_lane(b: &mut Builder, value: &[Operand], source: Operand) -> Vec<Operand> {
    let convert = |b: &mut Builder, operand: Operand, ty: Type| {
        if b.ty(operand) == ty {
            return operand;
        }
        let word = if b.ty(operand) == Type::Term {
            operand
        } else {
            b.op(Op::Convert(Conversion::ToField), &[operand], Type::Term)
        };
        if ty == Type::Term { word } else { b.op(Op::Convert(Conversion::FromField), &[word], ty) }
    };
    let shuffle = |&wire: &Operand| {
        let ty = b.ty(wire);
        let (routine, carrier) =
            if ty.bytes() <= 4 { (Routine::Shuffle, Type::U32) } else { (Routine::ShuffleWord, Type::Term) };
        let own = convert(b, wire, carrier);
        let other = b.get(routine, &[own, source]);
        convert(b, other, ty)
    };
    value.iter().map(shuffle).collect()
}

/// A map or a reduction within another.
struct Inner<'a> {
    par: &'a Inst,
    renaming: &'a mut Renaming,
}

impl Inner<'_> {
    /// If its values may be combined in any order. A map has none.
    fn neutrals(&self) -> Option<Vec<Operand>> {
        Some(self.par.regions.get(1).map_or(Some(Vec::new()), operators)?.into_iter().map(neutral).collect())
    }

    fn undefined(&self, b: &mut Builder) -> Vec<Operand> {
        types_of(b, &self.par.results).into_iter().map(|ty| b.op(Op::Undefined, &[], ty)).collect()
    }

    fn value(&mut self, b: &mut Builder, index: Operand) -> Vec<Operand> {
        expand(b, &self.par.regions[0], &[index], self.renaming, &mut for_thread)
    }

    fn combined(&mut self, b: &mut Builder, left: &[Operand], right: &[Operand]) -> Vec<Operand> {
        let combine = self.par.regions.get(1);
        combine
            .map(|combine| expand(b, combine, &[left, right].concat(), self.renaming, &mut for_thread))
            .unwrap_or_default()
    }

    fn strided(
        &mut self,
        b: &mut Builder,
        count: Operand,
        neutrals: &[Operand],
        first: Operand,
        stride: Operand,
    ) -> Vec<Operand> {
        each_stride(b, count, neutrals, first, stride, |b, index, sum| {
            let value = self.value(b, index);
            self.combined(b, sum, &value)
        })
    }

    /// The subtree of this height that starts at `first`. Each level is a loop over its one or two sides, so that the
    /// left sides that wait are in registers.
    fn subtree(&mut self, b: &mut Builder, first: Operand, height: u32, count: Operand) -> Vec<Operand> {
        let Some(below) = height.checked_sub(1) else { return self.value(b, first) };
        let (half, is_whole) =
            (Operand::index(1 << below), count.constant().is_some_and(|count| count % (1 << height) == 0));
        let middle = b.add(first, half);
        if is_whole && height <= WRITTEN_OUT && !self.par.regions[0].any(Inst::is_loop) {
            let [left, right] = [first, middle].map(|first| self.subtree(b, first, below, count));
            return self.combined(b, &left, &right);
        }
        let has_right = if is_whole { Operand::TRUE } else { b.less(middle, count) };
        let (sides, nothing) = (b.select(has_right, Operand::index(2), ONE), self.undefined(b));
        b.for_loop(For { is_entered: true, ..For::default() }, sides, &nothing, |b, side, left| {
            let (way, is_right) = (b.mul(side, half), b.less(ZERO, side));
            let first = b.add(first, way);
            let own = self.subtree(b, first, below, count);
            b.if_else(is_right, |b| self.combined(b, left, &own), |_| own.clone())
        })
    }

    /// Every lane gets the root of the values of the first `count` lanes.
    fn across_lanes(
        &mut self,
        b: &mut Builder,
        mut value: Vec<Operand>,
        lane: Operand,
        count: Operand,
    ) -> Vec<Operand> {
        for gap in [1, 2, 4, 8, 16] {
            let (other, offset) = (b.add(lane, Operand::u32(gap)), b.prim("and", &[lane, Operand::u32(2 * gap - 1)]));
            let tests = [b.prim("is_eq", &[offset, Operand::u32(0)]), b.less(other, count)];
            let (combines, right) = (b.prim("and", &tests), from_lane(b, &value, other));
            value = b.if_else(combines, |b| self.combined(b, &value, &right), |_| value.clone());
        }
        from_lane(b, &value, Operand::u32(0))
    }

    /// The fixed bracketing, 32 values at a time, as `reduce_run` of `reduce.cuh` goes about it.
    fn in_windows(&mut self, b: &mut Builder, count: Operand, lane: Operand) -> Vec<Operand> {
        let (nothing, none, one) = (self.undefined(b), Operand::u32(0), Operand::u32(1));
        let (wires, own) = (nothing.len(), b.cast(lane, Type::INDEX));
        let mut last = each_stride(b, count, &nothing.repeat(2), ZERO, Operand::index(LANES), |b, first, carried| {
            let (waiting, index, left) = (&carried[..wires], b.add(first, own), b.sub(count, first));
            let (has_own, present) = (b.less(index, count), b.min(left, Operand::index(LANES)));
            let value = b.if_else(has_own, |b| self.value(b, index), |_| nothing.clone());
            let (is_last, present) = (b.prim("is_eq", &[left, present]), b.cast(present, Type::U32));
            let value = self.across_lanes(b, value, lane, present);
            let window = b.prim("div", &[first, Operand::index(LANES)]);
            let start = [vec![b.cast(window, Type::U32), none], value].concat();
            let mut ending = b.repeat(&start, |b, state| {
                let (&[bits, level], value) = state.split_first_chunk().expect("it has both");
                let bit = b.prim("and", &[bits, one]);
                let (rest, waits) = (b.select(is_last, bits, bit), b.prim("is_eq", &[bit, one]));
                let is_done = b.prim("is_eq", &[rest, none]);
                b.leave_if(is_done, Exit::Break, state.to_vec());
                let left = from_lane(b, waiting, level);
                let value = b.if_else(waits, |b| self.combined(b, &left, value), |_| value.to_vec());
                [vec![b.prim("shr", &[bits]), b.add(level, one)], value].concat()
            });
            let (value, is_keeper) = (ending.split_off(2), b.prim("is_eq", &[lane, ending[1]]));
            let kept: Vec<_> = value.iter().zip(waiting).map(|(&new, &old)| b.select(is_keeper, new, old)).collect();
            [kept, value].concat()
        });
        last.split_off(wires)
    }
}
