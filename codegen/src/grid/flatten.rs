//! Makes one index space of a `par` and the independent loops inside it, with neighbouring lanes on neighbouring cells.
//!
//! A thread runs the whole body, but only one iteration of each of those loops. So a serial loop around them ends up
//! inside, and what it adds into one cell can stay in a register.

use rustc_hash::FxHashMap;

use super::copy::{Step, copy, expand, has, is_write};
use super::dependence::{Independent, accesses, counter, independent};
use super::nest::{Condition, LARGE, Nest, ONE, ZERO};
use super::sums::{neutral, operators_of, path_to_yield};
use crate::analysis::{Strides, operators};
use crate::ir::{Builder, Definitions, Effect, Exit, Inst, Op, Operand, Region, Renaming, Type, Value};

/// A copy of a `par` for when the host finds that each switch around a loop goes that loop's way.
pub fn assume_loops_run(b: &mut Builder, par: &Inst) -> (Condition, Inst) {
    let (mut nest, mut condition, mut arms) = (Nest::new(par), Condition::ALWAYS, FxHashMap::default());
    par.regions[0].visit(&mut |inst| {
        let looping: Vec<_> = (0..inst.regions.len()).filter(|&arm| inst.regions[arm].any(Inst::is_loop)).collect();
        if let (Op::Switch(keys), &[arm]) = (&inst.op, &looping[..])
            && (keys.len(), inst.regions[arm].exit) == (1, Exit::Yield)
            && nest.definitions.get(inst.args[0]).is_none_or(|test| !test.verb().is_empty())
            && let Some(is_taken) = nest.takes(b, inst, arm)
        {
            condition.require(b, is_taken);
            arms.insert(std::ptr::from_ref(inst), arm);
        }
    });
    let mut unswitch = |_: &mut Builder, inst: &Inst, _: &mut Renaming| {
        arms.get(&std::ptr::from_ref(inst)).map_or(Step::Copy, |&arm| Step::Splice(arm, Vec::new()))
    };
    let regions = par.regions.iter().map(|region| copy(b, region, &mut Renaming::default(), &mut unswitch)).collect();
    (condition, Inst { regions, ..par.clone() })
}

/// A flatter `par`, and the test that the host must make before it may run that instead.
/// See [`independent`] for `revisits`.
pub fn flatten(b: &mut Builder, par: &Inst, revisits: bool) -> Option<(Condition, Inst)> {
    let (body, mut nest) = (&par.regions[0], Nest::new(par));
    // The analysis sees only loads and stores.
    (!body.any(|inst| is_write(inst) && !matches!(inst.op, Op::Store(_)))).then_some(())?;
    let accesses = accesses(body, &b.types)?;
    let (mut plan, is_transposed) = if accesses.is_empty() {
        (!revisits).then_some(())?;
        let sum = body.insts.iter().filter(|inst| Shares::new(par, inst).is_some()).find_map(counter)?;
        let (counts, axes) = (vec![nest.count(b, sum)?], FxHashMap::from_iter([(sum, 0)]));
        let plan = Independent { condition: Condition::ALWAYS, counts, axes, masked_out: FxHashMap::default() };
        (plan, unit_accesses(body, &nest.definitions, body.params[0]) > unit_accesses(body, &nest.definitions, sum))
    } else {
        (independent(b, &mut nest, body, &accesses, revisits)?, false)
    };
    (!repeats_much(body, &plan)).then_some(())?;
    let mut carrying = Vec::new();
    body.visit(&mut |inst| {
        carrying.extend(counter(inst).filter(|it| plan.axes.contains_key(it) && !inst.results.is_empty()).map(|_| inst))
    });
    let shares = match carrying[..] {
        [] => Shares { neutrals: neutrals_of(par)?, ..Shares::default() },
        [sum] if plan.counts.len() == 1 && body.insts.iter().any(|inst| std::ptr::eq(inst, sum)) => {
            Shares::new(par, sum)?
        }
        _ => return None,
    };

    // The par's own index is one more axis.
    let mut counts = plan.counts.clone();
    counts.insert(if is_transposed { 0 } else { counts.len() }, par.args[0]);
    let mut total = ONE;
    for &count in &counts {
        total = b.mul(total, count);
        for (less, more) in [(ONE, count), (count, LARGE), (total, LARGE)] {
            plan.condition.require_that(b, less, "is_le", more);
        }
    }
    let counts: Vec<_> = counts.into_iter().map(|count| b.cast(count, Type::U32)).collect();
    let flat = b.region(&[Type::INDEX], |b, thread| {
        let mut indices = coordinates(b, thread[0], &counts);
        let own = indices.remove(if is_transposed { 0 } else { plan.counts.len() });
        (
            Exit::Yield,
            Thread { plan: &plan, shares: &shares, definitions: &nest.definitions, indices }.run(b, body, own),
        )
    });
    let regions = [flat].into_iter().chain(par.regions[1..].iter().cloned()).collect();
    Some((plan.condition, Inst { args: vec![total], regions, ..par.clone() }))
}

/// Whether a long loop lies beside the ones to be spread, so that every thread would run all of it.
fn repeats_much(region: &Region, plan: &Independent) -> bool {
    const LONGEST_REPEATED: i64 = 32;
    let is_spread = |inst: &Inst| counter(inst).is_some_and(|counter| plan.axes.contains_key(&counter));
    region.insts.iter().filter(|inst| !is_spread(inst)).any(|inst| {
        let is_short =
            counter(inst).is_some() && inst.args[0].constant().is_some_and(|count| count <= LONGEST_REPEATED);
        (inst.is_loop() && !is_short && !has(inst, is_spread))
            || inst.regions.iter().any(|inner| repeats_much(inner, plan))
    })
}

/// The first axis moves fastest.
fn coordinates(b: &mut Builder, thread: Operand, counts: &[Operand]) -> Vec<Operand> {
    let mut rest = b.cast(thread, Type::U32);
    let mut indices = Vec::new();
    for &count in &counts[..counts.len() - 1] {
        indices.push(b.prim("mod", &[rest, count]));
        rest = b.prim("div", &[rest, count]);
    }
    indices.into_iter().chain([rest]).map(|index| b.cast(index, Type::INDEX)).collect()
}

/// How many loads and stores move on by one cell with a counter, wraps aside.
pub fn unit_accesses(body: &Region, definitions: &Definitions, counter: Value) -> usize {
    let (mut strides, mut found) = (Strides::new(definitions, counter), 0);
    body.visit(&mut |inst| {
        let is_access = matches!(inst.op, Op::Load(_) | Op::Store(_));
        found += usize::from(is_access && matches!(strides.of(inst.args[1]), Some(1 | -1)));
    });
    found
}

/// One for each value that a `par` yields, if its operators may be reordered.
fn neutrals_of(par: &Inst) -> Option<Vec<Option<Operand>>> {
    let operators = par.regions.get(1).map_or(Some(Vec::new()), operators)?;
    Some(operators.into_iter().map(|operator| Some(neutral(operator))).collect())
}

/// How the threads of one iteration share its value. What it adds just once, the first of them adds; the others put the
/// neutral element in its place.
#[derive(Default)]
struct Shares {
    /// For each value that is yielded, unless it comes from the loop.
    neutrals: Vec<Option<Operand>>,
    /// For each value that the loop carries.
    carried: Vec<Operand>,
    /// For the result of an instruction on the way from the one to the other: an operand's number, and its neutral.
    on_the_way: FxHashMap<Value, (usize, Operand)>,
}

impl Shares {
    fn new(par: &Inst, sum: &Inst) -> Option<Shares> {
        counter(sum).filter(|_| !sum.results.is_empty())?;
        let (outer, inner) = (operators(par.regions.get(1)?)?, operators_of(sum)?);
        let mut shares = Shares { neutrals: neutrals_of(par)?, ..Shares::default() };
        for (&result, operator) in sum.results.iter().zip(inner) {
            let (position, path) = path_to_yield(&par.regions[0], result, operator)?;
            // No two sums may meet.
            let neutral = shares.neutrals[position].take().filter(|_| outer[position] == operator)?;
            shares.carried.push(neutral);
            shares
                .on_the_way
                .extend(path.into_iter().filter_map(|(inst, side)| Some((inst.results[0], (side?, neutral)))));
        }
        Some(shares)
    }
}

struct Thread<'a> {
    plan: &'a Independent,
    shares: &'a Shares,
    definitions: &'a Definitions<'a>,
    /// Its own along each axis.
    indices: Vec<Operand>,
}

impl Thread<'_> {
    fn run(&self, b: &mut Builder, body: &Region, index: Operand) -> Vec<Operand> {
        let offset = self.indices.iter().fold(ZERO, |sum, &index| b.add(sum, index));
        let is_first = b.prim("is_eq", &[offset, ZERO]);
        let once =
            |b: &mut Builder, value, neutral| if value == neutral { value } else { b.select(is_first, value, neutral) };
        let values = expand(b, body, &[index], &mut Renaming::default(), &mut |b, inst, renaming| {
            let (mut args, result) = (renaming.all(&inst.args), inst.results.first());
            if let Some(&axis) = counter(inst).and_then(|counter| self.plan.axes.get(&counter)) {
                let first =
                    args[1..].iter().zip(&self.shares.carried).map(|(&value, &neutral)| once(b, value, neutral));
                return Step::Splice(0, [self.indices[axis]].into_iter().chain(first).collect());
            }
            if let Some(&(side, neutral)) = result.and_then(|result| self.shares.on_the_way.get(result)) {
                args[side] = once(b, args[side], neutral);
            } else if let Some(counters) = result.and_then(|result| self.plan.masked_out.get(result)) {
                args = inst.args.iter().map(|&arg| self.at_start(b, arg, counters, renaming)).collect();
            } else {
                return Step::Copy;
            }
            Step::Replace(vec![b.op(inst.op.clone(), &args, b.ty(args[0]))])
        });
        values
            .into_iter()
            .zip(&self.shares.neutrals)
            .map(|(value, neutral)| neutral.map_or(value, |it| once(b, value, it)))
            .collect()
    }

    /// A sum as it is when these counters are zero.
    fn at_start(&self, b: &mut Builder, integer: Operand, counters: &[Value], renaming: &Renaming) -> Operand {
        let is_term = |inst: &&Inst| {
            inst.op == Op::Cast
                || (inst.effect(&b.types) == Effect::Pure && matches!(inst.verb(), "add" | "sub" | "mul"))
        };
        match self.definitions.get(integer).filter(is_term) {
            _ if integer.value().is_some_and(|value| counters.contains(&value)) => ZERO,
            Some(inst) if self.mentions(integer, counters, 0) => {
                let args: Vec<_> = inst.args.iter().map(|&arg| self.at_start(b, arg, counters, renaming)).collect();
                b.op(inst.op.clone(), &args, b.ty(integer))
            }
            _ => renaming.get(integer),
        }
    }

    /// Whether a sum has one of the counters as a term, within a depth at which looking is cheap.
    fn mentions(&self, integer: Operand, counters: &[Value], depth: u32) -> bool {
        let terms = self.definitions.get(integer).filter(|_| depth < 12).map_or(&[][..], |inst| &inst.args);
        integer.value().is_some_and(|value| counters.contains(&value))
            || terms.iter().any(|&term| self.mentions(term, counters, depth + 1))
    }
}
