//! Keeps tail calls in tail position.
//!
//! If a caller's results lay differently from its callee's, it would have to convert them, and a loop of such calls
//! would fill the stack. A def agrees with itself. Every other loop goes through closures or mutual recursion, and the
//! defs on it all give one term, as a closure does.

use petgraph::Direction::Incoming;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashSet;

use crate::builtin::Callee;
use crate::typed::{Code, DefId, Expr, Program};

/// The defs that `main` reaches whose result must be one term, whatever its shape.
pub(super) fn must_give_term(program: &dyn Program, main: DefId) -> FxHashSet<DefId> {
    let mut tail_calls = DiGraphMap::<DefId, ()>::new();
    let mut on_a_loop = Vec::new();
    let mut reached = FxHashSet::from_iter([main]);
    let mut pending = vec![main];
    while let Some(def) = pending.pop() {
        let body = program.body(def);
        let Code::Expr(expr) = &body.code else { continue };
        let mut parts = vec![(expr, true)];
        while let Some((expr, is_tail)) = parts.pop() {
            expr.each_part(&mut |part, is_result| parts.push((part, is_tail && is_result)));
            if let Expr::Call(call) = expr
                && let Callee::Def(callee) = Callee::of(program, call.def)
            {
                pending.extend(reached.insert(callee).then_some(callee));
                if is_tail {
                    tail_calls.add_edge(def, callee, ());
                }
            }
            on_a_loop.extend((is_tail && matches!(expr, Expr::Apply(..))).then_some(def));
        }
    }
    on_a_loop.extend(kosaraju_scc(&tail_calls).into_iter().filter(|cycle| cycle.len() > 1).flatten());

    let mut gives_term = FxHashSet::default();
    while let Some(def) = on_a_loop.pop() {
        if gives_term.insert(def) {
            on_a_loop.extend(tail_calls.neighbors_directed(def, Incoming));
        }
    }
    gives_term
}
