//! The types that primitives take and give.

/// A kind of value that is only bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::FromRepr)]
#[repr(u32)]
pub enum Scalar {
    /// The number of a constructor without fields, as of `Bool` and `Cmp`.
    Enum,
    Nat,
    Char,
    U8,
    U16,
    I16,
    U32,
    I32,
    F32,
    /// A `Bool` as a cell stores it: a byte, which is true unless it is zero. Its term is an `Enum`'s, as the next one's is.
    Flag,
    /// Any other constructor of a datatype that has no fields, as a cell stores it.
    Case,
    U64,
    I64,
    F64,
}

/// The constructors of Bend's `Cmp`, which are numbered after `False` and `True`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Cmp {
    Lt = 2,
    Eq = 3,
    Gt = 4,
}

/// A natural number up to `NAT_MAX`.
pub type Nat = u64;

/// A `Nat`, or any greater value if the true result is past `NAT_MAX`.
pub type Unchecked = u64;

/// Any 32 bits: Bend does not require a code point.
pub type Char = u32;

/// The number of any constructor without fields.
pub type Constructor = u32;

pub const NAT_MAX: Nat = (1 << 48) - 1;
