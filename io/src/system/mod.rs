//! Files, processes and sockets, in terms of bytes and error numbers.

mod characters;
mod files;
mod mapping;
mod process;
mod sockets;
mod stream;

use std::io;
use std::mem::MaybeUninit;

pub use characters::Unit;
pub use files::Files;
pub use mapping::map_privately;
pub use process::run_process;
use rustix::io::Errno;
pub use sockets::{Sockets, address};
pub use stream::{DESCRIPTORS, Destination, Stream};

/// More than a pipe or a socket holds. Programs pass a huge `max` to mean "everything", and no buffer need be as large.
const MOST_STREAM_READ: usize = 16 << 20;

/// Lends `read` a buffer of this size, and keeps the part that it filled.
fn read_with(size: usize, read: impl FnOnce(&mut [MaybeUninit<u8>]) -> io::Result<&mut [u8]>) -> io::Result<Vec<u8>> {
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(size).map_err(|_| Errno::NOMEM)?;
    Ok(read(&mut buffer.spare_capacity_mut()[..size])?.to_vec())
}

pub fn strerror(errno: Errno) -> String {
    let message = io::Error::from(errno).to_string();
    message.trim_end_matches(&format!(" (os error {})", errno.raw_os_error())).to_owned()
}
