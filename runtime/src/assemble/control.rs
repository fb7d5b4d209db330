//! The agents that choose what fires next: switches, calls, forks and loops.

use super::def::{Assembler, bare};
use super::{Input, Slot};
use bend_machine::code::Opcode;
use bend_machine::term::MOST_PAYLOAD;
use bend_net::{Agent, Net, Op, Port, Switch, Wire};

/// The wires that a switch gives, and their slots.
type Outputs<'a> = (&'a [Wire], &'a [Slot]);

impl Assembler<'_> {
    /// Leaves the results in `outputs`, or else returns them.
    pub fn net(&mut self, net: &Net, outputs: Option<Outputs>) {
        if let Some((last, before)) = net.agents.split_last() {
            before.iter().for_each(|agent| self.agent(agent));
            if outputs.is_none() && net.ends_in_tail() && self.tail(last) {
                return;
            }
            self.agent(last);
        }
        if let Some((wires, slots)) = outputs {
            for ((&result, wire), &slot) in net.results.iter().zip(wires).zip(slots) {
                let value = self.value_as(result, self.def.wires[wire.index()]);
                self.simple(Opcode::MOVE, &[], &[value], &[slot]);
            }
        } else {
            let results = self.terms(&net.results);
            self.code.op(Opcode::RETURN, &[]);
            self.code.counted_inputs(&results);
        }
        self.consume(net.results.iter().copied());
    }

    /// Ends the definition with an agent that needs no frame after it, if this is one.
    fn tail(&mut self, agent: &Agent) -> bool {
        self.note_origin(agent);
        match &agent.op {
            Op::Switch(switch) => self.switch(switch, agent.inputs[0], None),
            Op::Next(_) => self.repeat(&agent.inputs),
            Op::Call(def) | Op::Loop(def) => {
                let inputs = self.terms(&agent.inputs);
                self.simple(Opcode::CALL, &[1, def.0, inputs.len() as u32], &inputs, &[]);
            }
            Op::Apply => {
                let inputs = self.terms(&agent.inputs);
                self.apply(true, &inputs);
            }
            _ => return false,
        }
        self.consume([]);
        true
    }

    fn repeat(&mut self, arguments: &[Port]) {
        let types = self.def.param_types();
        let values: Vec<_> = arguments.iter().zip(types).map(|(&port, &ty)| self.value_as(port, ty)).collect();
        let params: Vec<_> = (0..values.len() as u32).map(Slot).collect();
        let changes = |param: Slot| values[param.0 as usize] != Input::Slot(param);
        let (mut saves, mut moves) = (Vec::new(), Vec::new());
        for (&value, &param) in values.iter().zip(&params).filter(|&(_, &param)| changes(param)) {
            if matches!(value, Input::Slot(from) if from < param && changes(from)) {
                let spare = self.slots.take(None);
                saves.push((value, spare));
                moves.push((Input::Slot(spare), param));
            } else {
                moves.push((value, param));
            }
        }
        self.code.op(Opcode::LOOP, &[self.loop_start, (saves.len() + moves.len()) as u32]);
        for (from, to) in saves.into_iter().chain(moves) {
            self.code.inputs(&[from]);
            self.code.outputs(&[to]);
        }
        for (&param, scalar) in params.iter().zip(types).filter_map(|(param, &ty)| Some((param, bare(ty)?))) {
            self.simple(Opcode::BOX, &[scalar as u32], &[Input::Slot(param)], &[param]);
        }
        self.code.op(Opcode::CALL, &[1, self.id.0]);
        self.code.counted_outputs(&params);
    }

    /// A call, or the several of a fork.
    pub fn calls(&mut self, agent: &Agent, mut inputs: &[Input], mut outputs: &[Slot]) {
        let mut calls = Vec::new();
        for branch in agent.branches(self.book) {
            let inputs = inputs.split_off(..branch.inputs.len()).unwrap_or_default();
            calls.push((branch.def.0, inputs, outputs.split_off(..branch.outputs.len()).unwrap_or_default()));
        }
        let mut end = None;
        if let [(first, first_inputs, first_outputs), others @ ..] = &calls[..]
            && !others.is_empty()
        {
            self.code.op(Opcode::FORK, &[]);
            let in_turn = self.code.blank();
            // The last redex made is the first reduced.
            for (def, inputs, outputs) in others.iter().rev() {
                self.simple(Opcode::SPAWN, &[*def, inputs.len() as u32], inputs, &outputs[..1]);
            }
            self.simple(Opcode::YIELD, &[*first, first_inputs.len() as u32], first_inputs, &[]);
            self.code.counted_outputs(first_outputs);
            for (_, _, outputs) in others {
                self.simple(Opcode::AWAIT, &[], &[Input::Slot(outputs[0])], &[]);
                self.code.counted_outputs(outputs);
            }
            self.code.op(Opcode::JUMP, &[]);
            end = Some(self.code.blank());
            self.code.arrive(in_turn);
        }
        for (def, inputs, outputs) in calls {
            self.simple(Opcode::CALL, &[0, def, inputs.len() as u32], inputs, &[]);
            self.code.counted_outputs(outputs);
        }
        end.into_iter().for_each(|blank| self.code.arrive(blank));
    }

    pub fn switch(&mut self, switch: &Switch, number: Port, outputs: Option<Outputs>) {
        let mut cases: Vec<_> = switch.cases.iter().collect();
        cases.sort_by_key(|case| case.0);
        let is_bare = bare(self.def.type_of(number)).is_some();
        if cases.len() == 1 && !is_bare {
            self.simple(Opcode::IF_EQUAL, &[], &[self.value(number)], &[]);
        } else {
            self.simple(Opcode::SWITCH, &[], &[self.value(number)], &[]);
            self.code.words.extend([if is_bare { u32::MAX } else { (MOST_PAYLOAD >> 32) as u32 }, cases.len() as u32]);
        }
        self.consume([number]);
        let entry = |(key, _): &&(u64, Net)| {
            self.code.words.extend([*key as u32, (key >> 32) as u32]);
            self.code.blank()
        };
        let starts: Vec<_> = cases.iter().map(entry).collect();

        let (before, noted) = (self.slots.mark(), self.noted);
        let mut ends = Vec::new();
        self.net(&switch.default, outputs);
        for ((_, arm), start) in cases.into_iter().zip(starts) {
            if outputs.is_some() {
                self.code.op(Opcode::JUMP, &[]);
                ends.push(self.code.blank());
            }
            self.code.arrive(start);
            self.slots.rewind(before);
            self.noted = noted;
            self.net(arm, outputs);
        }
        ends.into_iter().for_each(|blank| self.code.arrive(blank));
    }
}
