//! Splits a counted loop into strips in which no index wraps.
//!
//! Every index is masked by its view's length, and programs mask, divide and take remainders of their own. A C
//! compiler cannot vectorise through any of those. But between two wraps each is a linear function of the iteration.
//! So at the start of a strip the rule works out where each index stands, how it moves, and how many iterations remain
//! until the first of them wraps, and runs that many with plain `base + k * stride` indices.

mod motion;
mod set_up;

use motion::{Motion, Motions};
use rustc_hash::FxHashMap;
use set_up::SetUp;

use super::rule::Origins;
use crate::net::{Agent, Book, Def, DefId, Index, Op, Port, Scalar, Type, ViewOp, Wire};

pub struct Strip<'a> {
    /// The `Nat` parameter that counts down to zero.
    pub counter: Wire,
    /// The agents of one iteration, and the arguments of the next.
    pub body: Vec<&'a Agent>,
    pub next: &'a [Port],
    /// Statements that shorten `strip` and define what `indices` use.
    pub set_up: Vec<String>,
    /// For a view and an index, that index at iteration `k`, already wrapped.
    pub indices: FxHashMap<(Port, Port), String>,
    /// Whether no iteration touches a cell that another writes.
    pub is_independent: bool,
}

struct Access {
    view: Port,
    index: Port,
    mode: Index,
    writes: bool,
}

impl<'a> Strip<'a> {
    /// Plans a definition of the form `match n: case 0n: .. case 1n+p: ..; itself(p, ..)`.
    pub fn plan(book: &'a Book, id: DefId, origins: &Origins) -> Option<Strip<'a>> {
        let def = book.def(id);
        let (last, before) = def.net.agents.split_last().filter(|_| def.net.ends_in_tail())?;
        let Op::Switch(switch) = &last.op else { return None };
        let counter = origins.of(last.inputs[0]).wire().filter(|wire| wire.index() < def.params)?;
        let (call, arm) = switch.default.agents.split_last().filter(|_| switch.default.ends_in_tail())?;
        if def.wires[counter.index()] != Type::NAT || !matches!(switch.cases[..], [(0, _)]) || call.op != Op::Call(id) {
            return None;
        }
        let body: Vec<_> = before.iter().chain(arm).collect();
        let mut agents = body.clone();
        for agent in &body {
            if let Op::Switch(switch) = &agent.op {
                switch.arms().for_each(|arm| arm.visit(&mut |inner, _| agents.push(inner)));
            }
        }
        if !agents.iter().all(|agent| is_arithmetic(def, agent)) {
            return None;
        }
        let mut motions = Motions::new(def, origins, &agents, counter, &call.inputs)?;

        let accesses: Vec<_> = agents.iter().filter_map(|agent| access(agent, origins)).collect();
        // Told that a loop is independent, clang also feels free to reorder the sums that it carries.
        let carries_float = def.param_wires().zip(&call.inputs).any(|(param, &next)| {
            matches!(def.type_of(next), Type::Scalar(Scalar::F32 | Scalar::F64))
                && origins.of(next) != Port::Wire(param)
        });
        let mut is_independent = !book.aliases_arrays && !carries_float && are_independent(&accesses, &mut motions);
        let mut set_up = SetUp::new(motions);
        let mut indices = FxHashMap::default();
        for Access { view, index, mode, writes } in accesses {
            if !indices.contains_key(&(view, index)) {
                indices.extend(set_up.index(view, index, mode).map(|expression| ((view, index), expression)));
            }
            // An index that may wrap within the strip comes back to the same cell.
            is_independent &= !writes || indices.contains_key(&(view, index));
        }
        let strip = Strip { counter, body, next: &call.inputs, set_up: set_up.finish(), indices, is_independent };
        Some(strip).filter(|strip| !strip.indices.is_empty())
    }
}

/// A loop that calls, allocates or counts references has nothing to gain.
fn is_arithmetic(def: &Def, agent: &Agent) -> bool {
    match agent.op {
        Op::Operate(_) | Op::Switch(_) => true,
        Op::View(op) if op.measures() => true,
        Op::Dup | Op::Era => def.type_of(agent.inputs[0]).is_scalar(),
        Op::View(ViewOp::Get(_)) => def.wires[agent.outputs[0].index()].is_scalar(),
        Op::View(ViewOp::Set(_) | ViewOp::Swap(_)) => def.type_of(agent.inputs[2]).is_number(),
        _ => false,
    }
}

fn access(agent: &Agent, origins: &Origins) -> Option<Access> {
    let Op::View(op @ (ViewOp::Get(mode) | ViewOp::Set(mode) | ViewOp::Swap(mode))) = agent.op else { return None };
    Some(Access {
        view: origins.of(agent.inputs[0]),
        index: origins.of(agent.inputs[1]),
        mode,
        writes: !op.only_reads(),
    })
}

/// Two views never share a cell that either may write. So it is enough that each view which is written stays the
/// same view, and is only ever touched at one index, which moves on at every iteration.
fn are_independent(accesses: &[Access], motions: &mut Motions) -> bool {
    accesses.iter().filter(|access| access.writes).all(|write| {
        motions.of(write.view) == Motion::Steady
            && matches!(motions.of(write.index), Motion::Linear(Some(stride)) if stride != 0)
            && accesses.iter().all(|other| {
                if other.view == write.view {
                    other.index == write.index
                } else {
                    motions.of(other.view) == Motion::Steady
                }
            })
    })
}
