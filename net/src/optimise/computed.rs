//! What a definition has already worked out on the current path, so that it works out nothing twice.
//!
//! This is more than a saving. A loop's iterations are seen to be independent only if the cell that it reads and the
//! cell that it writes have one wire for their index.

use rustc_hash::FxHashMap;

use crate::{CtorId, Op, Port, Prim, Scalar, Switch, Type, ViewOp};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Computation {
    Operation(Prim, [Option<Port>; 3]),
    CheckedIndex(Port, Port),
    Measure(ViewOp, Port),
    Number(Type, Port),
    Which(Port),
    Fields(CtorId, Port),
    /// The number for which an enclosing arm is.
    Bits(Port),
    IsPositive(Port),
}

#[derive(Default)]
pub struct Computed {
    results: FxHashMap<Computation, Vec<Port>>,
    order: Vec<Computation>,
}

fn computation(op: &Op, inputs: &[Port], outputs: &[Type]) -> Option<Computation> {
    match *op {
        Op::Operate(prim) => Some(Computation::Operation(prim, [0, 1, 2].map(|at| inputs.get(at).copied()))),
        Op::CheckIndex => Some(Computation::CheckedIndex(inputs[0], inputs[1])),
        Op::View(op) if op.measures() => Some(Computation::Measure(op, inputs[0])),
        Op::Cast if outputs[0].is_scalar() => Some(Computation::Number(outputs[0], inputs[0])),
        Op::Which => Some(Computation::Which(inputs[0])),
        Op::Open(id) => Some(Computation::Fields(id, inputs[0])),
        _ => None,
    }
}

impl Computed {
    pub fn find(&self, op: &Op, inputs: &[Port], types: &[Type]) -> Option<Vec<Port>> {
        self.results.get(&computation(op, inputs, types)?).cloned()
    }

    fn learn(&mut self, computation: Computation, results: &[Port]) {
        self.results.entry(computation).or_insert_with(|| {
            self.order.push(computation);
            results.to_vec()
        });
    }

    pub fn record(&mut self, op: &Op, inputs: &[Port], types: &[Type], outputs: &[Port]) {
        let Some(computation) = computation(op, inputs, types) else { return };
        self.learn(computation, outputs);
        match *op {
            Op::Open(id) => self.learn(Computation::Which(inputs[0]), &[Port::constructor(id)]),
            Op::Operate(prim) if let Some(inverse) = self.constructor_of(prim, inputs[0]) => {
                self.learn(Computation::Operation(inverse, [Some(outputs[0]), None, None]), inputs);
            }
            _ => {}
        }
    }

    /// What undoes an operation that is a pattern. `case 1n+p: 1n+p` keeps a number as `case h <> t: h <> t` keeps a list.
    fn constructor_of(&self, pattern: Prim, number: Port) -> Option<Prim> {
        match pattern.entry().name {
            "Nat.pred" if self.results.contains_key(&Computation::IsPositive(number)) => Prim::named("Nat.succ"),
            "Char.to_u32" => Prim::named("Char.from_u32"),
            _ => None,
        }
    }

    /// The bits of a number, if they are known here.
    pub fn bits(&self, number: Port) -> Option<u64> {
        match self.results.get(&Computation::Bits(number)).map_or(number, |known| known[0]) {
            Port::Number(_, bits) => Some(bits),
            Port::Wire(_) => None,
        }
    }

    /// Starts on the arm for a case, or on the default. Answers the mark at which to leave it.
    pub fn enter_arm(&mut self, switch: &Switch, number: Port, case: Option<u64>) -> usize {
        let mark = self.order.len();
        match case {
            Some(bits) => self.learn(Computation::Bits(number), &[Port::Number(Scalar::U64, bits)]),
            None if switch.cases.iter().any(|case| case.0 == 0) => self.learn(Computation::IsPositive(number), &[]),
            None => {}
        }
        mark
    }

    /// What an arm works out is not known outside it.
    pub fn leave_arm(&mut self, mark: usize) {
        for computation in self.order.drain(mark..) {
            self.results.remove(&computation);
        }
    }
}
