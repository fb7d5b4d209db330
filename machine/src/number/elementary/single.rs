// The elementary functions of an `F32`. Each is computed as an `f64` and rounded, with no branch and no table, so that
// a loop around it vectorises.
//
// That `f64` is good to about 52 bits. It rounds the wrong way only if the true value is as close as that to the middle
// of two floats, and `except` mends those few. The `accuracy` tool finds them: run it after any change here.

use crate::number::binary64::{ROUNDER, low_bits, nearest_exponent, significand_near_one, two_to, whole_product};
use crate::number::constants::{
    HALF_PI, INVERSE_PI, INVERSE_PI_FROM_44, INVERSE_PI_FROM_65, INVERSE_PI_FROM_86, INVERSE_PI_FROM_107, LN_2, LOG2_E,
    LOG10_E,
};
use crate::number::double_double::DoubleDouble;
use crate::number::polynomials::{
    atan_from_third, erf_denominator, erf_numerator, exp_from_second, log_from_third, short_exp_from_second,
    sine_of_half_turns,
};

/// Beyond this, `exp` is 0 or infinite.
const EXP_LIMIT: f32 = 128.0;

/// `result`, unless `x` has the bits `input`; then the float with the bits `output`.
#[inline]
fn except(x: f32, input: u32, output: u32, result: f32) -> f32 {
    select(x.to_bits() == input, f32::from_bits(output), result)
}

/// `exp(x) - less`, as `2^k (1 + expm1(x - k log 2)) - less`.
#[inline]
fn wide_exp(x: f64, less: f64) -> f64 {
    let twos = whole_product(x, LOG2_E.high);
    let rest = twos.mul_add(-LN_2.low, twos.mul_add(-LN_2.high, x));
    let scale = two_to(twos);
    scale.mul_add((rest * rest).mul_add(exp_from_second(rest), rest), scale - less)
}

/// `wide_exp` with fewer operations, which no input of this function misses.
#[inline]
pub fn exp(x: f32) -> f32 {
    let wide = to_f64(within(x, EXP_LIMIT));
    let biased = wide.mul_add(LOG2_E.high, ROUNDER + 1023.0);
    let twos = biased - (ROUNDER + 1023.0);
    let rest = twos.mul_add(-LN_2.low, twos.mul_add(-LN_2.high, wide));
    let scale = f64::from_bits(biased.to_bits() << 52);
    scale.mul_add((rest * rest).mul_add(short_exp_from_second(rest), rest), scale) as f32
}

#[inline]
pub fn expm1(x: f32) -> f32 {
    (wide_exp(to_f64(within(x, EXP_LIMIT)), 1.0) as f32).copysign(x)
}

#[inline]
pub fn sinh(x: f32) -> f32 {
    let growth = wide_exp(to_f64(within(x.abs(), EXP_LIMIT)), 1.0);
    except(x.abs(), 0x3A12_85FF, 0x3A12_85FF, (0.5 * (growth + growth / (growth + 1.0))) as f32).copysign(x)
}

#[inline]
pub fn cosh(x: f32) -> f32 {
    let power = wide_exp(to_f64(within(x.abs(), EXP_LIMIT)), 0.0);
    power.mul_add(0.5, 0.5 / power) as f32
}

#[inline]
pub fn tanh(x: f32) -> f32 {
    let growth = wide_exp(to_f64(within(2.0 * x.abs(), EXP_LIMIT)), 1.0);
    ((growth / (growth + 2.0)) as f32).copysign(x)
}

/// The logarithm of `m`, the significand, which is `2 atanh((m - 1) / (m + 1))`.
#[inline]
fn log_of_significand(x: f64) -> f64 {
    let significand = significand_near_one(x);
    let ratio = (significand - 1.0) / (significand + 1.0);
    let square = ratio * ratio;
    (ratio * square).mul_add(log_from_third(square), ratio + ratio)
}

#[inline]
fn wide_log(x: f64) -> f64 {
    nearest_exponent(x).mul_add(LN_2.high, log_of_significand(x))
}

#[inline]
pub fn log(x: f32) -> f32 {
    let mut y = log_or_limit(x, wide_log(to_f64(x)) as f32);
    y = except(x, 0x3C41_3D3A, 0xC08E_158F, y);
    y = except(x, 0x4117_8FEB, 0x400F_E5E7, y);
    y = except(x, 0x4C5D_65A5, 0x418F_034B, y);
    y = except(x, 0x65D8_90D3, 0x4254_D1F9, y);
    except(x, 0x6F31_A8EC, 0x4284_5A89, y)
}

#[inline]
pub fn log2(x: f32) -> f32 {
    log_or_limit(x, log_of_significand(to_f64(x)).mul_add(LOG2_E.high, nearest_exponent(to_f64(x))) as f32)
}

#[inline]
pub fn log10(x: f32) -> f32 {
    let mut y = log_or_limit(x, (wide_log(to_f64(x)) * LOG10_E.high) as f32);
    y = except(x, 0x0A4D_4CE8, 0xC200_0527, y);
    y = except(x, 0x0EFE_EE7A, 0xC1E9_9D23, y);
    except(x, 0x2F14_9212, 0xC11D_E885, y)
}

/// Where `1 + x` would lose bits of `x` as an `f64`, the result rounds to `x`.
#[inline]
pub fn log1p(x: f32) -> f32 {
    let mut y = select(x.abs() < 1e-8, x, log_or_limit(1.0 + x, wide_log(1.0 + to_f64(x)) as f32));
    y = except(x, 0x3540_0003, 0x353F_FFFF, y);
    y = except(x, 0x3710_001B, 0x370F_FFF3, y);
    y = except(x, 0x4107_8FEB, 0x400F_E5E7, y);
    y = except(x, 0x65D8_90D3, 0x4254_D1F9, y);
    y = except(x, 0x6F31_A8EC, 0x4284_5A89, y);
    y = except(x, 0xB53F_FFFD, 0xB540_0001, y);
    y = except(x, 0xB70F_FFE5, 0xB710_000D, y);
    except(x, 0xBB0E_C8C4, 0xBB0E_F0A5, y)
}

#[inline]
pub fn pow(x: f32, y: f32) -> f32 {
    let base = to_f64(x.abs());
    let exponent = to_f64(y) * F64::log_or_limit(base, wide_log(base));
    signed_power(x, y, wide_exp(F64::within(exponent, to_f64(EXP_LIMIT)), 0.0) as f32)
}

/// `own` if the angle has reached `2^exponent`.
#[inline]
fn factor_from(angle: f64, exponent: f64, own: DoubleDouble, lower: DoubleDouble) -> DoubleDouble {
    let is_reached = angle >= two_to(exponent);
    DoubleDouble {
        high: F64::select(is_reached, own.high, lower.high),
        low: F64::select(is_reached, own.low, lower.low),
    }
}

/// `sin(|x| + phase * pi)`. The angle is counted in half turns, by a factor that leaves out enough whole turns to keep
/// the count below 2^44.
#[inline]
fn wide_sine(x: f32, phase: f64) -> f64 {
    let angle = to_f64(x.abs());
    let mut factor = factor_from(angle, 44.0, INVERSE_PI_FROM_44, INVERSE_PI);
    factor = factor_from(angle, 65.0, INVERSE_PI_FROM_65, factor);
    factor = factor_from(angle, 86.0, INVERSE_PI_FROM_86, factor);
    factor = factor_from(angle, 107.0, INVERSE_PI_FROM_107, factor);
    let count = F64::rint(angle.mul_add(factor.high, phase));
    let rest = angle.mul_add(factor.low, angle.mul_add(factor.high, phase - count));
    f64::from_bits((rest * sine_of_half_turns(rest * rest)).to_bits() ^ (low_bits(count) << 63))
}

/// Negates `y` if `x` has a sign.
#[inline]
fn odd(x: f32, y: f32) -> f32 {
    f32::from_bits(y.to_bits() ^ (x.to_bits() & 0x8000_0000))
}

#[inline]
pub fn sin(x: f32) -> f32 {
    odd(x, except(x.abs(), 0x4619_9998, 0xBEB1_FA5D, wide_sine(x, 0.0) as f32))
}

#[inline]
pub fn cos(x: f32) -> f32 {
    except(x.abs(), 0x5F18_B878, 0x3F7F_14BB, wide_sine(x, 0.5) as f32)
}

#[inline]
pub fn tan(x: f32) -> f32 {
    odd(x, (wide_sine(x, 0.0) / wide_sine(x, 0.5)) as f32)
}

/// The angle of a finite point other than the origin, with `y` not negative. Reflections bring it within `pi / 8` of
/// the x axis or of the diagonal.
#[inline]
fn wide_angle(y: f64, x: f64) -> f64 {
    let is_steep = y > x.abs();
    let short = F64::select(is_steep, x.abs(), y);
    let long = F64::select(is_steep, y, x.abs());
    let turned = F64::select(short > 0.4142 * long, 1.0, 0.0);
    let slope = (-turned).mul_add(long, short) / turned.mul_add(short, long);
    let square = slope * slope;
    let octant = turned.mul_add(0.5 * HALF_PI.high, (slope * square).mul_add(atan_from_third(square), slope));
    let quadrant = F64::select(is_steep, HALF_PI.high - octant, octant);
    F64::select(x < 0.0, 2.0 * HALF_PI.high - quadrant, quadrant)
}

/// To a float, 1e100 is as good as infinite, and 1e-100 as zero.
#[inline]
pub fn atan2(y: f32, x: f32) -> f32 {
    let across = (F64::within(to_f64(x.abs()), 1e100) + 1e-100).copysign(to_f64(x));
    (wide_angle(F64::within(to_f64(y.abs()), 1e100), across) as f32).copysign(y)
}

#[inline]
pub fn atan(x: f32) -> f32 {
    except(x.abs(), 0x3D8D_6B23, 0x3D8D_31C3, wide_angle(to_f64(within(x.abs(), 1e30)), 1.0) as f32).copysign(x)
}

/// `sqrt(1 - x^2)`
#[inline]
fn other_side(x: f32) -> f64 {
    to_f64(-x).mul_add(to_f64(x), 1.0).sqrt()
}

#[inline]
pub fn asin(x: f32) -> f32 {
    (wide_angle(to_f64(x.abs()), other_side(x)) as f32).copysign(x)
}

#[inline]
pub fn acos(x: f32) -> f32 {
    let mut y = wide_angle(other_side(x), to_f64(x)) as f32;
    y = except(x, 0x3288_85A3, 0x3FC9_0FDB, y);
    except(x, 0x3982_6222, 0x3FC9_07B5, y)
}

/// From 4 up it rounds to 1.
#[inline]
pub fn erf(x: f32) -> f32 {
    let near = to_f64(within(x.abs(), 4.0));
    let y = (near * erf_numerator(near * near) / erf_denominator(near * near)) as f32;
    except(x.abs(), 0x3940_EAD6, 0x3959_AF14, y).copysign(x)
}
