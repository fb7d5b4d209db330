//! A split out of range, or a join or conversion of shapes that do not fit, stops the run with the sizes and the line.

mod support;

use support::{EMULATOR, Finished, bend, repository, run, scratch};

const PROGRAM: &str = "tests/shapes/misfits.bend";

fn source() -> String {
    std::fs::read_to_string(repository().join(PROGRAM)).unwrap()
}

/// The line of each case, and the reason that its comment gives.
fn reasons(source: &str) -> Vec<(usize, &str)> {
    (1..).zip(source.lines()).filter_map(|(line, text)| Some((line, text.split_once(")  # ")?.1))).collect()
}

fn every_misfit_stops(mode: &str) {
    let source = source();
    let reasons = reasons(&source);
    let run_case = |case: usize| Finished::of(&mut bend(&format!("{mode} {PROGRAM} -- {case}")));
    for (case, (line, reason)) in reasons.iter().enumerate() {
        let Finished { status, stdout, stderr } = run_case(case);
        assert_eq!((status, stdout.as_str()), (Some(1), ""), "case {case}: {stderr}");
        for part in ["runtime fail-stop", reason, &format!("{PROGRAM}:{line}:")] {
            assert!(stderr.contains(part), "case {case}: no `{part}` in {stderr}");
        }
    }
    assert_eq!(run_case(reasons.len()).success(), "0\n", "the program has a case with no reason");
}

fn every_index_outside_stops(mode: &str) {
    const PROGRAM: &str = "tests/shapes/outside.bend";
    let source = std::fs::read_to_string(repository().join(PROGRAM)).unwrap();
    let cases = (1..)
        .zip(source.lines())
        .filter_map(|(line, text)| Some((line, text.split_once(")  # ")?.1.split_once(": ")?)));
    for (line, (case, reason)) in cases {
        let Finished { status, stdout, stderr } = Finished::of(&mut bend(&format!("{mode} {PROGRAM} -- {case}")));
        assert_eq!((status, stdout.as_str()), (Some(1), ""), "case {case}: {stderr}");
        assert!(stderr.contains(reason) && stderr.contains(&format!("{PROGRAM}:{line}:")), "case {case}: {stderr}");
    }
}

#[test]
fn in_the_reducer() {
    every_index_outside_stops("run-rs");
    every_misfit_stops("run-rs");
}

#[test]
fn in_fused_rules() {
    every_index_outside_stops("run-c");
    every_misfit_stops("run-c");
}

#[test]
fn on_the_emulator() {
    every_index_outside_stops(EMULATOR);
    every_misfit_stops(EMULATOR);
}

#[test]
fn the_model_is_stuck_on_each() {
    let source = source();
    let computes = |case: usize| {
        let claim = format!("def computes() -> {{Nat.is_le(0n, misfit({case}n)) == True{{}} : Bool}}: {{==}}");
        run("check", scratch("stuck_misfit.bend", &format!("{source}\n{claim}\n"))).status == Some(0)
    };
    let reasons = reasons(&source);
    for (case, (_, reason)) in reasons.iter().enumerate() {
        // The model of an array is any tree, lopsided or not.
        assert_eq!(computes(case), reason.starts_with("the halves of a node"), "case {case}");
    }
    assert!(computes(reasons.len()));
}
