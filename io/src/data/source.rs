//! Cells that have been found and counted, and wait for a block to be read into.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::thread;

use rustix::io::Errno;

use super::{Dtype, Failure, Result, order};
use crate::system::{Destination, Stream};

/// Most of a large read is page faults, which threads take side by side. Below this, starting one is not worth it.
const LEAST_FOR_A_THREAD: usize = 32 << 20;

pub struct Source {
    pub path: PathBuf,
    pub dtype: Dtype,
    pub cells: u32,
    bytes: Bytes,
    pub(super) is_big_endian: bool,
    /// The array's shape, if its first index varies fastest.
    pub(super) fortran_shape: Option<Vec<u32>>,
}

enum Bytes {
    /// They go from the file to the block with no stop between.
    InFile { file: File, offset: u64 },
    /// A pipe's length is not known until it has been read.
    InMemory(Vec<u8>),
}

/// Standard input is read from where it stands, whether it is a pipe or a file.
pub(super) fn open_file(path: &Path) -> io::Result<File> {
    match Destination::of(path)? {
        Destination::Descriptor(0) => Ok(rustix::stdio::stdin().try_clone_to_owned()?.into()),
        _ => File::open(path),
    }
}

/// The bytes that are left in a file, unless it has to be read to find out. Those under `/proc` claim to be empty.
pub(super) fn bytes_left(mut file: &File) -> io::Result<Option<u64>> {
    let metadata = file.metadata()?;
    let is_known = metadata.is_file() && metadata.len() > 0;
    is_known.then(|| Ok(metadata.len().saturating_sub(file.stream_position()?))).transpose()
}

/// Reads until it has `most` bytes or the stream ends.
pub(super) fn read_up_to(stream: impl AsFd, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Stream(stream.as_fd()).take(most).read_to_end(&mut bytes).map(|_| bytes)
}

impl Source {
    /// The next `cells` cells of a file, whose position moves past them. A failure says that they were due at `offset`.
    pub(super) fn next(mut file: File, dtype: Dtype, offset: u64, cells: u64) -> Result<Source> {
        let wanted = u64::from(fit_for_slice(cells)?) * dtype.size();
        let (found, bytes) = match bytes_left(&file)? {
            Some(left) => {
                let offset = file.stream_position()?;
                file.seek_relative(left.min(wanted).cast_signed())?;
                (left, Bytes::InFile { file, offset })
            }
            None => read_up_to(file, wanted).map(|bytes| (bytes.len() as u64, Bytes::InMemory(bytes)))?,
        };
        if found < wanted {
            let expected = format!("{wanted} bytes from offset {offset}, for {cells} cells of {}", dtype.name);
            return Err(Failure::mismatch(Errno::NODATA, expected, found));
        }
        Source::new(dtype, cells, bytes)
    }

    pub(super) fn of_bytes(dtype: Dtype, bytes: Vec<u8>) -> Result<Source> {
        Source::new(dtype, whole_cells(dtype, bytes.len() as u64)?, Bytes::InMemory(bytes))
    }

    fn new(dtype: Dtype, cells: u64, bytes: Bytes) -> Result<Source> {
        let cells = fit_for_slice(cells)?;
        Ok(Source { path: PathBuf::new(), dtype, cells, bytes, is_big_endian: false, fortran_shape: None })
    }

    /// Fills a block of exactly its size with little-endian cells, the last index varying fastest.
    pub fn read_into(&self, block: &mut [u8], threads: usize) -> Result<()> {
        let size = self.dtype.size();
        match (&self.bytes, &self.fortran_shape) {
            (Bytes::InMemory(bytes), None) => block.copy_from_slice(bytes),
            (Bytes::InMemory(bytes), Some(shape)) => order::from_fortran(block, bytes, shape, size),
            (Bytes::InFile { file, offset }, None) => read_at(file, *offset, block, threads)?,
            (Bytes::InFile { file, offset }, Some(shape)) => {
                let mut bytes = Vec::new();
                bytes.try_reserve_exact(block.len()).map_err(io::Error::from)?;
                read_at(file, *offset, block, threads)?;
                bytes.extend_from_slice(block);
                order::from_fortran(block, &bytes, shape, size);
            }
        }
        if self.is_big_endian {
            order::swap_bytes(block, size);
        }
        Ok(())
    }
}

pub(super) fn whole_cells(dtype: Dtype, bytes: u64) -> Result<u64> {
    if bytes.is_multiple_of(dtype.size()) {
        return Ok(bytes / dtype.size());
    }
    let expected = format!("whole cells of {}, of {} bytes each", dtype.name, dtype.size());
    Err(Failure::mismatch(Errno::NODATA, expected, format!("{bytes} bytes")))
}

fn fit_for_slice(cells: u64) -> Result<u32> {
    u32::try_from(cells)
        .map_err(|_| Failure::mismatch(Errno::FBIG, "fewer than 2^32 cells, which is all that a slice holds", cells))
}

fn read_at(file: &File, offset: u64, block: &mut [u8], threads: usize) -> Result<()> {
    let share = block.len().div_ceil(threads).max(LEAST_FOR_A_THREAD);
    let mut reads = (offset..).step_by(share).zip(block.chunks_mut(share));
    let read = |(offset, part): (u64, &mut [u8])| file.read_exact_at(part, offset);
    let outcome = thread::scope(|scope| {
        let own = reads.next();
        let others = reads.map(|part| thread::Builder::new().spawn_scoped(scope, move || read(part)));
        let others = others.collect::<io::Result<Vec<_>>>()?;
        own.map_or(Ok(()), read)?;
        others.into_iter().try_for_each(|other| other.join().expect("a read does not panic"))
    });
    outcome.map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => {
            Failure { errno: Errno::NODATA, text: "the file became shorter while it was read".into() }
        }
        _ => error.into(),
    })
}
