//! Wires as values. A DUP of a number or a term gives the same value, and a write leaves its view as it was.

use bend_net::{DefId, Port, Scalar, Wire};

use super::Rule;
use crate::ir::{Builder, Conversion, Op, Operand, Type};

/// Consumes a value, for the same as another type.
pub fn convert(b: &mut Builder, value: Operand, to: Type) -> Operand {
    match (b.ty(value), to) {
        (from, _) if from == to => value,
        (Type::FLAG, Type::BOOL | Type::CASE) => {
            let byte = b.cast(value, Type::Scalar(Scalar::U8));
            let truth = b.prim("is_ne", &[byte, Operand::Const(Scalar::U8, 0)]);
            b.cast(truth, to)
        }
        (Type::BOOL | Type::CASE, Type::BOOL | Type::FLAG | Type::CASE) => b.cast(value, to),
        (Type::Term, _) => b.op(Op::Convert(Conversion::Unbox), &[value], to),
        _ => {
            let term = b.op(Op::Convert(Conversion::Box), &[value], Type::Term);
            convert(b, term, to)
        }
    }
}

impl Rule<'_, '_> {
    /// Nothing, for the result of a call that the next iteration is to make.
    pub(super) fn known(&self, port: Port) -> Option<Operand> {
        match port {
            Port::Wire(wire) => self.values[wire.index()],
            Port::Number(scalar, bits) => Some(Operand::Const(scalar, bits)),
        }
    }

    pub(super) fn value(&self, port: Port) -> Operand {
        self.known(port).expect("a wire is produced before it is used")
    }

    pub(super) fn value_as(&mut self, port: Port, ty: Type) -> Operand {
        let value = self.value(port);
        convert(&mut self.b, value, ty)
    }

    pub(super) fn term(&mut self, port: Port) -> Operand {
        self.value_as(port, Type::Term)
    }

    pub(super) fn values_as(&mut self, ports: &[Port], types: &[Type]) -> Vec<Operand> {
        ports.iter().zip(types).map(|(&port, &ty)| self.value_as(port, ty)).collect()
    }

    pub(super) fn arguments(&mut self, callee: DefId, ports: &[Port]) -> Vec<Operand> {
        self.values_as(ports, &self.conventions.types(self.conventions.book.def(callee).param_types()))
    }

    pub(super) fn wire_type(&self, wire: Wire) -> Type {
        self.conventions.ty(self.def.wires[wire.index()])
    }

    pub(super) fn wire_types(&self, wires: &[Wire]) -> Vec<Type> {
        wires.iter().map(|&wire| self.wire_type(wire)).collect()
    }

    /// Gives a wire a value, at the wire's own type.
    pub(super) fn bind(&mut self, wire: Wire, mut value: Operand) {
        // Two handles share a box. Made here, it is there whichever arm of a switch makes the second handle.
        if self.duplicated.contains(&wire) {
            value = convert(&mut self.b, value, Type::Term);
        }
        let ty = self.wire_type(wire);
        self.values[wire.index()] = Some(convert(&mut self.b, value, ty));
    }

    pub(super) fn bind_all(&mut self, wires: &[Wire], values: &[Operand]) {
        wires.iter().zip(values).for_each(|(&wire, &value)| self.bind(wire, value));
    }
}
