//! Reads a Book, and validates it.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::combinator::{cut, opt};
use nom::multi::{many0, separated_list0, separated_list1};
use nom::sequence::{delimited, preceded, separated_pair};
use rustc_hash::FxHashMap;

use super::token::{Parsed, Problem, keyword, number, refuse, rest_of_line, symbol, word};
use super::{AXES, HOMONYM, SIMPLE_OPS, TYPES, VIEW_OPS, field_ops, meaning};
use crate::{
    Access, Agent, Book, Cell, CtorId, Def, DefId, Flat, LayoutId, Net, Op, Par, Port, Prim, Scalar, Switch, Type,
    ViewOp, Wire,
};
use bend_machine::number::NAT_MAX;
use bend_machine::object::MOST_FIELDS;
use bend_machine::record::MOST_LEVELS;
use bend_machine::term::is_wide;

/// Far above what a compiled match needs, and far below what the stack holds.
const DEEPEST_SWITCH: usize = 10_000;

pub fn parse(text: &str) -> Result<Book, Problem<'_>> {
    let declaration =
        preceded(keyword("constructor"), cut((word, alt((keyword("enum").map(|()| None), fields.map(Some))))));
    let (mut input, (main, finish, exports, aliases, declared)) = (
        preceded(keyword("main"), word),
        opt(preceded(keyword("finish"), word)),
        many0(preceded(keyword("export"), cut((word, preceded(tag("= "), rest_of_line))))),
        opt(keyword("aliases_arrays")),
        many0(declaration),
    )
        .parse(text)?;

    let mut book = Book { aliases_arrays: aliases.is_some(), ..Book::default() };
    let mut reader = Reader::default();
    for (name, fields) in declared {
        if Book::known(name).is_some()
            || reader.constructors.insert(name, CtorId(book.constructors.len() as u32)).is_some()
        {
            return Err(Problem { at: name, message: format!("`{name}` is declared twice") });
        }
        match fields {
            Some(fields) => book.declare(plain(name), fields),
            None => book.declare_enum(plain(name)),
        };
    }
    while let Ok((rest, ())) = keyword("layout")(input) {
        let (rest, (name, record)) = separated_pair(word, symbol("="), |input| reader.flat(input, 0)).parse(rest)?;
        let misfit =
            || Problem { at: name, message: format!("`{name}` does not fit its constructors, or is too large") };
        if reader.layouts.insert(name, book.declare_layout(record).ok_or_else(misfit)?).is_some() {
            return Err(Problem { at: name, message: format!("`{name}` is declared twice") });
        }
        input = rest;
    }
    (input, book.sites) = many0(preceded(tag("site "), rest_of_line)).parse(input)?;
    let mut defs = FxHashMap::default();
    while !input.is_empty() {
        let (rest, name) = preceded(keyword("def"), word).parse(input)?;
        reader.id = reader.def_id(name);
        input = reader.def(name, rest)?.0;
        if defs.insert(reader.id, std::mem::take(&mut reader.def)).is_some() {
            return Err(Problem { at: name, message: format!("`{name}` is defined twice") });
        }
    }
    book.main = reader.def_id(main);
    book.finish = finish.map(|name| reader.def_id(name));
    for (name, signature) in exports {
        let malformed = |error| Problem { at: name, message: format!("`{name}` has no signature: {error}") };
        let signature = serde_json::from_str(&signature).map_err(malformed)?;
        book.exports.push(crate::interface::Export { def: reader.def_id(name), signature });
    }
    for (index, &at) in reader.def_names.iter().enumerate() {
        let missing = || Problem { at, message: format!("`{at}` is not defined") };
        book.defs.push(defs.remove(&DefId(index as u32)).ok_or_else(missing)?);
    }
    let checked = book.check_limits().and_then(|()| book.validate(true));
    checked.map_err(|invalid| Problem { at: text, message: invalid.to_string() })?;
    crate::optimise::add_models(&mut book);
    crate::optimise::name_loops(&mut book);
    book.check_limits().map_err(|invalid| Problem { at: text, message: invalid.to_string() })?;
    Ok(book)
}

/// The types of a constructor's fields, or how many terms they are.
fn fields(input: &str) -> Parsed<'_, Vec<Type>> {
    match number(input) {
        Ok((_, count)) if count > MOST_FIELDS => Err(refuse(input, format!("the limit is {MOST_FIELDS} fields"))),
        Ok((rest, count)) => Ok((rest, vec![Type::Any; count as usize])),
        Err(_) => delimited(symbol("("), separated_list1(symbol(","), ty), symbol(")")).parse(input),
    }
}

fn plain(name: &str) -> String {
    name.split(HOMONYM).next().unwrap_or(name).to_owned()
}

fn ty(input: &str) -> Parsed<'_, Type> {
    let (rest, name) = word(input)?;
    Ok((rest, meaning(&TYPES, name).ok_or_else(|| refuse(name, format!("`{name}` is not a type")))?))
}

fn typed_wire(input: &str) -> Parsed<'_, (&str, Type)> {
    separated_pair(word, symbol(":"), ty).parse(input)
}

fn prim(name: &str) -> Result<Prim, nom::Err<Problem<'_>>> {
    Prim::named(name).ok_or_else(|| refuse(name, format!("`{name}` is not an agent or a primitive")))
}

fn bits(text: &str, scalar: Scalar) -> Option<u64> {
    let bits = match (text.strip_prefix("0x"), scalar) {
        (Some(digits), _) => u64::from_str_radix(digits, 16).ok()?,
        (None, Scalar::F32) => text.parse::<f32>().ok()?.to_bits().into(),
        (None, Scalar::F64) => text.parse::<f64>().ok()?.to_bits(),
        (None, _) => text.parse().ok()?,
    };
    let most = match scalar {
        Scalar::U8 => u8::MAX.into(),
        Scalar::U16 | Scalar::I16 => u16::MAX.into(),
        Scalar::Nat => NAT_MAX,
        _ if is_wide(scalar as u32) => u64::MAX,
        _ => u32::MAX.into(),
    };
    (bits <= most).then_some(bits)
}

#[derive(Default)]
struct Reader<'a> {
    constructors: FxHashMap<&'a str, CtorId>,
    layouts: FxHashMap<&'a str, LayoutId>,
    def_ids: FxHashMap<&'a str, DefId>,
    def_names: Vec<&'a str>,
    /// The definition that is being read.
    id: DefId,
    def: Def,
    wires: FxHashMap<&'a str, Wire>,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn def_id(&mut self, name: &'a str) -> DefId {
        *self.def_ids.entry(name).or_insert_with(|| {
            self.def_names.push(name);
            DefId(self.def_names.len() as u32 - 1)
        })
    }

    fn constructor(&self, name: &'a str) -> Result<CtorId, nom::Err<Problem<'a>>> {
        let found = Book::known(name).or_else(|| self.constructors.get(name).copied());
        found.ok_or_else(|| refuse(name, format!("`{name}` is not a declared constructor")))
    }

    fn flat(&self, input: &'a str, level: usize) -> Parsed<'a, Flat> {
        let (rest, name) = word(input)?;
        let Ok((rest, ())) = symbol("(")(rest) else {
            let Type::Scalar(scalar) = ty(input)?.1 else { return Err(refuse(name, "a layout holds only scalars")) };
            return Ok((rest, Flat::Leaf(scalar)));
        };
        if level == MOST_LEVELS {
            return Err(refuse(name, "this layout nests too deep"));
        }
        let (rest, fields) = separated_list1(symbol(","), |input| self.flat(input, level + 1)).parse(rest)?;
        Ok((symbol(")")(rest)?.0, Flat::Record(self.constructor(name)?, fields)))
    }

    fn declare(&mut self, (name, ty): (&'a str, Type)) -> Result<Wire, nom::Err<Problem<'a>>> {
        let wire = self.def.new_wire(ty);
        match self.wires.insert(name, wire) {
            None => Ok(wire),
            Some(_) => Err(refuse(name, format!("`{name}` has two producers"))),
        }
    }

    fn def(&mut self, name: &str, input: &'a str) -> Parsed<'a, ()> {
        self.wires.clear();
        self.def.name = plain(name);
        let params = separated_list0(symbol(","), (opt(symbol("&")), typed_wire));
        let results = delimited(symbol("->"), separated_list1(symbol(","), ty), symbol("{"));
        let (input, (params, results)) = (delimited(symbol("("), params, symbol(")")), results).parse(input)?;
        self.def.params = params.len();
        self.def.results = results;
        for (borrowed, param) in params {
            let wire = self.declare(param)?;
            self.def.borrowed.extend(borrowed.map(|()| wire));
        }
        let (input, net) = self.net(input)?;
        self.def.net = net;
        symbol("}")(input)
    }

    fn net(&mut self, mut input: &'a str) -> Parsed<'a, Net> {
        self.depth += 1;
        if self.depth > DEEPEST_SWITCH {
            return Err(refuse(input, format!("switches may nest {DEEPEST_SWITCH} deep")));
        }
        let mut agents = Vec::new();
        loop {
            if let Ok((rest, ())) = keyword("return")(input) {
                self.depth -= 1;
                return self.ports(rest).map(|(rest, results)| (rest, Net { agents, results }));
            }
            let (mut rest, outputs) = separated_list0(symbol(","), typed_wire).parse(input)?;
            if !outputs.is_empty() {
                rest = symbol("=")(rest)?.0;
            }
            let (rest, (op, inputs)) = self.op(rest)?;
            let outputs = outputs.into_iter().map(|output| self.declare(output)).collect::<Result<_, _>>()?;
            agents.push(Agent::new(op, inputs, outputs));
            input = rest;
        }
    }

    fn op(&mut self, input: &'a str) -> Parsed<'a, (Op, Vec<Port>)> {
        let (rest, name) = word(input)?;
        let (rest, op) = match name {
            "text" => {
                let (rest, text) =
                    delimited(symbol("("), separated_list0(symbol(","), number), symbol(")")).parse(rest)?;
                return Ok((rest, (Op::Text(text.into()), Vec::new())));
            }
            _ if let Some(op) = meaning(&VIEW_OPS, name) => (rest, Op::View(op)),
            _ if name.contains("_fields") && meaning(&field_ops(LayoutId(0)), name).is_some() => {
                let (rest, layout) = word(rest)?;
                let op = self.layouts.get(layout).and_then(|&id| meaning(&field_ops(id), name));
                (rest, Op::View(op.ok_or_else(|| refuse(layout, format!("`{layout}` is not a declared layout")))?))
            }
            "next" => (rest, Op::Next(self.id)),
            "fork" => return self.fork(rest),
            "par" => self.par(rest)?,
            "switch" => return self.switch(rest),
            "make" | "open" | "peek" | "closure" | "call" | "loop" | "update" => {
                let (rest, target) = word(rest)?;
                let op = match name {
                    "make" => Op::Make(self.constructor(target)?),
                    "open" => Op::Open(self.constructor(target)?),
                    "peek" => Op::Peek(self.constructor(target)?),
                    "closure" => Op::Closure(self.def_id(target)),
                    "loop" => Op::Loop(self.def_id(target)),
                    "call" => Op::Call(self.def_id(target)),
                    _ => Op::View(ViewOp::Update(prim(target)?)),
                };
                (rest, op)
            }
            _ => (rest, meaning(SIMPLE_OPS, name).map_or_else(|| prim(name).map(Op::Operate), Ok)?),
        };
        self.ports(rest).map(|(rest, inputs)| (rest, (op, inputs)))
    }

    fn fork(&mut self, input: &'a str) -> Parsed<'a, (Op, Vec<Port>)> {
        let (rest, calls) = separated_list1(symbol(","), (word, |input| self.ports(input))).parse(input)?;
        let defs = calls.iter().map(|(name, _)| self.def_id(name)).collect();
        Ok((rest, (Op::Fork(defs), calls.into_iter().flat_map(|(_, inputs)| inputs).collect())))
    }

    fn par(&mut self, input: &'a str) -> Parsed<'a, Op> {
        let views = delimited(symbol("("), separated_list0(symbol(","), |input| self.access(input)), symbol(")"));
        let part = |role| opt(preceded(keyword(role), word));
        let parts = (preceded(keyword("body"), word), part("combine"), part("pack"));
        let cell = opt(preceded(keyword("cell"), |input| self.cell(input)));
        let (rest, (kind, views, (body, combine, pack), cell)) = (word, views, parts, cell).parse(input)?;
        let kind = kind.parse().map_err(|_| refuse(kind, format!("`{kind}` is not a kind of `par`")))?;
        let body = self.def_id(body);
        let [combine, pack] = [combine, pack].map(|part| part.map(|name| self.def_id(name)));
        Ok((rest, Op::Par(Box::new(Par { combine, pack, cell, ..Par::new(kind, views, body) }))))
    }

    fn access(&self, input: &'a str) -> Parsed<'a, Access> {
        let (rest, name) = word(input)?;
        let access = match name {
            "read" => Access::Read,
            "write" => Access::Write,
            "update" => Access::Update,
            "part" | "share" | "ragged" => {
                let (rest, axis) = word(rest)?;
                let found = meaning(&AXES, axis).ok_or_else(|| refuse(axis, format!("`{axis}` is not an axis")))?;
                let access = match name {
                    "part" => Access::Part,
                    "share" => Access::Share,
                    _ => Access::Ragged,
                };
                return Ok((rest, access(found)));
            }
            _ => return Err(refuse(name, "expected `read`, `write`, `update`, `part`, `share` or `ragged`")),
        };
        self.cell(rest).map(|(rest, cell)| (rest, access(cell)))
    }

    fn cell(&self, input: &'a str) -> Parsed<'a, Cell> {
        match word(input)? {
            (rest, name) if let Some(&layout) = self.layouts.get(name) => Ok((rest, Cell::Record(layout))),
            (_, name @ "enum") => Err(refuse(name, "a cell is a `flag` or a `case`, and never an `enum`".to_owned())),
            _ => ty(input).map(|(rest, ty)| (rest, Cell::Wire(ty))),
        }
    }

    fn switch(&mut self, input: &'a str) -> Parsed<'a, (Op, Vec<Port>)> {
        let (rest, inputs) = self.ports(input)?;
        let mut input = symbol("{")(rest)?.0;
        let mut cases = Vec::new();
        while let Ok((label, ())) = keyword("case")(input) {
            let (rest, Port::Number(_, bits)) = self.port(label)? else {
                return Err(refuse(label, "expected a number"));
            };
            let (rest, arm) = self.net(rest)?;
            cases.push((bits, arm));
            input = rest;
        }
        let (rest, default) = self.net(keyword("default")(input)?.0)?;
        Ok((symbol("}")(rest)?.0, (Op::Switch(Box::new(Switch { cases, default })), inputs)))
    }

    fn ports(&self, input: &'a str) -> Parsed<'a, Vec<Port>> {
        delimited(symbol("("), separated_list0(symbol(","), |input| self.port(input)), symbol(")")).parse(input)
    }

    fn port(&self, input: &'a str) -> Parsed<'a, Port> {
        let (rest, (text, ty)) = (word, opt(preceded(symbol(":"), ty))).parse(input)?;
        let port = match ty {
            None => self.wires.get(text).map(|&wire| Port::Wire(wire)),
            Some(ty @ Type::Scalar(scalar)) if ty.is_constructor() => {
                Some(Port::Number(scalar, self.constructor(text)?.0.into()))
            }
            Some(Type::Scalar(scalar)) => bits(text, scalar).map(|bits| Port::Number(scalar, bits)),
            Some(_) => None,
        };
        let what = ty.map_or("a wire that has been produced".to_owned(), |ty| format!("a number of type `{ty}`"));
        Ok((rest, port.ok_or_else(|| refuse(text, format!("`{text}` is not {what}")))?))
    }
}
