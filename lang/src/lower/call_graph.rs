//! Who calls whom, among the defs that `main` reaches.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtin::Callee;
use crate::typed::{Code, CtorId, DefId, Expr, Program, Site};

/// More places than this are of no help.
const MOST_PLACES: usize = 3;

#[derive(Default)]
pub(super) struct CallGraph {
    /// For each def, the calls of it.
    callers: FxHashMap<DefId, Vec<Caller>>,
    /// The defs whose last act may be to apply a closure.
    pub end_in_closures: Vec<DefId>,
    /// Those of [`Body::varying`](crate::typed::Body::varying), for all the defs.
    pub varying: FxHashSet<CtorId>,
}

pub(super) struct Caller {
    pub def: DefId,
    site: Site,
    pub is_tail: bool,
}

impl CallGraph {
    pub fn of(program: &dyn Program, main: DefId) -> CallGraph {
        let (mut graph, mut pending) = (CallGraph::default(), vec![main]);
        graph.callers.insert(main, Vec::new());
        while let Some(def) = pending.pop() {
            let body = program.body(def);
            graph.varying.extend(&body.varying);
            let Code::Expr(expr) = &body.code else { continue };
            let mut parts = vec![(expr, true)];
            while let Some((expr, is_tail)) = parts.pop() {
                expr.each_part(&mut |part, is_result| parts.push((part, is_tail && is_result)));
                match expr {
                    Expr::Call(call) if let Callee::Def(callee) = Callee::of(program, call.def) => {
                        pending.extend((!graph.callers.contains_key(&callee)).then_some(callee));
                        graph.callers.entry(callee).or_default().push(Caller { def, site: call.site, is_tail });
                    }
                    Expr::Apply(..) if is_tail => graph.end_in_closures.push(def),
                    _ => {}
                }
            }
        }
        graph
    }

    /// Each call, with its callee.
    pub fn calls(&self) -> impl Iterator<Item = (&Caller, DefId)> {
        self.callers.iter().flat_map(|(&callee, callers)| callers.iter().map(move |caller| (caller, callee)))
    }

    /// The program's calls that lead to this def of Base, for a fail-stop there to name. A run does not record which of
    /// them it came through.
    pub fn entries_to(&self, program: &dyn Program, def: DefId) -> Option<String> {
        let (mut entries, mut seen, mut pending) = (BTreeSet::new(), FxHashSet::from_iter([def]), vec![def]);
        while let Some(callee) = pending.pop() {
            for &Caller { def: caller, site, .. } in self.callers.get(&callee)? {
                if program.signature(caller).in_base {
                    pending.extend(seen.insert(caller).then_some(caller));
                } else {
                    entries.insert((site, program.signature(callee).original));
                }
            }
        }
        let place = |&(site, callee): &(Site, DefId)| {
            let signature = program.signature(callee);
            let name = signature.declared_name().trim_start_matches("$run.");
            Some(format!("{} (inside `{name}`)", program.locate(site)?))
        };
        let mut places: Vec<_> = entries.iter().filter_map(place).take(MOST_PLACES + 1).collect();
        places.get_mut(MOST_PLACES).into_iter().for_each(|last| *last = "a later call".into());
        (!places.is_empty()).then(|| places.join(" or "))
    }
}
