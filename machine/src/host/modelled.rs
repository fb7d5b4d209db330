//! The heap under loom, for the scheduler's models.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use loom::sync::atomic::AtomicU64;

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
