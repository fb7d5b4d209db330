//! The host's copy of the words at the start of a device's heap.

use std::mem::offset_of;
use std::ops::{Index, IndexMut};

use crate::driver::{Buffer, Error};
use bend_machine::grid::Control;
use bend_machine::heap::SMALL_CLASSES;
use bend_machine::state::Counts;

/// What comes after these is the device's alone.
const WORDS: usize = offset_of!(Control, reserved) / 8;

/// Where the first object may lie.
pub const HEAP_START: u64 = size_of::<Control>().next_multiple_of(256) as u64;

/// The index of a field of `Control`.
macro_rules! word {
    ($($field:ident).+) => { std::mem::offset_of!(bend_machine::grid::Control, $($field).+) / 8 };
}
pub(super) use word;

pub struct Mirror([u64; WORDS]);

impl Index<usize> for Mirror {
    type Output = u64;

    fn index(&self, word: usize) -> &u64 {
        &self.0[word]
    }
}

impl IndexMut<usize> for Mirror {
    fn index_mut(&mut self, word: usize) -> &mut u64 {
        &mut self.0[word]
    }
}

impl Mirror {
    pub fn new() -> Mirror {
        let mut mirror = Mirror([0; WORDS]);
        mirror[word!(top)] = HEAP_START;
        mirror
    }

    /// Readies the device for a launch.
    pub fn send(&mut self, heap: &Buffer) -> Result<(), Error> {
        self.0[word!(wanted)..].fill(0);
        heap.write(0, &self.0)
    }

    pub fn receive(&mut self, heap: &Buffer) -> Result<(), Error> {
        heap.read(0, &mut self.0)
    }

    pub fn requests(&mut self) -> &mut [u64] {
        &mut self.0[word!(requests)..][..SMALL_CLASSES]
    }

    pub fn counts(&self) -> Counts {
        Counts {
            interactions: self[word!(counts.interactions)],
            steals: self[word!(counts.steals)],
            cells_copied: self[word!(counts.cells_copied)],
            allocations: self[word!(counts.allocations)],
            frees: self[word!(counts.frees)],
            count_updates: self[word!(counts.count_updates)],
        }
    }
}
