//! Rows of patterns to a tree of case functions, always splitting the leftmost column. The first row that fits wins.
//!
//! A variable that the tree has not bound yet is split in place, which is all that Bend 2.0.32 allows. Any other
//! becomes the scrutinee of a [`Form::Match`], inside which it is open again.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::pattern::Pattern;
use super::scope::{LocalId, State};
use super::{Position, Resolver};
use crate::diagnostic::{Problem, Result};
use crate::limits::Limit;
use crate::number::Number;
use crate::source::Span;
use crate::stack::deep;
use crate::syntax::ast::{Body, Name};
use crate::term::{Binder, Form, Label, Literal, Quantity, Term};
use crate::typed::CtorId;

/// How many copied expressions count as a branch.
const EXPRESSIONS_PER_BRANCH: u64 = 8;
/// Smaller `Nat` literals are matched one `Succ` at a time, since proofs and descent rely on that.
const LARGE_NAT: u64 = 64;

pub(super) struct Matrix<'s> {
    pub keyword: Span,
    pub position: Position<'s>,
    pub columns: VecDeque<Column>,
    pub rows: Vec<Row<'s>>,
}

#[derive(Clone, Copy)]
pub(super) struct Column {
    pub local: LocalId,
    pub span: Span,
}

#[derive(Clone)]
pub(super) struct Row<'s> {
    patterns: VecDeque<Pattern<'s>>,
    /// The names that the columns already consumed have given.
    names: Vec<(&'s str, LocalId)>,
    body: Body<'s>,
}

impl<'s> Row<'s> {
    pub fn new(patterns: Vec<Pattern<'s>>, body: Body<'s>) -> Self {
        Self { patterns: patterns.into(), names: Vec::new(), body }
    }

    fn label(&self) -> Option<Label> {
        match &self.patterns[0] {
            Pattern::Constructor(constructor, _) => Some(Label::Constructor(*constructor)),
            Pattern::Literal(literal, _) => Some(Label::Literal(literal.clone())),
            Pattern::Anything | Pattern::Binder(_) => None,
        }
    }

    fn mark(&self) -> Option<Span> {
        match self.patterns[0] {
            Pattern::Binder(binder) if binder.quantity == Quantity::Many => Some(binder.name.span),
            _ => None,
        }
    }

    /// Puts the patterns for `arity` fields in place of the first, which matched `local`.
    fn advance(&mut self, local: LocalId, arity: usize) {
        let fields = match &self.patterns.pop_front() {
            Some(Pattern::Constructor(_, fields)) => fields.to_vec(),
            Some(Pattern::Binder(binder)) => {
                self.names.push((binder.name.text, local));
                vec![Pattern::Anything; arity]
            }
            _ => vec![Pattern::Anything; arity],
        };
        fields.into_iter().rev().for_each(|field| self.patterns.push_front(field));
    }
}

impl<'s> Matrix<'s> {
    /// What is left to match once the first column is known to have `label`, with these `fields`.
    fn given(mut self, label: Option<&Label>, fields: Range<LocalId>) -> Matrix<'s> {
        let Column { local, span } = self.columns.pop_front().expect("there is a first column");
        self.rows.retain(|row| row.label().is_none_or(|own| Some(&own) == label));
        self.rows.iter_mut().for_each(|row| row.advance(local, fields.len()));
        fields.rev().for_each(|local| self.columns.push_front(Column { local, span }));
        self
    }
}

/// Rows with their positions, by what their first patterns test for.
struct Sorted<'s> {
    /// In the order in which the labels first appear.
    labelled: Vec<(Label, Vec<(usize, Row<'s>)>)>,
    others: Vec<(usize, Row<'s>)>,
}

impl<'s> Sorted<'s> {
    fn new(rows: Vec<Row<'s>>) -> Self {
        let (mut labelled, mut others, mut groups) = (Vec::new(), Vec::new(), FxHashMap::default());
        for (position, row) in rows.into_iter().enumerate() {
            let Some(label) = row.label() else {
                others.push((position, row));
                continue;
            };
            let group = *groups.entry(label.clone()).or_insert_with(|| {
                labelled.push((label, Vec::new()));
                labelled.len() - 1
            });
            labelled[group].1.push((position, row));
        }
        Sorted { labelled, others }
    }
}

impl<'s> Resolver<'_, 's> {
    pub(super) fn split(&mut self, matrix: Matrix<'s>, open: &[LocalId]) -> Result<Term> {
        self.tally.branches += 1;
        // No more expressions than the file has bytes can have been written there, so the rest are copies.
        let copies = self.tally.expressions.saturating_sub(self.file.text.len() as u64);
        if !self.file.in_base
            && self.tally.branches + copies / EXPRESSIONS_PER_BRANCH > self.book.limits.most(Limit::Cases)
        {
            return Err(self.book.limits.exceeded(Limit::Cases).at(matrix.keyword));
        }
        let Some(&Column { local, span }) = matrix.columns.front() else { return self.leaf(&matrix, open) };
        if !matrix.rows.is_empty() && matrix.rows.iter().all(|row| row.label().is_none()) {
            return deep(|| self.rename(matrix, open));
        }
        deep(|| match self.scope.locals[local].state.clone() {
            State::Open => {
                let position = open.iter().position(|&other| other == local).expect("an open local is listed");
                self.close(&open[..position], |this| this.cases(matrix, &open[position..]))
            }
            State::Bound(_) => self.close(open, |this| {
                let (scrutinee, keyword) = (this.scope.term(local, span), matrix.keyword);
                let folds = matrix.position.is_tail && this.scope.locals[local].is_structural;
                let cases = this.assuming(local, State::Open, |this| this.cases(matrix, &[local]))?;
                Ok(Term::new(keyword, Form::Match { scrutinee, cases, folds }))
            }),
            State::Split(constructor, fields) => self.already_split(matrix, constructor, fields, open),
            State::Equal(literal) => self.scoped(|this| {
                let (constructor, parts) = literal.open(&this.book.known);
                let first = this.scope.locals.len();
                parts.into_iter().for_each(|part| _ = this.scope.add(span, State::Equal(part)));
                this.already_split(matrix, constructor, first..this.scope.locals.len(), open)
            }),
        })
    }

    fn leaf(&mut self, matrix: &Matrix<'s>, open: &[LocalId]) -> Result<Term> {
        let row = &matrix.rows[0];
        self.scoped(|this| {
            row.names.iter().for_each(|&(name, local)| this.scope.name(name, local));
            this.body(row.body, open, Position { namespace: None, ..matrix.position })
        })
    }

    /// A column of binders only gives its variable more names, and perhaps a `+`.
    fn rename(&mut self, matrix: Matrix<'s>, open: &[LocalId]) -> Result<Term> {
        let (Column { local, span }, mark) = (matrix.columns[0], matrix.rows.iter().find_map(Row::mark));
        let rest = matrix.given(None, 0..0);
        match (mark, &self.scope.locals[local].state) {
            (Some(mark), State::Open) => {
                let before = self.scope.locals[local].mark.replace(mark);
                let tree = self.split(rest, open);
                self.scope.locals[local].mark = before;
                tree
            }
            (Some(mark), State::Bound(_)) => self.close(open, |this| {
                let binding = (Binder { name: mark, quantity: Quantity::Many }, this.scope.term(local, span));
                let copy = State::Bound(this.scope.depth);
                let tree = this.under(Name { text: "_", span: mark }, |this| {
                    this.assuming(local, copy, |this| this.split(rest, &[]))
                })?;
                Ok(Term::new(mark, Form::Let(Box::new([binding]), tree)))
            }),
            _ => self.split(rest, open),
        }
    }

    /// A variable that an enclosing match has split needs no second test.
    fn already_split(
        &mut self,
        mut matrix: Matrix<'s>,
        constructor: CtorId,
        fields: Range<LocalId>,
        open: &[LocalId],
    ) -> Result<Term> {
        self.open_literals(&mut matrix)?;
        self.scope.locals[matrix.columns[0].local].is_rematched = true;
        let rest = matrix.given(Some(&Label::Constructor(constructor)), fields);
        if rest.rows.is_empty() {
            return Err(
                Problem::MissingCases(vec![format!("`{}`", self.book.constructor(constructor).name)]).at(rest.keyword)
            );
        }
        self.split(rest, open)
    }

    /// Splits the first column, whose variable is the first of `open`.
    fn cases(&mut self, mut matrix: Matrix<'s>, open: &[LocalId]) -> Result<Term> {
        if !self.keeps_literals(&matrix) {
            self.open_literals(&mut matrix)?;
        }
        let (keyword, local) = (matrix.keyword, open[0]);
        let ruled_out = &self.scope.locals[local].ruled_out;
        matrix.rows.retain(|row| row.label().is_none_or(|label| !ruled_out.contains(&label)));
        let (mut arms, earlier) = (Vec::new(), ruled_out.len());
        let mark = matrix.rows.iter().find_map(Row::mark);
        let Sorted { labelled, others } = Sorted::new(std::mem::take(&mut matrix.rows));
        for (label, mut rows) in labelled {
            let arm = self.scoped(|this| {
                let fields = this.fields(local, &rows[0].1.patterns[0], mark, keyword);
                let open: Vec<_> = fields.clone().chain(open[1..].iter().copied()).collect();
                let state = match label.clone() {
                    Label::Constructor(constructor) => State::Split(constructor, fields.clone()),
                    Label::Literal(literal) => State::Equal(literal),
                };
                rows.extend(others.iter().cloned());
                rows.sort_by_key(|&(position, _)| position);
                let rows = rows.into_iter().map(|(_, row)| row).collect();
                let fitting = Matrix { columns: matrix.columns.clone(), rows, ..matrix };
                this.assuming(local, state, |this| this.split(fitting.given(Some(&label), fields), &open))
            })?;
            let split = &mut self.scope.locals[local];
            split.ruled_out.extend(std::mem::take(&mut split.is_rematched).then(|| label.clone()));
            arms.push((label, arm));
        }
        matrix.rows = others.into_iter().map(|(_, row)| row).collect();
        let default = if matrix.rows.is_empty() { None } else { Some(self.split(matrix, open)?) };
        self.scope.locals[local].ruled_out.truncate(earlier);
        Ok(Term::cases(keyword, arms, default))
    }

    /// New locals for the fields of `parent`, named after those of `pattern`.
    fn fields(&mut self, parent: LocalId, pattern: &Pattern<'s>, mark: Option<Span>, keyword: Span) -> Range<LocalId> {
        let first = self.scope.locals.len();
        let Pattern::Constructor(_, fields) = pattern else { return first..first };
        let mark = self.scope.locals[parent].mark.or(mark);
        let is_structural = self.scope.locals[parent].is_structural;
        for field in fields.iter() {
            let name = if let Pattern::Binder(binder) = field { binder.name.span } else { keyword.point() };
            let local = self.scope.add(name, State::Open);
            (self.scope.locals[local].mark, self.scope.locals[local].is_structural) = (mark, is_structural);
        }
        first..first + fields.len()
    }

    /// Whether the first column has only literals of one of Base's types, and is worth matching without opening them.
    fn keeps_literals(&self, matrix: &Matrix<'s>) -> bool {
        let labels = || matrix.rows.iter().filter_map(Row::label);
        let ty = |label| match label {
            Label::Literal(Literal::Number(number, _)) => Some(self.book.known.number_type(number)),
            Label::Literal(Literal::String(_)) => Some(self.book.known.string),
            _ => None,
        };
        let is_large = |label| match label {
            Label::Literal(Literal::Number(Number::Nat, n)) => n > LARGE_NAT,
            Label::Literal(Literal::Number(number, _)) => number != Number::Char,
            Label::Literal(Literal::String(text)) => !text.codes().is_empty(),
            _ => false,
        };
        let first = labels().next().and_then(ty);
        self.book.has_base && labels().any(is_large) && labels().all(|label| ty(label) == first)
    }

    fn open_literals(&self, matrix: &mut Matrix<'s>) -> Result<()> {
        for row in &mut matrix.rows {
            if let Pattern::Literal(literal, span) = &row.patterns[0] {
                row.patterns[0] = self.opened(literal, *span)?;
            }
        }
        Ok(())
    }
}
