//! Runs with little memory, and runs that want too much.

use crate::support::{EMULATOR, Finished, bend, run, scratch};
use crate::{BACK_ENDS, HELLO, assert_refused, under_ulimit};

/// It prints a line, and then runs away in the manner that its argument names.
const RUNAWAY: &str = r#"import Base

@unsafe
def hoard(+n: U32, kept: List<U32>) -> U32:
  hoard(n + 1, n <> kept)

@unsafe
def arrays(+n: U32, kept: List<Array<U32>>) -> U32:
  arrays(n + 1, Array.new(U32, 16n, n) <> kept)

@unsafe
def sink(+n: U32) -> U32:
  U32.xor(sink(n + 1), n) * 3

@unsafe
def spread(+n: U32) -> U32:
  a b = spread(n + 1) spread(n + 2)
  a + b

def run_away(arguments: List<String>) -> U32:
  match arguments:
    case [_, "list"]: hoard(0, [])
    case [_, "arrays"]: arrays(0, [])
    case [_, "recursion"]: sink(0)
    case _: spread(0)

def main() -> IO(Unit):
  do IO<Unit>:
    IO.print("before")
    arguments: List<String> <- IO.args()
    IO.print(U32.show(run_away(arguments)))
"#;

#[test]
fn two_gigabytes_of_address_space_are_enough() {
    let path = scratch("small.bend", HELLO);
    for words in BACK_ENDS {
        assert_eq!(Finished::of(&mut under_ulimit("-v 2000000", bend(words).arg(&path))).success(), "hello\n");
    }
    let kernel = "tests/run/stencil.bend";
    let limited = Finished::of(&mut under_ulimit("-v 2000000", bend("run-c --threads 64").arg(kernel)));
    assert_eq!(limited.success(), crate::support::promised_output(include_str!("../run/stencil.bend")));
}

#[test]
fn a_runaway_ends_in_one_line_and_keeps_its_output() {
    let path = scratch("runaways.bend", RUNAWAY);
    for words in BACK_ENDS {
        for manner in ["list", "arrays", "recursion", "forks"] {
            let most = if words == EMULATOR { "32MB" } else { "16MB" };
            let finished =
                Finished::of(bend(&format!("{words} --threads 4 --max-memory {most}")).arg(&path).arg(manner));
            assert_refused(&finished, &["bend: ", "memory"]);
            assert_eq!((&*finished.stdout, finished.stderr.lines().count()), ("before\n", 1), "{words} {manner}");
        }
    }
}

#[test]
fn ten_million_frames_fit_unless_memory_is_limited() {
    let source = "import Base
def sink(n: Nat, +x: U32) -> U32:
  match n:
    case 0n: 1
    case 1n+p: U32.xor(sink(p, x + 1), x) * 3
def main() -> U32: sink(10000000n, 0)
";
    let path = scratch("frames.bend", source);
    let expected = (0..10_000_000u32).rfold(1u32, |below, x| (below ^ x).wrapping_mul(3));
    for words in ["run-rs", "run-c"] {
        assert_eq!(run(words, &path).success(), format!("{expected}\n"));
        assert_refused(&run(&format!("{words} --max-memory 8MB"), &path), &["memory"]);
    }
}
