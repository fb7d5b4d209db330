//! Turns a recursive call whose results only become fields of the rule's own results into a loop.
//!
//! In `f(h) <> map(t)` the node can be made first, with a hole for its tail, which the next iteration fills. This is
//! tail recursion modulo constructors (Leijen and Lorenzen, 2023).

use super::Rule;
use crate::emit::convention::Conventions;
use crate::net::{Agent, Def, DefId, Net, Op, Port, Wire};

/// The end of a path: a call of the rule itself, or a fork whose last branch is one, and then constructors.
pub struct Wrapping {
    /// Where the call is among its net's agents.
    pub call: usize,
    /// For each result, the node and the field in which the call's own result goes, unless it is passed on as it is.
    holes: Vec<Option<(Wire, usize)>>,
}

impl Wrapping {
    pub fn find(conventions: &Conventions, id: DefId, net: &Net) -> Option<Wrapping> {
        let (book, def) = (conventions.book, conventions.book.def(id));
        let call = net.agents.iter().rposition(|agent| !can_go_first(def, agent))?;
        let branch = net.agents[call].branches(book).pop().filter(|branch| branch.def == id)?;
        // For each result, the outermost value so far that holds it.
        let mut outermost: Vec<_> = branch.outputs.iter().map(|&wire| Port::Wire(wire)).collect();
        let mut holes = vec![None; outermost.len()];
        for agent in &net.agents[call + 1..] {
            let position = |port| outermost.iter().position(|outer| outer == port);
            let mut held = agent.inputs.iter().enumerate().filter_map(|(field, port)| Some((field, position(port)?)));
            let Some((field, result)) = held.next() else { continue };
            if held.next().is_some() || !matches!(agent.op, Op::Make(id) if book.constructor(id).packs().is_none()) {
                return None;
            }
            holes[result].get_or_insert((agent.outputs[0], field));
            outermost[result] = Port::Wire(agent.outputs[0]);
        }
        (outermost == net.results && holes.iter().any(Option::is_some)).then_some(Wrapping { call, holes })
    }

    /// For each result of a rule, whether some path wraps it.
    pub fn wrapped_results(conventions: &Conventions, id: DefId) -> Vec<bool> {
        let def = conventions.book.def(id);
        let mut is_wrapped = vec![false; def.results.len()];
        // Whatever else ends the rule is then no tail call, and a bounce must be one.
        let is_list = conventions.is_hot(id) && !conventions.recursion(id).is_tree;
        let mut paths = if is_list && !conventions.bounces(id) { vec![&def.net] } else { Vec::new() };
        while let Some(net) = paths.pop() {
            if let Some(Op::Switch(switch)) = net.agents.last().filter(|_| net.ends_in_tail()).map(|last| &last.op) {
                paths.extend(switch.arms());
            } else if let Some(wrapping) = Wrapping::find(conventions, id, net) {
                is_wrapped.iter_mut().zip(&wrapping.holes).for_each(|(is_wrapped, hole)| *is_wrapped |= hole.is_some());
            }
        }
        is_wrapped
    }
}

/// Whether an agent may fire before a call that it follows. It must not fail, nor free what the call has borrowed.
fn can_go_first(def: &Def, agent: &Agent) -> bool {
    match agent.op {
        Op::Make(_) | Op::Text(_) | Op::Closure(_) => true,
        Op::Operate(prim) => !prim.entry().checked,
        Op::Dup => !def.type_of(agent.inputs[0]).is_view(),
        Op::Era => def.type_of(agent.inputs[0]).is_scalar(),
        _ => false,
    }
}

impl<'a> Rule<'a> {
    pub(super) fn can_go_first(&self, agent: &Agent) -> bool {
        can_go_first(self.def, agent)
    }

    pub(super) fn has_holes(&self) -> bool {
        self.is_wrapped.contains(&true)
    }

    pub(super) fn declare_holes(&mut self) {
        for index in (0..self.is_wrapped.len()).filter(|&index| self.is_wrapped[index]) {
            self.out.line(format!("Term whole{index};"));
            self.out.line(format!("Addr hole{index} = (Addr)&whole{index};"));
        }
    }

    /// What the rule gives, once an iteration has ended with these results.
    pub(super) fn fill_holes(&mut self, mut results: Vec<String>) -> Vec<String> {
        for (index, result) in results.iter_mut().enumerate().filter(|(index, _)| self.is_wrapped[*index]) {
            self.out.line(format!("Machine_store(m, hole{index}, {result});"));
            *result = format!("whole{index}");
        }
        results
    }

    /// The rest of a path from its call on, with that call as the next iteration.
    pub(super) fn wrap_next_iteration(&mut self, net: &'a Net, wrapping: &Wrapping) {
        let (call, after) = (&net.agents[wrapping.call], &net.agents[wrapping.call + 1..]);
        let mut branches = call.branches(self.conventions.book);
        self.declare(&call.outputs);
        if let Op::Fork(_) = call.op {
            let shells = self.shells.clone();
            self.open_offer(call);
            self.agents(after, after.len());
            self.give(&net.results);
            self.out.close();
            self.shells = shells;
        }
        let last = branches.pop().expect("it is a call");
        branches.iter().for_each(|branch| self.call(branch));
        self.missing = last.outputs.to_vec();
        self.agents(after, after.len());
        self.missing.clear();
        self.free_spare_shells(&[]);
        for (index, (hole, &whole)) in wrapping.holes.iter().zip(&net.results).enumerate() {
            let Some((node, field)) = hole else { continue };
            self.out.line(format!("Machine_store(m, hole{index}, {});", self.value(whole)));
            self.out.line(format!("hole{index} = Addr_word(Term_addr({node}), {});", field + 1));
        }
        self.next_iteration(last.inputs);
        self.out.line("continue;");
    }
}
