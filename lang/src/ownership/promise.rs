//! `@in_place`: every join, loan and thaw in the def, and in the defs that it calls, must be proved.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::describe::{Words, def_name};
use super::region::Misfit;
use super::solution::{Reach, Solution};
use super::solve::ContextId;
use super::trace::{Doubt, Event};
use crate::diagnostic::{Diagnostic, Problem};
use crate::typed::Site;

/// One error for each place.
pub(super) fn broken(solution: &Solution<'_>) -> Vec<Diagnostic> {
    let routine = |id: ContextId| solution.contexts[id.0].key.routine;
    let mut lambdas: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &id in solution.reach.order.iter().filter(|&&id| routine(id).lambda.is_some()) {
        lambdas.entry(routine(id).def).or_default().push((id, None));
    }
    // A lambda belongs to the def that it is written in, whoever calls it: an action does not answer for its sequel.
    let callees = |id: ContextId| {
        let named = solution.contexts[id.0].trace.calls.iter().copied().filter(|(_, site)| site.is_some());
        named.chain(lambdas.remove(&routine(id).def).unwrap_or_default()).collect()
    };
    let is_promised = |id: &ContextId| solution.program.signature(routine(*id).def).is_in_place;
    let covered = Reach::from(solution.reach.order.iter().copied().filter(is_promised).collect(), callees);

    let mut errors = BTreeMap::new();
    for &id in &covered.order {
        for (site, event) in &solution.contexts[id.0].trace.events {
            if let Some(doubt) = event.doubt() {
                errors.entry(*site).or_insert_with(|| error(solution, &covered, id, *site, event, doubt));
            }
        }
    }
    let mut errors: Vec<_> = errors.into_values().collect();
    errors.sort_by_key(Diagnostic::span);
    errors
}

fn error(
    solution: &Solution<'_>,
    covered: &Reach,
    id: ContextId,
    site: Site,
    event: &Event,
    doubt: Doubt,
) -> Diagnostic {
    let path: Vec<_> = covered.path_to(id).collect();
    let promiser = solution.contexts[path.last().map_or(id, |&(start, _)| start).0].key.routine.def;
    let what = match event {
        Event::Loan(..) => "loan",
        Event::SharedThaw => "thaw",
        _ => "join",
    };
    let problem = Problem::MayCopy { what, def: def_name(solution.program, promiser), hint: hint(doubt) };
    let error = problem.at(site.0).label("may copy").note(Words::new(solution, id).reason(event));

    let is_own = |site: &Site| !solution.sources.in_base(site.0);
    let mut calls = path.iter().filter_map(|&(_, site)| site).filter(is_own);
    let error = match (!is_own(&site)).then(|| calls.next()).flatten() {
        Some(call) => error.blame(call.0, format!("this call has a {what} that may copy")),
        None => error,
    };
    let error =
        calls.next_back().into_iter().fold(error, |error, call| error.related(call.0, "reached from this call"));
    error.related(solution.program.signature(promiser).site.0, "promises to copy nothing")
}

fn hint(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::Misfit(Misfit::Swapped) => {
            "join the parts in the order of their split; to exchange them, swap their cells"
        }
        Doubt::Misfit(Misfit::Apart) => {
            "join the two parts of one split, in order; `bend check --ownership`, without `@in_place`, shows what each \
             def gives back"
        }
        Doubt::Misfit(Misfit::Unequal) => "split with `Array.halves`, or join them as slices with `Slice.join`",
        Doubt::ComputedAxis => "write the axis as a literal, or make it a `~` parameter",
        Doubt::OtherPart => "change the part in place, and give it back",
        Doubt::OtherReader => {
            "a thaw, or the pattern `FNode`, needs the only reader: read by index, and share the cells with `lend`"
        }
        Doubt::FrozenSides => "join the arrays first, and then freeze the whole",
        Doubt::ReaderInResult | Doubt::ReaderInSharedCell => {
            "give back what was read, not the reader or anything that holds it"
        }
        Doubt::Unsafe => "move it to a def that is not `@unsafe`",
    }
}
