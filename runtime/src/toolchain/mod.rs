//! The system's C and C++ compilers, behind a cache of what they have built.

mod cache;
mod compiler;
mod key;
#[cfg(test)]
mod tests;

use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;

use libloading::Library;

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

/// Compiles `source`, or finds it compiled, and gives the file.
pub(crate) fn build(language: Language, product: Product, source: &str, flags: &[&str]) -> Result<Artifact, Error> {
    Compiler::find(language)?.build(&Cache::of_user(), product, source, flags)
}

fn load(artifact: &Artifact) -> Result<Library, Error> {
    // SAFETY: loading runs the library's initialisers. It was built from the runtime's own source, lies in a
    // folder that only this user can write, and has just been built or had its digest checked.
    unsafe { Library::new(artifact.path()) }.map_err(|error| Error::Load(loader_message(&error)))
}

/// The dynamic loader's own words, which `libloading` keeps in the error's source.
pub(crate) fn loader_message(error: &libloading::Error) -> String {
    std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string)
}
