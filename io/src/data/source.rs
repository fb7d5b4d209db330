//! Cells that have been found and counted, and wait for a block to be read into.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;
use std::thread;

use memmap2::MmapMut;
use rustix::io::Errno;

use super::encoding::Encoding;
use super::{Dtype, Failure, Result, cells_in, npz, order};
use crate::system::{Destination, Stream, map_privately};

/// Most of a large read is page faults, which threads take side by side. Below this, starting one is not worth it.
const LEAST_FOR_A_THREAD: usize = 1 << 20;
/// Fewer bytes are read faster than they are mapped, and a process may have only so many mappings.
const LEAST_MAPPED: u64 = 256 << 10;
/// Cells that have to be converted are read so many at a time.
const BATCH: usize = 32 << 10;

pub struct Source {
    pub shape: Vec<u32>,
    bytes: Bytes,
    encoding: Encoding,
    pub(super) is_big_endian: bool,
    /// The shape in which it is stored, if its first index varies fastest.
    pub(super) fortran_shape: Option<Vec<u32>>,
    pub(super) may_be_mapped: bool,
}

pub(super) enum Bytes {
    /// They go from the file to the block with no stop between.
    File {
        file: Arc<File>,
        offset: u64,
    },
    /// A pipe's length is not known until it has been read.
    Memory(Vec<u8>),
    Archive(npz::Member),
}

/// Fills a buffer with the next bytes of a source.
type Reader<'a> = &'a mut dyn FnMut(&mut [u8]) -> io::Result<()>;

/// Standard input is read from where it stands, whether it is a pipe or a file.
pub(super) fn open_file(path: &Path) -> io::Result<File> {
    match Destination::of(path)? {
        Destination::Descriptor(0) => Ok(rustix::stdio::stdin().try_clone_to_owned()?.into()),
        _ => File::open(path),
    }
}

/// A file that is read by offsets, and its length.
pub(super) fn open_regular(path: &Path) -> Result<(File, u64)> {
    let file = File::open(path)?;
    match file.metadata()? {
        metadata if metadata.is_file() => Ok((file, metadata.len())),
        metadata if metadata.is_dir() => Err(io::Error::from(Errno::ISDIR).into()),
        _ => Err(no_offsets()),
    }
}

pub(super) fn no_offsets() -> Failure {
    Failure::mismatch(Errno::SPIPE, "a file", "a stream, which has no offsets")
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
    /// The caller has seen that the bytes are enough.
    pub(super) fn new(encoding: Encoding, shape: &[u64], bytes: Bytes) -> Result<Source> {
        let shape = extents(shape)?;
        Ok(Source { shape, bytes, encoding, is_big_endian: false, fortran_shape: None, may_be_mapped: false })
    }

    /// The next cells of a file, whose position moves past them. A failure says that they were due at `offset`.
    pub(super) fn next(mut file: File, encoding: Encoding, offset: u64, shape: &[u64]) -> Result<Source> {
        let wanted = cells_in(&extents(shape)?).saturating_mul(encoding.size() as u64);
        let (found, bytes) = match bytes_left(&file)? {
            Some(left) => {
                let offset = file.stream_position()?;
                file.seek_relative(left.min(wanted).cast_signed())?;
                (left, Bytes::File { file: file.into(), offset })
            }
            None => read_up_to(file, wanted).map(|bytes| (bytes.len() as u64, Bytes::Memory(bytes)))?,
        };
        must_hold(found, encoding, offset, shape)?;
        Source::new(encoding, shape, bytes)
    }

    pub(super) fn of_bytes(dtype: Dtype, bytes: Vec<u8>) -> Result<Source> {
        Source::new(dtype.encoding, &[whole_cells(dtype, bytes.len() as u64)?], Bytes::Memory(bytes))
    }

    /// Fails unless it has so many axes. No tensor has none, so a scalar passes for a slice of one cell.
    pub fn with_rank(self, rank: u32) -> Result<Source> {
        match self.shape.len() {
            0 if rank == 1 => self.flattened(),
            found if found == rank as usize => Ok(self),
            _ => Err(Failure::mismatch(Errno::INVAL, format!("rank {rank}"), format!("the shape {:?}", self.shape))),
        }
    }

    /// The same cells, on one axis.
    pub fn flattened(self) -> Result<Source> {
        Ok(Source { shape: vec![fit_for_slice(cells_in(&self.shape))?], ..self })
    }

    pub fn cells_in_rows(&self, rows: u32) -> Result<u32> {
        let cells = cells_in(&self.shape[1..]).saturating_mul(rows.into());
        let expected = "fewer than 2^32 cells in a rank's slab";
        cells.try_into().map_err(|_| Failure::mismatch(Errno::FBIG, expected, format!("{cells}: use more ranks")))
    }

    /// The cells as they lie in the file, if they may be used there. A write to them copies its page.
    pub fn mapped(&self, dtype: Dtype) -> Option<MmapMut> {
        let (Bytes::File { file, offset }, length) = (&self.bytes, cells_in(&self.shape) * dtype.size()) else {
            return None;
        };
        let is_usable = self.may_be_mapped && self.encoding == dtype.encoding && offset.is_multiple_of(dtype.size());
        (is_usable && length >= LEAST_MAPPED).then(|| map_privately(file, *offset, length as usize).ok())?
    }

    /// Fills a block of exactly its size with little-endian cells, the last index varying fastest.
    pub fn read_into(&self, block: &mut [u8], dtype: Dtype, threads: usize) -> Result<()> {
        match &self.bytes {
            Bytes::File { .. } => self.read_run(0, block, dtype, threads)?,
            Bytes::Memory(bytes) => {
                let mut rest = &bytes[..];
                self.decode(&mut |buffer| rest.read_exact(buffer), block, dtype)?;
            }
            Bytes::Archive(member) => {
                member.read(|reader| self.decode(&mut |buffer| reader.read_exact(buffer), block, dtype))?;
            }
        }
        self.fortran_shape.as_ref().map_or(Ok(()), |shape| order::from_fortran(block, shape, dtype.size()))
    }

    /// The same, for some indices of the first axis.
    pub fn read_rows_into(&self, rows: Range<u32>, block: &mut [u8], dtype: Dtype, threads: usize) -> Result<()> {
        let (all, first) = (u64::from(self.shape[0]), u64::from(rows.start));
        match &self.fortran_shape {
            _ if rows == (0..self.shape[0]) => self.read_into(block, dtype, threads),
            None => self.read_run(first * cells_in(&self.shape[1..]), block, dtype, threads),
            Some(shape) => {
                for (column, run) in (0..).zip(block.chunks_mut(rows.len() * dtype.size() as usize)) {
                    self.read_run(column * all + first, run, dtype, 1)?;
                }
                order::from_fortran(block, &[&[rows.len() as u32], &shape[1..]].concat(), dtype.size())
            }
        }
    }

    /// Reads cells that follow one another in a file, from the one with this number.
    fn read_run(&self, first: u64, block: &mut [u8], dtype: Dtype, threads: usize) -> Result<()> {
        let Bytes::File { file, offset } = &self.bytes else { return Err(no_offsets()) };
        let size = dtype.size() as usize;
        let share = block.len().div_ceil(threads).max(LEAST_FOR_A_THREAD).next_multiple_of(size);
        let mut parts = (first..).step_by(share / size).zip(block.chunks_mut(share));
        let read = |(first, part): (u64, &mut [u8])| {
            let mut next = offset + first * self.encoding.size() as u64;
            let mut reader = |buffer: &mut [u8]| file.read_exact_at(buffer, next).map(|()| next += buffer.len() as u64);
            self.decode(&mut reader, part, dtype)
        };
        thread::scope(|scope| {
            let own = parts.next();
            let others = parts.map(|part| thread::Builder::new().spawn_scoped(scope, move || read(part)));
            let others = others.collect::<io::Result<Vec<_>>>()?;
            own.map_or(Ok(()), read)?;
            others.into_iter().try_for_each(|other| other.join().expect("a read does not panic"))
        })
    }

    fn decode(&self, reader: Reader, block: &mut [u8], dtype: Dtype) -> Result<()> {
        let mut read = |stored: &mut [u8]| {
            reader(stored).map(|()| self.is_big_endian.then(|| order::swap_bytes(stored, self.encoding.size())))
        };
        if self.encoding == dtype.encoding {
            return Ok(read(block).map(drop)?);
        }
        let (size, mut stored) = (dtype.size() as usize, Vec::new());
        for cells in block.chunks_mut(BATCH * size) {
            stored.resize(cells.len() / size * self.encoding.size(), 0);
            read(&mut stored)?;
            dtype.convert(cells, &stored, self.encoding).map_err(|value| {
                let found = format!("{}, whose {value} would change", self.encoding);
                Failure::mismatch(Errno::INVAL, format!("cells of {}", dtype.encoding), found)
            })?;
        }
        Ok(())
    }
}

fn fit_for_slice(cells: u64) -> Result<u32> {
    let expected = "fewer than 2^32 cells, which is all that a slice holds";
    cells.try_into().map_err(|_| Failure::mismatch(Errno::FBIG, expected, cells))
}

fn extents(shape: &[u64]) -> Result<Vec<u32>> {
    let too_long = |_| Failure::mismatch(Errno::FBIG, "fewer than 2^32 cells on each axis", format!("{shape:?}"));
    shape.iter().map(|&extent| u32::try_from(extent).map_err(too_long)).collect()
}

/// Fails unless so many bytes, which start at `offset`, are enough for an array.
pub(super) fn must_hold(bytes: u64, encoding: Encoding, offset: u64, shape: &[u64]) -> Result<()> {
    let cells = cells_in(shape);
    match cells.saturating_mul(encoding.size() as u64) {
        wanted if wanted <= bytes => Ok(()),
        wanted => {
            let expected = format!("{wanted} bytes from offset {offset}, for {cells} cells of {encoding:?}");
            Err(Failure::mismatch(Errno::NODATA, expected, bytes))
        }
    }
}

pub(super) fn whole_cells(dtype: Dtype, bytes: u64) -> Result<u64> {
    if bytes.is_multiple_of(dtype.size()) {
        return Ok(bytes / dtype.size());
    }
    let expected = format!("whole cells of {dtype}, of {} bytes each", dtype.size());
    Err(Failure::mismatch(Errno::NODATA, expected, format!("{bytes} bytes")))
}
