//! NumPy's `.npz` files: a zip archive with a `.npy` file for each array.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::source::{Bytes, must_hold, open_regular};
use super::{
    Entries, Failure, Named, Result, Source, WriteCells, check_expansion, must_differ, no_such_name, npy, sink,
};

const ENDING: &str = ".npy";

type Shared = Arc<Mutex<ZipArchive<BufReader<File>>>>;

/// One array's file.
pub(super) struct Member {
    archive: Shared,
    index: usize,
    header_bytes: u64,
}

impl From<ZipError> for Failure {
    fn from(error: ZipError) -> Failure {
        match error {
            ZipError::Io(error) => error.into(),
            error => Failure::damaged("a whole .npz file", format!("a fault: {error}")),
        }
    }
}

/// The array of one name, or else all.
pub fn open(path: &Path, wanted: Option<&str>) -> Result<Entries> {
    let (file, length) = open_regular(path)?;
    let archive = ZipArchive::new(BufReader::new(file))?;
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index)?;
        let name = entry.name()?;
        members.push((name.strip_suffix(ENDING).unwrap_or(&name).to_owned(), index, entry.size()));
    }
    if let Some(wanted) = wanted {
        let absent = || no_such_name("an array", wanted, members.iter().map(|(name, ..)| &**name));
        members = vec![members.iter().rfind(|(name, ..)| name == wanted).cloned().ok_or_else(absent)?];
    }
    // Members may overlap, so only their sum says what the archive takes.
    check_expansion(length, members.iter().fold(0, |sum, &(_, _, size)| size.saturating_add(sum)))?;
    let archive = Shared::new(archive.into());
    Ok(members.into_iter().map(|(name, index, size)| (name, open_member(&archive, index, size))).collect())
}

fn open_member(archive: &Shared, index: usize, size: u64) -> Result<Source> {
    let (header_bytes, header) = npy::read_header(&mut archive.lock().by_index(index)?)?;
    must_hold(size.saturating_sub(header_bytes), header.encoding, header_bytes, &header.shape)?;
    let member = Member { archive: Arc::clone(archive), index, header_bytes };
    Source::new(header.encoding, &header.shape, Bytes::Archive(member)).map(|source| header.arrange(source))
}

impl Member {
    /// Lends `read` the cells.
    pub fn read(&self, read: impl FnOnce(&mut dyn Read) -> Result<()>) -> Result<()> {
        let mut archive = self.archive.lock();
        let mut file = archive.by_index(self.index)?;
        io::copy(&mut file.by_ref().take(self.header_bytes), &mut io::sink())?;
        read(&mut file)?;
        // The checksum is tested at the end.
        match file.read(&mut [0])? {
            0 => Ok(()),
            _ => Err(Failure::damaged("nothing after the cells", "more bytes")),
        }
    }
}

/// Without compression, as `np.savez` does it.
pub fn save(path: &Path, arrays: &[Named], write_cells: WriteCells) -> Result<()> {
    must_differ(arrays)?;
    sink::replace_with(path, |file| {
        let mut archive = ZipWriter::new_stream(file);
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
        for (position, Named { name, dtype, shape }) in arrays.iter().enumerate() {
            archive.start_file(format!("{name}{ENDING}"), options)?;
            archive.write_all(&npy::header(*dtype, shape)?)?;
            write_cells(position, &mut archive)?;
        }
        Ok(archive.finish().map(drop)?)
    })
}
