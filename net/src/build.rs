//! Builds the definitions that passes make. A wire may have any number of consumers.

use std::mem::{replace, take};

use rustc_hash::FxHashMap;

use crate::{
    Agent, Book, Cell, Def, DefId, Flat, Index, Net, Op, Origin, Port, Prim, Scalar, Switch, Type, ViewOp, Wire,
};

/// The site of an agent that cannot fail.
pub const NO_SITE: Port = Port::u32(0);

pub struct Build {
    pub def: Def,
    /// Of the agents that are added, unless they have one.
    pub origin: Origin,
    /// Those of the innermost arm so far.
    pub agents: Vec<Agent>,
}

impl Build {
    /// A new definition, and its parameters.
    pub fn new(name: String, params: &[Type]) -> (Build, Vec<Port>) {
        let def = Def { name, wires: params.to_vec(), params: params.len(), ..Def::default() };
        let ports = def.param_wires().map(Port::Wire).collect();
        (Build::within(def), ports)
    }

    /// Makes agents for a definition that has wires already.
    pub fn within(def: Def) -> Build {
        Build { def, origin: Origin::default(), agents: Vec::new() }
    }

    pub fn finish(self, results: Vec<Port>, types: &[Type]) -> Def {
        Def { results: types.to_vec(), net: Net { agents: self.agents, results }, ..self.def }
    }

    pub fn types(&self, ports: &[Port]) -> Vec<Type> {
        ports.iter().map(|&port| self.def.type_of(port)).collect()
    }

    pub fn agent(&mut self, op: Op, inputs: Vec<Port>, outputs: &[Type]) -> Vec<Port> {
        let outputs: Vec<_> = outputs.iter().map(|&ty| self.def.new_wire(ty)).collect();
        let ports = outputs.iter().map(|&wire| Port::Wire(wire)).collect();
        self.agents.push(Agent { op, inputs, outputs, origin: self.origin });
        ports
    }

    /// Fires the primitive of this name.
    pub fn op(&mut self, name: &str, inputs: &[Port]) -> Port {
        let prim = Prim::named(name).unwrap_or_else(|| panic!("the machine has no `{name}`"));
        self.agent(Op::Operate(prim), inputs.to_vec(), &[Type::Scalar(prim.output())])[0]
    }

    /// An agent on views that has one output.
    pub fn view(&mut self, op: ViewOp, inputs: &[Port], output: Type) -> Port {
        self.agent(Op::View(op), inputs.to_vec(), &[output])[0]
    }

    pub fn call(&mut self, book: &Book, def: DefId, inputs: Vec<Port>) -> Vec<Port> {
        self.agent(Op::Call(def), inputs, &book.def(def).results)
    }

    /// The value, on a port of just this type.
    pub fn cast(&mut self, port: Port, ty: Type) -> Port {
        if self.def.type_of(port) == ty { port } else { self.agent(Op::Cast, vec![port], &[ty])[0] }
    }

    /// An arm of a switch: the agents that `build` adds, and its results.
    pub fn arm(&mut self, build: impl FnOnce(&mut Build) -> Vec<Port>) -> Net {
        let outer = take(&mut self.agents);
        let results = build(self);
        Net { agents: replace(&mut self.agents, outer), results }
    }

    /// A switch with one case.
    pub fn if_equal(
        &mut self,
        (number, bits): (Port, u64),
        outputs: &[Type],
        then: impl FnOnce(&mut Build) -> Vec<Port>,
        otherwise: impl FnOnce(&mut Build) -> Vec<Port>,
    ) -> Vec<Port> {
        let switch = Switch { cases: vec![(bits, self.arm(then))], default: self.arm(otherwise) };
        self.agent(Op::Switch(Box::new(switch)), vec![number], outputs)
    }

    /// A copy of an arm of this definition, with wires of its own.
    pub fn another(&mut self, arm: &Net) -> Net {
        let mut wires = FxHashMap::default();
        arm.visit(&mut |agent, _| {
            wires.extend(agent.outputs.iter().map(|&old| (old, self.def.new_wire(self.def.wires[old.index()]))))
        });
        let mut copy = arm.clone();
        copy.substitute(&|wire| Port::Wire(wires.get(&wire).copied().unwrap_or(wire)));
        copy
    }

    /// Copies a definition's agents, and gives its results.
    pub fn inline(&mut self, source: &Def, arguments: &[Port]) -> Vec<Port> {
        let mut copy = Copy::new(source, arguments);
        source.net.agents.iter().for_each(|agent| self.copy(&mut copy, agent));
        copy.ports(&source.net.results)
    }

    /// Adds an agent of another definition, with new wires.
    pub fn copy(&mut self, copy: &mut Copy, agent: &Agent) {
        let op = match &agent.op {
            Op::Switch(switch) => {
                let mut arm = |net: &Net| {
                    self.arm(|build| {
                        net.agents.iter().for_each(|agent| build.copy(copy, agent));
                        copy.ports(&net.results)
                    })
                };
                let cases = switch.cases.iter().map(|(bits, net)| (*bits, arm(net))).collect();
                Op::Switch(Box::new(Switch { cases, default: arm(&switch.default) }))
            }
            op => op.clone(),
        };
        let outputs: Vec<_> =
            agent.outputs.iter().map(|wire| self.def.new_wire(copy.source.wires[wire.index()])).collect();
        agent.outputs.iter().zip(&outputs).for_each(|(&old, &new)| copy.set(old, Port::Wire(new)));
        self.agents.push(Agent {
            op,
            inputs: copy.ports(&agent.inputs),
            outputs,
            origin: agent.origin.or(self.origin),
        });
    }

    /// The wires of the cell at an index that is in range.
    pub fn read_cell(&mut self, book: &Book, cell: Cell, view: Port, index: Port) -> Vec<Port> {
        match cell {
            Cell::Wire(ty) => vec![self.view(ViewOp::Get(Index::Exact), &[view, index], ty)],
            Cell::Record(layout) => {
                self.agent(Op::View(ViewOp::GetFields(Index::Exact, layout)), vec![view, index], &cell.wires(book))
            }
        }
    }

    /// Gives the array.
    pub fn write_cell(&mut self, _book: &Book, cell: Cell, array: Port, index: Port, wires: &[Port]) -> Port {
        match cell {
            Cell::Wire(_) => self.view(ViewOp::Set(Index::Exact), &[array, index, wires[0]], Type::Array),
            Cell::Record(layout) => {
                self.view(ViewOp::SetFields(Index::Exact, layout), &[&[array, index], wires].concat(), Type::Array)
            }
        }
    }

    /// A slice of copies of one cell.
    pub fn new_cells(&mut self, book: &Book, cell: Cell, count: Port, wires: &[Port]) -> Port {
        let value = match cell {
            Cell::Wire(_) => wires[0],
            Cell::Record(layout) => self.make_record(&book.layout(layout).record, &mut wires.iter()),
        };
        self.view(ViewOp::NEW_SLICE, &[count, value, NO_SITE], Type::Array)
    }

    /// The term for part of a flat record, from the next leaves.
    fn make_record(&mut self, part: &Flat, leaves: &mut std::slice::Iter<Port>) -> Port {
        let Flat::Record(id, fields) = part else { return *leaves.next().expect("there is a wire for each leaf") };
        let fields = fields.iter().map(|field| self.make_record(field, leaves)).collect();
        self.agent(Op::Make(*id), fields, &[Type::Any])[0]
    }
}

/// What the wires of a definition that is being copied have become.
#[derive(Clone)]
pub struct Copy<'a> {
    pub source: &'a Def,
    ports: Vec<Port>,
}

impl<'a> Copy<'a> {
    pub fn new(source: &'a Def, arguments: &[Port]) -> Copy<'a> {
        let mut ports = arguments.to_vec();
        ports.resize(source.wires.len(), Port::Number(Scalar::Nat, 0));
        Copy { source, ports }
    }

    pub fn set(&mut self, wire: Wire, port: Port) {
        self.ports[wire.index()] = port;
    }

    pub fn port(&self, port: Port) -> Port {
        port.wire().map_or(port, |wire| self.ports[wire.index()])
    }

    pub fn ports(&self, ports: &[Port]) -> Vec<Port> {
        ports.iter().map(|&port| self.port(port)).collect()
    }
}
