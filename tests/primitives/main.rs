//! Holds the machine primitives to their meaning, on edge values and seeded random ones.
//!
//! What has a definition in Base is compared with that definition, as the checker computes it. Floats and atomics have
//! none, and a large `Nat` is out of reach in unary, so those are compared with Rust's own arithmetic.

mod against_base;
mod against_rust;
mod elementary;
mod model;
mod operands;
#[path = "../support/mod.rs"]
mod support;

const BACK_ENDS: [&str; 2] = ["run-rs", "run-c"];

/// A test's thread has the test's name, which keeps their files apart.
fn saved(program: &str) -> std::path::PathBuf {
    let name = std::thread::current().name().unwrap_or_default().replace("::", "_");
    support::scratch(&format!("{name}.bend"), &format!("import Base\n\n{program}"))
}

/// What a program prints.
fn run(command: &str, program: &str) -> String {
    support::run(command, saved(program)).success().to_owned()
}

/// The same, under `run-c` with this setting of `CC`.
fn run_with(compiler: &str, program: &str) -> String {
    support::Finished::of(support::bend("run-c").arg(saved(program)).env("CC", compiler)).success().to_owned()
}
