//! The variables in scope, and how they have been used.

use super::descent::{Columns, SlotId};
use crate::eval::{Env, Thunk};
use crate::source::Span;
use crate::term::{Binder, Form, Index, Level, Term};
use crate::typed::DefId;

#[derive(Clone, Default)]
pub(super) struct Context {
    pub entries: Vec<Entry>,
    pub env: Env,
    pub columns: Columns,
    /// The variables that have been used, in order, so that an arm can undo its uses at a cost proportional to them.
    trail: Vec<Level>,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub binder: Binder,
    pub ty: Thunk,
    pub role: Role,
    /// Its place in the case tree, if a match has bound or split it.
    pub slot: Option<SlotId>,
    /// Whether its type is known to mention no variable.
    pub is_closed: bool,
    first_use: Option<Span>,
}

#[derive(Clone)]
pub(super) enum Role {
    Variable,
    /// Bound by a let to this term, in a scope of this size.
    Defined(Term, Level),
    /// A `~` parameter in its template's text, and the constant that stands for it.
    Constant(DefId),
}

/// The arms of a match. Only one of them runs, so each may use what another has.
pub(super) struct Branches {
    mark: usize,
    uses: Vec<(Level, Span)>,
}

impl Context {
    pub fn depth(&self) -> Level {
        Level(self.entries.len() as u32)
    }

    pub fn entry(&self, level: Level) -> &Entry {
        &self.entries[level.0 as usize]
    }

    pub fn level(&self, index: Index) -> Level {
        index.to_level(self.depth())
    }

    pub fn thunk(&self, term: &Term) -> Thunk {
        Thunk::written(term, &self.env)
    }

    pub fn push(&mut self, binder: Binder, ty: Thunk, value: Thunk, role: Role, slot: Option<SlotId>) {
        self.env = std::mem::take(&mut self.env).with(value);
        self.entries.push(Entry { binder, ty, role, slot, is_closed: false, first_use: None });
    }

    /// Adds a plain variable, and gives its value.
    pub fn bind(&mut self, binder: Binder, ty: Thunk) -> Thunk {
        let variable = Thunk::variable(self.depth());
        self.push(binder, ty, variable.clone(), Role::Variable, None);
        variable
    }

    pub fn truncate(&mut self, depth: Level) {
        while self.depth() > depth {
            self.entries.pop();
            self.env = self.env.outer();
        }
    }

    /// Follows let-bound names and drops annotations, without evaluating. `term` is in a scope of size `depth`.
    pub fn unaliased<'a>(&'a self, mut term: &'a Term, mut depth: Level) -> (&'a Term, Level) {
        loop {
            match term.form() {
                Form::Annotated(inner, _) => term = inner,
                Form::Var(index) if let Role::Defined(value, scope) = &self.entry(index.to_level(depth)).role => {
                    (term, depth) = (value, *scope);
                }
                _ => return (term, depth),
            }
        }
    }

    /// Counts a use of a single-use variable. Gives the earlier use if there was one.
    pub fn consume(&mut self, level: Level, span: Span) -> Option<Span> {
        self.trail.push(level);
        self.entries[level.0 as usize].first_use.replace(span)
    }

    pub fn branches(&self) -> Branches {
        Branches { mark: self.trail.len(), uses: Vec::new() }
    }

    /// Sets aside the uses of the arm that has just been checked.
    pub fn end_branch(&mut self, branches: &mut Branches) {
        for level in self.trail.drain(branches.mark..) {
            let span = self.entries.get_mut(level.0 as usize).and_then(|entry| entry.first_use.take());
            branches.uses.extend(span.map(|span| (level, span)));
        }
    }

    /// Counts once whatever any arm has used.
    pub fn join(&mut self, branches: Branches) {
        for (level, span) in branches.uses {
            if self.entry(level).first_use.is_none() {
                self.consume(level, span);
            }
        }
    }
}
