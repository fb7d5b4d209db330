//! Conversion: whether two terms compute to the same, and whether one type serves as another.

use std::rc::Rc;

use smallvec::SmallVec;

use super::syntactic::identical;
use super::{Env, Evaluator, Halt, Head, Result, Stuck, Thunk, Value};
use crate::term::{Form, Function, Label, Level, Literal, Quantity, Term};
use crate::typed::CtorId;

/// The nodes that the syntactic test may look at, at first and then at each level. Without the second bound,
/// retrying it on the way down would be quadratic.
const FIRST_LOOK: u32 = 100_000;
const LATER_LOOK: u32 = 48;

/// The arms of a stuck match may call the def that it came from, which unfolds to that match again, without end.
const MOST_OPEN_MATCHES: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Relation {
    Same,
    Fits,
}

enum Outcome {
    Decided(bool),
    /// All that is left is to compare the last parts, which the caller does in its loop.
    Continue(Relation, Thunk, Thunk, Level),
}

impl Evaluator<'_> {
    /// `depth` is the size of the scope: fresh variables are numbered from there.
    pub fn same(&mut self, a: &Thunk, b: &Thunk, depth: Level) -> Result<bool> {
        Ok(identical(a, b, FIRST_LOOK) || self.compare(Relation::Same, a, b, depth, 0)?)
    }

    /// Whether a value of type `given` serves as a `wanted`.
    pub fn fits(&mut self, given: &Thunk, wanted: &Thunk, depth: Level) -> Result<bool> {
        Ok(identical(given, wanted, FIRST_LOOK) || self.compare(Relation::Fits, given, wanted, depth, 0)?)
    }

    pub(super) fn same_part(&mut self, a: &Thunk, b: &Thunk, depth: Level) -> Result<bool> {
        self.compare(Relation::Same, a, b, depth, LATER_LOOK)
    }

    /// Thunks found to be the same come to share one value, so that a shared part is compared once and not as a tree.
    fn compare(&mut self, relation: Relation, a: &Thunk, b: &Thunk, depth: Level, mut look: u32) -> Result<bool> {
        if a.is(b) {
            return Ok(true);
        }
        self.nested(|this| {
            let opened = this.binders_opened;
            let mut twins = SmallVec::<[_; 2]>::new();
            let mut outcome = Outcome::Continue(relation, a.clone(), b.clone(), depth);
            while let Outcome::Continue(relation, a, b, depth) = outcome {
                this.spend()?;
                if identical(&a, &b, std::mem::replace(&mut look, LATER_LOOK)) {
                    outcome = Outcome::Decided(true);
                    break;
                }
                let (x, y) = (this.force(&a)?, this.force(&b)?);
                outcome = this.heads(relation, &x, y, depth)?;
                if relation == Relation::Same && b.is_shared() && !matches!(x, Value::Literal(_)) {
                    twins.push((b, x));
                }
            }
            let holds = matches!(outcome, Outcome::Decided(true));
            // A closure may hold the very thunk that it is compared with, and must not become its value.
            if holds && opened == this.binders_opened {
                twins.into_iter().for_each(|(thunk, value)| thunk.set(value));
            }
            Ok(holds)
        })
    }

    fn fresh(&mut self, level: Level) -> Thunk {
        self.binders_opened += 1;
        Thunk::variable(level)
    }

    fn heads(&mut self, relation: Relation, a: &Value, b: Value, depth: Level) -> Result<Outcome> {
        use Outcome::{Continue, Decided};
        let is_lambda =
            |value: &Value| matches!(value, Value::Function(term, _) if matches!(term.form(), Form::Lambda(..)));
        Ok(match (a, &b) {
            (Value::Function(..) | Value::Stuck(_), Value::Function(..) | Value::Stuck(_))
                if is_lambda(a) || is_lambda(&b) =>
            {
                self.pointwise(a.clone(), b, 1, depth)?
            }
            (Value::Function(a, a_env), Value::Function(b, b_env)) => {
                Decided(self.same_cases((a, a_env), (b, b_env), depth)?)
            }
            (Value::Kind(g), Value::Kind(h)) if relation == Relation::Fits => Decided(self.subkind(g, h, depth)?),
            (Value::Kind(g), Value::Kind(h)) => Continue(relation, g.clone(), h.clone(), depth),
            (Value::Pi(given), Value::Pi(wanted)) => {
                if given.binder.quantity != wanted.binder.quantity
                    || !self.compare(relation, &wanted.domain, &given.domain, depth, LATER_LOOK)?
                {
                    return Ok(Decided(false));
                }
                let variable = self.fresh(depth);
                Continue(relation, given.result.apply(variable.clone()), wanted.result.apply(variable), depth.plus(1))
            }
            (Value::Data(a, xs, gone), Value::Data(b, ys, excluded))
                if a == b && gone.includes(excluded) && (relation == Relation::Fits || excluded.includes(gone)) =>
            {
                self.parts(xs, ys, depth)?
            }
            (Value::Constructor(a, xs), Value::Constructor(b, ys)) if a == b => self.parts(xs, ys, depth)?,
            (Value::Constructor(constructor, fields), Value::Literal(literal))
            | (Value::Literal(literal), Value::Constructor(constructor, fields)) => {
                self.opened(literal, *constructor, fields, depth)?
            }
            (Value::Literal(a), Value::Literal(b)) => Decided(a == b),
            (Value::Equal(xs), Value::Equal(ys)) => self.parts(&**xs, &**ys, depth)?,
            (Value::Quantity(a), Value::Quantity(b)) => Decided(a == b),
            (Value::Quant, Value::Quant) | (Value::Refl, Value::Refl) => Decided(true),
            (Value::Stuck(a), Value::Stuck(b)) => self.stuck_heads(a, b, depth)?,
            _ => Decided(false),
        })
    }

    fn parts(&mut self, xs: &[Thunk], ys: &[Thunk], depth: Level) -> Result<Outcome> {
        let (Some((x, xs)), Some((y, ys))) = (xs.split_last(), ys.split_last()) else {
            return Ok(Outcome::Decided(xs.len() == ys.len()));
        };
        Ok(match self.all_same(xs, ys, depth)? {
            true if x.is(y) => Outcome::Decided(true),
            true => Outcome::Continue(Relation::Same, x.clone(), y.clone(), depth),
            false => Outcome::Decided(false),
        })
    }

    fn all_same(&mut self, xs: &[Thunk], ys: &[Thunk], depth: Level) -> Result<bool> {
        if xs.len() != ys.len() {
            return Ok(false);
        }
        for (x, y) in xs.iter().zip(ys) {
            if !self.same_part(x, y, depth)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn opened(&mut self, literal: &Literal, constructor: CtorId, fields: &[Thunk], depth: Level) -> Result<Outcome> {
        let (head, parts) = literal.open(&self.book.known);
        if head != constructor {
            return Ok(Outcome::Decided(false));
        }
        let parts: SmallVec<[_; 2]> = parts.into_iter().map(|part| Thunk::known(Value::Literal(part))).collect();
        self.parts(fields, &parts, depth)
    }

    /// Eta: compares two functions at `count` fresh variables.
    fn pointwise(&mut self, a: Value, b: Value, count: u32, depth: Level) -> Result<Outcome> {
        let variables: SmallVec<[_; 2]> = (0..count).map(|offset| self.fresh(depth.plus(offset))).collect();
        let mut at_variables = |function| match function {
            // Left unevaluated, so that the syntactic test sees the body.
            Value::Function(ref term, ref env)
                if count == 1
                    && let Form::Lambda(_, body) = term.form() =>
            {
                Ok(Thunk::written(body, &env.clone().with(variables[0].clone())))
            }
            function => self.apply(function, variables.iter().cloned()).map(Thunk::known),
        };
        Ok(Outcome::Continue(Relation::Same, at_variables(a)?, at_variables(b)?, depth.plus(count)))
    }

    fn stuck_heads(&mut self, a: &Rc<Stuck>, b: &Rc<Stuck>, depth: Level) -> Result<Outcome> {
        if Rc::ptr_eq(a, b) {
            return Ok(Outcome::Decided(true));
        }
        let same_head = match (&a.head, &b.head) {
            (Head::Var(x), Head::Var(y)) => x == y,
            (Head::Def(f), Head::Def(g)) if f != g && a.args.is_empty() && b.args.is_empty() => {
                let arity = |def| self.book.def(def).function().map_or(0, |function: &Function| function.arity);
                match arity(*f).max(arity(*g)) {
                    0 => false,
                    count => return self.pointwise(Value::Stuck(a.clone()), Value::Stuck(b.clone()), count, depth),
                }
            }
            (Head::Def(f), Head::Def(g)) => f == g,
            (Head::Meet(a1, a2), Head::Meet(b1, b2)) => {
                self.same_part(a1, b1, depth)? && self.same_part(a2, b2, depth)?
            }
            (Head::Rewrite(xs), Head::Rewrite(ys)) => self.all_same(&**xs, &**ys, depth)?,
            (Head::Hole(x), Head::Hole(y)) => {
                x.is(y) || [x, y].iter().all(|hole| self.book.todos.binary_search(&hole.span()).is_ok())
            }
            (
                Head::Cases { cases: x, env: x_env, origin: from },
                Head::Cases { cases: y, env: y_env, origin: also_from },
            ) => {
                let same = self.same_origin(from.as_deref(), also_from.as_deref(), depth)?
                    || (self.all_same(&a.args, &b.args, depth)? && self.same_arms((x, x_env), (y, y_env), depth)?);
                return Ok(Outcome::Decided(same));
            }
            _ => false,
        };
        if same_head { self.parts(&a.args, &b.args, depth) } else { Ok(Outcome::Decided(false)) }
    }

    fn same_origin(&mut self, a: Option<&Stuck>, b: Option<&Stuck>, depth: Level) -> Result<bool> {
        match (a, b) {
            (Some(Stuck { head: Head::Def(f), args: xs }), Some(Stuck { head: Head::Def(g), args: ys })) if f == g => {
                self.all_same(xs, ys, depth)
            }
            _ => Ok(false),
        }
    }

    fn same_arms(&mut self, a: (&Term, &Env), b: (&Term, &Env), depth: Level) -> Result<bool> {
        if self.open_matches == MOST_OPEN_MATCHES {
            return Ok(identical(&Thunk::written(a.0, a.1), &Thunk::written(b.0, b.1), FIRST_LOOK));
        }
        self.open_matches += 1;
        let same = self.same_cases(a, b, depth);
        self.open_matches -= 1;
        same
    }

    fn same_cases(&mut self, a: (&Term, &Env), b: (&Term, &Env), depth: Level) -> Result<bool> {
        self.binders_opened += 1;
        let ((labels, arms), (also_labels, also_arms)) = (self.arms(a)?, self.arms(b)?);
        Ok(labels == also_labels && self.all_same(&arms, &also_arms, depth)?)
    }

    /// The labels of a case function, and its arms and then its default. A variable for a default may turn out to be
    /// more arms, which are the same as if they had been written in its place.
    fn arms(&mut self, (term, env): (&Term, &Env)) -> Result<(Vec<Label>, Vec<Thunk>)> {
        let (mut labels, mut arms, mut next) = (Vec::new(), Vec::new(), Some((term.clone(), env.clone())));
        while let Some((term, env)) = next.take() {
            let Form::Cases(cases) = term.form() else { return Err(Halt::Unchecked) };
            labels.extend(cases.arms.iter().map(|(label, _)| label.clone()));
            arms.extend(cases.arms.iter().map(|(_, arm)| Thunk::written(arm, &env)));
            let Some(default) = &cases.default else { break };
            let is_given = matches!(default.form(), Form::Var(_) | Form::Annotated(..));
            let default = Thunk::written(default, &env);
            self.spend()?;
            match is_given.then(|| self.force(&default)).transpose()? {
                Some(Value::Function(more, env)) if matches!(more.form(), Form::Cases(_)) => next = Some((more, env)),
                _ => arms.push(default),
            }
        }
        Ok((labels, arms))
    }

    /// Whether `Kind(given)` fits `Kind(wanted)`.
    pub fn subkind(&mut self, given: &Thunk, wanted: &Thunk, depth: Level) -> Result<bool> {
        self.spend()?;
        let meet = |value: &Value| match value {
            Value::Stuck(stuck) if let Head::Meet(a, b) = &stuck.head => Some((a.clone(), b.clone())),
            _ => None,
        };
        let (g, h) = (self.force(given)?, self.force(wanted)?);
        if matches!(g, Value::Quantity(Quantity::Many))
            || matches!(h, Value::Quantity(Quantity::Erased | Quantity::Once))
        {
            return Ok(true);
        }
        self.nested(|this| match (meet(&g), meet(&h)) {
            (Some((g1, g2)), _) => Ok(this.subkind(&g1, wanted, depth)? && this.subkind(&g2, wanted, depth)?),
            (None, Some((h1, h2))) => Ok(this.subkind(given, &h1, depth)? || this.subkind(given, &h2, depth)?),
            (None, None) => this.same_part(given, wanted, depth),
        })
    }
}
