//! Expressions, and what is done with one where a type is wanted.

use super::Typer;
use super::arithmetic::Operation;
use super::call::{Arg, Callee};
use super::cellwise::Cells;
use super::records::Bundle;
use super::select::Place;
use crate::diagnostic::{KernelProblem, Problem, Result};
use crate::kernel::tree::{Form, Value, Var};
use crate::kernel::types::{Head, Ty};
use crate::number::Number;
use crate::source::Span;
use crate::syntax::ast::Name;
use crate::syntax::kernel::ast::{Expr, Form as Syntax};
use crate::typed::CtorId;

/// What an expression stands for, before its context has said what to do with it.
#[derive(Clone)]
pub(super) enum Operand<'s> {
    Value(Value<'s>),
    /// It may yet be moved, lent or written.
    Place(Place<'s>),
    /// It may yet be fused with what consumes it.
    Cells(Cells<'s>),
}

impl Operand<'_> {
    pub fn ty(&self) -> &Ty {
        match self {
            Operand::Value(Value { ty, .. }) | Operand::Place(Place { ty, .. }) | Operand::Cells(Cells { ty, .. }) => {
                ty
            }
        }
    }

    pub fn span(&self) -> Span {
        match self {
            Operand::Value(Value { span, .. })
            | Operand::Place(Place { span, .. })
            | Operand::Cells(Cells { span, .. }) => *span,
        }
    }
}

impl<'s> Typer<'_, 's> {
    /// `hint` is the type that is wanted. It guides literals and inference, and the result need not have it.
    pub(super) fn expr(&mut self, expr: Expr<'s>, hint: Option<&Ty>) -> Result<Operand<'s>> {
        let hint = hint.map(|hint| self.known(hint)).filter(|hint| !matches!(hint.head, Head::Unknown(_)));
        Ok(match self.at(expr.span, |this| this.operand(expr, hint.as_ref()))? {
            Operand::Value(value) if matches!(value.form, Form::Var(_)) => {
                Operand::Value(Value { span: expr.span, ..value })
            }
            operand => operand,
        })
    }

    pub(super) fn value(&mut self, expr: Expr<'s>, hint: Option<&Ty>) -> Result<Value<'s>> {
        self.expr(expr, hint).and_then(|operand| self.owned(operand))
    }

    pub(super) fn check(&mut self, expr: Expr<'s>, ty: &Ty) -> Result<Value<'s>> {
        self.expr(expr, Some(ty)).and_then(|operand| self.coerce(operand, ty))
    }

    /// An operand as it is. A variable that is not `Data` is moved.
    pub(super) fn owned(&mut self, operand: Operand<'s>) -> Result<Value<'s>> {
        match operand {
            Operand::Value(value) => Ok(value),
            Operand::Place(place) if place.steps.is_empty() => self.at(place.span, |this| this.take(place.var)),
            Operand::Place(place) => {
                let help = format!(
                    "for cells of its own, write `copy({})`; the parts of a view that is read-only can be kept",
                    self.quoted(place.span)
                );
                Err(KernelProblem::PartOfOwned(self.name_of(place.var)).at(place.span).help(help))
            }
            Operand::Cells(cells) => self.at(cells.span, |this| this.materialise(cells)),
        }
    }

    /// Whether an operand is an owned view, where a read-only one is wanted.
    pub(super) fn is_lent(&self, operand: &Operand<'s>, wanted: &Ty) -> bool {
        self.view(operand.ty())
            .zip(self.view(wanted))
            .is_some_and(|(given, wanted)| !given.is_frozen && wanted.is_frozen)
    }

    /// Fails unless an operand can be used at this type.
    pub(super) fn accept(&mut self, operand: &Operand<'s>, wanted: &Ty) -> Result<()> {
        if self.is_lent(operand, wanted) && self.unknowns.unify(&self.frozen_type(operand.ty()), wanted) {
            return Ok(());
        }
        self.require(operand.ty(), wanted, operand.span())
    }

    pub(super) fn coerce(&mut self, operand: Operand<'s>, wanted: &Ty) -> Result<Value<'s>> {
        self.accept(&operand, wanted)?;
        if self.is_lent(&operand, wanted) { self.frozen(operand) } else { self.owned(operand) }
    }

    fn operand(&mut self, expr: Expr<'s>, hint: Option<&Ty>) -> Result<Operand<'s>> {
        let span = expr.span;
        let value = match expr.form {
            Syntax::Name(text) => return self.named(Name { text, span }, hint),
            Syntax::Number(numeral) => self.numeral(numeral, hint)?,
            Syntax::Char(code) => self.number(Number::Char, code.into()),
            Syntax::String(codes) => Value { span, ty: self.string_type(), form: Form::String(codes) },
            Syntax::Format(pieces) => self.format(pieces)?,
            Syntax::Constructor(name, fields) => match self.constructor(name)? {
                constructor if constructor == self.book().known.tuple && fields.len() == 2 => {
                    self.tuple(fields, hint)?
                }
                constructor => self.apply(
                    Callee::Constructor(constructor),
                    fields.iter().map(|field| Arg::Written(field)).collect(),
                    hint,
                )?,
            },
            Syntax::Tuple(items) => self.tuple(items, hint)?,
            Syntax::List(items) => self.list_literal(items, hint)?,
            Syntax::Negate(inner) | Syntax::Not(inner) => {
                let operation = if matches!(expr.form, Syntax::Negate(_)) { Operation::Negate } else { Operation::Not };
                let literal = self.default_type(expr).map(|default| self.literal_type(default, hint).into());
                let operand = self.expr(inner, literal.as_ref().or(hint))?;
                return self.operate(operation, vec![operand]);
            }
            Syntax::Binary(operator, left, right) => return self.binary(operator, left, right, hint),
            Syntax::Conditional { condition, then, otherwise } => {
                self.conditional(condition, [then, otherwise], hint)?
            }
            Syntax::Lambda(..) => self.lambda(expr, hint, false)?,
            Syntax::Call { callee, args, has_bang } => return self.written_call(callee, args, has_bang, hint),
            Syntax::Index(base, selectors) => return self.index(base, selectors),
            Syntax::Field(record, name) => self.value(record, None).and_then(|record| self.field(record, name))?,
            Syntax::Comprehension(generator) => self.comprehension(generator, hint)?,
            Syntax::Annotated(inner, ty) => self.written_type(ty).and_then(|ty| self.check(inner, &ty))?,
            Syntax::Generator(_) => {
                let help = "put it in square brackets for a tensor, or pass it to `sum`, `min`, `max`, `any`, `all`, `reduce` or `scan`";
                return Err(self.refuse("a generator is not a value").help(help));
            }
            Syntax::Range { .. } => {
                return Err(self.refuse("a range is not a value").help("for its numbers, write `[i for i in a..b]`"));
            }
            Syntax::Type(_) | Syntax::Successor(..) => {
                return Err(self.refuse("a type stands here, where a value is wanted"));
            }
        };
        Ok(Operand::Value(value))
    }

    pub(super) fn constructor(&self, name: Name<'_>) -> Result<CtorId> {
        self.host.declared_constructor(name)?.ok_or_else(|| {
            let help = self
                .book()
                .near_miss(self.at, &[])
                .unwrap_or_else(|| "a datatype is declared above the kernel that uses it".into());
            Problem::UnknownConstructor(name.text.into()).at(name.span).help(help)
        })
    }

    /// Whether a name is none of the program's, so that it may be one that kernels add.
    pub(super) fn is_free(&self, name: Name<'s>) -> bool {
        let is_function =
            self.scope.get(name.text).is_some_and(|var| matches!(self.type_of(var).head, Head::Function(_)));
        !is_function
            && !name.text.contains('.')
            && matches!(self.host.declared(name), Ok(None))
            && self.host.own_declaration(name.text).is_none()
    }

    /// A variable, or a field of one. `None` if the name is a global's.
    pub(super) fn local(&mut self, name: Name<'s>) -> Result<Option<Operand<'s>>> {
        let Some((var, path)) = self.lookup(name) else { return Ok(None) };
        if path.first().is_some_and(|&field| self.find_field(&self.type_of(var), field).is_err())
            && self.host.declared(name)?.is_some()
        {
            return Ok(None);
        }
        self.note_mention(name, var, &path);
        if path.is_empty() && self.is_affine(var)? {
            self.check_available(var)?;
            return Ok(Some(Operand::Place(Place { span: name.span, var, steps: Vec::new(), ty: self.type_of(var) })));
        }
        let record = self.take(var)?;
        path.into_iter()
            .try_fold(record, |record, name| self.field(record, name))
            .map(|value| Some(Operand::Value(value)))
    }

    pub(super) fn note_mention(&mut self, name: Name<'s>, var: Var, path: &[Name<'s>]) {
        let end = path.first().map_or(name.span.end, |field| field.span.start - 1);
        self.scope.mentions.push((Span { end, ..name.span }, var));
    }

    fn named(&mut self, name: Name<'s>, hint: Option<&Ty>) -> Result<Operand<'s>> {
        if let Some(operand) = self.local(name)? {
            return Ok(operand);
        }
        let def = self.host.declared(name)?;
        let is_constant =
            def.is_some_and(|def| self.scheme(Callee::Def(def)).is_ok_and(|scheme| scheme.params.is_empty()));
        Ok(Operand::Value(match (def, name.text) {
            (None, "true" | "false") if self.is_free(name) => self.bool(name.text == "true"),
            (Some(def), _) if is_constant && self.book().def(def).function().is_some() => self.call(def, Vec::new())?,
            _ if hint.is_some_and(|hint| matches!(hint.head, Head::Function(_))) => {
                self.function_name(name, hint, false)?
            }
            (Some(def), _) if self.book().def(def).function().is_some() => self.function_name(name, None, false)?,
            (Some(_), _) => return Err(self.refuse("a type stands here, where a value is wanted")),
            (None, _) => return Err(self.undefined(name)),
        }))
    }

    /// As a call does, a tuple moves its variables after all its parts are computed.
    fn tuple(&mut self, items: &[Expr<'s>], hint: Option<&Ty>) -> Result<Value<'s>> {
        let (mut rest, mut operands, mut pairs) = (hint.cloned(), Vec::new(), Vec::new());
        for (position, item) in items.iter().enumerate() {
            let is_last = position + 1 == items.len();
            let pair = rest.take_if(|rest| rest.head == Head::Pair && !is_last);
            let wanted = if is_last { rest.take() } else { pair.as_ref().map(|pair| pair.args[2].clone()) };
            rest = pair.as_ref().map(|pair| self.known(&pair.args[3]));
            let operand = self.expr(item, wanted.as_ref())?;
            operands.push((self.settled(operand)?, wanted));
            pairs.push(pair);
        }
        let mut values = Vec::new();
        for (operand, wanted) in operands {
            values.push(if let Some(wanted) = wanted.filter(|wanted| self.is_lent(&operand, wanted)) {
                self.coerce(operand, &wanted)
            } else {
                self.owned(operand)
            }?);
        }
        let mut whole = values.pop().expect("a tuple has two parts or more");
        for (first, pair) in values.into_iter().zip(pairs).rev() {
            whole = self.bundle(Bundle::Tuple, [first, whole]);
            // A pair that is `Data` is made only where one is wanted.
            whole.ty = pair
                .map_or(whole.ty.clone(), |pair| Ty::new(Head::Pair, [&pair.args[..2], &whole.ty.args[2..]].concat()));
        }
        Ok(whole)
    }

    /// Computes what would otherwise be fused, since its views may be gone by the time that it is used.
    pub(super) fn settled(&mut self, operand: Operand<'s>) -> Result<Operand<'s>> {
        if matches!(operand, Operand::Cells(_)) { self.owned(operand).map(Operand::Value) } else { Ok(operand) }
    }

    fn list_literal(&mut self, items: &[Expr<'s>], hint: Option<&Ty>) -> Result<Value<'s>> {
        let (quantity, element) = (self.unknowns.fresh(self.at), self.unknowns.fresh(self.at));
        let ty = self.base_type("List", [quantity.clone(), element.clone()]);
        let wanted = hint.filter(|hint| hint.head == ty.head);
        wanted.inspect(|wanted| _ = self.unknowns.unify(&quantity, &wanted.args[0]));
        let mut values = Vec::new();
        let wanted = wanted.map(|wanted| wanted.args[1].clone());
        let is_numeric = items.iter().any(|item| self.default_type(item).is_some());
        let operands = if is_numeric {
            self.alike(items, wanted.as_ref())?.into_iter().map(Some).collect()
        } else {
            vec![None; items.len()]
        };
        for (item, operand) in items.iter().zip(operands) {
            let own = if values.is_empty() { wanted.clone() } else { Some(element.clone()) };
            let operand = operand.map_or_else(|| self.expr(item, own.as_ref()), Ok)?;
            if let Some(own) = own.filter(|own| self.is_lent(&operand, own)) {
                self.unknowns.unify(&element, &own);
            }
            values.push(self.coerce(operand, &element)?);
        }
        wanted.inspect(|wanted| _ = self.unknowns.unify(&element, wanted));
        self.infer_quantity(quantity, vec![element.clone()])?;
        self.inferred.push(element);
        Ok(self.list(self.known(&ty), values))
    }

    fn conditional(&mut self, condition: Expr<'s>, arms: [Expr<'s>; 2], hint: Option<&Ty>) -> Result<Value<'s>> {
        let condition = self.check(condition, &self.bool_type())?;
        let is_lent = hint.and_then(|hint| self.view(hint)).is_some_and(|view| view.is_frozen);
        // A loan that began inside an arm would end before the value is used.
        for arm in arms.into_iter().filter(|_| is_lent) {
            self.lend_early(arm)?;
        }
        let literal = self.common_default(&arms).map(|default| self.literal_type(default, hint).into());
        let then_first = self.default_type(arms[0]).is_none() || literal.is_some();
        self.choose(condition, then_first, |this, holds, ty| {
            let is_first = holds == then_first;
            let operand =
                this.expr(arms[usize::from(!holds)], if is_first { literal.as_ref().or(hint) } else { Some(ty) })?;
            if is_first && is_lent && this.view(operand.ty()).is_some() {
                this.frozen(operand)
            } else {
                this.coerce(operand, ty)
            }
        })
    }

    /// Lends the variable that an expression is, or is a part of.
    fn lend_early(&mut self, expr: Expr<'s>) -> Result<()> {
        match expr.form {
            Syntax::Index(base, _) => self.lend_early(base),
            Syntax::Conditional { then, otherwise, .. } => {
                [then, otherwise].into_iter().try_for_each(|arm| self.lend_early(arm))
            }
            _ => match expr.name().and_then(|name| self.lookup(name)) {
                Some((var, path)) if path.is_empty() && self.is_owned_view(var) => {
                    self.at(expr.span, |this| this.reader(var)).map(drop)
                }
                _ => Ok(()),
            },
        }
    }
}
