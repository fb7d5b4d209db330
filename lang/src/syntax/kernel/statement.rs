//! Statements.

use super::ast::{Block, Case, Expr, Form, Kind, Statement};
use super::layout::identifier;
use crate::source::Span;
use crate::syntax::token::{Fault, Parsed, fail};
use crate::syntax::{Grammar, Part};

impl<'s> Grammar<'s> {
    /// `start` is the first token of a line with this margin.
    pub(super) fn statement(&self, margin: &str, start: &'s str) -> Parsed<'s, Statement<'s>> {
        let (first, input) = start.split_at(identifier(start).len());
        let headed = |header, (rest, kind)| (rest, Statement { span: self.span(start, header), kind });
        match first {
            "if" => self.conditional(margin, start, input),
            "while" => {
                let (header, condition) = self.value(input)?;
                self.suite(margin, header).map(|(rest, body)| headed(header, (rest, Kind::While { condition, body })))
            }
            "for" | "parallel"
                if let Some(input) = self.after_word("for", if first == "for" { start } else { input }) =>
            {
                let ((header, clauses), is_parallel) = (self.loop_clauses(input)?, first == "parallel");
                self.suite(margin, header)
                    .map(|(rest, body)| headed(header, (rest, Kind::For { clauses, body, is_parallel })))
            }
            "match" => {
                let (header, scrutinees) = self.until_colon(input, |input| self.value(input))?;
                let (rest, cases) =
                    self.indented(margin, &self.gap(header)[1..], |margin, input| self.case(margin, input))?;
                Ok(headed(header, (rest, Kind::Match { scrutinees, cases })))
            }
            _ => self.simple_statement(start),
        }
    }

    /// A colon and its block.
    fn suite(&self, margin: &str, input: &'s str) -> Parsed<'s, Block<'s>> {
        self.kernel_block(margin, self.expect("`:`", input)?.0)
    }

    /// `input` follows the `if` or `elif` at `start`.
    fn conditional(&self, margin: &str, start: &'s str, input: &'s str) -> Parsed<'s, Statement<'s>> {
        let (header, condition) = self.value(input)?;
        let (rest, then) = self.suite(margin, header)?;
        let next = self.next_line(margin, rest).unwrap_or_default();
        let (rest, otherwise) = match identifier(next) {
            "else" if self.after_word("if", &next[4..]).is_some() => {
                return fail(Fault::malformed(next, "`else if` is written `elif`"));
            }
            "else" => self.suite(margin, &next[4..])?,
            "elif" => {
                let (rest, inner) = self.nested(next, |next| self.conditional(margin, next, &next[4..]))?;
                (rest, self.slice(&[inner]))
            }
            _ => (rest, &[][..]),
        };
        Ok((rest, Statement { span: self.span(start, header), kind: Kind::If { condition, then, otherwise } }))
    }

    fn case(&self, margin: &str, start: &'s str) -> Parsed<'s, Case<'s>> {
        let (rest, patterns) = self.until_colon(self.expect("`case`", start)?.0, |input| self.pattern(input))?;
        self.suite(margin, rest).map(|(rest, body)| (rest, Case { patterns, body }))
    }

    /// Scrutinees or patterns. As outside kernels, their commas are optional.
    fn until_colon(
        &self,
        mut input: &'s str,
        item: impl Fn(&'s str) -> Parsed<'s, Expr<'s>>,
    ) -> Parsed<'s, &'s [Expr<'s>]> {
        let mut items = Vec::new();
        while items.is_empty() || self.after(":", input).is_none() {
            if self.ends_line(input) {
                return self.unexpected("`:`", input);
            }
            let (rest, parsed) = item(input)?;
            items.push(parsed);
            input = self.after(",", rest).unwrap_or(rest);
        }
        Ok((input, self.slice(&items)))
    }

    /// A statement without a block, and the end of its line.
    pub(super) fn simple_statement(&self, start: &'s str) -> Parsed<'s, Statement<'s>> {
        let (first, input) = start.split_at(identifier(start).len());
        let is_alone = self.ends_line(input);
        let (rest, kind) = match first {
            "pass" if is_alone => (input, Kind::Pass),
            "break" if is_alone => (input, Kind::Break),
            "continue" if is_alone => (input, Kind::Continue),
            "return" if is_alone => (input, Kind::Return(None)),
            "return" => match self.values(input)? {
                (rest, &[value]) => (rest, Kind::Return(Some(value))),
                (rest, values) => (rest, Kind::Return(Some(self.ending(input, rest, Form::Tuple(values)).1))),
            },
            "assert" if self.after("=", input).is_none() => match self.values(input)? {
                (_, [_, _, extra, ..]) => {
                    return self.malformed(extra.span, "`assert` takes a condition and a message");
                }
                (rest, values) => (rest, Kind::Assert { condition: values[0], message: values.get(1).copied() }),
            },
            "if" | "for" | "while" | "match" => {
                return fail(Fault::malformed(
                    start,
                    "a statement with a block of its own starts a new, indented line",
                ));
            }
            "elif" | "else" => {
                return fail(Fault::malformed(start, "this belongs to no `if` with the same indentation"));
            }
            "case" => return fail(Fault::malformed(start, "a `case` is indented under its `match`")),
            "def" if self.after("=", input).is_none() => {
                return fail(Fault::malformed(start, "defs do not nest: write this one before the kernel, unindented"));
            }
            _ => self.assignment(start)?,
        };
        if !self.ends_line(rest) {
            return self.unexpected("the end of the line", rest);
        }
        Ok((rest, Statement { span: self.span(start, rest), kind }))
    }

    /// Expressions with commas between them.
    fn values(&self, mut input: &'s str) -> Parsed<'s, &'s [Expr<'s>]> {
        let mut values = Vec::new();
        loop {
            let (rest, value) = self.value(input)?;
            values.push(value);
            let Some(rest) = self.after(",", rest) else { return Ok((rest, self.slice(&values))) };
            input = rest;
        }
    }

    /// Any statement that starts with an expression.
    fn assignment(&self, start: &'s str) -> Parsed<'s, Kind<'s>> {
        // Read as an expression, `x <- e` would be a comparison.
        if let Ok((rest, target)) = self.postfix(start.strip_prefix('+').unwrap_or(start))
            && let (rest, ty) = self.annotation(rest)?
            && let Some(rest) = self.after("<-", rest)
        {
            return self.value(rest).map(|(rest, action)| (rest, Kind::Effect { target, ty, action }));
        }
        let (rest, targets) = self.values(start)?;
        if let (&[target], Some((rest, operator, _))) = (targets, self.operator_at(rest)) {
            self.note(Part::Operator, || Span { end: operator.sign.end + 1, ..operator.sign });
            return self.value(&rest[1..]).map(|(rest, value)| (rest, Kind::Update { target, operator, value }));
        }
        let (rest, ty) = self.annotation(rest)?;
        if let (&[only], None, None) = (targets, ty, self.after("=", rest)) {
            return Ok((rest, Kind::Expression(only)));
        }
        let (rest, ()) = self.expect("`=`", rest)?;
        let is_keyword = |rest: &&'s str| {
            let word = identifier(self.gap(rest));
            targets.len() > 1 && word != "if" && (!word.is_empty() || rest.starts_with(" [") || rest.starts_with(" ("))
        };
        let parallel = self.after_word("parallel", rest).filter(is_keyword);
        let (rest, values) = self.values(parallel.unwrap_or(rest))?;
        Ok((rest, Kind::Assign { targets, ty, values, is_parallel: parallel.is_some() }))
    }
}
