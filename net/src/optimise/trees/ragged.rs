//! Trees whose leaves differ in depth or in size.
//!
//! An *inspector* goes through the tree on numbers alone, once to count its leaves, and again to write their arguments
//! and the starts of their parts to tables. The loop then reads those.

use super::entry::{Argument, Iterations, Root};
use super::linear::Arith;
use super::shape::{Step, Tree};
use super::walk::{Nest, Walk, along};
use crate::build::{Build, NO_SITE};
use crate::optimise::uses::Uses;
use crate::{Access, Book, DefId, Index, MOST_RANK, Op, Port, Type, ViewOp, Wire};

/// The inspector is serial. On the CPU, forks do better than it with leaves of fewer cells than this, unless those are few.
const LEAST_CELLS: u32 = 256;
const FEW_LEAVES: u32 = 64;
/// A table has two cells to spare.
const MOST_LEAVES: u32 = (1 << 31) - 2;

pub struct Ragged {
    /// The parameters that have a table. After those, each array has one.
    tabled: Vec<usize>,
    counter: DefId,
    inspector: DefId,
    leaf: DefId,
    /// Whether a leaf does enough to pay for its line in the tables.
    pub pays: bool,
}

impl Ragged {
    pub fn of(book: &mut Book, tree: &Tree) -> Option<Ragged> {
        tree.combine.as_ref().is_none_or(|combine| combine.is_associative).then_some(())?;
        let leaf = tree.as_iteration(tree.leaf()).ok()?;
        let uses = Uses::new(&leaf);
        let varies = |&param: &usize| {
            leaf.wires[param].is_scalar() && !tree.is_invariant(param) && uses.count(Wire(param as u32)) > 0
        };
        let tabled: Vec<_> = (0..leaf.params).filter(varies).collect();
        let pays = !tree.arrays.is_empty() && leaf.net.any(|agent, _| agent.is_costly());
        let (counter, inspector) = (inspector(book, tree, None), inspector(book, tree, Some(&tabled)));
        Some(Ragged { tabled, counter, inspector, leaf: book.add(leaf), pays })
    }

    pub fn iterations(&self, book: &Book, tree: &Tree, arith: &mut Arith, root: &Root) -> Iterations {
        let most = match root.measures.first() {
            Some(&[first, ref others @ ..]) if !book.is_for_device => {
                let cells = others.iter().fold(first, |cells, &extent| arith.op("mul", &[cells, extent]));
                let most = arith.op("div", &[cells, Port::u32(LEAST_CELLS)]);
                arith.op("max", &[most, Port::u32(FEW_LEAVES)])
            }
            _ => Port::u32(MOST_LEAVES),
        };
        let node = [root.measures.as_flattened(), &root.arguments].concat();
        let count = arith.build.call(book, self.counter, [&[Port::u32(0), most], &node[..]].concat())[0];
        let holds = arith.op("is_le", &[count, most]);
        // With a limit of none, the second pass stops at its first leaf.
        let is_wanted = arith.op("to_u32", &[holds]);
        let wanted = arith.op("mul", &[count, is_wanted]);
        let length = arith.op("add", &[wanted, Port::u32(2)]);

        let build = &mut arith.build;
        let types = self.tabled.iter().map(|&param| tree.def.wires[param]).chain(tree.arrays.iter().map(|_| Type::U32));
        let zeros =
            types.filter_map(|ty| if let Type::Scalar(it) = in_table(ty) { Some(Port::sample(it)) } else { None });
        let tables: Vec<_> =
            zeros.map(|zero| build.view(ViewOp::NEW_SLICE, &[length, zero, NO_SITE], Type::Array)).collect();
        let filled = build.call(book, self.inspector, [&[Port::u32(0), wanted], &tables[..], &node].concat());
        let mut tables: Vec<_> =
            filled[1..].iter().map(|&table| build.view(ViewOp::Freeze, &[table], Type::Frozen)).collect();
        let starts = tables.split_off(self.tabled.len());
        let mut arguments: Vec<_> = root.arguments.iter().copied().map(Argument::Same).collect();
        self.tabled.iter().zip(tables).for_each(|(&param, table)| arguments[param] = Argument::Tabled(table));
        Iterations { holds, count, access: Access::Ragged, steps: starts, arguments, descent: None, leaf: self.leaf }
    }
}

/// The type of the cells in a table of such arguments. A `case` holds the number of any constructor.
pub(super) fn in_table(ty: Type) -> Type {
    if ty.is_constructor() { Type::CASE } else { ty }
}

/// the leaves so far, the most, tables, a node's measures, its arguments -> the leaves, tables
///
/// It gives more than the most if there are, or if a split would stop the run.
fn inspector(book: &mut Book, tree: &Tree, tabled: Option<&[usize]>) -> DefId {
    let tables = vec![Type::Array; tabled.map_or(0, |tabled| tabled.len() + tree.arrays.len())];
    let (types, results) =
        ([&[Type::U32; 2], &tables[..], &tree.node_types()].concat(), [&[Type::U32], &tables[..]].concat());
    let (build, params) = Build::new(format!("{}$inspector", tree.def.name), &types);
    let (count, most, (tables, node)) = (params[0], params[1], params[2..].split_at(tables.len()));
    let (measures, arguments) = node.split_at(MOST_RANK * tree.arrays.len());
    let (mut arith, mut walk, mut nest) =
        (Arith::new(build), Walk::new(tree, arguments, measures.as_chunks().0), Nest::default());

    let past = arith.op("inc", &[most]);
    let give_up = |_: &mut Build| [&[past], tables].concat();
    let has_room = arith.op("is_le", &[count, most]);
    nest.enter_if(&mut arith.build, has_room, give_up);
    let record = |build: &mut Build| {
        let (next, mut tables) = (build.op("U32.inc", &[count]), tables.iter().copied());
        let mut results = vec![next];
        for (&param, table) in tabled.unwrap_or_default().iter().zip(&mut tables) {
            let argument = build.cast(arguments[param], in_table(tree.def.wires[param]));
            results.push(build.view(ViewOp::Set(Index::Exact), &[table, count, argument], Type::Array));
        }
        for ((array, measures), table) in tree.arrays.iter().zip(measures.chunks(MOST_RANK)).zip(tables) {
            let start = build.view(ViewOp::Get(Index::Exact), &[table, count], Type::U32);
            let end = build.op("U32.add", &[start, measures[along(array.axis)]]);
            results.push(build.view(ViewOp::Set(Index::Exact), &[table, next, end], Type::Array));
        }
        results
    };
    for step in &tree.path {
        match *step {
            Step::Fire(agent) => {
                walk.fire(book, &mut arith, agent);
                if let Some(is_inside) = walk.cuts_inside(&mut arith, agent) {
                    nest.enter_if(&mut arith.build, is_inside, give_up);
                }
            }
            Step::Test(test) => nest.enter(&mut arith.build, walk.port(test.number), test.cases(), record),
        }
    }
    let mut build = arith.build;
    let visit = |state: Vec<Port>, arguments: &&[Port]| {
        let (arguments, measures) = walk.child(tree, arguments);
        let inputs = [&[state[0], most], &state[1..], measures.as_flattened(), &arguments].concat();
        build.agent(Op::Call(book.next_id()), inputs, &results)
    };
    let state = tree.children.iter().fold([&[count], tables].concat(), visit);
    let state = nest.close(&mut build, state, &results);
    book.add(build.finish(state, &results))
}
