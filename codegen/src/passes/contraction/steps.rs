//! The steps of a contraction's nest that each part of the work needs. `values` has the counters of the loops that matter.

use rustc_hash::FxHashSet;

use super::nest::{Loops, Step};
use super::shape::{Contraction, Sum};
use crate::ir::{Builder, Effect, Operand, Renaming, Value};

impl Contraction<'_> {
    /// Does what a result does before its terms, and gives the first value of each sum that is no tree.
    pub fn start(&self, b: &mut Builder, values: &mut Renaming) -> Vec<Operand> {
        let first = |sum: &Sum| match *sum {
            Sum::Carried { first, .. } => Some(first),
            Sum::InCell { load, .. } => Some(load.results[0].into()),
            Sum::Tree { .. } => None,
        };
        let firsts: Vec<_> = self.sums.iter().filter_map(first).collect();
        let outside = self.terms.trailing_zeros() as usize;
        let writes = |step: &Step| step.effect == Effect::Writes && step.depth <= outside && !step.is_after;
        let steps = self.slice(&firsts, |step| writes(step) || self.is_test_within(step, self.rows | self.columns));
        steps.iter().for_each(|step| b.copy(&step.inst, values, None));
        values.all(&firsts)
    }

    /// Does what a result does with its sums. `total` gives each, by its number.
    pub fn finish(&self, b: &mut Builder, values: &mut Renaming, total: &dyn Fn(&mut Builder, usize) -> Operand) {
        let cells = (self.sums.iter())
            .filter_map(|sum| if let Sum::InCell { store, .. } = sum { Some(&store.args[..2]) } else { None });
        let steps = self.slice(&cells.flatten().copied().collect::<Vec<_>>(), |step| step.is_after);
        let (after, before): (Vec<&Step>, Vec<_>) = steps.iter().partition(|step| step.is_after);
        before.iter().for_each(|step| b.copy(&step.inst, values, None));
        for (number, sum) in self.sums.iter().enumerate() {
            let total = total(b, number);
            match *sum {
                Sum::Carried { last: result, .. } | Sum::Tree { result } => {
                    values.bind(&[result], &[b.cast(total, b.ty(result.into()))])
                }
                Sum::InCell { store, load } => {
                    let total = b.cast(total, b.ty(load.results[0].into()));
                    b.nested(store.op.clone(), [&values.all(&store.args[..2])[..], &[total]].concat(), &[], Vec::new());
                }
            }
        }
        after.iter().for_each(|step| b.copy(&step.inst, values, None));
    }

    /// Those that compute some operands, which depend on these loops alone.
    pub fn steps_for(&self, operands: &[Operand], loops: Loops) -> Vec<&Step> {
        self.slice(operands, |step| self.is_test_within(step, loops))
    }

    /// A test is made wherever the loops that it depends on are, since a load there may rely on it.
    fn is_test_within(&self, step: &Step, loops: Loops) -> bool {
        step.effect == Effect::Fails && !step.is_after && self.nest.loops_used_by(&step.inst) & !loops == 0
    }

    /// The steps that are wanted, and those that they or the operands need.
    fn slice(&self, operands: &[Operand], is_wanted: impl Fn(&Step) -> bool) -> Vec<&Step> {
        let (mut needed, mut kept): (FxHashSet<Value>, _) =
            (operands.iter().filter_map(|it| it.value()).collect(), Vec::new());
        for step in self.nest.steps.iter().rev().filter(|step| !step.is_set_up) {
            if is_wanted(step) || step.inst.results.iter().any(|result| needed.contains(result)) {
                needed.extend(step.inst.inputs());
                kept.push(step);
            }
        }
        kept.reverse();
        kept
    }
}
