//! A quick slice of the campaign of generated programs.

use std::ops::Range;
use std::time::Duration;

use bend_fuzz::agree::{Trial, Way};
use bend_fuzz::generate::{Program, Theme, source};
use bend_fuzz::shrink::shrink;
use bend_fuzz::with_a_large_stack;

/// Gives the number of programs that were compared.
fn agree(way: Way, sanitize: bool, seeds: Range<u64>) -> usize {
    agree_on(Theme::All, way, sanitize, seeds)
}

fn agree_on(theme: Theme, way: Way, sanitize: bool, seeds: Range<u64>) -> usize {
    let bend = crate::bend_to_fuzz();
    let tally = with_a_large_stack(|| {
        Trial { bend: &bend, way, theme, sanitize, patience: Duration::from_secs(30) }.run(seeds)
    });
    if let Some(fault) = tally.faults.first() {
        panic!("seed {}: {}\n{}", fault.seed, fault.complaint, fault.source);
    }
    tally.agreed
}

#[test]
fn in_the_checker() {
    assert!(agree(Way::Checker, false, 0..40) >= 5);
}

#[test]
fn in_the_reducer() {
    for first in (0..200).step_by(20) {
        assert_eq!(agree(Way::Reducer, true, first..first + 20), 20);
    }
}

#[test]
fn parallel_loops_in_the_reducer() {
    for first in (0..200).step_by(20) {
        assert_eq!(agree_on(Theme::Parallel, Way::Reducer, true, first..first + 20), 20);
    }
}

#[test]
fn parallel_loops_on_the_other_back_ends() {
    for (way, first) in [(Way::Text, 200), (Way::Gcc, 220), (Way::Emulator, 240)] {
        assert_eq!(agree_on(Theme::Parallel, way, false, first..first + 12), 12);
    }
}

#[test]
fn kernels_in_the_reducer() {
    assert_eq!(agree_on(Theme::Kernels, Way::Reducer, true, 0..120), 120);
}

#[test]
fn kernels_without_parallel_and_as_elaborated() {
    assert!(agree_on(Theme::Kernels, Way::Serial, true, 0..80) >= 20);
    assert_eq!(agree_on(Theme::Kernels, Way::Elaborated, true, 150..180), 30);
}

#[test]
fn kernels_on_the_other_back_ends() {
    for (way, first) in [(Way::Gcc, 180), (Way::Emulator, 190)] {
        assert_eq!(agree_on(Theme::Kernels, way, false, first..first + 5), 5);
    }
}

#[test]
fn kernels_that_the_model_stops() {
    let stops = |seed: &u64| Program::random(*seed, Theme::Kernels).stops();
    for seed in with_a_large_stack(|| Vec::from_iter((200..).filter(stops).take(8))) {
        assert_eq!(agree_on(Theme::Kernels, Way::Reducer, true, seed..seed + 1), 1);
    }
}

#[test]
fn as_text() {
    assert_eq!(agree(Way::Text, false, 200..220), 20);
}

#[test]
fn with_gcc() {
    assert_eq!(agree(Way::Gcc, false, 300..310), 10);
}

#[test]
fn with_clang() {
    if std::process::Command::new("clang").arg("--version").output().is_ok() {
        assert_eq!(agree(Way::Clang, true, 400..406), 6);
    }
}

#[test]
fn with_the_c_sanitizers() {
    assert_eq!(agree(Way::Asan, false, 500..502), 2);
}

#[test]
fn on_the_emulator() {
    assert_eq!(agree(Way::Emulator, true, 600..606), 6);
}

#[test]
fn on_any_number_of_threads() {
    let program = crate::support::repository().join("tests/run/forks.bend");
    bend_fuzz::repeat::repeat(&crate::bend_to_fuzz(), &[program], 32).unwrap();
}

#[test]
fn a_binary_that_prints_nothing_is_at_fault() {
    let bend = bend_fuzz::bend::Bend::new("/bin/true".as_ref()).unwrap();
    let trial = Trial { bend: &bend, way: Way::Reducer, theme: Theme::All, sanitize: false, patience: Duration::ZERO };
    let tally = with_a_large_stack(|| trial.run(0..4));
    assert!(tally.agreed == 0 && tally.faults[0].complaint.starts_with("the output is wrong"));
}

#[test]
fn a_fault_shrinks_to_a_small_program() {
    let text = |program: &Program| source(std::slice::from_ref(program));
    let fails = |program: &Program| text(program).contains("Slice.split_at");
    let shrunk = with_a_large_stack(|| {
        let large = (0..)
            .map(|seed| Program::random(seed, Theme::All))
            .find(|program| fails(program) && text(program).lines().count() > 150);
        text(&shrink(large.unwrap(), Duration::from_secs(600), fails))
    });
    assert!(shrunk.contains("Slice.split_at") && shrunk.lines().count() < 75, "{shrunk}");
}
