//! Files and streams that are nothing but little-endian cells.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;

use rustix::io::Errno;

use super::source::{bytes_left, no_offsets, open_file, read_up_to, whole_cells};
use super::{Dtype, Failure, Result, Source};

pub fn open(path: &Path, dtype: Dtype) -> Result<Source> {
    let file = open_file(path)?;
    match bytes_left(&file)? {
        Some(length) => Source::next(file, dtype.encoding, 0, &[whole_cells(dtype, length)?]),
        None => Source::of_bytes(dtype, read_up_to(file, (1 << 32) * dtype.size())?),
    }
}

pub fn open_range(path: &Path, dtype: Dtype, offset: u64, cells: u32) -> Result<Source> {
    let mut file = File::open(path)?;
    // A seek far past the end may fail, where the program should hear that the file is short.
    let start = bytes_left(&file)?.map_or(offset, |length| length.min(offset));
    file.seek(io::SeekFrom::Start(start)).map_err(|error| match Errno::from_io_error(&error) {
        Some(Errno::SPIPE) => no_offsets(),
        _ => error.into(),
    })?;
    Source::next(file, dtype.encoding, offset, &[cells.into()])
}

/// The next `most` cells of standard input, or fewer if it ends. Nothing once it has.
pub fn open_input(dtype: Dtype, most: u32) -> Result<Option<Source>> {
    if most == 0 {
        return Err(Failure::mismatch(Errno::INVAL, "a `max` of at least one cell", most));
    }
    let bytes = read_up_to(rustix::stdio::stdin(), u64::from(most) * dtype.size())?;
    (!bytes.is_empty()).then(|| Source::of_bytes(dtype, bytes)).transpose()
}

pub fn length(path: &Path) -> Result<u64> {
    match path.metadata()? {
        metadata if metadata.is_dir() => Err(io::Error::from(Errno::ISDIR).into()),
        metadata => Ok(metadata.len()),
    }
}
