//! A device's heap, as the host sees it between launches.
//!
//! The host fetches only the pages that it reads. What it writes goes with the next launch, in the staging buffer.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::control::HEAP_START;
use crate::driver::{Buffer, Device, Error};
use bend_machine::term::Addr;

pub const PAGE: u64 = 16 << 10;
/// In bytes.
const LONG_RUN: usize = 4 << 10;

pub struct DeviceHeap {
    buffer: Buffer,
    pages: FxHashMap<u64, Vec<u64>>,
    unsent: FxHashMap<u64, u64>,
}

impl DeviceHeap {
    pub fn new(device: &Device, size: u64) -> Result<DeviceHeap, Error> {
        let buffer = device.allocate(size)?;
        buffer.zero(0, HEAP_START)?;
        Ok(DeviceHeap { buffer, pages: FxHashMap::default(), unsent: FxHashMap::default() })
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// Moves to a buffer of another size, with the first `used` bytes.
    pub fn resize(&mut self, device: &Device, size: u64, used: u64) -> Result<(), Error> {
        let used = used.min(self.buffer.size());
        match device.allocate(size) {
            Ok(larger) => {
                larger.copy_start(&self.buffer, used)?;
                self.buffer = larger;
                Ok(())
            }
            // The device cannot hold both, so the contents wait on the host.
            Err(error @ Error::OutOfMemory { .. }) => {
                let mut contents = Vec::<u8>::new();
                contents.try_reserve_exact(used as usize).map_err(|_| error)?;
                contents.resize(used as usize, 0);
                self.buffer.read(0, &mut contents)?;
                self.buffer = device.allocate(PAGE)?;
                self.buffer = device.allocate(size)?;
                self.buffer.write(0, &contents)
            }
            Err(error) => Err(error),
        }
    }

    pub fn read(&mut self, addr: Addr) -> Result<u64, Error> {
        if let Some(&word) = self.unsent.get(&addr.0) {
            return Ok(word);
        }
        let number = addr.0 / PAGE;
        if !self.pages.contains_key(&number) {
            let mut page = vec![0; PAGE as usize / 8];
            self.buffer.read(number * PAGE, &mut page)?;
            self.pages.insert(number, page);
        }
        Ok(self.pages[&number][(addr.0 % PAGE / 8) as usize])
    }

    pub fn write(&mut self, addr: Addr, word: u64) {
        self.unsent.insert(addr.0, word);
    }

    /// Drops the stores to memory that has been freed.
    pub fn forget(&mut self, addresses: &Range<u64>) {
        self.unsent.retain(|addr, _| !addresses.contains(addr));
    }

    /// A long run is a copy of its own. It must hold no word that was written singly since the last launch.
    pub fn read_bytes(&mut self, addr: Addr, length: usize) -> Result<Vec<u8>, Error> {
        if length >= LONG_RUN {
            let mut bytes = vec![0; length];
            return self.buffer.read(addr.0, &mut bytes).map(|()| bytes);
        }
        let words = (addr.0 & !7..addr.0 + length as u64).step_by(8).map(|word| self.read(Addr(word)));
        let words = words.collect::<Result<Vec<_>, _>>()?;
        Ok(words.into_iter().flat_map(u64::to_le_bytes).skip(addr.0 as usize % 8).take(length).collect())
    }

    /// Likewise.
    pub fn write_words(&mut self, addr: Addr, words: &[[u8; 8]]) -> Result<(), Error> {
        if size_of_val(words) >= LONG_RUN {
            self.pages.clear();
            return self.buffer.write(addr.0, words.as_flattened());
        }
        (0..).zip(words).for_each(|(index, &word)| self.write(addr.word(index), u64::from_le_bytes(word)));
        Ok(())
    }

    /// The stores that the next launch must begin with. What has been fetched is stale after it.
    pub fn take_stores(&mut self) -> Vec<[u64; 2]> {
        self.pages.clear();
        std::mem::take(&mut self.unsent).into_iter().map(Into::into).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::driver::EmulatorSettings;

    #[test]
    fn a_heap_grows_by_way_of_the_host_if_the_device_cannot_hold_it_twice() {
        let device = Device::emulated(EmulatorSettings::default()).unwrap();
        let _others = device.allocate(device.free_memory().unwrap() - 12 * PAGE).unwrap();
        let mut heap = DeviceHeap::new(&device, 4 * PAGE).unwrap();
        heap.buffer().write(4 * PAGE - 8, &[77u64]).unwrap();
        for (pages, through_host) in [(6, 0), (11, 4 * PAGE)] {
            heap.resize(&device, pages * PAGE, 4 * PAGE).unwrap();
            assert_eq!((heap.buffer().size(), device.counters().bytes_to_host), (pages * PAGE, through_host));
        }
        assert_eq!(heap.read(Addr(4 * PAGE - 8)).unwrap(), 77);
    }
}
