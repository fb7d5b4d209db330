//! Keeps tail calls in tail position.
//!
//! If a caller's results lay differently from its callee's, it would have to convert them, and a loop of such calls
//! would fill the stack. A def agrees with itself. Every other loop goes through closures or mutual recursion, and the
//! defs on it all give one term, as a closure does.

use petgraph::Direction::Incoming;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashSet;

use super::call_graph::CallGraph;
use crate::typed::DefId;

/// The defs whose result must be one term, whatever its shape.
pub(super) fn must_give_term(graph: &CallGraph) -> FxHashSet<DefId> {
    let tail_calls: DiGraphMap<DefId, ()> =
        graph.calls().filter(|(caller, _)| caller.is_tail).map(|(caller, callee)| (caller.def, callee)).collect();
    let mut on_a_loop = graph.end_in_closures.clone();
    on_a_loop.extend(kosaraju_scc(&tail_calls).into_iter().filter(|cycle| cycle.len() > 1).flatten());

    let mut gives_term = FxHashSet::default();
    while let Some(def) = on_a_loop.pop() {
        if gives_term.insert(def) {
            on_a_loop.extend(tail_calls.neighbors_directed(def, Incoming));
        }
    }
    gives_term
}
