//! Goes down into one of two children of a node without a branch.
//!
//! An update of a search tree or a trie rebuilds each node on its way round a call on one child. Which child is as good
//! as random, so a branch would be mispredicted at every other node. Here the test only chooses the next hole.

use super::Rule;
use bend_net::{Agent, Net, Op, Port, Switch, Type};

/// The most arithmetic that an arm may have, since that of both arms is done.
const MOST_OPERATIONS: usize = 6;

/// An arm that changes one field of the node in hand, to what the next iteration makes of it.
struct Step<'a> {
    arithmetic: Vec<&'a Agent>,
    arguments: &'a [Port],
    field: usize,
    /// The parameter that is given the field, and the result that replaces it.
    param: usize,
    result: usize,
}

impl<'a> Rule<'a> {
    fn step(&self, arm: &'a Net) -> Option<Step<'a>> {
        self.wrapping(arm)?;
        let is_arithmetic = |agent: &&Agent| match agent.op {
            Op::Operate(prim) => !prim.entry().checked,
            Op::Dup | Op::Era => self.def.type_of(agent.inputs[0]).is_scalar(),
            _ => false,
        };
        let (arithmetic, rest): (Vec<_>, Vec<_>) = arm.agents.iter().partition(is_arithmetic);
        let [call @ Agent { op: Op::Call(_), .. }, make] = rest[..] else { return None };
        let (field, child) = self.only_change(make)?;
        let result = call.outputs.iter().position(|&output| make.inputs[field] == Port::Wire(output))?;
        let param = call.inputs.iter().position(|&input| self.origins.of(input) == Port::Wire(child))?;
        let is_result = |port: &Port| port.wire().is_some_and(|wire| call.outputs.contains(&wire));
        let fits = [self.def.wires[child.index()], self.def.wires[param]] == [Type::Any; 2]
            && arithmetic.iter().filter(|agent| matches!(agent.op, Op::Operate(_))).count() <= MOST_OPERATIONS
            && !arithmetic.iter().any(|agent| agent.inputs.iter().any(is_result));
        fits.then_some(Step { arithmetic, arguments: &call.inputs, field, param, result })
    }

    /// Emits a switch that ends an iteration, if both of its arms are steps, and says whether they are.
    pub(super) fn descends(&mut self, switch: &'a Switch, number: Port) -> bool {
        let [(key, case)] = &switch.cases[..] else { return false };
        let Some((then, other)) = self.step(case).zip(self.step(&switch.default)) else { return false };
        let pairs = || self.def.param_wires().zip(then.arguments.iter().zip(other.arguments));
        let is_alike = |&a: &Port, &b: &Port| self.origins.of(a) == self.origins.of(b);
        // Only a number can be chosen after both have been worked out: choosing a term would leave the other unowned.
        let can_choose = |&port: &Port| self.def.type_of(port).is_scalar();
        let is_chosen = pairs().all(|(param, (a, b))| {
            param.index() == then.param
                || is_alike(a, b)
                || (can_choose(a) && can_choose(b) && can_choose(&Port::Wire(param)))
        });
        if !is_chosen || (then.param, then.result) != (other.param, other.result) {
            return false;
        }

        let (test, hole) = (self.test(number, *key), format!("hole{}", then.result));
        let next = pairs().filter_map(|(param, (a, b))| {
            let ty = self.def.wires[param.index()];
            let value = match (self.value_as(*a, ty), self.value_as(*b, ty)) {
                _ if param.index() == then.param => format!("Machine_load(m, {hole})"),
                (a, b) if a != b => format!("{test} ? {a} : {b}"),
                _ if is_alike(a, &Port::Wire(param)) => return None,
                (both, _) => both,
            };
            Some((param, value))
        });
        let next: Vec<_> = next.collect();
        then.arithmetic.iter().chain(&other.arithmetic).for_each(|agent| self.agent(agent));
        let node = self.take_only_shell();
        let (word, distance) = (other.field + 1, then.field as isize - other.field as isize);
        self.out.line(format!("Machine_store(m, {hole}, {node});"));
        self.out.line(format!("{hole} = Addr_word(Term_addr({node}), {word} + {distance} * ({test}));"));
        self.set_params(&next);
        self.out.line("continue;");
        true
    }
}
