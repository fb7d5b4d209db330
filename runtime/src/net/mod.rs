//! The Book of nets: all that a back end knows of a program.

mod agent;
mod book;
mod bulk;
mod calls;
mod combinators;
mod prim;
mod text;
mod validate;

pub(crate) use agent::Branch;
pub use agent::{Agent, Index, Op, Origin, Port, Switch, Type, ViewOp, Wire};
pub use book::{Book, Constructor, CtorId, Def, DefId, Net};
pub use bulk::{Bulk, BulkKind, BulkRole};
pub(crate) use calls::Calls;
pub use combinators::Combinators;
pub(crate) use combinators::{Graph, Symbol, Tree};
pub use prim::Prim;
pub use text::ParseError;

pub use crate::machine::known::Known;
pub use crate::machine::number::Scalar;
pub use crate::machine::shape::Axis;

/// What a back end runs. It comes from [`optimise`](crate::optimise()), or from parsing the text form of nets.
#[derive(Debug)]
#[non_exhaustive]
pub enum Program {
    /// Typed definitions, optimised, as the compiler makes them.
    #[doc(hidden)]
    Compiled(Book),
    /// Typed definitions read from text. Their types are checked as they run, so they get no fused rules.
    #[doc(hidden)]
    Written(Book),
    #[doc(hidden)]
    Combinators(Combinators),
}

impl Program {
    pub(crate) fn sites(&self) -> Vec<String> {
        self.book().map(|book| book.sites.clone()).unwrap_or_default()
    }

    /// The typed definitions, unless the program is made of combinators alone.
    #[doc(hidden)]
    pub fn book(&self) -> Option<&Book> {
        match self {
            Program::Compiled(book) | Program::Written(book) => Some(book),
            Program::Combinators(_) => None,
        }
    }
}
