//! Stand-ins over loom. Each orders no more than the real thing does, so that a model cannot pass by accident.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::{self, Acquire, Relaxed, Release, SeqCst};
use std::time::Duration;

use crossbeam::deque::Steal;
use loom::sync::atomic::AtomicU64;
pub use loom::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, fence};
pub use loom::thread::JoinHandle;

thread_local! {
    /// Loom runs all of a model's threads on one of the system's.
    static HEAP: RefCell<HashMap<usize, Rc<AtomicU64>>> = RefCell::default();
}

/// A word of the heap, whose content is kept aside under its address. The machine stores only to words that no other
/// thread can reach, so a store counts as an ordinary write, and loom reports any access that races with it.
pub struct HeapWord;

impl HeapWord {
    /// Each run of a model starts with this.
    pub fn forget_all() {
        HEAP.take();
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    fn content(&self) -> Rc<AtomicU64> {
        HEAP.with_borrow(|heap| heap.get(&self.address()).cloned()).expect("a word is read before it is written")
    }

    pub fn store(&self, bits: u64, _: Ordering) {
        if let Some(mut old) = HEAP.with_borrow_mut(|heap| heap.remove(&self.address())) {
            Rc::get_mut(&mut old).expect("another thread is using a word that is stored to").with_mut(|_| {});
        }
        let new = Rc::new(AtomicU64::new(bits));
        HEAP.with_borrow_mut(|heap| heap.insert(self.address(), new));
    }

    pub fn load(&self, order: Ordering) -> u64 {
        self.content().load(order)
    }

    pub fn swap(&self, bits: u64, order: Ordering) -> u64 {
        self.content().swap(bits, order)
    }

    pub fn fetch_add(&self, amount: u64, order: Ordering) -> u64 {
        self.content().fetch_add(amount, order)
    }

    pub fn fetch_sub(&self, amount: u64, order: Ordering) -> u64 {
        self.content().fetch_sub(amount, order)
    }
}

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

    pub fn stack_size(self, _: usize) -> Self {
        self
    }

    pub fn spawn<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> std::io::Result<JoinHandle<T>> {
        loom::thread::Builder::new().stack_size(1 << 15).spawn(work)
    }
}
