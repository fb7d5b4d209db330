//! Open files. Any operation may block its thread.

use std::ffi::OsStr;
use std::fs::{File, OpenOptions};
use std::io::{self, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::Arc;

use parking_lot::Mutex;
use rustix::io::{Errno, pread, read, retry_on_intr, write};

use super::characters::{Leftover, Unit};
use super::{MOST_STREAM_READ, read_with};
use crate::table::{Handle, Kind, Table};
use bend_runtime::Error;

/// A clone shares the table, which is never locked during a system call.
#[derive(Clone)]
pub struct Files(Arc<Mutex<Table<Arc<Open>>>>);

struct Open {
    file: File,
    /// Its path, if it is for writing.
    written: Option<String>,
    leftover: Mutex<Leftover>,
}

impl Default for Files {
    fn default() -> Files {
        Files(Arc::new(Mutex::new(Table::new(Kind::File))))
    }
}

impl Open {
    /// One read, from the offset if there is one, and otherwise from the file's position.
    fn read(&self, offset: Option<u32>, max: usize) -> io::Result<Vec<u8>> {
        let mut size = max.min(i32::MAX as usize);
        if size > MOST_STREAM_READ {
            size = size.min(MOST_STREAM_READ.max(self.file.metadata()?.len() as usize));
        }
        loop {
            let bytes = read_with(size, |buffer| match offset {
                Some(offset) => Ok(pread(&self.file, buffer, offset.into())?.0),
                None => Ok(read(&self.file, buffer)?.0),
            });
            if !bytes.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {
                return bytes;
            }
        }
    }

    /// A file system that delays its writes, as NFS does, reports their failure only now.
    fn close(self: Arc<Open>) -> Result<(), Error> {
        let Some(Open { file, written: Some(path), .. }) = Arc::into_inner(self) else { return Ok(()) };
        nix::unistd::close(file).map_err(|errno| Error::FailStop(format!("{path}: a write failed: {}", errno.desc())))
    }
}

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
        let written = (mode != b"r").then(|| String::from_utf8_lossy(path).into_owned());
        Ok(self.0.lock().insert(Arc::new(Open { file, written, leftover: Mutex::default() })))
    }

    fn get(&self, handle: Handle) -> io::Result<Arc<Open>> {
        Ok(self.0.lock().get(handle).cloned().ok_or(Errno::BADF)?)
    }

    pub fn read(&self, handle: Handle, max: u32, unit: Unit) -> io::Result<Vec<u8>> {
        let open = self.get(handle)?;
        let mut leftover = open.leftover.lock();
        let bytes = leftover.read(max as usize, unit, |max| open.read(None, max))?;
        // A file that has a position takes the rest back, so that the next read is as long as ever.
        if !leftover.0.is_empty() && (&open.file).seek_relative(-(leftover.0.len() as i64)).is_ok() {
            leftover.0.clear();
        }
        Ok(bytes)
    }

    pub fn read_at(&self, handle: Handle, offset: u32, max: u32) -> io::Result<Vec<u8>> {
        self.get(handle)?.read(Some(offset), max as usize)
    }

    pub fn size(&self, handle: Handle) -> io::Result<u32> {
        Ok(self.get(handle)?.file.metadata()?.len().try_into().map_err(|_| Errno::OVERFLOW)?)
    }

    pub fn write(&self, handle: Handle, bytes: &[u8]) -> io::Result<()> {
        let mut file = &self.get(handle)?.file;
        // Even with nothing to write, a file that is open for reading must refuse.
        let written = retry_on_intr(|| write(file, bytes))?;
        file.write_all(&bytes[written..])
    }

    pub fn close(&self, handle: Handle) -> Result<(), Error> {
        let open = self.0.lock().remove(handle);
        open.map_or(Ok(()), Open::close)
    }

    pub fn close_all(&self) -> Result<(), Error> {
        let all = std::mem::replace(&mut *self.0.lock(), Table::new(Kind::File));
        all.into_values().try_for_each(Open::close)
    }
}
