//! Runs each program of `programs/`, which are kernels, on every back end, and again as `bend elaborate` prints it.
//!
//! Its `#|` lines are what the same steps give in Python. A line marked `# stop:` is where it must stop instead.

#[path = "../support/mod.rs"]
mod support;

use std::path::Path;
use std::process::ExitCode;
use std::{fs, iter};

use libtest_mimic::{Arguments, Trial};
use support::{EMULATOR, promised_output, repository, run, scratch};

/// Tries a program, given its path and its text.
type Way = fn(&Path, &str);

const WAYS: [(&str, Way); 5] = [
    ("reducer", |path, source| judge("run-rs --threads 3 --sanitize", path, source)),
    ("native", |path, source| judge("run-c --threads 3", path, source)),
    ("emulator", |path, source| judge(EMULATOR, path, source)),
    ("printed", |path, source| judge_variant("printed", path, source, run("elaborate", path).success())),
    ("serial", |path, source| judge_variant("serial", path, source, &source.replace("parallel for", "for"))),
];

fn main() -> ExitCode {
    let paths = bend_tester::programs(&[repository().join("tests/elaboration/programs")]).unwrap();
    let trials = paths.into_iter().flat_map(|path| iter::repeat(path).zip(WAYS)).filter_map(|(path, (way, test))| {
        let source = fs::read_to_string(&path).unwrap();
        let is_void = way == "serial" && (stop_line(&source).is_some() || !source.contains("parallel for"));
        let name = format!("{}::{way}", path.file_stem()?.display());
        let trial = move || {
            test(&path, &source);
            Ok(())
        };
        (!is_void).then(|| Trial::test(name, trial))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn stop_line(source: &str) -> Option<usize> {
    source.lines().position(|line| line.contains("# stop:")).map(|index| index + 1)
}

fn judge(command: &str, path: &Path, source: &str) {
    let finished = run(&format!("{command} --stats"), path);
    let Some(line) = stop_line(source) else { return finished.assert_promised(source, command) };
    let place = format!("{}:{line}:", path.display());
    assert!(finished.status == Some(1) && finished.stderr.contains(&place), "{finished:?}");
}

/// Another text of the same program.
fn judge_variant(variant: &str, path: &Path, source: &str, text: &str) {
    assert_ne!(text, source);
    let path = scratch(&format!("{variant}_{}", path.file_name().unwrap().display()), text);
    run("check", &path).success();
    let finished = run("run-rs", &path);
    match stop_line(source) {
        Some(_) => assert!(finished.stderr.contains("fail-stop"), "{finished:?}"),
        None => assert_eq!(finished.success(), promised_output(source)),
    }
}
