//! The forms whose type follows from their text.

use super::context::Role;
use super::derivation::{Argument, Code};
use super::{Checker, Mode};
use crate::diagnostic::{Problem, Result};
use crate::eval::{Env, Thunk, Value};
use crate::source::Span;
use crate::stack::deep;
use crate::term::{DefKind, Form, Function, Implementation, Level, Literal, Quantity, Term};
use crate::typed::{DefId, Site};

/// What to call a term that has a type only by being checked against one. `None` for a term that infers.
pub(super) fn needs_goal(term: &Term) -> Option<&'static str> {
    Some(match term.form() {
        Form::Lambda(..) => "a lambda",
        Form::Cases(_) | Form::Match { .. } => "a match",
        Form::Constructor(..) | Form::Literal(Literal::Word { .. } | Literal::Bit(_)) => "a constructor",
        Form::Let(..) => "a block of statements",
        Form::Refl => "`{==}`",
        Form::Rewrite { .. } => "a rewrite",
        Form::Hole => "a hole",
        _ => return None,
    })
}

impl Checker<'_> {
    pub(super) fn infer(&mut self, term: &Term, mode: Mode) -> Result<(Thunk, Code)> {
        deep(|| self.infer_form(term, mode)).map_err(|error| error.or_at(term.span()))
    }

    fn infer_form(&mut self, term: &Term, mode: Mode) -> Result<(Thunk, Code)> {
        let quant = || Thunk::known(Value::Quant);
        let ty = match term.form() {
            Form::Var(index) => return self.variable(self.context.level(*index), term.span(), mode),
            Form::Global(_) | Form::Apply(..) => return self.application(term, mode),
            Form::Annotated(value, ty) => {
                self.check_type(ty)?;
                let ty = self.context.thunk(ty);
                return self.check(value, &ty, mode).map(|code| (ty, code));
            }
            Form::Literal(literal) if let Some(datatype) = self.literal_type(literal) => {
                self.infer(&Term::call(term.span(), datatype, []), Mode::Dead)?;
                let ty = Thunk::data(datatype);
                return self.check(term, &ty, mode).map(|code| (ty, code));
            }
            Form::Overloaded(overloaded) => {
                self.resolve(term, overloaded, None)?;
                return self.infer_form(term, mode);
            }
            Form::Quant => Thunk::kind(Quantity::Once),
            Form::Quantity(_) => quant(),
            Form::Kind(quantity) => {
                self.check(quantity, &quant(), Mode::Dead)?;
                Thunk::kind(Quantity::Once)
            }
            Form::Meet(a, b) => {
                self.check(a, &quant(), mode)?;
                self.check(b, &quant(), mode)?;
                quant()
            }
            Form::Pi(binder, domain, result) => {
                let depth = self.context.depth();
                self.declare(*binder, domain)?;
                self.check_type(result)?;
                self.context.truncate(depth);
                Thunk::kind(Quantity::Once)
            }
            Form::Data(datatype, args, _) => self.datatype(*datatype, args, term.span(), mode)?,
            Form::Equal([left, right, ty]) => {
                self.check_type(ty)?;
                let ty = self.context.thunk(ty);
                self.check(left, &ty, Mode::Dead)?;
                self.check(right, &ty, Mode::Dead)?;
                Thunk::kind(Quantity::Many)
            }
            _ => return Err(Problem::CannotInfer(needs_goal(term).unwrap_or("this")).at(term.span())),
        };
        Ok((ty, Code::Erased))
    }

    pub(super) fn literal_type(&self, literal: &Literal) -> Option<DefId> {
        match literal {
            Literal::Number(number, _) => Some(self.book.known.number_type(*number)),
            Literal::String(_) => Some(self.book.known.string),
            Literal::Word { .. } | Literal::Bit(_) => None,
        }
    }

    fn variable(&mut self, level: Level, span: Span, mode: Mode) -> Result<(Thunk, Code)> {
        self.observe(level, span);
        let entry = self.context.entry(level);
        let (binder, ty) = (entry.binder, entry.ty.clone());
        if mode == Mode::Live && !matches!(entry.role, Role::Constant(_)) {
            match binder.quantity {
                Quantity::Erased => return Err(Problem::ErasedUse(self.book.name(binder).into()).at(span)),
                Quantity::Once if let Some(first) = self.context.consume(level, span) => {
                    return Err(self.used_twice(binder, &ty, first, span));
                }
                Quantity::Once | Quantity::Many => {}
            }
        }
        Ok((ty, Code::Var(level)))
    }

    /// The declared type of a name. That of a datatype is a function of its parameters.
    pub(super) fn type_of(&mut self, def: DefId) -> Result<Thunk> {
        self.look_ahead(def);
        let closed = |ty| Thunk::written(ty, &Env::default());
        match &self.book.def(def).kind {
            DefKind::Datatype(datatype) => Ok(closed(&datatype.ty)),
            DefKind::Function(function) => Ok(closed(&function.ty)),
            DefKind::Constant { template, position } => {
                let earlier = (def.0 - position..def.0).map(|constant| Term::call(Span::NOWHERE, DefId(constant), []));
                let earlier: Vec<_> = earlier.map(|constant| Thunk::written(&constant, &Env::default())).collect();
                let ty = self.type_of(*template)?;
                match self.after(ty, &earlier)?.map(|rest| self.eval.force(&rest)).transpose()? {
                    Some(Value::Pi(pi)) => Ok(pi.domain.clone()),
                    _ => Err(Problem::Unchecked.at(Span::NOWHERE)),
                }
            }
            DefKind::Undeclared => Err(Problem::Undefined(self.book.def(def).name.to_string()).at(Span::NOWHERE)),
        }
    }

    /// The type of a function of type `ty` at `args`, which are not checked.
    pub(super) fn after(&mut self, mut ty: Thunk, args: &[Thunk]) -> Result<Option<Thunk>> {
        for arg in args {
            let Value::Pi(pi) = self.eval.force(&ty)? else { return Ok(None) };
            ty = pi.result.apply(arg.clone());
        }
        Ok(Some(ty))
    }

    fn datatype(&mut self, def: DefId, args: &[Term], span: Span, mode: Mode) -> Result<Thunk> {
        let (ty, name) = (self.type_of(def)?, || self.book.def(def).name.to_string());
        match self.book.def(def).datatype().map(|datatype| datatype.params as usize) {
            None => Err(Problem::NotDatatype(name()).at(span)),
            Some(wanted) if wanted != args.len() => {
                Err(Problem::Arity { name: name(), noun: "parameter", wanted, given: args.len() }.at(span))
            }
            Some(_) => Ok(self.arguments(ty, args, span, mode)?.0),
        }
    }

    fn application(&mut self, term: &Term, mode: Mode) -> Result<(Thunk, Code)> {
        let (head, args) = term.spine();
        let Form::Global(def) = *head.form() else {
            let (ty, function) = self.infer(head, mode)?;
            let (ty, args) = self.arguments(ty, args, term.span(), mode)?;
            return Ok((ty, self.record(mode, || Code::Apply(Box::new(function), args))));
        };
        let declared = self.type_of(def).map_err(|error| error.or_at(head.span()))?;
        let entry = self.book.def(def);
        if entry.datatype().is_some_and(|datatype| datatype.params > 0) {
            return Err(Problem::BareDatatype(entry.name.to_string()).at(head.span()));
        }
        let applied = self.arguments(declared.clone(), args, term.span(), mode);
        let (ty, mut codes) = applied.map_err(|error| self.in_call(error, def, term))?;
        let Some(function) = entry.function().filter(|_| mode == Mode::Live) else { return Ok((ty, Code::Erased)) };
        if function.templates() == 0 {
            self.live_call(def, function, args, term.span())?;
            return Ok((ty, self.record(mode, || Code::Call(def, declared, codes, Site(term.span())))));
        }
        let instance = self.template_call(def, function, args, term.span())?;
        let code = self.record(mode, || {
            let rest = codes.split_off(function.templates());
            Code::Call(instance, codes.pop().map_or(declared, |last| last.result), rest, Site(term.span()))
        });
        Ok((ty, code))
    }

    fn arguments(&mut self, mut ty: Thunk, args: &[Term], span: Span, mode: Mode) -> Result<(Thunk, Vec<Argument>)> {
        let mut codes = Vec::new();
        for (position, arg) in args.iter().enumerate() {
            let Value::Pi(pi) = self.eval.force(&ty)? else {
                let error = Problem::WrongType { wanted: "a function type", found: self.show(&ty) };
                let applied = if position == 0 { span.point() } else { span.to(args[position - 1].span()) };
                return Err(error.at(applied).related(arg.span(), "so this argument is one too many"));
            };
            let passed = mode.passing(pi.binder.quantity);
            let code = self.check(arg, &pi.domain, passed)?;
            let value = self.context.thunk(arg);
            ty = pi.result.apply(value.clone());
            if self.records(mode) {
                codes.push(Argument { code: (passed == Mode::Live).then_some(code), value, result: ty.clone() });
            }
        }
        Ok((ty, codes))
    }

    /// Running code may call what has been checked, what is trusted, and its own def on smaller arguments.
    fn live_call(&mut self, def: DefId, function: &Function, args: &[Term], span: Span) -> Result<()> {
        if def == self.subject.def {
            return self.descends(args, span);
        }
        if self.book.def(def).in_base {
            return self.judge_halves(def, args, span);
        }
        let is_ready = function.body_before(self.subject.horizon).is_some()
            || matches!(function.implementation, Implementation::Foreign);
        if is_ready || self.subject.is_unsafe { Ok(()) } else { Err(self.not_ready(def, function).at(span)) }
    }

    pub(super) fn not_ready(&self, def: DefId, function: &Function) -> Problem {
        let name = self.book.def(def).name.to_string();
        if function.body().is_some() { Problem::UsedEarly(name) } else { Problem::OpenLawUsed(name) }
    }
}
