//! Translated expressions, and how Rust's order of evaluation is kept in a language that has none.

use syn::{Expr, Result};

use super::Body;
use crate::c::{self, Statement};
use crate::refuse;
use crate::types::Ty;

/// How much it matters when an expression is evaluated.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// A constant expression of C.
    Constant,
    /// It has the same value at any time.
    Stable,
    /// It reads something that may change.
    Reads,
    /// It calls a function that takes a reference. Even a shared one leads to the heap.
    Writes,
}

impl Effect {
    pub fn conflicts_with(self, other: Self) -> bool {
        self.max(other) == Self::Writes && self.min(other) >= Self::Reads
    }
}

#[derive(Clone)]
pub struct Value {
    pub c: c::Expr,
    pub ty: Ty,
    pub effect: Effect,
    /// If it is a place, the effect of finding its address.
    pub place: Option<Effect>,
}

impl Value {
    pub fn new(c: c::Expr, ty: Ty, effect: Effect) -> Self {
        Self { c, ty, effect, place: None }
    }

    pub fn constant(text: impl Into<String>, ty: Ty) -> Self {
        Self::new(c::Expr::atom(text), ty, Effect::Constant)
    }

    /// A variable that will not change.
    pub fn variable(name: &str, ty: Ty) -> Self {
        Self { c: c::Expr::atom(name), ty, effect: Effect::Stable, place: Some(Effect::Stable) }
    }

    /// Follows one reference, if it is one.
    pub fn dereferenced(self) -> Self {
        let Ty::Reference(target) = self.ty else { return self };
        let c = if matches!(*target, Ty::Array(..)) { self.c } else { self.c.prefix("*") };
        Self { c, ty: *target, effect: self.effect.max(Effect::Reads), place: Some(self.effect) }
    }

    pub fn fully_dereferenced(self) -> Self {
        if matches!(self.ty, Ty::Reference(_)) { self.dereferenced().fully_dereferenced() } else { self }
    }
}

/// An operand, with the statements that must run before it.
pub type Operand = (Vec<Statement>, Value);

pub fn greatest_effect(values: &[Value]) -> Effect {
    values.iter().map(|value| value.effect).max().unwrap_or(Effect::Constant)
}

impl Body<'_> {
    /// Translates an expression whose value is copied to something of type `ty`.
    pub fn typed(&mut self, expr: &Expr, ty: &Ty) -> Result<Value> {
        let mut value = self.copied(expr)?;
        if matches!((&value.ty, ty), (Ty::Reference(inner), Ty::Reference(wanted))
            if matches!(**inner, Ty::Reference(_)) && !matches!(**wanted, Ty::Reference(_)))
        {
            value = value.dereferenced();
        }
        value.ty = self.inference.unify(ty, &value.ty);
        Ok(value)
    }

    /// Translates an expression whose value is copied.
    pub fn copied(&mut self, expr: &Expr) -> Result<Value> {
        let value = self.value(expr)?;
        match value.ty {
            Ty::Array(..) => refuse(expr, "a copy of an array"),
            Ty::Unit | Ty::Never => refuse(expr, "an operand that has no value"),
            _ => Ok(value),
        }
    }

    /// Evaluates `value` now, into a new variable.
    pub fn save(&mut self, value: Value) -> Result<Value> {
        let name = self.temporary();
        self.emit(format!("{} = {}", self.declare(&value.ty, &name)?, value.c));
        Ok(Value::variable(&name, value.ty))
    }

    /// Makes `value` safe to mention later, and more than once.
    pub fn stabilize(&mut self, value: Value) -> Result<Value> {
        if value.effect <= Effect::Stable { Ok(value) } else { self.save(value) }
    }

    /// Emits the statements of `operands`, and saves each value that a later one could disturb or be disturbed by.
    pub fn in_order(&mut self, operands: Vec<Operand>) -> Result<Vec<Value>> {
        let effect = |(before, value): &Operand| if before.is_empty() { value.effect } else { Effect::Writes };
        let effects: Vec<_> = operands.iter().map(effect).collect();
        let mut values = Vec::new();
        for (index, (before, value)) in operands.into_iter().enumerate() {
            self.statements.extend(before);
            let conflicts = effects[index + 1..].iter().any(|later| later.conflicts_with(value.effect));
            values.push(if conflicts { self.save(value)? } else { value });
        }
        Ok(values)
    }

    pub fn pair_in_order(&mut self, left: Operand, right: Operand) -> Result<[Value; 2]> {
        let values = self.in_order(vec![left, right])?;
        Ok([values[0].clone(), values[1].clone()])
    }

    pub fn borrow(&mut self, value: Value) -> Result<Value> {
        let value = if value.place.is_some() { value } else { self.save(value)? };
        let c = if matches!(value.ty, Ty::Array(..)) { value.c } else { value.c.prefix("&") };
        Ok(Value::new(c, Ty::Reference(Box::new(value.ty)), value.place.unwrap_or(Effect::Stable)))
    }
}
