//! Reductions of floats, rows that are made and dropped, and sorting, against the same in Rust.

use std::cmp::Ordering;
use std::fmt::Write;

use bend_codegen::ir::{Op, Routine};

use crate::support::{Finished, all, bend, ir};
use crate::whole;

fn run(mode: &str, program: &str, sizes: &[u32]) -> Finished {
    let sizes = sizes.iter().map(u32::to_string);
    Finished::of(bend(&format!("{mode} --stats tests/loops/{program}.bend")).args(sizes))
}

fn noise(i: u32) -> u32 {
    let a = i.wrapping_add(1).wrapping_mul(2_654_435_761);
    (a ^ a >> 15).wrapping_mul(2_246_822_519)
}

/// In the fixed bracketing.
fn sum<T: Copy + std::ops::Add<Output = T>>(terms: &[T]) -> T {
    let [_, _, ..] = terms else { return terms[0] };
    let (left, right) = terms.split_at(1 << (terms.len() - 1).ilog2());
    sum(left) + sum(right)
}

fn map<T>(row: &[f32], f: impl Fn(f32) -> T) -> Vec<T> {
    row.iter().copied().map(f).collect()
}

/// The place of the first NaN, or else of the first that none beats.
fn first_best(v: &[f32], beats: impl Fn(f32, f32) -> bool) -> usize {
    let best = || (0..v.len()).fold(0, |best, at| if beats(v[at], v[best]) { at } else { best });
    v.iter().position(|x| x.is_nan()).unwrap_or_else(best)
}

fn extremes(v: &[f32]) -> String {
    let word = |order: Ordering| {
        let best = v[first_best(v, |a, b| a.total_cmp(&b) == order)];
        if best.is_nan() { 1 } else { f64::from(best).to_bits() }
    };
    let (least, greatest) = (word(Ordering::Less), word(Ordering::Greater));
    let places = [
        first_best(v, |a, b| a < b),
        first_best(v, |a, b| a > b),
        first_best(&map(v, |x| x as i32 as f32), |a, b| a < b),
        first_best(&map(v, |x| f32::from(x as i16)), |a, b| a > b),
    ];
    format!("{least} {greatest} {} {} {least} {greatest} {} {}", places[0], places[1], places[2], places[3])
}

#[test]
fn reductions_of_floats_have_their_bits_at_every_length() {
    let expected = |lengths: &[u32]| {
        let mut lines = String::new();
        for &n in lengths {
            let v: Vec<_> = (n..2 * n).map(|i| noise(i) as i32 as f32 / 1000.0).collect();
            let thirds = sum(&map(&v, |x| f64::from(x) / 3.0)).to_bits();
            writeln!(lines, "{} {thirds} {}\n{}", sum(&v).to_bits(), (-0f32).to_bits(), extremes(&v)).unwrap();
            for kinds in [2, 4, 6, 8] {
                let odd_one = |kind: u32| {
                    let size = [0.0, 1.5, f32::INFINITY, f32::NAN][kind as usize / 2];
                    if kind.is_multiple_of(2) { -size } else { size }
                };
                let v: Vec<_> = (n..2 * n).map(|i| odd_one(noise(i) / 7 % kinds)).collect();
                writeln!(lines, "{}", extremes(&v)).unwrap();
            }
        }
        lines
    };
    let lengths: Vec<_> = (1..140).chain([511, 512, 513, 768, 1023, 1025, 2047, 2048, 2049, 4096, 70_001]).collect();
    assert_eq!(run("run-c --threads 2", "reductions", &lengths).success(), expected(&lengths));
    assert_eq!(run("run-rs", "reductions", &lengths[..20]).success(), expected(&lengths[..20]));
}

fn rows_in_rust(n: u32, m: u32) -> String {
    let normalised = |row: &[f32]| {
        let mean = sum(row) / m as f32;
        let near = map(row, |x| x - mean);
        let size = (sum(&map(&near, |x| x * x)) + 1.0).sqrt();
        map(&near, |x| x / size)
    };
    let shares = |row: &[f32]| {
        let top = row.iter().copied().fold(0.0, f32::max);
        let below = map(row, |x| x - top - 1.0);
        let total = sum(&below);
        map(&below, |x| x / total)
    };
    let tallies = |row: &[f32]| {
        let mut counts = [0.5; 4];
        let tally = |(j, &x): (usize, &f32)| {
            counts[x as usize % 4] += 1.0;
            7.0 + counts[j % 4]
        };
        let sums: Vec<f32> = row.iter().enumerate().map(tally).collect();
        map(&sums, |x| x * x + sums[0])
    };
    let digest = |f: &dyn Fn(&[f32]) -> Vec<f32>| {
        let cell = |i: u32, j: u32| ((i * 31 + j).wrapping_mul(2_654_435_761) >> 8) as f32 / 65536.0;
        let terms = (0..n).flat_map(|i| {
            let row = f(&Vec::from_iter((0..m).map(|j| cell(i, j))));
            (0..m).zip(row).map(move |(j, x)| x.to_bits().wrapping_mul(i + 3 * j + 1))
        });
        terms.fold(0, u32::wrapping_add)
    };
    format!("{} {} {}\n", digest(&normalised), digest(&shares), digest(&tallies))
}

#[test]
fn rows_that_an_iteration_drops_cost_no_allocation() {
    let allocations = |mode, [n, m]: [u32; 2]| {
        let finished = run(mode, "rows", &[n, m]);
        assert_eq!((finished.success(), finished.stat("live_at_exit")), (&rows_in_rust(n, m)[..], 0), "{n} x {m}");
        finished.stat("allocations")
    };
    // Few rows and many; as long as the frame holds, and longer.
    for shape in [[1, 1], [32, 5], [33, 5], [40, 8192], [40, 8193]] {
        allocations("run-c --threads 2", shape);
    }
    allocations("run-rs --sanitize", [35, 5]);
    let [few, many] = [100, 1100].map(|n| allocations("run-c --threads 1", [n, 300]));
    // The digests have other digits.
    assert!(many < few + 20, "{few} and then {many}");
}

#[test]
fn a_tensor_whose_rows_are_all_assigned_is_not_filled_first() {
    let module = whole(&ir("gen-ir --portable", "tests/loops/rows.bend"));
    let count = |routine| all(&module, |inst| inst.op == Op::Routine(routine)).len();
    // `x`, the normalised rows and the shares.
    assert_eq!(count(Routine::BlankTensor), 3);
}

#[test]
fn sorting_is_stable_however_the_keys_are_spread() {
    let key = |i: u32, spread: usize| {
        let wide = u64::from(noise(i)) << 32 | u64::from(noise(noise(i)));
        let rare = if i.is_multiple_of(16) { wide } else { 77 };
        [wide, (wide % 5).wrapping_sub(2), wide >> (noise(i) / 3 % 64), wide & 0x8100_0003_0000_0f03, rare][spread]
    };
    let float = |key: u64| match key {
        _ if key.is_multiple_of(11) => f32::NAN.copysign(1.0),
        _ => key as i32 as f32 * if key.is_multiple_of(7) { -0.0 } else { 0.25 },
    };
    let digest = |words: Vec<u64>| {
        (0..).zip(words).fold(0u64, |total, (i, word)| total.wrapping_add(word.wrapping_mul(noise(i).into())))
    };
    let expected = |lengths: &[u32]| {
        let line = |n: u32, spread: usize| {
            let mut signed: Vec<_> = (0..n).map(|i| key(i, spread)).collect();
            let floats: Vec<_> = signed.iter().copied().map(float).collect();
            signed.sort_unstable_by_key(|&key| key as i64);
            let mut places: Vec<_> = (0..u64::from(n)).collect();
            places.sort_by(|&a, &b| floats[a as usize].total_cmp(&floats[b as usize]));
            format!("{} {}\n", digest(signed), digest(places))
        };
        lengths.iter().flat_map(|&n| (0..5).map(move |spread| line(n, spread))).collect::<String>()
    };
    let lengths = [0, 1, 2, 32, 33, 100, 1000, 20_000, 300_001];
    for (mode, lengths) in [("run-c --threads 2", &lengths[..]), ("run-rs --sanitize", &lengths[..7])] {
        let finished = run(mode, "sorts", lengths);
        assert_eq!((finished.success(), finished.stat("live_at_exit")), (&expected(lengths)[..], 0), "{mode}");
    }
}
