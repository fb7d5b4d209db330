//! Does what an inner node does, on numbers alone: an array is only its measures.

use rustc_hash::FxHashMap;

use super::linear::Arith;
use super::shape::Tree;
use crate::build::Copy;
use crate::{Agent, Axis, Book, Op, Port, ViewOp, Wire};

pub const MEASURES: [ViewOp; 3] = [ViewOp::Size, ViewOp::Rows, ViewOp::Stride];

/// In the order of [`MEASURES`].
pub type Measures = [Port; 3];

/// Which measure a cut changes.
pub fn along(axis: Axis) -> usize {
    usize::from(axis == Axis::Rows)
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
            _ => {
                let measure = MEASURES.iter().position(|measure| measure == op).expect("a node only cuts and measures");
                return self.copy.set(agent.outputs[0], whole[measure]);
            }
        };
        for (&part, extent) in agent.outputs.iter().zip(extents) {
            let mut measures = whole;
            measures[measure] = extent;
            self.measures.insert(Port::Wire(part), measures);
        }
    }

    /// What a call is given, and the measures of its parts. A literal stands in for each array.
    pub fn child(&self, tree: &Tree, arguments: &[Port]) -> (Vec<Port>, Vec<Measures>) {
        let mut ports = self.copy.ports(arguments);
        tree.arrays.iter().for_each(|array| ports[array.param] = Port::u32(0));
        (ports, tree.arrays.iter().map(|array| self.measures(arguments[array.param])).collect())
    }
}
