//! Free objects that their workers have given up.
//!
//! An object goes to the free list of whoever frees it. If a thief builds a value and its victim consumes it, round
//! after round, one list would grow for ever while the other worker claimed new memory.

use std::ops::Range;

use parking_lot::{Mutex, MutexGuard};

use bend_machine::heap::{MOST_SMALL, SMALL_CLASSES, class_words, size_class};
use bend_machine::state::Machine;
use bend_machine::term::Addr;

/// The most objects that a worker adopts at once, so that the rest stay for the others.
const BATCH: usize = 512;

pub struct Surplus(Mutex<Chains>);

/// For each size class, chains of free objects.
pub struct Chains([Vec<Addr>; SMALL_CLASSES]);

impl Chains {
    /// Visits the addresses that each object covers.
    pub fn visit(&self, machine: &Machine, mut visit: impl FnMut(Range<u64>)) {
        for words in (1..=MOST_SMALL).filter(|&words| class_words(words) == words) {
            for mut object in self.0[size_class(words) as usize].iter().copied() {
                while object != Addr::NULL {
                    visit(object.0..object.0 + 8 * words);
                    object = Addr(machine.load(object));
                }
            }
        }
    }

    /// Keeps the objects whose addresses pass the test.
    pub fn retain(&mut self, machine: &mut Machine, is_kept: impl Fn(u64) -> bool) {
        for chains in &mut self.0 {
            let mut kept = Addr::NULL;
            for mut object in chains.drain(..) {
                while object != Addr::NULL {
                    let next = Addr(machine.load(object));
                    if is_kept(object.0) {
                        machine.store(object, std::mem::replace(&mut kept, object).0);
                    }
                    object = next;
                }
            }
            chains.extend(Some(kept).filter(|&first| first != Addr::NULL));
        }
    }
}

impl Surplus {
    pub fn new() -> Surplus {
        Surplus(Mutex::new(Chains([const { Vec::new() }; SMALL_CLASSES])))
    }

    pub fn clear(&self) {
        self.lock().0.fill(Vec::new());
    }

    pub fn lock(&self) -> MutexGuard<'_, Chains> {
        self.0.lock()
    }

    /// Takes all of a machine's free lists.
    pub fn give(&self, machine: &mut Machine) {
        for (chains, list) in self.lock().0.iter_mut().zip(&mut machine.free_lists) {
            chains.extend(Some(std::mem::replace(list, Addr::NULL)).filter(|&first| first != Addr::NULL));
        }
    }

    /// A chain of one class, or null.
    pub fn adopt(&self, machine: &mut Machine, class: u32) -> Addr {
        let chains = &mut self.lock().0[class as usize];
        let Some(first) = chains.pop() else { return Addr::NULL };
        let next = |object: &Addr| Some(Addr(machine.load(*object))).filter(|&next| next != Addr::NULL);
        if let Some(last) = std::iter::successors(Some(first), next).nth(BATCH - 1) {
            chains.extend(next(&last));
            machine.store(last, Addr::NULL.0);
        }
        first
    }
}
