//! Expressions that start with a token of their own.

use nom::Parser;
use nom::branch::alt;
use nom::character::complete::one_of;
use nom::combinator::{cut, opt, value};
use nom::multi::{many0, separated_list1};
use nom::sequence::{delimited, preceded, separated_pair, terminated};

use super::Grammar;
use super::ast::{Binder, Body, Expr, Form, Rewrite, Statement};
use super::expr::{NO_ARROW, TIGHTEST};
use super::literal::character;
use super::token::{Fault, Parsed, absent, fail, is_reserved, require, sequence, symbol, word};
use crate::term::Quantity;

impl<'s> Grammar<'s> {
    /// `input` starts at a token.
    pub(super) fn atom(&self, input: &'s str) -> Parsed<'s, Expr<'s>> {
        let (rest, form) = match input.as_bytes() {
            [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', ..] => self.named(input),
            [b'(', ..] => return self.parenthesis(input),
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => self.number(input),
            [b'\'', ..] => character(input),
            [b'"', ..] => self.string(input),
            [b'&', b'0', ..] => Ok((&input[2..], Form::Quantity(Quantity::Erased))),
            [b'&', b'1', ..] => Ok((&input[2..], Form::Quantity(Quantity::Once))),
            [b'&', b'2', ..] => Ok((&input[2..], Form::Quantity(Quantity::Many))),
            [b'&', ..] if input[1 + word(&input[1..]).len()..].starts_with('<') => self.read_only(&input[1..]),
            [b'&', ..] => self.dependent(Form::Exists, Quantity::Once, &input[1..]),
            [b'@', ..] => mark(&input[1..]).and_then(|(rest, quantity)| self.dependent(Form::Function, quantity, rest)),
            [b'+', ..] => self.operand_at(TIGHTEST).map(Form::Plus).parse(&input[1..]),
            [b'?', ..] => self.hole(input),
            [b'[', ..] => self.brackets(&input[1..]),
            [b'{', ..] => self.braces(&input[1..]),
            [b'\\', ..] => self.cases(&input[1..]),
            [b'%', ..] => self.rewrite(&input[1..]),
            _ => absent(input, "an expression"),
        }?;
        Ok((rest, self.node(self.span(input, rest), form)))
    }

    fn named(&self, input: &'s str) -> Parsed<'s, Form<'s>> {
        let text = word(input);
        let rest = &input[text.len()..];
        let kind = |quantity| Ok((rest, Form::Kind(self.node(self.span(input, rest), Form::Quantity(quantity)))));
        match text {
            "Type" => kind(Quantity::Once),
            "Data" => kind(Quantity::Many),
            "Quant" => Ok((rest, Form::Quant)),
            "Kind" => delimited(require("("), self.operand(), require(")")).map(Form::Kind).parse(rest),
            "do" => self.do_block(rest),
            "match" => fail(Fault::malformed(input, "a `match` that is an operand needs parentheses")),
            "case" => fail(Fault::malformed(input, "this `case` belongs to no `match`")),
            "return" => {
                fail(Fault::malformed(input, "`return` belongs in a `do` block; elsewhere, write the value alone"))
            }
            _ if is_reserved(text) => absent(input, "an expression"),
            _ => {
                let (rest, name) = self.name(input)?;
                let Some(fields) = rest.strip_prefix('{') else { return Ok((rest, Form::Name(text))) };
                let (rest, fields) = sequence(self.expr(), "}").parse(fields)?;
                Ok((rest, Form::Constructor(self.arena.alloc(name), self.slice(&fields))))
            }
        }
    }

    /// `D<..>`, after `&`.
    fn read_only(&self, input: &'s str) -> Parsed<'s, Form<'s>> {
        let (rest, name) = cut(|input| self.name(input)).parse(input)?;
        let (rest, args) = sequence(self.expr(), ">").parse(&rest[1..])?;
        Ok((rest, Form::ReadOnly(self.arena.alloc(name), self.slice(&args))))
    }

    /// `x: A -> B`, after `@` or `&`.
    fn dependent(
        &self,
        form: fn(&'s Binder<'s>, Expr<'s>, Expr<'s>) -> Form<'s>,
        quantity: Quantity,
        input: &'s str,
    ) -> Parsed<'s, Form<'s>> {
        let domain = delimited(require(":"), self.operand_at(NO_ARROW), require("->"));
        let (rest, (name, domain)) = (cut(|input| self.name(input)), domain).parse(input)?;
        self.bind(name.text);
        self.operand().map(|result| form(self.arena.alloc(Binder { name, quantity }), domain, result)).parse(rest)
    }

    fn hole(&self, input: &'s str) -> Parsed<'s, Form<'s>> {
        let (rest, name) = cut(|input| self.name(input)).parse(&input[1..])?;
        if name.text == "TODO" {
            self.todos.borrow_mut().insert(self.span(input, rest));
        }
        Ok((rest, Form::Hole))
    }

    /// A group, a tuple, or either with the namespace of its operators.
    fn parenthesis(&self, input: &'s str) -> Parsed<'s, Expr<'s>> {
        let items = separated_list1(symbol(","), |input| self.body(input));
        let namespace = opt(preceded(symbol(":"), self.operand()));
        let (rest, (bodies, namespace)) = terminated((items, namespace), require(")")).parse(&input[1..])?;
        let span = self.span(input, rest);
        let as_expr = |(index, body): (usize, &Body<'s>)| {
            let expr = if let Statement::Result(expr) = body { *expr } else { self.node(span, Form::Block(body)) };
            match namespace {
                Some(ty) if index + 1 == bodies.len() => self.node(expr.span, Form::Namespace(expr, ty)),
                _ => expr,
            }
        };
        match &*self.arena.alloc_slice_fill_iter(bodies.iter().enumerate().map(as_expr)) {
            [only] => Ok((rest, only)),
            items => Ok((rest, self.node(span, Form::Tuple(items)))),
        }
    }

    /// A list, or an array of one repeated value.
    fn brackets(&self, input: &'s str) -> Parsed<'s, Form<'s>> {
        let (rest, Some(first)) = opt(self.expr()).parse(input)? else {
            return require("]").map(|_| Form::List(&[])).parse(input);
        };
        if let (rest, Some(ty)) = opt(preceded(symbol(":"), self.operand_at(TIGHTEST))).parse(rest)? {
            let is_depth = cut(alt((value(true, symbol("^")), value(false, symbol("*")))));
            let (rest, (is_depth, size)) = terminated((is_depth, self.operand()), require("]")).parse(rest)?;
            return Ok((rest, Form::Array { value: first, ty, size, is_depth }));
        }
        let (rest, mut items) = preceded(opt(symbol(",")), sequence(self.expr(), "]")).parse(rest)?;
        items.insert(0, first);
        Ok((rest, Form::List(self.slice(&items))))
    }

    /// `{==}`, an equation or an annotation.
    fn braces(&self, input: &'s str) -> Parsed<'s, Form<'s>> {
        if let (rest, Some(_)) = opt((symbol("=="), require("}"))).parse(input)? {
            return Ok((rest, Form::Refl));
        }
        let negated = alt((value(false, symbol("==")), value(true, symbol("!="))));
        let ty = delimited(require(":"), self.operand(), require("}"));
        (self.operand(), opt((negated, self.operand())), ty)
            .map(|(left, right, ty)| match right {
                Some((negated, right)) => Form::Equation { left, right, ty, negated },
                None => Form::Annotated(left, ty),
            })
            .parse(input)
    }

    fn cases(&self, input: &'s str) -> Parsed<'s, Form<'s>> {
        let arm = separated_pair(|input| self.name(input), symbol(":"), self.operand());
        let arms = many0(terminated(arm, opt(symbol(";"))));
        let default = opt(terminated(self.expr(), opt(symbol(";"))));
        delimited(require("{"), (arms, default), require("}"))
            .map(|(arms, default)| Form::Cases(self.slice(&arms), default))
            .parse(input)
    }

    fn rewrite(&self, input: &'s str) -> Parsed<'s, Form<'s>> {
        let name = opt(terminated(|input| self.name(input), symbol("@")));
        let motive = delimited(require(":"), self.operand(), opt(symbol(";")));
        (name, self.operand(), motive, |input| self.body(input))
            .map(|(name, evidence, motive, rest)| {
                Form::Rewrite(self.arena.alloc(Rewrite { name, evidence, motive, rest }))
            })
            .parse(input)
    }
}

/// The quantity that an optional `+` or `-` gives a binder.
pub(super) fn mark(input: &str) -> Parsed<'_, Quantity> {
    let (rest, mark) = opt(one_of("+-")).parse(super::token::blank(input))?;
    let quantity = match mark {
        Some('+') => Quantity::Many,
        Some(_) => Quantity::Erased,
        None => Quantity::Once,
    };
    Ok((rest, quantity))
}
