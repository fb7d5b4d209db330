//! Base's equations, which published proofs unfold: those that must hold by computation, and those that must not.

mod support;

use std::fs;

use support::{promised_output, repository, run};

#[test]
fn the_equations_hold_by_computation() {
    for entry in fs::read_dir(repository().join("tests/equations")).unwrap() {
        assert!(run("check", entry.unwrap().path()).success().contains("ALL PROOFS CHECK"));
    }
}

#[test]
fn calls_stay_stuck_on_unknown_arguments() {
    let path = repository().join("tests/equations/stuck_calls.bend");
    assert_eq!(run("run-rs", &path).success(), promised_output(&fs::read_to_string(&path).unwrap()));
}
