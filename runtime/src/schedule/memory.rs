//! The heap's supply of memory: mimalloc, under a limit.

use std::alloc::{GlobalAlloc, Layout};
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use mimalloc::MiMalloc;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::limits::physical_memory;
use crate::host::ForeignCells;
use bend_machine::term::{Addr, MOST_PAYLOAD};

const CACHE_LINE: usize = 64;

pub struct Memory {
    limit: u64,
    used: AtomicU64,
    /// The owners of foreign blocks' cells, by the blocks' addresses.
    foreign: Mutex<FxHashMap<u64, ForeignCells>>,
}

impl Memory {
    /// Without a limit the heap may fill the machine, but it fails cleanly rather than be killed for going further.
    pub fn new(limit: Option<u64>) -> Memory {
        Memory { limit: limit.unwrap_or_else(physical_memory), used: AtomicU64::new(0), foreign: Mutex::default() }
    }

    pub fn claim(&self, bytes: usize, zeroed: bool) -> Option<Addr> {
        let layout = Layout::from_size_align(bytes, CACHE_LINE).ok()?;
        if self.used.fetch_add(bytes as u64, Relaxed) + bytes as u64 > self.limit {
            return None;
        }
        // SAFETY: the machine never asks for zero bytes.
        let start = unsafe { if zeroed { MiMalloc.alloc_zeroed(layout) } else { MiMalloc.alloc(layout) } };
        let addr = Addr(start.expose_provenance() as u64);
        // A term's payload has 48 bits, which is all that Linux hands out unasked.
        (addr != Addr::NULL && addr.0 + bytes as u64 <= MOST_PAYLOAD).then_some(addr)
    }

    /// `addr` and `bytes` are those of one earlier claim.
    pub fn give_back(&self, addr: Addr, bytes: usize) {
        self.used.fetch_sub(bytes as u64, Relaxed);
        // SAFETY: `claim` allocated this with the same layout, and the machine frees each object once.
        unsafe {
            let layout = Layout::from_size_align_unchecked(bytes, CACHE_LINE);
            MiMalloc.dealloc(ptr::with_exposed_provenance_mut(addr.0 as usize), layout);
        }
    }

    pub fn keep_foreign(&self, block: Addr, owner: ForeignCells) {
        self.foreign.lock().insert(block.0, owner);
    }

    pub fn release_foreign(&self, block: Addr) {
        let owner = self.foreign.lock().remove(&block.0);
        drop(owner);
    }

    pub fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }
}
