use std::rc::Rc;

use cust::memory::bytemuck::{Pod, cast_slice, cast_slice_mut};
use cust::memory::{CopyDestination, DeviceBuffer, DevicePointer, DeviceSlice};
use cust::sys::CUresult;

use super::forward::checked;
use super::{Connection, Error};

/// Device memory, aligned to 256 bytes. Offsets and sizes are in bytes.
pub struct Buffer {
    memory: DeviceBuffer<u8>,
    size: u64,
    connection: Rc<Connection>,
}

impl Buffer {
    pub(super) fn allocate(connection: &Rc<Connection>, size: u64) -> Result<Self, Error> {
        // SAFETY: the host sees these bytes only as integers that the driver has copied, which any bits are.
        let allocate = || unsafe { DeviceBuffer::uninitialized(size as usize) };
        match connection.driver.call("allocate device memory", allocate) {
            Ok(memory) => Ok(Self { memory, size, connection: Rc::clone(connection) }),
            Err(error) if error.is(CUresult::CUDA_ERROR_OUT_OF_MEMORY) => Err(Error::OutOfMemory { bytes: size }),
            Err(error) => Err(error),
        }
    }

    /// The address by which kernels know it. The host cannot follow it.
    pub fn address(&self) -> u64 {
        self.memory.as_device_ptr().as_raw()
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn read<T: Pod>(&self, offset: u64, words: &mut [T]) -> Result<(), Error> {
        let bytes = size_of_val(words) as u64;
        let part = self.part(offset, bytes)?;
        self.connection.count(|counters| {
            counters.host_waits += u64::from(bytes > 0);
            counters.bytes_to_host += bytes;
        });
        self.connection.driver.call("read device memory", || part.copy_to(cast_slice_mut::<_, u8>(words)))
    }

    pub fn write<T: Pod>(&self, offset: u64, words: &[T]) -> Result<(), Error> {
        let bytes = size_of_val(words) as u64;
        let mut part = self.part(offset, bytes)?;
        self.connection.count(|counters| {
            counters.host_waits += u64::from(bytes > 0);
            counters.bytes_to_device += bytes;
        });
        self.connection.driver.call("write device memory", || part.copy_from(cast_slice::<_, u8>(words)))
    }

    /// The host does not wait, but later copies and launches do.
    pub fn zero(&self, offset: u64, bytes: u64) -> Result<(), Error> {
        let mut part = self.part(offset, bytes)?;
        self.connection.driver.call("clear device memory", || part.set_8(0))
    }

    /// Copies the start of another buffer to the start of this one. The other may then be dropped.
    pub fn copy_start(&self, from: &Buffer, bytes: u64) -> Result<(), Error> {
        let (mut to, from) = (self.part(0, bytes)?, from.part(0, bytes)?);
        self.connection.count(|counters| counters.host_waits += 1);
        self.connection.driver.call("copy device memory", || {
            to.copy_from(&from)?;
            // SAFETY: a null stream is the default one, on which the copy is still running.
            checked(unsafe { cust::sys::cuStreamSynchronize(std::ptr::null_mut()) })
        })
    }

    fn part(&self, offset: u64, bytes: u64) -> Result<DeviceSlice<u8>, Error> {
        if offset.checked_add(bytes).is_none_or(|end| end > self.size) {
            return Err(Error::OutOfBounds { offset, bytes, size: self.size });
        }
        // SAFETY: the range is within the buffer, and each caller is done with it before the buffer can be dropped.
        Ok(unsafe { DeviceSlice::from_raw_parts(DevicePointer::from_raw(self.address() + offset), bytes as usize) })
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.connection.driver.select();
    }
}
