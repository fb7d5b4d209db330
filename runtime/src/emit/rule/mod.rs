//! One definition as a C function: its control flow.

mod apply;
mod data;
mod holes;
mod objects;
mod origin;
mod recursion;
mod reuse;
mod yields;

pub use apply::is_curried;
use holes::Wrapping;
pub use origin::Origins;
use recursion::Version;
pub use recursion::{Recursion, declare_versions};
use reuse::Shell;

use super::convention::Conventions;
use super::strip::Strip;
use super::text::{
    Lines, after_machine, bits_of, c_type, convert, literal, pack_results, results_type, unpack_results,
};
use super::{Target, bulk, fork};
use crate::net::{Agent, Branch, Def, DefId, Net, Op, Port, Switch, Type, Wire};

pub fn define(out: &mut Lines, conventions: &Conventions, id: DefId) {
    let def = conventions.book.def(id);
    let origins = &Origins::new(def);
    let strip = (conventions.target == Target::Cpu).then(|| Strip::plan(conventions.book, id, origins)).flatten();
    strip.iter().for_each(|strip| strip.define(out));
    let loops = def.net.any(|agent, is_tail| is_tail && agent.op == Op::Call(id));
    for version in conventions.recursion(id).versions() {
        out.open(conventions.signature(id, "HOT", &version.name(conventions, id)));
        let mut rule = Rule { version, must_check_stack: false, ..Rule::new(out, conventions, id, origins) };
        if loops && version != Version::Peel {
            rule.repeat(strip.as_ref())
        } else {
            rule.net(&def.net, None)
        }
        out.close();
    }
    out.open(conventions.prototype(id));
    let mut rule = Rule::new(out, conventions, id, origins);
    rule.is_wrapped = Wrapping::wrapped_results(conventions, id);
    rule.declare_holes();
    if rule.has_holes() || loops {
        rule.repeat(strip.as_ref());
    } else {
        rule.net(&def.net, None);
    }
    out.close();
}

/// The statements of a curried definition, with its closure applied to the variable `second` rather than made.
pub fn apply_curried(out: &mut Lines, conventions: &Conventions, id: DefId) {
    let def = conventions.book.def(id);
    let origins = &Origins::new(def);
    Rule { has_second: true, ..Rule::new(out, conventions, id, origins) }.net(&def.net, None);
}

struct Rule<'a> {
    out: &'a mut Lines,
    conventions: &'a Conventions<'a>,
    id: DefId,
    def: &'a Def,
    origins: &'a Origins,
    version: Version,
    /// The agents that follow the current one in its net.
    ahead: &'a [Agent],
    /// Whether a call on this path must first check that the stack has room.
    must_check_stack: bool,
    /// The nodes that wait to be rebuilt.
    shells: Vec<Shell>,
    /// For each result, whether it is built from the outside in, through a hole.
    is_wrapped: Vec<bool>,
    /// The results of a call that has yet to be made, which leave holes.
    missing: Vec<Wire>,
    /// A closure and its argument, which wait for a second argument.
    first_application: Option<String>,
    has_second: bool,
}

impl<'a> Rule<'a> {
    fn new(out: &'a mut Lines, conventions: &'a Conventions<'a>, id: DefId, origins: &'a Origins) -> Rule<'a> {
        let def = conventions.book.def(id);
        Rule {
            out,
            conventions,
            id,
            def,
            origins,
            version: Version::Whole,
            ahead: &[],
            must_check_stack: conventions.checks_stack(id),
            shells: Vec::new(),
            is_wrapped: vec![false; def.results.len()],
            missing: Vec::new(),
            first_application: None,
            has_second: false,
        }
    }

    fn value(&self, port: Port) -> String {
        match self.origins.of(port) {
            Port::Wire(wire) => wire.to_string(),
            Port::Number(scalar, bits) => literal(scalar, bits),
        }
    }

    fn value_as(&self, port: Port, ty: Type) -> String {
        convert(&self.value(port), self.def.type_of(port), ty)
    }

    fn term(&self, port: Port) -> String {
        self.value_as(port, Type::Any)
    }

    fn values_as(&self, ports: &[Port], types: &[Type]) -> Vec<String> {
        ports.iter().zip(types).map(|(&port, &ty)| self.value_as(port, ty)).collect()
    }

    fn arguments(&self, callee: DefId, ports: &[Port]) -> Vec<String> {
        self.values_as(ports, self.conventions.book.def(callee).param_types())
    }

    fn bind(&mut self, wire: Wire, value: impl std::fmt::Display) {
        self.out.line(format!("{} {wire} = {value};", c_type(self.def.wires[wire.index()])));
    }

    fn declare(&mut self, wires: &[Wire]) {
        for &wire in wires.iter().filter(|&&wire| self.origins.is_own(wire)) {
            self.out.line(format!("{} {wire};", c_type(self.def.wires[wire.index()])));
        }
    }

    fn types(&self, wires: &[Wire]) -> Vec<Type> {
        wires.iter().map(|wire| self.def.wires[wire.index()]).collect()
    }

    /// Stores the results of a call in declared wires.
    fn assign(&mut self, wires: &[Wire], call: &str) {
        if let [wire] = wires {
            return self.out.line(format!("{wire} = {call};"));
        }
        let record = format!("from_{}", wires[0]);
        self.out.line(format!("{} {record} = {call};", results_type(&self.types(wires))));
        for (wire, result) in wires.iter().zip(unpack_results(&record, wires.len())) {
            self.out.line(format!("{wire} = {result};"));
        }
    }

    /// A definition that tail-calls itself is a loop.
    fn repeat(&mut self, strip: Option<&Strip>) {
        if self.conventions.target == Target::Device {
            return self.repeat_on_device();
        }
        match strip {
            Some(strip) => strip.open_loop(self.out),
            None => self.out.open("for (;;)"),
        }
        self.net(&self.def.net, None);
        self.out.close();
    }

    fn next_iteration(&mut self, ports: &[Port]) {
        let changed = self.def.param_wires().zip(ports);
        let changed: Vec<_> = changed.filter(|&(param, &port)| self.origins.of(port) != Port::Wire(param)).collect();
        for &(param, &port) in &changed {
            let ty = self.def.wires[param.index()];
            self.out.line(format!("{} next_{param} = {};", c_type(ty), self.value_as(port, ty)));
        }
        changed.iter().for_each(|(param, _)| self.out.line(format!("{param} = next_{param};")));
    }

    /// Stores the results in `outputs`, or else returns them.
    fn net(&mut self, net: &'a Net, outputs: Option<&[Wire]>) {
        if self.defers_to_whole(net) {
            return;
        }
        self.free_spare_shells(&net.agents);
        let is_wrapping = outputs.is_none() && self.has_holes();
        if let Some(wrapping) = is_wrapping.then(|| Wrapping::find(self.conventions, self.id, net)).flatten() {
            self.agents(&net.agents, wrapping.call);
            return self.wrap_next_iteration(net, &wrapping);
        }
        if let Some(last) = net.agents.last() {
            self.agents(&net.agents, net.agents.len() - 1);
            self.ahead = &[];
            self.free_spare_shells(std::slice::from_ref(last));
            if outputs.is_none() && net.ends_in_tail() && self.tail(last) {
                return;
            }
            self.agent(last);
        }
        let Some(outputs) = outputs else { return self.give(&net.results) };
        self.free_spare_shells(&[]);
        for (&output, &result) in outputs.iter().zip(&net.results).filter(|&(&wire, _)| self.origins.is_own(wire)) {
            self.out.line(format!("{output} = {};", self.value_as(result, self.def.wires[output.index()])));
        }
    }

    /// The first `count` of some agents.
    fn agents(&mut self, agents: &'a [Agent], count: usize) {
        for (index, agent) in agents[..count].iter().enumerate() {
            self.ahead = &agents[index + 1..];
            self.allocate_parents(agent);
            self.agent(agent);
        }
    }

    fn give(&mut self, results: &[Port]) {
        self.free_spare_shells(&[]);
        let results = self.fill_holes(self.values_as(results, &self.def.results));
        self.out.line(format!("return {};", pack_results(&self.def.results, &results)));
    }

    /// Ends the rule with an agent that needs no frame after it, if this is one.
    fn tail(&mut self, agent: &'a Agent) -> bool {
        let inputs = &agent.inputs[..];
        self.out.attribute(agent.origin);
        match &agent.op {
            Op::Switch(switch) if self.chooses_closure(switch, inputs[0], &agent.outputs) => {
                self.give(&[Port::Wire(agent.outputs[0])])
            }
            Op::Switch(switch) => self.switch(switch, inputs[0], None),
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
                if self.types(&agent.outputs) == self.def.results && !self.has_holes() && !self.may_yield(agent) =>
            {
                self.check_stack();
                self.out
                    .line(format!("return {};", self.conventions.tail_call(callee, &self.arguments(callee, inputs))));
            }
            _ => return false,
        }
        true
    }

    fn agent(&mut self, agent: &'a Agent) {
        let (inputs, outputs) = (&agent.inputs[..], &agent.outputs[..]);
        self.out.attribute(agent.origin);
        match &agent.op {
            Op::Apply => self.apply(agent),
            Op::Bulk(bulk) => {
                let call = bulk::call(self.conventions, self.id, bulk.model, &self.arguments(bulk.model, inputs));
                self.check_stack();
                self.declare(outputs);
                self.assign(outputs, &call);
            }
            Op::Call(_) => {
                self.declare(outputs);
                self.calls(agent);
                self.pass_on_yield(agent);
            }
            Op::Fork(_) if self.version != Version::Whole => {
                self.declare(outputs);
                self.calls(agent);
            }
            Op::Fork(_) => {
                self.declare(outputs);
                self.open_offer(agent);
                self.out.reopen("else");
                self.calls(agent);
                self.out.close();
            }
            Op::Switch(switch) if self.chooses_closure(switch, inputs[0], outputs) => {}
            Op::Switch(switch) => {
                self.declare(outputs);
                self.switch(switch, inputs[0], Some(outputs));
            }
            Op::Fail => {
                self.out.line("Machine_fail(m, Cause_Unreachable, 0, 0);");
                self.declare(outputs);
            }
            _ => self.data(agent),
        }
    }

    /// A path that calls nothing, as a recursion's last level does, has no need to ask.
    fn check_stack(&mut self) {
        if std::mem::take(&mut self.must_check_stack) {
            self.out.line("check_stack(m);");
        }
    }

    fn call(&mut self, call: &Branch) {
        self.check_stack();
        let arguments = self.arguments(call.def, call.inputs);
        let text = match self.version_of(call.def) {
            Version::Whole => self.conventions.call(call.def, &arguments),
            version => format!("{}(m{})", version.name(self.conventions, call.def), after_machine(arguments)),
        };
        self.assign(call.outputs, &text);
    }

    fn calls(&mut self, agent: &Agent) {
        agent.branches(self.conventions.book).iter().for_each(|call| self.call(call));
    }

    /// Opens the block in which a fork has offered its branches to other workers, and has their results.
    fn open_offer(&mut self, agent: &Agent) {
        let branches = agent.branches(self.conventions.book);
        let arguments = after_machine(branches.iter().flat_map(|call| self.arguments(call.def, call.inputs)));
        self.check_stack();
        self.out.open(format!("if (UNLIKELY(offers_fork(m, {})))", fork::site(agent.callees())));
        self.assign(&agent.outputs, &format!("{}(m, stack_pointer(){arguments})", fork::name(agent.callees())));
    }

    fn switch(&mut self, switch: &'a Switch, number: Port, outputs: Option<&[Wire]>) {
        /// More are told apart by a table.
        const MOST_TESTS: usize = 3;
        let for_later = self.reserve_shells(self.ahead);
        let (shells, must_check_stack) = (self.shells.clone(), self.must_check_stack);
        let arm = |rule: &mut Self, arm| {
            rule.shells.clone_from(&shells);
            rule.net(arm, outputs);
            rule.must_check_stack = must_check_stack;
        };
        let bits = bits_of(self.def.type_of(number), &self.value(number));
        if (1..=MOST_TESTS).contains(&switch.cases.len()) {
            for (index, (key, net)) in switch.cases.iter().enumerate() {
                let test = self.test_by_term(number, *key).unwrap_or_else(|| format!("{bits} == {key}ull"));
                match index {
                    0 => self.out.open(format!("if ({test})")),
                    _ => self.out.reopen(&format!("else if ({test})")),
                }
                arm(self, net);
            }
            self.out.reopen("else");
            arm(self, &switch.default);
        } else {
            self.out.open(format!("switch ((u64){bits})"));
            let labels = switch.cases.iter().map(|(key, _)| format!("case {key}ull:")).chain(["default:".into()]);
            for (label, net) in labels.zip(switch.arms()) {
                self.out.open(label);
                arm(self, net);
                if outputs.is_some() {
                    self.out.line("break;");
                }
                self.out.close();
            }
        }
        self.out.close();
        self.shells = for_later;
    }
}
