//! Which wires are one C variable.
//!
//! A DUP of a number or a term gives the same bits, and a write leaves its view where it was. Seeing through those
//! keeps the C short, and shows which of a loop's parameters do not change.

use crate::net::{Def, Net, Op, Port, ViewOp, Wire};

pub struct Origins(Vec<Wire>);

impl Origins {
    pub fn new(def: &Def) -> Origins {
        let mut origins = Origins((0..def.wires.len() as u32).map(Wire).collect());
        origins.trace(def, &def.net);
        origins
    }

    /// The port whose variable also holds this one.
    pub fn of(&self, port: Port) -> Port {
        port.wire().map_or(port, |wire| Port::Wire(self.0[wire.index()]))
    }

    pub fn is_own(&self, wire: Wire) -> bool {
        self.0[wire.index()] == wire
    }

    fn unite(&mut self, wire: Wire, with: Port) {
        self.0[wire.index()] = self.of(with).wire().unwrap_or(wire);
    }

    fn trace(&mut self, def: &Def, net: &Net) {
        for agent in &net.agents {
            match &agent.op {
                Op::Dup if !def.type_of(agent.inputs[0]).is_view() => self.unite(agent.outputs[0], agent.inputs[0]),
                Op::View(ViewOp::Set(_) | ViewOp::Swap(_) | ViewOp::CompareSwap | ViewOp::Update(_)) => {
                    self.unite(agent.outputs[0], agent.inputs[0]);
                }
                Op::Switch(switch) => {
                    switch.arms().for_each(|arm| self.trace(def, arm));
                    for (index, &output) in agent.outputs.iter().enumerate() {
                        let origin = self.of(switch.default.results[index]);
                        // What two arms both give was made outside them.
                        if !switch.cases.is_empty()
                            && switch.arms().all(|arm| self.of(arm.results[index]) == origin)
                            && def.type_of(origin) == def.wires[output.index()]
                        {
                            self.unite(output, origin);
                        }
                    }
                }
                _ => {}
            }
        }
    }
}
