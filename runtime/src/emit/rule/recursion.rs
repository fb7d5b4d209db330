//! Makes the calls at the bottom of a recursive tree cheap, since they are nearly all of its calls.
//!
//! Half of them only reach a base case, so callers get a *peel*: the tests and the base cases alone, inlined. A small
//! definition is also unrolled a level or two into itself. Those copies neither check the stack nor offer their forks,
//! and that loses nothing, because they take constant time apart from their calls to the whole rule.

use super::Rule;
use crate::emit::convention::Conventions;
use crate::emit::text::{Lines, after_machine};
use crate::net::{Agent, Def, DefId, Net, Op};

/// In agents, for one level and for two.
const LARGEST_UNROLLED: [usize; 2] = [72, 24];
const LARGEST_BASE_CASE: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Recursion {
    /// Whether one path calls the definition itself more than once.
    pub is_tree: bool,
    has_peel: bool,
    /// How many copies lie between the whole rule and its next call.
    pub levels: usize,
}

/// Which C function is being written for a definition.
#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    Whole,
    /// With this many more copies below it.
    Unrolled(usize),
    Peel,
}

fn tail_switch(net: &Net) -> Option<(&[Agent], &crate::net::Switch)> {
    let (last, before) = net.agents.split_last().filter(|_| net.ends_in_tail())?;
    if let Op::Switch(switch) = &last.op { Some((before, switch)) } else { None }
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

/// Whether some base case is reached by agents that the whole rule can fire again.
fn reaches_base_case(def: &Def, net: &Net) -> bool {
    let only_looks = |agent: &Agent| match agent.op {
        Op::Which | Op::Peek(_) | Op::Operate(_) => true,
        Op::Dup => def.wires[agent.outputs[0].index()].is_scalar(),
        Op::Era => def.type_of(agent.inputs[0]).is_scalar(),
        Op::View(op) => op.measures(),
        _ => false,
    };
    is_base_case(net)
        || tail_switch(net).is_some_and(|(before, switch)| {
            before.len() <= LARGEST_BASE_CASE
                && before.iter().all(only_looks)
                && switch.cases.len() < 4
                && switch.arms().any(|arm| reaches_base_case(def, arm))
        })
}

impl Recursion {
    pub fn of(def: &Def, id: DefId) -> Recursion {
        if most_calls(&def.net, id) < 2 {
            return Recursion::default();
        }
        let does_more = |agent: &Agent, _| {
            agent.is_costly() && (agent.callees().is_empty() || agent.callees().iter().any(|&callee| callee != id))
        };
        let size = if def.net.any(does_more) { usize::MAX } else { def.net.size() };
        let levels = LARGEST_UNROLLED.iter().filter(|&&largest| size <= largest).count();
        Recursion { is_tree: true, has_peel: reaches_base_case(def, &def.net), levels }
    }

    /// The inlined versions, each after those that it calls.
    pub fn versions(self) -> impl Iterator<Item = Version> {
        self.has_peel.then_some(Version::Peel).into_iter().chain((0..self.levels).map(Version::Unrolled))
    }
}

impl Version {
    pub fn name(self, conventions: &Conventions, id: DefId) -> String {
        match self {
            Version::Whole => conventions.name(id),
            Version::Unrolled(below) => format!("unrolled{below}_{}", conventions.name(id)),
            Version::Peel => format!("peel_{}", conventions.name(id)),
        }
    }
}

/// A rule may call the peel of one that comes after it.
pub fn declare_versions(out: &mut Lines, conventions: &Conventions, id: DefId) {
    for version in conventions.recursion(id).versions() {
        out.line(format!("{};", conventions.signature(id, "HOT", &version.name(conventions, id))));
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
        let defers = self.version == Version::Peel && !reaches_base_case(self.def, net);
        if defers {
            self.out.line(format!(
                "return {}(m{});",
                self.conventions.name(self.id),
                after_machine(self.def.param_wires())
            ));
        }
        defers
    }
}
