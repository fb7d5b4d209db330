//! A quick slice of the campaign of mutants.

use bend_fuzz::mutate::{Format, Mutator, Outcome, paradoxes};
use bend_fuzz::with_a_large_stack;

use crate::bend_to_fuzz;
use crate::support::repository;

fn survives(format: Format, samples: &str, mutants: u64) {
    with_a_large_stack(|| {
        let bend = bend_to_fuzz();
        let mutator = Mutator::new(&bend, format, &[repository().join(samples)]).unwrap();
        let judge = |seed| match mutator.judge(&mutator.mutant(seed), false) {
            Outcome::Fault(complaint) => panic!("{complaint}\n{}", String::from_utf8_lossy(&mutator.mutant(seed))),
            outcome => outcome,
        };
        let outcomes: Vec<_> = (0..mutants).map(judge).collect();
        assert!(outcomes.contains(&Outcome::Accepted) && outcomes.contains(&Outcome::Refused), "they test too little");
    });
}

#[test]
fn programs_and_proofs() {
    survives(Format::Bend, "tests/ownership", 200);
}

#[test]
fn nets() {
    survives(Format::Net, "tests/nets", 300);
}

#[test]
fn data_files() {
    survives(Format::Npy, "tests/tools/numpy", 80);
}

#[test]
fn each_paradox_is_refused_by_the_checker_and_not_the_parser() {
    let bend = bend_to_fuzz();
    for paradox in paradoxes() {
        let finished = bend.finish(&mut bend.command("check", &paradox));
        let is_syntax = ["found the end", "is not defined"].iter().any(|words| finished.stderr.contains(words));
        assert!(finished.code() == Some(1) && !is_syntax, "{}", String::from_utf8_lossy(&paradox));
    }
}
