//! Base's laws of arrays, slices and tiles serve a program's own proofs, and rest on none of Base's privileges.

mod support;

use std::path::Path;

use support::{repository, run, scratch};

/// For each bodiless law that a model is stuck on, a safe and total def of its type.
const FILLS: [(&str, &str); 6] = [
    ("$Slice.too_long", "(T, cell): $Slice{$NoCells{cell}}"),
    ("$Slice.split_past_end", "(T, cells): +whole = cells; ($Slice{whole}, $Slice{whole})"),
    ("$split_out_of_range", "(T, cells): +whole = cells; (whole, whole)"),
    ("$Slice.not_a_power_of_two", "(T, cell): ALeaf{cell}"),
    ("$Tile.wrong_shape", "(T, s): $Slice{f} = s; $Tile{0n, $Cells{0n, $One{$One{FrozenSlice.get(T, f, 0)}}}}"),
    ("$Tile.sides_differ", "(T, first, second): first"),
];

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
        file.starts_with("added/laws_") || ["added/row.bend", "added/slice.bend", "added/tile.bend"].contains(file)
    };
    let files = order.lines().filter(is_wanted).map(|file| read(&format!("base/{file}")) + "\n");
    let mut program: String = [PRELUDE.to_owned()].into_iter().chain(files).collect();
    for (name, fill) in FILLS {
        let law = program.find(&format!("law {name}:")).expect("the law is there");
        let end = law + program[law..].find("\n\n").expect("a blank line follows it");
        program.insert_str(end, &format!("\ndef {name}{fill}"));
    }
    assert_checks(scratch("laws_as_a_program.bend", &program.replace('$', "Own")));
}
