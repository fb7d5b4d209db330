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

impl Findings {
    /// Compares the function at each of these inputs, and at its negative.
    pub fn compare(&mut self, function: &Unary, inputs: &[f32], reference: &mut Reference) {
        let expected: Vec<_> = inputs.iter().map(|&x| self.rounded(function, x, reference)).collect();
        self.check(function, inputs, &expected);
        let negatives: Vec<_> = inputs.iter().map(|&x| -x).collect();
        let expected: Vec<_> = match function.parity {
            Some(sign) => expected.iter().map(|&y| sign * y).collect(),
            None => negatives.iter().map(|&x| self.rounded(function, x, reference)).collect(),
        };
        self.check(function, &negatives, &expected);
    }

    fn check(&mut self, function: &Unary, inputs: &[f32], expected: &[f32]) {
        let mut ours = inputs.to_vec();
        (function.singles)(&mut ours);
        let differs = |at: &usize| {
            ours[*at].to_bits() != expected[*at].to_bits() && !(ours[*at].is_nan() && expected[*at].is_nan())
        };
        self.wrong.extend((0..inputs.len()).filter(differs).map(|at| (inputs[at], expected[at])));
        self.compared += inputs.len() as u64;
    }

    #[inline]
    fn rounded(&mut self, function: &Unary, x: f32, reference: &mut Reference) -> f32 {
        let near = (function.host)(x.into());
        if (near * (1.0 - HOST_ERROR)) as f32 == (near * (1.0 + HOST_ERROR)) as f32 || near.is_nan() {
            return near as f32;
        }
        let exact = reference.value(function.name, x.into(), 1.0, Format::F32);
        assert!(exact.distance_to(near) < 1e-6, "the host and the reference disagree on {}({x:e})", function.name);
        self.referred += 1;
        self.hard.extend((exact.distance_to_tie() < HARD).then(|| (x, exact.nearest() as f32)));
        exact.nearest() as f32
    }
}

/// Compares every `step`th input, which is all 2^32 if that is 1.
pub fn sweep(function: &Unary, step: usize, reference: &mut Reference) -> Findings {
    let (mut findings, mut magnitudes) = (Findings::default(), (0..1 << 31).step_by(step).map(f32::from_bits));
    loop {
        let block: Vec<_> = magnitudes.by_ref().take(2048).collect();
        if block.is_empty() {
            return findings;
        }
        findings.compare(function, &block, reference);
    }
}
