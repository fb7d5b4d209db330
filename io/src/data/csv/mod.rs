//! Tables of numbers as text. [`rows`] splits the text, [`layout`] finds the table in it and [`number`] reads its fields.

mod layout;
mod number;
mod rows;
#[cfg(test)]
mod tests;

use std::fmt::Write;
use std::io;
use std::path::Path;

use rustix::io::Errno;

use self::layout::Layout;
use self::number::Numbers;
use self::rows::Rows;
use super::encoding::{Cell, Encoding, for_dtype};
use super::source::{Bytes, open_file, read_up_to};
use super::{Array, Dtype, Failure, Result, Source, sink};

/// The columns with these names, or else all. A table of one column or one row also has rank 1.
pub fn open(path: &Path, dtype: Dtype, rank: u32, names: &[String]) -> Result<Source> {
    let (shape, cells) = parse(&read_up_to(open_file(path)?, u64::MAX)?, dtype, names)?;
    let source = Source::new(dtype.encoding, &shape, Bytes::Memory(cells))?;
    if rank == 1 && shape.iter().any(|&extent| extent <= 1) { source.flattened() } else { Ok(source) }
}

fn parse(text: &[u8], dtype: Dtype, names: &[String]) -> Result<([u64; 2], Vec<u8>)> {
    let mut rows = Rows::of(text)?;
    let layout = if names.is_empty() { Layout::find(&mut rows) } else { Layout::named(&mut rows, names) }?;
    let (mut numbers, mut count) = (Numbers::new(dtype), 0);
    while let Some(row) = rows.next()? {
        layout.check_strays(row)?;
        for &column in &layout.columns {
            numbers.push(row.field(column), || layout.place(row, column))?;
        }
        count += 1;
    }
    if let Some(row) = rows.quoted_blank.as_ref().filter(|row| layout.is_lone_column_at(row)) {
        numbers.push(b"", || layout.place(row, 0))?;
    }
    Ok(([count, layout.columns.len() as u64], numbers.finish()?))
}

/// With no names there is no header. A float has the fewest digits that read back as the same.
pub fn save(path: &Path, names: &[String], array: &Array) -> Result<()> {
    let columns = match array.shape[..] {
        [_] => 1,
        [_, columns] => columns as usize,
        _ => return Err(Failure::mismatch(Errno::INVAL, "rank 1 or 2", format!("the shape {:?}", array.shape))),
    };
    if !names.is_empty() && names.len() != columns {
        return Err(Failure::mismatch(Errno::INVAL, format!("no names or {columns}"), names.len()));
    }
    fn show<T: Cell>(cell: &[u8], text: &mut String) {
        _ = write!(text, "{:?}", T::read(cell));
    }
    let (show, size, mut text) = (for_dtype!(array.dtype, show), array.dtype.size() as usize, String::new());
    sink::replace_with(path, |file| {
        let mut writer = csv::Writer::from_writer(file);
        if !names.is_empty() {
            writer.write_record(names).map_err(from_writer)?;
        }
        for row in array.bytes.chunks(columns.max(1) * size) {
            for cell in row.chunks(size) {
                text.clear();
                show(cell, &mut text);
                writer.write_field(&text).map_err(from_writer)?;
            }
            writer.write_record(None::<&[u8]>).map_err(from_writer)?;
        }
        Ok(writer.flush()?)
    })
}

/// Keeps the system's error number.
fn from_writer(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        _ => io::ErrorKind::InvalidInput.into(),
    }
}
