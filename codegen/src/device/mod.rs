//! Fused rules for a device, which has no stack to recurse on and must be able to stop at any time.
//!
//! Only leaves and their loops are fused, and the net does the rest. A loop that has run out of fuel yields: it
//! becomes a redex, of a definition that does all that was left to do in it and in the rules that called it.

mod forks;
mod jobs;
mod resume;

use rustc_hash::FxHashMap;

use crate::Target;
use crate::build::{self, Conventions};
use crate::passes::{FOR_EVALUATOR, Optimiser};
use crate::print::{self, Lines};
use bend_net::{Agent, Book, Calls, Def, DefId, Op, ViewOp, Wire};

/// The resumptions multiply with each level of calls. A definition that would have more is left to the net.
const MOST_RESUMPTIONS: usize = 32;

/// How a device runs a Book.
pub struct Plan {
    /// The Book, and after its own definitions those that resume them.
    pub book: Book,
    pub is_fused: Vec<bool>,
    /// The definitions that the grid may run as a job, in place of their nets.
    pub jobs: Vec<DefId>,
    pub yields: Vec<Yields>,
}

/// The ways in which one rule can yield.
#[derive(Clone, Default)]
pub struct Yields {
    /// What may take the rule's place: first itself if it is a loop, and then those of each call that may yield.
    pub resumptions: Vec<DefId>,
    /// Those calls, by their first outputs.
    pub calls: FxHashMap<Wire, YieldingCall>,
}

#[derive(Clone)]
pub struct YieldingCall {
    /// Where the callee's resumptions start among the caller's.
    pub first: usize,
    /// The wires that the caller needs afterwards.
    pub live: Vec<Wire>,
}

impl Plan {
    pub fn new(original: &Book) -> Plan {
        let mut book = original.clone();
        book.apply_in_place_of_offloads();
        let original = &book.clone();
        forks::put_spines_first(&mut book);
        let count = book.defs.len();
        let mut plan =
            Plan { book, is_fused: vec![false; count], jobs: Vec::new(), yields: vec![Yields::default(); count] };
        let conventions = Conventions::new(original);
        let pars = super::bulk::by_model(original);
        // On a cycle, some callee comes later and so is not fused, and then neither is any of the others.
        for id in Calls::new(original).only(|reference| !reference.is_closure).callees_first(original.ids()) {
            if pars.get(&id).is_some_and(|par| super::bulk::is_job(&conventions, par, &plan.is_fused)) {
                plan.jobs.push(id);
            } else if conventions.is_hot(id) && plan.can_fuse(original.def(id)) {
                plan.fuse(original.def(id), id);
            }
        }
        plan.is_fused.resize(plan.book.defs.len(), false);
        plan
    }

    fn can_fuse(&self, def: &Def) -> bool {
        let mut resumptions = 1;
        let needs_net = def.net.any(|agent, _| match agent.op {
            Op::Next(_) => false,
            Op::Call(callee) | Op::Loop(callee) => {
                resumptions += self.yields[callee.index()].resumptions.len();
                !self.is_fused[callee.index()]
            }
            _ => needs_net(agent),
        });
        !needs_net && resumptions <= MOST_RESUMPTIONS
    }

    fn fuse(&mut self, def: &Def, id: DefId) {
        let mut yields = Yields::default();
        if def.net.any(|agent, _| agent.op == Op::Next(id)) {
            yields.resumptions.push(id);
        }
        def.net.visit(&mut |call, _| {
            let (Op::Call(callee) | Op::Loop(callee)) = call.op else { return };
            if !self.may_yield(callee) {
                return;
            }
            let rest = resume::Rest::from(def, call);
            let first = yields.resumptions.len();
            for &inner in &self.yields[callee.index()].resumptions {
                yields.resumptions.push(DefId(self.book.defs.len() as u32));
                self.book.defs.push(rest.after(inner, self.book.def(inner)));
            }
            yields.calls.insert(call.outputs[0], YieldingCall { first, live: rest.live });
        });
        self.is_fused[id.index()] = true;
        self.yields[id.index()] = yields;
    }

    pub(super) fn may_yield(&self, id: DefId) -> bool {
        !self.yields[id.index()].resumptions.is_empty()
    }

    /// The rules, the `Machine_fire_fused` through which the reducer fires them, and what the grid runs together.
    pub fn rules(&self) -> String {
        let conventions = Conventions::for_device(self);
        let mut module = build::module(&conventions, &super::bulk::parts(self));
        Optimiser::new(&Target::PORTABLE).run(&mut module, FOR_EVALUATOR);
        let mut out = Lines::default();
        print::functions(&mut out, &module);
        super::bulk::define_all(&mut out, &conventions);
        jobs::define_dispatch(&mut out, &self.jobs);
        let ask = |id: &DefId| format!("case {0}: return ask_for_job(m, {0}, job_needs{0}(m, slots));", id.0);
        print::reducer_dispatch(&mut out, &module, self.jobs.iter().map(ask));
        out.finish()
    }

    /// The plan of a program that has no fused rule.
    pub fn empty() -> Plan {
        Plan { book: Book::default(), is_fused: Vec::new(), jobs: Vec::new(), yields: Vec::new() }
    }
}

/// Whether an agent may have to wait: for a call, or for the heap to grow before it makes a block.
fn needs_net(agent: &Agent) -> bool {
    use ViewOp::{AsArray, CompareSwap, Get, Reclaim, Select, Set, Swap, Transpose, Update};
    match agent.op {
        Op::View(op) => {
            !op.measures()
                && !matches!(
                    op,
                    Get(_) | Set(_) | Swap(_) | Select(_) | Transpose | AsArray | Reclaim | CompareSwap | Update(_)
                )
        }
        _ => agent.op == Op::Apply || !agent.callees().is_empty(),
    }
}
