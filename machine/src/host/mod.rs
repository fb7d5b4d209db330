//! What only the host needs of the machine. None of it is translated to C.

mod counts;
pub(crate) mod foreign;
mod literal;
#[cfg(feature = "loom")]
mod modelled;

#[cfg(not(feature = "loom"))]
pub use std::sync::atomic::AtomicU64 as HeapWord;

pub use literal::{number_text, quoted};
#[cfg(feature = "loom")]
pub use modelled::HeapWord;
