//! Joins of a long run of cells and a short one, which take amortised time in the short one alone.
//!
//! Such a join moves both to a block with room to spare at each end. The block records the range of addresses that views
//! have ever covered. Only the owner of its first or last cell can extend that, so what a join copies never depends on
//! timing. Other views may read an end meanwhile, and either value tells them that it is not theirs.

use super::geometry::View;
use super::heap::MOST_SMALL;
use super::mirror::SIZE_BITS;
use super::state::Machine;
use super::term::{Tag, Term};
use super::view::{HAS_ROOM, LARGE_HEAD};

/// Words of the head of such a block.
const START: u32 = 2;
const END: u32 = 3;

impl View {
    /// The cells to leave free at each end of a block for this view and the next.
    #[inline]
    pub fn room_for_join(self, axis: u32, next: View) -> u64 {
        let longer = self.cells().max(next.cells());
        let is_lopsided = self.cells().min(next.cells()) <= longer / 4;
        let is_large = self.bytes_of(longer) > 8 * MOST_SMALL;
        if is_lopsided && is_large && axis == 0 {
            // A multiple of 64 keeps the first cell on a cache line.
            (longer / 4).div_ceil(64) * 64
        } else {
            0
        }
    }
}

impl Machine {
    /// A view of this shape on a new block, with `room` cells to spare at each end.
    pub fn new_block_with_room(&mut self, shape: View, room: u64) -> View {
        let words = u64::from(LARGE_HEAD) + shape.bytes_of(shape.cells() + 2 * room).div_ceil(8);
        let block = self.allocate(words);
        let first = block.word(LARGE_HEAD).byte(shape.bytes_of(room));
        self.store(block, shape.cells());
        self.store(block.word(1), words);
        self.store(block.word(START), first.0);
        self.store(block.word(END), first.0 + shape.bytes_of(shape.cells()));
        View { owner: Term::pack(Tag::BLOCK, HAS_ROOM, block.0), first, ..shape.dense() }
    }

    /// A view grows along its first axis, if it has no gaps. A block that a device has a copy of stays as it is.
    fn may_grow(&self, view: View) -> bool {
        view.owner.label() == HAS_ROOM
            && view.is_like(view.dense(), 0)
            && self.load(view.owner.addr().word(1)) <= SIZE_BITS
    }

    /// Takes the room for so many cells after an exclusive view, if it is there.
    pub fn grows_at_end(&mut self, view: View, cells: u64) -> bool {
        let block = view.owner.addr();
        let end = view.first.0 + view.bytes_of(view.cells());
        if !self.may_grow(view) || self.load_acquire(block.word(END)) != end {
            return false;
        }
        if end + view.bytes_of(cells) > block.0 + 8 * self.load(block.word(1)) {
            return false;
        }
        self.add_relaxed(block.word(END), view.bytes_of(cells));
        self.add_relaxed(block, cells);
        true
    }

    /// The same, before it.
    pub fn grows_at_start(&mut self, view: View, cells: u64) -> bool {
        let block = view.owner.addr();
        if !self.may_grow(view) || self.load_acquire(block.word(START)) != view.first.0 {
            return false;
        }
        if view.first.0 - block.word(LARGE_HEAD).0 < view.bytes_of(cells) {
            return false;
        }
        self.subtract(block.word(START), view.bytes_of(cells));
        self.add_relaxed(block, cells);
        true
    }
}
