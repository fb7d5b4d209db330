//! One spelling for each operation on integers, so that later passes need know only that.
//!
//! Of integers that wrap, `add`, `sub` and `mul` remain, with any constant last. Of comparisons, `is_lt`, `is_le`, `is_eq`
//! and `is_ne` do. Conversions between integers are casts.

use bend_machine::number::NAT_MAX;
use bend_net::{Prim, Scalar};

use super::Simplifier;
use super::bounds::greatest;
use crate::analysis::commutes;
use crate::ir::{Conversion, Measure, Op, Operand, Ownership, Routine, Type, prim};

impl Simplifier {
    pub(super) fn prim(&mut self, verb: &str, args: &[Operand]) -> Operand {
        let prim = prim(self.b.ty(args[0]).scalar().expect("a primitive takes numbers"), verb);
        self.emit(Op::Prim(prim), args, Type::Scalar(prim.output()))
    }

    /// The arguments of the primitive that gives an operand, if it has this verb.
    pub(super) fn made_by(&self, verb: &str, operand: Operand) -> Option<Vec<Operand>> {
        self.source(operand)
            .filter(|(op, _)| matches!(op, Op::Prim(prim) if prim.verb() == verb))
            .map(|it| it.1.to_vec())
    }

    pub(super) fn simpler(&mut self, op: &Op, args: &[Operand], ty: Type) -> Option<Operand> {
        let &first = args.first()?;
        let source = self.source(first).map(|(op, args)| (op.clone(), args.to_vec()));
        match (op, source.as_ref().map(|(op, args)| (op, &args[..]))) {
            (Op::Prim(prim), _) if ty.scalar().is_some() => self.arithmetic(*prim, args),
            (Op::Cast, _) if self.b.ty(first) == ty => Some(first),
            (Op::Cast, Some((Op::Cast, &[inner]))) => {
                let (from, by) = (self.b.ty(inner), self.b.ty(first));
                let keeps_number = by.bytes() > from.bytes() && (by.is_signed() || !from.is_signed());
                let keeps_number =
                    keeps_number || self.bound(inner).is_some_and(|most| most <= greatest(by).min(NAT_MAX as i64));
                (by.bytes() >= ty.bytes() || keeps_number).then(|| self.emit(Op::Cast, &[inner], ty))
            }
            (Op::Select, _) => (args[1] == args[2]).then_some(args[1]),
            (Op::Convert(Conversion::Unbox), Some((Op::Convert(Conversion::Box), &[number]))) => {
                (self.b.ty(number) == ty && ty.scalar().is_some_and(|it| !bend_net::Type::Scalar(it).is_wide()))
                    .then_some(number)
            }
            (Op::Routine(Routine::CheckNat), _) => {
                self.bound(first).filter(|&most| most <= NAT_MAX as i64).map(|_| first)
            }
            (
                Op::Routine(Routine::Exclusive),
                Some((Op::Subview(_) | Op::Reindex(_) | Op::Routine(Routine::Exclusive), _)),
            ) => (ty != Type::View(Ownership::Shared) && self.b.ty(first) == ty).then_some(first),
            (Op::Routine(Routine::Join), _) => self.rejoined(args, ty),
            (Op::Measure(Measure::Extent(_)), None) => {
                self.shapes.get(&first).copied().map(|it| self.emit(op.clone(), &[it], ty))
            }
            (&Op::Measure(measure), Some((op, args))) => self.measure(measure, op, args),
            _ => None,
        }
    }

    /// One side of a sum, if the other is a multiple of a power of two that is beyond a mask.
    fn without_whole_turns(&self, sum: Operand, mask: u64) -> Option<Operand> {
        let is_beyond = |term| {
            let factor = self.made_by("mul", term).and_then(|factors| factors[1].constant());
            factor.is_some_and(|factor| factor.trailing_zeros() >= u64::BITS - mask.leading_zeros())
        };
        match self.made_by("add", sum)?[..] {
            [turns, rest] | [rest, turns] if is_beyond(turns) => Some(rest),
            _ => None,
        }
    }

    fn arithmetic(&mut self, prim: Prim, args: &[Operand]) -> Option<Operand> {
        let (scalar, output) = (prim.inputs()[0], Type::Scalar(prim.output()));
        let (ty, number) = (Type::Scalar(scalar), |number| Operand::integer(scalar, number));
        let wraps = ty.is_integer() && !matches!(scalar, Scalar::Nat | Scalar::Enum | Scalar::Char);
        Some(match (prim.verb(), args) {
            ("is_gt", &[a, b]) => self.prim("is_lt", &[b, a]),
            ("is_ge", &[a, b]) => self.prim("is_le", &[b, a]),
            (_, &[a @ Operand::Const(..), b @ Operand::Value(_)]) if commutes(prim) => {
                self.emit(Op::Prim(prim), &[b, a], output)
            }
            ("from_nat" | "to_u8" | "to_u16" | "to_i16" | "to_u32" | "to_i32" | "to_u64" | "to_i64", &[a])
                if ty.is_integer() && output.is_integer() =>
            {
                self.emit(Op::Cast, &[a], output)
            }
            ("to_nat", &[a]) if matches!(scalar, Scalar::U8 | Scalar::U16 | Scalar::U32) => {
                self.emit(Op::Cast, &[a], output)
            }
            _ if !wraps => return None,
            ("is_zero", &[a]) => self.prim("is_eq", &[a, number(0)]),
            ("sub", &[a, b]) if a == b => number(0),
            ("sub", &[a, b]) if let Some(sum) = self.made_by("add", a).filter(|sum| sum.contains(&b)) => {
                if sum[0] == b { sum[1] } else { sum[0] }
            }
            ("add", &[a, b]) if let Some(gap) = self.made_by("sub", b).filter(|gap| gap[1] == a) => gap[0],
            // An iteration finds its own cell in its share so.
            ("sub", &[a, b]) if self.source(a).is_some_and(|(op, args)| *op == Op::Check && args[0] == b) => number(0),
            ("inc", &[a]) => self.prim("add", &[a, number(1)]),
            ("neg", &[a]) => self.prim("mul", &[a, number(-1)]),
            ("not", &[a]) => self.prim("sub", &[number(-1), a]),
            ("shl", &[a]) => self.prim("mul", &[a, number(2)]),
            ("shr", &[a]) => self.prim("shrn", &[a, Operand::Const(Scalar::Nat, 1)]),
            (verb, &[a, Operand::Const(_, bits)]) => match verb {
                "sub" => self.prim("add", &[a, number((bits as i64).wrapping_neg())]),
                "shln" => self.prim("mul", &[a, number(if bits < 64 { 1 << bits } else { 0 })]),
                "mod" | "wrap" if !ty.is_signed() && bits.is_power_of_two() => {
                    self.prim("and", &[a, number((bits - 1) as i64)])
                }
                "div" if !ty.is_signed() && bits.is_power_of_two() => {
                    self.prim("shrn", &[a, Operand::Const(Scalar::Nat, bits.ilog2().into())])
                }
                "and" if let Some(rest) = self.without_whole_turns(a, bits) => self.prim("and", &[rest, args[1]]),
                "add" | "mul" | "and" if let [inner, other @ Operand::Const(..)] = self.made_by(verb, a)?[..] => {
                    let both = self.prim(verb, &[other, args[1]]);
                    self.prim(verb, &[inner, both])
                }
                _ => return None,
            },
            _ => return None,
        })
    }
}
