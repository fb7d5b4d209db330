//! Expressions read as patterns.

use std::rc::Rc;

use super::Resolver;
use super::expr::MOST_SUCCESSORS;
use crate::diagnostic::{Problem, Result};
use crate::number::Number;
use crate::source::Span;
use crate::stack::{deep, drop_deep};
use crate::syntax::ast::{Binder, Expr, Form as Syntax, Infix, Name};
use crate::term::Literal;
use crate::typed::CtorId;

#[derive(Clone)]
pub(super) enum Pattern<'s> {
    /// What a row with a binder has for each field, once another row has split that column.
    Anything,
    Binder(Binder<'s>),
    Constructor(CtorId, Rc<[Pattern<'s>]>),
    Literal(Literal, Span),
}

impl Drop for Pattern<'_> {
    fn drop(&mut self) {
        drop_deep(|| std::mem::replace(self, Pattern::Anything));
    }
}

impl<'s> Resolver<'_, 's> {
    pub(super) fn pattern(&mut self, expr: Expr<'s>) -> Result<Pattern<'s>> {
        if let Some(binder) = expr.binder() {
            self.refuse_constructor(binder.name)?;
            return Ok(Pattern::Binder(binder));
        }
        let (span, known) = (expr.span, &self.book.known);
        let (tuple, cons, nil, succ) = (known.tuple, known.cons, known.nil, known.wrapper(Number::Nat));
        deep(|| match expr.form {
            Syntax::Constructor(name, fields) => {
                let (constructor, fields) = (self.constructor(*name)?, self.patterns(fields)?);
                self.applied(span, constructor, fields)
            }
            Syntax::Number(number, bits) => Ok(Pattern::Literal(Literal::Number(number, bits), span)),
            Syntax::String(codes) => Ok(Pattern::Literal(Literal::string(codes), span)),
            Syntax::Successor(count, inner) => match self.under_successors(span, count, |this| this.pattern(inner))? {
                Pattern::Literal(Literal::Number(Number::Nat, more), _) => {
                    Ok(Pattern::Literal(Literal::Number(Number::Nat, more + u64::from(count)), span))
                }
                inner if count <= MOST_SUCCESSORS => {
                    (0..count).try_fold(inner, |inner, _| self.applied(span, succ, vec![inner]))
                }
                _ => Err(Problem::Malformed("in a pattern, the `K` of `Kn+p` is at most 256").at(span)),
            },
            Syntax::Infix(Infix::Cons, _, head, tail) => self.linked(span, cons, &[head], tail),
            Syntax::Tuple([items @ .., last]) => self.linked(span, tuple, items, last),
            Syntax::List(items) => {
                let (items, end) = (self.patterns(items)?, self.applied(span, nil, Vec::new())?);
                items.into_iter().try_rfold(end, |rest, item| self.applied(span, cons, vec![item, rest]))
            }
            Syntax::Namespace(inner, _) => self.pattern(inner),
            _ => Err(Problem::BadPattern.at(span)),
        })
    }

    fn patterns(&mut self, exprs: &[Expr<'s>]) -> Result<Vec<Pattern<'s>>> {
        exprs.iter().map(|expr| self.pattern(expr)).collect()
    }

    fn linked(&mut self, span: Span, link: CtorId, items: &[Expr<'s>], end: Expr<'s>) -> Result<Pattern<'s>> {
        let (items, end) = (self.patterns(items)?, self.pattern(end)?);
        items.into_iter().try_rfold(end, |rest, item| self.applied(span, link, vec![item, rest]))
    }

    /// Every constructor pattern is made here, those that sugar and literals stand for included.
    fn applied(&self, span: Span, id: CtorId, fields: Vec<Pattern<'s>>) -> Result<Pattern<'s>> {
        let constructor = self.book.constructor(id);
        let name = || constructor.name.to_string();
        if constructor.datatype.is_none() {
            let hint =
                self.book.near_miss(span, &[]).unwrap_or_else(|| "a datatype is declared before it is matched".into());
            return Err(Problem::UnknownConstructor(name()).at(span).help(hint));
        }
        if constructor.fields.len() != fields.len() {
            return Err(Problem::Arity {
                name: name(),
                noun: "field",
                wanted: constructor.fields.len(),
                given: fields.len(),
            }
            .at(span));
        }
        Ok(Pattern::Constructor(id, fields.into()))
    }

    /// A literal pattern as a constructor around smaller literals.
    pub(super) fn opened(&self, literal: &Literal, span: Span) -> Result<Pattern<'s>> {
        let (constructor, parts) = literal.open(&self.book.known);
        self.applied(span, constructor, parts.into_iter().map(|part| Pattern::Literal(part, span)).collect())
    }

    pub(super) fn refuse_constructor(&self, name: Name<'_>) -> Result<()> {
        if self.is_constructor(name)? {
            Err(Problem::BinderIsConstructor(name.text.into()).at(name.span))
        } else {
            Ok(())
        }
    }
}
