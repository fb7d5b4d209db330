//! Runs the `while` loops of neighbouring iterations side by side in lanes, as a GPU's warp does.
//!
//! That is for a loop that only computes floats until it ends, such as an escape time or Newton's method. A lane that would
//! leave keeps its state instead. Once few lanes go on, each iteration runs as it was written, but from that state. So nothing
//! that a loop does as it ends concerns the lanes.

use bend_net::Origin;
use itertools::{Itertools, izip};

use super::branches::{choose, has_bits, without_branches};
use super::cost::has_lanes;
use super::count::{Stays, Test, straighten};
use super::interchange::in_blocks;
use super::workers::{Planes, for_each};
use crate::ir::{
    Builder, Definitions, Effect, Exit, For, Function, Inst, Level, Op, Operand, Region, Renaming, Type, Value,
    operands,
};

/// Enough vectors to hide the latency of one.
pub const LANES: i64 = 32;
/// So many are quicker one after another.
const FEW_LANES: u32 = 2;
/// The lanes count their steps in 32 bits.
const MOST_STEPS: u32 = u32::MAX - 1;
/// In instructions.
const LARGEST_STEP: usize = 200;

/// A `loop` in the body of independent iterations.
struct Plan<'a> {
    body: &'a Region,
    /// Among the body's instructions.
    place: usize,
    /// The path that goes on, and the tests that keep it there.
    step: Region,
    tests: Vec<Test>,
    /// What that takes from the iteration.
    captures: Vec<Value>,
    /// For each of the loop's variables that starts alike in every iteration and only counts: the instruction that steps it.
    counters: Vec<Option<Inst>>,
}

pub fn run_in_lockstep(function: &mut Function) {
    Builder::rewrite(function, |b, inst| {
        let Op::For(attributes @ For { level: Level::Serial, .. }) = inst.op else { return Err(inst) };
        // Without writes, only what the loop carries needs the order of its iterations, and they finish in that order.
        if !attributes.is_independent && inst.regions[0].any(|inner| inner.effect(&b.types) == Effect::Writes) {
            return Err(inst);
        }
        let Some(plan) = Plan::of(b, inst.args[0], &inst.regions[0]) else { return Err(inst) };
        Ok(in_blocks(b, attributes, &inst.args, LANES, |b, first, count, totals| plan.write(b, first, count, totals)))
    });
}

/// Whether independent iterations with this body would run in lockstep.
pub fn applies(b: &mut Builder, count: Operand, body: &Region) -> bool {
    Plan::of(b, count, body).is_some()
}

impl<'a> Plan<'a> {
    fn of(b: &mut Builder, count: Operand, body: &'a Region) -> Option<Plan<'a>> {
        let place = body.insts.iter().position(Inst::holds_loop)?;
        let inst =
            Some(&body.insts[place]).filter(|inst| inst.op == Op::Loop && inst.regions[0].size() <= LARGEST_STEP)?;
        let (step, tests) = straighten(b, &inst.regions[0])?;
        let (types, inside) = (&b.types, body.own_values());
        let mut captures = step.captures();
        captures.extend(tests.iter().filter_map(|test| test.number.value()));
        let captures: Vec<_> = captures.into_iter().filter(|value| inside.contains(value)).unique().collect();
        // What comes before the loop runs twice, and out of turn.
        let start = Region { insts: body.insts[..place].to_vec(), args: inst.args.clone(), ..Region::default() };
        let is_total = |value: &Value| body.params[1..].contains(value);
        let can_start = !start.any(|inst| inst.effect(types) > Effect::Fails)
            && !start.captures().iter().chain(&captures).any(is_total);
        // A step on integers is too quick to make up for the lanes that wait.
        let pays = count.constant().is_none_or(|count| count > 2 * i64::from(FEW_LANES))
            && step.params.iter().any(|param| param.ty(types).is_float());
        let computes = step.insts.iter().all(|inst| inst.only_computes(types))
            && !step.any(|inst| !has_lanes(inst, types))
            && step.params.iter().chain(&captures).all(|value| value.ty(types).scalar().is_some());
        (can_start && pays && computes && !tests.is_empty()).then_some(())?;
        let definitions = Definitions::of(&step);
        let counter = |(&param, &first, &next): (&Value, &Operand, &Operand)| {
            let by_literal = |it: &Inst| it.verb() == "add" && it.args[1].value().is_none();
            let counts = |it: &&Inst| it.verb() == "pred" || by_literal(it) && param.ty(types).is_integer();
            let stepper = definitions.get(next).filter(counts).filter(|it| it.args[0] == param.into());
            stepper.filter(|_| first.value().is_none_or(|first| !inside.contains(&first))).cloned()
        };
        let counters = izip!(&step.params, &inst.args, &step.args).map(counter).collect();
        Some(Plan { body, place, step, tests, captures, counters })
    }

    /// Of the loop's variables, those that each lane has for itself.
    fn in_lanes(&self, variables: &[Operand]) -> Vec<Operand> {
        variables.iter().zip(&self.counters).filter(|(_, counter)| counter.is_none()).map(|(&it, _)| it).collect()
    }

    /// All of them, after so many steps.
    fn variables(&self, b: &mut Builder, in_lanes: &[Operand], steps: Operand) -> Vec<Operand> {
        let mut in_lanes = in_lanes.iter();
        let variable = |(counter, &first): (&Option<Inst>, &Operand)| {
            let Some(counter) = counter else { return *in_lanes.next().expect("each has a value") };
            let steps = b.cast(steps, b.ty(first));
            let Some(&by) = counter.args.get(1) else { return b.sub(first, steps) };
            let way = b.mul(steps, by);
            b.add(first, way)
        };
        self.counters.iter().zip(&self.body.insts[self.place].args).map(variable).collect()
    }

    /// Writes at most [`LANES`] iterations, and gives what they carry.
    fn write(&self, b: &mut Builder, first: Operand, count: Operand, totals: &[Operand]) -> Vec<Operand> {
        let (start, [inst, rest @ ..]) = self.body.insts.split_at(self.place) else {
            unreachable!("the loop is there")
        };
        // A lane's state starts with the number of steps that it has made.
        let lane_values = [[vec![Operand::u32(0)], self.in_lanes(&inst.args)].concat(), operands(&self.captures)];
        let [state, captured] = lane_values.each_ref().map(|values| Planes::new(b, &b.types_of(values), LANES));
        let begin = |b: &mut Builder, lane: Operand, totals: &[Operand]| {
            let mut renaming = Renaming::of(&self.body.params, &[&[b.add(first, lane)], totals].concat());
            start.iter().for_each(|inst| b.copy(inst, &mut renaming, None));
            renaming
        };
        // Only the lanes are worth a line in the report.
        b.origin = Origin::default();
        for_each(b, count, |b, lane| {
            let renaming = begin(b, lane, totals);
            [&state, &captured]
                .into_iter()
                .zip(&lane_values)
                .for_each(|(to, values)| to.put(b, lane, &renaming.all(values)));
        });
        let spare = b.sub(Operand::index(LANES), count);
        b.for_loop(For { level: Level::Remainder, ..For::default() }, spare, &[], |b, k, _| {
            let lane = b.add(count, k);
            for planes in [&state, &captured] {
                let values = planes.get(b, Operand::index(0));
                planes.put(b, lane, &values);
            }
            Vec::new()
        });
        b.repeat(&[Operand::u32(0)], |b, steps| {
            b.origin = inst.origin;
            let attributes = For { is_independent: true, ..For::default() };
            let going = b.for_loop(attributes, Operand::index(LANES), &[Operand::u32(0)], |b, lane, going| {
                let stepped = self.step_lane(b, lane, steps[0], &state, &captured);
                vec![b.add(going[0], stepped)]
            });
            b.origin = Origin::default();
            for [low, high] in [[going[0], Operand::u32(FEW_LANES)], [Operand::u32(MOST_STEPS), steps[0]]] {
                let is_done = b.prim("is_le", &[low, high]);
                b.leave_if(is_done, Exit::Break, steps.to_vec());
            }
            vec![b.add(steps[0], Operand::u32(1))]
        });
        b.for_loop(For { is_entered: true, ..For::default() }, count, totals, |b, lane, totals| {
            let mut renaming = begin(b, lane, totals);
            let own = state.get(b, lane);
            let resumed =
                Inst { args: self.variables(b, &own[1..], own[0]), origin: Origin::default(), ..inst.clone() };
            [&resumed].into_iter().chain(rest).for_each(|inst| b.copy(inst, &mut renaming, None));
            renaming.all(&self.body.args)
        })
    }

    /// Gives the number of steps that the lane makes: one, if it has made all so far and passes the tests.
    fn step_lane(&self, b: &mut Builder, lane: Operand, steps: Operand, state: &Planes, captured: &Planes) -> Operand {
        let old = state.get(b, lane);
        let mut renaming = Renaming::of(&self.step.params, &self.variables(b, &old[1..], steps));
        renaming.bind(&self.captures, &captured.get(b, lane));
        let new = self.in_lanes(&without_branches(b, &self.step, &mut renaming));
        let is_level = b.prim("is_eq", &[old[0], steps]);
        let goes_on = self.tests.iter().fold(b.cast(is_level, Type::U32), |all, test| {
            let (Stays::Equal(key) | Stays::Unequal(key)) = test.stays;
            let is_equal = has_bits(b, renaming.get(test.number), key);
            let passes = b.prim("xor", &[is_equal, Operand::u32(matches!(test.stays, Stays::Unequal(_)).into())]);
            b.prim("and", &[all, passes])
        });
        let mut next = vec![b.add(old[0], goes_on)];
        next.extend(new.into_iter().zip(&old[1..]).map(|(new, &old)| choose(b, goes_on, new, old)));
        state.put(b, lane, &next);
        goes_on
    }
}
