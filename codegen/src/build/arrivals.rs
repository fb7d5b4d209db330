//! How much of a run may lie ahead of each place at which the reducer can arrive, which is what its rule is worth.

use bend_net::{Access, Agent, Book, Calls, DefId, Op, Par, ViewOp};
use rustc_hash::{FxHashMap, FxHashSet};

use super::rule::Rest;

/// Of the rules by which the reducer arrives in the middle of a `par`: those that serve for one sweep among many. Such a
/// `par` is in a loop, whose next iteration has a rule of its own, and has no loop in it.
pub fn brief_ranges(book: &Book, repeats: &[bool], ranges: &FxHashMap<DefId, Rest>) -> FxHashSet<DefId> {
    let is_flat = |par: &Par| !book.def(par.body).net.any(|agent, _| agent.is_costly());
    let mut brief: FxHashSet<_> = ranges.iter().filter(|(_, rest)| is_flat(&rest.par)).map(|(&id, _)| id).collect();
    for id in book.ids().filter(|id| !repeats[id.index()]) {
        book.def(id).net.visit(&mut |agent, _| {
            let par = agent.par().filter(|par| par.kind.takes_any_views());
            par.inspect(|par| _ = brief.remove(&par.range_model(book)));
        });
    }
    brief
}

/// The numbers, in order, of the definitions at the top of a nest that only computes: an outermost `par` with a loop in
/// it, or a serial nest as deep as a matrix product. Taken a level at a time, such a nest may be tens of times slower.
pub fn lasting_entries(book: &Book) -> Vec<u32> {
    let calls = Calls::new(book);
    let (within_pars, mut depths) = (calls.within_pars(book), vec![Some(0); book.defs.len()]);
    for id in calls.callees_first(book.ids()) {
        let mut inner = Some(0);
        book.def(id).net.visit(&mut |agent, _| inner = inner.zip(depth(agent, &depths)).map(|(a, b)| a.max(b)));
        depths[id.index()] = inner.map(|depth| depth + u32::from(book.is_loop(id)));
    }
    let mut lasting = Vec::new();
    for id in book.ids().filter(|id| !within_pars[id.index()]) {
        lasting.extend((book.is_loop(id) && depths[id.index()] >= Some(3)).then_some(id.0));
        book.def(id).net.visit(&mut |agent, _| {
            let par = agent.par().filter(|par| par.kind.takes_any_views() && depths[par.body.index()] >= Some(1));
            lasting.extend(par.map(|par| par.range_model(book).0));
        });
    }
    lasting.sort_unstable();
    lasting
}

/// Of the loops that an agent runs, given that of each definition. Nothing, if it makes a tensor or applies a closure.
fn depth(agent: &Agent, depths: &[Option<u32>]) -> Option<u32> {
    match &agent.op {
        Op::Apply | Op::View(ViewOp::New | ViewOp::NewTensor(_)) => None,
        Op::Par(par) if par.views.iter().any(|view| matches!(view, Access::Write(_))) => None,
        Op::Par(par) => Some(depths[par.body.index()]? + 1),
        _ => agent.callees().iter().try_fold(0, |most, callee| Some(depths[callee.index()]?.max(most))),
    }
}
