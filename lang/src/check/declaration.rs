//! Whole declarations, in the order of the book.

use super::cases::Tree;
use super::derivation::Code;
use super::halves::is_claim;
use super::recovery::{Recovery, STEPS_AFTER_ERROR, unknown_names};
use super::{Checker, Instances, Mode, Subject};
use crate::diagnostic::{Problem, Result};
use crate::eval::{Definitions, Env, Thunk, Value};
use crate::source::Span;
use crate::term::{Book, Datatype, DefKind, Field, Form, Function, Implementation, Quantity, Step, Term};
use crate::typed::DefId;

/// What is taken on trust.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trust {
    /// Base is the same in every run, and a test checks it. Only what needs a meaning from the checker is checked again.
    Base,
    Nothing,
}

/// Gives each use of `Array.halves` that taints, with the def that makes it.
pub(crate) fn check_program(
    definitions: &Definitions,
    instances: &mut Instances,
    trust: Trust,
) -> Result<Vec<(DefId, Span)>> {
    let book = &definitions.book;
    let (mut bad_halves, mut recovery) = (Vec::new(), Recovery::default());
    let with_notation = (0..).zip(&book.order).filter(|(_, step)| step.gives_type && step.is_overloaded);
    instances.unresolved = with_notation.map(|(position, step)| (step.def, position)).collect();
    for (position, step) in (0..).zip(&book.order) {
        instances.unresolved.remove(&step.def);
        let is_trusted = trust == Trust::Base && book.def(step.def).in_base && !step.is_overloaded;
        if is_trusted || recovery.skips(book, step.def) {
            continue;
        }
        let mut checker = Checker::new(definitions, instances, subject(book, step.def, position));
        if recovery.has_errors() {
            checker.eval = checker.eval.limited(STEPS_AFTER_ERROR);
        }
        let Err(error) = checker.step(step) else {
            bad_halves.extend(checker.bad_halves.into_iter().map(|span| (step.def, span)));
            continue;
        };
        // Callers need only the type of a def, but they check the body of a template again.
        if !checker.has_type || checker.subject.is_generic {
            recovery.mark_broken(step.def);
        }
        recovery.report(error.or_at(book.def(step.def).span), |error| checker.advise(error));
        // Without Base, nearly every name is unknown.
        if !book.has_base || recovery.has_enough() {
            break;
        }
        for error in unknown_names(book, step.def) {
            recovery.report(error, |error| checker.advise(error));
        }
        instances.abandon();
    }
    recovery.finish().map(|()| bad_halves)
}

/// Checks a body once more, as things stood the first time, to record its derivation. `None` if it has no body.
pub(crate) fn derive(definitions: &Definitions, instances: &mut Instances, def: DefId) -> Result<Option<Code>> {
    let book = &definitions.book;
    let (ty, body, arity, subject) = match instances.get(book, def) {
        Some((_, instance)) => (instance.ty.clone(), instance.body.clone(), instance.arity, instance.subject),
        None => match book.def(def).function() {
            Some(Function { ty, arity, implementation: Implementation::Body { term, position }, .. }) => {
                (ty.clone(), term.clone(), *arity, subject(book, def, *position))
            }
            _ => return Ok(None),
        },
    };
    let mut checker = Checker::new(definitions, instances, subject);
    checker.derives = true;
    checker.eval = checker.eval.holding_any_number_of_terms();
    checker.check_body(&ty, &body, arity).map(Some)
}

pub(super) fn subject(book: &Book, def: DefId, horizon: u32) -> Subject {
    let function = book.def(def).function();
    let (is_unsafe, is_generic) =
        function.map_or((false, false), |function| (function.is_unsafe, function.templates() > 0));
    let is_claim = is_generic && is_claim(book, def, horizon);
    Subject { def, instance: None, is_unsafe, horizon, is_generic, is_claim }
}

impl Checker<'_> {
    pub(super) fn step(&mut self, step: &Step) -> Result<()> {
        match &self.book.def(step.def).kind {
            DefKind::Datatype(datatype) => self.check_datatype(datatype),
            DefKind::Function(function) => {
                if step.gives_type {
                    self.check_type(&function.ty)?;
                }
                self.has_type = true;
                if step.gives_body { self.check_implementation(function) } else { Ok(()) }
            }
            DefKind::Constant { .. } | DefKind::Undeclared => Ok(()),
        }
    }

    /// Gives meanings to the notation in the type of a declaration that is used before it is checked. Any error waits
    /// for its own turn.
    pub(super) fn look_ahead(&mut self, def: DefId) {
        if let Some(position) = self.instances.unresolved.remove(&def) {
            let step = Step { gives_body: false, ..self.book.order[position as usize] };
            let _ = Checker::new(self.definitions, self.instances, subject(self.book, def, position)).step(&step);
        }
    }

    fn check_implementation(&mut self, function: &Function) -> Result<()> {
        let Some(body) = function.body() else { return self.check_foreign(&function.ty) };
        self.check_body(&function.ty, body, function.arity)?;
        self.subject.horizon += 1;
        for (span, args) in std::mem::take(&mut self.deferred) {
            self.instance(self.subject.def, function, args, span)?;
        }
        Ok(())
    }

    /// Literal patterns are first checked with one default for all other values. That arm may rely on knowing more,
    /// as it does in the tree of bits that they stand for, so the tree is tried before the body is refused.
    pub(super) fn check_body(&mut self, ty: &Term, body: &Term, arity: u32) -> Result<Code> {
        let active = self.instances.active();
        self.case_tree(ty, body, arity).or_else(|error| {
            let is_own_error = self.instances.active() == active;
            let spelled_out = is_own_error.then(|| body.with_literal_patterns_opened(&self.book.known));
            let Some(spelled_out) = spelled_out.flatten() else { return Err(error) };
            self.bad_halves.clear();
            self.deferred.clear();
            self.case_tree(ty, &spelled_out, arity).map_err(|_| error)
        })
    }

    fn case_tree(&mut self, ty: &Term, body: &Term, arity: u32) -> Result<Code> {
        self.context = Default::default();
        self.context.columns.erased = vec![true; arity as usize];
        let tree = Tree::new(self.context.columns.add(arity as usize), false);
        self.tree(body, &Thunk::written(ty, &Env::default()), Mode::Live, &tree)
    }

    fn check_foreign(&self, mut ty: &Term) -> Result<()> {
        while let Form::Pi(_, _, result) = ty.form() {
            ty = result;
        }
        match *ty.spine().0.form() {
            Form::Global(def) if self.book.base_def("IO") == Some(def) => Ok(()),
            _ => Err(Problem::ForeignWithoutIo.at(ty.span())),
        }
    }

    fn check_datatype(&mut self, datatype: &Datatype) -> Result<()> {
        let mut kind = &datatype.ty;
        while let Form::Pi(binder, ty, rest) = kind.form()
            && self.context.depth().0 < datatype.params
        {
            self.declare(*binder, ty)?;
            kind = rest;
        }
        self.check_type(kind)?;
        let declared = self.context.thunk(kind);
        let Value::Kind(quantity) = self.eval.force(&declared)? else {
            return Err(Problem::Malformed("a datatype is `Type`, `Data` or `Kind(..)`").at(kind.span()));
        };
        let depth = self.context.depth();
        for &constructor in &datatype.constructors {
            for Field { binder, ty } in self.book.constructor(constructor).fields.iter() {
                if binder.quantity != Quantity::Once {
                    self.declare(*binder, ty)?;
                } else if self.has_kind(ty, &quantity)? {
                    self.context.bind(*binder, self.context.thunk(ty));
                } else {
                    let (name, ty) = (self.book.name(*binder).into(), self.show(&self.context.thunk(ty)));
                    return Err(Problem::FieldKind { name, ty, kind: self.show(&declared) }.at(binder.name));
                }
            }
            self.context.truncate(depth);
        }
        Ok(())
    }
}
