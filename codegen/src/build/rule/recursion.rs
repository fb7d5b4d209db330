//! Makes the calls at the bottom of a recursive tree cheap, since they are nearly all of its calls.
//!
//! Half of them only reach a base case, so callers get a *peel*: the tests and the base cases alone, inlined. A small
//! definition is also unrolled a level or two into itself. Those copies neither check the stack nor offer their forks,
//! and that loses nothing, because each step of one takes constant time apart from its calls to the whole rule.

use bend_net::{Agent, Book, Def, DefId, Net, Op, Wire};

use super::destinations::{Destination, find_destinations};
use super::{Ending, Rule};
use crate::build::Conventions;
use crate::ir::{Exit, Linkage, Type};

/// In agents: the most that the copies at the first level, and at the second, may come to.
const MOST_UNROLLED: [usize; 2] = [144, 96];
/// The same for a rule with destinations, whose agents are mostly no code at all.
const MOST_UNROLLED_IN_PLACE: [usize; 2] = [144, 224];
/// In agents: the most that the peels at a rule's own calls may come to.
const MOST_PEELED: usize = 200;
const LARGEST_BASE_CASE: usize = 32;

#[derive(Clone, Default)]
pub struct Recursion {
    /// Whether one path calls the definition itself more than once.
    pub is_tree: bool,
    has_peel: bool,
    /// How many copies lie between the whole rule and its next call.
    levels: usize,
    pub destinations: Vec<Destination>,
}

/// Which of a definition's functions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Version {
    /// It takes the parameters and gives the results, with no bounce and no destination.
    Plain,
    Whole,
    /// With this many more copies below it.
    Unrolled(usize),
    Peel,
}

fn most_calls(net: &Net, id: DefId) -> usize {
    let calls = |agent: &Agent| match &agent.op {
        Op::Switch(switch) => switch.arms().map(|arm| most_calls(arm, id)).max().unwrap_or(0),
        _ => agent.callees().iter().filter(|&&callee| callee == id).count(),
    };
    net.agents.iter().map(calls).sum()
}

fn is_base_case(net: &Net) -> bool {
    net.size() <= LARGEST_BASE_CASE && !net.any(|agent, _| agent.is_costly())
}

/// The size of a net's peel, if some base case is reached by agents that the whole rule can fire again.
fn peel_size(def: &Def, net: &Net) -> Option<usize> {
    let only_looks = |agent: &Agent| match agent.op {
        Op::Which | Op::Peek(_) | Op::Operate(_) => true,
        Op::Dup => def.wires[agent.outputs[0].index()].is_scalar(),
        Op::Era => def.type_of(agent.inputs[0]).is_scalar(),
        Op::View(op) => op.measures(),
        _ => false,
    };
    if is_base_case(net) {
        return Some(net.size());
    }
    let (switch, (_, before)) = net.tail_switch().zip(net.tail())?;
    if before.len() > LARGEST_BASE_CASE || !before.iter().all(only_looks) || switch.cases.len() > 3 {
        return None;
    }
    let arms = switch.arms().filter_map(|arm| peel_size(def, arm)).reduce(|sum, size| sum + size)?;
    Some(net.agents.len() + arms)
}

impl Recursion {
    pub fn of(book: &Book, id: DefId) -> Recursion {
        let def = book.def(id);
        if most_calls(&def.net, id) < 2 {
            return Recursion::default();
        }
        let does_more = |agent: &Agent, _| {
            agent.is_costly() && (agent.callees().is_empty() || agent.callees().iter().any(|&callee| callee != id))
        };
        let mut calls = 0;
        def.net.visit(&mut |agent, _| calls += agent.callees().iter().filter(|&&callee| callee == id).count());
        let destinations = find_destinations(book, id);
        let limits = if destinations.is_empty() { MOST_UNROLLED } else { MOST_UNROLLED_IN_PLACE };
        let fits = |&(level, most): &(u32, usize)| def.net.size() * calls.pow(level) <= most;
        let levels = if def.net.any(does_more) { 0 } else { (1..).zip(limits).take_while(fits).count() };
        let has_peel = peel_size(def, &def.net).is_some_and(|size| size * calls <= MOST_PEELED);
        Recursion { is_tree: true, has_peel, levels, destinations }
    }

    /// Of the rule's results, those that are not left in destinations.
    pub fn returned<T: Copy>(&self, results: &[T]) -> Vec<T> {
        let is_returned = |index: &usize| self.destinations.iter().all(|destination| destination.result != *index);
        (0..results.len()).filter(is_returned).map(|index| results[index]).collect()
    }

    /// Whether a parameter arrives as the address of a destination.
    pub fn has_address(&self, param: Wire) -> bool {
        self.destinations.iter().any(|destination| destination.param == param)
    }
}

impl Version {
    /// Most definitions need no plain version beside the whole.
    pub(in crate::build) fn resolve(self, conventions: &Conventions, id: DefId) -> Version {
        let is_plain = conventions.recursion(id).destinations.is_empty() && !conventions.bounces(id);
        if self == Version::Plain && is_plain { Version::Whole } else { self }
    }

    pub fn name(self, conventions: &Conventions, id: DefId) -> String {
        match self.resolve(conventions, id) {
            Version::Whole => conventions.name(id),
            Version::Plain => format!("plain_{}", conventions.name(id)),
            Version::Unrolled(below) => format!("unrolled{below}_{}", conventions.name(id)),
            Version::Peel => format!("peel_{}", conventions.name(id)),
        }
    }

    pub(super) fn linkage(self, conventions: &Conventions, id: DefId) -> Linkage {
        match self {
            Version::Whole => conventions.linkage(id),
            Version::Plain => Linkage::Auto,
            Version::Unrolled(_) | Version::Peel => Linkage::Inline,
        }
    }

    /// The types of its parameters and of its results.
    pub(super) fn signature(self, conventions: &Conventions, id: DefId) -> (Vec<Type>, Vec<Type>) {
        let (def, recursion) = (conventions.book.def(id), conventions.recursion(id));
        let (mut params, results) = (conventions.types(def.param_types()), conventions.types(&def.results));
        if self == Version::Plain {
            return (params, results);
        }
        recursion.destinations.iter().for_each(|destination| params[destination.param.index()] = Type::Addr);
        (params, recursion.returned(&results))
    }
}

impl Rule<'_, '_> {
    /// The version of a definition that this function calls.
    pub(super) fn version_of(&self, callee: DefId) -> Version {
        let recursion = self.conventions.recursion(callee);
        let levels = if let Version::Unrolled(below) = self.version { below } else { recursion.levels };
        match levels.checked_sub(1) {
            Some(below) if callee == self.id => Version::Unrolled(below),
            _ if recursion.has_peel && self.is_hot() => Version::Peel,
            _ => Version::Whole,
        }
    }

    /// In a peel, leaves a path that is no base case to the whole rule.
    pub(super) fn defer_to_whole(&mut self, net: &Net) -> Option<Ending> {
        let defers = self.version == Version::Peel && peel_size(self.def, net).is_none();
        defers.then(|| (Exit::Return, self.call_version(self.id, Version::Whole, self.params.clone())))
    }
}
