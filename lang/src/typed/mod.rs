//! Checked code as it runs: types and proofs erased, templates instantiated, variables labelled with their shape.
//!
//! The checker produces it, one def at a time and only on request. Everything after the checker reads only this.

mod shape;
mod uses;

use std::rc::Rc;

pub use shape::Shape;
pub(crate) use uses::Uses;

pub use crate::number::Number;
use crate::source::Span;

/// A checked program, seen through its run-time code.
pub trait Program {
    /// The name and calling convention of a def. Does not elaborate its body.
    fn signature(&self, def: DefId) -> Rc<Signature>;
    fn body(&self, def: DefId) -> Rc<Body>;
    fn constructor(&self, constructor: CtorId) -> Rc<Constructor>;
    /// The fields that are not erased, with the shapes that they have whatever the datatype's parameters are.
    fn field_shapes(&self, constructor: CtorId) -> Vec<Shape>;
    /// The def that Base declares under this name, whatever the program's own declarations hide.
    fn base_def(&self, name: &str) -> Option<DefId>;
    /// `FILE:LINE:COLUMN`, for a site in the program's own files.
    fn locate(&self, site: Site) -> Option<String>;
    /// Whether the call there is written `f!(..)`.
    fn has_bang(&self, call: Site) -> bool;
    /// Whether the call of `Run.on_grid` there gives true.
    fn takes_grid_way(&self, _call: Site) -> bool {
        false
    }
    /// Counts what is erased too: an `@unsafe` type or proof can let other code use any value twice.
    fn relies_on_unsafe(&self, def: DefId) -> bool;
}

/// Where an expression is written. The default is nowhere. Code may be copied, so several may share one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site(pub(crate) Span);

/// A def, a law, a template instance, or a specialised copy of one of those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CtorId(pub u32);

/// An index into [`Body::variables`]. Each is bound in exactly one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u32);

#[derive(Clone, Debug)]
pub struct Signature {
    /// The def itself, or the one of which it is a specialised copy.
    pub original: DefId,
    /// The full name. An instance has its template's name, then `~` and a number.
    pub name: String,
    /// Where the name is declared.
    pub site: Site,
    pub in_base: bool,
    /// Whether it is a part of a kernel, whose site it has.
    pub is_helper: bool,
    pub is_unsafe: bool,
    pub is_in_place: bool,
    /// One for each parameter that is a type: [`Shape::Param`] in a generic def, and what is known of it in a copy.
    pub types: Vec<Shape>,
    /// The parameters that are not erased. For a def without a body, those of its type.
    pub params: Vec<Shape>,
    pub result: Shape,
}

impl Signature {
    /// The name, or for an instance that of its template.
    pub(crate) fn declared_name(&self) -> &str {
        self.name.split_once('~').map_or(&self.name, |(template, _)| template)
    }
}

#[derive(Debug)]
pub struct Body {
    /// The first [`Signature::params`]`.len()` are the parameters.
    pub variables: Vec<Variable>,
    pub code: Code,
    /// The records that it builds at a type whose values may differ in shape, as those of a dependent pair may.
    pub varying: Vec<CtorId>,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    /// Where the program binds it, if it does.
    pub site: Site,
    pub shape: Shape,
}

#[derive(Debug)]
pub enum Code {
    Expr(Expr),
    /// A law of Base with no def, whose result is not an `IO` action.
    Primitive,
    /// An action that the event loop performs: one of Base's, or a foreign def.
    Effect,
}

#[derive(Debug)]
pub struct Constructor {
    /// The name as a result prints it.
    pub name: String,
    pub in_base: bool,
    /// Whether its datatype has no other.
    pub is_only: bool,
    /// Whether no constructor of its datatype has a field that is not erased.
    pub is_enum: bool,
    /// How many fields are not erased.
    pub fields: usize,
}

/// Strict code, evaluated from left to right. A variable may occur any number of times.
///
/// Erased binders and arguments are gone: a lambda that binds an erased variable is its body.
#[derive(Debug)]
pub enum Expr {
    Var(Var),
    /// A value that carries no data: a type, a quantity or `{==}`.
    Erased,
    /// A literal's bits, zero-extended.
    Number(Number, u64),
    /// A literal of Base's `String`, as code points.
    String(Rc<[u32]>),
    Call(Call),
    /// A function value applied to one argument.
    Apply(Box<Expr>, Box<Expr>),
    Lambda(Var, Box<Expr>),
    /// Includes the constructors of numbers and arrays, such as `Succ`, `Chr`, `U32` and `ANode`.
    Construct(CtorId, Vec<Expr>, Site),
    /// Two or more bindings are a parallel let. Every variable bound here is used in the body.
    Let(Vec<(Var, Expr)>, Box<Expr>, Site),
    /// Without a default, the arms cover every value that can occur; there may be none.
    /// An arm for a constructor uses its fields and never the scrutinee, which the default may use.
    Match {
        scrutinee: Var,
        arms: Vec<Arm>,
        default: Option<Box<Expr>>,
    },
    /// Literal patterns on a number other than a `Nat`, compared by bits. Any branch may use the scrutinee.
    Select {
        scrutinee: Var,
        number: Number,
        cases: Vec<(u64, Expr)>,
        default: Box<Expr>,
    },
}

impl Expr {
    /// A let that the program did not write.
    pub(crate) fn bind(variable: Var, value: Expr, body: Expr) -> Expr {
        Expr::Let(vec![(variable, value)], body.into(), Site::default())
    }

    /// The constructors that are each the last field of the one before, as a list's are; and the last field of all.
    /// A pass loops over these, so that a long literal takes no stack.
    pub(crate) fn spine(&self) -> (Vec<Link<'_>>, &Expr) {
        let (mut links, mut expr) = (Vec::new(), self);
        while let Expr::Construct(constructor, fields, site) = expr
            && let Some((last, others)) = fields.split_last()
        {
            links.push(Link { constructor: *constructor, fields, others, site: *site });
            expr = last;
        }
        (links, expr)
    }

    /// Visits each direct part, and says whether its value is the whole expression's.
    pub(crate) fn each_part<'a>(&'a self, visit: &mut impl FnMut(&'a Expr, bool)) {
        match self {
            Expr::Var(_) | Expr::Erased | Expr::Number(..) | Expr::String(_) => {}
            Expr::Call(call) => call.args.iter().for_each(|argument| visit(argument, false)),
            Expr::Apply(function, argument) => [function, argument].into_iter().for_each(|part| visit(part, false)),
            Expr::Lambda(_, body) => visit(body, false),
            Expr::Construct(_, fields, _) => fields.iter().for_each(|field| visit(field, false)),
            Expr::Let(bindings, body, _) => {
                bindings.iter().for_each(|(_, value)| visit(value, false));
                visit(body, true);
            }
            Expr::Match { arms, default, .. } => {
                arms.iter().map(|arm| &arm.body).chain(default.as_deref()).for_each(|body| visit(body, true));
            }
            Expr::Select { cases, default, .. } => {
                cases.iter().map(|(_, body)| body).chain([&**default]).for_each(|body| visit(body, true));
            }
        }
    }
}

/// One constructor of an [`Expr::spine`].
pub(crate) struct Link<'a> {
    pub constructor: CtorId,
    pub fields: &'a [Expr],
    /// All of them but the last.
    pub others: &'a [Expr],
    pub site: Site,
}

/// A call with exactly one argument for each of the def's run-time parameters.
#[derive(Debug)]
pub struct Call {
    pub def: DefId,
    /// The shape of the argument for each of its [`Signature::types`].
    pub types: Vec<Shape>,
    pub args: Vec<Expr>,
    /// The shape of the result here, which is more precise than the signature's if the def is generic.
    pub shape: Shape,
    /// For one of the machine's operations on tensors, the value of its parameter `n`, if that is known.
    pub rank: Option<u32>,
    pub site: Site,
}

#[derive(Debug)]
pub struct Arm {
    pub constructor: CtorId,
    /// One for each field that is not erased.
    pub fields: Vec<Var>,
    pub body: Expr,
    /// That of the whole match.
    pub site: Site,
}
