//! One definition as a C function: its control flow.

mod apply;
mod calls;
mod data;
mod descent;
mod objects;
mod origin;
mod places;
mod recursion;
mod reuse;
mod strings;
mod switch;
mod values;
mod wrapping;
mod yields;

pub use apply::is_curried;
pub use origin::Origins;
use recursion::Version;
pub use recursion::{Recursion, declare_versions};
use reuse::Shell;
use rustc_hash::FxHashMap;
use wrapping::Carrier;

use super::Target;
use super::convention::Conventions;
use super::passing::Function;
use super::strip::{Reach, Strip};
use super::text::{Lines, after_machine, c_type, pack_results};
use bend_net::{Agent, Def, DefId, Net, Op, Port, Wire};

pub fn define(out: &mut Lines, conventions: &Conventions, id: DefId) {
    let def = conventions.book.def(id);
    let origins = &Origins::new(def);
    let plan = |reach| Strip::plan(conventions.book, id, origins, reach);
    let strip = (conventions.target == Target::Cpu).then(|| plan(Reach::NextWrap)).flatten();
    let is_inner = conventions.passes_words(id) && conventions.is_inner(id);
    let whole =
        strip.as_ref().filter(|strip| is_inner && strip.is_worth_trying_whole()).and_then(|_| plan(Reach::Whole));
    strip.iter().for_each(|strip| strip.define(out, whole.as_ref()));
    let statements = |out: &mut Lines, version| {
        let mut rule = Rule { version, ..Rule::new(out, conventions, id, origins) };
        rule.must_check_stack &= version == Version::Whole;
        rule.take_from_places();
        rule.begin_wrapping();
        if version != Version::Peel && (rule.is_wrapping() || conventions.book.is_loop(id)) {
            rule.repeat(strip.as_ref());
        } else {
            rule.net(&def.net, None);
        }
    };
    let function = Function { conventions, id, name: &conventions.name(id), linkage: conventions.real_linkage(id) };
    for version in conventions.recursion(id).versions() {
        if version != Version::Whole || !conventions.passes_words(id) {
            out.open(version.signature(conventions, id));
            statements(out, version);
            out.close();
        } else if let Some(whole) = &whole {
            let rest = Function { name: &format!("rest_{}", function.name), linkage: "SINGLE", ..function };
            rest.define(out, |out| statements(out, version));
            whole.define_whole(out);
            function.define(out, |out| {
                whole.try_whole(out, |out| Rule::new(out, conventions, id, origins).net(&def.net, None));
                out.line(format!("return {}(m{});", rest.name, after_machine(def.param_wires())));
            });
        } else {
            function.define(out, |out| statements(out, version));
        }
    }
    places::define_by_value(out, conventions, id);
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
    /// For each result, how it is built from the outside in, if it is.
    carriers: Vec<Option<Carrier>>,
    /// The results of a call that has yet to be made, which leave holes.
    missing: Vec<Wire>,
    /// For a result of a call, the address of the field that the callee is given as a place for it.
    lent_fields: FxHashMap<Wire, String>,
    /// For a node that was rebuilt where it lay, the parameter whose place still holds it.
    residents: FxHashMap<Wire, Wire>,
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
            carriers: vec![None; def.results.len()],
            lent_fields: FxHashMap::default(),
            residents: FxHashMap::default(),
            missing: Vec::new(),
            first_application: None,
            has_second: false,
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
        let changed = changed.filter(|&(param, &port)| self.origins.of(port) != Port::Wire(param));
        let values = changed.map(|(param, &port)| (param, self.value_as(port, self.def.wires[param.index()])));
        self.set_params(&values.collect::<Vec<_>>());
    }

    /// Sets them all at once.
    fn set_params(&mut self, changed: &[(Wire, String)]) {
        for (param, value) in changed {
            self.out.line(format!("{} next_{param} = {value};", c_type(self.def.wires[param.index()])));
        }
        changed.iter().for_each(|(param, _)| self.out.line(format!("{param} = next_{param};")));
    }

    /// Stores the results in `outputs`, or else returns them.
    fn net(&mut self, net: &'a Net, outputs: Option<&[Wire]>) {
        if self.defers_to_whole(net) {
            return;
        }
        self.free_spare_shells(&net.agents);
        if let Some(wrapping) = outputs.is_none().then(|| self.wrapping(net)).flatten() {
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
        self.leave_in_places(results);
        let (results, recursion) = (self.finish_wrapping(results), self.conventions.recursion(self.id));
        let returned = pack_results(&recursion.returned(&self.def.results), &recursion.returned(&results));
        self.out.line(format!("return {returned}").trim_end().to_owned() + ";");
    }

    fn agent(&mut self, agent: &'a Agent) {
        let (inputs, outputs) = (&agent.inputs[..], &agent.outputs[..]);
        self.out.attribute(agent.origin);
        match &agent.op {
            Op::Apply => self.apply(agent),
            Op::Par(par) => {
                let call = self.conventions.call(par.model(), &self.arguments(par.model(), inputs));
                self.check_stack();
                self.declare(outputs);
                self.assign(outputs, &call);
            }
            Op::Call(_) | Op::Fork(_) => {
                self.calls(agent);
                self.pass_on_yield(agent);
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
}
