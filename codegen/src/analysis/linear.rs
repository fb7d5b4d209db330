//! An integer as a sum of multiples of other values, and a constant.
//!
//! This is what makes a pass see `2 * i + 1`, `1 + i + i` and `(i << 1n) + 1` as one thing.

use std::collections::BTreeMap;

use bend_net::Scalar;
use rustc_hash::FxHashMap;

use crate::ir::{Builder, Definitions, Exit, Op, Operand, Type, Value};

/// More than this would only make a long loop slow to analyse.
const MOST_TERMS: usize = 16;

/// It is exact modulo the size of the integer's own type, which all of its terms have.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    pub terms: BTreeMap<Value, i64>,
    pub constant: i64,
}

impl Linear {
    pub fn atom(operand: Operand) -> Linear {
        Linear {
            terms: operand.value().map(|value| (value, 1)).into_iter().collect(),
            constant: operand.constant().unwrap_or(0),
        }
    }

    /// This plus a multiple of another, with each number in the signed range of a type.
    pub fn plus(mut self, factor: i64, other: &Linear, ty: Type) -> Linear {
        let spare = 64 - 8 * ty.bytes();
        let sum = |a: i64, b: i64| a.wrapping_add(b.wrapping_mul(factor)) << spare >> spare;
        for (&value, &times) in &other.terms {
            let total = self.terms.entry(value).or_default();
            *total = sum(*total, times);
        }
        self.terms.retain(|_, times| *times != 0);
        self.constant = sum(self.constant, other.constant);
        self
    }

    pub fn coefficient(&self, value: Value) -> i64 {
        self.terms.get(&value).copied().unwrap_or(0)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Writes the instructions that work it out.
    pub fn build(&self, b: &mut Builder, scalar: Scalar) -> Operand {
        let sum = self.terms.iter().fold(Operand::integer(scalar, 0), |sum, (&value, &times)| {
            let term = b.mul(value.into(), Operand::integer(scalar, times));
            b.add(sum, term)
        });
        b.add(sum, Operand::integer(scalar, self.constant))
    }
}

/// Finds the linear forms of values, through the instructions that it has been shown.
pub struct Linears<'a> {
    pub definitions: Definitions<'a>,
    types: &'a [Type],
    known: FxHashMap<Value, Linear>,
    is_narrow: bool,
}

impl<'a> Linears<'a> {
    pub fn new(definitions: Definitions<'a>, types: &'a [Type]) -> Linears<'a> {
        Linears { definitions, types, known: FxHashMap::default(), is_narrow: false }
    }

    /// Forms of the low 32 bits, whose terms may have any type. Of two indices of cells, that is enough to tell how far
    /// apart they are.
    pub fn narrow(definitions: Definitions<'a>, types: &'a [Type]) -> Linears<'a> {
        Linears { is_narrow: true, ..Linears::new(definitions, types) }
    }

    fn ring(&self, operand: Operand) -> Type {
        if self.is_narrow { Type::U32 } else { operand.ty(self.types) }
    }

    pub fn of(&mut self, operand: Operand) -> Linear {
        let Some(value) = operand.value() else {
            return Linear::default().plus(1, &Linear::atom(operand), self.ring(operand));
        };
        if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        let found =
            self.expand(value).filter(|it| it.terms.len() <= MOST_TERMS).unwrap_or_else(|| Linear::atom(operand));
        self.known.insert(value, found.clone());
        found
    }

    fn expand(&mut self, value: Value) -> Option<Linear> {
        // A `Nat` does not wrap: it stops at zero, and fails at its top.
        let wraps =
            |ty: Type| ty.is_integer() && ty != Type::NAT && ty != Type::BOOL && (ty.bytes() >= 4 || !self.is_narrow);
        let ty = wraps(value.ty(self.types)).then(|| self.ring(value.into()))?;
        let inst = self.definitions.get(value.into())?;
        if let Op::Switch(_) = inst.op {
            // What is the same in all arms has no term from any of them.
            let index = inst.results.iter().position(|&result| result == value)?;
            let mut arms =
                inst.regions.iter().filter(|arm| arm.exit == Exit::Yield).map(|arm| self.of(arm.args[index]));
            let (first, second) = arms.next().zip(arms.next())?;
            return (first == second && arms.all(|other| other == first)).then_some(first);
        }
        let (start, factor, term) = match (inst.verb(), &inst.args[..]) {
            (_, &[a, ..])
                if self.is_narrow && (inst.op == Op::Check || inst.op == Op::Cast && wraps(a.ty(self.types))) =>
            {
                return Some(self.of(a));
            }
            ("add", &[a, b]) => (self.of(a), 1, b),
            ("sub", &[a, b]) => (self.of(a), -1, b),
            ("mul", &[a, by] | &[by, a]) if let Some(by) = by.constant() => (Linear::default(), by, a),
            _ => return None,
        };
        Some(start.plus(factor, &self.of(term), ty))
    }
}
