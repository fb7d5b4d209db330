//! Trees that halve an interval of any length, down to single cells.
//!
//! Each argument is guessed to be one of a few linear forms in the interval's ends, from which branches change it. The
//! guess is then proved by induction: with those forms for a node, its branches get the same forms of their intervals.

use super::entry::{Argument, Iterations, Root};
use super::linear::{Arith, Linear, TRUE, prim};
use super::shape::{Step, Tree};
use super::walk::{Measures, Walk, along};
use crate::build::Build;
use crate::optimise::uses::Uses;
use crate::{Access, Axis, Book, Def, DefId, Net, Op, Port, Scalar, Type, ViewOp, Wire};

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
        let is_even = tree.arrays.iter().any(|array| array.axis == Axis::Halves);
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
        let is_in_range = !lengths.is_empty();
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

fn prove(book: &Book, tree: &Tree, lower: &[Port], upper: &[Port]) -> Option<(Vec<Role>, Vec<Scale>)> {
    let guess = |param: Wire| {
        let (own, ty) = (Port::Wire(param), tree.def.wires[param.index()]);
        match (lower[param.index()], upper[param.index()]) {
            (lower, upper) if !ty.is_scalar() || (lower == own && upper == own) => Some(Role::Fixed),
            (lower, upper) if lower == upper && (ty == Type::NAT || ty == Type::U32) => Some(Role::Fuel),
            _ if ty != Type::U32 => None,
            (lower, _) if lower == own => Some(Role::Start),
            (_, end) if end == own => {
                let starts = || {
                    (0..tree.def.params)
                        .filter(|&start| lower[start] == Port::Wire(Wire(start as u32)) && upper[start] != lower[start])
                };
                let meets =
                    starts().find(|&start| upper[start] == lower[param.index()]).map(|start| Role::End(start, 0));
                meets.or_else(|| starts().next().map(|start| Role::End(start, 1)))
            }
            _ => Some(Role::Length),
        }
    };
    let roles: Vec<_> = tree.def.param_wires().map(guess).collect::<Option<_>>()?;
    let is_paired = |role: &Role| if let Role::End(start, _) = *role { roles[start] == Role::Start } else { true };
    (roles.iter().all(is_paired) && roles.iter().filter(|&&role| role == Role::Fuel).count() <= 1).then_some(())?;

    let Node { mut arith, mut walk, arguments, length } = Node::new(tree, &roles, None);
    let floor = arith.op("shr", &[length]);
    let ceiling = arith.op("sub", &[length, floor]);
    let starts: Vec<_> = roles
        .iter()
        .filter_map(|role| if let Role::End(start, _) = *role { Some(arguments[start]) } else { None })
        .collect();
    // No sum of an inner node's ends wraps, since neither is above 2^31.
    for start in starts.iter().copied().chain([Port::u32(0)]) {
        let twice = arith.op("shl", &[start]);
        let sum = arith.op("add", &[twice, length]);
        let inclusive = (arith.op("sub", &[sum, Port::u32(1)]), arith.op("sub", &[ceiling, Port::u32(1)]));
        for (sum, half) in [(sum, floor), (arith.op("inc", &[sum]), ceiling), inclusive] {
            let middle = arith.op("add", &[start, half]);
            arith.assume(prim(Scalar::U32, "shr"), &[sum], middle);
        }
    }
    tree.agents().for_each(|agent| walk.fire(book, &mut arith, agent));
    let fuel = roles.iter().position(|&role| role == Role::Fuel).map(|param| arguments[param]);
    let atoms = Atoms { arith: &arith, length, floor, fuel, starts: &starts };
    let is_small = |test: super::shape::Test| {
        test.switch
            .cases
            .iter()
            .all(|case| case.0 <= SMALL as u64 || arith.scalar(walk.port(test.number)) == Scalar::Enum)
    };
    tree.tests().all(|test| is_small(test) && atoms.is_simple(walk.port(test.number), 8)).then_some(())?;

    let ((lower, lower_measures), (upper, _)) = (walk.child(tree, lower), walk.child(tree, upper));
    let fixed = tree
        .def
        .param_wires()
        .filter(|param| roles[param.index()] == Role::Fixed && tree.def.wires[param.index()] == Type::U32);
    let fixed: Vec<_> = fixed.map(Port::Wire).collect();
    [floor, ceiling].into_iter().find_map(|half| {
        let scale_of = |arith: &mut Arith, moved: Port| {
            let factor = floor.wire().and_then(|floor| arith.form(moved).terms.get(&floor).copied()).unwrap_or(1);
            let literal = Port::u32(if half == floor { factor } else { -factor } as u32);
            fixed.iter().copied().chain([literal]).find(|&scale| arith.op("mul", &[half, scale]) == moved)
        };
        let mut scales = vec![Port::u32(1); roles.len()];
        for (param, &role) in roles.iter().enumerate() {
            let own = arguments[param];
            let holds = match role {
                Role::Fixed => true,
                Role::Start => {
                    let moved = arith.op("sub", &[upper[param], own]);
                    scales[param] = scale_of(&mut arith, moved)?;
                    true
                }
                Role::End(start, less) => {
                    let middle = arith.op("add", &[arguments[start], half]);
                    upper[start] == middle && lower[param] == arith.op("sub", &[middle, Port::u32(less)])
                }
                Role::Length => lower[param] == half && upper[param] == arith.op("sub", &[own, half]),
                Role::Fuel => {
                    let less = arith.op("sub", &[own, Port::Number(arith.scalar(own), 1)]);
                    lower[param] == less
                        || (arith.scalar(own) == Scalar::Nat && lower[param] == arith.op("pred", &[own]))
                }
            };
            holds.then_some(())?;
        }
        let has_length = roles.iter().any(|role| matches!(role, Role::Length | Role::End(..)));
        for (array, measures) in tree.arrays.iter().zip(&lower_measures) {
            scales[array.param] = scale_of(&mut arith, measures[along(array.axis)])?;
        }
        // An array was taken to have the interval's length, which only its own measures could tell.
        let is_measured =
            tree.agents().any(|agent| matches!(agent.op, Op::View(op) if op.measures() || op == ViewOp::Halves));
        let is_narrow = tree.arrays.iter().all(|array| scales[array.param] == Port::u32(1));
        ((has_length || !tree.arrays.is_empty()) && (is_narrow || (has_length && !is_measured)))
            .then_some((roles.clone(), scales))
    })
}

/// What a test may be made of.
struct Atoms<'a> {
    arith: &'a Arith,
    length: Port,
    floor: Port,
    fuel: Option<Port>,
    starts: &'a [Port],
}

impl Atoms<'_> {
    fn producer(&self, port: Port) -> Option<(&'static str, &[Port])> {
        let agent = self.arith.build.agents.iter().find(|agent| agent.outputs.first().copied() == port.wire())?;
        if let Op::Operate(prim) = agent.op { Some((prim.verb(), &agent.inputs)) } else { None }
    }

    /// Whether it is logic on comparisons of a length, a half or the fuel with small constants.
    fn is_simple(&self, port: Port, depth: usize) -> bool {
        if self.arith.scalar(port) != Scalar::Enum {
            return self.is_quantity(&self.arith.form(port), SMALL);
        }
        let Some((_, inputs)) = self.producer(port).filter(|_| depth > 0) else { return port.wire().is_none() };
        if let ([left, right], false) = (inputs, self.arith.scalar(inputs[0]) == Scalar::Enum) {
            let mut sides = [*left, *right].map(|side| self.arith.form(side));
            for start in self.starts.iter().filter_map(|start| start.wire()) {
                if sides.iter().all(|side| side.terms.get(&start) == Some(&1)) {
                    sides.iter_mut().for_each(|side| _ = side.terms.remove(&start));
                    break;
                }
            }
            return sides.iter().any(|side| side.terms.is_empty())
                && sides.iter().all(|side| self.is_quantity(side, SMALL));
        }
        self.producer(port).is_some_and(|(verb, _)| verb != "is_even")
            && inputs.iter().all(|&input| self.is_simple(input, depth - 1))
    }

    fn is_quantity(&self, form: &Linear, conversions: i64) -> bool {
        let terms: Vec<_> = form.terms.iter().map(|(&wire, &factor)| (Port::Wire(wire), factor)).collect();
        let is_converted = |port| match self.producer(port) {
            Some(("to_nat" | "pred", &[from])) => {
                conversions > 0
                    && self.is_quantity(&self.arith.form(from), conversions - 1)
                    && self.arith.form(from).constant == 0
            }
            _ => false,
        };
        (-SMALL..=SMALL).contains(&form.constant)
            && match terms[..] {
                [] => true,
                [(port, 1)] => {
                    port == self.length || port == self.floor || Some(port) == self.fuel || is_converted(port)
                }
                _ => terms == [(self.length, 1), (self.floor, -1)],
            }
    }
}
