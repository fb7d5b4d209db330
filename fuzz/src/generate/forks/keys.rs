//! The numbers that a fork tree passes down, from which a leaf knows its place.

use crate::generate::Generator;
use crate::generate::code::Code;
use crate::generate::number::Number;
use crate::generate::types::{Type, U32};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Key {
    /// A node's number within its level.
    Number(Number),
    /// Where its cells start, times a factor.
    Offset(Number, i128),
    /// A hash of the path.
    Seed,
    /// A linear function of its parent's, but not of the node's number.
    Congruence,
    /// It changes alike on every path.
    Level,
    Fixed,
}

impl Key {
    pub fn ty(self) -> Type {
        if let Key::Number(number) | Key::Offset(number, _) = self { Type::Number(number) } else { U32 }
    }
}

/// A key, and one of the ways to write how it changes.
pub(super) struct Spelling(Key, usize);

impl Spelling {
    /// `share` is the length of each branch before this one.
    pub fn of_branch(&self, key: Code, branch: usize, branches: usize, share: &Code) -> Code {
        let (word, own) = (Number::U32, branch as i128);
        match *self {
            Spelling(Key::Number(number), way) => {
                let has_bits = branches == 2 && number != Number::Nat && !number.is_float();
                let scaled = match way {
                    0 | 1 if has_bits => number.verb("shl", [key]),
                    2 if branches == 2 => number.verb("add", [key.clone(), key]),
                    3 => number.verb("mul", [number.literal(branches as i128), key]),
                    _ => number.verb("mul", [key, number.literal(branches as i128)]),
                };
                match way {
                    0 if has_bits => number.verb("or", [scaled, number.literal(own)]),
                    3 => number.verb("add", [number.literal(own), scaled]),
                    // As the nodes of a heap are numbered.
                    4 => number.verb("add", [scaled, number.literal(own + 1)]),
                    _ if branch == 0 => scaled,
                    _ => number.verb("add", [scaled, number.literal(own)]),
                }
            }
            Spelling(Key::Offset(..), _) if branch == 0 => key,
            Spelling(Key::Offset(number, factor), way) => {
                let share = if number == Number::Nat {
                    crate::generate::number::to_nat(share.clone())
                } else {
                    number.conversion(word, share.clone())
                };
                let moved =
                    if own * factor == 1 { share } else { number.verb("mul", [share, number.literal(own * factor)]) };
                match way {
                    0 => number.verb("add", [moved, key]),
                    1 => number.verb("sub", [key, moved]),
                    2 if number == word => word.verb("or", [key, moved]),
                    _ => number.verb("add", [key, moved]),
                }
            }
            Spelling(Key::Seed, _) => {
                let product =
                    word.verb("mul", [word.verb("add", [key, word.literal(own + 1)]), word.literal(2654435761)]);
                word.verb("xor", [product.clone(), word.verb("shrn", [product, Number::Nat.literal(15)])])
            }
            Spelling(Key::Congruence, _) => {
                word.verb("add", [word.verb("mul", [key, word.literal(5)]), word.literal(own)])
            }
            Spelling(Key::Level, way) => word.verb(["add", "mul", "xor", "div", "sub"][way], [key, word.literal(3)]),
            Spelling(Key::Fixed, _) => key,
        }
    }
}

impl Generator {
    pub(super) fn key(&mut self) -> Key {
        let number = if self.choose.chance(30) { self.choose.pick(&Number::ALL) } else { Number::U32 };
        let offset = Key::Offset(number, self.choose.pick(&[1, 1, 4]));
        [Key::Number(number), offset, Key::Seed, Key::Congruence, Key::Level, Key::Fixed]
            [self.choose.weighted(&[5, 7, 1, 1, 1, 2])]
    }

    pub(super) fn spelling(&mut self, key: Key) -> Spelling {
        Spelling(key, self.choose.below(5))
    }

    /// For the root.
    pub(super) fn first_key(&mut self, key: Key) -> Code {
        let Type::Number(number) = key.ty() else { unreachable!("a key is a number") };
        match self.choose.weighted(&[3, 2, 2]) {
            0 => number.literal(0),
            1 => self.number_literal(number),
            _ => number.conversion(Number::U32, Code::variable(0)),
        }
    }
}
