//! The core of every back end: terms, the heap, views, and the rules of interaction.
//!
//! The reducer runs these files as they are. The build script also translates them to C, which the fused rules and the
//! device include, so each rule and layout is written once. They keep to the subset that `bend-translate` describes.

pub mod cell;
pub mod code;
mod copy;
mod demand;
mod expand;
mod fire;
pub mod fire_view;
pub mod geometry;
pub mod grid;
mod grow;
pub mod heap;
pub mod host;
pub mod known;
pub mod mirror;
pub mod number;
pub mod object;
mod part;
pub mod platform;
mod reader;
pub mod record;
mod rules;
pub mod shape;
pub mod state;
pub mod string;
pub mod term;
pub mod view;
mod watch;
mod wide;
pub mod wire;

/// This crate as C, which is also CUDA.
pub const HEADER: &str = concat!(include_str!("../c/prelude.h"), include_str!(concat!(env!("OUT_DIR"), "/machine.h")));

/// The same, for a program whose views have at most this many axes.
pub fn header(most_rank: u32) -> String {
    let (before, rest) = HEADER.split_once("#define MOST_RANK ").expect("the header has each constant");
    format!("{before}#define MOST_RANK {most_rank}ull\n{}", rest.split_once('\n').map_or("", |(_, after)| after))
}
