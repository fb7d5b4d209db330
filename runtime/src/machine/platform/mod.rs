//! The CPU's versions of the functions that differ between back ends. `c/native.h` and `cuda/` have the others.

mod alone;
mod memory;
mod services;

pub use services::Services;
