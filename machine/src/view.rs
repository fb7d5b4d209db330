//! Views: who owns which cells of a block, and how that ownership is shared.
//!
//! A block counts its live *cells*, not its views. Splitting and joining leave that number alone, so a fork tree
//! touches no shared memory; dropping a view subtracts its cells, and whoever reaches zero frees the block.
//!
//! A view is shared through its box: a counted object that holds one exclusive view. The [readers](super::reader) of a
//! frozen array, and the handles that `@unsafe` code duplicates, are references to one box. Its fields are the owner, the
//! first cell, and then an extent and a stride for each axis; the first extent is part of [`View::layout`].

use super::cell::TERM_CELL;
use super::geometry::{MOST_RANK, View};
use super::heap::MOST_SMALL;
use super::known::Known;
use super::object::enum_term;
use super::record::is_record;
use super::state::{Cause, Machine};
use super::term::{Addr, Tag, Term};

const DEEPEST: u64 = 31;
pub const LONGEST_ARRAY: u64 = 0x8000_0000;
/// No address is as large as a block of more, and the size of one with fewer never wraps.
pub const MOST_CELLS: u64 = 0x1_0000_0000_0000;
/// The words before the cells of a large block.
pub const LARGE_HEAD: u32 = 8;

// The bits of an owner's label.
/// The block has [room to grow](super::grow).
pub const HAS_ROOM: u32 = 1;
/// The view is a reader that [counts for nothing](Machine::lent).
pub const LENT: u32 = 2;
/// The view is a reader whose cells, or their order, may not be those of its box.
pub const PART: u32 = 4;
/// The owner is the record of a [part that has been taken](super::part), and the view has some of the part's cells.
pub const TAKEN: u32 = 8;
/// The same, and the view stands for the whole until the part is put back.
pub const WAITING: u32 = 16;

impl View {
    #[inline]
    pub fn box_fields(self) -> u32 {
        2 + 2 * self.rank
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

    /// A view of this shape on the whole of a block.
    #[inline]
    pub fn on_block(self, block: Addr) -> View {
        View { owner: Term::at(Tag::BLOCK, block), first: block.word(self.head_words()), ..self.dense() }
    }

    /// How many cells hold terms, which may be references.
    #[inline]
    pub fn terms(self) -> u64 {
        if self.cell == TERM_CELL { self.cells() } else { 0 }
    }
}

impl Machine {
    /// A view of the given shape, with no gaps, on a block of its own.
    ///
    /// A block is its count of live cells, its size in words, and then the cells.
    #[inline(never)]
    pub fn new_block(&mut self, shape: View, zeroed: bool) -> View {
        if shape.cells() == 0 {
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
        let cells = view.cells();
        if cells != 0 && self.subtract(block, cells) == cells {
            self.deallocate(block, self.load(block.word(1)));
        }
    }

    /// The block that the cells of any view lie in, if it has cells.
    #[inline]
    pub fn block_of(&self, view: View) -> Addr {
        let root = self.root_of(view.owner);
        let owner = if root.tag() == Tag::VIEW { self.field(root, 0) } else { root };
        if owner.label() & TAKEN == 0 { owner.addr() } else { Addr(self.load(owner.addr().word(1))) }
    }

    /// The view inside a box.
    #[inline]
    pub fn contents(&self, boxed: Term) -> View {
        let mut view = View::from_fields(
            self.field(boxed, 0).0,
            self.field(boxed, 1).0,
            self.field(boxed, 2).0,
            self.field(boxed, 3).0,
        );
        for axis in 1..MOST_RANK as u32 {
            if axis < view.rank {
                view.extents[axis as usize] = self.field(boxed, 2 + 2 * axis).0 as u32;
                view.strides[axis as usize] = self.field(boxed, 3 + 2 * axis).0;
            }
        }
        view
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
        if view.owner.tag() == Tag::VIEW && view.owner.label() == 0 {
            return view.owner;
        }
        let owner = if view.owner.tag() == Tag::VIEW { self.rooted(view.owner) } else { view.owner };
        let boxed = self.object(Tag::VIEW, 0, view.box_fields());
        self.set_field(boxed, 0, owner);
        self.set_field(boxed, 1, Term(view.first.0));
        self.set_field(boxed, 2, Term(view.layout()));
        self.set_field(boxed, 3, Term(view.strides[0]));
        for axis in 1..MOST_RANK as u32 {
            if axis < view.rank {
                self.set_field(boxed, 2 + 2 * axis, Term(u64::from(view.extents[axis as usize])));
                self.set_field(boxed, 3 + 2 * axis, Term(view.strides[axis as usize]));
            }
        }
        boxed
    }

    /// Frees a box that nobody else holds.
    #[inline]
    pub fn take_contents(&mut self, boxed: Term) -> View {
        let view = self.contents(boxed);
        self.deallocate(boxed.addr(), u64::from(view.box_fields()) + 1);
        view
    }

    /// DUP on an array: the result stands for two references.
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

    /// An array's cells, for the caller alone: a copy if another handle can still see them.
    #[inline]
    pub fn exclusive(&mut self, array: View) -> View {
        if array.owner.tag() == Tag::BLOCK { array } else { self.leave_box(array.owner) }
    }

    #[inline(never)]
    fn leave_box(&mut self, boxed: Term) -> View {
        if self.is_unique(boxed) { self.take_contents(boxed) } else { self.thaw(self.unbox_view(boxed)) }
    }

    /// 2^`depth` copies of a value.
    pub fn new_array(&mut self, depth: u64, value: Term, site: u32) -> View {
        if depth > DEEPEST {
            self.fail_at(site, Cause::ArrayTooDeep, depth, 0);
        }
        self.new_tensor(View::line(1u32 << depth, 0), value, 0)
    }

    /// A copy of a value for each cell of a shape.
    #[inline(never)]
    pub fn new_tensor(&mut self, extents: View, value: Term, site: u32) -> View {
        let shape = View { cell: self.cell_for(value), ..extents };
        let cells = shape.cells();
        if cells > MOST_CELLS {
            self.fail_at(site, Cause::TooManyCells, 0, 0);
        }
        if cells == 0 {
            self.release(value);
            return self.new_block(shape, false);
        }
        if is_record(shape.cell) {
            let records = self.new_block(shape, false);
            self.fill_records(records, value);
            return records;
        }
        let bits = self.cell_bits(shape.cell, value);
        let view = self.new_block(shape, bits == 0);
        if bits != 0 {
            self.fill_cells(view, bits);
        }
        if shape.cell == TERM_CELL && cells > 1 {
            self.retain(value, cells - 1);
        }
        view
    }

    /// Takes the value out of an exclusive view of one cell, which can then be dropped or refilled.
    #[inline]
    pub fn empty_leaf(&mut self, leaf: View) -> Term {
        self.expect_rule(leaf.cells() == 1);
        let value = self.take_cell(leaf.cell, leaf.first);
        if leaf.cell == TERM_CELL {
            self.store(leaf.first, enum_term(Known::Erased as u32).0);
        }
        value
    }

    /// An array of one value: in the place of an emptied leaf if it fits there, so that its neighbours still are.
    #[inline]
    pub fn refill_leaf(&mut self, emptied: View, value: Term) -> View {
        self.expect_rule(emptied.cells() == 1);
        if self.cell_for(value) != emptied.cell {
            self.release_view(emptied);
            return self.new_array(0, value, 0);
        }
        let leaf = self.exclusive(emptied);
        self.put_cell(leaf.cell, leaf.first, value);
        leaf
    }
}
