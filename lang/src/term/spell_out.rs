//! Case functions on literals, as the trees of matches on constructors that they stand for.

use super::{Binder, Cases, Form, Index, Known, Label, Literal, Notation, Substitution, Term};
use crate::source::Span;
use crate::stack::deep;
use crate::typed::CtorId;

impl Term {
    /// `None` if the term has no literal patterns, or would grow too large. Also if it has an operator whose meaning
    /// is not known: checking the copy would leave it unknown in the original, which is what the verdict walks.
    pub fn with_literal_patterns_opened(&self, known: &Known) -> Option<Term> {
        let (mut has_literals, mut has_operators) = (false, false);
        self.visit(|term, _| match term.form() {
            Form::Cases(cases) => has_literals |= on_literals(cases),
            Form::Overloaded(overloaded) => has_operators |= overloaded.notation != Notation::Index,
            _ => {}
        });
        let mut speller = Speller { known, substitution: Substitution::new(), span: self.span() };
        if has_literals && !has_operators { speller.term(self) } else { None }
    }
}

fn on_literals(cases: &Cases) -> bool {
    matches!(cases.arms.first(), Some((Label::Literal(_), _)))
}

struct Speller<'k> {
    known: &'k Known,
    substitution: Substitution,
    span: Span,
}

/// An arm, and the parts of its literal that are still to be matched, the next one last.
type Row<'t> = (Vec<Literal>, &'t Term);

impl Speller<'_> {
    fn term(&mut self, term: &Term) -> Option<Term> {
        let children = deep(|| term.children().into_iter().map(|(child, _)| self.term(child)).collect::<Option<_>>())?;
        let term = term.rebuild(term.span(), children, &mut self.substitution)?;
        let Form::Cases(cases) = term.form() else { return Some(term) };
        let rows = cases.arms.iter().filter_map(|(label, arm)| match label {
            Label::Literal(literal) => Some((vec![literal.clone()], arm)),
            Label::Constructor(_) => None,
        });
        if on_literals(cases) { self.tree(rows.collect(), &mut Vec::new(), cases.default.as_ref()) } else { Some(term) }
    }

    /// `path` has the constructors matched so far, in the order of the text, each with its number of fields.
    fn tree(
        &mut self,
        mut rows: Vec<Row<'_>>,
        path: &mut Vec<(CtorId, usize)>,
        default: Option<&Term>,
    ) -> Option<Term> {
        let (unmatched, mut arms) = (rows[0].0.len(), Vec::new());
        if unmatched == 0 {
            return Some(rows[0].1.clone());
        }
        // Paid on the way down, since a `Nat` literal may be billions of constructors deep.
        self.substitution.spend(4 + rows.len() as u32)?;
        while let Some((constructor, parts)) = rows.first().map(|row| row.0[unmatched - 1].open(self.known)) {
            let mut taken = Vec::new();
            rows.retain(|(literals, arm)| {
                let (own, parts) = literals[unmatched - 1].open(self.known);
                let rest = || literals[..unmatched - 1].iter().cloned().chain(parts.into_iter().rev()).collect();
                taken.extend((own == constructor).then(|| (rest(), *arm)));
                own != constructor
            });
            path.push((constructor, parts.len()));
            arms.push((Label::Constructor(constructor), deep(|| self.tree(taken, path, default))?));
            path.pop();
        }
        let default = match default {
            Some(default) => Some(self.default_at(path, unmatched as u32, default)?),
            None => None,
        };
        Some(Term::cases(self.span, arms, default))
    }

    /// Binds the parts that are not matched yet, and gives the default the whole value, rebuilt around them.
    fn default_at(&mut self, path: &[(CtorId, usize)], unmatched: u32, default: &Term) -> Option<Term> {
        self.substitution.spend(path.len() as u32)?;
        let span = self.span;
        let mut values: Vec<_> = (0..unmatched).map(|index| Term::new(span, Form::Var(Index(index)))).collect();
        for &(constructor, arity) in path.iter().rev() {
            let fields = values.drain(values.len() - arity..).rev().collect();
            values.push(Term::new(span, Form::Constructor(constructor, fields)));
        }
        let quantity = if let Form::Lambda(binder, _) = default.form() { binder.quantity } else { return None };
        let default = self.substitution.shift(default, unmatched)?;
        let body = self.substitution.apply(span, default, values)?;
        Some(
            (0..unmatched)
                .fold(body, |body, _| Term::new(span, Form::Lambda(Binder { name: span.point(), quantity }, body))),
        )
    }
}
