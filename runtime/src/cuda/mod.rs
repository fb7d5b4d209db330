//! The CUDA back end: the net evaluator, generated for one program, on a GPU or its emulator.

mod control;
pub mod driver;
mod emulator;
mod evaluator;
pub mod nvrtc;
mod source;

pub use evaluator::DeviceEvaluator;
pub use source::source;
