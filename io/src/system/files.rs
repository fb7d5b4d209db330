//! Open files. Any operation may block its thread.

use std::ffi::OsStr;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::Arc;

use parking_lot::Mutex;
use rustix::io::{Errno, pread, read, retry_on_intr, write};

use super::{MOST_STREAM_READ, read_with};
use crate::table::{Handle, Table};

/// A clone shares the table, which is never locked during a system call.
#[derive(Clone, Default)]
pub struct Files(Arc<Mutex<Table<Arc<File>>>>);

impl Files {
    pub fn open(&self, path: &[u8], mode: &[u8]) -> io::Result<Handle> {
        let mut options = OpenOptions::new();
        match mode {
            _ if path.contains(&0) => return Err(Errno::ILSEQ.into()),
            b"r" => options.read(true),
            b"w" => options.write(true).create(true).truncate(true),
            b"a" => options.append(true).create(true),
            _ => return Err(Errno::INVAL.into()),
        };
        let file = options.mode(0o644).open(OsStr::from_bytes(path))?;
        Ok(self.0.lock().insert(Arc::new(file)))
    }

    fn get(&self, handle: Handle) -> io::Result<Arc<File>> {
        Ok(self.0.lock().get(handle).cloned().ok_or(Errno::BADF)?)
    }

    /// One read, from the offset if there is one, and otherwise from the file's position.
    pub fn read(&self, handle: Handle, offset: Option<u32>, max: u32) -> io::Result<Vec<u8>> {
        let file = self.get(handle)?;
        let mut size = max.min(i32::MAX as u32) as usize;
        if size > MOST_STREAM_READ {
            size = size.min(MOST_STREAM_READ.max(file.metadata()?.len() as usize));
        }
        loop {
            let bytes = read_with(size, |buffer| match offset {
                Some(offset) => Ok(pread(&file, buffer, offset.into())?.0),
                None => Ok(read(&file, buffer)?.0),
            });
            if !bytes.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {
                return bytes;
            }
        }
    }

    pub fn size(&self, handle: Handle) -> io::Result<u32> {
        Ok(self.get(handle)?.metadata()?.len().try_into().map_err(|_| Errno::OVERFLOW)?)
    }

    pub fn write(&self, handle: Handle, bytes: &[u8]) -> io::Result<()> {
        let mut file = self.get(handle)?;
        // Even with nothing to write, a file that is open for reading must refuse.
        let written = retry_on_intr(|| write(&file, bytes))?;
        file.write_all(&bytes[written..])
    }

    pub fn close(&self, handle: Handle) {
        let file = self.0.lock().remove(handle);
        drop(file);
    }
}
