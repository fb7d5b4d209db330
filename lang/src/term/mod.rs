//! Core terms, which all sugar and all matches translate to, and the declarations made of them.

mod book;
mod kernels;
mod literal;
mod mentions;
mod print;
mod signature;
mod spell_out;
mod spelling;
mod substitute;
mod views;
mod walk;

use std::cell::OnceCell;
use std::mem;
use std::rc::Rc;

pub(crate) use book::{
    Alias, Book, Datatype, Def, DefKind, Entry, Field, Function, Implementation, Known, Step, Table,
};
pub(crate) use kernels::{KernelName, ParallelLoop};
pub(crate) use literal::Literal;
pub(crate) use print::{print, print_as_written, print_def};
pub(crate) use substitute::Substitution;

use crate::source::Span;
use crate::stack::drop_deep;
use crate::typed::{CtorId, DefId};

/// How often running code may use a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Quantity {
    Erased,
    Once,
    Many,
}

impl Quantity {
    /// The quantity of a field that is declared with `self`, in a value that is held with `other`.
    pub fn times(self, other: Self) -> Self {
        if self.min(other) == Self::Erased { Self::Erased } else { self.max(other) }
    }
}

/// A variable, as the number of binders between its own and its use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Index(pub u32);

/// A variable, as the number of binders outside its own. Also the size of a scope: the next variable's level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Level(pub u32);

impl Level {
    pub fn plus(self, binders: u32) -> Level {
        Level(self.0.saturating_add(binders))
    }

    /// `None` if the variable is not in a scope of size `depth`.
    pub fn to_index(self, depth: Level) -> Option<Index> {
        (self < depth).then(|| Index(depth.0 - self.0 - 1))
    }
}

impl Index {
    pub fn to_level(self, depth: Level) -> Level {
        Level(depth.0 - self.0 - 1)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Binder {
    /// The name is the source text there. A binder that the program did not write has an empty span.
    pub name: Span,
    /// On a lambda, `Many` is its `+` mark and `Once` the lack of one.
    pub quantity: Quantity,
}

impl Binder {
    pub fn plain(name: Span) -> Self {
        Self { name, quantity: Quantity::Once }
    }
}

#[derive(Clone)]
pub(crate) struct Term(Rc<Node>);

struct Node {
    span: Span,
    form: Form,
}

pub(crate) enum Form {
    Var(Index),
    Global(DefId),
    Kind(Term),
    Quant,
    Quantity(Quantity),
    /// `a <&> b`
    Meet(Term, Term),
    /// A function type: the binder, its type, and the result type under it.
    Pi(Binder, Term, Term),
    Lambda(Binder, Term),
    /// Never of a lambda or another application: see [`Substitution::apply`].
    Apply(Term, Box<[Term]>),
    Data(DefId, Box<[Term]>, Removed),
    Constructor(CtorId, Box<[Term]>),
    Literal(Literal),
    Cases(Cases),
    /// The values see none of the names.
    Let(Box<[(Binder, Term)]>, Term),
    /// A match inside a leaf: a case function applied to a scrutinee whose type is inferred.
    /// If it `folds`, it continues its def's case tree, and a call that is stuck on it stays a call.
    Match {
        scrutinee: Term,
        cases: Term,
        folds: bool,
    },
    /// `{a == b : T}`
    Equal([Term; 3]),
    Refl,
    /// The motive is two lambdas, over the equation's right side and over its evidence.
    Rewrite {
        evidence: Term,
        motive: Term,
        body: Term,
    },
    Annotated(Term, Term),
    /// The term's span is the hole's text.
    Hole,
    Overloaded(Box<Overloaded>),
}

/// The constructors that earlier arms have taken from a datatype.
#[derive(Clone, Default)]
pub(crate) struct Removed(Option<Rc<Vec<CtorId>>>);

impl Removed {
    pub fn new(constructors: Vec<CtorId>) -> Self {
        Self((!constructors.is_empty()).then(|| Rc::new(constructors)))
    }

    pub fn list(&self) -> &[CtorId] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    pub fn includes(&self, other: &Removed) -> bool {
        other.list().iter().all(|constructor| self.list().contains(constructor))
    }
}

/// A case function. An arm takes the fields of its constructor, and the default takes the whole value.
pub(crate) struct Cases {
    /// All constructors, or all literals of one type.
    pub arms: Box<[(Label, Term)]>,
    pub default: Option<Term>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Label {
    Constructor(CtorId),
    /// Stands for the tree of matches that the literal unfolds to, with one copy of the default instead of one a bit.
    Literal(Literal),
}

/// Notation that means a call of some def, which one depending on the types of its operands.
pub(crate) struct Overloaded {
    pub notation: Notation,
    pub operands: Box<[Term]>,
    /// The call, once the checker has found it. From then on the term is only another name for it.
    pub meaning: OnceCell<Term>,
    /// The hole that an operator evaluates to until then. No copy shares it, since a copy may get another meaning.
    pub unknown: OnceCell<Term>,
}

impl Overloaded {
    pub fn form(notation: Notation, operands: Box<[Term]>) -> Form {
        Form::Overloaded(Box::new(Self { notation, operands, meaning: OnceCell::new(), unknown: OnceCell::new() }))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Notation {
    /// An operator with no `: T` around it, and where its sign stands.
    Operator(Verb, Span),
    /// `a[i]`, or with a third operand `a[i] <- v`.
    Index,
}

/// What an operator calls in a type's namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    IsLt,
    IsLe,
    IsGt,
    IsGe,
    Or,
    Xor,
    And,
    Shln,
    Shrn,
    Add,
    Sub,
    Mul,
    Div,
    Mod,
}

impl Verb {
    pub fn name(self) -> &'static str {
        match self {
            Self::IsLt => "is_lt",
            Self::IsLe => "is_le",
            Self::IsGt => "is_gt",
            Self::IsGe => "is_ge",
            Self::Or => "or",
            Self::Xor => "xor",
            Self::And => "and",
            Self::Shln => "shln",
            Self::Shrn => "shrn",
            Self::Add => "add",
            Self::Sub => "sub",
            Self::Mul => "mul",
            Self::Div => "div",
            Self::Mod => "mod",
        }
    }
}

impl Term {
    pub fn new(span: Span, form: Form) -> Self {
        Self(Rc::new(Node { span, form }))
    }

    pub fn span(&self) -> Span {
        self.0.span
    }

    /// Looks through notation whose meaning is known.
    pub fn form(&self) -> &Form {
        match &self.0.form {
            form @ Form::Overloaded(overloaded) => overloaded.meaning.get().map_or(form, |meaning| &meaning.0.form),
            form => form,
        }
    }

    pub fn is(&self, other: &Term) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// `def(args)`
    pub fn call(span: Span, def: DefId, args: impl Into<Box<[Term]>>) -> Self {
        let (head, args) = (Term::new(span, Form::Global(def)), args.into());
        if args.is_empty() { head } else { Term::new(span, Form::Apply(head, args)) }
    }

    /// A case function. A default that goes on matching constructors becomes further arms.
    pub fn cases(span: Span, mut arms: Vec<(Label, Term)>, default: Option<Term>) -> Self {
        let on_constructors = |arms: &[(Label, Term)]| !matches!(arms, [(Label::Literal(_), _), ..]);
        match default.as_ref().map(|default| (default, default.form())) {
            Some((default, _)) if arms.is_empty() => default.clone(),
            Some((default, Form::Cases(more))) if on_constructors(&arms) && on_constructors(&more.arms) => {
                arms.extend(more.arms.iter().cloned());
                Term::new(default.span(), Form::Cases(Cases { arms: arms.into(), default: more.default.clone() }))
            }
            _ => Term::new(span, Form::Cases(Cases { arms: arms.into(), default })),
        }
    }

    /// The function that is applied and its arguments, of which there may be none.
    pub fn spine(&self) -> (&Term, &[Term]) {
        match self.form() {
            Form::Apply(head, args) => (head, args),
            _ => (self, &[]),
        }
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        drop_deep(|| mem::replace(&mut self.form, Form::Refl));
    }
}
