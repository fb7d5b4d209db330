//! Nests over a short last axis, with and without gaps between the rows, against the same in Rust.

use std::num::Wrapping;

use bend_codegen::ir::{Inst, Level, Module, Op, Operand, Region};

use crate::support::{Finished, all, bend, ir};
use crate::{inner_loops, whole};

const PROGRAM: &str = "tests/loops/short_rows.bend";

fn model(n: usize, width: usize, m: usize) -> String {
    let number = |number: usize| Wrapping(number as u32);
    let grid = |seed| -> Vec<Vec<_>> {
        let cell = |i, j| (number(i * width + j + seed) * number(2_654_435_761)) >> 9;
        (0..n).map(|i| (0..width).map(|j| cell(i, j)).collect()).collect()
    };
    let pairs = |rows: std::ops::Range<usize>, columns| rows.flat_map(move |i| (0..columns).map(move |j| (i, j)));
    let (a, mut out) = (grid(1), grid(2));
    for (i, j) in pairs(1..n - 1, m) {
        out[i][j] = (a[i - 1][j] + a[i + 1][j]) * number(1001) + number(i * m + j);
    }
    for (i, k) in pairs(0..n, n) {
        out[i][0] += (a[k][0] ^ a[i][1]) * number(1007);
        out[i][1] += a[k][1] & a[i][0];
    }
    for (i, j) in pairs(1..n, width) {
        out[i][j] = out[i][j] + out[i - 1][j] * number(5);
    }
    pairs(0..n, 3).for_each(|(i, j)| out[i][j] *= number(1003));
    let gray = |i: usize| number(1005) * a[i][0] + number(150) * a[i][1] + number(29) * a[i][2];
    let term = |(i, j): (usize, usize)| (out[i][j] + gray(i)) * number(i * width + j + 1);
    format!("{}\n", pairs(0..n, width).map(term).sum::<Wrapping<u32>>())
}

fn run(sizes: [usize; 3]) -> Finished {
    Finished::of(bend(&format!("run-c --threads 3 {PROGRAM}")).args(sizes.map(|size| size.to_string())))
}

#[test]
fn they_give_the_cells_of_plain_loops() {
    for n in [1, 2, 3, 37, 1000] {
        for (width, m) in [(3, 3), (3, 2), (3, 0), (4, 3), (4, 4), (31, 31), (32, 32)] {
            assert_eq!(run([n, width, m]).success(), model(n, width, m), "{n} x {width}, {m}");
        }
    }
}

#[test]
fn an_index_past_a_row_stops_the_run_though_the_next_row_lies_there() {
    let stderr = run([37, 2, 2]).stderr;
    assert!(stderr.contains("index 2") && stderr.contains("short_rows.bend"), "{stderr}");
}

#[test]
fn rows_run_as_one_or_at_a_literal_stride() {
    let module = ir("gen-ir", PROGRAM);
    let usual = module.functions.iter().filter(|function| !function.name.ends_with("_tree"));
    let code = whole(&Module { functions: usual.cloned().collect() });
    let multiplies = |body: &Region, by| body.any(|inst| inst.verb() == "mul" && inst.args.contains(&by));
    let with = |factor| inner_loops(&code).into_iter().filter(move |(_, body)| multiplies(body, Operand::u32(factor)));
    let stores = |body: &Region| all(body, |inst| matches!(inst.op, Op::Store(_))).len();
    let lifts_a_test = |inst: &Inst| inst.op == Op::Select && inst.args[1] == Operand::u32(u32::MAX);
    assert!(code.any(lifts_a_test) && with(1001).all(|(level, _)| level == Level::Lanes));
    // One for rows with no gaps, and one written out for the others.
    let counts: Vec<_> = with(1003).map(|(_, body)| stores(body)).collect();
    assert!(counts.contains(&1) && counts.contains(&3), "{counts:?}");
    assert!(with(1005).any(|(level, body)| level == Level::Lanes && multiplies(body, Operand::index(3))));
}
