//! Emulated device memory: a sparse file in RAM that only the runner maps. The host reads and writes the file.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;

use cust::sys::CUresult;
use rustix::fs::{FallocateFlags, fallocate};
use rustix::process::{Resource, getrlimit};

use super::runner::Runner;
use super::{Failure, Outcome};
use bend_toolchain::memory_file;

pub(super) const CAPACITY: u64 = 8 << 30;
/// Device addresses: within even a 39-bit address space, and where the host maps nothing of its own.
const WINDOW: Range<u64> = 128 << 30..320 << 30;
/// Mappings are made of these, which suit any page size.
const GRANULE: u64 = 64 << 10;
/// The unmapped space before and after each mapping.
const GAP: u64 = 64 << 20;
/// What `cuMemAlloc` promises.
const ALIGNMENT: u64 = 256;
/// What memory holds until it is written.
const POISON: u8 = 0xA5;
const CHUNK: u64 = 256 << 10;

#[derive(Clone, Copy)]
struct Allocation {
    size: u64,
    /// In the file.
    offset: u64,
}

pub(super) struct Memory {
    file: File,
    /// The file's length. Each mapping gets a new part of it.
    end: u64,
    /// By address.
    allocations: BTreeMap<u64, Allocation>,
    /// The allocations that the host maps too, by its own addresses.
    for_host: BTreeMap<*mut c_void, u64>,
    /// The parts of the file that are to hold `POISON` before anything reads them. A fill or a copy often makes that
    /// needless, and gigabytes of zeros then take no memory.
    unwritten: Vec<Range<u64>>,
    /// Addresses are reused as late as possible, so that a stale pointer faults.
    next: u64,
}

impl Memory {
    pub(super) fn new() -> io::Result<Self> {
        let file = memory_file(&[])?;
        let (allocations, for_host) = Default::default();
        Ok(Self { file, end: 0, allocations, for_host, unwritten: Vec::new(), next: WINDOW.start })
    }

    pub(super) fn file(&self) -> &File {
        &self.file
    }

    pub(super) fn available(&self) -> u64 {
        CAPACITY - self.allocations.values().map(|allocation| allocation.size).sum::<u64>()
    }

    /// The allocation ends as near the end of its mapping as alignment allows, so that an overrun faults.
    pub(super) fn allocate(&mut self, size: u64, runner: &mut Runner) -> Outcome<u64> {
        let full = || Failure::new(CUresult::CUDA_ERROR_OUT_OF_MEMORY, "out of memory");
        if size > self.available() {
            return Err(full());
        }
        let (length, offset) = (size.next_multiple_of(GRANULE), self.end);
        // `ulimit -f` applies to this file too, and to pass it is a fatal signal.
        if getrlimit(Resource::Fsize).current.is_some_and(|limit| offset + length > limit) {
            return Err(full());
        }
        self.end += length;
        self.file.set_len(self.end)?;
        let start = self.find_room(self.next, length).or_else(|| self.find_room(WINDOW.start, length));
        let start = start.ok_or_else(full)?;
        runner.ask(format!("map {start} {length} {offset}"))?;
        let address = start + length - size.next_multiple_of(ALIGNMENT);
        let offset = offset + address - start;
        self.allocations.insert(address, Allocation { size, offset });
        self.next = start + length + GAP;
        self.unwritten.push(offset..offset + size);
        Ok(address)
    }

    pub(super) fn free(&mut self, address: u64, runner: &mut Runner) -> Outcome {
        let Allocation { size, offset } = self.allocations.remove(&address).ok_or_else(|| outside(address))?;
        let Range { start, end } = mapping(address, size);
        self.overwrite(offset, size);
        _ = self.discard(offset - (address - start), end - start);
        runner.ask(format!("unmap {start} {}", end - start)).map(drop)
    }

    /// Memory that both sides can reach, and which outlives a fault.
    pub(super) fn allocate_for_host(&mut self, size: u64, runner: &mut Runner) -> Outcome<*mut c_void> {
        let size = size.next_multiple_of(GRANULE);
        let address = self.allocate(size, runner)?;
        self.poison()?;
        let (access, offset) = (libc::PROT_READ | libc::PROT_WRITE, self.allocations[&address].offset.cast_signed());
        // SAFETY: the system chooses the place, so the mapping replaces nothing.
        let host = unsafe {
            libc::mmap(std::ptr::null_mut(), size as usize, access, libc::MAP_SHARED, self.file.as_raw_fd(), offset)
        };
        if host == libc::MAP_FAILED {
            return Err(io::Error::last_os_error().into());
        }
        self.for_host.insert(host, address);
        Ok(host)
    }

    pub(super) fn address_of(&self, host: *mut c_void) -> Outcome<u64> {
        self.for_host.get(&host).copied().ok_or_else(|| outside(host.addr() as u64))
    }

    /// # Safety
    /// Nothing uses the memory afterwards.
    pub(super) unsafe fn free_for_host(&mut self, host: *mut c_void, runner: &mut Runner) -> Outcome {
        let address = self.address_of(host)?;
        self.for_host.remove(&host);
        // SAFETY: this is a whole mapping of ours, which is unused by the caller's promise.
        unsafe { libc::munmap(host, self.allocations[&address].size as usize) };
        self.free(address, runner)
    }

    pub(super) fn copy(&mut self, to: u64, from: u64, size: u64) -> Outcome {
        let mut piece = vec![0; size.min(CHUNK) as usize];
        chunks(size).try_for_each(|(at, length)| {
            self.read(from + at, &mut piece[..length])?;
            self.write(to + at, &piece[..length])
        })
    }

    pub(super) fn read(&mut self, address: u64, bytes: &mut [u8]) -> Outcome {
        let offset = self.offset(address, bytes.len() as u64)?;
        self.file.read_exact_at(bytes, offset)?;
        for Range { start, end } in &self.unwritten {
            let [start, end] = [start, end].map(|place| (place.saturating_sub(offset) as usize).min(bytes.len()));
            bytes[start..end].fill(POISON);
        }
        Ok(())
    }

    pub(super) fn write(&mut self, address: u64, bytes: &[u8]) -> Outcome {
        let offset = self.offset(address, bytes.len() as u64)?;
        self.overwrite(offset, bytes.len() as u64);
        Ok(self.file.write_all_at(bytes, offset)?)
    }

    /// Comes before the file is read through a mapping.
    pub(super) fn poison(&mut self) -> Outcome {
        for Range { start, end } in std::mem::take(&mut self.unwritten) {
            let piece = vec![POISON; (end - start).min(CHUNK) as usize];
            chunks(end - start).try_for_each(|(at, length)| self.file.write_all_at(&piece[..length], start + at))?;
        }
        Ok(())
    }

    fn overwrite(&mut self, offset: u64, size: u64) {
        let around = |it: &Range<u64>| [it.start..it.end.min(offset), it.start.max(offset + size)..it.end];
        self.unwritten = self.unwritten.iter().flat_map(around).filter(|it| !it.is_empty()).collect();
    }

    /// A large run of zeros is given back to the OS, and is not committed.
    pub(super) fn fill(&mut self, address: u64, size: u64, byte: u8) -> Outcome {
        let offset = self.offset(address, size)?;
        if byte == 0 && size >= CHUNK && self.discard(offset, size).is_ok() {
            self.overwrite(offset, size);
            return Ok(());
        }
        let pattern = vec![byte; size.min(CHUNK) as usize];
        chunks(size).try_for_each(|(at, length)| self.write(address + at, &pattern[..length]))
    }

    /// Writes `value` to `count` places, `pitch` bytes apart.
    pub(super) fn fill_words(&mut self, address: u64, count: u64, pitch: u64, value: u32) -> Outcome {
        if (value, pitch) == (0, 4) {
            return self.fill(address, 4 * count, 0);
        }
        let (mut piece, rows) = (Vec::new(), CHUNK.div_ceil(pitch));
        (0..count).step_by(rows as usize).try_for_each(|row| {
            piece.resize((((count - row).min(rows) - 1) * pitch + 4) as usize, 0);
            if pitch > 4 {
                self.read(address + row * pitch, &mut piece)?;
            }
            piece.chunks_mut(pitch as usize).for_each(|row| row[..4].copy_from_slice(&value.to_ne_bytes()));
            self.write(address + row * pitch, &piece)
        })
    }

    /// Zeroes a range of the file by freeing its pages.
    fn discard(&self, offset: u64, size: u64) -> rustix::io::Result<()> {
        fallocate(&self.file, FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE, offset, size)
    }

    /// Where a range lies in the file, if it is within one allocation.
    fn offset(&self, address: u64, size: u64) -> Outcome<u64> {
        let holder = self.allocations.range(..=address).next_back();
        let within =
            holder.filter(|(start, it)| it.size.checked_sub(address - *start).is_some_and(|room| size <= room));
        within.map(|(start, it)| it.offset + (address - start)).ok_or_else(|| outside(address))
    }

    fn find_room(&self, mut start: u64, length: u64) -> Option<u64> {
        for taken in self.allocations.iter().map(|(&address, it)| mapping(address, it.size)) {
            if start + length + GAP > taken.start {
                start = start.max(taken.end + GAP);
            }
        }
        (start + length <= WINDOW.end).then_some(start)
    }
}

fn mapping(address: u64, size: u64) -> Range<u64> {
    address - address % GRANULE..(address + size).next_multiple_of(GRANULE)
}

/// The offsets and lengths of the pieces of `size` bytes.
fn chunks(size: u64) -> impl Iterator<Item = (u64, usize)> {
    (0..size).step_by(CHUNK as usize).map(move |at| (at, (size - at).min(CHUNK) as usize))
}

fn outside(address: u64) -> Failure {
    Failure::new(CUresult::CUDA_ERROR_INVALID_VALUE, format!("the range at {address:#x} is not within an allocation"))
}
