//! Stencils that are tiled in time give what one sweep after another gives.

use bend_codegen::ir::{Op, Routine};

use crate::support::{Finished, bend, function, ir};

const PATH: &str = "tests/loops/stencils.bend";
const ROWS: usize = 601;
const COLS: usize = 301;
const STEPS: usize = 17;

type Cells = Vec<u32>;

fn table(rows: usize, cols: usize, cell: impl Fn(usize, usize) -> u32) -> Cells {
    (0..rows * cols).map(|at| cell(at / cols, at % cols)).collect()
}

fn start(rows: usize, cols: usize, seed: usize) -> Cells {
    table(rows, cols, |i, j| ((i * 1000 + j + seed) as u32).wrapping_mul(2654435761))
}

fn digest(cells: Cells) -> u32 {
    (0..).zip(cells).fold(0, |sum, (at, cell)| weighted(cell, 2 * at + 1, sum))
}

fn weighted(cell: u32, weight: u32, other: u32) -> u32 {
    cell.wrapping_mul(weight).wrapping_add(other)
}

/// Each cell becomes three times one cell, and another.
fn repeated(steps: usize, sources: impl Fn(usize, usize) -> [usize; 2]) -> Cells {
    let sources: Vec<_> = (0..ROWS * COLS).map(|at| sources(at / COLS, at % COLS)).collect();
    (0..steps).fold(start(ROWS, COLS, 0), |x, _| sources.iter().map(|&[p, q]| weighted(x[p], 3, x[q])).collect())
}

fn rotated() -> Cells {
    let [mut a, mut b, mut c] = [(); 3].map(|()| start(ROWS, COLS, 0));
    for t in 0..STEPS as u32 {
        for at in (2 * COLS..(ROWS - 1) * COLS).filter(|at| at % COLS > 0) {
            c[at] = weighted(b[at - 2 * COLS], 3, b[at + COLS - 1].wrapping_add(a[at]).wrapping_add(t));
        }
        (a, b, c) = (b, c, a);
    }
    b
}

fn staggered() -> Cells {
    let (mut e, mut h) = (start(ROWS, COLS, 0), start(ROWS + 1, COLS + 1, 1));
    let in_h = |at: usize| at + at / COLS;
    for t in 0..STEPS {
        for at in COLS..ROWS * COLS {
            e[at] = weighted(h[in_h(at)], 3, h[in_h(at - COLS) + 1].wrapping_add(e[at]));
        }
        for at in 0..(ROWS - 1) * COLS {
            h[in_h(at)] = weighted(e[at + COLS], 5, e[at].wrapping_add(h[in_h(at)]));
        }
        if t % 7 == 6 {
            e[ROWS / 2 * COLS + 3] = e[ROWS / 2 * COLS + 3].wrapping_add(h[COLS + 2]);
        }
    }
    e
}

fn sliced() -> Cells {
    let is_inside = |i, j| (1..ROWS - 1).contains(&i) && j > 0;
    let cell = |x: &Cells, at: usize| weighted(x[at - COLS], 3, x[at + COLS - 1]);
    let step =
        |x: Cells, _| table(ROWS, COLS, |i, j| if is_inside(i, j) { cell(&x, i * COLS + j) } else { x[i * COLS + j] });
    (0..STEPS).fold(start(ROWS, COLS, 0), step)
}

fn bytes(length: usize) -> Cells {
    let step = |x: Cells, _| table(1, length, |_, k| weighted(x[k.max(1) - 1], 3, x[k]) % 256);
    (0..2).fold(table(1, length, |_, k| k as u32 * 7 % 256), step)
}

#[test]
fn sweeps_that_run_together_give_what_they_give_in_turn() {
    let at = |i: usize, j: usize| i * COLS + j;
    let held = |reach| repeated(STEPS, |i, j| [at(i.saturating_sub(reach), j), at((i + 1).min(ROWS - 1), j)]);
    let first = start(ROWS, COLS, 0);
    let results = [
        rotated(),
        staggered(),
        repeated(STEPS, |i, j| [at((i + ROWS - 1) % ROWS, j), at((i + 2) % ROWS, (j + COLS - 1) % COLS)]),
        held(1),
        held(8),
        sliced(),
        table(COLS, ROWS, |i, j| weighted(first[at(j, i)], 3, first[at(j, 0)])),
        repeated(3, |i, j| [at(ROWS - 1 - i, j), at(i / 2, j)]),
        repeated(STEPS, |i, j| [at((i + 1) % ROWS, j), at(i, j).max(1) - 1]),
    ];
    let lines = results.into_iter().chain((30..36).map(bytes)).map(|cells| format!("{}\n", digest(cells)));
    let expected: String = lines.collect();
    for threads in [1, 2, 3] {
        let mut command = bend(&format!("run-c --stats --threads {threads} {PATH}"));
        let finished = Finished::of(command.env("BEND_TARGET", "avx2"));
        assert_eq!((finished.success(), finished.stat("live_at_exit")), (&*expected, 0), "{threads} threads");
    }
}

#[test]
fn each_spelling_of_a_stencil_queues_its_sweeps() {
    let module = ir("gen-ir", PATH);
    for name in ["rotated", "staggered", "torus", "held", "sliced", "flat"] {
        let body = &function(&module, "rule", &format!("{name}_for1")).body;
        assert!(body.any(|inst| inst.op == Op::Routine(Routine::Enqueue)), "{name}");
    }
}
