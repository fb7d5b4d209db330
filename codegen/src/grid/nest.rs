//! What the host can work out about a `par` before it launches it: the values that every iteration shares, and the
//! ranges of those that differ. Each answer is code for the host, which folds to a constant where the sizes are literal.

use bend_net::Scalar;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Builder, Definitions, Effect, Inst, Op, Operand, Type, Value};

pub const ZERO: Operand = Operand::Const(Scalar::I64, 0);
pub const ONE: Operand = Operand::Const(Scalar::I64, 1);
/// Few views have more cells, and the product of two such numbers fits an index.
pub const LARGE: Operand = Operand::Const(Scalar::I64, 1 << 31);
pub const LARGEST_U32: Operand = Operand::Const(Scalar::I64, u32::MAX as u64);

/// Of counts. It goes no higher than [`LARGE`].
pub fn product(b: &mut Builder, one: Operand, other: Operand) -> Operand {
    let [one, other] = [one, other].map(|factor| b.min(factor, LARGE));
    let product = b.mul(one, other);
    b.min(product, LARGE)
}

/// A conjunction, which the host tests.
#[derive(Clone, Copy)]
pub struct Condition(pub Operand);

impl Condition {
    pub const ALWAYS: Condition = Condition(Operand::TRUE);

    pub fn require(&mut self, b: &mut Builder, test: Operand) {
        self.0 = b.prim("and", &[self.0, test]);
    }

    pub fn require_that(&mut self, b: &mut Builder, left: Operand, verb: &str, right: Operand) {
        let test = b.prim(verb, &[left, right]);
        self.require(b, test);
    }

    /// That each first number is at most the second.
    pub fn ordered(b: &mut Builder, pairs: &[(Operand, Operand)]) -> Condition {
        let mut condition = Condition::ALWAYS;
        pairs.iter().for_each(|&(less, more)| condition.require_that(b, less, "is_le", more));
        condition
    }

    /// Unless it is known to fail.
    pub fn possible(self) -> Option<Operand> {
        (self.0 != Operand::FALSE).then_some(self.0)
    }
}

/// The least and the greatest value of an expression, if `holds`.
#[derive(Clone, Copy)]
struct Interval {
    low: Operand,
    high: Operand,
    holds: Condition,
}

pub struct Nest<'a> {
    pub definitions: Definitions<'a>,
    /// The count of each `for` and `par`, by its counter.
    pub counts: FxHashMap<Value, Operand>,
    own: FxHashSet<Value>,
    recomputed: FxHashMap<Value, Option<Operand>>,
    intervals: FxHashMap<Value, Interval>,
}

/// Whether its sums and products wrap round, as those of a `Nat` do not.
pub fn is_ring(ty: Type) -> bool {
    matches!(ty, Type::Scalar(Scalar::U32 | Scalar::I32 | Scalar::U64 | Scalar::I64))
}

/// An integer as an index that is congruent to it. A constant comes out as near zero as it can, as an offset is meant.
pub fn as_offset(b: &mut Builder, integer: Operand) -> Operand {
    match integer {
        Operand::Const(Scalar::U32, bits) => Operand::index((bits as i32).into()),
        _ => b.cast(integer, Type::INDEX),
    }
}

impl<'a> Nest<'a> {
    pub fn new(par: &'a Inst) -> Nest<'a> {
        let mut counts = FxHashMap::default();
        par.visit(&mut |inst| {
            if matches!(inst.op, Op::For(_) | Op::Par(_)) {
                counts.insert(inst.regions[0].params[0], inst.args[0]);
            }
        });
        let (definitions, own) = (Definitions::of(&par.regions[0]), par.regions[0].own_values());
        Nest { definitions, counts, own, recomputed: FxHashMap::default(), intervals: FxHashMap::default() }
    }

    pub fn is_inside(&self, operand: Operand) -> bool {
        operand.value().is_some_and(|value| self.own.contains(&value))
    }

    /// The same value as the host has it, if no iteration changes it.
    pub fn on_host(&mut self, b: &mut Builder, operand: Operand) -> Option<Operand> {
        let Some(value) = operand.value().filter(|_| self.is_inside(operand)) else { return Some(operand) };
        if let Some(&known) = self.recomputed.get(&value) {
            return known;
        }
        let inst = self.definitions.get(operand).filter(|inst| inst.effect(&b.types) == Effect::Pure);
        let found = inst.and_then(|inst| {
            let args = inst.args.iter().map(|&arg| self.on_host(b, arg)).collect::<Option<Vec<_>>>()?;
            Some(b.op(inst.op.clone(), &args, b.ty(operand)))
        });
        self.recomputed.insert(value, found);
        found
    }

    /// Whether [`Nest::on_host`] has an answer for it, of those that it has been asked for.
    pub fn is_on_host(&self, operand: Operand) -> bool {
        !self.is_inside(operand)
            || operand.value().is_some_and(|value| matches!(self.recomputed.get(&value), Some(Some(_))))
    }

    /// The count of the loop with this counter.
    pub fn count(&mut self, b: &mut Builder, counter: Value) -> Option<Operand> {
        self.on_host(b, *self.counts.get(&counter)?)
    }

    /// The test that a `u32` is what its sums and products give if none of them wraps round.
    pub fn is_exact(&mut self, b: &mut Builder, integer: Operand) -> Operand {
        let Interval { low, high, mut holds } = self.interval(b, integer);
        holds.require_that(b, ZERO, "is_le", low);
        holds.require_that(b, high, "is_le", LARGEST_U32);
        holds.0
    }

    /// The most that a count can be.
    pub fn most(&mut self, b: &mut Builder, count: Operand) -> Operand {
        if b.ty(count) == Type::U32 {
            return self.range(b, count).1;
        }
        if let Some(known) = self.on_host(b, count) {
            return b.cast(known, Type::INDEX);
        }
        let Some(inst) = self.definitions.get(count) else { return LARGEST_U32 };
        match (&inst.op, inst.verb(), &inst.args[..]) {
            (Op::Cast, _, &[from]) => self.most(b, from),
            (_, "min" | "max", &[one, other]) | (Op::Select, _, &[_, one, other]) => {
                let both = [self.most(b, one), self.most(b, other)];
                b.prim(if inst.verb() == "min" { "min" } else { "max" }, &both)
            }
            _ => LARGEST_U32,
        }
    }

    /// Whether a switch takes this arm, if the host can tell.
    pub fn takes(&mut self, b: &mut Builder, switch: &Inst, arm: usize) -> Option<Operand> {
        let (Op::Switch(keys), number) = (&switch.op, self.on_host(b, switch.args[0])?) else { return None };
        let (scalar, mut taken) = (b.ty(number).scalar()?, Condition::ALWAYS);
        let bits = b.cast(number, Type::U64);
        for (_, &key) in keys.iter().enumerate().filter(|&(own, _)| own == arm || arm == keys.len()) {
            let key = b.cast(Operand::Const(scalar, key), Type::U64);
            taken.require_that(b, bits, if arm == keys.len() { "is_ne" } else { "is_eq" }, key);
        }
        Some(taken.0)
    }

    /// The least and the greatest value of a `u32`, as indices.
    pub fn range(&mut self, b: &mut Builder, integer: Operand) -> (Operand, Operand) {
        if let Some(known) = self.on_host(b, integer) {
            let known = b.cast(known, Type::INDEX);
            return (known, known);
        }
        let (Interval { low, high, .. }, is_exact) = (self.interval(b, integer), self.is_exact(b, integer));
        (b.select(is_exact, low, ZERO), b.select(is_exact, high, LARGEST_U32))
    }

    /// Of an integer whose sums and products do not wrap round.
    fn interval(&mut self, b: &mut Builder, integer: Operand) -> Interval {
        if let Some(&known) = integer.value().and_then(|value| self.intervals.get(&value)) {
            return known;
        }
        let found = self.find_interval(b, integer).unwrap_or_else(|| {
            let holds = Condition(Operand::bool(b.ty(integer) == Type::U32));
            Interval { low: ZERO, high: LARGEST_U32, holds }
        });
        self.intervals.extend(integer.value().map(|value| (value, found)));
        found
    }

    fn find_interval(&mut self, b: &mut Builder, integer: Operand) -> Option<Interval> {
        let between = |low, high| Some(Interval { low, high, holds: Condition::ALWAYS });
        if let Some(known) = self.on_host(b, integer) {
            let known = as_offset(b, known);
            return between(known, known);
        }
        if let Some(count) = self.count(b, integer.value()?) {
            return between(ZERO, b.sub(count, ONE));
        }
        let (inst, ty) = (self.definitions.get(integer)?, b.ty(integer));
        match (&inst.op, inst.verb(), &inst.args[..]) {
            (_, verb @ ("add" | "sub" | "mul"), &[left, right]) if is_ring(ty) => {
                Some(self.arithmetic(b, verb, left, right))
            }
            (Op::Cast, _, &[from]) if ty.bytes() >= 4 => match b.ty(from) {
                Type::Scalar(Scalar::U8) => between(ZERO, Operand::index(255)),
                Type::Scalar(Scalar::U16) => between(ZERO, Operand::index(65535)),
                Type::BOOL => {
                    let sides = &self.definitions.get(from).filter(|test| test.verb() == "is_lt")?.args;
                    (b.ty(sides[0]) == Type::U32).then_some(())?;
                    let (high, low) = (self.range(b, sides[0]).1, self.range(b, sides[1]).0);
                    let holds = b.less(high, low);
                    between(b.cast(holds, Type::INDEX), ONE)
                }
                Type::U32 => {
                    let (low, high) = self.range(b, from);
                    between(low, high)
                }
                from_ty if from_ty.bytes() == 8 => Some(self.interval(b, from)),
                _ => None,
            },
            (Op::Select, _, &[_, one, other]) if ty == Type::U32 => {
                let (one, other) = (self.range(b, one), self.range(b, other));
                between(b.min(one.0, other.0), b.max(one.1, other.1))
            }
            (op, verb, &[left, right, ..]) if ty == Type::U32 && b.ty(left) == ty => {
                let high = match verb {
                    _ if *op == Op::Check => {
                        let ((low, high), extent) = (self.range(b, left), self.range(b, right).1);
                        let last = b.sub(extent, ONE);
                        return between(low, b.min(high, last));
                    }
                    "max" => {
                        let both = [self.range(b, left).1, self.range(b, right).1];
                        return between(ZERO, b.prim("max", &both));
                    }
                    "shrn" | "div" | "and" | "min" | "mod" | "wrap" => self.range(b, left).1,
                    _ => return None,
                };
                between(ZERO, self.narrowed(b, verb, high, right))
            }
            _ => None,
        }
    }

    /// The most that a verb makes of a number up to `high` and its second operand.
    fn narrowed(&mut self, b: &mut Builder, verb: &str, high: Operand, right: Operand) -> Operand {
        if verb == "shrn" {
            return self.on_host(b, right).map_or(high, |by| b.prim("shrn", &[high, by]));
        }
        let (least, most) = self.range(b, right);
        match verb {
            "and" | "min" => b.min(high, most),
            "div" => {
                let by = b.max(least, ONE);
                b.prim("div", &[high, by])
            }
            _ => {
                // The remainder by zero is the number itself.
                let (divides, last) = (b.less(ZERO, least), b.sub(most, ONE));
                let remainder = b.min(high, last);
                b.select(divides, remainder, high)
            }
        }
    }

    fn arithmetic(&mut self, b: &mut Builder, verb: &str, left: Operand, right: Operand) -> Interval {
        let (left, right, mut holds) = (self.interval(b, left), self.interval(b, right), Condition::ALWAYS);
        for side in [left, right] {
            holds.require(b, side.holds.0);
            holds.require_that(b, Operand::index(-(1 << 31)), "is_le", side.low);
            holds.require_that(b, side.high, "is_le", LARGE);
        }
        let (low, high) = match verb {
            "add" => (b.add(left.low, right.low), b.add(left.high, right.high)),
            "sub" => (b.sub(left.low, right.high), b.sub(left.high, right.low)),
            _ => {
                let corners =
                    [(left.low, right.low), (left.low, right.high), (left.high, right.low), (left.high, right.high)];
                let [first, rest @ ..] = corners.map(|(x, y)| b.mul(x, y));
                rest.into_iter().fold((first, first), |(low, high), next| (b.min(low, next), b.max(high, next)))
            }
        };
        Interval { low, high, holds }
    }
}
