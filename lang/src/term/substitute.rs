//! Substitution in syntax, for templates and for lambdas that are applied on the spot.
//!
//! It reduces the redexes that it creates, so it may not end: each one has a budget of nodes, and gives `None` past it.

use super::{Form, Function, Index, Term};
use crate::source::Span;
use crate::stack::deep;

const NODES: u32 = 1 << 20;

pub(crate) struct Substitution {
    budget: u32,
}

/// Gives the term for a free variable, from its index outside the whole term, the binders above it and its place.
pub(crate) type Replace<'a> = dyn FnMut(&mut Substitution, Index, u32, Span) -> Option<Term> + 'a;

impl Term {
    /// Whether a `~` argument must keep its declared type in an instance. A lambda is reduced into place instead.
    pub fn needs_its_type(&self) -> bool {
        matches!(self.form(), Form::Cases(_) | Form::Constructor(..))
    }
}

impl Function {
    /// The type and the `body` of a template, with these for its `~` parameters.
    pub fn instantiated(
        &self,
        mut body: &Term,
        args: &[Term],
        substitution: &mut Substitution,
    ) -> Option<(Term, Term)> {
        let (mut ty, mut typed) = (&self.ty, Vec::new());
        for arg in args {
            let (Form::Pi(_, domain, result), Form::Lambda(_, rest)) = (ty.form(), body.form()) else { return None };
            typed.push(match arg.needs_its_type() {
                true => Term::new(arg.span(), Form::Annotated(arg.clone(), substitution.instantiate(domain, &typed)?)),
                false => arg.clone(),
            });
            (ty, body) = (result, rest);
        }
        Some((substitution.instantiate(ty, &typed)?, substitution.instantiate(body, &typed)?))
    }
}

impl Substitution {
    pub fn new() -> Self {
        Self { budget: NODES }
    }

    /// How many it has made so far.
    pub fn nodes(&self) -> u64 {
        (NODES - self.budget).into()
    }

    pub(super) fn spend(&mut self, nodes: u32) -> Option<()> {
        self.budget = self.budget.checked_sub(nodes)?;
        Some(())
    }

    pub fn replace_free(&mut self, term: &Term, replace: &mut Replace<'_>) -> Option<Term> {
        self.under(0, term, replace)
    }

    fn under(&mut self, binders: u32, term: &Term, replace: &mut Replace<'_>) -> Option<Term> {
        self.spend(1)?;
        deep(|| match *term.form() {
            Form::Var(Index(index)) if index >= binders => replace(self, Index(index - binders), binders, term.span()),
            _ => {
                let children =
                    term.children().into_iter().map(|(child, more)| self.under(binders + more, child, replace));
                term.rebuild(term.span(), children.collect::<Option<_>>()?, self)
            }
        })
    }

    /// A copy of `term` for use under `by` more binders.
    pub fn shift(&mut self, term: &Term, by: u32) -> Option<Term> {
        self.replace_free(term, &mut |_, index, binders, span| {
            Some(Term::new(span, Form::Var(Index(index.0 + binders + by))))
        })
    }

    /// Puts `args` for the innermost variables of `body`, the last of them for the innermost of all.
    pub fn instantiate(&mut self, body: &Term, args: &[Term]) -> Option<Term> {
        self.replace_free(body, &mut |this, Index(index), binders, span| match args.iter().nth_back(index as usize) {
            Some(arg) => this.shift(arg, binders),
            None => Some(Term::new(span, Form::Var(Index(index - args.len() as u32 + binders)))),
        })
    }

    /// `head(args)`, where `(x => b)(a)` is `b` with `a` for `x`.
    pub fn apply(&mut self, span: Span, mut head: Term, args: Vec<Term>) -> Option<Term> {
        let mut args = args.into_iter();
        while let Form::Lambda(_, body) = head.form() {
            let Some(arg) = args.next() else { break };
            head = self.instantiate(body, &[arg])?;
        }
        if args.len() == 0 {
            return Some(head);
        }
        let (head, earlier) = head.spine();
        Some(Term::new(span, Form::Apply(head.clone(), earlier.iter().cloned().chain(args).collect())))
    }
}
