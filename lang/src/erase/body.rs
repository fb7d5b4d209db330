//! Derivations to expressions: binders, lets and matches.

use rustc_hash::FxHashSet;

use super::shape::Shapes;
use super::{Convention, Elaborator};
use crate::check::derivation::{Code, Local};
use crate::eval::{Definitions, Thunk};
use crate::number::Number;
use crate::stack::deep;
use crate::term::{Label, Level, Literal, Quantity};
use crate::typed::{self, Arm, Body, CtorId, Expr, Shape, Site, Var, Variable};

/// The values that a case tree has yet to bind or split, the next one last. `None` stands for an erased one.
pub(super) type Pending<'a> = &'a [Option<Var>];

pub(super) struct Eraser<'p> {
    pub definitions: &'p Definitions,
    pub elaborator: &'p mut Elaborator,
    pub shapes: Shapes<'p>,
    variables: Vec<Variable>,
    /// How many times each variable has been emitted. A let's value is emitted after its body, and only if it is needed.
    uses: Vec<u32>,
    /// What each variable of the derivation is, by level.
    scope: Vec<Option<Var>>,
    /// The positions of the def's parameters that are types.
    types: Vec<usize>,
    varying: Vec<CtorId>,
}

impl<'p> Eraser<'p> {
    pub fn new(definitions: &'p Definitions, elaborator: &'p mut Elaborator, params: Vec<Variable>) -> Self {
        let (shapes, uses) = (Shapes::new(definitions), vec![0; params.len()]);
        Self {
            definitions,
            elaborator,
            shapes,
            variables: params,
            uses,
            scope: Vec::new(),
            types: Vec::new(),
            varying: Vec::new(),
        }
    }

    pub fn def(mut self, convention: &Convention, code: &Code) -> Body {
        let mut live = (0..).map(Var);
        let mut params: Vec<_> = convention.params.iter().map(|name| name.as_ref().and_then(|_| live.next())).collect();
        params.reverse();
        self.types.clone_from(&convention.types);
        let expr = if convention.is_static { Expr::Erased } else { self.applied(code, &params) };
        Body { variables: self.variables, code: typed::Code::Expr(expr), varying: self.varying }
    }

    pub fn fresh(&mut self, name: &str, shape: Shape) -> Var {
        self.variables.push(Variable { name: name.to_owned(), site: Site::default(), shape });
        self.uses.push(0);
        Var(self.uses.len() as u32 - 1)
    }

    fn declare(&mut self, local: &Local) -> Option<Var> {
        let shape = (local.binder.quantity != Quantity::Erased).then(|| self.shapes.of(&local.ty))?;
        let variable = self.fresh(self.definitions.book.name(local.binder), shape);
        self.variables[variable.0 as usize].site = Site(local.binder.name);
        Some(variable)
    }

    pub fn used(&mut self, variable: Var) -> Var {
        self.uses[variable.0 as usize] += 1;
        variable
    }

    fn is_used(&self, variable: Var) -> bool {
        self.uses[variable.0 as usize] > 0
    }

    pub fn expr(&mut self, code: &Code) -> Expr {
        self.applied(code, &[])
    }

    /// `code` applied to the pending values.
    pub fn applied(&mut self, code: &Code, pending: Pending<'_>) -> Expr {
        deep(|| {
            let head = match code {
                Code::Lambda(local, body) => return self.lambda(local, body, pending),
                Code::Cases { ty, arms, default, site } => {
                    return self.cases(ty, arms, default.as_deref(), *site, pending);
                }
                Code::Let(bindings, body, site) => return self.let_(bindings, body, *site, pending),
                Code::Match(scrutinee, ty, cases) => return self.match_(scrutinee, ty, cases, pending),
                Code::Erased => return Expr::Erased,
                Code::Var(level) => {
                    self.scope[level.0 as usize].map_or(Expr::Erased, |variable| Expr::Var(self.used(variable)))
                }
                Code::Literal(Literal::Number(number, bits)) => Expr::Number(*number, *bits),
                Code::Literal(Literal::String(text)) => Expr::String(text.codes().into()),
                Code::Literal(Literal::Word { .. } | Literal::Bit(_)) => unreachable!("the checker opens these"),
                Code::Construct(..) => self.constructors(code),
                Code::Call(def, ty, args, site) => self.call(*def, ty, args, *site),
                Code::Apply(function, args) => self.application(function, args),
            };
            pending
                .iter()
                .rev()
                .flatten()
                .fold(head, |head, &arg| Expr::Apply(head.into(), Expr::Var(self.used(arg)).into()))
        })
    }

    /// Follows last fields in a loop, so that a long list takes no stack.
    fn constructors(&mut self, mut code: &Code) -> Expr {
        let mut outer = Vec::new();
        while let Code::Construct(constructor, fields, ty, site) = code {
            if ty.as_ref().is_some_and(|ty| self.shapes.varies(*constructor, ty)) {
                self.varying.push(*constructor);
            }
            let Some((last, others)) = fields.split_last() else { break };
            let mut parts = Vec::with_capacity(fields.len());
            parts.extend(others.iter().map(|field| self.expr(field)));
            outer.push((*constructor, parts, *site));
            code = last;
        }
        let innermost = match *code {
            Code::Construct(constructor, _, _, site) => Expr::Construct(constructor, Vec::new(), site),
            _ => self.expr(code),
        };
        outer.into_iter().rfold(innermost, |last, (constructor, mut fields, site)| {
            fields.push(last);
            self.construct(constructor, fields, site)
        })
    }

    fn construct(&self, constructor: CtorId, fields: Vec<Expr>, site: Site) -> Expr {
        match *fields {
            [Expr::Number(Number::U32, code)] if constructor == self.definitions.book.known.wrapper(Number::Char) => {
                Expr::Number(Number::Char, code)
            }
            _ => Expr::Construct(constructor, fields, site),
        }
    }

    fn within(&mut self, variables: &[Option<Var>], body: &Code, pending: Pending<'_>) -> Expr {
        self.scope.extend(variables);
        let body = self.applied(body, pending);
        self.scope.truncate(self.scope.len() - variables.len());
        body
    }

    fn lambda(&mut self, local: &Local, body: &Code, pending: Pending<'_>) -> Expr {
        let outer = self.shapes.params.len();
        let param = self.types.iter().position(|&position| local.position == Some(position));
        self.shapes.params.extend(param.map(|index| (Level(self.scope.len() as u32), index)));
        let lambda = self.bind(local, body, pending);
        self.shapes.params.truncate(outer);
        lambda
    }

    fn bind(&mut self, local: &Local, body: &Code, pending: Pending<'_>) -> Expr {
        let Some((&value, pending)) = pending.split_last() else {
            let variable = self.declare(local);
            return variable
                .into_iter()
                .fold(self.within(&[variable], body, &[]), |body, variable| Expr::Lambda(variable, body.into()));
        };
        let Some(value) = value else { return self.within(&[None], body, pending) };
        let name = self.definitions.book.name(local.binder);
        if name != "_" && !self.is_used(value) {
            let variable = &mut self.variables[value.0 as usize];
            (variable.name, variable.site) = (name.to_owned(), Site(local.binder.name));
        }
        // A type that depends on what has been matched may be known better here than where the value was bound.
        let shape =
            if self.variables[value.0 as usize].shape == Shape::Any { self.shapes.of(&local.ty) } else { Shape::Any };
        if shape == Shape::Any {
            return self.within(&[Some(value)], body, pending);
        }
        let refined = self.fresh(name, shape);
        let body = self.within(&[Some(refined)], body, pending);
        if self.is_used(refined) { Expr::bind(refined, Expr::Var(self.used(value)), body) } else { body }
    }

    fn let_(&mut self, bindings: &[(Local, Code)], body: &Code, site: Site, pending: Pending<'_>) -> Expr {
        let variables: Vec<_> = bindings.iter().map(|(local, _)| self.declare(local)).collect();
        let body = self.within(&variables, body, pending);
        let mut values = Vec::new();
        for (variable, (_, value)) in variables.into_iter().zip(bindings) {
            if let Some(variable) = variable.filter(|&variable| self.is_used(variable)) {
                values.push((variable, self.expr(value)));
            }
        }
        if values.is_empty() { body } else { Expr::Let(values, body.into(), site) }
    }

    fn match_(&mut self, scrutinee: &Code, ty: &Thunk, cases: &Code, pending: Pending<'_>) -> Expr {
        if let Code::Var(level) = scrutinee {
            return self.applied(cases, &[pending, &[self.scope[level.0 as usize]]].concat());
        }
        let (value, shape) = (self.expr(scrutinee), self.shapes.of(ty));
        let variable = self.fresh("_", shape);
        Expr::bind(variable, value, self.applied(cases, &[pending, &[Some(variable)]].concat()))
    }

    fn cases(
        &mut self,
        ty: &Thunk,
        arms: &[(Label, Code)],
        default: Option<&Code>,
        site: Site,
        pending: Pending<'_>,
    ) -> Expr {
        let Some((&Some(scrutinee), rest)) = pending.split_last() else {
            let shape = self.shapes.of(ty);
            let variable = self.fresh("_", shape);
            return Expr::Lambda(variable, self.cases(ty, arms, default, site, &[Some(variable)]).into());
        };
        let uses = self.uses[scrutinee.0 as usize];
        let (mut on_constructors, mut on_literals) = (Vec::new(), Vec::new());
        for (label, arm) in arms {
            match label {
                Label::Constructor(constructor) => on_constructors.push(self.arm(*constructor, ty, arm, site, rest)),
                Label::Literal(literal) => on_literals.push((literal, self.applied(arm, rest))),
            }
        }
        let arms_use_scrutinee = uses != self.uses[scrutinee.0 as usize];
        let default = default.map(|default| self.applied(default, pending));
        self.used(scrutinee);
        if !on_literals.is_empty() {
            let default = default.unwrap_or(Expr::Match { scrutinee, arms: Vec::new(), default: None });
            return self.select(scrutinee, on_literals, default);
        }
        // Only substitution can put the whole value into an arm. The match then takes a copy apart.
        if arms_use_scrutinee {
            let copy = self.fresh("_", self.variables[scrutinee.0 as usize].shape.clone());
            let matched =
                Expr::Match { scrutinee: self.used(copy), arms: on_constructors, default: default.map(Box::new) };
            return Expr::bind(copy, Expr::Var(scrutinee), matched);
        }
        match default {
            Some(Expr::Match { scrutinee: again, arms, default }) if again == scrutinee => {
                // A `~` argument that serves as the default may have arms of its own for what is already taken.
                let taken: FxHashSet<_> = on_constructors.iter().map(|arm| arm.constructor).collect();
                on_constructors.extend(arms.into_iter().filter(|arm| !taken.contains(&arm.constructor)));
                Expr::Match { scrutinee, arms: on_constructors, default }
            }
            default => Expr::Match { scrutinee, arms: on_constructors, default: default.map(Box::new) },
        }
    }

    fn arm(&mut self, constructor: CtorId, ty: &Thunk, code: &Code, site: Site, pending: Pending<'_>) -> Arm {
        let book = &self.definitions.book;
        let shapes =
            self.shapes.of_fields(constructor, ty).into_iter().zip(book.constructor(constructor).fields.iter());
        let fields: Vec<_> = shapes.map(|(shape, field)| Some(self.fresh(book.name(field.binder), shape?))).collect();
        let pending: Vec<_> = pending.iter().chain(fields.iter().rev()).copied().collect();
        Arm { constructor, body: self.applied(code, &pending), fields: fields.into_iter().flatten().collect(), site }
    }
}
