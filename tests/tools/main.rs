//! What surrounds the language: data files, the examples, and the commands that are not runs.

mod build;
mod calls;
mod data;
mod examples;
mod format;
mod formats;
mod install;
mod lsp;
mod reference;
#[path = "../support/mod.rs"]
mod support;
mod tester;

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use support::{Finished, repository};
use tempfile::TempDir;

/// A scratch folder with a copy of what is in one of the repository's.
fn copy_of(folder: &str) -> TempDir {
    let copy = TempDir::new().unwrap();
    Finished::of(Command::new("cp").arg("-R").arg(repository().join(folder).join(".")).arg(copy.path())).success();
    copy
}

/// Runs a script that has NumPy as `np`. It is skipped where there is no NumPy, unless `BEND_PYTHON` promises one.
#[track_caller]
fn with_numpy(folder: &Path, script: &str) {
    let promised = env::var_os("BEND_PYTHON");
    let python = |script: &str| {
        let mut command = Command::new(promised.as_deref().unwrap_or(OsStr::new("python3")));
        command.args(["-c", &format!("import numpy as np\n{script}")]).current_dir(folder);
        command
    };
    if promised.is_some() || python("").output().is_ok_and(|output| output.status.success()) {
        Finished::of(&mut python(script)).success();
    } else {
        eprintln!("skipped a comparison with NumPy, which is not installed");
    }
}

/// What follows the header of a `.npy` file of version 1.
fn cells(file: &[u8]) -> &[u8] {
    &file[10 + usize::from(u16::from_le_bytes([file[8], file[9]]))..]
}

/// The rows, columns and samples of a picture.
fn picture(path: &Path) -> (u32, u32, Vec<u8>) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(fs::read(path).unwrap())).read_info().unwrap();
    let mut samples = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut samples).unwrap();
    (frame.height, frame.width, samples)
}
