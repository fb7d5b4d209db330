//! Unknown types, and what is found out about them.

use super::{Head, Ty};
use crate::number::Number;
use crate::source::Span;
use crate::stack::deep;

#[derive(Default)]
pub(in crate::kernel) struct Unknowns {
    /// Where each arose, and its solution.
    entries: Vec<(Span, Option<Ty>)>,
    /// Those that are solved, in order, so that an attempt can be undone.
    trail: Vec<usize>,
}

impl Unknowns {
    pub fn fresh(&mut self, origin: Span) -> Ty {
        self.entries.push((origin, None));
        Head::Unknown(self.entries.len() - 1).into()
    }

    /// The type, with all that is known put in.
    pub fn known(&self, ty: &Ty) -> Ty {
        let solution = |head| if let Head::Unknown(unknown) = head { self.entries[unknown].1.as_ref() } else { None };
        if !ty.mentions(&|head| solution(head).is_some()) {
            return ty.clone();
        }
        ty.replaced(&|head| solution(head).map(|solution| deep(|| self.known(solution))))
    }

    /// Where an unknown that is still in this type arose.
    pub fn origin_of_unknown(&self, ty: &Ty) -> Option<Span> {
        match ty.head {
            Head::Unknown(unknown) => Some(self.entries[unknown].0),
            _ => deep(|| ty.args.iter().find_map(|arg| self.origin_of_unknown(arg))),
        }
    }

    /// Makes two types the same, or else changes nothing.
    pub fn unify(&mut self, a: &Ty, b: &Ty) -> bool {
        let mark = self.trail.len();
        let is_same = self.solve(a, b);
        if !is_same {
            self.undo(mark);
        }
        is_same
    }

    /// What `ty` would be if `a` were `b`.
    pub fn supposing(&mut self, a: &Ty, b: &Ty, ty: &Ty) -> Ty {
        let mark = self.trail.len();
        self.unify(a, b);
        let supposed = self.known(ty);
        self.undo(mark);
        supposed
    }

    fn undo(&mut self, mark: usize) {
        self.trail.drain(mark..).for_each(|unknown| self.entries[unknown].1 = None);
    }

    fn solve(&mut self, a: &Ty, b: &Ty) -> bool {
        let (a, b) = (self.head_of(a), self.head_of(b));
        let is_unknown = |ty: &Ty| matches!(ty.head, Head::Unknown(_)) && ty.args.is_empty();
        let (a, b) = if is_unknown(&b) || (b.head == Head::Successor && !is_unknown(&a)) { (b, a) } else { (a, b) };
        match (a.head, b.head) {
            _ if a.head == b.head && a.args.len() == b.args.len() => {
                deep(|| a.args.iter().zip(&*b.args).all(|(a, b)| self.solve(a, b)))
            }
            (Head::Unknown(unknown), _) if a.args.is_empty() && !self.known(&b).mentions(&|head| head == a.head) => {
                self.entries[unknown].1 = Some(b);
                self.trail.push(unknown);
                true
            }
            (Head::Successor, Head::Literal(Number::Nat, value @ 1..)) => self.solve(&a.args[0], &Ty::nat(value - 1)),
            _ => false,
        }
    }

    fn head_of(&self, ty: &Ty) -> Ty {
        if matches!(ty.head, Head::Unknown(_)) { self.known(ty) } else { ty.clone() }
    }
}
