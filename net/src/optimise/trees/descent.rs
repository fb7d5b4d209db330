//! Finds the arguments of a leaf that are not linear in its number, such as a seed, by going down to it from the root.

use super::linear::Arith;
use super::shape::Tree;
use super::walk::Walk;
use crate::build::Build;
use crate::{Book, DefId, MOST_RANK, Op, Port, Switch, Type};

/// a leaf's number, the leaves, the root's measures, its arguments -> the leaf's `irregular` arguments
pub fn descent(book: &mut Book, tree: &Tree, irregular: &[usize]) -> DefId {
    let types = [&[Type::U32; 2], &tree.node_types()[..]].concat();
    let results: Vec<_> = irregular.iter().map(|&param| tree.def.wires[param]).collect();
    let (build, params) = Build::new(format!("{}$descent", tree.def.name), &types);
    let (number, leaves, (measures, arguments)) =
        (params[0], params[1], params[2..].split_at(MOST_RANK * tree.arrays.len()));

    let (mut arith, mut walk) = (Arith::new(build), Walk::new(tree, arguments, measures.as_chunks().0));
    tree.agents().for_each(|agent| walk.fire(book, &mut arith, agent));
    let each = arith.op("div", &[leaves, Port::u32(tree.children.len() as u32)]);
    let (branch, within) = (arith.op("div", &[number, each]), arith.op("mod", &[number, each]));
    let mut build = arith.build;
    let mut child = |arguments: &[Port]| {
        let (arguments, measures) = walk.child(tree, arguments);
        let inputs = [&[within, each], measures.as_flattened(), &arguments].concat();
        build.arm(|build| build.agent(Op::Call(book.next_id()), inputs, &results))
    };
    let switch = Switch {
        default: child(tree.children[0]),
        cases: (1..).zip(&tree.children[1..]).map(|(bits, arguments)| (bits, child(arguments))).collect(),
    };
    let found = build.agent(Op::Switch(Box::new(switch)), vec![branch], &results);
    let inner = std::mem::take(&mut build.agents);
    let at_leaf = |_: &mut Build| irregular.iter().map(|&param| arguments[param]).collect();
    let found = build.if_equal((leaves, 1), &results, at_leaf, |build| {
        build.agents = inner;
        found
    });
    book.add(build.finish(found, &results))
}
