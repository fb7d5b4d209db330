//! How the indices at which one iteration touches a view differ. They may only by constants, as `3j` and `3j + 1` do.

use rustc_hash::FxHashMap;

use super::nest::is_ring;
use crate::ir::{Definitions, Effect, Inst, Op, Operand, Type, Value};

/// A constant that is added within so many wraps of an index.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Offset {
    pub cells: i64,
    pub depth: u32,
}

/// Compares indices. The counters of two loops along one axis are taken to be equal.
pub struct Comparison<'a> {
    pub definitions: &'a Definitions<'a>,
    pub types: &'a [Type],
    pub axes: &'a FxHashMap<Value, usize>,
    /// The instructions that it may still look at.
    pub fuel: u32,
}

/// Whether it keeps its first operand below a bound.
pub fn is_wrap(inst: &Inst) -> bool {
    inst.op == Op::Check || matches!(inst.verb(), "and" | "mod" | "wrap")
}

impl Comparison<'_> {
    /// What is added to the first to give the second.
    pub fn difference(&mut self, from: Operand, to: Operand) -> Option<Offset> {
        let ((from, less), (to, more)) = (self.without_constant(from), self.without_constant(to));
        let inner = self.of_rests(from, to)?;
        match more - less {
            0 => Some(inner),
            cells => (inner.cells == 0).then_some(Offset { cells, depth: 0 }),
        }
    }

    fn without_constant(&self, integer: Operand) -> (Operand, i64) {
        let sum = self.definitions.get(integer).filter(|inst| inst.verb() == "add" && is_ring(integer.ty(self.types)));
        let constant = sum.and_then(|sum| match sum.args[1].ty(self.types).bytes() {
            4 => Some(sum.args[1].constant()? as i32),
            _ => i32::try_from(sum.args[1].constant()?).ok(),
        });
        sum.zip(constant).map_or((integer, 0), |(sum, constant)| (sum.args[0], constant.into()))
    }

    fn of_rests(&mut self, from: Operand, to: Operand) -> Option<Offset> {
        let axis = |operand: Operand| self.axes.get(&operand.value()?);
        if from == to || (axis(from).is_some() && axis(from) == axis(to)) {
            return Some(Offset::default());
        }
        self.fuel = self.fuel.checked_sub(1)?;
        let (one, other, ty) = (self.definitions.get(from)?, self.definitions.get(to)?, from.ty(self.types));
        let is_value = (one.effect(self.types) == Effect::Pure && one.op != Op::Undefined) || one.op == Op::Check;
        (is_value && one.op == other.op && ty == to.ty(self.types)).then_some(())?;
        let mut found = Offset::default();
        // Two tests of an index differ in their sites.
        for (at, (&x, &y)) in one.args.iter().zip(&other.args).enumerate().take(if one.op == Op::Check { 2 } else { 3 })
        {
            let own = self.difference(x, y)?;
            if own.cells != 0 {
                let is_sum = is_ring(ty) && (one.verb() == "add" || one.op == Op::Cast);
                (found.cells == 0 && (is_sum || (is_wrap(one) && at == 0))).then_some(())?;
                found = Offset { depth: own.depth + u32::from(!is_sum), ..own };
            }
        }
        Some(found)
    }
}
