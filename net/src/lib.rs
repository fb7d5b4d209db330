//! The Book of nets: all that a back end knows of a program.

#![forbid(unsafe_code)]

mod agent;
mod book;
mod build;
mod calls;
mod classes;
mod combinators;
pub mod interface;
mod layout;
pub mod message;
mod optimise;
mod origin;
mod par;
mod prim;
mod remark;
mod text;
mod validate;

pub use agent::Branch;
pub use agent::{Agent, Index, Op, Origin, Port, Selection, Switch, Type, ViewOp, Wire};
pub use bend_machine::host::quoted;
pub use book::{Book, Constructor, CtorId, Def, DefId, Net};
pub use calls::Calls;
pub use classes::{Class, Classes};
pub use combinators::Combinators;
pub use combinators::{Graph, Symbol, Tree};
pub use layout::{Flat, Layout, LayoutId};
pub use optimise::{optimise, sanitize};
pub use origin::Source;
pub use par::{Access, BodyParams, BodyResults, Cell, Par, ParInputs, ParKind, ParOutputs, ParRange, RangeFork};
pub use prim::Prim;
pub use remark::{Finding, Hindrance, Irregularity, Remark};
pub use text::ParseError;
pub use validate::Invalid;

pub use bend_machine::geometry::{Axis, MOST_RANK};
pub use bend_machine::known::Known;
pub use bend_machine::number::Scalar;

/// What a back end runs. It comes from [`optimise`](crate::optimise()), or from parsing the text form of nets.
#[derive(Debug)]
pub enum Program {
    /// Typed definitions, optimised, as the compiler makes them.
    Compiled(Book),
    /// Typed definitions read from text. Their types are checked as they run, so they get no fused rules.
    Written(Book),
    Combinators(Combinators),
}

impl Program {
    pub fn sites(&self) -> Vec<String> {
        self.book().map(|book| book.sites.clone()).unwrap_or_default()
    }

    /// The typed definitions, unless the program is made of combinators alone.
    pub fn book(&self) -> Option<&Book> {
        match self {
            Program::Compiled(book) | Program::Written(book) => Some(book),
            Program::Combinators(_) => None,
        }
    }
}
