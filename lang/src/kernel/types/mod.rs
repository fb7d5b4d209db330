//! Types as kernels infer them: the first-order part of the checker's, with unknowns.

mod reify;
mod show;
mod unify;

use std::rc::Rc;

pub(super) use reify::{Param, Reifier, Scheme};
pub(super) use unify::Unknowns;

use super::tree::Var;
use crate::number::Number;
use crate::stack::deep;
use crate::term::Quantity;
use crate::typed::{CtorId, DefId};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Ty {
    pub head: Head,
    pub args: Rc<[Ty]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Head {
    Number(Number),
    Data(DefId),
    /// Takes the quantities of both sides, and then the sides.
    Pair,
    Function(Quantity),
    /// `IO(..)`
    Action,
    Kind,
    Quant,
    Quantity(Quantity),
    Meet,
    Equal,
    /// A call that computes no further.
    Call(DefId),
    Constructor(CtorId),
    Literal(Number, u64),
    /// `1n+..`, of what is no literal.
    Successor,
    /// A parameter of the kernel.
    Param(Var),
    /// A parameter of a [`Scheme`].
    Bound(usize),
    Unknown(usize),
}

impl From<Head> for Ty {
    fn from(head: Head) -> Ty {
        Ty { head, args: Rc::default() }
    }
}

impl From<Number> for Ty {
    fn from(number: Number) -> Ty {
        Head::Number(number).into()
    }
}

impl Ty {
    pub fn new(head: Head, args: impl Into<Rc<[Ty]>>) -> Ty {
        let args = args.into();
        match (head, &*args) {
            (Head::Successor, [Ty { head: Head::Literal(_, below), .. }]) => Ty::nat(below + 1),
            _ => Ty { head, args },
        }
    }

    pub fn nat(value: u64) -> Ty {
        Head::Literal(Number::Nat, value).into()
    }

    pub fn quantity(is_data: bool) -> Ty {
        Head::Quantity(if is_data { Quantity::Many } else { Quantity::Once }).into()
    }

    /// `first & second`
    pub fn pair(first: Ty, second: Ty) -> Ty {
        Ty::new(Head::Pair, [Ty::quantity(false), Ty::quantity(false), first, second])
    }

    pub fn function(params: impl DoubleEndedIterator<Item = Ty>, result: Ty) -> Ty {
        params.rfold(result, |result, param| Ty::new(Head::Function(Quantity::Once), [param, result]))
    }

    pub fn number(&self) -> Option<Number> {
        if let Head::Number(number) = self.head { Some(number) } else { None }
    }

    pub fn mentions(&self, is_wanted: &impl Fn(Head) -> bool) -> bool {
        is_wanted(self.head) || deep(|| self.args.iter().any(|arg| arg.mentions(is_wanted)))
    }

    /// Puts another type in the place of some heads. It takes over their arguments.
    pub fn replaced(&self, replace: &impl Fn(Head) -> Option<Ty>) -> Ty {
        let args = || deep(|| self.args.iter().map(|arg| arg.replaced(replace)).collect::<Vec<_>>());
        match (replace(self.head), self.args.is_empty()) {
            (Some(other), true) => other,
            (Some(other), false) => Ty::new(other.head, [&other.args[..], &args()].concat()),
            (None, true) => self.clone(),
            (None, false) => Ty::new(self.head, args()),
        }
    }

    /// A type of a scheme, with these for its parameters.
    pub fn instantiated(&self, args: &[Ty]) -> Ty {
        self.replaced(&|head| if let Head::Bound(position) = head { args.get(position).cloned() } else { None })
    }
}
