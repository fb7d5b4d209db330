//! The chunks from which small objects are carved, and how their memory comes to serve other sizes.
//!
//! A freed object waits in a list for another of its size. So before the heap grows past its largest size so far, a
//! *sweep* finds the free objects that lie side by side. A long run of them is carved afresh, and a whole chunk goes back.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use super::memory::Memory;
use super::surplus::Surplus;
use bend_machine::heap::MOST_SMALL;
use bend_machine::state::Machine;
use bend_machine::term::Addr;

/// Few enough chunks that claiming them costs nothing, and little waste in a worker that makes few nodes.
pub const CHUNK_BYTES: u64 = 64 << 10;
const CHUNK_WORDS: usize = CHUNK_BYTES as usize / 8;
/// Any small object fits in a run of this size, twice.
const LEAST_RUN: u64 = 16 * MOST_SMALL;
const FIRST_SWEEP: u64 = 4 << 20;

/// Addresses.
type Run = Range<u64>;

pub struct Chunks {
    free: Mutex<Free>,
    /// The size of the heap past which it is swept. Each raises it to an eighth more than is needed, which pays for the next.
    due: AtomicU64,
}

#[derive(Default)]
struct Free {
    /// Of every chunk.
    starts: Vec<u64>,
    runs: Vec<Run>,
    /// What was left of a run or a chunk when an object did not fit.
    ends: Vec<Run>,
}

impl Chunks {
    pub fn new() -> Chunks {
        Chunks { free: Mutex::default(), due: FIRST_SWEEP.into() }
    }

    /// Fresh memory for a machine, in place of what it has left. Nothing, if the limit has been reached.
    pub fn next(&self, memory: &Memory, surplus: &Surplus, machine: &mut Machine) -> Option<Run> {
        let end = std::mem::replace(&mut machine.fresh, machine.fresh_end).0..machine.fresh_end.0;
        self.free.lock().ends.extend(Some(end).filter(|end| !end.is_empty()));
        let run = || self.free.lock().runs.pop();
        run().or_else(|| self.make_room(memory, surplus, machine, CHUNK_BYTES).then(run)?).or_else(|| {
            let start = memory.claim(CHUNK_BYTES as usize, false)?.0;
            self.free.lock().starts.push(start);
            Some(start..start + CHUNK_BYTES)
        })
    }

    /// Sweeps, and says so, if the heap is about to outgrow its size.
    pub fn make_room(&self, memory: &Memory, surplus: &Surplus, machine: &mut Machine, bytes: u64) -> bool {
        let is_due = || memory.used() + bytes > self.due.load(Relaxed).min(memory.limit());
        if !is_due() {
            return false;
        }
        let mut free = self.free.lock();
        if is_due() {
            free.sweep(memory, surplus, machine);
            self.due.fetch_max((memory.used() + bytes) / 8 * 9, Relaxed);
        }
        true
    }

    /// To go with [`Memory::clear`].
    pub fn clear(&self) {
        *self.free.lock() = Free::default();
        self.due.store(FIRST_SWEEP, Relaxed);
    }
}

impl Free {
    /// Other workers keep their own lists, but give them up once they have grown.
    fn sweep(&mut self, memory: &Memory, surplus: &Surplus, machine: &mut Machine) {
        surplus.give(machine);
        let mut objects = surplus.lock();
        self.starts.sort_unstable();
        let mut marks = Marks { starts: &self.starts, words: vec![None; self.starts.len()], last: 0 };
        self.runs.drain(..).for_each(|run| marks.set(run));
        objects.visit(machine, |object| marks.set(object));
        // Nearly every chunk has an end, which is of no use alone. A heap that only grows is then swept at no cost.
        if marks.words.iter().any(Option::is_some) {
            self.ends.iter().for_each(|end| marks.extend(end.clone()));
        }

        let runs = marks.long_runs();
        let is_outside =
            |addr: u64| runs.get(runs.partition_point(|run| run.end <= addr)).is_none_or(|run| addr < run.start);
        if !runs.is_empty() {
            objects.retain(machine, is_outside);
            self.ends.retain(|end| is_outside(end.start));
        }
        let (whole, parts): (Vec<_>, _) = runs.into_iter().partition(|run| run.end - run.start == CHUNK_BYTES);
        self.starts.retain(|start| whole.binary_search_by_key(start, |run| run.start).is_err());
        whole.into_iter().for_each(|run| memory.give_back(Addr(run.start)));
        self.runs = parts;
    }
}

/// A bit for each free word, in the chunks that have any.
struct Marks<'a> {
    starts: &'a [u64],
    words: Vec<Option<Box<[u64; CHUNK_WORDS / 64]>>>,
    /// The chunk of the last run, in which the next probably lies too.
    last: usize,
}

impl Marks<'_> {
    fn seek(&mut self, addr: u64) {
        if addr.wrapping_sub(self.starts[self.last]) >= CHUNK_BYTES {
            self.last = self.starts.partition_point(|&start| start <= addr) - 1;
        }
    }

    /// Marks a run only if its chunk has others.
    fn extend(&mut self, run: Run) {
        self.seek(run.start);
        if self.words[self.last].is_some() {
            self.set(run);
        }
    }

    fn set(&mut self, run: Run) {
        self.seek(run.start);
        let bits = self.words[self.last].get_or_insert_with(|| Box::new([0; _]));
        let [mut word, end] = [run.start, run.end].map(|addr| (addr - self.starts[self.last]) / 8);
        while word < end {
            let count = (end - word).min(64 - word % 64);
            bits[word as usize / 64] |= u64::MAX >> (64 - count) << (word % 64);
            word += count;
        }
    }

    /// In order. None goes from one chunk into the next.
    fn long_runs(&self) -> Vec<Run> {
        let mut runs = Vec::new();
        for (&start, bits) in
            self.starts.iter().zip(&self.words).filter_map(|(start, bits)| Some((start, bits.as_ref()?)))
        {
            // A run that is long enough spans groups of 64 words, so only the ends of a group can belong to one.
            let mut first = 0;
            for (group, &bits) in (0..).zip(bits.iter().chain(&[0])).filter(|&(_, &bits)| bits != u64::MAX) {
                let end = 64 * group + u64::from(bits.trailing_ones());
                runs.extend(Some(start + 8 * first..start + 8 * end).filter(|run| run.end - run.start >= LEAST_RUN));
                first = 64 * (group + 1) - u64::from(bits.leading_ones());
            }
        }
        runs
    }
}
