//! From the typed tree to ordinary syntax. An assignment becomes a let that hides the old variable.
//!
//! A block is translated from its end, so that each statement knows what follows it and which variables that needs.

mod control;
mod syntax;

use bumpalo::Bump;
use fixedbitset::FixedBitSet;

use self::syntax::Syntax;
use super::tree::{Block, Exit, Form, Function, Kernel, Occurrence, Pattern, Statement, Value, Var};
use super::types::Ty;
use super::{Elaboration, Helper};
use crate::number::Number;
use crate::source::Span;
use crate::stack::deep;
use crate::syntax::ast;
use crate::term::Book;
use crate::typed::DefId;

/// The checker's work for a statement grows with the variables in scope, so a long block is made of runs with scopes of their own.
const LONGEST_RUN: usize = 100;

struct Emitter<'k, 's> {
    kernel: &'k Kernel<'s>,
    syntax: Syntax<'k, 's>,
    helpers: Vec<Helper<'s>>,
}

/// The code from some point to the end of its function.
#[derive(Clone)]
struct Rest<'s> {
    body: ast::Body<'s>,
    /// The variables that it reads before it assigns them.
    live: FixedBitSet,
    ending: Ending,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    /// It only gives this variable, so a call that assigns that is a tail call.
    Gives(Option<Var>),
    /// It is short enough to be repeated in each branch that leads to it.
    Short,
    Long,
}

/// What the code at hand is a part of.
#[derive(Clone)]
struct Context<'s> {
    /// If that is an action, the type of its result.
    action: Option<Ty>,
    exits: Vec<(Exit, Rest<'s>)>,
}

pub(super) fn emit<'s>(book: &Book, arena: &'s Bump, kernel: &Kernel<'s>) -> Elaboration<'s> {
    let mut emitter = Emitter { kernel, syntax: Syntax::new(book, arena, kernel), helpers: Vec::new() };
    for helper in &kernel.helpers {
        let (function, captured) = (&helper.function, helper.captured.map_or(0, |count| kernel.statics.len() + count));
        let body = emitter.function(function, false).body;
        emitter.define(helper.def, &function.params, &kernel.variables[function.result.0].ty, body, captured);
    }
    let main = &kernel.main;
    let Rest { mut body, live, .. } = emitter.function(main, kernel.is_action);
    // The signature need not mark a parameter that is `Data` as reusable.
    for &param in main.params.iter().rev().filter(|&&param| live[param.0] && emitter.syntax.needs_mark(param)) {
        body = emitter.syntax.let_(param, emitter.syntax.variable(param, kernel.variables[param.0].name), body);
    }
    Elaboration { params: emitter.syntax.own_params(&main.params), helpers: emitter.helpers, body }
}

impl<'s> Emitter<'_, 's> {
    fn set_of(&self, variables: impl IntoIterator<Item = Var>) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.kernel.variables.len());
        set.extend(variables.into_iter().map(|var| var.0));
        set
    }

    fn define(&mut self, def: DefId, params: &[Var], result: &Ty, body: ast::Body<'s>, captured: usize) {
        let span = self.nowhere();
        self.helpers.push(Helper {
            def,
            params: self.syntax.params(params, span),
            result: self.syntax.ty(result, span),
            body,
            captured,
        });
    }

    fn function(&mut self, function: &Function<'s>, is_action: bool) -> Rest<'s> {
        let result = &self.kernel.variables[function.result.0];
        let action = is_action.then(|| result.ty.clone());
        let value = self.syntax.pure(action.as_ref(), self.syntax.variable(function.result, result.name));
        let end = Rest {
            body: self.syntax.result(value),
            live: self.set_of([function.result]),
            ending: Ending::Gives(Some(function.result)),
        };
        self.block(&function.body, end.clone(), &Context { action, exits: vec![(Exit::Return, end)] })
    }

    fn block(&mut self, block: &Block<'s>, rest: Rest<'s>, context: &Context<'s>) -> Rest<'s> {
        let last = block.statements.len().saturating_sub(LONGEST_RUN);
        let (earlier, last) = block.statements.split_at(last);
        let rest = self.statements(last, rest, context);
        earlier.rchunks(LONGEST_RUN).fold(rest, |rest, run| self.grouped(run, rest, context))
    }

    fn statements(&mut self, statements: &[Statement<'s>], rest: Rest<'s>, context: &Context<'s>) -> Rest<'s> {
        deep(|| statements.iter().rfold(rest, |rest, statement| self.statement(statement, rest, context)))
    }

    fn statement(&mut self, statement: &Statement<'s>, mut rest: Rest<'s>, context: &Context<'s>) -> Rest<'s> {
        match statement {
            Statement::Assign(Pattern::Var(var), value) if !rest.live[var.0] && !has_call(value) => rest,
            Statement::Assign(pattern, value) => {
                pattern.each_variable(&mut |var, _| rest.live.remove(var.0));
                let expr = self.value(value, &mut rest.live);
                match pattern {
                    Pattern::Var(var) if rest.ending == Ending::Gives(Some(*var)) => {
                        let ending = match value.form {
                            Form::Var(other) => Ending::Gives(Some(other)),
                            Form::Construct(_, ref fields) if fields.is_empty() && self.syntax.is_unit(&value.ty) => {
                                Ending::Gives(None)
                            }
                            _ if has_call(value) => Ending::Long,
                            _ => Ending::Short,
                        };
                        Rest {
                            body: self.syntax.result(self.syntax.pure(context.action.as_ref(), expr)),
                            ending,
                            ..rest
                        }
                    }
                    _ => Rest {
                        body: self.syntax.assign(pattern, self.inferable(value, expr, true), rest.body),
                        ending: Ending::Long,
                        ..rest
                    },
                }
            }
            Statement::Run(var, action) => {
                rest.live.remove(var.0);
                let (expr, ty) = (self.value(action, &mut rest.live), &self.kernel.variables[var.0].ty);
                let is_last = rest.ending == Ending::Gives(Some(*var))
                    || (rest.ending == Ending::Gives(None) && self.syntax.is_unit(ty));
                let expr =
                    if is_last { expr } else { self.syntax.bind(ty, context.action.as_ref(), expr, *var, rest.body) };
                Rest { body: self.syntax.result(expr), ending: Ending::Long, ..rest }
            }
            Statement::Exit(exit) => {
                context.exits.iter().rfind(|(own, _)| own == exit).expect("an exit has somewhere to go").1.clone()
            }
            Statement::Match { span, scrutinees, arms } => {
                self.branching(statement, *span, scrutinees, arms, rest, context)
            }
            Statement::Loop(inner) => self.repeating(statement, inner, rest, context),
            Statement::Labelled(label, block) => self.labelled(statement, *label, block, rest, context),
            Statement::Loan(loan) => self.lending(statement, loan, rest, context),
            Statement::Fork(span, blocks) => self.forking(*span, blocks, rest),
        }
    }

    /// A value with its type, unless the checker can infer that. A variable that is matched stands for its pattern from then
    /// on, which `hides_variable` prevents.
    fn inferable(&self, value: &Value<'s>, expr: ast::Expr<'s>, hides_variable: bool) -> ast::Expr<'s> {
        match value.form {
            Form::Construct(..) | Form::Lambda(_) | Form::Helper { remaining: 1.., .. } => {
                self.syntax.annotated(expr, &value.ty)
            }
            Form::Var(var)
                if hides_variable
                    && self.kernel.variables[var.0].is_data
                    && value.ty.number().is_none_or(|number| number == Number::Nat) =>
            {
                self.syntax.annotated(expr, &value.ty)
            }
            _ => expr,
        }
    }

    /// Adds the variables that it reads to `live`.
    fn value(&mut self, value: &Value<'s>, live: &mut FixedBitSet) -> ast::Expr<'s> {
        let span = value.span;
        let args: Vec<_> = deep(|| value.operands().iter().map(|operand| self.value(operand, live)).collect());
        match &value.form {
            Form::Var(var) | Form::Apply(var, _) => {
                live.insert(var.0);
                self.syntax.call(span, self.syntax.variable(*var, span), &args)
            }
            Form::Number(number, bits) => self.syntax.node(span, ast::Form::Number(*number, *bits)),
            Form::String(codes) => self.syntax.node(span, ast::Form::String(codes)),
            Form::Type(ty) => self.syntax.ty(ty, span),
            Form::Construct(constructor, _) => self.syntax.construct(span, *constructor, &args),
            Form::Call { def, .. } => self.syntax.call(span, self.syntax.global(*def, span), &args),
            Form::Helper { def, remaining, .. } => self.syntax.helper_call(span, *def, &args, *remaining),
            Form::Lambda(function) => {
                let mut inner = self.function(function, false);
                function.params.iter().for_each(|param| inner.live.remove(param.0));
                live.union_with(&inner.live);
                self.syntax.lambda(span, &function.params, inner.body)
            }
        }
    }

    /// The variables that are other ones after some code: those that it assigns, and those that it uses up and gives back.
    fn touched(&self, each_variable: impl FnOnce(&mut super::tree::Visit<'_>)) -> FixedBitSet {
        let mut touched = self.set_of([]);
        each_variable(&mut |var, occurrence| {
            let is_affine =
                !self.kernel.variables[var.0].is_data && !self.kernel.statics.iter().any(|own| own.var == var);
            touched.extend((occurrence == Occurrence::Assigned || is_affine).then_some(var.0));
        });
        touched
    }

    fn nowhere(&self) -> Span {
        self.kernel.variables[self.kernel.main.result.0].name
    }
}

fn has_call(value: &Value<'_>) -> bool {
    !matches!(value.form, Form::Var(_) | Form::Number(..) | Form::String(_) | Form::Type(_) | Form::Construct(..))
        || deep(|| value.operands().iter().any(has_call))
}
