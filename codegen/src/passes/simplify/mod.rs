//! Folds constants, gives arithmetic one spelling, finds values that have been worked out before, and drops dead code.

mod algebra;
mod bounds;
mod control;
mod dead;
mod sizes;
mod views;

use std::mem::take;

use rustc_hash::FxHashMap;

use crate::analysis::commutes;
use crate::ir::{Builder, Effect, Exit, Function, Inst, Op, Operand, Region, Renaming, Routine, Type, Value, operands};

/// Each may find a loop's value invariant, which the next folds.
const MOST_ROUNDS: usize = 4;

pub fn simplify(function: &mut Function) {
    for _ in 0..MOST_ROUNDS {
        let mut simplifier = Simplifier::default();
        simplifier.b.types = take(&mut function.types);
        function.body = simplifier.region(take(&mut function.body));
        function.types = simplifier.b.types;
        dead::drop_dead_code(function);
        if !simplifier.is_unfinished {
            break;
        }
    }
}

type Computation = (Op, Vec<Operand>, Type);

#[derive(Default)]
struct Simplifier {
    b: Builder,
    renaming: Renaming,
    /// The operation and the arguments of each value that is an instruction's only result.
    sources: FxHashMap<Value, (Op, Vec<Operand>)>,
    /// What is in scope, and the order in which it came there.
    computed: FxHashMap<Computation, Operand>,
    order: Vec<Computation>,
    /// The bits of the numbers whose switches' arms are being simplified.
    assumed: FxHashMap<Operand, u64>,
    bounds: FxHashMap<Value, i64>,
    /// Whether each of some sizes is zero here, and the order in which that was learnt.
    zeros: FxHashMap<Operand, bool>,
    learnt: Vec<Operand>,
    /// For the counter of a loop, its count.
    counts: FxHashMap<Operand, Operand>,
    /// For a view that a switch gives, an earlier one with its extents.
    shapes: FxHashMap<Operand, Operand>,
    is_unfinished: bool,
}

/// How a region ends.
type Ending = (Exit, Vec<Operand>);

impl Simplifier {
    fn source(&self, operand: Operand) -> Option<(&Op, &[Operand])> {
        self.sources.get(&operand.value()?).map(|(op, args)| (op, &args[..]))
    }

    fn region(&mut self, mut region: Region) -> Region {
        let (mark, params, open) = (self.order.len(), take(&mut region.params), self.b.begin(&[]));
        let learnt = self.learnt.len();
        let ending = self.contents(region);
        self.forget_since(learnt);
        self.order.drain(mark..).for_each(|computation| _ = self.computed.remove(&computation));
        Region { params, ..self.b.end(open, ending) }
    }

    /// Writes a region's instructions into the one that is open.
    fn contents(&mut self, region: Region) -> Ending {
        for inst in region.insts {
            if let Err(ending) = self.inst(inst) {
                return ending;
            }
        }
        (region.exit, self.renaming.all(&region.args))
    }

    /// Gives the ending of the open region, if that comes before the next instruction.
    fn inst(&mut self, mut inst: Inst) -> Result<(), Ending> {
        inst.args = self.renaming.all(&inst.args);
        self.b.origin = inst.origin;
        if let Op::For(_) | Op::Par(_) = inst.op {
            let (counter, count) = (inst.regions[0].params[0], inst.args[0]);
            self.bounds.extend(self.bound(count).map(|most| (counter, (most - 1).max(0))));
            self.counts.insert(counter.into(), count);
        }
        match (&inst.op, &inst.results[..]) {
            (Op::Switch(_), _) => return self.switch(inst),
            (Op::Loop, _) => return self.repeat(inst),
            (Op::For(_), _) => self.counted(inst),
            (Op::Routine(Routine::Expect), _) => self.expect(inst),
            (_, &[result]) if inst.regions.is_empty() => {
                let value = self.value(inst);
                self.renaming.bind(&[result], &[value]);
            }
            _ if self.counts_lent_reader(&inst) => {}
            _ => {
                let inst = self.through_subview(inst);
                let regions = inst.regions.into_iter().map(|region| self.region(region)).collect();
                self.b.append(Inst { regions, ..inst });
            }
        }
        Ok(())
    }

    /// The value of an instruction that has one result.
    fn value(&mut self, inst: Inst) -> Operand {
        let inst = self.through_subview(inst);
        let (result, types) = (inst.results[0], &self.b.types);
        let (ty, repeats) = (result.ty(types), inst.effect(types) == Effect::Pure || inst.reads_frozen(types));
        let folded = inst.op.evaluate(&inst.args, ty).or_else(|| self.within_bounds(&inst.op, &inst.args));
        if let Some(simpler) = folded.or_else(|| self.simpler(&inst.op, &inst.args, ty)) {
            return simpler;
        }
        // A second test of the same index can only pass.
        if repeats || inst.op == Op::Check {
            let mut args = inst.args[..if inst.op == Op::Check { 2 } else { inst.args.len() }].to_vec();
            if matches!(inst.op, Op::Prim(prim) if commutes(prim)) {
                args.sort_by_key(|arg| arg.value());
            }
            let computation = (inst.op.clone(), args, ty);
            if let Some(&earlier) = self.computed.get(&computation) {
                return earlier;
            }
            self.computed.insert(computation.clone(), result.into());
            self.order.push(computation);
        }
        self.bounds.extend(self.bound_of_result(&inst.op, &inst.args, ty).map(|bound| (result, bound)));
        self.sources.insert(result, (inst.op.clone(), inst.args.clone()));
        self.b.append(inst);
        result.into()
    }

    /// A new operation, simplified in its turn.
    fn emit(&mut self, op: Op, args: &[Operand], ty: Type) -> Operand {
        let results = self.b.fresh(&[ty]);
        self.value(Inst { op, args: args.to_vec(), results, regions: Vec::new(), origin: self.b.origin })
    }

    /// Appends an instruction whose results stand for themselves, but for those that are `known`.
    fn finish(&mut self, inst: Inst, known: impl Fn(usize) -> Option<Operand>) {
        let own = operands(&inst.results).into_iter().enumerate();
        self.renaming.bind(&inst.results, &own.map(|(index, own)| known(index).unwrap_or(own)).collect::<Vec<_>>());
        self.b.append(inst);
    }
}
