//! Bend's patterns, with a kernel's literals.

use super::ast::{Binary, Expr, Form, Numeral};
use crate::number::Number;
use crate::syntax::Grammar;
use crate::syntax::token::Parsed;

impl<'s> Grammar<'s> {
    pub(super) fn pattern(&self, input: &'s str) -> Parsed<'s, Expr<'s>> {
        self.nested(self.gap(self.after("+", input).unwrap_or(input)), |start| {
            let (rest, head) = self.simple_pattern(start)?;
            let Some((rest, operator, _)) = self.operator_at(rest).filter(|(_, found, _)| found.binary == Binary::Cons)
            else {
                return Ok((rest, head));
            };
            self.pattern(rest).map(|(rest, tail)| self.ending(start, rest, Form::Binary(operator, head, tail)))
        })
    }

    fn simple_pattern(&self, start: &'s str) -> Parsed<'s, Expr<'s>> {
        let (rest, form) = match (self.constant(start).transpose()?, start.as_bytes()) {
            (Some((rest, Form::Number(Numeral { digits, suffix: Some(Number::Nat), .. }))), _)
                if let (Some(rest), Ok(count)) =
                    (rest.strip_prefix('+').or_else(|| self.after("+ ", rest)), digits.parse()) =>
            {
                self.pattern(rest).map(|(rest, inner)| (rest, Form::Successor(count, inner)))?
            }
            (Some(constant), _) => constant,
            (None, [b'(', ..]) => match self.items("`)`", &start[1..], |input| self.pattern(input))? {
                (_, []) => return self.unexpected("a pattern", &start[1..]),
                (rest, [only]) => return Ok((rest, only)),
                (rest, items) => (rest, Form::Tuple(items)),
            },
            (None, [b'[', ..]) => self
                .items("`]`", &start[1..], |input| self.pattern(input))
                .map(|(rest, items)| (rest, Form::List(items)))?,
            (None, _) => return self.name_or_constructor(start, |input| self.pattern(input)),
        };
        Ok(self.ending(start, rest, form))
    }
}
