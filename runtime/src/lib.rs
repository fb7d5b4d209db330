//! Interaction nets, and the back ends that reduce them. This crate knows nothing of the Bend language.
//!
//! [`optimise()`] makes a [`Program`] of the nets that the front end gives, as parsing their text form does. [`run()`] runs it.

mod assemble;
mod bundle;
mod cuda;
mod doctor;
mod error;
mod host;
mod io;
mod native;
mod profile;
mod run;
mod schedule;
mod stats;
mod sync;
mod toolchain;

pub use cuda::driver::DeviceChoice;
pub use error::Error;
pub use profile::Profile;
pub use run::{Backend, Options, Outcome, run};
pub use stats::Stats;
pub use toolchain::offer_as_builder;
// Public for the front end and the `bend` command alone: they change as those do.
#[doc(hidden)]
pub use {
    bundle::Bundle,
    cuda::{compiler_report as nvrtc_report, source as cuda_source},
    doctor::doctor,
    native::source as c_source,
};
