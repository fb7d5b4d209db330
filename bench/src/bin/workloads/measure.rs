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
    pub megabytes: u64,
}

impl Sample {
    pub fn median(mut samples: Vec<Sample>) -> Sample {
        samples.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        samples[samples.len() / 2]
    }
}

/// A run counts only if it prints what it should.
pub fn measure(command: &mut Command, expected: &str) -> Result<Sample> {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::piped()).spawn().with_context(|| format!("cannot start {command:?}"))?;
    let output = io::read_to_string(child.stdout.take().context("the output is piped")?)?;
    let ended = child.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(ended.status.success(), "{command:?} failed: {}", ended.status);
    ensure!(output == expected, "{command:?} printed {output:?}, not {expected:?}");
    Ok(Sample { seconds, megabytes: ended.rusage.maxrss >> 20 })
}
