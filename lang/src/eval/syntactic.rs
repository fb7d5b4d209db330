//! A quick test that two thunks are the same text in the same surroundings, with nothing unfolded.

use super::{Env, Head, Thunk, Value};
use crate::stack::deep;
use crate::term::{Form, Index, Term};

/// Looks at no more than `budget` nodes. `false` says nothing.
pub(super) fn identical(a: &Thunk, b: &Thunk, mut budget: u32) -> bool {
    thunks(a, b, &mut budget)
}

/// A subterm of a thunk's term, under some binders of that term.
#[derive(Clone, Copy)]
struct Side<'a> {
    term: &'a Term,
    env: &'a Env,
    binders: u32,
}

impl<'a> Side<'a> {
    fn of((term, env): &'a (Term, Env)) -> Self {
        Self { term, env, binders: 0 }
    }

    /// What the term stands for, if it is a variable of the environment.
    fn captured(self) -> Option<&'a Thunk> {
        let Form::Var(Index(index)) = *self.term.form() else { return None };
        Some(self.env.get(Index(index.checked_sub(self.binders)?)))
    }

    /// Whether `thunk` is this term, which is not a variable of the environment.
    fn is(self, thunk: &Thunk, budget: &mut u32) -> bool {
        match (thunk.source(), self.term.form()) {
            (Some(source), _) => sides(Side::of(&source), self, budget),
            (None, Form::Literal(literal)) => matches!(thunk.value(), Some(Value::Literal(known)) if known == *literal),
            (None, _) => false,
        }
    }
}

fn thunks(a: &Thunk, b: &Thunk, budget: &mut u32) -> bool {
    if a.is(b) {
        return true;
    }
    match (a.source(), b.source()) {
        (Some(a), Some(b)) => sides(Side::of(&a), Side::of(&b), budget),
        (None, None) => match (a.value(), b.value()) {
            (Some(Value::Literal(a)), Some(Value::Literal(b))) => a == b,
            (Some(Value::Stuck(a)), Some(Value::Stuck(b))) if a.args.is_empty() && b.args.is_empty() => {
                matches!((&a.head, &b.head), (Head::Var(x), Head::Var(y)) if x == y)
            }
            _ => false,
        },
        _ => false,
    }
}

fn sides(a: Side<'_>, b: Side<'_>, budget: &mut u32) -> bool {
    if a.term.is(b.term) && a.env.is(b.env) && a.binders == b.binders {
        return true;
    }
    let Some(rest) = budget.checked_sub(1) else { return false };
    *budget = rest;
    match (a.captured(), b.captured()) {
        (Some(a), Some(b)) => deep(|| thunks(a, b, budget)),
        (Some(a), None) => b.is(a, budget),
        (None, Some(b)) => a.is(b, budget),
        (None, None) if a.term.same_head(b.term) => deep(|| {
            a.term.children().into_iter().zip(b.term.children()).all(|((x, more), (y, _))| {
                sides(
                    Side { term: x, binders: a.binders + more, ..a },
                    Side { term: y, binders: b.binders + more, ..b },
                    budget,
                )
            })
        }),
        (None, None) => false,
    }
}
