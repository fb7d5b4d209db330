//! Destination passing: a recursion that rebuilds a tree is given the address of each subtree, and leaves the new
//! subtree there.
//!
//! A node that is rebuilt in its own shell then needs no store at all, nothing has to be kept across the calls on its
//! children, and the last of them is a jump. Any parameter may share a destination with any result: a poor pairing only
//! costs the stores that it would have saved.

use bend_net::{self as net, Agent, Book, Branch, DefId, Port, Wire};

use super::tail_context::contexts;
use super::{Rule, Version};
use crate::ir::{Op, Operand, Routine, Type};

/// A parameter that arrives in a word of memory, and the result that replaces it there.
#[derive(Clone, Copy)]
pub struct Destination {
    pub param: Wire,
    pub result: usize,
}

/// Pairs, in order, the parameters that a recursive tree opens with the results that it makes of the same constructors.
pub fn find_destinations(book: &Book, id: DefId) -> Vec<Destination> {
    let def = book.def(id);
    // The parameters of a loop move on from their destinations.
    if book.is_loop(id) || contexts(book, id, true).iter().any(Option::is_some) {
        return Vec::new();
    }
    let (mut opened, mut copied) = (Vec::new(), Vec::new());
    def.net.visit(&mut |agent, _| match (&agent.op, &agent.inputs[..]) {
        (&net::Op::Open(id), &[Port::Wire(param)]) if param.index() < def.params && agent.outputs.len() > 1 => {
            opened.push((param, id));
        }
        // With a second holder, the old tree would be taken for what the destination holds.
        (net::Op::Dup, &[Port::Wire(wire)]) if def.wires[agent.outputs[0].index()] == net::Type::Any => {
            copied.push(wire)
        }
        _ => {}
    });
    opened.sort_by_key(|opened| opened.0);
    let endings = def.net.endings();
    let mut found: Vec<Destination> = Vec::new();
    for (param, id) in opened.into_iter().filter(|opened| !copied.contains(&opened.0)) {
        let is_made = |&result: &usize| {
            let makes = |agent: &Agent, port| agent.op == net::Op::Make(id) && Port::Wire(agent.outputs[0]) == port;
            endings.iter().any(|net| net.agents.iter().any(|agent| makes(agent, net.results[result])))
        };
        let is_free = |&result: &usize| found.iter().all(|taken| taken.param != param && taken.result != result);
        found.extend((0..def.results.len()).filter(is_free).find(is_made).map(|result| Destination { param, result }));
    }
    found
}

impl<'a> Rule<'a, '_> {
    fn destinations_of(&self, id: DefId) -> &'a [Destination] {
        &self.conventions.recursion(id).destinations
    }

    /// The value of each of the definition's parameters.
    pub(super) fn take_from_destinations(&mut self) -> Vec<Operand> {
        let mut values = self.params.clone();
        for Destination { param, .. } in self.destinations_of(self.id) {
            values[param.index()] = self.b.get(Routine::LoadWord, &[self.params[param.index()]]);
            self.residents.insert(values[param.index()], *param);
        }
        values
    }

    pub(super) fn leave_in_destinations(&mut self, results: &[Operand]) {
        for &Destination { param, result } in self.destinations_of(self.id) {
            if self.residents.get(&results[result]) != Some(&param) {
                self.b.run(Routine::StoreWord, &[self.params[param.index()], results[result]]);
            }
        }
    }

    /// Finds the arguments of a call that still lie in the fields of shells. Those fields are then its destinations.
    pub(super) fn claim_destinations(&mut self, call: &Branch) {
        for Destination { param, result } in self.destinations_of(call.def) {
            let output = call.outputs[*result];
            let field = self.replace_in_shell(call.inputs[param.index()], output);
            self.lent_fields.extend(field.map(|address| (output, address)));
        }
    }

    /// Gives all of the callee's results. An argument for which no field was claimed goes in a word of the frame.
    pub(super) fn call_with_destinations(
        &mut self,
        callee: DefId,
        version: Version,
        mut arguments: Vec<Operand>,
        outputs: &[Wire],
    ) -> Vec<Operand> {
        let destinations = self.destinations_of(callee);
        for Destination { param, result } in destinations {
            let field = outputs.get(*result).and_then(|output| self.lent_fields.get(output)).copied();
            arguments[param.index()] = field.unwrap_or_else(|| {
                let slot = self.b.op(Op::Slot, &[], Type::Addr);
                self.b.run(Routine::StoreWord, &[slot, arguments[param.index()]]);
                slot
            });
        }
        let mut returned = self.call_version(callee, version, arguments.clone()).into_iter();
        // Most of these loads are dead, since their values only stay where they are.
        let result = |index| match destinations.iter().find(|destination| destination.result == index) {
            Some(Destination { param, .. }) => Some(self.b.get(Routine::LoadWord, &[arguments[param.index()]])),
            None => returned.next(),
        };
        (0..self.conventions.book.def(callee).results.len()).filter_map(result).collect()
    }

    /// For the results of a fork that was offered, which came back as values.
    pub(super) fn write_destinations(&mut self, outputs: &[Wire], results: &[Operand]) {
        for (output, &result) in outputs.iter().zip(results) {
            if let Some(&address) = self.lent_fields.get(output) {
                self.b.run(Routine::StoreWord, &[address, result]);
            }
        }
    }
}
