//! One module for each of Bend's number types, under its name in Bend. Each `pub` function is a primitive.
//!
//! The files in `verbs/` are written for a type `T`, and shared by the modules that include them.

#![allow(non_snake_case, reason = "the modules have the names of Bend's types")]
#![allow(clippy::unnecessary_cast, reason = "a shared file's cast is needless for only one of its types")]

pub mod U8 {
    use crate::number::{Cmp, Nat};
    type T = u8;
    type AsNat = Nat;
    include!("verbs/integer.rs");
    include!("verbs/compare.rs");
    include!("verbs/extremes.rs");
    include!("verbs/total_order.rs");
}

pub mod U16 {
    use crate::number::{Cmp, Nat};
    type T = u16;
    type AsNat = Nat;
    include!("verbs/integer.rs");
    include!("verbs/compare.rs");
    include!("verbs/extremes.rs");
    include!("verbs/total_order.rs");
}

pub mod I16 {
    use crate::number::{Cmp, Nat};
    type T = i16;
    type AsNat = Nat;
    include!("verbs/integer.rs");
    include!("verbs/signed.rs");
    include!("verbs/compare.rs");
    include!("verbs/extremes.rs");
    include!("verbs/total_order.rs");
}

pub mod U32 {
    use crate::number::{Cmp, Nat};
    type T = u32;
    type AsNat = Nat;
    include!("verbs/integer.rs");
    include!("verbs/compare.rs");
    include!("verbs/extremes.rs");
    include!("verbs/total_order.rs");

    /// An index into `length` cells. It is nearly always in range, and a comparison is far cheaper than a division.
    #[inline]
    pub fn wrap(index: T, length: T) -> T {
        if index < length { index } else { r#mod(index, length) }
    }

    /// What an atomic exchange makes of a cell and its operand.
    #[inline]
    pub fn second(_a: T, b: T) -> T {
        b
    }
}

pub mod I32 {
    use crate::number::{Cmp, Nat};
    type T = i32;
    type AsNat = Nat;
    include!("verbs/integer.rs");
    include!("verbs/signed.rs");
    include!("verbs/compare.rs");
    include!("verbs/extremes.rs");
    include!("verbs/total_order.rs");
}

pub mod U64 {
    use crate::number::{Cmp, Nat, Unchecked};
    type T = u64;
    type AsNat = Unchecked;
    include!("verbs/integer.rs");
    include!("verbs/compare.rs");
    include!("verbs/extremes.rs");
    include!("verbs/total_order.rs");
}

pub mod I64 {
    use crate::number::{Cmp, Nat, Unchecked};
    type T = i64;
    type AsNat = Unchecked;
    include!("verbs/integer.rs");
    include!("verbs/signed.rs");
    include!("verbs/compare.rs");
    include!("verbs/extremes.rs");
    include!("verbs/total_order.rs");
}

pub mod F32 {
    use super::{F64, I16, I32, I64, U8, U16, U32, U64};
    type T = f32;
    type Bits = u32;
    include!("elementary/limits.rs");
    include!("elementary/single.rs");
    include!("verbs/float.rs");
    include!("verbs/compare.rs");
    include!("verbs/extremes.rs");

    /// As in Bend 2.0.32, and unlike every other conversion, it gives 0 from 2^32 up.
    pub fn to_u32(a: T) -> u32 {
        if a < 4_294_967_296.0 { U32::truncate(to_f64(a)) } else { 0 }
    }
}

pub mod F64 {
    use super::{I16, I32, I64, U8, U16, U32, U64};
    type T = f64;
    type Bits = u64;
    include!("elementary/limits.rs");
    include!("elementary/double_exp.rs");
    include!("elementary/double_angle.rs");
    include!("verbs/float.rs");
    include!("verbs/compare.rs");

    pub fn to_u32(a: T) -> u32 {
        U32::truncate(a)
    }

    /// Unlike those of an `F32`, which are Bend 2.0.32's, these two drop no NaN.
    pub fn min(a: T, b: T) -> T {
        if is_lt(a, b) | is_ne(a, a) { a } else { b }
    }

    pub fn max(a: T, b: T) -> T {
        if is_lt(a, b) | is_ne(b, b) { b } else { a }
    }
}

pub mod Nat {
    use crate::number::{Cmp, Nat, Unchecked};
    type T = Nat;
    include!("verbs/natural.rs");
    include!("verbs/compare.rs");
    include!("verbs/extremes.rs");
    include!("verbs/total_order.rs");
}

pub mod Random {
    use super::{F32, U32};
    use crate::number::philox::philox_at;

    #[inline]
    pub fn bits(seed: u64, index: u64) -> u32 {
        philox_at(seed, index).first
    }

    /// The top 24 bits of `bits`, as a fraction.
    #[inline]
    pub fn uniform(seed: u64, index: u64) -> f32 {
        U32::to_f32(bits(seed, index) >> 8) / 16_777_216.0
    }

    /// Box and Muller's transform of the next two words, so that it is independent of the other two functions.
    #[inline]
    pub fn normal(seed: u64, index: u64) -> f32 {
        let words = philox_at(seed, index);
        let radius = F32::sqrt(-2.0 * F32::log((U32::to_f32(words.second) + 0.5) / 4_294_967_296.0));
        radius * F32::cos(U32::to_f32(words.third >> 8) / 16_777_216.0 * 6.283_185_5)
    }
}

pub mod Char {
    use crate::number::Char;

    pub fn to_u32(a: Char) -> u32 {
        a
    }

    pub fn from_u32(a: u32) -> Char {
        a
    }
}

pub mod Enum {
    use crate::number::Constructor;

    /// Lets a bulk operation keep a constructor without fields in four bytes.
    pub fn number(a: Constructor) -> u32 {
        a
    }
}

pub mod Bool {
    pub fn not(a: bool) -> bool {
        !a
    }

    pub fn and(a: bool, b: bool) -> bool {
        a & b
    }

    pub fn or(a: bool, b: bool) -> bool {
        a | b
    }

    pub fn xor(a: bool, b: bool) -> bool {
        a ^ b
    }

    pub fn to_u32(a: bool) -> u32 {
        u32::from(a)
    }
}
