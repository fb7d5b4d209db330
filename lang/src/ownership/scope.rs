//! Which defs are worth analysing. It reads the checker's terms, so that the others are never elaborated.

use rustc_hash::FxHashSet;

use crate::builtin::twin_name;

use crate::term::{Book, ParallelLoop};
use crate::typed::DefId;

/// Every operation on a view mentions one of these types.
const VIEW_TYPES: [&str; 4] = ["Array", "Frozen", "Tensor", "FrozenTensor"];

pub(crate) struct Scope {
    /// The program's own defs that may touch a view, templates aside: `main`, and then callers before their callees.
    pub(super) defs: Vec<DefId>,
    /// Whether any code can duplicate a view.
    pub(super) has_unsafe: bool,
    /// The defs known to have no view in them or in what they call.
    without_views: FxHashSet<DefId>,
    /// Those of the program's own kernels.
    pub(super) loops: Vec<ParallelLoop>,
}

impl Scope {
    pub fn of(book: &Book) -> Scope {
        let twin =
            |def| Some(book.def(def)).filter(|def| def.in_base).and_then(|def| book.base_def(&twin_name(&def.name)));
        let mentioned_by = book.mentioned_by(twin);
        let is_reached = |def: &DefId| !book.def(*def).in_base || !mentioned_by[def.0 as usize].is_empty();
        let mut without_views: FxHashSet<_> = (0..mentioned_by.len() as u32).map(DefId).filter(is_reached).collect();
        let has_unsafe = without_views.iter().any(|&def| book.def(def).taints());

        let mut pending: Vec<_> = VIEW_TYPES.iter().filter_map(|name| book.base_def(name)).collect();
        while let Some(def) = pending.pop() {
            if without_views.remove(&def) {
                pending.extend(&mentioned_by[def.0 as usize]);
            }
        }

        let latest_first = book.order.iter().rev().filter(|step| step.gives_body).map(|step| step.def);
        let is_wanted = |def: &DefId| {
            let entry = book.def(*def);
            !entry.in_base
                && !without_views.contains(def)
                && entry.function().is_some_and(|function| function.templates() == 0)
        };
        let defs = book.defs.declared("main").map(DefId).into_iter().chain(latest_first).filter(is_wanted).collect();
        let loops = book.parallel_loops.iter().filter(|own| !book.sources.in_base(own.span)).cloned().collect();
        Scope { defs, has_unsafe, without_views, loops }
    }

    pub(super) fn may_touch_views(&self, def: DefId) -> bool {
        !self.without_views.contains(&def)
    }
}
