//! Makes a `par` of a recursion that splits views, forks on the parts and joins them, or that only reduces.
//!
//! Its leaves are the iterations. Each call from outside goes to a new definition, which works out their number and
//! their arguments. What is not known of those at compile time is tested once, and the recursion runs if the test fails.

mod balanced;
mod combine;
mod descent;
mod entry;
mod flatten;
mod halving;
mod linear;
mod ragged;
mod shape;
mod strides;
mod walk;

use entry::{Entries, Known};
use rustc_hash::{FxHashMap, FxHashSet};
use shape::Tree;

use super::lengths::Lengths;
use crate::{Book, Calls, DefId, Finding, Irregularity, Op, Origin};

/// Each recursion is looked at once, so the call that a failed test leads to stays as it is.
#[derive(Default)]
pub struct Trees {
    seen: FxHashSet<DefId>,
}

/// Definitions that call each other, and fork on some of those calls.
struct Recursion {
    members: Vec<DefId>,
    /// Of a fork.
    origin: Origin,
}

impl Trees {
    /// `old` has the number that each definition had.
    pub fn rename(&mut self, old: &[DefId]) {
        self.seen = (0..).map(DefId).zip(old).filter(|(_, old)| self.seen.contains(old)).map(|(new, _)| new).collect();
    }

    /// Gives the definitions that it has changed. A tree that another's leaves call waits, since they will then know more.
    pub fn make_loops(&mut self, book: &mut Book, lengths: &mut Lengths) -> Vec<DefId> {
        let calls = Calls::new(book);
        let order = calls.callees_first(book.roots());
        let components = calls.only(|reference| !reference.fixes_signature()).components();
        let mut recursions = recursions(book, &order, &components);
        recursions.retain(|_, recursion| recursion.members.iter().all(|id| !self.seen.contains(id)));
        if recursions.is_empty() {
            return Vec::new();
        }
        let (mut callers, mut callees) = (vec![Vec::new(); book.defs.len()], vec![Vec::new(); book.defs.len()]);
        let is_reached: FxHashSet<_> = order.iter().copied().collect();
        for reference in calls.references().filter(|reference| is_reached.contains(&reference.from)) {
            callers[reference.to.index()].push(reference.from);
            callees[reference.from.index()].push(reference.to);
        }
        // A part that has been copied to a device and back no longer lies beside its sibling.
        let offloads = book.offloads();
        let may_copy = calls
            .reaching(|id| offloads && book.def(id).net.any(|agent, _| matches!(agent.op, Op::Offload | Op::Apply)));

        let mut waits = vec![false; book.defs.len()];
        let mut retargets = FxHashMap::default();
        for &id in order.iter().rev() {
            if !waits[id.index()]
                && let Some(recursion) = recursions.remove(&components[id.index()])
            {
                self.seen.extend(&recursion.members);
                let found = convert(book, lengths, &recursion, &callers, may_copy[id.index()], &mut retargets);
                waits[id.index()] = found.iter().any(|finding| !matches!(finding, Finding::StaysForks(_)));
                found.into_iter().for_each(|finding| book.remark(recursion.origin, finding));
            }
            if waits[id.index()] {
                callees[id.index()].iter().for_each(|callee| waits[callee.index()] = true);
            }
        }
        let callers: FxHashSet<_> = retargets.keys().map(|&(caller, _)| caller).collect();
        for &caller in &callers {
            book.defs[caller.index()].net.visit_mut(&mut |agent| {
                let callees = match &mut agent.op {
                    Op::Call(callee) => std::slice::from_mut(callee),
                    Op::Fork(callees) => callees,
                    _ => return,
                };
                for (branch, callee) in callees.iter_mut().enumerate() {
                    *callee = *retargets.get(&(caller, (agent.outputs[0], branch))).unwrap_or(callee);
                }
            });
        }
        callers.into_iter().collect()
    }
}

/// By the numbers of their components.
fn recursions(book: &Book, order: &[DefId], components: &[usize]) -> FxHashMap<usize, Recursion> {
    let mut recursions = FxHashMap::default();
    for &id in order {
        let own = components[id.index()];
        book.def(id).net.visit(&mut |agent, _| {
            if matches!(agent.op, Op::Fork(_)) && agent.callees().iter().any(|callee| components[callee.index()] == own)
            {
                recursions.insert(own, Recursion { members: Vec::new(), origin: agent.origin });
            }
        });
    }
    for &id in order.iter().rev() {
        recursions.entry(components[id.index()]).and_modify(|recursion| recursion.members.push(id));
    }
    recursions
}

/// A call, by its caller, its agent's first output, and its place among that agent's branches.
type Site = (DefId, (crate::Wire, usize));

/// Finds what to call in place of a recursion, at each site.
fn convert(
    book: &mut Book,
    lengths: &mut Lengths,
    recursion: &Recursion,
    callers: &[Vec<DefId>],
    may_copy: bool,
    retargets: &mut FxHashMap<Site, DefId>,
) -> Vec<Finding> {
    /// Each is tried as the root, with the others inlined.
    const MOST_MEMBERS: usize = 8;
    let mut members = recursion.members.clone();
    if members.len() > MOST_MEMBERS {
        return vec![Finding::StaysForks(Irregularity::Calls)];
    }
    let is_entered = |id: &DefId| callers[id.index()].iter().any(|caller| !recursion.members.contains(caller));
    members.sort_by_key(|id| !is_entered(id));
    let mut first_problem = None;
    for &root in &members {
        let def = flatten::flatten(book, root, &members);
        let given = lengths.given_back(book, root, &def);
        let tree = match Tree::of(book, root, &def, &given, &members) {
            Ok(tree) if may_copy && !tree.arrays.is_empty() => Err(Irregularity::Join),
            found => found,
        };
        let tree = match tree {
            Ok(tree) => tree,
            Err(why) => {
                first_problem.get_or_insert(why);
                continue;
            }
        };
        let mut sites = Vec::new();
        let is_outside = |caller: &DefId| if is_entered(&root) { !members.contains(caller) } else { *caller != root };
        let mut outside: Vec<_> = callers[root.index()].iter().copied().filter(is_outside).collect();
        outside.dedup();
        for caller in outside {
            book.def(caller).net.visit(&mut |agent, _| {
                for (branch, call) in agent.branches(book).into_iter().enumerate().filter(|(_, call)| call.def == root)
                {
                    sites.push(((caller, (agent.outputs[0], branch)), Known::at(lengths, caller, call.inputs)));
                }
            });
        }
        let mut entries = Entries::new(book, &tree, recursion.origin);
        let enter = |(site, known)| match entries.entry(book, known) {
            Ok((entry, finding)) => {
                retargets.insert(site, entry);
                finding
            }
            Err(why) => Finding::StaysForks(why),
        };
        return sites.into_iter().map(enter).collect();
    }
    first_problem.map(Finding::StaysForks).into_iter().collect()
}
