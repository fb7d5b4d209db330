//! From a result's term to a caller's value. Each function here consumes its term.

use super::{Array, Crossing, Value};
use crate::schedule::Cpu;
use bend_machine::geometry::View;
use bend_machine::known::Known;
use bend_machine::object::enum_term;
use bend_machine::state::Machine;
use bend_machine::term::{Addr, Tag, Term};
use bend_net::CtorId;
use bend_net::interface::{Data, Passing, Tensor, Type};

fn open<const FIELDS: usize>(machine: &mut Machine, object: Term) -> [Term; FIELDS] {
    let fields = std::array::from_fn(|index| machine.field(object, index as u32));
    machine.dissolve(object, FIELDS as u32);
    fields
}

fn is(term: Term, constructor: Known) -> bool {
    term == enum_term(constructor as u32)
}

impl Crossing<'_> {
    pub fn read(&mut self, cpu: &mut Cpu, ty: &Type, mut term: Term) -> Value {
        let mut items = Vec::new();
        match ty {
            Type::Unit => {}
            Type::Bool => return Value::Bits(is(term, Known::True).into()),
            &Type::Number(scalar) => return Value::Bits(cpu.machine.unbox_number(scalar as u32, term)),
            Type::String => {
                let (mut text, mut rest) = (String::new(), term);
                while !is(rest, Known::SNil) {
                    text.push(char::from_u32(cpu.machine.string_head(rest).0 as u32).unwrap_or('\u{FFFD}'));
                    rest = cpu.machine.string_tail(rest);
                }
                cpu.machine.release(term);
                return Value::String(text);
            }
            Type::Tuple(types) => {
                for (index, ty) in (1..).zip(types) {
                    let [first, rest] = if index < types.len() { open(cpu.machine, term) } else { [term; 2] };
                    items.push(self.read(cpu, ty, first));
                    term = rest;
                }
            }
            Type::List(ty) => {
                while !is(term, Known::Nil) {
                    let [first, rest] = open(cpu.machine, term);
                    items.push(self.read(cpu, ty, first));
                    term = rest;
                }
            }
            Type::Maybe(_) if is(term, Known::None) => {}
            Type::Maybe(ty) => {
                let [value] = open(cpu.machine, term);
                items.push(self.read(cpu, ty, value));
            }
            Type::Data(data) => return self.read_data(cpu, data, term),
            &Type::Recursive(ty, _) => return self.walk.defer(ty, term),
            Type::Tensor(ty) => return self.read_tensor(cpu, ty, term),
        }
        Value::Items(items)
    }

    fn read_data(&mut self, cpu: &mut Cpu, data: &Data, term: Term) -> Value {
        let id = cpu.machine.id_of(term);
        let index = data.variants.iter().position(|it| it.constructor == id).expect("a result has its def's type");
        let declared = self.book.constructor(CtorId(id));
        let fields = match declared.packs() {
            Some(scalar) => vec![Term::pack(Tag::SCALAR, scalar as u32, term.payload())],
            None => (0..declared.fields.len() as u32).map(|field| cpu.machine.field(term, field)).collect(),
        };
        if term.is_counted() {
            cpu.machine.dissolve(term, fields.len() as u32);
        }
        let fields = fields.into_iter().zip(&declared.fields).zip(&data.variants[index].fields);
        let value = |((field, stored), (_, ty)): ((Term, &bend_net::Type), &(String, Type))| match stored.is_wide() {
            true => Value::Bits(field.0),
            false => self.read(cpu, ty, field),
        };
        Value::Variant(index, fields.map(value).collect())
    }

    fn read_tensor(&mut self, cpu: &mut Cpu, ty: &Tensor, boxed: Term) -> Value {
        let shared = cpu.machine.unbox_view(boxed);
        cpu.fetch_cells(shared, false);
        let view = if ty.passing == Passing::Lent { cpu.machine.thaw(shared) } else { cpu.machine.exclusive(shared) };
        let is_it = |(_, given): &&(usize, View)| given.owner == view.owner && given.cells() == view.cells();
        if let Some(&(number, given)) = self.in_place.iter().filter(|_| view.cells() != 0).find(is_it) {
            let theirs = self.arguments.array(number).0;
            if theirs.first != given.first {
                cpu.machine.copy_cells(theirs, given);
            }
            // It may have been given another shape.
            if (view.first, view.layout()) == (given.first, given.layout()) && view.is_like(given, 0) {
                cpu.machine.leave_block(view);
                return Value::Given(number);
            }
        }
        if let Some(cells) = cpu.take_block(view) {
            return Value::Made(Array(view).into(), Box::new(cells));
        }
        let shape = View { cell: ty.stored, ..view }.dense();
        let mut words = vec![0u64; shape.bytes_of(shape.cells()).div_ceil(8) as usize];
        let copy = View { first: Addr(words.as_mut_ptr().expose_provenance() as u64), ..shape };
        cpu.machine.copy_cells(copy, view);
        cpu.machine.leave_block(view);
        Value::Made(Array(copy).into(), Box::new(words))
    }
}
