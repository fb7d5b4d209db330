//! The heap's supply of memory: mimalloc, under a limit.
//!
//! It lists all that it has given out, since a run that stops gives nothing back.

use std::alloc::{GlobalAlloc, Layout};
use std::hash::BuildHasher;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crossbeam::utils::CachePadded;
use mimalloc::MiMalloc;
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::limits::physical_memory;
use crate::host::ForeignCells;
use bend_machine::term::{Addr, MOST_PAYLOAD};

const CACHE_LINE: usize = 64;

/// Enough that two workers seldom want the same one.
const LISTS: usize = 32;

/// One claim, which is freed when this is dropped.
struct Claim {
    addr: Addr,
    layout: Layout,
}

impl Drop for Claim {
    fn drop(&mut self) {
        // SAFETY: `Memory::claim` allocated it with this layout.
        unsafe { MiMalloc.dealloc(ptr::with_exposed_provenance_mut(self.addr.0 as usize), self.layout) }
    }
}

pub struct Memory {
    limit: u64,
    used: AtomicU64,
    /// By their addresses.
    claims: [CachePadded<Mutex<FxHashMap<u64, Claim>>>; LISTS],
    /// The owners of foreign blocks' cells, by the blocks' addresses.
    foreign: Mutex<FxHashMap<u64, ForeignCells>>,
}

impl Memory {
    /// Without a limit the heap may fill the machine, but it fails cleanly rather than be killed for going further.
    pub fn new(limit: Option<u64>) -> Memory {
        let (used, claims, foreign) = Default::default();
        Memory { limit: limit.unwrap_or_else(physical_memory), used, claims, foreign }
    }

    pub fn claim(&self, bytes: usize, zeroed: bool) -> Option<Addr> {
        let layout = Layout::from_size_align(bytes, CACHE_LINE).ok()?;
        if self.used.fetch_add(bytes as u64, Relaxed) + bytes as u64 > self.limit {
            return None;
        }
        // SAFETY: the machine never asks for zero bytes.
        let start = unsafe { if zeroed { MiMalloc.alloc_zeroed(layout) } else { MiMalloc.alloc(layout) } };
        let addr = Some(Addr(start.expose_provenance() as u64)).filter(|&addr| addr != Addr::NULL)?;
        self.list_of(addr).lock().insert(addr.0, Claim { addr, layout });
        // A term's payload has 48 bits, which is all that Linux hands out unasked.
        (addr.0 + bytes as u64 <= MOST_PAYLOAD).then_some(addr)
    }

    fn list_of(&self, addr: Addr) -> &Mutex<FxHashMap<u64, Claim>> {
        // The map uses the hash's highest and lowest bits.
        &self.claims[(FxBuildHasher.hash_one(addr.0) >> 20) as usize % LISTS]
    }

    pub fn give_back(&self, addr: Addr) {
        self.take(addr);
    }

    /// Takes a claim out of the heap, if one starts there. It is freed when the result is dropped.
    pub fn take(&self, addr: Addr) -> Option<impl Send + Sync + use<>> {
        let claim = self.list_of(addr).lock().remove(&addr.0)?;
        self.used.fetch_sub(claim.layout.size() as u64, Relaxed);
        Some(claim)
    }

    /// Frees everything.
    pub fn clear(&self) {
        self.claims.iter().for_each(|list| *list.lock() = FxHashMap::default());
        self.foreign.lock().clear();
        self.used.store(0, Relaxed);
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
