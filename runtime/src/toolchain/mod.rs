//! The system's C and C++ compilers, behind a cache of what they have built.

mod background;
mod cache;
mod compiler;
mod key;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::process::ExitStatus;

use libloading::Library;
use rustix::fs::{MemfdFlags, memfd_create};

pub(crate) use background::{Builder, Leash, serve};
pub(crate) use cache::{Artifact, Cache};
use compiler::Compiler;
pub use compiler::Language;
pub(crate) use key::Key;

/// Why a source text did not become machine code.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no {language} compiler found (tried {tried}); install gcc or clang, or set {} to one", language.variable())]
    NoCompiler { language: Language, tried: String },
    #[error("cannot start {}: {cause}", compiler.display())]
    Start { compiler: PathBuf, cause: io::Error },
    #[error("{} failed ({status}):\n{output}", compiler.display())]
    Failed { compiler: PathBuf, status: ExitStatus, output: String },
    #[error("cannot write compiled code: {0}; set BEND_CACHE to a writable folder with free space")]
    Storage(#[from] io::Error),
    #[error("cannot load compiled code: {0}")]
    Load(String),
}

/// What the compiler is asked to link.
#[derive(Clone, Copy)]
pub(crate) enum Product {
    SharedLibrary,
    Executable,
}

/// Compiles `source`, or finds it compiled, and loads it. It is built with `-shared -fPIC`, `flags` and `-lm`.
///
/// The source is trusted like the runtime itself. Two loads of one source may share their global variables.
pub(crate) fn shared_library(language: Language, source: &str, flags: &[&str]) -> Result<Library, Error> {
    load(&build(language, Product::SharedLibrary, source, flags)?)
}

/// What [`shared_library`] would give, if that needs no compiler to run.
pub(crate) fn cached_library(language: Language, source: &str, flags: &[&str]) -> Result<Option<Library>, Error> {
    let key = Compiler::find(language)?.key_of(Product::SharedLibrary, source, flags);
    Cache::of_user().get(key).map(|artifact| load(&artifact)).transpose()
}

/// Loads a library that was built from the runtime's own source, and that is in no file.
pub(crate) fn load_from_memory(contents: &[u8]) -> Result<Library, Error> {
    // The loader knows a library by its path, so the descriptor's number must never be used again.
    let file = std::mem::ManuallyDrop::new(memory_file(contents)?);
    // SAFETY: loading runs the library's initialisers, which are the runtime's own.
    unsafe { Library::new(format!("/proc/self/fd/{}", file.as_raw_fd())) }
        .map_err(|error| Error::Load(loader_message(&error)))
}

/// A file with no name, open at its start.
pub(crate) fn memory_file(contents: &[u8]) -> io::Result<File> {
    let mut file = File::from(memfd_create("bend", MemfdFlags::CLOEXEC)?);
    file.write_all(contents).and_then(|()| file.rewind()).map(|()| file)
}

/// Compiles `source`, or finds it compiled, and gives the file.
pub(crate) fn build(language: Language, product: Product, source: &str, flags: &[&str]) -> Result<Artifact, Error> {
    Compiler::find(language)?.build(&Cache::of_user(), product, source, flags)
}

/// The program that [`build`] would run.
pub(crate) fn compiler_path(language: Language) -> Result<PathBuf, Error> {
    Ok(Compiler::find(language)?.program().to_owned())
}

pub(crate) fn load(artifact: &Artifact) -> Result<Library, Error> {
    // SAFETY: loading runs the library's initialisers. It was built from the runtime's own source, lies in a
    // folder that only this user can write, and has just been built or had its digest checked.
    unsafe { Library::new(artifact.path()) }.map_err(|error| Error::Load(loader_message(&error)))
}

/// The dynamic loader's own words, which `libloading` keeps in the error's source.
pub(crate) fn loader_message(error: &libloading::Error) -> String {
    std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string)
}
