//! Free objects that their workers have given up.
//!
//! An object goes to the free list of whoever frees it. If a thief builds a value and its victim consumes it, round
//! after round, one list would grow for ever while the other worker claimed new memory.

use parking_lot::Mutex;

use bend_machine::heap::SMALL_CLASSES;
use bend_machine::state::Machine;
use bend_machine::term::Addr;

/// The most objects that a worker adopts at once, so that the rest stay for the others.
const BATCH: usize = 512;

/// For each size class, chains of free objects.
pub struct Surplus(Mutex<[Vec<Addr>; SMALL_CLASSES]>);

impl Surplus {
    pub fn new() -> Surplus {
        Surplus(Mutex::new([const { Vec::new() }; SMALL_CLASSES]))
    }

    /// Takes all of a machine's free lists.
    pub fn give(&self, machine: &mut Machine) {
        for (chains, list) in self.0.lock().iter_mut().zip(&mut machine.free_lists) {
            chains.extend(Some(std::mem::replace(list, Addr::NULL)).filter(|&first| first != Addr::NULL));
        }
    }

    /// A chain of one class, or null.
    pub fn adopt(&self, machine: &mut Machine, class: u32) -> Addr {
        let chains = &mut self.0.lock()[class as usize];
        let Some(first) = chains.pop() else { return Addr::NULL };
        let next = |object: &Addr| Some(Addr(machine.load(*object))).filter(|&next| next != Addr::NULL);
        if let Some(last) = std::iter::successors(Some(first), next).nth(BATCH - 1) {
            chains.extend(next(&last));
            machine.store(last, Addr::NULL.0);
        }
        first
    }
}
