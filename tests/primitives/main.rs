//! Holds the machine primitives to their meaning, on edge values and seeded random ones.
//!
//! What has a definition in Base is compared with that definition, as the checker computes it. Floats and atomics have
//! none, and a large `Nat` is out of reach in unary, so those are compared with Rust's own arithmetic.

mod against_base;
mod against_rust;
mod model;
mod operands;
#[path = "../support/mod.rs"]
mod support;

const BACK_ENDS: [&str; 2] = ["run-rs", "run-c"];

/// What a program prints. A test's thread has the test's name, which keeps their files apart.
fn run(command: &str, program: &str) -> String {
    let name = std::thread::current().name().unwrap_or_default().replace("::", "_");
    let path = support::scratch(&format!("{name}.bend"), &format!("import Base\n\n{program}"));
    support::run(command, path).success().to_owned()
}
