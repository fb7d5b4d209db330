//! Takes whole quarter turns out of an angle of any size.

use super::binary64::{low_bits, whole_product};
use super::constants::{HALF_PI, HALF_PI_REST, INVERSE_PI, TWO_OVER_PI};
use super::double_double::{DoubleDouble, exact_product, exact_sum};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Quadrant {
    /// Only its last two bits count.
    pub number: u64,
    /// At most a little over `pi / 4` in size. Of any `f64` above 1, at least 2^-62 is left.
    pub rest: DoubleDouble,
}

/// Whether an angle is too large for [`near_quadrant`].
#[inline]
pub fn is_distant(angle: f64) -> bool {
    (angle.abs() > 1e11) & (angle.abs() < f64::INFINITY)
}

/// Of an angle's size.
#[inline]
pub fn quadrant_of(angle: f64) -> Quadrant {
    if is_distant(angle) { distant_quadrant(angle.abs()) } else { near_quadrant(angle.abs()) }
}

/// For an angle that is not negative. Cody and Waite's method: the first product's difference is exact.
#[inline]
pub fn near_quadrant(angle: f64) -> Quadrant {
    let count = whole_product(angle, 2.0 * INVERSE_PI.high);
    let second = exact_product(-count, HALF_PI.low);
    let rest = exact_sum((-count).mul_add(HALF_PI.high, angle), second.high);
    Quadrant { number: low_bits(count), rest: rest.plus_small((-count).mul_add(HALF_PI_REST, second.low)) }
}

/// Payne and Hanek's method. Only 192 bits of `2 / pi` matter: those before give whole turns, and those after
/// too little.
#[inline(never)]
fn distant_quadrant(angle: f64) -> Quadrant {
    let significand = (angle.to_bits() & 0xF_FFFF_FFFF_FFFF) | 0x10_0000_0000_0000;
    // The angle is `significand * 2^e`, and the bit of weight `2^(1 - e)` is at `62 + e`.
    let start = (angle.to_bits() >> 52) + 62 - 1075;
    let second = bits_of_two_over_pi(start + 64);
    let carried = high_product(significand, bits_of_two_over_pi(start + 128));
    let low = significand.wrapping_mul(second).wrapping_add(carried);
    let carry = high_product(significand, second) + u64::from(low < carried);
    let high = significand.wrapping_mul(bits_of_two_over_pi(start)).wrapping_add(carry);
    // The top two bits count quarter turns. Read with a sign, the others are the distance to the nearest one.
    let fraction =
        exact_integer((high << 2) as i64).plus(exact_integer((low >> 1) as i64).scaled(1.0 / (1u64 << 61) as f64));
    Quadrant {
        number: high.wrapping_add(1 << 61) >> 62,
        rest: fraction.times(HALF_PI).scaled(0.5 / (1u64 << 63) as f64),
    }
}

fn bits_of_two_over_pi(start: u64) -> u64 {
    let word = (start / 64) as usize;
    (TWO_OVER_PI[word] << (start % 64)) | (TWO_OVER_PI[word + 1] >> 1 >> (63 - start % 64))
}

/// The top half of a product of 128 bits.
fn high_product(a: u64, b: u64) -> u64 {
    let lower = (a >> 32) * (b & 0xFFFF_FFFF) + (((a & 0xFFFF_FFFF) * (b & 0xFFFF_FFFF)) >> 32);
    let upper = (a & 0xFFFF_FFFF) * (b >> 32) + (lower & 0xFFFF_FFFF);
    (a >> 32) * (b >> 32) + (lower >> 32) + (upper >> 32)
}

fn exact_integer(a: i64) -> DoubleDouble {
    exact_sum((a & !0xFFFF_FFFF) as f64, (a & 0xFFFF_FFFF) as f64)
}
