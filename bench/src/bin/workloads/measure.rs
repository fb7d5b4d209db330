//! One run of one process, from its start to its end.

use std::io;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    /// The peak resident size.
    pub megabytes: f64,
}

impl Sample {
    pub fn median(samples: &[Sample]) -> Sample {
        let median = |of: fn(&Sample) -> f64| {
            let mut values: Vec<_> = samples.iter().map(of).collect();
            values.sort_by(f64::total_cmp);
            values[values.len() / 2]
        };
        Sample { seconds: median(|sample| sample.seconds), megabytes: median(|sample| sample.megabytes) }
    }
}

/// A run counts only if it prints what it should. If that is not yet known, this run decides it for those that follow.
pub fn measure(mut command: Command, expected: &mut Option<String>) -> Result<Sample> {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::piped()).spawn().with_context(|| format!("cannot start {command:?}"))?;
    let output = io::read_to_string(child.stdout.take().context("the output is piped")?)?;
    let ended = child.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(ended.status.success(), "{command:?} failed: {}", ended.status);
    let expected = expected.get_or_insert_with(|| output.clone());
    ensure!(output == *expected, "{command:?} printed {output:?}, not {expected:?}");
    Ok(Sample { seconds, megabytes: ended.rusage.maxrss as f64 / 1e6 })
}
