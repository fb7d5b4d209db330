//! The body of a `@kernel` def: statements laid out as in Python, and expressions with Rust's operators.

pub(crate) mod ast;
mod expr;
mod format;
mod layout;
mod number;
mod pattern;
mod primary;
mod statement;
