//! What the threads of a device share with each other and with the host. The files of `cuda/` have the protocols.

use super::code::Cursor;
use super::heap::{MOST_SMALL, SMALL_CLASSES};
use super::state::{Counts, Machine};
use super::term::{Addr, Term};
use super::wire::Redex;

/// Small enough that a register-hungry kernel still fills a multiprocessor evenly.
pub const BLOCK_SIZE: u32 = 128;
/// Enough size classes for the largest block.
pub const ALL_CLASSES: usize = 144;
/// A thread's fresh memory. It is small, because each of a hundred thousand threads may hold one.
pub const CHUNK_BYTES: u64 = 16 * MOST_SMALL;
/// In place of a `Cause`: a barrier has waited for minutes.
pub const STALLED: u64 = 0xFFFF_FFFF;

/// The addresses of the device's buffers. They are constant during a launch.
#[repr(C)]
pub struct Buffers {
    pub heap: u64,
    /// The assembled Book.
    pub code: u64,
    /// A [`ThreadSlot`] for each thread.
    pub thread_slots: u64,
    /// For each size class, a word for each thread: chains of free objects that any thread may adopt.
    pub pool: u64,
    /// From the host: pairs of an address and a word to store there, and then redexes. To it: free objects.
    pub staging: u64,
    /// A [`Report`], in the host's own memory.
    pub report: u64,
}

/// Why the device has stopped for good.
#[repr(C)]
pub struct Report {
    /// Zero, a `Cause`, or [`STALLED`].
    pub cause: u64,
    pub details: [u64; 2],
    pub site: u64,
}

/// The net evaluator's [`Report`] has room after it for so many characters of a message that the program has computed.
pub const LONGEST_MESSAGE: usize = 1 << 14;

/// The threads in a block of an ordinary kernel.
pub const GRID_BLOCK_SIZE: u32 = 256;
/// The most blocks of a kernel that reduces: about as many as a large card holds at once.
pub const MOST_PARTIALS: usize = 1024;
/// The largest value that such a kernel takes.
pub const PARTIAL_WORDS: usize = 16;
/// The most segments that several warps each reduce.
pub const MOST_SHARED_SEGMENTS: usize = 4096;

/// What ordinary kernels keep on the device. They run one after another, and each leaves the counts at zero.
#[repr(C)]
pub struct Workspace {
    /// Whether a thread has stopped the run.
    pub failed: u32,
    /// The blocks of a reduction that have written their part of `partials`.
    pub finished: u32,
    pub partials: [[u64; PARTIAL_WORDS]; MOST_PARTIALS],
    /// For each segment, the warps that have written theirs.
    pub arrived: [u32; MOST_SHARED_SEGMENTS],
}

/// What the threads count in the first step of a phase.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Tally {
    pub idle: u64,
    pub spare_redexes: u64,
    pub transfers: u64,
    pub jobs: u64,
}

/// The start of a device's heap.
#[repr(C)]
pub struct Control {
    /// The heap above `top` and below `limit` is unused.
    pub top: u64,
    pub limit: u64,
    /// The room to keep below the limit for each busy thread, and besides. Both are zero if the heap cannot grow.
    pub step_bytes: u64,
    pub job_bytes: u64,
    /// The threads that have work for the next phase.
    pub busy: u64,
    /// For each size class, the free objects that the host asks for, and then how many it got.
    pub requests: [u64; SMALL_CLASSES],

    /// Over the whole run.
    pub counts: Counts,
    pub phases: u64,
    pub block_barriers: u64,
    /// The fills and copies that warps have shared.
    pub shared_copies: u64,
    /// The windows that bulk operations have passed through shared memory.
    pub transposes: u64,

    // The host clears these before each launch.
    /// The bytes that threads were refused, for which the heap must grow.
    pub wanted: u64,
    /// For even and for odd phases.
    pub tallies: [Tally; 2],
    /// Whether the launch ends with this phase.
    pub ending: u64,

    // The rest is the device's alone.
    /// The bytes above the top that threads have been promised.
    pub reserved: u64,
    /// Whether a thread has stopped the run.
    pub failing: u64,
    /// For each size class, the chains in the pool.
    pub pooled: [u64; ALL_CLASSES],
}

/// A bulk operation that a thread has begun.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Job {
    pub record: Addr,
    pub def: u32,
}

/// A machine, and what it needs on a device besides.
#[repr(C)]
pub struct Thread {
    pub machine: Machine,
    /// Whether the walk must stop before its next agent, and where it has stopped.
    pub must_hold: bool,
    pub held: Cursor,
    /// A redex that it has been handed, unless `a` is empty. To stack it would allocate before the heap has grown.
    pub received: Redex,
    /// The most redexes that it is worth making.
    pub redex_limit: u64,

    /// The room to keep below the heap's limit in this phase.
    pub headroom: u64,
    /// This thread's part of `Control::reserved`.
    pub reservation: u64,
    /// The large objects that it has freed in this phase.
    pub large: Addr,
    /// The highest that `counts.live()` has been since it last gave its free objects away.
    pub high_water: u64,

    /// The chain of fills and copies that it has left for other threads to share.
    pub transfers: Addr,
    /// The job of the held definition, and the bytes that it needs if it has yet to begin.
    pub job: Job,
    pub job_bytes: u64,
    /// While fused rules yield: one more than the number of the call that takes their place, and its arguments.
    pub resumption: u32,
    pub arguments: Term,
}

/// A thread's state between launches, and one slot of each queue.
#[repr(C)]
pub struct ThreadSlot {
    pub thread: Thread,
    pub redex: Redex,
    pub transfers: Addr,
    pub job: Job,
    /// In a block's first slot: the barrier of a team that the block leads. In the second slot: the grid's barrier.
    pub barrier: u32,
}
