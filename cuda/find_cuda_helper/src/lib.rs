//! Replaces the crate with which cust finds and links a CUDA toolkit, so that `bend` builds without one.

/// Links nothing.
pub fn include_cuda() {}
