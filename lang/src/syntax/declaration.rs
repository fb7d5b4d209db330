//! Datatypes, laws and defs.

use nom::branch::alt;
use nom::bytes::complete::take_until;
use nom::character::complete::char;
use nom::combinator::{cut, opt, value};
use nom::multi::{many0, many1};
use nom::sequence::{delimited, preceded, terminated};
use nom::{Finish, Parser};

use super::ast::{Binder, Clause, Constructor, Datatype, Declaration, Def, DefBody, Law, Name, Param};
use super::atom::mark;
use super::habits::explain;
use super::token::{Fault, Parsed, blank, fail, keyword, require, sequence, symbol, word};
use super::{Grammar, Part};
use crate::diagnostic::{Diagnostic, Result};
use crate::term::Quantity;

impl<'s> Grammar<'s> {
    /// After an error, it goes on at the next line that starts a declaration.
    pub(super) fn declarations(&self, mut input: &'s str) -> Result<Vec<Declaration<'s>>> {
        let (mut declarations, mut errors) = (Vec::new(), Vec::new());
        // What seems to start a declaration, and does not start one, is the rest of the one before.
        let mut current = self.offset(blank(input));
        while !blank(input).is_empty() && !Diagnostic::are_enough(&errors) {
            let start = blank(input);
            if starts_declaration(start) {
                current = self.offset(start);
            }
            match self.nested(start, |input| self.declaration(input)).finish() {
                Ok((rest, declaration)) => {
                    self.bind(declaration.name().text);
                    self.note(Part::Declaration, || self.span(start, rest));
                    declarations.push(declaration);
                    input = rest;
                }
                Err(fault) => {
                    let error = fault.diagnose(self.file);
                    let stopped = self.file.range(error.span()).start.max(self.offset(start) + 1);
                    let bytes = self.file.text.as_bytes();
                    let next = (stopped..bytes.len())
                        .find(|&at| bytes[at - 1] == b'\n' && starts_declaration(&self.file.text[at..]));
                    input = &self.file.text[next.unwrap_or(bytes.len())..];
                    errors.push(explain(error, self.file, current).of_syntax());
                }
            }
        }
        Diagnostic::all(errors).map(|()| declarations)
    }

    fn declaration(&self, input: &'s str) -> Parsed<'s, Declaration<'s>> {
        if input.starts_with('@') {
            let (rest, decorators) = decorators(input)?;
            return preceded(cut(keyword("def")), |rest| self.def(input, decorators, rest)).parse(rest);
        }
        let (first, rest) = input.split_at(word(input).len());
        match first {
            "def" => self.def(input, Decorators::default(), rest),
            "law" => self.law(rest),
            "type" => self.datatype(rest),
            "import" => fail(Fault::malformed(input, "imports come before all declarations, one to a line")),
            "case" => fail(Fault::malformed(input, "this `case` belongs to no `match`")),
            _ => fail(Fault::expected(input, "`def`, `law` or `type`")),
        }
    }

    /// A name that has to come next, and that is in scope from here on.
    fn declared_name(&self, input: &'s str) -> Parsed<'s, Name<'s>> {
        let (rest, name) = cut(|input| self.name(input)).parse(input)?;
        self.bind(name.text);
        Ok((rest, name))
    }

    fn datatype(&self, input: &'s str) -> Parsed<'s, Declaration<'s>> {
        let params = opt(preceded(symbol("<"), |input| self.params(">", false, input)));
        let kind = delimited(cut(keyword("is")), self.operand(), require(":"));
        let fields = preceded(require("{"), |input| self.params("}", false, input));
        let constructor = (|input| self.name(input), fields).map(|(name, fields)| Constructor { name, fields });
        let (rest, (name, params, kind, constructors)) =
            (|input| self.declared_name(input), params, kind, many0(constructor)).parse(input)?;
        let datatype = Datatype { name, params: params.unwrap_or(&[]), kind, constructors: self.slice(&constructors) };
        Ok((rest, Declaration::Datatype(self.arena.alloc(datatype))))
    }

    fn law(&self, input: &'s str) -> Parsed<'s, Declaration<'s>> {
        let name = terminated(|input| self.declared_name(input), require(":"));
        let (rest, (name, clauses, claim)) =
            (name, many0(|input| self.clause(input)), |input| self.body(input)).parse(input)?;
        self.templates_first(clauses.iter().map(|clause| &clause.param), rest)?;
        Ok((rest, Declaration::Law(self.arena.alloc(Law { name, clauses: self.slice(&clauses), claim }))))
    }

    fn clause(&self, input: &'s str) -> Parsed<'s, Clause<'s>> {
        let (start, exists) = alt((value(false, keyword("for")), value(true, keyword("exs")))).parse(input)?;
        let (rest, param) = cut(|input| self.param(input)).parse(start)?;
        if param.ty.is_none() {
            return fail(Fault::expected(blank(rest), "`:`"));
        }
        if exists && param.binder.quantity != Quantity::Once {
            return fail(Fault::malformed(blank(start), "the name after `exs` takes no mark"));
        }
        opt(preceded(keyword("where"), self.operand())).map(|condition| Clause { exists, param, condition }).parse(rest)
    }

    fn def(&self, start: &'s str, decorators: Decorators, input: &'s str) -> Parsed<'s, Declaration<'s>> {
        let params = preceded(require("("), |input| self.params(")", true, input));
        let result = terminated(opt(preceded(symbol("->"), self.operand())), require(":"));
        let Decorators { is_unsafe, is_in_place, is_kernel } = decorators;
        let body = |input| match is_kernel {
            true => self.kernel_block("", input).map(|(rest, block)| (rest, DefBody::Kernel(block))),
            false => {
                let foreign = many1(foreign_import).map(|_| DefBody::Foreign);
                alt((foreign, (|input| self.body(input)).map(DefBody::Ordinary))).parse(input)
            }
        };
        let (rest, (name, question, params, result, body)) =
            (|input| self.declared_name(input), opt(char('?')), params, result, body).parse(input)?;
        let def = Def {
            span: self.span(start, rest),
            name,
            is_unsafe: is_unsafe || question.is_some(),
            is_in_place,
            params,
            result,
            body,
        };
        Ok((rest, Declaration::Def(self.arena.alloc(def))))
    }

    fn params(&self, closer: &'static str, of_def: bool, input: &'s str) -> Parsed<'s, &'s [Param<'s>]> {
        let (rest, params) = sequence(|input| self.param(input), closer).parse(input)?;
        if let Some(marked) = params.iter().find(|param| param.is_template && !of_def) {
            return self.malformed(marked.binder.name.span, "only a def or a law has `~` parameters");
        }
        self.templates_first(params.iter(), rest)?;
        Ok((rest, self.slice(&params)))
    }

    fn param(&self, input: &'s str) -> Parsed<'s, Param<'s>> {
        let marks = alt((value((true, Quantity::Erased), symbol("~")), mark.map(|quantity| (false, quantity))));
        let (rest, ((is_template, quantity), name)) = (marks, |input| self.name(input)).parse(input)?;
        let (rest, ty) = opt(preceded(symbol(":"), self.operand())).parse(rest)?;
        if ty.is_none() && quantity != Quantity::Once {
            return self
                .malformed(name.span, "a marked parameter needs a type, and a def that fills a law takes no marks");
        }
        self.bind(name.text);
        let quantity = if ty.is_some() { quantity } else { Quantity::Erased };
        Ok((rest, Param { binder: Binder { name, quantity }, is_template, ty }))
    }

    fn templates_first<'a>(&self, params: impl Iterator<Item = &'a Param<'s>>, rest: &'s str) -> Parsed<'s, ()>
    where
        's: 'a,
    {
        match params.skip_while(|param| param.is_template).find(|param| param.is_template) {
            Some(late) => self.malformed(late.binder.name.span, "`~` parameters come before all others"),
            None => Ok((rest, ())),
        }
    }
}

fn starts_declaration(input: &str) -> bool {
    matches!(word(input), "def" | "law" | "type")
        || ["@unsafe", "@in_place", "@kernel"].iter().any(|word| input.starts_with(word))
}

#[derive(Clone, Copy, Default)]
struct Decorators {
    is_unsafe: bool,
    is_in_place: bool,
    is_kernel: bool,
}

/// The `@` words before a def, in any order.
fn decorators(mut input: &str) -> Parsed<'_, Decorators> {
    let mut found = Decorators::default();
    while let Some(after) = blank(input).strip_prefix('@') {
        let (name, rest) = blank(after).split_at(word(blank(after)).len());
        let flag = match name {
            "unsafe" => &mut found.is_unsafe,
            "in_place" => &mut found.is_in_place,
            "kernel" => &mut found.is_kernel,
            _ => {
                return fail(Fault::malformed(blank(input), "the decorators are `@kernel`, `@in_place` and `@unsafe`"));
            }
        };
        if std::mem::replace(flag, true) {
            return fail(Fault::malformed(blank(input), "this decorator is given twice"));
        }
        input = rest;
    }
    Ok((input, found))
}

/// One `import "file"` of a foreign def. The checker never opens the file.
fn foreign_import(input: &str) -> Parsed<'_, ()> {
    let (start, _) = keyword("import")(input)?;
    let (rest, path) = delimited(require("\""), cut(take_until("\"")), char('"')).parse(start)?;
    if !path.ends_with(".c") && !path.ends_with(".js") {
        return fail(Fault::malformed(blank(start), "a foreign file's name ends in `.c` or `.js`"));
    }
    Ok((rest, ()))
}
