//! The ownership pass: proves that joins and loans copy nothing, and says what each branch of a fork owns.
//!
//! It is an abstract interpretation of [`typed`](crate::typed) code. A [`value`] says where the views, readers and
//! closures in a run-time value are, and a view has a [`region`]. A [`frame`] interprets one def or lambda for one
//! [`pattern`] of arguments, and [`solve`] repeats that until no summary grows. A join or a loan is proved if it is in
//! every context that the program reaches, which is how a def that joins two parameters leaves the proof to its callers.
//!
//! Fused code does not test what is proved here, so a wrong fact would corrupt memory.

mod call;
mod describe;
mod frame;
mod loans;
mod operate;
mod pattern;
mod promise;
mod region;
mod report;
mod scope;
mod solution;
mod solve;
mod survey;
mod trace;
mod value;
mod widen;

pub use report::Report;
use rustc_hash::FxHashMap;
pub(crate) use scope::Scope;

use self::describe::Words;
use self::solution::Solution;
use self::solve::{ContextId, Solver};
use self::trace::Event;
use crate::diagnostic::Diagnostic;
use crate::source::SourceMap;
use crate::typed::{DefId, Program, Site};

#[derive(Default)]
pub(crate) struct Ownership {
    pub facts: Facts,
    pub report: Report,
}

/// What the compiler may rely on.
#[derive(Default)]
pub(crate) struct Facts(FxHashMap<(DefId, Site), bool>);

impl Facts {
    fn of(solution: &Solution<'_>) -> Facts {
        let mut facts = FxHashMap::default();
        for context in solution.reached() {
            for (site, event) in &context.trace.events {
                if matches!(event, Event::Join(..) | Event::PutBack(..) | Event::Loan(..)) {
                    *facts.entry((context.key.routine.def, *site)).or_insert(true) &= event.doubt().is_none();
                }
            }
        }
        Facts(facts)
    }

    /// Whether in every run the join here is of the parts of one split, or the part that is taken here comes back, or
    /// the loan here ends with no reader left.
    pub fn is_proved(&self, def: DefId, site: Site) -> bool {
        self.0.get(&(def, site)) == Some(&true)
    }
}

/// Fails with each join or loan that breaks the promise of an `@in_place` def.
pub(crate) fn analyse(program: &dyn Program, scope: &Scope, sources: &SourceMap) -> Result<Ownership, Vec<Diagnostic>> {
    let solution = Solution::find(program, scope, sources);
    let broken = promise::broken(&solution);
    if broken.is_empty() {
        Ok(Ownership { facts: Facts::of(&solution), report: survey::report(&solution, &scope.loops) })
    } else {
        Err(broken)
    }
}

/// What holds when these defs are called with any arguments.
pub(crate) fn from_outside(program: &dyn Program, scope: &Scope, sources: &SourceMap, defs: &[DefId]) -> Facts {
    let enter = |solver: &mut Solver| defs.iter().filter_map(|&def| solver.enter(def, false)).collect();
    Facts::of(&Solution::from(program, scope, sources, enter))
}

/// For each view in each parameter of each def, whether every result holds it. With a def comes whether it gives an
/// action, whose own result then counts.
pub(crate) fn given_back(
    program: &dyn Program,
    scope: &Scope,
    sources: &SourceMap,
    defs: &[(DefId, bool)],
) -> Vec<Vec<Vec<bool>>> {
    let mut roots = Vec::new();
    let solution = Solution::from(program, scope, sources, |solver| {
        roots.extend(defs.iter().map(|&(def, is_action)| solver.enter(def, is_action)));
        roots.iter().flatten().copied().collect()
    });
    let withheld: Vec<_> = solution.reached().flat_map(|context| context.trace.withheld.iter().copied()).collect();
    let of_def = |(&(def, is_action), root): (&(DefId, bool), Option<ContextId>)| {
        let Some(root) = root.filter(|_| !program.signature(def).is_unsafe) else { return Vec::new() };
        let (trace, mut positions) = (&solution.contexts[root.0].trace, 0..);
        let is_held = |(region, position)| match is_action {
            true => !withheld.contains(&(def, position)),
            false => trace.always_gives_back.contains(region),
        };
        trace.given.iter().map(|views| views.iter().zip(&mut positions).map(is_held).collect()).collect()
    };
    defs.iter().zip(roots).map(of_def).collect()
}

/// What the variable that is bound at `binder` owns, in each of the ways in which its def is called.
pub(crate) fn regions(program: &dyn Program, scope: &Scope, sources: &SourceMap, binder: Site) -> Vec<String> {
    let solution = Solution::find(program, scope, sources);
    let mut regions = std::collections::BTreeSet::new();
    solution.reach.order.iter().for_each(|&id| regions.extend(Words::new(&solution, id).owned_by(binder)));
    regions.into_iter().collect()
}
