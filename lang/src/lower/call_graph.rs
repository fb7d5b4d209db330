//! Who calls whom, among the defs that the roots reach.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtin::{Callee, Meaning, RangeParts};
use crate::typed::{Code, CtorId, DefId, Expr, Program};

#[derive(Default)]
pub(super) struct CallGraph {
    /// For each def, the calls of it.
    callers: FxHashMap<DefId, Vec<Caller>>,
    /// The defs whose last act may be to apply a closure.
    pub end_in_closures: Vec<DefId>,
    /// Those of [`Body::varying`](crate::typed::Body::varying), for all the defs.
    pub varying: FxHashSet<CtorId>,
    /// The defs of Base that may stop the run at a place of their own, or of the defs of Base that they call. A
    /// `Range.fork` counts as one, since a remark on it names its call too.
    pub may_stop: FxHashSet<DefId>,
}

pub(super) struct Caller {
    pub def: DefId,
    pub is_tail: bool,
}

impl CallGraph {
    pub fn of(program: &dyn Program, roots: &[DefId]) -> CallGraph {
        let (mut graph, mut pending) = (CallGraph::default(), roots.to_vec());
        graph.callers.extend(roots.iter().map(|&root| (root, Vec::new())));
        let is_node = |constructor| matches!(Meaning::of(program, constructor), Meaning::Node(_));
        let mut stopping = Vec::new();
        while let Some(def) = pending.pop() {
            let body = program.body(def);
            graph.varying.extend(&body.varying);
            let Code::Expr(expr) = &body.code else { continue };
            let in_base = program.signature(def).in_base;
            stopping.extend(RangeParts::of(program, def).map(|_| def));
            let mut parts = vec![(expr, true)];
            while let Some((expr, is_tail)) = parts.pop() {
                expr.each_part(&mut |part, is_result| parts.push((part, is_tail && is_result)));
                match expr {
                    Expr::Call(call) if let Callee::Def(callee) = Callee::of(program, call.def) => {
                        pending.extend((!graph.callers.contains_key(&callee)).then_some(callee));
                        graph.callers.entry(callee).or_default().push(Caller { def, is_tail });
                    }
                    Expr::Apply(..) if is_tail => graph.end_in_closures.push(def),
                    _ if !in_base => {}
                    Expr::Call(call) if !matches!(Callee::of(program, call.def), Callee::Number(_)) => {
                        stopping.push(def)
                    }
                    Expr::Construct(constructor, ..) if is_node(*constructor) => stopping.push(def),
                    Expr::Match { arms, .. } if arms.iter().any(|arm| is_node(arm.constructor)) => stopping.push(def),
                    _ => {}
                }
            }
        }
        while let Some(def) = stopping.pop() {
            if program.signature(def).in_base && graph.may_stop.insert(def) {
                stopping.extend(graph.callers[&def].iter().map(|caller| caller.def));
            }
        }
        graph
    }

    /// Each call, with its callee.
    pub fn calls(&self) -> impl Iterator<Item = (&Caller, DefId)> {
        self.callers.iter().flat_map(|(&callee, callers)| callers.iter().map(move |caller| (caller, callee)))
    }
}
