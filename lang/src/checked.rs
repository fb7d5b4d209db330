//! A program that has passed the checker.

use std::cell::RefCell;
use std::path::Path;

use crate::check::{Instances, Trust, check_program, incomplete, tainted};
use crate::diagnostic::{Failure, Result};
use crate::eval::Definitions;
use crate::load::{load, load_base};
use crate::source::{Sources, Span};
use crate::stack::roomy;
use crate::term::Book;
use crate::typed::DefId;

/// Loads the program whose entry file is `path`, and checks it. A program with a `?TODO` or an open law fails.
pub fn check(path: &Path, sources: &dyn Sources) -> std::result::Result<Checked, Failure> {
    Checked::new(Trust::Base, |book| load(book, path, sources))
}

/// Checks all of Base, which [`check`] takes on trust.
pub fn check_base() -> std::result::Result<Checked, Failure> {
    Checked::new(Trust::Nothing, load_base)
}

/// A complete program that checks, and so may run.
pub struct Checked {
    definitions: Definitions,
    instances: RefCell<Instances>,
    bad_halves: Vec<(DefId, Span)>,
}

impl Checked {
    fn new(trust: Trust, load: impl FnOnce(&mut Book) -> Result<()>) -> std::result::Result<Self, Failure> {
        roomy(|| {
            let mut book = Book::new();
            load(&mut book).map_err(|error| Failure::new(&book.sources, vec![error]))?;
            let (definitions, mut instances) = (Definitions::new(book), Instances::default());
            let bad_halves = check_program(&definitions, &mut instances, trust)
                .and_then(|bad_halves| incomplete(&definitions.book).map_or(Ok(bad_halves), Err))
                .map_err(|error| Failure::new(&definitions.book.sources, vec![error]))?;
            Ok(Self { definitions, instances: instances.into(), bad_halves })
        })
    }

    /// Whether the program's proofs can be believed: it fails if anything relies on unsafe or foreign code.
    pub fn verdict(&self) -> std::result::Result<(), Failure> {
        let book = &self.definitions.book;
        let errors = tainted(book, &self.bad_halves);
        if errors.is_empty() { Ok(()) } else { Err(Failure::new(&book.sources, errors)) }
    }
}
