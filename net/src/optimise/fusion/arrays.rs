//! Removes the arrays that nothing reads, and the loans that nothing needs.

use super::Pass;
use crate::optimise::guard::guard;
use crate::{Agent, Op, Port, Scalar, Type, ViewOp};

pub fn is_concerned(agent: &Agent) -> bool {
    matches!(agent.op, Op::View(ViewOp::New | ViewOp::NEW_SLICE | ViewOp::Freeze))
}

impl Pass<'_> {
    pub fn drop_arrays(&mut self, agent: Agent) {
        let Op::View(op) = agent.op else { return self.build.agents.push(agent) };
        let before = self.facts.only_for(agent.inputs[0]);
        let undone = match (op, before.map(|before| &before.op)) {
            (ViewOp::New | ViewOp::NEW_SLICE, _) if self.facts.uses(agent.outputs[0]) == 0 => {
                self.changed = true;
                if op == ViewOp::New {
                    self.keep_fail_stop(&agent.inputs);
                }
                return;
            }
            (ViewOp::Thaw | ViewOp::EndLoan | ViewOp::Reclaim, Some(Op::View(ViewOp::Freeze))) => {
                before.map(|freeze| freeze.inputs[0]).filter(|&array| self.has_no_alias(array))
            }
            // The next loan goes on from this one, of which no reader is left.
            (ViewOp::Freeze, Some(Op::View(ViewOp::Reclaim))) => before.map(|reclaim| reclaim.inputs[0]),
            _ => None,
        };
        match undone {
            Some(view) => {
                // The agent before keeps its place in the facts, so it must not be undone a second time.
                self.facts.producers.remove(&agent.outputs[0]);
                self.build.agents.push(Agent::connect(view, agent.outputs[0]));
                self.changed = true;
            }
            None => self.build.agents.push(agent),
        }
    }

    /// Freezing parts an array from its aliases.
    pub fn has_no_alias(&self, array: Port) -> bool {
        let is_fresh = |agent: &Agent| match &agent.op {
            Op::Par(par) => !par.kind.deposits(),
            op => matches!(op, Op::View(ViewOp::New | ViewOp::NEW_SLICE)),
        };
        !self.book.aliases_arrays || self.facts.only_for(array).is_some_and(is_fresh)
    }

    fn keep_fail_stop(&mut self, inputs: &[Port]) {
        let holds = self.build.op("Nat.is_le", &[inputs[0], Port::Number(Scalar::Nat, 31)]);
        let inputs = [inputs[0], Port::u32(0), inputs[2]];
        guard(&mut self.build, holds, |build| _ = build.view(ViewOp::New, &inputs, Type::Array));
    }
}
