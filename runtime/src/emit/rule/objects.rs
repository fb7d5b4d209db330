//! The agents that make, examine and take apart constructors and closures.

use super::Rule;
use crate::net::{Agent, CtorId, Op, Port, Type, Wire};

impl Rule<'_> {
    pub(super) fn constructor(&mut self, agent: &Agent, id: CtorId) {
        let (inputs, outputs) = (&agent.inputs[..], &agent.outputs[..]);
        let first = self.term(inputs[0]);
        match (&agent.op, self.conventions.book.constructor(id).packs) {
            (Op::Make(_), Some(_)) => self.bind(outputs[0], format!("retag(Tag_PACKED, {}, {first})", id.0)),
            (_, Some(scalar)) => self.bind(outputs[0], format!("retag(Tag_SCALAR, Scalar_{scalar:?}, {first})")),
            (Op::Make(_), None) if self.rebuild(outputs[0], id, inputs) => {}
            (Op::Make(_), None) => self.object(outputs[0], "CTOR", id.0, inputs),
            (Op::Open(_), None) => self.open(id, first, outputs),
            (_, None) => self.read_fields(&first, outputs),
        }
    }

    pub(super) fn read_fields(&mut self, object: &str, fields: &[Wire]) {
        for (index, &field) in fields.iter().enumerate() {
            self.bind(field, format!("Machine_field(m, {object}, {index})"));
        }
    }

    pub(super) fn set_field(&mut self, object: Wire, index: usize, value: Port) {
        if !value.wire().is_some_and(|wire| self.missing.contains(&wire)) {
            self.out.line(format!("Machine_set_field(m, {object}, {index}, {});", self.term(value)));
        }
    }

    pub(super) fn object(&mut self, wire: Wire, tag: &str, id: u32, fields: &[Port]) {
        // `small_object` takes the first fields as arguments, since stores are what slows a compiler down most.
        let (head, set) = if self.conventions.is_hot(self.id) {
            (format!("Machine_object(m, Tag_{tag}, {id}, {})", fields.len()), 0)
        } else {
            let first = [0, 1, 2].map(|index| fields.get(index).map_or("0".into(), |&field| self.term(field)));
            (format!("small_object(m, Tag_{tag}, {id}, {}, {})", fields.len(), first.join(", ")), first.len())
        };
        self.bind(wire, head);
        fields.iter().enumerate().skip(set).for_each(|(index, &field)| self.set_field(wire, index, field));
    }

    /// If the number is a value's constructor: a test for this one that loads nothing, if there is such a test.
    pub(super) fn test_by_term(&self, number: Port, key: u64) -> Option<String> {
        let value = self.origins.examined(number).filter(|&value| self.def.type_of(value) == Type::Any)?;
        let constructor = self.conventions.book.constructor(CtorId(key as u32));
        match (constructor.fields, constructor.packs) {
            (0, _) => Some(format!("{} == enum_term({key})", self.value(value))),
            (_, Some(_)) => Some(format!("is_packed({}, {key})", self.value(value))),
            _ => None,
        }
    }
}
