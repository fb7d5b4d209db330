//! Descriptors that the process has inherited, and the paths that name them.

use std::io::{self, Read, Write};
use std::os::fd::{BorrowedFd, RawFd};
use std::path::{Path, PathBuf};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;

/// The folder in which each of this process's descriptors is a link.
pub const DESCRIPTORS: &str = "/proc/self/fd";
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Unlike the standard library's streams, this never reads ahead, reports EBADF, and waits if it was inherited in
/// non-blocking mode.
pub struct Stream<'a>(pub BorrowedFd<'a>);

impl Stream<'_> {
    fn when_ready(&self, event: PollFlags, mut act: impl FnMut() -> rustix::io::Result<usize>) -> io::Result<usize> {
        loop {
            match act() {
                Err(Errno::AGAIN) => poll(&mut [PollFd::new(&self.0, event)], None)?,
                result => return Ok(result?),
            };
        }
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.when_ready(PollFlags::IN, || rustix::io::read(self.0, &mut *buffer))
    }
}

impl Write for Stream<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.when_ready(PollFlags::OUT, || rustix::io::write(self.0, bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Where a path's symbolic links lead.
pub enum Destination {
    /// Opening the path again would lose the descriptor's position.
    Descriptor(RawFd),
    /// It need not exist yet.
    Path(PathBuf),
}

impl Destination {
    pub fn of(path: &Path) -> io::Result<Destination> {
        // The system's own error for an empty path has a number.
        let mut target = if path.as_os_str().is_empty() { Err(Errno::NOENT)? } else { std::path::absolute(path)? };
        for _ in 0..=MOST_LINKS {
            let Ok(next) = target.read_link() else { return Ok(Destination::Path(target)) };
            if let Some(number) = descriptor(&target) {
                return Ok(Destination::Descriptor(number));
            }
            target.set_file_name(next);
        }
        Err(Errno::LOOP.into())
    }
}

fn descriptor(link: &Path) -> Option<RawFd> {
    let number = link.file_name()?.to_str()?.parse().ok()?;
    (link.parent()?.canonicalize().ok()? == Path::new(DESCRIPTORS).canonicalize().ok()?).then_some(number)
}
