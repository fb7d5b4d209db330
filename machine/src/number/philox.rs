//! Philox4x32-10, the counter-based generator of Salmon, Moraes, Dror and Shaw (SC 2011).

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct PhiloxBlock {
    pub first: u32,
    pub second: u32,
    pub third: u32,
    pub fourth: u32,
}

/// The first word of the key is its low half.
#[inline]
pub fn philox(key: u64, counter: PhiloxBlock) -> PhiloxBlock {
    let mut block = counter;
    for round in 0..10u32 {
        let left = u64::from(block.first) * 0xD251_1F53;
        let right = u64::from(block.third) * 0xCD9E_8D57;
        block = PhiloxBlock {
            first: (right >> 32) as u32 ^ block.second ^ (key as u32).wrapping_add(round.wrapping_mul(0x9E37_79B9)),
            second: right as u32,
            third: (left >> 32) as u32
                ^ block.fourth
                ^ ((key >> 32) as u32).wrapping_add(round.wrapping_mul(0xBB67_AE85)),
            fourth: left as u32,
        };
    }
    block
}

#[inline]
pub fn philox_at(seed: u64, index: u64) -> PhiloxBlock {
    philox(seed, PhiloxBlock { first: index as u32, second: (index >> 32) as u32, third: 0, fourth: 0 })
}
