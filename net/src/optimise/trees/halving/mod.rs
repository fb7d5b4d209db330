//! Trees that halve an interval of any length, down to single cells.
//!
//! Each argument is guessed to be one of a few linear forms in the interval's ends, from which branches change it. The
//! guess is then proved by induction: with those forms for a node, its branches get the same forms of their intervals.

mod proof;

use proof::prove;

use super::entry::{Argument, Iterations, Root};
use super::linear::{Arith, TRUE};
use super::shape::{Step, Tree};
use super::walk::{Measures, Walk, along};
use crate::build::Build;
use crate::optimise::uses::Uses;
use crate::{Access, Axis, Book, Def, DefId, Net, Port, Scalar, Type};

const MOST_CELLS: u32 = 1 << 31;
/// The largest constant in a test, and the most conversions on the way to it.
const SMALL: i64 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It never changes, or is an array.
    Fixed,
    /// It moves with the interval's start, by a step for each cell.
    Start,
    /// The `Start` at this index, plus the length, less one if it is the interval's last cell.
    End(usize, u32),
    Length,
    /// It falls by one at each level, and only ends the recursion.
    Fuel,
}

/// A literal, or else a parameter that never changes.
type Scale = Port;

pub struct Halving {
    roles: Vec<Role>,
    /// For each parameter that is a `Start` or an array, its step.
    scales: Vec<Scale>,
    /// Whether a leaf with no fuel left does something else.
    needs_spare_fuel: bool,
    leaf: DefId,
}

/// A node with some interval.
struct Node<'a> {
    arith: Arith,
    walk: Walk<'a>,
    arguments: Vec<Port>,
    length: Port,
}

impl<'a> Node<'a> {
    /// What is not given has a wire.
    fn new(tree: &Tree<'a>, roles: &[Role], given: Option<(u32, u32, u64)>) -> Node<'a> {
        let (build, mut arguments) = Build::new(String::new(), &[tree.def.param_types(), &[Type::U32; 2]].concat());
        let (mut arith, ends) = (Arith::new(build), arguments.split_off(tree.def.params));
        let length = given.map_or(ends[0], |(_, length, _)| Port::u32(length));
        for (param, &role) in roles.iter().enumerate() {
            match (role, given) {
                (Role::Start, Some((start, ..))) => arguments[param] = Port::u32(start),
                (Role::Fuel, Some((.., fuel))) => arguments[param] = Port::Number(arith.scalar(arguments[param]), fuel),
                (Role::Length, _) => arguments[param] = length,
                _ => {}
            }
        }
        for (param, &role) in roles.iter().enumerate() {
            if let Role::End(start, less) = role {
                let past = arith.op("add", &[arguments[start], length]);
                arguments[param] = arith.op("sub", &[past, Port::u32(less)]);
            }
        }
        let measures =
            |axis| -> Measures { std::array::from_fn(|index| if index == along(axis) { length } else { ends[1] }) };
        let measures: Vec<_> = tree.arrays.iter().map(|array| measures(array.axis)).collect();
        Node { walk: Walk::new(tree, &arguments, &measures), arith, arguments, length }
    }

    /// The place in the path of the test that makes it a leaf, and the arm.
    fn exit(mut self, book: &Book, tree: &Tree<'a>) -> Option<Option<(usize, &'a Net)>> {
        let last = tree.path.iter().rposition(|step| matches!(step, Step::Test(_)))?;
        for (place, step) in tree.path[..=last].iter().enumerate() {
            match step {
                Step::Fire(agent) => self.walk.fire(book, &mut self.arith, agent),
                Step::Test(test) => match test.switch.arm_for(self.walk.port(test.number).bits()?) {
                    arm if test.goes_on(arm) => {}
                    arm => return Some(Some((place, arm))),
                },
            }
        }
        Some(None)
    }
}

impl Halving {
    pub fn of(book: &mut Book, tree: &Tree) -> Option<Halving> {
        let &[first, second] = &tree.children[..] else { return None };
        let is_even = tree.arrays.iter().any(|array| array.axis == Axis::HALVES);
        let is_associative = tree.combine.as_ref().is_none_or(|combine| combine.is_associative);
        (is_even || is_associative).then_some(())?;
        let backwards = || tree.arrays.is_empty().then(|| prove(book, tree, second, first)).flatten();
        let (roles, scales) = prove(book, tree, first, second).or_else(backwards)?;

        // The tests are monotone past their small constants, so these nodes stand for all.
        let mut exits = [None, None];
        let most_fuel = if roles.contains(&Role::Fuel) { 4 * SMALL as u64 } else { 1 };
        for length in (1..=8 * SMALL as u32).chain([MOST_CELLS]) {
            let starts = (0..=SMALL as u32).chain([MOST_CELLS]).map(|start| start.min(MOST_CELLS - length));
            for (start, fuel) in
                starts.flat_map(|start| (u64::from(length > 1)..=most_fuel).map(move |fuel| (start, fuel)))
            {
                let exit = Node::new(tree, &roles, Some((start, length, fuel))).exit(book, tree)?;
                (exit.is_some() == (length == 1)).then_some(())?;
                if let Some((place, arm)) = exit {
                    let (_, first) = exits[usize::from(fuel > 0)].get_or_insert((place, arm));
                    std::ptr::eq(*first, arm).then_some(())?;
                }
            }
        }
        let [spent, leaf] = exits.map(|exit| leaf(tree, exit?));
        let leaf = leaf?;
        let uses = Uses::new(&leaf);
        let uses_fuel = leaf.param_wires().any(|param| roles[param.index()] == Role::Fuel && uses.count(param) > 0);
        let needs_spare_fuel = spent.as_ref() != Some(&leaf);
        (!uses_fuel).then(|| Halving { roles, scales, needs_spare_fuel, leaf: book.add(leaf) })
    }

    pub fn iterations(&self, tree: &Tree, arith: &mut Arith, root: &Root) -> Iterations {
        let scale =
            |param: usize| self.scales[param].wire().map_or(self.scales[param], |wire| root.arguments[wire.index()]);
        let (mut lengths, mut tests) = (Vec::new(), Vec::new());
        let mut wide = Vec::new();
        for (array, measures) in tree.arrays.iter().zip(&root.measures) {
            let extent = measures[along(array.axis)];
            if scale(array.param) == Port::u32(1) {
                lengths.push(extent)
            } else {
                wide.push((extent, scale(array.param)))
            }
        }
        let is_measured = !lengths.is_empty();
        for (&role, &argument) in self.roles.iter().zip(&root.arguments) {
            match role {
                Role::Length => lengths.push(argument),
                Role::End(start, less) => {
                    let argument = arith.op("add", &[argument, Port::u32(less)]);
                    lengths.push(arith.op("sub", &[argument, root.arguments[start]]));
                    if root.arguments[start] != Port::u32(0) {
                        tests.push(arith.op("is_lt", &[root.arguments[start], argument]));
                        tests.push(arith.op("is_le", &[argument, Port::u32(MOST_CELLS)]));
                    }
                }
                _ => {}
            }
        }
        let count = lengths[0];
        tests.extend(lengths[1..].iter().map(|&length| arith.op("is_eq", &[length, count])));
        let last = arith.op("sub", &[count, Port::u32(1)]);
        // Only an array is sure to be neither empty nor longer than the lengths that the proof is for.
        let is_in_range = is_measured && tree.arrays.iter().any(|array| array.axis == Axis::HALVES);
        tests.extend((!is_in_range).then(|| arith.op("is_lt", &[last, Port::u32(MOST_CELLS)])));
        for (extent, step) in wide {
            let [extent, step, count] = [extent, step, count].map(|port| arith.op("to_u64", &[port]));
            let cells = arith.op("mul", &[step, count]);
            tests.push(arith.op("is_eq", &[cells, extent]));
        }
        if let Some(fuel) = self.roles.iter().position(|&role| role == Role::Fuel).map(|param| root.arguments[param]) {
            let fuel = if arith.scalar(fuel) == Scalar::Nat { fuel } else { arith.op("to_nat", &[fuel]) };
            let nodes = arith.op("add", &[count, last]);
            let depth = arith.op("log2", &[nodes]);
            let is_plenty = fuel.bits().is_some_and(|fuel| fuel > 31);
            tests.extend(
                (!is_plenty).then(|| arith.op(if self.needs_spare_fuel { "is_gt" } else { "is_ge" }, &[fuel, depth])),
            );
        }
        let argument = |(param, &role): (usize, &Role)| match role {
            Role::Fixed | Role::Fuel => Argument::Same(root.arguments[param]),
            Role::Start => Argument::Linear(root.arguments[param], scale(param)),
            Role::End(start, less) => {
                Argument::Linear(arith.op("add", &[root.arguments[start], Port::u32(1 - less)]), Port::u32(1))
            }
            Role::Length => Argument::Same(Port::u32(1)),
        };
        let arguments = self.roles.iter().enumerate().map(argument).collect();
        let holds = tests.into_iter().fold(TRUE, |all, test| arith.op("and", &[all, test]));
        let steps = tree.arrays.iter().map(|array| scale(array.param)).collect();
        Iterations { holds, count, access: Access::Part, steps, arguments, descent: None, leaf: self.leaf }
    }
}

/// With its wires numbered in order, so that two can be compared.
fn leaf(tree: &Tree, (place, arm): (usize, &Net)) -> Option<Def> {
    let before =
        tree.path[..place].iter().filter_map(|step| if let Step::Fire(agent) = step { Some(*agent) } else { None });
    let net = Net { agents: before.chain(&arm.agents).cloned().collect(), results: arm.results.clone() };
    let def = tree.as_iteration(Def { net, ..tree.def.clone() }).ok()?;
    let (mut build, params) = Build::new(def.name.clone(), def.param_types());
    let results = build.inline(&def, &params);
    Some(build.finish(results, &def.results))
}
