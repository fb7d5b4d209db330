//! Values back to terms.

use super::{Env, Evaluator, Halt, Head, Result, Stuck, Thunk, Value};
use crate::source::Span;
use crate::term::{Form, Level, Substitution, Term};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// Evaluates nothing, and keeps the program's own text wherever a thunk still has it.
    Written,
    /// Evaluates everywhere, under binders too.
    Normal,
    /// The same, but a part keeps its text where it would compute to one of Base's hidden names.
    Public,
}

impl Evaluator<'_> {
    pub fn quote(&mut self, thunk: &Thunk, style: Style, depth: Level) -> Result<Term> {
        Quoter { eval: self, style, target: None, found: 0, in_arms: false, shows_hidden: false }.thunk(thunk, depth)
    }

    /// The normal form of `goal` under one more binder, which replaces each part that is the same as `scrutinee`.
    /// `None` if there is no such part. Only a stuck scrutinee is looked for, since any other picks its arm anyway.
    pub fn abstracted(&mut self, goal: &Thunk, scrutinee: &Thunk, depth: Level) -> Result<Option<Term>> {
        let mut quoter = Quoter {
            eval: self,
            style: Style::Normal,
            target: Some((scrutinee, depth)),
            found: 0,
            in_arms: false,
            shows_hidden: false,
        };
        let motive = quoter.thunk(goal, depth.plus(1))?;
        Ok((quoter.found > 0).then_some(motive))
    }
}

struct Quoter<'q, 'b> {
    eval: &'q mut Evaluator<'b>,
    style: Style,
    /// What to abstract, and the variable to put in its place.
    target: Option<(&'q Thunk, Level)>,
    found: usize,
    in_arms: bool,
    /// Whether a hidden name has been quoted.
    shows_hidden: bool,
}

fn term(form: Form) -> Term {
    Term::new(Span::NOWHERE, form)
}

fn variable(level: Level, depth: Level) -> Result<Term> {
    Ok(term(Form::Var(level.to_index(depth).ok_or(Halt::Unchecked)?)))
}

impl Quoter<'_, '_> {
    fn thunk(&mut self, thunk: &Thunk, depth: Level) -> Result<Term> {
        self.eval.spend()?;
        let Self { style, target, in_arms, .. } = *self;
        let (quoted, found, shows_hidden) = self.eval.nested(|eval| {
            let mut inner = Quoter { eval, style, target, found: 0, in_arms, shows_hidden: false };
            let source = thunk.source();
            let mut quoted = match source.as_ref().filter(|_| style == Style::Written) {
                Some((term, env)) => inner.substituted(term, env, depth)?,
                None => inner.eval.force(thunk).and_then(|value| inner.value(&value, depth))?,
            };
            let book = inner.eval.book;
            inner.shows_hidden |= style == Style::Public && book.is_hidden(&quoted);
            if let Some((term, env)) = source.filter(|_| inner.shows_hidden) {
                (inner.style, inner.shows_hidden) = (Style::Written, false);
                quoted = inner.substituted(&term, &env, depth)?;
                quoted.visit(|part, _| inner.shows_hidden |= book.is_hidden(part));
            }
            Ok((quoted, inner.found, inner.shows_hidden))
        })?;
        self.found += found;
        self.shows_hidden |= shows_hidden;
        Ok(quoted)
    }

    fn thunks(&mut self, thunks: &[Thunk], depth: Level) -> Result<Box<[Term]>> {
        thunks.iter().map(|thunk| self.thunk(thunk, depth)).collect()
    }

    fn three(&mut self, [a, b, c]: &[Thunk; 3], depth: Level) -> Result<[Term; 3]> {
        Ok([self.thunk(a, depth)?, self.thunk(b, depth)?, self.thunk(c, depth)?])
    }

    fn substituted(&mut self, term: &Term, env: &Env, depth: Level) -> Result<Term> {
        let mut replace =
            |_: &mut Substitution, index, binders, _| self.thunk(env.get(index), depth.plus(binders)).ok();
        let mut substitution = Substitution::new();
        let quoted = substitution.replace_free(term, &mut replace).ok_or(Halt::TooLarge)?;
        self.eval.spend_many(substitution.nodes())?;
        Ok(quoted)
    }

    fn value(&mut self, value: &Value, depth: Level) -> Result<Term> {
        Ok(term(match value {
            Value::Kind(quantity) => Form::Kind(self.thunk(quantity, depth)?),
            Value::Quant => Form::Quant,
            Value::Quantity(quantity) => Form::Quantity(*quantity),
            Value::Pi(pi) => {
                let result = pi.result.apply(Thunk::variable(depth));
                Form::Pi(pi.binder, self.thunk(&pi.domain, depth)?, self.thunk(&result, depth.plus(1))?)
            }
            Value::Function(function, env) => return self.function(function, env, depth),
            Value::Data(datatype, args, removed) => Form::Data(*datatype, self.thunks(args, depth)?, removed.clone()),
            Value::Constructor(constructor, fields) => Form::Constructor(*constructor, self.thunks(fields, depth)?),
            Value::Literal(literal) => Form::Literal(literal.clone()),
            Value::Equal(parts) => Form::Equal(self.three(parts, depth)?),
            Value::Refl => Form::Refl,
            Value::Stuck(stuck) => match self.target {
                Some((_, level)) => {
                    if !self.is_target(value, stuck, depth)? {
                        return self.stuck(stuck, depth);
                    }
                    self.found += 1;
                    return variable(level, depth);
                }
                _ => return self.stuck(stuck, depth),
            },
        }))
    }

    fn is_target(&mut self, value: &Value, stuck: &Stuck, depth: Level) -> Result<bool> {
        let Some((target, outside)) = self.target else { return Ok(false) };
        // The scrutinee may be a whole program, so it is evaluated only for a part that could be it.
        let is_candidate = !stuck.args.is_empty() || !matches!(stuck.head, Head::Var(level) if level > outside);
        Ok(is_candidate && self.eval.same_part(target, &Thunk::known(value.clone()), depth)?)
    }

    fn function(&mut self, function: &Term, env: &Env, depth: Level) -> Result<Term> {
        match function.form() {
            Form::Lambda(binder, body) if self.style != Style::Written => {
                let body = Thunk::transient(body, &env.clone().with(Thunk::variable(depth)));
                Ok(term(Form::Lambda(*binder, self.thunk(&body, depth.plus(1))?)))
            }
            Form::Cases(cases) if self.style != Style::Written => {
                let mut arm = |arm| self.thunk(&Thunk::transient(arm, env), depth);
                let arms =
                    cases.arms.iter().map(|(label, body)| Ok((label.clone(), arm(body)?))).collect::<Result<_>>()?;
                Ok(Term::cases(function.span(), arms, cases.default.as_ref().map(arm).transpose()?))
            }
            _ => self.substituted(function, env, depth),
        }
    }

    fn stuck(&mut self, stuck: &Stuck, depth: Level) -> Result<Term> {
        let head = match &stuck.head {
            Head::Var(level) => variable(*level, depth)?,
            Head::Def(def) => term(Form::Global(*def)),
            Head::Meet(a, b) => term(Form::Meet(self.thunk(a, depth)?, self.thunk(b, depth)?)),
            Head::Rewrite(parts) => {
                let [evidence, motive, body] = self.three(parts, depth)?;
                term(Form::Rewrite { evidence, motive, body })
            }
            Head::Hole(hole) => hole.clone(),
            Head::Cases { cases, env, origin } => {
                return self.stuck_match(cases, env, origin.as_deref(), &stuck.args, depth);
            }
        };
        self.applied(head, &stuck.args, depth)
    }

    fn applied(&mut self, head: Term, args: &[Thunk], depth: Level) -> Result<Term> {
        Ok(if args.is_empty() { head } else { term(Form::Apply(head, self.thunks(args, depth)?)) })
    }

    /// A match that came from a call is shown as that call unless there is a reason to look inside.
    /// Its arms may make the call again, so the matches in them are never opened.
    fn stuck_match(
        &mut self,
        cases: &Term,
        env: &Env,
        origin: Option<&Stuck>,
        args: &[Thunk],
        depth: Level,
    ) -> Result<Term> {
        if let Some(origin) = origin.filter(|_| self.in_arms || self.style == Style::Written) {
            return self.stuck(origin, depth);
        }
        let (found, was_in_arms) = (self.found, self.in_arms);
        let scrutinee = self.thunk(&args[0], depth)?;
        if let Some(origin) = origin.filter(|_| self.target.is_some() && self.found == found) {
            return self.stuck(origin, depth);
        }
        self.in_arms = true;
        let cases = self.function(cases, env, depth);
        self.in_arms = was_in_arms;
        self.applied(term(Form::Match { scrutinee, cases: cases?, folds: false }), &args[1..], depth)
    }
}
