//! Operators, by precedence climbing; and lambdas, ranges and generators.

use super::ast::{Binary, Clause, Expr, Form, Generator, Node, Operator};
use super::layout::identifier;
use super::number::starts_number;
use crate::syntax::token::{Fault, Parsed, fail};
use crate::syntax::{Grammar, Part};

type Level = u8;

const COMPARISON: Level = 3;
const LISTS: Level = 4;

/// Each operator with how tightly it binds. One comes before any that it starts with.
const OPERATORS: [(&str, Binary, Level); 23] = [
    ("||", Binary::Or, 1),
    ("&&", Binary::And, 2),
    ("++", Binary::Append, LISTS),
    ("<>", Binary::Cons, LISTS),
    ("<<", Binary::ShiftLeft, 8),
    (">>", Binary::ShiftRight, 8),
    ("==", Binary::Eq, COMPARISON),
    ("!=", Binary::Ne, COMPARISON),
    ("<=", Binary::Le, COMPARISON),
    (">=", Binary::Ge, COMPARISON),
    ("<", Binary::Lt, COMPARISON),
    (">", Binary::Gt, COMPARISON),
    ("|", Binary::BitOr, 5),
    (".|.", Binary::BitOr, 5),
    ("^", Binary::BitXor, 6),
    (".^.", Binary::BitXor, 6),
    ("&", Binary::BitAnd, 7),
    (".&.", Binary::BitAnd, 7),
    ("+", Binary::Add, 9),
    ("-", Binary::Sub, 9),
    ("*", Binary::Mul, 10),
    ("/", Binary::Div, 10),
    ("%", Binary::Mod, 10),
];

impl<'s> Grammar<'s> {
    /// An expression from the first token of `from` to the start of `rest`.
    pub(super) fn ending(&self, from: &'s str, rest: &'s str, form: Form<'s>) -> (&'s str, Expr<'s>) {
        let span = self.span(self.gap(from), rest);
        match form {
            Form::Binary(operator, ..) => self.note(Part::Operator, || operator.sign),
            Form::String(_) | Form::Char(_) | Form::Format(_) => self.note(Part::Text, || span),
            Form::Call { callee: head, .. } | Form::Index(head, _) => self.note(Part::Head, || head.span),
            Form::Negate(_) | Form::Not(_) => self.note(Part::Prefixed, || span),
            _ => {}
        }
        self.note(Part::Construct, || span);
        (rest, self.arena.alloc(Node { span, form }))
    }

    pub(super) fn operator_at(&self, input: &'s str) -> Option<(&'s str, Operator, Level)> {
        let next = self.gap(input);
        let &(text, binary, level) = OPERATORS.iter().find(|(text, ..)| next.starts_with(text))?;
        let rest = &next[text.len()..];
        (!next.starts_with("**") && !next.starts_with("//"))
            .then(|| (rest, Operator { binary, sign: self.span(next, rest) }, level))
    }

    pub(super) fn value(&self, start: &'s str) -> Parsed<'s, Expr<'s>> {
        self.nested(start, |start| {
            let (rest, first) = self.binary(1, start)?;
            if let Some(rest) = self.after("=>", rest) {
                let params = if let Form::Tuple(params) = first.form { params } else { self.slice(&[first]) };
                let (rest, body) = self.value(rest)?;
                return Ok(self.ending(start, rest, Form::Lambda(params, body)));
            }
            let Some(rest) = self.after_word("if", rest) else { return Ok((rest, first)) };
            let (rest, condition) = self.binary(1, rest)?;
            let (rest, otherwise) = self.value(self.expect("`else`", rest)?.0)?;
            Ok(self.ending(start, rest, Form::Conditional { condition, then: first, otherwise }))
        })
    }

    /// An expression with no operator looser than `loosest`.
    fn binary(&self, loosest: Level, start: &'s str) -> Parsed<'s, Expr<'s>> {
        let (mut input, mut left) = self.unary(start)?;
        let mut was_comparison = false;
        while let Some((rest, operator, level)) = self.operator_at(input)
            && level >= loosest
            && !(operator.binary.is_arithmetic() && rest.starts_with('='))
        {
            if std::mem::replace(&mut was_comparison, level == COMPARISON) && level == COMPARISON {
                return self.malformed(operator.sign, "comparisons do not chain: write `a < b && b < c`");
            }
            let (rest, right) = self.nested(rest, |rest| self.binary(level + Level::from(level != LISTS), rest))?;
            (input, left) = self.ending(start, rest, Form::Binary(operator, left, right));
        }
        Ok((input, left))
    }

    fn unary(&self, input: &'s str) -> Parsed<'s, Expr<'s>> {
        let start = self.gap(input);
        let form = match start.as_bytes() {
            [b'-', ..] if !starts_number(start) => Form::Negate,
            [b'!', ..] => Form::Not,
            // Bend's mark of a reusable variable, which a kernel does not need.
            [b'+', ..] => return self.nested(&start[1..], |rest| self.unary(rest)),
            _ => return self.postfix(start),
        };
        let (rest, operand) = self.nested(&start[1..], |rest| self.unary(rest))?;
        Ok(self.ending(start, rest, form(operand)))
    }

    /// An expression, or a range, of which either bound may be left out.
    pub(super) fn selector(&self, start: &'s str) -> Parsed<'s, Expr<'s>> {
        if self.after(":", start).is_some() {
            return self.unexpected("`]`", start);
        }
        if let Some(rest) = self.after("..", start) {
            return self.range(start, None, rest);
        }
        let (rest, first) = self.value(start)?;
        self.after("..", rest).map_or(Ok((rest, first)), |rest| self.range(start, Some(first), rest))
    }

    /// `input` follows the `..`.
    fn range(&self, start: &'s str, from: Option<Expr<'s>>, input: &'s str) -> Parsed<'s, Expr<'s>> {
        if input.starts_with('=') {
            return fail(Fault::malformed(input, "a range leaves out its upper bound: write `a..b + 1`"));
        }
        let ends = |input| self.ends_line(input) || self.gap(input).starts_with([',', ']', ')', ':']);
        // `step` may also be a variable, as in `..step` and `..step step 2`.
        let is_bound = |rest| ends(rest) || self.after_word("step", rest).is_some_and(|rest| !ends(rest));
        let is_step = self.after_word("step", input).is_some()
            && !self
                .binary(1, input)
                .is_ok_and(|(rest, _)| is_bound(rest) || matches!(identifier(self.gap(rest)), "if" | "for"));
        let (rest, to) = if ends(input) || is_step {
            (input, None)
        } else {
            self.binary(1, input).map(|(rest, to)| (rest, Some(to)))?
        };
        let (rest, step) = match self.after_word("step", rest) {
            Some(rest) => self.binary(1, rest).map(|(rest, step)| (rest, Some(step)))?,
            None => (rest, None),
        };
        Ok(self.ending(start, rest, Form::Range { from, to, step }))
    }

    /// What follows a `for`.
    pub(super) fn loop_clauses(&self, mut input: &'s str) -> Parsed<'s, &'s [Clause<'s>]> {
        let mut clauses = Vec::new();
        loop {
            let (rest, clause) = self.loop_clause(input)?;
            clauses.push(clause);
            let is_clause =
                |rest: &&'s str| self.pattern(rest).is_ok_and(|(rest, _)| self.after_word("in", rest).is_some());
            match self.after(",", rest).filter(is_clause).or_else(|| self.after_word("for", rest)) {
                Some(rest) => input = rest,
                None => return Ok((rest, self.slice(&clauses))),
            }
        }
    }

    fn loop_clause(&self, input: &'s str) -> Parsed<'s, Clause<'s>> {
        let (rest, target) = self.pattern(input)?;
        let (start, ()) = self.expect("`in`", rest)?;
        let (rest, first) = self.binary(1, start)?;
        let (rest, source) =
            self.after("..", rest).map_or(Ok((rest, first)), |rest| self.range(start, Some(first), rest))?;
        let (source, is_reversed) = match source.form {
            Form::Call { callee, args: &[range], .. }
                if matches!((&callee.form, &range.form), (Form::Name("reversed"), Form::Range { .. })) =>
            {
                (range, true)
            }
            _ => (source, false),
        };
        if let Form::Range { from: None, .. } | Form::Range { to: None, .. } = source.form {
            return self.malformed(source.span, "the range of a loop needs both bounds, as in `0..n`");
        }
        Ok((rest, Clause { target, source, is_reversed }))
    }

    /// The generator of `element`, if a `for` comes next.
    pub(super) fn generator(&self, element: Expr<'s>, input: &'s str) -> Parsed<'s, Option<Generator<'s>>> {
        let Some(rest) = self.after_word("for", input) else { return Ok((input, None)) };
        let (rest, clauses) = self.loop_clauses(rest)?;
        let (rest, condition) = match self.after_word("if", rest) {
            Some(rest) => self.binary(1, rest).map(|(rest, condition)| (rest, Some(condition)))?,
            None => (rest, None),
        };
        Ok((rest, Some(Generator { element, clauses, condition })))
    }
}
