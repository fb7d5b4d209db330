//! The definition that takes a rule's place when a call in it has yielded: the call's own resumption, and the rest.

use std::collections::BTreeSet;

use bend_net::{Agent, Def, DefId, Net, Op, Port, Scalar, Switch, Type, Wire};

/// A definition from one of its calls onwards.
pub struct Rest<'a> {
    def: &'a Def,
    /// Its first agent is the call, within a switch of one arm for each switch around it.
    net: Net,
    /// The wires from before the call that are used after it.
    pub live: Vec<Wire>,
}

impl<'a> Rest<'a> {
    pub fn from(def: &'a Def, call: &Agent) -> Rest<'a> {
        let mut net = from_call(&def.net, call).expect("the call is in the definition");
        first_agent(&mut net).inputs.clear();
        let (mut used, mut made) = (BTreeSet::new(), BTreeSet::new());
        for_each_wire(&mut net, &mut |wire| _ = used.insert(*wire));
        net.visit(&mut |agent, _| made.extend(agent.outputs.iter().copied()));
        Rest { def, net, live: used.difference(&made).copied().collect() }
    }

    /// A definition of the live wires and then the parameters of `inner`, which it calls in place of the callee.
    pub fn after(&self, id: DefId, inner: &Def) -> Def {
        let (live, params) = (self.live.len() as u32, self.live.len() + inner.params);
        let rename = |wire: Wire| Wire(self.live.binary_search(&wire).unwrap_or(params + wire.index()) as u32);
        let mut net = self.net.clone();
        for_each_wire(&mut net, &mut |wire| *wire = rename(*wire));
        // The rest of an iteration is no part of the loop's body, so it enters the loop again.
        net.visit_mut(&mut |agent| {
            if let Op::Next(body) = agent.op {
                agent.op = Op::Loop(body);
            }
        });
        let call = first_agent(&mut net);
        call.op = Op::Call(id);
        call.inputs = (live..params as u32).map(|wire| Port::Wire(Wire(wire))).collect();

        let types = self.live.iter().map(|wire| &self.def.wires[wire.index()]);
        let mut borrowed = self.def.borrowed.clone();
        self.def.net.visit(&mut |agent, _| {
            borrowed
                .extend(agent.outputs.iter().filter(|wire| agent.peeks() && self.def.wires[wire.index()] == Type::Any));
        });
        let own = borrowed.iter().filter(|wire| self.live.contains(wire)).map(|&wire| rename(wire));
        Def {
            name: format!("{}$resume", self.def.name),
            wires: types.chain(inner.param_types()).chain(&self.def.wires).copied().collect(),
            params,
            borrowed: own.chain(inner.borrowed.iter().map(|wire| Wire(live + wire.0))).collect(),
            net,
            ..self.def.clone()
        }
    }
}

fn from_call(net: &Net, call: &Agent) -> Option<Net> {
    net.agents.iter().enumerate().find_map(|(index, agent)| {
        let first = match &agent.op {
            Op::Switch(switch) => {
                let default = switch.arms().find_map(|arm| from_call(arm, call))?;
                let op = Op::Switch(Box::new(Switch { cases: Vec::new(), default }));
                Agent { op, inputs: vec![Port::Number(Scalar::U32, 0)], ..agent.clone() }
            }
            _ => std::ptr::eq(agent, call).then(|| agent.clone())?,
        };
        let agents = [first].into_iter().chain(net.agents[index + 1..].iter().cloned()).collect();
        Some(Net { agents, results: net.results.clone() })
    })
}

fn first_agent(net: &mut Net) -> &mut Agent {
    let agent = &mut net.agents[0];
    match agent.op {
        Op::Switch(ref mut switch) => first_agent(&mut switch.default),
        _ => agent,
    }
}

fn for_each_wire(net: &mut Net, visit: &mut impl FnMut(&mut Wire)) {
    fn ports(ports: &mut [Port]) -> impl Iterator<Item = &mut Wire> {
        ports.iter_mut().filter_map(|port| if let Port::Wire(wire) = port { Some(wire) } else { None })
    }
    for agent in &mut net.agents {
        ports(&mut agent.inputs).chain(&mut agent.outputs).for_each(&mut *visit);
        if let Op::Switch(switch) = &mut agent.op {
            switch.arms_mut().for_each(|arm| for_each_wire(arm, visit));
        }
    }
    ports(&mut net.results).for_each(visit);
}
