//! What the threads of a device share with each other and with the host. `cuda/evaluator.cu` has the protocol.

use super::state::Counts;

/// Enough size classes for the largest block.
pub const LARGE_CLASSES: usize = 144;

/// The start of a device's heap.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Control {
    /// The heap above `top` and below `limit` has never been used.
    pub top: u64,
    pub limit: u64,
    /// The blocks that have arrived at a grid barrier, over the whole launch.
    pub arrivals: u64,
    /// For even and for odd phases: the threads that have no work, and the redexes offered to them.
    pub idle: [u64; 2],
    pub offered: [u64; 2],
    /// Whether the launch ended because no redex was left.
    pub finished: u64,
    /// Zero, or the `Cause` of the first fail-stop.
    pub cause: u64,
    pub details: [u64; 2],
    pub site: u64,
    pub counts: Counts,
    /// The `__syncthreads` that blocks have passed, over the whole run.
    pub block_barriers: u64,
    /// For each size class, the first free large object.
    pub large: [u64; LARGE_CLASSES],
}
