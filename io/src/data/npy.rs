//! NumPy's `.npy` files: a header that is a Python dictionary, and then the cells.

use std::fs::File;
use std::io::Read;
use std::os::fd::AsFd;
use std::path::Path;

use npyz::{DType, WriteOptions, WriterBuilder};
use rustix::io::Errno;

use super::npy_header::Header;
use super::source::{open_file, open_regular};
use super::{Array, Dtype, Failure, Result, Source, sink};
use crate::system::Stream;

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limits.
const LONGEST_HEADER: u64 = 10_000;
const MOST_DIMENSIONS: usize = 64;

pub fn open(path: &Path) -> Result<Source> {
    source_in(open_file(path)?)
}

/// It refuses a pipe, from which no rows can be picked.
pub fn open_by_offsets(path: &Path) -> Result<Source> {
    source_in(open_regular(path)?.0)
}

fn source_in(file: File) -> Result<Source> {
    let (offset, header) = read_header(&mut Stream(file.as_fd()))?;
    Source::next(file, header.encoding, offset, &header.shape).map(|source| header.arrange(source))
}

pub fn save(path: &Path, array: &Array) -> Result<()> {
    sink::replace(path, &[&header(array.dtype, &array.shape)?, &array.bytes])
}

/// All that comes before the cells.
pub fn header(dtype: Dtype, shape: &[u32]) -> Result<Vec<u8>> {
    if shape.len() > MOST_DIMENSIONS {
        return Err(Failure::mismatch(Errno::INVAL, format!("at most {MOST_DIMENSIONS} dimensions"), shape.len()));
    }
    let (order, code) = (if dtype.size() == 1 { '|' } else { '<' }, dtype.encoding.code().unwrap_or_default());
    let dtype = DType::Plain(format!("{order}{code}").parse().expect("NumPy has each of Bend's types"));
    let shape: Vec<_> = shape.iter().map(|&extent| extent.into()).collect();
    Ok(WriteOptions::new_header_only().dtype(dtype).shape(&shape).writer(Vec::new()).write_header_only()?)
}

/// Reads up to the cells, and says how many bytes that was.
pub(super) fn read_header(file: &mut dyn Read) -> Result<(u64, Header)> {
    let mut bytes = Vec::new();
    file.take(MAGIC.len() as u64 + 2).read_to_end(&mut bytes)?;
    let other = |found: &str| Err(Failure::damaged("a .npy file", found));
    let length_size = match bytes.strip_prefix(MAGIC) {
        Some([1, 0]) => 2,
        Some([2 | 3, 0]) => 4,
        Some([major, minor]) => {
            return Err(Failure::damaged("version 1.0, 2.0 or 3.0 of .npy", format!("{major}.{minor}")));
        }
        _ if bytes.is_empty() => return other("an empty file"),
        _ if bytes.starts_with(b"PK") => return other("a zip archive: `Npz.read` reads a .npz file"),
        _ => return other(&format!("one that starts with \"{}\"", bytes.escape_ascii())),
    };
    let mut take = |count: u64| {
        let (start, expected) = (bytes.len(), bytes.len() as u64 + count);
        file.take(count).read_to_end(&mut bytes)?;
        match bytes.len() as u64 {
            found if found == expected => Ok(bytes[start..].to_vec()),
            found => Err(Failure::mismatch(Errno::NODATA, format!("{expected} bytes of header"), found)),
        }
    };
    let length = take(length_size)?.iter().rev().fold(0, |length, &byte| length << 8 | u64::from(byte));
    if length > LONGEST_HEADER {
        return Err(Failure::damaged(format!("a header of at most {LONGEST_HEADER} bytes"), length));
    }
    let header = Header::parse(&String::from_utf8_lossy(&take(length)?))?;
    Ok((bytes.len() as u64, header))
}

/// An extent of 0 in `wanted` stands for any.
pub fn must_have_shape(found: &[u32], wanted: &[u32]) -> Result<()> {
    if found.len() == wanted.len() && found.iter().zip(wanted).all(|(&found, &wanted)| wanted == 0 || found == wanted) {
        return Ok(());
    }
    let wanted: Vec<_> =
        wanted.iter().map(|&extent| if extent == 0 { "any".into() } else { extent.to_string() }).collect();
    Err(Failure::mismatch(Errno::INVAL, format!("the shape [{}]", wanted.join(", ")), format!("{found:?}")))
}
