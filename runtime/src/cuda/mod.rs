//! The CUDA back end.

pub mod driver;
mod emulator;
pub mod nvrtc;
