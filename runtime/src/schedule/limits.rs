//! How much memory the system allows a run.

use std::sync::LazyLock;

use rustix::process::{Resource, getrlimit};

/// In bytes: the machine's, or the container's if that is less.
pub fn physical_memory() -> u64 {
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

/// Room below a fused rule's stack limit: for calls back into the scheduler, and for the largest frame, which is that
/// of a contraction's block.
pub const STACK_RESERVE: usize = 4 << 20;

/// The bytes of stack for each worker. Only the pages that a recursion touches are ever backed.
///
/// A limit on the heap is the limit on each stack too, whether that is more than usual or less.
pub fn stack_size(workers: usize, max_memory: Option<u64>) -> usize {
    const AMPLE: u64 = 2 << 30;
    let address_space = getrlimit(Resource::As).current.unwrap_or(u64::MAX);
    let memory = physical_memory();
    let wanted = max_memory.map_or(AMPLE.min(memory / 4), |most| most.max(8 << 20).min(memory / 2));
    // Under `ulimit -v`, the stacks, and the host's, leave most of the address space to the heap.
    wanted.min(address_space / 4 / (workers as u64 + 1)).max(1 << 20) as usize + STACK_RESERVE
}
