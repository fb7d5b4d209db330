//! The host's copy of the words at the start of a device's heap.

use std::mem::offset_of;

use super::driver::{Buffer, Error};
use crate::machine::grid::Control;
use crate::machine::state::Counts;

/// The free lists of large objects, which come last, are the device's alone.
const WORDS: usize = offset_of!(Control, large) / 8;

/// Where the first object may lie.
pub const HEAP_START: u64 = size_of::<Control>().next_multiple_of(64) as u64;

/// Indexes the copy by a field of `Control`.
macro_rules! word {
    ($($field:ident).+) => { offset_of!(Control, $($field).+) / 8 };
}

pub struct Mirror([u64; WORDS]);

impl Mirror {
    pub fn new(limit: u64) -> Mirror {
        let mut words = [0; WORDS];
        (words[word!(top)], words[word!(limit)]) = (HEAP_START, limit);
        Mirror(words)
    }

    pub fn top(&self) -> u64 {
        self.0[word!(top)]
    }

    /// Readies the device for a launch, with a new top.
    pub fn send(&mut self, heap: &Buffer, top: u64) -> Result<(), Error> {
        self.0[word!(top)] = top;
        self.0[word!(arrivals)..=word!(finished)].fill(0);
        heap.write(0, &self.0)
    }

    pub fn receive(&mut self, heap: &Buffer) -> Result<(), Error> {
        heap.read(0, &mut self.0)
    }

    pub fn is_finished(&self) -> bool {
        self.0[word!(finished)] != 0
    }

    /// The code of the cause, and its details.
    pub fn failure(&self) -> (u64, [u64; 2]) {
        (self.0[word!(cause)], [self.0[word!(details)], self.0[word!(details) + 1]])
    }

    pub fn site(&self) -> u64 {
        self.0[word!(site)]
    }

    pub fn block_barriers(&self) -> u64 {
        self.0[word!(block_barriers)]
    }

    pub fn counts(&self) -> Counts {
        Counts {
            interactions: self.0[word!(counts.interactions)],
            steals: self.0[word!(counts.steals)],
            cells_copied: self.0[word!(counts.cells_copied)],
            live: self.0[word!(counts.live)],
        }
    }
}
