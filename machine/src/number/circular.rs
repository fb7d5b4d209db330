//! The sine, cosine and tangent of an `f64` whose quadrant has been found. None has a branch, so that they vectorise.

#![allow(dead_code, reason = "only generated loops call the `near` functions")]

use super::constants::{ONE_THIRD, TINY};
use super::double_double::{DoubleDouble, exactly, ordered_sum};
use super::polynomials::{cosine_from_fourth, sine_from_fifth};
use super::primitives::F64;
use super::quadrant::{Quadrant, near_quadrant};

/// The sine of `rest` and so many quarter turns.
#[inline]
fn long_sine(quarters: u64, rest: DoubleDouble) -> DoubleDouble {
    let square = rest.times(rest);
    let from_third = ONE_THIRD.scaled(-0.5).plus_small(square.high * sine_from_fifth(square.high));
    let sine = rest.plus(rest.times(square).times(from_third));
    let cosine = exactly(1.0).plus(square.times(ordered_sum(-0.5, square.high * cosine_from_fourth(square.high))));
    let is_odd = quarters & 1 == 1;
    let unsigned = DoubleDouble {
        high: F64::select(is_odd, cosine.high, sine.high),
        low: F64::select(is_odd, cosine.low, sine.low),
    };
    unsigned.scaled(f64::from_bits(1f64.to_bits() | ((quarters & 2) << 62)))
}

/// An odd function that starts as the identity, from its value at the size of `x`.
#[inline]
fn odd_at(x: f64, value: f64) -> f64 {
    F64::select(x.abs() < TINY, x, value * 1f64.copysign(x))
}

#[inline]
pub fn sin_at(x: f64, quadrant: Quadrant) -> f64 {
    odd_at(x, long_sine(quadrant.number, quadrant.rest).high)
}

#[inline]
pub fn cos_at(quadrant: Quadrant) -> f64 {
    long_sine(quadrant.number.wrapping_add(1), quadrant.rest).high
}

#[inline]
pub fn tan_at(x: f64, quadrant: Quadrant) -> f64 {
    let cosine = long_sine(quadrant.number.wrapping_add(1), quadrant.rest);
    odd_at(x, long_sine(quadrant.number, quadrant.rest).over(cosine).rounded())
}

/// These three are for an angle that is not distant.
#[inline]
pub fn near_sin(x: f64) -> f64 {
    sin_at(x, near_quadrant(x.abs()))
}

#[inline]
pub fn near_cos(x: f64) -> f64 {
    cos_at(near_quadrant(x.abs()))
}

#[inline]
pub fn near_tan(x: f64) -> f64 {
    tan_at(x, near_quadrant(x.abs()))
}
