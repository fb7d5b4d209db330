//! Makes a source file ready to run at a given size.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::program::{Size, is_bend, resized};

pub const TWIN_FLAGS: [&str; 6] =
    ["-O3", "-march=native", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math", "-fopenmp"];

pub fn c_compiler() -> OsString {
    std::env::var_os("CC").unwrap_or("cc".into())
}

/// Something to time.
#[derive(Clone)]
pub enum Runner {
    Bend { binary: PathBuf, mode: &'static str, program: PathBuf },
    C(PathBuf),
}

impl Runner {
    pub fn command(&self, threads: NonZeroUsize) -> Command {
        let (Runner::Bend { binary, .. } | Runner::C(binary)) = self;
        let mut command = Command::new(binary);
        match self {
            Runner::Bend { mode, program, .. } => command.args([mode, "--threads", &threads.to_string()]).arg(program),
            Runner::C(_) => command.env("OMP_NUM_THREADS", threads.to_string()),
        };
        command
    }
}

pub struct Workshop {
    bend: PathBuf,
    scratch: TempDir,
    made: HashMap<(PathBuf, Size), PathBuf>,
}

impl Workshop {
    pub fn new(bend: PathBuf) -> Result<Workshop> {
        Ok(Workshop { bend, scratch: tempfile::tempdir()?, made: HashMap::new() })
    }

    pub fn bend(&mut self, path: &Path, size: Size, mode: &'static str) -> Result<Runner> {
        let program = self.make(path, size, |copy| Ok(fs::write(copy, resized(fs::read_to_string(path)?, size)?)?))?;
        Ok(Runner::Bend { binary: self.bend.clone(), mode, program })
    }

    pub fn c(&mut self, path: &Path, size: Size, flags: &[String]) -> Result<Runner> {
        let build = |binary: &Path| {
            let mut cc = Command::new(c_compiler());
            cc.args(TWIN_FLAGS).arg(format!("-DSIZE={size}")).arg(path).arg("-o").arg(binary).arg("-lm").args(flags);
            let built = cc.output().context("cannot start the C compiler")?;
            let complaint = String::from_utf8_lossy(&built.stderr);
            ensure!(built.status.success(), "cannot build {}: {}", path.display(), complaint.trim());
            Ok(())
        };
        self.make(path, size, build).map(Runner::C)
    }

    fn make(&mut self, path: &Path, size: Size, write: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let key = (path.to_owned(), size);
        if !self.made.contains_key(&key) {
            let name = format!("{}-{}", self.made.len(), path.file_stem().unwrap_or_default().display());
            let target = self.scratch.path().join(name).with_extension(if is_bend(path) { "bend" } else { "" });
            write(&target)?;
            self.made.insert(key.clone(), target);
        }
        Ok(self.made[&key].clone())
    }
}
