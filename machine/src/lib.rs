//! The core of every back end: terms, the heap, views, and the rules of interaction.
//!
//! The reducer runs these files as they are. The build script also translates them to C, which the fused rules and the
//! device include, so each rule and layout is written once. They keep to the subset that `bend-translate` describes.

pub mod cell;
pub mod code;
mod demand;
mod expand;
mod fire;
mod fire_view;
pub mod grid;
mod grow;
pub mod heap;
pub mod host;
pub mod known;
pub mod mirror;
pub mod number;
pub mod object;
pub mod platform;
pub mod record;
mod rules;
pub mod shape;
pub mod state;
pub mod string;
pub mod term;
pub mod view;
mod watch;
pub mod wire;

/// This crate as C, which is also CUDA.
pub const HEADER: &str = concat!(include_str!("../c/prelude.h"), include_str!(concat!(env!("OUT_DIR"), "/machine.h")));
