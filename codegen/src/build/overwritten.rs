//! Finds the new tensors whose every cell is written before any is read, as those of a generator are. They need no filling.
//!
//! That takes a parallel loop along each axis, with an iteration for each index, and in the innermost a write. A
//! whole part may be assigned instead.

use bend_net::{Access, Agent, Book, Cell, Def, Known, Net, Op, Port, Selection, Switch, ViewOp, Wire};

/// In calls and loops.
const DEEPEST: usize = 24;

/// Of the output of a `NewTensor` with these extents.
pub fn is_overwritten(book: &Book, def: &Def, tensor: Wire, extents: &[Port]) -> bool {
    let mut nets = vec![&def.net];
    while let Some(net) = nets.pop() {
        if net.agents.iter().any(|agent| agent.outputs.contains(&tensor)) {
            let left: Vec<_> = extents.iter().copied().map(Left::Extent).collect();
            return Search { book, def, depth: 0 }.covers(net, Port::Wire(tensor), &left);
        }
        let switches =
            net.agents.iter().filter_map(|agent| if let Op::Switch(switch) = &agent.op { Some(switch) } else { None });
        nets.extend(switches.flat_map(|switch| switch.arms()));
    }
    false
}

/// What is left of an axis.
#[derive(Clone, Copy, PartialEq)]
enum Left {
    /// The tensor has been cut down to one index of it.
    One,
    Extent(Port),
    /// All of it, whose extent no wire here is known to have.
    All,
}

impl Left {
    fn is_one(self) -> bool {
        self == Left::One || self == Left::Extent(Port::u32(1))
    }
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

    /// Whether a number is the extent of an axis of the tensor.
    fn is_extent(self, number: Port, tensor: Port, left: &[Left], axis: usize) -> bool {
        let measures = |agent: &Agent| {
            matches!(agent.op, Op::View(ViewOp::Extent(own)) if own.number() as usize == axis)
                && agent.inputs[0] == tensor
        };
        matches!(left.get(axis), Some(&Left::Extent(extent)) if self.is_same(extent, number))
            || self.producer(self.original(number)).is_some_and(measures)
    }

    fn covers(self, net: &Net, tensor: Port, left: &[Left]) -> bool {
        let measures = |agent: &Agent| matches!(agent.op, Op::View(op) if op.measures());
        let Some(user) = net.agents.iter().find(|agent| !measures(agent) && agent.mentions().contains(&tensor)) else {
            return false;
        };
        match &user.op {
            Op::View(ViewOp::Set(_)) => left.iter().all(|axis| axis.is_one()),
            Op::View(ViewOp::Assign) => user.inputs[0] == tensor,
            &Op::View(ViewOp::Take { selection: Selection::Index(axis), is_proved: true }) => {
                let (mut left, axis) = (left.to_vec(), axis.number() as usize);
                axis < left.len() && left.remove(axis).is_one() && self.covers(net, Port::Wire(user.outputs[1]), &left)
            }
            Op::Switch(switch) => {
                let empty = self.arm_without_cells(switch, user.inputs[0], tensor, left);
                switch.arms().all(|arm| empty.is_some_and(|it| std::ptr::eq(it, arm)) || self.covers(arm, tensor, left))
            }
            &Op::Call(callee) => self.covers_in(self.book.def(callee), &user.inputs, tensor, left),
            Op::Par(par) => {
                let (inputs, body) = (par.split_inputs(&user.inputs), self.book.def(par.body));
                let Some(place) = inputs.views.iter().position(|view| view.first() == Some(&tensor)) else {
                    return false;
                };
                let param = 1 + par.views[..place].iter().map(|view| view.passes(self.book).len()).sum::<usize>();
                let axis = match par.views[place] {
                    Access::Update(Cell::Wire(_)) => {
                        return left.len() == 1 && is_only_erased(body, Wire(param as u32));
                    }
                    Access::Part(axis) | Access::Share(axis) if inputs.views[place][1] == Port::u32(1) => {
                        axis.number() as usize
                    }
                    _ => return false,
                };
                // The body's other parameters stand for nothing that is looked for.
                let mut arguments = vec![Port::u32(0); body.params - inputs.env.len()];
                arguments[param] = tensor;
                arguments.extend(inputs.env);
                axis < left.len() && self.is_extent(inputs.count, tensor, left, axis) && {
                    let mut left = left.to_vec();
                    left[axis] = Left::One;
                    self.covers_in(body, &arguments, tensor, &left)
                }
            }
            _ => false,
        }
    }

    fn covers_in(self, callee: &'a Def, arguments: &[Port], tensor: Port, left: &[Left]) -> bool {
        let param = |port: Port| match self.original(port) {
            Port::Wire(_) => {
                arguments.iter().position(|&it| self.is_same(it, port)).map(|at| Port::Wire(Wire(at as u32)))
            }
            literal => Some(literal),
        };
        let inside = |&axis: &Left| match axis {
            Left::Extent(extent) => param(extent).map_or(Left::All, Left::Extent),
            other => other,
        };
        let (inner, left) =
            (Search { def: callee, depth: self.depth + 1, ..self }, Vec::from_iter(left.iter().map(inside)));
        self.depth < DEEPEST && param(tensor).is_some_and(|tensor| inner.covers(&callee.net, tensor, &left))
    }

    /// The arm for an extent of zero, if that is what the switch is on.
    fn arm_without_cells<'s>(self, switch: &'s Switch, number: Port, tensor: Port, left: &[Left]) -> Option<&'s Net> {
        let is_extent = |number: Port| (0..left.len()).any(|axis| self.is_extent(number, tensor, left, axis));
        if is_extent(number) {
            return switch.cases.iter().find(|case| case.0 == 0).map(|case| &case.1);
        }
        let test = self.producer(self.original(number))?;
        let is_zero = matches!(test.op, Op::Operate(prim) if prim.name() == "U32.is_zero");
        let (empty, other) = (switch.arm_for(Known::True as u64), switch.arm_for(Known::False as u64));
        (is_zero && is_extent(test.inputs[0]) && !std::ptr::eq(empty, other)).then_some(empty)
    }
}

fn is_only_erased(def: &Def, param: Wire) -> bool {
    let (param, mut uses) = (Port::Wire(param), def.net.agents.iter());
    !def.net.results.contains(&param) && uses.all(|agent| agent.op == Op::Era || !agent.mentions().contains(&param))
}
