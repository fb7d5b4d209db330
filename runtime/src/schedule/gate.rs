//! When a worker offers the branches of its forks to the others.
//!
//! It offers while its deque is short. It also learns where offers are wasted: if the first branch of fork after fork
//! ends too soon for a thief to have been of use, the forks of that site which lie as deep in the stack stop offering.
//! That finds the cut-off that a C programmer picks by hand. What was learnt may stop being true, so a worker with
//! nothing to do makes it forget, at a limited rate.
//!
//! Every word here is only a hint, so its accesses are relaxed: a stale value costs an offer too many or too few.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::Duration;

use bend_machine::state::FORK_SITES;

const SHUT: u64 = u64::MAX;

/// The side that rules read and thieves write. `c/native.h` knows the layout.
#[repr(C)]
pub struct Gate {
    /// Whether the deque has room.
    is_open: AtomicU32,
    /// Whether a floor has been raised, and no idle worker has yet undertaken to lower it.
    is_throttled: AtomicBool,
    /// A fused rule offers a fork only if its stack pointer is above the floor of that fork's site.
    floors: [AtomicU64; FORK_SITES],
}

impl Gate {
    pub fn new(has_thieves: bool) -> Gate {
        let floors = std::array::from_fn(|_| AtomicU64::new(if has_thieves { 0 } else { SHUT }));
        Gate { is_open: AtomicU32::new(has_thieves.into()), is_throttled: AtomicBool::new(false), floors }
    }

    pub fn is_open(&self) -> bool {
        self.is_open.load(Relaxed) != 0
    }

    pub fn is_throttled(&self) -> bool {
        self.is_throttled.load(Relaxed)
    }

    /// If this answers true, the caller must call [`Gate::open_wide`] soon.
    pub fn undertake(&self) -> bool {
        self.is_throttled() && self.is_throttled.swap(false, Relaxed)
    }

    pub fn open_wide(&self) {
        self.is_open.store(1, Relaxed);
        self.floors.iter().for_each(|floor| floor.store(0, Relaxed));
    }
}

/// The side that only the gate's worker uses.
#[derive(Default)]
pub struct Throttle {
    /// The floors that sites had before a full deque shut them.
    saved: [Cell<u64>; FORK_SITES],
    wasted_in_a_row: Cell<u32>,
}

impl Throttle {
    /// In a fork tree of depth d, about d to this power forks pay for an offer.
    const MOST_OFFERS: usize = 3;
    /// About what it takes to hand a branch to a spinning thief and get the result back, several times over.
    const WORTH_OFFERING: Duration = Duration::from_micros(4);
    /// An uneven tree has short first branches at every depth, and a few of those say nothing.
    const TOLERATED: u32 = 8;

    /// To follow a push, with the site of the fork if a fused rule made it.
    pub fn pushed(&self, gate: &Gate, offers: usize, site: Option<usize>) {
        if offers < Self::MOST_OFFERS {
            return;
        }
        gate.is_open.store(0, Relaxed);
        if let Some(site) = site
            && gate.floors[site].load(Relaxed) != SHUT
        {
            self.saved[site].set(gate.floors[site].load(Relaxed));
            gate.floors[site].store(SHUT, Relaxed);
        }
    }

    pub fn popped(&self, gate: &Gate, offers: usize) {
        if offers < Self::MOST_OFFERS {
            gate.is_open.store(1, Relaxed);
            let shut = gate.floors.iter().zip(&self.saved).filter(|(floor, _)| floor.load(Relaxed) == SHUT);
            shut.for_each(|(floor, saved)| floor.store(saved.get(), Relaxed));
        }
    }

    /// To follow the first branch of a fork that was offered at this stack pointer. Says whether an idle worker must
    /// now be woken, to lower the floor later.
    pub fn judge(&self, gate: &Gate, site: usize, level: u64, first_branch: Duration) -> bool {
        let wasted = if first_branch < Self::WORTH_OFFERING { self.wasted_in_a_row.get().saturating_add(1) } else { 0 };
        self.wasted_in_a_row.set(wasted);
        if wasted <= Self::TOLERATED {
            return false;
        }
        match gate.floors[site].load(Relaxed) {
            SHUT => self.saved[site].set(self.saved[site].get().max(level)),
            floor => gate.floors[site].store(floor.max(level), Relaxed),
        }
        !gate.is_throttled() && !gate.is_throttled.swap(true, Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHORT: Duration = Duration::ZERO;

    fn floor(gate: &Gate, site: usize) -> u64 {
        gate.floors[site].load(Relaxed)
    }

    #[test]
    fn only_a_run_of_wasted_offers_raises_a_floor_and_only_its_own() {
        let (gate, throttle) = (Gate::new(true), Throttle::default());
        for time in [SHORT, SHORT, Throttle::WORTH_OFFERING].repeat(20) {
            assert!(!throttle.judge(&gate, 2, 1000, time));
        }
        assert_eq!(floor(&gate, 2), 0);
        let wakes = (0..20).filter(|_| throttle.judge(&gate, 2, 1000, SHORT)).count();
        assert_eq!((wakes, floor(&gate, 2), floor(&gate, 3)), (1, 1000, 0));
        assert!(gate.undertake() && !gate.undertake());
        gate.open_wide();
        assert_eq!(floor(&gate, 2), 0);
    }

    #[test]
    fn a_full_deque_shuts_a_site_and_keeps_what_was_learnt() {
        let (gate, throttle) = (Gate::new(true), Throttle::default());
        (0..20).for_each(|_| _ = throttle.judge(&gate, 2, 1000, SHORT));
        throttle.pushed(&gate, Throttle::MOST_OFFERS, Some(2));
        assert_eq!((gate.is_open(), floor(&gate, 2)), (false, SHUT));
        throttle.popped(&gate, Throttle::MOST_OFFERS - 1);
        assert_eq!((gate.is_open(), floor(&gate, 2)), (true, 1000));
    }
}
