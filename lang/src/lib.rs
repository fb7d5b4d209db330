//! The Bend front end: source text to checked definitions to nets.
#![forbid(unsafe_code)]

pub mod typed;
