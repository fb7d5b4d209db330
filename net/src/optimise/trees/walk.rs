//! Does what an inner node does, on numbers alone: an array is only its measures.

use rustc_hash::FxHashMap;

use super::linear::Arith;
use super::shape::Tree;
use crate::build::{Build, Copy};
use crate::{Agent, Axis, Book, Known, MOST_RANK, Net, Op, Port, Switch, Type, ViewOp, Wire};

/// The extent of each axis.
pub type Measures = [Port; MOST_RANK];

/// Which measure a cut changes.
pub fn along(axis: Axis) -> usize {
    axis.number() as usize
}

pub struct Walk<'a> {
    copy: Copy<'a>,
    measures: FxHashMap<Port, Measures>,
}

impl<'a> Walk<'a> {
    /// There is an argument for each parameter, though those for arrays are not used, and the measures of each array.
    pub fn new(tree: &Tree<'a>, arguments: &[Port], measures: &[Measures]) -> Walk<'a> {
        let arrays = tree.arrays.iter().map(|array| Port::Wire(Wire(array.param as u32)));
        Walk { copy: Copy::new(tree.def, arguments), measures: arrays.zip(measures.iter().copied()).collect() }
    }

    pub fn port(&self, port: Port) -> Port {
        self.copy.port(port)
    }

    pub fn measures(&self, array: Port) -> Measures {
        self.measures[&array]
    }

    pub fn fire(&mut self, book: &Book, arith: &mut Arith, agent: &Agent) {
        let whole = agent.inputs.first().and_then(|array| self.measures.get(array)).copied();
        let (Op::View(op), Some(whole)) = (&agent.op, whole) else { return arith.copy(book, &mut self.copy, agent) };
        let (measure, extents) = match *op {
            ViewOp::Halves => (0, [arith.op("shr", &[whole[0]]); 2]),
            ViewOp::Split(axis) => {
                let place = self.port(agent.inputs[1]);
                (along(axis), [place, arith.op("sub", &[whole[along(axis)], place])])
            }
            ViewOp::Extent(axis) => return self.copy.set(agent.outputs[0], whole[along(axis)]),
            _ => unreachable!("a node only cuts and measures"),
        };
        for (&part, extent) in agent.outputs.iter().zip(extents) {
            let mut measures = whole;
            measures[measure] = extent;
            self.measures.insert(Port::Wire(part), measures);
        }
    }

    /// For a cut that has been fired, whether it leaves neither part empty.
    pub fn cuts_inside(&self, arith: &mut Arith, agent: &Agent) -> Option<Port> {
        let axis = match agent.op {
            Op::View(ViewOp::Halves) => Axis::HALVES,
            Op::View(ViewOp::Split(axis)) => axis,
            _ => return None,
        };
        let ends = [Port::Wire(agent.outputs[0]), agent.inputs[0]].map(|array| self.measures(array)[along(axis)]);
        let ends = ends.map(|end| arith.op("sub", &[end, Port::u32(1)]));
        Some(arith.op("is_lt", &ends))
    }

    /// What a call is given, and the measures of its parts. A literal stands in for each array.
    pub fn child(&self, tree: &Tree, arguments: &[Port]) -> (Vec<Port>, Vec<Measures>) {
        let mut ports = self.copy.ports(arguments);
        tree.arrays.iter().for_each(|array| ports[array.param] = Port::u32(0));
        (ports, tree.arrays.iter().map(|array| self.measures(arguments[array.param])).collect())
    }
}

/// Tests, each of which has the rest of a path in one of its arms.
#[derive(Default)]
pub struct Nest(Vec<Open>);

struct Open {
    before: Vec<Agent>,
    number: Port,
    /// Each says whether the path goes on there. If none does, it goes on in the default.
    cases: Vec<(u64, bool)>,
    otherwise: Net,
}

impl Nest {
    /// The agents that follow go in the onward arm, and `stop` makes each of the others.
    pub fn enter(
        &mut self,
        build: &mut Build,
        number: Port,
        cases: Vec<(u64, bool)>,
        stop: impl FnOnce(&mut Build) -> Vec<Port>,
    ) {
        let otherwise = build.arm(stop);
        self.0.push(Open { before: std::mem::take(&mut build.agents), number, cases, otherwise });
    }

    pub fn enter_if(&mut self, build: &mut Build, holds: Port, stop: impl FnOnce(&mut Build) -> Vec<Port>) {
        self.enter(build, holds, vec![(Known::False as u64, false)], stop);
    }

    /// Takes the results at the end of the path, and gives those of the outermost test.
    pub fn close(self, build: &mut Build, mut results: Vec<Port>, types: &[Type]) -> Vec<Port> {
        for Open { before, number, cases, otherwise } in self.0.into_iter().rev() {
            let mut onward = Some(Net { agents: std::mem::replace(&mut build.agents, before), results });
            let mut arm = |goes_on: bool| onward.take_if(|_| goes_on).unwrap_or_else(|| build.another(&otherwise));
            let switch = Switch {
                cases: cases.into_iter().map(|(bits, goes_on)| (bits, arm(goes_on))).collect(),
                default: arm(true),
            };
            results = build.agent(Op::Switch(Box::new(switch)), vec![number], types);
        }
        results
    }
}
