//! Times work on rows, elementary functions and sorting beside NumPy, on one thread, and gives the ratios.

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;

#[derive(Parser)]
#[command(about)]
struct Options {
    /// Only the work whose name has one of these words
    names: Vec<String>,
    /// The binary to measure
    #[arg(long, default_value = "target/release/bend")]
    bend: PathBuf,
    /// A Python that has NumPy
    #[arg(long, default_value = "python3")]
    python: PathBuf,
    /// How many times each side runs. The two alternate, and the median counts
    #[arg(long, default_value = "3")]
    runs: NonZeroUsize,
}

/// Each timing covers about this many cells, so that it lasts well over the clock's millisecond.
const CELLS: u64 = 1 << 28;

/// A type of cells, and how each side makes one of a hashed `key`.
#[derive(Clone, Copy)]
struct Cell {
    name: &'static str,
    in_bend: &'static str,
    in_numpy: &'static str,
}

const U32: Cell = Cell { name: "U32", in_bend: "key", in_numpy: "key" };
const F32: Cell =
    Cell { name: "F32", in_bend: "F32((key >> 8) + 1) / 4194304", in_numpy: "((key >> 8) + 1).astype('f4') / 4194304" };
const F64: Cell =
    Cell { name: "F64", in_bend: "F64((key >> 8) + 1) / 4194304", in_numpy: "((key >> 8) + 1) / 4194304" };

/// Expressions in the matrix `x`, and in `w` and `b`, which are its first and last rows.
struct Work {
    name: String,
    cell: Cell,
    shape: [u64; 2],
    in_bend: String,
    in_numpy: String,
    /// How many times fewer cells it needs, because it is slow.
    weight: u64,
}

fn all_work() -> Vec<Work> {
    const SOFTMAX: &str = "(e := np.exp(x - x.max(1, keepdims=True))) / e.sum(1, keepdims=True)";
    const NORM: &str = "(c := x - x.mean(1, keepdims=True)) / np.sqrt((c * c).mean(1, keepdims=True) + 1e-5) * w + b";
    const ON_ROWS: [[&str; 3]; 9] = [
        ["softmax, on views", "softmax_views(x)", SOFTMAX],
        ["softmax, a def for each row", "[softmax(row) for row in x]", SOFTMAX],
        ["softmax, in loops", "softmax_loops(x)", SOFTMAX],
        ["layer norm, on views", "norm_views(x, w, b)", NORM],
        ["layer norm, a def for each row", "[norm(row, w, b) for row in x]", NORM],
        ["layer norm, in loops", "norm_loops(x, w, b)", NORM],
        ["`sum` of each row", "one_row([sum(row) for row in x])", "x.sum(1)"],
        ["`max` of each row", "one_row([max(row) for row in x])", "x.max(1)"],
        ["`argmax` of each row", "one_row([F32(argmax(row)) for row in x])", "x.argmax(1)"],
    ];
    let work = |[name, in_bend, in_numpy]: [&str; 3], cell, shape, weight| Work {
        name: name.to_owned(),
        cell,
        shape,
        in_bend: in_bend.to_owned(),
        in_numpy: in_numpy.to_owned(),
        weight,
    };
    let mut all = Vec::new();
    for texts in ON_ROWS {
        all.extend([[65536, 64], [4096, 768], [1024, 4096]].map(|shape| work(texts, F32, shape, 1)));
    }
    all.push(work(["matrix times vector", "one_row([sum(row * w) for row in x])", "x @ w"], F32, [50257, 768], 1));
    for (cell, weight) in [(F32, 2), (F64, 8)] {
        for name in ["exp", "log", "tanh", "erf", "sin", "cos"] {
            // NumPy has no `erf`.
            let other = if name == "erf" { "tanh" } else { name };
            let label = if other == name { format!("`{name}`") } else { format!("`{name}`, beside `{other}`") };
            all.push(work([&label, &format!("{name}(x)"), &format!("np.{other}(x)")], cell, [1024, 1024], weight));
        }
    }
    for (cell, length) in [(U32, 10_000_000), (F32, 10_000_000), (F64, 10_000_000), (U32, 1000)] {
        all.push(work(["`sort`", "one_row(sort(copy(x[0])))", "np.sort(x[0])"], cell, [1, length], 4));
    }
    all
}

/// It does what `numpy.bend` does.
fn script(work: &Work) -> String {
    [
        "import sys, timeit, numpy as np",
        "n, m, rounds = map(int, sys.argv[1:])",
        "mixed = np.arange(1, n * m + 1, dtype='u4').reshape(n, m) * np.uint32(2654435761)",
        "key = (mixed ^ mixed >> 15) * np.uint32(2246822519)",
        &format!("x = {}", work.cell.in_numpy),
        "w, b = x[0].copy(), x[-1].copy()",
        &format!("work = lambda: {}", work.in_numpy),
        "cells = work().ravel().astype('f8')",
        "print(1000 * timeit.timeit(work, number=rounds), cells * cells @ (np.arange(len(cells)) % 7))",
    ]
    .join("; ")
}

/// The milliseconds and the digest, with which either side's output ends.
fn timing(command: &mut Command) -> Result<[f64; 2]> {
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    let text = String::from_utf8(output.stdout)?;
    let numbers: Vec<f64> = text.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    numbers.last_chunk().copied().with_context(|| format!("{text:?} is no timing"))
}

/// NumPy's milliseconds, and ours.
fn medians(work: &Work, mut sides: [Command; 2], runs: NonZeroUsize) -> Result<[f64; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..runs.get() {
        let ([theirs, wanted], [ours, digest]) = (timing(&mut sides[0])?, timing(&mut sides[1])?);
        let agree = (digest - wanted).abs() <= 1e-5 * wanted || work.name.contains("beside");
        ensure!(agree, "the results of {} differ: {digest} and {wanted}", work.name);
        times.iter_mut().zip([theirs, ours]).for_each(|(own, time)| own.push(time));
    }
    Ok(times.map(|mut own| {
        own.sort_by(f64::total_cmp);
        own[own.len() / 2]
    }))
}

fn main() -> Result<()> {
    let (options, scratch) = (Options::parse(), tempfile::tempdir()?);
    let is_wanted = |work: &Work| options.names.is_empty() || options.names.iter().any(|word| work.name.contains(word));
    println!("| Work | Cells | NumPy, ns a cell | Bend | Ratio |\n|---|---|--:|--:|--:|");
    for work in all_work().into_iter().filter(is_wanted) {
        let (program, [rows, columns]) = (scratch.path().join("numpy.bend"), work.shape);
        let text = include_str!("numpy.bend").replace("WORK", &work.in_bend).replace("CELL", work.cell.in_bend);
        fs::write(&program, text.replace("Cell", work.cell.name))?;
        let rounds = (CELLS / work.weight).div_ceil(rows * columns);
        let mut sides = [Command::new(&options.python), Command::new(&options.bend)];
        sides[0].env("OPENBLAS_NUM_THREADS", "1").args(["-c", &script(&work)]);
        sides[1].args(["run-c", "--threads", "1"]).arg(&program);
        sides.iter_mut().for_each(|side| _ = side.args([rows, columns, rounds].map(|size| size.to_string())));
        let [theirs, ours] =
            medians(&work, sides, options.runs)?.map(|time| 1e6 * time / (rows * columns * rounds) as f64);
        let (name, cell) = (&work.name, work.cell.name);
        println!("| {name} | {rows} x {columns} `{cell}` | {theirs:.2} | {ours:.2} | {:.2} |", ours / theirs);
    }
    Ok(())
}
