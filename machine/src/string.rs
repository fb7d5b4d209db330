//! Strings: lists of characters, of which up to six lie in one term.
//!
//! A *short* string is a packed `SCon` whose payload has up to six characters from U+0001 to U+00FF, a byte each, with
//! the first lowest. It may be the end of a string, or stand in a node for the node's one character. The term of such a node
//! says, in the low bits of its address, how many of those it leaves out. A string need not be as short as it could be.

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

    /// The short string of a character and then this empty string, short string or character; or else [`Term::EMPTY`].
    #[inline]
    pub fn with_first(self, character: Term) -> Term {
        let alone = self.0 ^ char_term(0).0;
        let several = if self == enum_term(Known::SNil as u32) { 0 } else { self.0 ^ short_string(0).0 };
        let rest = if is_byte(alone) { alone } else { several };
        let byte = character.0 ^ char_term(0).0;
        if rest < ROOMY && is_byte(byte) { short_string((rest << 8) | byte) } else { Term::EMPTY }
    }

    /// Of a node whose first field is this short string: the bytes that its term does not leave out.
    #[inline]
    fn bytes_left(self, first: Term) -> u64 {
        first.payload() >> (8 * (self.0 & 7))
    }

    /// Of a node with this first field.
    #[inline]
    pub fn node_head(self, first: Term) -> Term {
        if first.is_short_string() { char_term(self.bytes_left(first) as u32 & 0xFF) } else { first }
    }

    /// Whether the tail of a node with this first field starts in the same node.
    #[inline]
    fn goes_on(self, first: Term) -> bool {
        first.is_short_string() && self.bytes_left(first) > 0xFF
    }

    /// Of a node with these fields.
    #[inline]
    pub fn node_tail(self, first: Term, rest: Term) -> Term {
        if self.goes_on(first) { Term(self.0 + 1) } else { rest }
    }
}

#[inline]
fn is_byte(code_point: u64) -> bool {
    code_point.wrapping_sub(1) < 0xFF
}

impl Machine {
    /// `SCon{head, tail}`.
    #[inline]
    pub fn prepend(&mut self, head: Term, tail: Term) -> Term {
        if tail.tag() != Tag::CTOR {
            let short = tail.with_first(head);
            return if short == Term::EMPTY { self.string_node(head, tail) } else { short };
        }
        if tail.label() != Known::SCon as u32 || tail.0 & 7 != 0 {
            return self.string_node(head, tail);
        }
        let longer = self.field(tail, 0).with_first(head);
        if longer == Term::EMPTY || !self.is_unique(tail) {
            return self.string_node(head, tail);
        }
        self.set_field(tail, 0, longer);
        tail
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
        if string.is_short_string() { string.short_head() } else { string.node_head(self.field(string, 0)) }
    }

    /// Borrows the rest.
    #[inline]
    pub fn string_tail(&self, string: Term) -> Term {
        if string.is_short_string() {
            return string.short_tail();
        }
        string.node_tail(self.field(string, 0), self.field(string, 1))
    }

    /// Trades a reference to a string for one to its tail.
    #[inline]
    pub fn dissolve_string(&mut self, string: Term) {
        if !string.is_short_string() && !string.goes_on(self.field(string, 0)) {
            self.dissolve(string, 2);
        }
    }

    /// Gives a node of the caller's own that holds just the first character.
    #[inline]
    pub fn unshare_string(&mut self, string: Term) -> Term {
        if !string.is_short_string() && !self.field(string, 0).is_short_string() {
            return self.unshare(string, 2);
        }
        let head = self.string_head(string);
        let tail = self.string_tail(string);
        self.dissolve_string(string);
        self.string_node(head, tail)
    }
}
