//! A device as an [`Evaluator`]. The heap stays on the device; the host fetches only the pages that it reads.

use rustc_hash::FxHashMap;

use super::control::{HEAP_START, Mirror};
use super::driver::{self, Buffer, Device, Kernel};
use super::source::{BLOCK_SIZE, KERNEL, source};
use crate::host::Evaluator;
use crate::machine::heap::class_words;
use crate::machine::state::{Cause, Machine};
use crate::machine::term::{Addr, Term};
use crate::machine::wire::Redex;
use crate::net::Program;
use crate::{Error, Stats};

const PAGE: u64 = 16 << 10;

/// The phases in one launch. A card that drives a display kills a launch after a few seconds.
const PHASES: u64 = 1 << 16;
const PHASES_UNDER_WATCHDOG: u64 = 32;

impl From<driver::Error> for Error {
    fn from(error: driver::Error) -> Error {
        Error::platform(error)
    }
}

pub struct DeviceEvaluator {
    device: Device,
    kernel: Kernel,
    heap: Buffer,
    machines: Buffer,
    queue: Buffer,
    control: Mirror,
    sites: Vec<String>,
    /// The objects that the host has made since the last launch. They will lie at the heap's top.
    staged: Vec<u64>,
    objects_made: u64,
    redexes: Vec<[u64; 2]>,
    pages: FxHashMap<u64, Vec<u64>>,
}

impl DeviceEvaluator {
    /// Without a limit, the heap takes half of the device's free memory.
    pub fn new(device: Device, program: &Program, max_memory: Option<u64>) -> Result<DeviceEvaluator, Error> {
        let kernel = device.load(&source(program), KERNEL, BLOCK_SIZE)?;
        let threads = u64::from(kernel.resident_blocks() * BLOCK_SIZE);
        let machines = device.allocate(threads * size_of::<Machine>() as u64)?;
        machines.zero(0, machines.size())?;
        let queue = device.allocate(threads * size_of::<Redex>() as u64)?;
        let free = device.free_memory()?;
        let size = max_memory.map_or(free / 2, |limit| limit.min(free / 8 * 7)).max(HEAP_START).next_multiple_of(PAGE);
        let heap = device.allocate(size)?;
        heap.zero(0, HEAP_START)?;
        let (control, pages) = (Mirror::new(size), FxHashMap::default());
        let (staged, redexes) = (Vec::new(), Vec::new());
        Ok(DeviceEvaluator {
            device,
            kernel,
            heap,
            machines,
            queue,
            control,
            sites: program.sites(),
            staged,
            objects_made: 0,
            redexes,
            pages,
        })
    }

    fn staged_word(&mut self, addr: Addr) -> Option<&mut u64> {
        self.staged.get_mut((addr.0.checked_sub(self.control.top())? / 8) as usize)
    }

    fn launch(&mut self, redexes: &[[u64; 2]]) -> Result<(), Error> {
        let top = self.control.top();
        self.heap.write(top, &self.staged)?;
        self.control.send(&self.heap, (top + self.staged.len() as u64 * 8).next_multiple_of(64))?;
        self.queue.write(0, redexes.as_flattened())?;
        self.staged.clear();
        self.pages.clear();

        let phases = if self.device.has_watchdog() { PHASES_UNDER_WATCHDOG } else { PHASES };
        let arguments =
            [self.heap.address(), self.machines.address(), self.queue.address(), redexes.len() as u64, phases];
        // SAFETY: these are the five parameters of `reduce` in `evaluator.cu`, and every pointer is the device's.
        unsafe { self.kernel.launch(self.kernel.resident_blocks(), &arguments) }?;

        self.control.receive(&self.heap)?;
        let (code, details) = self.control.failure();
        Error::from_code(code, details).map_or(Ok(()), |error| Err(error.at(&self.sites, self.control.site())))
    }
}

impl Evaluator for DeviceEvaluator {
    fn read(&mut self, addr: Addr) -> Result<u64, Error> {
        if let Some(word) = self.staged_word(addr) {
            return Ok(*word);
        }
        let number = addr.0 / PAGE;
        if !self.pages.contains_key(&number) {
            let mut page = vec![0; PAGE as usize / 8];
            self.heap.read(number * PAGE, &mut page)?;
            self.pages.insert(number, page);
        }
        Ok(self.pages[&number][(addr.0 % PAGE / 8) as usize])
    }

    fn write(&mut self, addr: Addr, word: u64) -> Result<(), Error> {
        if let Some(staged) = self.staged_word(addr) {
            *staged = word;
            return Ok(());
        }
        if let Some(page) = self.pages.get_mut(&(addr.0 / PAGE)) {
            page[(addr.0 % PAGE / 8) as usize] = word;
        }
        Ok(self.heap.write(addr.0, &[word])?)
    }

    fn allocate(&mut self, words: &[u64]) -> Result<Addr, Error> {
        let start = self.staged.len();
        let (addr, size) = (Addr(self.control.top() + start as u64 * 8), class_words(words.len() as u64));
        if addr.0 + size * 8 > self.heap.size() {
            return Err(Error::from_cause(Cause::OutOfMemory, [size * 8, 0]));
        }
        self.staged.extend(words);
        self.staged.resize(start + size as usize, 0);
        self.objects_made += 1;
        Ok(addr)
    }

    fn push(&mut self, a: Term, b: Term) {
        self.redexes.push([a.0, b.0]);
    }

    fn reduce(&mut self) -> Result<(), Error> {
        let redexes = std::mem::take(&mut self.redexes);
        for batch in redexes.chunks(self.queue.size() as usize / size_of::<Redex>()) {
            self.launch(batch)?;
            while !self.control.is_finished() {
                self.launch(&[])?;
            }
        }
        Ok(())
    }

    fn stats(&mut self) -> Result<Stats, Error> {
        let mut counts = self.control.counts();
        counts.live = counts.live.wrapping_add(self.objects_made);
        let traffic = self.device.counters();
        let extra = vec![
            ("launches", traffic.launches),
            ("host_waits", traffic.host_waits),
            ("block_barriers", self.control.block_barriers()),
            ("bytes_to_device", traffic.bytes_to_device),
            ("bytes_to_host", traffic.bytes_to_host),
        ];
        Ok(Stats { counts, extra })
    }
}
