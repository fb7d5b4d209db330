//! Expressions, and the simplest of them: literals, names and conditionals.

use syn::ext::IdentExt;
use syn::{Expr, Lit, Result, Stmt};

use super::Body;
use super::statement::Target;
use super::value::{Effect, Value};
use crate::c;
use crate::items::Kind;
use crate::refuse;
use crate::types::Ty;

impl Body<'_> {
    pub fn value(&mut self, expr: &Expr) -> Result<Value> {
        let mut value = match expr {
            Expr::Paren(inner) => self.value(&inner.expr),
            Expr::Lit(literal) => self.literal(&literal.lit, false),
            Expr::Path(path) if path.qself.is_none() => self.path(&path.path),
            Expr::Field(field) => self.value(&field.base).and_then(|base| self.field(base, &field.member)),
            Expr::Index(index) => self.index(index),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Reference(reference) => self.value(&reference.expr).and_then(|value| self.borrow(value)),
            Expr::Unary(unary) => self.unary(unary),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Cast(cast) => self.cast(cast),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Macro(call) if call.mac.path.is_ident("matches") => self.matches(&call.mac),
            _ if needs_statements(expr) => match self.without_statements(expr)? {
                Some(value) => Ok(value),
                None => self.through_temporary(expr),
            },
            Expr::Closure(_) => refuse(expr, "a closure"),
            Expr::Tuple(_) => refuse(expr, "a tuple"),
            Expr::Let(_) => refuse(expr, "a `let` condition"),
            Expr::Try(_) => refuse(expr, "the `?` operator"),
            Expr::Macro(_) => refuse(expr, "this macro"),
            _ => refuse(expr, "this kind of expression"),
        }?;
        value.ty = self.inference.resolve(&value.ty);
        Ok(value)
    }

    pub fn literal(&mut self, literal: &Lit, negated: bool) -> Result<Value> {
        let (digits, float) = match literal {
            Lit::Bool(truth) => return Ok(Value::constant(truth.value.to_string(), Ty::Bool)),
            Lit::Int(int) => (int.base10_digits(), false),
            Lit::Float(float) => (float.base10_digits(), true),
            _ => return refuse(literal, "this kind of literal"),
        };
        // The sign of a pattern is part of its literal.
        let (digits, negated) = digits.strip_prefix('-').map_or((digits, negated), |digits| (digits, true));
        let unknown = Ty::Literal { at: literal.span().start(), float };
        let ty = Ty::primitive(literal.suffix()).unwrap_or_else(|| self.inference.resolve(&unknown));
        let text = match (ty.or_default(), digits.parse::<u64>()) {
            (Ty::Float(name), _) => {
                let point = if digits.contains(['.', 'e', 'E']) { "" } else { ".0" };
                format!("{digits}{point}{}", if name == "f32" { "f" } else { "" })
            }
            (Ty::Int(int), Ok(number)) if negated && number.checked_sub(1) == Some(int.max()) => {
                return Ok(Value::constant(super::builtin::minimum(int), ty));
            }
            (Ty::Int(int), Ok(number)) if number <= int.max() || !self.is_second_walk => {
                let is_decimal = !matches!(literal, Lit::Int(int) if int.to_string().starts_with('0'));
                if is_decimal || number == 0 {
                    format!("{number}{}", int.suffix())
                } else {
                    format!("{number:#x}{}", int.suffix())
                }
            }
            (ty, _) => return refuse(literal, format!("a literal that is not a `{}`", ty.name())),
        };
        let c = c::Expr::atom(text);
        Ok(Value::new(if negated { c.prefix("-") } else { c }, ty, Effect::Constant))
    }

    pub fn path(&mut self, path: &syn::Path) -> Result<Value> {
        let name = path.get_ident().map(|name| name.unraw().to_string());
        if let Some(local) = self.locals.iter().rev().find(|local| name.is_some() && local.rust == name) {
            self.used.insert(local.declared_at);
            let effect = if local.mutable { Effect::Reads } else { Effect::Stable };
            return Ok(Value { effect, ..Value::variable(&local.c, local.ty.clone()) });
        }
        let items = self.unit.items;
        if let Some(item) = items.lookup(path, self.home)
            && let Kind::Constant(ty, _) = &item.kind
        {
            let ty = items.resolve(ty, &item.home)?;
            return Ok(match ty {
                Ty::Array(..) => Value::variable(&item.name, ty),
                _ if self.unit.computed.contains(&*item.name) => {
                    Value::new(c::Expr::atom(&item.name), ty, Effect::Stable)
                }
                _ => Value::constant(&item.name, ty),
            });
        }
        self.builtin_constant(path).map_or_else(|| refuse(path, "a name from elsewhere"), Ok)
    }

    /// Translates a block or an `if` as one C expression, if it can be one.
    pub fn without_statements(&mut self, expr: &Expr) -> Result<Option<Value>> {
        let temporaries = self.temporaries;
        let (statements, value) = self.scoped(|body| body.conditional(expr))?;
        self.temporaries = temporaries;
        Ok(value.filter(|_| statements.is_empty()))
    }

    fn conditional(&mut self, expr: &Expr) -> Result<Option<Value>> {
        let tail = |body: &mut Self, block: &syn::Block| match block.stmts.as_slice() {
            [Stmt::Expr(tail, None)] => body.conditional(tail),
            _ => Ok(None),
        };
        match expr {
            Expr::Block(block) if block.label.is_none() => tail(self, &block.block),
            Expr::Unsafe(block) => tail(self, &block.block),
            Expr::If(syn::ExprIf { cond, then_branch, else_branch: Some((_, otherwise)), .. }) => {
                let condition = self.copied(cond)?;
                let (Some(a), Some(b)) = (tail(self, then_branch)?, self.conditional(otherwise)?) else {
                    return Ok(None);
                };
                let ty = self.inference.unify(&a.ty, &b.ty);
                let c = self.narrowed(condition.c.ternary(&a.c, &b.c), &ty);
                Ok(Some(Value::new(c, ty, condition.effect.max(a.effect).max(b.effect))))
            }
            _ if needs_statements(expr) || super::statement::is_statement(expr) => Ok(None),
            _ => Ok(Some(self.value(expr)?).filter(|value| !value.ty.is_void() && !matches!(value.ty, Ty::Array(..)))),
        }
    }

    fn through_temporary(&mut self, expr: &Expr) -> Result<Value> {
        let name = self.temporary();
        let (statements, ty) = self.capture(|body| body.deliver(expr, &Target::Assign(c::Expr::atom(&name))))?;
        if !ty.is_void() {
            self.emit(self.declare(&ty, &name)?);
        }
        self.statements.extend(statements);
        Ok(Value::variable(&name, ty))
    }
}

/// Whether `expr` is of a kind that has a value in Rust, but in general takes statements in C.
pub fn needs_statements(expr: &Expr) -> bool {
    use Expr::{Array, Block, If, Loop, Match, Repeat, Unsafe};
    matches!(expr, If(_) | Match(_) | Block(_) | Unsafe(_) | Loop(_) | Array(_) | Repeat(_))
}
