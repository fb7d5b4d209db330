//! Statements, and expressions whose value is wanted in some place.

use syn::spanned::Spanned;
use syn::{Expr, Pat, Result, Stmt};

use super::expression::needs_statements;
use super::operator::compound;
use super::value::Value;
use super::{Body, binding};
use crate::c::{self, Statement};
use crate::refuse;
use crate::types::Ty;

/// Where the value of an expression goes.
#[derive(Clone)]
pub enum Target {
    Discard,
    Return,
    /// A variable that the expression cannot see, or a part of one.
    Assign(c::Expr),
}

/// Whether `expr` is of a kind that never has a value.
pub fn is_statement(expr: &Expr) -> bool {
    match expr {
        Expr::Assign(_) | Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) | Expr::While(_) | Expr::ForLoop(_) => {
            true
        }
        Expr::Binary(binary) => compound(&binary.op).is_some(),
        Expr::Macro(call) => !call.mac.path.is_ident("matches"),
        Expr::Tuple(tuple) => tuple.elems.is_empty(),
        _ => false,
    }
}

impl Body<'_> {
    pub fn block(&mut self, block: &syn::Block, target: &Target) -> Result<Ty> {
        let mut ty = Ty::Unit;
        for (index, statement) in block.stmts.iter().enumerate() {
            let is_last = index + 1 == block.stmts.len();
            let found = match statement {
                Stmt::Expr(tail, None) if is_last => return self.deliver(tail, target),
                Stmt::Expr(expr, _) => self.deliver(expr, &Target::Discard)?,
                Stmt::Local(local) => self.local(local).map(|()| Ty::Unit)?,
                Stmt::Macro(call) => self.macro_statement(&call.mac)?,
                Stmt::Item(syn::Item::Use(_)) => Ty::Unit,
                Stmt::Item(item) => return refuse(item, "an item inside a function"),
            };
            if matches!(found, Ty::Never) {
                ty = Ty::Never;
            }
        }
        Ok(ty)
    }

    /// As [`Self::deliver`], where the caller supplies braces.
    pub fn branch(&mut self, expr: &Expr, target: &Target) -> Result<Ty> {
        match expr {
            Expr::Block(block) if block.label.is_none() => self.block(&block.block, target),
            Expr::Unsafe(block) => self.block(&block.block, target),
            _ => self.deliver(expr, target),
        }
    }

    /// Emits the statements that evaluate `expr` and send its value to `target`. Returns its type.
    pub fn deliver(&mut self, expr: &Expr, target: &Target) -> Result<Ty> {
        if needs_statements(expr)
            && !matches!(target, Target::Discard)
            && !matches!(expr, Expr::If(syn::ExprIf { else_branch: Some((_, next)), .. }) if matches!(**next, Expr::If(_)))
            && let Some(value) = self.without_statements(expr)?
        {
            return Ok(self.send(value, target));
        }
        match (expr, target) {
            (Expr::Block(syn::ExprBlock { label: Some(label), .. }), _) => refuse(label, "a labelled block"),
            (Expr::Block(_) | Expr::Unsafe(_), _) => {
                let (statements, ty) = self.scoped(|body| body.branch(expr, target))?;
                self.statements.push(Statement::Block(String::new(), statements));
                Ok(ty)
            }
            (Expr::If(conditional), _) => self.if_statement(conditional, target),
            (Expr::Match(matching), _) => self.match_statement(matching, target),
            (Expr::Loop(repeated), _) => self.endless_loop(repeated, target),
            (Expr::While(repeated), _) => self.while_loop(repeated),
            (Expr::ForLoop(repeated), _) => self.for_loop(repeated),
            (Expr::Break(jump), _) => self.break_loop(jump),
            (Expr::Continue(jump), _) => self.continue_loop(jump),
            (Expr::Return(jump), _) => self.return_statement(jump),
            (Expr::Assign(assignment), _) => self.assign(&assignment.left, None, &assignment.right),
            (Expr::Binary(binary), _) if is_statement(expr) => {
                self.assign(&binary.left, compound(&binary.op), &binary.right)
            }
            (Expr::Macro(call), _) if is_statement(expr) => self.macro_statement(&call.mac),
            (Expr::Tuple(_), _) if is_statement(expr) => Ok(Ty::Unit),
            (Expr::Array(literal), Target::Assign(array)) => self.store_cells(literal, array),
            (Expr::Repeat(literal), Target::Assign(array)) => self.fill(literal, array),
            (Expr::Array(_) | Expr::Repeat(_), _) => refuse(expr, "an array that is not stored"),
            _ => match self.value(expr)? {
                Value { ty: Ty::Array(..), .. } => refuse(expr, "a copy of an array"),
                value => Ok(self.send(value, target)),
            },
        }
    }

    fn send(&mut self, value: Value, target: &Target) -> Ty {
        let statement = match (target, &value.ty) {
            (_, Ty::Never) => Statement::Jump(value.c.to_string()),
            (_, Ty::Unit) => Statement::Simple(value.c.to_string()),
            (Target::Discard, _) => Statement::Simple(value.c.cast("void").to_string()),
            (Target::Assign(place), _) => Statement::Simple(format!("{place} = {}", value.c)),
            (Target::Return, ty) => {
                self.inference.unify(&self.output, ty);
                Statement::Jump(format!("return {}", value.c))
            }
        };
        self.statements.push(statement);
        value.ty
    }

    fn if_statement(&mut self, conditional: &syn::ExprIf, target: &Target) -> Result<Ty> {
        let condition = self.copied(&conditional.cond)?;
        let (then, a) = self.scoped(|body| body.block(&conditional.then_branch, target))?;
        let (otherwise, b) = match &conditional.else_branch {
            Some((_, chained)) if matches!(**chained, Expr::If(_)) => {
                self.scoped(|body| body.deliver(chained, target))?
            }
            Some((_, otherwise)) => self.scoped(|body| body.branch(otherwise, target))?,
            None => (Vec::new(), Ty::Unit),
        };
        self.statements.push(Statement::If(condition.c, then, otherwise));
        Ok(self.inference.unify(&a, &b))
    }

    fn return_statement(&mut self, jump: &syn::ExprReturn) -> Result<Ty> {
        let is_void = self.output.is_void();
        if let Some(expr) = &jump.expr {
            self.deliver(expr, if is_void { &Target::Discard } else { &Target::Return })?;
        }
        if is_void {
            self.statements.push(Statement::Jump("return".to_owned()));
        }
        Ok(Ty::Never)
    }

    fn macro_statement(&mut self, call: &syn::Macro) -> Result<Ty> {
        match call.path.get_ident().map(ToString::to_string).as_deref() {
            Some("debug_assert" | "debug_assert_eq" | "debug_assert_ne") => Ok(Ty::Unit),
            Some("unreachable") => {
                self.statements.push(Statement::Jump("UNREACHABLE()".to_owned()));
                Ok(Ty::Never)
            }
            _ => refuse(call, "this macro"),
        }
    }

    fn local(&mut self, local: &syn::Local) -> Result<()> {
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(self.unit.items.resolve(&typed.ty, self.home)?)),
            pattern => (pattern, None),
        };
        let expr = match &local.init {
            Some(init) if init.diverge.is_some() => return refuse(local, "`let` with `else`"),
            None if ty.is_none() => return refuse(local, "a `let` with neither a type nor a value"),
            init => init.as_ref().map(|init| &*init.expr),
        };
        match (pattern, expr) {
            (Pat::Wild(_), Some(expr)) => return self.deliver(expr, &Target::Discard).map(drop),
            (Pat::Struct(pattern), Some(expr)) => return self.destructure(pattern, expr),
            _ => {}
        }
        let (name, mutable) = binding(pattern)?;
        let index = self.reserve(&name, mutable || expr.is_none(), pattern.span());
        let ty = ty.unwrap_or(Ty::Never);
        let value = match expr {
            Some(expr) if needs_statements(expr) => self.without_statements(expr)?,
            Some(expr) => Some(self.copied(expr)?),
            None => None,
        };
        let target = Target::Assign(c::Expr::atom(&self.locals[index].c));
        let (statements, found) = match (&value, expr) {
            (Some(value), _) => (Vec::new(), value.ty.clone()),
            (None, Some(expr)) => self.capture(|body| body.deliver(expr, &target))?,
            (None, None) => (Vec::new(), Ty::Never),
        };
        let ty = self.inference.unify(&ty, &found);
        if ty.is_void() {
            return refuse(pattern, "a variable that has no value");
        }
        let declaration = self.bind(index, &name, &ty)?;
        self.emit(value.map_or_else(|| declaration.clone(), |value| format!("{declaration} = {}", value.c)));
        self.statements.extend(statements);
        Ok(())
    }

    fn destructure(&mut self, pattern: &syn::PatStruct, expr: &Expr) -> Result<()> {
        let whole = self.copied(expr)?;
        if matches!(whole.ty, Ty::Reference(_)) {
            return refuse(pattern, "a pattern for a reference");
        }
        let whole = if whole.place == Some(super::Effect::Stable) { whole } else { self.save(whole)? };
        for field in &pattern.fields {
            let value = self.field(whole.clone(), &field.member)?;
            self.define(&field.pat, &value)?;
        }
        Ok(())
    }

    /// Declares the variable that `pattern` names, as a copy of `value`.
    pub fn define(&mut self, pattern: &Pat, value: &Value) -> Result<()> {
        if matches!(value.ty, Ty::Array(..)) {
            return refuse(pattern, "a copy of an array");
        }
        let (name, mutable) = binding(pattern)?;
        let index = self.reserve(&name, mutable, pattern.span());
        let declaration = self.bind(index, &name, &value.ty)?;
        self.emit(format!("{declaration} = {}", value.c));
        Ok(())
    }
}
