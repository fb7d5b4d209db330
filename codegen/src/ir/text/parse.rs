//! Reads the text form. A value keeps its number, and `#` starts a comment.

use std::str::FromStr;

use bend_net::Scalar;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while1};
use nom::character::complete::{char, multispace1, u32 as number};
use nom::combinator::{all_consuming, cut, map_opt, opt, verify};
use nom::multi::{many0, many0_count, separated_list0, separated_list1};
use nom::sequence::{delimited, preceded, separated_pair, terminated};
use nom::{IResult, Parser};

use crate::ir::{Entry, Exit, Function, FunctionId, Inst, Module, Op, Operand, Region, Type, Value};

/// A higher number would make a small text take much memory.
const MOST_VALUES: u32 = 1 << 24;

#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    #[error("line {0} is not IR")]
    Syntax(usize),
    #[error("`{0}` is no operation, or its attributes are wrong")]
    Operation(String),
    #[error("{0}")]
    Invalid(String),
}

type Error<'a> = nom::error::Error<&'a str>;
type Typed = Vec<(Value, Type)>;
type Attributed<'a> = (&'a str, Vec<&'a str>);

/// As it is written: a function may be named before it is defined.
struct Line<'a> {
    results: Typed,
    op: Attributed<'a>,
    args: Vec<Operand>,
    blocks: Vec<(Typed, Block<'a>)>,
}

struct Block<'a> {
    lines: Vec<Line<'a>>,
    exit: (Exit, Vec<Operand>),
}

impl FromStr for Module {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Module, ParseError> {
        let head = (preceded(symbol("fn"), word), list(typed), preceded(symbol("->"), list(ty)), parsed());
        let entry = opt(map_opt(attributed, |(name, attributes)| Entry::read(name, &attributes)));
        let (_, written) =
            all_consuming(preceded(blanks, many0((head, entry, cut(block))))).parse(text).map_err(|error| {
                let rest =
                    if let nom::Err::Error(error) | nom::Err::Failure(error) = error { error.input.len() } else { 0 };
                ParseError::Syntax(1 + text[..text.len() - rest].matches('\n').count())
            })?;
        let names: Vec<_> = written.iter().map(|function| function.0.0).collect();
        let mut module = Module::default();
        for ((name, params, results, linkage), entry, body) in written {
            let mut resolver = Resolver { names: &names, types: Vec::new() };
            let body = resolver.region(params, body)?;
            let (name, types) = (name.to_owned(), resolver.types);
            module.add(Function { name, linkage, entry, types, results, body, ..Function::default() });
        }
        module.validate().map(|()| module).map_err(ParseError::Invalid)
    }
}

struct Resolver<'a> {
    names: &'a [&'a str],
    types: Vec<Type>,
}

impl Resolver<'_> {
    fn declare(&mut self, typed: Typed) -> Vec<Value> {
        for &(Value(number), ty) in &typed {
            self.types.resize(self.types.len().max(number as usize + 1), Type::Term);
            self.types[number as usize] = ty;
        }
        typed.into_iter().map(|(value, _)| value).collect()
    }

    fn region(&mut self, params: Typed, Block { lines, exit: (exit, args) }: Block) -> Result<Region, ParseError> {
        let insts = lines.into_iter().map(|line| self.inst(line)).collect::<Result<_, _>>()?;
        Ok(Region { params: self.declare(params), insts, exit, args })
    }

    fn inst(&mut self, Line { results, op: (name, attributes), args, blocks }: Line) -> Result<Inst, ParseError> {
        let function = |name: &str| self.names.iter().position(|&own| own == name).map(|at| FunctionId(at as u32));
        let op = Op::read(name, &attributes, function).ok_or_else(|| ParseError::Operation(name.to_owned()))?;
        let regions = blocks.into_iter().map(|(params, block)| self.region(params, block)).collect::<Result<_, _>>()?;
        Ok(Inst { op, args, results: self.declare(results), regions, origin: Default::default() })
    }
}

fn blanks(input: &str) -> IResult<&str, usize> {
    many0_count(alt((multispace1, preceded(char('#'), take_till(|c| c == '\n'))))).parse(input)
}

fn symbol<'a>(text: &'static str) -> impl Parser<&'a str, Output = &'a str, Error = Error<'a>> {
    terminated(tag(text), blanks)
}

fn word(input: &str) -> IResult<&str, &str> {
    terminated(take_while1(|c: char| c.is_ascii_alphanumeric() || "_.-".contains(c)), blanks).parse(input)
}

fn parsed<'a, T: FromStr>() -> impl Parser<&'a str, Output = T, Error = Error<'a>> {
    map_opt(word, |word| word.parse().ok())
}

fn list<'a, P: Parser<&'a str, Error = Error<'a>>>(
    item: P,
) -> impl Parser<&'a str, Output = Vec<P::Output>, Error = Error<'a>> {
    delimited(symbol("("), separated_list0(symbol(","), item), symbol(")"))
}

fn attributed(input: &str) -> IResult<&str, Attributed<'_>> {
    let attributes = opt(delimited(symbol("<"), separated_list1(symbol(","), word), symbol(">")));
    (word, attributes.map(Option::unwrap_or_default)).parse(input)
}

fn scalar(name: &str) -> Option<Scalar> {
    (0..).map_while(Scalar::from_repr).find(|&scalar| Type::Scalar(scalar).to_string() == name)
}

fn ty(input: &str) -> IResult<&str, Type> {
    let meaning = |word: &str| match (word, word.split_once('x')) {
        ("term", _) => Some(Type::Term),
        ("addr", _) => Some(Type::Addr),
        (_, Some((name, lanes))) => Some(Type::Vector(scalar(name)?, lanes.parse().ok()?)),
        _ => scalar(word).map(Type::Scalar).or_else(|| word.parse().ok().map(Type::View)),
    };
    map_opt(word, meaning).parse(input)
}

fn value(input: &str) -> IResult<&str, Value> {
    delimited(char('%'), verify(number, |&number| number < MOST_VALUES), blanks).map(Value).parse(input)
}

fn typed(input: &str) -> IResult<&str, (Value, Type)> {
    separated_pair(value, symbol(":"), ty).parse(input)
}

fn operand(input: &str) -> IResult<&str, Operand> {
    let constant = |(text, name): (&str, &str)| match (scalar(name)?, text.strip_prefix("0x")) {
        (scalar, Some(digits)) => Some(Operand::Const(scalar, u64::from_str_radix(digits, 16).ok()?)),
        (Scalar::F32, _) => Some(Operand::Const(Scalar::F32, text.parse::<f32>().ok()?.to_bits().into())),
        (Scalar::F64, _) => Some(Operand::Const(Scalar::F64, text.parse::<f64>().ok()?.to_bits())),
        (scalar, _) => Some(Operand::integer(scalar, text.parse::<i128>().ok()? as i64)),
    };
    alt((value.map(Operand::Value), map_opt(separated_pair(word, symbol(":"), word), constant))).parse(input)
}

fn line(input: &str) -> IResult<&str, Line<'_>> {
    let results = opt(terminated(separated_list1(symbol(","), typed), symbol("="))).map(Option::unwrap_or_default);
    let op = verify(attributed, |(name, _): &Attributed| name.parse::<Exit>().is_err());
    let blocks = many0((opt(list(typed)).map(Option::unwrap_or_default), block));
    let line = |(results, op, args, blocks)| Line { results, op, args, blocks };
    (results, op, cut(list(operand)), blocks).map(line).parse(input)
}

fn block(input: &str) -> IResult<&str, Block<'_>> {
    let contents = (many0(line), (parsed(), list(operand))).map(|(lines, exit)| Block { lines, exit });
    preceded(symbol("{"), cut(terminated(contents, symbol("}")))).parse(input)
}
