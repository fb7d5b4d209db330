//! Times every stage from parsing to the C compiler on generated inputs, each at two sizes, to show that it is linear.

mod inputs;

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use wait4::Wait4;

#[derive(Parser)]
#[command(about)]
struct Options {
    /// Times only the inputs with these names
    names: Vec<String>,
    /// The binary to measure
    #[arg(long, default_value = "target/release/bend")]
    bend: PathBuf,
    /// Divides the size of every input
    #[arg(long, default_value = "1")]
    shrink: NonZeroU32,
    /// Keeps the generated programs in this folder
    #[arg(long)]
    keep: Option<PathBuf>,
}

/// Each does all that the one before does, and more. The programs themselves take no time to speak of.
const COMMANDS: [&str; 3] = ["check", "run-rs", "run-c"];

fn main() -> Result<()> {
    let options = Options::parse();
    let scratch = tempfile::tempdir()?;
    let folder = options.keep.as_deref().unwrap_or(scratch.path());
    fs::create_dir_all(folder)?;
    println!("CPU seconds with a cold cache, and the ratio to a tenth of the input\n");
    println!("| Input | `{}` |\n|---|--:|--:|--:|", COMMANDS.join("` | `"));
    let is_wanted =
        |kind: &&inputs::Kind| options.names.is_empty() || options.names.iter().any(|name| name == kind.name);
    for kind in inputs::KINDS.iter().filter(is_wanted) {
        let size = (kind.size / options.shrink).max(100);
        let mut row = format!("| {size} {} |", kind.name);
        for command in COMMANDS {
            let time = |size| {
                let (path, (text, expected)) = (folder.join(format!("{}_{size}.bend", kind.name)), kind.program(size));
                fs::write(&path, text)?;
                cpu_seconds(
                    &options.bend,
                    command,
                    &path,
                    if command == "check" { "ALL PROOFS CHECK" } else { &expected },
                )
            };
            let (whole, tenth) = (time(size)?, time(size / 10)?);
            row += &format!(" {whole:.2} ({:.1}) |", whole / tenth);
        }
        println!("{row}");
    }
    Ok(())
}

/// The time includes that of the C compiler.
fn cpu_seconds(bend: &Path, command: &str, program: &Path, last_line: &str) -> Result<f64> {
    let cache = tempfile::tempdir()?;
    let mut process = Command::new(bend);
    process.arg(command).arg(program).env("BEND_CACHE", cache.path()).stdout(Stdio::piped());
    let mut child = process.spawn().with_context(|| format!("cannot start {}; is it built?", bend.display()))?;
    let output = io::read_to_string(child.stdout.take().context("the output is piped")?)?;
    let ended = child.wait4()?;
    let found = output.lines().last();
    ensure!(ended.status.success() && found == Some(last_line), "{process:?} ended with {found:?}, not {last_line:?}");
    Ok((ended.rusage.utime + ended.rusage.stime).as_secs_f64())
}
