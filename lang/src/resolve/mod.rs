//! Syntax trees to core terms: names are resolved, sugar is expanded and matches become case trees.
//!
//! Declarations are taken in order, since what a text means depends on those before it.

mod body;
mod declaration;
mod expr;
mod kernel;
mod matching;
mod monad;
mod names;
mod pattern;
mod scope;

use bumpalo::Bump;
pub(crate) use names::reserve_weak_names;

use self::monad::Monad;
use self::names::Names;
use self::scope::Scope;
use crate::diagnostic::{Diagnostic, Problem, Result};
use crate::source::{File, Span};
use crate::syntax::ast::{Declaration, Expr, Module};
use crate::term::{Alias, Book};

/// Adds the declarations of one file to the book.
pub(crate) fn declare<'s>(book: &mut Book, file: &'s File, aliases: &'s [Alias], module: &Module<'s>) -> Result<()> {
    let names = Names::new(book, file, aliases, module);
    let mut resolver = Resolver {
        book,
        file,
        arena: module.arena,
        names,
        scope: Scope::default(),
        monads: Vec::new(),
        tally: Tally::default(),
    };
    let mut errors = Vec::new();
    for &declaration in &module.declarations {
        let Err(error) = resolver.declaration(declaration) else { continue };
        errors.push(error);
        // What follows may well need a datatype or a law, so its errors would only be echoes.
        if !matches!(declaration, Declaration::Def(_)) || Diagnostic::are_enough(&errors) {
            break;
        }
    }
    Diagnostic::all(errors)?;
    resolver.forget_undeclared();
    book.todos.extend(&module.todos);
    book.todos.sort();
    Ok(())
}

struct Resolver<'b, 's> {
    book: &'b mut Book,
    file: &'s File,
    arena: &'s Bump,
    names: Names<'s>,
    scope: Scope<'s>,
    /// The enclosing `do` blocks, innermost last.
    monads: Vec<Monad<'s>>,
    tally: Tally,
}

/// What the current declaration has contained so far.
#[derive(Default)]
struct Tally {
    is_overloaded: bool,
    /// Rows are copied into every branch that they can reach, so this may grow exponentially.
    branches: u64,
    /// The expressions of all those copies.
    expressions: u64,
    /// The levels that the enclosing `Kn+` stand for.
    successors: u64,
}

/// What an expression inherits from the one around it.
#[derive(Clone, Copy, Default)]
struct Position<'s> {
    /// The `T` of an enclosing `(e : T)` that reaches this far.
    namespace: Option<Namespace<'s>>,
    /// Whether the expression is the result of its def.
    is_tail: bool,
}

#[derive(Clone, Copy)]
enum Namespace<'s> {
    Of(Expr<'s>),
    /// Inside `a[..]`.
    Index,
}

impl<'s> Position<'s> {
    fn within(namespace: Option<Namespace<'s>>) -> Self {
        Self { namespace, is_tail: false }
    }
}

fn too_large(span: Span) -> Diagnostic {
    Problem::TooLarge("this expression, with its arguments put in,").at(span)
}
