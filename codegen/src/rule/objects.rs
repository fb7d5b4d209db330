//! The agents that make, examine and take apart constructors and closures.

use std::fmt::Display;

use super::Rule;
use bend_net::{Agent, CtorId, Known, Op, Port, Type, Wire};

impl Rule<'_> {
    pub(super) fn constructor(&mut self, agent: &Agent, id: CtorId) {
        if id == Known::SCon.into() && self.string(agent) {
            return;
        }
        let (inputs, outputs) = (&agent.inputs[..], &agent.outputs[..]);
        let constructor = self.conventions.book.constructor(id);
        match (&agent.op, constructor.packs()) {
            (Op::Make(_), Some(_)) => {
                let number = self.field(inputs[0], constructor.fields[0]);
                self.bind(outputs[0], format!("Term_pack(Tag_PACKED, {}, Term_payload({number}))", id.0));
            }
            (_, Some(_)) => self.bind_field(outputs[0], self.term(inputs[0])),
            (Op::Make(_), None) if self.rebuild(outputs[0], id, inputs) => {}
            (Op::Make(_), None) => {
                self.object(outputs[0], "CTOR", id.0, inputs, &constructor.fields);
                if constructor.bare_fields() != 0 {
                    self.write_header(outputs[0], id);
                }
            }
            (Op::Open(_), None) => self.open(id, inputs[0], outputs),
            (_, None) => self.read_fields(&self.term(inputs[0]), outputs),
        }
    }

    pub(super) fn closure(&mut self, wire: Wire, def: impl Display, captures: &[Port]) {
        self.object(wire, "CLOSURE", def, captures, &vec![Type::Any; captures.len()]);
    }

    pub(super) fn write_header(&mut self, object: Wire, id: CtorId) {
        let constructor = self.conventions.book.constructor(id);
        let header = match constructor.bare_fields() {
            0 => format!("header({}, {})", id.0, constructor.fields.len()),
            mask => format!("bare_header({mask}, {})", constructor.fields.len()),
        };
        self.out.line(format!("Machine_store(m, Term_addr({object}), {header});"));
    }

    /// The word that a field of this type holds.
    fn field(&self, value: Port, ty: Type) -> String {
        if ty == Type::Any { self.term(value) } else { format!("field_of_{ty}({})", self.value(value)) }
    }

    fn bind_field(&mut self, wire: Wire, word: String) {
        let ty = self.def.wires[wire.index()];
        self.bind(wire, if ty == Type::Any { word } else { format!("{ty}_of_field({word})") });
    }

    pub(super) fn read_fields(&mut self, object: &str, fields: &[Wire]) {
        for (index, &field) in fields.iter().enumerate() {
            self.bind_field(field, format!("Machine_field(m, {object}, {index})"));
        }
    }

    pub(super) fn set_field(&mut self, object: Wire, index: usize, value: Port, ty: Type) {
        if !self.is_missing(value) {
            self.out.line(format!("Machine_set_field(m, {object}, {index}, {});", self.field(value, ty)));
        }
    }

    fn object(&mut self, wire: Wire, tag: &str, id: impl Display, fields: &[Port], types: &[Type]) {
        // `small_object` takes the first fields as arguments, since stores are what slows a compiler down most.
        let (head, set) = if self.conventions.is_hot(self.id) {
            (format!("Machine_object(m, Tag_{tag}, {id}, {})", fields.len()), 0)
        } else {
            let first = [0, 1, 2].map(|at| fields.get(at).map_or("0".into(), |&field| self.field(field, types[at])));
            (format!("small_object(m, Tag_{tag}, {id}, {}, {})", fields.len(), first.join(", ")), first.len())
        };
        self.bind(wire, head);
        (set..fields.len()).for_each(|index| self.set_field(wire, index, fields[index], types[index]));
    }
}
