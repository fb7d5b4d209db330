//! A device as an [`Evaluator`]. The host only launches the kernel, and finds room in the heap between launches.

mod control;
mod free_list;
mod headroom;
mod heap;
mod sweep;

use std::borrow::Cow;

use self::control::{HEAP_START, Mirror, word};
use self::free_list::FreeLists;
use self::heap::{DeviceHeap, PAGE};
use self::sweep::{Run, Sweep};
use crate::driver::{Buffer, Device, Kernel, Pinned, Shape, settings};
use bend_codegen::EvaluatorSource;
use bend_machine::grid::{ALL_CLASSES, BLOCK_SIZE, Buffers, CHUNK_BYTES, LONGEST_MESSAGE, Report, STALLED, ThreadSlot};
use bend_machine::heap::{MOST_SMALL, class_words, size_class};
use bend_machine::state::Cause;
use bend_machine::term::{Addr, Term};
use bend_net::Program;
use bend_runtime::assemble::assemble;
use bend_runtime::host::Evaluator;
use bend_runtime::{Error, Stats};

const SLOT_BYTES: u64 = size_of::<ThreadSlot>() as u64;
const FIRST_HEAP: u64 = 16 << 20;
/// A smaller heap is not worth reading for its free memory.
const LEAST_SWEPT: u64 = 32 << 20;
const FIRST_STAGING: u64 = 64 << 10;
/// What a redex from the host takes on a thread's stack, with room for waste.
const REDEX_BYTES: u64 = 64;
/// Large objects start on a cache line.
const LINE: u64 = 64;

pub struct DeviceEvaluator {
    device: Device,
    kernel: Kernel,
    blocks: u32,
    /// In nanoseconds.
    launch_budget: u64,
    /// These are as [`Buffers`] has them.
    heap: DeviceHeap,
    code: Buffer,
    thread_slots: Buffer,
    pool: Buffer,
    staging: Buffer,
    report: Pinned<{ size_of::<Report>() / 8 + LONGEST_MESSAGE / 2 }>,
    /// What the kernel was last told of them.
    addresses: [u64; size_of::<Buffers>() / 8],

    control: Mirror,
    most_bytes: u64,
    /// The end of the run that a sweep found, while threads take from one.
    reused_end: Option<u64>,
    /// What was left of earlier runs, and of the heap's end.
    unused: Vec<Run>,
    free_lists: FreeLists,
    objects_made: u64,
    redexes: Vec<[u64; 2]>,
    sites: Vec<String>,
}

impl DeviceEvaluator {
    /// The heap may grow to `max_memory`, or to nearly all of the device's free memory.
    pub fn new(device: Device, program: &Program, max_memory: Option<u64>) -> Result<DeviceEvaluator, Error> {
        device.require_cooperation()?;
        let launch_budget = settings::launch_budget()?;
        let source = EvaluatorSource::new(program);
        let program = source.resumable.as_ref().unwrap_or(program);
        let words = assemble(program);
        let kernel = device
            .load(&(settings::chunk_limit()? + &source.text), &[EvaluatorSource::KERNEL])?
            .kernel(EvaluatorSource::KERNEL)?;
        // The rest is for the other buffers, and for the threads' stacks, which the driver maps at the first launch.
        let room = device.free_memory()? / 8 * 7;
        let most_bytes = max_memory.map_or(room, |limit| limit.min(room)).max(HEAP_START).next_multiple_of(PAGE);
        // In a small heap, the threads' chunks must leave room for the program.
        let affordable = most_bytes / (4 * CHUNK_BYTES * u64::from(BLOCK_SIZE));
        let blocks = affordable.clamp(1, kernel.resident_blocks(BLOCK_SIZE)?.into()).min(settings::block_limit()?);
        let threads = blocks * u64::from(BLOCK_SIZE);

        let (code, thread_slots) = (device.allocate(4 * words.len() as u64)?, device.allocate(threads * SLOT_BYTES)?);
        code.write(0, &words)?;
        thread_slots.zero(0, thread_slots.size())?;
        let mut control = Mirror::new();
        control[word!(step_bytes)] = headroom::step_bytes(program, &source.is_fused, &words);
        control[word!(job_bytes)] = if source.has_jobs { threads * CHUNK_BYTES } else { 0 };
        Ok(DeviceEvaluator {
            kernel,
            blocks: blocks as u32,
            launch_budget,
            heap: DeviceHeap::new(&device, FIRST_HEAP.min(most_bytes))?,
            code,
            thread_slots,
            pool: device.allocate(threads * 8 * ALL_CLASSES as u64)?,
            staging: device.allocate(FIRST_STAGING)?,
            report: device.allocate_pinned()?,
            addresses: Default::default(),
            control,
            most_bytes,
            reused_end: None,
            unused: Vec::new(),
            free_lists: FreeLists::new(),
            objects_made: 0,
            redexes: Vec::new(),
            sites: program.sites(),
            device,
        })
    }

    /// Gives the next phase its headroom, and what threads were refused in the last one: see `memory.cuh`.
    fn make_room(&mut self, redexes: u64) -> Result<(), Error> {
        let headroom = self.control[word!(busy)] * self.control[word!(step_bytes)] + self.control[word!(job_bytes)];
        let wanted = std::mem::take(&mut self.control[word!(wanted)]);
        let needed = wanted + redexes * REDEX_BYTES + headroom;
        let is_short = wanted > 0 || self.control[word!(top)] + needed > self.limit();
        let has_room = !is_short || self.reuse(needed)? || self.grow(needed)?;
        self.control[word!(limit)] = self.limit();
        if !has_room || self.limit() == self.most_bytes && self.most_bytes < LEAST_SWEPT {
            (self.control[word!(step_bytes)], self.control[word!(job_bytes)]) = (0, 0);
        }
        Ok(())
    }

    /// The end of the memory that threads take from.
    fn limit(&self) -> u64 {
        self.reused_end.unwrap_or(self.heap.buffer().size())
    }

    /// Has threads take from a run of free memory, if there is one with so many bytes.
    fn reuse(&mut self, bytes: u64) -> Result<bool, Error> {
        let (rest, size) = (self.control[word!(top)]..self.limit(), self.heap.buffer().size());
        if size < LEAST_SWEPT || rest.start > rest.end || self.control[word!(step_bytes)] == 0 {
            return Ok(false);
        }
        // A shorter run would not pay for the next sweep.
        let bytes = bytes + self.heap.read(Addr(8 * word!(reserved) as u64))?;
        let least = (bytes + bytes / 4 + 2 * LINE).max(size / if size < self.most_bytes { 8 } else { 64 });
        let mut unused = [&self.unused[..], &[rest]].concat();
        let sweep = Sweep::new(&mut self.heap, &self.thread_slots, &self.pool)?;
        let Some(run) = sweep.take_run(&mut unused, least)? else { return Ok(false) };
        let (start, end) = (run.start.next_multiple_of(LINE), run.end / LINE * LINE);
        unused.extend([run.start..start, end..run.end]);
        (self.control[word!(top)], self.reused_end) = (start, Some(end));
        self.unused = unused;
        Ok(true)
    }

    /// Goes back to taking memory from above all that has been used.
    fn end_reuse(&mut self) {
        if let Some(end) = self.reused_end.take() {
            self.unused.push(std::mem::replace(&mut self.control[word!(top)], self.heap.buffer().size())..end);
        }
    }

    /// Makes room for so many more bytes, or as many as it can, unless the heap is as large as it may be.
    fn grow(&mut self, bytes: u64) -> Result<bool, Error> {
        let size = self.heap.buffer().size();
        if size < self.most_bytes {
            self.end_reuse();
            let (top, needed) = (self.control[word!(top)], self.control[word!(top)] + bytes);
            let larger = (needed + needed / 4).max(2 * size).next_multiple_of(PAGE).min(self.most_bytes);
            self.heap.resize(&self.device, larger, top)?;
        }
        Ok(size < self.most_bytes)
    }

    /// Sends the host's stores, its redexes and its requests, and gives the number of stores.
    fn post(&mut self, redexes: &[[u64; 2]]) -> Result<u64, Error> {
        let mut staging = self.heap.take_stores();
        let (stores, requests) = (staging.len() as u64, self.free_lists.requests());
        staging.extend(redexes);
        let bytes = (size_of_val(&staging[..]) as u64).max(8 * requests.iter().sum::<u64>());
        if bytes > self.staging.size() {
            self.staging = self.device.allocate(bytes.next_power_of_two())?;
        }
        self.staging.write(0, staging.as_flattened())?;
        self.control.requests().copy_from_slice(&requests);
        self.control.send(self.heap.buffer())?;

        let [heap, code, thread_slots, pool, staging] =
            [self.heap.buffer(), &self.code, &self.thread_slots, &self.pool, &self.staging].map(Buffer::address);
        let addresses = [heap, code, thread_slots, pool, staging, self.report.address()];
        if std::mem::replace(&mut self.addresses, addresses) != addresses {
            self.kernel.set_constant(c"buffers", &addresses)?;
        }
        Ok(stores)
    }

    fn launch(&mut self, redexes: &[[u64; 2]]) -> Result<(), Error> {
        self.control[word!(top)] = self.control[word!(top)].next_multiple_of(LINE);
        self.control[word!(busy)] = self.control[word!(busy)].max(1);
        self.make_room(redexes.len() as u64)?;
        let arguments = [self.post(redexes)?, redexes.len() as u64, self.launch_budget];
        // SAFETY: these are the parameters of `reduce` in `evaluator.cu`, and every pointer it has is the device's.
        let outcome = unsafe { self.kernel.run_cooperatively(Shape::linear(self.blocks, BLOCK_SIZE), &arguments) };
        self.fail_stop().map_or(outcome.map_err(Error::from), Err)?;
        Ok(self.control.receive(self.heap.buffer())?)
    }

    /// Takes a large object from the pool, as a thread would. The new height goes with the next launch.
    fn adopt_large(&mut self, class: usize) -> Result<Option<Addr>, Error> {
        let pooled = Addr(8 * (word!(pooled) + class) as u64);
        let Some(height) = self.heap.read(pooled)?.checked_sub(1) else { return Ok(None) };
        let mut slot = [0];
        self.pool.read(8 * (class as u64 * u64::from(self.blocks * BLOCK_SIZE) + height), &mut slot)?;
        self.heap.write(pooled, height);
        Ok(Some(Addr(slot[0])))
    }

    fn fail_stop(&self) -> Option<Error> {
        let [cause, first, second, site] = self.report.read();
        if cause == Cause::Stated as u64 && first == 0 {
            let words: [u64; 4 + LONGEST_MESSAGE / 2] = self.report.read();
            let codes = words[4..].iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).take(second as usize);
            let mut text: String =
                codes.map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)).collect();
            text += if second as usize == LONGEST_MESSAGE { "..." } else { "" };
            return Some(Error::stated(&text).at(&self.sites, site));
        }
        if cause == STALLED {
            return Some(Error::platform("the device has stalled: a block waited at a barrier for minutes"));
        }
        Error::from_code(cause, [first, second], &self.sites, site)
    }
}

impl Evaluator for DeviceEvaluator {
    fn read(&mut self, addr: Addr) -> Result<u64, Error> {
        Ok(self.heap.read(addr)?)
    }

    fn write(&mut self, addr: Addr, word: u64) -> Result<(), Error> {
        self.heap.write(addr, word);
        Ok(())
    }

    fn inspect(&mut self, addr: Addr, bytes: usize) -> Result<Cow<'_, [u8]>, Error> {
        Ok(self.heap.read_bytes(addr, bytes)?.into())
    }

    fn overwrite(&mut self, addr: Addr, bytes: usize, fill: &mut dyn FnMut(&mut [u8])) -> Result<(), Error> {
        let mut words = vec![[0; 8]; bytes.div_ceil(8)];
        fill(&mut words.as_flattened_mut()[..bytes]);
        if self.control[word!(top)] > self.heap.buffer().size() {
            self.grow(0)?;
        }
        Ok(self.heap.write_words(addr, &words)?)
    }

    fn reserve(&mut self, words: u64) -> Result<Addr, Error> {
        let class = size_class(words) as usize;
        self.objects_made += 1;
        if let Some(addr) = if words > MOST_SMALL { self.adopt_large(class)? } else { self.free_lists.take(class) } {
            return Ok(addr);
        }
        let bytes = 8 * class_words(words);
        let is_short = self.control[word!(top)] + bytes + LINE > self.reused_end.unwrap_or(self.most_bytes);
        if is_short && !self.reuse(bytes)? {
            self.end_reuse();
        }
        let start = self.control[word!(top)].next_multiple_of(if words > MOST_SMALL { LINE } else { 8 });
        if start + bytes > self.most_bytes {
            return Err(Error::from_cause(Cause::OutOfMemory, [bytes, 0]));
        }
        self.control[word!(top)] = start + bytes;
        Ok(Addr(start))
    }

    fn push(&mut self, a: Term, b: Term) {
        self.redexes.push([a.0, b.0]);
    }

    fn reduce(&mut self) -> Result<(), Error> {
        let redexes = std::mem::take(&mut self.redexes);
        if redexes.is_empty() {
            return Ok(());
        }
        self.launch(&redexes)?;
        while self.control[word!(busy)] > 0 {
            self.launch(&[])?;
        }
        let mut delivered = vec![0; self.control.requests().iter().sum::<u64>() as usize];
        self.staging.read(0, &mut delivered)?;
        self.free_lists.receive(self.control.requests(), &delivered);
        Ok(())
    }

    fn stats(&mut self) -> Result<Stats, Error> {
        let mut counts = self.control.counts();
        counts.allocations += self.objects_made;
        let own = [
            ("device_heap_bytes", self.heap.buffer().size()),
            ("blocks", self.blocks.into()),
            ("phases", self.control[word!(phases)]),
            ("block_barriers", self.control[word!(block_barriers)]),
            ("shared_copies", self.control[word!(shared_copies)]),
            ("transposes", self.control[word!(transposes)]),
        ];
        Ok(Stats { counts, extra: [&self.device.counters().figures()[..], &own].concat() })
    }
}
