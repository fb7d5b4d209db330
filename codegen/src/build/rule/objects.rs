//! The agents that make, examine and take apart constructors and closures.
//!
//! The last few characters of a string may lie in its term: see the machine's `string.rs`.

use bend_machine::term::Tag;
use bend_net::{self as net, Agent, CtorId, Known, Port, Wire};

use super::Rule;
use crate::ir::{Conversion, Op, Operand, Routine, Type};

impl Rule<'_, '_> {
    pub(super) fn make(&mut self, id: CtorId, fields: &[Port]) -> Operand {
        let constructor = self.conventions.book.constructor(id);
        // A string whose tail is still to come needs a node like any other.
        if id == Known::SCon.into() && fields.iter().all(|&field| self.known(field).is_some()) {
            let routine = if self.is_hot() { Routine::Prepend } else { Routine::ColdPrepend };
            let fields = self.values_as(fields, &[Type::Term; 2]);
            return self.b.get(routine, &fields);
        }
        if constructor.packs().is_some() {
            let word = self.field(fields[0], constructor.fields[0]);
            return self.b.get(Routine::PackNumber, &[Operand::u32(id.0), word]);
        }
        self.rebuild(id, fields).unwrap_or_else(|| {
            let object = self.object(Tag::CTOR, Operand::u32(id.0), fields, &constructor.fields);
            if constructor.bare_fields() != 0 {
                self.write_header(object, id);
            }
            object
        })
    }

    pub(super) fn take_apart(&mut self, agent: &Agent, id: CtorId) {
        let (object, fields) = (self.term(agent.inputs[0]), &agent.outputs[..]);
        let keeps_node = !agent.peeks() && self.is_accumulating() && self.would_reuse(2);
        if id == Known::SCon.into() && !keeps_node {
            let parts = [Routine::StringHead, Routine::StringTail].map(|routine| self.b.get(routine, &[object]));
            self.bind_all(fields, &parts);
            if !agent.peeks() {
                self.b.run(Routine::DissolveString, &[object]);
            }
        } else if self.conventions.book.constructor(id).packs().is_some() {
            self.bind_field(fields[0], object);
        } else if agent.peeks() {
            self.read_fields(object, fields);
        } else {
            self.open(id, agent.inputs[0], object, fields);
        }
    }

    pub(super) fn closure(&mut self, def: Operand, captures: &[Port]) -> Operand {
        self.object(Tag::CLOSURE, def, captures, &vec![net::Type::Any; captures.len()])
    }

    pub(super) fn write_header(&mut self, object: Operand, id: CtorId) {
        let constructor = self.conventions.book.constructor(id);
        let [id, mask, fields] = [id.0, constructor.bare_fields(), constructor.fields.len() as u32].map(Operand::u32);
        self.b.run(Routine::WriteHeader, &[object, id, mask, fields]);
    }

    /// The word that a field of this type holds.
    fn field(&mut self, value: Port, ty: net::Type) -> Operand {
        if ty == net::Type::Any {
            return self.term(value);
        }
        self.b.op(Op::Convert(Conversion::ToField), &[self.value(value)], Type::Term)
    }

    fn bind_field(&mut self, wire: Wire, word: Operand) {
        let ty = self.wire_type(wire);
        let value = if ty == Type::Term { word } else { self.b.op(Op::Convert(Conversion::FromField), &[word], ty) };
        self.bind(wire, value);
    }

    pub(super) fn read_fields(&mut self, object: Operand, fields: &[Wire]) {
        for (index, &field) in (0..).zip(fields) {
            let word = self.b.get(Routine::Field, &[object, Operand::u32(index)]);
            self.bind_field(field, word);
        }
    }

    pub(super) fn set_field(&mut self, object: Operand, index: usize, value: Port, ty: net::Type) {
        if self.known(value).is_some() {
            let word = self.field(value, ty);
            self.b.run(Routine::SetField, &[object, Operand::u32(index as u32), word]);
        }
    }

    fn object(&mut self, tag: Tag, id: Operand, fields: &[Port], types: &[net::Type]) -> Operand {
        let mut args = vec![Operand::u32(tag.0), id, Operand::u32(fields.len() as u32)];
        // A cold object takes its first fields as arguments, since stores are what slows a compiler down most.
        let (routine, passed) = if self.is_hot() { (Routine::Object, 0) } else { (Routine::ColdObject, 3) };
        for index in 0..passed {
            args.push(match fields.get(index).zip(types.get(index)) {
                Some((&field, &ty)) => self.field(field, ty),
                None => self.b.op(Op::Undefined, &[], Type::Term),
            });
        }
        let object = self.b.get(routine, &args);
        (passed..fields.len()).for_each(|index| self.set_field(object, index, fields[index], types[index]));
        object
    }
}
