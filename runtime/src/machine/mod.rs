//! The core of the runtime, in portable Rust: the build translates it to C and CUDA.

pub mod number;
