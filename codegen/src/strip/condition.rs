//! What must hold throughout a strip for a switch to take the arm that was guessed.

use super::course::{Guess, Reason};
use super::motion::{Motion, Motions};
use super::verb::{is_wide_integer, operand_type, verb};
use bend_net::{Port, Scalar, Type, Wire};

/// A test of ports that are steady or linear.
#[derive(Clone, Copy)]
pub enum Condition {
    /// A steady port has these bits, or has others.
    Steady { port: Port, bits: u64, is_equal: bool },
    /// A parameter that is a `Bool` has this value as the strip starts.
    Initially(Wire, bool),
    /// Two integers differ in their low 32 bits.
    Differ(Port, Port),
    /// The first is at least `gap` below the second. They are `U32`, `I32` or `Nat`.
    Below { low: Port, high: Port, gap: u32 },
}

pub fn is_ordered(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::U32 | Scalar::I32 | Scalar::Nat)
}

impl Condition {
    /// Nothing, if the guess cannot be settled before the strip or is not worth making.
    pub fn for_guess(guess: &Guess, motions: &mut Motions) -> Option<Vec<Condition>> {
        let mut conditions = Vec::new();
        let mut require = |bits, is_equal| Condition::gather(guess.number, bits, is_equal, motions, &mut conditions);
        match guess.switch.cases.get(guess.arm) {
            Some(case) => require(case.0, true)?,
            None => guess.switch.cases.iter().try_for_each(|case| require(case.0, false))?,
        }
        // A steady test may go the other way in every call, which would leave the loop with no strips at all.
        let moves =
            conditions.iter().any(|condition| matches!(condition, Condition::Differ(..) | Condition::Below { .. }));
        let is_worthwhile = match guess.reason {
            Reason::Exit => true,
            Reason::Edge => moves,
            Reason::Advance(port) => moves && matches!(motions.of(port), Motion::Linear(_)),
        };
        is_worthwhile.then_some(conditions)
    }

    fn gather(port: Port, bits: u64, is_equal: bool, motions: &mut Motions, found: &mut Vec<Condition>) -> Option<()> {
        /// Tests can share their parts, so there may be far more paths through them than agents.
        const MOST: usize = 64;
        let condition = match motions.of(port) {
            _ if found.len() >= MOST => return None,
            Motion::Steady => Condition::Steady { port, bits, is_equal },
            Motion::Linear(_) if !is_equal => Condition::Differ(port, Port::Number(Scalar::U32, bits & 0xFFFF_FFFF)),
            Motion::Irregular if motions.course.def.type_of(port) == Type::ENUM && bits <= 1 => {
                return Condition::gather_truth(port, (bits == 1) == is_equal, motions, found);
            }
            _ => return None,
        };
        found.push(condition);
        Some(())
    }

    fn gather_truth(test: Port, truth: bool, motions: &mut Motions, found: &mut Vec<Condition>) -> Option<()> {
        let course = motions.course;
        // A loop that may match only on its parameters passes each test on to the next iteration.
        if let Some(flag) = course.origin(test).wire().filter(|wire| wire.index() < course.def.params) {
            found.push(Condition::Initially(flag, truth));
            let keeps = |call: &&[Port]| Condition::gather(call[flag.index()], truth.into(), true, motions, found);
            return course.calls.iter().try_for_each(keeps);
        }
        let agent = course.producer(test)?;
        let mut all = |truth: bool| {
            agent.inputs.iter().try_for_each(|&port| Condition::gather(port, truth.into(), true, motions, found))
        };
        match (verb(agent), truth) {
            ("not", _) => return all(!truth),
            ("and", true) | ("or", false) => return all(truth),
            _ => {}
        }
        let scalar = operand_type(agent).filter(|&scalar| is_wide_integer(scalar))?;
        if agent.inputs.iter().any(|&port| motions.of(port) == Motion::Irregular) {
            return None;
        }
        let below = |low, high, gap| is_ordered(scalar).then_some(Condition::Below { low, high, gap });
        found.push(match (verb(agent), truth, &agent.inputs[..]) {
            ("is_zero", false, &[a]) => Condition::Differ(a, Port::Number(Scalar::U32, 0)),
            ("is_eq", false, &[a, b]) | ("is_ne", true, &[a, b]) => Condition::Differ(a, b),
            ("is_lt", true, &[a, b]) | ("is_ge", false, &[a, b]) => below(a, b, 1)?,
            ("is_le", true, &[a, b]) | ("is_gt", false, &[a, b]) => below(a, b, 0)?,
            ("is_gt", true, &[a, b]) | ("is_le", false, &[a, b]) => below(b, a, 1)?,
            ("is_ge", true, &[a, b]) | ("is_lt", false, &[a, b]) => below(b, a, 0)?,
            _ => return None,
        });
        Some(())
    }
}
