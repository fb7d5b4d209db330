//! Times the ways of writing a matrix product beside OpenBLAS, which must be installed, and gives the ratios.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;

/// Rows, terms and columns.
const SHAPES: [[u64; 3]; 3] = [[1024, 1024, 1024], [512, 576, 1536], [100, 784, 128]];
/// In Bend and in C, and the function of BLAS.
const TYPES: [[&str; 3]; 2] = [["F32", "float", "cblas_sgemm"], ["F64", "double", "cblas_dgemm"]];
/// Each timing does about this many, so that it lasts well over the clock's millisecond.
const MULTIPLICATIONS: u64 = 8 << 30;

#[derive(Parser)]
#[command(about)]
struct Options {
    /// The binary to measure
    #[arg(long, default_value = "target/release/bend")]
    bend: PathBuf,
    /// The thread counts to try
    #[arg(long, value_delimiter = ',', default_value = "1,2")]
    threads: Vec<NonZeroUsize>,
    /// How many times each side runs. The two alternate, and the median counts
    #[arg(long, default_value = "3")]
    runs: NonZeroUsize,
}

/// One line of either side's output.
struct Timing {
    digest: String,
    milliseconds: f64,
    name: String,
}

fn timings(command: &mut Command) -> Result<Vec<Timing>> {
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    let timing = |line: &str| {
        let (digest, rest) = line.split_once(' ')?;
        let (milliseconds, name) = rest.split_once(' ')?;
        Some(Timing { digest: digest.to_owned(), milliseconds: milliseconds.parse().ok()?, name: name.to_owned() })
    };
    String::from_utf8(output.stdout)?.lines().map(|line| timing(line).with_context(|| format!("{line:?}"))).collect()
}

/// OpenBLAS's, and then each of ours.
fn medians(sides: &mut [Command; 2], runs: NonZeroUsize) -> Result<Vec<Timing>> {
    let mut all: Vec<Vec<Timing>> = Vec::new();
    for _ in 0..runs.get() {
        let run: Vec<_> = sides.iter_mut().map(timings).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        ensure!(run.iter().all(|timing| timing.digest == run[0].digest), "the products differ");
        all.resize_with(run.len(), Vec::new);
        all.iter_mut().zip(run).for_each(|(own, timing)| own.push(timing));
    }
    let median = |mut own: Vec<Timing>| {
        own.sort_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds));
        own.swap_remove(own.len() / 2)
    };
    Ok(all.into_iter().map(median).collect())
}

fn main() -> Result<()> {
    let (options, scratch) = (Options::parse(), tempfile::tempdir()?);
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/bin/products/blas.c");
    let mut has_header = false;
    for [cell, c_type, function] in TYPES {
        let (program, twin) = (scratch.path().join("products.bend"), scratch.path().join("blas"));
        fs::write(&program, include_str!("products.bend").replace("Cell", cell))?;
        let mut cc = Command::new("cc");
        cc.args(["-O2", &format!("-DCELL={c_type}"), &format!("-DGEMM={function}")]).arg(&source).arg("-o").arg(&twin);
        timings(cc.arg("-lopenblas"))?;
        for (shape, threads) in SHAPES.iter().flat_map(|shape| options.threads.iter().map(move |count| (shape, count)))
        {
            let (each, sizes) = (shape.iter().product::<u64>(), shape.map(|size| size.to_string()));
            let rounds = MULTIPLICATIONS / each;
            let mut sides = [Command::new(&twin), Command::new(&options.bend)];
            sides[0].env("OPENBLAS_NUM_THREADS", threads.to_string());
            sides[1].args(["run-c", "--threads", &threads.to_string()]).arg(&program);
            sides.iter_mut().for_each(|side| _ = side.args(&sizes).arg(rounds.to_string()));
            let timings = medians(&mut sides, options.runs)?;
            let (blas, ours) = timings.split_first().context("nothing was timed")?;
            if !std::mem::replace(&mut has_header, true) {
                let names: String = ours.iter().map(|timing| format!(" {} |", timing.name)).collect();
                println!("| Product | Threads | OpenBLAS, GFLOP/s |{names}\n|---|{}", "--:|".repeat(2 + ours.len()));
            }
            let speed = 2.0 * (each * rounds) as f64 / blas.milliseconds / 1e6;
            let ratios: String =
                ours.iter().map(|own| format!(" {:.2} |", own.milliseconds / blas.milliseconds)).collect();
            println!("| `{cell}`, {} | {threads} | {speed:.0} |{ratios}", sizes.join(" x "));
        }
    }
    Ok(())
}
