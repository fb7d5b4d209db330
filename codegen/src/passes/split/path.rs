//! The way that an iteration usually takes through a loop's switches.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Builder, Definitions, Effect, Exit, Inst, Op, Operand, Region, Renaming, Routine, Type};

/// How far into a test its parts are followed.
const DEEPEST: usize = 8;

/// A loop's body, with an arm in place of each switch that is guessed to take it.
pub struct Path {
    pub body: Region,
    pub guesses: Vec<Guess>,
}

/// Its operands are those of the path.
pub struct Guess {
    /// The switch or the test, by its place in memory.
    pub inst: *const Inst,
    /// Whether the run stops if the guess is wrong.
    pub is_test: bool,
    pub number: Operand,
    /// The bits that the number has, or else those that it has not.
    pub bits: Result<u64, Vec<u64>>,
    /// What the arm computes where the other resets or holds a counter, if that is why it was guessed.
    pub advanced: Option<Operand>,
}

struct Walker<'a> {
    body: &'a Region,
    definitions: Definitions<'a>,
    refuted: &'a FxHashSet<*const Inst>,
    renaming: Renaming,
    /// What is in scope. Two arms often work out the same, and only one of them is taken.
    computed: FxHashMap<(Op, Vec<Operand>, Type), Operand>,
    guesses: Vec<Guess>,
}

impl Path {
    pub fn new(b: &mut Builder, body: &Region, refuted: &FxHashSet<*const Inst>) -> Path {
        let (renaming, computed, guesses) = Default::default();
        let mut walker = Walker { body, definitions: Definitions::of(body), refuted, renaming, computed, guesses };
        let types: Vec<_> = body.params.iter().map(|param| param.ty(&b.types)).collect();
        let body = b.region(&types, |b, params| {
            walker.renaming.bind(&body.params, params);
            (Exit::Yield, walker.follow(b, body))
        });
        Path { body, guesses: walker.guesses }
    }
}

impl Walker<'_> {
    fn follow(&mut self, b: &mut Builder, region: &Region) -> Vec<Operand> {
        for inst in &region.insts {
            let (args, outer) = (self.renaming.all(&inst.args), std::mem::replace(&mut b.origin, inst.origin));
            let types: Vec<_> = inst.results.iter().map(|result| result.ty(&b.types)).collect();
            let results = match &inst.op {
                Op::Switch(keys) => self.switch(b, inst, keys, args[0], &types),
                _ if let Some(holds) =
                    self.asserted(inst).filter(|_| !self.refuted.contains(&std::ptr::from_ref(inst))) =>
                {
                    let number = self.renaming.get(holds);
                    self.guesses.push(Guess { inst, is_test: true, number, bits: Ok(1), advanced: None });
                    args[..types.len()].to_vec()
                }
                op if inst.effect(&b.types) == Effect::Pure => {
                    let key = (op.clone(), args.clone(), types[0]);
                    vec![*self.computed.entry(key).or_insert_with(|| b.op(op.clone(), &args, types[0]))]
                }
                op => b.nested(op.clone(), args, &types, Vec::new()),
            };
            self.renaming.bind(&inst.results, &results);
            b.origin = outer;
        }
        self.renaming.all(&region.args)
    }

    /// The truth that a test is of. An extent is one, if it is that of the part which an iteration owns by its index.
    fn asserted(&self, inst: &Inst) -> Option<Operand> {
        match (&inst.op, &inst.args[..]) {
            (Op::Routine(Routine::Expect), &[holds, ..]) => Some(holds),
            (Op::Check, &[index, extent, _]) if index == Operand::u32(0) => {
                let truth = self.definitions.get(extent).filter(|cast| cast.op == Op::Cast)?.args[0];
                self.definitions.get(truth).filter(|test| test.verb() == "is_lt").map(|_| truth)
            }
            _ => None,
        }
    }

    fn switch(&mut self, b: &mut Builder, inst: &Inst, keys: &[u64], number: Operand, types: &[Type]) -> Vec<Operand> {
        let guess = self.guess(inst, keys, &b.types).filter(|_| !self.refuted.contains(&std::ptr::from_ref(inst)));
        let Some((arm, advanced)) = guess else {
            let arms = inst.regions.iter().map(|arm| {
                let outside = self.computed.clone();
                let arm = b.arm(|b| self.follow(b, arm));
                self.computed = outside;
                arm
            });
            let arms = arms.collect();
            return b.nested(inst.op.clone(), vec![number], types, arms);
        };
        let results = self.follow(b, &inst.regions[arm]);
        let bits = keys.get(arm).copied().ok_or_else(|| keys.to_vec());
        self.guesses.push(Guess { inst, is_test: false, number, bits, advanced: advanced.map(|index| results[index]) });
        results
    }

    /// The arm that most iterations probably take, and perhaps which of its results is a counter that it advances.
    fn guess(&self, inst: &Inst, keys: &[u64], types: &[Type]) -> Option<(usize, Option<usize>)> {
        if inst.args[0].ty(types) != Type::BOOL {
            return Some((keys.len(), None));
        }
        let arm_for = |truth: bool| keys.iter().position(|&key| key == u64::from(truth)).unwrap_or(keys.len());
        // The other arms are for an edge: they need an equality, or they guard against an access that this one makes.
        let touches_cell = |&arm: &usize| inst.regions[arm].any(|inst| matches!(inst.op, Op::Load(_) | Op::Store(_)));
        let touching: Vec<_> = (0..inst.regions.len()).filter(touches_cell).collect();
        let only_touching = if let [only] = touching[..] { Some(only) } else { None };
        if let Some(arm) = self.usual_truth(inst.args[0], 0).map(arm_for).or(only_touching) {
            return Some((arm, None));
        }
        // An edge rule keeps an index that is in range, and mends one that is not.
        let kept = &inst.regions[arm_for(true)];
        if kept.insts.is_empty() && kept.args.iter().any(|&index| self.is_range_test(inst.args[0], index, 0)) {
            return Some((arm_for(true), None));
        }
        let [first, second] = &inst.regions[..] else { return None };
        let advance = |arm, own, other| Some((arm, Some(self.advanced(own, other)?)));
        // An index that is inside is passed on, and one at an edge needs working out.
        let pass_on = |arm, own: &Region, other: &Region| {
            let is_index = matches!(inst.results[..], [result] if result.ty(types) == Type::U32);
            (is_index && own.size() <= 1 && other.size() >= 4).then_some((arm, Some(0)))
        };
        let advances = advance(0, first, second).or_else(|| advance(1, second, first));
        advances.or_else(|| pass_on(0, first, second)).or_else(|| pass_on(1, second, first))
    }

    /// Two numbers are seldom equal.
    fn usual_truth(&self, test: Operand, depth: usize) -> Option<bool> {
        let inst = self.definitions.get(test).filter(|_| depth < DEEPEST)?;
        let either = |truth| inst.args.iter().any(|&arg| self.usual_truth(arg, depth + 1) == Some(truth));
        match inst.verb() {
            "is_eq" => Some(false),
            "is_ne" => Some(true),
            "not" => self.usual_truth(inst.args[0], depth + 1).map(|truth| !truth),
            "and" => either(true).then_some(true),
            "or" => either(false).then_some(false),
            _ => None,
        }
    }

    /// Whether the test holds only if this index is below something.
    fn is_range_test(&self, test: Operand, index: Operand, depth: usize) -> bool {
        self.definitions.get(test).filter(|_| depth < DEEPEST).is_some_and(|inst| match inst.verb() {
            "is_lt" => inst.args[0] == index,
            "and" => inst.args.iter().any(|&part| self.is_range_test(part, index, depth + 1)),
            _ => false,
        })
    }

    /// A sum that `arm` gives where `other` gives zero or what is not computed there.
    fn advanced(&self, arm: &Region, other: &Region) -> Option<usize> {
        let is_held =
            |old: Operand| old.constant() == Some(0) || old.value().is_some_and(|it| self.body.params.contains(&it));
        let is_sum = |new| self.definitions.get(new).is_some_and(|inst| matches!(inst.verb(), "add" | "sub"));
        arm.args.iter().zip(&other.args).position(|(&new, &old)| is_sum(new) && is_held(old))
    }
}
