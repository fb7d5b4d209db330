//! The constructors that the runtime itself builds or reads.

use super::number::Scalar;
use super::state::Machine;
use super::term::{Tag, Term};

/// Every Book numbers these first, in this order. The primitives rely on the first five.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Known {
    False,
    True,
    Less,
    Equal,
    Greater,
    /// A type or a proof.
    Erased,
    Unit,
    Tuple,
    Nil,
    Con,
    SNil,
    SCon,
    None,
    Some,
    Fail,
    Done,
    Emit,
    Halt,
}

impl Machine {
    pub fn prepend_char(&mut self, code_point: u32, rest: Term) -> Term {
        let text = self.object(Tag::CTOR, Known::SCon as u32, 2);
        self.set_field(text, 0, Term::pack(Tag::SCALAR, Scalar::Char as u32, u64::from(code_point)));
        self.set_field(text, 1, rest);
        text
    }
}
