//! Calls, forks and tail calls.

use bend_machine::state::FORK_SITES;
use bend_net::{self as net, Agent, Branch, DefId, Port};

use super::{Ending, Rule, Version};
use crate::ir::{Exit, Op, Operand, Routine, Type};

impl<'a> Rule<'a, '_> {
    /// Ends the rule with an agent that needs no frame after it, if this is one.
    pub(super) fn tail(&mut self, agent: &'a Agent) -> Option<Ending> {
        let inputs = &agent.inputs[..];
        self.b.origin = agent.origin;
        Some(match &agent.op {
            net::Op::Switch(switch) if self.chooses_closure(switch, inputs[0], &agent.outputs) => {
                self.give(&[Port::Wire(agent.outputs[0])])
            }
            net::Op::Switch(switch) => {
                self.switch(switch, inputs[0], None);
                (Exit::Unreachable, Vec::new())
            }
            _ if !self.conventions.recursion(self.id).destinations.is_empty() => return None,
            net::Op::Apply => (Exit::Return, vec![self.tail_apply(agent)]),
            &net::Op::Closure(inner) if let Some(second) = self.second => {
                let arguments = [self.arguments(inner, inputs), vec![second]].concat();
                (Exit::Return, self.tail_call(inner, arguments))
            }
            net::Op::Next(_) => self.next_iteration(inputs, self.accumulated()),
            &(net::Op::Call(callee) | net::Op::Loop(callee)) if self.conventions.must_bounce(self.id, callee) => {
                self.call_or_bounce(callee, inputs)
            }
            &(net::Op::Call(callee) | net::Op::Loop(callee))
                if self.conventions.book.def(callee).results == self.def.results
                    && !self.is_accumulating()
                    && !self.may_yield(agent) =>
            {
                self.check_stack();
                let arguments = self.arguments(callee, inputs);
                (Exit::Return, self.tail_call(callee, arguments))
            }
            _ => return None,
        })
    }

    fn call_or_bounce(&mut self, callee: DefId, inputs: &[Port]) -> Ending {
        let open = self.b.begin(&[]);
        let arguments = self.arguments(callee, inputs);
        let results = self.tail_call(callee, arguments);
        let call = self.b.end(open, (Exit::Return, results));

        let open = self.b.begin(&[]);
        let (last, captures) = match inputs.split_last() {
            Some((&last, captures)) => (self.term(last), captures),
            None => (self.b.op(Op::Undefined, &[], Type::Term), inputs),
        };
        let closure = self.closure(Operand::u32(callee.0), captures);
        let bounce = self.b.get(Routine::Bounce, &[closure, last]);
        let bounce = self.b.end(open, (Exit::Return, vec![bounce]));

        let is_shallow = self.b.get(Routine::IsShallow, &[]);
        self.b.branch(is_shallow, call, bounce);
        (Exit::Unreachable, Vec::new())
    }

    pub(super) fn call_version(
        &mut self,
        callee: DefId,
        version: Version,
        mut arguments: Vec<Operand>,
    ) -> Vec<Operand> {
        let (params, results) = version.signature(self.conventions, callee);
        arguments
            .iter_mut()
            .zip(params)
            .for_each(|(argument, ty)| *argument = super::convert(&mut self.b, *argument, ty));
        self.b.nested(Op::Call(self.functions.id(callee, version)), arguments, &results, Vec::new())
    }

    /// A call whose bounce, if it makes one, is for the caller to return.
    pub(super) fn tail_call(&mut self, callee: DefId, arguments: Vec<Operand>) -> Vec<Operand> {
        self.call_version(
            callee,
            if self.conventions.bounces(callee) { Version::Whole } else { Version::Plain },
            arguments,
        )
    }

    /// A call that takes values and gives the definition's results.
    pub(super) fn plain_call(&mut self, callee: DefId, arguments: Vec<Operand>) -> Vec<Operand> {
        let results = self.tail_call(callee, arguments);
        if self.conventions.bounces(callee) { vec![self.b.get(Routine::Settle, &results)] } else { results }
    }

    /// The body of the version for callers that know nothing of bounces or destinations.
    pub(super) fn call_whole(&mut self) -> Ending {
        if self.conventions.bounces(self.id) {
            return (Exit::Return, self.plain_call(self.id, self.params.clone()));
        }
        (Exit::Return, self.call_with_destinations(self.id, Version::Whole, self.params.clone(), &[]))
    }

    /// A path that calls nothing, as a recursion's last level does, has no need to ask.
    pub(super) fn check_stack(&mut self) {
        if std::mem::take(&mut self.must_check_stack) {
            self.b.run(Routine::CheckStack, &[]);
        }
    }

    pub(super) fn call(&mut self, call: &Branch) -> Vec<Operand> {
        self.check_stack();
        let arguments = self.arguments(call.def, call.inputs);
        if !self.conventions.recursion(call.def).is_tree {
            return self.plain_call(call.def, arguments);
        }
        self.call_with_destinations(call.def, self.version_of(call.def), arguments, call.outputs)
    }

    /// A call, or a fork.
    pub(super) fn calls(&mut self, agent: &Agent) {
        let branches = agent.branches(self.conventions.book);
        branches.iter().for_each(|call| self.claim_destinations(call));
        let in_turn = |rule: &mut Self| branches.iter().flat_map(|call| rule.call(call)).collect();
        let results: Vec<_> = match self.offers(agent) {
            Some(offers) => {
                let open = self.b.begin(&[]);
                let results = self.fork(agent);
                let (offered, open) = (self.b.end(open, (Exit::Yield, results)), self.b.begin(&[]));
                let results = in_turn(self);
                let latent = self.b.end(open, (Exit::Yield, results));
                self.b.branch(offers, offered, latent)
            }
            None => in_turn(self),
        };
        self.pass_on_yield(agent);
        self.bind_all(&agent.outputs, &results);
    }

    /// If the agent is a fork that this version may offer to other workers: whether it does.
    pub(super) fn offers(&mut self, agent: &Agent) -> Option<Operand> {
        (matches!(agent.op, net::Op::Fork(_)) && self.version == Version::Whole).then(|| {
            self.check_stack();
            let offers = self.b.get(Routine::OffersFork, &[Operand::u32(site(agent))]);
            self.b.get(Routine::Unlikely, &[offers])
        })
    }

    /// Offers a fork's branches, and gives their results.
    pub(super) fn fork(&mut self, agent: &Agent) -> Vec<Operand> {
        let branches = agent.branches(self.conventions.book);
        let arguments = branches.iter().flat_map(|call| self.arguments(call.def, call.inputs)).collect();
        let callees = branches.iter().map(|call| self.functions.id(call.def, Version::Plain)).collect();
        let results =
            self.b.nested(Op::Fork(callees, site(agent)), arguments, &self.wire_types(&agent.outputs), Vec::new());
        self.write_destinations(&agent.outputs, &results);
        results
    }
}

/// Which of a worker's floors a fork goes by. Definitions that call each other have near numbers, so they differ.
fn site(fork: &Agent) -> u32 {
    fork.callees().last().map_or(0, |def| def.0 % FORK_SITES as u32)
}
