//! Passes that rebuild a tree, or two at once, mostly as they found them. Fused rules run those in place.

use std::rc::Rc;

use super::Generator;
use super::body::open;
use super::code::{Code, Let, commas};
use super::definition::{Def, Mark};
use super::expression::construct;
use super::number::Number;
use super::types::{Type, U32};

struct Pass<'a> {
    def: &'a Rc<Def>,
    tree: &'a Type,
    /// How many trees it takes and gives. A key follows those that it takes, and perhaps a total those that it gives.
    trees: usize,
    results: &'a [Type],
    /// Whether it goes down only one child of each node, and changes little else.
    descends: bool,
}

/// A node that has been matched.
#[derive(Clone)]
struct Node {
    constructor: usize,
    /// The slot that stands for each field.
    fields: Vec<usize>,
}

impl Generator {
    /// Passes over the tree in this slot, whose type is closed.
    pub(super) fn tree_statement(&mut self, slot: usize) -> Let {
        let (tree, trees) = (self.scope.type_of(slot), 1 + self.choose.below(2));
        let mut results = vec![tree.clone(); trees];
        results.extend(self.choose.chance(30).then_some(U32));
        let mark = if self.may_share(&tree) { Mark::Reusable } else { Mark::Once };
        let parameters = [vec![(mark, tree.clone()); trees], vec![(Mark::Reusable, U32)]].concat();
        let descends = trees == 1 && self.choose.chance(50);
        let def = self.define(parameters, &Type::tuple(&results), |this, def| {
            this.match_trees(&Pass { def, tree: &tree, trees, results: &results, descends }, &[])
        });
        let mut arguments = vec![self.scope.take(slot)];
        arguments.extend((trees == 2).then(|| self.leaf(&tree)));
        arguments.push(self.leaf(&U32));
        let call = self.call_with(&def, arguments);
        self.bind(&results, call)
    }

    fn match_trees(&mut self, pass: &Pass, nodes: &[Node]) -> Code {
        if nodes.len() == pass.trees {
            if !pass.descends {
                return self.rebuild_trees(pass, nodes.to_vec(), None);
            }
            let bit = Number::U32.verb("and", [Code::variable(pass.trees), Code::count(1 << self.choose.below(2))]);
            let is_clear = Number::U32.comparison("eq", [bit, Code::count(0)]);
            return self.either(is_clear, |this, side| this.rebuild_trees(pass, nodes.to_vec(), Some(side)));
        }
        let (scrutinee, constructors) = (self.scope.take(nodes.len()), pass.tree.constructors());
        let arms = self.arms(constructors.len(), |this, constructor| {
            let ((name, types), first) = (&constructors[constructor], this.scope.variables.len());
            let pattern = format!("{name}{{{}}}", commas(types.iter().map(|ty| this.binder(ty))));
            let node = Node { constructor, fields: (first..first + types.len()).collect() };
            (pattern, this.match_trees(pass, &[nodes, &[node]].concat()))
        });
        Code::cases(scrutinee, arms, open)
    }

    fn rebuild_trees(&mut self, pass: &Pass, mut nodes: Vec<Node>, side: Option<usize>) -> Code {
        let lets = self.recur_on_children(pass, &mut nodes, side);
        if self.choose.chance(10) {
            nodes.reverse();
        }
        let mut results: Vec<_> = nodes.iter().map(|node| self.rebuild_node(pass, node)).collect();
        results
            .extend(pass.results.get(pass.trees).map(|_| Number::U32.verb("add", [(); 2].map(|()| self.leaf(&U32)))));
        Code::tuple(results).after(lets)
    }

    /// Afterwards each child that a call took stands for the call's result. With a `side`, only that child is taken.
    fn recur_on_children(&mut self, pass: &Pass, nodes: &mut [Node], side: Option<usize>) -> Vec<Let> {
        let children = |node: &Node| -> Vec<_> {
            (0..node.fields.len()).filter(|&field| self.scope.type_of(node.fields[field]) == *pass.tree).collect()
        };
        let mut children: Vec<_> = nodes.iter().map(children).collect();
        if self.choose.chance(20) {
            children[0].reverse();
        }
        if let Some(side) = side {
            children[0] = children[0].get(side).into_iter().copied().collect();
        }
        let call = |turn: usize| {
            let taken =
                nodes.iter().zip(&children).map(|(node, children)| self.scope.take(node.fields[children[turn]]));
            let key = Number::U32.verb("add", [Code::variable(pass.trees), Code::count(turn + side.unwrap_or(0) + 1)]);
            let arguments = taken.chain([key]).collect();
            self.call_with(pass.def, arguments)
        };
        let mut calls: Vec<_> = (0..children.iter().map(Vec::len).min().unwrap_or(0)).map(call).collect();
        let mut lets = Vec::new();
        if calls.len() > 1 && self.choose.chance(self.features.forks) {
            let slots = self.scope.variables.len()..self.scope.variables.len() + calls.len();
            lets.push(self.fork(&vec![pass.def.result.clone(); calls.len()], calls));
            calls = slots.map(|slot| self.scope.take(slot)).collect();
        }
        for (turn, call) in calls.into_iter().enumerate() {
            for (slot, (node, children)) in (self.scope.variables.len()..).zip(nodes.iter_mut().zip(&children)) {
                node.fields[children[turn]] = slot;
            }
            lets.push(self.bind(pass.results, call));
        }
        lets
    }

    fn rebuild_node(&mut self, pass: &Pass, node: &Node) -> Code {
        let tree = pass.tree;
        self.scope.is_plain = true;
        if self.choose.chance(8) {
            return self.expression(tree, 1);
        }
        let field = |&slot: &usize| {
            let ty = self.scope.type_of(slot);
            let keeps = self.choose.chance(if ty == *tree || pass.descends { 90 } else { 50 });
            let is_there = self.scope.available(|_| true).contains(&slot);
            if keeps && is_there { self.scope.take(slot) } else { self.expression(&ty, usize::from(ty != *tree)) }
        };
        construct(tree, node.constructor, node.fields.iter().map(field).collect())
    }
}
