//! From a caller's values to terms.

use super::{Crossing, Value};
use crate::host::Evaluator;
use crate::schedule::Cpu;
use bend_machine::cell::constructor_in;
use bend_machine::geometry::View;
use bend_machine::known::Known;
use bend_machine::object::{bare_header, enum_term};
use bend_machine::state::Machine;
use bend_machine::string::char_term;
use bend_machine::term::{Tag, Term};
use bend_net::interface::{Passing, Tensor, Type, Variant};
use bend_net::{CtorId, Scalar};

fn object(machine: &mut Machine, constructor: u32, fields: &[Term]) -> Term {
    let object = machine.object(Tag::CTOR, constructor, fields.len() as u32);
    (0..).zip(fields).for_each(|(index, &field)| machine.set_field(object, index, field));
    object
}

impl Crossing<'_> {
    pub fn write(&mut self, cpu: &mut Cpu, ty: &Type, value: &Value) -> Term {
        match (ty, value) {
            (Type::Unit, _) => enum_term(Known::Unit as u32),
            (Type::Bool, &Value::Bits(bits)) => constructor_in(Scalar::Flag as u32, bits),
            (&Type::Number(scalar), &Value::Bits(bits)) => cpu.machine.box_number(scalar as u32, bits),
            (Type::String, Value::String(text)) => text
                .chars()
                .rfold(enum_term(Known::SNil as u32), |rest, first| cpu.machine.prepend(char_term(first.into()), rest)),
            (Type::Tuple(types), Value::Items(parts)) => {
                let parts: Vec<_> = types.iter().zip(parts).map(|(ty, part)| self.write(cpu, ty, part)).collect();
                let pair = |rest, first| object(cpu.machine, Known::Tuple as u32, &[first, rest]);
                parts.into_iter().rev().reduce(pair).expect("a tuple has parts")
            }
            (Type::List(ty), Value::Items(elements)) => {
                elements.iter().rfold(enum_term(Known::Nil as u32), |rest, first| {
                    let first = self.write(cpu, ty, first);
                    object(cpu.machine, Known::Con as u32, &[first, rest])
                })
            }
            (Type::Maybe(ty), Value::Items(value)) => value.first().map_or(enum_term(Known::None as u32), |value| {
                let value = self.write(cpu, ty, value);
                object(cpu.machine, Known::Some as u32, &[value])
            }),
            (Type::Data(data), Value::Variant(index, fields)) => self.variant(cpu, &data.variants[*index], fields),
            (_, &Value::Node(node)) => self.written[self.arguments.nodes.len() - 1 - node],
            (Type::Tensor(ty), &Value::Given(number)) => self.tensor(cpu, ty, number),
            _ => unreachable!("an argument has its parameter's type"),
        }
    }

    fn variant(&mut self, cpu: &mut Cpu, variant: &Variant, values: &[Value]) -> Term {
        let (id, declared) = (variant.constructor, self.book.constructor(CtorId(variant.constructor)));
        let field = |(((_, ty), value), stored): ((&(String, Type), &Value), &bend_net::Type)| match *value {
            Value::Bits(bits) if stored.is_wide() => Term(bits),
            _ => self.write(cpu, ty, value),
        };
        let fields: Vec<_> = variant.fields.iter().zip(values).zip(&declared.fields).map(field).collect();
        if fields.is_empty() {
            return enum_term(id);
        }
        if declared.packs().is_some() {
            return Term::pack(Tag::PACKED, id, fields[0].payload());
        }
        let object = object(cpu.machine, id, &fields);
        if declared.bare_fields() != 0 {
            cpu.machine.store(object.addr(), bare_header(declared.bare_fields(), fields.len() as u32));
        }
        object
    }

    fn tensor(&mut self, cpu: &mut Cpu, ty: &Tensor, number: usize) -> Term {
        let theirs = View { cell: ty.stored, ..self.arguments.array(number).0 };
        let view = if ty.passing == Passing::Owned || theirs.cells() == 0 || !cpu.takes_foreign_cells() {
            cpu.machine.clone_view(theirs)
        } else {
            cpu.machine.foreign_block(theirs)
        };
        let boxed = cpu.machine.box_view(view);
        match ty.passing {
            Passing::Lent => {
                cpu.machine.retain(boxed, 1);
                self.readers.push(boxed);
            }
            Passing::InPlace => self.in_place.push((number, view)),
            Passing::Owned => {}
        }
        boxed
    }
}
