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
//! | `range`, `limit` | the code that works out how far a range goes |

mod condition;
mod evolution;
mod limit;
mod path;
mod range;

use condition::Condition;
use evolution::Evolutions;
use path::Path;
use range::Range;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Linear, Linears};
use crate::ir::{
    Builder, Definitions, Effect, Exit, For, Function, Inst, Level, Op, Operand, Region, Routine, Type, Value,
};

/// In instructions. A longer body gains too little to be compiled twice.
const LONGEST_BODY: usize = 3000;
/// A shorter range is not worth its set-up.
const SHORTEST_RANGE: i64 = 4;
/// After so many iterations in a row that began no range, a loop looks for one only now and then.
const MOST_MISSES: u32 = 8;
const AFTER_MISSES: i64 = 64;

pub fn split_loops(function: &mut Function) {
    let mut linears = Linears::new(Definitions::of(&function.body), &function.types);
    let mut sums = FxHashMap::default();
    function.body.visit(&mut |inst| {
        if let Op::For(_) = inst.op {
            sums.extend(inst.regions[0].captures().into_iter().map(|value| (value, linears.of(value.into()))));
        }
    });
    Builder::rewrite(function, |b, inst| match inst.op {
        Op::For(attributes) if is_worth_splitting(b, &inst, attributes) => {
            let (path, conditions) = usual_path(b, &inst.regions[0]);
            let known = b.types.clone();
            split(b, &inst, attributes, &Plan { path: &path, conditions: &conditions, types: &known, sums: &sums })
                .ok_or(inst)
        }
        _ => Err(inst),
    });
}

/// A loop that calls, allocates or counts references has nothing to gain.
fn is_worth_splitting(b: &Builder, inst: &Inst, attributes: For) -> bool {
    let body = &inst.regions[0];
    let does_more = |inst: &Inst| match inst.op {
        Op::Store(_) | Op::Check | Op::Routine(Routine::CheckNat) => false,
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
                None => _ = refuted.insert(guess.switch),
            }
        }
        if refuted.len() == known {
            return (path, conditions);
        }
    }
}

struct Plan<'a> {
    path: &'a Path,
    conditions: &'a [Condition],
    types: &'a [Type],
    /// Of the values that loops take from outside.
    sums: &'a FxHashMap<Value, Linear>,
}

impl Plan<'_> {
    /// Writes the set-up of a range that starts at this iteration, and gives it with its length.
    fn range(&self, b: &mut Builder, first: Operand, left: Operand, carried: &[Operand]) -> (Range<'_>, Operand) {
        let mut range = Range::new(&self.path.body, self.types, self.sums, &[&[first], carried].concat());
        self.conditions.iter().for_each(|condition| range.require(b, condition));
        range.simplify_body(b);
        let length = range.length(b, left);
        (range, length)
    }
}

fn split(b: &mut Builder, inst: &Inst, attributes: For, plan: &Plan) -> Option<Vec<Operand>> {
    let (count, first, zero) = (inst.args[0], &inst.args[1..], Operand::index(0));
    let entered = For { is_entered: true, ..attributes };

    // Often the first range is known to be the whole loop.
    let open = b.begin(&[]);
    let (range, length) = plan.range(b, zero, count, first);
    let set_up = b.end(open, (Exit::Unreachable, Vec::new()));
    if !range.simplifies() && plan.conditions.is_empty() {
        return None;
    }
    if length == count {
        set_up.insts.into_iter().for_each(|inst| b.append(inst));
        return Some(b.for_loop(attributes, count, first, |b, k, carried| range.iteration(b, k, carried)));
    }

    let types = b.types_of(first);
    let start = [&[zero, Operand::u32(0)], first].concat();
    let body = b.region(&b.types_of(&start), |b, params| {
        let (&[done, misses], carried) = params.split_first_chunk().expect("it has both");
        let left = b.sub(count, done);
        let go_on = |b: &mut Builder, length: Operand, misses: Operand, carried: Vec<Operand>| {
            let is_last = b.prim("is_le", &[left, length]);
            b.leave_if(is_last, Exit::Break, carried.clone());
            (Exit::Continue, [vec![b.add(done, length), misses], carried].concat())
        };
        let is_long = b.less(Operand::index(SHORTEST_RANGE - 1), left);
        let try_range = |b: &mut Builder| {
            let (range, length) = plan.range(b, done, left, carried);
            let is_long = b.less(Operand::index(SHORTEST_RANGE - 1), length);
            let run = b.region(&[], |b, _| {
                let carried = b.for_loop(entered, length, carried, |b, k, carried| range.iteration(b, k, carried));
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
        let carried =
            b.for_loop(For { level: Level::Remainder, ..For::default() }, length, carried, |b, k, carried| {
                let counter = b.add(done, k);
                b.expand(&inst.regions[0], &[&[counter], carried].concat())
            });
        let misses = b.add(misses, Operand::u32(1));
        go_on(b, length, misses, carried)
    });
    Some(b.nested(Op::Loop, start, &types, vec![body]))
}
