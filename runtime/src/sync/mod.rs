//! What the CPU's threads synchronise with. With the feature `loom` each is a stand-in that loom controls, so that
//! `schedule/models.rs` can run the scheduler and the machine themselves in every order that the memory model allows.

#[cfg(not(feature = "loom"))]
mod backoff;
#[cfg(feature = "loom")]
mod modelled;

#[cfg(feature = "loom")]
pub use modelled::*;
#[cfg(not(feature = "loom"))]
pub use {
    backoff::Backoff,
    crossbeam::deque::{Stealer, Worker as Deque},
    crossbeam::sync::{Parker, Unparker},
    parking_lot::Mutex,
    std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, fence},
    std::thread::{Builder as ThreadBuilder, JoinHandle},
};
