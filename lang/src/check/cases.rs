//! Lambdas and case functions, of which a def's case tree is made.

use std::rc::Rc;

use smallvec::SmallVec;

use super::context::Role;
use super::derivation::{Code, Local};
use super::descent::{Slot, SlotId};
use super::{Checker, Mode};
use crate::diagnostic::{Problem, Result};
use crate::eval::{Closure, Pi, Thunk, Value};
use crate::source::Span;
use crate::stack::deep;
use crate::term::{Binder, Cases, Form, Label, Quantity, Removed, Term};
use crate::typed::{CtorId, DefId, Site};

/// A position in a case tree. The default one is outside any.
#[derive(Clone, Default)]
pub(super) struct Tree {
    /// The slots that the tree has yet to bind or split, the next one last.
    pending: SmallVec<[SlotId; 8]>,
    /// Whether the tree splits a variable that is already in scope, whose pattern the leaves must be told.
    refines: bool,
}

impl Tree {
    pub fn new(slots: impl DoubleEndedIterator<Item = SlotId>, refines: bool) -> Self {
        Self { pending: slots.rev().collect(), refines }
    }

    /// The position after the next slot, which `fields` replace.
    fn advanced(&self, fields: std::ops::Range<SlotId>) -> Self {
        let mut next = self.clone();
        if next.pending.pop().is_some() {
            next.pending.extend(fields.rev());
        }
        next
    }
}

impl Checker<'_> {
    pub(super) fn tree(&mut self, term: &Term, goal: &Thunk, mode: Mode, tree: &Tree) -> Result<Code> {
        let span = term.span();
        deep(|| match term.form() {
            _ if tree.pending.is_empty() && tree.refines => self.refined(term, goal, mode),
            Form::Lambda(binder, body) => self.lambda(span, *binder, body, goal, mode, tree),
            Form::Cases(cases) => self.cases(span, cases, goal, mode, tree),
            _ => self.check(term, goal, mode),
        })
        .map_err(|error| error.or_at(span))
    }

    /// Records what the tree does with its next slot.
    fn fill(&mut self, tree: &Tree, quantity: Quantity, content: Slot) -> Option<SlotId> {
        let slot = *tree.pending.last()?;
        let columns = &mut self.context.columns;
        columns.slots[slot] = content;
        if let Some(erased) = columns.erased.get_mut(slot).filter(|_| !tree.refines) {
            *erased = quantity == Quantity::Erased;
        }
        Some(slot)
    }

    pub(super) fn lambda(
        &mut self,
        span: Span,
        binder: Binder,
        body: &Term,
        goal: &Thunk,
        mode: Mode,
        tree: &Tree,
    ) -> Result<Code> {
        let Value::Pi(pi) = self.eval.force(goal)? else { return Err(self.wrong_form(goal, "a function", span)) };
        let mut quantity = pi.binder.quantity;
        if (binder.quantity, quantity) == (Quantity::Many, Quantity::Once) {
            self.require_data(binder, &pi.domain, span)?;
            quantity = Quantity::Many;
        }
        let (binder, depth) = (Binder { quantity, ..binder }, self.context.depth());
        let slot = self.fill(tree, quantity, Slot::Bound(depth));
        let position = slot.filter(|&slot| !tree.refines && slot < self.context.columns.erased.len());
        let role = position.and_then(|slot| self.constant_for(slot)).map_or(Role::Variable, Role::Constant);
        let variable = Thunk::variable(depth);
        self.context.push(binder, pi.domain.clone(), variable.clone(), role, slot);
        self.observe(depth, binder.name);
        let body = self.tree(body, &pi.result.apply(variable), mode, &tree.advanced(0..0))?;
        self.context.truncate(depth);
        Ok(self.record(mode, || Code::Lambda(Local { binder, ty: pi.domain.clone(), position }, Box::new(body))))
    }

    pub(super) fn cases(&mut self, span: Span, cases: &Cases, goal: &Thunk, mode: Mode, tree: &Tree) -> Result<Code> {
        let Value::Pi(pi) = self.eval.force(goal)? else { return Err(self.wrong_form(goal, "a function", span)) };
        let Value::Data(datatype, params, removed) = self.eval.force(&pi.domain)? else {
            return Err(Problem::WrongType {
                wanted: "a datatype, so it cannot be matched",
                found: self.show(&pi.domain),
            }
            .at(span));
        };
        if mode == Mode::Live && pi.binder.quantity == Quantity::Erased {
            return Err(Problem::ErasedScrutinee.at(span));
        }
        self.parameters(datatype, &params)?;
        let mut removed = removed.list().to_vec();
        let (mut branches, mut arms) = (self.context.branches(), Vec::new());
        for (label, arm) in &cases.arms {
            if let Label::Constructor(constructor) = *label {
                self.belongs(constructor, &pi.domain, Some(datatype), &removed)?;
                removed.push(constructor);
            }
            let code = self.arm(label, arm, &pi, &params, mode, tree)?;
            arms.extend(self.records(mode).then(|| (label.clone(), code)));
            self.context.end_branch(&mut branches);
        }
        let is_covered = self.constructors(datatype).len() == removed.len();
        let default = match &cases.default {
            // Nothing reaches it, so it is not checked.
            Some(default) if is_covered && !matches!(default.form(), Form::Cases(_)) => None,
            Some(default) => {
                let rest = Thunk::known(Value::Data(datatype, params, Removed::new(removed)));
                Some(self.tree(default, &Thunk::pi(pi.binder, rest, pi.result.clone()), mode, tree)?)
            }
            None if is_covered || self.is_absurd()? => None,
            None => {
                let missing = self.constructors(datatype).iter().filter(|constructor| !removed.contains(constructor));
                let names = match cases.arms.first() {
                    Some((Label::Literal(_), _)) => vec!["the other values".to_owned()],
                    _ => missing.map(|&constructor| format!("`{}`", self.book.constructor(constructor).name)).collect(),
                };
                return Err(Problem::MissingCases(names).at(span));
            }
        };
        self.context.end_branch(&mut branches);
        self.context.join(branches);
        Ok(self.record(mode, || Code::Cases {
            ty: pi.domain.clone(),
            arms,
            default: default.map(Box::new),
            site: Site(span),
        }))
    }

    fn arm(
        &mut self,
        label: &Label,
        arm: &Term,
        pi: &Rc<Pi>,
        params: &[Thunk],
        mode: Mode,
        tree: &Tree,
    ) -> Result<Code> {
        let first = self.context.columns.slots.len();
        let (goal, fields, content) = match label {
            Label::Constructor(constructor) => {
                let declared = &self.book.constructor(*constructor).fields;
                let fields = self.context.columns.add(declared.len());
                (
                    Closure::arm_goal(pi, params, *constructor, declared),
                    fields.clone(),
                    Slot::Split(*constructor, fields),
                )
            }
            Label::Literal(literal) => {
                self.check(&Term::new(Span::NOWHERE, Form::Literal(literal.clone())), &pi.domain, Mode::Dead)?;
                (pi.result.apply(Thunk::known(Value::Literal(literal.clone()))), 0..0, Slot::Literal(literal.clone()))
            }
        };
        self.fill(tree, pi.binder.quantity, content);
        let code = self.tree(arm, &goal, mode, &tree.advanced(fields))?;
        self.fill(tree, pi.binder.quantity, Slot::Pending);
        self.context.columns.slots.truncate(first);
        Ok(code)
    }

    pub(super) fn constructors(&self, datatype: DefId) -> &[CtorId] {
        self.book.def(datatype).datatype().map_or(&[], |datatype| &datatype.constructors)
    }

    /// Whether a variable that exists at run time has a type with no values, so that this code is never reached.
    fn is_absurd(&mut self) -> Result<bool> {
        for position in (0..self.context.entries.len()).rev() {
            let entry = &self.context.entries[position];
            if entry.binder.quantity != Quantity::Erased
                && let Value::Data(datatype, _, removed) = self.eval.force(&entry.ty)?
                && self.constructors(datatype).len() == removed.list().len()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
