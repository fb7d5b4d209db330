//! The bulk operations on every back end, against a model. A program takes its cases as arguments, so that one build
//! serves them all.

mod model;
#[path = "../support/mod.rs"]
mod support;

use support::{Finished, bend};

/// A length, and the length of a segment or the number of bins.
type Case = (u32, u32);

/// Around the sizes of a thread's chunk, a warp, a block's window and the CPU's tile.
const SMALL: &[Case] = &[
    (1, 1),
    (2, 3),
    (7, 2),
    (33, 1),
    (100, 3),
    (257, 8),
    (511, 16),
    (1000, 17),
    (1024, 100),
    (2048, 128),
    (2049, 513),
    (4096, 2048),
    (4099, 4),
    (6143, 2049),
];

/// Enough for workers to share, and for several levels of partial results.
const LARGE: &[Case] = &[(131_072, 64), (200_003, 5000), (300_001, 140_000)];

fn check(mode: &str, environment: &[(&str, &str)], program: &str, model: Model, cases: &[Case]) -> Finished {
    let mut command = bend(&format!("{mode} --stats tests/bulk/{program}.bend --"));
    command.args(cases.iter().flat_map(|&(first, second)| [first, second]).map(|number| number.to_string()));
    let finished = Finished::of(command.envs(environment.iter().copied()));
    let mut printed = finished.success().lines().map(|line| line.parse::<u32>().expect("it prints numbers"));
    for &case in cases {
        let expected = model(case.0, case.1);
        let found: Vec<_> = printed.by_ref().take(expected.len()).collect();
        assert_eq!(found, expected, "{mode} {environment:?} {program} {case:?}");
    }
    assert_eq!(finished.stat("live_at_exit"), 0, "{mode} {program}");
    finished
}

type Model = fn(u32, u32) -> Vec<u32>;

fn on_the_cpu(program: &str, model: Model) {
    check("run-rs --sanitize --threads 2", &[], program, model, SMALL);
    for threads in [1, 2, 8] {
        check(&format!("run-c --threads {threads}"), &[], program, model, &[SMALL, LARGE].concat());
    }
}

#[test]
fn reductions_on_the_cpu() {
    on_the_cpu("reductions", model::reductions);
}

#[test]
fn writes_on_the_cpu() {
    on_the_cpu("writes", model::writes);
}

#[test]
fn boxes_on_the_cpu() {
    on_the_cpu("boxes", model::boxes);
}
