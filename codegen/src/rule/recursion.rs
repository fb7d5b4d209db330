//! Makes the calls at the bottom of a recursive tree cheap, since they are nearly all of its calls.
//!
//! Half of them only reach a base case, so callers get a *peel*: the tests and the base cases alone, inlined. A small
//! definition is also unrolled a level or two into itself. Those copies neither check the stack nor offer their forks,
//! and that loses nothing, because each step of one takes constant time apart from its calls to the whole rule.

use super::Rule;
use super::places::{Place, find_places};
use crate::convention::Conventions;
use crate::text::{Lines, after_machine, c_type, results_type};
use bend_net::{Agent, Book, Def, DefId, Net, Op, Wire};

/// In agents: the most that the copies at the first level, and at the second, may come to.
const MOST_UNROLLED: [usize; 2] = [144, 96];
/// The same for a rule with places, whose agents are mostly no code at all.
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
    pub places: Vec<Place>,
}

/// Which C function is being written for a definition.
#[derive(Clone, Copy, PartialEq)]
pub enum Version {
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
        let places = find_places(book, id);
        let limits = if places.is_empty() { MOST_UNROLLED } else { MOST_UNROLLED_IN_PLACE };
        let fits = |&(level, most): &(u32, usize)| def.net.size() * calls.pow(level) <= most;
        let levels = if def.net.any(does_more) { 0 } else { (1..).zip(limits).take_while(fits).count() };
        let has_peel = peel_size(def, &def.net).is_some_and(|size| size * calls <= MOST_PEELED);
        Recursion { is_tree: true, has_peel, levels, places }
    }

    /// Each inlined version comes after those that it calls.
    pub fn versions(&self) -> impl Iterator<Item = Version> {
        let unrolled = (0..self.levels).map(Version::Unrolled);
        self.has_peel.then_some(Version::Peel).into_iter().chain(unrolled).chain([Version::Whole])
    }

    /// Of the rule's results, those that are not left in places.
    pub fn returned<T: Clone>(&self, results: &[T]) -> Vec<T> {
        let is_returned = |index: &usize| self.places.iter().all(|place| place.result != *index);
        (0..results.len()).filter(is_returned).map(|index| results[index].clone()).collect()
    }

    /// The address at which a parameter arrives, if it has a place.
    pub fn address_of(&self, param: Wire) -> Option<String> {
        self.places.iter().find(|place| place.param == param).map(|place| place.address())
    }
}

impl Version {
    pub fn name(self, conventions: &Conventions, id: DefId) -> String {
        match self {
            Version::Whole if conventions.recursion(id).places.is_empty() => conventions.name(id),
            Version::Whole => format!("placed_{}", conventions.name(id)),
            Version::Unrolled(below) => format!("unrolled{below}_{}", conventions.name(id)),
            Version::Peel => format!("peel_{}", conventions.name(id)),
        }
    }

    pub fn signature(self, conventions: &Conventions, id: DefId) -> String {
        let (def, recursion) = (conventions.book.def(id), conventions.recursion(id));
        let params = def.param_wires().map(|wire| match recursion.address_of(wire) {
            Some(address) => format!("Addr {address}"),
            None => format!("{} {wire}", c_type(def.wires[wire.index()])),
        });
        let linkage = if self == Version::Whole { conventions.linkage(id) } else { "HOT" };
        let results = results_type(&recursion.returned(&def.results));
        format!("{linkage} {results} {}(Machine *m{})", self.name(conventions, id), after_machine(params))
    }
}

/// A rule may call any version of one that comes after it.
pub fn declare_versions(out: &mut Lines, conventions: &Conventions, id: DefId) {
    for version in conventions.recursion(id).versions() {
        out.line(format!("{};", version.signature(conventions, id)));
    }
    if !conventions.recursion(id).places.is_empty() {
        out.line(format!("{};", conventions.prototype(id)));
    }
}

impl Rule<'_> {
    /// The version of a definition that this function calls.
    pub(super) fn version_of(&self, callee: DefId) -> Version {
        let recursion = self.conventions.recursion(callee);
        let levels = if let Version::Unrolled(below) = self.version { below } else { recursion.levels };
        match levels.checked_sub(1) {
            Some(below) if callee == self.id => Version::Unrolled(below),
            _ if recursion.has_peel && self.conventions.is_hot(self.id) => Version::Peel,
            _ => Version::Whole,
        }
    }

    /// In a peel, leaves a path that is no base case to the whole rule, and says whether it did.
    pub(super) fn defers_to_whole(&mut self, net: &Net) -> bool {
        let defers = self.version == Version::Peel && peel_size(self.def, net).is_none();
        if defers {
            let recursion = self.conventions.recursion(self.id);
            let arguments = self.def.param_wires().map(|wire| recursion.address_of(wire).unwrap_or(wire.to_string()));
            let whole = Version::Whole.name(self.conventions, self.id);
            self.out.line(format!("return {whole}(m{});", after_machine(arguments)));
        }
        defers
    }
}
