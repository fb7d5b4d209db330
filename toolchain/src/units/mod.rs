//! Divides generated C into translation units, which are compiled side by side and cached each by its own text.
//!
//! A unit has the common text, the definitions that are placed in it, a copy of each that they might expand, and a
//! declaration of each other that they name. So an edit changes only the units that hold what it touched, and a call
//! crosses between two only if the compiler would not have expanded it.

mod items;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use items::{Item, Kind, identifiers};
use petgraph::Incoming;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, DfsPostOrder, EdgeFiltered, EdgeRef, Reversed, Walker};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Costs are in lines of optimised code, of which gcc compiles some thousands in a second. Starting it on a unit costs
/// a few hundred.
const LEAST_UNIT: usize = 1600;
/// A program that would have more units than this has larger ones, up to a point.
const AMPLE_UNITS: usize = 32;
const MOST_SCALE: usize = 8;
/// With all that it might expand in turn.
const MOST_COPIED: usize = 200;
const LOOP_COST: usize = 60;
const FUNCTION_COST: usize = 12;

/// The source itself, if it is not worth dividing.
pub fn divide(source: &str) -> Vec<String> {
    let program = Program::new(source);
    let units = program.place();
    if units.len() < 2 {
        return vec![source.to_owned()];
    }
    let mut homes = FxHashMap::default();
    units.iter().enumerate().for_each(|(unit, own)| homes.extend(own.iter().map(|&symbol| (symbol, unit))));
    let contents: Vec<_> = units.iter().map(|own| program.contents(own, &homes)).collect();
    // Whether a large function is expanded, and the text of the support, must not depend on where the cuts fall.
    let is_always_shared = |&&symbol: &&NodeIndex| match program.symbols[symbol].kind {
        Kind::Public => false,
        kind => kind == Kind::Auto || program.support.contains(&symbol),
    };
    let declared = contents.iter().flat_map(|contents| &contents.declared);
    let shared = declared.chain(homes.keys().filter(is_always_shared)).copied().collect();
    contents.iter().map(|contents| program.text(contents, &shared)).collect()
}

/// The items that have one name: a definition, and perhaps a prototype.
struct Symbol<'a> {
    name: &'a str,
    kind: Kind,
    items: Vec<usize>,
}

struct Program<'a> {
    items: Vec<Item<'a>>,
    /// An edge is a mention.
    symbols: DiGraph<Symbol<'a>, ()>,
    /// It stands for the common text, which every unit has.
    common: NodeIndex,
    /// Those that lead to nothing of the program's own. They have a unit to themselves, which other programs may share.
    support: BTreeSet<NodeIndex>,
}

struct Contents {
    defined: BTreeSet<NodeIndex>,
    declared: BTreeSet<NodeIndex>,
}

impl<'a> Program<'a> {
    fn new(source: &'a str) -> Program<'a> {
        let (items, mut symbols, mut named) = (items::read(source), DiGraph::new(), FxHashMap::default());
        let common = symbols.add_node(Symbol { name: "", kind: Kind::Hot, items: Vec::new() });
        for (index, item) in items.iter().enumerate() {
            let symbol = item.named.map_or(common, |(kind, name)| {
                *named.entry(name).or_insert_with(|| symbols.add_node(Symbol { name, kind, items: Vec::new() }))
            });
            symbols[symbol].items.push(index);
        }
        for symbol in symbols.node_indices() {
            let words = symbols[symbol].items.iter().flat_map(|&index| identifiers(items[index].text));
            let mentioned: BTreeSet<_> = words.filter_map(|word| named.get(word).copied()).collect();
            mentioned.into_iter().filter(|&other| other != symbol).for_each(|other| {
                symbols.add_edge(symbol, other, ());
            });
        }
        let (mut support, mut users) = (BTreeSet::from_iter(symbols.node_indices()), Dfs::empty(&symbols));
        users.stack.extend(support.iter().filter(|&&it| symbols[it].items.iter().any(|&at| !items[at].is_support)));
        users.iter(Reversed(&symbols)).for_each(|user| _ = support.remove(&user));
        Program { items, symbols, common, support }
    }

    fn own_cost(&self, symbol: NodeIndex) -> usize {
        let Symbol { kind, items, .. } = &self.symbols[symbol];
        let texts = || items.iter().map(|&index| self.items[index].text);
        let lines = FUNCTION_COST + texts().flat_map(str::lines).count();
        match kind {
            Kind::Unoptimised => lines / 6,
            Kind::Light => lines / 2,
            _ => lines + LOOP_COST * texts().flat_map(|text| text.matches(" for (")).count(),
        }
    }

    /// The cost of each definition that lies in just one unit, with those that it might expand.
    fn costs_of_placed(&self) -> FxHashMap<NodeIndex, usize> {
        let is_auto = |symbol: NodeIndex| self.symbols[symbol].kind == Kind::Auto;
        let expansions = EdgeFiltered::from_fn(&self.symbols, |edge| is_auto(edge.target()));
        let (mut placed, mut copied) = (FxHashMap::default(), FxHashMap::default());
        // Callees come before their callers.
        for cycle in kosaraju_scc(&expansions) {
            let cost_of = |&symbol: &NodeIndex| {
                let expanded = self.symbols.neighbors(symbol).filter_map(|callee| copied.get(&callee));
                (self.own_cost(symbol) + expanded.sum::<usize>()).min(2 * LEAST_UNIT)
            };
            let costs: Vec<_> = cycle.iter().map(cost_of).collect();
            let total: usize = costs.iter().sum();
            for (&symbol, cost) in cycle.iter().zip(costs) {
                let has_one_caller = self.symbols.neighbors_directed(symbol, Incoming).count() == 1;
                match self.symbols[symbol].kind {
                    Kind::Type | Kind::Hot | Kind::Fn => None,
                    Kind::Auto if total <= if has_one_caller { LEAST_UNIT } else { MOST_COPIED } => {
                        copied.insert(symbol, total)
                    }
                    _ => placed.insert(symbol, cost),
                };
            }
        }
        placed
    }

    /// The definitions of each unit. Those that call each other are near in the order, and the names choose where it is
    /// cut, so that a unit which grows does not shift all those after it.
    fn place(&self) -> Vec<Vec<NodeIndex>> {
        let mut costs = self.costs_of_placed();
        let public = self.symbols.node_indices().filter(|&symbol| self.symbols[symbol].kind == Kind::Public);
        let mut walk = DfsPostOrder::empty(&self.symbols);
        walk.stack.extend(public.chain([self.common]));
        let (mut order, mut support) = (Vec::new(), Vec::new());
        for symbol in walk.iter(&self.symbols) {
            if self.support.contains(&symbol) { &mut support } else { &mut order }.push(symbol);
            // What enters a function goes with it, where it needs no second copy.
            let is_entry = |&caller: &NodeIndex| {
                self.symbols[symbol].kind == Kind::Auto && self.symbols[caller].kind == Kind::Unoptimised
            };
            order.extend(self.symbols.neighbors_directed(symbol, Incoming).filter(is_entry));
        }
        support.retain(|symbol| costs.contains_key(symbol));
        let scale = (costs.values().sum::<usize>() / (AMPLE_UNITS * LEAST_UNIT) + 1).next_power_of_two();
        let least = LEAST_UNIT * scale.min(MOST_SCALE);
        let (mut units, mut unit, mut total) = (Vec::new(), Vec::new(), 0);
        for (symbol, cost) in order.into_iter().filter_map(|symbol| costs.remove_entry(&symbol)) {
            unit.push(symbol);
            total += cost;
            let chance = FxBuildHasher.hash_one(self.symbols[symbol].name) as usize % (least / 2);
            if total >= 2 * least || (total >= least && chance < cost) {
                units.push(std::mem::take(&mut unit));
                total = 0;
            }
        }
        match units.last_mut() {
            None if total < least => return Vec::new(),
            Some(last) if total < least / 2 => last.extend(unit),
            _ => units.push(unit),
        }
        units.extend(Some(support).filter(|support| !support.is_empty()));
        units
    }

    fn contents(&self, own: &[NodeIndex], homes: &FxHashMap<NodeIndex, usize>) -> Contents {
        let mut contents = Contents { defined: BTreeSet::new(), declared: BTreeSet::new() };
        let (unit, mut pending) = (homes[&own[0]], [own, &[self.common]].concat());
        while let Some(symbol) = pending.pop() {
            if homes.get(&symbol).is_some_and(|&home| home != unit) {
                contents.declared.insert(symbol);
                // Its signature may name a type.
                let head = self.items[self.symbols[symbol].items[0]].head();
                let is_type = |&other: &NodeIndex| self.symbols[other].kind == Kind::Type;
                let types = self.symbols.neighbors(symbol).filter(is_type);
                pending.extend(types.filter(|&ty| identifiers(head).any(|word| word == self.symbols[ty].name)));
            } else if contents.defined.insert(symbol) {
                pending.extend(self.symbols.neighbors(symbol));
            }
        }
        contents
    }

    fn text(&self, contents: &Contents, shared: &BTreeSet<NodeIndex>) -> String {
        let whole =
            contents.defined.iter().flat_map(|&symbol| self.symbols[symbol].items.iter().map(move |&at| (at, symbol)));
        let heads = contents.declared.iter().map(|&symbol| (self.symbols[symbol].items[0], symbol));
        let mut text = String::new();
        for (index, symbol) in whole.chain(heads).collect::<BTreeSet<_>>() {
            let item = &self.items[index];
            if contents.declared.contains(&symbol) {
                text.extend(["extern SHARED_", item.head(), ";\n"]);
            } else {
                text.extend([item.place, if shared.contains(&symbol) { "SHARED_" } else { "" }, item.text]);
            }
        }
        text
    }
}
