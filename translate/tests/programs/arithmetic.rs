fn fold(hash: &mut u64, value: u64) {
    *hash = hash.wrapping_mul(1_000_003) ^ value;
}

pub fn run(seed: u32) -> u64 {
    let mut hash = 0;
    let word = seed.wrapping_mul(0x9e37_79b9);
    let byte = word as u8;
    let half = word as u16;
    let mut signed = word as i32;
    // Only its later use says that this is 64 bits wide.
    let bit = 1 << (seed % 64);
    fold(&mut hash, bit);
    fold(&mut hash, u64::from(!byte >> 1));
    fold(&mut hash, u64::from(byte << 4 >> 4));
    fold(&mut hash, u64::from(half.wrapping_mul(half)));
    fold(&mut hash, u64::from(word & 6 == 2 || word ^ 1 < 5 | seed));
    signed <<= 3;
    fold(&mut hash, signed.wrapping_sub(-2_147_483_648).wrapping_abs() as u64);
    fold(&mut hash, u64::from(byte.leading_zeros() + half.trailing_zeros() + signed.count_ones()));
    fold(&mut hash, u64::from(word.div_ceil(7).min(1 << 28) + seed.next_power_of_two() + seed.next_multiple_of(6)));
    fold(&mut hash, u64::from(byte.saturating_add(99).saturating_mul(2).saturating_sub(byte)));
    fold(&mut hash, u64::from(word.wrapping_shl(seed)) + u64::from(word.is_multiple_of(seed)));
    fold(&mut hash, u64::from((seed as f32 * 0.1 % 2.0).to_bits()) + size_of::<[u16; 3]>() as u64);
    hash
}
