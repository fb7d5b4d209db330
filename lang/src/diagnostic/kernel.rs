//! What can be wrong with a kernel in particular. Names and types are as the kernel writes them.

use thiserror::Error;

use super::{Diagnostic, Problem};
use crate::source::Span;

#[derive(Clone, Debug, Error)]
pub(crate) enum KernelProblem {
    // Types.
    #[error("expected `{expected}`, found `{found}`")]
    Mismatch { expected: String, found: String },
    #[error("expected {wanted}, found `{found}`")]
    WrongKind { wanted: &'static str, found: String },
    #[error("the operands of `{symbol}` have different types: `{left}` and `{right}`")]
    MixedOperands { symbol: String, left: String, right: String },
    #[error("`{ty}` has no operator `{symbol}`")]
    NoOperator { symbol: String, ty: String },
    #[error("`{name}` is not defined, and neither is `{ty}.{name}`")]
    NoFunction { name: String, ty: String },
    #[error("`{ty}` has no field `{name}`")]
    NoField { name: String, ty: String },
    #[error("`{name}` takes {wanted}")]
    Usage { name: String, wanted: &'static str },
    #[error("this view has rank {rank}, but is given {given} indices")]
    TooManyIndices { rank: usize, given: usize },
    #[error("these views have different ranks: {0} and {1}")]
    Ranks(usize, usize),
    #[error("`{0}` cannot be a cell, since it is not `Data`")]
    CellNotData(String),
    #[error("`{0}` has no zero, which the model of an empty view needs here")]
    NoZero(String),
    #[error("a sum of `{0}` would overflow almost at once")]
    NarrowSum(String),

    // Variables.
    #[error("`{0}` is used after it was moved")]
    UsedAfterMove(String),
    #[error("`{0}` is moved in a loop, and not assigned again before the loop goes on or ends")]
    MovedInLoop(String),
    #[error("`{0}` is lent here, so it cannot be changed or moved")]
    Lent(String),
    #[error("this call both lends and moves `{0}`")]
    LentAndMoved(String),
    #[error("{construct} cannot move or change `{name}`, which is not `Data`")]
    Captured { construct: &'static str, name: String },
    #[error("a part of the owned view `{0}` can only be lent, written, or handed to a def that gives it back")]
    PartOfOwned(String),
    #[error("`{0}` is read-only")]
    ReadOnly(String),
    #[error("`{name}` is {what}, so it cannot be assigned")]
    Constant { name: String, what: &'static str },
    #[error("`{0}` was declared in a block that has ended")]
    OutOfScope(String),
    #[error("`{name}` has the type `{first}` in one branch, and `{second}` in another")]
    BranchTypes { name: String, first: String, second: String },

    // Control.
    #[error("`{0}` can reach its end without a `return`")]
    NoReturn(String),
    #[error("this `{0}` is computed and then not used")]
    Unused(String),
    #[error("`{0}` calls itself inside a loop, a generator or a `~` lambda")]
    RecursionInLoop(String),

    // Parallel loops.
    #[error("the iterations of this `parallel for` would race on `{0}`")]
    Race(String),
    #[error("`{0}` holds floats, so the order of the iterations would show in it")]
    FloatAccumulator(String),
}

impl KernelProblem {
    pub(crate) fn at(self, span: Span) -> Diagnostic {
        Problem::Kernel(self).at(span)
    }

    pub(super) fn help(&self) -> Option<String> {
        Some(match self {
            Self::UsedAfterMove(name) => format!("assign `{name}` again first, or move `copy({name})`; a parameter `&V` only borrows a view"),
            Self::MovedInLoop(name) => format!("have the def give it back, as in `{name} = f({name})`, or take a view as `&V`, which only borrows it"),
            Self::Lent(name) => format!("read from `copy({name})`, or loop over `0..len({name})`"),
            Self::LentAndMoved(name) => format!("pass `copy({name})` for one of the two"),
            Self::CellNotData(_) => "a cell is a number, a read-only view, or a datatype that `is Data`; declare a record in the place of a tuple".into(),
            Self::NoZero(_) => "the elements must be numbers, `Bool`s, or records of those; for others, `fill` a view and write it in a loop".into(),
            Self::NarrowSum(ty) => format!("widen the elements, as in `sum({}(x) for x in v)`", if ty.starts_with('I') { "I32" } else { "U32" }),
            Self::ReadOnly(name) => format!("write to `copy({name})`, or take the view owned, without `&`, and give it back"),
            Self::OutOfScope(name) => format!("assign `{name}` before that block, or in every branch of it"),
            Self::RecursionInLoop(_) => "make the call before or after it; `@unsafe` lifts this rule, at the price of the verdict".into(),
            _ => return None,
        })
    }
}
