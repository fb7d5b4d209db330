//! How a cell stores its value.

use super::geometry::View;
use super::known::Known;
use super::number::{Scalar, evaluate};
use super::object::enum_term;
use super::record::is_record;
use super::state::Machine;
use super::term::{Addr, Term, is_wide};

/// The layout of cells that are whole terms. Every other is the [`Scalar`] of a number stored bare, or a flat
/// [record](super::record).
pub const TERM_CELL: u32 = 0;

/// The layout of an array of such values, if they are numbers or `Bool`s. For the rest, see [`Machine::cell_for`].
#[inline]
pub fn cell_of(value: Term) -> u32 {
    if value.is_number() && value.scalar() > Scalar::Nat as u32 {
        value.scalar()
    } else if value == enum_term(Known::False as u32) || value == enum_term(Known::True as u32) {
        Scalar::Flag as u32
    } else {
        TERM_CELL
    }
}

/// Whether the term of such a scalar is a constructor without fields.
#[inline]
pub fn is_constructor(scalar: u32) -> bool {
    scalar == Scalar::Flag as u32 || scalar == Scalar::Case as u32
}

/// The constructor in a cell of such a scalar. A file or another language may have any byte for `True`.
#[inline]
pub fn constructor_in(cell: u32, bits: u64) -> Term {
    enum_term(if cell == Scalar::Flag as u32 { u32::from(bits != 0) } else { bits as u32 })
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
    } else if cell == Scalar::U8 as u32 || cell == Scalar::Flag as u32 {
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

impl Machine {
    /// Consumes a value, for the bits that a cell stores.
    #[inline]
    pub fn cell_bits(&mut self, cell: u32, value: Term) -> u64 {
        if cell == TERM_CELL { value.0 } else { self.unbox_number(cell, value) }
    }

    #[inline]
    pub fn cell_term(&mut self, cell: u32, bits: u64) -> Term {
        if cell == TERM_CELL {
            Term(bits)
        } else if is_constructor(cell) {
            constructor_in(cell, bits)
        } else {
            self.box_number(cell, bits)
        }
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

    /// The value of a cell, which a term leaves with its reference.
    #[inline]
    pub fn take_cell(&mut self, cell: u32, addr: Addr) -> Term {
        if is_record(cell) {
            return self.load_record(cell, addr);
        }
        self.cell_term(cell, self.load_bits(addr, cell_size(cell)))
    }

    /// Consumes a value, for a cell that holds no reference.
    #[inline]
    pub fn put_cell(&mut self, cell: u32, addr: Addr, value: Term) {
        if is_record(cell) {
            self.store_record(cell, addr, value);
        } else {
            self.expect_rule(cell_of(value) == cell || (cell == Scalar::Case as u32 && value.is_enum()));
            let bits = self.cell_bits(cell, value);
            self.store_bits(addr, cell_size(cell), bits);
        }
    }

    /// Fills a new block, a word at a time. A block's cells are padded to whole words.
    pub fn fill_cells(&mut self, view: View, bits: u64) {
        let word = word_of_cells(view.cell, bits);
        let words = view.bytes_of(view.cells()).div_ceil(8);
        if self.delegates_fill(view.first, words, word) {
            return;
        }
        for index in 0..words {
            self.store(view.first.byte(8 * index), word);
        }
    }

    #[inline]
    pub fn get_cell(&mut self, cell: u32, addr: Addr) -> Term {
        let value = self.take_cell(cell, addr);
        if cell == TERM_CELL {
            self.retain(value, 1);
        }
        value
    }

    #[inline]
    pub fn swap_cell(&mut self, cell: u32, addr: Addr, value: Term) -> Term {
        let old = self.take_cell(cell, addr);
        self.put_cell(cell, addr, value);
        old
    }

    /// Stores `value` in a four-byte cell if it holds `expected`, indivisibly. Answers the old bits.
    pub fn compare_swap_cell(&mut self, cell: u32, addr: Addr, expected: u32, value: u32) -> u32 {
        self.expect_rule(cell_shift(cell) == 2);
        self.compare_swap32(addr, expected, value)
    }

    /// Combines `value` into a four-byte cell by a primitive, indivisibly. Answers the old bits.
    pub fn update_cell(&mut self, cell: u32, addr: Addr, primitive: u32, value: u32) -> u32 {
        self.expect_rule(cell_shift(cell) == 2);
        let old = self.update_directly(addr, primitive, value);
        if old != u64::MAX {
            return old as u32;
        }
        let mut expected = self.load32(addr);
        loop {
            let combined = evaluate(primitive, u64::from(expected), u64::from(value)) as u32;
            let found = self.compare_swap32(addr, expected, combined);
            if found == expected {
                return found;
            }
            expected = found;
        }
    }
}
