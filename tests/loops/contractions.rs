//! Nests that are blocked as matrix products give the bits of the loops as they were written.

use bend_codegen::ir::{For, Inst, Level, Op, Region, Type};

use crate::support::{Finished, all, bend, ir, run, scratch};

const PROGRAM: &str = "tests/loops/contractions.bend";

/// Too small for a block; with edges that fill no register; and with several batches, strips and blocks.
const SHAPES: [[usize; 3]; 8] =
    [[3, 5, 4], [2, 43, 21], [4, 8, 16], [13, 23, 37], [25, 1800, 19], [9, 512, 40], [7, 263, 1100], [530, 17, 33]];

fn cell(seed: usize, i: usize, j: usize) -> f32 {
    (((seed + 977 * i + j) as u32).wrapping_mul(2654435761) >> 12) as f32 / 1000003.0 - 0.5
}

fn digest(rows: usize, columns: usize, mut result: impl FnMut(usize, usize) -> f32) -> u32 {
    let term = |at: usize| result(at / columns, at % columns).to_bits().wrapping_mul(2 * at as u32 + 1);
    (0..rows * columns).map(term).fold(0, u32::wrapping_add)
}

fn tree(terms: &[f32]) -> f32 {
    let [_, _, ..] = terms else { return terms[0] };
    let (left, right) = terms.split_at(terms.len().next_power_of_two() / 2);
    tree(left) + tree(right)
}

fn model([n, depth, m]: [usize; 3]) -> [u32; 12] {
    let [a, b, c] = [1, 2, 3].map(|seed| move |i, j| cell(seed, i, j));
    let fused = |first: f32, i, j| (0..depth).fold(first, |sum, k| a(i, k).mul_add(b(k, j), sum));
    let two_sums = |i, j| {
        let (near, far) = (0..depth).fold((f64::from(b(0, j)), 0.0), |(near, far), k| {
            let d = f64::from(a(i, k)) - f64::from(b(k, j));
            (near + d * d, far * f64::from(1.0 / depth as f32) + d)
        });
        if far > 0.0 { (near / far) as f32 + c(i, j) } else { c(i, j) }
    };
    let (side, rows) = (depth.min(16).isqrt(), depth.min(5));
    let convolved = |f, at: usize| {
        (0..side * side).fold(0.0, |sum, k| {
            let (i, j) = (at / m + k / side, at % m + k % side);
            a(f, k).mul_add(if i < rows && j < m { b(i, j) } else { 0.0 }, sum)
        })
    };
    let inside = |i, j| (0..depth).rev().fold(c(i, j), |sum, k| sum - a(i, k) * b(k, j));
    let score = |i, j| tree(&(0..depth).map(|k| a(i, k) * b(k, j)).collect::<Vec<_>>());
    let highest = |i| (0..m).map(|j| score(i, j) + a(i, 0)).fold(f32::MIN, f32::max);
    let distance = |i, j| {
        let square = |k| ((a(i, k) * 1e5) as i32 - (b(k, j) * 1e5) as i32).wrapping_pow(2);
        (0..depth).map(square).fold(0, i32::wrapping_add)
    };
    let nearest = |i| (0..m).min_by_key(|&j| distance(i, j)).unwrap() as u32;
    let weighted = |i| {
        let scores: Vec<_> = (0..m).map(|j| score(i, j)).collect();
        let top = scores.iter().copied().fold(f32::MIN, f32::max);
        let weights: Vec<_> = scores.iter().map(|score| score - top).collect();
        let total = tree(&weights) + a(i, 0);
        (0..depth).map(move |k| tree(&(0..m).map(|j| weights[j] * b(k, j)).collect::<Vec<_>>()) / total)
    };
    let in_one_body = |i| {
        let score = |j| (0..depth).fold(1.0, |sum, k| f64::from(a(i, k)).mul_add(b(k, j).into(), sum));
        let scores: Vec<_> = (0..m).map(score).collect();
        let total = scores.iter().fold(0.0, |sum, score| sum + score);
        (0..depth).map(move |k| (0..m).fold(a(i, k), |sum, j| ((scores[j] / total) as f32).mul_add(b(k, j), sum)))
    };
    let (mut weighted, mut in_one_body) = ((0..n).flat_map(weighted), (0..n).flat_map(in_one_body));
    let mut before = 0.0;
    [
        digest(n, m, |i, j| if i < 1 || j < 2 { c(i, j) } else { inside(i, j) }),
        digest(n, m, |i, j| fused(c(i, j) * 0.3, i, j)),
        digest(n, m, two_sums),
        digest(n, m, |i, j| score(i, j) / 3.0),
        digest(n, rows * m, convolved),
        digest(n, m, |i, j| fused(0.0, i, j)),
        (0..n).fold(0u32, |hash, i| hash.wrapping_mul(31).wrapping_add(nearest(i))),
        tree(&(0..n).map(highest).collect::<Vec<_>>()).to_bits(),
        digest(n, depth, |_, _| weighted.next().unwrap()),
        digest(n, depth, |_, _| in_one_body.next().unwrap()),
        digest(n, m, |i, j| (2 * i..n.min(2 * i + 2)).fold(c(i, j), |sum, row| fused(sum, row, j))),
        digest(n, m, |i, j| {
            before = if j == 0 { c(i, j) } else { fused(before, i, j) };
            before
        }),
    ]
}

#[test]
fn blocks_give_the_bits_of_plain_loops() {
    let expected: String = SHAPES.into_iter().flat_map(model).map(|digest| format!("{digest}\n")).collect();
    for (threads, target) in [(1, "avx2"), (2, "portable"), (7, "avx512")] {
        let mut command = bend(&format!("run-c --threads {threads} {PROGRAM}"));
        command.env("BEND_TARGET", target).args(SHAPES.as_flattened().iter().map(usize::to_string));
        assert_eq!(Finished::of(&mut command).success(), expected, "{threads} threads");
    }
}

#[test]
fn each_contraction_keeps_its_sums_in_vectors_and_tests_no_index_there() {
    let module = ir("gen-ir", PROGRAM);
    let blocks: Vec<_> = module.functions.iter().filter(|function| function.name.starts_with("block")).collect();
    assert_eq!(run("loops", PROGRAM).success().matches("blocked as a matrix product").count(), 11);
    assert!(blocks.len() >= 12);
    for block in blocks {
        let has_vectors = |inst: &Inst| {
            matches!(inst.op, Op::Prim(_)) && matches!(inst.results[0].ty(&block.types), Type::Vector(..))
        };
        let is_innermost = |inst: &Inst| inst.is_loop() && !inst.regions[0].any(Inst::is_loop);
        let loops = all(&block.body, |inst| is_innermost(inst) && inst.regions[0].any(has_vectors));
        assert!(!loops.is_empty() && loops.iter().all(|it| !it.regions[0].any(Inst::is_test)), "{}", block.name);
        assert!(block.body.any(|inst| matches!(inst.op, Op::For(For { level: Level::Lanes, .. }))), "{}", block.name);
    }
}

#[test]
fn an_operand_that_is_too_short_stops_the_run_at_its_index() {
    let program = "import Base
@kernel
def main() -> F32:
  a, b, c = fill(1.0, 40, 300), fill(1.0, 299, 40), fill(0.0, 40, 40)
  for i in 0..40, k in 0..300, j in 0..40:
    c[i, j] += a[i, k] * b[k, j]
  return c[0, 0]";
    let path = scratch("short_operand.bend", program);
    assert!(run("loops", &path).success().contains("blocked"));
    let Finished { stderr, .. } = run("run-c", &path);
    assert!(stderr.contains("index 299 is outside an extent of 299") && stderr.contains(".bend:6:26"), "{stderr}");
}

#[test]
fn a_product_that_the_reducer_has_begun_is_finished_in_blocks() {
    let program = "import Base
@kernel
def main() -> U32:
  a, c = [i + 2 * k for i in 0..90, k in 0..90], fill(0, 90, 90)
  parallel for i in 0..90, j in 0..90:
    for k in 0..90:
      c[i, j] += a[i, k] * a[k, j]
  return sum(c[i, j] * (i + 3 * j) for i in 0..90, j in 0..90)";
    let path = scratch("begun.bend", program);
    let is_arrival = |name: &str| name.starts_with("block") && name.ends_with("_tree");
    assert!(ir("gen-ir", &path).functions.iter().any(|function| is_arrival(&function.name)));

    let cell = |i: u32, j: u32| (0..90).map(|k| (i + 2 * k) * (k + 2 * j)).sum::<u32>().wrapping_mul(i + 3 * j);
    let expected = (0..90 * 90).fold(0, |sum: u32, at| sum.wrapping_add(cell(at / 90, at % 90)));
    let finished = Finished::of(bend("run --stats --threads 1").arg(&path).env("BEND_SWAP_AT", "500000"));
    assert_eq!(finished.success(), format!("{expected}\n"));
    assert!((500_000..600_000).contains(&finished.stat("interactions")), "{finished:?}");
}

#[test]
fn a_vector_times_a_matrix_passes_along_the_result_once_for_eight_rows() {
    let module = ir("gen-ir", "bench/programs/matmul.bend");
    let count = |body: &Region, test: fn(&Op) -> bool| all(body, |inst| test(&inst.op)).len();
    let touches = |body| (count(body, |op| matches!(op, Op::Load(_))), count(body, |op| matches!(op, Op::Store(_))));
    let whole = crate::whole(&module);
    assert!(
        crate::inner_loops(&whole).into_iter().any(|(level, body)| level == Level::Lanes && touches(body) == (9, 1))
    );
}
