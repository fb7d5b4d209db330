// The verbs that only a signed integer type `T` has.

pub fn neg(a: T) -> T {
    a.wrapping_neg()
}

pub fn abs(a: T) -> T {
    a.wrapping_abs()
}
