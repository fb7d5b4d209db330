//! Operators, casts and assignments.

use quote::ToTokens;
use syn::{BinOp, Expr, Result, UnOp};

use super::Body;
use super::value::{Effect, Value};
use crate::c::{self, Statement};
use crate::items::Kind;
use crate::refuse;
use crate::types::Ty;

/// The operator of a compound assignment, without its `=`.
pub fn compound(operator: &BinOp) -> Option<String> {
    let symbol = operator.to_token_stream().to_string();
    symbol.strip_suffix('=').filter(|rest| !matches!(*rest, "=" | "!" | "<" | ">")).map(str::to_owned)
}

impl Body<'_> {
    /// Undoes C's promotion of small types to `int`.
    pub fn narrowed(&self, c: c::Expr, ty: &Ty) -> c::Expr {
        let representation = match self.unit.items.definition(ty).map(|item| (&item.kind, &item.home)) {
            Some((Kind::Enum(repr), _)) => Some(repr.clone()),
            Some((Kind::Newtype(inner), home)) => self.unit.items.resolve(inner, home).ok(),
            _ => Some(ty.clone()),
        };
        if matches!(representation, Some(Ty::Int(int)) if int.is_promoted()) { c.cast(ty.name()) } else { c }
    }

    pub fn unary(&mut self, unary: &syn::ExprUnary) -> Result<Value> {
        if let (UnOp::Neg(_), Expr::Lit(literal)) = (&unary.op, &*unary.expr) {
            return self.literal(&literal.lit, true);
        }
        let operand = self.copied(&unary.expr)?;
        let symbol = match (&unary.op, operand.ty.or_default()) {
            (UnOp::Deref(_), Ty::Reference(_)) => return Ok(operand.dereferenced()),
            (UnOp::Not(_), Ty::Bool) => "!",
            (UnOp::Not(_), Ty::Int(_)) => "~",
            (UnOp::Neg(_), Ty::Int(_) | Ty::Float(_)) => "-",
            _ => return refuse(unary, "this operator on this type"),
        };
        Ok(Value::new(self.narrowed(operand.c.prefix(symbol), &operand.ty), operand.ty, operand.effect))
    }

    pub fn binary(&mut self, binary: &syn::ExprBinary) -> Result<Value> {
        if compound(&binary.op).is_some() {
            return refuse(binary, "an assignment used as a value");
        }
        let left = self.capture(|body| Ok(body.copied(&binary.left)?.fully_dereferenced()))?;
        let right = self.capture(|body| Ok(body.copied(&binary.right)?.fully_dereferenced()))?;
        let symbol = binary.op.to_token_stream().to_string();
        if let BinOp::And(_) | BinOp::Or(_) = binary.op {
            self.statements.extend(left.0);
            return self.short_circuit(left.1, &symbol, right.0, &right.1);
        }
        let [left, right] = self.pair_in_order(left, right)?;
        self.operate(&left, &symbol, &right).map_or_else(|| refuse(binary, "this operator on this type"), Ok)
    }

    fn short_circuit(&mut self, left: Value, symbol: &str, mut before: Vec<Statement>, right: &Value) -> Result<Value> {
        if before.is_empty() {
            return Ok(Value::new(left.c.binary(symbol, &right.c), Ty::Bool, left.effect.max(right.effect)));
        }
        let result = self.save(left)?;
        let is_undecided = if symbol == "&&" { result.c.clone() } else { result.c.prefix("!") };
        before.push(Statement::Simple(format!("{} = {}", result.c, right.c)));
        self.statements.push(Statement::If(is_undecided, before, Vec::new()));
        Ok(result)
    }

    fn operate(&mut self, left: &Value, symbol: &str, right: &Value) -> Option<Value> {
        let is_shift = matches!(symbol, "<<" | ">>");
        let ty = if is_shift { left.ty.clone() } else { self.inference.unify(&left.ty, &right.ty) };
        let effect = left.effect.max(right.effect);
        let plain = left.c.binary(symbol, &right.c);
        if matches!(symbol, "==" | "!=" | "<" | "<=" | ">" | ">=") {
            let is_struct = self.unit.items.definition(&ty).is_some_and(|item| matches!(item.kind, Kind::Struct(_)));
            return (!is_struct && !matches!(ty, Ty::Array(..))).then(|| Value::new(plain, Ty::Bool, effect));
        }
        let c = match (ty.or_default(), symbol) {
            // In C it is undefined to shift a bit into or out of the sign.
            (Ty::Int(int), "<<") if int.signed => {
                left.c.cast(int.wrapping().name).binary("<<", &right.c).cast(int.name)
            }
            (Ty::Float(name), "%") => {
                let call = c::Expr::call(if name == "f32" { "fmodf" } else { "fmod" }, [&left.c, &right.c]);
                return Some(Value::new(call, ty, effect.max(Effect::Stable)));
            }
            (Ty::Int(_) | Ty::Float(_), _) => self.narrowed(plain, &ty),
            (Ty::Bool, _) => plain.cast("bool"),
            _ => return None,
        };
        Some(Value::new(c, ty, effect))
    }

    pub fn cast(&mut self, cast: &syn::ExprCast) -> Result<Value> {
        let (value, target) = (self.copied(&cast.expr)?, self.unit.items.resolve(&cast.ty, self.home)?);
        // Rust gives a bare literal the type that it is cast to.
        if let (Ty::Literal { float: false, .. }, Ty::Int(_)) | (Ty::Literal { float: true, .. }, Ty::Float(_)) =
            (&value.ty, &target)
            && is_literal(&cast.expr)
        {
            self.inference.unify(&value.ty, &target);
        }
        match (value.ty.or_default(), &target) {
            (Ty::Float(_), Ty::Int(_)) => refuse(cast, "a saturating cast (test the range and use `to_int_unchecked`)"),
            (Ty::Int(_) | Ty::Float(_) | Ty::Bool | Ty::Named(_), Ty::Int(_) | Ty::Float(_)) => {
                Ok(converted(value, target))
            }
            _ => refuse(cast, "a cast between these types"),
        }
    }

    /// Translates `place = expr`, or `place += expr` and the like. Rust evaluates `expr` first.
    pub fn assign(&mut self, place: &Expr, operator: Option<String>, expr: &Expr) -> Result<Ty> {
        let value = self.copied(expr)?;
        let (before, mut target) = self.capture(|body| body.value(place))?;
        let Some(address) = target.place else { return refuse(place, "an assignment to this") };
        let finding = if operator.is_some() { target.effect } else { address };
        let is_disturbed = value.effect.conflicts_with(if before.is_empty() { finding } else { Effect::Writes });
        let value = if is_disturbed { self.save(value)? } else { value };
        self.statements.extend(before);
        let Some(operator) = operator else {
            self.inference.unify(&target.ty, &value.ty);
            self.emit(format!("{} = {}", target.c, value.c));
            return Ok(Ty::Unit);
        };
        let is_native = match target.ty.or_default() {
            Ty::Int(int) => !(int.signed && operator == "<<"),
            Ty::Float(_) => operator != "%",
            _ => true,
        };
        if !is_native && address == Effect::Writes {
            let pointer = self.borrow(target)?;
            target = self.save(pointer)?.dereferenced();
        }
        let value = value.fully_dereferenced();
        let Some(result) = self.operate(&target, &operator, &value) else {
            return refuse(place, "an operator on this type");
        };
        self.emit(if is_native {
            format!("{} {operator}= {}", target.c, value.c)
        } else {
            format!("{} = {}", target.c, result.c)
        });
        Ok(Ty::Unit)
    }
}

pub fn converted(value: Value, target: Ty) -> Value {
    let c = if value.ty.name() == target.name() { value.c } else { value.c.cast(target.name()) };
    // An integer constant expression of C has no floats in it.
    let least = if matches!(value.ty.or_default(), Ty::Float(_)) { Effect::Stable } else { Effect::Constant };
    Value::new(c, target, value.effect.max(least))
}

fn is_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Unary(syn::ExprUnary { expr, .. }) => is_literal(expr),
        _ => matches!(expr, Expr::Lit(_)),
    }
}
