//! Writes a block of iterations as their inner loops, with a loop over the block round each straight stretch of code.
//!
//! A value that passes from one stretch to another is worked out again if it follows from the counter, so that an index
//! stays affine. Any other gets a buffer, with a cell for each iteration.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Builder, Field, For, Inst, Op, Operand, Ownership, Region, Renaming, Type, Value};

pub struct Distributor<'a> {
    body: &'a Region,
    uniform: &'a FxHashSet<Value>,
    inside: FxHashSet<Value>,
    uses: FxHashMap<Value, usize>,
    /// Of the block, which has at least one iteration and at most `block`.
    first: Operand,
    count: Operand,
    block: u32,
    /// What the uniform values have become.
    outer: Renaming,
    repeatable: FxHashMap<Value, &'a Inst>,
    buffers: FxHashMap<Value, Operand>,
    /// The body's own buffers. Each of their cells becomes a row, with a cell for each iteration.
    interleaved: FxHashSet<Operand>,
    /// For each iteration, in all the buffers. Nothing, once a value has needed one that is no number.
    bytes: Option<u32>,
}

enum Destination<'a> {
    Buffers(&'a [Operand]),
    /// What the loop itself carries, as it is before the block.
    Totals(&'a [Operand]),
}

/// The values that an instruction takes, once for each use, with those that it makes itself.
pub fn mentions(inst: &Inst) -> Vec<Value> {
    let mut found: Vec<_> = inst.args.iter().filter_map(|arg| arg.value()).collect();
    inst.regions.iter().for_each(|region| region.visit_uses(&mut |operand| found.extend(operand.value())));
    found
}

impl<'a> Distributor<'a> {
    pub fn new(body: &'a Region, uniform: &'a FxHashSet<Value>, first: Operand, count: Operand, block: u32) -> Self {
        let mut uses = FxHashMap::default();
        body.visit_uses(&mut |operand| operand.value().into_iter().for_each(|it| *uses.entry(it).or_default() += 1));
        let (outer, repeatable, buffers, interleaved) = Default::default();
        let inside = body.own_values();
        Distributor {
            body,
            uniform,
            inside,
            uses,
            first,
            count,
            block,
            outer,
            repeatable,
            buffers,
            interleaved,
            bytes: Some(0),
        }
    }

    /// Gives what the loop carries after the block; and the bytes that each iteration keeps, if it keeps only numbers.
    pub fn write(mut self, b: &mut Builder, totals: &[Operand]) -> (Vec<Operand>, Option<u32>) {
        let last = self.loops(b, self.body);
        (self.stretch(b, &last, &self.body.args, Destination::Totals(totals)), self.bytes)
    }

    fn buffer(&mut self, b: &mut Builder, value: Value) -> Operand {
        let ty = value.ty(&b.types);
        self.bytes = self.bytes.zip(ty.scalar()).map(|(bytes, _)| bytes + ty.bytes());
        // The spare line keeps the buffers from sharing their cache sets.
        let buffer = b.op(Op::Buffer(self.block * ty.bytes() + 64), &[], Type::View(Ownership::Unique));
        self.buffers.insert(value, buffer);
        buffer
    }

    /// Writes a region as far as its last loop, and gives the stretch after that.
    fn loops(&mut self, b: &mut Builder, region: &'a Region) -> Vec<&'a Inst> {
        let mut stretch = Vec::new();
        for inst in &region.insts {
            if let Op::Buffer(bytes) = inst.op {
                // Most of such a buffer is seldom touched.
                self.bytes = self.bytes.map(|others| others + bytes / 4);
                let all = b.op(Op::Buffer(bytes * self.block), &[], Type::View(Ownership::Unique));
                self.outer.bind(&inst.results, &[all]);
                self.interleaved.insert(inst.results[0].into());
                continue;
            }
            if !inst.holds_loop() {
                if inst.results.first().is_some_and(|result| self.uniform.contains(result)) {
                    b.copy(inst, &mut self.outer, None);
                } else {
                    stretch.push(inst);
                }
                continue;
            }
            let results: Vec<_> = inst.results.iter().map(|&result| self.buffer(b, result)).collect();
            self.stretch(b, &std::mem::take(&mut stretch), &inst.args[1..], Destination::Buffers(&results));
            let regions = inst.regions.iter().map(|inner| {
                let counter = &inner.params[..inner.params.len().min(1)];
                self.buffers.extend(inner.params.iter().skip(1).copied().zip(results.iter().copied()));
                b.region(&vec![Type::INDEX; counter.len()], |b, params| {
                    self.outer.bind(counter, params);
                    let last = self.loops(b, inner);
                    self.stretch(b, &last, &inner.args, Destination::Buffers(&results));
                    (inner.exit, Vec::new())
                })
            });
            let regions = regions.collect();
            let op = match inst.op {
                Op::For(attributes) => Op::For(For { is_independent: false, ..attributes }),
                ref switch => switch.clone(),
            };
            b.nested(op, vec![self.outer.get(inst.args[0])], &[], regions);
        }
        stretch
    }

    /// Runs straight code for each iteration of the block, which ends by passing on these values.
    fn stretch(&mut self, b: &mut Builder, insts: &[&'a Inst], values: &[Operand], to: Destination) -> Vec<Operand> {
        let (targets, totals): (&[_], &[_]) = match to {
            Destination::Buffers(buffers) => (buffers, &[]),
            Destination::Totals(totals) => (&[], totals),
        };
        let mut own_uses: FxHashMap<Value, usize> = FxHashMap::default();
        let used = insts.iter().flat_map(|inst| mentions(inst)).chain(values.iter().filter_map(|it| it.value()));
        used.for_each(|value| *own_uses.entry(value).or_default() += 1);
        let mut kept = Vec::new();
        for &inst in insts {
            if self.is_repeatable(inst, &b.types) {
                self.repeatable.insert(inst.results[0], inst);
            } else {
                kept.extend(inst.results.iter().filter(|result| own_uses.get(result) != self.uses.get(result)));
            }
        }
        let kept: Vec<_> = kept.into_iter().map(|&value| (self.buffer(b, value), value.into())).collect();
        let attributes = For { is_independent: true, is_entered: true, ..For::default() };
        b.for_loop(attributes, self.count, totals, |b, lane, totals| {
            let (mut renaming, mut at_hand) = (self.outer.clone(), FxHashSet::default());
            renaming.bind(&self.body.params, &[&[b.add(self.first, lane)], totals].concat());
            for inst in insts {
                mentions(inst).into_iter().for_each(|value| self.fetch(b, value, lane, &mut renaming, &mut at_hand));
                self.copy(b, inst, lane, &mut renaming);
                at_hand.extend(&inst.results);
            }
            for value in values.iter().filter_map(|value| value.value()) {
                self.fetch(b, value, lane, &mut renaming, &mut at_hand);
            }
            for (buffer, value) in kept.into_iter().chain(targets.iter().copied().zip(values.iter().copied())) {
                b.store(Field::whole(b.ty(value)), buffer, lane, renaming.get(value));
            }
            renaming.all(&values[..totals.len()])
        })
    }

    fn copy(&self, b: &mut Builder, inst: &Inst, lane: Operand, renaming: &mut Renaming) {
        let (mut args, types): (_, Vec<_>) =
            (renaming.all(&inst.args), inst.results.iter().map(|it| it.ty(&b.types)).collect());
        if inst.args.first().is_some_and(|view| self.interleaved.contains(view)) {
            let row = b.mul(args[1], Operand::index(self.block.into()));
            args[1] = b.add(row, lane);
        }
        let arm = |arm: &Region| {
            b.region(&[], |b, _| {
                arm.insts.iter().for_each(|inner| self.copy(b, inner, lane, renaming));
                (arm.exit, renaming.all(&arm.args))
            })
        };
        let arms = inst.regions.iter().map(arm).collect();
        let outer = std::mem::replace(&mut b.origin, inst.origin);
        renaming.bind(&inst.results, &b.nested(inst.op.clone(), args, &types, arms));
        b.origin = outer;
    }

    fn is_repeatable(&self, inst: &Inst, types: &[Type]) -> bool {
        let is_known = |value: Value| {
            !self.inside.contains(&value)
                || value == self.body.params[0]
                || self.uniform.contains(&value)
                || self.repeatable.contains_key(&value)
        };
        (inst.op == Op::Check || inst.only_computes(types))
            && matches!(inst.results[..], [result] if !result.ty(types).is_float())
            && inst.inputs().all(is_known)
    }

    /// Brings in a value, if it is of an earlier stretch.
    fn fetch(
        &self,
        b: &mut Builder,
        value: Value,
        lane: Operand,
        renaming: &mut Renaming,
        at_hand: &mut FxHashSet<Value>,
    ) {
        if !at_hand.insert(value) {
            return;
        }
        if let Some(&buffer) = self.buffers.get(&value) {
            let ty = value.ty(&b.types);
            renaming.bind(&[value], &[b.load(Field::whole(ty), buffer, lane, ty)]);
        } else if let Some(inst) = self.repeatable.get(&value) {
            mentions(inst).into_iter().for_each(|arg| self.fetch(b, arg, lane, renaming, at_hand));
            b.copy(inst, renaming, None);
        }
    }
}
