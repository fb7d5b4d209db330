//! The numbers that a definition has already worked out, so that it works out none twice.
//!
//! This is more than a saving. A loop's iterations are seen to be independent only if the cell that it reads and the
//! cell that it writes have one wire for their index.

use rustc_hash::FxHashMap;

use crate::net::{Op, Port, Prim, ViewOp, Wire};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Computation {
    Operation(Prim, Port, Option<Port>),
    Measure(ViewOp, Port),
}

#[derive(Default)]
pub struct Computed {
    results: FxHashMap<Computation, Wire>,
    order: Vec<Computation>,
}

fn computation(op: &Op, inputs: &[Port]) -> Option<Computation> {
    match *op {
        Op::Operate(prim) => Some(Computation::Operation(prim, inputs[0], inputs.get(1).copied())),
        Op::View(op) if op.measures() => Some(Computation::Measure(op, inputs[0])),
        _ => None,
    }
}

impl Computed {
    pub fn find(&self, op: &Op, inputs: &[Port]) -> Option<Port> {
        self.results.get(&computation(op, inputs)?).map(|&wire| Port::Wire(wire))
    }

    pub fn record(&mut self, op: &Op, inputs: &[Port], outputs: &[Wire]) {
        if let Some(computation) = computation(op, inputs) {
            self.results.insert(computation, outputs[0]);
            self.order.push(computation);
        }
    }

    pub fn mark(&self) -> usize {
        self.order.len()
    }

    /// What an arm works out is not known outside it.
    pub fn forget_since(&mut self, mark: usize) {
        for computation in self.order.drain(mark..) {
            self.results.remove(&computation);
        }
    }
}
