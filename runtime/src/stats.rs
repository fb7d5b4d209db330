//! The figures that `--stats` prints.

use std::fmt;

use bend_machine::state::Counts;

/// What a run did, as `name: integer` lines.
#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub counts: Counts,
    /// The figures that only some back ends have.
    pub extra: Vec<(&'static str, u64)>,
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
