//! Fused rules for the CPU: emitted as C, built by the system's compiler, and loaded beside the reducer.

mod pause;
mod processor;
mod source;
mod tiered;

use libloading::Library;
pub use processor::Processor;
use source::Source;
pub use tiered::{News, Tiered};

use bend_codegen::Rules;
use bend_net::Book;
use bend_runtime::Error;
use bend_runtime::schedule::{CALLBACKS, Callbacks, DEVICE_CALLBACKS, DeviceCallbacks, FusedRules, Rule};
use bend_toolchain::{self as toolchain, Language, Product};

/// gcc takes cubic time to choose the induction variables of a loop, by the views that it walks. With more of those than
/// the last flag allows, there are too few registers for the choice to matter.
const FLAGS: &[&str] = &["-std=gnu11", "-O3", "-w", "-fno-math-errno", "--param=iv-max-considered-uses=48"];

pub fn source(book: &Book, processor: Processor) -> String {
    Rules::new(book, &processor.target()).c_source()
}

fn flags(processor: Processor) -> Vec<&'static str> {
    [FLAGS, processor.flags()].concat()
}

/// Waits for the compiler, unless the cache has the rules.
pub fn build(book: &Book) -> Result<FusedRules, Error> {
    let source = Source::of(book);
    let library =
        toolchain::shared_library(Language::C, &source.text, &flags(Processor::Native)).map_err(Error::platform)?;
    source.keep();
    connect(library)
}

/// As [`build`], for rules that launch kernels.
pub fn build_launching(source: &str) -> Result<FusedRules, toolchain::Error> {
    connect_launching(toolchain::shared_library(Language::C, source, &flags(Processor::Native))?)
}

/// As [`load`], for those.
pub fn load_launching(library: &[u8]) -> Result<FusedRules, Error> {
    toolchain::load_from_memory(library).and_then(connect_launching).map_err(Error::platform)
}

fn connect_launching(library: Library) -> Result<FusedRules, toolchain::Error> {
    let unloadable = |error: &dyn std::fmt::Display| toolchain::Error::Load(error.to_string());
    // SAFETY: `launch.h` defines the symbol with this type.
    unsafe {
        let connect = library.get::<unsafe extern "C" fn(&'static DeviceCallbacks)>(b"bend_connect_device");
        connect.map_err(|error| unloadable(&error))?(&DEVICE_CALLBACKS);
    }
    connect(library).map_err(|error| unloadable(&error))
}

/// As [`build`], with a line table, and the file that holds it.
pub fn build_for_profile(book: &Book) -> Result<(FusedRules, toolchain::Artifact), Error> {
    let flags = [flags(Processor::Native), vec!["-g1"]].concat();
    let file = toolchain::build(Language::C, Product::SharedLibrary, &source(book, Processor::Native), &flags)
        .map_err(Error::platform)?;
    Ok((connect(toolchain::load(&file).map_err(Error::platform)?)?, file))
}

/// The bytes of the library that a [`source`] builds.
pub fn library(source: &str, processor: Processor) -> Result<Vec<u8>, Error> {
    Ok(toolchain::build(Language::C, Product::SharedLibrary, source, &flags(processor))
        .map_err(Error::platform)?
        .contents()
        .to_vec())
}

/// Loads a [`library`] of the Book that is to run.
pub fn load(library: &[u8]) -> Result<FusedRules, Error> {
    connect(toolchain::load_from_memory(library).map_err(Error::platform)?)
}

fn cached(source: &Source) -> Result<Option<FusedRules>, Error> {
    toolchain::cached_library(Language::C, &source.text, &flags(Processor::Native))
        .map_err(Error::platform)?
        .inspect(|_| source.keep())
        .map(connect)
        .transpose()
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
