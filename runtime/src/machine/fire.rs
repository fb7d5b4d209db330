//! The rules of the agents that never wait. Each answers the number of words that it takes up in the code.

use super::code::{Cursor, Opcode};
use super::known::Known;
use super::number::{Scalar, evaluate};
use super::object::enum_term;
use super::state::Machine;
use super::term::{Tag, Term};

impl Machine {
    #[inline]
    pub fn fire(&mut self, opcode: Opcode, at: Cursor) -> u32 {
        // Wiring is not an interaction.
        match opcode {
            Opcode::MOVE => {
                let value = self.input(at, 1);
                self.output(at, 2, value);
                3
            }
            Opcode::CHECK => {
                let value = self.input(at, 2);
                self.expect_rule((value.0 >> 48) as u32 == self.argument(at, 1));
                self.output(at, 3, value);
                4
            }
            Opcode::WIRE => {
                let wire = self.wire();
                self.output(at, 1, wire);
                2
            }
            Opcode::NODE => {
                let kind = self.input(at, 1);
                let left = self.input(at, 2);
                let right = self.input(at, 3);
                let node = self.node(kind, left, right);
                self.output(at, 4, node);
                5
            }
            Opcode::LINK => {
                let a = self.input(at, 1);
                let b = self.input(at, 2);
                self.link(a, b);
                3
            }
            _ => {
                self.counts.interactions += 1;
                self.fire_on_data(opcode, at)
            }
        }
    }

    #[inline]
    fn fire_on_data(&mut self, opcode: Opcode, at: Cursor) -> u32 {
        match opcode {
            Opcode::DUP => {
                let value = self.input(at, 1);
                self.retain(value, 1);
                self.output(at, 2, value);
                3
            }
            Opcode::ERA => {
                let value = self.input(at, 1);
                self.release(value);
                2
            }
            Opcode::OPERATE => {
                let a = self.number_input(at, 3);
                let b = self.number_input(at, 4);
                let bits = evaluate(self.argument(at, 1), a, b);
                let scalar = self.argument(at, 2);
                if scalar == Scalar::Nat as u32 {
                    self.checked_nat(bits);
                }
                self.number_output(at, 5, scalar, bits);
                6
            }
            Opcode::MAKE => {
                let fields = self.argument(at, 3);
                let object = self.object(Tag(self.argument(at, 1)), self.argument(at, 2), fields);
                for index in 0..fields {
                    let value = self.input(at, 4 + index);
                    self.set_field(object, index, value);
                }
                self.output(at, 4 + fields, object);
                5 + fields
            }
            Opcode::TEXT => {
                let length = self.argument(at, 1);
                let mut text = enum_term(Known::SNil as u32);
                for index in (0..length).rev() {
                    text = self.prepend_char(self.argument(at, 2 + index), text);
                }
                self.output(at, 2 + length, text);
                3 + length
            }
            Opcode::WHICH => {
                let value = self.input(at, 1);
                self.expect_rule(value.tag() == Tag::CTOR || value.tag() == Tag::SCALAR);
                self.output(at, 2, enum_term(self.id_of(value)));
                3
            }
            Opcode::OPEN => {
                let object = self.input(at, 2);
                self.expect_rule(object.tag() == Tag::CTOR && self.id_of(object) == self.argument(at, 1));
                let fields = self.argument(at, 3);
                for index in 0..fields {
                    self.output(at, 4 + index, self.field(object, index));
                }
                self.dissolve(object, fields);
                4 + fields
            }
            Opcode::WATCH => {
                let count = self.argument(at, 1);
                let site = self.u32_input(at, 2);
                let mut seen = Term::era();
                for index in 1..count {
                    let value = self.input(at, 2 + index);
                    seen = self.watch(seen, value, site);
                }
                self.end_watch(seen);
                2 + count
            }
            _ => self.fire_on_view(opcode, at),
        }
    }

    #[inline]
    pub fn number_input(&mut self, at: Cursor, offset: u32) -> u64 {
        let number: Term = self.input(at, offset);
        if number.tag() == Tag::WIDE { self.unbox_number(number.label(), number) } else { number.payload() }
    }

    #[inline]
    pub fn number_output(&mut self, at: Cursor, offset: u32, scalar: u32, bits: u64) {
        let number = self.box_number(scalar, bits);
        self.output(at, offset, number);
    }

    #[inline]
    pub fn u32_input(&mut self, at: Cursor, offset: u32) -> u32 {
        self.number_input(at, offset) as u32
    }
}
