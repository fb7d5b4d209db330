//! Blocks whose cells lie in memory that the heap does not own: a mapped file, or a caller's array.
//!
//! No rule finds a cell from its block, so such a block is a head alone. Its size has a bit that makes freeing it reach
//! the platform, which then lets go of the memory. It is never [mirrored](crate::mirror).

use crate::geometry::View;
use crate::state::Machine;
use crate::term::{Addr, Tag, Term};

/// In place of a block's size.
pub const FOREIGN: u64 = 0x1000_0000_0000_0000;
pub const HEAD_WORDS: u64 = 2;

impl Machine {
    /// An exclusive view of the cells that `place` describes, of which there is at least one. They hold no terms.
    ///
    /// [`Services::release_foreign`](crate::platform::Services::release_foreign) hears when the last of them has been dropped.
    pub fn foreign_block(&mut self, place: View) -> View {
        let block = self.allocate(HEAD_WORDS);
        self.store(block, place.cells());
        self.store(block.word(1), FOREIGN);
        View { owner: Term::at(Tag::BLOCK, block), ..place }
    }

    pub fn is_foreign(&self, block: Addr) -> bool {
        self.load(block.word(1)) == FOREIGN
    }
}
