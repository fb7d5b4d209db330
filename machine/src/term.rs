//! The 64-bit term: what a port, a field or a wire's cell holds.

use super::known::Known;
use super::number::Scalar;

/// A byte offset from the heap's base. The base is zero on the CPU, and a buffer's start on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Addr(pub u64);

impl Addr {
    pub const NULL: Addr = Addr(0);

    #[inline]
    pub fn word(self, index: u32) -> Addr {
        Addr(self.0 + u64::from(index) * 8)
    }

    #[inline]
    pub fn byte(self, offset: u64) -> Addr {
        Addr(self.0.wrapping_add(offset))
    }
}

/// The kind of a term. The order matters: values come last, and the counted ones last of all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Tag(pub u32);

impl Tag {
    /// One end of a wire; the payload is the wire's cell.
    pub const VAR: Tag = Tag(0);
    pub const ERA: Tag = Tag(1);
    /// A definition not yet expanded; the payload is its number.
    pub const REF: Tag = Tag(2);
    pub const CON: Tag = Tag(3);
    pub const DUP: Tag = Tag(4);
    /// The rest of a definition, folded, with its principal port facing the value that it needs next.
    pub const REST: Tag = Tag(5);
    /// The owner of a view that has its cells to itself. Never travels along a wire.
    pub const BLOCK: Tag = Tag(6);
    /// What a fused rule returns in place of making a tail call. Never travels along a wire.
    pub const BOUNCE: Tag = Tag(7);
    /// A number of at most 48 bits, or a constructor without fields; the label is its [`Scalar`].
    pub const SCALAR: Tag = Tag(8);
    /// A constructor whose one field is such a number, and is the payload; the label numbers the constructor.
    /// Or a short string.
    pub const PACKED: Tag = Tag(9);
    /// This and the next: an `F64` of a usual size, in the 61 bits below. See `wide.rs`.
    pub const FLOAT: Tag = Tag(10);
    /// A boxed 64-bit number; the label is its [`Scalar`].
    pub const WIDE: Tag = Tag(12);
    pub const CTOR: Tag = Tag(13);
    pub const CLOSURE: Tag = Tag(14);
    /// A boxed view: an array or a frozen array.
    pub const VIEW: Tag = Tag(15);
}

pub const MOST_LABEL: u32 = 4095;
pub const MOST_PAYLOAD: u64 = 0xFFFF_FFFF_FFFF;

/// From the top: 4 bits of tag, 12 of label, 48 of payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Term(pub u64);

impl Term {
    /// The content of a wire's cell before either end has arrived.
    pub const EMPTY: Term = Term(0);

    #[inline]
    pub fn pack(tag: Tag, label: u32, payload: u64) -> Term {
        Term((u64::from(tag.0) << 60) | (u64::from(label) << 48) | payload)
    }

    #[inline]
    pub fn at(tag: Tag, addr: Addr) -> Term {
        Term::pack(tag, 0, addr.0)
    }

    #[inline]
    pub fn era() -> Term {
        Term::pack(Tag::ERA, 0, 0)
    }

    #[inline]
    pub fn reference(def: u32) -> Term {
        Term::pack(Tag::REF, 0, u64::from(def))
    }

    #[inline]
    pub fn tag(self) -> Tag {
        Tag((self.0 >> 60) as u32)
    }

    #[inline]
    pub fn label(self) -> u32 {
        (self.0 >> 48) as u32 & MOST_LABEL
    }

    #[inline]
    pub fn payload(self) -> u64 {
        self.0 & MOST_PAYLOAD
    }

    /// The three bits below a word's address are for a [string](super::string).
    #[inline]
    pub fn addr(self) -> Addr {
        Addr(self.0 & (MOST_PAYLOAD - 7))
    }

    #[inline]
    pub fn is_counted(self) -> bool {
        self.tag() >= Tag::WIDE
    }

    #[inline]
    pub fn is_handle(self) -> bool {
        self.tag() == Tag::CTOR && self.label() == Known::Handle as u32
    }

    /// Whether it is a constructor without fields.
    #[inline]
    pub fn is_enum(self) -> bool {
        self.tag() == Tag::SCALAR && self.label() == Scalar::Enum as u32
    }

    #[inline]
    pub fn is_number(self) -> bool {
        self.tag() == Tag::SCALAR || self.tag() == Tag::WIDE || self.is_float()
    }

    /// The [`Scalar`] of a number.
    #[inline]
    pub fn scalar(self) -> u32 {
        if self.is_float() { Scalar::F64 as u32 } else { self.label() }
    }

    #[inline]
    pub fn is_float(self) -> bool {
        self.0 >> 61 == u64::from(Tag::FLOAT.0 / 2)
    }
}

/// Whether numbers of this [`Scalar`] may be too wide for a payload.
#[inline]
pub fn is_wide(scalar: u32) -> bool {
    scalar >= Scalar::U64 as u32
}
