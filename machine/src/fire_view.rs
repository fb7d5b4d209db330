//! The rules of the agents on views. In the reducer every view is boxed.
//!
//! It runs nets written by hand too, so it takes no fact on trust, and no axis or index either.

use super::cell::{TERM_CELL, cell_size};
use super::code::{Cursor, Opcode};
use super::geometry::{Axis, View, cell_in_layout, rank_in_layout};
use super::number::Scalar;
use super::record::leaf_size;
use super::shape::Fact;
use super::state::Machine;
use super::term::{Addr, Tag, Term, is_wide};

/// In the detail of an agent, above its axis: it is proved, or it takes an index in place of a range.
pub const PROVED: u32 = 0x100;
pub const BY_INDEX: u32 = 0x100;

#[inline]
pub fn axis_in_detail(detail: u32) -> Axis {
    Axis(detail & 0xFF)
}

impl Machine {
    /// Answers the number of words that the agent takes up in the code.
    pub fn fire_on_view(&mut self, opcode: Opcode, agent: Cursor) -> u32 {
        let detail = self.argument(agent, 1);
        let at = agent.advanced(1);
        if opcode.0 >= Opcode::GET.0 {
            // The offsets after the indices are the same for any number of them.
            let boxed = self.input(at, 1);
            let addr = self.locate(boxed, at, detail);
            return detail + self.fire_on_cell(opcode, at.advanced(detail - 1), boxed, addr);
        }
        if opcode == Opcode::EXTENT {
            let boxed = self.input(at, 1);
            let has_axis = detail < rank_in_layout(self.field(boxed, 2).0);
            let extent = if has_axis { self.field(boxed, 2 + 2 * detail).0 as u32 } else { 1 };
            return 1 + self.measure_output(at, extent);
        }
        1 + self.fire_on_shape(opcode, at, detail)
    }

    /// The cell at so many indices. Each wraps at its own extent, so none reaches a sibling.
    #[inline]
    fn locate(&mut self, boxed: Term, at: Cursor, indices: u32) -> Addr {
        let layout = self.field(boxed, 2).0;
        self.expect_rule(rank_in_layout(layout) == indices);
        let mut offset = 0u64;
        for axis in 0..indices {
            let extent = self.field(boxed, 2 + 2 * axis).0 as u32;
            let mut index = self.u32_input(at, 2 + axis);
            if index >= extent {
                self.expect_rule(extent != 0);
                index %= extent;
            }
            offset = offset.wrapping_add(u64::from(index).wrapping_mul(self.field(boxed, 3 + 2 * axis).0));
        }
        Addr(self.field(boxed, 1).0).byte(offset.wrapping_mul(u64::from(cell_size(cell_in_layout(layout)))))
    }

    #[inline]
    fn fire_on_cell(&mut self, opcode: Opcode, at: Cursor, boxed: Term, addr: Addr) -> u32 {
        let cell = cell_in_layout(self.field(boxed, 2).0);
        match opcode {
            Opcode::GET => {
                let value = self.get_cell(cell, addr);
                self.output(at, 3, value);
                4
            }
            Opcode::PEEK_CELL => {
                self.expect_rule(cell == TERM_CELL);
                self.output(at, 3, self.term_at(addr));
                4
            }
            Opcode::SET | Opcode::SWAP => {
                let value = self.input(at, 3);
                let old = self.swap_cell(cell, addr, value);
                self.output(at, 4, boxed);
                if opcode == Opcode::SET {
                    self.release(old);
                    return 5;
                }
                self.output(at, 5, old);
                6
            }
            Opcode::COMPARE_SWAP => {
                let expected = self.u32_input(at, 3);
                let value = self.u32_input(at, 4);
                let old = self.compare_swap_cell(cell, addr, expected, value);
                self.output(at, 5, boxed);
                self.number_output(at, 6, cell, u64::from(old));
                7
            }
            Opcode::UPDATE => {
                let value = self.u32_input(at, 3);
                let old = self.update_cell(cell, addr, self.argument(at, 6), value);
                self.output(at, 4, boxed);
                self.number_output(at, 5, cell, u64::from(old));
                7
            }
            _ => {
                self.expect_rule(cell == self.argument(at, 3));
                self.fire_on_fields(opcode, at, boxed, addr)
            }
        }
    }

    fn fire_on_fields(&mut self, opcode: Opcode, at: Cursor, boxed: Term, cell: Addr) -> u32 {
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
        if opcode == Opcode::GET_FIELDS {
            return 5 + 3 * leaves;
        }
        self.output(at, 5 + 3 * leaves, boxed);
        6 + 3 * leaves
    }

    /// The shape whose extents are so many inputs, from this offset on.
    pub fn shape_input(&self, at: Cursor, offset: u32, rank: u32) -> View {
        let mut shape = View { rank, ..View::line(0, 0) };
        for axis in 0..rank {
            shape = shape.with_axis(axis, self.u32_input(at, offset + axis), 0);
        }
        shape
    }

    #[inline(never)]
    fn fire_on_shape(&mut self, opcode: Opcode, at: Cursor, detail: u32) -> u32 {
        if opcode == Opcode::NEW {
            let depth = self.number_input(at, 1);
            let array = self.new_array(depth, self.input(at, 2), self.u32_input(at, 3));
            return self.view_output(at, 4, array);
        }
        if opcode == Opcode::NEW_TENSOR {
            let shape = self.shape_input(at, 1, detail);
            let tensor = self.new_tensor(shape, self.input(at, detail + 1), self.u32_input(at, detail + 2));
            return self.view_output(at, detail + 3, tensor);
        }
        let view = self.unbox_view(self.input(at, 1));
        let axis = axis_in_detail(detail);
        let fact = if detail & PROVED == 0 { Fact::Unknown } else { Fact::Checked };
        match opcode {
            Opcode::RANK => self.measure_output(at, view.rank),
            Opcode::LEAF => {
                let leaf = self.exclusive(view);
                let value = self.empty_leaf(leaf);
                self.output(at, 3, value);
                self.view_output(at, 2, leaf) + 1
            }
            Opcode::REFILL => {
                let leaf = self.refill_leaf(view, self.input(at, 2));
                self.view_output(at, 3, leaf)
            }
            Opcode::HALVES => self.split_output(at, 2, Axis::HALVES, view, view.extent(0) / 2),
            Opcode::SPLIT => self.split_output(at, 3, axis, view, self.u32_input(at, 2)),
            Opcode::JOIN => {
                self.expect_rule(axis.number() < view.rank);
                let whole = self.join(axis, view, self.unbox_view(self.input(at, 2)), fact, self.u32_input(at, 3));
                self.view_output(at, 4, whole)
            }
            Opcode::AS_ARRAY | Opcode::RECLAIM => {
                let site = self.u32_input(at, 2);
                let array =
                    if opcode == Opcode::RECLAIM { self.reclaim(view, false, site) } else { self.as_array(view, site) };
                self.view_output(at, 3, array)
            }
            Opcode::CLONE | Opcode::FREEZE | Opcode::THAW => {
                let result = match opcode {
                    Opcode::CLONE => self.clone_view(view),
                    Opcode::FREEZE => self.freeze(view),
                    _ => self.thaw(view),
                };
                self.view_output(at, 2, result)
            }
            Opcode::RESHAPE | Opcode::RESHAPE_FROZEN => self.reshape_output(opcode, at, view, detail),
            Opcode::PUT_BACK => {
                let whole = self.put_back(view, self.unbox_view(self.input(at, 2)), fact, self.u32_input(at, 3));
                self.view_output(at, 4, whole)
            }
            Opcode::ASSIGN => {
                self.assign(view, self.unbox_view(self.input(at, 2)), self.u32_input(at, 3));
                self.view_output(at, 4, view)
            }
            Opcode::TRANSPOSE => {
                self.expect_rule(view.rank == 2);
                self.view_output(at, 2, view.transposed().as_part())
            }
            _ => self.part_output(opcode, at, view, detail),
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
        let along = axis.number();
        self.expect_rule(along < view.rank);
        let whole = self.ready_to_split(axis, view, place, self.u32_input(at, offset));
        self.view_output(at, offset + 1, whole.part(along, 0, place));
        self.view_output(at, offset + 2, whole.part(along, place, whole.extent(along) - place))
    }

    fn reshape_output(&mut self, opcode: Opcode, at: Cursor, view: View, rank: u32) -> u32 {
        let shape = self.shape_input(at, 2, rank);
        let site = self.u32_input(at, rank + 2);
        let result = if opcode == Opcode::RESHAPE {
            self.reshape(view, shape, site)
        } else {
            self.reshape_frozen(view, shape, site)
        };
        self.view_output(at, rank + 3, result)
    }

    fn part_output(&mut self, opcode: Opcode, at: Cursor, view: View, detail: u32) -> u32 {
        let axis = axis_in_detail(detail).0;
        let by_index = detail & BY_INDEX != 0;
        let from = self.u32_input(at, 2);
        let count = if by_index { 1 } else { self.u32_input(at, 3) };
        let step = if by_index { 1 } else { self.u32_input(at, 4) };
        let fits =
            count == 0 || u64::from(from) + u64::from(count - 1) * u64::from(step) < u64::from(view.extent(axis));
        self.expect_rule(axis < view.rank && fits && step != 0 && (!by_index || view.rank > 1));

        let whole = if opcode == Opcode::TAKE { self.exclusive(view) } else { view };
        let range = whole.part(axis, from, count).stepped(axis, step);
        let part = if by_index { range.without(axis) } else { range };
        let offset = if by_index { 3 } else { 5 };
        if opcode == Opcode::SELECT {
            return self.view_output(at, offset, part.as_part());
        }
        let waiting = self.take_part(whole, part);
        self.view_output(at, offset + 1, self.taken_part(waiting));
        self.view_output(at, offset, waiting) + 1
    }
}
