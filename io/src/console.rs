//! Standard output and standard error.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};
use std::thread;
use std::time::Duration;

use crossbeam::channel::{Receiver, Sender, bounded};
use parking_lot::Mutex;
use rustix::stdio::{stderr, stdout};

use super::system::Stream;
use bend_runtime::Error;

/// What a pipe holds on Linux.
const BUFFER_SIZE: usize = 64 << 10;
/// The longest that output waits in the buffer, so that a log is current and Ctrl-C loses next to nothing.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

/// Buffers standard output. It is shared, so that the thread which reports a fail-stop can flush it.
#[derive(Clone)]
pub struct Console(Arc<Output>);

struct Output {
    buffer: Mutex<BufWriter<Stream<'static>>>,
    is_terminal: bool,
    /// Tells the thread that flushes, which otherwise sleeps, that the buffer is no longer empty.
    flusher: OnceLock<Sender<()>>,
    /// Whether the flusher has failed, and left it to the next write to find out why.
    is_stuck: AtomicBool,
}

fn short_write(_: io::Error) -> Error {
    Error::FailStop("a short write on a standard stream".into())
}

impl Default for Console {
    fn default() -> Console {
        let buffer = Mutex::new(BufWriter::with_capacity(BUFFER_SIZE, Stream(stdout())));
        Console(Arc::new(Output {
            buffer,
            is_terminal: stdout().is_terminal(),
            flusher: OnceLock::new(),
            is_stuck: AtomicBool::new(false),
        }))
    }
}

impl Console {
    pub fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        let mut buffer = self.0.buffer.lock();
        let was_empty = buffer.buffer().is_empty();
        buffer.write_all(bytes).map_err(short_write)?;
        // Someone who is watching wants to see a line before the long computation that follows it.
        if self.0.is_terminal || self.0.is_stuck.load(Relaxed) {
            return buffer.flush().map_err(short_write);
        }
        if was_empty {
            _ = self.0.flusher.get_or_init(|| self.start_flusher()).try_send(());
        }
        Ok(())
    }

    fn start_flusher(&self) -> Sender<()> {
        let (output, (flusher, calls)) = (Arc::downgrade(&self.0), bounded(1));
        // Without the thread, output only waits longer.
        _ = thread::Builder::new()
            .name("output".into())
            .stack_size(64 << 10)
            .spawn(move || flush_when_called(&output, calls));
        flusher
    }

    pub fn write_error(&self, bytes: &[u8]) -> Result<(), Error> {
        self.flush()?;
        Stream(stderr()).write_all(bytes).map_err(short_write)
    }

    pub fn flush(&self) -> Result<(), Error> {
        self.0.buffer.lock().flush().map_err(short_write)
    }
}

fn flush_when_called(output: &Weak<Output>, calls: Receiver<()>) {
    for () in calls {
        thread::sleep(LONGEST_WAIT);
        let Some(output) = output.upgrade() else { return };
        if output.buffer.lock().flush().is_err() {
            return output.is_stuck.store(true, Relaxed);
        }
    }
}
