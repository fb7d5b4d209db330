//! The heap's supply of memory: mimalloc, under a limit.

use std::alloc::{GlobalAlloc, Layout};
use std::ptr;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use mimalloc::MiMalloc;
use parking_lot::Mutex;

use crate::machine::term::{Addr, MOST_PAYLOAD};

const CACHE_LINE: usize = 64;

pub struct Memory {
    limit: u64,
    used: AtomicU64,
    /// The chunks of small objects, which go back together when the run ends.
    kept: Mutex<Vec<(Addr, usize)>>,
}

impl Memory {
    /// Without a limit the heap may fill the machine, but it fails cleanly rather than be killed for going further.
    pub fn new(limit: Option<u64>) -> Memory {
        Memory { limit: limit.unwrap_or_else(physical_memory), used: AtomicU64::new(0), kept: Mutex::default() }
    }

    pub fn claim(&self, bytes: usize, zeroed: bool) -> Option<Addr> {
        let layout = Layout::from_size_align(bytes, CACHE_LINE).ok()?;
        if self.used.fetch_add(bytes as u64, Relaxed) + bytes as u64 > self.limit {
            return None;
        }
        // SAFETY: the machine never asks for zero bytes.
        let start = unsafe { if zeroed { MiMalloc.alloc_zeroed(layout) } else { MiMalloc.alloc(layout) } };
        let addr = Addr(start.expose_provenance() as u64);
        // A term's payload has 48 bits, which is all that Linux and macOS hand out unasked.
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

    pub fn keep(&self, addr: Addr, bytes: usize) {
        self.kept.lock().push((addr, bytes));
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        for (addr, bytes) in std::mem::take(self.kept.get_mut()) {
            self.give_back(addr, bytes);
        }
    }
}

/// The machine's, or the container's if that is less.
fn physical_memory() -> u64 {
    static BYTES: LazyLock<u64> = LazyLock::new(find_physical_memory);
    *BYTES
}

fn find_physical_memory() -> u64 {
    let files = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
    let allowed = files.iter().filter_map(|file| std::fs::read_to_string(file).ok()?.trim().parse().ok());
    // SAFETY: `sysconf` only reads.
    let (pages, page) = unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES), libc::sysconf(libc::_SC_PAGESIZE)) };
    allowed.fold(u64::try_from(pages).map_or(u64::MAX, |pages| pages.saturating_mul(page as u64)), u64::min)
}

/// The bytes of stack for each worker. Only the pages that a recursion touches are ever backed.
///
/// A limit on the heap is the limit on each stack too, whether that is more than usual or less.
pub fn stack_size(workers: usize, max_memory: Option<u64>) -> usize {
    const AMPLE: u64 = 2 << 30;
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `limit` is valid for writes, and stays as it is on failure.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    let memory = physical_memory();
    let wanted = max_memory.map_or(AMPLE.min(memory / 4), |most| most.max(8 << 20).min(memory / 2));
    // Under `ulimit -v`, the stacks leave most of the address space to the heap.
    wanted.min(limit.rlim_cur / 4 / workers as u64).max(1 << 20) as usize
}
