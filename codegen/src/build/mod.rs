//! From the Book to the IR. A definition's whole net, reduced in the order of its list, is one function: a fused rule.
//!
//! Reduction is confluent, so that order gives what any other would.

mod arrivals;
mod cold;
mod conventions;
mod entries;
mod flow;
mod functions;
mod overwritten;
mod rule;
mod sharing;
mod strides;

pub use arrivals::lasting_entries;
use bend_net::DefId;
pub use conventions::Conventions;
pub use entries::usual_entries;
use functions::Functions;
pub use rule::{Version, stored};

use crate::ir::{Entry, Module};

/// The entries from the reducer and from closures, the `named` definitions, and all that those call.
pub fn module(conventions: &Conventions, named: &[DefId]) -> Module {
    let mut functions = Functions::new(conventions);
    entries::define_all(&mut functions);
    let named: Vec<_> = named.iter().map(|&id| functions.id(id, Version::Plain)).collect();
    let mut module = functions.finish();
    named.into_iter().for_each(|id| module[id].entry = Some(Entry::Named));
    module
}
