//! The stack on which a worker reduces, which is not its thread's.
//!
//! So any thread can be a worker, however small its own stack is. And fused rules, which cannot be unwound, can be left in
//! the middle: the thread goes back to its own stack, and other workers may still read the frames that it has left.

use std::cell::{Cell, RefCell};
use std::{io, ptr};

use corosensei::stack::{DefaultStack, Stack as _};
use corosensei::{Coroutine, CoroutineResult, Yielder};

pub struct Stack {
    memory: RefCell<DefaultStack>,
    /// The address above its first frame.
    pub top: u64,
    pub bytes: usize,
    /// Null unless the thread is on this stack.
    way_back: Cell<*const Yielder<(), ()>>,
}

// SAFETY: the pointer is null except inside `run`, which borrows the stack.
unsafe impl Send for Stack {}

impl Stack {
    pub fn new(bytes: usize) -> io::Result<Stack> {
        let memory = DefaultStack::new(bytes)?;
        Ok(Stack { top: memory.base().get() as u64, bytes, memory: memory.into(), way_back: Cell::new(ptr::null()) })
    }

    /// Runs `work` here, and says whether it finished. At each [`Stack::pause`], `goes_on` says whether it is to.
    ///
    /// # Safety
    /// At a pause, no frame of `work` holds a lock or a value that must be dropped.
    pub unsafe fn run(&self, work: impl FnOnce(), mut goes_on: impl FnMut() -> bool) -> bool {
        // Loom's threads are coroutines themselves, and its models never pause.
        if cfg!(feature = "loom") {
            work();
            return true;
        }
        let mut memory = self.memory.borrow_mut();
        let start = |way_back: &Yielder<(), ()>, ()| {
            self.way_back.set(way_back);
            work();
        };
        // SAFETY: the coroutine ends within this function.
        let coroutine = unsafe { Coroutine::with_stack_unchecked(&mut *memory, start) };
        let mut visit = Visit { stack: self, coroutine };
        while let CoroutineResult::Yield(()) = visit.coroutine.resume(()) {
            let way_back = self.way_back.replace(ptr::null());
            if !goes_on() {
                return false;
            }
            self.way_back.set(way_back);
        }
        true
    }

    /// Does nothing unless the thread is on this stack.
    pub fn pause(&self) {
        // SAFETY: the yielder lies in the first frame of the work that is running.
        if let Some(way_back) = unsafe { self.way_back.get().as_ref() } {
            way_back.suspend(());
        }
    }

    /// Gives the system back the pages that a recursion has touched.
    ///
    /// # Safety
    /// No worker will read the frames that were left here.
    pub unsafe fn clear(&self) {
        let bytes = self.bytes & !0xFFFF;
        let start = ptr::with_exposed_provenance_mut(self.top as usize - bytes);
        // SAFETY: these are whole pages of the stack, which nobody is using.
        unsafe { libc::madvise(start, bytes, libc::MADV_DONTNEED) };
    }
}

/// One [`Stack::run`].
struct Visit<'a> {
    stack: &'a Stack,
    coroutine: Coroutine<(), (), (), &'a mut DefaultStack>,
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        self.stack.way_back.set(ptr::null());
        // SAFETY: work that has not finished is at a pause, where it has nothing to drop.
        unsafe { self.coroutine.force_reset() };
    }
}
