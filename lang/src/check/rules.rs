//! The forms that are checked against a goal, apart from functions and matches.

use std::rc::Rc;

use super::cases::Tree;
use super::context::Role;
use super::derivation::{Code, Local};
use super::{Checker, Mode};
use crate::diagnostic::{Diagnostic, Problem, Result};
use crate::eval::{Env, Thunk, Value};
use crate::limits::Limit;
use crate::source::Span;
use crate::stack::deep;
use crate::term::{Binder, Form, Index, Literal, Quantity, Removed, Term};
use crate::typed::{CtorId, DefId, Site};

impl Checker<'_> {
    pub(super) fn check(&mut self, term: &Term, goal: &Thunk, mode: Mode) -> Result<Code> {
        deep(|| self.check_form(term, goal, mode)).map_err(|error| error.or_at(term.span()))
    }

    fn check_form(&mut self, term: &Term, goal: &Thunk, mode: Mode) -> Result<Code> {
        let span = term.span();
        match term.form() {
            Form::Lambda(binder, body) => self.lambda(span, *binder, body, goal, mode, &Tree::default()),
            Form::Cases(cases) => self.cases(span, cases, goal, mode, &Tree::default()),
            Form::Match { scrutinee, cases, .. } => self.leaf_match(span, scrutinee, cases, goal, mode),
            Form::Constructor(constructor, fields) => self.constructor(span, *constructor, fields, goal, mode),
            Form::Literal(literal) => self.literal(span, literal, goal, mode),
            Form::Let(bindings, body) => self.let_(bindings, body, goal, mode),
            Form::Refl => self.reflexivity(span, goal),
            Form::Rewrite { evidence, motive, body } => self.rewrite(span, evidence, motive, body, goal, mode),
            Form::Hole if self.book.todos.binary_search(&span).is_ok() => Ok(Code::Erased),
            Form::Hole => Err(self.hole(span, goal)),
            Form::Overloaded(overloaded) => {
                self.resolve(term, overloaded, Some(goal))?;
                self.check_form(term, goal, mode)
            }
            _ => {
                let (ty, code) = self.infer(term, mode)?;
                if self.eval.fits(&ty, goal, self.context.depth())? {
                    return Ok(code);
                }
                Err(self.mismatch(term, &ty, goal))
            }
        }
    }

    pub(super) fn wrong_form(&self, goal: &Thunk, found: impl Into<String>, span: Span) -> Diagnostic {
        Problem::WrongForm { expected: self.show(goal), found: found.into() }.at(span)
    }

    /// Fails unless `constructor` builds `ty`, which is `datatype` less the `removed` constructors.
    pub(super) fn belongs(
        &self,
        constructor: CtorId,
        ty: &Thunk,
        datatype: Option<DefId>,
        removed: &[CtorId],
    ) -> Result<()> {
        let name = &self.book.constructor(constructor).name;
        match self.book.constructor(constructor).datatype {
            None => Err(Problem::UnknownConstructor(name.to_string()).at(Span::NOWHERE)),
            Some(own) if Some(own) != datatype => Err(self.wrong_form(
                ty,
                format!("`{name}`, a constructor of `{}`", self.book.def(own).name),
                Span::NOWHERE,
            )),
            Some(_) if removed.contains(&constructor) => {
                Err(self.wrong_form(ty, format!("`{name}`, which an earlier case has taken"), Span::NOWHERE))
            }
            Some(_) => Ok(()),
        }
    }

    /// A last field that is a constructor too is checked in a loop, so that a long list takes no stack.
    fn constructor(&mut self, span: Span, id: CtorId, args: &[Term], goal: &Thunk, mode: Mode) -> Result<Code> {
        let (mut next, mut outer) = (Some((span, id, args, goal.clone())), Vec::new());
        while let Some((span, id, args, goal)) = next.take() {
            let mut link = || -> Result<_> {
                let (mut env, is_record) = self.fields_scope(span, id, args.len(), &goal)?;
                let mut codes = Vec::with_capacity(if self.records(mode) { args.len() } else { 0 });
                for (position, (field, arg)) in self.book.constructor(id).fields.iter().zip(args).enumerate() {
                    let (passed, ty) = (mode.passing(field.binder.quantity), Thunk::written(&field.ty, &env));
                    match arg.form() {
                        Form::Constructor(id, fields) if position + 1 == args.len() && passed == mode => {
                            next = Some((arg.span(), *id, &fields[..], ty));
                        }
                        _ => {
                            let code = self.check(arg, &ty, passed)?;
                            codes.extend(self.records(passed).then_some(code));
                        }
                    }
                    if position + 1 < args.len() {
                        env = env.with(self.context.thunk(arg));
                    }
                }
                Ok(self.records(mode).then(|| (id, codes, is_record.then(|| goal.clone()), Site(span))))
            };
            outer.extend(link().map_err(|error| error.or_at(span))?);
        }
        let nest = |inner: Option<Code>, (id, mut codes, ty, site): (_, Vec<_>, _, _)| {
            codes.extend(inner);
            Some(Code::Construct(id, codes, ty, site))
        };
        Ok(outer.into_iter().rfold(None, nest).unwrap_or(Code::Erased))
    }

    /// The scope of the fields of a constructor that is given so many, and whether its datatype has no other.
    fn fields_scope(&mut self, span: Span, id: CtorId, given: usize, goal: &Thunk) -> Result<(Env, bool)> {
        let (datatype, env, removed) = match self.eval.force(goal)? {
            Value::Data(datatype, params, removed) => (Some(datatype), self.parameters(datatype, &params)?, removed),
            _ => (None, Env::default(), Removed::default()),
        };
        self.belongs(id, goal, datatype, removed.list())?;
        let constructor = self.book.constructor(id);
        if given != constructor.fields.len() {
            let (name, wanted) = (constructor.name.to_string(), constructor.fields.len());
            return Err(Problem::Arity { name, noun: "field", wanted, given }.at(span));
        }
        Ok((env, datatype.is_some_and(|datatype| self.constructors(datatype).len() == 1)))
    }

    /// The scope of a datatype's fields. A type from a declaration that is not checked yet may have any arguments.
    pub(super) fn parameters(&self, datatype: DefId, args: &[Thunk]) -> Result<Env> {
        match self.book.def(datatype).datatype() {
            Some(declared) if declared.params as usize == args.len() => Ok(Env::of(args)),
            _ => Err(Problem::Unchecked.at(Span::NOWHERE)),
        }
    }

    /// Only Base's own type is known to hold a literal. Against any other, it is the constructors that it stands for.
    fn literal(&mut self, span: Span, literal: &Literal, goal: &Thunk, mode: Mode) -> Result<Code> {
        let own = self.literal_type(literal);
        match (self.eval.force(goal)?, own) {
            (Value::Data(datatype, _, removed), Some(own))
                if datatype == own && self.book.has_base && removed.list().is_empty() =>
            {
                return Ok(Code::Literal(literal.clone()));
            }
            (Value::Data(datatype, ..), Some(own)) if datatype == own => {}
            (_, Some(own)) if self.book.has_base => {
                let found = self.book.def(own).name.to_string();
                return Err(Problem::WrongLiteral { expected: self.show(goal), found }.at(span));
            }
            _ => {}
        }
        self.eval.spend()?;
        if self.opened_literals == self.book.limits.most(Limit::Nesting) {
            return Err(self.book.limits.exceeded(Limit::Nesting).at(span));
        }
        let (constructor, parts) = literal.open(&self.book.known);
        let parts: Vec<_> = parts.into_iter().map(|part| Term::new(span, Form::Literal(part))).collect();
        self.opened_literals += 1;
        let code = self.constructor(span, constructor, &parts, goal, mode);
        self.opened_literals -= 1;
        code
    }

    fn let_(&mut self, bindings: &[(Binder, Term)], body: &Term, goal: &Thunk, mode: Mode) -> Result<Code> {
        let mut locals = Vec::with_capacity(bindings.len());
        for &(binder, ref value) in bindings {
            let mode = mode.passing(binder.quantity);
            let (ty, code) =
                if binder.name.is_empty() { self.infer_scrutinee(value, mode) } else { self.infer(value, mode) }?;
            if binder.quantity == Quantity::Many {
                self.require_data(binder, &ty, binder.name)?;
            }
            locals.push((Local { binder, ty, position: None }, code));
        }
        let (depth, env) = (self.context.depth(), self.context.env.clone());
        for ((Local { binder, ty, .. }, _), (_, value)) in locals.iter().zip(bindings) {
            self.context.push(
                *binder,
                ty.clone(),
                Thunk::written(value, &env),
                Role::Defined(value.clone(), depth),
                None,
            );
            self.observe(self.context.level(Index(0)), binder.name);
        }
        let body = self.check(body, goal, mode)?;
        self.context.truncate(depth);
        let site = bindings.first().map(|(_, value)| Site(value.span())).unwrap_or_default();
        Ok(self.record(mode, || Code::Let(locals, Box::new(body), site)))
    }

    fn reflexivity(&mut self, span: Span, goal: &Thunk) -> Result<Code> {
        let Value::Equal(equation) = self.eval.force(goal)? else { return Err(self.wrong_form(goal, "`{==}`", span)) };
        let [left, right, _] = &*equation;
        if self.eval.same(left, right, self.context.depth())? {
            return Ok(Code::Erased);
        }
        let (left, right) = self.show_apart(left, right);
        Err(Problem::Unequal { left, right }.at(span))
    }

    /// The goal has the equation's right side where the motive has `_`, and the body proves it with the left side there.
    fn rewrite(
        &mut self,
        span: Span,
        evidence: &Term,
        motive: &Term,
        body: &Term,
        goal: &Thunk,
        mode: Mode,
    ) -> Result<Code> {
        let (proved, _) = self.infer(evidence, mode)?;
        let Value::Equal(equation) = self.eval.force(&proved)? else {
            return Err(Problem::WrongType { wanted: "an equation", found: self.show(&proved) }.at(evidence.span()));
        };
        let [left, right, ty] = (*equation).clone();
        let Form::Lambda(side, inner) = motive.form() else { return Err(Problem::Unchecked.at(span)) };
        let Form::Lambda(proof, motive) = inner.form() else { return Err(Problem::Unchecked.at(span)) };

        let depth = self.context.depth();
        let side = self.context.bind(*side, ty.clone());
        self.context.bind(*proof, Thunk::known(Value::Equal(Rc::new([left.clone(), side, ty]))));
        self.check_type(motive)?;
        self.context.truncate(depth);

        let at = |side, proof| Thunk::written(motive, &self.context.env.clone().with(side).with(proof));
        let (before, after) = (at(right, self.context.thunk(evidence)), at(left, Thunk::known(Value::Refl)));
        if !self.eval.fits(&before, goal, depth)? {
            let (motive, goal) = self.show_apart(&before, goal);
            return Err(Problem::MotiveMissesGoal { motive, goal }.at(span));
        }
        self.check(body, &after, mode)
    }
}
