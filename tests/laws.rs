//! Base's laws of arrays and tensors serve a program's own proofs, and rest on none of Base's privileges.

mod support;

use std::path::Path;

use support::{repository, run, scratch};

/// The bodiless law that a model is stuck on, and a safe and total def of its type.
const STOPPED: (&str, &str) = ("law $stopped:", "\ndef $stopped(A, x): x");

const MODELS: [&str; 7] = ["row", "tensor_models", "tensor", "slice", "tile", "bulk_models", "fork"];

/// The one auxiliary of Base that the proofs share with the rest of it.
const PRELUDE: &str = "import Base\ndef $Array.is_low(i: U32, n: U32) -> Bool: U32.is_lt(i, U32.shr(n))\n";

fn read(path: &str) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap()
}

#[track_caller]
fn assert_checks(path: impl AsRef<Path>) {
    assert!(run("check", path.as_ref()).success().contains("ALL PROOFS CHECK"));
}

#[test]
fn programs_use_the_laws() {
    assert_checks("tests/check/laws_array.bend");
    assert_checks("tests/check/laws_slice.bend");
}

/// Base may state an axiom, or use a def before its body. A program may do neither.
#[test]
fn the_models_and_their_laws_check_as_a_program() {
    let order = read("base/ORDER");
    let is_wanted = |file: &&str| {
        file.starts_with("added/laws_") || MODELS.iter().any(|model| *file == format!("added/{model}.bend"))
    };
    let files = order.lines().filter(is_wanted).map(|file| read(&format!("base/{file}")) + "\n");
    let mut program: String = [PRELUDE.to_owned()].into_iter().chain(files).collect();
    let law = program.find(STOPPED.0).expect("the law is there");
    program.insert_str(law + program[law..].find("\n\n").expect("a blank line follows it"), STOPPED.1);
    // Only Base's own defs take angle brackets.
    let program = program.replace("Slice<T>", "Slice(T)").replace("Slice<A>", "Slice(A)").replace("Tile<T>", "Tile(T)");
    assert_checks(scratch("laws_as_a_program.bend", &program.replace('$', "Own")));
}
