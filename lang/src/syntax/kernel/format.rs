//! Formatted text: `f"step {k:5d}"`.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{char, none_of, one_of, u32 as count};
use nom::combinator::{opt, value};
use nom::multi::many0;
use nom::sequence::preceded;

use super::ast::{Form, Piece, Specifier};
use crate::source::Span;
use crate::syntax::Grammar;
use crate::syntax::literal::escape;
use crate::syntax::token::{Fault, Parsed, fail};

impl<'s> Grammar<'s> {
    /// `start` is at the `f`.
    pub(super) fn format(&self, start: &'s str) -> Parsed<'s, Form<'s>> {
        let (mut input, mut pieces) = (&start[2..], Vec::new());
        loop {
            let plain = alt((value('{', tag("{{")), value('}', tag("}}")), none_of("\"\\{}"))).map(u32::from);
            let (rest, text) = many0(alt((plain, escape))).parse(input)?;
            pieces.extend((!text.is_empty()).then(|| Piece::Text(self.slice(&text))));
            input = match rest.as_bytes() {
                [b'"', ..] => return Ok((&rest[1..], Form::Format(self.slice(&pieces)))),
                [b'{', ..] => self.bracketed("`}`", &rest[1..], |input| self.field(input, &mut pieces))?.0,
                [b'}', ..] => {
                    return fail(Fault::malformed(rest, "in formatted text, a `}` by itself is written `}}`"));
                }
                _ => return fail(Fault::malformed(start, "this string is never closed")),
            };
        }
    }

    /// What stands between braces. `{x=}` shows the expression's text before its value.
    fn field(&self, start: &'s str, pieces: &mut Vec<Piece<'s>>) -> Parsed<'s, ()> {
        let (mut rest, shown) = self.value(start)?;
        if let Some(after) = self.after("=", rest) {
            rest = self.gap(after);
            let text: Vec<_> = start[..start.len() - rest.len()].chars().map(u32::from).collect();
            pieces.push(Piece::Text(self.slice(&text)));
        }
        let (rest, specifier) =
            self.after(":", rest).map_or(Ok((rest, Specifier::default())), |rest| self.specifier(rest))?;
        pieces.push(Piece::Value(shown, specifier));
        Ok((rest, ()))
    }

    fn specifier(&self, start: &'s str) -> Parsed<'s, Specifier> {
        let alignment = alt(((none_of("}").map(Some), one_of("<>^")), one_of("<>^").map(|align| (None, align))));
        let (rest, (alignment, plus, zero)) = (opt(alignment), opt(char('+')), opt(char('0'))).parse(start)?;
        let (rest, (width, separator, precision, style)) =
            (opt(count), opt(one_of(",_")), opt(preceded(char('.'), count)), opt(one_of("dxXobfeg%s"))).parse(rest)?;
        if !rest.starts_with('}') {
            let why = "a format is like `5d`, `04x`, `8.2f`, `.3e`, `g` or `<10`: alignment, `+`, `0`, width, `,`, precision and style";
            return fail(Fault::malformed(rest, why));
        }
        let (fill, align) = alignment.map_or((None, None), |(fill, align)| (fill, Some(align)));
        let position = |rest| self.file.start + self.offset(rest) as u32;
        let span = Span { start: position(start), end: position(rest) };
        let (has_plus, has_zeros) = (plus.is_some(), zero.is_some());
        Ok((rest, Specifier { span, fill, align, has_plus, has_zeros, width, separator, precision, style }))
    }
}
