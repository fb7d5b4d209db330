//! Files as memory.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;

use memmap2::{MmapMut, MmapOptions};

/// Some bytes of a file. A write to them never reaches it.
pub fn map_privately(file: &File, offset: u64, length: usize) -> io::Result<MmapMut> {
    // SAFETY: the bytes are only ever numbers, for which any bits will do. They change only if somebody writes the file
    // in place, which no save of a whole file does.
    unsafe { MmapOptions::new().offset(offset).len(length).no_reserve_swap().map_copy(file) }
}
