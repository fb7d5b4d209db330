//! How a def's code uses its variables, found in one walk.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Expr, Var};
use crate::stack::deep;

#[derive(Default)]
pub(crate) struct Uses<'a> {
    /// The body of each lambda, by its parameter.
    pub lambdas: FxHashMap<Var, &'a Expr>,
    /// The free variables of each lambda and of each branch of a parallel let, by the variable that it binds.
    pub free: FxHashMap<Var, Vec<Var>>,
    /// The variables that one run may use more than once.
    pub repeated: FxHashSet<Var>,
}

type Free = BTreeSet<Var>;

impl<'a> Uses<'a> {
    pub fn of(expr: &'a Expr) -> Self {
        let mut uses = Uses::default();
        uses.walk(expr);
        uses
    }

    fn walk(&mut self, expr: &'a Expr) -> Free {
        deep(|| match expr {
            Expr::Var(variable) => Free::from([*variable]),
            Expr::Erased | Expr::Number(..) | Expr::String(_) => Free::new(),
            Expr::Call(call) => self.all(&call.args),
            Expr::Construct(_, fields, _) if fields.is_empty() => Free::new(),
            Expr::Construct(..) => {
                let (links, last) = expr.spine();
                self.all(links.iter().flat_map(|link| link.others).chain([last]))
            }
            Expr::Apply(function, argument) => self.all([&**function, argument]),
            Expr::Lambda(param, body) => {
                let free = self.under(&[*param], body);
                self.lambdas.insert(*param, body);
                self.free.insert(*param, free.iter().copied().collect());
                free
            }
            Expr::Let(bindings, body, _) => {
                let bound: Vec<_> = bindings.iter().map(|(variable, _)| *variable).collect();
                let mut all = self.under(&bound, body);
                for (variable, value) in bindings {
                    let free = self.walk(value);
                    if bindings.len() > 1 {
                        self.free.insert(*variable, free.iter().copied().collect());
                    }
                    all = self.both(all, free);
                }
                all
            }
            Expr::Match { scrutinee, arms, default } => {
                let in_arms = arms.iter().map(|arm| self.under(&arm.fields, &arm.body)).fold(Free::new(), either);
                let opened = self.both(in_arms, Free::from([*scrutinee]));
                default.iter().map(|body| self.walk(body)).fold(opened, either)
            }
            Expr::Select { scrutinee, cases, default, .. } => {
                let bodies = cases.iter().map(|(_, body)| body).chain([&**default]);
                bodies.map(|body| self.walk(body)).fold(Free::from([*scrutinee]), either)
            }
        })
    }

    fn under(&mut self, bound: &[Var], body: &'a Expr) -> Free {
        let mut free = self.walk(body);
        for variable in bound {
            free.remove(variable);
        }
        free
    }

    fn all(&mut self, parts: impl IntoIterator<Item = &'a Expr>) -> Free {
        parts.into_iter().fold(Free::new(), |all, part| {
            let free = self.walk(part);
            self.both(all, free)
        })
    }

    fn both(&mut self, first: Free, second: Free) -> Free {
        self.repeated.extend(first.intersection(&second));
        either(first, second)
    }
}

fn either(first: Free, second: Free) -> Free {
    let (mut larger, smaller) = if first.len() < second.len() { (second, first) } else { (first, second) };
    larger.extend(smaller);
    larger
}
