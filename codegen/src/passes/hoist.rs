//! Loop-invariant code motion.
//!
//! Arithmetic can be done whether or not the loop would have. A load or a test of an index cannot, so those leave only a
//! loop that is known to run, and a `for` is put under a test of its count to make it so.

use rustc_hash::FxHashSet;

use crate::ir::{Builder, Effect, Exit, Function, Inst, Op, Operand, Ownership, Region, Type, Value, operands};

pub fn hoist(function: &mut Function) {
    Builder::rewrite(function, |b, mut inst| {
        if !inst.is_loop() {
            return Err(inst);
        }
        let mut hoister = Hoister { types: &b.types, inside: inst.regions[0].own_values(), hoisted: Vec::new() };
        hoister.arithmetic(&mut inst.regions[0], true);
        let arithmetic = std::mem::take(&mut hoister.hoisted);
        if inst.op != Op::Loop {
            hoister.loads(&mut inst.regions[0]);
        }
        let loads = hoister.hoisted;
        arithmetic.into_iter().for_each(|inst| b.append(inst));
        if matches!(inst.op, Op::For(_)) && !loads.is_empty() {
            return Ok(with_preheader(b, inst, |b| loads.into_iter().for_each(|inst| b.append(inst))));
        }
        loads.into_iter().for_each(|inst| b.append(inst));
        Err(inst)
    });
}

/// Writes a `for`, and before it what is to run only if the loop does. Gives the loop's results.
pub fn with_preheader(b: &mut Builder, mut inst: Inst, preheader: impl FnOnce(&mut Builder)) -> Vec<Operand> {
    let Op::For(attributes) = &mut inst.op else { unreachable!("only a `for` has a count that may be zero") };
    let was_entered = std::mem::replace(&mut attributes.is_entered, true);
    let runs = if was_entered { Operand::TRUE } else { b.less(Operand::index(0), inst.args[0]) };
    let (first, results) = (inst.args[1..].to_vec(), operands(&inst.results));
    let run = |b: &mut Builder| {
        preheader(b);
        b.append(inst);
        results
    };
    b.if_else(runs, run, |_| first)
}

struct Hoister<'a> {
    types: &'a [Type],
    /// The values that are still defined in the loop.
    inside: FxHashSet<Value>,
    hoisted: Vec<Inst>,
}

impl Hoister<'_> {
    fn is_invariant(&self, inst: &Inst) -> bool {
        inst.inputs().all(|value| !self.inside.contains(&value))
    }

    /// Takes out the instructions that pass the test, which sees each in order.
    fn take(&mut self, region: &mut Region, mut test: impl FnMut(&mut Self, &mut Inst) -> bool) {
        for mut inst in std::mem::take(&mut region.insts) {
            if test(self, &mut inst) && self.is_invariant(&inst) {
                inst.results.iter().for_each(|result| _ = self.inside.remove(result));
                self.hoisted.push(inst);
            } else {
                region.insts.push(inst);
            }
        }
    }

    fn arithmetic(&mut self, region: &mut Region, always_runs: bool) {
        self.take(region, |this, inst| {
            if let Op::Switch(_) = inst.op {
                if this.is_invariant(inst) && inst.only_computes(this.types) {
                    return true;
                }
                // The other arms of a switch that only one goes on from run once at most.
                let goes_on = |arm: &Region| !matches!(arm.exit, Exit::Break | Exit::Return);
                let is_only = inst.regions.iter().filter(|arm| goes_on(arm)).count() == 1;
                inst.regions
                    .iter_mut()
                    .filter(|arm| goes_on(arm))
                    .for_each(|arm| this.arithmetic(arm, always_runs && is_only));
            }
            // A constant is cheaper to make again than to keep in a register.
            let is_constant = inst.args.iter().all(|arg| arg.value().is_none());
            inst.effect(this.types) == Effect::Pure && !is_constant && (always_runs || !super::cost::is_costly(inst))
        });
    }

    fn loads(&mut self, body: &mut Region) {
        let mut written = Some(FxHashSet::default());
        body.visit(&mut |inst| match inst.op {
            Op::Store(_) if inst.args[0].value().is_some_and(|view| !self.inside.contains(&view)) => {
                written.iter_mut().for_each(|views| _ = views.insert(inst.args[0]));
            }
            _ if inst.effect(self.types) == Effect::Writes => written = None,
            _ => {}
        });
        // Two tests must fail in the order in which they were written.
        let (mut may_have_failed, mut guards_loads) = (false, false);
        self.take(body, |this, inst| {
            let can_move = match inst.op {
                Op::Load(_) if guards_loads => false,
                Op::Load(_) if inst.args[0].ty(this.types) == Type::View(Ownership::Unique) => {
                    written.as_ref().is_some_and(|views| !views.contains(&inst.args[0]))
                }
                _ if inst.is_test() => !may_have_failed,
                _ => inst.reads_frozen(this.types) || inst.effect(this.types) == Effect::Pure,
            };
            if !(can_move && this.is_invariant(inst)) {
                inst.visit(&mut |inner| {
                    may_have_failed |= inner.effect(this.types) >= Effect::Fails && !matches!(inner.op, Op::Store(_));
                });
                guards_loads |= inst.tests_literal();
            }
            can_move
        });
    }
}
