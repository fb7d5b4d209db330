//! The contexts of the fixed point that a run can reach. The others were met only while summaries were too small.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use typed_arena::Arena;

use super::scope::Scope;
use super::solve::{Context, ContextId, Solver};
use crate::source::SourceMap;
use crate::typed::{Program, Site};

pub(super) struct Solution<'a> {
    pub program: &'a dyn Program,
    pub sources: &'a SourceMap,
    pub has_unsafe: bool,
    pub contexts: Vec<Context>,
    pub reach: Reach,
}

/// The contexts that some others lead to, nearest first, each with one way there.
#[derive(Default)]
pub(super) struct Reach {
    pub order: Vec<ContextId>,
    callers: FxHashMap<ContextId, Option<Caller>>,
}

/// A context, and the place of its call if that names a def.
pub(super) type Caller = (ContextId, Option<Site>);

impl<'a> Solution<'a> {
    /// Starts from `main`, and from each def that nothing calls.
    pub fn find(program: &'a dyn Program, scope: &Scope, sources: &'a SourceMap) -> Self {
        Self::from(program, scope, sources, |solver| {
            scope
                .defs
                .iter()
                .filter_map(|&def| if solver.has_called(def) { None } else { solver.enter(def, false) })
                .collect()
        })
    }

    /// Starts from the contexts that `enter` gives.
    pub fn from(
        program: &'a dyn Program,
        scope: &Scope,
        sources: &'a SourceMap,
        enter: impl FnOnce(&mut Solver<'_>) -> Vec<ContextId>,
    ) -> Self {
        let bodies = Arena::new();
        let mut solver = Solver::new(program, scope, &bodies);
        let roots = enter(&mut solver);
        let contexts = solver.contexts;
        let reach = Reach::from(roots, |id| contexts[id.0].trace.calls.clone());
        Solution { program, sources, has_unsafe: scope.has_unsafe, contexts, reach }
    }

    pub fn reached(&self) -> impl Iterator<Item = &Context> {
        self.reach.order.iter().map(|id| &self.contexts[id.0])
    }
}

impl Reach {
    pub fn from(starts: Vec<ContextId>, mut calls: impl FnMut(ContextId) -> Vec<(ContextId, Option<Site>)>) -> Reach {
        let mut reach = Reach::default();
        let mut pending: VecDeque<_> = starts.into_iter().map(|start| (start, None)).collect();
        while let Some((id, caller)) = pending.pop_front() {
            if let Entry::Vacant(entry) = reach.callers.entry(id) {
                entry.insert(caller);
                reach.order.push(id);
                pending.extend(calls(id).into_iter().map(|(callee, site)| (callee, Some((id, site)))));
            }
        }
        reach
    }

    /// The calls that lead to a context, the last one first.
    pub fn path_to(&self, id: ContextId) -> impl Iterator<Item = Caller> {
        std::iter::successors(self.callers[&id], |(caller, _)| self.callers[caller])
    }
}
