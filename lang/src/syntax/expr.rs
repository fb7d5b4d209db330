//! Operators and suffixes, by precedence climbing.

use nom::combinator::{cut, opt};
use nom::multi::many0;
use nom::sequence::{preceded, terminated};
use nom::{Err, Parser};

use super::Grammar;
use super::ast::{Binder, Expr, Form, Infix, Name};
use super::literal::is_negative_with_suffix;
use super::token::{Fault, Parsed, blank, fail, require, sequence, starts_line, starts_name, symbol};
use crate::source::Span;
use crate::term::{Quantity, Verb};

/// How tightly an operator binds. An expression of a level holds no looser operator.
pub(super) type Level = u8;

pub(super) const LOOSEST: Level = 0;
pub(super) const NO_ARROW: Level = 1;
const STORED: Level = 2;
const COMPARISON: Level = 4;
pub(super) const TIGHTEST: Level = 12;

/// The longest operator at the start of `text`, with its length and level.
fn infix(text: &str) -> Option<(Infix, usize, Level)> {
    use Infix::Method;
    Some(match text.as_bytes() {
        [b'<', b'-', ..] => return None,
        [b'-', b'>', ..] => (Infix::Arrow, 2, 0),
        [b'|', b'|', ..] => (Infix::Or, 2, 2),
        [b'&', b'&', ..] => (Infix::And, 2, 3),
        [b'&', ..] => (Infix::Pair, 1, 1),
        [b'|', ..] => (Infix::Either, 1, 1),
        [b'<', b'&', b'>', ..] => (Infix::Meet, 3, 5),
        [b'<', b'>', ..] => (Infix::Cons, 2, 5),
        [b'+', b'+', ..] => (Infix::Append, 2, 5),
        [b'<', b'<', ..] => (Method(Verb::Shln), 2, 9),
        [b'>', b'>', ..] => (Method(Verb::Shrn), 2, 9),
        [b'<', b'=', ..] => (Method(Verb::IsLe), 2, 4),
        [b'>', b'=', ..] => (Method(Verb::IsGe), 2, 4),
        [b'<', ..] => (Method(Verb::IsLt), 1, 4),
        [b'>', ..] => (Method(Verb::IsGt), 1, 4),
        [b'.', b'|', b'.', ..] => (Method(Verb::Or), 3, 6),
        [b'.', b'^', b'.', ..] => (Method(Verb::Xor), 3, 7),
        [b'.', b'&', b'.', ..] => (Method(Verb::And), 3, 8),
        [b'+', ..] => (Method(Verb::Add), 1, 10),
        [b'-', ..] => (Method(Verb::Sub), 1, 10),
        [b'*', ..] => (Method(Verb::Mul), 1, 11),
        [b'/', ..] => (Method(Verb::Div), 1, 11),
        [b'%', ..] => (Method(Verb::Mod), 1, 11),
        _ => return None,
    })
}

/// Whether the spacing around what looks like an operator makes it the start of something else:
/// a marked binder, a rewrite, a negative literal, or the end of type arguments.
fn ends_expression(operator: Infix, input: &str, after: &str) -> bool {
    let Infix::Method(verb) = operator else { return false };
    let next = blank(input);
    match verb {
        Verb::Sub if starts_line(input) && is_negative_with_suffix(next) => true,
        Verb::Add | Verb::Sub => after.starts_with(|c| starts_name(c) || c == '>'),
        Verb::IsGt | Verb::IsGe | Verb::Shrn => next.len() == input.len(),
        Verb::Mod => !after.starts_with([' ', '\t', '\r', '\n']),
        _ => false,
    }
}

impl<'s> Grammar<'s> {
    pub(super) fn expr(&self) -> impl Fn(&'s str) -> Parsed<'s, Expr<'s>> + Copy {
        move |input| self.expr_at(LOOSEST, input)
    }

    /// An expression that has to come next.
    pub(super) fn operand(&self) -> impl Parser<&'s str, Output = Expr<'s>, Error = Fault> {
        self.operand_at(LOOSEST)
    }

    pub(super) fn operand_at(&self, level: Level) -> impl Parser<&'s str, Output = Expr<'s>, Error = Fault> {
        cut(move |input| self.expr_at(level, input))
    }

    pub(super) fn expr_at(&self, level: Level, input: &'s str) -> Parsed<'s, Expr<'s>> {
        self.nested(blank(input), |start| {
            if let Some((offset, rest, expr)) = self.read_ahead.get()
                && (offset, level) == (self.offset(start), LOOSEST)
            {
                return Ok((rest, expr));
            }
            let (mut input, mut left) = self.atom(start)?;
            while let (rest, Some(form)) = self.continuation(left, level, input)? {
                (input, left) = (rest, self.node(self.span(start, rest), form));
            }
            Ok((input, left))
        })
    }

    /// The suffix or operator that continues `left`, if one does.
    fn continuation(&self, left: Expr<'s>, level: Level, input: &'s str) -> Parsed<'s, Option<Form<'s>>> {
        let next = blank(input);
        let continued = match next.as_bytes() {
            [b'(' | b'[', ..] if starts_line(input) => return Ok((input, None)),
            [b'(', ..] => self.call(left, false, &next[1..]),
            [b'!', b'(', ..] => self.call(left, true, &next[2..]),
            [b'[', ..] => self.index(left, &next[1..]),
            [b'=', b'>', ..] if level == LOOSEST => self.lambda(left, next),
            _ => return self.operator(left, level, input),
        };
        continued.map(|(rest, form)| (rest, Some(form)))
    }

    fn operator(&self, left: Expr<'s>, level: Level, input: &'s str) -> Parsed<'s, Option<Form<'s>>> {
        let next = blank(input);
        let Some((operator, length, binds)) = infix(next) else { return Ok((input, None)) };
        let (after, glued) = (&next[length..], next.len() == input.len());
        let is_angle = operator == Infix::Method(Verb::IsLt);
        if (binds < level && !(is_angle && glued)) || ends_expression(operator, input, after) {
            return Ok((input, None));
        }
        let span = self.span(next, after);
        if is_angle {
            return self.angle(left, span, glued, after).map(|(rest, form)| (rest, Some(form)));
        }
        let groups_right = matches!(binds, 0 | 1 | 5);
        let (rest, right) = self.operand_at(binds + u8::from(!groups_right)).parse(after)?;
        let form = match operator {
            Infix::Arrow => {
                let unnamed = Binder { name: Name { text: "_", span: span.point() }, quantity: Quantity::Once };
                Form::Function(self.arena.alloc(unnamed), left, right)
            }
            _ => Form::Infix(operator, span, left, right),
        };
        Ok((rest, Some(form)))
    }

    /// What follows `<`: the arguments of a datatype, or the right side of a comparison.
    fn angle(&self, left: Expr<'s>, sign: Span, glued: bool, input: &'s str) -> Parsed<'s, Form<'s>> {
        let (rest, first) = self.operand_at(COMPARISON + 1).parse(input)?;
        let next = blank(rest);
        if glued && matches!(infix(next), Some((Infix::Arrow | Infix::Pair | Infix::Either, ..))) {
            return fail(Fault::malformed(
                next,
                "a compound first type argument needs parentheses, as in `List<(A & B)>`",
            ));
        }
        let comparison = Ok((rest, Form::Infix(Infix::Method(Verb::IsLt), sign, left, first)));
        let text = match left.form {
            Form::Name(text) if next.starts_with(['>', ',']) => text,
            _ if next.starts_with('>') => return self.malformed(left.span, "only the name of a datatype takes `<..>`"),
            _ => return comparison,
        };
        if self.comparisons.borrow().contains(&sign.start) {
            return comparison;
        }
        match preceded(opt(symbol(",")), sequence(self.expr(), ">")).parse(rest) {
            Ok((rest, mut args)) => {
                args.insert(0, first);
                Ok((rest, Form::Datatype(self.arena.alloc(Name { text, span: left.span }), self.slice(&args))))
            }
            // As in `f(a < b, c)`, where no `>` ever comes.
            Err(Err::Failure(_)) if !glued => {
                self.comparisons.borrow_mut().insert(sign.start);
                comparison
            }
            Err(error) => Err(error),
        }
    }

    fn call(&self, callee: Expr<'s>, has_bang: bool, input: &'s str) -> Parsed<'s, Form<'s>> {
        let marked = opt(symbol("~")).and(self.expr());
        let (rest, args) = terminated(many0(terminated(marked, opt(symbol(",")))), require(")")).parse(input)?;
        let templates = args.iter().take_while(|(mark, _)| mark.is_some()).count();
        if let Some((_, late)) = args[templates..].iter().find(|(mark, _)| mark.is_some()) {
            return self.malformed(late.span, "`~` arguments come before all others");
        }
        let args = self.arena.alloc_slice_fill_iter(args.into_iter().map(|(_, arg)| arg));
        Ok((rest, Form::Call { callee, args, templates: templates.try_into().unwrap_or(u16::MAX), has_bang }))
    }

    fn index(&self, array: Expr<'s>, input: &'s str) -> Parsed<'s, Form<'s>> {
        let (rest, index) = terminated(self.operand(), require("]")).parse(input)?;
        if starts_line(rest) {
            return Ok((rest, Form::Index(array, index, None)));
        }
        opt(preceded(symbol("<-"), self.operand_at(STORED))).map(|value| Form::Index(array, index, value)).parse(rest)
    }

    fn lambda(&self, left: Expr<'s>, arrow: &'s str) -> Parsed<'s, Form<'s>> {
        let Some(binder) = left.binder().filter(|binder| !binder.name.text.contains('.')) else {
            return fail(Fault::malformed(
                arrow,
                "`=>` must follow one plain name; as an operand, a lambda needs parentheses",
            ));
        };
        let (rest, body) = self.nested(&arrow[2..], |input| {
            self.bind(binder.name.text);
            self.body(input)
        })?;
        Ok((rest, Form::Lambda(self.arena.alloc(binder), body)))
    }
}
