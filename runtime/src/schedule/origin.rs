//! What each thread's reducer is doing, for a profile's sampler.

use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

thread_local! {
    static ORIGIN: AtomicU32 = const { AtomicU32::new(0) };
}

/// Where this thread's reducer is to record its origin. It lasts as long as the thread.
pub(super) fn origin_word() -> *const AtomicU32 {
    ORIGIN.with(ptr::from_ref)
}

/// The number of the origin that this thread's reducer is at, or zero. A signal handler may ask.
pub fn current_origin() -> u32 {
    ORIGIN.with(|origin| origin.load(Relaxed))
}
