//! Finds the new tensors whose every cell is written before any is read, as those of a generator are. They need no filling.
//!
//! That takes a parallel loop along each axis, with an iteration for each index, and in the innermost a write.

use bend_net::{Access, Agent, Book, Def, Known, Net, Op, Port, Switch, ViewOp, Wire};

/// In calls and loops.
const DEEPEST: usize = 24;

/// Of the output of a `NewTensor` with these extents.
pub fn is_overwritten(book: &Book, def: &Def, tensor: Wire, extents: &[Port]) -> bool {
    let mut nets = vec![&def.net];
    while let Some(net) = nets.pop() {
        if net.agents.iter().any(|agent| agent.outputs.contains(&tensor)) {
            let left: Vec<_> = extents.iter().copied().map(Some).collect();
            return Search { book, def, depth: 0 }.covers(net, Port::Wire(tensor), &left);
        }
        let switches =
            net.agents.iter().filter_map(|agent| if let Op::Switch(switch) = &agent.op { Some(switch) } else { None });
        nets.extend(switches.flat_map(|switch| switch.arms()));
    }
    false
}

#[derive(Clone, Copy)]
struct Search<'a> {
    book: &'a Book,
    def: &'a Def,
    depth: usize,
}

impl<'a> Search<'a> {
    fn producer(self, port: Port) -> Option<&'a Agent> {
        let (wire, mut found) = (port.wire()?, None);
        self.def.net.visit(&mut |agent, _| found = found.or(agent.outputs.contains(&wire).then_some(agent)));
        found
    }

    /// The number that this one is a copy of.
    fn original(self, number: Port) -> Port {
        self.producer(number).filter(|agent| agent.op == Op::Dup).map_or(number, |dup| self.original(dup.inputs[0]))
    }

    fn is_same(self, one: Port, other: Port) -> bool {
        self.original(one) == self.original(other)
    }

    /// `left` has the extent of each axis along which the tensor has not been cut down to one index.
    fn covers(self, net: &Net, tensor: Port, left: &[Option<Port>]) -> bool {
        let measures = |agent: &Agent| matches!(agent.op, Op::View(op) if op.measures());
        let Some(user) = net.agents.iter().find(|agent| !measures(agent) && agent.mentions().contains(&tensor)) else {
            return false;
        };
        match &user.op {
            Op::View(ViewOp::Set(_)) => left.iter().flatten().all(|&extent| extent == Port::u32(1)),
            Op::Switch(switch) => {
                let empty = self.arm_without_cells(switch, user.inputs[0], left);
                switch.arms().all(|arm| empty.is_some_and(|it| std::ptr::eq(it, arm)) || self.covers(arm, tensor, left))
            }
            &Op::Call(callee) => self.covers_in(self.book.def(callee), &user.inputs, tensor, left),
            Op::Par(par) => {
                let inputs = par.split_inputs(&user.inputs);
                let Some(place) = inputs.views.iter().position(|view| view == &[tensor, Port::u32(1)]) else {
                    return false;
                };
                let (Access::Part(axis) | Access::Share(axis)) = par.views[place] else { return false };
                let mut left = left.to_vec();
                let extent = left.get_mut(axis.number() as usize).and_then(Option::take);
                // The body's other parameters stand for nothing that is looked for.
                let mut arguments = vec![Port::u32(0); self.book.def(par.body).params - inputs.env.len()];
                arguments[1 + par.views[..place].iter().map(|view| view.passes(self.book).len()).sum::<usize>()] =
                    tensor;
                arguments.extend(inputs.env);
                extent.is_some_and(|extent| self.is_same(extent, inputs.count))
                    && self.covers_in(self.book.def(par.body), &arguments, tensor, &left)
            }
            _ => false,
        }
    }

    fn covers_in(self, callee: &'a Def, arguments: &[Port], tensor: Port, left: &[Option<Port>]) -> bool {
        let param = |port: Port| match self.original(port) {
            Port::Wire(_) => {
                arguments.iter().position(|&it| self.is_same(it, port)).map(|at| Port::Wire(Wire(at as u32)))
            }
            literal => Some(literal),
        };
        let left: Option<Vec<_>> =
            left.iter().map(|extent| extent.map_or(Some(None), |it| param(it).map(Some))).collect();
        let inner = Search { def: callee, depth: self.depth + 1, ..self };
        self.depth < DEEPEST
            && param(tensor).zip(left).is_some_and(|(tensor, left)| inner.covers(&callee.net, tensor, &left))
    }

    /// The arm for an extent of zero, if that is what the switch is on.
    fn arm_without_cells<'s>(self, switch: &'s Switch, number: Port, left: &[Option<Port>]) -> Option<&'s Net> {
        let test = self.producer(self.original(number))?;
        let is_zero = matches!(test.op, Op::Operate(prim) if prim.name() == "U32.is_zero");
        let (empty, other) = (switch.arm_for(Known::True as u64), switch.arm_for(Known::False as u64));
        let is_extent = || left.iter().flatten().any(|&extent| self.is_same(extent, test.inputs[0]));
        (is_zero && is_extent() && !std::ptr::eq(empty, other)).then_some(empty)
    }
}
