//! The agents on numbers, and DUP and ERA.

use bend_net::{self as net, Agent, Port, Prim};

use super::Rule;
use crate::ir::{Conversion, Op, Operand, Ownership, Routine, Type};

impl Rule<'_, '_> {
    pub(super) fn data(&mut self, agent: &Agent) {
        let (inputs, outputs) = (&agent.inputs[..], &agent.outputs[..]);
        let value = match &agent.op {
            net::Op::Dup if self.readers.uncounted.contains(&outputs[0]) => self.value(inputs[0]),
            net::Op::Era if inputs[0].wire().is_some_and(|wire| self.readers.uncounted.contains(&wire)) => return,
            net::Op::Dup => self.duplicate(self.value(inputs[0]), self.wire_type(outputs[0])),
            net::Op::Era => return self.erase(self.value(inputs[0])),
            net::Op::Cast => self.value_as(inputs[0], self.wire_type(outputs[0])),
            net::Op::Operate(prim) => {
                let operands: Vec<_> = inputs.iter().map(|&port| self.value(port)).collect();
                self.operate(*prim, &operands)
            }
            net::Op::CheckIndex => {
                let args: Vec<_> = inputs.iter().map(|&port| self.value(port)).collect();
                self.b.op(Op::Check, &args, Type::U32)
            }
            net::Op::Make(id) => self.make(*id, inputs),
            net::Op::Open(id) | net::Op::Peek(id) => return self.take_apart(agent, *id),
            net::Op::Closure(def) => self.closure(Operand::u32(def.0), inputs),
            net::Op::Which => {
                let term = self.term(inputs[0]);
                let number = self.b.get(Routine::ConstructorOf, &[term]);
                self.examined.insert(number, term);
                number
            }
            net::Op::Text(text) => {
                /// The longest literal that may need no node.
                const LONGEST_FOLDED: usize = 6;
                let is_folded = Operand::bool(text.len() <= LONGEST_FOLDED && self.is_hot());
                self.b.op(Op::Text(text.clone()), &[is_folded], Type::Term)
            }
            net::Op::Offload => self.b.get(Routine::Offload, &[self.value(inputs[0])]),
            net::Op::Trace => {
                let args = [self.term(inputs[0]), self.value(inputs[1]), self.value(inputs[2])];
                return self.b.run(Routine::Trace, &args);
            }
            net::Op::Watch => return self.watch(self.value(inputs[0]), &inputs[1..]),
            net::Op::View(op) => return self.view(*op, inputs, outputs),
            _ => unreachable!("control flow is not data"),
        };
        if let (net::Op::Dup | net::Op::Cast, net::Type::Any) =
            (&agent.op, inputs.first().map_or(net::Type::U32, |&port| self.def.type_of(port)))
            && self.wire_type(outputs[0]).scalar().is_some_and(|scalar| !net::Type::Scalar(scalar).is_wide())
        {
            self.terms.insert(value, self.value(inputs[0]));
        }
        self.bind(outputs[0], value);
    }

    pub(super) fn operate(&mut self, prim: Prim, operands: &[Operand]) -> Operand {
        let value = self.b.op(Op::Prim(prim), operands, Type::Scalar(prim.output()));
        if prim.is_checked() { self.b.get(Routine::CheckNat, &[value]) } else { value }
    }

    /// One more reference to a value. That of a term may be wanted as the number that it is.
    pub(super) fn duplicate(&mut self, value: Operand, wanted: Type) -> Operand {
        match self.b.ty(value) {
            Type::View(Ownership::Frozen) => {
                self.b.run(Routine::RetainReader, &[value]);
                value
            }
            ty @ Type::View(_) => self.b.op(Op::Routine(Routine::ShareView), &[value], ty),
            Type::Term if wanted != Type::Term => self.b.op(Op::Convert(Conversion::Peek), &[value], wanted),
            Type::Term => {
                self.b.run(Routine::Retain, &[value, Operand::u64(1)]);
                value
            }
            _ => value,
        }
    }

    pub(super) fn erase(&mut self, value: Operand) {
        match self.b.ty(value) {
            Type::View(Ownership::Frozen) => self.b.run(Routine::ReleaseReader, &[value]),
            Type::View(_) => self.b.run(Routine::ReleaseView, &[value]),
            Type::Term => self.b.run(if self.is_hot() { Routine::Release } else { Routine::ColdRelease }, &[value]),
            _ => {}
        }
    }

    fn watch(&mut self, site: Operand, values: &[Port]) {
        let mut seen = self.b.get(Routine::BeginWatch, &[]);
        for &port in values {
            let routine = if self.def.type_of(port).is_view() { Routine::WatchView } else { Routine::Watch };
            seen = self.b.get(routine, &[seen, self.value(port), site]);
        }
        self.b.run(Routine::EndWatch, &[seen]);
    }
}
