//! The counts of several threads, added up.

use crate::state::Counts;

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Counts>>(threads: I) -> Counts {
        threads.fold(Counts::default(), |total, thread| Counts {
            interactions: total.interactions + thread.interactions,
            steals: total.steals + thread.steals,
            cells_copied: total.cells_copied + thread.cells_copied,
            allocations: total.allocations + thread.allocations,
            frees: total.frees + thread.frees,
            count_updates: total.count_updates + thread.count_updates,
        })
    }
}
