//! A loop's induction variables, and how many iterations its tests on them allow.

use bend_net::Scalar;
use rustc_hash::{FxHashMap, FxHashSet};

use super::exits::{Stays, Test};
use crate::analysis::{Linear, Linears};
use crate::ir::{Builder, Definitions, Exit, Op, Operand, Region, Renaming, Routine, Type, Value};

/// More iterations than any run makes, and few enough that a sum of two does not overflow.
const ENDLESS: i64 = 1 << 61;

/// A test whose answer moves in a known way. `delay` iterations pass before it is asked.
pub struct Bound {
    pub kind: BoundKind,
    delay: i64,
}

pub enum BoundKind {
    /// It is the same for ever. Or it is the first value of a flag, and another bound has the later ones.
    Fixed { number: Operand, stays: Stays },
    /// The gap between them shrinks by `step`.
    Below { low: Operand, high: Operand, is_strict: bool, step: Linear },
    /// The first goes up by one, relative to the second.
    Differ(Operand, Operand),
}

pub struct Loop<'a> {
    body: &'a Region,
    types: &'a [Type],
    inside: FxHashSet<Value>,
    linears: Linears<'a>,
    /// For each induction variable, what an iteration adds to it.
    steps: FxHashMap<Value, Linear>,
}

impl<'a> Loop<'a> {
    pub fn new(body: &'a Region, types: &'a [Type], tests: &[Test]) -> Loop<'a> {
        let linears = Linears::new(Definitions::of(body), types);
        let mut loop_ = Loop { body, types, inside: body.own_values(), linears, steps: FxHashMap::default() };
        loop_.find_steps(tests);
        loop_
    }

    fn is_invariant(&self, operand: Operand) -> bool {
        operand.value().is_none_or(|value| !self.inside.contains(&value))
    }

    /// A `Nat` as another plus a constant, by additions alone or by subtractions alone.
    fn nat_offset(&self, mut nat: Operand) -> (Operand, i64) {
        let mut offset = 0i64;
        while let Some(inst) = self.linears.definitions.get(nat) {
            // What is the same in all arms has no part from any of them.
            if let (Op::Switch(_), 0, Some(at)) =
                (&inst.op, offset, inst.results.iter().position(|&it| nat == it.into()))
            {
                let arms =
                    inst.regions.iter().filter(|arm| arm.exit == Exit::Yield).map(|arm| self.nat_offset(arm.args[at]));
                return arms
                    .collect::<Vec<_>>()
                    .split_first()
                    .filter(|(first, rest)| !rest.is_empty() && rest.iter().all(|it| it == *first))
                    .map_or((nat, 0), |(first, _)| *first);
            }
            let step = match (inst.verb(), &inst.args[..]) {
                _ if inst.op == Op::Routine(Routine::CheckNat) => 0,
                ("succ", _) => 1,
                ("pred", _) => -1,
                ("add", &[_, Operand::Const(_, by @ ..0x10000)]) => by as i64,
                ("sub", &[_, Operand::Const(_, by @ ..0x10000)]) => -(by as i64),
                _ => break,
            };
            if step * offset < 0 {
                break;
            }
            (nat, offset) = (inst.args[0], offset + step);
        }
        (nat, offset)
    }

    fn find_steps(&mut self, tests: &[Test]) {
        for (&param, &next) in self.body.params.iter().zip(&self.body.args) {
            let step = match param.ty(self.types) {
                Type::NAT => {
                    // It would stop at zero, unless the loop does first.
                    let (root, step) = self.nat_offset(next);
                    let guards = |test: &Test| {
                        let (tested, offset) = self.nat_offset(test.number);
                        matches!(test.stays, Stays::Unequal(0)) && tested == root && offset <= step + 1
                    };
                    (root == param.into() && (step >= 0 || tests.iter().any(guards)))
                        .then(|| Linear::atom(Operand::index(step)))
                }
                ty @ Type::Scalar(Scalar::U32 | Scalar::I32 | Scalar::U64 | Scalar::I64) => {
                    let step = self.linears.of(next).plus(-1, &Linear::atom(param.into()), ty);
                    step.terms.keys().all(|&term| self.is_invariant(term.into())).then_some(step)
                }
                _ => None,
            };
            self.steps.extend(step.map(|step| (param, step)));
        }
    }

    /// What an iteration adds to an integer, if that is always the same.
    fn slope(&mut self, integer: Operand) -> Option<Linear> {
        let ty = integer.ty(self.types);
        if self.is_invariant(integer) {
            return Some(Linear::default());
        }
        if ty == Type::NAT {
            let (root, offset) = self.nat_offset(integer);
            return self.steps.get(&root.value()?).filter(|step| offset >= 0 || step.constant < 0).cloned();
        }
        let terms = self.linears.of(integer).terms;
        let mut moving = terms.into_iter().filter(|&(term, _)| !self.is_invariant(term.into()));
        moving.try_fold(Linear::default(), |sum, (term, times)| Some(sum.plus(times, self.steps.get(&term)?, ty)))
    }

    pub fn bounds(&mut self, number: Operand, stays: Stays, delay: i64, found: &mut Vec<Bound>) -> Option<()> {
        let ty = number.ty(self.types);
        let kind = match stays {
            _ if self.is_invariant(number) => BoundKind::Fixed { number, stays },
            Stays::Unequal(0) if ty == Type::NAT => self.below(Operand::Const(Scalar::Nat, 0), number, true)?,
            Stays::Unequal(key) if ty != Type::BOOL => self.differ(number, Operand::Const(ty.scalar()?, key))?,
            Stays::Equal(key @ (0 | 1)) | Stays::Unequal(key @ (0 | 1)) if ty == Type::BOOL => {
                // A loop that may match only on its parameters passes each test on to the next iteration.
                if let Some(flag) = self.body.params.iter().position(|&param| number == param.into() && delay == 0) {
                    found.push(Bound { kind: BoundKind::Fixed { number, stays }, delay });
                    return self.bounds(self.body.args[flag], stays, 1, found);
                }
                let (inst, truth) =
                    (self.linears.definitions.get(number)?, (key == 1) == matches!(stays, Stays::Equal(_)));
                match (inst.verb(), truth, &inst.args[..]) {
                    ("not", _, &[a]) => return self.bounds(a, Stays::Equal((!truth).into()), delay, found),
                    ("and", true, both) | ("or", false, both) if found.len() < 16 => {
                        return both.iter().try_for_each(|&a| self.bounds(a, Stays::Equal(truth.into()), delay, found));
                    }
                    ("is_lt", true, &[a, b]) | ("is_le", false, &[b, a]) => self.below(a, b, true)?,
                    ("is_le", true, &[a, b]) | ("is_lt", false, &[b, a]) => self.below(a, b, false)?,
                    ("is_ne", true, &[a, b]) | ("is_eq", false, &[a, b]) => self.differ(a, b)?,
                    _ => return None,
                }
            }
            _ => return None,
        };
        found.push(Bound { kind, delay });
        Some(())
    }

    fn below(&mut self, low: Operand, high: Operand, is_strict: bool) -> Option<BoundKind> {
        let (rise, fall, still) = (self.slope(low)?, self.slope(high)?, Linear::default());
        let step = rise.clone().plus(-1, &fall, low.ty(self.types));
        let closes = step.as_constant().is_none_or(|step| (1..1 << 31).contains(&step));
        (closes && (rise == still || fall == still)).then_some(BoundKind::Below { low, high, is_strict, step })
    }

    fn differ(&mut self, a: Operand, b: Operand) -> Option<BoundKind> {
        let ty = Some(a.ty(self.types)).filter(|&ty| ty != Type::NAT)?;
        match self.slope(a)?.plus(-1, &self.slope(b)?, ty).as_constant()? {
            1 => Some(BoundKind::Differ(a, b)),
            -1 => Some(BoundKind::Differ(b, a)),
            _ => None,
        }
    }

    /// An integer that has a slope, at the first iteration.
    fn first_value(&mut self, b: &mut Builder, integer: Operand, at_start: &Renaming) -> Operand {
        let scalar = integer.ty(self.types).scalar().expect("it is a number");
        if scalar == Scalar::Nat {
            let (root, offset) = if self.is_invariant(integer) { (integer, 0) } else { self.nat_offset(integer) };
            let by = Operand::Const(scalar, offset.unsigned_abs());
            return b.prim(if offset < 0 { "sub" } else { "add" }, &[at_start.get(root), by]);
        }
        let Linear { terms, constant } = self.linears.of(integer);
        terms.into_iter().fold(Operand::integer(scalar, constant), |sum, (term, times)| {
            let product = b.mul(at_start.get(term.into()), Operand::integer(scalar, times));
            b.add(product, sum)
        })
    }

    /// How many iterations are sure to pass a test, and whether the next is sure to fail it.
    pub fn iterations(&mut self, b: &mut Builder, bound: &Bound, at_start: &mut Renaming) -> (Operand, bool) {
        let (zero, endless) = (Operand::index(0), Operand::index(ENDLESS));
        let distance = |b: &mut Builder, from: Operand, to: Operand| {
            let gap = b.sub(to, from);
            let unsigned = b.cast(gap, if b.ty(gap).bytes() == 8 { Type::U64 } else { Type::U32 });
            let wide = b.cast(unsigned, Type::U64);
            let bounded = if matches!(b.ty(gap), Type::U64 | Type::INDEX) {
                b.min(wide, Operand::u64(ENDLESS as u64))
            } else {
                wide
            };
            b.cast(bounded, Type::INDEX)
        };
        let (count, is_exact) = match &bound.kind {
            &BoundKind::Fixed { number, stays: stays @ (Stays::Equal(key) | Stays::Unequal(key)) } => {
                let bits = b.cast(at_start.get(number), Type::U64);
                let key = Operand::Const(b.ty(number).scalar().expect("it is a number"), key);
                let key = b.cast(key, Type::U64);
                let passes = b.prim(if let Stays::Equal(_) = stays { "is_eq" } else { "is_ne" }, &[bits, key]);
                (b.select(passes, endless, zero), true)
            }
            &BoundKind::Differ(from, to) => {
                let (from, to) = (self.first_value(b, from, at_start), self.first_value(b, to, at_start));
                (distance(b, from, to), true)
            }
            BoundKind::Below { low, high, is_strict, step } => {
                let (low, high) = (self.first_value(b, *low, at_start), self.first_value(b, *high, at_start));
                let (gap, ty) = (distance(b, low, high), b.ty(low));
                let gap = b.sub(gap, Operand::index((*is_strict).into()));
                let mut passes = b.prim(if *is_strict { "is_lt" } else { "is_le" }, &[low, high]);
                let by = step.build(b, ty.scalar().filter(|_| ty != Type::NAT).unwrap_or(Scalar::I64));
                let by = b.cast(by, Type::INDEX);
                let is_forward = b.less(zero, by);
                passes = b.prim("and", &[passes, is_forward]);
                let steps = b.prim("div", &[gap, by]);
                let count = b.add(steps, Operand::index(1));
                // A longer step, or one onto the bound, may wrap round.
                let stops_at_zero = ty == Type::NAT && *is_strict;
                (b.select(passes, count, zero), stops_at_zero || (*is_strict && by == Operand::index(1)))
            }
        };
        (b.add(count, Operand::index(bound.delay)), is_exact)
    }

    /// The loop's parameters after so many iterations.
    pub fn at_iteration(
        &self,
        b: &mut Builder,
        counter: Operand,
        first: &[Operand],
        carried: &[Operand],
    ) -> Vec<Operand> {
        let param = |((param, &first), &carried): ((&Value, &Operand), &Operand)| {
            let Some(step) = self.steps.get(param) else { return carried };
            let ty = b.ty(first);
            let ring = if ty == Type::NAT { Type::INDEX } else { ty };
            let (start, times) = (b.cast(first, ring), b.cast(counter, ring));
            let step = step.build(b, ring.scalar().expect("it is a number"));
            let way = b.mul(times, step);
            let value = b.add(start, way);
            b.cast(value, ty)
        };
        self.body.params.iter().zip(first).zip(carried).map(param).collect()
    }

    /// A copy of the body. A `Nat` that counts down is known not to stop at zero there, and each flag to be set.
    pub fn iteration(&self, b: &mut Builder, params: &[Operand], tests: &[Test]) -> Vec<Operand> {
        let mut renaming = Renaming::of(&self.body.params, params);
        for test in tests {
            if let (Operand::Value(value), Stays::Equal(key)) = (test.number, test.stays)
                && self.body.params.contains(&value)
                && let Some(scalar) = value.ty(self.types).scalar()
            {
                renaming.bind(&[value], &[Operand::Const(scalar, key)]);
            }
        }
        for inst in &self.body.insts {
            let nat =
                inst.results.first().filter(|result| result.ty(self.types) == Type::NAT && inst.regions.is_empty());
            match nat.map(|&nat| self.nat_offset(nat.into())) {
                Some((root @ Operand::Value(param), offset @ ..0))
                    if self.steps.get(&param).is_some_and(|step| step.constant <= offset) =>
                {
                    let wide = b.cast(renaming.get(root), Type::INDEX);
                    let less = b.add(wide, Operand::index(offset));
                    renaming.bind(&inst.results, &[b.cast(less, Type::NAT)]);
                }
                _ => b.copy(inst, &mut renaming, None),
            }
        }
        renaming.all(&self.body.args)
    }
}
