//! Finds the values that never have a second holder, so that a rule may take them apart without reading their counts.
//!
//! A class of wires is shared if a DUP touches it, if it is exposed, or if it is a field of a shared class.

use bend_net::{Book, Classes, DefId, Wire};

pub struct Sharing {
    /// For each wire of each definition.
    is_shared: Vec<Vec<bool>>,
}

impl Sharing {
    /// Nothing is known of a program with `@unsafe`, which can share even a closure's captures.
    pub fn of(book: &Book) -> Option<Sharing> {
        let classes = (!book.aliases_arrays).then(|| Classes::of(book))?;
        let is_shared = classes.with_fields(classes.exposed().chain(classes.duplicated()));
        let of_def = |id| {
            let wires = (0..book.def(id).wires.len() as u32).map(Wire);
            wires.map(|wire| classes.wire(id, wire).is_some_and(&is_shared)).collect()
        };
        Some(Sharing { is_shared: book.ids().map(of_def).collect() })
    }

    pub fn is_unique(&self, id: DefId, wire: Wire) -> bool {
        !self.is_shared[id.index()][wire.index()]
    }
}
