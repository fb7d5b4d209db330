//! Calls, forks and tail calls.

use super::Rule;
use super::recursion::Version;
use crate::fork;
use crate::text::after_machine;
use bend_net::{Agent, Branch, Op, Port};

impl<'a> Rule<'a> {
    /// Ends the rule with an agent that needs no frame after it, if this is one.
    pub(super) fn tail(&mut self, agent: &'a Agent) -> bool {
        let inputs = &agent.inputs[..];
        self.out.attribute(agent.origin);
        match &agent.op {
            Op::Switch(switch) if self.chooses_closure(switch, inputs[0], &agent.outputs) => {
                self.give(&[Port::Wire(agent.outputs[0])])
            }
            Op::Switch(switch) if self.descends(switch, inputs[0]) => {}
            Op::Switch(switch) => self.switch(switch, inputs[0], None),
            _ if self.has_places() => return false,
            Op::Apply => self.tail_apply(agent),
            &Op::Closure(inner) if self.has_second => {
                let arguments = [self.arguments(inner, inputs), vec!["second".into()]].concat();
                self.out.line(format!("return {};", self.conventions.tail_call(inner, &arguments)));
            }
            &Op::Call(callee) if callee == self.id => {
                self.next_iteration(inputs);
                self.out.line("continue;");
            }
            &Op::Call(callee) if self.conventions.must_bounce(self.id, callee) => {
                let call = self.conventions.tail_call(callee, &self.arguments(callee, inputs));
                self.out.line(format!("if (is_shallow(m)) return {call};"));
                let (last, captures) =
                    inputs.split_last().map_or(("0".into(), inputs), |(&last, rest)| (self.term(last), rest));
                self.closure(agent.outputs[0], callee.0, captures);
                self.out.line(format!("return bounce(m, {}, {last});", agent.outputs[0]));
            }
            &Op::Call(callee)
                if self.types(&agent.outputs) == self.def.results && !self.is_wrapping() && !self.may_yield(agent) =>
            {
                self.check_stack();
                self.out
                    .line(format!("return {};", self.conventions.tail_call(callee, &self.arguments(callee, inputs))));
            }
            _ => return false,
        }
        true
    }

    /// A path that calls nothing, as a recursion's last level does, has no need to ask.
    pub(super) fn check_stack(&mut self) {
        if std::mem::take(&mut self.must_check_stack) {
            self.out.line("check_stack(m);");
        }
    }

    pub(super) fn call(&mut self, call: &Branch) {
        self.check_stack();
        let (mut arguments, recursion) = (self.arguments(call.def, call.inputs), self.conventions.recursion(call.def));
        if !recursion.is_tree {
            return self.assign(call.outputs, &self.conventions.call(call.def, &arguments));
        }
        self.pass_places(call, &mut arguments);
        let name = self.version_of(call.def).name(self.conventions, call.def);
        self.assign(&recursion.returned(call.outputs), &format!("{name}(m{})", after_machine(arguments)));
        self.read_places(call);
    }

    /// A call, or a fork.
    pub(super) fn calls(&mut self, agent: &Agent) {
        let branches = agent.branches(self.conventions.book);
        self.declare(&agent.outputs);
        branches.iter().for_each(|call| self.claim_places(call));
        let offers = self.offers(agent);
        if offers {
            self.open_offer(agent);
            self.out.reopen("else");
        }
        branches.iter().for_each(|call| self.call(call));
        if offers {
            self.out.close();
        }
    }

    pub(super) fn offers(&self, agent: &Agent) -> bool {
        matches!(agent.op, Op::Fork(_)) && self.version == Version::Whole
    }

    /// Opens the block in which a fork has offered its branches to other workers, and has their results.
    pub(super) fn open_offer(&mut self, agent: &Agent) {
        let branches = agent.branches(self.conventions.book);
        let arguments = after_machine(branches.iter().flat_map(|call| self.arguments(call.def, call.inputs)));
        self.check_stack();
        self.out.open(format!("if (UNLIKELY(offers_fork(m, {})))", fork::site(agent.callees())));
        self.assign(&agent.outputs, &format!("{}(m, stack_pointer(){arguments})", fork::name(agent.callees())));
        self.write_places(&agent.outputs);
    }
}
