//! The loops in the leaves of a fork tree: which are spread over threads, and that all give what plain loops give.

use bend_codegen::ir::{Inst, Op, Region};

use super::support::{nvrtc_report, repository, scratch};
use super::{digest, emulate, kernels_of, mix, named, numbers};

const ROWS: u32 = 4;

/// What the kernel of a leaf is like, where the sizes are literal.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    /// So many of its two loops are left.
    Loops(usize),
    Bins,
}

/// A leaf owns 256 cells. For each `k` and then each `j` below these counts, it replaces `x`, the cell at an index.
struct Leaf {
    counts: [u32; 2],
    index: (&'static str, fn(u32, u32) -> u32),
    update: Update,
    shape: Shape,
}

/// Of the old cell, and a number that differs in each iteration.
type Update = (&'static str, fn(u32, u32) -> u32);

const STIR: Update = ("x * 3 + v", |x, v| x.wrapping_mul(3).wrapping_add(v));
const HASHED: (&str, fn(u32, u32) -> u32) = ("Common.mix(j) >> 9n", |_, j| mix(j) >> 9);

const fn leaf(counts: [u32; 2], index: (&'static str, fn(u32, u32) -> u32), update: Update, shape: Shape) -> Leaf {
    Leaf { counts, index, update, shape }
}

const LEAVES: &[Leaf] = &[
    leaf([1, 256], ("j", |_, j| j), STIR, Shape::Loops(0)),
    leaf([1, 200], ("j + 100", |_, j| j + 100), STIR, Shape::Loops(0)),
    leaf([1, 256], ("7 - j", |_, j| 7u32.wrapping_sub(j)), STIR, Shape::Loops(0)),
    leaf([1, 80], ("j + j + j", |_, j| 3 * j), STIR, Shape::Loops(0)),
    leaf([1, 200], ("(j + 9) % 200", |_, j| (j + 9) % 200), STIR, Shape::Loops(0)),
    leaf([8, 32], ("k * 32 + j", |k, j| k * 32 + j), STIR, Shape::Loops(0)),
    // The optimiser writes a short loop out, so an iteration has several cells.
    leaf([85, 3], ("k * 3 + j", |k, j| k * 3 + j), STIR, Shape::Loops(0)),
    leaf([63, 4], ("k * 4 + j + 2", |k, j| k * 4 + j + 2), STIR, Shape::Loops(0)),
    leaf([12, 20], ("k + 12 * j", |k, j| k + 12 * j), STIR, Shape::Loops(0)),
    // The outer loop comes back to each cell.
    leaf([40, 256], ("j", |_, j| j), STIR, Shape::Loops(1)),
    leaf([40, 256], ("k * 512 + j", |k, j| k * 512 + j), STIR, Shape::Loops(1)),
    leaf([100, 40], ("k", |k, _| k), STIR, Shape::Loops(1)),
    // Two iterations meet in a cell.
    leaf([1, 257], ("j", |_, j| j), STIR, Shape::Loops(1)),
    leaf([1, 129], ("2 * j", |_, j| 2 * j), STIR, Shape::Loops(1)),
    leaf([1, 256], ("j / 2", |_, j| j / 2), STIR, Shape::Loops(1)),
    leaf([1, 200], ("j .&. 253", |_, j| j & 253), STIR, Shape::Loops(1)),
    leaf([1, 200], ("(j - 50) % 200", |_, j| j.wrapping_sub(50) % 200), STIR, Shape::Loops(1)),
    leaf([80, 4], ("k * 3 + j", |k, j| k * 3 + j), STIR, Shape::Loops(1)),
    leaf([86, 3], ("k * 3 + j", |k, j| k * 3 + j), STIR, Shape::Loops(1)),
    leaf([16, 17], ("k * 16 + j", |k, j| k * 16 + j), STIR, Shape::Loops(2)),
    leaf([40, 100], ("k + j", |k, j| k + j), STIR, Shape::Loops(2)),
    leaf([1, 5000], HASHED, STIR, Shape::Loops(1)),
    // They meet in an order that does not matter.
    leaf([1, 5000], HASHED, ("v + x", |x, v| x.wrapping_add(v)), Shape::Bins),
    leaf([1, 5000], HASHED, ("x - v", |x, v| x.wrapping_sub(v)), Shape::Bins),
    leaf([1, 300], HASHED, ("U32.min(x, v)", |x, v| x.min(v)), Shape::Bins),
    leaf([1, 5000], HASHED, ("v - x", |x, v| v.wrapping_sub(x)), Shape::Loops(1)),
];

impl Leaf {
    /// `zero` is known only as the program runs, unless it is written as a literal.
    fn source(&self, name: &str, zero: &str) -> String {
        let ([outer, inner], index, update) = (self.counts, self.index.0, self.update.0);
        let rounds = match outer {
            1 => format!("{name}_inner(U32.to_nat({inner} + {zero}), 0, 0, row, out)"),
            _ => format!("{name}_outer(U32.to_nat({outer} + {zero}), 0, row, zero, out)"),
        };
        format!(
            "
def {name}_inner(left: Nat, +j: U32, +k: U32, +row: U32, out: Array<U32>) -> Array<U32>:
  match left:
    case 0n: out
    case 1n+p:
      +at = ({index} : U32)
      v = Common.mix(row * 1000000 + k * 10000 + j)
      (out, x) = Array.get(U32, out, at)
      {name}_inner(p, j + 1, k, row, Array.set(U32, out, at, {update}))

def {name}_outer(left: Nat, +k: U32, +row: U32, +zero: U32, out: Array<U32>) -> Array<U32>:
  match left:
    case 0n: out
    case 1n+p: {name}_outer(p, k + 1, row, zero, {name}_inner(U32.to_nat({inner} + {zero}), 0, k, row, out))

def {name}(+depth: Nat, +row: U32, +zero: U32, out: Array<U32>) -> Array<U32>:
  match depth:
    case 0n: {rounds}
    case 1n+p:
      (lo, hi) = Array.halves(U32, out)
      l r = {name}(p, row * 2, zero, lo) {name}(p, row * 2 + 1, zero, hi)
      Array.node(U32, l, r)
"
        )
    }

    fn model(&self) -> u32 {
        let mut cells = vec![4_000_000_000; 256 * ROWS as usize];
        for (row, own) in (0..).zip(cells.chunks_mut(256)) {
            for (k, j) in (0..self.counts[0]).flat_map(|k| (0..self.counts[1]).map(move |j| (k, j))) {
                let cell = &mut own[self.index.1(k, j) as usize % 256];
                *cell = self.update.1(*cell, mix(row * 1_000_000 + k * 10_000 + j));
            }
        }
        digest(cells)
    }
}

/// Of its deepest nest of the program's loops. A `loop` is a thread's way through its share.
fn depth(region: &Region) -> usize {
    let of =
        |inst: &Inst| usize::from(matches!(inst.op, Op::For(_))) + inst.regions.iter().map(depth).max().unwrap_or(0);
    region.insts.iter().map(of).max().unwrap_or(0)
}

fn program(folder: &str, zero: &str) -> std::path::PathBuf {
    let defs: String = LEAVES.iter().enumerate().map(|(at, leaf)| leaf.source(&format!("leaf{at}"), zero)).collect();
    let call = |at| format!("digest(leaf{at}(2n, 0, zero, Array.new(U32, U32.to_nat(10 + {zero}), 4000000000)))");
    let calls = Vec::from_iter((0..LEAVES.len()).map(call)).join(", ");
    let common = std::fs::read_to_string(repository().join("tests/grid/common.bend")).unwrap();
    scratch(&format!("{folder}_common.bend"), &common);
    let source = format!(
        "import Base\nimport ./{folder}_common.bend as Common\n{defs}
def add_up(left: Nat, +i: U32, +xs: Frozen<U32>, sum: U32) -> U32:
  match left:
    case 0n: sum
    case 1n+p: add_up(p, i + 1, xs, sum + Frozen.get(U32, xs, i) * (2 * i + 1))

def digest(xs: Array<U32>) -> U32:
  add_up(1024n, 0, Array.freeze(U32, xs), 0)

def work(+zero: U32) -> List<U32>:
  [{calls}]

def main() -> IO(Unit):
  Common.run(~(zero => work(zero)))
"
    );
    scratch(&format!("{folder}.bend"), &source)
}

#[test]
fn with_literal_sizes_each_leaf_has_one_kernel() {
    let path = program("literal_leaves", "0");
    assert_eq!(numbers(&emulate(&path, &[0])), Vec::from_iter(LEAVES.iter().map(Leaf::model)));
    let kernels = kernels_of(&path).unwrap();
    for (at, leaf) in LEAVES.iter().enumerate() {
        let [(_, body)] = named(&kernels, &format!("leaf{at}"))[..] else { panic!("leaf {at} has several kernels") };
        let shape =
            if body.any(|inst| matches!(inst.op, Op::Atomic(..))) { Shape::Bins } else { Shape::Loops(depth(body)) };
        assert_eq!(shape, leaf.shape, "`{}` for {:?}", leaf.index.0, leaf.counts);
        if shape == Shape::Loops(1) && leaf.counts.iter().all(|&count| count >= 40) {
            let stores = |inst: &Inst| inst.is_loop() && inst.regions[0].any(|inner| matches!(inner.op, Op::Store(_)));
            assert!(!body.any(stores), "the cell of `{}` is not kept in a register", leaf.index.0);
        }
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_the_leaves() {
    nvrtc_report(program("compiled_leaves", "zero"), "sm_90");
}

#[test]
fn with_other_sizes_the_host_chooses() {
    let path = program("sized_leaves", "zero");
    assert_eq!(numbers(&emulate(&path, &[0])), Vec::from_iter(LEAVES.iter().map(Leaf::model)));
    let kernels = kernels_of(&path).unwrap();
    for (at, leaf) in LEAVES.iter().enumerate() {
        let Shape::Loops(loops) = leaf.shape else { continue };
        let fewest = named(&kernels, &format!("leaf{at}")).iter().map(|(_, body)| depth(body)).min();
        // No short loop is written out here.
        assert!(leaf.counts[1] <= 4 || fewest <= Some(loops), "`{}` for {:?}", leaf.index.0, leaf.counts);
    }
}
