//! Where a device's rule yields. `cuda/suspend.cuh` has the other half.

use super::Rule;
use crate::device::SharedLoop;
use bend_net::{Agent, Op, Port, Type, Wire};

impl Rule<'_> {
    /// A loop that burns fuel, and yields without it or when it has left a strip for warps to share.
    pub(super) fn repeat_on_device(&mut self) {
        let def = self.def;
        // The others may allocate, and so must see at once that the heap is short, or may take long over one turn.
        let only_computes = !def.net.any(|agent, _| match agent.op {
            Op::Call(callee) => callee != self.id,
            Op::Make(_) | Op::Closure(_) | Op::Text(_) => true,
            Op::Dup => !def.type_of(agent.inputs[0]).is_scalar(),
            _ => agent.outputs.iter().any(|wire| def.wires[wire.index()] == Type::Any),
        });
        self.out.open("for (u32 turn = 1;; turn++)");
        let is_due = if only_computes { "turn % TURNS_A_BURN == 0 && " } else { "" };
        let shared = SharedLoop::plan(self.conventions, self.id, self.origins);
        let leaves =
            shared.map(|shared| format!(" || (seeks_strip(turn - 1) && {})", shared.leave())).unwrap_or_default();
        self.out.open(format!("if (UNLIKELY(({is_due}is_out_of_fuel(m)){leaves}))"));
        self.out.line("begin_yield(m);");
        self.leave_with(&def.param_wires().collect::<Vec<_>>());
        self.out.close();
        self.net(&def.net, None);
        self.out.close();
    }

    pub(super) fn may_yield(&self, call: &Agent) -> bool {
        self.conventions.yields(self.id).is_some_and(|yields| yields.calls.contains_key(&call.outputs[0]))
    }

    /// To follow a call.
    pub(super) fn pass_on_yield(&mut self, call: &Agent) {
        let Some(site) = self.conventions.yields(self.id).and_then(|yields| yields.calls.get(&call.outputs[0])) else {
            return;
        };
        self.out.open("if (UNLIKELY(is_yielding(m)))");
        self.out.line(format!("thread_of(m)->resumption += {};", site.first));
        self.leave_with(&site.live);
        self.out.close();
    }

    fn leave_with(&mut self, wires: &[Wire]) {
        wires.iter().rev().for_each(|&wire| self.out.line(format!("keep(m, {});", self.term(Port::Wire(wire)))));
        self.out.line("return {};");
    }
}
