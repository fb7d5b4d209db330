//! Tensors of every rank, and their parts, against a model that has no strides and shares no cells.
//!
//! `BEND_PARTS=FROM..TO` picks other seeds.

mod model;
mod random;
#[path = "../support/mod.rs"]
mod support;

use std::ops::Range;

use random::{Cell, Generator};
use support::{EMULATOR, Finished, bend, nvrtc_report, repository, run, scratch};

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
        let source = Generator::program(seed, &CELLS[seed as usize % CELLS.len()], 6, name != "grid");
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
    agrees("fused", 30..35, &["run-c --threads 2"], &[]);
}

#[test]
fn under_the_sanitizer() {
    agrees("sanitized", 40..42, &["run-c --sanitize"], &[]);
}

#[test]
fn on_the_emulator() {
    agrees("evaluator", 48..50, &[EMULATOR], &[("BEND_EVALUATOR", "1")]);
}

#[test]
fn in_grid_kernels() {
    agrees("grid", 50..53, &[EMULATOR], &[]);
}

#[test]
fn parts_loans_and_copies_keep_a_program_on_the_grid() {
    let path = repository().join("tests/parts/on_a_grid.bend");
    let finished = run(&format!("{EMULATOR} --stats"), &path);
    finished.assert_promised(&std::fs::read_to_string(path).unwrap(), EMULATOR);
    assert!(finished.stat("launches") > 0 && finished.stat("host_waits") == 1, "{finished:?}");
}

/// What `rows.bend` prints.
fn rows(rounds: usize) -> u32 {
    fn halving(depth: u32, row: &[u32]) -> u32 {
        let (low, high) = row.split_at(row.len() / 2);
        if depth == 0 { row[0] } else { halving(depth - 1, low).wrapping_mul(3).wrapping_add(halving(depth - 1, high)) }
    }
    let mut rows: Vec<Vec<u32>> = (0..8).map(|row| (64 * row..64 * (row + 1)).collect()).collect();
    for round in 0..rounds {
        let amount = halving(2, &rows[round % 8]);
        rows[(round + 1) % 8].iter_mut().for_each(|cell| *cell = cell.wrapping_add(amount));
    }
    let read = |sum: u32, row: &Vec<u32>| {
        row.iter()
            .zip(&rows[0])
            .fold(sum.wrapping_add(halving(2, row)), |sum, (x, y)| sum.wrapping_add(x.wrapping_mul(*y)))
    };
    rows.iter().cycle().take(rounds).fold(0, read)
}

#[test]
fn rows_and_loans_in_a_loop_cost_no_allocation_and_no_count() {
    let costs = [10, 5000].map(|rounds| {
        let finished =
            Finished::of(&mut bend(&format!("run-c --threads 1 --stats tests/parts/rows.bend -- {rounds:04}")));
        assert_eq!(finished.success(), format!("{}\n", rows(rounds)));
        ["count_updates", "cells_copied", "allocations"].map(|figure| finished.stat(figure))
    });
    // The longer answer may have a few more digits.
    assert!(costs[1][..2] == [0, 0] && costs[1][2] < costs[0][2] + 50, "{costs:?}");
    let loops = run("loops", "tests/parts/rows.bend");
    assert!(["dot: vectorised", "add: vectorised"].iter().all(|line| loops.success().contains(line)), "{loops:?}");
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_those_kernels() {
    nvrtc_report("tests/parts/on_a_grid.bend", "sm_90");
}
