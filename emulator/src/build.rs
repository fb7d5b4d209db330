//! Builds the emulator's C++: the runner once, and a module for each device source.

use std::sync::Mutex;

use bend_toolchain::{self as toolchain, Artifact, Language, Product};

macro_rules! sources {
    ($($file:literal),*) => {
        concat!($("#line 1 \"", $file, "\"\n", include_str!(concat!("../cpp/", $file))),*)
    };
}

const RUNNER: &str = sources!(
    "interface.h",
    "reply.h",
    "fiber.h",
    "waiting.h",
    "warp.h",
    "sectors.h",
    "block.h",
    "faults.h",
    "runner.cpp"
);
const RUNNER_FLAGS: &[&str] = &["-std=c++17", "-O2", "-pthread", "-rdynamic", "-ldl"];

const MODULE_HEADER: &str = sources!("interface.h", "device.h");
const MODULE_FLAGS: &[&str] = &[
    "-std=c++17",
    // A module is usually run once, briefly, so its compile time matters more than its speed.
    "-Og",
    "-w",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-strict-aliasing",
    "-fno-exceptions",
    "-fvisibility=hidden",
    // No frame may step over the guard below its stack.
    "-fstack-clash-protection",
    // These are faults on a GPU, or give other results there. The runner has their handlers.
    "-fsanitize=alignment,bounds,shift-exponent,float-cast-overflow,integer-divide-by-zero",
    "-fno-sanitize-recover=all",
    "-nodefaultlibs",
    "-lgcc",
    "-lc",
];

pub(super) fn runner() -> Result<Artifact, toolchain::Error> {
    // Threads that open devices together wait for one build.
    static BUILDING: Mutex<()> = Mutex::new(());
    let _turn = BUILDING.lock();
    toolchain::build(Language::Cxx, Product::Executable, RUNNER, RUNNER_FLAGS)
}

/// The emulator's counterpart of a cubin is the path of this file.
pub fn compile(source: &str, kernels: &[&str]) -> Result<Artifact, toolchain::Error> {
    let exports: String = kernels.iter().map(|kernel| format!("EMULATOR_EXPORT({kernel})\n")).collect();
    let module = format!("{MODULE_HEADER}#line 1 \"device.cu\"\n{source}\n{exports}");
    toolchain::build(Language::Cxx, Product::SharedLibrary, &module, MODULE_FLAGS)
}
