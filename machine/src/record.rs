//! Cells that are records of scalars, and lie flat, as C structs do.
//!
//! Code that knows a cell's type loads and stores its leaves. Code that does not moves whole terms, which this module
//! takes apart and builds by the tables at the head of the assembled Book:
//!
//! | Word | Is the position of |
//! |---|---|
//! | [`LAYOUTS`] | the number of layouts, and then the position of each |
//! | [`ENUMS`] | a bit for each constructor, set if none of its datatype's has a field |
//!
//! A layout is its `View::cell`, its number of nodes, and the nodes of its term, each before its fields.
//!
//! A new block gets the layout that its first value fits. Every other value of that type fits it too, since the compiler
//! makes no layout with a constructor whose later fields have types that vary with its earlier ones.

use super::cell::{TERM_CELL, cell_of, cell_size};
use super::geometry::View;
use super::number::Scalar;
use super::object::{bare_header, enum_term};
use super::state::Machine;
use super::term::{Addr, Tag, Term};

pub const LAYOUTS: u32 = 0;
pub const ENUMS: u32 = 1;

pub const MOST_LAYOUTS: u32 = 0x1_0000;
/// Records within records, and the leaves of the innermost.
pub const MOST_LEVELS: usize = 13;

/// What a node of a layout is in the term.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum NodeKind {
    /// A constructor on the heap.
    Object,
    /// A number or an enum, as a term.
    Term,
    /// The 64 bits of a number, in a field of its parent.
    Bare,
    /// A constructor whose one field is its payload.
    Packed,
}

/// The words of a node.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Node {
    Kind,
    /// The root's is zero.
    Level,
    /// Its position among its parent's fields.
    Field,
    Constructor,
    /// An object's number of fields, or else the leaf's [`Scalar`].
    Content,
    /// An object's mask of bare fields, or else the leaf's offset in the cell.
    Place,
    Words,
}

/// The `View::cell` of a layout. The size is in it, so that splitting a view reads no table.
#[inline]
pub fn record_cell(layout: u32, bytes: u32) -> u32 {
    (bytes << 16) | layout
}

#[inline]
pub fn is_record(cell: u32) -> bool {
    cell >= MOST_LAYOUTS
}

#[inline]
pub fn layout_of(cell: u32) -> u32 {
    cell % MOST_LAYOUTS
}

/// In bytes, and also its alignment. An enum is the number of its constructor.
#[inline]
pub fn leaf_size(scalar: u32) -> u32 {
    if scalar == Scalar::Enum as u32 {
        4
    } else if scalar == Scalar::Nat as u32 {
        8
    } else {
        cell_size(scalar)
    }
}

impl Machine {
    /// The layout of an array of such values. It follows from the value alone, so generic and specialised code agree.
    #[inline]
    pub fn cell_for(&self, value: Term) -> u32 {
        if value.tag() == Tag::CTOR || value.tag() == Tag::PACKED {
            self.find_layout(value)
        } else if value.is_enum() && cell_of(value) == TERM_CELL && self.has_only_enums(value) {
            Scalar::Case as u32
        } else {
            cell_of(value)
        }
    }

    /// Of the datatype of a constructor without fields. `None{}` looks like an enum, but its place may hold a `Some` next.
    #[inline]
    fn has_only_enums(&self, constructor: Term) -> bool {
        let id = constructor.payload() as u32;
        (self.code_word(self.code_word(ENUMS, 0), id / 32) >> (id % 32)) & 1 != 0
    }

    #[inline(never)]
    fn find_layout(&self, value: Term) -> u32 {
        let table = self.code_word(LAYOUTS, 0);
        for index in 0..self.code_word(table, 0) {
            let layout = self.code_word(table, 1 + index);
            if self.fits_layout(layout, value) {
                return self.code_word(layout, 0);
            }
        }
        TERM_CELL
    }

    #[inline]
    fn layout_position(&self, cell: u32) -> u32 {
        self.code_word(self.code_word(LAYOUTS, 0), 1 + layout_of(cell))
    }

    #[inline]
    fn node_word(&self, layout: u32, node: u32, word: Node) -> u32 {
        self.code_word(layout, 2 + node * Node::Words as u32 + word as u32)
    }

    fn fits_layout(&self, layout: u32, value: Term) -> bool {
        let mut path = [value; MOST_LEVELS];
        for node in 0..self.code_word(layout, 1) {
            let level = self.node_word(layout, node, Node::Level) as usize;
            if level > 0 {
                path[level] = self.field(path[level - 1], self.node_word(layout, node, Node::Field));
            }
            if !self.fits_node(layout, node, path[level]) {
                return false;
            }
        }
        true
    }

    fn fits_node(&self, layout: u32, node: u32, part: Term) -> bool {
        let kind = self.node_word(layout, node, Node::Kind);
        if kind == NodeKind::Bare as u32 {
            return true;
        }
        if kind != NodeKind::Term as u32 {
            let tag = if kind == NodeKind::Object as u32 { Tag::CTOR } else { Tag::PACKED };
            return part.tag() == tag && self.id_of(part) == self.node_word(layout, node, Node::Constructor);
        }
        if !part.is_number() || part.scalar() != self.node_word(layout, node, Node::Content) {
            return false;
        }
        !part.is_enum() || self.has_only_enums(part)
    }

    /// Consumes a value, for a cell of this layout.
    #[inline(never)]
    pub fn store_record(&mut self, cell: u32, addr: Addr, value: Term) {
        let layout = self.layout_position(cell);
        self.expect_rule(self.fits_layout(layout, value));
        let mut path = [value; MOST_LEVELS];
        for node in 0..self.code_word(layout, 1) {
            let level = self.node_word(layout, node, Node::Level) as usize;
            if level > 0 {
                path[level] = self.field(path[level - 1], self.node_word(layout, node, Node::Field));
            }
            let part = path[level];
            let kind = self.node_word(layout, node, Node::Kind);
            if kind != NodeKind::Object as u32 {
                let bits = if kind == NodeKind::Bare as u32 {
                    part.0
                } else if part.is_number() {
                    self.peek_number(part.scalar(), part)
                } else {
                    part.payload()
                };
                let leaf = addr.byte(u64::from(self.node_word(layout, node, Node::Place)));
                self.store_bits(leaf, leaf_size(self.node_word(layout, node, Node::Content)), bits);
            }
        }
        self.release(value);
    }

    /// A new term for the record in a cell of this layout.
    #[inline(never)]
    pub fn load_record(&mut self, cell: u32, addr: Addr) -> Term {
        let layout = self.layout_position(cell);
        let mut path = [enum_term(0); MOST_LEVELS];
        for node in 0..self.code_word(layout, 1) {
            let level = self.node_word(layout, node, Node::Level) as usize;
            path[level] = self.load_node(layout, node, addr);
            if level > 0 {
                self.set_field(path[level - 1], self.node_word(layout, node, Node::Field), path[level]);
            }
        }
        path[0]
    }

    /// An object's fields are left for the nodes after it.
    fn load_node(&mut self, layout: u32, node: u32, addr: Addr) -> Term {
        let kind = self.node_word(layout, node, Node::Kind);
        let constructor = self.node_word(layout, node, Node::Constructor);
        let content = self.node_word(layout, node, Node::Content);
        let place = self.node_word(layout, node, Node::Place);
        if kind == NodeKind::Object as u32 {
            let object = self.object(Tag::CTOR, constructor, content);
            if place != 0 {
                self.store(object.addr(), bare_header(place, content));
            }
            return object;
        }
        let bits = self.load_bits(addr.byte(u64::from(place)), leaf_size(content));
        if kind == NodeKind::Term as u32 {
            self.box_number(content, bits)
        } else if kind == NodeKind::Packed as u32 {
            Term::pack(Tag::PACKED, constructor, bits)
        } else {
            Term(bits)
        }
    }

    /// Consumes a value, for every cell of a new block.
    #[inline(never)]
    pub fn fill_records(&mut self, view: View, value: Term) {
        self.store_record(view.cell, view.first, value);
        // With strides of zero, every cell is the first.
        let mut first = view;
        for axis in 0..view.rank {
            first = first.stepped(axis, 0);
        }
        if self.delegates_copy(view, first, false, false) {
            return;
        }
        let bytes = view.bytes_of(view.cells());
        let mut filled = view.bytes_of(1);
        while filled < bytes {
            let more = filled.min(bytes - filled);
            self.copy_bytes(view.first.byte(filled), view.first, more);
            filled += more;
        }
    }
}
