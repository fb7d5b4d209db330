//! The CPU's versions of the functions that differ between back ends. `c/native.h` and `cuda/device.cuh` have the others.

mod memory;
mod services;

pub use services::Services;
