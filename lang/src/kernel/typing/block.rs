//! The blocks that are being built, and branches between them.

use super::Typer;
use super::loans::OpenLoan;
use crate::diagnostic::Result;
use crate::kernel::tree::{Block, Form, Occurrence, Pattern, Statement, Value, Var};
use crate::kernel::types::Ty;

#[derive(Default)]
pub(super) struct Frame<'s> {
    pub statements: Vec<Statement<'s>>,
    pub loans: Vec<OpenLoan>,
}

/// A construct that runs many times and in any order, and so may only read the variables outside it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Barrier {
    Generator,
    Parallel,
    /// Unlike the others, it borrows no view.
    Lambda,
}

impl Barrier {
    pub fn words(self) -> &'static str {
        match self {
            Barrier::Generator => "a generator",
            Barrier::Parallel => "a `parallel for`",
            Barrier::Lambda => "a lambda for a `~` parameter",
        }
    }
}

impl<'s> Typer<'_, 's> {
    pub(super) fn depth(&self) -> usize {
        self.frames.len() - 1
    }

    pub(super) fn push(&mut self, statement: Statement<'s>) {
        self.frames.last_mut().expect("a block is open").statements.push(statement);
    }

    /// The block of the statements that `inner` pushes.
    pub(super) fn framed<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Block<'s>, T)> {
        self.frames.push(Frame::default());
        let result = inner(self)?;
        self.end_loans(self.depth(), 0)?;
        Ok((Block::new(self.frames.pop().unwrap_or_default().statements), result))
    }

    /// Whether a variable that a closed block mentions is from outside it, and is not one that every helper has.
    pub(super) fn is_outer(&self, var: Var) -> bool {
        self.locals[var.0].depth <= self.depth() && !self.is_static(var)
    }

    /// The variables from outside a block that it mentions, statics aside. The block has just been closed.
    pub(super) fn outer_variables(&self, block: &Block<'s>, is_wanted: impl Fn(Occurrence) -> bool) -> Vec<Var> {
        let mut found = Vec::new();
        block.each_variable(&mut |var, occurrence| {
            found.extend((is_wanted(occurrence) && self.is_outer(var)).then_some(var));
        });
        found.sort();
        found.dedup();
        found
    }

    /// Builds blocks of which one runs. Afterwards a variable is moved if any that goes on has moved it.
    pub(super) fn branches<T>(
        &mut self,
        count: usize,
        mut branch: impl FnMut(&mut Self, usize) -> Result<T>,
    ) -> Result<Vec<(Block<'s>, T)>> {
        let (mark, mut blocks, mut endings) = (self.scope.moves.len(), Vec::new(), Vec::new());
        for position in 0..count {
            let (block, result) = self.framed(|this| branch(this, position))?;
            let ending = self.undo_moves(mark);
            endings.extend((!block.flow.diverges).then_some(ending));
            blocks.push((block, result));
        }
        let mut changed: Vec<_> = endings.iter().flat_map(|ending| ending.keys().copied()).collect();
        changed.sort();
        changed.dedup();
        for var in changed {
            let before = self.locals[var.0].moved_at;
            self.set_moved(var, endings.iter().find_map(|ending| *ending.get(&var).unwrap_or(&before)));
        }
        Ok(blocks)
    }

    pub(super) fn push_if(&mut self, condition: Value<'s>, blocks: impl IntoIterator<Item = Block<'s>>) {
        let pattern = |value| vec![Pattern::Construct(self.book().known.bool(value), Vec::new())];
        let arms = [true, false].map(pattern).into_iter().zip(blocks).collect();
        self.push(Statement::Match { span: self.at, scrutinees: vec![condition], arms });
    }

    /// The value that `branch` gives for the condition's truth. It is called first for `first`.
    pub(super) fn choose(
        &mut self,
        condition: Value<'s>,
        first: bool,
        mut branch: impl FnMut(&mut Self, bool, &Ty) -> Result<Value<'s>>,
    ) -> Result<Value<'s>> {
        let ty = self.unknowns.fresh(self.at);
        let result = self.temporary(ty.clone());
        let mut blocks = self.branches(2, |this, position| {
            let value = branch(this, first == (position == 0), &ty)?;
            this.require(&value.ty, &ty, value.span)?;
            this.set(result, value);
            Ok(())
        })?;
        blocks.rotate_left(usize::from(!first));
        self.push_if(condition, blocks.into_iter().map(|(block, ())| block));
        Ok(self.value_of(result))
    }

    /// Runs a call that gives nothing.
    pub(super) fn force(&mut self, call: Value<'s>) {
        let Form::Construct(unit, _) = self.unit().form else { unreachable!("`Unit` has a constructor") };
        self.push(Statement::Assign(Pattern::Construct(unit, Vec::new()), call));
    }

    /// Stops the run unless the condition holds.
    pub(super) fn stop_unless(
        &mut self,
        condition: Value<'s>,
        message: impl FnOnce(&mut Self) -> Result<Value<'s>>,
    ) -> Result<()> {
        let (stop, ()) = self.framed(|this| {
            let message = message(this)?;
            this.base("Run.stop", [message]).map(|call| this.force(call))
        })?;
        self.push_if(condition, [Block::default(), stop]);
        Ok(())
    }
}
