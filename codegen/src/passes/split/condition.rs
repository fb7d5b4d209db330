//! What must hold throughout a range for a switch to take the arm that was guessed.

use bend_net::Scalar;

use super::evolution::{Evolution, Evolutions};
use super::path::Guess;
use crate::ir::{Operand, Type};

/// A test of values that are invariant or affine.
#[derive(Clone, Copy)]
pub enum Condition {
    /// An invariant has these bits, or has others.
    Fixed { number: Operand, bits: u64, is_equal: bool },
    /// Two integers differ in their low 32 bits.
    Differ(Operand, Operand),
    /// The first is at least `gap` below the second. They are `U32`, `I32` or `Nat`.
    Below { low: Operand, high: Operand, gap: i64 },
}

pub fn is_ordered(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::U32 | Scalar::I32 | Scalar::Nat)
}

impl Condition {
    /// Nothing, if the guess cannot be settled before the range or is not worth making.
    pub fn for_guess(guess: &Guess, evolutions: &mut Evolutions) -> Option<Vec<Condition>> {
        let mut gatherer = Gatherer { evolutions, found: Vec::new() };
        match &guess.bits {
            Ok(bits) => gatherer.bits(guess.number, *bits, true)?,
            Err(others) => others.iter().try_for_each(|&bits| gatherer.bits(guess.number, bits, false))?,
        }
        // An invariant test may go the other way every time, which would leave the loop with no ranges at all.
        let moves = gatherer.found.iter().any(|condition| !matches!(condition, Condition::Fixed { .. }));
        let advances = guess.advanced.is_none_or(|value| matches!(gatherer.evolutions.of(value), Evolution::Affine(_)));
        ((moves || guess.is_test) && advances).then_some(gatherer.found)
    }
}

struct Gatherer<'a, 'e> {
    evolutions: &'e mut Evolutions<'a>,
    found: Vec<Condition>,
}

impl Gatherer<'_, '_> {
    fn bits(&mut self, number: Operand, bits: u64, is_equal: bool) -> Option<()> {
        /// Tests can share their parts, so there may be far more paths through them than instructions.
        const MOST: usize = 64;
        let condition = match self.evolutions.of(number) {
            _ if self.found.len() >= MOST => return None,
            Evolution::Invariant => Condition::Fixed { number, bits, is_equal },
            Evolution::Affine(_) if !is_equal => Condition::Differ(number, Operand::u32(bits as u32)),
            Evolution::Varying if number.ty(self.evolutions.types) == Type::BOOL && bits <= 1 => {
                return self.truth(number, (bits == 1) == is_equal);
            }
            _ => return None,
        };
        self.found.push(condition);
        Some(())
    }

    fn truth(&mut self, test: Operand, truth: bool) -> Option<()> {
        let inst = self.evolutions.definition(test)?;
        match (inst.verb(), truth) {
            ("not", _) => return self.bits(inst.args[0], (!truth).into(), true),
            ("and", true) | ("or", false) => {
                return inst.args.iter().try_for_each(|&arg| self.bits(arg, truth.into(), true));
            }
            _ if inst.args.iter().any(|&arg| self.evolutions.of(arg) == Evolution::Varying) => return None,
            _ => {}
        }
        let scalar = inst.args.first()?.ty(self.evolutions.types).scalar()?;
        let below = |low, high, gap| is_ordered(scalar).then_some(Condition::Below { low, high, gap });
        self.found.push(match (inst.verb(), truth, &inst.args[..]) {
            ("is_eq", false, &[a, b]) | ("is_ne", true, &[a, b]) => Condition::Differ(a, b),
            ("is_lt", true, &[a, b]) | ("is_le", false, &[b, a]) => below(a, b, 1)?,
            ("is_le", true, &[a, b]) | ("is_lt", false, &[b, a]) => below(a, b, 0)?,
            _ => return None,
        });
        Some(())
    }
}
