//! A tensor on its way to another rank: its cells, and then a label that says what they are and what sent them.
//!
//! Every rank runs one program, so a layout has the same number on all.

use std::fmt;

use crate::data::Dtype;
use crate::value::{Encode, view_of};
use bend_machine::cell::TERM_CELL;
use bend_machine::geometry::{MOST_RANK, View};
use bend_machine::term::Term;
use bend_runtime::Error;
use bend_runtime::host::Heap;

/// A label ends with the extents, the rank, the layout, and the length of the operation's name, which comes first.
const NUMBERS: usize = MOST_RANK + 3;

pub struct Message {
    pub shape: View,
    pub cells: Vec<u8>,
}

pub fn label(operation: &str, view: View, cells: &[u8]) -> Result<Vec<u8>, Error> {
    let is_reference = |&cell| Term(u64::from_le_bytes(cell)).is_counted();
    if view.cell == TERM_CELL && cells.as_chunks().0.iter().any(is_reference) {
        return Err(Error::stated(&format!("`{operation}` needs cells that are numbers, `Bool`s or records of those")));
    }
    let numbers = view.extents.into_iter().chain([view.rank, view.cell, operation.len() as u32]);
    Ok(operation.bytes().chain(numbers.flat_map(u32::to_le_bytes)).collect())
}

/// The label of bytes that are no tensor's.
pub fn plain_label(operation: &str) -> Vec<u8> {
    label(operation, View::line(0, TERM_CELL), &[]).expect("there are no cells to refuse")
}

pub fn misfit(from: u32, expected: impl fmt::Display, found: impl fmt::Display) -> Error {
    Error::stated(&format!("expected {expected} from rank {from}, found {found}"))
}

impl Message {
    /// Fails unless the same operation sent it, and it has the type of `like`, as far as cells show a type.
    pub fn open(mut bytes: Vec<u8>, from: u32, operation: &str, like: View) -> Result<Message, Error> {
        let numbers = bytes.split_off(bytes.len() - 4 * NUMBERS);
        let [extents @ .., rank, cell, length]: [u32; NUMBERS] =
            std::array::from_fn(|index| u32::from_le_bytes(numbers.as_chunks().0[index]));
        let sender = bytes.split_off(bytes.len() - length as usize);
        if sender != operation.as_bytes() {
            let sender = String::from_utf8_lossy(&sender);
            let reason = "every rank must take the same steps";
            return Err(Error::stated(&format!("`{operation}` has met `{sender}` on rank {from}: {reason}")));
        }
        let shape = view_of(cell, &extents[..rank as usize]);
        let is_untyped = |view: View| view.cells() == 0 && view.cell == TERM_CELL;
        if rank != like.rank || cell != like.cell && !is_untyped(like) && !is_untyped(shape) {
            return Err(misfit(from, Shown(like), Shown(shape)));
        }
        Ok(Message { shape, cells: bytes })
    }

    /// The bytes that came with a [`plain_label`].
    pub fn open_plain(bytes: Vec<u8>, from: u32, operation: &str) -> Result<Vec<u8>, Error> {
        Ok(Message::open(bytes, from, operation, View::line(0, TERM_CELL))?.cells)
    }
}

/// An owned tensor.
impl Encode for Message {
    fn encode(&self, heap: &mut Heap) -> Result<Term, Error> {
        heap.new_tensor(self.shape, |block| {
            block.copy_from_slice(&self.cells);
            Ok(())
        })?
    }
}

/// The type of a view.
pub struct Shown(pub View);

impl fmt::Display for Shown {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let cell = Dtype::of(self.0.cell).map_or("..".to_owned(), |dtype| dtype.to_string());
        write!(out, "a `Tensor<{cell}, {}n>`", self.0.rank)
    }
}
