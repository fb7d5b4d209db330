//! Which definitions get a fused rule, and how each is called.

use super::device::{Plan, Yields};
use super::rule::Recursion;
use super::text::{after_machine, c_type, results_type};
use super::{Target, cold};
use crate::net::{Agent, Book, Calls, DefId, Op, Type};

/// In loops. Inlining a deeper nest saves nothing, and the compiler would copy a long chain into each of its links.
const DEEPEST_INLINED: usize = 4;

pub struct Conventions<'a> {
    pub book: &'a Book,
    pub target: Target,
    /// On a device.
    pub plan: Option<&'a Plan>,
    is_fused: Vec<bool>,
    is_mutual: Vec<bool>,
    /// Whether the rule may return a bounce in place of its result.
    bounces: Vec<bool>,
    /// Whether the rule can reach itself other than by looping.
    recurses: Vec<bool>,
    /// Whether a loop or a recursion can reach the rule.
    repeats: Vec<bool>,
    /// Whether the rule is a loop, or calls one. The call itself is then a small part of its cost.
    reaches_loop: Vec<bool>,
    /// The most loops on a chain of calls that starts with the rule.
    loop_depths: Vec<usize>,
    recursions: Vec<Recursion>,
    /// What to put before a rule that is not hot.
    cold_linkage: &'static str,
}

impl<'a> Conventions<'a> {
    pub fn new(book: &'a Book, target: Target) -> Conventions<'a> {
        let calls = Calls::new(book, |call| !(call.is_closure || call.is_tail_call && call.from == call.to));
        let recurses = calls.on_cycle();

        let gives_term = |id: DefId| book.def(id).results == [Type::Any];
        let mut is_mutual = Calls::mutual_tail_callers(book);
        book.ids().for_each(|id| is_mutual[id.index()] &= gives_term(id));
        let ends_in_apply = |id| book.def(id).net.any(|agent, is_tail| is_tail && agent.op == Op::Apply);
        let bounces = Calls::new(book, |call| call.is_tail_call && gives_term(call.from))
            .reaching(|id| is_mutual[id.index()] || ends_in_apply(id));

        let references = Calls::new(book, |_| true);
        let on_cycle = references.on_cycle();
        let mut repeats = Calls::serving_kernels(book);
        for id in references.callees_first(book.ids().filter(|id| on_cycle[id.index()])) {
            repeats[id.index()] = true;
        }
        let loops = |id| book.def(id).net.any(|agent, is_tail| is_tail && agent.op == Op::Call(id));
        let reaches_loop = calls.reaching(|id| !recurses[id.index()] && loops(id));
        let mut loop_depths = vec![0; book.defs.len()];
        for id in calls.callees_first(book.ids()) {
            let mut inner = 0;
            book.def(id).net.visit(&mut |agent, _| {
                inner = agent.callees().iter().fold(inner, |most, callee| loop_depths[callee.index()].max(most));
            });
            loop_depths[id.index()] = inner + usize::from(loops(id));
        }
        let is_fused = match target {
            Target::Cpu => cold::choose_fused(book, &references, &repeats),
            Target::Device => vec![true; book.defs.len()],
        };
        let cold_linkage = "COLD";
        let mut conventions = Conventions {
            book,
            target,
            plan: None,
            is_fused,
            is_mutual,
            bounces,
            recurses,
            repeats,
            reaches_loop,
            loop_depths,
            recursions: Vec::new(),
            cold_linkage,
        };
        let is_plain = |id| target == Target::Cpu && conventions.is_hot(id) && !conventions.bounces(id);
        let recursion = |id| if is_plain(id) { Recursion::of(book.def(id), id) } else { Recursion::default() };
        conventions.recursions = book.ids().map(recursion).collect();
        if target == Target::Cpu && cold::is_too_much(book, conventions.fused().filter(|&id| !conventions.is_hot(id))) {
            conventions.cold_linkage = "UNOPTIMISED";
        }
        conventions
    }

    pub fn for_device(plan: &'a Plan) -> Conventions<'a> {
        Conventions {
            plan: Some(plan),
            is_fused: plan.is_fused.clone(),
            ..Conventions::new(&plan.book, Target::Device)
        }
    }

    pub fn fused(&self) -> impl Iterator<Item = DefId> {
        self.book.ids().filter(|&id| self.is_fused(id))
    }

    pub fn is_fused(&self, id: DefId) -> bool {
        self.is_fused[id.index()]
    }

    /// How a fused rule may yield, on a device.
    pub(super) fn yields(&self, id: DefId) -> Option<&'a Yields> {
        self.plan.map(|plan| &plan.yields[id.index()])
    }

    /// Whether a tail call must go by way of a closure, so that a cycle of them uses no stack.
    pub fn must_bounce(&self, caller: DefId, callee: DefId) -> bool {
        caller != callee && self.is_mutual[caller.index()] && self.is_mutual[callee.index()]
    }

    pub fn recursion(&self, id: DefId) -> Recursion {
        self.recursions[id.index()]
    }

    pub fn bounces(&self, id: DefId) -> bool {
        self.bounces[id.index()]
    }

    /// The definitions that a closure may hold.
    pub fn closure_targets(&self) -> Vec<DefId> {
        let mut is_target = self.is_mutual.clone();
        self.book.finish.inspect(|finish| is_target[finish.index()] = true);
        self.book.references().iter().for_each(|reference| is_target[reference.to.index()] |= reference.is_closure);
        self.book.ids().filter(|id| is_target[id.index()]).collect()
    }

    /// Whether the rule's speed matters more than the time it takes to compile. Most of a program runs once.
    pub fn is_hot(&self, id: DefId) -> bool {
        /// In wires. A longer definition is mostly literal data.
        const LONGEST: usize = 4000;
        self.repeats[id.index()] && self.book.def(id).wires.len() <= LONGEST
    }

    /// Every cycle of frames has one of these on it.
    pub fn checks_stack(&self, id: DefId) -> bool {
        let enters_closure = |agent: &Agent, _| {
            agent.op == Op::Apply || agent.callees().iter().any(|callee| self.bounces[callee.index()])
        };
        self.recurses[id.index()] || self.book.def(id).net.any(enters_closure)
    }

    /// Only letters and digits of the program's own name reach the C, and only to help its reader.
    pub fn name(&self, id: DefId) -> String {
        let hint = self.book.def(id).name.chars().take(40).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
        format!("rule{}_{}", id.0, hint.collect::<String>())
    }

    pub fn linkage(&self, id: DefId) -> &'static str {
        match self.is_hot(id) {
            true if self.recurses[id.index()] && self.reaches_loop[id.index()] => "SINGLE",
            true if self.recursion(id).is_tree => "SINGLE",
            true if self.target == Target::Cpu && self.loop_depths[id.index()] > DEEPEST_INLINED => "COLD",
            true => "FN",
            false => self.cold_linkage,
        }
    }

    pub fn prototype(&self, id: DefId) -> String {
        self.signature(id, self.linkage(id), &self.name(id))
    }

    pub fn signature(&self, id: DefId, linkage: &str, name: &str) -> String {
        let def = self.book.def(id);
        let params = def.param_wires().map(|wire| format!("{} {wire}", c_type(def.wires[wire.index()])));
        format!("{linkage} {} {name}(Machine *m{})", results_type(&def.results), after_machine(params))
    }

    /// A call whose bounce, if it makes one, is for the caller to return.
    pub fn tail_call(&self, id: DefId, arguments: &[String]) -> String {
        format!("{}(m{})", self.name(id), after_machine(arguments))
    }

    pub fn call(&self, id: DefId, arguments: &[String]) -> String {
        let call = self.tail_call(id, arguments);
        if self.bounces[id.index()] { format!("settle(m, {call})") } else { call }
    }
}
