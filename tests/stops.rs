//! `Run.stop`, `Run.trace` and the checks beside them give their words and their place on every back end.

mod support;

use support::{EMULATOR, Finished, bend, repository, run};

const PROGRAM: &str = "tests/stops/cases.bend";

fn every_case_reports(mode: &str) {
    let source = std::fs::read_to_string(repository().join(PROGRAM)).unwrap();
    let cases = (1..)
        .zip(source.lines())
        .filter_map(|(line, text)| Some((line, text.split_once(")  # ")?.1.split_once(": ")?)));
    let run_case = |case: &str| Finished::of(&mut bend(&format!("{mode} --stats {PROGRAM} -- {case}")));
    for (line, (case, reason)) in cases {
        let Finished { status, stdout, stderr } = run_case(case);
        assert_eq!((status, stdout.as_str()), (Some(1), ""), "case {case}: {stderr}");
        let report = format!("runtime fail-stop: {}, at {PROGRAM}:{line}:", reason.replace("\\n", "\n"));
        assert!(stderr.contains(&report), "case {case}: {stderr}");
    }
    let traced = run_case("99");
    let line = 1 + source.lines().position(|line| line.contains("Run.trace")).unwrap();
    assert_eq!(traced.success(), "4950\n");
    assert!(traced.stderr.starts_with(&format!("{PROGRAM}:{line}:10: zero is 0\n")), "{}", traced.stderr);
    assert_eq!(traced.stat("live_at_exit"), 0);
}

#[test]
fn in_the_reducer() {
    every_case_reports("run-rs");
}

#[test]
fn in_fused_rules() {
    every_case_reports("run-c");
}

#[test]
fn in_grid_kernels() {
    assert!(run("gen-cu", PROGRAM).success().contains("GRID_KERNEL(kernel"));
    every_case_reports(EMULATOR);
}
