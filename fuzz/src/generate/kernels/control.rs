//! Branches, serial loops and the ways out of them.

use super::Writer;
use super::extents::Extent;
use super::scalars::Typing;
use super::scope::{Access, Returned};
use super::syntax::{Block, Expr, Function, Name, Pattern, Statement, boolean, count, tuple};
use super::types::{Type, U32};
use crate::generate::number::Number;
use crate::generate::value::Value;

/// A variable that every branch which goes on declares.
struct Common {
    name: Name,
    cell: Type,
    /// Empty unless it is a view.
    shape: Vec<Extent>,
}

impl Writer {
    pub(super) fn return_statement(&mut self) -> Option<Statement> {
        let is_free = |returned: &Returned| match returned {
            Returned::View(name) => !self.scope.those(|local| local.name == *name && local.is_writable()).is_empty(),
            _ => true,
        };
        if self.scope.returned.is_empty() || !self.scope.returned.iter().all(is_free) {
            return None;
        }
        let returned = self.scope.returned.clone();
        let value = |returned: Returned| match returned {
            Returned::Hash(name) | Returned::View(name) => name.read(),
            Returned::Any(ty) => self.scalar(&ty, Typing::Wanted, 2),
        };
        Some(Statement::Return(tuple(returned.into_iter().map(value).collect())))
    }

    fn exit(&mut self) -> Option<Statement> {
        match self.choose.weighted(&[
            2,
            3 * usize::from(self.scope.may_break),
            3 * usize::from(self.scope.may_continue),
        ]) {
            0 => self.return_statement(),
            1 => Some(Statement::Break),
            _ => Some(Statement::Continue),
        }
    }

    pub(super) fn jump(&mut self) -> Option<Block> {
        let exit = self.exit()?;
        Some(vec![Statement::If(vec![(self.condition(1), vec![exit])], None)])
    }

    fn common(&mut self) -> Option<Common> {
        self.choose.chance(40).then(|| match self.choose.chance(20) {
            true => Common { name: self.name('t'), cell: self.cell(), shape: self.shape(1) },
            false => Common { name: self.name('x'), cell: self.scalar_type(), shape: Vec::new() },
        })
    }

    fn declare_common(&mut self, common: Option<Common>) {
        if let Some(Common { name, cell, shape }) = common {
            let ty = if shape.is_empty() { cell } else { cell.view(shape.len(), true) };
            self.scope.declare(name, &ty, Access::Write, &shape);
        }
    }

    fn branch(&mut self, common: &Option<Common>, may_exit: bool) -> Block {
        self.block(|this| {
            let mut block = if common.is_none() || this.choose.chance(40) { this.statement() } else { Vec::new() };
            let exit = if may_exit && this.choose.chance(20) { this.exit() } else { None };
            block.extend(exit.or_else(|| {
                let Common { name, cell, shape } = common.as_ref()?;
                let value =
                    if shape.is_empty() { this.scalar(cell, Typing::Own, 1) } else { this.owned(cell, shape, 0) };
                Some(name.read().assign(value))
            }));
            block
        })
    }

    pub(super) fn if_statement(&mut self) -> Option<Block> {
        let (common, tests) = (self.common(), 1 + self.choose.weighted(&[6, 3, 1]));
        let branches = (0..tests).map(|_| (self.condition(2), self.branch(&common, true))).collect();
        let otherwise = (common.is_some() || self.choose.chance(50)).then(|| self.branch(&common, false));
        self.declare_common(common);
        Some(vec![Statement::If(branches, otherwise)])
    }

    pub(super) fn match_statement(&mut self) -> Option<Block> {
        let (common, cell) = (self.common(), self.cell());
        let (ty, arms) = match self.choose.weighted(&[3, 1, 2, 2, 4 * cell.fields().len().min(1)]) {
            0 => (U32, 2 + self.choose.below(2)),
            1 => (Type::Bool, 2),
            2 => (Type::Number(Number::Nat), 2),
            3 => (cell.list(), 2),
            _ => (cell, 1),
        };
        let value = match ty.number() {
            Some(number) => match self.scalar(&U32, Typing::Own, 1).with("%", count(3)) {
                word if ty == U32 => word,
                word => Function::Conversion(number).of([word]),
            },
            None => self.scalar(&ty, Typing::Own, 1),
        };
        let arm = |arm| self.scoped(|this| (this.pattern(&ty, arm, arm + 1 == arms), this.branch(&common, arm > 0)));
        let statement = Statement::Match(value, (0..arms).map(arm).collect());
        self.declare_common(common);
        Some(vec![statement])
    }

    fn pattern(&mut self, ty: &Type, arm: usize, is_last: bool) -> Pattern {
        let constant = |text: &str, value| Pattern::Literal(Expr::Literal(text.to_owned(), value));
        let mut binder = |ty: &Type| self.binder('p', ty, &[], true);
        match ty {
            Type::Record(fields) => Pattern::Record(ty.clone(), fields.iter().map(binder).collect()),
            Type::List(element) if is_last => Pattern::Cons(binder(element), binder(ty)),
            Type::List(_) => constant("Nil{}", Value::list([])),
            Type::Bool => constant(if is_last { "False{}" } else { "True{}" }, Value::boolean(!is_last)),
            Type::Number(Number::Nat) if is_last => Pattern::Successor(binder(ty)),
            Type::Number(Number::Nat) => constant("0n", Value::count(0)),
            _ if is_last => Pattern::Any,
            _ => Pattern::Literal(count(arm)),
        }
    }

    fn loop_body(&mut self) -> Block {
        self.block(|this| {
            (this.scope.may_break, this.scope.may_continue) = (true, true);
            this.statements()
        })
    }

    pub(super) fn for_loop(&mut self) -> Option<Block> {
        Some(vec![self.scoped(|this| Statement::For {
            domain: this.domain(),
            body: this.loop_body(),
            is_parallel: false,
        })])
    }

    /// It has a counter, so that it ends.
    pub(super) fn while_loop(&mut self) -> Option<Block> {
        let (counter, turns) = (self.name('k'), self.extent(20).value);
        let statement = self.scoped(|this| {
            this.scope.declare(counter, &U32, Access::Read, &[]);
            let goes_on = counter.read().with("<", turns.clone());
            let (condition, mut body) = match this.choose.below(3) {
                0 => (goes_on, Vec::new()),
                1 => (goes_on.binary("&&", None, this.condition(1)), Vec::new()),
                _ => (
                    boolean(true),
                    vec![Statement::If(vec![(counter.read().with(">=", turns), vec![Statement::Break])], None)],
                ),
            };
            body.push(Statement::Update(counter.read(), "+", Number::U32, count(1)));
            body.extend(this.loop_body());
            Statement::While(condition, body)
        });
        self.scope.declare(counter, &U32, Access::Write, &[]);
        Some(vec![counter.read().assign(count(0)), statement])
    }
}
