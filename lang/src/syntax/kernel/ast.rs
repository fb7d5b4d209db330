//! The syntax tree of a kernel's body.

use crate::number::Number;
use crate::source::Span;
use crate::syntax::ast::{Expr as Type, Name};

pub(crate) type Block<'s> = &'s [Statement<'s>];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Statement<'s> {
    /// Of a statement with a block, the line before that.
    pub span: Span,
    pub kind: Kind<'s>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind<'s> {
    /// `a, b = c, d`. One target takes several values as a tuple, and several take one apart.
    Assign {
        targets: &'s [Expr<'s>],
        ty: Option<Type<'s>>,
        values: &'s [Expr<'s>],
        is_parallel: bool,
    },
    /// `target += value` and the like.
    Update {
        target: Expr<'s>,
        operator: Operator,
        value: Expr<'s>,
    },
    /// `target <- action`
    Effect {
        target: Expr<'s>,
        ty: Option<Type<'s>>,
        action: Expr<'s>,
    },
    Expression(Expr<'s>),
    If {
        condition: Expr<'s>,
        then: Block<'s>,
        otherwise: Block<'s>,
    },
    Match {
        scrutinees: &'s [Expr<'s>],
        cases: &'s [Case<'s>],
    },
    For {
        clauses: &'s [Clause<'s>],
        body: Block<'s>,
        is_parallel: bool,
    },
    While {
        condition: Expr<'s>,
        body: Block<'s>,
    },
    Return(Option<Expr<'s>>),
    Assert {
        condition: Expr<'s>,
        message: Option<Expr<'s>>,
    },
    Break,
    Continue,
    Pass,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Case<'s> {
    pub patterns: &'s [Expr<'s>],
    pub body: Block<'s>,
}

/// `target in source`
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clause<'s> {
    pub target: Expr<'s>,
    /// A [`Form::Range`] with both bounds, or a view or a list.
    pub source: Expr<'s>,
    pub is_reversed: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Generator<'s> {
    pub element: Expr<'s>,
    pub clauses: &'s [Clause<'s>],
    pub condition: Option<Expr<'s>>,
}

pub(crate) type Expr<'s> = &'s Node<'s>;

#[derive(Debug)]
pub(crate) struct Node<'s> {
    pub span: Span,
    pub form: Form<'s>,
}

#[derive(Debug)]
pub(crate) enum Form<'s> {
    /// With its dots, since only the scope tells `List.map` from `point.x`.
    Name(&'s str),
    Number(Numeral<'s>),
    Char(u32),
    String(&'s [u32]),
    /// `f".."`
    Format(&'s [Piece<'s>]),
    Constructor(Name<'s>, &'s [Expr<'s>]),
    Tuple(&'s [Expr<'s>]),
    List(&'s [Expr<'s>]),
    Negate(Expr<'s>),
    Not(Expr<'s>),
    Binary(Operator, Expr<'s>, Expr<'s>),
    Conditional {
        condition: Expr<'s>,
        then: Expr<'s>,
        otherwise: Expr<'s>,
    },
    Lambda(&'s [Expr<'s>], Expr<'s>),
    Call {
        callee: Expr<'s>,
        args: &'s [Expr<'s>],
        has_bang: bool,
    },
    Index(Expr<'s>, &'s [Expr<'s>]),
    /// A field of what is not a name.
    Field(Expr<'s>, Name<'s>),
    Range {
        from: Option<Expr<'s>>,
        to: Option<Expr<'s>>,
        step: Option<Expr<'s>>,
    },
    Generator(Generator<'s>),
    /// `[generator]`
    Comprehension(Generator<'s>),
    /// `{value : T}`
    Annotated(Expr<'s>, Type<'s>),
    /// A type or a quantity that no kernel expression could be read as.
    Type(Type<'s>),
    /// The pattern `Kn+p`.
    Successor(u32, Expr<'s>),
}

/// A number as it is written, sign included. Without a suffix, its context gives it a type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Numeral<'s> {
    /// In decimal, without separators.
    pub digits: &'s str,
    pub is_whole: bool,
    pub suffix: Option<Number>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Operator {
    pub binary: Binary,
    pub sign: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitXor,
    BitOr,
    Append,
    Cons,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    And,
    Or,
}

impl Binary {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    /// Whether the result has the type of the left operand, a number.
    pub fn is_arithmetic(self) -> bool {
        !self.is_comparison() && !matches!(self, Self::Append | Self::Cons | Self::And | Self::Or)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Piece<'s> {
    Text(&'s [u32]),
    Value(Expr<'s>, Specifier),
}

/// What follows the colon in `f"{x:..}"`, with Python's meaning.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Specifier {
    pub span: Span,
    pub fill: Option<char>,
    pub align: Option<char>,
    pub has_plus: bool,
    pub has_zeros: bool,
    pub width: Option<u32>,
    pub separator: Option<char>,
    pub precision: Option<u32>,
    pub style: Option<char>,
}

impl<'s> Node<'s> {
    /// The expressions directly within this one, but not the names that it binds.
    pub fn children(&self) -> Vec<Expr<'s>> {
        match self.form {
            Form::Name(_) | Form::Number(_) | Form::Char(_) | Form::String(_) | Form::Type(_) => Vec::new(),
            Form::Format(pieces) => pieces
                .iter()
                .filter_map(|piece| if let Piece::Value(value, _) = piece { Some(*value) } else { None })
                .collect(),
            Form::Constructor(_, items) | Form::Tuple(items) | Form::List(items) => items.to_vec(),
            Form::Negate(inner) | Form::Not(inner) | Form::Lambda(_, inner) | Form::Field(inner, _) => vec![inner],
            Form::Annotated(inner, _) | Form::Successor(_, inner) => vec![inner],
            Form::Binary(_, left, right) => vec![left, right],
            Form::Conditional { condition, then, otherwise } => vec![condition, then, otherwise],
            Form::Call { callee: head, args, .. } | Form::Index(head, args) => [&[head], args].concat(),
            Form::Range { from, to, step } => [from, to, step].into_iter().flatten().collect(),
            Form::Generator(generator) | Form::Comprehension(generator) => {
                let sources = generator.clauses.iter().map(|clause| clause.source);
                sources.chain(generator.condition).chain([generator.element]).collect()
            }
        }
    }

    pub fn name(&self) -> Option<Name<'s>> {
        if let Form::Name(text) = self.form { Some(Name { text, span: self.span }) } else { None }
    }
}
