//! Kernels for the bulk operations. The algorithms are in `c/bulk/` and `cuda/bulk/`; this binds them to an operator.
//!
//! Only an operator that is straight-line code on numbers gets a kernel. Any other runs its model, whose forks go down
//! to single cells, which suits an operator that may take any time.

mod cpu;
mod device;
mod kernel;

use kernel::{Kernel, operators};

use super::Target;
use super::convention::Conventions;
use super::text::{Lines, after_machine};
use bend_net::DefId;

pub fn define_all(out: &mut Lines, conventions: &Conventions) {
    let has_kernel = |id: &DefId| conventions.plan.is_none_or(|plan| plan.jobs.contains(id));
    let kernels: Vec<_> =
        conventions.book.ids().filter(has_kernel).filter_map(|id| Kernel::of(conventions, id)).collect();
    match conventions.target {
        _ if kernels.is_empty() => {}
        Target::Cpu => cpu::define_all(out, &kernels),
        Target::Device => device::define_all(out, &kernels),
    }
}

/// Whether a device runs this definition as a job, given the rules that it fuses.
pub fn is_job(conventions: &Conventions, id: DefId, is_fused: &[bool]) -> bool {
    Kernel::of(conventions, id).is_some_and(|kernel| {
        kernel.value.iter().all(|ty| ty.is_scalar()) && operators(kernel.bulk).all(|part| is_fused[part.index()])
    })
}

/// What the bulk agent of this definition does with its model's arguments.
pub fn call(conventions: &Conventions, id: DefId, model: DefId, arguments: &[String]) -> String {
    match Kernel::of(conventions, id) {
        Some(_) => format!("bulk{}(m{})", id.0, after_machine(arguments)),
        None => conventions.call(model, arguments),
    }
}
