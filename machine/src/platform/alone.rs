//! What a device's thread does because it is one of very many: it stops, leaves work to others, and avoids retries. A
//! CPU worker needs none of that.

use crate::code::{Cursor, Opcode};
use crate::geometry::View;
use crate::state::Machine;
use crate::term::Addr;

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

    /// Likewise, whether it will copy the cells and then end the source, or else retain their terms for a new block.
    #[inline(always)]
    pub fn delegates_copy(&mut self, _to: View, _from: View, _moves: bool, _is_new: bool) -> bool {
        false
    }

    /// The old bits of a cell that one atomic instruction has updated, or `u64::MAX` if none does this primitive.
    #[inline(always)]
    pub fn update_directly(&mut self, _cell: Addr, _primitive: u32, _value: u32) -> u64 {
        u64::MAX
    }
}
