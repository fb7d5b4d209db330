//! `do` blocks.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::{cut, opt};
use nom::multi::many1;
use nom::sequence::preceded;

use super::Grammar;
use super::ast::{Body, Do, Expr, Form, Statement};
use super::body::{Inner, starts_erased_let, written_array};
use super::expr::NO_ARROW;
use super::token::{Parsed, absent, blank, equals, keyword, require, sequence, starts_line, symbol};

impl<'s> Grammar<'s> {
    /// What follows the word `do`.
    pub(super) fn do_block(&self, input: &'s str) -> Parsed<'s, Form<'s>> {
        let args = preceded(require("<"), sequence(self.expr(), ">"));
        (cut(|input| self.name(input)), args, preceded(require(":"), |input| self.block(input)))
            .map(|(monad, args, block)| Form::Do(self.arena.alloc(Do { monad, args: self.slice(&args), block })))
            .parse(input)
    }

    fn block(&self, input: &'s str) -> Parsed<'s, Body<'s>> {
        self.statements(self.column(input), input)
    }

    /// The rest of a block whose first statement stood in `column`.
    fn statements(&self, column: usize, input: &'s str) -> Parsed<'s, Body<'s>> {
        self.nested(blank(input), |start| {
            let more = &|input| self.statements(column, input);
            if let (rest, Some(value)) = opt(preceded(keyword("return"), self.operand())).parse(start)? {
                return Ok((rest, &*self.arena.alloc(Statement::Return(self.span(start, rest), value))));
            }
            if let (rest, Some(branch)) = self.branch(&|input| self.block(input), start)? {
                return if self.goes_on(column, rest) {
                    self.step(start, branch, more, rest)
                } else {
                    Ok((rest, branch))
                };
            }
            if starts_erased_let(start) {
                return self.erased_let(more, start);
            }
            let (rest, first) = self.operand().parse(start)?;
            let typed = (symbol(":"), |input| self.expr_at(NO_ARROW, input), alt((symbol("<-"), equals)));
            match opt(typed).parse(rest)? {
                (rest, Some((_, ty, "<-"))) => return self.bind_statement(Some(first), ty, more, rest),
                (rest, Some((_, ty, _))) => return self.single_let(first, Some(ty), more, rest),
                (_, None) => {}
            }
            if self.goes_on(column, rest) {
                return match written_array(first) {
                    Some(array) => self.after_let(&[(array, first)], more, rest),
                    None => self.step(start, self.arena.alloc(Statement::Result(first)), more, rest),
                };
            }
            if let Ok((rest, _)) = symbol("<-")(rest) {
                return self.bind_statement(None, first, more, rest);
            }
            if let Ok((rest, _)) = equals(rest) {
                return self.single_let(first, None, more, rest);
            }
            if first.binder().is_some() && self.more_names(rest).is_ok() {
                return self.parallel_let(first, None, more, rest);
            }
            Ok((rest, self.arena.alloc(Statement::Action(first))))
        })
    }

    /// The further names of a parallel let, and its `=`.
    fn more_names(&self, input: &'s str) -> Parsed<'s, ()> {
        let name = |input| match starts_line(input) {
            true => absent(input, "a name"),
            false => preceded(opt(symbol("+")), |input| self.name(input)).parse(input),
        };
        (many1(name), equals).map(drop).parse(input)
    }

    fn step(&self, start: &'s str, action: Body<'s>, more: Inner<'_, 's>, input: &'s str) -> Parsed<'s, Body<'s>> {
        let (after, rest) = preceded(opt(symbol(";")), more).parse(input)?;
        Ok((after, self.arena.alloc(Statement::Step(self.span(start, input), action, rest))))
    }

    /// What follows `<-`.
    fn bind_statement(
        &self,
        pattern: Option<Expr<'s>>,
        ty: Expr<'s>,
        more: Inner<'_, 's>,
        input: &'s str,
    ) -> Parsed<'s, Body<'s>> {
        let (after, action) = self.operand().parse(input)?;
        if let Some(pattern) = pattern {
            self.bind_pattern(pattern);
        }
        let (after, rest) = preceded(opt(symbol(";")), more).parse(after)?;
        Ok((after, self.arena.alloc(Statement::Bind { pattern, ty, action, rest })))
    }
}
