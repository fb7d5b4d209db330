//! One iteration of a strip, in C.

use super::Strip;
use super::set_up::Position;
use crate::number::{operate, stored, wrapped};
use crate::text::{Lines, bits_of, c_type, convert, measure};
use bend_net::{Agent, Net, Op, Port, Switch, Type, ViewOp, Wire};

impl Strip<'_> {
    /// Iteration `k`, after the set-up. It finds the cells of each of the [`views`](Strip::views) at `cells_WIRE`, and
    /// ends by giving the parameters their next values.
    pub fn iteration(&self, out: &mut Lines) {
        for param in self.course.def.param_wires() {
            self.lane(param).inspect(|lane| out.line(format!("{param} = {lane};")));
        }
        self.net(out, &self.course.def.net, None);
    }

    fn lane(&self, wire: Wire) -> Option<&String> {
        self.tile.as_ref()?.lanes.get(&wire)
    }

    fn value_as(&self, port: Port, ty: Type) -> String {
        convert(&self.course.name(port), self.course.def.type_of(port), ty)
    }

    fn type_of(&self, wire: Wire) -> Type {
        self.course.def.wires[wire.index()]
    }

    fn bind(&self, out: &mut Lines, wire: Wire, value: &str) {
        out.line(format!("{} {wire} = {value};", c_type(self.type_of(wire))));
    }

    /// Stores the results in `outputs`. Without those, the net is in tail position.
    fn net(&self, out: &mut Lines, net: &Net, outputs: Option<&[Wire]>) {
        if outputs.is_none() && !self.course.goes_round(net) {
            return out.line("goto left;");
        }
        for (index, agent) in net.agents.iter().enumerate() {
            let is_tail = outputs.is_none() && index + 1 == net.agents.len();
            out.attribute(agent.origin);
            match &agent.op {
                Op::Switch(switch) => self.switch(out, switch, agent, is_tail),
                Op::Call(_) => self.next_iteration(out, &agent.inputs),
                Op::Operate(_) if !self.course.is_own(agent.outputs[0]) => {}
                Op::View(op) if op.measures() && !self.course.is_own(agent.outputs[0]) => {}
                Op::Operate(prim) => {
                    let operands: Vec<_> = agent.inputs.iter().map(|&port| self.course.name(port)).collect();
                    let simpler = self.values.get(&agent.outputs[0]).cloned();
                    self.bind(out, agent.outputs[0], &simpler.unwrap_or_else(|| operate(*prim, &operands)));
                }
                Op::View(op) => self.view(out, *op, &agent.inputs, &agent.outputs),
                // What is left copies and drops numbers.
                _ => {}
            }
        }
        for (&output, &result) in outputs.unwrap_or_default().iter().zip(&net.results) {
            if self.course.is_own(output) {
                out.line(format!("{output} = {};", self.value_as(result, self.type_of(output))));
            }
        }
    }

    fn switch(&self, out: &mut Lines, switch: &Switch, agent: &Agent, is_tail: bool) {
        let outputs = (!is_tail).then_some(&agent.outputs[..]);
        for &wire in outputs.unwrap_or_default().iter().filter(|&&wire| self.course.is_own(wire)) {
            out.line(format!("{} {wire};", c_type(self.type_of(wire))));
        }
        if let Some(arm) = self.course.arm(switch).or(switch.cases.is_empty().then_some(&switch.default)) {
            return self.net(out, arm, outputs);
        }
        let bits = bits_of(self.course.def.type_of(agent.inputs[0]), &self.course.name(agent.inputs[0]));
        for (index, (key, arm)) in switch.cases.iter().enumerate() {
            match index {
                0 => out.open(format!("if ({bits} == {key}ull)")),
                _ => out.reopen(&format!("else if ({bits} == {key}ull)")),
            }
            self.net(out, arm, outputs);
        }
        out.reopen("else");
        self.net(out, &switch.default, outputs);
        out.close();
    }

    fn next_iteration(&self, out: &mut Lines, arguments: &[Port]) {
        self.tile.iter().flat_map(|tile| &tile.step).for_each(|statement| out.line(statement));
        let changed =
            || self.course.def.param_wires().filter(|&param| self.course.changes(param) && self.lane(param).is_none());
        for param in changed() {
            let ty = self.type_of(param);
            out.line(format!("{} next_{param} = {};", c_type(ty), self.value_as(arguments[param.index()], ty)));
        }
        changed().for_each(|param| out.line(format!("{param} = next_{param};")));
    }

    fn view(&self, out: &mut Lines, op: ViewOp, inputs: &[Port], outputs: &[Wire]) {
        let view = self.course.name(inputs[0]);
        let (ViewOp::Get(mode) | ViewOp::Set(mode) | ViewOp::Swap(mode)) = op else {
            return self.bind(out, outputs[0], &measure(op, &view));
        };
        if self.tile.as_ref().is_some_and(|tile| tile.held.contains(&self.course.origin(inputs[0]))) {
            return self.lane(outputs[0]).into_iter().for_each(|lane| self.bind(out, outputs[0], lane));
        }
        let in_line =
            self.indices.get(&(self.course.origin(inputs[0]), self.course.origin(inputs[1]))).map(Position::to_string);
        let index = in_line.unwrap_or_else(|| wrapped(&view, &self.course.name(inputs[1]), mode));
        let (read, written) = (outputs.get(usize::from(!op.only_reads())), inputs.get(2));
        let ty = stored(written.map_or_else(|| self.type_of(outputs[0]), |&value| self.course.def.type_of(value)));
        let cell = format!("(({} *)cells_{view})[{index}]", c_type(ty));
        if let Some(&read) = read {
            self.bind(out, read, &convert(&cell, ty, self.type_of(read)));
        }
        if let Some(&value) = written {
            out.line(format!("{cell} = {};", self.value_as(value, ty)));
        }
    }
}
