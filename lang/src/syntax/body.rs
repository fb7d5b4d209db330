//! Bodies: lets, and then an expression, a `match` or an `if`.

use nom::Parser;
use nom::combinator::{cut, opt};
use nom::multi::{count, many0};
use nom::sequence::{delimited, preceded, terminated};

use super::ast::{Binder, Body, Case, Expr, Form, Statement};
use super::token::{
    Fault, Parsed, absent, blank, equals, fail, is_reserved, keyword, require, starts_line, starts_name, symbol, word,
};
use super::{Grammar, Nesting};
use crate::term::Quantity;

/// The parser for the bodies inside a statement: ordinary ones, or the statements of a `do` block.
pub(super) type Inner<'a, 's> = &'a dyn Fn(&'s str) -> Parsed<'s, Body<'s>>;

impl<'s> Grammar<'s> {
    pub(super) fn body(&self, input: &'s str) -> Parsed<'s, Body<'s>> {
        self.nested(blank(input), |start| {
            let body = &|input| self.body(input);
            if let (rest, Some(branch)) = self.branch(body, start)? {
                return Ok((rest, branch));
            }
            if starts_erased_let(start) {
                return self.erased_let(body, start);
            }
            let (rest, first) = self.operand().parse(start)?;
            if self.another_binder(rest) {
                return self.parallel_let(first, None, body, rest);
            }
            if let (rest, Some(ty)) = self.let_type(first, rest)? {
                return self.single_let(first, Some(ty), body, rest);
            }
            if let Ok((rest, _)) = equals(rest) {
                return self.single_let(first, None, body, rest);
            }
            match written_array(first) {
                Some(array) if self.goes_on(self.column(start), rest) => self.after_let(&[(array, first)], body, rest),
                _ => Ok((rest, self.arena.alloc(Statement::Result(first)))),
            }
        })
    }

    /// Whether a statement follows the one that has just ended, and that began in `column`.
    pub(super) fn goes_on(&self, column: usize, input: &'s str) -> bool {
        let next = blank(input);
        next.starts_with(';') || (!next.is_empty() && !self.closes_branch(next) && self.column(next) == column)
    }

    fn closes_branch(&self, next: &str) -> bool {
        match word(next) {
            "case" => true,
            "else" => self.nesting.get().in_if && blank(&next[4..]).starts_with(':'),
            "elif" => self.nesting.get().in_if,
            _ => false,
        }
    }

    /// Whether the line goes on with what can only be another name of a parallel let.
    fn another_binder(&self, input: &str) -> bool {
        let next = blank(input);
        let is_name = || next.starts_with(starts_name) && !is_reserved(word(next)) && !self.closes_branch(next);
        !starts_line(input) && (next.starts_with('+') || is_name())
    }

    /// The `: T =` of a typed let. Without the `=`, the colon belongs to an enclosing construct.
    fn let_type(&self, left: Expr<'s>, input: &'s str) -> Parsed<'s, Option<Expr<'s>>> {
        if left.binder().is_none() {
            return Ok((input, None));
        }
        let (rest, Some(ty)) = opt(preceded(symbol(":"), self.expr())).parse(input)? else { return Ok((input, None)) };
        if let Ok((rest, _)) = equals(rest) {
            return Ok((rest, Some(ty)));
        }
        self.read_ahead.set(Some((self.offset(blank(&blank(input)[1..])), rest, ty)));
        Ok((input, None))
    }

    /// The value of a let of one name or pattern, and what follows it.
    pub(super) fn single_let(
        &self,
        left: Expr<'s>,
        ty: Option<Expr<'s>>,
        inner: Inner<'_, 's>,
        input: &'s str,
    ) -> Parsed<'s, Body<'s>> {
        let (rest, value) = self.operand().parse(input)?;
        let value = ty.map_or(value, |ty| self.node(value.span, Form::Annotated(value, ty)));
        if let Some(binder) = left.binder() {
            return self.after_let(&[(binder, value)], inner, rest);
        }
        self.bind_pattern(left);
        let (rest, body) = preceded(opt(symbol(";")), inner).parse(rest)?;
        let cases = self.slice(&[Case { patterns: self.slice(&[left]), body }]);
        Ok((rest, self.arena.alloc(Statement::Match { keyword: left.span, scrutinees: self.slice(&[value]), cases })))
    }

    pub(super) fn erased_let(&self, inner: Inner<'_, 's>, input: &'s str) -> Parsed<'s, Body<'s>> {
        let (rest, name) = cut(|input| self.name(input)).parse(&input[1..])?;
        let (rest, Some(ty)) = opt(delimited(symbol(":"), self.operand(), cut(equals))).parse(rest)? else {
            let first = self.node(name.span, Form::Name(name.text));
            return self.parallel_let(first, Some(Quantity::Erased), inner, rest);
        };
        let (rest, value) = self.operand().parse(rest)?;
        let value = self.node(value.span, Form::Annotated(value, ty));
        self.after_let(&[(Binder { name, quantity: Quantity::Erased }, value)], inner, rest)
    }

    /// The names after `first`, and as many values. `quantity`, if given, is that of every name.
    pub(super) fn parallel_let(
        &self,
        first: Expr<'s>,
        quantity: Option<Quantity>,
        inner: Inner<'_, 's>,
        input: &'s str,
    ) -> Parsed<'s, Body<'s>> {
        let another = |input| match self.another_binder(input) && !(quantity.is_some() && blank(input).starts_with('+'))
        {
            true => self.operand().parse(input),
            false => absent(input, "a name"),
        };
        let (rest, mut names) = many0(another).parse(input)?;
        if !names.is_empty() && equals(rest).is_err() {
            return self.malformed(names[0].span, "an operator or a comma is missing before this, or a `=` after it");
        }
        names.insert(0, first);
        let (rest, values) = preceded(cut(equals), count(self.operand(), names.len())).parse(rest)?;
        let mut bindings = Vec::with_capacity(names.len());
        for (name, value) in names.into_iter().zip(values) {
            let Some(binder) = name.binder() else {
                return self.malformed(name.span, "a parallel let binds only names");
            };
            bindings.push((Binder { quantity: quantity.unwrap_or(binder.quantity), ..binder }, value));
        }
        self.after_let(&bindings, inner, rest)
    }

    pub(super) fn after_let(
        &self,
        bindings: &[(Binder<'s>, Expr<'s>)],
        inner: Inner<'_, 's>,
        input: &'s str,
    ) -> Parsed<'s, Body<'s>> {
        bindings.iter().for_each(|(binder, _)| self.bind(binder.name.text));
        let (rest, body) = preceded(opt(symbol(";")), inner).parse(input)?;
        Ok((rest, self.arena.alloc(Statement::Let(self.slice(bindings), body))))
    }

    /// A `match` or an `if`, if one starts here.
    pub(super) fn branch(&self, inner: Inner<'_, 's>, input: &'s str) -> Parsed<'s, Option<Body<'s>>> {
        if let Ok((rest, _)) = keyword("match")(input) {
            return self.match_(inner, input, rest).map(|(rest, body)| (rest, Some(body)));
        }
        if self.nesting.get().binds_if || input.starts_with("if{") {
            return Ok((input, None));
        }
        // Without its colon this is no `if`, but perhaps a let of that name.
        match opt(delimited(keyword("if"), self.expr(), symbol(":"))).parse(input)? {
            (rest, Some(condition)) => {
                self.if_(inner, input, input, condition, rest).map(|(rest, body)| (rest, Some(body)))
            }
            (_, None) => Ok((input, None)),
        }
    }

    fn match_(&self, inner: Inner<'_, 's>, start: &'s str, input: &'s str) -> Parsed<'s, Body<'s>> {
        let (rest, scrutinees) = self.terms(input)?;
        let first = self.column(rest);
        let case = |input| {
            let (rest, _) = keyword("case")(input)?;
            let margin = self.column(input);
            if first <= self.nesting.get().margin || margin < first {
                return absent(input, "a case of this match");
            }
            self.nested(rest, |rest| {
                let (after, patterns) = self.terms(rest)?;
                self.nesting.set(Nesting { margin, ..self.nesting.get() });
                patterns.iter().for_each(|pattern| self.bind_pattern(pattern));
                inner(after).map(|(rest, body)| (rest, Case { patterns, body }))
            })
        };
        let (rest, cases) = many0(case).parse(rest)?;
        let keyword = self.span(start, input);
        Ok((rest, self.arena.alloc(Statement::Match { keyword, scrutinees, cases: self.slice(&cases) })))
    }

    /// Scrutinees or patterns, and the colon after them.
    fn terms(&self, input: &'s str) -> Parsed<'s, &'s [Expr<'s>]> {
        let more = many0(preceded(opt(symbol(",")), self.expr()));
        let (rest, (first, mut terms)) = terminated((self.operand(), more), require(":")).parse(input)?;
        terms.insert(0, first);
        Ok((rest, self.slice(&terms)))
    }

    /// What follows the colon of the `if` or `elif` at `start`. The chain began with the `if` at `head`.
    fn if_(
        &self,
        inner: Inner<'_, 's>,
        head: &'s str,
        start: &'s str,
        condition: Expr<'s>,
        input: &'s str,
    ) -> Parsed<'s, Body<'s>> {
        let column = self.column(head);
        let (rest, then) = self.nested(input, |input| {
            self.nesting.set(Nesting { in_if: true, ..self.nesting.get() });
            inner(input)
        })?;
        let next = blank(rest);
        let is_ours = self.column(next) == column || !start[..start.len() - next.len()].contains('\n');
        let (rest, otherwise) = match word(next) {
            "else" if is_ours => preceded(require(":"), inner).parse(&next[4..])?,
            "elif" if is_ours => {
                let (rest, condition) = terminated(self.operand(), require(":")).parse(&next[4..])?;
                self.nested(rest, |rest| self.if_(inner, head, next, condition, rest))?
            }
            _ => return fail(Fault::malformed(head, "this `if` needs an `else:` in its column or on its line")),
        };
        let keyword = self.span(start, &start[word(start).len()..]);
        Ok((rest, self.arena.alloc(Statement::If { keyword, condition, then, otherwise })))
    }
}

pub(super) fn starts_erased_let(input: &str) -> bool {
    input.strip_prefix('-').is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// The variable that `expr` writes to, if it is `a[i] <- v` or `Array.set(T, a, i, v)`.
pub(super) fn written_array<'s>(expr: Expr<'s>) -> Option<Binder<'s>> {
    let array = match expr.form {
        Form::Index(array, _, Some(_)) => array,
        Form::Call { callee, args: &[_, array, _, _], .. } if matches!(callee.form, Form::Name("Array.set")) => array,
        _ => return None,
    };
    array.binder().filter(|binder| binder.quantity == Quantity::Once)
}
