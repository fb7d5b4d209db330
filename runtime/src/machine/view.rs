//! Views: who owns which cells of a block, and how ownership is split, joined and shared.
//!
//! A block counts its live *cells*, not its views. Splitting and joining leave that number alone, so a fork tree
//! touches no shared memory; dropping a view subtracts its length, and whoever reaches zero frees the block.
//!
//! A view is shared through its box: a counted object that holds one exclusive view. The readers of a frozen
//! array, and the handles that `@unsafe` code duplicates, are references to one box.

use super::cell::{TERM_CELL, cell_of, cell_shift};
use super::heap::MOST_SMALL;
use super::state::{Cause, Machine};
use super::term::{Addr, Tag, Term};

const DEEPEST: u64 = 31;

/// A power-of-two range of cells in one block.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct View {
    /// The block, if this view has its cells to itself; otherwise the box that it holds a reference to.
    pub owner: Term,
    pub first: Addr,
    pub length: u32,
    /// How a cell is stored: see [`cell_of`].
    pub cell: u32,
}

impl View {
    /// The view that a box with these fields holds.
    #[inline]
    pub fn from_fields(owner: u64, first: u64, shape: u64) -> View {
        View { owner: Term(owner), first: Addr(first), length: shape as u32, cell: (shape >> 32) as u32 }
    }

    #[inline]
    pub fn bytes(self) -> u64 {
        u64::from(self.length) << cell_shift(self.cell)
    }

    /// How many of the cells are terms, which may hold references.
    #[inline]
    pub fn terms(self) -> u32 {
        if self.cell == TERM_CELL { self.length } else { 0 }
    }

    /// The lower half of a view that [`Machine::ready_to_halve`] gave.
    #[inline]
    pub fn lower(self) -> View {
        View { owner: self.owner, first: self.first, length: self.length / 2, cell: self.cell }
    }

    #[inline]
    pub fn upper(self) -> View {
        let lower = self.lower();
        View { owner: self.owner, first: self.first.byte(lower.bytes()), length: lower.length, cell: self.cell }
    }
}

impl Machine {
    /// A block is its count of live cells, its size in words, and then the cells.
    #[inline(never)]
    fn new_block(&mut self, length: u32, cell: u32, zeroed: bool) -> View {
        let cell_words = (u64::from(length) << cell_shift(cell)).div_ceil(8);
        // Large blocks start on a cache line, and so should their cells.
        let head: u32 = if cell_words > MOST_SMALL { 8 } else { 2 };
        let words = u64::from(head) + cell_words;
        let block = if zeroed { self.allocate_zeroed(words) } else { self.allocate(words) };
        self.store(block, u64::from(length));
        self.store(block.word(1), words);
        View { owner: Term::at(Tag::BLOCK, block), first: block.word(head), length, cell }
    }

    /// Ends an exclusive view whose cells have been dropped or moved. Ordered like an object's count.
    pub fn leave_block(&mut self, view: View) {
        let block = view.owner.addr();
        let length = u64::from(view.length);
        if self.subtract(block, length) == length {
            self.deallocate(block, self.load(block.word(1)));
        }
    }

    /// The exclusive view inside a box.
    #[inline]
    pub fn contents(&self, boxed: Term) -> View {
        View::from_fields(self.field(boxed, 0).0, self.field(boxed, 1).0, self.field(boxed, 2).0)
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
        let boxed = self.object(Tag::VIEW, 0, 3);
        self.set_field(boxed, 0, view.owner);
        self.set_field(boxed, 1, Term(view.first.0));
        self.set_field(boxed, 2, Term((u64::from(view.cell) << 32) | u64::from(view.length)));
        boxed
    }

    /// DUP on a view: the result stands for two references.
    #[inline]
    #[expect(dead_code, reason = "only fused rules, in C, use it")]
    pub fn share_view(&mut self, view: View) -> View {
        let mut shared = view;
        shared.owner = self.box_view(view);
        self.retain(shared.owner, 1);
        shared
    }

    #[inline(never)]
    #[expect(dead_code, reason = "only fused rules, in C, use it")]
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
        let view = self.contents(boxed);
        if self.is_unique(boxed) {
            self.deallocate(boxed.addr(), 4);
            return view;
        }
        self.counts.cells_copied += u64::from(view.length);
        let copy = self.clone_view(view);
        self.release(boxed);
        copy
    }

    pub fn freeze(&mut self, array: View) -> View {
        let mut frozen = self.exclusive(array);
        frozen.owner = self.box_view(frozen);
        frozen
    }

    /// A view whose `lower` and `upper` may go their own ways.
    #[inline]
    pub fn ready_to_halve(&mut self, view: View) -> View {
        if view.length == 1 {
            self.fail(Cause::HalvesOfOneCell, 0, 0);
        }
        self.exclusive(view)
    }

    #[inline]
    pub fn join(&mut self, left: View, right: View) -> View {
        if left.length != right.length {
            self.fail(Cause::UnequalHalves, u64::from(left.length), u64::from(right.length));
        }
        let mut lower = self.exclusive(left);
        let upper = self.exclusive(right);
        if lower.owner != upper.owner || lower.first.byte(lower.bytes()) != upper.first {
            return self.join_by_copy(lower, upper);
        }
        lower.length *= 2;
        lower
    }

    #[inline(never)]
    fn join_by_copy(&mut self, lower: View, upper: View) -> View {
        if lower.length >> DEEPEST != 0 {
            self.fail(Cause::ArrayTooLong, 0, 0);
        }
        self.expect_rule(lower.cell == upper.cell);
        let whole = self.new_block(lower.length * 2, lower.cell, false);
        self.copy_bytes(whole.first, lower.first, lower.bytes());
        self.copy_bytes(whole.upper().first, upper.first, upper.bytes());
        self.counts.cells_copied += u64::from(whole.length);
        self.leave_block(lower);
        self.leave_block(upper);
        whole
    }

    /// An independent copy of a view, which is only read.
    #[inline(never)]
    pub fn clone_view(&mut self, view: View) -> View {
        let copy = self.new_block(view.length, view.cell, false);
        self.copy_bytes(copy.first, view.first, view.bytes());
        for index in 0..copy.terms() {
            self.retain(self.term_at(copy.first.word(index)), 1);
        }
        copy
    }

    /// 2^`depth` copies of a value.
    #[inline(never)]
    pub fn new_array(&mut self, depth: u64, value: Term) -> View {
        if depth > DEEPEST {
            self.fail(Cause::ArrayTooDeep, 0, 0);
        }
        let length = 1u32 << depth;
        let cell = cell_of(value);
        let bits = self.cell_bits(cell, value);
        let view = self.new_block(length, cell, bits == 0);
        if bits != 0 {
            self.fill_cells(view, bits);
        }
        if view.terms() > 1 {
            self.retain(value, u64::from(length) - 1);
        }
        view
    }

    /// The only cell of a view, which ends.
    pub fn only_cell(&mut self, leaf: View) -> Term {
        self.expect_rule(leaf.length == 1);
        let view = self.exclusive(leaf);
        let value = self.cell_term(view.cell, self.load_cell(view, 0));
        self.leave_block(view);
        value
    }
}
