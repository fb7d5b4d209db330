//! The number primitives. To add one, write a `pub` function in a module of [`primitives`]: the build derives
//! [`PRIMITIVES`], [`evaluate`] and the C of all three from it.

mod binary64;
mod circular;
mod constants;
mod double_double;
mod philox;
mod polynomials;
pub mod primitives;
mod quadrant;
mod scalar;
#[cfg(test)]
mod tests;

pub use scalar::{Char, Cmp, Constructor, NAT_MAX, Nat, Scalar, Unchecked};

/// An operation of the machine on one, two or three numbers.
#[derive(Debug)]
pub struct Primitive {
    /// Its name in Bend, such as `U32.add`.
    pub name: &'static str,
    /// The name of its function in C, such as `U32_add`.
    pub c_name: &'static str,
    pub inputs: &'static [Scalar],
    pub output: Scalar,
    /// Whether its result is [`Unchecked`], so that the caller must compare it with [`NAT_MAX`].
    pub checked: bool,
}

include!(concat!(env!("OUT_DIR"), "/primitives.rs"));
