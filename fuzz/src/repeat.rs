//! Runs programs again and again, for the faults that depend on timing.

use std::path::PathBuf;
use std::{fs, io};

use crate::bend::Bend;

/// Takes the programs in turn, in the reducer and with fused rules, and with every number of threads from 1 to 64.
/// Each must print its `#|` lines and leave nothing live. The first that does not is the error.
pub fn repeat(bend: &Bend, programs: &[PathBuf], runs: usize) -> io::Result<()> {
    for run in 0..runs {
        let (index, round) = (run % programs.len(), run / programs.len());
        let threads = 1 + (round / 2 * 37 + index * 11) % 64;
        let words = format!("{} --stats --threads {threads}", ["run-rs", "run-c"][round % 2]);
        let (path, text) = (fs::canonicalize(&programs[index])?, fs::read_to_string(&programs[index])?);
        let promised = text.lines().filter_map(|line| line.strip_prefix("#|"));
        let finished = bend.finish(&mut bend.command_on(&words, &path));
        if !finished.stdout.lines().eq(promised) || !finished.stderr.lines().any(|line| line == "live_at_exit: 0") {
            return Err(io::Error::other(format!(
                "{words} {}: {}{}",
                path.display(),
                finished.summary(),
                finished.stdout
            )));
        }
    }
    Ok(())
}
