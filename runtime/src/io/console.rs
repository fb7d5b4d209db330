//! Standard output and standard error.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::Error;

/// Buffers standard output. It is shared, so that the thread which reports a fail-stop can flush it.
#[derive(Clone)]
pub struct Console {
    output: Arc<Mutex<BufWriter<Stdout>>>,
    is_terminal: bool,
}

fn short_write(_: io::Error) -> Error {
    Error::FailStop("a short write on a standard stream".into())
}

impl Console {
    pub fn new() -> Console {
        Console { output: Arc::new(Mutex::new(BufWriter::new(io::stdout()))), is_terminal: io::stdout().is_terminal() }
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        self.output.lock().write_all(bytes).map_err(short_write)?;
        // Someone who is watching wants to see a line before the long computation that follows it.
        if self.is_terminal { self.flush() } else { Ok(()) }
    }

    pub fn write_error(&self, bytes: &[u8]) -> Result<(), Error> {
        self.flush()?;
        io::stderr().write_all(bytes).map_err(short_write)
    }

    pub fn flush(&self) -> Result<(), Error> {
        self.output.lock().flush().map_err(short_write)
    }
}
