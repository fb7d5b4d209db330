//! The device's copies of blocks of cells. A block moves only when the side that does not have it needs it.

use std::ops::Range;

use bend_machine::term::Addr;
use bend_runtime::schedule::Validity;
use rustc_hash::FxHashMap;

use crate::driver::{Device, Error, PooledBuffer};

/// About what the bus moves in the time that any copy takes. Once single cells have cost as much as their block would, that
/// comes whole.
const WORDS_IN_A_WAIT: usize = 16 << 10;

enum Mirror {
    /// Neither side has the cells yet. They are to hold these words over and over, if there are any.
    Unfilled(Vec<u64>),
    Copy(PooledBuffer, Validity),
}

/// By the host's address of the block. One that is not here is valid on the host alone.
#[derive(Default)]
pub struct Mirrors {
    blocks: FxHashMap<u64, Mirror>,
    /// How often the host has read some words of a block alone, since a kernel last took it.
    peeks: FxHashMap<u64, u32>,
}

impl Mirrors {
    pub fn defer_fill(&mut self, block: Addr, pattern: &[u8]) {
        let whole = pattern.repeat(8 >> pattern.len().trailing_zeros().min(3));
        let words = whole.as_chunks().0.iter().copied().map(u64::from_ne_bytes);
        self.blocks.insert(block.0, Mirror::Unfilled(words.collect()));
    }

    pub fn release(&mut self, block: Addr) {
        self.blocks.remove(&block.0);
        self.peeks.remove(&block.0);
    }

    pub fn move_to_device(
        &mut self,
        device: &Device,
        block: Addr,
        cells: &[u64],
        writes: bool,
    ) -> Result<(u64, Validity), Error> {
        if cells.is_empty() {
            return Ok((0, Validity::Host));
        }
        self.peeks.remove(&block.0);
        let (buffer, validity) = match self.blocks.remove(&block.0) {
            Some(Mirror::Copy(buffer, validity)) => (buffer, validity),
            Some(Mirror::Unfilled(pattern)) => {
                let buffer = device.allocate_pooled(cells.len())?;
                buffer.fill(&pattern)?;
                (buffer, Validity::Device)
            }
            None => (device.allocate_pooled(cells.len())?, Validity::Host),
        };
        if validity == Validity::Host {
            buffer.write(cells)?;
        }
        let validity = if writes || validity == Validity::Device { Validity::Device } else { Validity::Both };
        let address = buffer.address();
        self.blocks.insert(block.0, Mirror::Copy(buffer, validity));
        Ok((address, validity))
    }

    pub fn peek(&mut self, block: Addr, cells: &mut [u64], words: Range<usize>) -> Result<Validity, Error> {
        let peeks = self.peeks.entry(block.0).or_default();
        *peeks += 1;
        match self.blocks.get(&block.0) {
            Some(Mirror::Copy(buffer, Validity::Device)) if *peeks as usize * WORDS_IN_A_WAIT < cells.len() => {
                buffer.read(words.start, &mut cells[words]).map(|()| Validity::Device)
            }
            _ => self.move_to_host(block, cells, false),
        }
    }

    pub fn move_to_host(&mut self, block: Addr, cells: &mut [u64], writes: bool) -> Result<Validity, Error> {
        match self.blocks.get_mut(&block.0) {
            Some(Mirror::Copy(buffer, validity)) => {
                if *validity == Validity::Device {
                    buffer.read(0, cells)?;
                }
                *validity = if writes || *validity == Validity::Host { Validity::Host } else { Validity::Both };
                return Ok(*validity);
            }
            Some(Mirror::Unfilled(pattern)) => match pattern[..] {
                [] => {}
                [word] => cells.fill(word),
                _ => cells.iter_mut().zip(pattern.iter().cycle()).for_each(|(cell, word)| *cell = *word),
            },
            _ => {}
        }
        self.release(block);
        Ok(Validity::Host)
    }
}
