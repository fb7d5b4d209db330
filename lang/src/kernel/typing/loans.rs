//! Loans. One begins where an owned view is first wanted read-only, and lasts until the view is wanted owned again or the
//! statement ends. Only then is it known which statements are inside it.

use super::Typer;
use super::block::Barrier;
use crate::diagnostic::{Diagnostic, KernelProblem, Result};
use crate::kernel::tree::{Block, Loan, Statement, Value, Var};
use crate::source::Span;

pub(super) struct OpenLoan {
    span: Span,
    owner: Var,
    reader: Var,
    /// The first statement of its frame that is inside it.
    start: usize,
    /// Why it cannot end early.
    pub pin: Option<&'static str>,
}

impl<'s> Typer<'_, 's> {
    /// The outermost barrier between a variable and here, and the depth of its frame.
    pub(super) fn barrier_before(&self, var: Var) -> Option<(usize, Barrier)> {
        self.barriers.iter().copied().find(|&(depth, _)| depth > self.locals[var.0].depth)
    }

    /// The frame in which a variable is lent, and the place of that loan among the frame's.
    fn loan_of(&self, var: Var) -> Option<(usize, usize)> {
        let position =
            |depth: usize| Some((depth, self.frames[depth].loans.iter().position(|loan| loan.owner == var)?));
        (self.locals[var.0].depth..self.frames.len()).find_map(position)
    }

    /// Whether an owned view can only be read through a loan here.
    pub(super) fn needs_loan(&self, var: Var) -> bool {
        self.barrier_before(var).is_some() || self.loan_of(var).is_some()
    }

    fn captured(&self, var: Var, barrier: Barrier) -> Diagnostic {
        let name = self.name_of(var);
        let help = match (self.view(&self.type_of(var)), barrier) {
            (Some(_), Barrier::Lambda) => format!("make it read-only first: `{name} = freeze({name})`"),
            (Some(_), _) => {
                format!("an owned view is only lent to it: have the callee take `&V`, or pass `copy({name})`")
            }
            (None, _) => "take what is needed out of it first, into variables that are `Data`".to_owned(),
        };
        KernelProblem::Captured { construct: barrier.words(), name }.at(self.at).help(help)
    }

    /// The read-only form of an owned view.
    pub(super) fn reader(&mut self, owner: Var) -> Result<Value<'s>> {
        self.check_available(owner)?;
        let is_crossed =
            |&&(depth, barrier): &&(usize, Barrier)| barrier == Barrier::Lambda && depth > self.locals[owner.0].depth;
        if self.barriers.iter().any(|barrier| is_crossed(&barrier)) {
            return Err(self.captured(owner, Barrier::Lambda));
        }
        if let Some((depth, position)) = self.loan_of(owner) {
            return Ok(self.value_of(self.frames[depth].loans[position].reader));
        }
        let depth = self.barrier_before(owner).map_or(self.depth(), |(depth, _)| depth - 1);
        let ty = self.frozen_type(&self.type_of(owner));
        let reader = self.variable(self.locals[owner.0].name, ty, super::Role::Counter);
        self.locals[reader.0].depth = depth;
        let frame = &mut self.frames[depth];
        frame.loans.push(OpenLoan { span: self.at, owner, reader, start: frame.statements.len(), pin: None });
        Ok(self.value_of(reader))
    }

    /// Makes sure that a variable can be changed or moved here.
    pub(super) fn reclaim(&mut self, var: Var) -> Result<()> {
        if let Some((_, barrier)) = self.barrier_before(var) {
            return Err(self.captured(var, barrier));
        }
        let Some((depth, position)) = self.loan_of(var) else { return Ok(()) };
        let loan = &self.frames[depth].loans[position];
        match loan.pin {
            Some(why) => Err(KernelProblem::Lent(self.name_of(var)).at(self.at).related(loan.span, why)),
            None => self.end_loans(depth, position),
        }
    }

    /// Keeps the loans of the innermost frame open until its statement ends.
    pub(super) fn pin_loans(&mut self, why: &'static str) {
        self.frames.last_mut().into_iter().flat_map(|frame| &mut frame.loans).for_each(|loan| loan.pin = Some(why));
    }

    pub(super) fn end_unpinned_loans(&mut self) -> Result<()> {
        let depth = self.depth();
        self.end_loans(depth, self.frames[depth].loans.iter().take_while(|loan| loan.pin.is_some()).count())
    }

    /// Ends the loans of a frame, all but the first `kept`.
    pub(super) fn end_loans(&mut self, depth: usize, kept: usize) -> Result<()> {
        for OpenLoan { span, owner, reader, start, .. } in self.frames[depth].loans.split_off(kept).into_iter().rev() {
            let family = self.base_name(&self.type_of(owner)).unwrap_or_default().to_owned();
            let [lend, freeze, thaw] =
                ["lend", "freeze", "thaw"].map(|verb| self.base_def(&format!("{family}.{verb}")));
            let statements = &mut self.frames[depth].statements;
            let body = Block::new(statements.split_off(start));
            statements.push(Statement::Loan(Box::new(Loan {
                span,
                owner,
                reader,
                verbs: [lend?, freeze?, thaw?],
                body,
            })));
        }
        Ok(())
    }
}
