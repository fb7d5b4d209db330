//! Tensors of every rank, and their parts, against a model that has no strides and shares no cells.
//!
//! `BEND_PARTS=FROM..TO` picks other seeds.

mod model;
mod random;
#[path = "../support/mod.rs"]
mod support;

use std::ops::Range;

use random::{Cell, Generator};
use support::{EMULATOR, Finished, bend, scratch};

const CELLS: [Cell; 5] = [
    Cell {
        text: "def T() -> Data: U32\ndef cell(k: U32) -> T: k\ndef number(x: T) -> U32: x",
        show: |k| k.to_string(),
    },
    Cell {
        text: "def T() -> Data: U8\ndef cell(k: U32) -> T: U32.to_u8(k)\ndef number(x: T) -> U32: U8.to_u32(x)",
        show: |k| format!("{k}u8"),
    },
    Cell {
        text: "def T() -> Data: U64\ndef cell(k: U32) -> T: U32.to_u64(k)\ndef number(x: T) -> U32: U64.to_u32(x)",
        show: |k| format!("{k}u64"),
    },
    Cell {
        text: "type T is Data:\n  Flat{+a: U32, +b: U32, +c: U32}\ndef cell(+k: U32) -> T: Flat{1, k, 2}\n\
               def number(x: T) -> U32:\n  Flat{_, k, _} = x\n  k",
        show: |k| format!("Flat{{1, {k}, 2}}"),
    },
    Cell {
        text: "def T() -> Data: List<&2, U32>\ndef cell(k: U32) -> T: [k, 7]\n\
               def number(x: T) -> U32:\n  match x:\n    case []: 0\n    case k <> _: k",
        show: |k| format!("[{k}, 7]"),
    },
];

fn agrees(name: &str, seeds: Range<u64>, modes: &[&str], environment: &[(&str, &str)]) {
    let chosen = std::env::var("BEND_PARTS").ok().and_then(|range| {
        let (from, to) = range.split_once("..")?;
        Some(from.parse().ok()?..to.parse().ok()?)
    });
    for seed in chosen.unwrap_or(seeds) {
        let source = Generator::program(seed, &CELLS[seed as usize % CELLS.len()], 6);
        let path = scratch(&format!("parts_{name}_{seed}.bend"), &source);
        for mode in modes {
            let finished = Finished::of(bend(&format!("{mode} --stats")).arg(&path).envs(environment.iter().copied()));
            finished.assert_promised(&source, (&path, mode));
        }
    }
}

#[test]
fn in_the_reducer() {
    agrees("reducer", 0..30, &["run-rs --threads 2"], &[]);
}

#[test]
fn in_fused_rules() {
    agrees("fused", 30..40, &["run-c --threads 2"], &[]);
}

#[test]
fn under_the_sanitizer() {
    agrees("sanitized", 40..45, &["run-c --sanitize"], &[]);
}

#[test]
fn on_the_emulator() {
    agrees("grid", 45..48, &[EMULATOR], &[("BEND_EVALUATOR", "0")]);
    agrees("evaluator", 48..51, &[EMULATOR], &[("BEND_EVALUATOR", "1")]);
}
