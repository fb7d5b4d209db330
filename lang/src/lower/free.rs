//! The variables that an expression takes from around it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::stack::deep;
use crate::typed::{Expr, Var};

/// Remembers those of each lambda in one def, by its parameter. A `do` block nests a lambda for each of its lines.
#[derive(Default)]
pub(super) struct FreeVariables(FxHashMap<Var, BTreeSet<Var>>);

impl FreeVariables {
    /// Each variable is bound in one place, so no scope need be followed.
    pub fn of(&mut self, expr: &Expr) -> BTreeSet<Var> {
        let (mut used, mut bound) = (BTreeSet::new(), BTreeSet::new());
        let mut parts = vec![expr];
        while let Some(part) = parts.pop() {
            match part {
                Expr::Lambda(param, body) => {
                    if !self.0.contains_key(param) {
                        let free = deep(|| self.of(body));
                        self.0.insert(*param, free);
                    }
                    used.extend(self.0[param].iter().filter(|&variable| variable != param));
                    continue;
                }
                Expr::Var(variable) | Expr::Select { scrutinee: variable, .. } => _ = used.insert(*variable),
                Expr::Match { scrutinee, arms, .. } => {
                    used.insert(*scrutinee);
                    bound.extend(arms.iter().flat_map(|arm| &arm.fields));
                }
                Expr::Let(bindings, ..) => bound.extend(bindings.iter().map(|(variable, _)| variable)),
                _ => {}
            }
            part.each_part(&mut |inner, _| parts.push(inner));
        }
        &used - &bound
    }
}
