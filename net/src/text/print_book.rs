//! Writes a Book.

use std::fmt::{self, Display, Formatter};

use rustc_hash::FxHashSet;

use super::token::is_word_character;
use super::{AXES, HOMONYM, SIMPLE_OPS, TYPES, VIEW_OPS, field_ops, spelling};
use crate::{Access, Agent, Book, Calls, Cell, Def, Flat, LayoutId, Net, Op, Port, Scalar, Type, ViewOp, Wire};

impl Display for Wire {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "w{}", self.0)
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(spelling(&TYPES, self))
    }
}

/// Makes each name a word that no other is spelled as.
pub(super) fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut seen = FxHashSet::default();
    let spell = |(index, name): (usize, &String)| {
        let word = name.replace(|c| !is_word_character(c) || c == HOMONYM, "$");
        if seen.insert(word.clone()) { word } else { format!("{word}{HOMONYM}{index}") }
    };
    names.enumerate().map(spell).collect()
}

fn commas(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn layout_name(id: LayoutId) -> String {
    format!("L{}", id.0)
}

fn flat(part: &Flat, constructors: &[String]) -> String {
    match part {
        &Flat::Leaf(scalar) => Type::Scalar(scalar).to_string(),
        Flat::Record(id, fields) => {
            format!("{}({})", constructors[id.0 as usize], commas(fields.iter().map(|field| flat(field, constructors))))
        }
    }
}

impl Display for Book {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let defs = distinct(self.defs.iter().map(|def| &def.name));
        let constructors = distinct(self.constructors.iter().map(|constructor| &constructor.name));
        writeln!(f, "main {}", defs[self.main.index()])?;
        if let Some(finish) = self.finish {
            writeln!(f, "finish {}", defs[finish.index()])?;
        }
        for export in &self.exports {
            let signature = serde_json::to_string(&export.signature).map_err(|_| fmt::Error)?;
            writeln!(f, "export {} = {signature}", defs[export.def.index()])?;
        }
        if self.aliases_arrays {
            writeln!(f, "aliases_arrays")?;
        }
        for (name, constructor) in constructors.iter().zip(&self.constructors).skip(Book::default().constructors.len())
        {
            match &constructor.fields[..] {
                _ if constructor.is_enum => writeln!(f, "constructor {name} enum")?,
                terms if terms.iter().all(|&ty| ty == Type::Any) => writeln!(f, "constructor {name} {}", terms.len())?,
                types => writeln!(f, "constructor {name}({})", commas(types.iter().map(Type::to_string)))?,
            }
        }
        for (id, layout) in (0..).map(LayoutId).zip(&self.layouts) {
            writeln!(f, "layout {} = {}", layout_name(id), flat(&layout.record, &constructors))?;
        }
        for site in &self.sites {
            writeln!(f, "site {}", site.replace(char::is_control, " "))?;
        }
        for ((name, def), _) in defs.iter().zip(&self.defs).zip(self.are_shown()).filter(|(_, is_shown)| *is_shown) {
            let printer = Printer { book: self, defs: &defs, constructors: &constructors, def };
            let mark = |wire| if def.borrowed.contains(&wire) { "&" } else { "" };
            let params = commas(def.param_wires().map(|wire| format!("{}{}", mark(wire), printer.typed(wire))));
            writeln!(f, "\ndef {name}({params}) -> {} {{", commas(def.results.iter().map(Type::to_string)))?;
            printer.net(f, &def.net, 2)?;
            writeln!(f, "}}")?;
        }
        Ok(())
    }
}

impl Book {
    /// For each definition, whether it is more than a part of a model. Those are made again when the text is read.
    pub(super) fn are_shown(&self) -> Vec<bool> {
        let mut is_model = vec![false; self.defs.len()];
        for def in &self.defs {
            def.net.visit(&mut |agent, _| {
                agent.par().iter().flat_map(|par| par.model).for_each(|id| is_model[id.index()] = true)
            });
        }
        let calls = Calls::new(self);
        let mut shown = vec![true; self.defs.len()];
        calls
            .callees_first(self.ids().filter(|id| is_model[id.index()]))
            .iter()
            .for_each(|id| shown[id.index()] = false);
        let others = calls.only(|reference| !is_model[reference.to.index()]);
        let reached = others.callees_first(self.ids().filter(|id| shown[id.index()]).chain(self.roots()));
        reached.iter().for_each(|id| shown[id.index()] = true);
        shown
    }
}

pub(super) struct Printer<'a> {
    pub book: &'a Book,
    pub defs: &'a [String],
    pub constructors: &'a [String],
    pub def: &'a Def,
}

impl Printer<'_> {
    pub fn typed(&self, wire: Wire) -> String {
        format!("{wire}: {}", self.def.wires[wire.index()])
    }

    fn port(&self, port: Port) -> String {
        let Port::Number(scalar, bits) = port else {
            return port.wire().map(|wire| wire.to_string()).unwrap_or_default();
        };
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        let value = match scalar {
            Scalar::Enum | Scalar::Flag | Scalar::Case => self.constructors[bits as usize].clone(),
            Scalar::F32 if !single.is_nan() => format!("{single:?}"),
            Scalar::F64 if !double.is_nan() => format!("{double:?}"),
            Scalar::F32 | Scalar::F64 | Scalar::I16 | Scalar::I32 | Scalar::I64 => format!("{bits:#x}"),
            _ => bits.to_string(),
        };
        format!("{value}:{}", Type::Scalar(scalar))
    }

    fn cell(&self, cell: Cell) -> String {
        match cell {
            Cell::Wire(ty) => ty.to_string(),
            Cell::Record(layout) => layout_name(layout),
        }
    }

    fn access(&self, access: Access) -> String {
        match access {
            Access::Read(cell) => format!("read {}", self.cell(cell)),
            Access::Write(cell) => format!("write {}", self.cell(cell)),
            Access::Update(cell) => format!("update {}", self.cell(cell)),
            Access::Ragged(axis) => format!("ragged {}", spelling(&AXES, &axis)),
            Access::Share(axis) => format!("share {}", spelling(&AXES, &axis)),
            Access::Part(axis) => format!("part {}", spelling(&AXES, &axis)),
        }
    }

    pub fn ports(&self, ports: &[Port]) -> String {
        commas(ports.iter().map(|&port| self.port(port)))
    }

    fn net(&self, f: &mut Formatter, net: &Net, indent: usize) -> fmt::Result {
        for agent in &net.agents {
            write!(f, "{:indent$}", "")?;
            if !agent.outputs.is_empty() {
                write!(f, "{} = ", commas(agent.outputs.iter().map(|&wire| self.typed(wire))))?;
            }
            self.agent(f, agent, indent)?;
            writeln!(f)?;
        }
        writeln!(f, "{:indent$}return({})", "", self.ports(&net.results))
    }

    pub fn agent(&self, f: &mut Formatter, agent: &Agent, indent: usize) -> fmt::Result {
        let inputs = self.ports(&agent.inputs);
        match &agent.op {
            Op::Operate(prim) => write!(f, "{}({inputs})", prim.entry().name),
            Op::View(ViewOp::Update(prim)) => write!(f, "update {}({inputs})", prim.entry().name),
            Op::View(op @ (ViewOp::GetFields(_, id) | ViewOp::SetFields(_, id))) => {
                write!(f, "{} {}({inputs})", spelling(&field_ops(*id), op), layout_name(*id))
            }
            Op::View(op) => write!(f, "{}({inputs})", spelling(&VIEW_OPS, op)),
            Op::Make(id) => write!(f, "make {}({inputs})", self.constructors[id.0 as usize]),
            Op::Open(id) => write!(f, "open {}({inputs})", self.constructors[id.0 as usize]),
            Op::Peek(id) => write!(f, "peek {}({inputs})", self.constructors[id.0 as usize]),
            Op::Text(text) => write!(f, "text({})", commas(text.iter().map(u32::to_string))),
            Op::Closure(def) => write!(f, "closure {}({inputs})", self.defs[def.index()]),
            Op::Call(def) => write!(f, "call {}({inputs})", self.defs[def.index()]),
            Op::Loop(body) => write!(f, "loop {}({inputs})", self.defs[body.index()]),
            Op::Next(_) => write!(f, "next({inputs})"),
            Op::Par(par) => {
                write!(
                    f,
                    "par {}({})",
                    <&str>::from(par.kind),
                    commas(par.views.iter().map(|&view| self.access(view)))
                )?;
                for (role, part) in [("body", Some(par.body)), ("combine", par.combine), ("pack", par.pack)] {
                    part.iter().try_for_each(|part| write!(f, " {role} {}", self.defs[part.index()]))?;
                }
                par.cell.iter().try_for_each(|&cell| write!(f, " cell {}", self.cell(cell)))?;
                write!(f, " ({inputs})")
            }
            Op::Fork(_) => {
                let branches = agent.branches(self.book).into_iter();
                let calls =
                    branches.map(|call| format!("{}({})", self.defs[call.def.index()], self.ports(call.inputs)));
                write!(f, "fork {}", commas(calls))
            }
            Op::Switch(switch) => {
                let Type::Scalar(scalar) = self.def.type_of(agent.inputs[0]) else { return Err(fmt::Error) };
                writeln!(f, "switch({inputs}) {{")?;
                let labels =
                    switch.cases.iter().map(|case| format!("case {}", self.port(Port::Number(scalar, case.0))));
                for (label, arm) in labels.chain(["default".to_owned()]).zip(switch.arms()) {
                    writeln!(f, "{:indent$}{label}", "")?;
                    self.net(f, arm, indent + 2)?;
                }
                write!(f, "{:indent$}}}", "")
            }
            simple => write!(f, "{}({inputs})", spelling(SIMPLE_OPS, simple)),
        }
    }
}
