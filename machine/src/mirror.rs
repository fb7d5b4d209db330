//! Blocks whose cells may lie on a device as well, or only there, while the CPU runs the program and launches kernels.
//!
//! Such a block says so in the top bits of its size, so the host's test before it touches a cell is one load, and
//! freeing it always reaches the platform.

use super::geometry::View;
use super::heap::MOST_SMALL;
use super::state::Machine;
use super::term::Addr;

/// The device must be told when the block is freed.
pub const MIRRORED: u64 = 0x8000_0000_0000_0000;
/// The device must be asked before the host reads a cell.
pub const FETCH_TO_READ: u64 = 0x4000_0000_0000_0000;
/// It must be told before the host writes one.
pub const FETCH_TO_WRITE: u64 = 0x2000_0000_0000_0000;
pub const SIZE_BITS: u64 = 0x1FFF_FFFF_FFFF_FFFF;

impl Machine {
    /// The words that come before a block's cells.
    #[inline]
    pub fn head_of_block(&self, block: Addr) -> u32 {
        if self.load(block.word(1)) & SIZE_BITS > MOST_SMALL + 2 { 8 } else { 2 }
    }

    /// Whether the host may not yet read the cells of a view, or write them.
    #[inline]
    pub fn must_fetch(&self, view: View, writes: bool) -> bool {
        let flag = if writes { FETCH_TO_WRITE } else { FETCH_TO_READ };
        view.cells() != 0 && self.load(self.block_of(view).word(1)) & flag != 0
    }
}
