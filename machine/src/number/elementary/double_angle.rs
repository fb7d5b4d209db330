// The circular functions of an `F64`, and their inverses, computed as those in `double_exp.rs` are.

use crate::number::circular::{cos_at, sin_at, tan_at};
use crate::number::constants::HALF_PI;
use crate::number::polynomials::atan_from_third;
use crate::number::quadrant::quadrant_of;

pub fn sin(x: f64) -> f64 {
    sin_at(x, quadrant_of(x))
}

pub fn cos(x: f64) -> f64 {
    cos_at(quadrant_of(x))
}

pub fn tan(x: f64) -> f64 {
    tan_at(x, quadrant_of(x))
}

/// The angle of a point other than the origin, with `y` not negative. Reflections bring it within `pi / 8` of the x
/// axis or of the diagonal.
fn long_angle(y: DoubleDouble, x: DoubleDouble) -> f64 {
    let across = x.scaled(1f64.copysign(x.high));
    let is_steep = y.high > across.high;
    let short = if is_steep { across } else { y };
    let long = if is_steep { y } else { across };
    let is_turned = short.high > 0.4142 * long.high;
    let slope = if is_turned { short.minus(long).over(long.plus(short)) } else { short.over(long) };
    let square = slope.times(slope);
    let mut angle = slope.plus_small(slope.times(square).rounded() * atan_from_third(square.high));
    if is_turned {
        angle = HALF_PI.scaled(0.5).plus(angle);
    }
    if is_steep {
        angle = HALF_PI.minus(angle);
    }
    if x.high < 0.0 { HALF_PI.scaled(2.0).minus(angle).high } else { angle.high }
}

pub fn atan2(y: f64, x: f64) -> f64 {
    if y.abs() / TINY < x {
        return y / x;
    }
    let size = maximum(x.abs(), y.abs());
    if size == 0.0 {
        return (HALF_PI.high - HALF_PI.high.copysign(x)).copysign(y);
    }
    long_angle(exactly(moderate(y.abs(), size)), exactly(moderate(x, size))).copysign(y)
}

/// A coordinate of a point of this size, scaled so that no product overflows or loses its low part.
fn moderate(coordinate: f64, size: f64) -> f64 {
    if size == f64::INFINITY {
        select(coordinate.abs() == size, 1.0, 0.0).copysign(coordinate)
    } else if size > 1e150 {
        coordinate * two_to(-600.0)
    } else if size < 1e-150 {
        coordinate * two_to(600.0)
    } else {
        coordinate
    }
}

pub fn atan(x: f64) -> f64 {
    atan2(x, 1.0)
}

/// `sqrt(1 - x^2)`
fn other_side(x: f64) -> DoubleDouble {
    exact_sum(1.0, -x).times(exact_sum(1.0, x)).root()
}

pub fn asin(x: f64) -> f64 {
    if x.abs() < TINY { x } else { long_angle(exactly(x.abs()), other_side(x)).copysign(x) }
}

pub fn acos(x: f64) -> f64 {
    long_angle(other_side(x), exactly(x))
}
