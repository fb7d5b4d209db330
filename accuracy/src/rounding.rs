//! Whether the functions of one `F32` round correctly.

use crate::functions::Unary;
use crate::reference::{Format, Reference};

/// The relative error that the host's `f64` function is trusted to keep within: 16 to 32 units in the last place.
const HOST_ERROR: f64 = 1.0 / (1u64 << 48) as f64;
/// In units in an `F32`'s last place. A true value this near to a tie makes a hard case.
const HARD: f64 = 1.0 / (1u64 << 28) as f64;

/// An input, and its true result rounded.
pub type Case = (f32, f32);

#[derive(Default)]
pub struct Findings {
    pub compared: u64,
    /// Those that the host's function could not decide.
    pub referred: u64,
    pub hard: Vec<Case>,
    pub wrong: Vec<Case>,
}

/// The rounded result, if the host's function settles it.
#[inline]
fn by_host(function: &Unary, x: f32) -> Option<f32> {
    let near = (function.host)(x.into());
    ((near * (1.0 - HOST_ERROR)) as f32 == (near * (1.0 + HOST_ERROR)) as f32 || near.is_nan()).then_some(near as f32)
}

#[inline]
fn is_same(a: f32, b: f32) -> bool {
    (a.to_bits() == b.to_bits()) | (a.is_nan() & b.is_nan())
}

impl Findings {
    /// Compares the function at each of these inputs, which rise and have no sign, and at its negative.
    pub fn compare(&mut self, function: &Unary, inputs: &[f32], reference: &mut Reference) {
        let expected = self.expected(function, inputs, reference);
        self.check(function, inputs, &expected);
        let negatives: Vec<_> = inputs.iter().map(|&x| -x).collect();
        let expected = match function.parity {
            Some(sign) => expected.iter().map(|&y| sign * y).collect(),
            None => self.expected(function, &negatives, reference),
        };
        self.check(function, &negatives, &expected);
    }

    fn expected(&mut self, function: &Unary, inputs: &[f32], reference: &mut Reference) -> Vec<f32> {
        // The others are monotonic on each side of zero, so between two equal results there is no other.
        let is_periodic = matches!(function.name, "sin" | "cos" | "tan");
        match [inputs[0], inputs[inputs.len() - 1]].map(|x| by_host(function, x)) {
            [Some(first), Some(last)] if is_same(first, last) && !is_periodic => vec![first; inputs.len()],
            _ => inputs
                .iter()
                .map(|&x| by_host(function, x).unwrap_or_else(|| self.refer(function, x, reference)))
                .collect(),
        }
    }

    fn check(&mut self, function: &Unary, inputs: &[f32], expected: &[f32]) {
        let mut ours = inputs.to_vec();
        (function.singles)(&mut ours);
        // Unlike the search, this count vectorises.
        if ours.iter().zip(expected).filter(|&(&a, &b)| !is_same(a, b)).count() > 0 {
            let wrong = (0..inputs.len()).filter(|&at| !is_same(ours[at], expected[at]));
            self.wrong.extend(wrong.map(|at| (inputs[at], expected[at])));
        }
        self.compared += inputs.len() as u64;
    }

    #[cold]
    fn refer(&mut self, function: &Unary, x: f32, reference: &mut Reference) -> f32 {
        let (exact, near) = (reference.value(function.name, x.into(), 1.0, Format::F32), (function.host)(x.into()));
        assert!(exact.distance_to(near) < 1e-6, "the host and the reference disagree on {}({x:e})", function.name);
        self.referred += 1;
        self.hard.extend((exact.distance_to_tie() < HARD).then(|| (x, exact.nearest() as f32)));
        exact.nearest() as f32
    }
}

/// Compares every `step`th input, which is all 2^32 if that is 1.
pub fn sweep(function: &Unary, step: u32, reference: &mut Reference) -> Findings {
    const BLOCK: u32 = 1024;
    let (mut findings, count) = (Findings::default(), (1 << 31) / step);
    for first in (0..count).step_by(BLOCK as usize) {
        let block: Vec<_> = (first..count.min(first + BLOCK)).map(|index| f32::from_bits(index * step)).collect();
        findings.compare(function, &block, reference);
    }
    findings
}
