// The arithmetic of `Nat`.

pub fn succ(a: Nat) -> Unchecked {
    a + 1
}

pub fn pred(a: Nat) -> Nat {
    a.saturating_sub(1)
}

pub fn double(a: Nat) -> Unchecked {
    a + a
}

pub fn add(a: Nat, b: Nat) -> Unchecked {
    a + b
}

pub fn sub(a: Nat, b: Nat) -> Nat {
    a.saturating_sub(b)
}

pub fn mul(a: Nat, b: Nat) -> Unchecked {
    a.saturating_mul(b)
}

pub fn pow(mut a: Nat, mut n: Nat) -> Unchecked {
    let mut power: Unchecked = 1;
    while n != 0 {
        if n & 1 == 1 {
            power = power.saturating_mul(a);
        }
        a = a.saturating_mul(a);
        n >>= 1;
    }
    power
}

pub fn div(a: Nat, b: Nat) -> Nat {
    if b == 0 { 0 } else { a.wrapping_div(b) }
}

pub fn r#mod(a: Nat, b: Nat) -> Nat {
    if b == 0 { a } else { a.wrapping_rem(b) }
}
