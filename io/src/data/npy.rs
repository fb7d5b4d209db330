//! NumPy's `.npy` files: a header that is a Python dictionary, and then the cells.

use std::fs::File;
use std::path::Path;

use npyz::{DType, WriteOptions, WriterBuilder};
use rustix::io::Errno;

use super::npy_header::Header;
use super::source::{open_file, read_up_to};
use super::{Dtype, Failure, Result, Source, cells_in, must_fill, sink};

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limits.
const LONGEST_HEADER: u64 = 10_000;
const MOST_DIMENSIONS: usize = 64;

/// The array's shape and its cells. An extent of 0 in `wanted` stands for any.
pub fn open(path: &Path, dtype: Dtype, wanted: Option<&[u32]>) -> Result<(Vec<u32>, Source)> {
    let file = open_file(path)?;
    let (offset, text) = header_text(&file)?;
    let header = Header::parse(&text)?;
    let is_big_endian = header.is_big_endian(dtype)?;
    if let Some(wanted) = wanted {
        must_have_shape(&header.shape, wanted)?;
    }
    let mut source = Source::next(file, dtype, offset, cells_in(&header.shape))?;
    let too_long = |_| Failure::mismatch(Errno::FBIG, "extents below 2^32", format!("{:?}", header.shape));
    let shape: Vec<u32> = header
        .shape
        .iter()
        .map(|&extent| extent.try_into())
        .collect::<std::result::Result<_, _>>()
        .map_err(too_long)?;
    source.is_big_endian = is_big_endian;
    source.fortran_shape = (header.is_fortran && shape.len() > 1).then(|| shape.clone());
    Ok((shape, source))
}

pub fn save(path: &Path, dtype: Dtype, shape: &[u32], cells: &[u8]) -> Result<()> {
    must_fill(shape, cells.len() as u64 / dtype.size())?;
    if shape.len() > MOST_DIMENSIONS {
        return Err(Failure::mismatch(Errno::INVAL, format!("at most {MOST_DIMENSIONS} dimensions"), shape.len()));
    }
    let order = if dtype.size() == 1 { '|' } else { '<' };
    let dtype = DType::Plain(format!("{order}{}", dtype.code).parse().expect("the codes are NumPy's"));
    let shape: Vec<_> = shape.iter().map(|&extent| extent.into()).collect();
    let header = WriteOptions::new_header_only().dtype(dtype).shape(&shape).writer(Vec::new()).write_header_only()?;
    sink::replace(path, &[&header, cells])
}

pub(super) fn damaged(expected: &str, found: impl std::fmt::Display) -> Failure {
    Failure::mismatch(Errno::BADMSG, expected, found)
}

/// The number of bytes before the cells, and the dictionary among them.
fn header_text(file: &File) -> Result<(u64, String)> {
    let mut bytes = read_up_to(file, MAGIC.len() as u64 + 2)?;
    let length_size = match bytes.strip_prefix(MAGIC) {
        Some([1, 0]) => 2,
        Some([2 | 3, 0]) => 4,
        Some([major, minor]) => return Err(damaged("version 1.0, 2.0 or 3.0 of .npy", format!("{major}.{minor}"))),
        _ if bytes.is_empty() => return Err(damaged("a .npy file", "an empty file")),
        _ if bytes.starts_with(b"PK") => return Err(damaged("a .npy file", "a zip archive such as .npz: unzip it")),
        _ => return Err(damaged("a .npy file", format!("one that starts with \"{}\"", bytes.escape_ascii()))),
    };
    let mut take = |count: u64| {
        let part = read_up_to(file, count)?;
        let expected = bytes.len() as u64 + count;
        bytes.extend(&part);
        match bytes.len() as u64 {
            found if found == expected => Ok(part),
            found => Err(Failure::mismatch(Errno::NODATA, format!("{expected} bytes of header"), found)),
        }
    };
    let length = take(length_size)?.iter().rev().fold(0, |length, &byte| length << 8 | u64::from(byte));
    if length > LONGEST_HEADER {
        return Err(damaged(&format!("a header of at most {LONGEST_HEADER} bytes"), length));
    }
    let text = String::from_utf8_lossy(&take(length)?).into_owned();
    Ok((bytes.len() as u64, text))
}

fn must_have_shape(found: &[u64], wanted: &[u32]) -> Result<()> {
    let fits = |(&found, &wanted): (&u64, &u32)| wanted == 0 || found == u64::from(wanted);
    if found.len() == wanted.len() && found.iter().zip(wanted).all(fits) {
        return Ok(());
    }
    let wanted: Vec<_> =
        wanted.iter().map(|&extent| if extent == 0 { "any".into() } else { extent.to_string() }).collect();
    Err(Failure::mismatch(Errno::INVAL, format!("the shape [{}]", wanted.join(", ")), format!("{found:?}")))
}
