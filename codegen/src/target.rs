//! What the passes need to know of the processor. The caller finds it out, and the code that results is the cache's key.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The size of the vectors that a loop's own sums are carried in.
    pub vector_bytes: u32,
    /// That of those in a contraction, which has enough sums to fill any.
    pub widest_vector_bytes: u32,
    pub vector_registers: u32,
    /// For data, and of one core.
    pub first_cache_bytes: u32,
    pub second_cache_bytes: u32,
}

impl Target {
    /// What every processor with vectors has.
    pub const PORTABLE: Target = Target {
        vector_bytes: 16,
        widest_vector_bytes: 16,
        vector_registers: 16,
        first_cache_bytes: 32 << 10,
        second_cache_bytes: 256 << 10,
    };
    pub const AVX2: Target = Target { vector_bytes: 32, widest_vector_bytes: 32, ..Target::PORTABLE };
    pub const AVX512: Target = Target { widest_vector_bytes: 64, vector_registers: 32, ..Target::AVX2 };
    pub const NEON: Target = Target { vector_registers: 32, ..Target::PORTABLE };
}
