//! Where a rule of a device's net evaluator yields. `suspend.cuh` has the other half.

use bend_net::{self as net, Agent, Port, Wire};

use super::Rule;
use crate::device::Yields;
use crate::ir::{Builder, Exit, Op, Operand, Routine, Type};

/// A loop that only computes burns fuel once in so many turns.
const TURNS_A_BURN: u32 = 128;

/// In the entry from the reducer: if the rule has yielded, turns its own number for the resumption into a definition's.
pub fn end_yield(b: &mut Builder, yields: &Yields) {
    if yields.resumptions.is_empty() {
        return;
    }
    let leave = b.region(&[], |b, _| {
        let number = b.get(Routine::Resumption, &[]);
        let def = b.op(Op::Table(yields.resumptions.iter().map(|def| def.0).collect()), &[number], Type::U32);
        b.run(Routine::SetResumption, &[def]);
        (Exit::Return, Vec::new())
    });
    let (is_yielding, stay) = (b.get(Routine::IsYielding, &[]), b.arm(|_| Vec::new()));
    b.branch(is_yielding, leave, stay);
}

impl Rule<'_, '_> {
    /// At the top of a loop, which yields if it has no fuel.
    pub(super) fn burn_fuel(&mut self, turn: Operand) {
        let def = self.def;
        // The others may allocate, and so must see at once that the heap is short, or may take long over one turn.
        let only_computes = !def.net.any(|agent, _| match agent.op {
            net::Op::Call(_) | net::Op::Loop(_) | net::Op::Make(_) | net::Op::Closure(_) | net::Op::Text(_) => true,
            net::Op::Dup => !def.type_of(agent.inputs[0]).is_scalar(),
            _ => agent.outputs.iter().any(|wire| def.wires[wire.index()] == net::Type::Any),
        });
        let phase = self.b.prim("and", &[turn, Operand::u32(if only_computes { TURNS_A_BURN - 1 } else { 0 })]);
        let is_due = self.b.prim("is_zero", &[phase]);
        let is_out = self.b.if_else(is_due, |b| vec![b.get(Routine::IsOutOfFuel, &[])], |_| vec![Operand::FALSE]);
        self.yield_if(is_out[0], &def.param_wires().collect::<Vec<_>>(), |b| b.run(Routine::BeginYield, &[]));
        self.next_turn = Some(self.b.add(turn, Operand::u32(1)));
    }

    pub(super) fn may_yield(&self, call: &Agent) -> bool {
        self.conventions.yields(self.id).is_some_and(|yields| yields.calls.contains_key(&call.outputs[0]))
    }

    /// To follow a call.
    pub(super) fn pass_on_yield(&mut self, call: &Agent) {
        let Some(site) = self.conventions.yields(self.id).and_then(|yields| yields.calls.get(&call.outputs[0])) else {
            return;
        };
        let is_yielding = self.b.get(Routine::IsYielding, &[]);
        self.yield_if(is_yielding, &site.live, |b| {
            let number = b.get(Routine::Resumption, &[]);
            let own = b.add(number, Operand::u32(site.first as u32));
            b.run(Routine::SetResumption, &[own]);
        });
    }

    fn yield_if(&mut self, test: Operand, kept: &[Wire], begin: impl FnOnce(&mut Builder)) {
        let open = self.b.begin(&[]);
        begin(&mut self.b);
        for &wire in kept.iter().rev() {
            let term = self.term(Port::Wire(wire));
            self.b.run(Routine::Keep, &[term]);
        }
        let results = self.undefined(&self.conventions.types(&self.def.results));
        let leave = self.b.end(open, (Exit::Return, results));
        let (test, stay) = (self.b.get(Routine::Unlikely, &[test]), self.b.arm(|_| Vec::new()));
        self.b.branch(test, leave, stay);
    }
}
