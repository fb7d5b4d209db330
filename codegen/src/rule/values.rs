//! Wires as C variables.

use super::Rule;
use crate::text::{c_type, convert, literal, results_type, unpack_results};
use bend_net::{DefId, Port, Type, Wire};

impl Rule<'_> {
    pub(super) fn value(&self, port: Port) -> String {
        match self.origins.of(port) {
            Port::Wire(wire) => wire.to_string(),
            Port::Number(scalar, bits) => literal(scalar, bits),
        }
    }

    pub(super) fn value_as(&self, port: Port, ty: Type) -> String {
        convert(&self.value(port), self.def.type_of(port), ty)
    }

    pub(super) fn term(&self, port: Port) -> String {
        self.value_as(port, Type::Any)
    }

    pub(super) fn values_as(&self, ports: &[Port], types: &[Type]) -> Vec<String> {
        ports.iter().zip(types).map(|(&port, &ty)| self.value_as(port, ty)).collect()
    }

    pub(super) fn arguments(&self, callee: DefId, ports: &[Port]) -> Vec<String> {
        self.values_as(ports, self.conventions.book.def(callee).param_types())
    }

    pub(super) fn bind(&mut self, wire: Wire, value: impl std::fmt::Display) {
        self.out.line(format!("{} {wire} = {value};", c_type(self.def.wires[wire.index()])));
    }

    pub(super) fn declare(&mut self, wires: &[Wire]) {
        for &wire in wires.iter().filter(|&&wire| self.origins.is_own(wire)) {
            self.out.line(format!("{} {wire};", c_type(self.def.wires[wire.index()])));
        }
    }

    pub(super) fn types(&self, wires: &[Wire]) -> Vec<Type> {
        wires.iter().map(|wire| self.def.wires[wire.index()]).collect()
    }

    /// Stores the results of a call in declared wires.
    pub(super) fn assign(&mut self, wires: &[Wire], call: &str) {
        match wires {
            [] => return self.out.line(format!("{call};")),
            [wire] => return self.out.line(format!("{wire} = {call};")),
            _ => {}
        }
        let record = format!("from_{}", wires[0]);
        self.out.line(format!("{} {record} = {call};", results_type(&self.types(wires))));
        for (wire, result) in wires.iter().zip(unpack_results(&record, wires.len())) {
            self.out.line(format!("{wire} = {result};"));
        }
    }
}
