//! What the host does with a heap, whichever back end holds it: start calls, read values, build answers.

mod heap;
mod normal_form;
mod number_text;
mod show;

pub use heap::{Heap, expect};
pub use normal_form::normal_form;
pub use show::show;

use crate::machine::term::{Addr, Term};
use crate::{Error, Stats};

/// A heap and the means to reduce the net in it. Between calls of `reduce`, nothing else touches the heap.
pub trait Evaluator {
    fn read(&mut self, addr: Addr) -> Result<u64, Error>;
    fn write(&mut self, addr: Addr, word: u64) -> Result<(), Error>;
    /// A small object with these words, which the machine may free.
    fn allocate(&mut self, words: &[u64]) -> Result<Addr, Error>;
    /// Adds a redex for the next `reduce`.
    fn push(&mut self, a: Term, b: Term);
    /// Gives up a reference to a value, at the latest in the next `reduce`.
    fn erase(&mut self, value: Term) {
        self.push(Term::era(), value);
    }
    /// Reduces until no redex is left.
    fn reduce(&mut self) -> Result<(), Error>;
    fn stats(&mut self) -> Result<Stats, Error>;
}
