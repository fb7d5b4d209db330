//! What the machine asks of the world around it, on the CPU.

use std::ptr;

use crate::host::foreign::{FOREIGN, HEAD_WORDS};
use crate::mirror::{MIRRORED, SIZE_BITS};
use crate::state::{Cause, Machine};
use crate::term::{Addr, Term};

/// The worker that runs a machine.
pub trait Services {
    /// Memory that starts on a cache line, or nothing if the limit has been reached.
    fn claim(&self, machine: &mut Machine, bytes: usize, zeroed: bool) -> Option<Addr>;
    fn give_back(&self, addr: Addr);
    /// A [mirrored](crate::mirror) block is being freed.
    fn release_mirror(&self, block: Addr);
    /// A [foreign](Machine::foreign_block) one is.
    fn release_foreign(&self, block: Addr);
    fn new_chunk(&self, machine: &mut Machine);
    fn adopt(&self, machine: &mut Machine, class: u32) -> Addr;
    fn offload(&self, machine: &mut Machine, closure: Term) -> Term;
    fn trace(&self, machine: &Machine, text: Term, stops: bool, site: u32);
    fn fail(&self, cause: Cause, details: [u64; 2], site: u32) -> !;
    fn fire_fused(&self, machine: &mut Machine, def: u32, slots: Addr) -> bool;
}

impl Machine {
    pub fn services<'worker>(&self) -> &'worker dyn Services {
        // SAFETY: a worker stores the address of a reference to itself here, and both outlive the machine.
        unsafe { *ptr::with_exposed_provenance(self.services.0 as usize) }
    }

    /// Replaces the fresh memory with enough for any small object.
    #[inline(never)]
    pub fn new_chunk(&mut self) {
        self.services().new_chunk(self);
    }

    /// A chain of free objects that other threads have given up, or null.
    #[inline(never)]
    pub fn adopt(&mut self, class: u32) -> Addr {
        self.services().adopt(self, class)
    }

    /// A large object.
    #[inline(never)]
    pub fn claim(&mut self, words: u64, zeroed: bool) -> Addr {
        match self.services().claim(self, words as usize * 8, zeroed) {
            Some(addr) => addr,
            None => self.fail(Cause::OutOfMemory, words * 8, 0),
        }
    }

    #[inline(never)]
    pub fn give_back(&mut self, addr: Addr, words: u64) {
        let words = if words == FOREIGN {
            self.services().release_foreign(addr);
            HEAD_WORDS
        } else if words & MIRRORED != 0 {
            self.services().release_mirror(addr);
            words & SIZE_BITS
        } else {
            return self.services().give_back(addr);
        };
        // It has been counted once.
        self.counts.frees -= 1;
        self.deallocate(addr, words);
    }

    /// Has the device apply a closure, and waits for the result.
    #[cold]
    pub fn offload(&mut self, closure: Term) -> Term {
        self.services().offload(self, closure)
    }

    /// Consumes a string, and writes it on standard error; or stops the run with it, if `stops` is not zero.
    #[cold]
    pub fn trace(&mut self, text: Term, stops: u32, site: u32) {
        self.services().trace(self, text, stops != 0, site);
        self.release(text);
    }

    #[cold]
    pub fn fail(&mut self, cause: Cause, first: u64, second: u64) -> ! {
        self.services().fail(cause, [first, second], self.site)
    }

    /// Runs the definition's fused rule, if it has one, on the arguments in `slots`, and leaves its results there.
    #[inline]
    pub fn fire_fused(&mut self, def: u32, slots: Addr) -> bool {
        self.has_fused_rules && self.services().fire_fused(self, def, slots)
    }

    /// Whether the branches of a fork should become redexes, which other threads can take.
    #[inline]
    pub fn wants_work(&self) -> bool {
        self.load32(self.gate) != 0
    }
}
