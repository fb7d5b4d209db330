//! Interaction nets, and the back ends that reduce them. This crate knows nothing of the Bend language.
//!
//! A front end builds a [`net::Book`], gives it to [`optimise`], and gives the result to [`run`].

mod assemble;
mod bundle;
mod cuda;
mod doctor;
mod emit;
mod error;
mod host;
mod io;
mod machine;
mod native;
pub mod net;
mod optimise;
mod profile;
mod run;
mod schedule;
mod stats;
mod sync;
mod toolchain;

pub use bundle::Bundle;
pub use cuda::driver::DeviceChoice;
pub use cuda::{compiler_report as nvrtc_report, source as cuda_source};
pub use doctor::doctor;
pub use error::Error;
pub use host::quoted;
pub use native::{serve_as_builder, source as c_source};
pub use optimise::optimise;
pub use profile::Profile;
pub use run::{Backend, Options, Outcome, run};
pub use stats::Stats;
