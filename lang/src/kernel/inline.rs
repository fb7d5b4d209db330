//! Puts a temporary's value back into the next statement, if that has its only use. Terms get far fewer binders.

use super::tree::{Block, Form, Kernel, Occurrence, Pattern, Statement, Value};
use crate::stack::deep;

/// An expression stays short enough to read.
const TALLEST: usize = 6;

pub(super) fn inline_temporaries(kernel: &mut Kernel<'_>) {
    let mut counts = vec![[0u32; 2]; kernel.variables.len()];
    let mut functions: Vec<_> = kernel.helpers.iter_mut().map(|helper| &mut helper.function).collect();
    functions.push(&mut kernel.main);
    for function in &functions {
        function.body.each_variable(&mut |variable, occurrence| {
            counts[variable.0][usize::from(occurrence == Occurrence::Used)] += 1
        });
    }
    let is_single =
        kernel.variables.iter().zip(counts).map(|(variable, counts)| variable.name.is_empty() && counts == [1, 1]);
    let inliner = Inliner { is_single: is_single.collect() };
    functions.into_iter().for_each(|function| inliner.block(&mut function.body));
}

struct Inliner {
    is_single: Vec<bool>,
}

impl Inliner {
    fn block(&self, block: &mut Block<'_>) {
        let mut done = Vec::new();
        for mut statement in std::mem::take(&mut block.statements) {
            deep(|| match &mut statement {
                Statement::Assign(_, value) | Statement::Run(_, value) => self.value(value, &mut done),
                Statement::Match { scrutinees, arms, .. } => {
                    scrutinees.iter_mut().rev().for_each(|scrutinee| self.value(scrutinee, &mut done));
                    arms.iter_mut().for_each(|(_, arm)| self.block(arm));
                }
                Statement::Loop(inner) => {
                    inner.starts.iter_mut().rev().for_each(|start| self.value(start, &mut done));
                    self.block(&mut inner.body);
                }
                Statement::Labelled(_, inner) => self.block(inner),
                Statement::Loan(loan) => self.block(&mut loan.body),
                Statement::Fork(_, blocks) => blocks.iter_mut().for_each(|inner| self.block(inner)),
                Statement::Exit(_) => {}
            });
            done.push(statement);
        }
        block.statements = done;
    }

    /// From right to left, so that the order of evaluation stays.
    fn value<'s>(&self, value: &mut Value<'s>, before: &mut Vec<Statement<'s>>) {
        match &mut value.form {
            Form::Var(variable) if self.is_single[variable.0] => {
                let is_own = |last: &mut Statement<'s>| matches!(last, Statement::Assign(Pattern::Var(own), value) if own == variable && is_below(value, TALLEST));
                if let Some(Statement::Assign(_, own)) = before.pop_if(is_own) {
                    *value = own;
                }
            }
            Form::Construct(_, args)
            | Form::Call { args, .. }
            | Form::Apply(_, args)
            | Form::Helper { args, remaining: 0, .. } => {
                deep(|| args.iter_mut().rev().for_each(|arg| self.value(arg, before)));
            }
            Form::Lambda(function) => self.block(&mut function.body),
            _ => {}
        }
    }
}

fn is_below(value: &Value<'_>, height: usize) -> bool {
    height > 0 && value.operands().iter().all(|operand| is_below(operand, height - 1))
}
