//! How far an index usually moves when a counter goes up by one. It is a guess, for choosing between orders of loops.

use rustc_hash::FxHashMap;

use crate::ir::{Definitions, Exit, Op, Operand, Value};

pub struct Strides<'a, 'd> {
    definitions: &'d Definitions<'a>,
    counter: Value,
    known: FxHashMap<Operand, Option<i64>>,
}

impl<'a, 'd> Strides<'a, 'd> {
    pub fn new(definitions: &'d Definitions<'a>, counter: Value) -> Strides<'a, 'd> {
        Strides { definitions, counter, known: FxHashMap::default() }
    }

    /// Wraps and edges aside. Nothing, if it is no literal.
    pub fn of(&mut self, integer: Operand) -> Option<i64> {
        let Some(inst) = self.definitions.get(integer) else { return Some((integer == self.counter.into()).into()) };
        if let Some(&known) = self.known.get(&integer) {
            return known;
        }
        let stride = match (inst.verb(), &inst.args[..]) {
            (verb @ ("add" | "sub"), &[left, right]) => {
                let sign = if verb == "add" { 1i64 } else { -1 };
                self.of(left).zip(self.of(right)).map(|(left, right)| left.wrapping_add(sign.wrapping_mul(right)))
            }
            ("mul", &[left, right]) if let Some(by) = right.constant() => self.of(left).map(|it| it.wrapping_mul(by)),
            ("and" | "mod" | "wrap" | "min" | "max", &[index, bound]) if self.of(bound) == Some(0) => self.of(index),
            _ if matches!(inst.op, Op::Cast | Op::Check) => self.of(inst.args[0]),
            _ if matches!(inst.op, Op::Switch(_)) => {
                let place = inst.results.iter().position(|&result| integer == result.into())?;
                let arms = inst.regions.iter().filter(|arm| arm.exit == Exit::Yield);
                arms.map(|arm| self.of(arm.args[place])).max_by_key(|it| it.map(i64::unsigned_abs)).flatten()
            }
            (_, args) => args.iter().all(|&arg| self.of(arg) == Some(0)).then_some(0),
        };
        // An index has 32 bits, in which a step back is a large number.
        let stride = stride.map(|stride| (stride as i32).into());
        self.known.insert(integer, stride);
        stride
    }
}
