//! The figures that `--stats` prints.

use std::fmt;

use crate::machine::state::Counts;

/// What a run did, as `name: integer` lines.
#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub(crate) counts: Counts,
    /// The figures that only some back ends have.
    pub(crate) extra: Vec<(&'static str, u64)>,
}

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

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Counts { interactions, steals, cells_copied, allocations, count_updates, .. } = self.counts;
        let common = [
            ("interactions", interactions),
            ("steals", steals),
            ("cells_copied", cells_copied),
            ("allocations", allocations),
            ("count_updates", count_updates),
            ("live_at_exit", self.counts.live()),
        ];
        common.iter().chain(&self.extra).try_for_each(|(name, figure)| writeln!(f, "{name}: {figure}"))
    }
}
