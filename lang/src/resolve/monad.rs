//! `do` blocks, as calls of `M.bind` and `M.pure`.

use super::expr::core_binder;
use super::matching::{Column, Matrix, Row};
use super::{Position, Resolver, too_large};
use crate::diagnostic::Result;
use crate::source::Span;
use crate::syntax::ast::{Body, Do, Expr, Name, Statement};
use crate::term::{Binder, Form, Level, Removed, Substitution, Term};

/// The `M<p1, .., pk, R>` of a block.
#[derive(Clone)]
pub(super) struct Monad<'s> {
    name: Name<'s>,
    args: Vec<Term>,
    /// The size of the scope that `args` were translated in.
    depth: Level,
}

impl<'s> Resolver<'_, 's> {
    pub(super) fn do_block(&mut self, block: &Do<'s>, position: Position<'s>) -> Result<Term> {
        let def = self.global(block.monad)?;
        let args = self.type_arguments(block.monad.span, def, block.args)?;
        self.statements(
            Monad { name: block.monad, args, depth: self.scope.depth },
            block.block,
            Position { namespace: None, ..position },
        )
    }

    fn statements(&mut self, monad: Monad<'s>, block: Body<'s>, position: Position<'s>) -> Result<Term> {
        self.monads.push(monad);
        let mut term = self.body(block, &[], position)?;
        // A block has a type that can be inferred, which a match has not.
        if matches!(block, Statement::Match { .. } | Statement::If { .. }) {
            term = self.last_action_of(term)?;
        }
        self.monads.pop();
        Ok(term)
    }

    /// The innermost block's monad, with its arguments copied for use here.
    fn monad(&self) -> Result<Monad<'s>> {
        let Monad { name, args, depth } = self.monads.last().expect("the parser puts these statements only in a block");
        let copy =
            |arg| Substitution::new().shift(arg, self.scope.depth.0 - depth.0).ok_or_else(|| too_large(name.span));
        Ok(Monad { name: *name, args: args.iter().map(copy).collect::<Result<_>>()?, depth: self.scope.depth })
    }

    fn monad_call(&mut self, span: Span, monad: Name<'s>, verb: &str, args: Vec<Term>) -> Result<Term> {
        let def = self.global(Name { text: &format!("{}.{verb}", monad.text), span })?;
        Ok(Term::call(span, def, args))
    }

    pub(super) fn return_(&mut self, span: Span, value: Expr<'s>) -> Result<Term> {
        let Monad { name, mut args, .. } = self.monad()?;
        args.push(self.expr(value)?);
        self.monad_call(span, name, "pure", args)
    }

    pub(super) fn last_action(&mut self, action: Expr<'s>) -> Result<Term> {
        let action = self.expr(action)?;
        self.last_action_of(action)
    }

    fn last_action_of(&mut self, action: Term) -> Result<Term> {
        let Monad { name, args, .. } = self.monad()?;
        let def = self.global(name)?;
        let ty = match self.book.def(def).datatype() {
            Some(_) => Term::new(name.span, Form::Data(def, args.into(), Removed::default())),
            None => Term::call(name.span, def, args),
        };
        Ok(Term::new(action.span(), Form::Annotated(action, ty)))
    }

    pub(super) fn bind(
        &mut self,
        pattern: Option<Expr<'s>>,
        ty: Expr<'s>,
        action: Expr<'s>,
        rest: Body<'s>,
    ) -> Result<Term> {
        let span = pattern.unwrap_or(ty).span.to(action.span);
        let (ty, action) = (self.expr(ty)?, self.expr(action)?);
        let binder = pattern.and_then(|pattern| pattern.binder());
        let name = binder.map_or(Name { text: "_", span: span.point() }, |binder| binder.name);
        let rest = self.scoped(|this| {
            let local = this.scope.bind(name);
            let Some(pattern) = pattern.filter(|_| binder.is_none()) else {
                return this.body(rest, &[], Position::default());
            };
            let rows = vec![Row::new(vec![this.pattern(pattern)?], rest)];
            let columns = [Column { local, span: pattern.span }].into();
            this.split(Matrix { keyword: pattern.span, position: Position::default(), columns, rows }, &[])
        })?;
        self.sequence(span, ty, action, binder.as_ref().map_or(Binder::plain(name.span), core_binder), rest)
    }

    pub(super) fn step(&mut self, span: Span, action: Body<'s>, rest: Body<'s>) -> Result<Term> {
        let unit = Name { text: "Unit", span };
        let unit = match self.scope.lookup(unit.text) {
            Some(local) => self.scope.term(local, span),
            None => Term::call(span, self.global(unit)?, []),
        };
        let action = match action {
            Statement::Result(action) => self.expr(action)?,
            branch => {
                let mut monad = self.monad()?;
                monad.args.last_mut().into_iter().for_each(|result| *result = unit.clone());
                self.statements(monad, branch, Position::default())?
            }
        };
        let name = Name { text: "_", span: span.point() };
        let rest = self.under(name, |this| this.body(rest, &[], Position::default()))?;
        self.sequence(span, unit, action, Binder::plain(name.span), rest)
    }

    /// `M.bind(P, ty, R, action, binder => rest)`
    fn sequence(&mut self, span: Span, ty: Term, action: Term, binder: Binder, rest: Term) -> Result<Term> {
        let Monad { name, mut args, .. } = self.monad()?;
        args.insert(args.len().saturating_sub(1), ty);
        args.extend([action, Term::new(span, Form::Lambda(binder, rest))]);
        self.monad_call(span, name, "bind", args)
    }
}
