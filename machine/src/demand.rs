//! The memory that an agent is about to ask for, where that depends on its inputs.
//!
//! A device's heap grows only between launches, and a rule cannot be unwound. So a thread looks before it fires.

use super::cell::cell_size;
use super::code::{Cursor, Opcode};
use super::heap::class_words;
use super::state::Machine;
use super::term::{Tag, Term};
use super::view::MOST_CELLS;

/// At most the size of a block of these cells. One that is too long is a fail-stop, and needs no room.
fn block_bytes(cells: u64, cell: u32) -> u64 {
    if cells > MOST_CELLS { 0 } else { bytes_for(cells, cell) }
}

fn bytes_for(cells: u64, cell: u32) -> u64 {
    8 * class_words(8 + (cells * u64::from(cell_size(cell))).div_ceil(8))
}

impl Machine {
    /// At least the bytes of the blocks, or of the text, that the agent at the cursor will make. Only reads.
    #[inline]
    pub fn demand(&self, opcode: Opcode, at: Cursor) -> u64 {
        if opcode == Opcode::TEXT {
            // Three words a character, and what is lost at the ends of chunks.
            return 32 * u64::from(self.argument(at, 1));
        }
        self.block_demand(opcode, at)
    }

    #[inline(never)]
    fn block_demand(&self, opcode: Opcode, at: Cursor) -> u64 {
        let first = self.input(at, 1);
        match opcode {
            Opcode::NEW => block_bytes(1u64 << first.payload().min(32), self.cell_for(self.input(at, 2))),
            Opcode::NEW_SLICE => block_bytes(first.payload(), self.cell_for(self.input(at, 2))),
            Opcode::CLONE => self.copy_demand(first),
            Opcode::JOIN => self.join_demand(at, first, self.input(at, 2)),
            Opcode::AS_SLICE => {
                let tile = self.contents(first);
                let has_gaps = tile.rows > 1 && tile.stride != tile.length;
                self.exclusive_demand(first) + if has_gaps { self.copy_demand(first) } else { 0 }
            }
            Opcode::HALVES | Opcode::SPLIT | Opcode::AS_TILE | Opcode::FREEZE | Opcode::THAW => {
                self.exclusive_demand(first)
            }
            _ => 0,
        }
    }

    fn copy_demand(&self, boxed: Term) -> u64 {
        debug_assert!(boxed.tag() == Tag::VIEW);
        let view = self.contents(boxed);
        block_bytes(view.cells(), view.cell)
    }

    /// What `exclusive` asks for. A view that is shared now may be alone by then, but never the other way round.
    pub fn exclusive_demand(&self, boxed: Term) -> u64 {
        if self.is_unique(boxed) { 0 } else { self.copy_demand(boxed) }
    }

    fn join_demand(&self, at: Cursor, left: Term, right: Term) -> u64 {
        let copies = self.exclusive_demand(left) + self.exclusive_demand(right);
        let lower = self.contents(left);
        let upper = self.contents(right);
        let axis = self.axis_argument(at, 5);
        if copies == 0 && lower.touches(axis, upper) {
            return 0;
        }
        let cells = lower.cells() + upper.cells();
        copies
            + if cells > MOST_CELLS { 0 } else { bytes_for(cells + 2 * lower.room_for_join(axis, upper), lower.cell) }
    }
}
