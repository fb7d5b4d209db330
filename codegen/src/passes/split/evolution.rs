//! How each value of a loop changes from one iteration to the next, within a range.

use bend_net::Scalar;
use rustc_hash::{FxHashMap, FxHashSet};

use super::condition::{Condition, is_ordered};
use crate::analysis::{Linear, Linears};
use crate::ir::{Definitions, Effect, Inst, Op, Operand, Region, Routine, Type, Value};

/// A wrap that is known to come every few iterations would make every range too short.
const FEWEST_STEPS: u32 = 8;
/// A longer stride is a hash, which wraps at almost every step.
const LONGEST_STRIDE: u32 = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evolution {
    Invariant,
    /// The low 32 bits move by a fixed stride, which is given if it is a literal. An affine `Nat` has a short, literal
    /// stride, and the whole of it moves by that.
    Affine(Option<u32>),
    Varying,
}

pub fn is_short(stride: u32) -> bool {
    (stride as i32).unsigned_abs() <= LONGEST_STRIDE
}

/// How a value of the loop that does not vary gets to be so.
#[derive(Clone)]
pub enum Source<'a> {
    /// The counter, or a carried value, and what each iteration adds to it.
    Param(Linear),
    /// Its arguments are all invariant.
    Invariant(&'a Inst),
    /// The low 32 bits of its result are a sum or a product of those of its arguments.
    Ring(&'a Inst),
    /// The range must end before `moving` leaves the window.
    Windowed { inst: &'a Inst, window: Window, moving: Operand, fixed: Operand },
    /// A quotient or a remainder of a `U64` that rises exactly, as long as the `u32`s that it is made of do not wrap.
    Divided { inst: &'a Inst, widened: Vec<Operand> },
    /// The result is the number `moving` for as long as the condition holds: a `min`, a `max` or a widening.
    Passed(Operand, Condition),
}

/// The range within which an operation on `U32` treats one operand linearly, from its other, invariant one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Window {
    /// The invariant operand's lowest run of ones: `and` keeps those bits.
    LowOnes,
    /// Its lowest run of zeros: `or` and `xor` keep those.
    LowZeros,
    /// One period of a remainder by it.
    Remainder,
    /// The numbers below it, which pass a test of an index.
    Below,
    /// One period of a division by it. The result is invariant there.
    Quotient,
    /// The bits that a right shift by it drops. The result is invariant there.
    ShiftedOut,
}

impl Window {
    fn of(inst: &Inst, types: &[Type]) -> Option<Window> {
        inst.args.first().filter(|arg| arg.ty(types) == Type::U32)?;
        Some(match inst.verb() {
            "and" => Window::LowOnes,
            "or" | "xor" => Window::LowZeros,
            "mod" | "wrap" => Window::Remainder,
            "div" => Window::Quotient,
            "shrn" => Window::ShiftedOut,
            _ if inst.op == Op::Check => Window::Below,
            _ => return None,
        })
    }

    /// Whether the result moves with the operand.
    pub fn follows(self) -> bool {
        !matches!(self, Window::Quotient | Window::ShiftedOut)
    }

    /// The last position in the window.
    fn last(self, fixed: u64) -> u32 {
        let low_bits = |count: u64| if count < 32 { (1 << count) - 1 } else { u32::MAX };
        match self {
            Window::LowOnes => low_bits(fixed.trailing_ones().into()),
            Window::LowZeros => low_bits(fixed.trailing_zeros().into()),
            Window::ShiftedOut => low_bits(fixed),
            Window::Remainder | Window::Quotient => (fixed as u32).wrapping_sub(1),
            Window::Below => u32::MAX,
        }
    }
}

pub struct Evolutions<'a> {
    pub body: &'a Region,
    pub types: &'a [Type],
    pub linears: Linears<'a>,
    inside: FxHashSet<Value>,
    known: FxHashMap<Value, Option<(Evolution, Source<'a>)>>,
}

/// Whether the low 32 bits of such numbers can be followed.
fn is_wide_integer(ty: Type) -> bool {
    matches!(ty, Type::Scalar(Scalar::U32 | Scalar::I32 | Scalar::U64 | Scalar::I64 | Scalar::Nat))
}

impl<'a> Evolutions<'a> {
    pub fn new(body: &'a Region, types: &'a [Type]) -> Evolutions<'a> {
        let linears = Linears::new(Definitions::of(body), types);
        Evolutions { body, types, linears, inside: body.own_values(), known: FxHashMap::default() }
    }

    pub fn definition(&self, operand: Operand) -> Option<&'a Inst> {
        self.linears.definitions.get(operand)
    }

    pub fn of(&mut self, operand: Operand) -> Evolution {
        let Some(value) = operand.value().filter(|value| self.inside.contains(value)) else {
            return Evolution::Invariant;
        };
        if !self.known.contains_key(&value) {
            // A carried value whose step depends on itself meets this entry.
            self.known.insert(value, None);
            let found = self
                .definition(operand)
                .map_or_else(|| self.body.params.contains(&value).then_some(None), |inst| Some(Some(inst)));
            let found =
                found.and_then(|inst| if let Some(inst) = inst { self.computed(inst) } else { self.param(value) });
            self.known.insert(value, found);
        }
        self.known[&value].as_ref().map_or(Evolution::Varying, |known| known.0)
    }

    /// Nothing, for what is defined outside the loop.
    pub fn source(&mut self, operand: Operand) -> Option<Source<'a>> {
        assert_ne!(self.of(operand), Evolution::Varying, "only an invariant or affine value has a source");
        self.known.get(&operand.value()?)?.as_ref().map(|known| known.1.clone())
    }

    fn is_invariant(&mut self, operand: Operand) -> bool {
        self.of(operand) == Evolution::Invariant
    }

    fn stride(&mut self, operand: Operand) -> Option<u32> {
        if let Evolution::Affine(stride) = self.of(operand) { stride } else { Some(0) }
    }

    fn param(&mut self, param: Value) -> Option<(Evolution, Source<'a>)> {
        let ty = param.ty(self.types);
        let step = match self.body.params.iter().position(|&own| own == param)?.checked_sub(1) {
            None => Linear::atom(Operand::index(1)),
            Some(carried) if self.body.args[carried] == param.into() => Linear::default(),
            Some(carried) if is_wide_integer(ty) && ty != Type::NAT => {
                self.linears.of(self.body.args[carried]).plus(-1, &Linear::atom(param.into()), ty)
            }
            Some(_) => return None,
        };
        let evolution = match step.as_constant() {
            Some(0) => Evolution::Invariant,
            stride => Evolution::Affine(stride.map(|stride| stride as u32)),
        };
        step.terms.keys().all(|&term| self.is_invariant(term.into())).then_some((evolution, Source::Param(step)))
    }

    fn computed(&mut self, inst: &'a Inst) -> Option<(Evolution, Source<'a>)> {
        let is_test = matches!(inst.op, Op::Check | Op::Routine(Routine::CheckNat));
        if !(is_test || inst.effect(self.types) == Effect::Pure)
            || inst.args.iter().any(|&arg| self.of(arg) == Evolution::Varying)
        {
            return None;
        }
        let (ty, is_invariant) = (inst.results[0].ty(self.types), inst.args.iter().all(|&arg| self.is_invariant(arg)));
        let (evolution, source) = match Window::of(inst, self.types) {
            _ if inst.op == Op::Routine(Routine::CheckNat) => (self.of(inst.args[0]), Source::Ring(inst)),
            _ if is_invariant && !is_test => return Some((Evolution::Invariant, Source::Invariant(inst))),
            Some(window) => self.windowed(inst, window)?,
            _ if ty == Type::U64 && matches!(inst.verb(), "div" | "mod") => self.divided(inst)?,
            _ if !(is_wide_integer(ty) && is_wide_integer(inst.args[0].ty(self.types))) => return None,
            _ => self
                .passed(inst, ty)
                .or_else(|| Some((Evolution::Affine(self.ring_stride(inst)?), Source::Ring(inst))))?,
        };
        let is_exact = !matches!(evolution, Evolution::Affine(stride) if !stride.is_some_and(is_short));
        (is_exact || ty != Type::NAT).then_some((evolution, source))
    }

    /// Nothing, if the result is not affine.
    fn ring_stride(&mut self, inst: &Inst) -> Option<Option<u32>> {
        let is_nat = inst.results[0].ty(self.types) == Type::NAT;
        let strides: Vec<_> = inst.args.iter().map(|&arg| self.stride(arg)).collect();
        Some(match (inst.verb(), &strides[..]) {
            ("succ" | "pred", &[a]) => a,
            ("double", &[a]) => a.map(|a| a.wrapping_mul(2)),
            ("add", &[a, b]) => a.zip(b).map(|(a, b)| a.wrapping_add(b)),
            ("sub", &[a, b]) => a.zip(b).map(|(a, b)| a.wrapping_sub(b)),
            ("mul", _) => {
                let (moving, by) = self.moving_and_fixed(inst, true)?;
                let factors = self.stride(moving).zip(by.constant());
                // A product that overflows is as good as unknown, and no `Nat` may have such a stride.
                let exact = |(stride, by): (u32, i64)| Some((stride as i32).checked_mul(by.try_into().ok()?)? as u32);
                if is_nat {
                    factors.and_then(exact)
                } else {
                    factors.map(|(stride, by)| stride.wrapping_mul(by as u32))
                }
            }
            ("shln", _) => self.moving_and_fixed(inst, false).map(|_| None)?,
            (_, &[a]) if inst.op == Op::Cast => a,
            _ => return None,
        })
    }

    fn moving_and_fixed(&mut self, inst: &Inst, commutes: bool) -> Option<(Operand, Operand)> {
        let &[a, b, ..] = &inst.args[..] else { return None };
        if self.is_invariant(b) { Some((a, b)) } else { (commutes && self.is_invariant(a)).then_some((b, a)) }
    }

    fn windowed(&mut self, inst: &'a Inst, window: Window) -> Option<(Evolution, Source<'a>)> {
        let (moving, fixed) = self.moving_and_fixed(inst, matches!(window, Window::LowOnes | Window::LowZeros))?;
        let last = fixed.constant().map_or(u32::MAX, |bits| window.last(bits as u64));
        if self
            .stride(moving)
            .is_some_and(|stride| !is_short(stride) || last / FEWEST_STEPS < (stride as i32).unsigned_abs())
        {
            return None;
        }
        let evolution = if window.follows() { self.of(moving) } else { Evolution::Invariant };
        Some((evolution, Source::Windowed { inst, window, moving, fixed }))
    }

    /// That is how the elements of several axes get their indices from their numbers.
    fn divided(&mut self, inst: &'a Inst) -> Option<(Evolution, Source<'a>)> {
        let ((moving, by), mut widened) = (self.moving_and_fixed(inst, false)?, Vec::new());
        let stride = self.exact_stride(moving, &mut widened, 16)?;
        by.constant().is_none_or(|period| period / i64::from(FEWEST_STEPS) >= i64::from(stride)).then_some(())?;
        let evolution = if inst.verb() == "mod" { self.of(moving) } else { Evolution::Invariant };
        Some((evolution, Source::Divided { inst, widened }))
    }

    /// What each iteration adds to all 64 bits of an integer, if that is a short literal and not negative.
    fn exact_stride(&mut self, integer: Operand, widened: &mut Vec<Operand>, depth: u32) -> Option<u32> {
        let stride = self.stride(integer).filter(|&stride| stride <= LONGEST_STRIDE)?;
        if self.of(integer) == Evolution::Varying {
            return None;
        }
        if self.is_invariant(integer) || integer == self.body.params[0].into() {
            return Some(stride);
        }
        let inst = self.definition(integer).filter(|_| depth > 0)?;
        if inst.op == Op::Cast && inst.args[0].ty(self.types) == Type::U32 {
            widened.push(inst.args[0]);
            return Some(stride);
        }
        let is_wide = matches!(inst.args[0].ty(self.types), Type::U64 | Type::INDEX);
        let mut strides = inst.args.iter().map(|&arg| self.exact_stride(arg, widened, depth - 1).map(i64::from));
        let exact: i64 = match inst.verb() {
            "add" => strides.sum::<Option<_>>()?,
            "mul" => strides.next()??.checked_mul(inst.args[1].constant()?)?,
            _ if inst.op == Op::Cast && is_wide => strides.next()??,
            _ => return None,
        };
        (exact == i64::from(stride)).then_some(stride)
    }

    fn passed(&mut self, inst: &Inst, ty: Type) -> Option<(Evolution, Source<'a>)> {
        let scalar = inst.args[0].ty(self.types).scalar().filter(|&scalar| is_ordered(scalar))?;
        let (moving, low, high) = match inst.verb() {
            "min" => self.moving_and_fixed(inst, true).map(|(moving, bound)| (moving, moving, bound))?,
            "max" => self.moving_and_fixed(inst, true).map(|(moving, bound)| (moving, bound, moving))?,
            _ if ty == Type::NAT && (inst.op == Op::Cast || inst.verb() == "to_nat") => {
                (inst.args[0], Operand::Const(scalar, 0), inst.args[0])
            }
            _ => return None,
        };
        Some((self.of(moving), Source::Passed(moving, Condition::Below { low, high, gap: 0 })))
    }
}
