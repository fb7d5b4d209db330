//! Which definitions get a fused rule, and how each is called.

use super::device::{Plan, Yields};
use super::flow::Flow;
use super::passing::handed_back;
use super::rule::Recursion;
use super::sharing::Sharing;
use super::text::{after_machine, c_type, results_type};
use super::{Target, cold};
use bend_net::{Agent, Book, DefId, Op, Port, Wire};

/// In loops. Inlining a deeper nest saves nothing, and the compiler would copy a long chain into each of its links.
const DEEPEST_INLINED: usize = 4;

pub struct Conventions<'a> {
    pub book: &'a Book,
    pub target: Target,
    /// On a device.
    pub plan: Option<&'a Plan>,
    is_fused: Vec<bool>,
    flow: Flow,
    recursions: Vec<Recursion>,
    sharing: Option<Sharing>,
    /// For each result, the parameter whose view it is.
    handed_back: Vec<Vec<Option<Wire>>>,
    /// What to put before a rule that is not hot.
    cold_linkage: &'static str,
}

impl<'a> Conventions<'a> {
    pub fn for_cpu(book: &'a Book) -> Conventions<'a> {
        let mut conventions = Conventions::new(book, Target::Cpu);
        conventions.is_fused = cold::choose_fused(book, &conventions.flow.repeats);
        for id in book.ids() {
            if conventions.is_hot(id) && !conventions.bounces(id) {
                conventions.recursions[id.index()] = Recursion::of(book, id);
            }
        }
        conventions.sharing = Sharing::of(book);
        if cold::is_too_much(book, conventions.fused().filter(|&id| !conventions.is_hot(id))) {
            conventions.cold_linkage = "UNOPTIMISED";
        }
        conventions
    }

    pub fn for_device(plan: &'a Plan) -> Conventions<'a> {
        let is_fused = plan.is_fused.clone();
        Conventions { plan: Some(plan), is_fused, ..Conventions::new(&plan.book, Target::Device) }
    }

    /// Before it is settled which definitions are fused.
    pub fn new(book: &'a Book, target: Target) -> Conventions<'a> {
        Conventions {
            book,
            target,
            plan: None,
            is_fused: vec![true; book.defs.len()],
            flow: Flow::new(book),
            recursions: vec![Recursion::default(); book.defs.len()],
            sharing: None,
            handed_back: handed_back::find(book),
            cold_linkage: "COLD",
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
        caller != callee && self.flow.is_mutual[caller.index()] && self.flow.is_mutual[callee.index()]
    }

    pub fn recursion(&self, id: DefId) -> &Recursion {
        &self.recursions[id.index()]
    }

    /// Whether a value that a definition owns is known to have no other holder.
    pub fn is_unique(&self, id: DefId, value: Port) -> bool {
        self.sharing.as_ref().zip(value.wire()).is_some_and(|(sharing, wire)| sharing.is_unique(id, wire))
    }

    pub fn bounces(&self, id: DefId) -> bool {
        self.flow.bounces[id.index()]
    }

    /// Whether the rule is entered again and again, and is no part of a recursion.
    pub fn is_inner(&self, id: DefId) -> bool {
        self.flow.is_inner[id.index()] && !self.flow.recurses[id.index()]
    }

    /// Whether the rule's name is that of a wrapper: see [`passing`](super::passing). Small rules are inlined instead.
    pub fn passes_words(&self, id: DefId) -> bool {
        self.target == Target::Cpu
            && self.is_hot(id)
            && !self.bounces(id)
            && (self.flow.recurses[id.index()] || self.flow.reaches_loop[id.index()])
            && self.recursion(id).places.is_empty()
            && self.book.def(id).param_types().iter().any(|ty| ty.is_view())
    }

    pub fn handed_back(&self, id: DefId) -> &[Option<Wire>] {
        &self.handed_back[id.index()]
    }

    /// The definitions that a closure may hold.
    pub fn closure_targets(&self) -> Vec<DefId> {
        let mut is_target = self.flow.is_mutual.clone();
        self.book.finish.inspect(|finish| is_target[finish.index()] = true);
        self.book.references().iter().for_each(|reference| is_target[reference.to.index()] |= reference.is_closure);
        self.book.ids().filter(|id| is_target[id.index()]).collect()
    }

    /// Whether the rule's speed matters more than the time it takes to compile. Most of a program runs once.
    pub fn is_hot(&self, id: DefId) -> bool {
        /// In wires. A longer definition is mostly literal data.
        const LONGEST: usize = 4000;
        self.flow.repeats[id.index()] && self.book.def(id).wires.len() <= LONGEST
    }

    /// Every cycle of frames has one of these on it.
    pub fn checks_stack(&self, id: DefId) -> bool {
        let enters_closure = |agent: &Agent, _| {
            agent.op == Op::Apply || agent.callees().iter().any(|callee| self.flow.bounces[callee.index()])
        };
        self.flow.recurses[id.index()] || self.book.def(id).net.any(enters_closure)
    }

    /// Only letters and digits of the program's own name reach the C, and only to help its reader.
    pub fn name(&self, id: DefId) -> String {
        let hint = self.book.def(id).name.chars().take(40).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
        format!("rule{}_{}", id.0, hint.collect::<String>())
    }

    pub fn linkage(&self, id: DefId) -> &'static str {
        if self.passes_words(id) { "HOT" } else { self.real_linkage(id) }
    }

    /// Of the function that holds the rule's code.
    pub fn real_linkage(&self, id: DefId) -> &'static str {
        match self.is_hot(id) {
            true if self.flow.recurses[id.index()] && self.flow.reaches_loop[id.index()] => "SINGLE",
            true if self.recursion(id).is_tree => "SINGLE",
            true if self.target == Target::Cpu && self.flow.loop_depths[id.index()] > DEEPEST_INLINED => "COLD",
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
        if self.flow.bounces[id.index()] { format!("settle(m, {call})") } else { call }
    }
}
