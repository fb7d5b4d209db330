//! Traversals that treat all forms alike.

use std::mem::discriminant;

use smallvec::{SmallVec, smallvec};

use super::{Form, Index, Overloaded, Substitution, Term};
use crate::source::Span;
use crate::stack::deep;

/// A subterm, and the number of binders between it and its parent.
pub(crate) type Child<'t> = (&'t Term, u32);

impl Term {
    pub fn children(&self) -> SmallVec<[Child<'_>; 4]> {
        let beside = |term| (term, 0);
        match self.form() {
            Form::Var(_) | Form::Global(_) | Form::Quant | Form::Quantity(_) => smallvec![],
            Form::Literal(_) | Form::Refl | Form::Hole => smallvec![],
            Form::Kind(quantity) => smallvec![(quantity, 0)],
            Form::Lambda(_, body) => smallvec![(body, 1)],
            Form::Pi(_, domain, result) => smallvec![(domain, 0), (result, 1)],
            Form::Meet(a, b) | Form::Annotated(a, b) | Form::Match { scrutinee: a, cases: b, .. } => {
                smallvec![(a, 0), (b, 0)]
            }
            Form::Apply(head, args) => [head].into_iter().chain(args).map(beside).collect(),
            Form::Data(_, args, _) | Form::Constructor(_, args) => args.iter().map(beside).collect(),
            Form::Cases(cases) => cases.arms.iter().map(|(_, arm)| arm).chain(&cases.default).map(beside).collect(),
            Form::Let(bindings, body) => {
                bindings.iter().map(|(_, value)| (value, 0)).chain([(body, bindings.len() as u32)]).collect()
            }
            Form::Equal(parts) => parts.iter().map(beside).collect(),
            Form::Rewrite { evidence, motive, body } => smallvec![(evidence, 0), (motive, 0), (body, 0)],
            Form::Overloaded(overloaded) => overloaded.operands.iter().map(beside).collect(),
        }
    }

    /// Calls `visit` on each subterm, with the number of binders above it.
    pub fn visit<'t>(&'t self, mut visit: impl FnMut(&'t Term, u32)) {
        let mut pending = vec![(self, 0)];
        while let Some((term, binders)) = pending.pop() {
            visit(term, binders);
            pending.extend(term.children().into_iter().rev().map(|(child, more)| (child, binders + more)));
        }
    }

    /// The first free variable that is `wanted`, by its index outside this term, and where it stands.
    pub fn first_free_variable(&self, wanted: impl Fn(Index) -> bool) -> Option<(Index, Span)> {
        let mut first = None;
        self.visit(|term, binders| {
            if let (None, Form::Var(index)) = (first, term.form()) {
                first = index.0.checked_sub(binders).map(Index).filter(|&index| wanted(index)).zip(Some(term.span()));
            }
        });
        first
    }

    /// Whether two terms agree in all but their children, the names of their binders and their positions.
    pub fn same_head(&self, other: &Term) -> bool {
        match (self.form(), other.form()) {
            (Form::Var(a), Form::Var(b)) => a == b,
            (Form::Global(a), Form::Global(b)) => a == b,
            (Form::Quantity(a), Form::Quantity(b)) => a == b,
            (Form::Literal(a), Form::Literal(b)) => a == b,
            (Form::Pi(a, ..), Form::Pi(b, ..)) | (Form::Lambda(a, _), Form::Lambda(b, _)) => a.quantity == b.quantity,
            (Form::Apply(_, xs), Form::Apply(_, ys)) => xs.len() == ys.len(),
            (Form::Data(a, xs, r), Form::Data(b, ys, s)) => a == b && xs.len() == ys.len() && r.list() == s.list(),
            (Form::Constructor(a, xs), Form::Constructor(b, ys)) => a == b && xs.len() == ys.len(),
            (Form::Cases(a), Form::Cases(b)) => {
                a.default.is_some() == b.default.is_some()
                    && a.arms.iter().map(|arm| &arm.0).eq(b.arms.iter().map(|arm| &arm.0))
            }
            (Form::Let(a, _), Form::Let(b, _)) => a.iter().map(|x| x.0.quantity).eq(b.iter().map(|y| y.0.quantity)),
            (Form::Hole | Form::Overloaded(_), _) => self.is(other),
            (a, b) => discriminant(a) == discriminant(b),
        }
    }

    /// Equality of syntax, up to the names of binders.
    pub fn same_syntax(&self, other: &Term) -> bool {
        let children = || self.children().into_iter().zip(other.children());
        self.same_head(other) && deep(|| children().all(|((a, _), (b, _))| a.same_syntax(b)))
    }

    /// The same term, blamed on another place.
    pub fn moved_to(&self, span: Span) -> Option<Term> {
        self.rebuild(
            span,
            self.children().into_iter().map(|(child, _)| child.clone()).collect(),
            &mut Substitution::new(),
        )
    }

    /// This term with other children, in the order of [`Term::children`].
    pub fn rebuild(&self, span: Span, children: Vec<Term>, substitution: &mut Substitution) -> Option<Term> {
        let mut children = children.into_iter();
        let mut next = || children.next();
        let form = match self.form() {
            Form::Var(index) => Form::Var(*index),
            Form::Global(def) => Form::Global(*def),
            Form::Quant | Form::Quantity(_) | Form::Literal(_) | Form::Refl | Form::Hole => return Some(self.clone()),
            Form::Apply(..) => return substitution.apply(span, next()?, children.collect()),
            Form::Cases(cases) => {
                let arms = cases.arms.iter().map(|(label, _)| Some((label.clone(), next()?))).collect::<Option<_>>()?;
                return Some(Term::cases(span, arms, next()));
            }
            Form::Kind(_) => Form::Kind(next()?),
            Form::Lambda(binder, _) => Form::Lambda(*binder, next()?),
            Form::Pi(binder, ..) => Form::Pi(*binder, next()?, next()?),
            Form::Meet(..) => Form::Meet(next()?, next()?),
            Form::Annotated(..) => Form::Annotated(next()?, next()?),
            Form::Match { folds, .. } => Form::Match { scrutinee: next()?, cases: next()?, folds: *folds },
            Form::Data(datatype, _, removed) => Form::Data(*datatype, children.collect(), removed.clone()),
            Form::Constructor(constructor, _) => Form::Constructor(*constructor, children.collect()),
            Form::Let(bindings, _) => {
                Form::Let(bindings.iter().map(|(binder, _)| Some((*binder, next()?))).collect::<Option<_>>()?, next()?)
            }
            Form::Equal(_) => Form::Equal([next()?, next()?, next()?]),
            Form::Rewrite { .. } => Form::Rewrite { evidence: next()?, motive: next()?, body: next()? },
            Form::Overloaded(overloaded) => Overloaded::form(overloaded.notation, children.collect()),
        };
        Some(Term::new(span, form))
    }
}
