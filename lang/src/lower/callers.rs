//! Where the program calls into Base, so that a fail-stop there can name a line of the program's own.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtin::Callee;
use crate::typed::{Code, DefId, Expr, Program, Site};

/// More places than this are of no help.
const MOST_PLACES: usize = 3;

/// For each def that `main` reaches, the defs that call it and where.
pub(super) struct Callers(FxHashMap<DefId, Vec<(DefId, Site)>>);

impl Callers {
    pub fn of(program: &dyn Program, main: DefId) -> Callers {
        let (mut callers, mut pending) = (FxHashMap::from_iter([(main, Vec::new())]), vec![main]);
        while let Some(def) = pending.pop() {
            let body = program.body(def);
            let Code::Expr(expr) = &body.code else { continue };
            let mut parts = vec![expr];
            while let Some(expr) = parts.pop() {
                expr.each_part(&mut |part, _| parts.push(part));
                if let Expr::Call(call) = expr
                    && let Callee::Def(callee) = Callee::of(program, call.def)
                {
                    pending.extend((!callers.contains_key(&callee)).then_some(callee));
                    callers.entry(callee).or_default().push((def, call.site));
                }
            }
        }
        Callers(callers)
    }

    /// The program's calls that lead to this def of Base. A run does not record which of them it came through.
    pub fn describe(&self, program: &dyn Program, def: DefId) -> Option<String> {
        let (mut entries, mut seen, mut pending) = (BTreeSet::new(), FxHashSet::from_iter([def]), vec![def]);
        while let Some(callee) = pending.pop() {
            for &(caller, site) in self.0.get(&callee)? {
                if program.signature(caller).in_base {
                    pending.extend(seen.insert(caller).then_some(caller));
                } else {
                    entries.insert((site, callee));
                }
            }
        }
        let place = |&(site, callee): &(Site, DefId)| {
            let signature = program.signature(callee);
            let name = signature.name.trim_start_matches("$run.").split('~').next().unwrap_or_default();
            Some(format!("{} (inside `{name}`)", program.locate(site)?))
        };
        let mut places: Vec<_> = entries.iter().filter_map(place).take(MOST_PLACES + 1).collect();
        places.get_mut(MOST_PLACES).into_iter().for_each(|last| *last = "a later call".into());
        (!places.is_empty()).then(|| places.join(" or "))
    }
}
