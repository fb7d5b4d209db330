//! Values in weak head form, and the thunks and environments inside them.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use crate::stack::drop_deep;
use crate::term::{Binder, Field, Form, Index, Level, Literal, Quantity, Removed, Term};
use crate::typed::{CtorId, DefId};

#[derive(Clone)]
pub(crate) enum Value {
    Kind(Thunk),
    Quant,
    Quantity(Quantity),
    Pi(Rc<Pi>),
    /// A lambda or a case function.
    Function(Term, Env),
    Data(DefId, Thunks, Removed),
    Constructor(CtorId, Thunks),
    Literal(Literal),
    Equal(Rc<[Thunk; 3]>),
    Refl,
    Stuck(Rc<Stuck>),
}

pub(crate) struct Pi {
    pub binder: Binder,
    pub domain: Thunk,
    pub result: Closure,
}

pub(crate) struct Stuck {
    pub head: Head,
    pub args: Box<[Thunk]>,
}

#[derive(Clone)]
pub(crate) enum Head {
    Var(Level),
    /// A call that lacks arguments, has no body to unfold, or does not get through its case tree.
    Def(DefId),
    Meet(Thunk, Thunk),
    /// Evidence, motive and body.
    Rewrite(Rc<[Thunk; 3]>),
    /// A case function, stuck on its first argument. `origin` is the call that unfolded to all this.
    Cases {
        cases: Term,
        env: Env,
        origin: Option<Rc<Stuck>>,
    },
    /// A `?TODO`, or what stands for an operator that has not been checked.
    Hole(Term),
}

impl Value {
    pub(super) fn stuck(head: Head, args: impl IntoIterator<Item = Thunk>) -> Self {
        Self::Stuck(Rc::new(Stuck { head, args: args.into_iter().collect() }))
    }
}

impl Stuck {
    pub(super) fn applied(&self, more: &[Thunk]) -> Rc<Stuck> {
        let mut head = self.head.clone();
        if let Head::Cases { origin: Some(origin), .. } = &mut head {
            *origin = origin.applied(more);
        }
        Rc::new(Stuck { head, args: self.args.iter().chain(more).cloned().collect() })
    }
}

/// Arguments or fields. Having none allocates nothing.
#[derive(Clone, Default)]
pub(crate) struct Thunks(Option<Rc<[Thunk]>>);

impl Thunks {
    pub fn new(thunks: impl ExactSizeIterator<Item = Thunk>) -> Self {
        Self((thunks.len() > 0).then(|| thunks.collect()))
    }
}

impl Deref for Thunks {
    type Target = [Thunk];

    fn deref(&self) -> &[Thunk] {
        self.0.as_deref().unwrap_or(&[])
    }
}

/// A term that is evaluated at most once.
#[derive(Clone)]
pub(crate) struct Thunk(Rc<Suspension>);

/// At least one of `source` and `value` is present.
struct Suspension {
    source: RefCell<Option<(Term, Env)>>,
    value: RefCell<Option<Value>>,
    keeps_source: bool,
    /// Whether an attempt to evaluate it cheaply has failed.
    is_costly: Cell<bool>,
}

thread_local! {
    /// How many thunks exist. Every structure that evaluation can grow is made of them, so this measures its memory.
    static ALIVE: Cell<u64> = const { Cell::new(0) };
}

impl Thunk {
    pub(super) fn alive() -> u64 {
        ALIVE.get()
    }

    fn new(source: Option<(Term, Env)>, value: Option<Value>, keeps_source: bool) -> Self {
        ALIVE.set(ALIVE.get() + 1);
        Self(Rc::new(Suspension { source: source.into(), value: value.into(), keeps_source, is_costly: false.into() }))
    }

    /// For a type or a part of one. It keeps its term, to be compared and shown as it was written.
    pub fn written(term: &Term, env: &Env) -> Self {
        Self::suspend(term, env, true)
    }

    /// For the middle of a computation. Once evaluated, it lets go of its environment.
    pub(super) fn transient(term: &Term, env: &Env) -> Self {
        Self::suspend(term, env, false)
    }

    fn suspend(term: &Term, env: &Env, keeps_source: bool) -> Self {
        match term.form() {
            Form::Var(index) => env.get(*index).clone(),
            Form::Literal(literal) => Self::known(Value::Literal(literal.clone())),
            Form::Global(_) | Form::Quantity(_) => Self::new(Some((term.clone(), Env::default())), None, true),
            _ => Self::new(Some((term.clone(), env.clone())), None, keeps_source),
        }
    }

    pub fn known(value: Value) -> Self {
        Self::new(None, Some(value), false)
    }

    pub fn variable(level: Level) -> Self {
        Self::known(Value::stuck(Head::Var(level), []))
    }

    pub fn kind(quantity: Quantity) -> Self {
        Self::known(Value::Kind(Self::known(Value::Quantity(quantity))))
    }

    pub fn constructor(constructor: CtorId, fields: Vec<Thunk>) -> Self {
        Self::known(Value::Constructor(constructor, Thunks::new(fields.into_iter())))
    }

    pub fn pi(binder: Binder, domain: Thunk, result: Closure) -> Self {
        Self::known(Value::Pi(Rc::new(Pi { binder, domain, result })))
    }

    /// A datatype without parameters.
    pub fn data(datatype: DefId) -> Self {
        Self::known(Value::Data(datatype, Thunks::default(), Removed::default()))
    }

    pub(super) fn is(&self, other: &Thunk) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }

    pub(super) fn value(&self) -> Option<Value> {
        self.0.value.borrow().clone()
    }

    pub(super) fn source(&self) -> Option<(Term, Env)> {
        self.0.source.borrow().clone()
    }

    pub(super) fn set(&self, value: Value) {
        self.0.value.replace(Some(value));
        if !self.0.keeps_source {
            self.0.source.take();
        }
    }

    pub(super) fn is_costly(&self) -> &Cell<bool> {
        &self.0.is_costly
    }
}

impl Drop for Suspension {
    fn drop(&mut self) {
        ALIVE.set(ALIVE.get() - 1);
        drop_deep(|| (self.source.take(), self.value.take()));
    }
}

/// The values of the variables in scope, innermost first.
#[derive(Clone, Default)]
pub(crate) struct Env(Option<Rc<Binding>>);

struct Binding {
    value: Thunk,
    outer: Env,
}

impl Env {
    pub fn of(values: &[Thunk]) -> Env {
        values.iter().cloned().fold(Env::default(), Env::with)
    }

    pub fn with(self, value: Thunk) -> Env {
        Env(Some(Rc::new(Binding { value, outer: self })))
    }

    pub fn outer(&self) -> Env {
        self.0.as_ref().map(|binding| binding.outer.clone()).unwrap_or_default()
    }

    fn values(&self) -> impl Iterator<Item = &Thunk> {
        std::iter::successors(self.0.as_deref(), |binding| binding.outer.0.as_deref()).map(|binding| &binding.value)
    }

    pub fn get(&self, index: Index) -> &Thunk {
        self.values().nth(index.0 as usize).expect("a term's variables are in its environment")
    }

    pub(super) fn is(&self, other: &Env) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }
}

impl Drop for Binding {
    fn drop(&mut self) {
        drop_deep(|| std::mem::take(&mut self.outer));
    }
}

/// The result of a function type, which waits for the argument.
#[derive(Clone)]
pub(crate) enum Closure {
    Term(Term, Env),
    Constant(Thunk),
    Arm(Rc<Arm>),
}

/// The goal of a match's arm, `@fields -> P[C{fields}]`, with the first `taken` fields already in `env`.
#[derive(Clone)]
pub(crate) struct Arm {
    constructor: CtorId,
    fields: Rc<[Field]>,
    taken: usize,
    env: Env,
    scrutinee: Rc<Pi>,
}

impl Closure {
    pub fn apply(&self, arg: Thunk) -> Thunk {
        match self {
            Self::Term(term, env) => Thunk::written(term, &env.clone().with(arg)),
            Self::Constant(result) => result.clone(),
            Self::Arm(arm) => Arm { taken: arm.taken + 1, env: arm.env.clone().with(arg), ..Arm::clone(arm) }.goal(),
        }
    }

    /// The goal of the arm for `constructor`, in a case function of type `scrutinee` on a datatype at `params`.
    pub fn arm_goal(scrutinee: &Rc<Pi>, params: &[Thunk], constructor: CtorId, fields: &Rc<[Field]>) -> Thunk {
        Arm { constructor, fields: fields.clone(), taken: 0, env: Env::of(params), scrutinee: scrutinee.clone() }.goal()
    }
}

impl Arm {
    fn goal(self) -> Thunk {
        let Some(field) = self.fields.get(self.taken) else {
            let mut fields: Vec<_> = self.env.values().take(self.taken).cloned().collect();
            fields.reverse();
            return crate::stack::deep(|| self.scrutinee.result.apply(Thunk::constructor(self.constructor, fields)));
        };
        let binder = Binder { quantity: field.binder.quantity.times(self.scrutinee.binder.quantity), ..field.binder };
        Thunk::pi(binder, Thunk::written(&field.ty, &self.env), Closure::Arm(Rc::new(self)))
    }
}
