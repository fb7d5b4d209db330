//! What the host does with a heap, whichever back end holds it: start calls, read values, build answers.

mod heap;
mod message;
mod normal_form;
mod show;
mod tensor;

use std::borrow::Cow;

pub use heap::{Heap, expect, wrong_type};
pub use message::Message;
pub use normal_form::normal_form;
pub use show::show;
pub use tensor::ForeignCells;

use crate::{Error, Stats};
use bend_machine::geometry::View;
use bend_machine::term::{Addr, Term};

/// A heap and the means to reduce the net in it. Between calls of `reduce`, nothing else touches the heap.
pub trait Evaluator {
    fn read(&mut self, addr: Addr) -> Result<u64, Error>;
    fn write(&mut self, addr: Addr, word: u64) -> Result<(), Error>;
    /// The view inside a box.
    fn read_view(&mut self, boxed: Term) -> Result<View, Error> {
        let mut field = |index| self.read(boxed.addr().word(index));
        let mut view = View::from_fields(field(1)?, field(2)?, field(3)?, field(4)?);
        for axis in 1..view.rank {
            view = view.with_axis(axis, field(3 + 2 * axis)? as u32, field(4 + 2 * axis)?);
        }
        Ok(view)
    }

    /// The bytes of a view's cells, in C order.
    fn inspect_cells(&mut self, view: View) -> Result<Cow<'_, [u8]>, Error> {
        let (cells, size) = (view.cells(), view.bytes_of(1) as usize);
        if cells != 0 && view.is_contiguous() {
            return self.inspect(view.first, cells as usize * size);
        }
        let (mut bytes, run, apart) = (Vec::new(), view.run() as usize, view.bytes_of(view.step()) as usize);
        for number in (0..cells).step_by(run.max(1)) {
            let span = self.inspect(view.nth(number), (run - 1) * apart + size)?;
            span.chunks(apart).for_each(|cell| bytes.extend_from_slice(&cell[..size]));
        }
        Ok(Cow::Owned(bytes))
    }

    /// Some bytes of one object, from any address in it.
    fn inspect(&mut self, addr: Addr, bytes: usize) -> Result<Cow<'_, [u8]>, Error>;
    /// Lets `fill` write all of these bytes of one object. They start a word, and the rest of the last one is padding.
    fn overwrite(&mut self, addr: Addr, bytes: usize, fill: &mut dyn FnMut(&mut [u8])) -> Result<(), Error>;
    /// An object whose words the caller must set, and which the machine may free.
    fn reserve(&mut self, words: u64) -> Result<Addr, Error>;
    /// A small object with these words.
    fn allocate(&mut self, words: &[u64]) -> Result<Addr, Error> {
        let addr = self.reserve(words.len() as u64)?;
        (0..).zip(words).try_for_each(|(index, &word)| self.write(addr.word(index), word)).map(|()| addr)
    }
    /// Whether a view's cells may lie outside the heap.
    fn takes_foreign_cells(&self) -> bool {
        false
    }
    /// If so, an exclusive view of the cells that `place` describes. `owner` is dropped with the last of them.
    fn foreign_block(&mut self, _place: View, _owner: Option<ForeignCells>) -> View {
        unreachable!("this back end takes no foreign cells")
    }
    /// Adds a redex for the next `reduce`.
    fn push(&mut self, a: Term, b: Term);
    /// Gives up a reference to a value, at the latest in the next `reduce`.
    fn erase(&mut self, value: Term) {
        self.push(Term::era(), value);
    }
    /// Reduces until no redex is left.
    fn reduce(&mut self) -> Result<(), Error>;
    /// Whether the caller may ask for the call to stop. A host that waits must then [`Evaluator::check_in`] at each signal.
    fn is_interruptible(&self) -> bool {
        false
    }
    /// Fails if it has asked.
    fn check_in(&mut self) -> Result<(), Error> {
        Ok(())
    }
    fn stats(&mut self) -> Result<Stats, Error>;
}
