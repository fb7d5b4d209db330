//! How a tree puts the values of its branches together, as the operator of a reduction.

use rustc_hash::{FxHashMap, FxHashSet};

use super::shape::{Tree, leaves, require};
use crate::build::{Build, Copy};
use crate::{Agent, Def, Irregularity, Op, Port, Prim, Scalar, ViewOp, Wire};

pub struct Combine {
    pub def: Def,
    /// The parameters that it uses, which are the same in every node. An operator has no environment, so each value
    /// carries them.
    pub carried: Vec<Wire>,
    pub is_associative: bool,
}

impl Combine {
    /// `after` has the agents that need the results of the calls.
    pub fn of(tree: &Tree, calls: &[&Agent], after: &[&Agent], results: &[Port]) -> Result<Combine, Irregularity> {
        let after: Vec<_> =
            after.iter().copied().filter(|agent| !matches!(agent.op, Op::View(ViewOp::Rejoin(_)))).collect();
        let operators: Option<Vec<_>> =
            tree.values.iter().map(|&value| operator(calls, &after, value, results[value])).collect();
        let mut types: Vec<_> = tree.values.iter().map(|&value| tree.def.results[value]).collect();
        let name = format!("{}$combine", tree.def.name);
        if let Some(operators) = operators.filter(|operators| after.len() == operators.len() * (calls.len() - 1)) {
            let (mut build, params) = Build::new(name, &types.repeat(2));
            build.origin = after[0].origin;
            let pairs = params.iter().zip(&params[types.len()..]).zip(operators);
            let results = pairs.map(|((&left, &right), prim)| build.op(prim.entry().name, &[left, right])).collect();
            return Ok(Combine { def: build.finish(results, &types), carried: Vec::new(), is_associative: true });
        }
        require(calls.len() == 2, Irregularity::Bracketing)?;

        let results: Vec<_> = tree.values.iter().map(|&value| results[value]).collect();
        let sides = calls.iter().map(|call| tree.values.iter().map(|&value| call.outputs[value]).collect::<Vec<_>>());
        let sides: Vec<_> = sides.collect();
        let mut own: FxHashSet<_> = sides.concat().into_iter().collect();
        let whole = crate::Net { agents: after.iter().copied().cloned().collect(), results: Vec::new() };
        whole.visit(&mut |agent, _| own.extend(&agent.outputs));
        let used = after.iter().flat_map(|agent| agent.mentions()).chain(results.iter().copied());
        let mut carried: Vec<_> = used.filter_map(Port::wire).filter(|wire| !own.contains(wire)).collect();
        carried.sort();
        carried.dedup();
        require(
            !carried.iter().any(|wire| tree.def.wires[wire.index()] == crate::Type::Array),
            Irregularity::InnerWork,
        )?;
        let can_carry = |wire: &Wire| {
            wire.index() < tree.def.params
                && tree.is_invariant(wire.index())
                && tree.def.wires[wire.index()].is_scalar()
        };
        require(carried.iter().all(can_carry), Irregularity::Combine)?;

        types.extend(carried.iter().map(|wire| tree.def.wires[wire.index()]));
        let (mut build, params) = Build::new(name, &types.repeat(2));
        let mut copy = Copy::new(tree.def, &[]);
        let (left, right) = params.split_at(types.len());
        let wires = sides[0].iter().chain(&carried).zip(left).chain(sides[1].iter().zip(right));
        wires.for_each(|(&wire, &param)| copy.set(wire, param));
        after.iter().for_each(|agent| build.copy(&mut copy, agent));
        let results = [&copy.ports(&results), &left[results.len()..]].concat();
        Ok(Combine { def: build.finish(results, &types), carried, is_associative: false })
    }
}

/// The primitive that makes a result of the same result of each call, if any order and bracketing would do.
fn operator(calls: &[&Agent], after: &[&Agent], value: usize, result: Port) -> Option<Prim> {
    let last = after.iter().find(|agent| agent.outputs.first().copied() == result.wire())?;
    let Op::Operate(prim) = last.op else { return None };
    let is_natural = prim.output() == Scalar::Nat && matches!(prim.verb(), "add" | "min" | "max");
    let is_logical = prim.inputs() == [Scalar::Enum; 2];
    let same = after.iter().filter(|agent| agent.op == last.op);
    let nodes: FxHashMap<_, _> = same.map(|agent| (Port::Wire(agent.outputs[0]), &agent.inputs[..])).collect();
    let operands = leaves(result, &nodes);
    let takes_each =
        operands.len() == calls.len() && calls.iter().all(|call| operands.contains(&Port::Wire(call.outputs[value])));
    (takes_each && (prim.neutral().is_some() || is_natural || is_logical)).then_some(prim)
}
