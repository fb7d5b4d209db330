//! Between the checker's terms and a kernel's types.

use super::{Head, Ty};
use crate::diagnostic::{Diagnostic, Problem, Result};
use crate::eval::{self, Env, Evaluator, Thunk, Value};
use crate::number::Number;
use crate::source::Span;
use crate::stack::deep;
use crate::term::{Binder, Book, DefKind, Form, Index, Level, Literal, Quantity, Removed, Term};
use crate::typed::{CtorId, DefId};

/// Types are small, and one that never ends should not be waited for.
const STEPS: u64 = 1_000_000;

/// The type of a def or of a constructor. [`Head::Bound`] stands for its parameters.
pub(in crate::kernel) struct Scheme {
    pub params: Vec<Param>,
    pub result: Ty,
}

pub(in crate::kernel) struct Param {
    pub binder: Binder,
    pub ty: Ty,
    pub is_template: bool,
    /// Whether a later type mentions it.
    pub is_index: bool,
}

impl Param {
    /// Whether it is a type or a quantity.
    pub fn is_type(&self) -> bool {
        matches!(self.ty.head, Head::Kind | Head::Quant)
    }
}

pub(in crate::kernel) struct Reifier<'b> {
    book: &'b Book,
    eval: Evaluator<'b>,
    /// What each variable stands for, by level.
    scope: Vec<Ty>,
    env: Env,
}

fn unnameable() -> Diagnostic {
    Problem::Malformed("a kernel cannot work with a type in which a function or a dependent pair binds a variable")
        .at(Span::NOWHERE)
        .help("use it in an ordinary def, and call that")
}

impl<'b> Reifier<'b> {
    pub fn new(book: &'b Book) -> Self {
        Reifier { book, eval: Evaluator::of_unfinished(book).limited(STEPS), scope: Vec::new(), env: Env::default() }
    }

    pub fn bind(&mut self, meaning: Ty) -> Thunk {
        let variable = Thunk::variable(Level(self.scope.len() as u32));
        self.scope.push(meaning);
        self.env = self.env.clone().with(variable.clone());
        variable
    }

    /// A term in the scope of the variables that have been bound.
    pub fn term(&mut self, term: &Term) -> Result<Ty> {
        let mut undeclared = None;
        term.visit(|part, _| match *part.form() {
            Form::Global(def) | Form::Data(def, ..) if matches!(self.book.def(def).kind, DefKind::Undeclared) => {
                undeclared.get_or_insert(Problem::Undefined(self.book.def(def).name.to_string()).at(part.span()));
            }
            _ => {}
        });
        match undeclared {
            Some(error) => Err(error.note("a kernel knows only the types that are declared above it")),
            None => self.thunk(&Thunk::written(term, &self.env)),
        }
    }

    /// The type of a def with this many parameters, or else with those that its type names.
    pub fn of_def(mut self, def: DefId, arity: Option<usize>) -> Result<Scheme> {
        let entry = self.book.def(def);
        let (mut ty, templates) = match &entry.kind {
            DefKind::Function(function) => (&function.ty, function.templates()),
            DefKind::Datatype(datatype) => (&datatype.ty, 0),
            _ => return Err(Problem::Undefined(entry.name.to_string()).at(Span::NOWHERE)),
        };
        let mut params = Vec::new();
        while let Form::Pi(binder, domain, result) = ty.form()
            && arity.map_or(!binder.name.is_empty(), |arity| params.len() < arity)
        {
            params.push(self.param(*binder, domain, params.len() < templates)?);
            ty = result;
        }
        Ok(Scheme::new(params, self.term(ty)?))
    }

    /// Its parameters are those of its datatype, and then its fields.
    pub fn of_constructor(mut self, constructor: CtorId, datatype: DefId) -> Result<Scheme> {
        let mut params = Reifier::new(self.book).of_def(datatype, None)?.params;
        let args: Vec<Ty> = (0..params.len()).map(|position| Head::Bound(position).into()).collect();
        args.iter().for_each(|arg| _ = self.bind(arg.clone()));
        for field in self.book.constructor(constructor).fields.iter() {
            params.push(self.param(field.binder, &field.ty, false)?);
        }
        let head = self.book.number(datatype).map_or(Head::Data(datatype), Head::Number);
        Ok(Scheme::new(params, Ty::new(head, args)))
    }

    fn param(&mut self, binder: Binder, ty: &Term, is_template: bool) -> Result<Param> {
        let ty = self.term(ty)?;
        self.bind(Head::Bound(self.scope.len()).into());
        Ok(Param { binder, ty, is_template, is_index: false })
    }

    /// Computes the calls in a type whose arguments have become known.
    pub fn normal(mut self, ty: &Ty) -> Result<Ty> {
        let mut heads = Vec::new();
        variables(ty, &mut heads);
        heads.iter().for_each(|&head| _ = self.bind(head.into()));
        let variable =
            |head| heads.iter().rposition(|&own| own == head).map(|level| Index((heads.len() - 1 - level) as u32));
        let term = ty.to_term(self.book, Span::NOWHERE, &variable, 0);
        self.thunk(&Thunk::written(&term, &self.env))
    }

    fn thunks(&mut self, head: Head, thunks: &[Thunk]) -> Result<Ty> {
        Ok(Ty::new(head, thunks.iter().map(|thunk| self.thunk(thunk)).collect::<Result<Vec<_>>>()?))
    }

    fn thunk(&mut self, thunk: &Thunk) -> Result<Ty> {
        self.eval.spend()?;
        let (book, value) = (self.book, self.eval.force(thunk)?);
        deep(|| match value {
            Value::Kind(quantity) => self.thunks(Head::Kind, &[quantity]),
            Value::Quant => Ok(Head::Quant.into()),
            Value::Quantity(quantity) => Ok(Head::Quantity(quantity).into()),
            Value::Pi(pi) => self.function(&pi),
            Value::Data(def, args, _) if book.base_name(def) == Some("Sigma") && args.len() == 4 => {
                let Value::Function(family, env) = self.eval.force(&args[3])? else { return Err(unnameable()) };
                let Form::Lambda(_, body) = family.form() else { return Err(unnameable()) };
                let (second, bound) = self.under(|variable| Thunk::written(body, &env.with(variable)))?;
                let first = self.thunks(Head::Pair, &args[..3])?;
                independent(Ty::new(Head::Pair, [&first.args[..], &[second]].concat()), bound)
            }
            Value::Data(def, args, _) => self.thunks(book.number(def).map_or(Head::Data(def), Head::Number), &args),
            Value::Constructor(id, _) if id == book.known.zero => Ok(Ty::nat(0)),
            Value::Constructor(id, fields) if id == book.known.wrapper(Number::Nat) => {
                self.thunks(Head::Successor, &fields)
            }
            Value::Constructor(id, fields) => self.thunks(Head::Constructor(id), &fields),
            Value::Literal(Literal::Number(number, bits)) => Ok(Head::Literal(number, bits).into()),
            Value::Equal(parts) => self.thunks(Head::Equal, &*parts),
            Value::Stuck(stuck) => self.stuck(&stuck),
            Value::Function(..) | Value::Literal(_) | Value::Refl => Err(unnameable()),
        })
    }

    fn stuck(&mut self, stuck: &eval::Stuck) -> Result<Ty> {
        match &stuck.head {
            eval::Head::Var(level) => self.thunks(self.scope[level.0 as usize].head, &stuck.args),
            eval::Head::Def(def) => self.thunks(Head::Call(*def), &stuck.args),
            eval::Head::Meet(a, b) => self.thunks(Head::Meet, &[a.clone(), b.clone()]),
            eval::Head::Cases { origin: Some(origin), .. } => self.stuck(origin),
            _ => Err(unnameable()),
        }
    }

    /// A type under one more binder, and what stands for that.
    fn under(&mut self, body: impl FnOnce(Thunk) -> Thunk) -> Result<(Ty, Head)> {
        let (bound, env) = (Head::Bound(usize::MAX - self.scope.len()), self.env.clone());
        let variable = self.bind(bound.into());
        let inner = self.thunk(&body(variable));
        self.scope.pop();
        self.env = env;
        Ok((inner?, bound))
    }

    fn function(&mut self, pi: &eval::Pi) -> Result<Ty> {
        let (domain, (result, bound)) = (self.thunk(&pi.domain)?, self.under(|variable| pi.result.apply(variable))?);
        // What `IO(A)` computes to: `@-R: Type -> (A -> IO.OP<R>) -> IO.OP<R>`.
        let action = match (result.head, &*result.args) {
            (Head::Function(_), [continuation, Ty { head: Head::Data(step), .. }])
                if self.book.base_name(*step) == Some("IO.OP") =>
            {
                continuation
                    .args
                    .first()
                    .filter(|_| domain.head == Head::Kind)
                    .map(|given| Ty::new(Head::Action, [given.clone()]))
            }
            _ => None,
        };
        independent(action.unwrap_or_else(|| Ty::new(Head::Function(pi.binder.quantity), [domain, result])), bound)
    }
}

fn independent(ty: Ty, bound: Head) -> Result<Ty> {
    if ty.mentions(&|head| head == bound) { Err(unnameable()) } else { Ok(ty) }
}

fn variables(ty: &Ty, found: &mut Vec<Head>) {
    let is_variable = matches!(ty.head, Head::Param(_) | Head::Bound(_) | Head::Unknown(_));
    found.extend((is_variable && !found.contains(&ty.head)).then_some(ty.head));
    deep(|| ty.args.iter().for_each(|arg| variables(arg, found)));
}

impl Scheme {
    fn new(mut params: Vec<Param>, result: Ty) -> Scheme {
        let mut mentioned = Vec::new();
        params.iter().map(|param| &param.ty).chain([&result]).for_each(|ty| variables(ty, &mut mentioned));
        for head in mentioned {
            if let Head::Bound(position) = head {
                params[position].is_index = true;
            }
        }
        Scheme { params, result }
    }
}

impl Ty {
    /// The term for this type, under `binders` more binders than `variable` knows of.
    pub fn to_term(&self, book: &Book, span: Span, variable: &dyn Fn(Head) -> Option<Index>, binders: u32) -> Term {
        let under = |position: usize, more| deep(|| self.args[position].to_term(book, span, variable, binders + more));
        let args = || (0..self.args.len()).map(|position| under(position, 0)).collect::<Box<[_]>>();
        let base = |name| book.base_def(name).expect("kernels need Base");
        let form = match self.head {
            Head::Number(number) => Form::Global(book.known.number_type(number)),
            Head::Data(def) | Head::Call(def) if self.args.is_empty() => Form::Global(def),
            Head::Data(def) => Form::Data(def, args(), Removed::default()),
            Head::Call(def) => return Term::call(span, def, args()),
            Head::Pair if self.args[..2] == [Ty::quantity(false), Ty::quantity(false)] => {
                return Term::call(span, base("Pair"), [under(2, 0), under(3, 0)]);
            }
            Head::Pair => {
                let family = Term::new(span, Form::Lambda(Binder::plain(span.point()), under(3, 1)));
                Form::Data(base("Sigma"), [under(0, 0), under(1, 0), under(2, 0), family].into(), Removed::default())
            }
            Head::Function(quantity) => Form::Pi(Binder { name: span.point(), quantity }, under(0, 0), under(1, 1)),
            Head::Action => return Term::call(span, base("IO"), args()),
            Head::Kind => Form::Kind(under(0, 0)),
            Head::Quant => Form::Quant,
            Head::Quantity(quantity) => Form::Quantity(quantity),
            Head::Meet => Form::Meet(under(0, 0), under(1, 0)),
            Head::Equal => Form::Equal([under(0, 0), under(1, 0), under(2, 0)]),
            Head::Constructor(constructor) => Form::Constructor(constructor, args()),
            Head::Literal(number, bits) => Form::Literal(Literal::Number(number, bits)),
            Head::Successor => Form::Constructor(book.known.wrapper(Number::Nat), args()),
            Head::Param(_) | Head::Bound(_) | Head::Unknown(_) => {
                let own = variable(self.head)
                    .map_or(Form::Quantity(Quantity::Erased), |index| Form::Var(Index(index.0 + binders)));
                if self.args.is_empty() { own } else { Form::Apply(Term::new(span, own), args()) }
            }
        };
        Term::new(span, form)
    }
}
