//! Generators, what is made of them, and lambdas.

use super::Writer;
use super::extents::Extent;
use super::scalars::Typing;
use super::scope::Access;
use super::syntax::{Domain, Expr, Function, Generator};
use super::types::{Type, U32};
use crate::generate::number::Number;

fn generator(element: Expr, element_rank: usize, domain: Domain, filter: Option<Expr>) -> Expr {
    Expr::Generator(Box::new(Generator { element, element_rank, domain, filter }))
}

impl Writer {
    /// Opens the scope of a generator.
    fn generating<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.spend_room();
        self.scoped(|this| {
            this.scope.hide_owning_records();
            this.scope.depth += 1;
            write(this)
        })
    }

    /// An element that is likely to differ from one iteration to the next.
    fn element(&mut self, ty: &Type, domain: &Domain, depth: usize) -> Expr {
        let element = self.scalar(ty, Typing::Own, depth);
        let (Type::Number(number), Domain::Ranges(ranges)) = (ty, domain) else { return element };
        ranges.iter().fold(element, |element, range| {
            if !self.choose.chance(60) {
                return element;
            }
            let index = Function::Conversion(*number).of([range.index.read()]);
            let term = index.binary("*", Some(*number), self.literal(*number, Typing::Wanted));
            element.binary(self.choose.pick(&["+", "-"]), Some(*number), term)
        })
    }

    pub(super) fn tabulation(&mut self, cell: &Type, shape: &[Extent], depth: usize) -> Expr {
        self.generating(|this| {
            let inner_rank = if depth > 0 && this.choose.chance(15) { this.choose.below(shape.len()) } else { 0 };
            let (outer, inner) = shape.split_at(shape.len() - inner_rank);
            let domain = this.domain_of_shape(outer);
            let element = match inner {
                [] => this.element(cell, &domain, depth),
                _ => this.view(cell, inner, depth - 1),
            };
            Function::Collect.of([generator(element, inner_rank, domain, None)])
        })
    }

    /// A slice of the kept values, and the most that there may be.
    pub(super) fn filtered(&mut self, cell: &Type, depth: usize) -> (Expr, usize) {
        self.generating(|this| {
            let shape = this.shape(1);
            let domain = this.domain_of_shape(&shape);
            let (element, filter) = (this.element(cell, &domain, depth), this.condition(1));
            (Function::Collect.of([generator(element, 0, domain, Some(filter))]), shape[0].most)
        })
    }

    pub(super) fn scan(&mut self, cell: &Type, length: &Extent, depth: usize) -> Expr {
        let shape = [length.clone()];
        let source = match self.choose.chance(40) {
            true => self.view(cell, &shape, depth),
            false => self.generating(|this| {
                let domain = this.domain_of_shape(&shape);
                generator(this.element(cell, &domain, depth), 0, domain, None)
            }),
        };
        Function::Reduction("scan", None).of([self.combiner(cell), source])
    }

    pub(super) fn reduction(&mut self, ty: &Type, depth: usize) -> Option<Expr> {
        let names: &[&str] = match ty {
            Type::Bool => &["any", "all", "any", "all", "reduce"],
            Type::Number(Number::U8 | Number::U16 | Number::I16) => &["min", "max", "reduce"],
            &U32 => &["sum", "sum", "min", "max", "reduce", "argmin", "argmax"],
            Type::Number(_) => &["sum", "sum", "sum", "min", "max", "reduce"],
            Type::Record(_) => &["reduce"],
            _ => return None,
        };
        let name = self.choose.pick(names);
        let cell = if name.starts_with("arg") { Type::Number(self.number()) } else { ty.clone() };
        let held = self.local(|local| local.is_readable() && !local.shape().is_empty() && *local.ty.cell() == cell);
        let source = match held.filter(|_| self.choose.chance(50)) {
            Some(local) => self.any_part(&local).0,
            None => self.generating(|this| {
                let domain = this.domain();
                let is_single = !matches!(&domain, Domain::Ranges(ranges) if ranges.len() > 1);
                let filter = (is_single && this.choose.chance(25)).then(|| this.condition(1));
                generator(this.element(&cell, &domain, depth + 1), 0, domain, filter)
            }),
        };
        let operator = (name == "reduce").then(|| self.combiner(&cell));
        Some(Function::Reduction(name, cell.number()).of(Vec::from_iter(operator.into_iter().chain([source]))))
    }

    /// An operator that is seldom associative, so that the bracketing shows.
    fn combiner(&mut self, ty: &Type) -> Expr {
        if self.choose.chance(15) {
            return Expr::Named(self.kernel(vec![(ty.clone(), Vec::new()); 2], Some(ty)));
        }
        let lambda = self.lambda(&[ty.clone(), ty.clone()], ty, Typing::Wanted);
        match (lambda, ty.number()) {
            (Expr::Lambda(names, body), Some(number)) if self.choose.chance(80) => {
                let left = names[0].read().binary(self.choose.pick(&["*", "+"]), Some(number), *body);
                let body = left.binary(self.choose.pick(&["+", "-"]), Some(number), names[1].read());
                Expr::Lambda(names, Box::new(body))
            }
            (lambda, _) => lambda,
        }
    }

    /// It may mention any variable that is `Data`.
    pub(super) fn lambda(&mut self, parameters: &[Type], result: &Type, typing: Typing) -> Expr {
        self.generating(|this| {
            for owned in this.scope.those(|local| !local.ty.is_data()) {
                this.scope.restrict(owned.name, Access::Hidden);
            }
            let names = parameters.iter().map(|ty| this.binder('a', ty, &[], true)).collect();
            Expr::Lambda(names, Box::new(this.scalar(result, typing, 1)))
        })
    }
}
