//! What the passes need to know of the processor. The caller finds it out, and the code that results is the cache's key.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// The size of the vectors that sums are carried in.
    pub vector_bytes: u32,
}

impl Target {
    /// What every processor with vectors has.
    pub const PORTABLE: Target = Target { vector_bytes: 16 };
}
