//! A nest with one loop at each depth, as a flat list of steps, and the loops that each value depends on.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Effect, Exit, For, Inst, Level, Op, Operand, Par, ParKind, Region, Routine, Type, Value};

/// A set of the nest's loops, with a bit for each depth.
pub type Loops = u32;

const DEEPEST: usize = 9;
/// In instructions.
const LARGEST: usize = 1000;

pub struct Loop {
    pub count: Operand,
    pub counter: Value,
}

/// An instruction that holds no loop.
pub struct Step {
    pub inst: Inst,
    /// How many loops are around it.
    pub depth: usize,
    /// Whether it follows the loop at its depth.
    pub is_after: bool,
    /// The most of its own and of those in its arms.
    pub effect: Effect,
    /// Whether it can run once, before the whole nest.
    pub is_set_up: bool,
}

/// A switch that takes the way into the next loop if its scrutinee has the key of this arm.
pub struct Guard {
    pub scrutinee: Operand,
    pub keys: Vec<u64>,
    pub arm: usize,
}

/// A number that a loop carries.
pub struct Carried {
    pub depth: usize,
    pub first: Operand,
    pub old: Value,
    pub new: Operand,
    pub last: Value,
}

/// A `par<reduce>`, which is the innermost loop.
pub struct Reduction {
    pub elements: Vec<Operand>,
    pub combine: Region,
    pub results: Vec<Value>,
}

#[derive(Default)]
pub struct Nest {
    pub loops: Vec<Loop>,
    pub steps: Vec<Step>,
    pub guards: Vec<Guard>,
    /// Each goes from the loop at its depth through all those inside.
    pub carried: Vec<Carried>,
    pub reduction: Option<Reduction>,
    /// What the outermost loop gives.
    pub results: Vec<Operand>,
    /// The results of switches, and what inner loops carry, by the values that they stand for.
    aliases: FxHashMap<Value, Operand>,
    /// The first and the next value of each number that an inner loop takes over from the one around it.
    relayed: Vec<(Operand, Operand)>,
    dependences: FxHashMap<Value, Loops>,
    set_up: FxHashSet<Value>,
}

impl Nest {
    pub fn of(root: &Inst, types: &[Type]) -> Option<Nest> {
        let mut nest = Nest::default();
        (root.regions[0].size() <= LARGEST).then_some(())?;
        nest.enter(root, types)?;
        nest.results = root.results.iter().map(|&result| nest.resolve(result.into())).collect();
        let relays = |it: &Carried| nest.relayed.iter().filter(|&&pair| pair == (it.old.into(), it.new)).count();
        let inner = |it: &Carried| nest.loops.len() - 1 - it.depth;
        let is_relayed = nest.carried.iter().all(|it| relays(it) == inner(it))
            && nest.carried.iter().map(inner).sum::<usize>() == nest.relayed.len();
        is_relayed.then_some(nest)
    }

    /// The loops whose counters a value depends on. A value from outside has none.
    pub fn loops_of(&self, operand: impl Into<Operand>) -> Loops {
        operand.into().value().and_then(|value| self.dependences.get(&value)).copied().unwrap_or(0)
    }

    pub fn loops_used_by(&self, inst: &Inst) -> Loops {
        inst.inputs().fold(0, |loops, value| loops | self.loops_of(value))
    }

    pub fn defines(&self, value: Value) -> bool {
        self.dependences.contains_key(&value)
    }

    /// Whether it is from outside, or from a step that sets the nest up.
    pub fn is_fixed(&self, operand: Operand) -> bool {
        operand.value().is_none_or(|value| !self.defines(value) || self.set_up.contains(&value))
    }

    pub fn every_loop(&self) -> Loops {
        (1 << self.loops.len()) - 1
    }

    /// Outermost first.
    pub fn members(&self, loops: Loops) -> Vec<&Loop> {
        self.loops.iter().enumerate().filter(|(depth, _)| loops >> depth & 1 == 1).map(|(_, it)| it).collect()
    }

    fn resolve(&self, operand: Operand) -> Operand {
        operand.value().and_then(|value| self.aliases.get(&value)).copied().unwrap_or(operand)
    }

    fn enter(&mut self, inst: &Inst, types: &[Type]) -> Option<()> {
        let (depth, body) = (self.loops.len(), &inst.regions[0]);
        let is_reduction = match inst.op {
            Op::For(For { level: Level::Serial, .. }) | Op::Par(Par { kind: ParKind::Map, .. }) => false,
            Op::Par(Par { kind: ParKind::Reduce, .. }) if !body.any(Inst::is_loop) => true,
            _ => return None,
        };
        (depth < DEEPEST).then_some(())?;
        self.loops.push(Loop { count: self.resolve(inst.args[0]), counter: body.params[0] });
        self.dependences.insert(body.params[0], 1 << depth);
        let firsts: Vec<_> = inst.args[1..].iter().map(|&first| self.resolve(first)).collect();
        let relays = !self.carried.is_empty();
        for ((&old, &first), &last) in body.params[1..].iter().zip(&firsts).zip(&inst.results) {
            if relays || old.ty(types).is_view() {
                self.aliases.insert(old, first);
            } else {
                self.dependences.insert(old, Loops::MAX);
                self.carried.push(Carried { depth, first, old, new: first, last });
            }
        }
        let yields = self.walk(body, depth + 1, types)?;
        if is_reduction {
            self.dependences.extend(inst.results.iter().map(|&result| (result, (1 << depth) - 1)));
            let (combine, results) = (inst.regions[1].clone(), inst.results.clone());
            self.reduction = Some(Reduction { elements: yields, combine, results });
            return Some(());
        }
        for ((&first, new), &last) in firsts.iter().zip(yields).zip(&inst.results) {
            if let Some(own) = self.carried.iter_mut().find(|it| it.last == last) {
                own.new = new;
                self.dependences.insert(last, (1 << depth) - 1);
                continue;
            }
            if last.ty(types).is_view() {
                (new == first || self.claimed(first) == Some(new)).then_some(())?;
            } else {
                self.relayed.push((first, new));
            }
            self.aliases.insert(last, new);
        }
        Some(())
    }

    /// What `Exclusive` gave for a view. It gives the same again for that, so a loop that carries one need ask only once.
    pub fn claimed(&self, view: Operand) -> Option<Operand> {
        let claims = |step: &&Step| step.inst.op == Op::Routine(Routine::Exclusive) && step.inst.args[0] == view;
        self.steps.iter().find(claims).map(|step| step.inst.results[0].into())
    }

    /// Gives what the region yields.
    fn walk(&mut self, region: &Region, depth: usize, types: &[Type]) -> Option<Vec<Operand>> {
        (region.exit == Exit::Yield).then_some(())?;
        for inst in &region.insts {
            let is_after = self.loops.len() > depth;
            match &inst.op {
                _ if !inst.holds_loop() => self.step(inst, depth, is_after, types)?,
                _ if is_after => return None,
                Op::Switch(keys) => {
                    let arm = inst.regions.iter().position(|arm| arm.any(Inst::is_loop))?;
                    self.guards.push(Guard { scrutinee: self.resolve(inst.args[0]), keys: keys.clone(), arm });
                    let yields = self.walk(&inst.regions[arm], depth, types)?;
                    self.aliases.extend(inst.results.iter().copied().zip(yields));
                }
                _ => self.enter(inst, types)?,
            }
        }
        Some(region.args.iter().map(|&arg| self.resolve(arg)).collect())
    }

    fn step(&mut self, inst: &Inst, depth: usize, is_after: bool, types: &[Type]) -> Option<()> {
        let mut alone = Region { insts: vec![inst.clone()], ..Region::default() };
        alone.substitute(&self.aliases);
        let inst = alone.insts.pop()?;
        let (mut effect, mut is_plain) = (Effect::Pure, true);
        inst.visit(&mut |inner| {
            let own = if matches!(inner.op, Op::Switch(_)) { Effect::Pure } else { inner.effect(types) };
            effect = effect.max(own);
            is_plain &= match inner.op {
                Op::Switch(_) => inner.regions.iter().all(|arm| matches!(arm.exit, Exit::Yield | Exit::Unreachable)),
                Op::Load(_) | Op::Store(_) | Op::Table(_) => true,
                Op::Routine(Routine::Exclusive) => std::ptr::eq(inner, &inst),
                _ => matches!(own, Effect::Pure | Effect::Fails),
            };
        });
        let is_set_up = (effect == Effect::Pure || inst.op == Op::Routine(Routine::Exclusive))
            && inst.inputs().all(|value| self.is_fixed(value.into()));
        self.set_up.extend(inst.results.iter().filter(|_| is_set_up));
        is_plain &= is_set_up || inst.op != Op::Routine(Routine::Exclusive);
        self.note(&inst);
        is_plain.then(|| self.steps.push(Step { inst, depth, is_after, effect, is_set_up }))
    }

    fn note(&mut self, inst: &Inst) {
        inst.regions.iter().flat_map(|arm| &arm.insts).for_each(|inner| self.note(inner));
        let loops = self.loops_used_by(inst);
        self.dependences.extend(inst.results.iter().map(|&result| (result, loops)));
    }
}
