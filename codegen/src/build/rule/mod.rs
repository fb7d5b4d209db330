//! One definition as a function: its control flow.

mod apply;
mod calls;
mod data;
mod destinations;
mod objects;
mod par;
mod readers;
mod recursion;
mod reuse;
mod switch;
mod tail_context;
mod values;
mod views;
mod yields;

pub use apply::{define_closure_entry, is_curried};
use bend_net::{self as net, Agent, Def, DefId, Net, Port, Wire};
pub use par::{Rest, par_ranges};
use readers::Readers;
pub use recursion::{Recursion, Version};
use reuse::Shell;
use rustc_hash::{FxHashMap, FxHashSet};
use tail_context::Accumulator;
pub use values::convert;
pub use views::stored;
pub use yields::end_yield;

use super::Conventions;
use super::functions::Functions;
use crate::ir::{Builder, Exit, Function, Op, Operand, Routine, Type, operands};

/// How a region ends.
type Ending = (Exit, Vec<Operand>);

pub fn define(functions: &mut Functions, id: DefId, version: Version) -> Function {
    let conventions = functions.conventions;
    let mut rule = Rule { version, ..Rule::new(functions, id) };
    let (params, results) = version.signature(conventions, id);
    let open = rule.b.begin(&params);
    rule.params = operands(&open.params);
    let ending = match conventions.par_range(id) {
        _ if version == Version::Plain => rule.call_whole(),
        Some(par) => rule.par_range(par),
        None => rule.whole(),
    };
    let body = rule.b.end(open, ending);
    let (name, linkage) = (version.name(conventions, id), version.linkage(conventions, id));
    Function { name, linkage, entry: None, types: rule.b.types, results, body, origin: conventions.book.own_origin(id) }
}

struct Rule<'a, 'f> {
    b: Builder,
    functions: &'f mut Functions<'a>,
    conventions: &'a Conventions<'a>,
    id: DefId,
    def: &'a Def,
    version: Version,
    /// The function's own.
    params: Vec<Operand>,
    /// For each wire that has one so far.
    values: Vec<Option<Operand>>,
    /// For a small number, the term that it was read from.
    terms: FxHashMap<Operand, Operand>,
    /// For the number of a constructor, the value that has it.
    examined: FxHashMap<Operand, Operand>,
    /// The arrays that get a second handle.
    duplicated: FxHashSet<Wire>,
    readers: Readers,
    /// For the reader of such a loan, the array.
    lenders: FxHashMap<Wire, Operand>,
    /// The agents that follow the current one in its net.
    ahead: &'a [Agent],
    /// Whether a call on this path must first check that the stack has room.
    must_check_stack: bool,
    /// The nodes that wait to be rebuilt.
    shells: Vec<Shell>,
    /// For each result, how it is built from the outside in, if it is.
    accumulators: Vec<Option<Accumulator>>,
    /// For a result of a call, the address of the field that is its destination.
    lent_fields: FxHashMap<Wire, Operand>,
    /// For a node that was rebuilt where it lay, the parameter whose destination still holds it.
    residents: FxHashMap<Operand, Wire>,
    /// A closure and its argument, which wait for a second argument.
    first_application: Option<[Operand; 2]>,
    /// What the closure that the rule gives is applied to, in place of being made.
    second: Option<Operand>,
    /// On a device, the number of the loop's next iteration.
    next_turn: Option<Operand>,
}

impl<'a, 'f> Rule<'a, 'f> {
    fn new(functions: &'f mut Functions<'a>, id: DefId) -> Rule<'a, 'f> {
        let conventions = functions.conventions;
        let def = conventions.book.def(id);
        let mut duplicated = FxHashSet::default();
        def.net.visit(&mut |agent, _| {
            let is_array = |port: &&Port| agent.op == net::Op::Dup && def.type_of(**port) == net::Type::Array;
            duplicated.extend(agent.inputs.iter().filter(is_array).filter_map(|port| port.wire()));
        });
        Rule {
            b: Builder::default(),
            functions,
            conventions,
            id,
            def,
            version: Version::Whole,
            params: Vec::new(),
            values: vec![None; def.wires.len()],
            terms: FxHashMap::default(),
            examined: FxHashMap::default(),
            duplicated,
            // A rule that yields boxes its wires, so each must have its own reference.
            readers: if conventions.plan.is_some() { Readers::default() } else { Readers::of(conventions.book, def) },
            lenders: FxHashMap::default(),
            ahead: &[],
            must_check_stack: conventions.checks_stack(id),
            shells: Vec::new(),
            accumulators: vec![None; def.results.len()],
            lent_fields: FxHashMap::default(),
            residents: FxHashMap::default(),
            first_application: None,
            second: None,
            next_turn: None,
        }
    }

    fn is_hot(&self) -> bool {
        self.conventions.is_hot(self.id)
    }

    fn whole(&mut self) -> Ending {
        self.must_check_stack &= self.version == Version::Whole;
        let mut first = self.take_from_destinations();
        first.extend(self.begin_accumulating());
        if self.version == Version::Peel || !(self.is_accumulating() || self.conventions.book.is_loop(self.id)) {
            self.bind_params(&first);
            return self.net(&self.def.net, None);
        }
        first.extend(self.conventions.plan.map(|_| Operand::u32(1)));
        let open = self.b.begin(&self.b.types_of(&first));
        let carried = operands(&open.params);
        self.bind_params(&carried);
        let turn = self.carry_accumulators(&carried[self.def.params..]);
        turn.first().inspect(|&&turn| self.burn_fuel(turn));
        let ending = self.net(&self.def.net, None);
        let body = self.b.end(open, ending);
        self.b.origin = self.def.net.agents.last().map(|agent| agent.origin).unwrap_or_default();
        self.b.nested(Op::Loop, first, &[], vec![body]);
        (Exit::Unreachable, Vec::new())
    }

    fn bind_params(&mut self, values: &[Operand]) {
        self.def.param_wires().zip(values).for_each(|(wire, &value)| self.bind(wire, value));
    }

    /// `accumulated` has the next value of each accumulator.
    fn next_iteration(&mut self, ports: &[Port], accumulated: Vec<Operand>) -> Ending {
        let mut next = self.arguments(self.id, ports);
        next.extend(accumulated.into_iter().chain(self.next_turn));
        (Exit::Continue, next)
    }

    /// Yields the results, at the types of `outputs`. Without those, the net is in tail position.
    fn net(&mut self, net: &'a Net, outputs: Option<&[Wire]>) -> Ending {
        if let Some(ending) = self.defer_to_whole(net) {
            return ending;
        }
        self.free_spare_shells(&net.agents);
        if let Some(context) = outputs.is_none().then(|| self.tail_context(net)).flatten() {
            self.agents(&net.agents, context.call);
            return self.accumulate(net, &context);
        }
        if let Some(last) = net.agents.last() {
            self.agents(&net.agents, net.agents.len() - 1);
            self.ahead = &[];
            self.free_spare_shells(std::slice::from_ref(last));
            if let Some(ending) = (outputs.is_none() && net.ends_in_tail()).then(|| self.tail(last)).flatten() {
                return ending;
            }
            self.agent(last);
        }
        let Some(outputs) = outputs else { return self.give(&net.results) };
        self.free_spare_shells(&[]);
        (Exit::Yield, self.values_as(&net.results, &self.wire_types(outputs)))
    }

    /// The first `count` of some agents.
    fn agents(&mut self, agents: &'a [Agent], count: usize) {
        for (index, agent) in agents[..count].iter().enumerate() {
            self.ahead = &agents[index + 1..];
            self.allocate_parents(agent);
            self.agent(agent);
        }
    }

    fn give(&mut self, results: &[Port]) -> Ending {
        self.free_spare_shells(&[]);
        let results = self.values_as(results, &self.conventions.types(&self.def.results));
        self.leave_in_destinations(&results);
        let results = self.finish_accumulating(results);
        (Exit::Return, self.conventions.recursion(self.id).returned(&results))
    }

    fn agent(&mut self, agent: &'a Agent) {
        let (inputs, outputs) = (&agent.inputs[..], &agent.outputs[..]);
        self.b.origin = agent.origin;
        match &agent.op {
            net::Op::Apply => self.apply(agent),
            net::Op::Par(par) => self.par(par, agent),
            net::Op::Call(_) | net::Op::Loop(_) | net::Op::Fork(_) => self.calls(agent),
            net::Op::Switch(switch) if self.chooses_closure(switch, inputs[0], outputs) => {}
            net::Op::Switch(switch) => self.switch(switch, inputs[0], Some(outputs)),
            net::Op::Fail => {
                let args: Vec<_> = inputs.iter().map(|&port| self.value(port)).collect();
                self.b.run(if args.is_empty() { Routine::Unreachable } else { Routine::Stop }, &args);
                let values = self.undefined(&self.wire_types(outputs));
                self.bind_all(outputs, &values);
            }
            _ => self.data(agent),
        }
    }

    fn undefined(&mut self, types: &[Type]) -> Vec<Operand> {
        types.iter().map(|&ty| self.b.op(Op::Undefined, &[], ty)).collect()
    }
}
