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
pub(crate) use value::{Closure, Env, Head, Pi, Stuck, Thunk, Value};

use self::shortcut::Shortcuts;
use crate::diagnostic::{Diagnostic, Problem};
use crate::source::Span;
use crate::stack::deep;
use crate::term::Book;

/// For one declaration: a few seconds.
const STEPS: u64 = 30_000_000;
/// Reaching either of these two takes two or three gigabytes.
const DEEPEST: u32 = 1_000_000;
const MOST_THUNKS: u64 = 10_000_000;

/// A horizon past every declaration.
pub(crate) const EVERYTHING: u32 = u32::MAX;

/// Why evaluation stopped without a value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Halt {
    OutOfSteps,
    TooDeep,
    TooLarge,
    /// It met a term that has not been checked, and that makes no sense as it stands.
    Unchecked,
}

pub(crate) type Result<T> = std::result::Result<T, Halt>;

impl From<Halt> for Diagnostic {
    fn from(halt: Halt) -> Self {
        let problem = match halt {
            Halt::OutOfSteps => Problem::OutOfSteps(STEPS),
            Halt::TooDeep => Problem::TooDeep(DEEPEST),
            Halt::TooLarge => Problem::TooManyTerms(MOST_THUNKS),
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
        Evaluator {
            book: &self.book,
            shortcuts: &self.shortcuts,
            horizon,
            steps: STEPS,
            depth: 0,
            binders_opened: 0,
            open_matches: 0,
        }
    }
}

pub(crate) struct Evaluator<'b> {
    book: &'b Book,
    shortcuts: &'b Shortcuts,
    horizon: u32,
    steps: u64,
    depth: u32,
    /// How many times conversion has gone under a binder.
    binders_opened: u64,
    /// How many stuck matches conversion is inside the arms of.
    open_matches: u32,
}

impl Evaluator<'_> {
    pub fn limited(self, steps: u64) -> Self {
        Self { steps, ..self }
    }

    pub fn spend(&mut self) -> Result<()> {
        self.steps = self.steps.checked_sub(1).ok_or(Halt::OutOfSteps)?;
        if Thunk::alive() > MOST_THUNKS { Err(Halt::TooLarge) } else { Ok(()) }
    }

    #[inline]
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == DEEPEST {
            return Err(Halt::TooDeep);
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
