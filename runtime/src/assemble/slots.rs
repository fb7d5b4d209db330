//! Which slots of a frame are in use. Several wires may hold one slot, since a DUP copies no bits.

use std::collections::BTreeSet;

use super::{Input, Slot};

pub struct Slots {
    holders: Vec<u32>,
    free: BTreeSet<Slot>,
    /// The slots before this are given only to those who ask for them.
    first_common: Slot,
    /// Every change to `holders`, so that each arm of a switch can start from the same state.
    log: Vec<(Slot, i32)>,
}

impl Slots {
    /// A loop keeps its parameters' slots for their next values.
    pub fn new(params: usize, is_loop: bool) -> Slots {
        let first_common = Slot(if is_loop { params as u32 } else { 0 });
        Slots { holders: vec![1; params], free: BTreeSet::new(), first_common, log: Vec::new() }
    }

    /// The most that have been in use at once.
    pub fn count(&self) -> usize {
        self.holders.len()
    }

    pub fn take(&mut self, wanted: Option<Slot>) -> Slot {
        let wanted = wanted.filter(|slot| self.free.contains(slot));
        let slot = wanted.or_else(|| self.free.range(self.first_common..).next().copied()).unwrap_or_else(|| {
            self.holders.push(0);
            Slot(self.holders.len() as u32 - 1)
        });
        self.hold(Input::Slot(slot));
        slot
    }

    pub fn hold(&mut self, input: Input) {
        self.record(input, 1);
    }

    pub fn vacate(&mut self, input: Input) {
        self.record(input, -1);
    }

    pub fn mark(&self) -> usize {
        self.log.len()
    }

    pub fn rewind(&mut self, mark: usize) {
        for (slot, change) in self.log.split_off(mark).into_iter().rev() {
            self.change(slot, -change);
        }
    }

    fn record(&mut self, input: Input, change: i32) {
        if let Input::Slot(slot) = input {
            self.log.push((slot, change));
            self.change(slot, change);
        }
    }

    fn change(&mut self, slot: Slot, change: i32) {
        let holders = &mut self.holders[slot.0 as usize];
        *holders = holders.strict_add_signed(change);
        if *holders == 0 {
            self.free.insert(slot);
        } else {
            self.free.remove(&slot);
        }
    }
}
