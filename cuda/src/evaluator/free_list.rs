//! The free objects that the device has lent to the host, for the objects that it makes between launches.
//!
//! Each one that the host uses, or lacks, is requested again. So the lists grow to what one round of effects needs, and
//! a loop of effects then takes no new memory.

use bend_machine::heap::SMALL_CLASSES;
use bend_machine::term::Addr;

pub struct FreeLists {
    free: [Vec<Addr>; SMALL_CLASSES],
    /// For each size class, how many have been used since the last delivery, and the most that ever were.
    used: [u64; SMALL_CLASSES],
    peak: [u64; SMALL_CLASSES],
}

impl FreeLists {
    pub fn new() -> FreeLists {
        FreeLists { free: [const { Vec::new() }; SMALL_CLASSES], used: [0; SMALL_CLASSES], peak: [0; SMALL_CLASSES] }
    }

    pub fn take(&mut self, class: usize) -> Option<Addr> {
        self.used[class] += 1;
        self.peak[class] = self.peak[class].max(self.used[class]);
        self.free[class].pop()
    }

    /// For each size class, how many more to ask for.
    pub fn requests(&self) -> [u64; SMALL_CLASSES] {
        std::array::from_fn(|class| self.peak[class].saturating_sub(self.free[class].len() as u64))
    }

    /// Takes in addresses, of which `counts` says how many there are of each class.
    pub fn receive(&mut self, counts: &[u64], addresses: &[u64]) {
        let mut addresses = addresses.iter().copied().map(Addr);
        self.free
            .iter_mut()
            .zip(counts)
            .for_each(|(free, &count)| free.extend(addresses.by_ref().take(count as usize)));
        self.used.fill(0);
    }
}
