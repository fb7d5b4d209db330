// The lesser and the greater of two of a type `T`.

/// `b`, unless `a` is less.
pub fn min(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// `a`, unless it is less.
pub fn max(a: T, b: T) -> T {
    if a < b { b } else { a }
}
