//! Chooses what runs each iteration of an outermost `par`: a thread, a warp, a block or several blocks. Where that depends
//! on sizes that are known only as the program runs, the host chooses among kernels.

use bend_net::Scalar;

use super::atomics::is_atomic;
use super::checks::without_checks;
use super::collapse::{collapsed, collapsed_inside};
use super::copy::{has, is_par, kind, lambda, map, repeat, types_of};
use super::device::is_temporary;
use super::flatten::{assume_loops_run, flatten, unit_accesses};
use super::nest::{Condition, LARGEST_U32, Nest, ZERO};
use super::pool::device_slice;
use super::schedule::for_threads;
use super::segments::{LONGEST_SHORT, Segments};
use super::team::{self, BLOCK, THREAD, WARP, WRITTEN_OUT};
use crate::ir::{Builder, Field, Inst, Operand, ParKind, Region, Routine, Type};

/// With fewer iterations than this, a thread for each would leave most of a card idle, and so would a warp for each.
const FEW: i64 = 2048;
/// A thread takes inner loops up to this long, even if they run along rows.
const NARROW: i64 = 8;
/// A block has work for all its warps from this length on.
const WIDE: i64 = 512;
const ANY_WIDTH: i64 = u32::MAX as i64;

/// Writes a `par` without the tests that the host can settle, and a plain kernel for when one of those fails.
pub fn settle_checks(b: &mut Builder, par: &Inst) -> Option<Vec<Operand>> {
    let (condition, unchecked) = without_checks(b, par)?;
    let is_map = kind(par) == Some(ParKind::Map);
    // The serial loops of a leaf are spread in any case, since the host's test may be wrong about them.
    let is_plain = !par.regions[0].any(Inst::is_loop) || (is_map && par.regions[0].any(is_par));
    let plainly = |b: &mut Builder| {
        if !is_map {
            return for_threads(b, par, false);
        }
        collapsed(b, par, &mut |b, flat| {
            let size = if Inner::of(b, flat).is_some_and(|inner| inner.is_along) { WARP } else { THREAD };
            team::launch(b, flat, size, ANY_WIDTH, ZERO);
        });
        Vec::new()
    };
    let is_plain = is_plain && (is_map || !has(par, is_temporary));
    Some(b.if_else(condition.0, |b| repeat(b, &unchecked), |b| if is_plain { plainly(b) } else { repeat(b, par) }))
}

/// What is for single threads stays a `par`, since later passes may yet spread the loops in it.
pub fn assign(b: &mut Builder, par: &Inst) -> Vec<Operand> {
    if kind(par) == Some(ParKind::Map) {
        collapsed(b, par, &mut assign_map);
        return Vec::new();
    }
    let alone = Inst { regions: team::for_thread(b, par, true), ..par.clone() };
    let (_, running) = assume_loops_run(b, &alone);
    let flattens = kind(par) == Some(ParKind::Reduce) && flatten(b, &running, false).is_some();
    if has(par, is_temporary) || (!flattens && Inner::of(b, par).is_some_and(|inner| inner.wants_teams(b, par))) {
        return through_cells(b, par, &mut |b, map| _ = assign(b, map));
    }
    repeat(b, &alone)
}

/// Has `run` write a map that stores the values of a reduction or a scan, which then only loads them.
pub fn through_cells(b: &mut Builder, par: &Inst, run: &mut dyn FnMut(&mut Builder, &Inst)) -> Vec<Operand> {
    let (count, types) = (par.args[0], b.types_of(&par.regions[0].args));
    let slices: Vec<_> = types
        .iter()
        .map(|ty| device_slice(b, count, if ty.bytes() == 8 { Scalar::U64 } else { Scalar::U32 }, false))
        .collect();
    let field = |ty: Type| Field { cell_size: ty.bytes().max(4), offset: 0 };
    let values = map(b, count, |b, index| {
        let value = b.expand(&par.regions[0], &[index]);
        slices.iter().zip(value).for_each(|(&slice, wire)| b.store(field(b.ty(wire)), slice, index, wire));
    });
    run(b, &values);
    let element = lambda(b, &[Type::INDEX], |b, index| {
        slices.iter().zip(&types).map(|(&slice, &ty)| b.load(field(ty), slice, index[0], ty)).collect()
    });
    let regions = vec![element, team::for_thread(b, par, true).swap_remove(1)];
    let results = b.nested(par.op.clone(), par.args.clone(), &types_of(b, &par.results), regions);
    slices.into_iter().for_each(|slice| b.run(Routine::ReleaseView, &[slice]));
    results
}

/// The `par` loops in an iteration, which a team could share.
struct Inner {
    /// Whether neighbouring cells lie along those, and not along the outer one.
    is_along: bool,
    /// The most iterations of any.
    widest: Operand,
}

fn shared_loops<'a>(region: &'a Region, found: &mut Vec<&'a Inst>) {
    for inst in &region.insts {
        if !is_par(inst) {
            inst.regions.iter().for_each(|inner| shared_loops(inner, found));
        } else if inst.args[0].constant().is_none_or(|count| count > WRITTEN_OUT) {
            found.push(inst);
        }
    }
}

impl Inner {
    /// Nothing, if there are only maps that can be spread over the grid.
    fn of(b: &mut Builder, par: &Inst) -> Option<Inner> {
        let (body, mut nest, mut loops) = (&par.regions[0], Nest::new(par), Vec::new());
        shared_loops(body, &mut loops);
        let is_ordered = |inst: &&Inst| kind(inst) != Some(ParKind::Map);
        let stays_whole = loops.iter().any(is_ordered) || body.any(|inst| is_temporary(inst) || is_atomic(inst));
        (stays_whole && !loops.is_empty()).then_some(())?;
        let along = |inner: &Inst, counter| unit_accesses(&inner.regions[0], &nest.definitions, counter);
        let is_along = loops.iter().any(|it| along(it, it.regions[0].params[0]) > along(it, body.params[0]));
        let widest = loops.iter().fold(ZERO, |widest, inner| {
            let own = nest.most(b, inner.args[0]);
            b.max(widest, own)
        });
        // Single threads can count in their block's shared memory.
        Some(Inner { is_along: is_along && !body.any(is_atomic), widest: b.min(widest, LARGEST_U32) })
    }

    /// The test that a thread for each iteration is best.
    fn is_alone(&self, b: &mut Builder, count: Operand) -> Operand {
        let widest = if self.is_along { NARROW } else { LONGEST_SHORT };
        let is_narrow = b.prim("is_le", &[self.widest, Operand::index(widest)]);
        let are_many = if self.is_along { Operand::FALSE } else { b.prim("is_le", &[Operand::index(FEW), count]) };
        if [is_narrow, are_many].contains(&Operand::TRUE) {
            Operand::TRUE
        } else {
            b.prim("or", &[is_narrow, are_many])
        }
    }

    fn wants_teams(&self, b: &mut Builder, par: &Inst) -> bool {
        self.is_alone(b, par.args[0]) != Operand::TRUE
    }
}

fn either(b: &mut Builder, test: Operand, then: impl FnOnce(&mut Builder), otherwise: impl FnOnce(&mut Builder)) {
    b.if_else(test, |b| (then(b), Vec::new()).1, |b| (otherwise(b), Vec::new()).1);
}

fn assign_map(b: &mut Builder, par: &Inst) {
    let alone = |b: &mut Builder, widest: i64| {
        if has(par, is_temporary) || widest < ANY_WIDTH {
            return team::launch(b, par, THREAD, widest, ZERO);
        }
        let regions = team::for_thread(b, par, true);
        b.nested(par.op.clone(), par.args.clone(), &[], regions);
    };
    let Some(mut inner) = Inner::of(b, par) else { return alone(b, ANY_WIDTH) };
    let flat = collapsed_inside(b, par);
    if let Some(flat) = &flat {
        // The lanes of a team go along the cells of a nest, once it is one map.
        inner = Inner { is_along: true, ..Inner::of(b, flat).unwrap_or(inner) };
    }
    let (count, widest, segments) = (par.args[0], inner.widest, Segments::of(par));
    if let Some(segments) = segments.as_ref().filter(|it| inner.is_along && it.may_be_short(b)) {
        let is_short = b.prim("is_le", &[widest, Operand::index(LONGEST_SHORT)]);
        return either(b, is_short, |b| segments.launch_short(b, widest), |b| segments.launch(b, widest));
    }
    let together = |b: &mut Builder| {
        if let Some(segments) = &segments {
            return segments.launch(b, widest);
        }
        let is_wide = Condition::ordered(b, &[(count, Operand::index(FEW)), (Operand::index(WIDE), widest)]);
        let shared = flat.as_ref().unwrap_or(par);
        let team = |size| move |b: &mut Builder| team::launch(b, shared, size, ANY_WIDTH, ZERO);
        either(b, is_wide.0, team(BLOCK), team(WARP));
    };
    let is_alone = inner.is_alone(b, count);
    either(b, is_alone, |b| alone(b, if inner.is_along { NARROW } else { ANY_WIDTH }), together);
}
