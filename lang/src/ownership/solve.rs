//! The fixed point.
//!
//! A *context* is a def or a lambda with a pattern of arguments, and its *summary* is the pattern of its result. A
//! summary starts at "never returns" and only grows; when it does, the contexts that read it are interpreted again. At the
//! end each summary covers its context's code, so by induction on the calls of a run it covers every run.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use typed_arena::Arena;

use super::frame::Frame;
use super::pattern::Pattern;
use super::region::Cuts;
use super::scope::Scope;
use super::trace::Trace;

use super::loans::Loans;
use super::value::{Tag, Value};
use crate::stack::deep;
use crate::typed::{Body, Code, DefId, Expr, Program, Signature, Uses, Var};

/// Contexts of one routine, given the same lambdas, before lists and chains of closures in its arguments are cut short.
const EXACT_CONTEXTS: usize = 24;
/// And before its arguments are forgotten. The whole program has as many a routine, which keeps the work linear.
const MOST_CONTEXTS: usize = 96;
/// The same two steps for a summary that keeps growing.
const EXACT_ROUNDS: u32 = 4;
const MOST_ROUNDS: u32 = 16;

/// A def, or the lambda of it that binds a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Routine {
    pub def: DefId,
    pub lambda: Option<Var>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub routine: Routine,
    /// A lambda's are what it has captured, and then its argument.
    pub arguments: Pattern,
    /// Whether the caller is unknown, and so may call any closure in the result.
    pub is_open: bool,
    /// Whether the result is an action, which the caller runs.
    pub is_performed: bool,
}

#[derive(Clone, PartialEq)]
pub(super) struct Summary {
    pub result: Pattern,
    /// The loans of which it may leave a reader in a cell that another handle shares.
    pub leaks: Loans,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct ContextId(pub usize);

pub(super) struct Context {
    pub key: Rc<Key>,
    pub trace: Trace,
    summary: Rc<Summary>,
    readers: FxHashSet<ContextId>,
    rounds: u32,
    is_stale: bool,
    is_active: bool,
}

/// How much of a value is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    Exact,
    NoRecursion,
    Forgotten,
}

/// A def's code, ready to interpret.
pub(super) struct Source<'a> {
    pub signature: Rc<Signature>,
    pub body: &'a Body,
    pub expr: &'a Expr,
    pub uses: Uses<'a>,
}

/// How many contexts a routine has. One such as `IO.bind` rightly has some for each lambda that it is given.
#[derive(Default)]
struct Counts {
    all: usize,
    by_lambdas: FxHashMap<BTreeSet<Tag>, usize>,
    /// The lambdas of the outermost call of a def that is under way. Its recursion is counted with it.
    under_way: Option<BTreeSet<Tag>>,
}

impl Counts {
    fn group(&self, key: &Key) -> BTreeSet<Tag> {
        self.under_way.clone().unwrap_or_else(|| key.arguments.values.iter().flat_map(Value::lambdas).collect())
    }
}

pub(super) struct Solver<'a> {
    pub program: &'a dyn Program,
    pub scope: &'a Scope,
    pub contexts: Vec<Context>,
    bodies: &'a Arena<Rc<Body>>,
    sources: FxHashMap<DefId, Option<Rc<Source<'a>>>>,
    ids: FxHashMap<Rc<Key>, ContextId>,
    counts: FxHashMap<Routine, Counts>,
    stale: Vec<ContextId>,
}

impl<'a> Solver<'a> {
    pub fn new(program: &'a dyn Program, scope: &'a Scope, bodies: &'a Arena<Rc<Body>>) -> Self {
        let (sources, ids, counts) = Default::default();
        Solver { program, scope, contexts: Vec::new(), bodies, sources, ids, counts, stale: Vec::new() }
    }

    /// Solves for a call of `def` from outside the program.
    pub fn enter(&mut self, def: DefId, is_performed: bool) -> Option<ContextId> {
        let arguments = vec![Value::UNKNOWN; self.source(def)?.signature.params.len()];
        let (arguments, _) = Pattern::of_arguments(&arguments, &Cuts::new(), false);
        let root = self.context(Key { routine: Routine { def, lambda: None }, arguments, is_open: true, is_performed });
        while let Some(id) = self.stale.pop() {
            self.refresh(id);
        }
        Some(root)
    }

    pub fn has_called(&self, def: DefId) -> bool {
        self.counts.contains_key(&Routine { def, lambda: None })
    }

    /// Nothing for an effect or a primitive.
    pub fn source(&mut self, def: DefId) -> Option<Rc<Source<'a>>> {
        let (program, bodies) = (self.program, self.bodies);
        let prepare = || {
            let body: &Body = bodies.alloc(program.body(def));
            let Code::Expr(expr) = &body.code else { return None };
            Some(Rc::new(Source { signature: program.signature(def), body, expr, uses: Uses::of(expr) }))
        };
        self.sources.entry(def).or_insert_with(prepare).clone()
    }

    /// How much of these arguments the routine has room for.
    pub fn room_for(&self, key: &Key) -> Detail {
        let Some(counts) = self.counts.get(&key.routine).filter(|_| !self.ids.contains_key(key)) else {
            return Detail::Exact;
        };
        let is_crowded = self.contexts.len() > MOST_CONTEXTS * self.counts.len();
        match counts.by_lambdas.get(&counts.group(key)).map_or(0, |&count| count) {
            _ if is_crowded && counts.all >= MOST_CONTEXTS => Detail::Forgotten,
            ..EXACT_CONTEXTS => Detail::Exact,
            EXACT_CONTEXTS..MOST_CONTEXTS => Detail::NoRecursion,
            _ => Detail::Forgotten,
        }
    }

    /// The summary so far. `reader` will be interpreted again if it grows.
    pub fn summary(&mut self, key: Key, reader: ContextId) -> (ContextId, Rc<Summary>) {
        let id = self.context(key);
        let context = &mut self.contexts[id.0];
        context.readers.insert(reader);
        (id, context.summary.clone())
    }

    fn context(&mut self, key: Key) -> ContextId {
        let id = self.ids.get(&key).copied().unwrap_or_else(|| self.add(Rc::new(key)));
        self.refresh(id);
        id
    }

    fn add(&mut self, key: Rc<Key>) -> ContextId {
        let id = ContextId(self.contexts.len());
        let counts = self.counts.entry(key.routine).or_default();
        counts.all += 1;
        *counts.by_lambdas.entry(counts.group(&key)).or_default() += 1;
        self.ids.insert(key.clone(), id);
        let result = key.arguments.of_result(&Value::Never, &key.arguments.cuts);
        let summary = Rc::new(Summary { result, leaks: Loans::NONE });
        let (trace, readers) = Default::default();
        self.contexts.push(Context { key, trace, summary, readers, rounds: 0, is_stale: true, is_active: false });
        id
    }

    /// Interprets a context until it is not stale, unless that is already under way.
    fn refresh(&mut self, id: ContextId) {
        while let context @ Context { is_stale: true, is_active: false, .. } = &mut self.contexts[id.0] {
            (context.is_stale, context.is_active) = (false, true);
            let (key, before) = (context.key.clone(), context.summary.clone());
            let detail = match context.rounds {
                ..EXACT_ROUNDS => Detail::Exact,
                EXACT_ROUNDS..MOST_ROUNDS => Detail::NoRecursion,
                _ => Detail::Forgotten,
            };
            let counts = self.counts.entry(key.routine).or_default();
            let group = key.routine.lambda.is_none().then(|| counts.group(&key));
            let outer = std::mem::replace(&mut counts.under_way, group);
            let (summary, trace) = deep(|| Frame::interpret(self, id, &key, &before, detail));
            self.counts.entry(key.routine).or_default().under_way = outer;
            let context = &mut self.contexts[id.0];
            (context.trace, context.is_active) = (trace, false);
            if summary != *before {
                (context.summary, context.rounds) = (Rc::new(summary), context.rounds + 1);
                for reader in std::mem::take(&mut context.readers) {
                    self.contexts[reader.0].is_stale = true;
                    self.stale.push(reader);
                }
            }
        }
    }
}
