//! Runs the `bend` binary as a user would.
#![allow(dead_code, reason = "each test binary uses a part")]

use std::ffi::OsStr;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use bend_codegen::ir::{Function, Inst, Module, Region};
use bend_tester::Expectation;

/// Every way to run a program on the CPU.
pub const CPU_MODES: [&str; 6] = [
    "run-rs --threads 1",
    "run-rs --threads 2",
    "run-rs --threads 8",
    "run-c --threads 1",
    "run-c --threads 2",
    "run-c --threads 8",
];

pub const EMULATOR: &str = "run-cu --device emulator";

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// These compile much code to check its meaning. The others, and the benchmark's check, hold `cc` to full optimisation.
const COMPILED_QUICKLY: [&str; 7] = ["bulk", "elaboration", "grid", "par", "parts", "run", "shapes"];

/// `bend` with these words, and a compile cache that only tests use.
pub fn bend(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bend"));
    command.args(words.split_whitespace()).env("BEND_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    if COMPILED_QUICKLY.contains(&env!("CARGO_CRATE_NAME")) {
        command.env("CC", repository().join("tests/support/quick-cc"));
    }
    command.env("NO_COLOR", "1").current_dir(repository());
    command
}

#[derive(Debug)]
pub struct Finished {
    /// Nothing, if a signal ended the process.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn of(command: &mut Command) -> Finished {
        let output = command.output().expect("bend starts");
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Finished { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Standard output, of a run that must have succeeded.
    #[track_caller]
    pub fn success(&self) -> &str {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        &self.stdout
    }

    /// Holds a run with `--stats` to what the program's comments promise. It must also leave nothing on the heap.
    #[track_caller]
    pub fn assert_promised(&self, source: &str, what: impl Debug) {
        let mut expected = Expectation::of(source);
        expected.figures.push("live_at_exit: 0");
        if let Err(difference) = expected.judge(self.status, &self.stdout, &self.stderr) {
            panic!("{what:?}\n{difference}");
        }
    }

    /// One figure of `--stats`.
    #[track_caller]
    pub fn stat(&self, name: &str) -> u64 {
        let figure = self.stderr.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")?.parse().ok());
        figure.unwrap_or_else(|| panic!("no `{name}` in:\n{}", self.stderr))
    }
}

pub fn run(words: &str, file: impl AsRef<OsStr>) -> Finished {
    Finished::of(bend(words).arg(file))
}

/// What a form of `gen-ir` prints.
#[track_caller]
pub fn ir(words: &str, file: impl AsRef<OsStr>) -> Module {
    run(words, file).success().parse().unwrap()
}

/// The first function whose name starts with this role and ends with that of a def.
#[track_caller]
pub fn function<'a>(module: &'a Module, role: &str, def: &str) -> &'a Function {
    let is_wanted =
        |function: &&Function| function.name.starts_with(role) && function.name.ends_with(&format!("_{def}"));
    module.functions.iter().find(is_wanted).unwrap_or_else(|| panic!("there is no {role} for {def}"))
}

/// The instructions, at any depth, that pass a test.
pub fn all(region: &Region, test: impl Fn(&Inst) -> bool) -> Vec<&Inst> {
    let mut found = Vec::new();
    region.visit(&mut |inst| found.extend(test(inst).then_some(inst)));
    found
}

/// Writes a file that one test makes, under a name that no other test uses.
pub fn scratch(name: &str, text: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, text).expect("the scratch folder is writable");
    path
}

/// Waits for something to hold. The deadline only turns a hang into a failure.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The output that a program's `#|` lines promise.
pub fn promised_output(source: &str) -> String {
    Expectation::of(source).output
}

/// What NVRTC says of a program's kernel. A test that asks is marked `ignore`, and CI runs it with `--include-ignored`.
pub fn nvrtc_report(program: impl AsRef<OsStr>, architecture: &str) -> String {
    let compiled = run(&format!("gen-cu --compile {architecture}"), program);
    let report = compiled.success();
    assert!(
        report.contains("Compiling entry function") && report.contains(&format!("for '{architecture}'")),
        "{report}"
    );
    assert!(!report.contains("warning"), "{report}");
    compiled.stdout
}
