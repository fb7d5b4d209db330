//! How a `parallel for` may change each outer variable, judged by the mentions in its body.

use super::Typer;
use super::fork::Combine;
use super::mentions::{Access, Mention};
use crate::diagnostic::{Diagnostic, KernelProblem, Result};
use crate::kernel::tree::Var;
use crate::number::Number;
use crate::syntax::ast::Name;
use crate::syntax::kernel::ast::{Binary, Clause, Form as Syntax};

pub(super) struct Changed<'m, 's> {
    pub var: Var,
    pub kind: Kind,
    pub mentions: Vec<&'m Mention<'s>>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Kind {
    /// The axis on which each index of the loop stands.
    OwnedByIndex(Vec<usize>),
    Accumulated(Combine),
    Scattered,
    OwnedByBand,
}

impl<'s> Typer<'_, 's> {
    /// Gives the variables that the body changes, and those that it only reads.
    pub(super) fn classify<'m>(
        &mut self,
        clauses: &[Clause<'s>],
        mentions: &'m [Mention<'s>],
    ) -> Result<(Vec<Changed<'m, 's>>, Vec<Var>)> {
        let indices: Vec<_> = clauses.iter().filter_map(|clause| clause.target.name()).map(|name| name.text).collect();
        let is_outer = |mention: &&Mention<'s>| !indices.contains(&mention.name.text) && !self.only_measures(mention);
        let mut by_variable: Vec<(Var, &Mention<'s>)> = Vec::new();
        for mention in mentions.iter().filter(is_outer) {
            let mut pending = Vec::from_iter(self.lookup(mention.name).map(|(var, _)| var));
            // A mention of a whole record is one of each field.
            while let Some(var) = pending.pop() {
                match &self.locals[var.0].fields {
                    Some((_, fields)) => pending.extend(fields.iter().map(|&field| self.stand_in(field))),
                    None => by_variable.push((var, mention)),
                }
            }
        }
        by_variable.sort_by_key(|&(var, mention)| (var, mention.span.start));
        let (mut changed, mut read) = (Vec::new(), Vec::new());
        for group in by_variable.chunk_by(|a, b| a.0 == b.0) {
            let (var, mentions) = (group[0].0, group.iter().map(|&(_, mention)| mention).collect::<Vec<_>>());
            match mentions.iter().find(|mention| mention.is_write()) {
                Some(write) => {
                    self.at(write.span, |this| this.check_writable(var, !write.indices.is_empty()))?;
                    changed.push(Changed { var, kind: self.kind_of(var, clauses, &indices, &mentions)?, mentions });
                }
                None => read.push(var),
            }
        }
        Ok((changed, read))
    }

    fn stand_in(&self, var: Var) -> Var {
        self.locals[var.0].stand_in.map_or(var, |stand_in| self.stand_in(stand_in))
    }

    fn only_measures(&self, mention: &Mention<'s>) -> bool {
        let is_view = || self.lookup(mention.name).is_some_and(|(var, _)| self.view(&self.type_of(var)).is_some());
        matches!(mention.access, Access::Argument(name) if matches!(name.text, "len" | "shape") && self.is_free(name) && is_view())
    }

    /// Whether `t = name(t, e)` calls Base's own function.
    fn is_extreme(&self, name: Name<'s>) -> bool {
        self.is_free(name)
            || self.host.declared(name).is_ok_and(|def| def.is_some_and(|def| self.book().def(def).in_base))
    }

    fn operation(&self, mention: &Mention<'s>) -> Option<Combine> {
        match mention.access {
            Access::Update(Binary::Add) => Some(Combine::Add),
            Access::Update(Binary::BitAnd) => Some(Combine::And),
            Access::Update(Binary::BitOr) => Some(Combine::Or),
            Access::Update(Binary::BitXor) => Some(Combine::Xor),
            Access::Fold(name) if self.is_extreme(name) => {
                Some(if name.text.ends_with("min") { Combine::Min } else { Combine::Max })
            }
            _ => None,
        }
    }

    fn kind_of(&self, var: Var, clauses: &[Clause<'s>], indices: &[&str], mentions: &[&Mention<'s>]) -> Result<Kind> {
        let (ty, view) = (self.type_of(var), self.view(&self.type_of(var)));
        let is_tensor = view.as_ref().is_some_and(|view| !view.is_array && !view.is_frozen);
        let cell = view.as_ref().map_or(ty, |view| view.cell.clone());
        let all = |test: &dyn Fn(&Mention<'s>) -> bool| mentions.iter().all(|mention| test(mention));
        let is_indexed = all(&|mention| mention.indices.is_empty() == view.is_none());
        if is_tensor
            && indices.len() == clauses.len()
            && let Some(axes) = owned_axes(indices, mentions)
        {
            return Ok(Kind::OwnedByIndex(axes));
        }
        let combine = self
            .operation(mentions[0])
            .filter(|&first| is_indexed && all(&|mention| self.operation(mention) == Some(first)));
        let is_integer = cell.number().is_some_and(|number| !number.is_float() && number != Number::Char);
        if let Some(combine) = combine.filter(|combine| {
            is_integer || (cell == self.bool_type() && self.method(&cell, combine.verb(), true).is_some())
        }) {
            return Ok(Kind::Accumulated(combine));
        }
        let has_field = |mention: &Mention<'s>| !self.text(mention.span).ends_with(']');
        if view.is_some()
            && is_indexed
            && all(&|mention| matches!(mention.access, Access::Write) && !has_field(mention))
        {
            return Ok(Kind::Scattered);
        }
        if is_tensor
            && is_indexed
            && matches!(clauses, [Clause { source, .. }] if matches!(source.form, Syntax::Range { step: Some(_), .. }))
        {
            return Ok(Kind::OwnedByBand);
        }
        if combine.is_some() && cell.number().is_some_and(Number::is_float) {
            let name = self.name_of(var);
            let help = match (combine, view) {
                (Some(Combine::Add), None) => format!("write `{name} = sum(.. for i in ..)`, which adds in one fixed order"),
                (_, None) => format!("write `{name} = min(.. for i in ..)`, or `max`"),
                (_, Some(_)) => "let each iteration own the cells that it adds to, or compute each cell with `sum`, which adds in one fixed order".to_owned(),
            };
            return Err(KernelProblem::FloatAccumulator(name).at(mentions[0].span).help(help));
        }
        Err(self.race(var, indices, mentions))
    }

    /// Blames the first mention that rules out the kind which the first write suggests.
    fn race(&self, var: Var, indices: &[&str], mentions: &[&Mention<'s>]) -> Diagnostic {
        let (name, view) = (self.name_of(var), self.view(&self.type_of(var)));
        let write = *mentions.iter().find(|mention| mention.is_write()).expect("the variable is changed");
        let is_owned = view.as_ref().is_some_and(|view| !view.is_array) && owned_axes(indices, &[write]).is_some();
        let agrees = |mention: &Mention<'s>| match self.operation(write) {
            _ if is_owned => owned_axes(indices, &[write, mention]).is_some(),
            Some(combine) => self.operation(mention) == Some(combine),
            None => matches!((write.access, mention.access), (Access::Write, Access::Write)),
        };
        let other = mentions.iter().copied().find(|mention| mention.span != write.span && !agrees(mention));
        let index = indices.join(", ");
        let help = match (&view, write.access) {
            (Some(view), _) if view.is_array => {
                "an array wraps, so an iteration cannot own its cells: use a slice, from `Slice.from_array`".to_owned()
            }
            (Some(_), _) if is_owned => format!(
                "an iteration owns only `{}`; to read other cells, write `old = copy({name})` before the loop, and read `old`",
                self.quoted(write.span)
            ),
            (_, Access::Update(Binary::Sub)) => {
                "`-=` does not accumulate: add to a variable of its own with `+=`, and subtract that after the loop"
                    .to_owned()
            }
            (Some(_), _) => format!(
                "an iteration owns `{name}[{index}]`; other cells may be accumulated with one of `+= &= |= ^= min max`, or assigned, but then not read"
            ),
            (None, _) if self.operation(write).is_some() && other.is_some() => format!(
                "an accumulator has one operator, and is read only after the loop; for running values of `{name}`, use `scan`"
            ),
            (None, _) => format!(
                "an outer integer can be accumulated, as in `{name} += e` or `{name} = max({name}, e)`; for a variable of the iteration's own, use another name"
            ),
        };
        let changes = if self.operation(write).is_some() && !is_owned {
            "one iteration accumulates into it here"
        } else {
            "one iteration writes here"
        };
        let error = KernelProblem::Race(name).at(other.unwrap_or(write).span).help(help);
        match other {
            Some(other) => error
                .label(if other.is_write() {
                    "and another may write the same place here"
                } else {
                    "and another may read that here"
                })
                .related(write.span, changes),
            None => error.label("several iterations may change the same place here"),
        }
    }
}

/// The axis on which each index stands alone in all these mentions.
fn owned_axes(indices: &[&str], mentions: &[&Mention<'_>]) -> Option<Vec<usize>> {
    let axis = |index: &&str| {
        (0..mentions[0].indices.len())
            .find(|&axis| mentions.iter().all(|mention| mention.indices.get(axis) == Some(&Some(*index))))
    };
    indices.iter().map(axis).collect()
}
