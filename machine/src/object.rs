//! Counted objects: boxed numbers, constructors, closures and boxed views.
//!
//! An object is a header and then its fields, and it does not change while two threads can reach it.
//!
//! The count's protocol: a holder may add a reference, with no ordering, since it already has one. Giving one up
//! releases the holder's reads, and acquires everyone's if it was the last. A holder that reads a count of one with
//! acquire ordering is alone, and nobody can join it, so it needs no atomic write.

use super::number::Scalar;
use super::reader::is_reader;
use super::state::Machine;
use super::term::{Addr, MOST_LABEL, Tag, Term};

/// A header is, from the top: 33 bits of count, 19 that number the constructor or definition, 12 that count fields.
pub const ONE_REFERENCE: u64 = 0x8000_0000;
pub const MOST_ID: u32 = 0x3_FFFF;
/// Above a number's bits, this says that they mark a constructor's bare fields instead. Its term has its number.
const HAS_BARE: u32 = 0x4_0000;
/// How many of the first fields can be bare: the 64 bits of a number, and no term.
pub const BARE_FIELDS: u32 = 18;
pub const MOST_FIELDS: u32 = 4095;

/// The header of an object that has one reference.
#[inline]
pub fn header(id: u32, fields: u32) -> u64 {
    ONE_REFERENCE | u64::from((id << 12) | fields)
}

#[inline]
pub fn header_id(bits: u64) -> u32 {
    (bits >> 12) as u32 & (MOST_ID | HAS_BARE)
}

/// The header of a constructor with a bit of `mask` for each bare field.
#[inline]
pub fn bare_header(mask: u32, fields: u32) -> u64 {
    header(HAS_BARE | mask, fields)
}

#[inline]
pub fn is_bare(bits: u64, field: u32) -> bool {
    header_id(bits) >= HAS_BARE && field < BARE_FIELDS && (header_id(bits) >> field) & 1 != 0
}

/// An object's term carries its number too, if that fits, so that a match loads nothing.
#[inline]
pub fn object_term(tag: Tag, id: u32, addr: Addr) -> Term {
    Term::pack(tag, id.min(MOST_LABEL), addr.0)
}

#[inline]
pub fn header_fields(bits: u64) -> u32 {
    bits as u32 & MOST_FIELDS
}

impl Machine {
    #[inline]
    pub fn term_at(&self, addr: Addr) -> Term {
        Term(self.load(addr))
    }

    /// An object whose fields the caller must set.
    #[inline]
    pub fn object(&mut self, tag: Tag, id: u32, fields: u32) -> Term {
        let addr = self.allocate(u64::from(fields) + 1);
        self.store(addr, header(id, fields));
        object_term(tag, id, addr)
    }

    #[inline]
    pub fn field(&self, object: Term, index: u32) -> Term {
        self.term_at(object.addr().word(index + 1))
    }

    #[inline]
    pub fn set_field(&mut self, object: Term, index: u32, value: Term) {
        self.store(object.addr().word(index + 1), value.0);
    }

    /// The number of a value's constructor, or of a closure's definition.
    #[inline]
    pub fn id_of(&self, value: Term) -> u32 {
        if value.tag() == Tag::SCALAR {
            value.payload() as u32
        } else if value.label() < MOST_LABEL {
            value.label()
        } else {
            header_id(self.load(value.addr()))
        }
    }

    #[inline]
    pub fn is_unique(&self, object: Term) -> bool {
        let addr = object.addr();
        let count = if object.tag() == Tag::CTOR { self.load_count(addr) } else { self.load_acquire(addr) };
        count < 2 * ONE_REFERENCE
    }

    /// DUP on a value, `copies` times over.
    #[inline]
    pub fn retain(&mut self, value: Term, copies: u64) {
        if value.is_counted() {
            self.counts.count_updates += 1;
            self.add_relaxed(value.addr(), copies * ONE_REFERENCE);
        }
    }

    /// Gives up a reference, and says whether it was the last.
    #[inline]
    pub fn let_go(&mut self, object: Term) -> bool {
        if self.is_unique(object) {
            return true;
        }
        self.counts.count_updates += 1;
        self.subtract(object.addr(), ONE_REFERENCE) < 2 * ONE_REFERENCE
    }

    /// ERA on a value.
    #[inline]
    pub fn release(&mut self, value: Term) {
        if value.is_counted() && self.let_go(value) {
            self.destroy(value);
        }
    }

    /// Trades a reference to a constructor or closure for one to each of its fields, which the caller has read.
    #[inline]
    pub fn dissolve(&mut self, object: Term, fields: u32) {
        if self.is_unique(object) {
            self.deallocate(object.addr(), u64::from(fields) + 1);
        } else {
            self.share_fields(object, fields);
        }
    }

    #[inline(never)]
    fn share_fields(&mut self, object: Term, fields: u32) {
        let bits = self.load(object.addr());
        for index in 0..fields {
            if !is_bare(bits, index) {
                self.retain(self.field(object, index), 1);
            }
        }
        self.release(object);
    }

    /// Like `dissolve`, but leaves the caller a node of its own with those fields in it, to rebuild or to free.
    #[inline]
    #[allow(dead_code, reason = "only fused rules, in C, and the models use it")]
    pub fn unshare(&mut self, object: Term, fields: u32) -> Term {
        if self.is_unique(object) { object } else { self.copy_node(object, fields) }
    }

    #[cold]
    fn copy_node(&mut self, object: Term, fields: u32) -> Term {
        let copy = self.object(object.tag(), object.label(), fields);
        self.store(copy.addr(), header(header_id(self.load(object.addr())), fields));
        for index in 0..fields {
            self.set_field(copy, index, self.field(object, index));
        }
        self.share_fields(object, fields);
        copy
    }

    /// Frees a dead object and all that dies with it, in constant space.
    #[inline(never)]
    fn destroy(&mut self, object: Term) {
        let mut dead = self.bury(object, Term::EMPTY);
        while dead != Term::EMPTY {
            let current = dead;
            dead = self.term_at(current.addr());
            if current.tag() == Tag::VIEW {
                dead = self.bury_contents(current, dead);
            } else if current.tag() != Tag::WIDE {
                dead = self.bury_all(current.addr().word(1), u64::from(current.label()), 8, dead);
            }
            self.deallocate(current.addr(), u64::from(current.label()) + 1);
        }
    }

    /// Puts a dead object on a list. The link takes the header's place, so the field count moves to the label.
    fn bury(&mut self, object: Term, dead: Term) -> Term {
        let bits = self.load(object.addr());
        let fields = header_fields(bits);
        if header_id(bits) >= HAS_BARE {
            for index in 0..fields {
                if is_bare(bits, index) {
                    self.set_field(object, index, Term::EMPTY);
                }
            }
        }
        self.store(object.addr(), dead.0);
        Term::pack(object.tag(), fields, object.payload())
    }

    #[inline(never)]
    fn bury_contents(&mut self, boxed: Term, already_dead: Term) -> Term {
        let view = self.contents(boxed);
        if is_reader(view.owner) {
            return self.bury_all(boxed.addr().word(1), 1, 8, already_dead);
        }
        let mut dead = already_dead;
        let mut done = 0u64;
        while done < view.terms() {
            dead = self.bury_all(view.nth(done), view.run(), 8 * view.step(), dead);
            done += view.run();
        }
        self.leave_block(view);
        dead
    }

    /// Of terms that lie so many bytes apart.
    #[inline]
    fn bury_all(&mut self, first: Addr, terms: u64, apart: u64, already_dead: Term) -> Term {
        let mut dead = already_dead;
        for index in 0..terms {
            let value = self.term_at(first.byte(index * apart));
            if value.is_counted() && self.let_go(value) {
                dead = self.bury(value, dead);
            }
        }
        dead
    }
}

/// The term for a constructor without fields.
#[inline]
pub fn enum_term(id: u32) -> Term {
    Term::pack(Tag::SCALAR, Scalar::Enum as u32, u64::from(id))
}
