//! Turns what a body does with a view into what it does with one cell.

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::{Draft, View};
use crate::{Access, Agent, Axis, Book, Cell, Def, Net, Op, Port, Type, ViewOp, Wire};

fn has_several_indices(agent: &Agent) -> bool {
    matches!(agent.op, Op::View(op) if op.index().is_some_and(|index| index.rank() > 1))
}

/// How an agent reads a cell of a slice, if it does no more than that.
fn read_by(def: &Def, agent: &Agent) -> Option<Cell> {
    match agent.op {
        _ if has_several_indices(agent) => None,
        Op::View(ViewOp::Get(_)) => Some(Cell::of(def.wires[agent.outputs[0].index()])),
        Op::View(ViewOp::GetFields(_, layout)) => Some(Cell::Record(layout)),
        _ => None,
    }
}

/// Puts the agents that `replace` gives, if it gives any, in the place of each.
fn rewrite(net: &mut Net, replace: &mut impl FnMut(&mut Agent) -> Option<Vec<Agent>>) {
    for mut agent in std::mem::take(&mut net.agents) {
        if let Op::Switch(switch) = &mut agent.op {
            switch.arms_mut().for_each(|arm| rewrite(arm, replace));
        }
        match replace(&mut agent) {
            Some(agents) => net.agents.extend(agents),
            None => net.agents.push(agent),
        }
    }
}

fn connect(ports: &[Port], wires: impl IntoIterator<Item = Wire>) -> Vec<Agent> {
    ports.iter().zip(wires).map(|(&port, wire)| Agent::connect(port, wire)).collect()
}

impl Draft {
    /// Makes a `Read` of a frozen view in the environment, if the body reads it only at its own index. The view must
    /// have a cell there.
    pub fn zip(&mut self, book: &Book, binding: usize) -> bool {
        let (view, mut net) = (self.env[binding].inner, self.take_net());
        let (mut checked, mut places) = (FxHashSet::default(), FxHashSet::default());
        let (mut cells, mut is_zipped) = (Vec::new(), true);
        net.visit(&mut |agent, _| match &agent.op {
            Op::CheckIndex if agent.inputs[0] == self.index => _ = checked.insert(Port::Wire(agent.outputs[0])),
            Op::Switch(switch) => is_zipped &= !switch.arms().any(|arm| arm.results.contains(&view)),
            _ if !agent.inputs.contains(&view) || agent.op == Op::View(ViewOp::LENGTH) => {}
            _ if let Some(cell) = read_by(&self.body.def, agent) => {
                let at = agent.inputs[1];
                is_zipped &= at == self.index || checked.contains(&at);
                places.insert(at);
                cells.push(cell);
            }
            _ => is_zipped = false,
        });
        cells.dedup();
        let zipped = if let ([cell], true) = (&cells[..], is_zipped) { Some(*cell) } else { None };
        if let Some(cell) = zipped {
            let params = self.params(&cell.wires(book));
            let is_read = |agent: &Agent| read_by(&self.body.def, agent).is_some() && agent.inputs[0] == view;
            let is_check = |agent: &Agent| agent.op == Op::CheckIndex && places.contains(&Port::Wire(agent.outputs[0]));
            rewrite(&mut net, &mut |agent| match agent {
                _ if is_read(agent) => Some(connect(&params, agent.outputs.clone())),
                _ if is_check(agent) => Some(connect(&[self.index], agent.outputs.clone())),
                _ => None,
            });
            let inputs = vec![self.env[binding].outer];
            self.views.push(View { access: Access::Read(cell), inputs, output: None, params, results: Vec::new() });
        }
        self.body.agents = net.agents;
        zipped.is_some()
    }

    /// Makes an `Update` of a part of one cell, if the body does nothing else with it than get and set that.
    pub fn update_in_place_of_part(&mut self, book: &Book, index: usize) -> bool {
        let view = self.views[index].clone();
        if !matches!(view.access, Access::Part(Axis::HALVES | Axis::FIRST)) || view.inputs[1] != Port::u32(1) {
            return false;
        }
        let mut net = self.take_net();
        let mut part = Part { versions: view.params.iter().copied().collect(), ..Part::default() };
        let is_followed = part.follow(&self.body.def, &net) && part.versions.contains(&view.results[0]);
        let results = self.views.iter().flat_map(|view| &view.results).chain(&self.value);
        let is_alone = results.filter(|port| part.versions.contains(port)).count() == 1;
        let found = part.cell().filter(|_| is_followed && is_alone);
        if let Some(cell) = found {
            let mut versions = Vec::from_iter(part.versions);
            versions.sort_by_key(|port| port.wire());
            let cells = versions.into_iter().map(|version| (version, self.params(&cell.wires(book)))).collect();
            rewrite(&mut net, &mut |agent| carry_cell(agent, &cells));
            let (params, results) = (cells[&view.params[0]].clone(), cells[&view.results[0]].clone());
            self.views[index] =
                View { access: Access::Update(cell), inputs: vec![view.inputs[0]], params, results, ..view };
        }
        self.body.agents = net.agents;
        found.is_some()
    }

    fn take_net(&mut self) -> Net {
        Net { agents: std::mem::take(&mut self.body.agents), results: Vec::new() }
    }
}

/// What a body does with a part of one cell.
#[derive(Default)]
struct Part {
    /// The wires that carry the part.
    versions: FxHashSet<Port>,
    /// Those that carry its cell as a term, since `Leaf` has no other type.
    taken: FxHashSet<Port>,
    read: Vec<Cell>,
    written: Vec<Cell>,
    /// Only a cell that is `Data` can be both in its array and with the body.
    is_data: bool,
}

impl Part {
    fn follow(&mut self, def: &Def, net: &Net) -> bool {
        net.agents.iter().all(|agent| {
            let (inputs, output) = (&agent.inputs, |index: usize| Port::Wire(agent.outputs[index]));
            let (cell_on, count) =
                (|port| Cell::of(def.type_of(port)), inputs.iter().filter(|port| self.versions.contains(port)).count());
            match &agent.op {
                Op::Switch(switch) => {
                    return switch.arms().all(|arm| self.follow(def, arm)) && self.follow_outputs(def, agent);
                }
                Op::Cast if self.taken.contains(&inputs[0]) => self.read.push(cell_on(output(0))),
                _ if count == 0 => {}
                _ if count > 1 || has_several_indices(agent) || !self.versions.contains(&inputs[0]) => return false,
                _ if let Some(cell) = read_by(def, agent) => {
                    self.read.push(cell);
                    self.is_data = true;
                }
                Op::View(ViewOp::LENGTH) => {}
                Op::View(ViewOp::Leaf) => {
                    self.versions.insert(output(0));
                    self.taken.insert(output(1));
                    self.read.push(Cell::Wire(Type::Any));
                }
                &Op::View(ViewOp::SetFields(_, layout)) => {
                    self.versions.insert(output(0));
                    self.written.push(Cell::Record(layout));
                }
                Op::View(ViewOp::Set(_) | ViewOp::Swap(_) | ViewOp::Refill) => {
                    self.versions.insert(output(0));
                    self.written.push(cell_on(inputs[inputs.len() - 1]));
                    self.read.extend(agent.outputs.get(1).map(|&old| cell_on(Port::Wire(old))));
                }
                _ => return false,
            }
            true
        })
    }

    fn follow_outputs(&mut self, def: &Def, agent: &Agent) -> bool {
        let Op::Switch(switch) = &agent.op else { return true };
        agent.outputs.iter().enumerate().all(|(index, &output)| {
            let gives = |arm: &Net| self.versions.contains(&arm.results[index]);
            if !switch.arms().any(gives) {
                return true;
            }
            let fails = |arm: &Net| arm.tail().is_some_and(|(last, _)| last.op == Op::Fail);
            let is_whole =
                def.wires[output.index()] == Type::Array && switch.arms().all(|arm| gives(arm) || fails(arm));
            self.versions.extend(switch.arms().map(|arm| arm.results[index]).chain([Port::Wire(output)]));
            is_whole
        })
    }

    fn cell(&self) -> Option<Cell> {
        let (all, term) = (|| self.read.iter().chain(&self.written).copied(), Cell::Wire(Type::Any));
        if let Some(record) = all().find(|cell| matches!(cell, Cell::Record(_))) {
            return all().all(|cell| cell == record).then_some(record);
        }
        let is_number = |cell: &Cell| matches!(cell, Cell::Wire(ty) if ty.is_number());
        match all().find(is_number) {
            Some(scalar) => all().all(|cell| cell == scalar || cell == term).then_some(scalar),
            None => self.is_data.then_some(term),
        }
    }
}

/// `cells` has, for each wire that carried the part, those that now carry its cell.
fn carry_cell(agent: &mut Agent, cells: &FxHashMap<Port, Vec<Port>>) -> Option<Vec<Agent>> {
    let spread = |port: &Port| cells.get(port).cloned().unwrap_or_else(|| vec![*port]);
    agent.outputs = agent.outputs.iter().flat_map(|&wire| spread(&Port::Wire(wire))).filter_map(Port::wire).collect();
    let old = agent.inputs.first().and_then(|part| cells.get(part));
    let values = match (&mut agent.op, old) {
        (Op::Switch(switch), _) => {
            switch.arms_mut().for_each(|arm| arm.results = arm.results.iter().flat_map(spread).collect());
            return None;
        }
        (Op::View(ViewOp::LENGTH), Some(_)) => vec![Port::u32(1)],
        (Op::View(ViewOp::Get(_) | ViewOp::GetFields(..) | ViewOp::Leaf), Some(old)) => old.repeat(2),
        (_, Some(old)) => [&agent.inputs[agent.inputs.len() - old.len()..], old].concat(),
        (_, None) => return None,
    };
    Some(connect(&values, agent.outputs.clone()))
}
