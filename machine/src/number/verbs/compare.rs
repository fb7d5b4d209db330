// The comparisons of every number type `T`.

pub fn is_eq(a: T, b: T) -> bool {
    a == b
}

pub fn is_ne(a: T, b: T) -> bool {
    a != b
}

pub fn is_lt(a: T, b: T) -> bool {
    a < b
}

pub fn is_le(a: T, b: T) -> bool {
    a <= b
}

pub fn is_gt(a: T, b: T) -> bool {
    a > b
}

pub fn is_ge(a: T, b: T) -> bool {
    a >= b
}
