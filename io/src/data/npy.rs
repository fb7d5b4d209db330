//! NumPy's `.npy` files: a header that is a Python dictionary, and then the cells.

use std::fs::File;
use std::path::Path;

use npyz::{DType, Endianness, NpyHeader, Order, WriteOptions, WriterBuilder};
use rustix::io::Errno;

use super::source::{open_file, read_up_to};
use super::{Dtype, Failure, Result, Source, cells_in, must_fill, sink};

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limits.
const LONGEST_HEADER: u64 = 10_000;
const MOST_DIMENSIONS: usize = 64;

/// The array's shape and its cells. An extent of 0 in `wanted` stands for any.
pub fn open(path: &Path, dtype: Dtype, wanted: Option<&[u32]>) -> Result<(Vec<u32>, Source)> {
    let file = open_file(path)?;
    let header = header_bytes(&file)?;
    let offset = header.len() as u64;
    let header = parse(&header)?;
    let is_big_endian = byte_order(&header.dtype(), dtype)? == Endianness::Big;
    if let Some(wanted) = wanted {
        must_have_shape(header.shape(), wanted)?;
    }
    let mut source = Source::next(file, dtype, offset, cells_in(header.shape()))?;
    // No extent is more than the number of cells, which fits.
    let shape: Vec<_> = header.shape().iter().map(|&extent| extent as u32).collect();
    source.is_big_endian = is_big_endian;
    source.fortran_shape = (header.order() == Order::Fortran && shape.len() > 1).then(|| shape.clone());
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

fn damaged(expected: &str, found: impl std::fmt::Display) -> Failure {
    Failure::mismatch(Errno::BADMSG, expected, found)
}

/// All that comes before the cells. The parser would allocate any length that a damaged file claims.
fn header_bytes(file: &File) -> Result<Vec<u8>> {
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
    // A plain array has one pair of each. The parser takes time exponential in their nesting.
    if take(length)?.iter().filter(|byte| b"([{".contains(byte)).count() > 3 {
        return Err(Failure::mismatch(Errno::INVAL, "an array of numbers", "records, or a damaged header"));
    }
    Ok(bytes)
}

fn parse(header: &[u8]) -> Result<NpyHeader> {
    // Python 2 wrote a long extent as `3L`, which NumPy still reads. The length's own bytes come before any such.
    let is_suffix = |at: usize| at > MAGIC.len() + 6 && header[at] == b'L' && header[at - 1].is_ascii_digit();
    let modern: Vec<_> = (0..header.len()).map(|at| if is_suffix(at) { b' ' } else { header[at] }).collect();
    NpyHeader::from_reader(&modern[..]).map_err(|_| {
        let text = String::from_utf8_lossy(&header[MAGIC.len() + 4..]);
        let text: String = text.trim().chars().filter(|c| !c.is_control()).take(200).collect();
        damaged("a header with `descr`, `fortran_order` and `shape`", format!("`{text}`"))
    })
}

/// Fails unless the file's cells have the wanted type.
fn byte_order(found: &DType, wanted: Dtype) -> Result<Endianness> {
    let describe = |dtype: Dtype| format!("{} (NumPy's {})", dtype.name, dtype.code);
    let found = match found {
        DType::Plain(found) => {
            let code = &found.to_string()[1..];
            match Dtype::ALL.into_iter().find(|dtype| dtype.code == code) {
                Some(dtype) if dtype == wanted => return Ok(found.endianness()),
                Some(dtype) => describe(dtype),
                None => format!("NumPy's {code}, which Bend lacks: convert it with `astype`"),
            }
        }
        _ => "records".to_owned(),
    };
    Err(Failure::mismatch(Errno::INVAL, format!("cells of {}", describe(wanted)), found))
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
