//! Statements, apart from assignments and loops.

use super::Typer;
use super::expr::Operand;
use super::mentions::Mentions;
use super::scope::Role;
use crate::diagnostic::{KernelProblem, Problem, Result};
use crate::kernel::tree::{self, Exit, Form, Pattern, Value, Var};
use crate::kernel::types::{Head, Ty};
use crate::source::Span;
use crate::syntax::ast::{self, Name};
use crate::syntax::kernel::ast::{Block, Case, Expr, Form as Syntax, Kind, Statement};

/// The variables that a branch has declared, each with where it has been moved, if it has.
type Declared<'s> = Vec<(&'s str, Var, Option<Span>)>;

impl<'s> Typer<'_, 's> {
    /// Says whether the block never reaches its end. Statements that nothing reaches are left out.
    pub(super) fn statements(&mut self, block: Block<'s>) -> Result<bool> {
        for statement in block {
            if self.at(statement.span, |this| this.statement(statement))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn statement(&mut self, statement: &Statement<'s>) -> Result<bool> {
        match statement.kind {
            Kind::If { condition, then, otherwise } => return self.if_else(condition, [then, otherwise]),
            Kind::Match { scrutinees, cases } => return self.match_cases(scrutinees, cases),
            Kind::For { clauses, body, is_parallel: true } => self.parallel_for(clauses, body)?,
            Kind::For { clauses, body, .. } => self.for_loop(clauses, body)?,
            Kind::While { condition, body } => self.while_loop(condition, body)?,
            Kind::Break | Kind::Continue => {
                return self.leave_loop(matches!(statement.kind, Kind::Break)).map(|()| true);
            }
            _ => self.sealed(&Mentions::of(self.book(), |mentions| mentions.statement(statement)), |this| {
                this.simple(statement.kind)
            })?,
        }
        let returns = matches!(statement.kind, Kind::Return(_));
        returns.then(|| self.push(tree::Statement::Exit(Exit::Return)));
        Ok(returns)
    }

    fn simple(&mut self, kind: Kind<'s>) -> Result<()> {
        match kind {
            Kind::Assign { targets, ty, values, is_parallel } => self.assignment(targets, ty, values, is_parallel),
            Kind::Update { target, operator, value } => self.update(target, operator, value),
            Kind::Effect { target, ty, action } => self.effect(target, ty, action),
            Kind::Expression(expr) => self.step(expr),
            Kind::Return(value) => self.return_value(value),
            Kind::Assert { condition, message } => {
                let holds = self.check(condition, &self.bool_type())?;
                self.stop_unless(holds, |this| match message.map(|message| (message, &message.form)) {
                    Some((_, Syntax::String(codes))) => {
                        let text: String = codes
                            .iter()
                            .map(|&code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
                            .collect();
                        Ok(this.string(&format!("assertion failed: {text}")))
                    }
                    Some((message, _)) => this
                        .check(message, &this.string_type())
                        .and_then(|text| this.base("String.append", [this.string("assertion failed: "), text])),
                    None => Ok(this.string(&format!(
                        "assertion failed: {}",
                        this.text(condition.span).split_whitespace().collect::<Vec<_>>().join(" ")
                    ))),
                })
            }
            _ => Ok(()),
        }
    }

    pub(super) fn condition(&mut self, condition: Expr<'s>) -> Result<Value<'s>> {
        self.sealed(&Mentions::of(self.book(), |mentions| mentions.expr(condition)), |this| {
            this.check(condition, &this.bool_type())
        })
    }

    fn run(&mut self, action: Value<'s>) -> Result<Value<'s>> {
        self.refuse_in_parallel("a `parallel for` has no effects")?;
        if !self.is_action {
            let help = "give it the type `IO(..)`; to look at a value in any kernel, write `trace(e)`";
            return Err(self
                .refuse("only a kernel of type `IO(..)` runs actions")
                .related(self.header.name.span, "this one has another type")
                .help(help));
        }
        self.end_loans_before(&action)?;
        let result = self.temporary(self.known(&action.ty).args[0].clone());
        self.push(tree::Statement::Run(result, action));
        Ok(self.value_of(result))
    }

    /// A view that is lent round an action is thawed after it, and is then no longer proved to be the one that the kernel
    /// was given. An action that takes only text and numbers, as printing does, needs no such loan.
    fn end_loans_before(&mut self, action: &Value<'s>) -> Result<()> {
        let is_plain = |arg: &Value| {
            let ty = self.known(&arg.ty);
            matches!(arg.form, Form::Var(_) | Form::Number(..) | Form::String(_))
                && (ty == self.string_type() || ty.number().is_some())
        };
        let depth = self.depth();
        if let Some(tree::Statement::Assign(Pattern::Var(made), call)) = self.frames[depth].statements.last()
            && matches!(action.form, Form::Var(var) if var == *made)
            && matches!(&call.form, Form::Call { args, .. } if args.iter().all(is_plain))
            && self.known(&self.type_of(self.result)) != self.unit_type()
        {
            let call = self.frames[depth].statements.pop();
            self.end_unpinned_loans()?;
            self.frames[depth].statements.extend(call);
        }
        Ok(())
    }

    fn effect(&mut self, target: Expr<'s>, ty: Option<ast::Expr<'s>>, action: Expr<'s>) -> Result<()> {
        let ty = ty.map(|ty| self.written_type(ty)).transpose()?;
        let wanted = ty.clone().or_else(|| self.target_type(target));
        let action = self.value(action, wanted.map(|ty| Ty::new(Head::Action, [ty])).as_ref())?;
        if self.known(&action.ty).head != Head::Action {
            return self.at(action.span, |this| {
                Err(this.wrong_kind("an action", &action.ty).help("to assign a value, write `=`"))
            });
        }
        let span = action.span;
        self.run(action)
            .and_then(|result| self.assign_as(target, ty.as_ref(), Operand::Value(Value { span, ..result })))
    }

    /// An expression that stands alone is an action, or a call that can only stop the run or trace it.
    fn step(&mut self, expr: Expr<'s>) -> Result<()> {
        let operand = self.expr(expr, Some(&Ty::new(Head::Action, [self.unit_type()])))?;
        let (ty, text) = (self.known(operand.ty()), self.quoted(expr.span).to_owned());
        let help = match ty.head {
            _ if ty == self.unit_type() => return self.owned(operand).map(|call| self.force(call)),
            Head::Action if ty.args[0] == self.unit_type() => {
                return self.owned(operand).and_then(|action| self.run(action)).map(drop);
            }
            Head::Action => format!("run it and name its result: `x <- {text}`, or `_ <- {text}`"),
            _ if self.view(&ty).is_some() => {
                format!("a def gives its view back, and the caller keeps it: `v = {text}`")
            }
            _ => format!("assign it, or write `return {text}`"),
        };
        Err(KernelProblem::Unused(self.show_type(&ty)).at(expr.span).help(help))
    }

    fn return_value(&mut self, expr: Option<Expr<'s>>) -> Result<()> {
        self.refuse_in_parallel("there is no `return` out of a `parallel for`")?;
        let ty = self.type_of(self.result);
        let mut operand = expr.map_or(Ok(Operand::Value(self.unit())), |expr| self.expr(expr, Some(&ty)))?;
        if self.is_action && self.known(operand.ty()).head == Head::Action && ty.head != Head::Action {
            operand = Operand::Value(self.owned(operand).and_then(|action| self.run(action))?);
        }
        // A loan that is returned would end in a copy, and the owner has no further use.
        if self.is_lent(&operand, &ty)
            && matches!(&operand, Operand::Place(place) if !self.needs_loan(place.var))
            && let Operand::Place(place) = operand.clone()
        {
            let whole = self.take(place.var).and_then(|whole| self.frozen(Operand::Value(whole)))?;
            operand = Operand::Value(Value {
                span: place.span,
                ..place.steps.into_iter().try_fold(whole, |part, step| self.frozen_part(part, step))?
            });
        }
        let value = self.coerce(operand, &ty)?;
        self.push(tree::Statement::Assign(Pattern::Var(self.result), value));
        Ok(())
    }

    /// The statements of a branch, in the block that its patterns have begun.
    fn branch(&mut self, block: Block<'s>) -> Result<Declared<'s>> {
        let mark = self.scope.mark();
        self.statements(block)?;
        Ok(self.scope.new_since(mark).into_iter().map(|(name, var)| (name, var, self.locals[var.0].moved_at)).collect())
    }

    fn if_else(&mut self, condition: Expr<'s>, blocks: [Block<'s>; 2]) -> Result<bool> {
        let holds = self.condition(condition)?;
        let mut branches = self.branches(2, |this, position| this.scoped(|this| this.branch(blocks[position])))?;
        let diverges = self.merge(&mut branches)?;
        self.push_if(holds, branches.into_iter().map(|(block, _)| block));
        Ok(diverges)
    }

    fn match_cases(&mut self, scrutinees: &[Expr<'s>], cases: &[Case<'s>]) -> Result<bool> {
        let mentions =
            Mentions::of(self.book(), |mentions| scrutinees.iter().for_each(|scrutinee| mentions.expr(scrutinee)));
        let scrutinees = self.sealed(&mentions, |this| {
            scrutinees.iter().map(|scrutinee| this.value(scrutinee, None)).collect::<Result<Vec<_>>>()
        })?;
        let mut patterns = Vec::new();
        let mut branches = self.branches(cases.len(), |this, position| {
            let Case { patterns: written, body } = cases[position];
            if written.len() != scrutinees.len() {
                let problem = Problem::PatternCount { patterns: written.len(), scrutinees: scrutinees.len() };
                return Err(problem.at(written[0].span.to(written[written.len() - 1].span)));
            }
            this.scoped(|this| {
                patterns.push(
                    written
                        .iter()
                        .zip(&scrutinees)
                        .map(|(pattern, value)| this.case_pattern(pattern, &value.ty))
                        .collect::<Result<Vec<_>>>()?,
                );
                this.branch(body)
            })
        })?;
        let diverges = self.merge(&mut branches)?;
        let arms = patterns.into_iter().zip(branches).map(|(patterns, (block, _))| (patterns, block)).collect();
        self.push(tree::Statement::Match { span: self.at, scrutinees, arms });
        Ok(diverges)
    }

    /// Declares here each variable that all the branches which go on have declared. Says whether none goes on.
    fn merge(&mut self, branches: &mut [(tree::Block<'s>, Declared<'s>)]) -> Result<bool> {
        let mut going_on: Vec<_> = branches.iter_mut().filter(|(block, _)| !block.flow.diverges).collect();
        let Some(names) = going_on.first().map(|(_, declared)| declared.clone()) else { return Ok(true) };
        for (text, first, _) in names {
            let own = |declared: &Declared<'s>| {
                declared.iter().find(|(name, ..)| *name == text).map(|&(_, var, moved)| (var, moved))
            };
            let Some(all) = going_on.iter().map(|(_, declared)| own(declared)).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let (ty, span) = (self.type_of(first), self.locals[first.0].name);
            if let Some(&(other, _)) = all.iter().find(|(other, _)| !self.unknowns.unify(&self.locals[other.0].ty, &ty))
            {
                let problem = KernelProblem::BranchTypes {
                    name: text.into(),
                    first: self.show_type(&ty),
                    second: self.show_type(&self.type_of(other)),
                };
                let help = "every branch declares it, so it lives on after them: give it one type, or the branches different names";
                return Err(problem.at(self.locals[other.0].name).related(span, "it is declared here too").help(help));
            }
            let merged = self.declare(Name { text, span }, ty, Role::Variable);
            match all.iter().find_map(|&(_, moved)| moved) {
                Some(moved) => self.set_moved(merged, Some(moved)),
                None => going_on.iter_mut().zip(all).for_each(|((block, _), (var, _))| {
                    block.statements.push(tree::Statement::Assign(Pattern::Var(merged), self.value_of(var)))
                }),
            }
        }
        Ok(false)
    }
}
