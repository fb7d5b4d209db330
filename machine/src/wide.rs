//! Numbers as terms. Most 64-bit numbers fit one, and the rest have a box.
//!
//! | Number | Lies |
//! |---|---|
//! | an integer that 48 bits hold | in the payload |
//! | an `F64` from 2^-127 to 2^129, of either sign | below a [`Tag::FLOAT`]: the exponent less its least, the fraction, the sign |
//! | any other whose low 16 bits are clear, as zero's and infinity's are | in the payload, without those |

use super::number::Scalar;
use super::state::Machine;
use super::term::{MOST_PAYLOAD, Tag, Term, is_wide};

/// The bits of 2^-127, with the sign moved to the end.
const LEAST_FLOAT: u64 = 0x7000_0000_0000_0000;
const FLOATS: u64 = 0x2000_0000_0000_0000;

impl Term {
    /// Of a number of the given [`Scalar`] that has no box.
    #[inline]
    #[allow(clippy::manual_rotate, reason = "C has no rotation, and its compilers know this one")]
    pub fn number_bits(self, scalar: u32) -> u64 {
        if scalar == Scalar::I64 as u32 {
            return (((self.0 << 16) as i64) >> 16) as u64;
        }
        if scalar != Scalar::F64 as u32 {
            return self.payload();
        }
        let turned = (self.0 & (FLOATS - 1)) + LEAST_FLOAT;
        if self.is_float() { (turned >> 1) | (turned << 63) } else { self.0 << 16 }
    }
}

impl Machine {
    /// The term for a number of the given [`Scalar`].
    #[inline]
    #[allow(clippy::manual_rotate, reason = "C has no rotation, and its compilers know this one")]
    pub fn box_number(&mut self, scalar: u32, bits: u64) -> Term {
        if !is_wide(scalar) {
            return Term::pack(Tag::SCALAR, scalar, bits);
        }
        let above_least = ((bits << 1) | (bits >> 63)).wrapping_sub(LEAST_FLOAT);
        if scalar == Scalar::F64 as u32 && above_least < FLOATS {
            return Term(Term::pack(Tag::FLOAT, 0, 0).0 | above_least);
        }
        let payload = if scalar == Scalar::F64 as u32 { bits >> 16 } else { bits & MOST_PAYLOAD };
        let number = Term::pack(Tag::SCALAR, scalar, payload);
        if number.number_bits(scalar) == bits {
            return number;
        }
        let object = self.object(Tag::WIDE, 0, 1);
        self.set_field(object, 0, Term(bits));
        Term::pack(Tag::WIDE, scalar, object.payload())
    }

    /// The bits of a number of the given [`Scalar`], which is only read.
    #[inline]
    pub fn peek_number(&self, scalar: u32, number: Term) -> u64 {
        if is_wide(scalar) && number.is_counted() { self.field(number, 0).0 } else { number.number_bits(scalar) }
    }

    /// The same, of one that is consumed.
    #[inline]
    pub fn unbox_number(&mut self, scalar: u32, number: Term) -> u64 {
        let bits = self.peek_number(scalar, number);
        if is_wide(scalar) && number.is_counted() && self.let_go(number) {
            self.deallocate(number.addr(), 2);
        }
        bits
    }
}
