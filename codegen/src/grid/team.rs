//! The code of a *team*: the thread, the warp or the block that runs one iteration of a map.
//!
//! Its threads share each `par` in the body, and run the code between those alike, but that only the first writes.

use bend_machine::grid::GRID_BLOCK_SIZE;

use super::batch::{self, BYTES_IN_FLIGHT, Share, each_stride};
use super::copy::{Step, copy, expand, has, is_par, is_write, kind, lambda, types_of};
use super::device::is_temporary;
use super::nest::ZERO;
use super::pool::Pool;
use super::sums::neutral;
use crate::analysis::operators;
use crate::ir::{Builder, For, Inst, Op, Operand, Par, ParKind, Region, Renaming, Routine, Schedule, Type};

pub const THREAD: u32 = 1;
pub const WARP: u32 = 32;
pub const BLOCK: u32 = GRID_BLOCK_SIZE;
/// What a block may have without asking for more.
pub const SHARED_BYTES: i64 = 48 << 10;
/// A reduction of no more values is written out, for each thread to run.
pub const WRITTEN_OUT: i64 = 4;

#[derive(Clone, Copy)]
pub struct Team<'a> {
    size: u32,
    pool: Option<&'a Pool>,
    /// The most that the count of a `par` can be that is in no other.
    widest: i64,
    /// Whether an ordered reduction or a scan stays a `par`, for the passes that are still to come.
    is_open: bool,
}

/// Writes a kernel that runs a map, with a team of this size for each iteration.
pub fn launch(b: &mut Builder, map: &Inst, size: u32, widest: i64, shared_bytes: Operand) {
    let (count, body, pool) = (map.args[0], &map.regions[0], Pool::new(b, map, size));
    let (team, teams) =
        (Team { size, pool: pool.as_ref(), widest, is_open: false }, pool.as_ref().map_or(count, |it| it.teams));
    let iteration = |b: &mut Builder, index| _ = team.expand(b, body, &[index], &mut Renaming::default());
    let each = lambda(b, &[Type::INDEX], |b, index| {
        if teams == count {
            iteration(b, index[0])
        } else {
            each_stride(b, count, index[0], teams, iteration)
        }
        Vec::new()
    });
    let blocks = b.div_ceil(teams, Operand::index((BLOCK / size).into()));
    b.nested(Op::Schedule(Schedule::GridMap, vec![size]), vec![blocks, shared_bytes, teams], &[], vec![each]);
    if let Some(pool) = pool {
        b.run(Routine::ReleaseView, &[pool.view]);
    }
}

/// The regions of a `par`, for one thread to run.
pub fn for_thread(b: &mut Builder, par: &Inst, is_open: bool) -> Vec<Region> {
    par.regions.iter().map(|region| Team { is_open, ..Team::ALONE }.copy(b, region, &mut Renaming::default())).collect()
}

/// Stores a value in a cell of the target of a `par`.
pub fn put(b: &mut Builder, par: &Inst, target: Operand, index: Operand, value: &[Operand]) {
    let Op::Par(Par { cell, .. }) = &par.op else { unreachable!("only a `par` has a target") };
    cell.iter().zip(value).for_each(|(&field, &wire)| b.store(field, target, index, wire));
}

impl Team<'_> {
    pub const ALONE: Team<'static> = Team { size: THREAD, pool: None, widest: u32::MAX as i64, is_open: false };

    pub fn expand(self, b: &mut Builder, region: &Region, params: &[Operand], renaming: &mut Renaming) -> Vec<Operand> {
        expand(b, region, params, renaming, &mut |b, inst, renaming| self.rule(b, inst, renaming))
    }

    pub fn copy(self, b: &mut Builder, region: &Region, renaming: &mut Renaming) -> Region {
        copy(b, region, renaming, &mut |b, inst, renaming| self.rule(b, inst, renaming))
    }

    pub fn rule(self, b: &mut Builder, inst: &Inst, renaming: &mut Renaming) -> Step {
        if let Some(pool) = self.pool.filter(|_| is_temporary(inst)) {
            return Step::Replace(vec![pool.place(b, inst.results[0], &renaming.all(&inst.args))]);
        }
        if !is_par(inst) && (self.size == THREAD || !is_write(inst)) {
            return Step::Copy;
        }
        let routine = if self.size == WARP { Routine::SyncWarp } else { Routine::SyncBlock };
        let sync = |b: &mut Builder| (self.size != THREAD && has(inst, is_write)).then(|| b.run(routine, &[]));
        sync(b);
        let results = if is_par(inst) {
            self.par(b, inst, renaming)
        } else {
            let member = self.member(b);
            let is_first = b.prim("is_eq", &[member, ZERO]);
            b.when(is_first, |b| b.copy(inst, renaming, None));
            Vec::new()
        };
        sync(b);
        Step::Replace(results)
    }

    fn member(self, b: &mut Builder) -> Operand {
        let thread = b.get(Routine::Thread, &[]);
        let member = b.prim("mod", &[thread, Operand::u32(self.size)]);
        b.cast(member, Type::INDEX)
    }

    fn par(self, b: &mut Builder, par: &Inst, renaming: &mut Renaming) -> Vec<Operand> {
        let (args, alone) = (renaming.all(&par.args), Team { pool: self.pool, is_open: self.is_open, ..Team::ALONE });
        let mut regions: Vec<_> = par.regions.iter().map(|region| alone.copy(b, region, renaming)).collect();
        let (count, types) = (args[0], types_of(b, &par.results));
        let neutrals = regions.get(1).map_or(Some(Vec::new()), operators).filter(|_| kind(par) != Some(ParKind::Scan));
        match kind(par) {
            Some(ParKind::Reduce) if let Some(count @ 1..=WRITTEN_OUT) = count.constant() => {
                tree(b, &regions, 0, count)
            }
            _ if let Some(operators) = neutrals.filter(|_| self.size == THREAD) => {
                let first: Vec<_> = operators.into_iter().map(neutral).collect();
                let attributes = For { is_independent: true, is_entered: true, ..For::default() };
                b.for_loop(attributes, count, &first, |b, index, sum| {
                    let value = b.expand(&regions[0], &[index]);
                    regions.get(1).map_or(Vec::new(), |combine| b.expand(combine, &[sum, &value].concat()))
                })
            }
            Some(ParKind::Map) => {
                let (member, batch) = (self.member(b), batch::size(&regions[0], &b.types, 2 * BYTES_IN_FLIGHT).min(8));
                Share { start: ZERO, end: count, member, members: self.size.into(), batch }.run(b, &regions[0], false);
                Vec::new()
            }
            _ if self.is_open => b.nested(par.op.clone(), args, &types, regions),
            kind => {
                let widest = count.constant().unwrap_or(self.widest).max(1) as u64;
                let batch = batch::ordered(&regions);
                let height = |leaf: u32| widest.div_ceil(leaf.into()).next_power_of_two().ilog2();
                if kind == Some(ParKind::Reduce) {
                    let schedule = Op::Schedule(Schedule::TeamReduce, vec![self.size, batch, height(batch)]);
                    return b.nested(schedule, vec![count], &types, regions);
                }
                regions.extend(cells_of_scan(b, par, args[1], true));
                b.nested(Op::Schedule(Schedule::TeamScan, vec![self.size, batch, height(1)]), vec![count], &[], regions)
            }
        }
    }
}

/// The region that stores a prefix, and if it is wanted the one that loads it again.
pub fn cells_of_scan(b: &mut Builder, scan: &Inst, target: Operand, loads: bool) -> Vec<Region> {
    let Op::Par(Par { cell, .. }) = &scan.op else { unreachable!("a scan is a `par`") };
    let types = b.types_of(&scan.regions[0].args);
    let store = lambda(b, &[&[Type::INDEX], &types[..]].concat(), |b, params| {
        put(b, scan, target, params[0], &params[1..]);
        Vec::new()
    });
    let load = |b: &mut Builder, index: &[Operand]| {
        cell.iter().zip(&types).map(|(&field, &ty)| b.load(field, target, index[0], ty)).collect()
    };
    [store].into_iter().chain(loads.then(|| lambda(b, &[Type::INDEX], load))).collect()
}

/// The fixed bracketing of so many values.
fn tree(b: &mut Builder, regions: &[Region], first: i64, count: i64) -> Vec<Operand> {
    if count == 1 {
        return b.expand(&regions[0], &[Operand::index(first)]);
    }
    let half = 1 << (count - 1).ilog2();
    let sides = [tree(b, regions, first, half), tree(b, regions, first + half, count - half)];
    b.expand(&regions[1], &sides.concat())
}
