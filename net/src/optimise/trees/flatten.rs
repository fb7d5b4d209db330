//! Makes one definition of a recursion, in which each of its calls and forks is a plain call of that definition.

use crate::build::{Build, Copy};
use crate::optimise::simplify::without_inlining;
use crate::{Book, Def, DefId, Net, Op, Port, Switch};

/// In wires.
const LARGEST: usize = 4000;

pub fn flatten(book: &Book, root: DefId, members: &[DefId]) -> Def {
    let def = book.def(root);
    let (mut build, params) = Build::new(def.name.clone(), def.param_types());
    let results = Flattener { book, members, open: vec![root] }.net(&mut build, &def.net, &mut Copy::new(def, &params));
    without_inlining(book, root, &build.finish(results, &def.results))
}

struct Flattener<'a> {
    book: &'a Book,
    members: &'a [DefId],
    /// The definitions that are being copied.
    open: Vec<DefId>,
}

impl Flattener<'_> {
    fn net(&mut self, build: &mut Build, net: &Net, copy: &mut Copy) -> Vec<Port> {
        for agent in &net.agents {
            let outputs = match &agent.op {
                Op::Switch(switch) => {
                    let mut arm = |net| build.arm(|build| self.net(build, net, copy));
                    let cases = switch.cases.iter().map(|(bits, net)| (*bits, arm(net))).collect();
                    let switch = Switch { cases, default: arm(&switch.default) };
                    let types: Vec<_> = agent.outputs.iter().map(|wire| copy.source.wires[wire.index()]).collect();
                    build.agent(Op::Switch(Box::new(switch)), copy.ports(&agent.inputs), &types)
                }
                _ if agent.callees().iter().any(|callee| self.members.contains(callee)) => {
                    let calls = agent.branches(self.book).into_iter();
                    calls.flat_map(|call| self.call(build, call.def, copy.ports(call.inputs))).collect()
                }
                _ => {
                    build.copy(copy, agent);
                    continue;
                }
            };
            agent.outputs.iter().zip(outputs).for_each(|(&wire, port)| copy.set(wire, port));
        }
        copy.ports(&net.results)
    }

    fn call(&mut self, build: &mut Build, id: DefId, arguments: Vec<Port>) -> Vec<Port> {
        if !self.members.contains(&id) || self.open.contains(&id) || build.def.wires.len() > LARGEST {
            return build.call(self.book, id, arguments);
        }
        let def = self.book.def(id);
        self.open.push(id);
        let results = self.net(build, &def.net, &mut Copy::new(def, &arguments));
        self.open.pop();
        results
    }
}
