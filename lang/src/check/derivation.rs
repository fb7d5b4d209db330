//! The live part of a body, with what checking found out about it: quantities, types and template instances.

use crate::eval::Thunk;
use crate::stack::drop_deep;
use crate::term::{Binder, Label, Level, Literal};
use crate::typed::{CtorId, DefId, Site};

pub(crate) enum Code {
    /// A type, a quantity or `{==}`.
    Erased,
    Var(Level),
    Literal(Literal),
    /// A def or an instance, the type that it has before `args`, and all the arguments that it is directly applied to.
    Call(DefId, Thunk, Vec<Argument>, Site),
    Apply(Box<Code>, Vec<Argument>),
    Lambda(Local, Box<Code>),
    /// Has only the fields that are not erased. A record has its type.
    Construct(CtorId, Vec<Code>, Option<Thunk>, Site),
    Let(Vec<(Local, Code)>, Box<Code>, Site),
    /// A case function on the type `ty`.
    Cases {
        ty: Thunk,
        arms: Vec<(Label, Code)>,
        default: Option<Box<Code>>,
        site: Site,
    },
    /// A scrutinee, its type and a case function.
    Match(Box<Code>, Thunk, Box<Code>),
}

impl Drop for Code {
    fn drop(&mut self) {
        drop_deep(|| std::mem::replace(self, Code::Erased));
    }
}

pub(crate) struct Local {
    pub binder: Binder,
    pub ty: Thunk,
    /// Which of the def's parameters it is, if any.
    pub position: Option<usize>,
}

pub(crate) struct Argument {
    /// `None` if the parameter is erased.
    pub code: Option<Code>,
    pub value: Thunk,
    /// The type of the call up to and including this argument.
    pub result: Thunk,
}
