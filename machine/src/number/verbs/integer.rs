// The verbs of an integer type `T`. All wrap, and none fails. `AsNat` says whether every `T` fits in a `Nat`.

pub fn inc(a: T) -> T {
    a.wrapping_add(1)
}

pub fn add(a: T, b: T) -> T {
    a.wrapping_add(b)
}

pub fn sub(a: T, b: T) -> T {
    a.wrapping_sub(b)
}

pub fn mul(a: T, b: T) -> T {
    a.wrapping_mul(b)
}

pub fn div(a: T, b: T) -> T {
    if b == 0 { 0 } else { a.wrapping_div(b) }
}

pub fn r#mod(a: T, b: T) -> T {
    if b == 0 { a } else { a.wrapping_rem(b) }
}

pub fn pow(mut a: T, mut n: Nat) -> T {
    let mut power: T = 1;
    while n != 0 {
        if n & 1 == 1 {
            power = mul(power, a);
        }
        a = mul(a, a);
        n >>= 1;
    }
    power
}

pub fn not(a: T) -> T {
    !a
}

pub fn and(a: T, b: T) -> T {
    a & b
}

pub fn or(a: T, b: T) -> T {
    a | b
}

pub fn xor(a: T, b: T) -> T {
    a ^ b
}

pub fn shl(a: T) -> T {
    a << 1
}

pub fn shr(a: T) -> T {
    a >> 1
}

pub fn shln(a: T, n: Nat) -> T {
    if n < T::BITS as Nat { a << n as u32 } else { 0 }
}

/// A count past the width leaves only copies of the sign.
pub fn shrn(a: T, n: Nat) -> T {
    if n < T::BITS as Nat { a >> n as u32 } else { a >> (T::BITS - 1) >> 1 }
}

pub fn is_zero(a: T) -> bool {
    a == 0
}

pub fn is_even(a: T) -> bool {
    a & 1 == 0
}

pub fn log2(a: T) -> Nat {
    if a > 0 { a.ilog2() as Nat } else { 0 }
}

pub fn to_nat(a: T) -> AsNat {
    max(a, 0) as AsNat
}

pub fn from_nat(n: Nat) -> T {
    n as T
}

pub fn to_u8(a: T) -> u8 {
    a as u8
}

pub fn to_u16(a: T) -> u16 {
    a as u16
}

pub fn to_i16(a: T) -> i16 {
    a as i16
}

pub fn to_u32(a: T) -> u32 {
    a as u32
}

pub fn to_i32(a: T) -> i32 {
    a as i32
}

pub fn to_u64(a: T) -> u64 {
    a as u64
}

pub fn to_i64(a: T) -> i64 {
    a as i64
}

pub fn to_f32(a: T) -> f32 {
    a as f32
}

pub fn to_f64(a: T) -> f64 {
    a as f64
}

/// Rounds towards zero and saturates. NaN gives 0.
pub(super) fn truncate(a: f64) -> T {
    // A 64-bit `MAX` rounds to `MAX + 1`.
    if a > T::MIN as f64 && a < T::MAX as f64 {
        // SAFETY: `a` is finite, and its integer part is in the range of `T`.
        unsafe { a.to_int_unchecked::<T>() }
    } else if a <= 0.0 {
        T::MIN
    } else if a > 0.0 {
        T::MAX
    } else {
        0
    }
}
