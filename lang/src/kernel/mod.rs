//! Elaborates a `@kernel` def to ordinary defs, which are then resolved and checked like any others.
//!
//! ```text
//! syntax -> typing -> tree -> emit -> ordinary syntax
//! ```
//!
//! `typing` infers types, follows moves and loans, and expands generators, `parallel for` and the rest to calls of Base.
//! What it leaves is a [`tree`] of assignments, matches and serial loops. `emit` makes lets of the assignments and a def of
//! each loop. Nothing here is trusted: it reports errors only so that they speak of the kernel's own text.

mod capture;
mod emit;
mod environment;
mod inline;
mod tree;
mod types;
mod typing;

use bumpalo::Bump;
pub(crate) use capture::close_arguments;

use crate::diagnostic::Result;
use crate::syntax::ast::{self, Name};
use crate::syntax::kernel::ast::Block;
use crate::term::{Book, Term};
use crate::typed::{CtorId, DefId};

/// The names that the kernel's file can see.
pub(crate) trait Host<'s> {
    fn book(&self) -> &Book;
    fn book_mut(&mut self) -> &mut Book;
    fn arena(&self) -> &'s Bump;
    /// What a name means, if it has been declared.
    fn declared(&self, name: Name<'_>) -> Result<Option<DefId>>;
    fn declared_constructor(&self, name: Name<'_>) -> Result<Option<CtorId>>;
    /// Where the file declares this name, above the kernel or below it.
    fn own_declaration(&self, name: &str) -> Option<Name<'s>>;
    /// An ordinary expression, in the scope of these variables.
    fn term(&mut self, expr: ast::Expr<'s>, scope: &[Name<'s>]) -> Result<Term>;
    /// An entry for a def that the kernel needs, if the name is free.
    fn reserve(&mut self, name: &str) -> Option<DefId>;
}

pub(crate) struct Elaboration<'s> {
    /// Each comes after those that it calls.
    pub helpers: Vec<Helper<'s>>,
    pub params: &'s [ast::Param<'s>],
    pub body: ast::Body<'s>,
}

/// The def for a loop, for the body of a parallel loop or a generator, or for a lambda.
pub(crate) struct Helper<'s> {
    pub def: DefId,
    pub params: &'s [ast::Param<'s>],
    pub result: ast::Expr<'s>,
    pub body: ast::Body<'s>,
    /// How many of its first parameters its `~` arguments may mention: see [`close_arguments`].
    pub captured: usize,
}

/// `def` has been declared, with the signature of `header` or of the law that this fills.
pub(crate) fn elaborate<'s>(
    host: &mut dyn Host<'s>,
    def: DefId,
    header: &ast::Def<'s>,
    body: Block<'s>,
) -> Result<Elaboration<'s>> {
    let mut kernel = typing::check(host, def, header, body)?;
    inline::inline_temporaries(&mut kernel);
    Ok(emit::emit(host.book(), host.arena(), &kernel))
}
