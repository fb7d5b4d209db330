use std::ptr;
use std::rc::Rc;

use cust::sys::{CU_MEMHOSTALLOC_DEVICEMAP, cuMemFreeHost, cuMemHostAlloc, cuMemHostGetDevicePointer_v2};

use super::forward::checked;
use super::{Connection, Error};

/// Words of the host's own memory that a kernel can write. They start as zeros, and outlast a fault of the kernel.
pub struct Pinned<const WORDS: usize> {
    words: *mut [u64; WORDS],
    address: u64,
    connection: Rc<Connection>,
}

impl<const WORDS: usize> Pinned<WORDS> {
    pub(super) fn allocate(connection: &Rc<Connection>) -> Result<Self, Error> {
        let (mut host, mut address) = (ptr::null_mut(), 0);
        // SAFETY: both pointers are for the results, and the memory has the size asked for and starts a page.
        connection.driver.call("map host memory", || unsafe {
            checked(cuMemHostAlloc(&mut host, WORDS * 8, CU_MEMHOSTALLOC_DEVICEMAP))?;
            host.cast::<u64>().write_bytes(0, WORDS);
            checked(cuMemHostGetDevicePointer_v2(&mut address, host, 0))
        })?;
        Ok(Self { words: host.cast(), address, connection: Rc::clone(connection) })
    }

    /// The address by which kernels know it.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// Its first words.
    pub fn read<const SOME: usize>(&self) -> [u64; SOME] {
        const { assert!(SOME <= WORDS) };
        // SAFETY: the memory is ours until it is dropped. A kernel that is running can only change what is read.
        std::array::from_fn(|index| unsafe { self.words.cast::<u64>().add(index).read_volatile() })
    }
}

impl<const WORDS: usize> Drop for Pinned<WORDS> {
    fn drop(&mut self) {
        self.connection.driver.select();
        // SAFETY: `allocate` made it, and nothing else refers to it.
        unsafe { cuMemFreeHost(self.words.cast()) };
    }
}
