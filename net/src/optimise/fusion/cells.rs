//! Turns what a body does with a view into what it does with one cell.

use rustc_hash::FxHashSet;

use super::draft::{Draft, View};
use crate::{Access, Agent, Axis, Cell, Index, Net, Op, Port, Type, ViewOp, Wire};

impl Draft {
    /// Makes a `Read` of a frozen view in the environment, if the body reads it only at its own index. The view must
    /// have a cell there.
    pub fn zip(&mut self, binding: usize) -> bool {
        let (view, mut net) = (self.env[binding].inner, self.net());
        let (mut wrapped, mut types, mut is_zipped) = (FxHashSet::default(), Vec::new(), true);
        net.visit(&mut |agent, _| match &agent.op {
            Op::Operate(prim) if prim.entry().name == "U32.wrap" && agent.inputs[0] == self.index => {
                wrapped.insert(Port::Wire(agent.outputs[0]));
            }
            Op::Switch(switch) => is_zipped &= !switch.arms().any(|arm| arm.results.contains(&view)),
            _ if !agent.inputs.contains(&view) => {}
            Op::View(ViewOp::Size) => {}
            &Op::View(ViewOp::Get(mode)) => {
                let at = agent.inputs[1];
                is_zipped &= if mode == Index::Masked { at == self.index } else { wrapped.contains(&at) };
                types.push(self.body.def.wires[agent.outputs[0].index()]);
            }
            _ => is_zipped = false,
        });
        types.dedup();
        let zipped = if let ([ty], true) = (&types[..], is_zipped) { Some(*ty) } else { None };
        if let Some(ty) = zipped {
            let params = self.params(&[ty]);
            net.visit_mut(&mut |agent| {
                if matches!(agent.op, Op::View(ViewOp::Get(_))) && agent.inputs[0] == view {
                    *agent = Agent::connect(params[0], agent.outputs[0]);
                }
            });
            let inputs = vec![self.env[binding].outer];
            self.views.push(View {
                access: Access::Read(Cell::Wire(ty)),
                inputs,
                output: None,
                params,
                results: Vec::new(),
            });
        }
        self.body.agents = net.agents;
        zipped.is_some()
    }

    /// Makes an `Update` of a part of one cell, if the body does nothing else with it than get and set that.
    pub fn update_in_place_of_part(&mut self, index: usize) -> bool {
        let view = self.views[index].clone();
        if !matches!(view.access, Access::Part(Axis::Halves | Axis::Columns)) || view.inputs[1] != Port::u32(1) {
            return false;
        }
        let mut net = self.net();
        let mut part =
            Part { wires: &self.body.def.wires, versions: view.params.iter().copied().collect(), ..Part::default() };
        let is_followed = part.follow(&net) && part.versions.contains(&view.results[0]);
        let others = self.views.iter().flat_map(|view| &view.results).chain(&self.value);
        let is_alone = others.filter(|port| part.versions.contains(port)).count() == 1;
        let found = part.cell_type().filter(|_| is_followed && is_alone).map(|ty| (ty, part.versions));
        if let Some((ty, versions)) = &found {
            versions.iter().filter_map(|port| port.wire()).for_each(|wire| self.body.def.wires[wire.index()] = *ty);
            carry_cell(&mut net, versions);
            self.views[index] = View { access: Access::Update(Cell::Wire(*ty)), inputs: vec![view.inputs[0]], ..view };
        }
        self.body.agents = net.agents;
        found.is_some()
    }

    fn net(&mut self) -> Net {
        Net { agents: std::mem::take(&mut self.body.agents), results: Vec::new() }
    }
}

/// What a body does with a part of one cell.
#[derive(Default)]
struct Part<'a> {
    wires: &'a [Type],
    /// The wires that carry the part.
    versions: FxHashSet<Port>,
    /// Those that carry its cell as a term, since `Leaf` has no other type.
    taken: FxHashSet<Port>,
    read: Vec<Type>,
    written: Vec<Type>,
    /// Only a cell that is `Data` can be got, or be both in its array and with the body.
    is_data: bool,
}

impl Part<'_> {
    fn type_of(&self, port: Port) -> Type {
        match port {
            Port::Wire(wire) => self.wires[wire.index()],
            Port::Number(scalar, _) => Type::Scalar(scalar),
        }
    }

    /// A tile's index needs its `Stride`, so no tile passes.
    fn follow(&mut self, net: &Net) -> bool {
        net.agents.iter().all(|agent| {
            let (inputs, output) = (&agent.inputs, |index: usize| Port::Wire(agent.outputs[index]));
            let count = inputs.iter().filter(|port| self.versions.contains(port)).count();
            match &agent.op {
                Op::Switch(switch) => return switch.arms().all(|arm| self.follow(arm)) && self.follow_outputs(agent),
                Op::Cast if self.taken.contains(&inputs[0]) => self.read.push(self.type_of(output(0))),
                _ if count == 0 => {}
                _ if count > 1 || !self.versions.contains(&inputs[0]) => return false,
                Op::View(ViewOp::Size) => {}
                Op::View(ViewOp::Get(_)) => {
                    self.read.push(self.type_of(output(0)));
                    self.is_data = true;
                }
                Op::View(ViewOp::Leaf) => _ = (self.versions.insert(output(0)), self.taken.insert(output(1))),
                Op::View(ViewOp::Set(_) | ViewOp::Swap(_) | ViewOp::Refill) => {
                    self.versions.insert(output(0));
                    self.written.push(self.type_of(inputs[inputs.len() - 1]));
                    self.read.extend(agent.outputs.get(1).map(|&old| self.wires[old.index()]));
                }
                _ => return false,
            }
            true
        })
    }

    fn follow_outputs(&mut self, agent: &Agent) -> bool {
        let Op::Switch(switch) = &agent.op else { return true };
        agent.outputs.iter().enumerate().all(|(index, &output)| {
            let gives = |arm: &Net| self.versions.contains(&arm.results[index]);
            if !switch.arms().any(gives) {
                return true;
            }
            let fails = |arm: &Net| arm.tail().is_some_and(|(last, _)| last.op == Op::Fail);
            let is_whole =
                self.wires[output.index()] == Type::Array && switch.arms().all(|arm| gives(arm) || fails(arm));
            self.versions.extend(switch.arms().map(|arm| arm.results[index]).chain([Port::Wire(output)]));
            is_whole
        })
    }

    fn cell_type(&self) -> Option<Type> {
        let all = || self.read.iter().chain(&self.written).copied();
        // A constructor without fields may be written to a cell that also holds others.
        let scalar = all().find(|ty| ty.is_number()).or_else(|| self.read.iter().copied().find(|ty| ty.is_scalar()));
        match scalar {
            Some(scalar) => all().all(|ty| ty == scalar || ty == Type::Any).then_some(scalar),
            None => self.is_data.then_some(Type::Any),
        }
    }
}

/// The wires that carried the part now carry its cell.
fn carry_cell(net: &mut Net, versions: &FxHashSet<Port>) {
    for mut agent in std::mem::take(&mut net.agents) {
        let values = match (&mut agent.op, &agent.inputs[..]) {
            (Op::View(op), &[part, ref rest @ ..]) if versions.contains(&part) => match op {
                ViewOp::Size => [Port::u32(1); 2],
                ViewOp::Get(_) | ViewOp::Leaf => [part; 2],
                _ => [rest[rest.len() - 1], part],
            },
            (op, _) => {
                if let Op::Switch(switch) = op {
                    switch.arms_mut().for_each(|arm| carry_cell(arm, versions));
                }
                net.agents.push(agent);
                continue;
            }
        };
        net.agents.extend(
            values.into_iter().zip(&agent.outputs).map(|(port, &wire): (Port, &Wire)| Agent::connect(port, wire)),
        );
    }
}
