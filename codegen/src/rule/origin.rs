//! Which wires are one C variable.
//!
//! A DUP of a number or a term gives the same bits, and a write leaves its view where it was. Seeing through those
//! keeps the C short, and shows which of a loop's parameters do not change.

use rustc_hash::FxHashMap;

use bend_net::{Def, Net, Op, Port, Type, ViewOp, Wire};

pub struct Origins {
    variables: Vec<Wire>,
    /// For a small number, the term that it was read from.
    terms: FxHashMap<Port, Port>,
    /// For the number of a constructor, the value that has it.
    examined: FxHashMap<Port, Port>,
}

impl Origins {
    pub fn new(def: &Def) -> Origins {
        let variables = (0..def.wires.len() as u32).map(Wire).collect();
        let mut origins = Origins { variables, terms: FxHashMap::default(), examined: FxHashMap::default() };
        origins.trace(def, &def.net);
        origins
    }

    /// The port whose variable also holds this one.
    pub fn of(&self, port: Port) -> Port {
        port.wire().map_or(port, |wire| Port::Wire(self.variables[wire.index()]))
    }

    /// The variable that has the bits which this port's value has as a term.
    pub fn term_of(&self, port: Port) -> Port {
        self.terms.get(&self.of(port)).copied().unwrap_or(self.of(port))
    }

    pub fn examined(&self, number: Port) -> Option<Port> {
        self.examined.get(&self.of(number)).copied()
    }

    pub fn is_own(&self, wire: Wire) -> bool {
        self.variables[wire.index()] == wire
    }

    fn unite(&mut self, wire: Wire, with: Port) {
        self.variables[wire.index()] = self.of(with).wire().unwrap_or(wire);
    }

    fn trace(&mut self, def: &Def, net: &Net) {
        for agent in &net.agents {
            match &agent.op {
                Op::Dup | Op::Cast
                    if let (Type::Any, ty @ Type::Scalar(_)) =
                        (def.type_of(agent.inputs[0]), def.wires[agent.outputs[0].index()]) =>
                {
                    let term = (!ty.is_wide()).then(|| self.of(agent.inputs[0]));
                    self.terms.extend(term.map(|term| (Port::Wire(agent.outputs[0]), term)));
                }
                Op::Which => drop(self.examined.insert(Port::Wire(agent.outputs[0]), self.of(agent.inputs[0]))),
                Op::Dup if !def.type_of(agent.inputs[0]).is_view() => self.unite(agent.outputs[0], agent.inputs[0]),
                Op::View(
                    ViewOp::Set(_) | ViewOp::SetFields(..) | ViewOp::Swap(_) | ViewOp::CompareSwap | ViewOp::Update(_),
                ) => {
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
