//! The host's side of the CUDA back end, on a GPU or its emulator.

pub mod driver;
mod evaluator;
mod grid;

pub use evaluator::DeviceEvaluator;
pub use grid::GridDevice;
