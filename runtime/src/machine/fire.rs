//! The rules of the agents that never wait. Each answers the number of words that it takes up in the code.

use super::code::{Cursor, Opcode};
use super::known::Known;
use super::number::{Scalar, evaluate};
use super::object::enum_term;
use super::state::Machine;
use super::term::{Tag, Term};
use super::view::View;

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
            Opcode::NEW => {
                let depth = self.number_input(at, 1);
                let value = self.input(at, 2);
                let array = self.new_array(depth, value);
                self.view_output(at, 3, array);
                4
            }
            _ => self.fire_on_view(opcode, at),
        }
    }

    fn fire_on_view(&mut self, opcode: Opcode, at: Cursor) -> u32 {
        let boxed = self.input(at, 1);
        let view = self.unbox_view(boxed);
        match opcode {
            Opcode::SIZE => {
                self.number_output(at, 2, Scalar::U32 as u32, u64::from(view.length));
                3
            }
            Opcode::GET => {
                let index = self.number_input(at, 2) as u32;
                let value = self.get_cell(view, index);
                self.output(at, 3, value);
                4
            }
            Opcode::SET | Opcode::SWAP => {
                let index = self.number_input(at, 2) as u32;
                let value = self.input(at, 3);
                let old = self.swap_cell(view, index, value);
                self.output(at, 4, boxed);
                if opcode == Opcode::SET {
                    self.release(old);
                    return 5;
                }
                self.output(at, 5, old);
                6
            }
            Opcode::CLONE => {
                let copy = self.clone_view(view);
                self.view_output(at, 2, copy);
                3
            }
            Opcode::HALVES => {
                let whole = self.ready_to_halve(view);
                self.view_output(at, 2, whole.lower());
                self.view_output(at, 3, whole.upper());
                4
            }
            Opcode::JOIN => {
                let upper = self.input(at, 2);
                let whole = self.join(view, self.unbox_view(upper));
                self.view_output(at, 3, whole);
                4
            }
            Opcode::LEAF => {
                let value = self.only_cell(view);
                self.output(at, 2, value);
                3
            }
            Opcode::FREEZE | Opcode::THAW => {
                let alone = if opcode == Opcode::FREEZE { self.freeze(view) } else { self.exclusive(view) };
                self.view_output(at, 2, alone);
                3
            }
            Opcode::COMPARE_SWAP => {
                let index = self.number_input(at, 2) as u32;
                let expected = self.number_input(at, 3) as u32;
                let value = self.number_input(at, 4) as u32;
                let old = self.compare_swap_cell(view, index, expected, value);
                self.output(at, 5, boxed);
                self.number_output(at, 6, view.cell, u64::from(old));
                7
            }
            _ => {
                let index = self.number_input(at, 2) as u32;
                let value = self.number_input(at, 3) as u32;
                let old = self.update_cell(view, index, self.argument(at, 6), value);
                self.output(at, 4, boxed);
                self.number_output(at, 5, view.cell, u64::from(old));
                7
            }
        }
    }

    #[inline]
    fn number_input(&mut self, at: Cursor, offset: u32) -> u64 {
        let number: Term = self.input(at, offset);
        if number.tag() == Tag::WIDE { self.unbox_number(number.label(), number) } else { number.payload() }
    }

    #[inline]
    fn number_output(&mut self, at: Cursor, offset: u32, scalar: u32, bits: u64) {
        let number = self.box_number(scalar, bits);
        self.output(at, offset, number);
    }

    #[inline]
    fn view_output(&mut self, at: Cursor, offset: u32, view: View) {
        let boxed = self.box_view(view);
        self.output(at, offset, boxed);
    }
}
