//! Times the programs of `bench/programs/` beside their C twins, checks what they print, and gives the ratios.

mod chart;
mod contest;
mod measure;
mod program;
mod report;
mod workshop;

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use contest::Judge;
use program::Program;
use workshop::Workshop;

#[derive(Parser)]
#[command(about)]
struct Options {
    /// Runs only the programs whose names contain one of these
    names: Vec<String>,
    /// The binary to measure [default: builds the repository's, for release]
    #[arg(long)]
    bend: Option<PathBuf>,
    /// The thread counts to try [default: one, and one for each CPU]
    #[arg(long, value_delimiter = ',')]
    threads: Vec<NonZeroUsize>,
    /// How many times each side runs. The two alternate, and the median counts
    #[arg(long, default_value = "5")]
    runs: NonZeroUsize,
    /// Also draws the ratios to the twins in this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Shows instead how time and memory grow from each program's usual size to its larger one
    #[arg(long, conflicts_with = "chart")]
    growth: bool,
    /// Shows instead how each program's time compares with what this other binary takes
    #[arg(long, value_name = "BEND", conflicts_with_all = ["chart", "growth", "check"])]
    baseline: Option<PathBuf>,
    /// Times nothing: only checks that each program agrees with its twin, at a tiny size
    #[arg(long, conflicts_with_all = ["chart", "growth"])]
    check: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let bench = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut programs = Program::all_in(&bench.join("programs"))?;
    programs.retain(|program| options.names.is_empty() || options.names.iter().any(|name| program.name.contains(name)));
    ensure!(!programs.is_empty(), "no program has such a name");

    let mut threads = options.threads;
    if threads.is_empty() {
        threads = vec![NonZeroUsize::MIN, std::thread::available_parallelism()?];
        threads.dedup();
    }
    let bend = options.bend.map_or_else(|| build_bend(&bench.join("..")), Ok)?;
    let mut judge = Judge { workshop: Workshop::new(bend)?, threads, runs: options.runs };

    if options.check {
        return programs.iter().try_for_each(|program| judge.check(program));
    }
    report::machine();
    if let Some(baseline) = options.baseline {
        return report::baseline(&mut judge, &programs, &baseline);
    }
    if options.growth {
        return report::growth(&mut judge, &programs);
    }
    let rows = report::twins(&mut judge, &programs)?;
    if let Some(path) = options.chart {
        fs::write(&path, chart::draw(&rows)).with_context(|| format!("cannot write {}", path.display()))?;
    }
    report::others(&mut judge, &programs)
}

fn build_bend(repository: &Path) -> Result<PathBuf> {
    let target = repository.join("target");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--package", "bend", "--target-dir"]).arg(&target).current_dir(repository);
    ensure!(cargo.status()?.success(), "cannot build bend");
    Ok(target.join("release/bend"))
}
