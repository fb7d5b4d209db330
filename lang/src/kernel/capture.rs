//! Templates whose `~` arguments mention variables.
//!
//! The checker wants those arguments closed. So the template is copied with them put in, and with the variables as further
//! parameters; and so is each template that it hands them to, down to one that takes an environment. The copies are
//! ordinary defs.

use rustc_hash::FxHashMap;

use super::environment::{self, Variable};
use crate::diagnostic::{Diagnostic, Problem, Result};
use crate::source::Span;
use crate::stack::deep;
use crate::term::{
    Binder, Book, Def, DefKind, Form, Function, Implementation, Index, Quantity, Step, Substitution, Term,
};
use crate::typed::DefId;

/// Stops a template that hands itself ever larger arguments.
const DEEPEST: usize = 64;
const MOST_COPIES: usize = 2000;

/// Rewrites the body of a helper, in which `~` arguments may mention the first `captured` parameters. The copies that it
/// needs are added to the book's order, and the helper's own step has to follow them.
pub(crate) fn close_arguments(book: &mut Book, helper: DefId, captured: usize, body: &Term) -> Result<Term> {
    let function = book.def(helper).function().expect("a helper is a function");
    let (mut prefix, mut ty) = (Vec::new(), &function.ty);
    while let Form::Pi(binder, domain, result) = ty.form()
        && prefix.len() < captured
    {
        prefix.push((*binder, domain.clone()));
        ty = result;
    }
    let (templates, span) = (function.templates(), book.def(helper).span);
    Copier { book, helper, span, prefix, templates, copies: FxHashMap::default(), count: 0, depth: 0 }.rewrite(body, 0)
}

struct Copier<'b> {
    book: &'b mut Book,
    helper: DefId,
    span: Span,
    /// The parameters that every copy starts with. The first `templates` are marked `~`.
    prefix: Vec<(Binder, Term)>,
    templates: usize,
    /// For each template, the arguments that it has been copied for, in the scope of the prefix.
    copies: FxHashMap<DefId, Vec<(Vec<Term>, DefId)>>,
    count: usize,
    depth: usize,
}

impl Copier<'_> {
    fn too_large(&self) -> Diagnostic {
        Problem::TooLarge("a template, with the lambda that it is given,").at(self.span)
    }

    /// `term` is under so many binders, of which the prefix's are the outermost.
    fn rewrite(&mut self, term: &Term, binders: u32) -> Result<Term> {
        let (head, args) = term.spine();
        if let Form::Global(template) = *head.form()
            && let Some(fixed) = self.open_arguments(template, args, binders)
        {
            let values = self.values(binders).ok_or_else(|| self.too_large())?;
            if environment::pass(self.book, template, args, &values).is_some() {
                // The functions may hand the variables to templates of their own.
                let args = args.iter().map(|arg| self.rewrite(arg, binders)).collect::<Result<Vec<_>>>()?;
                if let Some(args) = environment::pass(self.book, template, &args, &values) {
                    return self.rewrite(&Term::call(term.span(), template, args), binders);
                }
            }
            let prefix = (0..self.prefix.len() as u32)
                .map(|level| Ok(Term::new(term.span(), Form::Var(Index(binders - 1 - level)))));
            let rest = args[fixed.len()..].iter().map(|arg| self.rewrite(arg, binders));
            let args = prefix.chain(rest).collect::<Result<Vec<_>>>()?;
            return Ok(Term::call(term.span(), self.copy(template, fixed)?, args));
        }
        let children = deep(|| {
            term.children().into_iter().map(|(child, more)| self.rewrite(child, binders + more)).collect::<Result<_>>()
        })?;
        term.rebuild(term.span(), children, &mut Substitution::new()).ok_or_else(|| self.too_large())
    }

    fn is_value(&self, level: usize) -> bool {
        level >= self.templates && self.prefix[level].0.quantity != Quantity::Erased
    }

    /// The variables of the prefix that exist at run time, as a term under so many binders sees them.
    fn values(&self, binders: u32) -> Option<Vec<Variable>> {
        let variable = |level: usize| {
            let ty = Substitution::new().shift(&self.prefix[level].1, binders - level as u32)?;
            Some(Variable { index: Index(binders - 1 - level as u32), ty })
        };
        (0..self.prefix.len()).filter(|&level| self.is_value(level)).map(variable).collect()
    }

    /// The `~` arguments of a call, in the scope of the prefix, if they mention one of its variables that is not `~`.
    fn open_arguments(&self, template: DefId, args: &[Term], binders: u32) -> Option<Vec<Term>> {
        let fixed = args.get(..self.book.def(template).function()?.templates())?;
        let inner = binders.checked_sub(self.prefix.len() as u32)?;
        let is_captured = |Index(index)| (inner..binders - self.templates as u32).contains(&index);
        fixed.iter().find(|arg| arg.first_free_variable(is_captured).is_some())?;
        let mut outside = |_: &mut Substitution, Index(index), under, span| {
            Some(Term::new(span, Form::Var(Index(index.checked_sub(inner)? + under))))
        };
        fixed.iter().map(|arg| Substitution::new().replace_free(arg, &mut outside)).collect()
    }

    fn copy(&mut self, template: DefId, args: Vec<Term>) -> Result<DefId> {
        let is_same = |(own, _): &&(Vec<Term>, DefId)| own.iter().zip(&args).all(|(a, b)| a.same_syntax(b));
        if let Some(&(_, copy)) = self.copies.get(&template).and_then(|copies| copies.iter().find(is_same)) {
            return Ok(copy);
        }
        let entry = self.book.def(template);
        let function = entry.function().expect("a template is a function");
        if self.depth == DEEPEST || self.count == MOST_COPIES {
            return Err(Problem::EndlessInstances(entry.name.to_string()).at(self.span));
        }
        let body = function.body().ok_or_else(|| Problem::OpenLawUsed(entry.name.to_string()).at(self.span))?;
        let (ty, body) =
            function.instantiated(body, &args, &mut Substitution::new()).ok_or_else(|| self.too_large())?;
        // The compiler knows a bulk operation by its name, and by arguments that a value would come between.
        let is_value = |Index(index)| self.is_value(self.prefix.len() - 1 - index as usize);
        let takes_values = args.iter().any(|arg| arg.first_free_variable(is_value).is_some());
        let ty = self.prefix.iter().enumerate().rfold(ty, |result, (level, (binder, domain))| {
            let quantity = if takes_values || !self.is_value(level) { binder.quantity } else { Quantity::Erased };
            Term::new(self.span, Form::Pi(Binder { quantity, ..*binder }, domain.clone(), result))
        });

        let owner = &self.book.def(self.helper).name;
        let name = format!("{}{}~{owner}.{}", entry.name, if takes_values { "$" } else { "" }, self.count);
        let (arity, is_unsafe, is_in_place) =
            (function.arity - args.len() as u32 + self.prefix.len() as u32, function.is_unsafe, function.is_in_place);
        let copy = DefId(self.book.defs.entries.len() as u32);
        let (span, in_base) = (entry.span, entry.in_base);
        self.book.defs.entries.push(Def {
            name: name.into(),
            span,
            in_base,
            is_helper: true,
            kind: DefKind::Undeclared,
        });
        let constants = self
            .book
            .add_constants(copy, self.prefix[..self.templates].iter().map(|(binder, _)| binder.name).collect());
        let function = Function { ty, constants, arity, is_unsafe, is_in_place, implementation: Implementation::Open };
        self.book.defs.entries[copy.0 as usize].kind = DefKind::Function(function);
        self.copies.entry(template).or_default().push((args, copy));
        (self.count, self.depth) = (self.count + 1, self.depth + 1);
        let body = self.rewrite(&body, self.prefix.len() as u32)?;
        self.depth -= 1;
        let term = self
            .prefix
            .iter()
            .rfold(body, |body, (binder, _)| Term::new(self.span, Form::Lambda(Binder::plain(binder.name), body)));
        let position = self.book.order.len() as u32;
        if let DefKind::Function(function) = &mut self.book.defs.entries[copy.0 as usize].kind {
            function.implementation = Implementation::Body { term, position };
        }
        // Unlike the template of Base that it may be a copy of, it is not taken on trust.
        self.book.order.push(Step {
            def: copy,
            name: self.span,
            gives_type: true,
            gives_body: true,
            is_overloaded: true,
        });
        Ok(copy)
    }
}
