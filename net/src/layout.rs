//! How a record of scalars lies in a cell: flat, as a C struct with the same fields would.

use bend_machine::record::{MOST_LAYOUTS, MOST_LEVELS, leaf_size, record_cell};

use crate::{Book, CtorId, Known, Scalar, Type};

/// An index into [`Book::layouts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LayoutId(pub u32);

/// A flat record, or one of its fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Flat {
    Leaf(Scalar),
    Record(CtorId, Vec<Flat>),
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Layout {
    pub record: Flat,
    /// In bytes, with the padding that aligns the next cell.
    pub size: u32,
    /// Each with its offset in bytes. A leaf is stored as its wire carries it: an enum in 32 bits and a `Nat` in 64.
    pub leaves: Vec<(Scalar, u32)>,
    /// What `View::cell` holds for it.
    pub cell: u32,
}

impl Layout {
    pub const MOST_LEAVES: usize = 128;

    /// The type of the wire for each leaf.
    pub fn wires(&self) -> Vec<Type> {
        self.leaves.iter().map(|&(scalar, _)| Type::Scalar(scalar)).collect()
    }
}

impl Flat {
    /// The `View::cell` of its cells, but for the number of a record's layout. Nothing, if that would be past a limit.
    pub fn stored(&self) -> Option<u32> {
        if let &Flat::Leaf(scalar) = self {
            return Some(scalar as u32);
        }
        let mut leaves = Vec::new();
        let size = self.place(0, &mut leaves);
        (leaves.len() <= Layout::MOST_LEAVES && self.levels() <= MOST_LEVELS).then(|| record_cell(0, size))
    }

    fn levels(&self) -> usize {
        if let Flat::Record(_, fields) = self { 1 + fields.iter().map(Flat::levels).fold(0, usize::max) } else { 1 }
    }

    /// Its records and its leaves.
    pub fn nodes(&self) -> usize {
        if let Flat::Record(_, fields) = self { 1 + fields.iter().map(Flat::nodes).sum::<usize>() } else { 1 }
    }

    pub fn alignment(&self) -> u32 {
        match self {
            &Flat::Leaf(scalar) => leaf_size(scalar as u32),
            Flat::Record(_, fields) => fields.iter().map(Flat::alignment).max().unwrap_or(1),
        }
    }

    /// Adds its leaves at the first aligned offset from `start` on, and gives the offset after it.
    fn place(&self, start: u32, leaves: &mut Vec<(Scalar, u32)>) -> u32 {
        let start = start.next_multiple_of(self.alignment());
        match self {
            &Flat::Leaf(scalar) => {
                leaves.push((scalar, start));
                start + leaf_size(scalar as u32)
            }
            Flat::Record(_, fields) => {
                fields.iter().fold(start, |end, field| field.place(end, leaves)).next_multiple_of(self.alignment())
            }
        }
    }

    /// Whether its constructors have such fields, and it nests no more than `levels` deep.
    fn is_valid(&self, book: &Book, levels: usize) -> bool {
        let Flat::Record(id, fields) = self else { return true };
        let declared = &book.constructor(*id).fields;
        let fits = |(field, &ty): (&Flat, &Type)| match ty {
            Type::Scalar(scalar) => *field == Flat::Leaf(scalar),
            _ => field.is_valid(book, levels - 1),
        };
        let has_fields = !fields.is_empty() && fields.len() == declared.len() && *id != Known::SCon.into();
        levels > 1 && has_fields && fields.iter().zip(declared).all(fits)
    }
}

impl Book {
    pub fn layout(&self, id: LayoutId) -> &Layout {
        &self.layouts[id.0 as usize]
    }

    /// From here on, every block of such records is flat, whatever code makes it. Nothing, if that is no record of its
    /// constructors, or is past a limit.
    pub fn declare_layout(&mut self, record: Flat) -> Option<LayoutId> {
        if let Some(index) = self.layouts.iter().position(|layout| layout.record == record) {
            return Some(LayoutId(index as u32));
        }
        let (id, mut leaves) = (self.layouts.len() as u32, Vec::new());
        if id == MOST_LAYOUTS || !matches!(record, Flat::Record(..)) || !record.is_valid(self, MOST_LEVELS) {
            return None;
        }
        let size = record.place(0, &mut leaves);
        (leaves.len() <= Layout::MOST_LEAVES).then(|| {
            self.layouts.push(Layout { record, size, leaves, cell: record_cell(id, size) });
            LayoutId(id)
        })
    }

    /// Whether a cell may hold a value of this constructor flat, and so hold no term.
    pub fn may_lie_flat(&self, constructor: CtorId) -> bool {
        self.layouts.iter().any(|layout| matches!(layout.record, Flat::Record(id, _) if id == constructor))
    }
}
