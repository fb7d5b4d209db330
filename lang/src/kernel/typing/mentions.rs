//! Where some text mentions names from outside it, and how. This is syntax alone, read before the text is elaborated.

use crate::source::Span;
use crate::stack::deep;
use crate::syntax::ast::Name;
use crate::syntax::kernel::ast::{Binary, Block, Clause, Expr, Form, Kind, Statement};
use crate::term::Book;

pub(super) struct Mention<'s> {
    pub name: Name<'s>,
    /// The name with its indices.
    pub span: Span,
    pub access: Access<'s>,
    /// One for each axis that is indexed: the name that stands alone there, if that is from outside too.
    pub indices: Vec<Option<&'s str>>,
    /// Whether each index is a number and not a range, and no field follows them.
    pub is_plain: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Access<'s> {
    Read,
    /// The only argument of this function, which may be one that only measures.
    Argument(Name<'s>),
    Write,
    Update(Binary),
    /// `t = f(t, e)`
    Fold(Name<'s>),
}

impl Mention<'_> {
    pub fn is_write(&self) -> bool {
        !matches!(self.access, Access::Read | Access::Argument(_))
    }
}

pub(super) struct Mentions<'b, 's> {
    book: &'b Book,
    /// The names that the text itself has bound, and that hide outer ones.
    hidden: Vec<&'s str>,
    pub found: Vec<Mention<'s>>,
}

/// What is indexed, and the indices of `v[i][j]` as those of `v[i, j]`.
pub(super) fn flattened<'s>(base: Expr<'s>, selectors: &[Expr<'s>]) -> (Expr<'s>, Vec<Expr<'s>>) {
    let (mut base, mut groups) = (base, vec![selectors]);
    while let Form::Index(inner, earlier) = base.form
        && !earlier.iter().any(|selector| matches!(selector.form, Form::Range { .. }))
    {
        groups.push(earlier);
        base = inner;
    }
    groups.reverse();
    (base, groups.concat())
}

pub(super) fn same_text(book: &Book, a: Span, b: Span) -> bool {
    let tokens = |span| book.sources.text(span).chars().filter(|c| !c.is_whitespace());
    tokens(a).eq(tokens(b))
}

impl<'b, 's> Mentions<'b, 's> {
    pub fn of(book: &'b Book, read: impl FnOnce(&mut Self)) -> Vec<Mention<'s>> {
        let mut mentions = Mentions { book, hidden: Vec::new(), found: Vec::new() };
        read(&mut mentions);
        mentions.found
    }

    fn is_outer(&self, name: &str) -> bool {
        !self.hidden.contains(&name.split('.').next().unwrap_or(name))
    }

    fn hiding(&mut self, patterns: impl IntoIterator<Item = Expr<'s>>, inner: impl FnOnce(&mut Self)) {
        let (mark, mut pending) = (self.hidden.len(), Vec::from_iter(patterns));
        while let Some(pattern) = pending.pop() {
            self.hidden.extend(pattern.name().map(|name| name.text));
            pending.extend(pattern.children());
        }
        inner(self);
        self.hidden.truncate(mark);
    }

    pub fn clauses(&mut self, clauses: &[Clause<'s>], inner: impl FnOnce(&mut Self)) {
        clauses.iter().for_each(|clause| self.expr(clause.source));
        self.hiding(clauses.iter().map(|clause| clause.target), inner);
    }

    pub fn expr(&mut self, expr: Expr<'s>) {
        self.access(expr, Access::Read);
    }

    fn access(&mut self, expr: Expr<'s>, access: Access<'s>) {
        let (mut base, mut indices, mut is_plain) = (expr, Vec::new(), true);
        loop {
            (base, indices) = match base.form {
                Form::Index(inner, selectors) => {
                    let (inner, selectors) = flattened(inner, selectors);
                    selectors.iter().for_each(|selector| self.expr(selector));
                    is_plain &= indices.is_empty()
                        && !selectors.iter().any(|selector| matches!(selector.form, Form::Range { .. }));
                    (
                        inner,
                        selectors
                            .iter()
                            .map(|selector| selector.name().map(|name| name.text).filter(|name| self.is_outer(name)))
                            .collect(),
                    )
                }
                Form::Field(inner, _) => {
                    is_plain = false;
                    (inner, Vec::new())
                }
                _ => break,
            };
        }
        let access = if matches!(access, Access::Argument(_)) && !indices.is_empty() { Access::Read } else { access };
        deep(|| match base.form {
            Form::Name(text) if self.is_outer(text) => {
                self.found.push(Mention {
                    name: Name { text, span: base.span },
                    span: expr.span,
                    access,
                    indices,
                    is_plain,
                });
            }
            Form::Tuple(items) | Form::Constructor(_, items) if matches!(access, Access::Write) => {
                items.iter().for_each(|item| self.access(item, access));
            }
            Form::Call { callee, args: &[only], .. } if let Some(function) = callee.name() => {
                self.expr(callee);
                self.access(only, Access::Argument(function));
            }
            Form::Lambda(params, body) => self.hiding(params.iter().copied(), |this| this.expr(body)),
            Form::Generator(generator) | Form::Comprehension(generator) => self.clauses(generator.clauses, |this| {
                generator.condition.into_iter().chain([generator.element]).for_each(|part| this.expr(part));
            }),
            _ => base.children().into_iter().for_each(|child| self.expr(child)),
        });
    }

    pub fn block(&mut self, block: Block<'s>) {
        deep(|| block.iter().for_each(|statement| self.statement(statement)));
    }

    pub fn statement(&mut self, statement: &Statement<'s>) {
        match statement.kind {
            Kind::Assign { targets: &[target], values: &[value], .. }
                if let Some((function, other)) = fold(self.book, target, value) =>
            {
                self.expr(other);
                self.access(target, Access::Fold(function));
            }
            Kind::Assign { targets, values, .. } => {
                values.iter().for_each(|value| self.expr(value));
                targets.iter().for_each(|target| self.access(target, Access::Write));
            }
            Kind::Update { target, operator, value } => {
                self.expr(value);
                self.access(target, Access::Update(operator.binary));
            }
            Kind::Effect { target, action, .. } => {
                self.expr(action);
                self.access(target, Access::Write);
            }
            Kind::Expression(value) | Kind::Return(Some(value)) => self.expr(value),
            Kind::Assert { condition, message } => {
                message.into_iter().chain([condition]).for_each(|part| self.expr(part))
            }
            Kind::If { condition, then, otherwise } => {
                self.expr(condition);
                [then, otherwise].into_iter().for_each(|block| self.block(block));
            }
            Kind::Match { scrutinees, cases } => {
                scrutinees.iter().for_each(|scrutinee| self.expr(scrutinee));
                cases.iter().for_each(|case| self.hiding(case.patterns.iter().copied(), |this| this.block(case.body)));
            }
            Kind::For { clauses, body, .. } => self.clauses(clauses, |this| this.block(body)),
            Kind::While { condition, body } => {
                self.expr(condition);
                self.block(body);
            }
            Kind::Return(None) | Kind::Break | Kind::Continue | Kind::Pass => {}
        }
    }
}

/// For `t = min(t, e)` and its like, the function and `e`.
pub(super) fn fold<'s>(book: &Book, target: Expr<'s>, value: Expr<'s>) -> Option<(Name<'s>, Expr<'s>)> {
    let Form::Call { callee, args: &[a, b], .. } = value.form else { return None };
    let function = callee.name().filter(|name| matches!(name.text.rsplit('.').next(), Some("min" | "max")))?;
    let other = [(a, b), (b, a)].into_iter().find(|(own, _)| same_text(book, own.span, target.span))?.1;
    Some((function, other))
}
