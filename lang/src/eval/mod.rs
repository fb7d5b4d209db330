//! The checker's evaluator: lazy, untyped, and only as far as the head.
//!
//! Substitution is by closures and environments, and every argument and field is a thunk that remembers its value.
//! Dead code may loop, so all work is paid for in steps, and running out is a failure.

mod convert;
mod machine;
mod quote;
mod shortcut;
mod syntactic;
mod value;

pub(crate) use quote::Style;
pub(crate) use value::{Closure, Env, Head, Pi, Stuck, Thunk, Thunks, Value};

use self::shortcut::Shortcuts;
use crate::diagnostic::{Diagnostic, Problem};
use crate::limits::Limit;
use crate::source::Span;
use crate::stack::deep;
use crate::term::Book;

/// A horizon past every declaration.
pub(crate) const EVERYTHING: u32 = u32::MAX;

/// Why evaluation stopped without a value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Halt {
    PastLimit(Limit, u64),
    /// A term that is to be printed has outgrown a substitution's budget.
    TooLarge,
    /// It met a term that has not been checked, and that makes no sense as it stands.
    Unchecked,
}

pub(crate) type Result<T> = std::result::Result<T, Halt>;

impl From<Halt> for Diagnostic {
    fn from(halt: Halt) -> Self {
        let problem = match halt {
            Halt::PastLimit(limit, most) => Problem::PastLimit(limit, most),
            Halt::TooLarge => Problem::TooLarge("this term"),
            Halt::Unchecked => Problem::Unchecked,
        };
        problem.at(Span::NOWHERE)
    }
}

/// A loaded program, ready to be evaluated.
pub(crate) struct Definitions {
    pub book: Book,
    shortcuts: Shortcuts,
}

impl Definitions {
    pub fn new(book: Book) -> Self {
        Self { shortcuts: Shortcuts::new(&book), book }
    }

    /// An evaluator that unfolds the bodies which are checked before `horizon`, a position in [`Book::order`].
    pub fn evaluator(&self, horizon: u32) -> Evaluator<'_> {
        Evaluator::new(&self.book, &self.shortcuts, horizon)
    }
}

pub(crate) struct Evaluator<'b> {
    book: &'b Book,
    shortcuts: &'b Shortcuts,
    horizon: u32,
    steps: u64,
    /// Since the last step: see [`Evaluator::toil`].
    toil: usize,
    most_terms: u64,
    depth: u64,
    /// How many times conversion has gone under a binder.
    binders_opened: u64,
    /// How many stuck matches conversion is inside the arms of.
    open_matches: u32,
}

impl<'b> Evaluator<'b> {
    fn new(book: &'b Book, shortcuts: &'b Shortcuts, horizon: u32) -> Self {
        let (steps, most_terms) = (book.limits.most(Limit::Steps), book.limits.most(Limit::Terms));
        Evaluator { book, shortcuts, horizon, steps, toil: 0, most_terms, depth: 0, binders_opened: 0, open_matches: 0 }
    }

    /// For the types in a book that is still being loaded, and of which nothing has been checked.
    pub fn of_unfinished(book: &'b Book) -> Self {
        Self::new(book, &shortcut::NONE, EVERYTHING)
    }

    pub fn limited(self, steps: u64) -> Self {
        Self { steps, ..self }
    }

    /// For work that is known to end, and that keeps what it has evaluated.
    pub fn holding_any_number_of_terms(self) -> Self {
        Self { most_terms: u64::MAX, ..self }
    }

    pub fn steps_left(&self) -> u64 {
        self.steps
    }

    pub fn spend(&mut self) -> Result<()> {
        self.spend_many(1)
    }

    pub fn spend_many(&mut self, steps: u64) -> Result<()> {
        self.toil = 0;
        self.steps = self.steps.checked_sub(steps).ok_or_else(|| self.past(Limit::Steps))?;
        if Thunk::alive() > self.most_terms { Err(self.past(Limit::Terms)) } else { Ok(()) }
    }

    /// Counts terms visited and arguments or fields copied. A step includes a few, and any more cost further steps.
    #[inline]
    fn toil(&mut self, amount: usize) -> Result<()> {
        const INCLUDED: usize = 48;
        const TO_A_STEP: usize = 2;
        self.toil += amount;
        if self.toil > INCLUDED { self.spend_many((self.toil / TO_A_STEP) as u64) } else { Ok(()) }
    }

    #[cold]
    fn past(&self, limit: Limit) -> Halt {
        Halt::PastLimit(limit, self.book.limits.most(limit))
    }

    #[inline]
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == self.book.limits.most(Limit::Depth) {
            return Err(self.past(Limit::Depth));
        }
        self.depth += 1;
        let result = deep(|| work(self));
        self.depth -= 1;
        result
    }

    /// Does work that can be done without, and gives up after `steps`.
    pub fn attempt<T>(&mut self, steps: u64, work: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let reserve = self.steps.saturating_sub(steps);
        self.steps -= reserve;
        let result = work(self);
        self.steps += reserve;
        result.ok()
    }
}
