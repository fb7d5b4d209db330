//! Compares the elementary functions with a multiple-precision reference. `docs/numbers.md` has the method.

mod functions;
mod reference;
mod rounding;
mod sample;

use std::process::ExitCode;

use functions::UNARY;
use reference::Reference;

const USAGE: &str = "\
usage: accuracy every [NAME]..   all 2^32 inputs of these F32 functions, or of each; prints the hard cases
       accuracy sample COUNT     so many random operands of each other function";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let is_known = |name: &&str| UNARY.iter().any(|function| function.name == *name);
    let is_accurate = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["every", names @ ..] if names.iter().all(is_known) => every(names),
        ["sample", count] if let Ok(count) = count.parse() => sample(count),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    if is_accurate { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Its standard output is `hard_cases.txt`.
fn every(names: &[&str]) -> bool {
    let (mut reference, mut is_accurate) = (Reference::new(), true);
    for function in UNARY.iter().filter(|function| names.is_empty() || names.contains(&function.name)) {
        let (name, found) = (function.name, rounding::sweep(function, 1, &mut reference));
        let line = |&(x, y): &rounding::Case| format!("{name} {:08x} {:08x}", x.to_bits(), y.to_bits());
        found.hard.iter().for_each(|case| println!("{}", line(case)));
        eprintln!(
            "F32.{name}: {} wrong of {}; {} needed the reference",
            found.wrong.len(),
            found.compared,
            found.referred
        );
        found.wrong.iter().take(40).for_each(|case| eprintln!("  should be {}", line(case)));
        is_accurate &= found.wrong.is_empty();
    }
    is_accurate
}

fn sample(count: usize) -> bool {
    let mut is_accurate = true;
    for sample::Worst { name, error, operands } in sample::worst_errors(count) {
        println!("{name}: {error:.3} ulp, at {operands:?}");
        is_accurate &= error < 1.0;
    }
    is_accurate
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn singles_round_correctly_on_a_sample_and_on_the_hard_cases() {
        let mut reference = Reference::new();
        for function in &UNARY {
            let own = include_str!("../hard_cases.txt")
                .lines()
                .filter_map(|line| line.strip_prefix(function.name)?.strip_prefix(' '));
            let hard = own.map(|line| f32::from_bits(u32::from_str_radix(&line[..8], 16).unwrap()));
            let mut found = rounding::sweep(function, 30_011, &mut reference);
            for input in hard.chain([1.0, f32::MAX, f32::INFINITY]) {
                found.compare(function, &[input.abs()], &mut reference);
            }
            assert_eq!(found.wrong, [], "F32.{}", function.name);
        }
    }

    #[test]
    fn the_others_are_within_one_ulp_on_a_sample() {
        assert!(sample(150));
    }
}
