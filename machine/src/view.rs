//! Views: who owns which cells of a block, and how that ownership is shared.
//!
//! A block counts its live *cells*, not its views. Splitting and joining leave that number alone, so a fork tree
//! touches no shared memory; dropping a view subtracts its cells, and whoever reaches zero frees the block.
//!
//! A view is shared through its box: a counted object that holds one exclusive view. The readers of a frozen
//! array, and the handles that `@unsafe` code duplicates, are references to one box.

use super::cell::TERM_CELL;
use super::heap::MOST_SMALL;
use super::known::Known;
use super::object::enum_term;
use super::record::is_record;
use super::state::{Cause, Machine};
use super::term::{Addr, Tag, Term};

const DEEPEST: u64 = 31;
pub const MOST_CELLS: u64 = 0x8000_0000;
const BOX_FIELDS: u32 = 4;
/// The words before the cells of a large block.
pub const LARGE_HEAD: u32 = 8;

/// A rectangle of cells in one block. An array or a slice is one row, with a stride of zero.
///
/// Only a slice may be empty. It then keeps no block alive, so nothing may follow its owner.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct View {
    /// The block, if this view has its cells to itself; otherwise the box that it holds a reference to.
    pub owner: Term,
    pub first: Addr,
    /// The cells in one row.
    pub length: u32,
    pub rows: u32,
    /// The cells from the start of one row to the start of the next.
    pub stride: u32,
    /// How a cell is stored: see [`TERM_CELL`].
    pub cell: u32,
}

impl View {
    /// The view that a box with these fields holds.
    #[inline]
    pub fn from_fields(owner: u64, first: u64, shape: u64, layout: u64) -> View {
        View {
            owner: Term(owner),
            first: Addr(first),
            length: shape as u32,
            rows: (shape >> 32) as u32,
            stride: layout as u32,
            cell: (layout >> 32) as u32,
        }
    }

    /// The rows, above the length of each.
    #[inline]
    pub fn shape(self) -> u64 {
        (u64::from(self.rows) << 32) | u64::from(self.length)
    }

    /// The way that cells are stored, above the stride.
    #[inline]
    pub fn layout(self) -> u64 {
        (u64::from(self.cell) << 32) | u64::from(self.stride)
    }

    #[inline]
    pub fn cells(self) -> u64 {
        u64::from(self.rows) * u64::from(self.length)
    }

    #[inline]
    pub fn row_bytes(self) -> u64 {
        self.bytes_of(u64::from(self.length))
    }

    #[inline]
    pub fn row_start(self, row: u32) -> Addr {
        self.first.byte(self.bytes_of(u64::from(row) * u64::from(self.stride)))
    }

    #[inline]
    fn cell_words(self) -> u64 {
        self.bytes_of(self.cells()).div_ceil(8)
    }

    /// The words before the cells of a block of this shape. Large blocks start on a cache line, and so do their cells.
    #[inline]
    fn head_words(self) -> u32 {
        if self.cell_words() > MOST_SMALL { LARGE_HEAD } else { 2 }
    }

    #[inline]
    pub fn block_words(self) -> u64 {
        u64::from(self.head_words()) + self.cell_words()
    }

    /// A view of this shape on the whole of a block, with no gaps between its rows.
    #[inline]
    pub fn on_block(self, block: Addr) -> View {
        let stride = if self.stride == 0 { 0 } else { self.length };
        View { owner: Term::at(Tag::BLOCK, block), first: block.word(self.head_words()), stride, ..self }
    }

    /// How many rows hold terms, which may be references.
    #[inline]
    pub fn rows_of_terms(self) -> u32 {
        if self.cell == TERM_CELL { self.rows } else { 0 }
    }
}

impl Machine {
    /// A view of the given shape, with no gaps between its rows, on a block of its own.
    ///
    /// A block is its count of live cells, its size in words, and then the cells.
    #[inline(never)]
    pub fn new_block(&mut self, shape: View, zeroed: bool) -> View {
        if shape.length == 0 {
            return shape.on_block(Addr::NULL);
        }
        let words = shape.block_words();
        let block = if zeroed { self.allocate_zeroed(words) } else { self.allocate(words) };
        self.store(block, shape.cells());
        self.store(block.word(1), words);
        shape.on_block(block)
    }

    /// Ends an exclusive view whose cells have been dropped or moved. Ordered like an object's count.
    pub fn leave_block(&mut self, view: View) {
        let block = view.owner.addr();
        if view.length != 0 && self.subtract(block, view.cells()) == view.cells() {
            self.deallocate(block, self.load(block.word(1)));
        }
    }

    /// The exclusive view inside a box.
    #[inline]
    pub fn contents(&self, boxed: Term) -> View {
        View::from_fields(
            self.field(boxed, 0).0,
            self.field(boxed, 1).0,
            self.field(boxed, 2).0,
            self.field(boxed, 3).0,
        )
    }

    /// The same reference as `boxed`, with the box's geometry to hand.
    #[inline]
    pub fn unbox_view(&self, boxed: Term) -> View {
        let mut view = self.contents(boxed);
        view.owner = boxed;
        view
    }

    #[inline]
    pub fn box_view(&mut self, view: View) -> Term {
        if view.owner.tag() == Tag::VIEW {
            return view.owner;
        }
        let boxed = self.object(Tag::VIEW, 0, BOX_FIELDS);
        self.set_field(boxed, 0, view.owner);
        self.set_field(boxed, 1, Term(view.first.0));
        self.set_field(boxed, 2, Term(view.shape()));
        self.set_field(boxed, 3, Term(view.layout()));
        boxed
    }

    /// DUP on a view: the result stands for two references.
    #[inline]
    pub fn share_view(&mut self, view: View) -> View {
        let mut shared = view;
        shared.owner = self.box_view(view);
        self.retain(shared.owner, 1);
        shared
    }

    #[inline]
    pub fn release_view(&mut self, view: View) {
        let boxed = self.box_view(view);
        self.release(boxed);
    }

    /// The same cells, for the caller alone: a copy if anyone else can still see them. This is also `thaw`.
    #[inline]
    pub fn exclusive(&mut self, view: View) -> View {
        if view.owner.tag() == Tag::BLOCK { view } else { self.leave_box(view.owner) }
    }

    #[inline(never)]
    fn leave_box(&mut self, boxed: Term) -> View {
        if self.is_unique(boxed) {
            return self.take_contents(boxed);
        }
        let view = self.unbox_view(boxed);
        self.counts.cells_copied += view.cells();
        let copy = self.clone_view(view);
        self.release(boxed);
        copy
    }

    #[inline]
    fn take_contents(&mut self, boxed: Term) -> View {
        let view = self.contents(boxed);
        self.deallocate(boxed.addr(), u64::from(BOX_FIELDS) + 1);
        view
    }

    /// Ends a loan of which no reader is said to survive. Unless that is `trusted`, it is checked.
    #[inline]
    pub fn reclaim(&mut self, frozen: View, trusted: bool, site: u32) -> View {
        if !trusted && !self.is_unique(frozen.owner) {
            self.fail_at(site, Cause::SurvivingReader, 0, 0);
        }
        self.take_contents(frozen.owner)
    }

    pub fn freeze(&mut self, array: View) -> View {
        let mut frozen = self.exclusive(array);
        frozen.owner = self.box_view(frozen);
        frozen
    }

    /// Copies the bits of a view's cells to a new view of the same shape.
    pub fn copy_cells(&mut self, to: View, from: View) {
        for row in 0..from.rows {
            self.copy_bytes(to.row_start(row), from.row_start(row), from.row_bytes());
        }
    }

    /// An independent copy of a view, which is only read.
    #[inline(never)]
    pub fn clone_view(&mut self, view: View) -> View {
        let copy = self.new_block(view, false);
        if self.delegates_copy(copy, view, false) {
            return copy;
        }
        self.copy_cells(copy, view);
        for index in 0..copy.rows_of_terms() * copy.length {
            self.retain(self.term_at(copy.first.word(index)), 1);
        }
        copy
    }

    /// 2^`depth` copies of a value.
    pub fn new_array(&mut self, depth: u64, value: Term, site: u32) -> View {
        if depth > DEEPEST {
            self.fail_at(site, Cause::ArrayTooDeep, depth, 0);
        }
        self.new_slice(1u32 << depth, value, 0)
    }

    #[inline(never)]
    pub fn new_slice(&mut self, length: u32, value: Term, site: u32) -> View {
        if u64::from(length) > MOST_CELLS {
            self.fail_at(site, Cause::BadLength, u64::from(length), 0);
        }
        let cell = self.cell_for(value);
        let shape = View { owner: Term::EMPTY, first: Addr::NULL, length, rows: 1, stride: 0, cell };
        if length == 0 {
            self.release(value);
            return self.new_block(shape, false);
        }
        if is_record(cell) {
            let records = self.new_block(shape, false);
            self.fill_records(records, value);
            return records;
        }
        let bits = self.cell_bits(cell, value);
        let view = self.new_block(shape, bits == 0);
        if bits != 0 {
            self.fill_cells(view, bits);
        }
        if cell == TERM_CELL && length > 1 {
            self.retain(value, u64::from(length) - 1);
        }
        view
    }

    /// Takes the value out of an exclusive view of one cell, which can then be dropped or refilled.
    #[inline]
    pub fn empty_leaf(&mut self, leaf: View) -> Term {
        self.expect_rule(leaf.cells() == 1);
        let value = self.take_cell(leaf, 0);
        if leaf.cell == TERM_CELL {
            self.store(leaf.first, enum_term(Known::Erased as u32).0);
        }
        value
    }

    /// An array of one value: in the place of an emptied leaf if it fits there, so that its neighbours still are.
    #[inline]
    pub fn refill_leaf(&mut self, emptied: View, value: Term) -> View {
        if self.cell_for(value) != emptied.cell {
            self.release_view(emptied);
            return self.new_slice(1, value, 0);
        }
        let leaf = self.exclusive(emptied);
        self.put_cell(leaf, 0, value);
        leaf
    }
}
