//! The agent for a bulk operation: a call of its model, in whose place a back end may run a kernel.

use strum::{EnumString, IntoStaticStr};

use super::{Book, Def, DefId, Op, Type};

/// The whole net of a definition. Its inputs are the operands of its [`BulkKind`] and then the wires of an environment.
#[derive(Clone, Debug, PartialEq)]
pub struct Bulk {
    pub kind: BulkKind,
    /// What the agent means. The reducer calls this and looks no further.
    pub model: DefId,
    /// What a kernel is made of: one definition for each of [`BulkKind::roles`].
    pub parts: Vec<DefId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum BulkKind {
    /// length -> array
    Tabulate,
    /// array -> array
    Update,
    /// frozen -> value
    Reduce,
    /// first index, count -> value
    ReduceRange,
    /// frozen, the length of a segment -> array
    ReduceSegments,
    /// frozen -> array
    Scan,
    /// array -> array
    ScanInPlace,
    /// array, count -> array
    Histogram,
    /// array, count -> array
    Scatter,
}

/// What a part of a kernel does. A *value* is what the operation makes of one index, on as many wires as that takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BulkRole {
    /// index, the cell there if the operation reads one, environment -> value
    Element,
    /// `Element` as a counted loop, which writes each wire of the values to an array of its own.
    ///
    /// count, first index, its place in the arrays, the cells unless they are that array, arrays, environment -> arrays
    Strip,
    /// value, value -> value; a histogram's combines two cells
    Combine,
    /// value -> cell
    Pack,
}

impl BulkKind {
    pub fn operands(self) -> &'static [Type] {
        match self {
            BulkKind::Tabulate => &[Type::U32],
            BulkKind::Update | BulkKind::ScanInPlace => &[Type::Array],
            BulkKind::Reduce | BulkKind::Scan => &[Type::Frozen],
            BulkKind::ReduceRange => &[Type::U32, Type::U32],
            BulkKind::ReduceSegments => &[Type::Frozen, Type::U32],
            BulkKind::Histogram | BulkKind::Scatter => &[Type::Array, Type::U32],
        }
    }

    pub fn roles(self) -> &'static [BulkRole] {
        use BulkRole::{Combine, Element, Pack, Strip};
        match self {
            BulkKind::Tabulate | BulkKind::Update | BulkKind::Scatter => &[Element, Strip],
            BulkKind::Reduce | BulkKind::ReduceRange | BulkKind::Histogram => &[Element, Strip, Combine],
            BulkKind::ReduceSegments | BulkKind::Scan | BulkKind::ScanInPlace => &[Element, Strip, Combine, Pack],
        }
    }

    /// Whether the value at an index is made from the first operand's cell there.
    pub fn reads_cells(self) -> bool {
        !matches!(self, BulkKind::Tabulate | BulkKind::ReduceRange | BulkKind::Histogram | BulkKind::Scatter)
    }

    /// Whether a value is a place and a cell to put there.
    pub fn deposits(self) -> bool {
        matches!(self, BulkKind::Histogram | BulkKind::Scatter)
    }
}

impl Def {
    /// The bulk operation that this definition is, if it is one.
    pub fn bulk(&self) -> Option<&Bulk> {
        self.net.agents.iter().find_map(|agent| if let Op::Bulk(bulk) = &agent.op { Some(&**bulk) } else { None })
    }
}

impl Bulk {
    pub fn part(&self, role: BulkRole) -> Option<DefId> {
        self.kind.roles().iter().zip(&self.parts).find(|(own, _)| **own == role).map(|(_, &part)| part)
    }

    /// Checks that the model and the parts have the types that their roles give them.
    pub(super) fn check(&self, book: &Book) -> Result<(), String> {
        let (kind, name) = (self.kind, <&str>::from(self.kind));
        let Some(env) = book.def(self.model).param_types().strip_prefix(kind.operands()) else {
            return Err(format!("`{}` does not take the operands of `{name}`", book.def(self.model).name));
        };
        if self.parts.len() != kind.roles().len() {
            return Err(format!("`{name}` has {} parts, not {}", kind.roles().len(), self.parts.len()));
        }
        let element = book.def(self.parts[0]);
        let (value, arrays) = (&element.results[..], &vec![Type::Array; element.results.len()][..]);
        let cell = element.param_types().get(1..2).filter(|_| kind.reads_cells()).unwrap_or_default();
        let source = if kind.reads_cells() && kind != BulkKind::Update { &[Type::Frozen][..] } else { &[] };
        for (role, &part) in kind.roles().iter().zip(&self.parts) {
            let part = book.def(part);
            let (params, results) = (part.param_types(), &part.results[..]);
            let fits = match role {
                BulkRole::Element => params == [&[Type::U32], cell, env].concat(),
                BulkRole::Strip => {
                    params == [&[Type::NAT, Type::U32, Type::U32], source, arrays, env].concat() && results == arrays
                }
                BulkRole::Combine => params == [results, results].concat() && (kind.deposits() || results == value),
                BulkRole::Pack => params == value && results.len() == 1,
            };
            if !fits {
                return Err(format!("`{}` has the wrong type for its part in `{name}`", part.name));
            }
        }
        Ok(())
    }
}
