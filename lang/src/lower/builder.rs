//! One definition under construction.

use std::mem::{replace, take};

use bend_net::{Agent, Def, LayoutId, Net, Op, Port, Prim, Switch, Type};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::value::{Value, wire_types};
use crate::typed::{Expr, Shape, Site, Var, Variable};

pub(super) struct Builder<'a, 'program> {
    pub lowering: &'a mut Lowering<'program>,
    pub variables: &'a [Variable],
    pub values: FxHashMap<Var, Value>,
    pub def: Def,
    /// Arrays of one cell that a pattern has emptied on this path. A new leaf takes the place of one, so a map by
    /// matching and rebuilding works in place. The ownership pass relies on its being the last one. One that
    /// holds a flat record has its layout.
    pub emptied_leaves: Vec<(Port, Option<LayoutId>)>,
    /// The agents of the innermost arm so far.
    agents: Vec<Agent>,
}

impl<'a, 'program> Builder<'a, 'program> {
    pub fn new(lowering: &'a mut Lowering<'program>, name: String, variables: &'a [Variable]) -> Self {
        Builder {
            lowering,
            variables,
            values: FxHashMap::default(),
            def: Def { name, ..Def::default() },
            emptied_leaves: Vec::new(),
            agents: Vec::new(),
        }
    }

    /// The parameters come before every other wire.
    pub fn param(&mut self, ty: Type) -> Port {
        self.def.params += 1;
        Port::Wire(self.def.new_wire(ty))
    }

    pub fn params(&mut self, shape: &Shape) -> Value {
        let ports: Vec<_> = wire_types(shape).into_iter().map(|ty| self.param(ty)).collect();
        self.assemble(shape, &mut ports.into_iter())
    }

    /// Takes the definition out.
    pub fn finish(&mut self, results: Vec<Port>, shape: &Shape) -> Def {
        Def { results: wire_types(shape), net: Net { agents: take(&mut self.agents), results }, ..take(&mut self.def) }
    }

    pub fn body(&mut self, params: Vec<Value>, expr: &Expr, shape: &Shape) -> Value {
        self.values.extend((0..).map(Var).zip(params));
        self.expr(expr, shape)
    }

    pub fn shape_of(&self, variable: Var) -> &'a Shape {
        &self.variables[variable.0 as usize].shape
    }

    /// Whether the join or loan at this site is known to copy nothing.
    pub fn is_proved(&self, site: Site) -> bool {
        let Lowering { program, facts, current, .. } = *self.lowering;
        current.is_some_and(|def| facts.is_proved(program.signature(def).original, site))
    }

    pub fn bind(&mut self, variable: Var, value: &Value) {
        let value = self.refine(value, self.shape_of(variable));
        self.values.insert(variable, value);
    }

    pub fn agent_with(&mut self, op: Op, inputs: Vec<Port>, outputs: &[Type]) -> Vec<Port> {
        let outputs: Vec<_> = outputs.iter().map(|&ty| self.def.new_wire(ty)).collect();
        let ports = outputs.iter().map(|&wire| Port::Wire(wire)).collect();
        self.agents.push(Agent { op, inputs, outputs, origin: self.lowering.origin });
        ports
    }

    pub fn agent(&mut self, op: Op, inputs: Vec<Port>, output: Type) -> Port {
        self.agent_with(op, inputs, &[output])[0]
    }

    /// An agent whose outputs are the wires of one value.
    pub fn agent_of_shape(&mut self, op: Op, inputs: Vec<Port>, shape: &Shape) -> Value {
        let ports = self.agent_with(op, inputs, &wire_types(shape));
        self.assemble(shape, &mut ports.into_iter())
    }

    pub fn operate(&mut self, prim: Prim, operands: &[Value]) -> Value {
        let inputs = operands.iter().zip(prim.inputs()).map(|(value, &scalar)| self.port(value, Type::Scalar(scalar)));
        let inputs = inputs.collect();
        Value::Port(self.agent(Op::Operate(prim), inputs, Type::Scalar(prim.output())))
    }

    pub fn fail(&mut self, shape: &Shape) -> Value {
        self.agent_of_shape(Op::Fail, Vec::new(), shape)
    }

    /// An arm of a switch: the agents that `build` adds, and its results.
    pub fn arm(&mut self, build: impl FnOnce(&mut Self) -> Vec<Port>) -> Net {
        let outer = take(&mut self.agents);
        let results = build(self);
        Net { agents: replace(&mut self.agents, outer), results }
    }

    /// Chooses by a number among `cases` and `default`, each of which `lower` turns into a value.
    pub fn switch<Arm>(
        &mut self,
        number: Port,
        (cases, default): (Vec<(u64, Arm)>, Arm),
        shape: &Shape,
        mut lower: impl FnMut(&mut Self, Arm) -> Value,
    ) -> Value {
        if cases.is_empty() {
            return lower(self, default);
        }
        let emptied = self.emptied_leaves.clone();
        let mut untaken = emptied.clone();
        let mut net = |arm| {
            self.arm(|builder| {
                builder.emptied_leaves.clone_from(&emptied);
                let value = lower(builder, arm);
                untaken.retain(|leaf| builder.emptied_leaves.contains(leaf));
                builder.flatten(&value, shape)
            })
        };
        let cases = cases.into_iter().map(|(bits, arm)| (bits, net(arm))).collect();
        let switch = Switch { cases, default: net(default) };
        self.emptied_leaves = untaken;
        self.agent_of_shape(Op::Switch(Box::new(switch)), vec![number], shape)
    }
}
