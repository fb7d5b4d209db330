//! The syntax tree. It borrows from the source text and from one arena, and knows nothing of declarations.

use bumpalo::Bump;

use super::kernel::ast::Block;
use crate::number::Number;
use crate::source::Span;
use crate::term::{Quantity, Verb};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Name<'s> {
    pub text: &'s str,
    pub span: Span,
}

impl<'s> Name<'s> {
    /// The name of the def or the constructor with this number, whatever the program calls it. No source has one.
    pub fn numbered(arena: &'s Bump, number: u32, span: Span) -> Self {
        Name { text: arena.alloc_str(&format!("#{number}")), span }
    }

    pub fn number(self) -> Option<u32> {
        self.text.strip_prefix('#')?.parse().ok()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Binder<'s> {
    pub name: Name<'s>,
    pub quantity: Quantity,
}

#[derive(Debug)]
pub(crate) struct Module<'s> {
    pub arena: &'s Bump,
    pub declarations: Vec<Declaration<'s>>,
    /// Where each `?TODO` stands.
    pub todos: Vec<Span>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Declaration<'s> {
    Datatype(&'s Datatype<'s>),
    Law(&'s Law<'s>),
    Def(&'s Def<'s>),
}

impl<'s> Declaration<'s> {
    pub fn name(self) -> Name<'s> {
        match self {
            Self::Datatype(Datatype { name, .. }) | Self::Law(Law { name, .. }) | Self::Def(Def { name, .. }) => *name,
        }
    }

    pub fn constructors(self) -> &'s [Constructor<'s>] {
        match self {
            Self::Datatype(datatype) => datatype.constructors,
            _ => &[],
        }
    }
}

#[derive(Debug)]
pub(crate) struct Datatype<'s> {
    pub name: Name<'s>,
    pub params: &'s [Param<'s>],
    pub kind: Expr<'s>,
    pub constructors: &'s [Constructor<'s>],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Constructor<'s> {
    pub name: Name<'s>,
    pub fields: &'s [Param<'s>],
}

#[derive(Debug)]
pub(crate) struct Law<'s> {
    pub name: Name<'s>,
    pub clauses: &'s [Clause<'s>],
    pub claim: Body<'s>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clause<'s> {
    pub exists: bool,
    pub param: Param<'s>,
    pub condition: Option<Expr<'s>>,
}

#[derive(Debug)]
pub(crate) struct Def<'s> {
    /// All its text, decorators included.
    pub span: Span,
    pub name: Name<'s>,
    pub is_unsafe: bool,
    pub is_in_place: bool,
    pub params: &'s [Param<'s>],
    /// Absent from a def that fills a law.
    pub result: Option<Expr<'s>>,
    pub body: DefBody<'s>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum DefBody<'s> {
    Ordinary(Body<'s>),
    Kernel(Block<'s>),
    Foreign,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Param<'s> {
    pub binder: Binder<'s>,
    pub is_template: bool,
    /// A bare name is erased, and has the type `Quant`.
    pub ty: Option<Expr<'s>>,
}

impl Param<'_> {
    pub fn is_quantity(&self) -> bool {
        self.ty.is_none_or(|ty| matches!(ty.form, Form::Quant))
    }
}

pub(crate) type Expr<'s> = &'s Node<'s>;

#[derive(Debug)]
pub(crate) struct Node<'s> {
    pub span: Span,
    pub form: Form<'s>,
}

#[derive(Debug)]
pub(crate) enum Form<'s> {
    Name(&'s str),
    Constructor(&'s Name<'s>, &'s [Expr<'s>]),
    Number(Number, u64),
    String(&'s [u32]),
    /// `Kn+e`
    Successor(u32, Expr<'s>),
    Hole,
    Quant,
    Quantity(Quantity),
    /// `Kind(e)`, `Type` and `Data`.
    Kind(Expr<'s>),
    /// `+e`: a reusable binder, or a datatype at `&2`.
    Plus(Expr<'s>),
    /// `@x: A -> B` and `A -> B`
    Function(&'s Binder<'s>, Expr<'s>, Expr<'s>),
    /// `&x: A -> B`
    Exists(&'s Binder<'s>, Expr<'s>, Expr<'s>),
    Lambda(&'s Binder<'s>, Body<'s>),
    /// `templates` counts the arguments marked `~`.
    Call {
        callee: Expr<'s>,
        args: &'s [Expr<'s>],
        templates: u16,
        has_bang: bool,
    },
    /// `D<..>`
    Datatype(&'s Name<'s>, &'s [Expr<'s>]),
    /// `&D<..>`
    ReadOnly(&'s Name<'s>, &'s [Expr<'s>]),
    Infix(Infix, Span, Expr<'s>, Expr<'s>),
    /// `a[i]` and `a[i] <- v`
    Index(Expr<'s>, Expr<'s>, Option<Expr<'s>>),
    /// `(e : T)`, which names the namespace of the operators in `e`.
    Namespace(Expr<'s>, Expr<'s>),
    Tuple(&'s [Expr<'s>]),
    List(&'s [Expr<'s>]),
    /// `[value : ty * size]`, or with `^` if `is_depth`.
    Array {
        value: Expr<'s>,
        ty: Expr<'s>,
        size: Expr<'s>,
        is_depth: bool,
    },
    Refl,
    Equation {
        left: Expr<'s>,
        right: Expr<'s>,
        ty: Expr<'s>,
        negated: bool,
    },
    Annotated(Expr<'s>, Expr<'s>),
    /// `\{K: f; J: g; d}`
    Cases(&'s [(Name<'s>, Expr<'s>)], Option<Expr<'s>>),
    Rewrite(&'s Rewrite<'s>),
    Do(&'s Do<'s>),
    /// Statements in parentheses.
    Block(Body<'s>),
}

impl<'s> Node<'s> {
    /// Reads `x` or `+x` as a binder.
    pub fn binder(&self) -> Option<Binder<'s>> {
        let (node, quantity) = match self.form {
            Form::Plus(inner) => (inner, Quantity::Many),
            _ => (self, Quantity::Once),
        };
        match node.form {
            Form::Name(text) => Some(Binder { name: Name { text, span: node.span }, quantity }),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Infix {
    Arrow,
    Pair,
    Either,
    Or,
    And,
    Cons,
    Append,
    Meet,
    /// An operator that means a def of some type's namespace.
    Method(Verb),
}

#[derive(Debug)]
pub(crate) struct Rewrite<'s> {
    pub name: Option<Name<'s>>,
    pub evidence: Expr<'s>,
    pub motive: Expr<'s>,
    pub rest: Body<'s>,
}

#[derive(Debug)]
pub(crate) struct Do<'s> {
    pub monad: Name<'s>,
    pub args: &'s [Expr<'s>],
    pub block: Body<'s>,
}

pub(crate) type Body<'s> = &'s Statement<'s>;

#[derive(Debug)]
pub(crate) enum Statement<'s> {
    Result(Expr<'s>),
    Let(&'s [(Binder<'s>, Expr<'s>)], Body<'s>),
    /// Also a destructuring let, which is a match with one case.
    Match {
        keyword: Span,
        scrutinees: &'s [Expr<'s>],
        cases: &'s [Case<'s>],
    },
    If {
        keyword: Span,
        condition: Expr<'s>,
        then: Body<'s>,
        otherwise: Body<'s>,
    },

    // Only in a `do` block.
    Return(Span, Expr<'s>),
    /// `pattern : ty <- action`, or `ty <- action`.
    Bind {
        pattern: Option<Expr<'s>>,
        ty: Expr<'s>,
        action: Expr<'s>,
        rest: Body<'s>,
    },
    /// An action of type `Unit` with more to follow: an expression, a match or an `if`.
    Step(Span, Body<'s>, Body<'s>),
    /// The action that ends a block.
    Action(Expr<'s>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Case<'s> {
    pub patterns: &'s [Expr<'s>],
    pub body: Body<'s>,
}
