//! Which definitions get a fused rule, and how each is called.

use bend_net::{self as net, Agent, Book, DefId, Port};
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Flow;
use super::rule::{Recursion, Rest, par_ranges};
use super::sharing::Sharing;
use super::strides::Strides;
use super::{arrivals, cold};
use crate::device::{Plan, Yields};
use crate::ir::{Linkage, Ownership, Type};

pub struct Conventions<'a> {
    pub book: &'a Book,
    /// For the net evaluator of a device.
    pub plan: Option<&'a Plan>,
    pub strides: Strides,
    is_fused: Vec<bool>,
    flow: Flow,
    recursions: Vec<Recursion>,
    sharing: Option<Sharing>,
    par_ranges: FxHashMap<DefId, Rest>,
    /// Those of them that a run spends next to no time in.
    brief_ranges: FxHashSet<DefId>,
    /// That of a rule which is not hot.
    cold_linkage: Linkage,
}

impl<'a> Conventions<'a> {
    pub fn for_cpu(book: &'a Book) -> Conventions<'a> {
        let mut conventions = Conventions::new(book);
        conventions.is_fused = cold::choose_fused(book, &conventions.flow.repeats);
        conventions.par_ranges = par_ranges(book);
        conventions.brief_ranges = arrivals::brief_ranges(book, &conventions.flow.repeats, &conventions.par_ranges);
        Conventions::on_cpu(conventions)
    }

    /// With no definition left to the reducer.
    pub fn all_on_cpu(book: &'a Book) -> Conventions<'a> {
        Conventions::on_cpu(Conventions::new(book))
    }

    fn on_cpu(mut conventions: Conventions<'a>) -> Conventions<'a> {
        let book = conventions.book;
        for id in book.ids() {
            if conventions.is_hot(id) && !conventions.bounces(id) && conventions.par_range(id).is_none() {
                conventions.recursions[id.index()] = Recursion::of(book, id);
            }
        }
        conventions.sharing = Sharing::of(book);
        if cold::is_too_much(book, conventions.fused().filter(|&id| !conventions.is_hot(id))) {
            conventions.cold_linkage = Linkage::Unoptimised;
        }
        conventions
    }

    pub fn for_device(plan: &'a Plan) -> Conventions<'a> {
        Conventions { plan: Some(plan), is_fused: plan.is_fused.clone(), ..Conventions::new(&plan.book) }
    }

    /// Before it is settled which definitions are fused.
    pub fn new(book: &'a Book) -> Conventions<'a> {
        Conventions {
            book,
            plan: None,
            strides: Strides::of(book),
            is_fused: vec![true; book.defs.len()],
            flow: Flow::new(book),
            recursions: vec![Recursion::default(); book.defs.len()],
            sharing: None,
            par_ranges: FxHashMap::default(),
            brief_ranges: FxHashSet::default(),
            cold_linkage: Linkage::Cold,
        }
    }

    pub fn fused(&self) -> impl Iterator<Item = DefId> {
        self.book.ids().filter(|&id| self.is_fused(id))
    }

    pub fn is_fused(&self, id: DefId) -> bool {
        self.is_fused[id.index()]
    }

    /// How a fused rule may yield, on a device.
    pub fn yields(&self, id: DefId) -> Option<&'a Yields> {
        self.plan.map(|plan| &plan.yields[id.index()])
    }

    /// Whether a tail call must go by way of a closure, so that a cycle of them uses no stack.
    pub fn must_bounce(&self, caller: DefId, callee: DefId) -> bool {
        caller != callee && self.flow.is_mutual[caller.index()] && self.flow.is_mutual[callee.index()]
    }

    pub(super) fn recursion(&self, id: DefId) -> &Recursion {
        &self.recursions[id.index()]
    }

    /// The agent whose model has this definition as its recursion, if its rule is to be a loop.
    pub(super) fn par_range(&self, id: DefId) -> Option<&Rest> {
        self.par_ranges.get(&id)
    }

    /// Whether a value that a definition owns is known to have no other holder.
    pub fn is_unique(&self, id: DefId, value: Port) -> bool {
        self.sharing.as_ref().zip(value.wire()).is_some_and(|(sharing, wire)| sharing.is_unique(id, wire))
    }

    pub fn bounces(&self, id: DefId) -> bool {
        self.flow.bounces[id.index()]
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
            agent.op == net::Op::Apply || agent.callees().iter().any(|callee| self.flow.bounces[callee.index()])
        };
        self.flow.recurses[id.index()] || self.book.def(id).net.any(enters_closure)
    }

    /// Only letters and digits of the program's own name reach the C, and only to help its reader.
    pub fn name(&self, id: DefId) -> String {
        let hint = self.book.def(id).name.chars().take(40).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
        format!("rule{}_{}", id.0, hint.collect::<String>())
    }

    pub fn linkage(&self, id: DefId) -> Linkage {
        match self.is_hot(id) {
            true if self.brief_ranges.contains(&id) => Linkage::Light,
            true if self.flow.recurses[id.index()] && self.flow.reaches_loop[id.index()] => Linkage::Single,
            true if self.recursion(id).is_tree => Linkage::Single,
            true => Linkage::Auto,
            false => self.cold_linkage,
        }
    }

    /// The type of the value that stands for such a wire.
    pub fn ty(&self, wire: net::Type) -> Type {
        match wire {
            net::Type::Any => Type::Term,
            net::Type::Scalar(scalar) => Type::Scalar(scalar),
            net::Type::Array if self.book.aliases_arrays => Type::View(Ownership::Shared),
            net::Type::Array => Type::View(Ownership::Unique),
            net::Type::Frozen => Type::View(Ownership::Frozen),
        }
    }

    pub fn types(&self, wires: &[net::Type]) -> Vec<Type> {
        wires.iter().map(|&wire| self.ty(wire)).collect()
    }
}
