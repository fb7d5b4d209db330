//! Standard output and standard error.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::fd::BorrowedFd;
use std::sync::Arc;

use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::stdio::{stderr, stdout};

use crate::Error;

/// What a pipe holds on Linux.
const BUFFER_SIZE: usize = 64 << 10;

/// Buffers standard output. It is shared, so that the thread which reports a fail-stop can flush it.
#[derive(Clone)]
pub struct Console {
    output: Arc<Mutex<BufWriter<Stream>>>,
    is_terminal: bool,
}

fn short_write(_: io::Error) -> Error {
    Error::FailStop("a short write on a standard stream".into())
}

impl Console {
    pub fn new() -> Console {
        let output = BufWriter::with_capacity(BUFFER_SIZE, Stream(stdout()));
        Console { output: Arc::new(Mutex::new(output)), is_terminal: stdout().is_terminal() }
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        self.output.lock().write_all(bytes).map_err(short_write)?;
        // Someone who is watching wants to see a line before the long computation that follows it.
        if self.is_terminal { self.flush() } else { Ok(()) }
    }

    pub fn write_error(&self, bytes: &[u8]) -> Result<(), Error> {
        self.flush()?;
        Stream(stderr()).write_all(bytes).map_err(short_write)
    }

    pub fn flush(&self) -> Result<(), Error> {
        self.output.lock().flush().map_err(short_write)
    }
}

/// Unlike the standard library's streams, this reports EBADF, and waits if it was inherited in non-blocking mode.
struct Stream(BorrowedFd<'static>);

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            match rustix::io::write(self.0, bytes) {
                Err(Errno::AGAIN) => poll(&mut [PollFd::new(&self.0, PollFlags::OUT)], None)?,
                result => return Ok(result?),
            };
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
