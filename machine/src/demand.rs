//! The memory that an agent is about to ask for, where that depends on its inputs.
//!
//! A device's heap grows only between launches, and a rule cannot be unwound. So a thread looks before it fires.

use super::cell::cell_size;
use super::code::{Cursor, Opcode};
use super::fire_view::axis_in_detail;
use super::geometry::View;
use super::heap::class_words;
use super::state::Machine;
use super::term::{Tag, Term};
use super::view::{MOST_CELLS, WAITING};

/// At most the size of a block of these cells. One that is too long is a fail-stop, and needs no room.
fn block_bytes(cells: u64, cell: u32) -> u64 {
    if cells > MOST_CELLS { 0 } else { 8 * class_words(8 + (cells * u64::from(cell_size(cell))).div_ceil(8)) }
}

impl Machine {
    /// At least the bytes of the blocks, or of the text, that the agent at the cursor will make. Only reads.
    #[inline]
    pub fn demand(&self, opcode: Opcode, at: Cursor) -> u64 {
        if opcode == Opcode::TEXT {
            // Three words a character, and what is lost at the ends of chunks.
            return 32 * u64::from(self.argument(at, 1));
        }
        if opcode.0 >= Opcode::GET.0 { 0 } else { self.block_demand(opcode, at.advanced(1), self.argument(at, 1)) }
    }

    #[inline(never)]
    fn block_demand(&self, opcode: Opcode, at: Cursor, detail: u32) -> u64 {
        let first = self.input(at, 1);
        match opcode {
            Opcode::NEW => block_bytes(1u64 << first.payload().min(32), self.cell_for(self.input(at, 2))),
            Opcode::NEW_TENSOR => {
                block_bytes(self.shape_input(at, 1, detail).cells(), self.cell_for(self.input(at, detail + 1)))
            }
            Opcode::CLONE => self.copy_demand(first),
            Opcode::JOIN => self.join_demand(axis_in_detail(detail).number(), first, self.input(at, 2)),
            Opcode::RESHAPE | Opcode::RESHAPE_FROZEN => {
                let own = if opcode == Opcode::RESHAPE { self.exclusive_demand(first) } else { 0 };
                own + self.reshape_demand(first, self.shape_input(at, 2, detail))
            }
            Opcode::PUT_BACK => self.put_back_demand(first, self.input(at, 2)),
            Opcode::THAW => {
                let is_alone =
                    self.is_unique(first) && self.reads_alone(self.root_of(first), self.contents(first).cells());
                if is_alone { 0 } else { self.copy_demand(first) }
            }
            Opcode::HALVES | Opcode::SPLIT | Opcode::TAKE | Opcode::FREEZE => self.exclusive_demand(first),
            _ => 0,
        }
    }

    fn reshape_demand(&self, boxed: Term, shape: View) -> u64 {
        let view = self.contents(boxed);
        if view.cells() == shape.cells() && view.regrouped(shape).rank == 0 { self.copy_demand(boxed) } else { 0 }
    }

    /// A view of the part's own cells in another order is copied twice.
    fn put_back_demand(&self, waiting: Term, boxed: Term) -> u64 {
        let part = self.contents(boxed);
        let held = self.contents(waiting);
        let is_turned = part.owner.addr() == held.owner.addr()
            && held.owner.label() == WAITING
            && !part.is_like(self.taken_part(held), 0);
        self.exclusive_demand(boxed) + if is_turned { self.copy_demand(boxed) } else { 0 }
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

    fn join_demand(&self, axis: u32, left: Term, right: Term) -> u64 {
        let copies = self.exclusive_demand(left) + self.exclusive_demand(right);
        let lower = self.contents(left);
        let upper = self.contents(right);
        if copies == 0 && lower.touches(axis, upper) {
            return 0;
        }
        copies + block_bytes(lower.cells() + upper.cells() + 2 * lower.room_for_join(axis, upper), lower.cell)
    }
}
