//! Times a 3-D stencil on MPI ranks of one thread beside its twin in C, and measures the memory of a rank.

use std::fs;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use wait4::Wait4;

#[derive(Parser)]
#[command(about)]
struct Options {
    /// The binary to measure
    #[arg(long, default_value = "target/release/bend")]
    bend: PathBuf,
    /// The folder that has `mpicc` and `mpirun`
    #[arg(long, default_value = "/usr/bin")]
    mpi: PathBuf,
    /// How many ranks are timed. Each needs a core
    #[arg(long, default_value = "2")]
    ranks: usize,
    /// How many times each side runs. The two alternate, and the median counts
    #[arg(long, default_value = "5")]
    runs: NonZeroUsize,
}

/// The side of each cube, and its steps.
const CUBES: [[u32; 2]; 3] = [[128, 2000], [256, 200], [512, 25]];
const SIDE_FOR_MEMORY: u32 = 512;

struct Finished {
    milliseconds: f64,
    digest: String,
    /// Of the largest process.
    peak_bytes: u64,
}

fn finish(command: &mut Command) -> Result<Finished> {
    let (mut child, mut text) = (command.stdout(Stdio::piped()).spawn()?, String::new());
    child.stdout.take().context("there is a pipe")?.read_to_string(&mut text)?;
    let used = child.wait4()?;
    ensure!(used.status.success(), "{command:?} failed");
    let (milliseconds, digest) = text.trim().split_once(' ').with_context(|| format!("{text:?} is no timing"))?;
    Ok(Finished { milliseconds: milliseconds.parse()?, digest: digest.into(), peak_bytes: used.rusage.maxrss })
}

/// The twin's executable, and ours. The bridge to MPI goes beside them.
fn build(options: &Options, folder: &Path) -> Result<[PathBuf; 2]> {
    let [c, bend, twin, ours] = ["heat.c", "heat.bend", "twin", "ours"].map(|name| folder.join(name));
    fs::write(&c, include_str!("heat.c"))?;
    fs::write(&bend, include_str!("heat.bend"))?;
    let mpicc = options.mpi.join("mpicc");
    let mut commands = [&mpicc, &options.bend, &options.bend].map(Command::new);
    commands[0].envs([("MPICH_CC", "cc"), ("OMPI_CC", "cc")]).args(["-O3", "-march=native", "-ffp-contract=off"]);
    commands[0].arg(format!("-Wl,-rpath,{}/../lib", options.mpi.display())).arg(c).arg("-o").arg(&twin);
    commands[1].arg("enable-mpi").arg(&mpicc).env("BEND_MPI", folder);
    commands[2].args(["build", "--native"]).arg(bend).arg("-o").arg(&ours);
    for mut command in commands {
        let status = command.stdout(Stdio::null()).status().with_context(|| format!("cannot start {command:?}"))?;
        ensure!(status.success(), "{command:?} failed");
    }
    Ok([twin, ours])
}

fn main() -> Result<()> {
    let (options, scratch) = (Options::parse(), tempfile::tempdir()?);
    let [twin, ours] = build(&options, scratch.path())?;
    let launch = |ranks: usize, program: &Path, cube: [u32; 2]| {
        let mut command = Command::new(options.mpi.join("mpirun"));
        command.env("BEND_MPI", scratch.path()).args(["-n", &ranks.to_string()]).arg(program);
        command.args(cube.map(|number| number.to_string())).args(["--threads", "1"]);
        command
    };

    println!("| Cube, on {} ranks | C and MPI, ms a step | Bend | Ratio |\n|---|--:|--:|--:|", options.ranks);
    for cube @ [side, steps] in CUBES {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..options.runs.get() {
            let run = |program| finish(&mut launch(options.ranks, program, cube));
            let sides = [run(&twin)?, run(&ours)?];
            ensure!(sides[0].digest == sides[1].digest, "the bits differ at a side of {side}");
            times.iter_mut().zip(sides).for_each(|(own, run)| own.push(run.milliseconds / f64::from(steps)));
        }
        let [theirs, ours] = times.map(|mut own| {
            own.sort_by(f64::total_cmp);
            own[own.len() / 2]
        });
        println!("| {side}^3 `F32` | {theirs:.2} | {ours:.2} | {:.2} |", ours / theirs);
    }

    println!("\n| Ranks that save, load and step {SIDE_FOR_MEMORY}^3 `F32` | The largest peak, MB |\n|---|--:|");
    for ranks in [1, 4] {
        let run = finish(launch(ranks, &ours, [SIDE_FOR_MEMORY, 2]).arg(scratch.path().join("cube.npy")))?;
        println!("| {ranks} | {} |", run.peak_bytes / 1_000_000);
    }
    Ok(())
}
