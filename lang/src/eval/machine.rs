//! Reduction to weak head form: a term, its environment and a stack of arguments, in a loop.

use std::rc::Rc;

use smallvec::SmallVec;

use super::value::Thunks;
use super::{Closure, Env, Evaluator, Halt, Head, Pi, Result, Stuck, Thunk, Value};
use crate::number::Number;
use crate::term::{Cases, DefKind, Form, Label, Literal, Notation, Overloaded, Quantity, Removed, Term};
use crate::typed::{CtorId, DefId};

/// Pending arguments, the next one last.
type Args = SmallVec<[Thunk; 6]>;

/// Puts `more` in front of the pending arguments. For so few, a loop is much quicker than `extend`.
fn push(args: &mut Args, more: impl DoubleEndedIterator<Item = Thunk>) {
    more.rev().for_each(|arg| args.push(arg));
}

struct Frame {
    term: Term,
    env: Env,
    args: Args,
    /// The call whose body is being reduced, until control passes to other code.
    call: Option<(DefId, Args)>,
    /// Whether a case function that gets stuck now leaves that call folded.
    folds: bool,
    /// The match in a leaf whose tree is being walked. It stays whole if any part of the tree gets stuck.
    entered: Option<Box<(Term, Env, Args)>>,
}

impl Frame {
    fn new(term: Term, env: Env, args: Args) -> Self {
        Self { term, env, args, call: None, folds: false, entered: None }
    }

    /// Goes on outside the case tree, but still in the same def.
    fn leave_tree(&mut self) {
        (self.folds, self.entered) = (false, None);
    }

    fn leave_call(&mut self) {
        self.leave_tree();
        self.call = None;
    }

    fn stuck(&mut self, head: Head) -> Value {
        Value::stuck(head, self.args.drain(..).rev())
    }

    /// The result when the case function at hand cannot choose an arm.
    fn stuck_on_cases(&mut self) -> Value {
        let call = |(def, args): (DefId, Args)| {
            Rc::new(Stuck { head: Head::Def(def), args: args.into_iter().rev().collect() })
        };
        let origin = self.call.take().map(call);
        if let Some(call) = origin.as_ref().filter(|_| self.folds) {
            self.args.clear();
            return Value::Stuck(call.clone());
        }
        if let Some(entered) = self.entered.take() {
            (self.term, self.env, self.args) = *entered;
        }
        self.stuck(Head::Cases { cases: self.term.clone(), env: self.env.clone(), origin })
    }
}

/// Whether a value is a given literal, as far as is known.
enum Likeness {
    Equal,
    Different,
    Unknown,
}

impl Evaluator<'_> {
    #[inline]
    pub fn force(&mut self, thunk: &Thunk) -> Result<Value> {
        thunk.value().map_or_else(|| self.evaluate(thunk), Ok)
    }

    fn evaluate(&mut self, thunk: &Thunk) -> Result<Value> {
        let (term, env) = thunk.source().expect("a thunk without a value has its source");
        let value = self.nested(|this| this.reduce(&mut Frame::new(term, env, Args::new())))?;
        thunk.set(value.clone());
        Ok(value)
    }

    pub(super) fn apply(&mut self, function: Value, args: impl DoubleEndedIterator<Item = Thunk>) -> Result<Value> {
        let mut frame = Frame::new(Term::new(Default::default(), Form::Refl), Env::default(), args.rev().collect());
        self.nested(|this| this.resume(function, &mut frame)?.map_or_else(|| this.reduce(&mut frame), Ok))
    }

    fn reduce(&mut self, frame: &mut Frame) -> Result<Value> {
        loop {
            self.toil(1)?;
            if let Some(value) = self.step(frame)?
                && let Some(value) = self.resume(value, frame)?
            {
                return Ok(value);
            }
        }
    }

    /// Gives `value` the pending arguments. `None` means that the frame has more to do, here and below.
    fn resume(&mut self, value: Value, frame: &mut Frame) -> Result<Option<Value>> {
        if frame.args.is_empty() {
            return Ok(Some(value));
        }
        frame.leave_call();
        match value {
            Value::Function(term, env) => {
                self.spend()?;
                (frame.term, frame.env) = (term, env);
                Ok(None)
            }
            Value::Stuck(stuck) => {
                self.toil(stuck.args.len())?;
                let Head::Def(def) = stuck.head else {
                    return Ok(Some(Value::Stuck(stuck.applied(&frame.args.drain(..).rev().collect::<Args>()))));
                };
                push(&mut frame.args, stuck.args.iter().cloned());
                self.enter(def, frame)?.map_or(Ok(None), |value| self.resume(value, frame))
            }
            _ => Err(Halt::Unchecked),
        }
    }

    fn step(&mut self, frame: &mut Frame) -> Result<Option<Value>> {
        let term = frame.term.clone();
        let env = &frame.env;
        let next = match term.form() {
            Form::Var(index) => return self.variable(env.get(*index).clone(), frame),
            Form::Global(def) => return self.enter(*def, frame),
            Form::Apply(head, args) => {
                self.toil(args.len())?;
                push(&mut frame.args, args.iter().map(|arg| Thunk::transient(arg, env)));
                frame.leave_tree();
                head
            }
            Form::Lambda(_, body) if !frame.args.is_empty() => {
                frame.env = frame.args.pop().into_iter().fold(std::mem::take(&mut frame.env), Env::with);
                body
            }
            Form::Cases(cases) if !frame.args.is_empty() => match self.choose(cases, &mut frame.args)? {
                Some(arm) => arm,
                None => return Ok(Some(frame.stuck_on_cases())),
            },
            Form::Lambda(..) | Form::Cases(_) => return Ok(Some(Value::Function(term.clone(), env.clone()))),
            Form::Let(bindings, body) => {
                self.toil(bindings.len())?;
                frame.env =
                    bindings.iter().fold(env.clone(), |inner, (_, value)| inner.with(Thunk::transient(value, env)));
                frame.leave_tree();
                body
            }
            Form::Match { scrutinee, cases, folds } => {
                self.toil(frame.args.len())?;
                frame.args.push(Thunk::transient(scrutinee, env));
                frame.entered = Some(Box::new((cases.clone(), env.clone(), frame.args.clone())));
                frame.folds = *folds;
                cases
            }
            Form::Annotated(value, _) => {
                frame.leave_tree();
                value
            }
            Form::Rewrite { evidence, motive, body } => {
                let proof = Thunk::transient(evidence, env);
                if !matches!(self.force(&proof)?, Value::Refl) {
                    let parts = [proof, Thunk::written(motive, env), Thunk::transient(body, env)];
                    return Ok(Some(frame.stuck(Head::Rewrite(Rc::new(parts)))));
                }
                frame.leave_call();
                body
            }
            Form::Hole => return Ok(Some(frame.stuck(Head::Hole(term.clone())))),
            Form::Overloaded(overloaded) => return self.unresolved(overloaded, frame),
            form => return self.canonical(form, env).map(Some),
        };
        frame.term = next.clone();
        Ok(None)
    }

    /// Notation that has not been checked: in the type of a later declaration, or in an arm that nothing reaches.
    /// An index has that of a copy or else its 2.0.32 one, and an operator is a function of which nothing is known.
    fn unresolved(
        &mut self,
        Overloaded { notation, operands, unknown, .. }: &Overloaded,
        frame: &mut Frame,
    ) -> Result<Option<Value>> {
        let known = &self.book.known;
        push(&mut frame.args, operands.iter().map(|operand| Thunk::transient(operand, &frame.env)));
        if let Notation::Operator(_, sign) = notation {
            return Ok(Some(frame.stuck(Head::Hole(unknown.get_or_init(|| Term::new(*sign, Form::Hole)).clone()))));
        }
        let found = self.book.indexings.borrow().get(&frame.term.span()).cloned();
        let (def, cell) = found.unwrap_or((if operands.len() == 2 { known.array_get } else { known.array_set }, None));
        let cell = cell.map(|cell| Thunk::written(&cell, &Env::default()));
        frame.args.push(cell.unwrap_or_else(|| Thunk::data(known.number_type(Number::U32))));
        self.enter(def, frame)
    }

    /// The forms that take no arguments.
    fn canonical(&mut self, form: &Form, env: &Env) -> Result<Value> {
        let written = |term| Thunk::written(term, env);
        Ok(match form {
            Form::Kind(quantity) => Value::Kind(written(quantity)),
            Form::Quant => Value::Quant,
            Form::Quantity(quantity) => Value::Quantity(*quantity),
            Form::Meet(a, b) => self.meet(written(a), written(b))?,
            Form::Pi(binder, domain, result) => Value::Pi(Rc::new(Pi {
                binder: *binder,
                domain: written(domain),
                result: Closure::Term(result.clone(), env.clone()),
            })),
            Form::Data(datatype, args, removed) => {
                self.toil(args.len())?;
                Value::Data(*datatype, Thunks::new(args.iter().map(written)), removed.clone())
            }
            Form::Constructor(constructor, fields) => {
                self.toil(fields.len())?;
                self.construct(*constructor, Thunks::new(fields.iter().map(|field| Thunk::transient(field, env))))
            }
            Form::Literal(literal) => Value::Literal(literal.clone()),
            Form::Equal(parts) => Value::Equal(Rc::new(parts.each_ref().map(written))),
            Form::Refl => Value::Refl,
            _ => return Err(Halt::Unchecked),
        })
    }

    /// A number that a match has opened and an arm rebuilds is a literal again, so that shortcuts still apply to it.
    fn construct(&self, constructor: CtorId, fields: Thunks) -> Value {
        let known = &self.book.known;
        let literal = match &*fields {
            [] if constructor == known.zero => Some(Literal::Number(Number::Nat, 0)),
            [field] if let Some(Value::Literal(inner)) = field.value() => inner.wrapped(constructor, known),
            _ => None,
        };
        literal.map_or(Value::Constructor(constructor, fields), Value::Literal)
    }

    /// A thunk that nothing else holds is continued in this frame, so that a loop through one takes no stack.
    fn variable(&mut self, thunk: Thunk, frame: &mut Frame) -> Result<Option<Value>> {
        if let Some(value) = thunk.value() {
            return Ok(Some(value));
        }
        frame.leave_call();
        frame.env = Env::default();
        match thunk.source() {
            Some(source) if !thunk.is_shared() && frame.args.is_empty() => {
                (frame.term, frame.env) = source;
                Ok(None)
            }
            _ => self.evaluate(&thunk).map(Some),
        }
    }

    fn enter(&mut self, def: DefId, frame: &mut Frame) -> Result<Option<Value>> {
        let body = match &self.book.def(def).kind {
            DefKind::Datatype(_) => return Ok(Some(Value::Data(def, Thunks::default(), Removed::default()))),
            DefKind::Function(function) if frame.args.len() >= function.arity as usize => {
                function.body_before(self.horizon)
            }
            _ => None,
        };
        let Some(body) = body else { return Ok(Some(frame.stuck(Head::Def(def)))) };
        self.spend()?;
        self.toil(frame.args.len())?;
        if let Some(value) = self.shortcut(def, &frame.args)? {
            frame.args.clear();
            return Ok(Some(value));
        }
        let (called, given) = frame.call.get_or_insert_with(|| (def, Args::new()));
        *called = def;
        given.clear();
        push(given, frame.args.iter().rev().cloned());
        (frame.folds, frame.entered) = (true, None);
        (frame.term, frame.env) = (body.clone(), Env::default());
        Ok(None)
    }

    /// The arm for the next argument, which it replaces with that arm's own. `None` if it is stuck.
    fn choose<'t>(&mut self, cases: &'t Cases, args: &mut Args) -> Result<Option<&'t Term>> {
        let (Some((first, _)), Some(scrutinee)) = (cases.arms.first(), args.last()) else { return Ok(None) };
        if let Label::Literal(_) = first {
            return self.choose_literal(cases, args);
        }
        let arm = |constructor| {
            cases.arms.iter().find(|(label, _)| *label == Label::Constructor(constructor)).map(|(_, arm)| arm)
        };
        let chosen = match self.force(scrutinee)? {
            Value::Constructor(constructor, fields) => arm(constructor).inspect(|_| {
                args.pop();
                push(args, fields.iter().cloned());
            }),
            Value::Literal(literal) => {
                let (constructor, parts) = literal.open(&self.book.known);
                arm(constructor).inspect(|_| {
                    args.pop();
                    push(args, parts.into_iter().map(|part| Thunk::known(Value::Literal(part))));
                })
            }
            _ => return Ok(None),
        };
        Ok(chosen.or(cases.default.as_ref()))
    }

    fn choose_literal<'t>(&mut self, cases: &'t Cases, args: &mut Args) -> Result<Option<&'t Term>> {
        for (label, arm) in &cases.arms {
            let (Label::Literal(literal), Some(scrutinee)) = (label, args.last()) else { continue };
            match self.likeness(scrutinee, literal)? {
                Likeness::Equal => return Ok(args.pop().map(|_| arm)),
                Likeness::Different => {}
                Likeness::Unknown => return Ok(None),
            }
        }
        Ok(cases.default.as_ref())
    }

    /// Inspects the parts of a value in the order that the literal's own tree of matches would.
    fn likeness(&mut self, value: &Thunk, literal: &Literal) -> Result<Likeness> {
        let mut pending: SmallVec<[_; 4]> = smallvec::smallvec![(value.clone(), literal.clone())];
        while let Some((value, literal)) = pending.pop() {
            self.spend()?;
            match self.force(&value)? {
                Value::Literal(known) if known == literal => {}
                Value::Literal(_) => return Ok(Likeness::Different),
                Value::Constructor(constructor, fields) => {
                    let (wanted, parts) = literal.open(&self.book.known);
                    if constructor != wanted {
                        return Ok(Likeness::Different);
                    }
                    pending.extend(fields.iter().cloned().zip(parts).rev());
                }
                _ => return Ok(Likeness::Unknown),
            }
        }
        Ok(Likeness::Equal)
    }

    /// The minimum of two quantities.
    fn meet(&mut self, a: Thunk, b: Thunk) -> Result<Value> {
        let left = self.force(&a)?;
        match left {
            Value::Quantity(Quantity::Many) => return self.force(&b),
            Value::Quantity(Quantity::Erased) => return Ok(left),
            _ => {}
        }
        Ok(match (&left, self.force(&b)?) {
            (_, Value::Quantity(Quantity::Many)) => left,
            (_, right @ Value::Quantity(Quantity::Erased)) | (Value::Quantity(_), right @ Value::Quantity(_)) => right,
            _ => Value::stuck(Head::Meet(a, b), []),
        })
    }
}
