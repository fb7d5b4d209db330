//! A device's jobs for `par` agents. The algorithms are in `cuda/bulk/`; this binds them to an operator.
//!
//! A job takes the place of the agent's model. Only an operator that is straight-line code on numbers gets one. The forks
//! of a model go down to single cells, which suits an operator that may take any time.

mod cells;
mod device;
mod kernel;
mod wires;

use bend_net::{Book, DefId, Par};
use kernel::Kernel;
use rustc_hash::FxHashMap;

use crate::build::Conventions;
use crate::device::Plan;
use crate::print::Lines;

pub fn by_model(book: &Book) -> FxHashMap<DefId, &Par> {
    let mut pars = FxHashMap::default();
    for def in &book.defs {
        def.net.visit(&mut |agent, _| pars.extend(agent.par().map(|par| (par.model(), par))));
    }
    pars
}

/// The definitions that the jobs call.
pub fn parts(plan: &Plan) -> Vec<DefId> {
    let pars = by_model(&plan.book);
    plan.jobs.iter().flat_map(|model| pars[model].parts()).collect()
}

pub fn define_all(out: &mut Lines, conventions: &Conventions) {
    let Some(plan) = conventions.plan.filter(|plan| !plan.jobs.is_empty()) else { return };
    let pars = by_model(conventions.book);
    let kernels: Vec<_> = plan.jobs.iter().filter_map(|model| Kernel::of(conventions, pars[model])).collect();
    device::define_all(out, &kernels);
}

/// Whether a device runs this agent as a job, given the rules that it fuses.
pub fn is_job(conventions: &Conventions, par: &Par, is_fused: &[bool]) -> bool {
    Kernel::of(conventions, par).is_some() && par.parts().all(|part| is_fused[part.index()])
}
