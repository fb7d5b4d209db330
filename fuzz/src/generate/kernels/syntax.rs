//! A kernel as a tree, which is both printed and interpreted.

use std::rc::Rc;

use super::types::Type;
use crate::generate::number::Number;
use crate::generate::value::Value;

/// A letter, and a number that no other variable has unless it hides this one.
#[derive(Clone, Copy, PartialEq)]
pub struct Name(pub char, pub usize);

pub struct Kernel {
    pub name: String,
    pub parameters: Vec<(Name, Type)>,
    pub results: Vec<Type>,
    pub body: Block,
}

#[derive(Clone)]
pub enum Expr {
    Literal(String, Value),
    Variable(Name),
    /// The number is the type of the operands or of their cells, and is absent for `Bool`s and lists.
    Unary(&'static str, Option<Number>, Box<Expr>),
    Binary {
        symbol: &'static str,
        number: Option<Number>,
        operands: Box<[Expr; 2]>,
        is_spaced: bool,
    },
    /// The condition, and then the two values.
    Conditional(Box<[Expr; 3]>),
    Call(Function, Vec<Expr>),
    Field(Box<Expr>, usize),
    Index(Box<Expr>, Vec<Subscript>),
    Generator(Box<Generator>),
    Lambda(Vec<Name>, Box<Expr>),
    /// A kernel that is passed in place of a lambda.
    Named(Rc<Kernel>),
    /// Printed as the first. The program is passed over if that exceeds the second.
    AtMost(Box<[Expr; 2]>),
}

#[derive(Clone)]
pub enum Function {
    /// Of numbers of one type, or of the cells of a view.
    Numeric(&'static str, Number),
    Conversion(Number),
    /// Of a generator or a view, after the operator if it takes one.
    Reduction(&'static str, Option<Number>),
    /// Any other function that needs no declaration.
    Builtin(&'static str),
    Kernel(Rc<Kernel>),
    /// Mixes a value of the type into a hash.
    Digest(Type),
    Record(Type),
    Tuple,
    List,
    /// The brackets around a generator.
    Collect,
}

#[derive(Clone)]
pub enum Subscript {
    At(Expr),
    Range { low: Option<Expr>, high: Option<Expr>, step: Option<Expr> },
}

pub const WHOLE: Subscript = Subscript::Range { low: None, high: None, step: None };

#[derive(Clone)]
pub struct Range {
    pub index: Name,
    pub low: Expr,
    pub high: Expr,
    pub step: Option<Expr>,
    pub is_reversed: bool,
}

/// What a loop or a generator goes through.
#[derive(Clone)]
pub enum Domain {
    Ranges(Vec<Range>),
    /// Of a view or a list.
    Elements(Name, Expr),
}

#[derive(Clone)]
pub struct Generator {
    pub element: Expr,
    /// 0, unless the elements are views.
    pub element_rank: usize,
    pub domain: Domain,
    pub filter: Option<Expr>,
}

pub enum Pattern {
    Any,
    Literal(Expr),
    Successor(Name),
    Cons(Name, Name),
    Record(Type, Vec<Name>),
}

pub type Block = Vec<Statement>;

pub enum Statement {
    /// A target may be a tuple or a record of variables.
    Assign {
        targets: Vec<Expr>,
        values: Vec<Expr>,
        is_parallel: bool,
    },
    Annotated(Name, Type, Expr),
    Update(Expr, &'static str, Number, Expr),
    If(Vec<(Expr, Block)>, Option<Block>),
    Match(Expr, Vec<(Pattern, Block)>),
    For {
        domain: Domain,
        body: Block,
        is_parallel: bool,
    },
    While(Expr, Block),
    Break,
    Continue,
    Return(Expr),
    Assert(Expr),
    /// Printed as its statements, which use all that they compute. So a run must make any stop that they meet.
    MayStop(Block),
}

impl Name {
    pub fn read(self) -> Expr {
        Expr::Variable(self)
    }
}

impl Function {
    pub fn of(self, arguments: impl Into<Vec<Expr>>) -> Expr {
        Expr::Call(self, arguments.into())
    }
}

pub fn builtin(name: &'static str, arguments: impl Into<Vec<Expr>>) -> Expr {
    Function::Builtin(name).of(arguments)
}

pub fn count(count: usize) -> Expr {
    Expr::Literal(count.to_string(), Value::count(count))
}

pub fn boolean(is_true: bool) -> Expr {
    Expr::Literal(is_true.to_string(), Value::boolean(is_true))
}

/// One value stands for itself.
pub fn tuple(mut parts: Vec<Expr>) -> Expr {
    if parts.len() == 1 { parts.remove(0) } else { Function::Tuple.of(parts) }
}

impl Expr {
    pub fn binary(self, symbol: &'static str, number: Option<Number>, right: Expr) -> Expr {
        Expr::Binary { symbol, number, operands: Box::new([self, right]), is_spaced: true }
    }

    /// An operator on `U32`s.
    pub fn with(self, symbol: &'static str, right: Expr) -> Expr {
        self.binary(symbol, Some(Number::U32), right)
    }

    pub fn field(self, field: usize) -> Expr {
        Expr::Field(Box::new(self), field)
    }

    pub fn assign(self, value: Expr) -> Statement {
        Statement::Assign { targets: vec![self], values: vec![value], is_parallel: false }
    }
}
