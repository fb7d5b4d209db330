// The exact verbs of a float type `T`, whose bits are a `Bits`.

pub fn add(a: T, b: T) -> T {
    a + b
}

pub fn sub(a: T, b: T) -> T {
    a - b
}

pub fn mul(a: T, b: T) -> T {
    a * b
}

pub fn div(a: T, b: T) -> T {
    a / b
}

pub fn r#mod(a: T, b: T) -> T {
    a % b
}

/// `a * b + c`, rounded once.
pub fn fma(a: T, b: T, c: T) -> T {
    a.mul_add(b, c)
}

pub fn neg(a: T) -> T {
    -a
}

pub fn abs(a: T) -> T {
    a.abs()
}

pub fn sqrt(a: T) -> T {
    a.sqrt()
}

pub fn floor(a: T) -> T {
    a.floor()
}

pub fn ceil(a: T) -> T {
    a.ceil()
}

pub fn trunc(a: T) -> T {
    a.trunc()
}

#[inline]
pub fn rint(a: T) -> T {
    a.round_ties_even()
}

/// IEEE 754's: a NaN wins, and -0 is below 0. The two choices differ only in those cases, and their bits then merge.
pub fn minimum(a: T, b: T) -> T {
    from_bits(bits(if a < b { a } else { b }) | bits(if b < a { b } else { a }))
}

pub fn maximum(a: T, b: T) -> T {
    -minimum(-a, -b)
}

/// By value, with -0 before 0, and every NaN last.
pub fn is_before(a: T, b: T) -> bool {
    (a < b) | (is_eq(a, b) & (bits(a) > bits(b))) | (is_eq(a, a) & is_ne(b, b))
}

pub fn bits(a: T) -> Bits {
    a.to_bits()
}

pub fn from_bits(bits: Bits) -> T {
    T::from_bits(bits)
}

pub fn to_u8(a: T) -> u8 {
    U8::truncate(to_f64(a))
}

pub fn to_u16(a: T) -> u16 {
    U16::truncate(to_f64(a))
}

pub fn to_i16(a: T) -> i16 {
    I16::truncate(to_f64(a))
}

pub fn to_i32(a: T) -> i32 {
    I32::truncate(to_f64(a))
}

pub fn to_u64(a: T) -> u64 {
    U64::truncate(to_f64(a))
}

pub fn to_i64(a: T) -> i64 {
    I64::truncate(to_f64(a))
}

pub fn to_f32(a: T) -> f32 {
    a as f32
}

#[inline]
pub fn to_f64(a: T) -> f64 {
    a as f64
}
