//! Matches, loops, loans and forks.
//!
//! What follows such a statement is put inside it if only one path leads there, or if it is short. Otherwise the statement
//! becomes an expression whose value says how it ended, with the variables that it changed.

use fixedbitset::FixedBitSet;

use super::{Context, Emitter, Ending, Rest};
use crate::kernel::tree::{Block, Exit, Flow, Label, Loan, Loop, Pattern, Statement, Value, Var};
use crate::kernel::types::{Head, Ty};
use crate::source::Span;
use crate::syntax::ast;

/// The value of a statement that has been made an expression.
struct Outcome<'s> {
    span: Span,
    /// A tuple if it can end in one way, and otherwise `Either` of the tuple for the first and the type for the others.
    ty: Ty,
    /// How its code gives that value at its end, and at its exits.
    end: Rest<'s>,
    context: Context<'s>,
    /// What the code around it does with each value.
    arms: Vec<(Pattern<'s>, Rest<'s>)>,
}

impl Outcome<'_> {
    /// That of the expression, which is an action if the statement runs any.
    fn whole_type(&self) -> Ty {
        self.context.action.clone().map_or_else(|| self.ty.clone(), |result| Ty::new(Head::Action, [result]))
    }
}

impl<'s> Emitter<'_, 's> {
    fn outcome(
        &self,
        span: Span,
        touched: &FixedBitSet,
        flow: &Flow,
        rest: Rest<'s>,
        outer: &Context<'s>,
    ) -> Outcome<'s> {
        let exits = flow.exits.iter().filter_map(|exit| {
            outer.exits.iter().rfind(|(own, _)| own == exit).map(|(_, rest)| (Some(*exit), rest.clone()))
        });
        let ways: Vec<_> = (!flow.diverges).then_some((None, rest.clone())).into_iter().chain(exits).collect();
        let outputs: Vec<Vec<Var>> =
            ways.iter().map(|(_, rest)| touched.intersection(&rest.live).map(Var).collect()).collect();
        // A let whose variable is not used is never computed, and a match always is.
        let pads = flow.must_run && matches!(&outputs[..], [only] if only.len() == 1);
        let (patterns, ty) = self.syntax.alternatives(&outputs, pads);
        let mut context = Context { action: flow.has_effect.then(|| ty.clone()), exits: Vec::new() };
        let (mut end, mut arms) = (rest, Vec::new());
        for (((exit, mut after), pattern), outputs) in ways.into_iter().zip(patterns).zip(outputs) {
            let ending = if let Pattern::Var(var) = pattern {
                Ending::Gives(Some(var))
            } else if self.syntax.is_unit(&ty) {
                Ending::Gives(None)
            } else {
                Ending::Short
            };
            let body =
                self.syntax.result(self.syntax.pure(context.action.as_ref(), self.syntax.rebuilt(span, &pattern)));
            outputs.iter().for_each(|var| after.live.remove(var.0));
            let giving = Rest { body, live: self.set_of(outputs), ending };
            match exit {
                Some(exit) => context.exits.push((exit, giving)),
                None => end = giving,
            }
            arms.push((pattern, after));
        }
        Outcome { span, ty, end, context, arms }
    }

    /// Goes on from an outcome's value. `live` has the variables that the expression reads.
    fn consume(
        &self,
        outcome: Outcome<'s>,
        expr: ast::Expr<'s>,
        mut live: FixedBitSet,
        outer: &Context<'s>,
    ) -> Rest<'s> {
        outcome.arms.iter().for_each(|(_, after)| live.union_with(&after.live));
        let is_action = outcome.context.action.is_some();
        let body = match &outcome.arms[..] {
            [(_, after)]
                if after.ending == outcome.end.ending
                    && matches!(after.ending, Ending::Gives(_))
                    && is_action == outer.action.is_some() =>
            {
                self.syntax.result(expr)
            }
            arms if is_action => {
                self.syntax.result(self.syntax.bind_cases(&outcome.ty, outer.action.as_ref(), expr, |value| {
                    self.cases(outcome.span, value, arms)
                }))
            }
            arms => self.cases(outcome.span, expr, arms),
        };
        Rest { body, live, ending: Ending::Long }
    }

    fn cases(&self, span: Span, value: ast::Expr<'s>, arms: &[(Pattern<'s>, Rest<'s>)]) -> ast::Body<'s> {
        match arms {
            [(pattern, after)] => self.syntax.assign(pattern, value, after.body),
            _ => self.syntax.match_(
                span,
                &[value],
                arms.iter().map(|(pattern, after)| (std::slice::from_ref(pattern), after.body)),
            ),
        }
    }

    /// `code` translates the statements, given what follows them.
    fn enclosed(
        &mut self,
        span: Span,
        statements: &[Statement<'s>],
        rest: Rest<'s>,
        outer: &Context<'s>,
        code: impl FnOnce(&mut Self, Rest<'s>, &Context<'s>) -> Rest<'s>,
    ) -> Rest<'s> {
        let touched = self.touched(|visit| statements.iter().for_each(|statement| statement.each_variable(visit)));
        let outcome = self.outcome(span, &touched, &Flow::of(statements), rest, outer);
        let inner = code(self, outcome.end.clone(), &outcome.context);
        let expr = self.syntax.annotated(self.syntax.block(span, inner.body), &outcome.whole_type());
        self.consume(outcome, expr, inner.live, outer)
    }

    /// Statements whose variables go out of scope after them, but for those that are still needed.
    pub(super) fn grouped(&mut self, statements: &[Statement<'s>], rest: Rest<'s>, context: &Context<'s>) -> Rest<'s> {
        self.enclosed(self.nowhere(), statements, rest, context, |this, rest, context| {
            this.statements(statements, rest, context)
        })
    }

    pub(super) fn branching(
        &mut self,
        statement: &Statement<'s>,
        span: Span,
        scrutinees: &[Value<'s>],
        arms: &[(Vec<Pattern<'s>>, Block<'s>)],
        rest: Rest<'s>,
        context: &Context<'s>,
    ) -> Rest<'s> {
        let code = |this: &mut Self, rest: Rest<'s>, context: &Context<'s>| {
            let (mut live, mut cases) = (this.set_of([]), Vec::new());
            for (patterns, block) in arms {
                let mut arm = this.block(block, rest.clone(), context);
                patterns.iter().for_each(|pattern| pattern.each_variable(&mut |var, _| arm.live.remove(var.0)));
                live.union_with(&arm.live);
                cases.push((&patterns[..], arm.body));
            }
            let after = live.clone();
            let mut scrutinee = |value: &Value<'s>| {
                let expr = this.value(value, &mut live);
                match value.form {
                    crate::kernel::tree::Form::Var(var) if after[var.0] => this.syntax.annotated(expr, &value.ty),
                    _ => this.inferable(value, expr, false),
                }
            };
            let scrutinees: Vec<_> = scrutinees.iter().map(&mut scrutinee).collect();
            Rest { body: this.syntax.match_(span, &scrutinees, cases.into_iter()), live, ending: Ending::Long }
        };
        // The tree of cases has a copy of an arm for each way in which deeper patterns fail.
        let is_flat = |pattern: &Pattern<'s>| match pattern {
            Pattern::Construct(_, fields) => {
                fields.iter().all(|field| matches!(field, Pattern::Var(_) | Pattern::Anything))
            }
            pattern => matches!(pattern, Pattern::Var(_) | Pattern::Anything),
        };
        let going_on = arms.iter().filter(|(_, block)| !block.flow.diverges).count();
        let is_copied = going_on > 1
            || (going_on == 1 && !arms.iter().all(|(patterns, _)| matches!(&patterns[..], [only] if is_flat(only))));
        if is_copied && rest.ending == Ending::Long {
            self.enclosed(span, std::slice::from_ref(statement), rest, context, code)
        } else {
            code(self, rest, context)
        }
    }

    pub(super) fn labelled(
        &mut self,
        statement: &Statement<'s>,
        label: Label,
        block: &Block<'s>,
        rest: Rest<'s>,
        context: &Context<'s>,
    ) -> Rest<'s> {
        let code = |this: &mut Self, rest: Rest<'s>, context: &Context<'s>| {
            let mut context = context.clone();
            context.exits.push((Exit::Continue(label), rest.clone()));
            this.block(block, rest, &context)
        };
        let is_copied = block.flow.exits.contains(&Exit::Continue(label));
        if is_copied && rest.ending == Ending::Long {
            self.enclosed(self.nowhere(), std::slice::from_ref(statement), rest, context, code)
        } else {
            code(self, rest, context)
        }
    }

    pub(super) fn repeating(
        &mut self,
        statement: &Statement<'s>,
        inner: &Loop<'s>,
        rest: Rest<'s>,
        outer: &Context<'s>,
    ) -> Rest<'s> {
        let Loop { span, def, label, .. } = *inner;
        let outcome =
            self.outcome(span, &self.touched(|visit| statement.each_variable(visit)), &statement.flow(), rest, outer);
        let (params, mut live) = ([&inner.own[..], &inner.inputs].concat(), self.set_of(inner.inputs.iter().copied()));
        let (mut first, mut next): (Vec<_>, Vec<_>) =
            params.iter().map(|&param| self.syntax.variable(param, span)).map(|arg| (arg, arg)).unzip();
        let mut needed = self.set_of(params.iter().copied());
        first.iter_mut().zip(&inner.starts).for_each(|(arg, start)| *arg = self.value(start, &mut live));
        next.iter_mut().skip(1).zip(&inner.next).for_each(|(arg, counter)| *arg = self.value(counter, &mut needed));
        let [call, again] = [first, next].map(|args| self.syntax.helper_call(span, def, &args, 0));
        let again = Rest { body: self.syntax.result(again), live: needed, ending: Ending::Short };
        let mut context = outcome.context.clone();
        context.exits.extend([(Exit::Break(label), outcome.end.clone()), (Exit::Continue(label), again.clone())]);
        let body = self.block(&inner.body, again, &context).body;
        let arms = [(std::slice::from_ref(&inner.done), outcome.end.body), (std::slice::from_ref(&inner.more), body)];
        let body = self.syntax.match_(span, &[self.syntax.variable(inner.own[0], span)], arms.into_iter());
        self.define(def, &params, &outcome.whole_type(), body, 0);
        self.consume(outcome, call, live, outer)
    }

    /// A loan round an action is a `freeze` and a `thaw`, since `lend` would end before the action ran.
    pub(super) fn lending(
        &mut self,
        statement: &Statement<'s>,
        loan: &Loan<'s>,
        rest: Rest<'s>,
        outer: &Context<'s>,
    ) -> Rest<'s> {
        let Loan { span, owner, reader, verbs: [lend, freeze, thaw], .. } = *loan;
        let mut touched = self.touched(|visit| statement.each_variable(visit));
        touched.remove(owner.0);
        let mut outcome = self.outcome(span, &touched, &statement.flow(), rest, outer);
        let inner = self.block(&loan.body, outcome.end.clone(), &outcome.context);
        let mut live = inner.live;
        live.remove(reader.0);
        live.insert(owner.0);
        let types: Vec<_> = self.kernel.variables[owner.0].ty.args.iter().map(|ty| self.syntax.ty(ty, span)).collect();
        let call = |def, args: &[ast::Expr<'s>]| {
            self.syntax.call(span, self.syntax.global(def, span), &[&types, args].concat())
        };
        let [owned, frozen] = [owner, reader].map(|var| self.syntax.variable(var, span));
        if outcome.context.action.is_none() {
            let lent = call(
                lend,
                &[self.syntax.ty(&outcome.ty, span), owned, self.syntax.lambda(span, &[reader], inner.body)],
            );
            outcome
                .arms
                .iter_mut()
                .for_each(|(pattern, _)| *pattern = self.syntax.pair(Pattern::Var(owner), pattern.clone()));
            outcome.end.ending = Ending::Long;
            return self.consume(outcome, lent, live, outer);
        }
        for (_, after) in outcome.arms.iter_mut().filter(|(_, after)| after.live[owner.0]) {
            (after.body, after.ending) = (self.syntax.let_(owner, call(thaw, &[frozen]), after.body), Ending::Long);
        }
        let action = self.syntax.annotated(self.syntax.block(span, inner.body), &outcome.whole_type());
        let after = self.consume(outcome, action, live, outer);
        Rest { body: self.syntax.let_(reader, call(freeze, &[owned]), after.body), ..after }
    }

    pub(super) fn forking(&mut self, span: Span, blocks: &[Block<'s>], mut rest: Rest<'s>) -> Rest<'s> {
        let (pure, mut live, mut branches) = (Context { action: None, exits: Vec::new() }, self.set_of([]), Vec::new());
        for block in blocks {
            let mut outcome =
                self.outcome(span, &self.touched(|visit| block.each_variable(visit)), &block.flow, rest, &pure);
            let inner = self.block(block, outcome.end.clone(), &outcome.context);
            live.union_with(&inner.live);
            let (pattern, after) = outcome.arms.remove(0);
            let value = match (inner.body, inner.ending) {
                (ast::Statement::Result(call), Ending::Long) if matches!(call.form, ast::Form::Call { .. }) => *call,
                _ => self.syntax.annotated(self.syntax.block(span, inner.body), &outcome.ty),
            };
            branches.push((pattern, value));
            rest = after;
        }
        live.union_with(&rest.live);
        Rest { body: self.syntax.parallel_let(span, &branches, rest.body), live, ending: Ending::Long }
    }
}
