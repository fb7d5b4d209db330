//! What the CPU's threads synchronise with. In this crate's unit tests each is a stand-in that loom controls, so that
//! `schedule/models.rs` can run the scheduler and the machine themselves in every order that the memory model allows.

#[cfg(test)]
mod modelled;

#[cfg(test)]
pub use modelled::*;
#[cfg(not(test))]
pub use {
    crossbeam::deque::{Stealer, Worker as Deque},
    crossbeam::sync::{Parker, Unparker},
    crossbeam::utils::Backoff,
    parking_lot::Mutex,
    std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64 as HeapWord, AtomicUsize, fence},
    std::thread::{Builder as ThreadBuilder, JoinHandle},
};
