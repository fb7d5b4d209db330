//! One message for ranks that all fail alike before they have met, as they do at a type error or with no bridge.
//!
//! They have no MPI to agree by, so those of one launcher on one machine meet in a file that is named after the message.
//! The one that locks it speaks. Each adds a byte, and stays until all have, so that the lock lasts and the launcher
//! kills nobody who has yet to speak. Whatever goes wrong, a message is at worst printed again.

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::os::unix::process::parent_id;
use std::thread;
use std::time::{Duration, Instant};

use bend_toolchain::Cache;

use crate::TICK;
use crate::launcher::Launch;

/// The others may never fail.
const LONGEST_STAY: Duration = Duration::from_secs(5);

/// Calls `say`, unless another rank on this machine is saying the same.
pub fn say_once(message: &str, say: impl FnOnce()) {
    let Some(launch) = Launch::of_this_process() else { return say() };
    let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one((parent_id(), message));
    let open = |path| Some((File::options().append(true).create(true).open(&path).ok()?, path));
    let path = Cache::of_user().folder().map(|folder| folder.join(format!("refusal-{digest:016x}")));
    let Some((mut file, path)) = path.and_then(open) else { return say() };
    let speaks = !matches!(file.try_lock(), Err(TryLockError::WouldBlock));
    if speaks {
        say();
    }
    _ = file.write_all(&[0]);
    let (start, expected) = (Instant::now(), launch.local_size().map_or(u64::MAX, |size| size.unsigned_abs().into()));
    while file.metadata().is_ok_and(|metadata| metadata.len() < expected) && start.elapsed() < LONGEST_STAY {
        thread::sleep(TICK);
    }
    _ = fs::remove_file(path);
}
