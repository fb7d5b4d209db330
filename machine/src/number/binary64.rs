//! Between `f64`s and their exponents, with no conversion to or from an integer, which most vector units lack.

/// 1.5 * 2^52. Its sum with a number below 2^51 is whole, and ends in the bits of the nearest integer to that number.
pub const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// The whole number nearest to `a * b`, which is below 2^51.
#[inline]
pub fn whole_product(a: f64, b: f64) -> f64 {
    a.mul_add(b, ROUNDER) - ROUNDER
}

/// Ends in the bits of a whole number below 2^51, in two's complement.
#[inline]
pub fn low_bits(whole: f64) -> u64 {
    (whole + ROUNDER).to_bits()
}

/// For a whole exponent from -1022 to 1023.
#[inline]
pub fn two_to(exponent: f64) -> f64 {
    f64::from_bits((exponent + (ROUNDER + 1023.0)).to_bits() << 52)
}

/// The exponent field of `x` times the square root of 2.
#[inline]
fn nearest_binade(x: f64) -> u64 {
    x.to_bits().wrapping_add(0x0009_5F61_9980_C433) >> 52
}

/// A positive normal `x` is `2^k m`, with `m` between the square roots of 1/2 and 2. This is `k`.
#[inline]
pub fn nearest_exponent(x: f64) -> f64 {
    f64::from_bits(ROUNDER.to_bits() | nearest_binade(x)) - (ROUNDER + 1023.0)
}

/// And this is `m`.
#[inline]
pub fn significand_near_one(x: f64) -> f64 {
    f64::from_bits(x.to_bits().wrapping_sub(nearest_binade(x).wrapping_sub(1023) << 52))
}
