//! The system's C and C++ compilers and NVRTC, behind a cache of what they have built.

mod background;
mod cache;
mod compiler;
mod key;
mod loader;
pub mod nvrtc;
#[cfg(test)]
mod tests;
mod units;

use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use libloading::Library;
use rustix::fs::{MemfdFlags, memfd_create};

pub use background::offer_as_builder;
pub use background::{Builder, CancelGuard};
pub use cache::{Artifact, Cache};
use compiler::Compiler;
pub use compiler::Language;
pub use key::Key;
pub use loader::{library_at, load, load_from_memory, loader_message};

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
    /// One of the others as a builder has reported it, or the builder's own end.
    #[error("{0}")]
    Builder(String),
    #[error("cannot load compiled code: {0}")]
    Load(String),
}

/// What the compiler is asked to link.
#[derive(Clone, Copy, strum::Display, strum::EnumString)]
pub enum Product {
    SharedLibrary,
    Executable,
}

/// Compiles `source`, or finds it compiled, and loads it. It is built with `-shared -fPIC`, `flags` and `-lm`.
///
/// The source is trusted like the runtime itself. Two loads of one source may share their global variables.
pub fn shared_library(language: Language, source: &str, flags: &[&str]) -> Result<Library, Error> {
    let artifact = build(language, Product::SharedLibrary, source, flags)?;
    // Its folder may forbid execution.
    load(&artifact).or_else(|_| load_from_memory(artifact.contents()))
}

/// What [`shared_library`] would give, if that needs no compiler to run.
pub fn cached_library(language: Language, source: &str, flags: &[&str]) -> Result<Option<Library>, Error> {
    let key = Compiler::find(language)?.key_of(Product::SharedLibrary, source, flags);
    Cache::of_user().get(key).map(|artifact| load(&artifact)).transpose()
}

/// A file with no name, open at its start.
pub fn memory_file(contents: &[u8]) -> io::Result<File> {
    let mut file = File::from(memfd_create("bend", MemfdFlags::CLOEXEC)?);
    file.write_all(contents).and_then(|()| file.rewind()).map(|()| file)
}

/// Compiles `source`, or finds it compiled, and gives the file. It goes by way of a builder if this executable offers one.
pub fn build(language: Language, product: Product, source: &str, flags: &[&str]) -> Result<Artifact, Error> {
    let (compiler, cache) = (Compiler::find(language)?, Cache::of_user());
    let key = compiler.key_of(product, source, flags);
    if let Some(found) = cache.get(key.clone()) {
        return Ok(found);
    }
    if !Builder::is_offered() {
        return compiler.build(&cache, product, source, flags);
    }
    let (builder, _guard) = Builder::start(language, product, source, flags)
        .map_err(|cause| Error::Builder(format!("cannot start a build: {cause}")))?;
    // The builder's answer serves if it could not fill the cache.
    let contents = builder.wait()?;
    let write = |path: &Path| File::options().write(true).create_new(true).mode(0o700).open(path)?.write_all(&contents);
    cache.get_or_make(key, |path| Ok(write(path)?))
}

/// How many compilers the [`build`] of a library from this C would keep busy, with cores enough and nothing in the cache.
pub fn unit_count(source: &str) -> usize {
    units::divide(source).len()
}

/// The program that [`build`] would run.
pub fn compiler_path(language: Language) -> Result<PathBuf, Error> {
    Ok(Compiler::find(language)?.program().to_owned())
}
