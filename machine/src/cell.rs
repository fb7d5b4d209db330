//! The cells of a view. An index that nothing has checked wraps at the view's own length, so none reaches a sibling.

use super::number::{Scalar, evaluate};
use super::record::is_record;
use super::state::Machine;
use super::term::{Addr, Term, is_wide};
use super::view::View;

/// The layout of cells that are whole terms. Every other is the [`Scalar`] of a number stored bare, or a flat
/// [record](super::record).
pub const TERM_CELL: u32 = 0;

/// The layout of an array of such values, unless they are records: see [`Machine::cell_for`].
#[inline]
pub fn cell_of(value: Term) -> u32 {
    if value.is_number() && value.label() > Scalar::Nat as u32 { value.label() } else { TERM_CELL }
}

/// In bytes.
#[inline]
pub fn cell_size(cell: u32) -> u32 {
    if is_record(cell) { cell >> 16 } else { 1u32 << cell_shift(cell) }
}

/// The logarithm of the size of a cell that is no record.
#[inline]
pub fn cell_shift(cell: u32) -> u32 {
    if cell == TERM_CELL || is_wide(cell) {
        3
    } else if cell == Scalar::U8 as u32 {
        0
    } else if cell == Scalar::U16 as u32 || cell == Scalar::I16 as u32 {
        1
    } else {
        2
    }
}

/// A word whose cells, which are no records, all hold these bits.
#[inline]
pub fn word_of_cells(cell: u32, bits: u64) -> u64 {
    match cell_shift(cell) {
        0 => bits * 0x0101_0101_0101_0101,
        1 => bits * 0x1_0001_0001_0001,
        2 => bits * 0x1_0000_0001,
        _ => bits,
    }
}

impl View {
    /// The size of so many cells.
    #[inline]
    pub fn bytes_of(self, cells: u64) -> u64 {
        cells * u64::from(cell_size(self.cell))
    }

    /// A tile's index is its row times its stride, plus its column.
    #[inline]
    pub fn cell_at(self, index: u32) -> Addr {
        let row = if self.rows == 1 { 0 } else { index / self.stride };
        let column = index - row * self.stride;
        let start = if row == 0 { self.first } else { self.row_start(row % self.rows) };
        start.byte(self.bytes_of(u64::from(if column < self.length { column } else { column % self.length })))
    }
}

impl Machine {
    /// Consumes a value, for the bits that a cell stores.
    #[inline]
    pub fn cell_bits(&mut self, cell: u32, value: Term) -> u64 {
        if cell == TERM_CELL { value.0 } else { self.unbox_number(cell, value) }
    }

    #[inline]
    pub fn cell_term(&mut self, cell: u32, bits: u64) -> Term {
        if cell == TERM_CELL { Term(bits) } else { self.box_number(cell, bits) }
    }

    #[inline]
    pub fn load_bits(&self, addr: Addr, bytes: u32) -> u64 {
        match bytes {
            1 => u64::from(self.load8(addr)),
            2 => u64::from(self.load16(addr)),
            4 => u64::from(self.load32(addr)),
            _ => self.load(addr),
        }
    }

    #[inline]
    pub fn store_bits(&mut self, addr: Addr, bytes: u32, bits: u64) {
        match bytes {
            1 => self.store8(addr, bits as u8),
            2 => self.store16(addr, bits as u16),
            4 => self.store32(addr, bits as u32),
            _ => self.store(addr, bits),
        }
    }

    /// These two are for a cell that is no record.
    #[inline]
    pub fn load_cell(&self, view: View, index: u32) -> u64 {
        self.load_bits(view.cell_at(index), cell_size(view.cell))
    }

    #[inline]
    pub fn store_cell(&mut self, view: View, index: u32, bits: u64) {
        self.store_bits(view.cell_at(index), cell_size(view.cell), bits);
    }

    /// The value of a cell, which a term leaves with its reference.
    #[inline]
    pub fn take_cell(&mut self, view: View, index: u32) -> Term {
        if is_record(view.cell) {
            return self.load_record(view.cell, view.cell_at(index));
        }
        self.cell_term(view.cell, self.load_cell(view, index))
    }

    /// Consumes a value, for a cell that holds no reference.
    #[inline]
    pub fn put_cell(&mut self, view: View, index: u32, value: Term) {
        if is_record(view.cell) {
            self.store_record(view.cell, view.cell_at(index), value);
        } else {
            self.expect_rule(cell_of(value) == view.cell);
            let bits = self.cell_bits(view.cell, value);
            self.store_cell(view, index, bits);
        }
    }

    /// Fills a new block, a word at a time. A block's cells are padded to whole words.
    pub fn fill_cells(&mut self, view: View, bits: u64) {
        let word = word_of_cells(view.cell, bits);
        let words = view.row_bytes().div_ceil(8);
        if self.delegates_fill(view.first, words, word) {
            return;
        }
        for index in 0..words as u32 {
            self.store(view.first.word(index), word);
        }
    }

    #[inline]
    pub fn get_cell(&mut self, view: View, index: u32) -> Term {
        let value = self.take_cell(view, index);
        if view.cell == TERM_CELL {
            self.retain(value, 1);
        }
        value
    }

    #[inline]
    pub fn swap_cell(&mut self, view: View, index: u32, value: Term) -> Term {
        let old = self.take_cell(view, index);
        self.put_cell(view, index, value);
        old
    }

    /// Stores `value` in a four-byte cell if it holds `expected`, indivisibly. Answers the old bits.
    pub fn compare_swap_cell(&mut self, view: View, index: u32, expected: u32, value: u32) -> u32 {
        self.expect_rule(cell_shift(view.cell) == 2);
        self.compare_swap32(view.cell_at(index), expected, value)
    }

    /// Combines `value` into a four-byte cell by a primitive, indivisibly. Answers the old bits.
    pub fn update_cell(&mut self, view: View, index: u32, primitive: u32, value: u32) -> u32 {
        self.expect_rule(cell_shift(view.cell) == 2);
        let old = self.update_directly(view.cell_at(index), primitive, value);
        if old != u64::MAX {
            return old as u32;
        }
        let mut expected = self.load_cell(view, index) as u32;
        loop {
            let combined = evaluate(primitive, u64::from(expected), u64::from(value)) as u32;
            let found = self.compare_swap_cell(view, index, expected, combined);
            if found == expected {
                return found;
            }
            expected = found;
        }
    }
}
