//! Maps in which each iteration runs one reduction. Their threads are shared out by the lengths of the segments.

use bend_machine::grid::{MOST_PARTIALS, MOST_SHARED_SEGMENTS, PARTIAL_WORDS};

use super::batch;
use super::collapse::reads_stay;
use super::copy::{Step, before, expand, has, is_write, kind, lambda, repeats, top_loops, types_of, way_to};
use super::device::is_temporary;
use super::nest::{ONE, ZERO};
use super::team::{BLOCK, Team, WARP};
use crate::ir::{Builder, Inst, Op, Operand, ParKind, Region, Renaming, Schedule, Type};

/// The longest that are laid out in shared memory, for a thread to reduce each.
pub const LONGEST_SHORT: i64 = 32;
/// The values that a warp lays out, and the words that they take with a gap after each segment.
const LAID_OUT: i64 = 256;
const ROOM: i64 = LAID_OUT + WARP as i64;
const WIDEST_SHORT: i64 = 4;
const WARPS: Operand = Operand::index((BLOCK / WARP) as i64);

pub struct Segments<'a> {
    map: &'a Inst,
    reduce: &'a Inst,
    way: Vec<(&'a Inst, usize)>,
    /// What each value is computed after.
    before: Vec<&'a Inst>,
}

impl<'a> Segments<'a> {
    pub fn of(map: &'a Inst) -> Option<Segments<'a>> {
        let body = &map.regions[0];
        let [reduce] = top_loops(body)[..] else { return None };
        let way = way_to(body, reduce)?;
        let before = before(body, &way, reduce);
        let only_reads = !before.iter().chain([&reduce]).any(|inst| has(inst, is_write)) && !body.any(is_temporary);
        let fits = kind(reduce) == Some(ParKind::Reduce) && only_reads && !before.iter().any(|inst| repeats(inst));
        (fits && reads_stay(body, &before)).then_some(Segments { map, reduce, way, before })
    }

    /// At most, in words of 4 bytes.
    fn words(&self, b: &Builder) -> i64 {
        let types = types_of(b, &self.reduce.results);
        types.len() as i64 * if types.iter().any(|ty| ty.bytes() == 8) { 2 } else { 1 }
    }

    pub fn may_be_short(&self, b: &Builder) -> bool {
        self.words(b) <= WIDEST_SHORT
    }

    /// None is longer than `longest`. Each gets a warp, or as many as fill the device if they are few.
    pub fn launch(&self, b: &mut Builder, longest: Operand) {
        let (count, regions) = (self.map.args[0], self.regions(b));
        let room = (2 * MOST_SHARED_SEGMENTS).min(MOST_PARTIALS * PARTIAL_WORDS / self.reduce.results.len());
        let (batch, longest) = (batch::ordered(&self.reduce.regions), b.max(longest, ONE));
        let wanted = b.div_ceil(longest, Operand::index((WARP * batch).into()));
        let share = b.prim("div", &[Operand::index(room as i64), count]);
        let parts = b.min(wanted, share);
        let parts = b.max(parts, ONE);
        let warps = b.mul(count, parts);
        let args = vec![b.div_ceil(warps, WARPS), ZERO, count, b.cast(parts, Type::U32)];
        b.nested(Op::Schedule(Schedule::GridSegments, vec![batch]), args, &[], regions);
    }

    pub fn launch_short(&self, b: &mut Builder, longest: Operand) {
        let (count, regions, longest) = (self.map.args[0], self.regions(b), b.max(longest, ONE));
        let fitting = b.prim("div", &[Operand::index(LAID_OUT), longest]);
        let share = b.min(fitting, Operand::index(WARP.into()));
        let (warps, bytes) = (b.div_ceil(count, share), b.mul(WARPS, Operand::index(4 * ROOM * self.words(b))));
        let args = vec![b.div_ceil(warps, WARPS), bytes, count, b.cast(longest, Type::U32), b.cast(share, Type::U32)];
        let most = longest.constant().unwrap_or(LONGEST_SHORT) as u32;
        let numbers = vec![batch::ordered(&self.reduce.regions).min(most), ROOM as u32];
        b.nested(Op::Schedule(Schedule::GridShortSegments, numbers), args, &[], regions);
    }

    /// The element, the operator, the length and the rest of the body.
    fn regions(&self, b: &mut Builder) -> Vec<Region> {
        let (body, reduce) = (&self.map.regions[0], self.reduce);
        let element = lambda(b, &[Type::INDEX; 2], |b, indices| {
            let mut renaming = Renaming::of(&body.params, &indices[..1]);
            self.before.iter().for_each(|inst| b.copy(inst, &mut renaming, None));
            Team::ALONE.expand(b, &reduce.regions[0], &indices[1..], &mut renaming)
        });
        let combine = Team::ALONE.copy(b, &reduce.regions[1], &mut Renaming::default());
        let length =
            lambda(b, &[Type::INDEX], |b, index| self.length(b, body, 0, &mut Renaming::of(&body.params, index)));
        let finish =
            lambda(b, &[vec![Type::INDEX], types_of(b, &reduce.results)].concat(), |b, params| {
                expand(b, body, &params[..1], &mut Renaming::default(), &mut |_, inst, _| match std::ptr::eq(
                    inst, reduce,
                ) {
                    true => Step::Replace(params[1..].to_vec()),
                    false => Step::Copy,
                })
            });
        vec![element, combine, length, finish]
    }

    /// It is zero if the reduction is not reached.
    fn length(&self, b: &mut Builder, region: &Region, depth: usize, renaming: &mut Renaming) -> Vec<Operand> {
        let (next, arm) = self.way.get(depth).copied().unwrap_or((self.reduce, 0));
        before(region, &[], next).into_iter().for_each(|inst| b.copy(inst, renaming, None));
        let own = renaming.all(&next.args);
        if depth == self.way.len() {
            return own;
        }
        let mut arms = vec![b.arm(|_| vec![ZERO]); next.regions.len()];
        arms[arm] = b.arm(|b| self.length(b, &next.regions[arm], depth + 1, renaming));
        b.nested(next.op.clone(), own, &[Type::INDEX], arms)
    }
}
