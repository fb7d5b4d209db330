//! The rules of the agents on views. In the reducer every view is boxed.

use super::cell::TERM_CELL;
use super::code::{Cursor, Opcode};
use super::number::Scalar;
use super::record::leaf_size;
use super::shape::{Axis, Fact};
use super::state::Machine;
use super::term::{Tag, Term, is_wide};
use super::view::View;

impl Machine {
    /// Answers the number of words that the agent takes up in the code.
    pub fn fire_on_view(&mut self, opcode: Opcode, at: Cursor) -> u32 {
        if opcode == Opcode::NEW {
            let depth = self.number_input(at, 1);
            let value = self.input(at, 2);
            let site = self.u32_input(at, 3);
            let array = self.new_array(depth, value, site);
            return self.view_output(at, 4, array);
        }
        if opcode == Opcode::NEW_SLICE {
            let length = self.u32_input(at, 1);
            let value = self.input(at, 2);
            let site = self.u32_input(at, 3);
            let slice = self.new_slice(length, value, site);
            return self.view_output(at, 4, slice);
        }
        let boxed = self.input(at, 1);
        let view = self.unbox_view(boxed);
        // Only a net written by hand can name a cell of an empty view.
        let names_cell = matches!(opcode, Opcode::GET | Opcode::SET | Opcode::SWAP | Opcode::PEEK_CELL)
            || opcode.0 >= Opcode::COMPARE_SWAP.0;
        self.expect_rule(view.length != 0 || !names_cell);
        match opcode {
            Opcode::SIZE => self.measure_output(at, view.length),
            Opcode::ROWS => self.measure_output(at, view.rows),
            Opcode::STRIDE => self.measure_output(at, view.stride),
            Opcode::LEAF => {
                let leaf = self.exclusive(view);
                let value = self.empty_leaf(leaf);
                self.output(at, 3, value);
                self.view_output(at, 2, leaf) + 1
            }
            Opcode::REFILL => {
                let value = self.input(at, 2);
                let leaf = self.refill_leaf(view, value);
                self.view_output(at, 3, leaf)
            }
            Opcode::GET => {
                let index = self.u32_input(at, 2);
                let value = self.get_cell(view, index);
                self.output(at, 3, value);
                4
            }
            Opcode::PEEK_CELL => {
                self.expect_rule(view.cell == TERM_CELL);
                self.output(at, 3, Term(self.load_cell(view, self.u32_input(at, 2))));
                4
            }
            Opcode::SET | Opcode::SWAP => {
                let index = self.u32_input(at, 2);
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
            Opcode::GET_FIELDS | Opcode::SET_FIELDS => self.fire_on_fields(opcode, at, view),
            Opcode::COMPARE_SWAP => {
                let index = self.u32_input(at, 2);
                let expected = self.u32_input(at, 3);
                let value = self.u32_input(at, 4);
                let old = self.compare_swap_cell(view, index, expected, value);
                self.output(at, 5, boxed);
                self.number_output(at, 6, view.cell, u64::from(old));
                7
            }
            Opcode::UPDATE => {
                let index = self.u32_input(at, 2);
                let value = self.u32_input(at, 3);
                let old = self.update_cell(view, index, self.argument(at, 6), value);
                self.output(at, 4, boxed);
                self.number_output(at, 5, view.cell, u64::from(old));
                7
            }
            _ => self.fire_on_shape(opcode, at, view),
        }
    }

    fn fire_on_fields(&mut self, opcode: Opcode, at: Cursor, view: View) -> u32 {
        self.expect_rule(view.cell == self.argument(at, 3));
        let cell = view.cell_at(self.u32_input(at, 2));
        let leaves = self.argument(at, 4);
        for index in 0..leaves {
            let leaf = at.advanced(5 + 3 * index);
            let scalar = self.argument(leaf, 0);
            let addr = cell.byte(u64::from(self.argument(leaf, 1)));
            if opcode == Opcode::GET_FIELDS {
                let bits = self.load_bits(addr, leaf_size(scalar));
                self.output(leaf, 2, if is_wide(scalar) { Term(bits) } else { Term::pack(Tag::SCALAR, scalar, bits) });
            } else {
                let value = self.input(leaf, 2);
                self.store_bits(addr, leaf_size(scalar), if is_wide(scalar) { value.0 } else { value.payload() });
            }
        }
        if opcode == Opcode::GET_FIELDS { 5 + 3 * leaves } else { self.view_output(at, 5 + 3 * leaves, view) }
    }

    fn fire_on_shape(&mut self, opcode: Opcode, at: Cursor, view: View) -> u32 {
        match opcode {
            Opcode::HALVES => self.split_output(at, 2, Axis::Halves, view, view.length / 2),
            Opcode::SPLIT => {
                let place = self.u32_input(at, 2);
                self.split_output(at, 3, self.axis_argument(at, 6), view, place) + 1
            }
            Opcode::JOIN => {
                let next = self.input(at, 2);
                let site = self.u32_input(at, 3);
                // The reducer runs nets written by hand too, so it takes no fact on trust.
                let fact = if self.argument(at, 6) == 0 { Fact::Unknown } else { Fact::Checked };
                let whole = self.join(self.axis_argument(at, 5), view, self.unbox_view(next), fact, site);
                self.view_output(at, 4, whole) + 2
            }
            Opcode::AS_TILE => {
                let rows = self.u32_input(at, 2);
                let columns = self.u32_input(at, 3);
                let site = self.u32_input(at, 4);
                let tile = self.as_tile(view, rows, columns, site);
                self.view_output(at, 5, tile)
            }
            Opcode::AS_ARRAY | Opcode::RECLAIM => {
                let site = self.u32_input(at, 2);
                let array =
                    if opcode == Opcode::RECLAIM { self.reclaim(view, false, site) } else { self.as_array(view, site) };
                self.view_output(at, 3, array)
            }
            _ => {
                let result = match opcode {
                    Opcode::CLONE => self.clone_view(view),
                    Opcode::AS_SLICE => self.as_slice(view),
                    Opcode::FREEZE => self.freeze(view),
                    _ => self.exclusive(view),
                };
                self.view_output(at, 2, result)
            }
        }
    }

    pub fn axis_argument(&self, at: Cursor, offset: u32) -> Axis {
        match self.argument(at, offset) {
            0 => Axis::Halves,
            1 => Axis::Columns,
            _ => Axis::Rows,
        }
    }

    // Each of these answers the offset after the outputs that it sets.

    fn view_output(&mut self, at: Cursor, offset: u32, view: View) -> u32 {
        let boxed = self.box_view(view);
        self.output(at, offset, boxed);
        offset + 1
    }

    fn measure_output(&mut self, at: Cursor, measure: u32) -> u32 {
        self.number_output(at, 2, Scalar::U32 as u32, u64::from(measure));
        3
    }

    /// The site is at `offset`, and the outputs follow it.
    fn split_output(&mut self, at: Cursor, offset: u32, axis: Axis, view: View, place: u32) -> u32 {
        let site = self.u32_input(at, offset);
        let whole = self.ready_to_split(axis, view, place, site);
        self.view_output(at, offset + 1, whole.before(axis, place));
        self.view_output(at, offset + 2, whole.after(axis, place))
    }
}
