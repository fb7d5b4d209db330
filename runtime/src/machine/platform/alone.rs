//! Where a device's thread may stop, or leave work to the others. A CPU worker does neither.

use crate::machine::code::{Cursor, Opcode};
use crate::machine::state::Machine;
use crate::machine::term::Addr;
use crate::machine::view::View;

impl Machine {
    /// Whether the walk stops before this agent. The platform then goes on with it later.
    #[inline(always)]
    pub fn holds_back(&mut self, _opcode: Opcode, _at: Cursor) -> bool {
        false
    }

    /// Whether the platform will store `word` in all these words, before the walk reaches its next agent.
    #[inline(always)]
    pub fn delegates_fill(&mut self, _first: Addr, _words: u64, _word: u64) -> bool {
        false
    }

    /// Likewise, whether it will copy the cells to a new view, and then end the source or else retain their terms.
    #[inline(always)]
    pub fn delegates_copy(&mut self, _to: View, _from: View, _moves: bool) -> bool {
        false
    }
}
