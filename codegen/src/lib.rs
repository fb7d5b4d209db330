//! From a Book of nets to C and CUDA, by way of the loop IR.
//!
//! ```text
//! Book -> build -> ir -> passes -> print
//! ```

#![forbid(unsafe_code)]

mod analysis;
mod build;
mod bulk;
mod cpu;
mod device;
mod evaluator;
pub mod grid;
pub mod ir;
pub mod passes;
mod primitives;
mod print;
mod report;
mod target;

pub use cpu::Rules;
use device::Plan;
pub use evaluator::EvaluatorSource;
pub use report::Report;
pub use target::Target;

/// It changes whenever the same Book might give other code.
pub const FINGERPRINT: &str = env!("BEND_CODEGEN_FINGERPRINT");

/// What the rules need beside the machine's header and the target's own.
const SUPPORT: &str = concat!(include_str!("../c/rules.h"), "\n", include_str!("../c/loops.h"));
