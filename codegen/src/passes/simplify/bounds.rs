//! The most that each integer can be, where it is known not to be negative. That shows masks and tests to be needless.

use bend_net::Scalar;

use super::Simplifier;
use crate::ir::{Op, Operand, Type, prim};

/// The greatest number of a type, as far as an `i64` goes.
pub(super) fn greatest(ty: Type) -> i64 {
    i64::MAX >> (64 - 8 * ty.bytes() + u32::from(ty.is_signed())).saturating_sub(1)
}

impl Simplifier {
    pub(super) fn bound(&self, integer: Operand) -> Option<i64> {
        let ty = self.b.ty(integer);
        let of_type = || (ty.is_integer() && !ty.is_signed() && ty.bytes() < 8).then(|| greatest(ty));
        match integer.value() {
            Some(value) => self.bounds.get(&value).copied().or_else(of_type),
            None => integer.constant().filter(|&number| number >= 0),
        }
    }

    pub(super) fn bound_of_result(&self, op: &Op, args: &[Operand], ty: Type) -> Option<i64> {
        let bounds: Vec<_> = args.iter().map(|&arg| self.bound(arg)).collect();
        let bound = match (op, &bounds[..]) {
            _ if !ty.is_integer() => return None,
            (Op::Cast, &[from]) => from?,
            (Op::Select, &[_, a, b]) => a?.max(b?),
            (Op::Check, &[index, extent, _]) => index?.min(extent? - 1).max(0),
            (Op::Prim(prim), &[a, b]) => match (prim.verb(), args[1].constant()) {
                ("add", _) => a?.checked_add(b?)?,
                ("mul", _) => a?.checked_mul(b?)?,
                ("and", _) => a.into_iter().chain(b).min()?,
                ("or" | "xor", _) => i64::MAX >> (a? | b?).leading_zeros().saturating_sub(1),
                ("min", _) => a?.min(b?),
                ("shrn", Some(by @ ..63)) => a? >> by,
                ("div", Some(by @ 1..)) => a? / by,
                ("mod" | "wrap", Some(by @ 1..)) => a?.min(by - 1),
                _ => return None,
            },
            _ => return None,
        };
        (bound <= greatest(ty)).then_some(bound)
    }

    /// An integer as another plus a constant, where that sum does not wrap.
    fn offset(&self, integer: Operand) -> (Operand, i64) {
        let is_bounded = integer.value().is_some_and(|value| self.bounds.contains_key(&value));
        let sum = self.made_by("add", integer).filter(|_| is_bounded);
        sum.and_then(|sum| Some((sum[0], sum[1].constant()?))).unwrap_or((integer, 0))
    }

    /// What the bounds of its arguments show an operation to give.
    pub(super) fn within_bounds(&self, op: &Op, args: &[Operand]) -> Option<Operand> {
        let &[a, b, ..] = args else { return None };
        let verb = if let Op::Prim(prim) = op { prim.verb() } else { "" };
        if verb.starts_with("is_")
            && let ((x, c), (y, d)) = (self.offset(a), self.offset(b))
            && x == y
            && self.b.ty(a).is_integer()
        {
            return Op::Prim(prim(Scalar::I64, verb)).evaluate(&[c, d].map(Operand::index), Type::BOOL);
        }
        if (verb == "is_lt" || *op == Op::Check) && self.is_below(a, b) {
            return Some(if *op == Op::Check { a } else { Operand::TRUE });
        }
        let (most, limit) = (self.bound(a)?, b.constant().filter(|&limit| limit >= 0)?);
        match verb {
            "and" if most < 1 << limit.trailing_ones().min(62) => Some(a),
            "mod" | "wrap" if most < limit => Some(a),
            "min" if most <= limit => Some(a),
            "is_lt" if most < limit => Some(Operand::TRUE),
            _ => (*op == Op::Check && most < limit).then_some(a),
        }
    }
}
