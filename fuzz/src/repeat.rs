//! Runs programs again and again, for the faults that depend on timing.

use crate::bend::Bend;

/// Takes the programs in turn, in the reducer and with fused rules, and with every number of threads from 1 to 64.
/// Each must print its `#|` lines and leave nothing live. Gives the index of the first that does not, and how.
pub fn repeat(bend: &Bend, programs: &[String], runs: usize) -> Result<(), (usize, String)> {
    for run in 0..runs {
        let (index, round) = (run % programs.len(), run / programs.len());
        let threads = 1 + (round / 2 * 37 + index * 11) % 64;
        let words = format!("{} --stats --threads {threads}", ["run-rs", "run-c"][round % 2]);
        let promised = programs[index].lines().filter_map(|line| line.strip_prefix("#|"));
        let finished = bend.finish(&mut bend.command(&words, &programs[index]));
        if !finished.stdout.lines().eq(promised) || !finished.stderr.lines().any(|line| line == "live_at_exit: 0") {
            return Err((index, format!("{words}: {}{}", finished.summary(), finished.stdout)));
        }
    }
    Ok(())
}
