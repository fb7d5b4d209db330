//! The CUDA back end: the net evaluator, generated for one program, on a GPU or its emulator.

mod control;
pub mod driver;
mod emulator;
mod evaluator;
mod header;
mod heap;
pub mod nvrtc;
mod reserve;
mod source;
mod stock;

pub use evaluator::DeviceEvaluator;
pub use source::source;

use crate::Error;
use bend_net::Program;

/// Compiles a program's device code for `sm_{architecture}`, and gives NVRTC's account of its registers and stack.
pub fn compiler_report(program: &Program, architecture: u32) -> Result<String, Error> {
    nvrtc::compile(&source(program), architecture).map(|compiled| compiled.log).map_err(Error::platform)
}
