//! Draws definitions, in the language of Graphviz.

use std::fmt::{self, Formatter};

use rustc_hash::FxHashMap;

use super::print_book::{Printer, distinct};
use crate::{Agent, Book, Net, Op, Port, Wire};

impl Book {
    /// A graph with a box for each definition, or for those of one name. Nothing if none has it.
    ///
    /// An agent is a node, labelled as in the text form, and a wire is an arrow, dashed where it is only read.
    pub fn to_dot(&self, only: Option<&str>) -> Option<String> {
        let defs = distinct(self.defs.iter().map(|def| &def.name));
        let constructors = distinct(self.constructors.iter().map(|constructor| &constructor.name));
        // The instances of a template, and the code lifted out of a def, go with it.
        let is_wanted = |name: &str| {
            only.is_none_or(|only| {
                name.strip_prefix(only).is_some_and(|rest| rest.is_empty() || rest.starts_with(['$', '~']))
            })
        };
        let shown = defs.iter().zip(&self.defs).zip(self.are_shown()).filter(|(_, is_shown)| *is_shown);
        let wanted: Vec<_> = shown.map(|(def, _)| def).filter(|(_, def)| is_wanted(&def.name)).collect();
        let graph = fmt::from_fn(|f| {
            writeln!(f, "digraph book {{\nnode [shape=box, style=rounded, fontname=monospace]\nedge [fontsize=10]")?;
            let mut nodes = 0;
            for &(name, def) in &wanted {
                let printer = Printer { book: self, defs: &defs, constructors: &constructors, def };
                let mut drawing = Drawing { printer, nodes, producers: FxHashMap::default(), arrows: Vec::new() };
                drawing.def(f, name)?;
                nodes = drawing.nodes;
            }
            writeln!(f, "}}")
        });
        (!wanted.is_empty()).then(|| graph.to_string())
    }
}

struct Drawing<'a> {
    printer: Printer<'a>,
    nodes: usize,
    producers: FxHashMap<Wire, usize>,
    /// They are written last, since an arrow inside a box would pull both of its ends in.
    arrows: Vec<String>,
}

impl Drawing<'_> {
    fn def(&mut self, f: &mut Formatter, name: &str) -> fmt::Result {
        let def = self.printer.def;
        writeln!(f, "subgraph cluster_{} {{\nlabel={name:?}", self.nodes)?;
        for wire in def.param_wires() {
            let node = self.node(f, &wire.to_string(), ", shape=circle")?;
            self.producers.insert(wire, node);
        }
        self.net(f, &def.net)?;
        writeln!(f, "}}\n{}", self.arrows.join("\n"))
    }

    fn node(&mut self, f: &mut Formatter, label: &str, attributes: &str) -> Result<usize, fmt::Error> {
        self.nodes += 1;
        writeln!(f, "n{} [label={label:?}{attributes}]", self.nodes).map(|()| self.nodes)
    }

    fn wire(&mut self, port: Port, consumer: usize, is_read: bool) {
        if let Some((wire, producer)) = port.wire().and_then(|wire| self.producers.get_key_value(&wire)) {
            let style = if is_read { ", style=dashed" } else { "" };
            self.arrows.push(format!("n{producer} -> n{consumer} [label=\"{}\"{style}]", self.printer.typed(*wire)));
        }
    }

    /// Gives the node that takes its results.
    fn net(&mut self, f: &mut Formatter, net: &Net) -> Result<usize, fmt::Error> {
        net.agents.iter().try_for_each(|agent| self.agent(f, agent))?;
        let node = self.node(f, &format!("return({})", self.printer.ports(&net.results)), ", shape=plain")?;
        net.results.iter().for_each(|&port| self.wire(port, node, false));
        Ok(node)
    }

    fn agent(&mut self, f: &mut Formatter, agent: &Agent) -> fmt::Result {
        let text = fmt::from_fn(|f| self.printer.agent(f, agent, 0)).to_string();
        let mut node = self.node(f, text.lines().next().unwrap_or_default().trim_end_matches(" {"), "")?;
        for (&port, is_read) in agent.inputs.iter().zip(agent.reads(self.printer.book)) {
            self.wire(port, node, is_read);
        }
        if let Op::Switch(switch) = &agent.op {
            let (choice, labels) = (node, text.lines().filter(|line| line.starts_with("case ") || *line == "default"));
            node = self.node(f, "", ", shape=point")?;
            for (label, arm) in labels.zip(switch.arms()) {
                writeln!(f, "subgraph cluster_{} {{\nlabel={label:?}", self.nodes)?;
                let (first, last) = (self.nodes + 1, self.net(f, arm)?);
                self.arrows.extend([format!("n{choice} -> n{first} [style=dotted]"), format!("n{last} -> n{node}")]);
                writeln!(f, "}}")?;
            }
        }
        self.producers.extend(agent.outputs.iter().map(|&wire| (wire, node)));
        Ok(())
    }
}
