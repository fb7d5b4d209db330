//! The type checker: bidirectional, dependent and affine, in one pass.
//!
//! Code that runs is *live*. It uses a variable at most once unless its type is `Data`, and calls only earlier defs,
//! or its own on smaller arguments. Types and erased arguments are *dead*, and obey neither rule.

mod advice;
mod cases;
mod context;
mod declaration;
pub(crate) mod derivation;
mod descent;
mod halves;
mod infer;
mod kind;
mod leaf_match;
mod overload;
mod probe;
mod recovery;
mod reuse;
mod rules;
mod show;
mod template;
mod verdict;

pub(crate) use declaration::{Trust, check_program, derive};
pub(crate) use probe::variable_at;
pub(crate) use template::Instances;
pub(crate) use verdict::{incomplete, makes_claims, tainted};

use self::context::Context;
use self::derivation::Code;
use self::probe::Probe;
use crate::eval::{Definitions, Evaluator};
use crate::source::Span;
use crate::term::{Book, Quantity, Term};
use crate::typed::DefId;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Live,
    Dead,
}

impl Mode {
    /// The mode of what is passed to a binder.
    fn passing(self, quantity: Quantity) -> Mode {
        if quantity == Quantity::Erased { Mode::Dead } else { self }
    }
}

/// The declaration or template instance that is being checked.
#[derive(Clone, Copy)]
struct Subject {
    /// For an instance, its template.
    def: DefId,
    instance: Option<usize>,
    is_unsafe: bool,
    /// Bodies from this position of the book's order on are not checked yet.
    horizon: u32,
    /// Whether `~` constants stand for arguments that are not known: in a template's text, and in what that instantiates.
    is_generic: bool,
    /// Whether that template states something for all of its `~` arguments, instantiated or not.
    is_claim: bool,
}

struct Checker<'p> {
    definitions: &'p Definitions,
    book: &'p Book,
    instances: &'p mut Instances,
    eval: Evaluator<'p>,
    subject: Subject,
    context: Context,
    /// Whether to build the derivation of live code. Plain checking does not.
    derives: bool,
    /// The live uses of `Array.halves` that taint the subject.
    bad_halves: Vec<Span>,
    /// The calls that a template's text makes of itself with other `~` arguments, to be instantiated once it has passed.
    deferred: Vec<(Span, Vec<Term>)>,
    /// Whether the subject's type has passed, so that any error is in its body.
    has_type: bool,
    /// How many literals are being checked as constructors, one within another.
    opened_literals: u64,
    probe: Probe,
}

impl<'p> Checker<'p> {
    fn new(definitions: &'p Definitions, instances: &'p mut Instances, subject: Subject) -> Self {
        Self {
            definitions,
            book: &definitions.book,
            instances,
            eval: definitions.evaluator(subject.horizon),
            subject,
            context: Context::default(),
            derives: false,
            bad_halves: Vec::new(),
            deferred: Vec::new(),
            has_type: false,
            opened_literals: 0,
            probe: Probe::default(),
        }
    }

    fn records(&self, mode: Mode) -> bool {
        self.derives && mode == Mode::Live
    }

    fn record(&self, mode: Mode, code: impl FnOnce() -> Code) -> Code {
        if self.records(mode) { code() } else { Code::Erased }
    }
}
