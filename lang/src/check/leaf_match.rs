//! A match inside a leaf: on a computed value, or on a variable that the case tree has already bound.
//!
//! A variable is replaced by its pattern in the goal and in the types of the scope, which is a substitution and needs
//! no further check. A computed value is abstracted from the goal, and that motive is checked again. Where neither can
//! be done within a bound, the arms have the goal as it is, which is always sound.

use super::cases::Tree;
use super::context::Role;
use super::derivation::Code;
use super::{Checker, Mode};
use crate::diagnostic::{Problem, Result};
use crate::eval::{Closure, Env, Style, Thunk};
use crate::source::Span;
use crate::term::{Binder, Form, Level, Quantity, Term};

const MOTIVE_STEPS: u64 = 1_000_000;
const REFINEMENT_STEPS: u64 = 100_000;

impl Checker<'_> {
    /// A scrutinee may also be a constructor, if its datatype has no parameters to guess.
    pub(super) fn infer_scrutinee(&mut self, scrutinee: &Term, mode: Mode) -> Result<(Thunk, Code)> {
        match self.constructor_type(scrutinee) {
            Some(ty) => self.check(scrutinee, &ty, mode).map(|code| (ty, code)),
            None => self.infer(scrutinee, mode),
        }
    }

    pub(super) fn constructor_type(&self, term: &Term) -> Option<Thunk> {
        let Form::Constructor(constructor, _) = *term.form() else { return None };
        let datatype = self.book.constructor(constructor).datatype?;
        (self.book.def(datatype).datatype()?.params == 0).then(|| Thunk::data(datatype))
    }

    pub(super) fn leaf_match(
        &mut self,
        span: Span,
        scrutinee: &Term,
        cases: &Term,
        goal: &Thunk,
        mode: Mode,
    ) -> Result<Code> {
        let (ty, value) = self.infer_scrutinee(scrutinee, mode)?;
        let quantity = match *scrutinee.form() {
            Form::Var(index) => self.context.entry(self.context.level(index)).binder.quantity.max(Quantity::Once),
            _ => Quantity::Once,
        };
        let binder = Binder { name: span.point(), quantity };
        let first = self.context.columns.slots.len();
        let (root, depth) = self.context.unaliased(scrutinee, self.context.depth());
        let cases = match *root.form() {
            Form::Var(index) => {
                let goal = Thunk::pi(binder, ty.clone(), Closure::Constant(goal.clone()));
                self.match_variable(index.to_level(depth), cases, &goal, mode)
            }
            _ => self.match_computed(binder, ty.clone(), scrutinee, cases, goal, mode),
        }?;
        self.context.columns.slots.truncate(first);
        Ok(self.record(mode, || Code::Match(Box::new(value), ty, Box::new(cases))))
    }

    fn match_variable(&mut self, variable: Level, cases: &Term, goal: &Thunk, mode: Mode) -> Result<Code> {
        let position = variable.0 as usize;
        let own = self.context.entries[position].slot;
        let slot = own.unwrap_or_else(|| self.context.columns.add(1).start);
        let before = self.context.columns.slots[slot].clone();
        self.context.entries[position].slot = Some(slot);
        let code = self.tree(cases, goal, mode, &Tree::new(slot..slot + 1, true))?;
        self.context.entries[position].slot = own;
        self.context.columns.slots[slot] = before;
        Ok(code)
    }

    fn match_computed(
        &mut self,
        binder: Binder,
        ty: Thunk,
        scrutinee: &Term,
        cases: &Term,
        goal: &Thunk,
        mode: Mode,
    ) -> Result<Code> {
        let (value, depth) = (self.context.thunk(scrutinee), self.context.depth());
        let motive = self.eval.attempt(MOTIVE_STEPS, |eval| eval.abstracted(goal, &value, depth)).flatten();
        let is_ill_typed = motive.as_ref().is_some_and(|motive| !self.is_motive(binder, &ty, motive));
        let result = match motive.filter(|_| !is_ill_typed) {
            Some(motive) => Closure::Term(motive, self.context.env.clone()),
            None => Closure::Constant(goal.clone()),
        };
        let scope = is_ill_typed.then(|| self.context.clone());
        let tree = Tree::new(self.context.columns.add(1), false);
        self.tree(cases, &Thunk::pi(binder, ty, result), mode, &tree).map_err(|error| match scope {
            Some(scope) => {
                self.context = scope;
                Problem::IllTypedMotive(self.show(goal))
                    .at(scrutinee.span())
                    .related(error.span(), "and as it stands, it is not met here")
            }
            None => error,
        })
    }

    fn is_motive(&mut self, binder: Binder, ty: &Thunk, motive: &Term) -> bool {
        let scope = self.context.clone();
        self.context.bind(Binder { quantity: Quantity::Erased, ..binder }, ty.clone());
        let is_type = self.check_type(motive).is_ok();
        self.context = scope;
        is_type
    }

    /// Checks a leaf of a match on a variable, with each matched variable standing for its pattern.
    pub(super) fn refined(&mut self, leaf: &Term, goal: &Thunk, mode: Mode) -> Result<Code> {
        let env = self.refined_env();
        let mut saved = Vec::new();
        for position in 0..self.context.entries.len() {
            let entry = &self.context.entries[position];
            if entry.is_closed {
                continue;
            }
            let ty = entry.ty.clone();
            match self.reevaluated(&ty, &env) {
                Some(refined) => {
                    saved.push((position, std::mem::replace(&mut self.context.entries[position].ty, refined)))
                }
                None => self.context.entries[position].is_closed = true,
            }
        }
        let goal = self.reevaluated(goal, &env).unwrap_or_else(|| goal.clone());
        let outer = std::mem::replace(&mut self.context.env, env);
        let code = self.check(leaf, &goal, mode)?;
        self.context.env = outer;
        for (position, ty) in saved {
            let entry = &mut self.context.entries[position];
            (entry.ty, entry.is_closed) = (ty, false);
        }
        Ok(code)
    }

    fn refined_env(&self) -> Env {
        let mut scopes = vec![Env::default()];
        for (level, entry) in (0..).map(Level).zip(&self.context.entries) {
            let value = match &entry.role {
                Role::Defined(value, scope) => Some(Thunk::written(value, &scopes[scope.0 as usize])),
                Role::Variable | Role::Constant(_) => entry.slot.and_then(|slot| self.context.columns.value(slot)),
            };
            scopes.push(scopes[level.0 as usize].clone().with(value.unwrap_or_else(|| Thunk::variable(level))));
        }
        scopes.pop().unwrap_or_default()
    }

    /// `ty` with its variables taken from `env`. `None` if it has none, or is too large to write out.
    fn reevaluated(&mut self, ty: &Thunk, env: &Env) -> Option<Thunk> {
        let depth = self.context.depth();
        let term = self.eval.attempt(REFINEMENT_STEPS, |eval| eval.quote(ty, Style::Written, depth))?;
        term.first_free_variable(|_| true).map(|_| Thunk::written(&term, env))
    }
}
