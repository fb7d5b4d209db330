//! Interaction nets and the back ends that reduce them.

pub mod cuda;
pub mod machine;
pub mod toolchain;
