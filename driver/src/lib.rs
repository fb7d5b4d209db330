//! Loads, compiles and runs Bend programs. A [`Context`] does each of these for one choice of [`Options`].

mod bundle;
mod context;
mod doctor;
mod kernels;
mod library;
mod module;
mod native;
mod options;
mod profile;
mod ranks;
mod run;

pub use bend_cuda::driver::DeviceChoice;
pub use bend_net::{Scalar, interface};
pub use bend_ranks::{enable as enable_mpi, say_once};
pub use bend_runtime::{Error, Stats, call};
pub use bend_toolchain::offer_as_builder;
pub use bundle::Bundle;
pub use context::{CompileError, Context};
pub use doctor::doctor;
pub use library::{HEADER_START, Library, load_units};
pub use module::{LoadError, Module, Unit};
pub use options::{Backend, Options};
pub use profile::Profile;
pub use run::Outcome;
