//! Fused rules for the CPU: emitted as C, built by the system's compiler, and loaded beside the reducer.

use crate::emit::{self, Target};
use crate::net::Book;
use crate::schedule::{CALLBACKS, Callbacks, FusedRules, Rule};
use crate::toolchain::{self, Language};
use crate::{Error, machine};

const FLAGS: &[&str] = &[
    "-std=gnu11",
    "-O3",
    if cfg!(target_arch = "aarch64") { "-mcpu=native" } else { "-march=native" },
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

/// The C that `run-c` compiles: the machine, and a fused rule for every definition.
pub fn source(book: &Book) -> String {
    let (base, platform) = (include_str!("../../c/native_base.h"), include_str!("../../c/native.h"));
    [machine::HEADER, base, emit::SUPPORT, platform, &emit::rules(book, Target::Cpu)].join("\n")
}

pub fn build(book: &Book) -> Result<FusedRules, Error> {
    let no_folding = INEXACT_FUNCTIONS.map(|function| format!("-fno-builtin-{function}"));
    let flags: Vec<_> = FLAGS.iter().copied().chain(no_folding.iter().map(String::as_str)).collect();
    let library = toolchain::shared_library(Language::C, &source(book), &flags).map_err(|error| match error {
        toolchain::Error::NoCompiler { .. } => Error::NoCompiler(error.to_string()),
        _ => Error::platform(error),
    })?;
    // SAFETY: `native.h` defines both symbols with these types, and the rules come from `book`.
    unsafe {
        library.get::<unsafe extern "C" fn(&'static Callbacks)>(b"bend_connect").map_err(Error::platform)?(&CALLBACKS);
        let fire = *library.get::<Rule>(b"bend_fire").map_err(Error::platform)?;
        Ok(FusedRules::new(fire, library))
    }
}
