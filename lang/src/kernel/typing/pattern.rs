//! Patterns: those of a `case`, and those that always fit.

use super::Typer;
use super::scope::Role;
use crate::diagnostic::{Problem, Result};
use crate::kernel::tree::{Form, Pattern, Value, Var};
use crate::kernel::types::Ty;
use crate::number::Number;
use crate::syntax::ast::Name;
use crate::syntax::kernel::ast::{Binary, Expr, Form as Syntax};
use crate::typed::CtorId;

impl<'s> Typer<'_, 's> {
    /// Declares new variables for the parts of a value.
    pub(super) fn bind(&mut self, pattern: Expr<'s>, value: Value<'s>, role: Role) -> Result<()> {
        self.destructure(pattern, value, &mut |this, leaf, value| {
            let name = this.binder(leaf)?;
            // A temporary that nothing else will read takes the name.
            let var = match value.form {
                Form::Var(var) if role == Role::Counter && this.locals[var.0].name.is_empty() => var,
                _ => this.hold(value),
            };
            this.adopt(name, var, role);
            Ok(())
        })
    }

    fn adopt(&mut self, name: Name<'s>, var: Var, role: Role) {
        let local = &mut self.locals[var.0];
        (local.name, local.role, local.block) = (name.span, role, self.scope.block);
        self.name(name, var);
    }

    pub(super) fn name_parameter(&mut self, pattern: Expr<'s>, param: Var) -> Result<()> {
        match pattern.form {
            Syntax::Annotated(inner, _) => self.name_parameter(inner, param),
            Syntax::Name(_) => self.binder(pattern).map(|name| self.adopt(name, param, Role::Variable)),
            _ => self.bind(pattern, self.value_of(param), Role::Variable),
        }
    }

    pub(super) fn binder(&self, expr: Expr<'s>) -> Result<Name<'s>> {
        let name =
            expr.name().filter(|name| !name.text.contains('.')).ok_or_else(|| Problem::BadPattern.at(expr.span))?;
        match self.host.declared_constructor(name)? {
            Some(constructor)
                if !self.book().sources.in_base(self.book().constructor(constructor).span)
                    || self.book().constructors.declared(name.text).is_some() =>
            {
                Err(Problem::BinderIsConstructor(name.text.into()).at(name.span))
            }
            _ => Ok(name),
        }
    }

    /// Takes a value apart by a pattern that always fits, and gives `leaf` each part that is no tuple or record.
    pub(super) fn destructure(
        &mut self,
        pattern: Expr<'s>,
        value: Value<'s>,
        leaf: &mut dyn FnMut(&mut Self, Expr<'s>, Value<'s>) -> Result<()>,
    ) -> Result<()> {
        self.at(pattern.span, |this| match pattern.form {
            Syntax::Tuple(items) => this.destructure_all(items, value, leaf),
            Syntax::Constructor(name, fields) => {
                let constructor = this.pattern_constructor(name, fields.len())?;
                this.field_types(constructor, &value.ty)?;
                if this.constructors(&value.ty).len() > 1 {
                    return Err(this
                        .refuse("this pattern may not fit")
                        .help("its type has several constructors, so `match` on it"));
                }
                this.parts(constructor, value)?
                    .into_iter()
                    .zip(fields)
                    .try_for_each(|(part, field)| this.destructure(field, part, leaf))
            }
            _ => leaf(this, pattern, value),
        })
    }

    pub(super) fn destructure_all(
        &mut self,
        items: &[Expr<'s>],
        mut rest: Value<'s>,
        leaf: &mut dyn FnMut(&mut Self, Expr<'s>, Value<'s>) -> Result<()>,
    ) -> Result<()> {
        let (whole, tuple, mut parts) = (rest.ty.clone(), self.book().known.tuple, Vec::new());
        for _ in 1..items.len() {
            self.field_types(tuple, &rest.ty).map_err(|_| self.wrong_kind("a tuple with this many parts", &whole))?;
            let [first, second] = self.unpair(rest)?;
            parts.push(first);
            rest = second;
        }
        parts.into_iter().chain([rest]).zip(items).try_for_each(|(part, item)| self.destructure(item, part, leaf))
    }

    fn pattern_constructor(&self, name: Name<'s>, given: usize) -> Result<CtorId> {
        let constructor = self.constructor(name)?;
        let wanted = self.book().constructor(constructor).fields.len();
        if wanted == given {
            Ok(constructor)
        } else {
            Err(Problem::Arity { name: name.text.into(), noun: "field", wanted, given }.at(self.at))
        }
    }

    /// The pattern of a `case` for a value of this type. Declares its variables.
    pub(super) fn case_pattern(&mut self, pattern: Expr<'s>, ty: &Ty) -> Result<Pattern<'s>> {
        self.at(pattern.span, |this| {
            let known = &this.book().known;
            let (tuple, cons, nil, successor) = (known.tuple, known.cons, known.nil, known.wrapper(Number::Nat));
            match pattern.form {
                Syntax::Name("_") => Ok(Pattern::Anything),
                Syntax::Name(text @ ("true" | "false")) => this.linked(this.book().known.bool(text == "true"), &[], ty),
                Syntax::Name(_) => {
                    this.binder(pattern).map(|name| Pattern::Var(this.declare(name, ty.clone(), Role::Variable)))
                }
                Syntax::Number(_) | Syntax::Char(_) | Syntax::String(_) => Ok(match this.check(pattern, ty)?.form {
                    Form::Number(number, bits) => Pattern::Number(number, bits),
                    Form::String(codes) => Pattern::String(codes),
                    _ => unreachable!("a literal is a number or a string"),
                }),
                Syntax::Constructor(name, fields) => this
                    .pattern_constructor(name, fields.len())
                    .and_then(|constructor| this.linked(constructor, fields, ty)),
                Syntax::Binary(operator, head, tail) if operator.binary == Binary::Cons => {
                    this.linked(cons, &[head, tail], ty)
                }
                Syntax::Successor(count @ ..=256, inner) => {
                    this.require(&Number::Nat.into(), ty, pattern.span)?;
                    let inner = this.case_pattern(inner, ty)?;
                    Ok((0..count).fold(inner, |inner, _| Pattern::Construct(successor, vec![inner])))
                }
                Syntax::Successor(..) => Err(this.refuse("in a pattern, the `K` of `Kn+p` is at most 256")),
                Syntax::Tuple([items @ .., last]) => {
                    this.chain(tuple, items, ty, |this, ty| this.case_pattern(last, ty))
                }
                Syntax::List(items) => this.chain(cons, items, ty, |this, ty| this.linked(nil, &[], ty)),
                _ => Err(Problem::BadPattern.at(pattern.span)),
            }
        })
    }

    fn linked(&mut self, constructor: CtorId, fields: &[Expr<'s>], ty: &Ty) -> Result<Pattern<'s>> {
        let types = self.field_types(constructor, ty)?;
        Ok(Pattern::Construct(
            constructor,
            fields.iter().zip(types).map(|(field, ty)| self.case_pattern(field, &ty)).collect::<Result<_>>()?,
        ))
    }

    /// Items that a constructor links through its second field.
    fn chain(
        &mut self,
        link: CtorId,
        items: &[Expr<'s>],
        ty: &Ty,
        end: impl FnOnce(&mut Self, &Ty) -> Result<Pattern<'s>>,
    ) -> Result<Pattern<'s>> {
        let (mut ty, mut firsts) = (ty.clone(), Vec::new());
        for item in items {
            let mut types = self.field_types(link, &ty)?;
            firsts.push(self.case_pattern(item, &types[0])?);
            ty = types.swap_remove(1);
        }
        Ok(firsts.into_iter().rfold(end(self, &ty)?, |rest, first| Pattern::Construct(link, vec![first, rest])))
    }
}
