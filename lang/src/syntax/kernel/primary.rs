//! Expressions that start with a token of their own, and the calls, indices and fields after them.

use super::ast::{Expr, Form};
use super::layout::identifier;
use super::number::starts_number;
use crate::syntax::Grammar;
use crate::syntax::ast::{Expr as Type, Form as Ordinary, Infix, Name};
use crate::syntax::literal::character;
use crate::syntax::token::{Fault, Parsed, fail};

impl<'s> Grammar<'s> {
    pub(super) fn postfix(&self, start: &'s str) -> Parsed<'s, Expr<'s>> {
        let (mut input, mut head) = self.primary(start)?;
        loop {
            let next = self.gap(input);
            let (rest, form) = match next.as_bytes() {
                [b'(', ..] | [b'!', b'(', ..] => {
                    let has_bang = next.starts_with('!');
                    let (rest, args) =
                        self.items("`)`", &next[1 + usize::from(has_bang)..], |input| self.argument(input))?;
                    (rest, Form::Call { callee: head, args, has_bang })
                }
                [b'[', ..] => match self.items("`]`", &next[1..], |input| self.selector(input))? {
                    (_, []) => return fail(Fault::malformed(next, "an index or a range is missing here")),
                    (rest, selectors) => (rest, Form::Index(head, selectors)),
                },
                [b'.', ..]
                    if let Some(text) = identifier(&next[1..]).split('.').next().filter(|text| !text.is_empty()) =>
                {
                    let rest = &next[1 + text.len()..];
                    (rest, Form::Field(head, Name { text, span: self.span(&next[1..], rest) }))
                }
                _ => return Ok((input, head)),
            };
            (input, head) = self.ending(start, rest, form);
        }
    }

    fn argument(&self, input: &'s str) -> Parsed<'s, Expr<'s>> {
        let start = self.gap(self.after("~", input).unwrap_or(input));
        let after_name = &start[identifier(start).len()..];
        let may_be_type =
            start.starts_with('&') || (start.starts_with(char::is_uppercase) && after_name.starts_with('<'));
        let is_type = |(rest, ty): &(&'s str, Type<'s>)| {
            !matches!(ty.form, Ordinary::Infix(Infix::Method(_), ..)) && self.gap(rest).starts_with([',', ')'])
        };
        if may_be_type
            && let Some((rest, ty)) = self.attempt(|| self.expr()(start).ok().filter(is_type), Option::is_some)
        {
            return Ok(self.ending(start, rest, Form::Type(ty)));
        }
        let (rest, value) = self.selector(start)?;
        self.maybe_generator(start, value, rest)
    }

    fn maybe_generator(&self, start: &'s str, element: Expr<'s>, input: &'s str) -> Parsed<'s, Expr<'s>> {
        Ok(match self.generator(element, input)? {
            (rest, Some(generator)) => self.ending(start, rest, Form::Generator(generator)),
            (rest, None) => (rest, element),
        })
    }

    /// A number, a character or a string, if one starts here.
    pub(super) fn constant(&self, start: &'s str) -> Option<Parsed<'s, Form<'s>>> {
        let ordinary = |(rest, form)| match form {
            Ordinary::String(codes) => (rest, Form::String(codes)),
            Ordinary::Number(_, code) => (rest, Form::Char(code as u32)),
            _ => unreachable!("these parsers give a string or a character"),
        };
        Some(match start.as_bytes() {
            [b'"', ..] => self.string(start).map(ordinary),
            [b'\'', ..] => character(start).map(ordinary),
            _ if starts_number(start) => self.numeral(start).map(|(rest, numeral)| (rest, Form::Number(numeral))),
            _ => return None,
        })
    }

    fn primary(&self, input: &'s str) -> Parsed<'s, Expr<'s>> {
        let start = self.gap(input);
        let (rest, form) = match start.as_bytes() {
            _ if let Some(constant) = self.constant(start) => constant?,
            [b'f', b'"', ..] => self.format(start)?,
            [b'(', ..] => match self.items("`)`", &start[1..], |input| self.member(input))? {
                (_, []) => return fail(Fault::malformed(start, "the value with nothing in it is `Unit{}`")),
                (rest, [only]) => return Ok((rest, only)),
                (rest, items) => (rest, Form::Tuple(items)),
            },
            [b'{', ..] => return self.bracketed("`}`", &start[1..], |input| self.member(input)),
            [b'[', ..] => match self.items("`]`", &start[1..], |input| self.member(input))? {
                (rest, [only]) if let Form::Generator(generator) = only.form => (rest, Form::Comprehension(generator)),
                (rest, items) => (rest, Form::List(items)),
            },
            _ => return self.name_or_constructor(start, |input| self.value(input)),
        };
        Ok(self.ending(start, rest, form))
    }

    /// What stands between brackets: a value, perhaps with its type, or a generator.
    fn member(&self, start: &'s str) -> Parsed<'s, Expr<'s>> {
        let (rest, value) = self.value(start)?;
        match self.annotation(rest)? {
            (rest, Some(ty)) => Ok(self.ending(start, rest, Form::Annotated(value, ty))),
            (rest, None) => self.maybe_generator(start, value, rest),
        }
    }

    pub(super) fn name_or_constructor(
        &self,
        start: &'s str,
        field: impl Fn(&'s str) -> Parsed<'s, Expr<'s>>,
    ) -> Parsed<'s, Expr<'s>> {
        let (rest, name) = self.kernel_name(start)?;
        let Some(fields) = rest.strip_prefix('{') else { return Ok(self.ending(start, rest, Form::Name(name.text))) };
        let (rest, fields) = self.items("`}`", fields, field)?;
        Ok(self.ending(start, rest, Form::Constructor(name, fields)))
    }
}
