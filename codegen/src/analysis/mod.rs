//! What passes need to know of the code, and do not change.

mod access;
mod linear;
mod reduction;
mod stride;

pub use access::{Access, are_independent, are_independent_and_dense};
pub use linear::{Linear, Linears};
pub use reduction::{commutes, is_reduction, operators, operators_among};
pub use stride::Strides;
