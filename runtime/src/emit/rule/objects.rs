//! The agents that make, examine and take apart constructors and closures.

use std::fmt::Display;

use super::Rule;
use crate::emit::text::bits_of;
use crate::machine::term::MOST_LABEL;
use crate::net::{Agent, CtorId, Net, Op, Port, Switch, Type, Wire};

impl Rule<'_> {
    pub(super) fn constructor(&mut self, agent: &Agent, id: CtorId) {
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
            (Op::Open(_), None) => self.open(id, self.term(inputs[0]), outputs),
            (_, None) => self.read_fields(&self.term(inputs[0]), outputs),
        }
    }

    pub(super) fn closure(&mut self, wire: Wire, def: impl Display, captures: &[Port]) {
        self.object(wire, "CLOSURE", def, captures, &vec![Type::Any; captures.len()]);
    }

    /// Emits a switch whose arms differ only in the code of the closure that they make, and says whether it is one.
    /// Whoever applies the closure must branch on that code anyway, so this does not.
    pub(super) fn chooses_closure(&mut self, switch: &Switch, number: Port, outputs: &[Wire]) -> bool {
        let closure = |arm: &Net| match &arm.agents[..] {
            [Agent { op: Op::Closure(def), inputs, .. }] if arm.ends_in_tail() => Some((def.0, inputs.clone())),
            _ => None,
        };
        let Some((default, captures)) = closure(&switch.default).filter(|_| !self.has_second) else { return false };
        let bits = bits_of(self.def.type_of(number), &self.value(number));
        let offset = |(key, arm): &(u64, Net)| {
            let (def, _) = closure(arm).filter(|(_, inputs)| *inputs == captures)?;
            Some(format!(" + ({bits} == {key}ull) * {}u", def.wrapping_sub(default)))
        };
        let offsets = switch.cases.iter().map(offset).collect::<Option<String>>().filter(|_| switch.cases.len() < 8);
        offsets.map(|offsets| self.closure(outputs[0], format!("{default}u{offsets}"), &captures)).is_some()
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
        if !value.wire().is_some_and(|wire| self.missing.contains(&wire)) {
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

    /// If the number is a value's constructor: a test for this one that looks at the term alone, if there is one.
    pub(super) fn test_by_term(&self, number: Port, key: u64) -> Option<String> {
        let value = self.origins.examined(number).filter(|&value| self.def.type_of(value) == Type::Any)?;
        let constructor = self.conventions.book.constructor(CtorId(key as u32));
        if constructor.fields.is_empty() {
            return Some(format!("{} == enum_term({key})", self.value(value)));
        }
        let tag = if constructor.packs().is_some() { "PACKED" } else { "CTOR" };
        (key < MOST_LABEL.into()).then(|| format!("has_top({}, Tag_{tag}, {key})", self.value(value)))
    }
}
