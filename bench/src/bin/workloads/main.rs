//! Times each program of `bench/programs/` under `bend run` beside its C twin, and prints the ratios.

mod measure;

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use measure::{Sample, measure};

const TWIN_FLAGS: [&str; 4] = ["-O3", "-march=native", "-ffp-contract=off", "-fopenmp"];

#[derive(Parser)]
#[command(about)]
struct Options {
    /// The programs to run [default: all]
    names: Vec<String>,
    /// The binary to measure [default: builds the repository's, for release]
    #[arg(long)]
    bend: Option<PathBuf>,
    /// The thread counts to try [default: one, and one for each CPU]
    #[arg(long, value_delimiter = ',')]
    threads: Vec<NonZeroUsize>,
    /// How many times each side runs. The two alternate, and the median counts.
    #[arg(long, default_value = "5")]
    runs: NonZeroUsize,
}

fn main() -> Result<()> {
    let mut options = Options::parse();
    let bench = Path::new(env!("CARGO_MANIFEST_DIR"));
    let bend = options.bend.take().map_or_else(|| build_bend(&bench.join("..")), Ok)?;
    if options.threads.is_empty() {
        options.threads = vec![NonZeroUsize::MIN, std::thread::available_parallelism()?];
        options.threads.dedup();
    }
    if options.names.is_empty() {
        options.names = program_names(&bench.join("programs"))?;
    }

    println!("| program | threads | Bend, s | C, s | ratio | Bend, MB | C, MB |\n|---|--:|--:|--:|--:|--:|--:|");
    let mut ratios = Vec::new();
    for name in &options.names {
        let program = bench.join("programs").join(name).with_extension("bend");
        ratios.extend(compare(&bend, &program, &options).with_context(|| format!("cannot measure `{name}`"))?);
    }
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("\ngeometric mean {mean:.2}, worst {:.2}", ratios.into_iter().fold(0.0, f64::max));
    Ok(())
}

fn program_names(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.extend(entry?.file_name().to_string_lossy().strip_suffix(".bend").map(str::to_owned));
    }
    names.sort();
    Ok(names)
}

fn build_bend(repository: &Path) -> Result<PathBuf> {
    let target = repository.join("target");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--package", "bend", "--target-dir"]).arg(&target).current_dir(repository);
    ensure!(cargo.status()?.success(), "cannot build bend");
    Ok(target.join("release/bend"))
}

/// Prints one row for each thread count, and gives the ratios.
fn compare(bend: &Path, program: &Path, options: &Options) -> Result<Vec<f64>> {
    let source = fs::read_to_string(program)?;
    let expected: String =
        source.lines().filter_map(|line| line.strip_prefix("#|")).flat_map(|line| [line, "\n"]).collect();
    let scratch = tempfile::tempdir()?;
    let twin = scratch.path().join("twin");
    let mut cc = Command::new(std::env::var_os("CC").unwrap_or("cc".into()));
    cc.args(TWIN_FLAGS).arg(program.with_extension("c")).arg("-o").arg(&twin).arg("-lm");
    ensure!(cc.status().context("cannot start the C compiler")?.success(), "cannot build the twin");

    // This fills the compile cache.
    measure(Command::new(bend).arg("run").arg(program), &expected)?;
    let mut ratios = Vec::new();
    for threads in options.threads.iter().map(ToString::to_string) {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..options.runs.get() {
            ours.push(measure(Command::new(bend).args(["run", "--threads", &threads]).arg(program), &expected)?);
            theirs.push(measure(Command::new(&twin).env("OMP_NUM_THREADS", &threads), &expected)?);
        }
        let (ours, theirs) = (Sample::median(ours), Sample::median(theirs));
        let (name, ratio) = (program.file_stem().unwrap_or_default().display(), ours.seconds / theirs.seconds);
        println!(
            "| {name} | {threads} | {:.3} | {:.3} | {ratio:.2} | {} | {} |",
            ours.seconds, theirs.seconds, ours.megabytes, theirs.megabytes
        );
        ratios.push(ratio);
    }
    Ok(ratios)
}
