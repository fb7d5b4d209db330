//! Files and streams that are nothing but little-endian cells.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use rustix::io::Errno;

use super::source::{known_length, read_up_to, whole_cells};
use super::{Dtype, Failure, Result, Source};
use crate::machine::view::MOST_CELLS;

pub fn open(path: &Path, dtype: Dtype) -> Result<Source> {
    let file = File::open(path)?;
    match known_length(&file)? {
        Some(length) => Source::range(file, dtype, 0, whole_cells(dtype, length)?),
        None => Source::of_bytes(dtype, read_up_to(file, (MOST_CELLS + 1) * dtype.size())?),
    }
}

pub fn open_range(path: &Path, dtype: Dtype, offset: u64, cells: u32) -> Result<Source> {
    let mut file = File::open(path)?;
    if known_length(&file)?.is_none() && file.seek(io::SeekFrom::Start(offset)).is_err() {
        io::copy(&mut (&file).take(offset), &mut io::sink())?;
    }
    Source::range(file, dtype, offset, cells.into())
}

/// The next `most` cells of standard input, or fewer if it ends. Nothing once it has.
pub fn open_input(dtype: Dtype, most: u32) -> Result<Option<Source>> {
    if most == 0 {
        return Err(Failure::mismatch(Errno::INVAL, "a `max` of at least one cell", most));
    }
    let bytes = read_up_to(io::stdin().lock(), MOST_CELLS.min(most.into()) * dtype.size())?;
    (!bytes.is_empty()).then(|| Source::of_bytes(dtype, bytes)).transpose()
}

pub fn length(path: &Path) -> Result<u64> {
    match path.metadata()? {
        metadata if metadata.is_dir() => Err(io::Error::from(Errno::ISDIR).into()),
        metadata => Ok(metadata.len()),
    }
}
