//! The dynamic loader.

use std::ffi::{CStr, OsStr, c_void};
use std::mem::{self, ManuallyDrop};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use libloading::Library;

use super::{Artifact, Error, memory_file};

pub fn load(artifact: &Artifact) -> Result<Library, Error> {
    // SAFETY: loading runs the library's initialisers. It was built from the runtime's own source, lies in a
    // folder that only this user can write, and has just been built or had its digest checked.
    unsafe { Library::new(artifact.path()) }.map_err(|error| Error::Load(loader_message(&error)))
}

/// Loads a library that was built from the runtime's own source, and that is in no file.
pub fn load_from_memory(contents: &[u8]) -> Result<Library, Error> {
    // The loader knows a library by its path, so the descriptor's number must never be used again.
    let file = ManuallyDrop::new(memory_file(contents)?);
    // SAFETY: loading runs the library's initialisers, which are the runtime's own.
    unsafe { Library::new(format!("/proc/self/fd/{}", file.as_raw_fd())) }
        .map_err(|error| Error::Load(loader_message(&error)))
}

/// The loader's own words, which `libloading` keeps in the error's source.
pub fn loader_message(error: &libloading::Error) -> String {
    std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string)
}

/// The file that the loader has mapped at an address, and the address at which that file starts.
///
/// # Safety
/// No library that holds the address is unloaded meanwhile.
pub unsafe fn library_at(address: *const c_void) -> Option<(PathBuf, usize)> {
    // SAFETY: zeros are a valid `Dl_info`, and `dladdr` only compares the address. The name that it gives is a C string
    // that lasts while the library is loaded.
    unsafe {
        let mut found: libc::Dl_info = mem::zeroed();
        let is_known = libc::dladdr(address, &mut found) != 0 && !found.dli_fname.is_null();
        is_known.then(|| (OsStr::from_bytes(CStr::from_ptr(found.dli_fname).to_bytes()).into(), found.dli_fbase.addr()))
    }
}
