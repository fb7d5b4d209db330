//! What one thread of any back end owns, and the ways in which it can stop.

use super::heap::SMALL_CLASSES;
use super::number::NAT_MAX;
use super::term::{Addr, Term};

/// The forks of a program share this many of a worker's floors. With the gate's first word, they fill two cache lines.
pub const FORK_SITES: usize = 15;

/// The state of one CPU worker or one GPU thread.
#[repr(C)]
pub struct Machine {
    /// For each size class, the first free object. A free object's first word is the next one.
    pub free_lists: [Addr; SMALL_CLASSES],
    /// The part of the newest chunk that has never been used.
    pub fresh: Addr,
    pub fresh_end: Addr,

    /// The two ends of the private stack of redexes.
    pub newest: Addr,
    pub oldest: Addr,
    pub redexes: u64,
    /// How many more definitions may be entered before the scheduler has a turn.
    pub fuel: u32,
    /// Where in the source a fail-stop is: one more than an index into the Book's sites, or zero.
    pub site: u32,

    pub counts: Counts,

    /// CPU only: the assembled Book.
    pub code: Addr,
    /// CPU only: a reference to the worker that this machine belongs to.
    pub services: Addr,
    /// CPU only: the worker's gate, whose first 32 bits are not zero while it wants work to offer to the others.
    pub gate: Addr,
    /// CPU only: a 32-bit word from which a profile's sampler learns what the reducer is doing.
    pub origin: Addr,
    /// CPU only: whether it is worth asking the worker for a definition's fused rule.
    pub has_fused_rules: bool,
    /// CPU only: a fused rule whose frame is below this address has run out of stack.
    pub stack_limit: u64,
    /// CPU only: a fused rule whose frame is above this address makes its tail calls as plain calls.
    pub shallow_limit: u64,
    /// CPU only: the tail call that a [`Tag::BOUNCE`](super::term::Tag::BOUNCE) stands for.
    pub bounce_closure: Term,
    pub bounce_argument: Term,
}

/// One thread's share of the figures of `--stats`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Counts {
    pub interactions: u64,
    pub steals: u64,
    pub cells_copied: u64,
    pub allocations: u64,
    pub frees: u64,
    /// Atomic changes to the count of an object's references.
    pub count_updates: u64,
}

impl Counts {
    /// It wraps, since a thread may free what another made; the sum is right.
    #[inline]
    pub fn live(self) -> u64 {
        self.allocations.wrapping_sub(self.frees)
    }
}

/// The cause of a fail-stop. Its details are noted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u32)]
pub enum Cause {
    NatOverflow = 1,
    ArrayTooDeep,
    Unreachable,
    StackOverflow,
    /// The bytes asked for.
    OutOfMemory,
    /// An agent met a term for which it has no rule. Only a net written by hand can cause it.
    NoRule,
    TooManyCells,
    /// The index, and the extent.
    IndexOutside,
    /// The number of a message among the Book's sites, and three numbers for it: the four halves of the details.
    Stated,
    TraceOnDevice,
    HalvesOfOneCell,
    /// The extent, and the place.
    SplitOutside,
    /// The two lengths.
    UnequalHalves,
    /// The axis, and the two extents as the halves of one number.
    ShapesDiffer,
    /// The extent, and the most that it may be.
    JoinTooLong,
    /// The cells of a view, and those of a shape.
    CountsDiffer,
    /// The length.
    NotAPowerOfTwo,
    PartOutlivesCall,
    /// This and the next three: an ownership fact is false.
    PartsLieApart,
    SurvivingReader,
    /// The cells of each.
    OverlappingViews,
    SharedNode,
}

impl Machine {
    #[cold]
    pub fn fail_at(&mut self, site: u32, cause: Cause, first: u64, second: u64) -> ! {
        self.site = site;
        self.fail(cause, first, second)
    }

    /// A fail-stop whose words the Book holds.
    #[cold]
    pub fn stop(&mut self, message: u32, a: u32, b: u32, c: u32, site: u32) -> ! {
        let first = u64::from(message) | (u64::from(a) << 32);
        let second = u64::from(b) | (u64::from(c) << 32);
        self.fail_at(site, Cause::Stated, first, second)
    }

    #[inline]
    pub fn checked_nat(&mut self, nat: u64) -> u64 {
        if nat > NAT_MAX {
            self.fail(Cause::NatOverflow, 0, 0);
        }
        nat
    }

    /// An index along one axis of a tensor.
    #[inline]
    pub fn checked_index(&mut self, index: u32, extent: u32, site: u32) -> u32 {
        if index >= extent {
            self.fail_at(site, Cause::IndexOutside, u64::from(index), u64::from(extent));
        }
        index
    }

    #[inline]
    pub fn expect_rule(&mut self, exists: bool) {
        if !exists {
            self.fail(Cause::NoRule, 0, 0);
        }
    }
}
