//! Passes captured variables in the environment of a template of Base that takes one, as the bulk operations do.
//!
//! That closes its `~` arguments with no copy of the template, so the compiler still knows the operation.

use crate::source::Span;
use crate::term::{Binder, Book, Form, Index, Quantity, Substitution, Term};
use crate::typed::DefId;

/// A variable that a `~` argument may not mention, and its type. Both are in the scope of the call.
pub(super) struct Variable {
    pub index: Index,
    pub ty: Term,
}

/// The positions of the parameters `~E: Data` and `env: E`, and of the `~` functions that take an `E` first.
struct Environment {
    ty: usize,
    value: usize,
    functions: Vec<usize>,
}

impl Environment {
    /// Nothing, if the signature mentions `E` anywhere else: only so can another type take its place.
    fn of(signature: &Term, templates: usize, ty: usize) -> Option<Self> {
        let (mut value, mut functions, mut rest, mut position) = (None, Vec::new(), signature, 0);
        let index_at = |position: usize| position.checked_sub(ty + 1).map(|index| Index(index as u32));
        let mentions = |term: &Term, position| term.first_free_variable(|v| Some(v) == index_at(position)).is_some();
        let is_it = |term: &Term, position| matches!(*term.form(), Form::Var(v) if Some(v) == index_at(position));
        while let Form::Pi(_, domain, result) = rest.form() {
            match domain.form() {
                _ if !mentions(domain, position) => {}
                Form::Var(_) if position >= templates && value.is_none() => value = Some(position),
                Form::Pi(_, first, others)
                    if position < templates && is_it(first, position) && !mentions(others, position + 1) =>
                {
                    functions.push(position)
                }
                _ => return None,
            }
            (rest, position) = (result, position + 1);
        }
        value.filter(|_| !mentions(rest, position) && !functions.is_empty()).map(|value| Self { ty, value, functions })
    }
}

/// The arguments of a call, rewritten so that the `~` ones mention none of the variables, if the template allows it.
pub(super) fn pass(book: &Book, template: DefId, args: &[Term], variables: &[Variable]) -> Option<Vec<Term>> {
    let function = book.def(template).function().filter(|_| book.def(template).in_base)?;
    let fixed = args.get(..function.templates())?;
    let mentions = |term: &Term, variable: &Variable| term.first_free_variable(|v| v == variable.index).is_some();
    let wanted: Vec<_> = variables.iter().filter(|variable| fixed.iter().any(|arg| mentions(arg, variable))).collect();
    let is_open = |term: &Term| variables.iter().any(|variable| mentions(term, variable));
    if wanted.is_empty() || wanted.iter().any(|variable| is_open(&variable.ty)) {
        return None;
    }
    let environment = (0..fixed.len()).find_map(|ty| Environment::of(&function.ty, fixed.len(), ty))?;
    let fits = |(position, arg): (usize, &Term)| match environment.functions.contains(&position) {
        true => !arg.needs_its_type(),
        false => !is_open(arg),
    };
    if args.len() <= environment.value || !fixed.iter().enumerate().all(fits) {
        return None;
    }
    let mut args = args.to_vec();
    wanted.into_iter().try_for_each(|variable| add(book, &environment, &mut args, variable))?;
    Some(args)
}

/// Makes the environment `Both{variable, env}`.
fn add(book: &Book, environment: &Environment, args: &mut [Term], variable: &Variable) -> Option<()> {
    let span = args[environment.value].span();
    let both = book.base_def("Both")?;
    let types = [variable.ty.clone(), args[environment.ty].clone()];
    let field = |substitution: &mut Substitution, name, under: u32, span: Span| {
        let [first, second] = types.each_ref().map(|ty| substitution.shift(ty, under + 1));
        Some(Term::call(span, book.base_def(name)?, [first?, second?, Term::new(span, Form::Var(Index(under)))]))
    };
    for &position in &environment.functions {
        let mut substitution = Substitution::new();
        let function =
            substitution.replace_free(&args[position], &mut |substitution, index, under, span| match index
                == variable.index
            {
                true => field(substitution, "Both.first", under, span),
                false => Some(Term::new(span, Form::Var(Index(index.0 + under + 1)))),
            })?;
        let (span, rest) = (function.span(), field(&mut substitution, "Both.second", 0, span)?);
        let binder = Binder { name: span.point(), quantity: Quantity::Many };
        args[position] = Term::new(span, Form::Lambda(binder, substitution.apply(span, function, vec![rest])?));
    }
    let fields = [Term::new(span, Form::Var(variable.index)), args[environment.value].clone()];
    let constructor = book.def(both).datatype()?.constructors[0];
    args[environment.value] = Term::new(span, Form::Constructor(constructor, fields.into()));
    args[environment.ty] = Term::new(span, Form::Data(both, types.into(), Default::default()));
    Some(())
}
