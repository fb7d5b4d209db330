//! Machine arithmetic for Base's operations on literals. Each gives what its definition gives, only sooner.

use std::cmp::Ordering;

use super::value::Thunks;
use super::{Evaluator, Result, Thunk, Value};
use crate::number::Number;
use crate::term::{Book, Literal};
use crate::typed::DefId;

/// An operand that the definition might never inspect may not terminate, so it gets only this many steps.
const SPECULATION: u64 = 100_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    DivMod,
    Pow,
    Cmp,
    Min,
    Max,
    Double,
    Inc,
    Not,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Shln,
    Shrn,
    ToNat,
    FromNat,
}

use Operation::*;

const COMMON: [(&str, Operation); 5] = [("add", Add), ("sub", Sub), ("mul", Mul), ("pow", Pow), ("cmp", Cmp)];
const OF_NAT: [(&str, Operation); 4] = [("divmod", DivMod), ("min", Min), ("max", Max), ("double", Double)];
#[rustfmt::skip]
const OF_WORDS: [(&str, Operation); 13] = [
    ("div", Div), ("mod", Mod), ("inc", Inc), ("not", Not), ("and", And), ("or", Or), ("xor", Xor),
    ("shl", Shl), ("shr", Shr), ("shln", Shln), ("shrn", Shrn), ("to_nat", ToNat), ("from_nat", FromNat),
];

/// Indexed by def.
pub(super) struct Shortcuts(Vec<Option<(Number, Operation)>>);

pub(super) static NONE: Shortcuts = Shortcuts(Vec::new());

impl Shortcuts {
    pub fn new(book: &Book) -> Self {
        let mut table = Vec::new();
        for number in Number::ALL.into_iter().filter(|it| !matches!(it, Number::Char | Number::F32 | Number::F64)) {
            let own: &[_] = if number == Number::Nat { &OF_NAT } else { &OF_WORDS };
            for &(verb, operation) in COMMON.iter().chain(own) {
                let Some(DefId(def)) = book.base_def(&format!("{}.{verb}", number.type_name())) else { continue };
                table.resize(table.len().max(def as usize + 1), None);
                table[def as usize] = Some((number, operation));
            }
        }
        Self(table)
    }
}

impl Evaluator<'_> {
    /// The value of a call if it has a shortcut and its operands are literals. `args` has the first one last.
    pub(super) fn shortcut(&mut self, def: DefId, args: &[Thunk]) -> Result<Option<Value>> {
        let Some(&Some((number, operation))) = self.shortcuts.0.get(def.0 as usize) else { return Ok(None) };
        let operands = match (args, operation) {
            ([a], _) => self.inspect(a)?.zip(Some(0)),
            ([b, a], Pow | DivMod | Shln | Shrn) => self.inspect(b)?.and_then(|b| self.speculate(a).zip(Some(b))),
            ([b, a], Add | Mul | Min | Max) if number == Number::Nat => {
                self.inspect(a)?.and_then(|a| Some(a).zip(self.speculate(b)))
            }
            ([b, a], _) if let Some(a) = self.inspect(a)? => Some(a).zip(self.inspect(b)?),
            _ => None,
        };
        Ok(operands.and_then(|(a, b)| match number.word_width() {
            None => self.natural(operation, a, b),
            Some(width) => self.word(number, width.into(), operation, a, b),
        }))
    }

    fn inspect(&mut self, operand: &Thunk) -> Result<Option<u64>> {
        Ok(if let Value::Literal(Literal::Number(_, bits)) = self.force(operand)? { Some(bits) } else { None })
    }

    fn speculate(&mut self, operand: &Thunk) -> Option<u64> {
        if operand.is_costly().get() && operand.value().is_none() {
            return None;
        }
        let found = self.attempt(SPECULATION, |this| this.inspect(operand));
        operand.is_costly().set(found.is_none());
        found.flatten()
    }

    fn ordering(&self, ordering: Ordering) -> Value {
        Value::Constructor(self.book.known.orderings[(ordering as isize + 1) as usize], Thunks::default())
    }

    /// A `Nat` has no bound here, so a result that overflows is left to the definition.
    fn natural(&self, operation: Operation, a: u64, b: u64) -> Option<Value> {
        let nat = |n| Value::Literal(Literal::Number(Number::Nat, n));
        Some(nat(match operation {
            Add => a.checked_add(b)?,
            Sub => a.saturating_sub(b),
            Mul => a.checked_mul(b)?,
            Pow => a.checked_pow(b.try_into().ok()?)?,
            Min => a.min(b),
            Max => a.max(b),
            Double => a.checked_mul(2)?,
            Cmp => return Some(self.ordering(a.cmp(&b))),
            DivMod => {
                let parts = [a.checked_div(b).unwrap_or(0), a.checked_rem(b).unwrap_or(a)];
                return Some(Value::Constructor(
                    self.book.known.tuple,
                    Thunks::new(parts.map(nat).map(Thunk::known).into_iter()),
                ));
            }
            _ => return None,
        }))
    }

    /// Computes in 128 bits, where nothing but a product overflows, and keeps the low `width`.
    fn word(&self, number: Number, width: u32, operation: Operation, a: u64, b: u64) -> Option<Value> {
        let is_signed = number.is_signed();
        let widen =
            |bits: u64| if is_signed { i128::from(bits) << (128 - width) >> (128 - width) } else { i128::from(bits) };
        let (x, y, count) = (widen(a), widen(b), b.min(width.into()));
        let result = match operation {
            Add => x + y,
            Sub => x - y,
            Mul => x.wrapping_mul(y),
            Div => x.checked_div(y).unwrap_or(0),
            Mod => x.checked_rem(y).unwrap_or(x),
            Pow => x.wrapping_pow(b.try_into().ok()?),
            Inc => x + 1,
            Not => !x,
            And => x & y,
            Or => x | y,
            Xor => x ^ y,
            Shl => x << 1,
            Shr => x >> 1,
            Shln => x << count,
            Shrn => x >> count,
            FromNat => a.into(),
            Cmp => return Some(self.ordering(x.cmp(&y))),
            ToNat => return Some(Value::Literal(Literal::Number(Number::Nat, x.max(0) as u64))),
            _ => return None,
        };
        Some(Value::Literal(Literal::Number(number, (result & ((1 << width) - 1)) as u64)))
    }
}
