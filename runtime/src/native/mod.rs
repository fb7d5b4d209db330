//! Fused rules for the CPU: emitted as C, built by the system's compiler, and loaded beside the reducer.

mod processor;
mod tiered;

use std::ffi::OsString;

use libloading::Library;
pub use processor::Processor;
pub use tiered::Tiered;

use crate::emit::{self, Target};
use crate::net::Book;
use crate::schedule::{CALLBACKS, Callbacks, FusedRules, Rule};
use crate::toolchain::{self, Builder, Language, Product};
use crate::{Error, machine};

const FLAGS: &[&str] = &[
    "-std=gnu11",
    "-O3",
    "-w",
    // Floats get the same bits everywhere: no product is fused into a sum.
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-trapping-math",
];

/// The compiler must call these, not fold them with a library of its own that rounds differently.
const INEXACT_FUNCTIONS: [&str; 15] = [
    "exp", "log", "log2", "log10", "pow", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh",
];

/// The C that `run-c` compiles: the machine, and the fused rules.
pub fn source(book: &Book) -> String {
    let (base, platform) = (include_str!("../../c/native_base.h"), include_str!("../../c/native.h"));
    [machine::HEADER, base, emit::SUPPORT, platform, &emit::rules(book, Target::Cpu)].join("\n")
}

fn with_flags<T>(work: impl FnOnce(&[&str]) -> T) -> T {
    with_flags_for(Processor::Native, work)
}

fn with_flags_for<T>(processor: Processor, work: impl FnOnce(&[&str]) -> T) -> T {
    let no_folding = INEXACT_FUNCTIONS.map(|function| format!("-fno-builtin-{function}"));
    work(
        &FLAGS
            .iter()
            .chain(processor.flags())
            .copied()
            .chain(no_folding.iter().map(String::as_str))
            .collect::<Vec<_>>(),
    )
}

fn explain(error: toolchain::Error) -> Error {
    match error {
        toolchain::Error::NoCompiler { .. } => Error::NoCompiler(error.to_string()),
        _ => Error::platform(error),
    }
}

/// Waits for the compiler, unless the cache has the rules.
pub fn build(book: &Book) -> Result<FusedRules, Error> {
    connect(with_flags(|flags| toolchain::shared_library(Language::C, &source(book), flags)).map_err(explain)?)
}

/// As [`build`], by way of a builder, which stops the compiler and clears up even if this process is killed.
pub fn build_by(command: &[OsString], book: &Book) -> Result<FusedRules, Error> {
    let source = source(book);
    if let Some(rules) = cached(&source)? {
        return Ok(rules);
    }
    match Builder::start(command, &source) {
        Ok((builder, _leash)) => receive(builder, &source),
        Err(_) => build(book),
    }
}

/// Waits for a builder. Its answer serves if the cache does not.
fn receive(builder: Builder, source: &str) -> Result<FusedRules, Error> {
    let library = builder.wait().map_err(Error::Platform)?;
    cached(source)?.map_or_else(|| load(&library), Ok)
}

/// As [`build`], with a line table, and the file that holds it.
pub fn build_for_profile(book: &Book) -> Result<(FusedRules, toolchain::Artifact), Error> {
    let build = |flags: &[&str]| {
        toolchain::build(Language::C, Product::SharedLibrary, &source(book), &[flags, &["-g1"]].concat())
    };
    let file = with_flags(build).map_err(explain)?;
    Ok((connect(toolchain::load(&file).map_err(explain)?)?, file))
}

/// The bytes of the library that a [`source`] builds.
pub fn library(source: &str, processor: Processor) -> Result<Vec<u8>, Error> {
    let built = with_flags_for(processor, |flags| toolchain::build(Language::C, Product::SharedLibrary, source, flags));
    std::fs::read(built.map_err(explain)?.path()).map_err(Error::platform)
}

/// Loads a [`library`] of the Book that is to run.
pub fn load(library: &[u8]) -> Result<FusedRules, Error> {
    connect(toolchain::load_from_memory(library).map_err(explain)?)
}

fn cached(source: &str) -> Result<Option<FusedRules>, Error> {
    with_flags(|flags| toolchain::cached_library(Language::C, source, flags)).map_err(explain)?.map(connect).transpose()
}

/// All that the program of [`Options::builder`](crate::Options::builder) must do, and first of all. Gives its exit status.
pub fn serve_as_builder() -> u8 {
    with_flags(|flags| (!toolchain::serve(Language::C, flags)).into())
}

/// `library` was built from the [`source`] of the Book that is to run.
fn connect(library: Library) -> Result<FusedRules, Error> {
    // SAFETY: `native.h` defines both symbols with these types.
    unsafe {
        library.get::<unsafe extern "C" fn(&'static Callbacks)>(b"bend_connect").map_err(Error::platform)?(&CALLBACKS);
        let fire = *library.get::<Rule>(b"bend_fire").map_err(Error::platform)?;
        Ok(FusedRules::new(fire, library))
    }
}
