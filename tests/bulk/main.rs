//! The bulk operations on every back end, against a model. A program takes its cases as arguments, so that one build
//! serves them all.

mod model;
#[path = "../support/mod.rs"]
mod support;

use support::{EMULATOR, Finished, bend, repository, run, scratch};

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

fn on_the_emulator(program: &str, model: Model, large: Case) {
    let all = &[SMALL, &[large]].concat();
    for (blocks, evaluates, cases) in [("1", "1", SMALL), ("3", "1", all), ("2", "0", all)] {
        let settings =
            [("BEND_EMULATOR_BLOCKS", blocks), ("BEND_EMULATOR_SEED", blocks), ("BEND_EVALUATOR", evaluates)];
        check(EMULATOR, &settings, program, model, cases);
    }
}

#[test]
fn reductions_on_the_emulator() {
    on_the_emulator("reductions", model::reductions, (70_001, 30_000));
}

#[test]
fn writes_on_the_emulator() {
    // The totals of a scan's windows then fill a window themselves.
    on_the_emulator("writes", model::writes, (1_060_001, 9000));
}

#[test]
fn boxes_on_the_emulator() {
    on_the_emulator("boxes", model::boxes, (9000, 4500));
}

#[test]
fn no_cells_and_empty_segments_stop_the_run() {
    for mode in ["run-rs", "run-c", EMULATOR] {
        for case in ["0 1", "100 0"] {
            let finished = Finished::of(&mut bend(&format!("{mode} tests/bulk/reductions.bend -- {case}")));
            assert!(
                finished.status == Some(1) && finished.stderr.contains("needs at least one cell"),
                "{mode} {case}: {finished:?}"
            );
        }
    }
}

#[test]
fn the_host_waits_for_no_sum_and_no_update() {
    let source = std::fs::read_to_string(repository().join("tests/bulk/rounds.bend")).unwrap();
    let [once, often] = [1, 100].map(|rounds| {
        let program = scratch(&format!("rounds_{rounds}.bend"), &source.replace("100n", &format!("{rounds}n")));
        let settings = [("BEND_EVALUATOR", "1"), ("BEND_LAUNCH_MS", "0")];
        let finished = Finished::of(bend(&format!("{EMULATOR} --stats")).arg(program).envs(settings));
        assert_eq!(finished.success().trim(), format!("{}i64", model::rounds(rounds)));
        finished
    });
    for figure in ["launches", "host_waits", "bytes_to_device", "bytes_to_host"] {
        assert_eq!(once.stat(figure), often.stat(figure), "{figure}");
    }
    assert_eq!(often.stat("cells_copied"), 0);
    // The nets would take several interactions for each of the 4,096 cells.
    assert!(often.stat("interactions") - once.stat("interactions") < 99 * 200, "{}", often.stderr);
}

#[test]
fn a_chunk_saves_barriers_and_a_range_needs_no_transpose() {
    let figures = |case, environment: &[(&str, &str)]| {
        let finished =
            check(EMULATOR, &[environment, &[("BEND_EVALUATOR", "1")]].concat(), "chunks", model::chunks, &[case]);
        (finished.stat("block_barriers"), finished.stat("transposes"))
    };
    // A whole array, long segments, short segments and a range.
    for segment in [200_003, 70_001, 100, 0] {
        let (chunked, transposes) = figures((200_003, segment), &[]);
        let (unchunked, _) = figures((200_003, segment), &[("BEND_CHUNK", "1")]);
        assert!(2 * chunked < unchunked, "segments of {segment}: {chunked} barriers against {unchunked}");
        assert_eq!(transposes == 0, segment == 0, "segments of {segment}: {transposes} transposes");
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn each_straight_operator_gets_a_kernel_that_does_not_spill() {
    // Each `par` of these is straight-line code, but for some of `boxes` whose values are terms.
    for (program, others) in [("reductions", 0), ("writes", 0), ("boxes", 3)] {
        let nets = run("gen-net", format!("tests/bulk/{program}.bend"));
        let kernels = nets.success().matches(" = par ").count() - others;
        let mut command = bend(&format!("gen-cu --compile sm_90 tests/bulk/{program}.bend"));
        let report = Finished::of(command.env("BEND_EVALUATOR", "1")).success().to_owned();
        let lines: Vec<_> = report.lines().collect();
        let jobs: Vec<_> = lines.windows(2).filter(|pair| pair[0].contains("job_run")).collect();
        assert_eq!(jobs.len(), kernels, "{program}");
        assert!(jobs.iter().all(|job| job[1].contains(" 0 bytes spill stores")), "{jobs:#?}");
    }
}
