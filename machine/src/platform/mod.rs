//! The CPU's versions of the functions that differ between back ends. `native.h` and `device.cuh` have the others.

mod alone;
mod memory;
mod services;

pub use services::Services;
