//! One definition as a C function: its control flow.

mod data;
mod origin;
mod yields;

pub use origin::Origins;
use rustc_hash::FxHashMap;

use super::convention::Conventions;
use super::strip::Strip;
use super::text::{
    Lines, after_machine, bits_of, c_type, convert, literal, pack_results, results_type, unpack_results,
};
use super::{Target, bulk, fork};
use crate::net::{Agent, Def, DefId, Net, Op, Port, Switch, Type, Wire};

pub fn define(out: &mut Lines, conventions: &Conventions, id: DefId) {
    let def = conventions.book.def(id);
    let origins = &Origins::new(def);
    out.open(conventions.prototype(id));
    if conventions.checks_stack(id) {
        out.line("check_stack(m);");
    }
    let mut rule = Rule { out, conventions, id, def, origins, indices: FxHashMap::default() };
    if def.net.any(|agent, is_tail| is_tail && agent.op == Op::Call(id)) {
        rule.repeat();
    } else {
        rule.net(&def.net, None);
    }
    out.close();
}

struct Rule<'a> {
    out: &'a mut Lines,
    conventions: &'a Conventions<'a>,
    id: DefId,
    def: &'a Def,
    origins: &'a Origins,
    /// Inside a strip: for a view and an index, an expression that needs no wrapping.
    indices: FxHashMap<(Port, Port), String>,
}

impl Rule<'_> {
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
    fn repeat(&mut self) {
        if self.conventions.target == Target::Device {
            return self.repeat_on_device();
        }
        match Strip::plan(self.conventions.book, self.id, self.origins) {
            Some(strip) => {
                self.out.open("for (u32 misses = 0;; misses++)");
                self.strip(strip);
            }
            None => self.out.open("for (;;)"),
        }
        self.net(&self.def.net, None);
        self.out.close();
    }

    /// Runs many iterations as one counted loop in which no index wraps, which is what the C compiler vectorises.
    fn strip(&mut self, strip: Strip) {
        let counter = strip.counter;
        self.out.open(format!("if ({counter} >= SHORTEST_STRIP && seeks_strip(misses))"));
        self.out.line(format!("u64 left = {counter}, strip = left;"));
        strip.set_up.iter().for_each(|line| self.out.line(line));
        self.out.open("if (strip >= SHORTEST_STRIP)");
        if strip.is_independent {
            self.out.line("INDEPENDENT");
        }
        self.out.open("for (i64 k = 0; k < (i64)strip; k++)");
        self.out.line(format!("{counter} = left - k;"));
        self.indices = strip.indices;
        strip.body.into_iter().for_each(|agent| self.agent(agent));
        self.indices.clear();
        self.next_iteration(strip.next, Some(counter));
        self.out.close();
        self.out.line(format!("{counter} = left - strip;"));
        self.out.line("misses = 0;");
        self.out.line("continue;");
        self.out.close();
        self.out.close();
    }

    fn next_iteration(&mut self, ports: &[Port], except: Option<Wire>) {
        let changed = self.def.param_wires().zip(ports);
        let changed: Vec<_> = changed
            .filter(|&(param, &port)| self.origins.of(port) != Port::Wire(param) && Some(param) != except)
            .collect();
        for &(param, &port) in &changed {
            let ty = self.def.wires[param.index()];
            self.out.line(format!("{} next_{param} = {};", c_type(ty), self.value_as(port, ty)));
        }
        changed.iter().for_each(|(param, _)| self.out.line(format!("{param} = next_{param};")));
    }

    /// Stores the results in `outputs`, or else returns them.
    fn net(&mut self, net: &Net, outputs: Option<&[Wire]>) {
        if let Some((last, before)) = net.agents.split_last() {
            before.iter().for_each(|agent| self.agent(agent));
            if outputs.is_none() && net.ends_in_tail() && self.tail(last) {
                return;
            }
            self.agent(last);
        }
        let Some(outputs) = outputs else {
            let results = self.values_as(&net.results, &self.def.results);
            return self.out.line(format!("return {};", pack_results(&self.def.results, &results)));
        };
        for (&output, &result) in outputs.iter().zip(&net.results).filter(|&(&wire, _)| self.origins.is_own(wire)) {
            self.out.line(format!("{output} = {};", self.value_as(result, self.def.wires[output.index()])));
        }
    }

    /// Ends the rule with an agent that needs no frame after it, if this is one.
    fn tail(&mut self, agent: &Agent) -> bool {
        let inputs = &agent.inputs[..];
        match &agent.op {
            Op::Switch(switch) => self.switch(switch, inputs[0], None),
            Op::Apply => {
                self.out.line(format!("return bounce(m, {}, {});", self.term(inputs[0]), self.term(inputs[1])))
            }
            &Op::Call(callee) if callee == self.id => {
                self.next_iteration(inputs, None);
                self.out.line("continue;");
            }
            &Op::Call(callee) if self.conventions.must_bounce(self.id, callee) => {
                let (last, captures) =
                    inputs.split_last().map_or(("0".into(), inputs), |(&last, rest)| (self.term(last), rest));
                self.object(agent.outputs[0], "CLOSURE", callee.0, captures);
                self.out.line(format!("return bounce(m, {}, {last});", agent.outputs[0]));
            }
            &Op::Call(callee) if self.types(&agent.outputs) == self.def.results && !self.may_yield(agent) => {
                self.out
                    .line(format!("return {};", self.conventions.tail_call(callee, &self.arguments(callee, inputs))));
            }
            _ => return false,
        }
        true
    }

    fn agent(&mut self, agent: &Agent) {
        let (inputs, outputs) = (&agent.inputs[..], &agent.outputs[..]);
        match &agent.op {
            Op::Apply => {
                self.bind(
                    outputs[0],
                    format!("settle(m, enter(m, {}, {}))", self.term(inputs[0]), self.term(inputs[1])),
                );
            }
            Op::Bulk(bulk) => {
                let call = bulk::call(self.conventions, self.id, bulk.model, &self.arguments(bulk.model, inputs));
                self.declare(outputs);
                self.assign(outputs, &call);
            }
            Op::Call(_) => {
                self.declare(outputs);
                self.calls(agent);
                self.pass_on_yield(agent);
            }
            Op::Fork(defs) => {
                let branches = agent.branches(self.conventions.book);
                let arguments = after_machine(branches.iter().flat_map(|call| self.arguments(call.def, call.inputs)));
                self.declare(outputs);
                self.out.open("if (UNLIKELY(gate_is_open(m)))");
                self.assign(outputs, &format!("{}(m{arguments})", fork::name(defs)));
                self.out.reopen("else");
                self.calls(agent);
                self.out.close();
            }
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

    fn calls(&mut self, agent: &Agent) {
        for call in agent.branches(self.conventions.book) {
            self.assign(call.outputs, &self.conventions.call(call.def, &self.arguments(call.def, call.inputs)));
        }
    }

    fn switch(&mut self, switch: &Switch, number: Port, outputs: Option<&[Wire]>) {
        let bits = bits_of(self.def.type_of(number), &self.value(number));
        if let [(key, arm)] = &switch.cases[..] {
            self.out.open(format!("if ({bits} == {key}ull)"));
            self.net(arm, outputs);
            self.out.reopen("else");
            self.net(&switch.default, outputs);
            return self.out.close();
        }
        self.out.open(format!("switch ((u64){bits})"));
        let labels = switch.cases.iter().map(|(key, _)| format!("case {key}ull:")).chain(["default:".into()]);
        for (label, arm) in labels.zip(switch.arms()) {
            self.out.open(label);
            self.net(arm, outputs);
            if outputs.is_some() {
                self.out.line("break;");
            }
            self.out.close();
        }
        self.out.close();
    }
}
