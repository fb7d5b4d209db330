//! Lets the memory of a device's free objects serve other sizes.
//!
//! A freed object waits in a list for another of its size. So between launches, before a large heap grows, the host finds
//! the free objects that lie side by side, and takes the longest such run out of the lists for threads to carve afresh.

use std::iter::successors;
use std::mem::offset_of;
use std::ops::Range;

use bend_machine::grid::{ALL_CLASSES, ThreadSlot};
use bend_machine::heap::{SMALL_CLASSES, class_words};
use bend_machine::term::Addr;

use super::control::word;
use super::heap::DeviceHeap;
use crate::driver::{Buffer, Error};

/// Addresses.
pub type Run = Range<u64>;

/// A list of free objects, of which the first word of each is the next.
struct Chain {
    /// The index of the word that holds the first: in the pool if the chain has been given away, and else in the slots.
    head: usize,
    is_pooled: bool,
    objects: Vec<Run>,
}

/// Every list of free objects, with the buffers that hold their heads.
pub struct Sweep<'a> {
    heap: &'a mut DeviceHeap,
    slots: (&'a Buffer, Vec<u64>),
    pool: (&'a Buffer, Vec<u64>),
    chains: Vec<Chain>,
}

fn height_of(class: usize) -> Addr {
    Addr(8 * (word!(pooled) + class) as u64)
}

fn fetch(buffer: &Buffer) -> Result<(&Buffer, Vec<u64>), Error> {
    let mut words = vec![0; buffer.size() as usize / 8];
    buffer.read(0, &mut words).map(|()| (buffer, words))
}

impl<'a> Sweep<'a> {
    pub fn new(heap: &'a mut DeviceHeap, slots: &'a Buffer, pool: &'a Buffer) -> Result<Sweep<'a>, Error> {
        let mut sweep = Sweep { heap, slots: fetch(slots)?, pool: fetch(pool)?, chains: Vec::new() };
        let sizes: Vec<_> = successors(Some(0), |words| Some(class_words(words + 1))).take(ALL_CLASSES).collect();
        for slot in (0..sweep.slots.1.len()).step_by(size_of::<ThreadSlot>() / 8) {
            let small = slot + offset_of!(ThreadSlot, thread.machine.free_lists) / 8;
            (1..SMALL_CLASSES).try_for_each(|class| sweep.follow(small + class, false, Some(class), &sizes))?;
            sweep.follow(slot + offset_of!(ThreadSlot, thread.large) / 8, false, None, &sizes)?;
        }
        for class in 1..ALL_CLASSES {
            let (first, height) = (class * sweep.threads(), sweep.heap.read(height_of(class))? as usize);
            (first..first + height).try_for_each(|head| sweep.follow(head, true, Some(class), &sizes))?;
        }
        Ok(sweep)
    }

    fn threads(&self) -> usize {
        self.pool.1.len() / ALL_CLASSES
    }

    /// A large object that a thread still holds has its class in its second word.
    fn follow(&mut self, head: usize, is_pooled: bool, class: Option<usize>, sizes: &[u64]) -> Result<(), Error> {
        let (mut addr, mut objects) = (if is_pooled { &self.pool } else { &self.slots }.1[head], Vec::new());
        while addr != 0 {
            let class = class.map_or_else(|| self.heap.read(Addr(addr + 8)).map(|class| class as usize), Ok)?;
            objects.push(addr..addr + 8 * sizes[class]);
            addr = self.heap.read(Addr(addr))?;
        }
        self.chains.extend((!objects.is_empty()).then_some(Chain { head, is_pooled, objects }));
        Ok(())
    }

    /// Gives the longest run of free objects and `unused` memory, if it has so many bytes, and takes it out of both.
    pub fn take_run(mut self, unused: &mut Vec<Run>, least: u64) -> Result<Option<Run>, Error> {
        let mut runs: Vec<_> = self.chains.iter().flat_map(|chain| &chain.objects).chain(&*unused).cloned().collect();
        runs.sort_unstable_by_key(|run| (run.start, run.end));
        runs.dedup_by(|next, run| (next.start == run.end).then(|| run.end = next.end).is_some());
        let longest = runs.into_iter().max_by_key(|run| run.end - run.start);
        let Some(run) = longest.filter(|run| run.end - run.start >= least) else { return Ok(None) };
        unused.retain(|other| !run.contains(&other.start));

        for Chain { head, is_pooled, objects } in std::mem::take(&mut self.chains) {
            let mut next = 0;
            for object in objects.iter().rev().filter(|object| !run.contains(&object.start)) {
                if self.heap.read(Addr(object.start))? != next {
                    self.heap.write(Addr(object.start), next);
                }
                next = object.start;
            }
            if is_pooled { &mut self.pool } else { &mut self.slots }.1[head] = next;
        }
        self.heap.forget(&run);
        self.close_up_pool()?;
        [self.slots, self.pool].iter().try_for_each(|(buffer, words)| buffer.write(0, words))?;
        Ok(Some(run))
    }

    /// The pool holds no empty chain.
    fn close_up_pool(&mut self) -> Result<(), Error> {
        let threads = self.threads();
        for (class, stack) in self.pool.1.chunks_mut(threads).enumerate() {
            let stack = &mut stack[..self.heap.read(height_of(class))? as usize];
            stack.sort_by_key(|&head| head == 0);
            self.heap.write(height_of(class), stack.partition_point(|&head| head != 0) as u64);
        }
        Ok(())
    }
}
