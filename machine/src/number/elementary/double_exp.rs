// The functions of an `F64` that grow from `exp` and `log`. The leading terms of each series are summed in two doubles,
// so that little is added to the error of the last rounding. `exp`, `log`, `log2`, `log10`, `tanh` and `erf` have no branch, so
// that a loop around one vectorises.

use crate::number::binary64::{nearest_exponent, significand_near_one, two_to, whole_product};
use crate::number::constants::{
    LN_2, LOG2_E, LOG10_E, ONE_FIFTH, ONE_THIRD, SCALED_ERFC_OF_ONE, TINY, TWO_OVER_ROOT_PI,
};
use crate::number::double_double::{DoubleDouble, exact_product, exact_sum, exactly, ordered_sum};
use crate::number::polynomials::{erf_from_fifth, erfc_slope, exp_from_third, log_from_seventh};

/// Beyond this, 1 is lost beside `exp`.
const EXP_DWARFS_ONE: f64 = 45.0;

/// `expm1(x - twos * log 2)`, where that is at most half of `log 2` in size.
#[inline]
fn reduced_expm1(x: DoubleDouble, twos: f64) -> DoubleDouble {
    let rest = exact_sum(twos.mul_add(-LN_2.high, x.high), twos.mul_add(-LN_2.low, x.low));
    let square = exact_product(rest.high, rest.high);
    let of_low_parts = square.low.mul_add(0.5, rest.low.mul_add(rest.high, rest.low));
    let tail = (square.high * rest.high).mul_add(exp_from_third(rest.high), of_low_parts);
    ordered_sum(rest.high, 0.5 * square.high).plus_small(tail)
}

/// `exp(x) * 2^shift`. The power of two comes in two factors, since it may be out of range where the result is not.
#[inline]
fn shifted_exp(x: DoubleDouble, shift: f64) -> f64 {
    let twos = whole_product(x.high, LOG2_E.high);
    let half = whole_product(twos, 0.5);
    let power = exactly(1.0).plus(reduced_expm1(x, twos)).high * two_to(half) * two_to(twos + shift - half);
    select(x.high.abs() > 750.0, select(x.high < 0.0, 0.0, f64::INFINITY), power)
}

/// Up to `EXP_DWARFS_ONE` in size.
#[inline]
fn long_expm1(x: f64) -> DoubleDouble {
    let twos = whole_product(x, LOG2_E.high);
    exact_sum(two_to(twos), -1.0).plus(reduced_expm1(exactly(x), twos).scaled(two_to(twos)))
}

#[inline]
pub fn exp(x: f64) -> f64 {
    shifted_exp(exactly(x), 0.0)
}

pub fn expm1(x: f64) -> f64 {
    if x.abs() > EXP_DWARFS_ONE { exp(x) - 1.0 } else { long_expm1(x).high.copysign(x) }
}

pub fn sinh(x: f64) -> f64 {
    if x.abs() < TINY {
        return x;
    }
    if x.abs() > EXP_DWARFS_ONE {
        return shifted_exp(exactly(x.abs()), -1.0).copysign(x);
    }
    let growth = long_expm1(x.abs());
    (0.5 * growth.plus(growth.over(growth.plus(exactly(1.0)))).high).copysign(x)
}

pub fn cosh(x: f64) -> f64 {
    if x.abs() > EXP_DWARFS_ONE {
        return shifted_exp(exactly(x.abs()), -1.0);
    }
    let power = long_expm1(x.abs()).plus(exactly(1.0));
    0.5 * power.plus(exactly(1.0).over(power)).high
}

#[inline]
pub fn tanh(x: f64) -> f64 {
    let growth = long_expm1(within(2.0 * x.abs(), EXP_DWARFS_ONE));
    select(x.abs() < TINY, x, growth.over(growth.plus(exactly(2.0))).rounded().copysign(x))
}

/// For a positive finite `x = 2^k m`, as `k log 2 + 2 atanh((m - 1) / (m + 1))`. It has about 57 good bits,
/// or 68 if `is_fine`.
#[inline]
fn long_log(x: f64, is_fine: bool) -> DoubleDouble {
    let lift = select(x < 1e-300, 64.0, 0.0);
    let normal = x * two_to(lift);
    let significand = significand_near_one(normal);
    let ratio = exactly(significand - 1.0).over(exact_sum(significand, 1.0));
    let square = ratio.times(ratio);
    let from_fifth = ONE_FIFTH.plus_small(0.5 * square.high * log_from_seventh(square.high));
    let atanh = if is_fine {
        ratio.plus(ratio.times(square).times(ONE_THIRD.plus(square.times(from_fifth))))
    } else {
        ratio.plus_small(ratio.high * square.high * square.high.mul_add(from_fifth.high, ONE_THIRD.high))
    };
    exactly(nearest_exponent(normal) - lift).times(LN_2).plus(atanh.scaled(2.0))
}

#[inline]
pub fn log(x: f64) -> f64 {
    log_or_limit(x, long_log(x, false).high)
}

#[inline]
pub fn log2(x: f64) -> f64 {
    log_or_limit(x, long_log(x, false).times(LOG2_E).rounded())
}

#[inline]
pub fn log10(x: f64) -> f64 {
    log_or_limit(x, long_log(x, false).times(LOG10_E).rounded())
}

pub fn log1p(x: f64) -> f64 {
    if x.abs() < TINY {
        return (-0.5 * x).mul_add(x, x);
    }
    let sum = exact_sum(x, 1.0);
    log_or_limit(sum.high, long_log(sum.high, false).plus_small(sum.low / sum.high).high)
}

/// `exp` multiplies the logarithm's relative error by up to 745.
pub fn pow(x: f64, y: f64) -> f64 {
    let base = x.abs();
    let logarithm =
        if base > 0.0 && base < f64::INFINITY { long_log(base, true) } else { exactly(log_or_limit(base, 0.0)) };
    signed_power(x, y, shifted_exp(logarithm.times(exactly(y)), 0.0))
}

#[inline]
pub fn erf(x: f64) -> f64 {
    let tiny = x.mul_add(TWO_OVER_ROOT_PI.high - 1.0 + TWO_OVER_ROOT_PI.low, x);
    // From 6 up it rounds to 1.
    let size = within(x.abs(), 6.0);
    let square = exact_product(size, size);
    let from_third = TWO_OVER_ROOT_PI.times(ONE_THIRD).plus_small(-square.high * erf_from_fifth(square.high));
    let near = TWO_OVER_ROOT_PI.minus(square.times(from_third)).times(exactly(x)).rounded();
    let mapped = (size - 1.0) / (size + 2.0);
    let scaled_erfc = mapped.mul_add(erfc_slope(mapped), SCALED_ERFC_OF_ONE);
    let far = shifted_exp(square.scaled(-1.0), 0.0).mul_add(-scaled_erfc, 1.0).copysign(x);
    select(size < TINY, tiny, select(size < 1.0, near, far))
}
