//! The long primitives in parallel loops: every back end gives the same bits, and on the hard cases the right ones.
//!
//! The crate `accuracy` holds the reducer's results to a reference, and found the hard cases.

use std::fs;

use crate::operands::seeded;
use crate::support::{EMULATOR, Finished, bend, repository};
use crate::{run, saved};

const UNARY: &str = "exp expm1 log log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh erf";
const OTHERS: [&str; 4] = ["T.pow(a, b)", "T.atan2(a, b)", "T.fma(a, b, T.neg(a * b))", "T.rint(T.maximum(a, b))"];

/// Prints a line of bits for each expression over `a` and `b`, which are an input and the next. A NaN is all ones.
fn program(float: &str, bits: &str, expressions: &[String], inputs: &[u64]) -> String {
    let suffix = if bits == "U32" { "" } else { "u64" };
    let list: Vec<_> = inputs.iter().map(|input| format!("{input}{suffix}")).collect();
    let row = |expression: &String| format!("    row(~(+a => +b => {}), cells)\n", expression.replace('T', float));
    format!(
        "def float(bits: {bits}) -> {float}:
  {bits}{{word}} = bits
  {float}{{word}}

def bits(+x: {float}) -> {bits}:
  Bool.pick({bits}, {float}.is_nan(x), {bits}.not(0{suffix}), {float}.bits(x))

def store(inputs: List<&2, {bits}>, +i: U32, cells: Slice<{float}>) -> Slice<{float}>:
  match inputs:
    case []: cells
    case input <> rest: store(rest, i + 1, Slice.set({float}, cells, i, float(input)))

def cell(~f: {float} -> {float} -> {float}, +cells: FrozenSlice<{float}>, +i: U32) -> {bits}:
  bits(f(FrozenSlice.get({float}, cells, i), FrozenSlice.get({float}, cells, i + 1)))

def row(~f: {float} -> {float} -> {float}, cells: FrozenSlice<{float}>) -> IO(Unit):
  results = Slice.tabulate(~{bits}, ~FrozenSlice<{float}>, ~(cells => i => cell(~f, cells, i)), cells, {count})
  IO.print(List.show(~&2, ~{bits}, ~{bits}.show, Slice.to_list({bits}, results)))

def main() -> IO(Unit):
  +cells = Slice.freeze({float}, store([{list}], 0, Slice.new({float}, {count} + 1, float(0{suffix}))))
  do IO<Unit>:
{rows}",
        count = inputs.len(),
        list = list.join(", "),
        rows = expressions.iter().map(row).collect::<String>(),
    )
}

/// The results for each function of `UNARY`, and then for the others.
fn agreed(float: &str, bits: &str, more: &[&str], inputs: &[u64]) -> Vec<Vec<u64>> {
    let others = OTHERS.iter().chain(more).map(|&it| it.to_owned());
    let expressions: Vec<_> = UNARY.split(' ').map(|name| format!("T.{name}(a)")).chain(others).collect();
    // A shorter loop would stay on the host.
    let inputs = &Vec::from_iter(inputs.iter().copied().cycle().take(inputs.len().max(1025)));
    let program = program(float, bits, &expressions, inputs);
    let parse = |text: &str| -> Vec<Vec<u64>> {
        text.lines().map(|line| line.split(['[', ',', ' ', ']']).flat_map(str::parse).collect()).collect()
    };
    let reduced = parse(&run("run-rs", &program));
    assert!(reduced.len() == expressions.len() && reduced.iter().all(|row| row.len() == inputs.len()));
    for mode in ["run-c", EMULATOR] {
        let finished = Finished::of(bend(&format!("{mode} --stats")).arg(saved(&program)));
        assert!(mode != EMULATOR || finished.stat("launches") >= expressions.len() as u64);
        let observed = parse(finished.success());
        for (row, expression) in expressions.iter().enumerate() {
            for (at, input) in inputs.iter().enumerate() {
                assert_eq!(observed[row][at], reduced[row][at], "{mode}: {expression} at {input:#x}");
            }
        }
    }
    reduced
}

/// Special values, and then ones of an everyday size.
fn samples() -> impl Iterator<Item = f64> {
    let mut random = seeded();
    let special = [0.0, 1.0, 3.0, 1e-42, 1e-310, 88.8, 710.0, 1e22, f64::MAX, f64::INFINITY, f64::NAN];
    let everyday = (0..150).map(move |_| (random.f64() - 0.4) * 2f64.powi(random.i32(-4..8)));
    special.into_iter().flat_map(|x| [x, -x]).chain(everyday)
}

#[test]
fn f32() {
    let text = fs::read_to_string(repository().join("accuracy/hard_cases.txt")).unwrap();
    let hard: Vec<Vec<_>> = text.lines().map(|line| line.split(' ').collect()).collect();
    let (number, mut random) = (|hex| u64::from_str_radix(hex, 16).unwrap(), seeded());
    let others = samples().map(|x| (x as f32).to_bits()).chain((0..100).map(|_| random.u32(..))).map(u64::from);
    let inputs: Vec<_> = hard.iter().map(|case| number(case[1])).chain(others).collect();
    let results = agreed("F32", "U32", &["Random.normal(7u64, U32.to_u64(bits(a)))"], &inputs);
    assert!(!hard.is_empty());
    for (at, case) in hard.iter().enumerate() {
        let row = UNARY.split(' ').position(|name| name == case[0]).unwrap();
        assert_eq!(results[row][at], number(case[2]), "{case:?}");
    }
}

#[test]
fn f64() {
    let mut random = seeded();
    let inputs: Vec<_> = samples().map(f64::to_bits).chain((0..100).map(|_| random.u64(..))).collect();
    agreed("F64", "U64", &[], &inputs);
}
