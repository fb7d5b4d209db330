//! Tensors that the host reads and makes.

use std::borrow::Cow;

use super::{Evaluator, Heap, expect};
use crate::Error;
use bend_machine::cell::{TERM_CELL, cell_size};
use bend_machine::geometry::View;
use bend_machine::object::header;
use bend_machine::record::is_record;
use bend_machine::term::{Addr, Tag, Term};

/// Memory that a block may lie in, such as a private mapping of a file. Dropping it frees the memory.
pub type ForeignCells = Box<dyn AsMut<[u8]> + Send>;

impl Heap<'_> {
    /// The view of a tensor, owned or frozen. Only reads.
    pub fn any_tensor(&mut self, boxed: Term) -> Result<View, Error> {
        expect(boxed.tag() == Tag::VIEW)?;
        self.view(boxed)
    }

    /// The same, if its cells have this layout. One with no cells may have any.
    pub fn tensor(&mut self, boxed: Term, cell: u32) -> Result<View, Error> {
        let view = self.any_tensor(boxed)?;
        expect(view.cell == cell || view.cells() == 0).map(|()| view)
    }

    /// In C order.
    pub fn cell_bytes(&mut self, view: View) -> Result<Cow<'_, [u8]>, Error> {
        self.evaluator.inspect_cells(view)
    }

    /// An owned tensor on a block of its own, whose cells `fill` writes in C order. They hold no references.
    pub fn new_tensor<E>(
        &mut self,
        shape: View,
        mut fill: impl FnMut(&mut [u8]) -> Result<(), E>,
    ) -> Result<Result<Term, E>, Error> {
        let mut outcome = Ok(());
        let view = filled_block(self.evaluator, shape, &mut |cells| outcome = fill(cells))?;
        let tensor = self.box_view(view)?;
        Ok(outcome.map(|()| tensor).inspect_err(|_| self.erase(tensor)))
    }

    /// An owned tensor of numbers whose cells, in C order, are these bytes. `shape` gives the extents, rank and cell.
    ///
    /// Nothing is copied, unless the bytes are not aligned for a cell or the run is on a device.
    pub fn tensor_over(&mut self, shape: View, mut cells: ForeignCells) -> Result<Term, Error> {
        let bytes = (*cells).as_mut();
        let is_bare = shape.cell != TERM_CELL && !is_record(shape.cell);
        assert!(is_bare && shape.cells().checked_mul(cell_size(shape.cell).into()) == Some(bytes.len() as u64));
        let first = Addr(bytes.as_mut_ptr().expose_provenance() as u64);
        let is_usable = !bytes.is_empty() && first.0.is_multiple_of(cell_size(shape.cell).into());
        let view = if is_usable && self.evaluator.takes_foreign_cells() {
            self.evaluator.foreign_block(View { first, ..shape.dense() }, Some(cells))
        } else {
            new_block(self.evaluator, shape, bytes)?
        };
        self.box_view(view)
    }

    /// The term for an exclusive view.
    pub fn box_view(&mut self, view: View) -> Result<Term, Error> {
        let boxed = self.evaluator.reserve(1 + u64::from(view.box_fields()))?;
        let words = [header(0, view.box_fields())].into_iter().chain(box_fields(view));
        (0..).zip(words).try_for_each(|(index, word)| self.evaluator.write(boxed.word(index), word))?;
        Ok(Term::at(Tag::VIEW, boxed))
    }
}

pub(super) fn box_fields(view: View) -> impl Iterator<Item = u64> {
    let later = (1..view.rank).flat_map(move |axis| [view.extent(axis).into(), view.stride(axis)]);
    [view.owner.0, view.first.0, view.layout(), view.stride(0)].into_iter().chain(later)
}

/// A view of this shape on a block of its own, with a copy of these cells.
pub(super) fn new_block(heap: &mut dyn Evaluator, shape: View, cells: &[u8]) -> Result<View, Error> {
    filled_block(heap, shape, &mut |place| place.copy_from_slice(cells))
}

fn filled_block(heap: &mut dyn Evaluator, shape: View, fill: &mut dyn FnMut(&mut [u8])) -> Result<View, Error> {
    if shape.cells() == 0 {
        return Ok(shape.on_block(Addr::NULL));
    }
    let block = heap.reserve(shape.block_words())?;
    heap.write(block, shape.cells())?;
    heap.write(block.word(1), shape.block_words())?;
    let view = shape.on_block(block);
    heap.overwrite(view.first, view.bytes_of(view.cells()) as usize, fill)?;
    Ok(view)
}
