//! Statements.

use super::expr::core_binder;
use super::matching::{Column, Matrix, Row};
use super::pattern::Pattern;
use super::scope::LocalId;
use super::{Position, Resolver};
use crate::diagnostic::{Problem, Result};
use crate::source::Span;
use crate::stack::deep;
use crate::syntax::ast::{self, Body, Case, Expr, Form as Syntax, Name, Statement};
use crate::term::{Binder, Form, Term};

impl<'s> Resolver<'_, 's> {
    /// Translates `body` to a function of the `open` locals: those that the case tree has not bound yet.
    pub(super) fn body(&mut self, body: Body<'s>, open: &[LocalId], position: Position<'s>) -> Result<Term> {
        deep(|| match *body {
            Statement::Result(expr) => self.close(open, |this| this.expr_in(expr, position)),
            Statement::Let(bindings, rest) => self.close(open, |this| this.let_(bindings, rest, position)),
            Statement::Match { keyword, scrutinees, cases } => {
                let rows = cases.iter().map(|case| self.row(case, scrutinees.len())).collect::<Result<_>>()?;
                self.match_(keyword, scrutinees, rows, open, position)
            }
            Statement::If { keyword, condition, then, otherwise } => {
                let row =
                    |value, body| Row::new(vec![Pattern::Constructor(self.book.known.bool(value), [].into())], body);
                let rows = vec![row(true, then), row(false, otherwise)];
                self.match_(keyword, &[condition], rows, open, position)
            }
            Statement::Return(span, value) => self.close(open, |this| this.return_(span, value)),
            Statement::Bind { pattern, ty, action, rest } => {
                self.close(open, |this| this.bind(pattern, ty, action, rest))
            }
            Statement::Step(span, action, rest) => self.close(open, |this| this.step(span, action, rest)),
            Statement::Action(action) => self.close(open, |this| this.last_action(action)),
        })
    }

    fn let_(
        &mut self,
        bindings: &[(ast::Binder<'s>, Expr<'s>)],
        rest: Body<'s>,
        position: Position<'s>,
    ) -> Result<Term> {
        let values = bindings.iter().map(|(binder, value)| {
            self.refuse_constructor(binder.name)?;
            Ok((core_binder(binder), self.expr(value)?))
        });
        let values: Box<[_]> = values.collect::<Result<_>>()?;
        let rest = self.scoped(|this| {
            for (binder, _) in bindings {
                this.scope.bind(binder.name);
            }
            this.body(rest, &[], position)
        })?;
        Ok(Term::new(values[0].0.name, Form::Let(values, rest)))
    }

    fn row(&mut self, case: &Case<'s>, scrutinees: usize) -> Result<Row<'s>> {
        if case.patterns.len() != scrutinees {
            let span = case.patterns[0].span.to(case.patterns[case.patterns.len() - 1].span);
            return Err(Problem::PatternCount { patterns: case.patterns.len(), scrutinees }.at(span));
        }
        Ok(Row::new(case.patterns.iter().map(|pattern| self.pattern(pattern)).collect::<Result<_>>()?, case.body))
    }

    /// A scrutinee that is not a variable is first bound to one.
    fn match_(
        &mut self,
        keyword: Span,
        scrutinees: &[Expr<'s>],
        rows: Vec<Row<'s>>,
        open: &[LocalId],
        position: Position<'s>,
    ) -> Result<Term> {
        let variable =
            |expr: &Expr<'s>| if let Syntax::Name(name) = expr.form { self.scope.lookup(name) } else { None };
        let variables: Vec<_> = scrutinees.iter().map(variable).collect();
        let (closed, open) = open.split_at(if variables.contains(&None) { open.len() } else { 0 });
        self.close(closed, |this| {
            this.scoped(|this| {
                let mut values = Vec::new();
                let mut columns = Vec::with_capacity(scrutinees.len());
                for (expr, variable) in scrutinees.iter().zip(variables) {
                    let local = match variable {
                        Some(local) => local,
                        None => {
                            values.push(this.expr(expr)?);
                            this.scope.bind(Name { text: "_", span: expr.span.point() })
                        }
                    };
                    columns.push(Column { local, span: expr.span });
                }
                let tree = this.split(Matrix { keyword, position, columns: columns.into(), rows }, open)?;
                Ok(values.into_iter().rfold(tree, |rest, value| {
                    Term::new(keyword, Form::Let(Box::new([(Binder::plain(value.span().point()), value)]), rest))
                }))
            })
        })
    }
}
