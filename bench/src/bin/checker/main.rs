//! Times the checker on five kinds of generated input, each at two sizes, to show that its time is linear.

mod inputs;

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use bend_lang::Disk;
use clap::Parser;
use rustix::time::{ClockId, clock_gettime};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(about)]
struct Options {
    /// Multiplies the size of every input
    #[arg(long, default_value = "1")]
    scale: NonZeroUsize,
    /// How many times each input is checked. The two sizes alternate, and the median counts.
    #[arg(long, default_value = "9")]
    runs: NonZeroUsize,
    /// Keeps the generated programs in this folder
    #[arg(long)]
    keep: Option<PathBuf>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let scratch = tempfile::tempdir()?;
    let folder = options.keep.as_deref().unwrap_or(scratch.path());
    fs::create_dir_all(folder)?;
    println!("| input | size, MB | CPU time, s | a tenth of it, s | ratio |\n|---|--:|--:|--:|--:|");
    for kind in inputs::KINDS {
        let groups = kind.groups * options.scale.get();
        let paths = [groups, groups / 10].map(|groups| (folder.join(format!("{}_{groups}.bend", kind.name)), groups));
        let mut times = [Vec::new(), Vec::new()];
        for (path, groups) in &paths {
            fs::write(path, kind.program(*groups))?;
        }
        for _ in 0..options.runs.get() {
            for ((path, _), times) in paths.iter().zip(&mut times) {
                times.push(time_check(path)?);
            }
        }
        let ([whole, tenth], megabytes) = (times.map(median), fs::metadata(&paths[0].0)?.len() as f64 / 1e6);
        println!("| {}_{groups} | {megabytes:.2} | {whole:.3} | {tenth:.4} | {:.1} |", kind.name, whole / tenth);
    }
    let empty = folder.join("base.bend");
    fs::write(&empty, "import Base\n")?;
    let times = (0..options.runs.get()).map(|_| time_check(&empty)).collect::<Result<_>>()?;
    println!("\na file that only imports Base: {:.1} ms", median(times) * 1e3);
    Ok(())
}

/// From reading the file to the verdict, and freeing everything. CPU time, since the checker has one thread.
fn time_check(path: &Path) -> Result<Duration> {
    let now = || Duration::try_from(clock_gettime(ClockId::ProcessCPUTime));
    let start = now()?;
    bend_lang::check(path, &Disk)
        .and_then(|program| program.verdict())
        .map_err(|failure| anyhow::anyhow!("{failure}"))?;
    Ok(now()? - start)
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64()
}
