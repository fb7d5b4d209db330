//! Local variables, and what the case tree has done to each.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Resolver;
use crate::diagnostic::Result;
use crate::source::Span;
use crate::stack::deep;
use crate::syntax::ast::Name;
use crate::term::{Binder, Form, Label, Level, Literal, Quantity, Term};
use crate::typed::CtorId;

/// An index into [`Scope::locals`].
pub(super) type LocalId = usize;

#[derive(Default)]
pub(super) struct Scope<'s> {
    pub locals: Vec<Local>,
    /// A local may have several names, or none.
    visible: FxHashMap<&'s str, LocalId>,
    /// Each name that has been given, innermost last, with the local that it hid.
    names: Vec<(&'s str, Option<LocalId>)>,
    pub depth: Level,
}

pub(super) struct Local {
    pub name: Span,
    /// Where a pattern marked it `+`.
    pub mark: Option<Span>,
    /// Whether it is a parameter of the def, or a part of one.
    pub is_structural: bool,
    pub state: State,
    /// Whether a row has matched it again inside the arm at hand.
    pub is_rematched: bool,
    /// The constructors in whose arms that happened. In the default, the copy of such a row has no use for them.
    pub ruled_out: Vec<Label>,
}

#[derive(Clone)]
pub(super) enum State {
    /// The case tree has not bound it yet, so it can still split it.
    Open,
    Bound(Level),
    /// Matched: its names now stand for this constructor, around these locals.
    Split(CtorId, Range<LocalId>),
    Equal(Literal),
}

impl<'s> Scope<'s> {
    pub fn clear(&mut self) {
        self.locals.clear();
        self.forget_names(0);
        self.depth = Level(0);
    }

    pub fn lookup(&self, name: &str) -> Option<LocalId> {
        self.visible.get(name).copied()
    }

    pub fn add(&mut self, name: Span, state: State) -> LocalId {
        self.locals.push(Local {
            name,
            mark: None,
            is_structural: false,
            state,
            is_rematched: false,
            ruled_out: Vec::new(),
        });
        self.locals.len() - 1
    }

    pub fn name(&mut self, name: &'s str, local: LocalId) {
        if name != "_" {
            self.show(name, local);
        }
    }

    /// Like [`Scope::name`], but even `_` counts, as it does in a motive.
    pub fn show(&mut self, name: &'s str, local: LocalId) {
        self.names.push((name, self.visible.insert(name, local)));
    }

    fn forget_names(&mut self, kept: usize) {
        for (name, hidden) in self.names.drain(kept..).rev() {
            match hidden {
                Some(local) => self.visible.insert(name, local),
                None => self.visible.remove(name),
            };
        }
    }

    /// A variable that the enclosing term has just bound.
    pub fn bind(&mut self, name: Name<'s>) -> LocalId {
        let local = self.add(name.span, State::Bound(self.depth));
        self.depth = self.depth.plus(1);
        self.name(name.text, local);
        local
    }

    /// What a use of `local` at `span` means.
    pub fn term(&self, local: LocalId, span: Span) -> Term {
        let form = match &self.locals[local].state {
            State::Bound(level) => Form::Var(level.to_index(self.depth).expect("a named local is in scope")),
            State::Split(constructor, fields) => {
                Form::Constructor(*constructor, deep(|| fields.clone().map(|field| self.term(field, span)).collect()))
            }
            State::Equal(literal) => Form::Literal(literal.clone()),
            State::Open => unreachable!("every local is closed before an expression is translated"),
        };
        Term::new(span, form)
    }
}

impl<'s> Resolver<'_, 's> {
    /// Runs `inner`, and forgets the variables and names that it adds.
    pub(super) fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (locals, names, depth) = (self.scope.locals.len(), self.scope.names.len(), self.scope.depth);
        let result = inner(self);
        self.scope.locals.truncate(locals);
        self.scope.forget_names(names);
        self.scope.depth = depth;
        result
    }

    /// Runs `inner` under one more binder.
    pub(super) fn under<T>(&mut self, name: Name<'s>, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scoped(|this| {
            this.scope.bind(name);
            inner(this)
        })
    }

    /// Runs `inner` with `local` in another state.
    pub(super) fn assuming<T>(
        &mut self,
        local: LocalId,
        state: State,
        inner: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let before = std::mem::replace(&mut self.scope.locals[local].state, state);
        let result = inner(self);
        self.scope.locals[local].state = before;
        result
    }

    /// Emits a lambda for each of the `open` locals, around `inner`.
    pub(super) fn close(&mut self, open: &[LocalId], inner: impl FnOnce(&mut Self) -> Result<Term>) -> Result<Term> {
        let depth = self.scope.depth;
        for (position, &local) in open.iter().enumerate() {
            self.scope.locals[local].state = State::Bound(depth.plus(position as u32));
        }
        self.scope.depth = depth.plus(open.len() as u32);
        let body = inner(self)?;
        self.scope.depth = depth;
        Ok(open.iter().rfold(body, |body, &local| {
            let local = &mut self.scope.locals[local];
            local.state = State::Open;
            let quantity = if local.mark.is_some() { Quantity::Many } else { Quantity::Once };
            Term::new(local.mark.unwrap_or(local.name), Form::Lambda(Binder { name: local.name, quantity }, body))
        }))
    }
}
