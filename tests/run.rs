//! Runs every program in `tests/run/` on every back end. Its comments say what must happen, as for `bend test`, and
//! it must also leave nothing on the heap. A line `# heavy` marks one that is too long for the emulator.

mod support;

use std::fs;
use std::path::Path;

use bend_tester::Expectation;
use libtest_mimic::{Arguments, Trial};
use support::{CPU_MODES, EMULATOR, Finished, bend, nvrtc_report, repository, run, scratch};

/// Runs a program, given its path and its text.
type Way = fn(&Path, &str);

/// NVRTC takes seconds for each program, and most would give it the same evaluator. These have each kind of rule and kernel.
const FOR_NVRTC: &str =
    "bulk data_layouts flat_bulk forks histogram matmul range_fork shared_arrays stencil string_layouts tail_calls";

fn main() {
    let entries = fs::read_dir(repository().join("tests/run")).expect("tests/run exists");
    let mut programs: Vec<_> = entries.map(|entry| entry.expect("tests/run is readable").path()).collect();
    programs.retain(|path| path.extension().is_some_and(|extension| extension == "bend"));
    programs.sort();

    let mut trials = Vec::new();
    for path in programs {
        let source = fs::read_to_string(&path).expect("a test program is UTF-8");
        let program = path.file_stem().unwrap_or_default().to_string_lossy();
        let applies = |&(way, _): &(&str, Way)| match way {
            "emulator" => !source.lines().any(|line| line == "# heavy"),
            "nvrtc" => FOR_NVRTC.split(' ').any(|name| name == program),
            _ => true,
        };
        let ways: [(_, Way); 4] =
            [("cpu", on_the_cpu), ("text", through_text), ("emulator", on_the_emulator), ("nvrtc", through_nvrtc)];
        for (way, test) in ways.into_iter().filter(applies) {
            let name = format!("{program}::{way}");
            let (path, source) = (path.clone(), source.clone());
            let trial = Trial::test(name, move || {
                test(&path, &source);
                Ok(())
            });
            trials.push(trial.with_ignored_flag(way == "nvrtc"));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

/// Gives the number of interactions, unless the program is meant to stop.
fn judge(mode: &str, path: &Path, source: &str, environment: &[(&str, &str)]) -> Option<u64> {
    let expected = Expectation::of(source);
    let mut command = bend(&format!("{mode} --stats"));
    let finished = Finished::of(command.arg(path).args(&expected.words).envs(environment.iter().copied()));
    finished.assert_promised(source, (mode, environment));
    if expected.failure.is_some() {
        assert_eq!(finished.status, Some(1));
        return None;
    }
    Some(finished.stat("interactions"))
}

fn on_the_cpu(path: &Path, source: &str) {
    let interactions = CPU_MODES.map(|mode| judge(mode, path, source, &[]));
    for modes in interactions.chunks(3) {
        assert!(modes.iter().all(|count| *count == modes[0]), "interactions depend on the threads: {interactions:?}");
    }
}

fn through_text(path: &Path, source: &str) {
    let name = format!("{}.net", path.file_stem().unwrap_or_default().display());
    judge("run-net", &scratch(&name, run("gen-net", path).success()), source, &[]);
}

fn on_the_emulator(path: &Path, source: &str) {
    for (blocks, seed, evaluates) in [("1", "1", "0"), ("4", "2", "0"), ("7", "3", "1")] {
        let settings = [("BEND_EMULATOR_BLOCKS", blocks), ("BEND_EMULATOR_SEED", seed), ("BEND_EVALUATOR", evaluates)];
        judge(EMULATOR, path, source, &settings);
    }
}

/// NVRTC's own step refuses recursion. A spill would slow the inner loop of a bulk kernel.
fn through_nvrtc(path: &Path, _source: &str) {
    let report = nvrtc_report(path, "sm_90");
    for function in report.split("Function properties for ").skip(1) {
        let (name, figures) = function.split_once('\n').expect("figures follow the name");
        let spills = !figures.lines().take(1).any(|line| line.ends_with(" 0 bytes spill stores, 0 bytes spill loads"));
        assert!(!(spills && (name.contains("job_run") || name.contains("bulk_"))), "{function}");
    }
}
