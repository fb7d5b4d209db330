//! Stand-ins over loom. Each orders no more than the real thing does, so that a model cannot pass by accident.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::time::Duration;

use crossbeam::deque::Steal;
pub use loom::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, fence};
pub use loom::thread::JoinHandle;

/// Both ends of a deque. As in crossbeam's, the owner sees that it is empty without acquiring anything.
pub struct Deque<T>(Arc<(AtomicUsize, parking_lot::Mutex<VecDeque<T>>)>);
pub type Stealer<T> = Deque<T>;

impl<T> Deque<T> {
    pub fn new_lifo() -> Self {
        Self(Arc::new((AtomicUsize::new(0), parking_lot::Mutex::default())))
    }

    pub fn stealer(&self) -> Stealer<T> {
        Self(self.0.clone())
    }

    pub fn len(&self) -> usize {
        self.0.0.load(Relaxed)
    }

    pub fn is_empty(&self) -> bool {
        self.0.0.load(Acquire) == 0
    }

    pub fn push(&self, task: T) {
        self.0.0.fetch_add(1, Release);
        self.0.1.lock().push_back(task);
    }

    fn claim(&self) -> Option<usize> {
        self.0.0.fetch_update(SeqCst, Relaxed, |length| length.checked_sub(1)).ok()
    }

    pub fn pop(&self) -> Option<T> {
        self.claim().and_then(|_| self.0.1.lock().pop_back())
    }

    pub fn steal(&self) -> Steal<T> {
        self.claim().and_then(|_| self.0.1.lock().pop_front()).map_or(Steal::Empty, Steal::Success)
    }
}

/// It keeps one token, and never wakes without one.
#[derive(Clone, Default)]
pub struct Parker(Arc<(loom::sync::Mutex<bool>, loom::sync::Condvar)>);
pub type Unparker = Parker;

impl Parker {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn unparker(&self) -> &Unparker {
        self
    }

    pub fn park(&self) {
        let mut token = self.0.0.lock().unwrap();
        while !std::mem::take(&mut *token) {
            token = self.0.1.wait(token).unwrap();
        }
    }

    /// The worst that a short rest can do is to use up a token.
    pub fn park_timeout(&self, _: Duration) {
        *self.0.0.lock().unwrap() = false;
    }

    pub fn unpark(&self) {
        *self.0.0.lock().unwrap() = true;
        self.0.1.notify_one();
    }
}

#[derive(Default)]
pub struct Mutex<T>(loom::sync::Mutex<T>);

impl<T> Mutex<T> {
    pub fn lock(&self) -> loom::sync::MutexGuard<'_, T> {
        self.0.lock().unwrap()
    }
}

/// Spinning shows nothing new, so an idle worker goes straight to sleep.
pub struct Backoff;

impl Backoff {
    pub fn new() -> Self {
        Self
    }

    pub fn is_completed(&self) -> bool {
        true
    }

    pub fn snooze(&self) {}

    pub fn reset(&self) {}
}

pub struct ThreadBuilder;

impl ThreadBuilder {
    pub fn new() -> Self {
        Self
    }

    pub fn name(self, _: String) -> Self {
        self
    }

    pub fn spawn<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> std::io::Result<JoinHandle<T>> {
        loom::thread::Builder::new().stack_size(1 << 15).spawn(work)
    }
}
