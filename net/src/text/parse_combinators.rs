//! Reads `@name = tree & tree ~ tree ..`.

use nom::Parser;
use nom::sequence::{delimited, terminated};
use rustc_hash::FxHashMap;

use super::token::{Parsed, Problem, number, refuse, symbol, word};
use crate::{Combinators, Graph, Symbol, Tree};
use bend_machine::term::MOST_LABEL;

/// Numbers names in the order in which they first appear, and keeps every place where they do.
#[derive(Default)]
struct Names<'a> {
    numbers: FxHashMap<&'a str, usize>,
    mentions: Vec<Vec<&'a str>>,
}

impl<'a> Names<'a> {
    fn mention(&mut self, name: &'a str) -> usize {
        let number = *self.numbers.entry(name).or_insert(self.mentions.len());
        self.mentions.resize_with(self.numbers.len(), Vec::new);
        self.mentions[number].push(name);
        number
    }
}

pub fn parse(text: &str) -> Result<Combinators, Problem<'_>> {
    let mut names = Names::default();
    let mut graphs = FxHashMap::default();
    let mut input = text;
    while !input.is_empty() {
        let (rest, name) = delimited(symbol("@"), word, symbol("=")).parse(input)?;
        let number = names.mention(name);
        let (rest, graph) = graph(name, rest, &mut names)?;
        if graphs.insert(number, graph).is_some() {
            return Err(Problem { at: name, message: format!("`@{name}` is defined twice") });
        }
        input = rest;
    }
    let defined = |(number, mentions): (usize, &Vec<_>)| {
        let at = mentions[0];
        graphs.remove(&number).ok_or_else(|| Problem { at, message: format!("`@{at}` is not defined") })
    };
    let defs = names.mentions.iter().enumerate().map(defined).collect::<Result<_, _>>()?;
    let main = *names.numbers.get("main").ok_or_else(|| Problem { at: text, message: "there is no `@main`".into() })?;
    Ok(Combinators { defs, main })
}

fn graph<'a>(name: &str, input: &'a str, defs: &mut Names<'a>) -> Parsed<'a, Graph> {
    let mut wires = Names::default();
    let (mut input, root) = tree(input, defs, &mut wires)?;
    let mut redexes = Vec::new();
    while let Ok((rest, ())) = symbol("&")(input) {
        let (rest, left) = tree(rest, defs, &mut wires)?;
        let (rest, right) = tree(symbol("~")(rest)?.0, defs, &mut wires)?;
        redexes.push([left, right]);
        input = rest;
    }
    if let Some(ends) = wires.mentions.iter().find(|ends| ends.len() != 2) {
        let at = ends[ends.len().min(3) - 1];
        return Err(refuse(at, format!("a wire has two ends, but `{at}` has {}", ends.len())));
    }
    Ok((input, Graph { name: name.to_owned(), root, redexes, wires: wires.mentions.len() }))
}

fn tree<'a>(mut input: &'a str, defs: &mut Names<'a>, wires: &mut Names<'a>) -> Parsed<'a, Tree> {
    let mut symbols = Vec::new();
    // For each node that is open, its closing bracket and whether its left subtree has been read.
    let mut open = Vec::new();
    loop {
        let (rest, next) = next_symbol(input, defs, wires)?;
        input = rest;
        symbols.push(next);
        if next.is_binary() {
            open.push((if next == Symbol::Con { ")" } else { "}" }, false));
            continue;
        }
        while let Some((bracket, _)) = open.pop_if(|(_, has_left)| *has_left) {
            input = symbol(bracket)(input)?.0;
        }
        match open.last_mut() {
            Some((_, has_left)) => *has_left = true,
            None => return Ok((input, Tree(symbols))),
        }
    }
}

fn next_symbol<'a>(input: &'a str, defs: &mut Names<'a>, wires: &mut Names<'a>) -> Parsed<'a, Symbol> {
    if let Ok((rest, ())) = symbol("(")(input) {
        Ok((rest, Symbol::Con))
    } else if let Ok((rest, ())) = symbol("*")(input) {
        Ok((rest, Symbol::Era))
    } else if let Ok((rest, ())) = symbol("@")(input) {
        word(rest).map(|(rest, name)| (rest, Symbol::Reference(defs.mention(name))))
    } else if let Ok((inside, ())) = symbol("{")(input) {
        if terminated(word, symbol(":")).parse(inside).is_err() {
            return Ok((inside, Symbol::Dup(0)));
        }
        match terminated(number, symbol(":")).parse(inside)? {
            (rest, label) if label <= MOST_LABEL => Ok((rest, Symbol::Dup(label))),
            _ => Err(refuse(inside, format!("a label is at most {MOST_LABEL}"))),
        }
    } else if input.starts_with(|c: char| c.is_ascii_digit()) {
        number(input).map(|(rest, number)| (rest, Symbol::Number(number)))
    } else if input.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        word(input).map(|(rest, name)| (rest, Symbol::Wire(wires.mention(name))))
    } else {
        Err(refuse(input, "expected a tree: `(a b)`, `{a b}`, `*`, `@name`, a number or a wire"))
    }
}
