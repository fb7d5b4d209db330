//! The short forms of types: `A -> B`, `A & B`, `List<A>` and `+List<A>`.

use super::{Precedence, Printer};
use crate::term::{Binder, Form, Index, Quantity, Term};

impl Printer<'_> {
    /// Prints nothing, and says so, unless the term has a short form.
    pub(super) fn abbreviated(&mut self, term: &Term, precedence: Precedence) -> bool {
        if let Some((first, binder, second)) = self.as_pair(term) {
            self.group(precedence, Precedence::Inner, |this| {
                this.term(first, Precedence::Operand);
                binder.into_iter().for_each(|binder| this.enter(binder));
                let precedence = if this.as_pair(second).is_some() { Precedence::Inner } else { Precedence::Operand };
                this.parts(precedence, &[(" & ", second)]);
                this.scope.truncate(this.scope.len() - usize::from(binder.is_some()));
            });
            return true;
        }
        match term.form() {
            Form::Pi(binder, domain, result) if binder.quantity == Quantity::Once && is_constant(result) => {
                self.group(precedence, Precedence::Inner, |this| {
                    this.term(domain, Precedence::Operand);
                    this.enter(*binder);
                    this.parts(Precedence::Inner, &[(" -> ", result)]);
                    this.scope.pop();
                });
                true
            }
            Form::Data(datatype, args, removed) if removed.list().is_empty() => {
                let def = self.book.def(*datatype);
                let count = def.datatype().map_or(0, |datatype| datatype.quantities as usize);
                let Some((quantities @ [_, ..], [first, rest @ ..])) = args.split_at_checked(count) else {
                    return false;
                };
                let mark = match [Quantity::Once, Quantity::Many].map(|quantity| are_all(quantities, quantity)) {
                    [true, _] => "",
                    [_, true] => "+",
                    _ => return false,
                };
                self.parts(Precedence::Operand, &[(&format!("{mark}{}<", self.global(&def.name)), first)]);
                rest.iter().for_each(|arg| self.parts(Precedence::Item, &[(", ", arg)]));
                self.push(">");
                true
            }
            _ => false,
        }
    }

    /// The sides of `A & B`, or of what it computes to, where the second is under a binder.
    fn as_pair<'t>(&self, term: &'t Term) -> Option<(&'t Term, Option<Binder>, &'t Term)> {
        match term.form() {
            Form::Apply(head, args) => match (head.form(), &**args) {
                (Form::Global(def), [a, b]) if self.book.base_def("Pair") == Some(*def) => Some((a, None, b)),
                _ => None,
            },
            Form::Data(datatype, args, _) if self.book.base_def("Sigma") == Some(*datatype) => {
                let [quantities @ .., first, second] = &**args else { return None };
                let Form::Lambda(binder, second) = second.form() else { return None };
                (are_all(quantities, Quantity::Once) && is_constant(second)).then_some((first, Some(*binder), second))
            }
            _ => None,
        }
    }
}

/// Whether a term under a binder does not use it.
fn is_constant(body: &Term) -> bool {
    body.first_free_variable(|index| index == Index(0)).is_none()
}

fn are_all(terms: &[Term], wanted: Quantity) -> bool {
    terms.iter().all(|term| matches!(*term.form(), Form::Quantity(quantity) if quantity == wanted))
}
