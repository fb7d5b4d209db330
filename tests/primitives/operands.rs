//! Edge values and seeded random ones.

use fastrand::Rng;

pub fn seeded() -> Rng {
    Rng::with_seed(2032)
}

#[derive(Clone, Copy, PartialEq)]
pub struct Integer {
    pub name: &'static str,
    pub bits: u32,
    pub signed: bool,
}

pub const U8: Integer = Integer { name: "U8", bits: 8, signed: false };
pub const U16: Integer = Integer { name: "U16", bits: 16, signed: false };
pub const I16: Integer = Integer { name: "I16", bits: 16, signed: true };
pub const U32: Integer = Integer { name: "U32", bits: 32, signed: false };
pub const I32: Integer = Integer { name: "I32", bits: 32, signed: true };
pub const U64: Integer = Integer { name: "U64", bits: 64, signed: false };
pub const I64: Integer = Integer { name: "I64", bits: 64, signed: true };
pub const INTEGERS: [Integer; 7] = [U8, U16, I16, U32, I32, U64, I64];

impl Integer {
    pub fn wrap(self, value: i128) -> i128 {
        let least = if self.signed { -(1 << (self.bits - 1)) } else { 0 };
        (value - least).rem_euclid(1 << self.bits) + least
    }

    pub fn literal(self, value: i128) -> String {
        let suffix = if self == U32 { String::new() } else { self.name.to_lowercase() };
        format!("{value}{suffix}")
    }

    /// The values around zero, and on both sides of the top bit.
    pub fn edges(self) -> [i128; 6] {
        let top_bit = 1 << (self.bits - 1);
        [0, 1, 2, -1, top_bit, top_bit - 1].map(|value| self.wrap(value))
    }

    /// Of every magnitude, since two uniform values have a quotient near 1.
    pub fn random(self, random: &mut Rng) -> i128 {
        self.wrap(random.u64(..).into()) >> random.u32(..self.bits).min(random.u32(..self.bits))
    }

    pub fn values(self) -> Vec<i128> {
        let mut random = seeded();
        self.edges().into_iter().chain((0..16).map(|_| self.random(&mut random))).collect()
    }

    pub fn pairs(self) -> Vec<(i128, i128)> {
        let mut random = seeded();
        every_pair(&self.edges()).chain((0..24).map(|_| (self.random(&mut random), self.random(&mut random)))).collect()
    }
}

pub fn every_pair<T: Copy>(values: &[T]) -> impl Iterator<Item = (T, T)> {
    values.iter().flat_map(move |&a| values.iter().map(move |&b| (a, b)))
}
