//! The rules of the agents that never wait. Each answers the number of words that it takes up in the code.
//!
//! Wiring, checking and boxing are not interactions.

use super::code::{Cursor, Opcode};
use super::known::Known;
use super::number::{Scalar, evaluate, evaluate_three};
use super::object::{bare_header, enum_term};
use super::state::Machine;
use super::string::char_term;
use super::term::{Tag, Term};

impl Machine {
    #[inline(always)]
    pub fn operate(&mut self, opcode: Opcode, at: Cursor) -> u32 {
        self.counts.interactions += 1;
        let bits = evaluate(opcode.0 - Opcode::OPERATE.0, self.input(at, 2).0, self.input(at, 3).0);
        self.output(at, 4, Term((u64::from(self.argument(at, 1)) << 48) | bits));
        5
    }

    /// The common agents, whose rules are short enough to be part of the walk's own loop.
    #[inline(always)]
    pub fn fire(&mut self, opcode: Opcode, at: Cursor) -> u32 {
        match opcode {
            Opcode::MOVE => {
                self.output(at, 2, self.input(at, 1));
                3
            }
            Opcode::ORIGIN => {
                self.store32(self.origin, self.argument(at, 1));
                2
            }
            Opcode::LIMIT => {
                let nat = self.checked_nat(self.input(at, 1).0);
                self.number_output(at, 2, Scalar::Nat as u32, nat);
                3
            }
            Opcode::OPERATE_ON_THREE => {
                self.counts.interactions += 1;
                let primitive = self.argument(at, 2);
                let bits = evaluate_three(primitive, self.input(at, 3).0, self.input(at, 4).0, self.input(at, 5).0);
                self.output(at, 6, Term((u64::from(self.argument(at, 1)) << 48) | bits));
                7
            }
            Opcode::CHECK_INDEX => {
                self.counts.interactions += 1;
                self.checked_index(self.u32_input(at, 1), self.u32_input(at, 2), self.u32_input(at, 3));
                self.output(at, 4, self.input(at, 1));
                5
            }
            Opcode::DUP => {
                self.counts.interactions += 1;
                self.retain(self.input(at, 1), 1);
                2
            }
            Opcode::ERA => {
                self.counts.interactions += 1;
                self.release(self.input(at, 1));
                2
            }
            Opcode::MAKE => {
                self.counts.interactions += 1;
                let fields = self.argument(at, 3);
                let object = self.object(Tag(self.argument(at, 1)), self.argument(at, 2), fields);
                for index in 0..fields {
                    self.set_field(object, index, self.input(at.advanced(4), index));
                }
                self.output(at, 4 + fields, object);
                5 + fields
            }
            Opcode::WHICH => {
                self.counts.interactions += 1;
                let value = self.input(at, 1);
                self.expect_rule(value.tag() >= Tag::SCALAR);
                self.output(at, 2, enum_term(self.id_of(value)));
                3
            }
            Opcode::OPEN | Opcode::PEEK => {
                self.counts.interactions += 1;
                let object = self.input(at, 2);
                self.expect_rule(object.tag() == Tag::CTOR && self.id_of(object) == self.argument(at, 1));
                let fields = self.argument(at, 3);
                for index in 0..fields {
                    self.output(at.advanced(4), index, self.field(object, index));
                }
                if opcode == Opcode::OPEN {
                    self.dissolve(object, fields);
                }
                4 + fields
            }
            Opcode::PREPEND => {
                self.counts.interactions += 1;
                let string = self.prepend(self.input(at, 1), self.input(at, 2));
                self.output(at, 3, string);
                4
            }
            Opcode::BEHEAD => {
                self.counts.interactions += 1;
                let string = self.input(at, 2);
                let is_node = string.tag() == Tag::CTOR && string.label() == Known::SCon as u32;
                self.expect_rule(is_node || string.is_short_string());
                self.output(at, 3, self.string_head(string));
                self.output(at, 4, self.string_tail(string));
                if self.argument(at, 1) == 0 {
                    self.dissolve_string(string);
                }
                5
            }
            Opcode::RETAG => {
                self.counts.interactions += 1;
                let value = self.input(at, 3);
                self.expect_rule((value.0 >> 48) as u32 == self.argument(at, 1));
                self.output(at, 4, Term((u64::from(self.argument(at, 2)) << 48) | value.payload()));
                5
            }
            _ => self.fire_on_wires(opcode, at),
        }
    }

    #[inline(never)]
    fn fire_on_wires(&mut self, opcode: Opcode, at: Cursor) -> u32 {
        match opcode {
            Opcode::CHECK => {
                let value: Term = self.input(at, 2);
                let kind = if value.is_number() { Term::pack(Tag::SCALAR, value.scalar(), 0) } else { value };
                self.expect_rule((kind.0 >> 48) as u32 == self.argument(at, 1));
                3
            }
            Opcode::CHECK_UNIQUE => {
                self.expect_rule(self.input(at, 1).is_counted());
                self.expect_unique(self.input(at, 1));
                2
            }
            Opcode::MARK_BARE => {
                self.store(self.input(at, 3).addr(), bare_header(self.argument(at, 1), self.argument(at, 2)));
                4
            }
            Opcode::BOX => {
                self.number_output(at, 3, self.argument(at, 1), self.input(at, 2).0);
                4
            }
            Opcode::UNBOX => {
                let bits = self.number_input(at, 1);
                self.output(at, 2, Term(bits));
                3
            }
            Opcode::WIRE => {
                let wire = self.wire();
                self.output(at, 1, wire);
                2
            }
            Opcode::NODE => {
                let node = self.node(self.input(at, 1), self.input(at, 2), self.input(at, 3));
                self.output(at, 4, node);
                5
            }
            Opcode::LINK => {
                self.link(self.input(at, 1), self.input(at, 2));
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
            Opcode::TEXT => {
                let length = self.argument(at, 1);
                let mut text = enum_term(Known::SNil as u32);
                for index in (0..length).rev() {
                    text = self.prepend(char_term(self.argument(at, 2 + index)), text);
                }
                self.output(at, 2 + length, text);
                3 + length
            }
            Opcode::OFFLOAD => {
                let result = self.offload(self.input(at, 1));
                self.output(at, 2, result);
                3
            }
            Opcode::STOP => {
                let message = self.u32_input(at, 1);
                let site = self.u32_input(at, 5);
                self.stop(message, self.u32_input(at, 2), self.u32_input(at, 3), self.u32_input(at, 4), site)
            }
            Opcode::TRACE => {
                self.trace(self.input(at, 1), self.u32_input(at, 2), self.u32_input(at, 3));
                4
            }
            Opcode::WATCH => {
                let count = self.argument(at, 1);
                let site = self.u32_input(at, 2);
                let mut seen = Term::era();
                for index in 1..count {
                    seen = self.watch(seen, self.input(at, 2 + index), site);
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
        self.unbox_number(number.scalar(), number)
    }

    #[inline]
    pub fn number_output(&mut self, at: Cursor, offset: u32, scalar: u32, bits: u64) {
        let number = self.box_number(scalar, bits);
        self.output(at, offset, number);
    }

    #[inline]
    pub fn u32_input(&self, at: Cursor, offset: u32) -> u32 {
        self.input(at, offset).0 as u32
    }
}
