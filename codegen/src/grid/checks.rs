//! Takes out the tests of indices that the host can settle before the launch, from the ranges of the counters.
//!
//! Only those are taken for which the host's test all but surely passes unless the run is about to stop. So the kernel
//! that keeps them need not be a fast one.

use rustc_hash::FxHashSet;

use super::copy::{Step, copy};
use super::nest::{Condition, Nest};
use crate::ir::{Builder, Inst, Op, Operand, Region, Renaming, Value};

/// A `par` with fewer tests, and the test that the host must make before it may run that instead.
pub fn without_checks(b: &mut Builder, par: &Inst) -> Option<(Condition, Inst)> {
    let mut settled = Settled { nest: Nest::new(par), condition: Condition::ALWAYS, checks: FxHashSet::default() };
    settled.search(b, &par.regions[0], true);
    (!settled.checks.is_empty()).then_some(())?;
    let mut rule = |_: &mut Builder, inst: &Inst, renaming: &mut Renaming| match inst.results[..] {
        [index] if settled.checks.contains(&index) => Step::Replace(renaming.all(&inst.args[..1])),
        _ => Step::Copy,
    };
    let regions = par.regions.iter().map(|region| copy(b, region, &mut Renaming::default(), &mut rule)).collect();
    Some((settled.condition, Inst { regions, ..par.clone() }))
}

struct Settled<'a> {
    nest: Nest<'a>,
    condition: Condition,
    checks: FxHashSet<Value>,
}

impl Settled<'_> {
    /// `is_for_all` if every iteration runs the region, or none does.
    fn search(&mut self, b: &mut Builder, region: &Region, is_for_all: bool) {
        for inst in &region.insts {
            if inst.op == Op::Check {
                let (high, low) = (self.nest.range(b, inst.args[0]).1, self.nest.range(b, inst.args[1]).0);
                let passes = b.less(high, low);
                let is_likely = is_for_all && inst.args[..2].iter().all(|&arg| self.is_tight(b, arg, 0));
                if passes == Operand::TRUE || (is_likely && passes != Operand::FALSE) {
                    self.condition.require(b, passes);
                    self.checks.insert(inst.results[0]);
                }
            }
            for inner in &inst.regions {
                let is_uniform = inst.op != Op::Loop && self.nest.on_host(b, inst.args[0]).is_some();
                self.search(b, inner, is_for_all && is_uniform);
            }
        }
    }

    /// Whether some iteration is likely to take it to the end of the range that the host finds for it.
    fn is_tight(&mut self, b: &mut Builder, integer: Operand, depth: u32) -> bool {
        if self.nest.on_host(b, integer).is_some() {
            return true;
        }
        let Some(inst) = self.nest.definitions.get(integer).filter(|_| depth < 8) else {
            return integer.value().is_some_and(|counter| self.nest.count(b, counter).is_some());
        };
        let is_bound_known = inst.args.get(1).is_some_and(|&bound| self.nest.on_host(b, bound).is_some());
        match inst.verb() {
            "mod" | "wrap" | "min" if is_bound_known => true,
            "add" | "sub" | "mul" | "div" | "shrn" | "is_lt" => {
                inst.args.iter().all(|&arg| self.is_tight(b, arg, depth + 1))
            }
            _ => matches!(inst.op, Op::Cast | Op::Check) && self.is_tight(b, inst.args[0], depth + 1),
        }
    }
}
