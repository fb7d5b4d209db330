//! Allocation: a private free list for each small size, over chunks and large blocks that the platform supplies.

use super::state::Machine;
use super::term::Addr;

/// Sizes up to this many words have a class each.
pub const MOST_EXACT: u64 = 16;
/// Anything larger goes straight to the platform.
pub const MOST_SMALL: u64 = 256;
/// One more than the class of `MOST_SMALL`.
pub const SMALL_CLASSES: usize = 33;

/// Above `MOST_EXACT` there are four classes to each doubling, which wastes at most a fifth.
#[inline]
pub fn size_class(words: u64) -> u32 {
    if words <= MOST_EXACT {
        return words as u32;
    }
    let shift = 61 - (words - 1).leading_zeros();
    5 + 4 * shift + ((words - 1) >> shift) as u32
}

/// The largest size that has the same class as `words`.
#[inline]
pub fn class_words(words: u64) -> u64 {
    if words <= MOST_EXACT {
        return words;
    }
    let shift = 61 - (words - 1).leading_zeros();
    (((words - 1) >> shift) + 1) << shift
}

impl Machine {
    /// Uninitialised words, at least one.
    #[inline]
    pub fn allocate(&mut self, words: u64) -> Addr {
        if words > MOST_SMALL {
            self.counts.allocations += 1;
            return self.claim(words, false);
        }
        self.allocate_small(words)
    }

    /// At most `MOST_SMALL` of them. A device's `claim` may call this, and must not recurse.
    #[inline]
    pub fn allocate_small(&mut self, words: u64) -> Addr {
        self.counts.allocations += 1;
        let list = size_class(words) as usize;
        let addr = self.free_lists[list];
        if addr == Addr::NULL {
            return self.carve(class_words(words));
        }
        self.free_lists[list] = Addr(self.load(addr));
        addr
    }

    /// Large zeroed memory is often free, because the system has not yet backed it with pages.
    pub fn allocate_zeroed(&mut self, words: u64) -> Addr {
        if words > MOST_SMALL {
            self.counts.allocations += 1;
            return self.claim(words, true);
        }
        let addr = self.allocate(words);
        for index in 0..words as u32 {
            self.store(addr.word(index), 0);
        }
        addr
    }

    /// `words` is what was asked for. Any thread may free what any other allocated.
    #[inline]
    pub fn deallocate(&mut self, addr: Addr, words: u64) {
        self.counts.frees += 1;
        if words > MOST_SMALL {
            self.give_back(addr, words);
            return;
        }
        let list = size_class(words) as usize;
        self.store(addr, self.free_lists[list].0);
        self.free_lists[list] = addr;
    }

    #[inline(never)]
    fn carve(&mut self, words: u64) -> Addr {
        if self.fresh.0 + words * 8 > self.fresh_end.0 {
            let class = size_class(words);
            let adopted = self.adopt(class);
            if adopted != Addr::NULL {
                self.free_lists[class as usize] = Addr(self.load(adopted));
                return adopted;
            }
            self.new_chunk();
        }
        let addr = self.fresh;
        self.fresh = addr.byte(words * 8);
        addr
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_class_is_one_size_that_holds_its_members() {
        assert_eq!(size_class(MOST_SMALL) as usize + 1, SMALL_CLASSES);
        for words in 1..5000 {
            let size = class_words(words);
            assert!(words <= size && size * 4 <= words * 5);
            assert_eq!(size_class(size), size_class(words));
            assert_eq!(size_class(size + 1), size_class(words) + 1);
        }
    }
}
