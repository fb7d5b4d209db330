use std::rc::Rc;

use cust::sys::{self, CUresult};

use super::forward::checked;
use super::{Connection, Error};

/// Words of device memory from the driver's pool, whose contents start undefined. Allocating, filling and freeing them
/// are queued behind the launches, so the host waits only for a copy.
pub struct PooledBuffer {
    address: u64,
    words: usize,
    connection: Rc<Connection>,
}

impl PooledBuffer {
    pub(super) fn allocate(connection: &Rc<Connection>, words: usize) -> Result<Self, Error> {
        let mut address = 0;
        // SAFETY: the stream is alive, and `address` is for the result.
        let allocate =
            || checked(unsafe { sys::cuMemAllocAsync(&mut address, 8 * words, connection.stream.as_inner()) });
        match connection.driver.call("allocate device memory", allocate) {
            Ok(()) => Ok(Self { address, words, connection: Rc::clone(connection) }),
            Err(error) if error.is(CUresult::CUDA_ERROR_OUT_OF_MEMORY) => {
                Err(Error::OutOfMemory { bytes: 8 * words as u64 })
            }
            Err(error) => Err(error),
        }
    }

    /// The address by which kernels know it. The host cannot follow it.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// Repeats these words, if there are any, to its end.
    pub fn fill(&self, pattern: &[u64]) -> Result<(), Error> {
        let (stream, count) = (self.connection.stream.as_inner(), 2 * self.words);
        let halves: Vec<_> = pattern.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect();
        let Some(&first) = halves.first() else { return Ok(()) };
        // SAFETY: each call writes only within the buffer.
        self.connection.driver.call("fill device memory", || unsafe {
            checked(sys::cuMemsetD32Async(self.address, first, count, stream))?;
            halves.iter().enumerate().take(count).filter(|&(_, &half)| half != first).try_for_each(|(column, &half)| {
                let (top, rows) = (self.address + 4 * column as u64, (count - column).div_ceil(halves.len()));
                checked(sys::cuMemsetD2D32Async(top, 4 * halves.len(), half, 1, rows, stream))
            })
        })
    }

    /// Copies some of it, once what is queued has run.
    pub fn read(&self, first: usize, words: &mut [u64]) -> Result<(), Error> {
        assert!(first + words.len() <= self.words);
        let (from, bytes) = (self.address + 8 * first as u64, size_of_val(words));
        self.connection.count(|counters| {
            counters.host_waits += 1;
            counters.bytes_to_host += bytes as u64;
        });
        // SAFETY: both sides have that many bytes.
        let copy = || checked(unsafe { sys::cuMemcpyDtoH_v2(words.as_mut_ptr().cast(), from, bytes) });
        self.connection.driver.call("read device memory", copy)
    }

    /// Likewise, all of it.
    pub fn write(&self, words: &[u64]) -> Result<(), Error> {
        assert_eq!(words.len(), self.words);
        let bytes = size_of_val(words);
        // The driver may queue a small copy and return, and callers take each wait to have settled all launches.
        self.connection.wait()?;
        self.connection.count(|counters| counters.bytes_to_device += bytes as u64);
        // SAFETY: both sides have that many bytes.
        let copy = || checked(unsafe { sys::cuMemcpyHtoD_v2(self.address, words.as_ptr().cast(), bytes) });
        self.connection.driver.call("write device memory", copy)
    }
}

impl Drop for PooledBuffer {
    fn drop(&mut self) {
        self.connection.driver.select();
        // SAFETY: `allocate` made it, and what is queued before this runs first.
        unsafe { sys::cuMemFreeAsync(self.address, self.connection.stream.as_inner()) };
    }
}
