// What the elementary functions of a float type `T` give at zeros, infinities and NaN. It is what C's Annex F says.

/// A choice with no branch. `cc` would move arithmetic into an `if`, and then not vectorise the loop around it.
#[inline]
pub(crate) fn select(condition: bool, then: T, otherwise: T) -> T {
    let mask = Bits::from(condition).wrapping_neg();
    T::from_bits((then.to_bits() & mask) | (otherwise.to_bits() & !mask))
}

/// The nearest number to `x` that is at most `limit` in size. A NaN stays.
#[inline]
pub(super) fn within(x: T, limit: T) -> T {
    select(x.abs() > limit, limit.copysign(x), x)
}

/// A logarithm of `x`, given what it is if `x` is positive and finite.
#[inline]
pub(super) fn log_or_limit(x: T, ordinary: T) -> T {
    let limit = select(x == 0.0, -T::INFINITY, select(x < 0.0, T::NAN, x));
    select((x > 0.0) & (x < T::INFINITY), ordinary, limit)
}

/// `x` to the `y`, given `exp(y log |x|)`.
#[inline]
fn signed_power(x: T, y: T, magnitude: T) -> T {
    let is_whole = rint(y) == y;
    let is_odd = is_whole & (rint(0.5 * y) != 0.5 * y);
    let is_complex = !is_whole & (x < 0.0) & (x > -T::INFINITY);
    let is_one = (y == 0.0) | (x == 1.0) | ((x == -1.0) & (y.abs() == T::INFINITY));
    select(is_one, 1.0, select(is_complex, T::NAN, select(is_odd, magnitude.copysign(x), magnitude)))
}
