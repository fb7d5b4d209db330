//! Strings: lists of characters, whose last few may lie in the term.
//!
//! A *short* string is a packed `SCon` whose payload has up to six characters from U+0001 to U+00FF, a byte each, with
//! the first lowest. So a name or a key takes few nodes, or none. A string need not be as short as it could be.

use super::known::Known;
use super::number::Scalar;
use super::object::enum_term;
use super::state::Machine;
use super::term::{Tag, Term};

/// The payloads below this have room for another character.
const ROOMY: u64 = 0x100_0000_0000;

#[inline]
pub fn char_term(code_point: u32) -> Term {
    Term::pack(Tag::SCALAR, Scalar::Char as u32, u64::from(code_point))
}

#[inline]
fn short_string(characters: u64) -> Term {
    Term::pack(Tag::PACKED, Known::SCon as u32, characters)
}

impl Term {
    #[inline]
    pub fn is_short_string(self) -> bool {
        self.0 >> 48 == short_string(0).0 >> 48
    }

    /// Of a short string.
    #[inline]
    pub fn short_head(self) -> Term {
        char_term(self.0 as u32 & 0xFF)
    }

    /// Of a short string.
    #[inline]
    pub fn short_tail(self) -> Term {
        let rest = self.payload() >> 8;
        if rest == 0 { enum_term(Known::SNil as u32) } else { short_string(rest) }
    }
}

impl Machine {
    /// `SCon{head, tail}`.
    #[inline]
    pub fn prepend(&mut self, head: Term, tail: Term) -> Term {
        let rest = if tail == enum_term(Known::SNil as u32) { 0 } else { tail.0 ^ short_string(0).0 };
        let byte = head.0 ^ char_term(0).0;
        if rest < ROOMY && byte != 0 && byte <= 0xFF {
            return short_string((rest << 8) | byte);
        }
        self.string_node(head, tail)
    }

    #[inline]
    fn string_node(&mut self, head: Term, tail: Term) -> Term {
        let node = self.object(Tag::CTOR, Known::SCon as u32, 2);
        self.set_field(node, 0, head);
        self.set_field(node, 1, tail);
        node
    }

    /// Borrows the first character of a string that is not empty.
    #[inline]
    pub fn string_head(&self, string: Term) -> Term {
        if string.is_short_string() { string.short_head() } else { self.field(string, 0) }
    }

    /// Borrows the rest.
    #[inline]
    pub fn string_tail(&self, string: Term) -> Term {
        if string.is_short_string() { string.short_tail() } else { self.field(string, 1) }
    }

    #[inline]
    pub fn dissolve_string(&mut self, string: Term) {
        if !string.is_short_string() {
            self.dissolve(string, 2);
        }
    }

    #[inline]
    pub fn unshare_string(&mut self, string: Term) -> Term {
        if string.is_short_string() {
            return self.string_node(string.short_head(), string.short_tail());
        }
        self.unshare(string, 2)
    }
}
