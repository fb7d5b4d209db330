//! Expressions, and the sugar in them.

use super::{Namespace, Position, Resolver, too_large};
use crate::diagnostic::{Diagnostic, Problem, Result};
use crate::limits::Limit;
use crate::number::Number;
use crate::source::Span;
use crate::stack::deep;
use crate::syntax::ast::{self, Expr, Form as Syntax, Infix, Name};
use crate::term::{
    Binder, DefKind, Form, Function, Label, Literal, Notation, Overloaded, Quantity, Removed, Substitution, Term, Verb,
};
use crate::typed::{CtorId, DefId};

/// `Kn+e` with a larger `K` is a call of `Nat.add`, and so no pattern.
pub(super) const MOST_SUCCESSORS: u32 = 256;

impl<'s> Resolver<'_, 's> {
    pub(super) fn expr(&mut self, expr: Expr<'s>) -> Result<Term> {
        self.expr_in(expr, Position::default())
    }

    fn exprs(&mut self, exprs: &[Expr<'s>], position: Position<'s>) -> Result<Vec<Term>> {
        let mut terms = Vec::with_capacity(exprs.len());
        for expr in exprs {
            terms.push(self.expr_in(expr, position)?);
        }
        Ok(terms)
    }

    pub(super) fn expr_in(&mut self, expr: Expr<'s>, position: Position<'s>) -> Result<Term> {
        self.tally.expressions += 1;
        deep(|| self.translate(expr, position))
    }

    fn translate(&mut self, expr: Expr<'s>, position: Position<'s>) -> Result<Term> {
        let span = expr.span;
        let form = match expr.form {
            Syntax::Name(text) => match self.scope.lookup(text) {
                Some(local) => {
                    let term = self.scope.term(local, span);
                    if let Form::Constructor(..) = term.form() {
                        // A matched variable stands for its whole pattern.
                        term.visit(|_, _| self.tally.expressions += 1);
                    }
                    return Ok(term);
                }
                None => Form::Global(self.global(Name { text, span })?),
            },
            Syntax::Constructor(name, fields) => {
                Form::Constructor(self.constructor(*name)?, self.exprs(fields, Position::default())?.into())
            }
            Syntax::Number(number, bits) => Form::Literal(Literal::Number(number, bits)),
            Syntax::String(codes) => Form::Literal(Literal::string(codes)),
            Syntax::Successor(count, inner) => return self.successor(span, count, inner),
            Syntax::Hole => Form::Hole,
            Syntax::Quant => Form::Quant,
            Syntax::Quantity(quantity) => Form::Quantity(quantity),
            Syntax::Kind(quantity) => Form::Kind(self.expr(quantity)?),
            Syntax::Plus(inner) => self.reusable_datatype(span, inner)?,
            Syntax::Function(binder, domain, result) => {
                Form::Pi(core_binder(binder), self.expr(domain)?, self.under(binder.name, |this| this.expr(result))?)
            }
            Syntax::Exists(binder, domain, result) => {
                let (domain, result) = (self.expr(domain)?, self.under(binder.name, |this| this.expr(result))?);
                return Ok(self.exists(span, binder.name.span, domain, result));
            }
            Syntax::Lambda(binder, body) => Form::Lambda(
                core_binder(binder),
                self.under(binder.name, |this| this.body(body, &[], Position::default()))?,
            ),
            Syntax::Call { callee, args, templates, has_bang } => {
                return self.call(span, callee, args, templates, has_bang, position);
            }
            Syntax::Datatype(name, args) => {
                let datatype = self.global(*name)?;
                let args = self.type_arguments(span, datatype, args)?;
                return Ok(self.book.applied_type(span, datatype, args));
            }
            Syntax::ReadOnly(name, args) => {
                let (view, args) = (self.global(*name)?, self.exprs(args, Position::default())?);
                let why = "`&` goes before one of Base's views: `Slice`, `Tile`, `Tensor` or `Array`";
                return self.book.read_only_type(span, view, args).ok_or_else(|| Problem::Malformed(why).at(span));
            }
            Syntax::Infix(operator, sign, left, right) => {
                return self.infix(span, operator, sign, [left, right], position);
            }
            Syntax::Index(array, index, value) => {
                let mut operands =
                    vec![self.expr(array)?, self.expr_in(index, Position::within(Some(Namespace::Index)))?];
                operands.extend(value.map(|value| self.expr(value)).transpose()?);
                self.overloaded(Notation::Index, operands)
            }
            Syntax::Namespace(inner, ty) => {
                return self.expr_in(inner, Position { namespace: Some(Namespace::Of(ty)), ..position });
            }
            Syntax::Tuple(items) => {
                let mut items = self.exprs(items, Position::default())?;
                let last = items.pop().expect("a tuple has two items or more");
                return Ok(chain(span, self.book.known.tuple, items, last));
            }
            Syntax::List(items) => {
                let nil = Term::new(span, Form::Constructor(self.book.known.nil, Box::new([])));
                return Ok(chain(span, self.book.known.cons, self.exprs(items, Position::default())?, nil));
            }
            Syntax::Array { value, ty, size, is_depth } => {
                let (value, size) = (self.expr_in(value, Position::within(Some(Namespace::Of(ty))))?, self.expr(size)?);
                let depth = if is_depth { size } else { self.depth_of_count(&size)? };
                return Ok(Term::call(span, self.fixed("Array.new"), [self.expr(ty)?, depth, value]));
            }
            Syntax::Refl => Form::Refl,
            Syntax::Equation { left, right, ty, negated } => {
                let equation = Form::Equal([self.expr(left)?, self.expr(right)?, self.expr(ty)?]);
                match negated {
                    true => Form::Pi(
                        Binder::plain(span.point()),
                        Term::new(span, equation),
                        Term::call(span, self.fixed("Empty"), []),
                    ),
                    false => equation,
                }
            }
            Syntax::Annotated(value, ty) => Form::Annotated(self.expr(value)?, self.expr(ty)?),
            Syntax::Cases(arms, default) => {
                let arms =
                    arms.iter().map(|&(name, arm)| Ok((Label::Constructor(self.constructor(name)?), self.expr(arm)?)));
                let arms = arms.collect::<Result<_>>()?;
                return Ok(Term::cases(span, arms, default.map(|default| self.expr(default)).transpose()?));
            }
            Syntax::Rewrite(rewrite) => self.rewrite(rewrite)?,
            Syntax::Do(block) => return self.do_block(block, position),
            Syntax::Block(body) => return self.body(body, &[], position),
        };
        Ok(Term::new(span, form))
    }

    /// `&name: domain -> result`
    pub(super) fn exists(&mut self, span: Span, name: Span, domain: Term, result: Term) -> Term {
        Term::call(span, self.fixed("Exists"), [domain, Term::new(span, Form::Lambda(Binder::plain(name), result))])
    }

    /// Resolves what follows `Kn+`, which is written out as `K` levels.
    pub(super) fn under_successors<T>(
        &mut self,
        span: Span,
        count: u32,
        resolve: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = self.tally.successors;
        self.tally.successors += u64::from(count.min(MOST_SUCCESSORS));
        if self.tally.successors > self.book.limits.most(Limit::Nesting) {
            return Err(self.book.limits.exceeded(Limit::Nesting).at(span));
        }
        let inner = resolve(self);
        self.tally.successors = outer;
        inner
    }

    fn successor(&mut self, span: Span, count: u32, inner: Expr<'s>) -> Result<Term> {
        let nat = |n| Term::new(span, Form::Literal(Literal::Number(Number::Nat, n)));
        let inner = self.under_successors(span, count, |this| this.expr(inner))?;
        if let Form::Literal(Literal::Number(Number::Nat, more)) = *inner.form()
            && u32::try_from(more + u64::from(count)).is_ok()
        {
            return Ok(nat(more + u64::from(count)));
        }
        if count > MOST_SUCCESSORS {
            return Ok(Term::call(span, self.fixed("Nat.add"), [nat(count.into()), inner]));
        }
        let succ = self.book.known.wrapper(Number::Nat);
        Ok((0..count).fold(inner, |inner, _| Term::new(span, Form::Constructor(succ, Box::new([inner])))))
    }

    /// The `3n` of `[v : T * 8n]`.
    fn depth_of_count(&self, count: &Term) -> Result<Term> {
        let cells = count.as_nat(&self.book.known).unwrap_or(0);
        if !cells.is_power_of_two() {
            let why = "an array's length must be a `Nat` literal and a power of two; `[v : T ^ d]` takes any depth `d`";
            return Err(Problem::Malformed(why).at(count.span()));
        }
        Ok(Term::new(count.span(), Form::Literal(Literal::Number(Number::Nat, cells.ilog2().into()))))
    }

    /// The arguments of `D<..>`, with `&1` for the quantities if they are all left out.
    pub(super) fn type_arguments(&mut self, span: Span, datatype: DefId, args: &[Expr<'s>]) -> Result<Vec<Term>> {
        let mut args = self.exprs(args, Position::default())?;
        if let Some(datatype) = self.book.def(datatype).datatype()
            && args.len() + datatype.quantities as usize == datatype.params as usize
        {
            args.splice(..0, (0..datatype.quantities).map(|_| Term::new(span, Form::Quantity(Quantity::Once))));
        }
        Ok(args)
    }

    /// `+D<..>` and `+D`
    fn reusable_datatype(&mut self, span: Span, inner: Expr<'s>) -> Result<Form> {
        let misplaced = || {
            let error = Problem::Malformed("`+` goes before a binder, or before a datatype that takes quantities");
            error.at(span).help("to add, put a space on each side of it")
        };
        let (name, args) = match inner.form {
            Syntax::Datatype(name, args) => (*name, args),
            Syntax::Name(text) => (Name { text, span: inner.span }, &[][..]),
            _ => return Err(misplaced()),
        };
        let datatype = self.global(name)?;
        let quantities = self.book.def(datatype).datatype().map(|datatype| datatype.quantities as usize);
        let quantities = quantities.filter(|&count| count > 0).ok_or_else(misplaced)?;
        let mut args = self.type_arguments(span, datatype, args)?;
        args.iter_mut().take(quantities).for_each(|arg| *arg = Term::new(span, Form::Quantity(Quantity::Many)));
        Ok(Form::Data(datatype, args.into(), Removed::default()))
    }

    fn call(
        &mut self,
        span: Span,
        callee: Expr<'s>,
        args: &[Expr<'s>],
        marked: u16,
        has_bang: bool,
        position: Position<'s>,
    ) -> Result<Term> {
        let head = self.expr(callee)?;
        let def = if let Form::Global(def) = *head.form() { Some(self.book.def(def)) } else { None };
        if has_bang && def.is_none() {
            return Err(Problem::Malformed("only a call of a def by its name takes `!`").at(callee.span));
        }
        let templates = def.and_then(|def| def.function()).map_or(0, Function::templates);
        if marked > 0
            && let (Some(def), Syntax::Name(name)) = (def, &callee.form)
            && matches!(def.kind, DefKind::Undeclared)
        {
            return Err(match self.names.own.get(name) {
                Some(later) => Problem::UsedEarly((*name).into())
                    .at(callee.span)
                    .related(later.span, "move this def above its callers"),
                None => self
                    .book
                    .near_miss(callee.span, &[])
                    .into_iter()
                    .fold(Problem::Undefined((*name).into()).at(callee.span), Diagnostic::help),
            });
        }
        if usize::from(marked) > templates {
            let why =
                "this argument is marked `~`, but the callee is not an earlier template with a `~` parameter here";
            return Err(Problem::Malformed(why).at(args[templates].span));
        }
        let is_connective = |name: &str| matches!(name, "Bool.and" | "Bool.or" | "String.append");
        let namespace = position.namespace.filter(|_| def.is_some_and(|def| is_connective(&def.name)));
        // `f!(a)(b)` becomes one call.
        if has_bang || self.book.bangs.contains(&head.span()) {
            self.book.bangs.insert(span);
        }
        let args = self.exprs(args, Position::within(namespace))?;
        Substitution::new().apply(span, head, args).ok_or_else(|| too_large(span))
    }

    fn infix(
        &mut self,
        span: Span,
        operator: Infix,
        sign: Span,
        operands: [Expr<'s>; 2],
        position: Position<'s>,
    ) -> Result<Term> {
        let passes_namespace = matches!(operator, Infix::Method(_) | Infix::Or | Infix::And | Infix::Append);
        let inner = Position::within(position.namespace.filter(|_| passes_namespace));
        let [left, right] = [self.expr_in(operands[0], inner)?, self.expr_in(operands[1], inner)?];
        let def = match (operator, position.namespace) {
            (Infix::Pair, _) => self.fixed("Pair"),
            (Infix::Either, _) => self.fixed("Or"),
            (Infix::Or, _) => self.fixed("Bool.or"),
            (Infix::And, _) => self.fixed("Bool.and"),
            (Infix::Append, _) => self.fixed("String.append"),
            (Infix::Method(verb), Some(namespace)) => self.method(namespace, verb, sign)?,
            (Infix::Method(verb), None) => {
                return Ok(Term::new(span, self.overloaded(Notation::Operator(verb, sign), vec![left, right])));
            }
            (Infix::Cons, _) => return Ok(chain(span, self.book.known.cons, vec![left], right)),
            (Infix::Meet, _) => return Ok(Term::new(span, Form::Meet(left, right))),
            (Infix::Arrow, _) => unreachable!("the parser makes a function type of an arrow"),
        };
        Ok(Term::new(span, Form::Apply(Term::new(sign, Form::Global(def)), Box::new([left, right]))))
    }

    fn method(&mut self, namespace: Namespace<'s>, verb: Verb, sign: Span) -> Result<DefId> {
        let head = match namespace {
            Namespace::Index => "U32",
            Namespace::Of(ty) => head_name(ty).ok_or_else(|| {
                Problem::Malformed("the type that operators are taken from must start with a name").at(ty.span)
            })?,
        };
        self.global(Name { text: &format!("{head}.{}", verb.name()), span: sign })
    }

    fn overloaded(&mut self, notation: Notation, operands: Vec<Term>) -> Form {
        self.tally.is_overloaded = true;
        Overloaded::form(notation, operands.into())
    }

    fn rewrite(&mut self, rewrite: &ast::Rewrite<'s>) -> Result<Form> {
        let evidence = self.expr(rewrite.evidence)?;
        let unnamed = Name { text: "_", span: rewrite.motive.span.point() };
        let proof = rewrite.name.unwrap_or(unnamed);
        let motive = self.scoped(|this| {
            let side = this.scope.bind(unnamed);
            this.scope.show("_", side);
            this.scope.bind(proof);
            this.expr(rewrite.motive)
        })?;
        let lambda = |body: Term, name: Name<'_>| Term::new(body.span(), Form::Lambda(Binder::plain(name.span), body));
        let motive = [proof, unnamed].into_iter().fold(motive, lambda);
        Ok(Form::Rewrite { evidence, motive, body: self.body(rewrite.rest, &[], Position::default())? })
    }
}

pub(super) fn core_binder(binder: &ast::Binder<'_>) -> Binder {
    Binder { name: binder.name.span, quantity: binder.quantity }
}

fn chain(span: Span, link: CtorId, items: Vec<Term>, end: Term) -> Term {
    items.into_iter().rfold(end, |rest, item| Term::new(span, Form::Constructor(link, Box::new([item, rest]))))
}

fn head_name(mut ty: Expr<'_>) -> Option<&str> {
    loop {
        match ty.form {
            Syntax::Name(text) | Syntax::Datatype(&Name { text, .. }, _) => return Some(text),
            Syntax::Call { callee: inner, .. } | Syntax::Plus(inner) => ty = inner,
            Syntax::Infix(Infix::Pair, ..) => return Some("Pair"),
            Syntax::Infix(Infix::Either, ..) => return Some("Or"),
            _ => return None,
        }
    }
}
