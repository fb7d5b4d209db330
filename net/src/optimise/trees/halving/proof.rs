//! Guesses the role of each parameter, and proves it by induction.

use super::{Node, Role, SMALL, Scale};
use crate::optimise::trees::linear::{Arith, Linear, prim};
use crate::optimise::trees::shape::{Test, Tree};
use crate::optimise::trees::walk::along;
use crate::{Book, Op, Port, Scalar, Type, ViewOp, Wire};

/// `lower` and `upper` are the arguments of the two calls.
pub fn prove(book: &Book, tree: &Tree, lower: &[Port], upper: &[Port]) -> Option<(Vec<Role>, Vec<Scale>)> {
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
    let is_small = |test: Test| {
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
