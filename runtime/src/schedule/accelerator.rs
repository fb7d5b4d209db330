//! The boundary between fused rules that launch kernels and the device that runs them. `c/launch.h` is the other side.
//!
//! Such a run has one worker, so nothing else touches a block's cells during a call.

use std::ops::Range;
use std::{ptr, slice};

use bend_machine::mirror::{FETCH_TO_READ, FETCH_TO_WRITE, MIRRORED, SIZE_BITS};
use bend_machine::state::Machine;
use bend_machine::term::Addr;

use super::fused::worker_of;
use super::worker::Worker;
use crate::Error;

/// Where a block's cells are up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Validity {
    Host,
    /// Or nowhere yet, if its fill is still put off.
    Device,
    Both,
}

/// A device that keeps copies of blocks, and runs kernels on them in the order of their launches.
pub trait Accelerator {
    /// Takes a new block that is to hold these bytes over and over, if there are any, on whichever side first needs it.
    fn defer_fill(&mut self, block: Addr, pattern: &[u8]);
    /// Readies a block for a kernel, and gives the device's address of its cells.
    fn to_device(&mut self, block: Addr, cells: &[u64], writes: bool) -> Result<(u64, Validity), Error>;
    /// Readies a block for the host.
    fn to_host(&mut self, block: Addr, cells: &mut [u64], writes: bool) -> Result<Validity, Error>;
    /// Readies at least these words of a block for the host to read.
    fn peek(&mut self, block: Addr, cells: &mut [u64], words: Range<usize>) -> Result<Validity, Error>;
    fn release(&mut self, block: Addr);

    /// Queues a copy.
    ///
    /// # Safety
    /// Each range lies in a block at the address that [`Accelerator::to_device`] gave.
    unsafe fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<(), Error>;
    /// Queues a kernel, and does not wait.
    ///
    /// # Safety
    /// The arguments are those that the code generator meant for the kernel with this number.
    unsafe fn launch(&mut self, kernel: u32, blocks: u32, shared_bytes: u32, arguments: &[u64]) -> Result<(), Error>;
    /// Waits for the kernels that may stop the run, and gives the fail-stop of one that has.
    fn check(&mut self) -> Result<(), Error>;
    /// Waits for every kernel, and gives the figures of `--stats`.
    fn finish(&mut self) -> Result<Vec<(&'static str, u64)>, Error>;
}

/// Opens one, on the thread that is to use it.
pub type OpenAccelerator = Box<dyn FnOnce() -> Result<Box<dyn Accelerator>, Error> + Send>;

#[repr(C)]
pub struct DeviceCallbacks {
    defer_fill: unsafe extern "C" fn(&mut Machine, Addr, *const u8, u64),
    to_device: extern "C" fn(&mut Machine, Addr, Addr, bool) -> u64,
    to_host: extern "C" fn(&mut Machine, Addr, bool),
    peek: extern "C" fn(&mut Machine, Addr, Addr, u64),
    copy: unsafe extern "C" fn(&mut Machine, u64, u64, u64),
    launch: unsafe extern "C" fn(&mut Machine, u32, u32, u32, *const u64, u32),
}

pub static DEVICE_CALLBACKS: DeviceCallbacks = DeviceCallbacks { defer_fill, to_device, to_host, peek, copy, launch };

impl Worker {
    /// An error ends the run.
    pub(super) fn with_accelerator<T>(&self, work: impl FnOnce(&mut dyn Accelerator) -> Result<T, Error>) -> T {
        self.out_of_rules(|| {
            let outcome = work(self.accelerator.borrow_mut().as_deref_mut().expect("rules that launch have a device"));
            outcome.unwrap_or_else(|error| self.halt(error))
        })
    }
}

fn mark(machine: &mut Machine, block: Addr, validity: Validity) {
    let flags = match validity {
        Validity::Host => 0,
        Validity::Device => FETCH_TO_READ | FETCH_TO_WRITE,
        Validity::Both => FETCH_TO_WRITE,
    };
    machine.store(block.word(1), machine.load(block.word(1)) & SIZE_BITS | MIRRORED | flags);
}

/// Runs `work` on a block and all its cells.
fn with_block<T>(
    machine: &mut Machine,
    block: Addr,
    work: impl FnOnce(&mut dyn Accelerator, Addr, &mut [u64]) -> Result<(T, Validity), Error>,
) -> T {
    let head = machine.head_of_block(block);
    let words = (machine.load(block.word(1)) & SIZE_BITS) - u64::from(head);
    let first = ptr::with_exposed_provenance_mut(block.word(head).0 as usize);
    // SAFETY: the caller's view keeps the block alive, these are its words, and the only worker is here.
    let cells = unsafe { slice::from_raw_parts_mut(first, words as usize) };
    let (answer, validity) = worker_of(machine).with_accelerator(|device| work(device, block, cells));
    mark(machine, block, validity);
    answer
}

unsafe extern "C" fn defer_fill(machine: &mut Machine, block: Addr, pattern: *const u8, bytes: u64) {
    // SAFETY: `launch.h` passes so many bytes, which nothing changes during the call.
    let pattern = unsafe { slice::from_raw_parts(pattern, bytes as usize) };
    worker_of(machine).with_accelerator(|device| {
        device.defer_fill(block, pattern);
        Ok(())
    });
    mark(machine, block, Validity::Device);
}

/// Gives the device's address of one of the block's cells.
extern "C" fn to_device(machine: &mut Machine, block: Addr, cell: Addr, writes: bool) -> u64 {
    with_block(machine, block, |device, block, cells| {
        let (address, validity) = device.to_device(block, cells, writes)?;
        Ok((address + (cell.0 - cells.as_ptr().addr() as u64), validity))
    })
}

extern "C" fn to_host(machine: &mut Machine, block: Addr, writes: bool) {
    fetch(machine, block, writes);
}

pub(super) fn fetch(machine: &mut Machine, block: Addr, writes: bool) {
    with_block(machine, block, |device, block, cells| Ok(((), device.to_host(block, cells, writes)?)));
}

extern "C" fn peek(machine: &mut Machine, block: Addr, cell: Addr, bytes: u64) {
    with_block(machine, block, |device, block, cells| {
        let offset = cell.0 as usize - cells.as_ptr().addr();
        Ok(((), device.peek(block, cells, offset / 8..(offset + bytes as usize).div_ceil(8))?))
    });
}

unsafe extern "C" fn copy(machine: &mut Machine, to: u64, from: u64, bytes: u64) {
    // SAFETY: `launch.h` has just readied both blocks.
    worker_of(machine).with_accelerator(|device| unsafe { device.copy(to, from, bytes) });
}

unsafe extern "C" fn launch(
    machine: &mut Machine,
    kernel: u32,
    blocks: u32,
    shared: u32,
    first: *const u64,
    count: u32,
) {
    // SAFETY: the generated rule has pushed these arguments, for this kernel.
    worker_of(machine).with_accelerator(|device| unsafe {
        device.launch(kernel, blocks, shared, slice::from_raw_parts(first, count as usize))
    });
}
