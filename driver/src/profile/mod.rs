//! `--profile`: which defs took the time, found by sampling.
//!
//! Each agent knows the def whose text it came from, even after inlining. The reducer notes that origin as it goes, in
//! a word that the sampler reads. Fused rules stay as they are, and the C compiler's line table says it for them.

mod lines;
mod sampler;

use std::fmt;
use std::path::Path;
use std::time::Duration;

use rustc_hash::FxHashMap;
pub(crate) use sampler::Sampler;

use bend_runtime::Error;

/// What took the time that no def did: effects, the scheduler, printing the result.
const RUNTIME: &str = "(runtime)";
/// In percent. The defs below this are summed up in one line.
const LEAST_SHOWN: f64 = 0.5;

/// The name that the program knows a definition by: without what makes it a lambda, a branch, an instance or a twin.
fn written_name(name: &str) -> &str {
    let name = name.trim_start_matches("$run.").trim_start_matches('$');
    name.split(['$', '~']).next().unwrap_or(name)
}

/// The share of a run's CPU time that each def took in its own code, as a table.
#[derive(Debug)]
pub struct Profile {
    time: Duration,
    /// Samples and names, the most first.
    rows: Vec<(u64, String)>,
}

impl Profile {
    /// `library` is the file of the fused rules, which are still loaded.
    pub(crate) fn gather(
        sampler: Sampler,
        origins: &[bend_net::Source],
        library: Option<&Path>,
    ) -> Result<Profile, Error> {
        let (samples, time) = sampler.stop();
        let addresses = samples.keys().flat_map(|sample| sample.stack);
        let in_rules = library.map(|library| lines::origins_of(addresses, library)).transpose()?.unwrap_or_default();
        let mut totals = FxHashMap::<_, u64>::default();
        for (sample, count) in samples {
            let origin =
                sample.stack.iter().find_map(|address| in_rules.get(address).copied()).unwrap_or(sample.origin);
            let name = origin.checked_sub(1).and_then(|index| origins.get(index));
            *totals.entry(name.map_or(RUNTIME, |source| written_name(&source.def))).or_default() += count;
        }
        let mut rows: Vec<_> = totals.into_iter().map(|(name, count)| (count, name.to_owned())).collect();
        rows.sort_by(|a, b| b.0.cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        Ok(Profile { time, rows })
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let total: u64 = self.rows.iter().map(|row| row.0).sum();
        let seconds = self.time.as_secs_f64();
        if total == 0 {
            return writeln!(f, "profile: {seconds:.3} s of CPU time is too little to sample");
        }
        writeln!(f, "profile: {seconds:.3} s of CPU time, {total} samples")?;
        let percent = |count| 100.0 * count as f64 / total as f64;
        let (shown, rest) = self.rows.split_at(self.rows.partition_point(|row| percent(row.0) >= LEAST_SHOWN));
        shown.iter().try_for_each(|(count, name)| writeln!(f, "{:6.1}%  {name}", percent(*count)))?;
        if !rest.is_empty() {
            writeln!(f, "{:6.1}%  ({} more)", percent(rest.iter().map(|row| row.0).sum()), rest.len())?;
        }
        Ok(())
    }
}
