//! Kernels for the bulk operations. The algorithms are in `c/bulk/` and `cuda/bulk/`; this binds them to an operator.
//!
//! Only an operator that is straight-line code on numbers gets a kernel. Any other runs its model, whose forks go down
//! to single cells, which suits an operator that may take any time.

mod cpu;
mod kernel;

use kernel::Kernel;

use super::Target;
use super::convention::Conventions;
use super::text::{Lines, after_machine};
use crate::net::DefId;

pub fn define_all(out: &mut Lines, conventions: &Conventions) {
    let kernels: Vec<_> = conventions.book.ids().filter_map(|id| Kernel::of(conventions, id)).collect();
    if conventions.target == Target::Cpu && !kernels.is_empty() {
        out.line(include_str!("../../../c/bulk/both_targets.h"));
        cpu::define_all(out, &kernels);
    }
}

/// What the bulk agent of this definition does with its model's arguments.
pub fn call(conventions: &Conventions, id: DefId, model: DefId, arguments: &[String]) -> String {
    match Kernel::of(conventions, id) {
        Some(_) => format!("bulk{}(m{})", id.0, after_machine(arguments)),
        None => conventions.call(model, arguments),
    }
}
