//! The primitives, as agents name them.

use super::Scalar;
use bend_machine::number::{PRIMITIVES, Primitive, evaluate, evaluate_three};

/// An operation on numbers, from the one table that all back ends share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Prim(pub u32);

impl Prim {
    /// Finds a primitive by its name in Base, such as `U32.add`.
    pub fn named(name: &str) -> Option<Prim> {
        PRIMITIVES.iter().position(|primitive| primitive.name == name).map(|index| Prim(index as u32))
    }

    pub fn all() -> impl Iterator<Item = Prim> {
        (0..PRIMITIVES.len() as u32).map(Prim)
    }

    pub fn name(self) -> &'static str {
        self.entry().name
    }

    /// Whether it makes a `Nat` that may be too large, which stops the run.
    pub fn is_checked(self) -> bool {
        self.entry().checked
    }

    /// The bits of the result, if those of all the operands are known.
    pub fn evaluate(self, operands: impl IntoIterator<Item = Option<u64>>) -> Option<u64> {
        let mut bits = [0; 3];
        for (place, operand) in bits.iter_mut().zip(operands) {
            *place = operand?;
        }
        let [a, b, c] = bits;
        Some(if self.inputs().len() == 3 { evaluate_three(self.0, a, b, c) } else { evaluate(self.0, a, b) })
    }

    pub fn entry(self) -> &'static Primitive {
        &PRIMITIVES[self.0 as usize]
    }

    /// Its name without its type, such as `add`.
    pub fn verb(self) -> &'static str {
        self.entry().name.split_once('.').map_or("", |(_, verb)| verb)
    }

    pub fn inputs(self) -> &'static [Scalar] {
        self.entry().inputs
    }

    pub fn output(self) -> Scalar {
        self.entry().output
    }

    /// The bits of its neutral element, if it is an operation on integers whose operands may come in any order.
    pub fn neutral(self) -> Option<u64> {
        let (ones, least) = match self.output() {
            Scalar::U8 => (u8::MAX.into(), 0),
            Scalar::U16 => (u16::MAX.into(), 0),
            Scalar::I16 => (u16::MAX.into(), 1 << 15),
            Scalar::U32 => (u32::MAX.into(), 0),
            Scalar::I32 => (u32::MAX.into(), 1 << 31),
            Scalar::U64 => (u64::MAX, 0),
            Scalar::I64 => (u64::MAX, 1 << 63),
            _ => return None,
        };
        match self.verb() {
            "add" | "or" | "xor" => Some(0),
            "mul" => Some(1),
            "and" => Some(ones),
            "min" => Some(ones ^ least),
            "max" => Some(least),
            _ => None,
        }
    }
}
