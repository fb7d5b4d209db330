//! The types of a kernel's variables.

use std::fmt;

use crate::generate::number::Number;

#[derive(Clone, PartialEq)]
pub enum Type {
    Number(Number),
    Bool,
    /// Named after its fields, so that the programs in a file share its declaration.
    Record(Vec<Type>),
    List(Box<Type>),
    View {
        cell: Box<Type>,
        rank: usize,
        is_owned: bool,
    },
}

pub const U32: Type = Type::Number(Number::U32);

impl Type {
    pub fn view(&self, rank: usize, is_owned: bool) -> Type {
        Type::View { cell: Box::new(self.clone()), rank, is_owned }
    }

    pub fn list(&self) -> Type {
        Type::List(Box::new(self.clone()))
    }

    /// The type of a view's cells. Any other type is its own.
    pub fn cell(&self) -> &Type {
        if let Type::View { cell, .. } = self { cell } else { self }
    }

    pub fn number(&self) -> Option<Number> {
        if let Type::Number(number) = self { Some(*number) } else { None }
    }

    pub fn fields(&self) -> &[Type] {
        if let Type::Record(fields) = self { fields } else { &[] }
    }

    pub fn is_view(&self) -> bool {
        matches!(self, Type::View { .. })
    }

    pub fn is_data(&self) -> bool {
        !matches!(self, Type::View { is_owned: true, .. }) && self.fields().iter().all(Type::is_data)
    }

    /// The type as one word.
    pub fn word(&self) -> String {
        match self {
            Type::Number(number) => format!("{number:?}"),
            Type::Bool => "Bool".to_owned(),
            Type::Record(fields) => {
                format!("R{}_{}", fields.len(), fields.iter().map(Type::word).collect::<Vec<_>>().join("_"))
            }
            Type::List(element) => format!("List_{}", element.word()),
            Type::View { cell, rank, .. } => format!("T{rank}_{}", cell.word()),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::List(element) => write!(f, "List<&2, {element}>"),
            Type::View { cell, rank, is_owned: false } => write!(f, "&{}", cell.view(*rank, true)),
            Type::View { cell, rank: 1, .. } => write!(f, "Slice<{cell}>"),
            Type::View { cell, rank: 2, .. } => write!(f, "Tile<{cell}>"),
            Type::View { cell, rank, .. } => write!(f, "Tensor<{cell}, {rank}n>"),
            _ => f.write_str(&self.word()),
        }
    }
}
