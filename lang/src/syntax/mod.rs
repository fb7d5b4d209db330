//! Source text to syntax trees, with nom.
//!
//! What a token is depends on where it stands (`>>`, `+x`, `&2`, `1n+`), so there is no separate lexer. Each parser
//! skips the blanks before its own text and leaves those after it, where the next can see whether it is glued on.

pub(crate) mod ast;
mod atom;
mod bend_1;
mod body;
mod declaration;
mod do_block;
mod expr;
mod habits;
mod import;
pub(crate) mod kernel;
mod literal;
mod outline;
mod token;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

pub(crate) use bend_1::note_bend_1;
use bumpalo::Bump;

pub(crate) use import::{Import, ImportPath, imports, is_segment};
pub(crate) use outline::{Part, outline};
pub(crate) use token::is_reserved;

use self::ast::{Expr, Form, Module, Node};
use self::token::{Fault, Parsed, blank, fail};
use crate::diagnostic::Result;
use crate::limits::{Limit, Limits};
use crate::number::Number;
use crate::source::{File, Span};
use crate::stack::deep;

/// Parses the declarations of `file`, which start at byte `from`.
pub(crate) fn parse<'s>(file: &'s File, from: usize, limits: Limits, arena: &'s Bump) -> Result<Module<'s>> {
    let grammar = Grammar::new(file, limits.most(Limit::Nesting), arena);
    let declarations = grammar.declarations(&file.text[from..])?;
    Ok(Module { arena, declarations, todos: grammar.todos.take().into_iter().collect() })
}

/// The parsers, and the little that they have to remember.
struct Grammar<'s> {
    file: &'s File,
    arena: &'s Bump,
    /// Bounds the memory that the recursive passes need.
    deepest: u64,
    nesting: Cell<Nesting>,
    /// The last column that was asked for and its offset, so that a long line is walked only once.
    last_column: Cell<(usize, usize)>,
    /// A set, since backtracking may read one twice.
    todos: RefCell<BTreeSet<Span>>,
    /// The `<` signs that turned out not to open type arguments.
    comparisons: RefCell<BTreeSet<u32>>,
    /// What was last read as the type of a let that proved to be none: its offset, the text after it, and itself.
    /// To read it again would double the work at each level of `(x : (y : ..))`.
    read_ahead: Cell<Option<(usize, &'s str, Expr<'s>)>>,
    /// It is kept only for the formatter.
    outline: Option<RefCell<Vec<(Part, Span)>>>,
}

/// What the enclosing constructs mean for the text inside them.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: u64,
    /// The column of the enclosing `case`. A match owns only cases to the right of it.
    margin: usize,
    /// Whether an `else` is still to come.
    in_if: bool,
    /// In a kernel, whether a line break is only a blank.
    in_brackets: bool,
    /// The contextual words keep their ordinary reading where the program has bound them.
    binds_if: bool,
    binds_f64: bool,
}

impl<'s> Grammar<'s> {
    fn new(file: &'s File, deepest: u64, arena: &'s Bump) -> Self {
        let (nesting, todos, comparisons, read_ahead) = Default::default();
        Self {
            file,
            arena,
            deepest,
            nesting,
            last_column: Cell::new((0, 1)),
            todos,
            comparisons,
            read_ahead,
            outline: None,
        }
    }

    fn offset(&self, rest: &str) -> usize {
        self.file.text.len() - rest.len()
    }

    /// From the first token of `from` to the start of `to`.
    fn span(&self, from: &str, to: &str) -> Span {
        let position = |rest| self.file.start + self.offset(rest) as u32;
        Span { start: position(blank(from)), end: position(to) }
    }

    fn node(&self, span: Span, form: Form<'s>) -> Expr<'s> {
        match form {
            Form::Infix(_, sign, ..) => self.note(Part::Operator, || sign),
            Form::String(_) | Form::Number(Number::Char, _) => self.note(Part::Text, || span),
            Form::Call { callee: head, .. } | Form::Index(head, ..) => self.note(Part::Head, || head.span),
            _ => {}
        }
        self.note(Part::Construct, || span);
        self.arena.alloc(Node { span, form })
    }

    fn slice<T: Copy>(&self, items: &[T]) -> &'s [T] {
        self.arena.alloc_slice_copy(items)
    }

    /// The column of the next token, in UTF-16 units from 1.
    fn column(&self, input: &str) -> usize {
        let offset = self.offset(blank(input));
        let (known, column) = Some(self.last_column.get())
            .filter(|last| last.0 <= offset)
            .unwrap_or_else(|| (self.file.text[..offset].rfind('\n').map_or(0, |newline| newline + 1), 1));
        let between = &self.file.text[known..offset];
        let (line, column) = between.rfind('\n').map_or((between, column), |newline| (&between[newline + 1..], 1));
        let column = column + line.encode_utf16().count();
        self.last_column.set((offset, column));
        column
    }

    /// Runs `parser` one level further in. What it changes in the nesting ends with it.
    fn nested<T>(&self, input: &'s str, parser: impl FnOnce(&'s str) -> Parsed<'s, T>) -> Parsed<'s, T> {
        let outer = self.nesting.get();
        if outer.depth == self.deepest {
            return fail(Fault::too_deep(blank(input), self.deepest));
        }
        self.nesting.set(Nesting { depth: outer.depth + 1, ..outer });
        let parsed = self.attempt(|| deep(|| parser(input)), |parsed| parsed.is_ok());
        parsed.iter().for_each(|(rest, _)| self.note(Part::Construct, || self.span(input, rest)));
        self.nesting.set(outer);
        parsed
    }

    /// Notes a name that comes into scope, in case it is one of the contextual words.
    fn bind(&self, name: &str) {
        let outer = self.nesting.get();
        self.nesting.set(Nesting {
            binds_if: outer.binds_if || name == "if",
            binds_f64: outer.binds_f64 || name == "f64",
            ..outer
        });
    }

    fn bind_pattern(&self, pattern: Expr<'s>) {
        deep(|| match pattern.form {
            Form::Name(name) => self.bind(name),
            Form::Plus(inner) | Form::Successor(_, inner) => self.bind_pattern(inner),
            Form::Infix(_, _, head, tail) => [head, tail].into_iter().for_each(|part| self.bind_pattern(part)),
            Form::Constructor(_, parts) | Form::Tuple(parts) | Form::List(parts) => {
                parts.iter().for_each(|part| self.bind_pattern(part))
            }
            _ => {}
        });
    }
}
