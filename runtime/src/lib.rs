//! Reduces interaction nets on the CPU, and gives the host its view of any back end's heap.

pub mod assemble;
pub mod call;
mod error;
pub mod host;
pub mod schedule;
mod stats;
mod sync;

pub use error::Error;
pub use stats::Stats;
