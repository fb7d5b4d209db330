//! Loops that end on a comparison of a counter, at every type and step, near where it wraps; and their meaning in Rust.

use std::fmt::Write;

use fastrand::Rng;

const FUEL: u64 = 70;
/// The name, the suffix of a literal, the bits, and whether it has a sign.
const TYPES: [(&str, &str, u32, bool); 4] =
    [("U32", "", 32, false), ("I32", "i32", 32, true), ("U64", "u64", 64, false), ("I64", "i64", 64, true)];
type Comparison = (&'static str, fn(&i128, &i128) -> bool);
const COMPARISONS: [Comparison; 5] =
    [("is_lt", i128::lt), ("is_le", i128::le), ("is_gt", i128::gt), ("is_ge", i128::ge), ("is_ne", i128::ne)];

/// A program, and what it prints.
pub fn program(seed: u64, loops: usize) -> (String, String) {
    let (mut rng, mut defs, mut calls, mut results) = (Rng::with_seed(seed), String::new(), Vec::new(), Vec::new());
    for name in 0..loops {
        let ((ty, suffix, bits, is_signed), (test, holds)) = (TYPES[rng.usize(..4)], COMPARISONS[rng.usize(..5)]);
        let least = if is_signed { -1i128 << (bits - 1) } else { 0 };
        let wrap = |number: i128| (number - least).rem_euclid(1 << bits) + least;
        let literal = |number: i128| format!("{}{suffix}", wrap(number));
        let (fixed_step, offset) = ([1, 1, -1, -1, 3, -7].get(rng.usize(..8)).copied(), rng.i128(-1..2));
        let step = fixed_step.map_or("step".to_owned(), literal);
        writeln!(
            defs,
            "def loop{name}(fuel: Nat, +i: {ty}, +end: {ty}, +step: {ty}, sum: U32) -> U32:
  match fuel:
    case 0n: sum
    case 1n+p:
      if {ty}.{test}({ty}.add(i, {}), end):
        loop{name}(p, {ty}.add(i, {step}), end, step, sum * 31 + U64.to_u32({}) + 1)
      else:
        sum + 7 * U64.to_u32({1})
",
            literal(offset),
            if ty == "U64" { "i".to_owned() } else { format!("{ty}.to_u64(i)") }
        )
        .unwrap();
        for _ in 0..8 {
            let near = [0, least, 1 << 31][rng.usize(..3)];
            let [mut i, end] = [(); 2].map(|()| wrap(near + rng.i128(-20..20)));
            let step = fixed_step.unwrap_or([0, 1, 2, 5, -1, -3, 1 << 31][rng.usize(..7)]);
            calls.push(format!("loop{name}({FUEL}n, {}, {}, {}, 0)", literal(i), literal(end), literal(step)));
            let (mut sum, mut fuel) = (0u32, FUEL);
            while fuel > 0 && holds(&wrap(i + offset), &end) {
                (sum, i, fuel) =
                    (sum.wrapping_mul(31).wrapping_add(i as u32).wrapping_add(1), wrap(i + step), fuel - 1);
            }
            results.push(if fuel == 0 { sum } else { sum.wrapping_add((i as u32).wrapping_mul(7)) });
        }
    }
    // A rule that a recursion reaches is compiled, however long it is.
    let main = format!(
        "def all(n: Nat) -> List<U32>:\n  match n:\n    case 0n: [{}]\n    case 1n+p: all(p)\n\ndef main() -> List<U32>: all(99n)\n",
        calls.join(", ")
    );
    (format!("import Base\n\n{defs}{main}"), format!("{results:?}\n"))
}
