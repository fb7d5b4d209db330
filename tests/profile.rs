//! `--profile`.

mod support;

use support::{Finished, bend, run, scratch};

/// Nearly all the work is a chain of divisions in `divide`, which is inlined into a loop.
const PROGRAM: &str = "import Base

def divide(+x: U32) -> U32:
  +a = U32.div(4000000000, U32.or(x, 1))
  +b = U32.div(4000000001, U32.or(a, 3))
  +c = U32.div(4000000002, U32.or(b, 5))
  +d = U32.div(4000000003, U32.or(c, 7))
  +e = U32.div(4000000004, U32.or(d, 9))
  U32.xor(x, e)

def spin(n: Nat, x: U32) -> U32:
  match n:
    case 0n:
      x
    case 1n+p:
      spin(p, divide(x))

def main() -> U32:
  a b = spin(4000000n, 1) spin(4000000n, 2)
  U32.xor(a, b)
";

#[test]
fn an_inlined_def_is_named_on_every_cpu_back_end() {
    let divide = |x: u32| x ^ (0..5).fold(x, |by, i| (4_000_000_000 + i) / (by | (2 * i + 1)));
    let expected = [1, 2].map(|start| (0..4_000_000).fold(start, |x, _| divide(x)));
    let path = scratch("profiled.bend", PROGRAM);
    for mode in ["run", "run-c --threads 1", "run-rs"] {
        let finished = run(&format!("{mode} --profile"), &path);
        assert_eq!(finished.success(), format!("{}\n", expected[0] ^ expected[1]));
        let rows = finished.stderr.lines().skip(1).take_while(|&row| row != "loops:");
        let rows = rows.map(|row| row.trim().split_once("%  ").expect(row));
        let rows: Vec<(f64, _)> = rows.map(|(share, name)| (share.parse().unwrap(), name)).collect();
        assert!(finished.stderr.starts_with("profile: ") && rows[0].1 == "divide", "{mode}: {}", finished.stderr);
        assert!((rows.iter().map(|row| row.0).sum::<f64>() - 100.0).abs() < 1.0, "{mode}: {}", finished.stderr);
    }
}

#[test]
fn what_cannot_be_profiled_is_refused() {
    for (words, reason) in [("run-cu tests/run/stencil.bend", "device"), ("run-net tests/nets/church.net", "no defs")] {
        let finished = Finished::of(bend(words).arg("--profile"));
        assert!(finished.status == Some(1) && finished.stderr.contains(reason), "{finished:?}");
    }
}
