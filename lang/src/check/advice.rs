//! What the declarations and the scope can add to an error: near-miss names, signatures, and where to mend.

use super::Checker;
use super::show::STEPS;
use crate::diagnostic::{Diagnostic, Problem};
use crate::eval::{Thunk, Value};
use crate::load::base_text;
use crate::source::Span;
use crate::term::{Form, Quantity, Term};
use crate::typed::DefId;

impl Checker<'_> {
    /// The scope is still as it was where the error arose.
    pub(super) fn advise(&mut self, error: Diagnostic) -> Diagnostic {
        let (book, span) = (self.book, error.span());
        let named = |name: &str| self.context.entries.iter().rfind(|entry| book.name(entry.binder) == name).cloned();
        match error.problem() {
            Problem::Undefined(_) | Problem::UnknownConstructor(_) => match self.cure_unknown(span) {
                Some(hint) => error.help(hint),
                None => error,
            },
            Problem::ErasedUse(name) if let Some(entry) = named(name) => match self.eval.force(&entry.ty) {
                Ok(Value::Quant) => {
                    let hint = format!("give it a type, as in `{name}: U32`");
                    error.related(entry.binder.name, "a parameter without a type is an erased quantity").help(hint)
                }
                _ => error.related(entry.binder.name, "it is erased here"),
            },
            Problem::UsedTwice { name, is_data: true, .. } if let Some(entry) = named(name) => {
                // A def that fills a law takes no marks: they go on the law's clauses.
                let is_filling = book.order.iter().any(|step| step.def == self.subject.def && !step.gives_type);
                let label = format!("write `+{name}` here");
                if is_filling || entry.binder.name.is_empty() { error } else { error.related(entry.binder.name, label) }
            }
            Problem::UsedEarly(name)
                if let Some(def) = book.defs.declared(name).filter(|&def| def != self.subject.def.0) =>
            {
                let step = book.order.iter().find(|step| step.def.0 == def && step.gives_body);
                error.related(step.map_or(Span::NOWHERE, |step| step.name), "move this def above its callers")
            }
            _ => error,
        }
    }

    fn cure_unknown(&self, span: Span) -> Option<String> {
        let written = self.book.sources.text(span);
        if !self.book.has_base && base_text(Some(written)).is_some() {
            return Some("it is in Base: start the file with `import Base`".into());
        }
        let variables: Vec<_> = self.context.entries.iter().map(|entry| self.book.name(entry.binder)).collect();
        match written.split_once('.') {
            Some((variable, _)) if variables.contains(&variable) => Some(format!(
                "a dot is only part of a name: pass `{variable}` to a function, or `match` on it to reach its fields"
            )),
            _ => self.book.near_miss(span, &variables),
        }
    }

    /// Adds the callee's signature to an error at one of its arguments. An argument of the wrong type is often one
    /// that stands in another's place, because the types that come first were left out.
    pub(super) fn in_call(&self, error: Diagnostic, def: DefId, call: &Term) -> Diagnostic {
        let (_, args) = call.spine();
        let is_about_type = matches!(
            error.problem(),
            Problem::Mismatch { .. }
                | Problem::DataWanted(_)
                | Problem::WrongForm { .. }
                | Problem::WrongLiteral { .. }
        );
        let Some(position) = args.iter().position(|arg| arg.span() == error.span()) else {
            let is_one_too_many =
                matches!(error.problem(), Problem::WrongType { .. }) && error.span().start == call.span().start;
            return if is_one_too_many { self.wrong_count(def, call).unwrap_or(error) } else { error };
        };
        let Some(signature) = self.book.signature(def).filter(|_| is_about_type && self.is_written(call)) else {
            return error;
        };
        let mut ty = self.book.def(def).function().map(|function| &function.ty);
        for _ in 0..position {
            ty = ty.and_then(|ty| if let Form::Pi(_, _, result) = ty.form() { Some(result) } else { None });
        }
        let wants_type =
            matches!(ty.map(Term::form), Some(Form::Pi(binder, ..)) if binder.quantity == Quantity::Erased);
        match self.wrong_count(def, call).filter(|_| wants_type) {
            Some(error) => error.help("types are arguments too, and none is inferred"),
            None => error.note(format!("the callee is `{signature}`")),
        }
    }

    /// `term` has the type `ty`, where `goal` is wanted. A function where none is expected is most likely a call that
    /// lacks arguments.
    pub(super) fn mismatch(&self, term: &Term, ty: &Thunk, goal: &Thunk) -> Diagnostic {
        let (expected, found) = self.show_apart(goal, ty);
        let mut eval = self.definitions.evaluator(self.subject.horizon);
        if let [Ok(Value::Kind(_)), Ok(Value::Kind(_))] = [ty, goal].map(|kind| eval.force(kind))
            && expected.written == "Data"
        {
            return Problem::DataWanted(self.show(&self.context.thunk(term))).at(term.span());
        }
        let [takes_more, should] = [ty, goal].map(|ty| matches!(eval.force(ty), Ok(Value::Pi(_))));
        if let Form::Global(def) = *term.spine().0.form()
            && takes_more
            && (!should || expected.written.starts_with("IO("))
            && let Some(error) = self.wrong_count(def, term)
        {
            return error;
        }
        let error = Problem::Mismatch { expected, found }.at(term.span());
        match self.as_lambda(term, ty, goal) {
            Some(lambda) => error.help(format!("a `+` on a parameter is part of a function's type; pass `({lambda})`")),
            None => error,
        }
    }

    /// A lambda that calls the function named by `term` and has the type `goal`, if only `+` marks set `ty` apart from it.
    fn as_lambda(&self, term: &Term, ty: &Thunk, goal: &Thunk) -> Option<String> {
        let (Form::Global(_) | Form::Var(_)) = term.form() else { return None };
        let function = self.book.sources.text(term.span());
        let mut eval = self.definitions.evaluator(self.subject.horizon).limited(STEPS);
        let (mut ty, mut goal, mut depth) = (ty.clone(), goal.clone(), self.context.depth());
        let mut names: Vec<String> = Vec::new();
        while let (Value::Pi(given), Value::Pi(wanted)) = (eval.force(&ty).ok()?, eval.force(&goal).ok()?)
            && !eval.fits(&ty, &goal, depth).ok()?
        {
            let marks = [given.binder.quantity, wanted.binder.quantity];
            if (marks[0] != marks[1] && marks.contains(&Quantity::Erased))
                || !eval.fits(&wanted.domain, &given.domain, depth).ok()?
            {
                return None;
            }
            let name = self.book.name(given.binder);
            let is_free = name != "_" && name != function && names.iter().all(|earlier| earlier != name);
            names.push(if is_free { name.to_owned() } else { format!("x{}", names.len()) });
            let variable = Thunk::variable(depth);
            (ty, goal, depth) = (given.result.apply(variable.clone()), wanted.result.apply(variable), depth.plus(1));
        }
        eval.fits(&ty, &goal, depth)
            .ok()?
            .then(|| format!("{} => {function}({})", names.join(" => "), names.join(", ")))
    }

    /// An error for a call that does not give each parameter one argument.
    fn wrong_count(&self, def: DefId, call: &Term) -> Option<Diagnostic> {
        let (head, args) = call.spine();
        let (wanted, given) = (self.book.parameters(def)?.0.len(), args.len());
        let name = self.book.sources.text(head.span()).to_owned();
        let error = Problem::Arity { name, noun: "parameter", wanted, given }.at(call.span());
        let error = error.note(format!("it is `{}`", self.book.signature(def)?));
        (wanted != given && self.is_written(call)).then_some(error)
    }

    /// Whether the program wrote `f(..)`, and not some notation that stands for it.
    fn is_written(&self, call: &Term) -> bool {
        let (head, whole) = (call.spine().0.span(), call.span());
        head.start == whole.start && head.end < whole.end
    }
}
