//! Reading and writing the heap, on the CPU.
//!
//! Contract: an [`Addr`] given to these functions lies in an object that is still allocated, and is aligned for the
//! access. The machine keeps it by construction: it runs only a validated Book, in which each wire has one consumer,
//! and it checks the tag of every term whose type the Book does not give. Only the run time may make a `Machine`.
//! Every access is atomic, if only relaxed, so `@unsafe` programs that race on a cell stay defined.

use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32};

use crate::host::HeapWord;
use crate::state::Machine;
use crate::term::Addr;

#[inline(always)]
fn place<'heap, T>(addr: Addr) -> &'heap T {
    debug_assert!(addr != Addr::NULL && addr.0.is_multiple_of(align_of::<T>() as u64));
    // SAFETY: allocated and aligned, by the module's contract; `T` is always an atomic integer.
    unsafe { &*ptr::with_exposed_provenance(addr.0 as usize) }
}

impl Machine {
    #[inline(always)]
    pub fn load(&self, addr: Addr) -> u64 {
        place::<HeapWord>(addr).load(Relaxed)
    }

    #[inline(always)]
    pub fn store(&mut self, addr: Addr, bits: u64) {
        place::<HeapWord>(addr).store(bits, Relaxed);
    }

    #[inline(always)]
    pub fn load32(&self, addr: Addr) -> u32 {
        place::<AtomicU32>(addr).load(Relaxed)
    }

    #[inline(always)]
    pub fn store32(&mut self, addr: Addr, bits: u32) {
        place::<AtomicU32>(addr).store(bits, Relaxed);
    }

    #[inline(always)]
    pub fn load16(&self, addr: Addr) -> u16 {
        place::<AtomicU16>(addr).load(Relaxed)
    }

    #[inline(always)]
    pub fn store16(&mut self, addr: Addr, bits: u16) {
        place::<AtomicU16>(addr).store(bits, Relaxed);
    }

    #[inline(always)]
    pub fn load8(&self, addr: Addr) -> u8 {
        place::<AtomicU8>(addr).load(Relaxed)
    }

    #[inline(always)]
    pub fn store8(&mut self, addr: Addr, bits: u8) {
        place::<AtomicU8>(addr).store(bits, Relaxed);
    }

    #[inline(always)]
    pub fn load_acquire(&self, addr: Addr) -> u64 {
        place::<HeapWord>(addr).load(Acquire)
    }

    /// The header of an object that nobody writes while it is shared. Later stores come after the other holders' loads.
    #[inline(always)]
    pub fn load_count(&self, addr: Addr) -> u64 {
        self.load_acquire(addr)
    }

    /// Acquires and releases.
    #[inline(always)]
    pub fn exchange(&mut self, addr: Addr, bits: u64) -> u64 {
        place::<HeapWord>(addr).swap(bits, AcqRel)
    }

    #[inline(always)]
    pub fn add_relaxed(&mut self, addr: Addr, amount: u64) {
        place::<HeapWord>(addr).fetch_add(amount, Relaxed);
    }

    /// Acquires and releases. Answers the old value.
    #[inline(always)]
    pub fn subtract(&mut self, addr: Addr, amount: u64) -> u64 {
        place::<HeapWord>(addr).fetch_sub(amount, AcqRel)
    }

    /// Acquires and releases. Answers the old value.
    #[inline(always)]
    pub fn compare_swap32(&mut self, addr: Addr, expected: u32, bits: u32) -> u32 {
        place::<AtomicU32>(addr).compare_exchange(expected, bits, AcqRel, Acquire).unwrap_or_else(|found| found)
    }

    /// The two ranges do not overlap.
    pub fn copy_bytes(&mut self, to: Addr, from: Addr, bytes: u64) {
        let from = ptr::with_exposed_provenance::<u8>(from.0 as usize);
        // SAFETY: both ranges are allocated, by the module's contract, and they are cells of different views.
        unsafe { from.copy_to_nonoverlapping(ptr::with_exposed_provenance_mut(to.0 as usize), bytes as usize) }
    }

    /// The sum of the two is the word's position. Kept apart, they cost no addition.
    #[inline(always)]
    pub fn code_word(&self, position: u32, offset: u32) -> u32 {
        let code = ptr::with_exposed_provenance::<u32>(self.code.0 as usize);
        // SAFETY: the machine reads only the positions that the assembler wrote, and the code never changes.
        unsafe { code.add(position as usize).add(offset as usize).read() }
    }
}
