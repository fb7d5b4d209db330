//! Index-set splitting: cuts a loop into ranges in which no index wraps and no test on the counter changes its answer.
//!
//! An index of an array is masked, one of a slice is tested, and programs mask, divide, clamp and compare their counters
//! too. Nothing vectorises through those. But between two wraps each is an affine function of the counter. So the loop
//! works out where each index stands, how it moves, and how many iterations remain until the first of them wraps, and runs
//! that many with plain `start + k * stride` indices. An iteration that no range covers runs as it was written, so
//! nothing here need be likely for the result to be right.
//!
//! | Module | Finds |
//! |---|---|
//! | `path` | the instructions of an iteration, if its switches go the way that they usually do |
//! | `evolution` | the values that are invariant or affine on that path |
//! | `condition` | what must hold of those for the switches to go that way |
//! | `pivot` | the cells that every iteration reads, in a row that the loop writes |
//! | `range`, `limit` | the code that works out how far a range goes |

mod condition;
mod evolution;
mod limit;
mod path;
mod pivot;
mod range;

use condition::Condition;
use evolution::Evolutions;
use path::Path;
use pivot::{Pivot, pivots};
use range::Range;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Linear, Linears};
use crate::ir::{
    Builder, Definitions, Effect, Exit, For, Function, Inst, Level, Op, Operand, Region, Routine, Type, Value,
};

/// In instructions. A longer body gains too little to be compiled twice.
const LONGEST_BODY: usize = 3000;
/// In instructions. Beside a longer body the set-up is small, and a second copy would take the C compiler long.
const LONGEST_TRIED_WHOLE: usize = 200;
/// A shorter range is not worth its set-up.
const SHORTEST_RANGE: i64 = 4;
/// After so many iterations in a row that began no range, a loop looks for one only now and then.
const MOST_MISSES: u32 = 8;
const AFTER_MISSES: i64 = 64;

pub fn split_loops(function: &mut Function) {
    let mut linears = Linears::narrow(Definitions::of(&function.body), &function.types);
    let mut sums = FxHashMap::default();
    let nested = super::nested_loops(&function.body);
    function.body.visit(&mut |inst| {
        if let Op::For(_) = inst.op {
            sums.extend(inst.regions[0].captures().into_iter().map(|value| (value, linears.of(value.into()))));
        }
    });
    Builder::rewrite(function, |b, inst| match inst.op {
        Op::For(attributes) if is_worth_splitting(b, &inst, attributes) => {
            let (path, conditions) = usual_path(b, &inst.regions[0]);
            let known = b.types.clone();
            let splitter = Splitter {
                inst: &inst,
                attributes,
                path: &path,
                conditions: &conditions,
                pivots: pivots(&path.body, &known),
                types: &known,
                sums: &sums,
            };
            // The leaf of a `par` is long, and starts once.
            splitter.split(b, !attributes.is_independent || nested.contains(&inst.regions[0].params[0])).ok_or(inst)
        }
        _ => Err(inst),
    });
}

/// A loop that calls, allocates or counts references has nothing to gain.
fn is_worth_splitting(b: &Builder, inst: &Inst, attributes: For) -> bool {
    let body = &inst.regions[0];
    let does_more = |inst: &Inst| match inst.op {
        Op::Store(_) | Op::Check | Op::Routine(Routine::CheckNat | Routine::Expect) => false,
        _ => inst.is_loop() || inst.effect(&b.types) > Effect::Reads,
    };
    attributes.level == Level::Serial
        && inst.args[0].constant().is_none_or(|count| count >= SHORTEST_RANGE)
        && body.size() <= LONGEST_BODY
        && body.paths().iter().all(|path| path.exit == Exit::Yield)
        && !body.any(does_more)
}

/// A guess can make a value affine, and so bear out another. So all are made, and those that fail are taken back.
fn usual_path(b: &mut Builder, body: &Region) -> (Path, Vec<Condition>) {
    let mut refuted = FxHashSet::default();
    loop {
        let path = Path::new(b, body, &refuted);
        let (mut evolutions, mut conditions, known) =
            (Evolutions::new(&path.body, &b.types), Vec::new(), refuted.len());
        for guess in &path.guesses {
            match Condition::for_guess(guess, &mut evolutions) {
                Some(found) => conditions.extend(found),
                None => _ = refuted.insert(guess.inst),
            }
        }
        if refuted.len() == known {
            return (path, conditions);
        }
    }
}

struct Splitter<'a> {
    inst: &'a Inst,
    attributes: For,
    path: &'a Path,
    conditions: &'a [Condition],
    pivots: Vec<Pivot<'a>>,
    types: &'a [Type],
    /// Of the values that loops take from outside.
    sums: &'a FxHashMap<Value, Linear>,
}

impl Splitter<'_> {
    /// Writes the set-up of a range that starts at this iteration.
    fn range(&self, b: &mut Builder, first: Operand, carried: &[Operand]) -> Range<'_> {
        let mut range = Range::new(&self.path.body, self.types, self.sums, &[&[first], carried].concat());
        self.conditions.iter().for_each(|condition| range.require(b, condition));
        range.simplify_body(b);
        range.avoid(b, &self.pivots);
        range
    }

    /// Some iterations as they were written.
    fn remainder(&self, b: &mut Builder, first: Operand, count: Operand, carried: &[Operand]) -> Vec<Operand> {
        b.for_loop(For { level: Level::Remainder, ..For::default() }, count, carried, |b, k, carried| {
            let counter = b.add(first, k);
            b.expand(&self.inst.regions[0], &[&[counter], carried].concat())
        })
    }

    /// Whether a guess may be wrong, or a test be out of range, in an iteration that does not stop the run.
    fn may_pass_a_limit(&self) -> bool {
        let tests_in_arm = |inst: &Inst| inst.regions.iter().any(|arm| arm.any(Inst::is_test));
        self.path.guesses.iter().any(|guess| !guess.is_test) || self.inst.regions[0].insts.iter().any(tests_in_arm)
    }

    /// The usual run of a loop that starts often is its edges, if it has any, and one range between them. Nothing comes
    /// round again there, so much of the set-up folds, or leaves the loops around it.
    fn split(&self, b: &mut Builder, starts_often: bool) -> Option<Vec<Operand>> {
        let (count, first, zero) = (self.inst.args[0], &self.inst.args[1..], Operand::index(0));
        let open = b.begin(&[]);
        let range = self.range(b, zero, first);
        let (always_covers, _) = (range.covers(b, count) == Operand::TRUE, b.end(open, Default::default()));
        if !range.simplifies() && self.conditions.is_empty() {
            return None;
        }
        let is_one_range = always_covers || !(range.has_seams() || self.may_pass_a_limit());
        if !(is_one_range || starts_often && self.path.body.size() <= LONGEST_TRIED_WHOLE) {
            return Some(self.in_ranges(b, zero, first));
        }
        let [before, after] = if is_one_range { [zero; 2] } else { range.edges().map(Operand::index) };
        let done = if before == zero { zero } else { b.min(before, count) };
        let (carried, end) = (self.remainder(b, zero, done, first), b.sub(count, after));
        let (range, middle) = (self.range(b, before, &carried), b.sub(end, before));
        let tests = [b.less(zero, middle), range.covers(b, middle)];
        let is_usual = b.prim("and", &tests);
        let is_unusual = b.prim("not", &[is_usual]);
        let is_unusual = b.get(Routine::Rarely, &[is_unusual]);
        let unusual = |b: &mut Builder| match (always_covers, is_one_range) {
            (true, _) => carried.clone(),
            // The run is about to stop.
            (false, true) => self.remainder(b, zero, count, &carried),
            (false, false) => self.in_ranges(b, done, &carried),
        };
        Some(b.if_else(is_unusual, unusual, |b| {
            let carried = range.run(b, self.attributes, middle, &carried);
            self.remainder(b, end, after, &carried)
        }))
    }

    /// The iterations from this one on, in as many ranges as it takes.
    fn in_ranges(&self, b: &mut Builder, first: Operand, carried: &[Operand]) -> Vec<Operand> {
        let start = [&[first, Operand::u32(0)], carried].concat();
        let body = b.region(&b.types_of(&start), |b, params| {
            let (&[done, misses], carried) = params.split_first_chunk().expect("it has both");
            let left = b.sub(self.inst.args[0], done);
            let go_on = |b: &mut Builder, length: Operand, misses: Operand, carried: Vec<Operand>| {
                let is_last = b.prim("is_le", &[left, length]);
                b.leave_if(is_last, Exit::Break, carried.clone());
                (Exit::Continue, [vec![b.add(done, length), misses], carried].concat())
            };
            let is_long = b.less(Operand::index(SHORTEST_RANGE - 1), left);
            let try_range = |b: &mut Builder| {
                let range = self.range(b, done, carried);
                let length = range.length(b, left);
                let is_long = b.less(Operand::index(SHORTEST_RANGE - 1), length);
                let run = b.region(&[], |b, _| {
                    let carried = range.run(b, self.attributes, length, carried);
                    go_on(b, length, Operand::u32(0), carried)
                });
                let skip = b.arm(|_| Vec::new());
                b.branch(is_long, run, skip)
            };
            b.if_else(is_long, try_range, |_| Vec::new());

            let is_early = b.less(misses, Operand::u32(MOST_MISSES));
            let is_early = b.prim("and", &[is_early, is_long]);
            let most = b.select(is_early, Operand::index(1), Operand::index(AFTER_MISSES));
            let length = b.min(left, most);
            let (carried, misses) = (self.remainder(b, done, length, carried), b.add(misses, Operand::u32(1)));
            go_on(b, length, misses, carried)
        });
        b.nested(Op::Loop, start, &b.types_of(carried), vec![body])
    }
}
