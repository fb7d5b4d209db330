//! Copying the cells of one view to another of the same shape, a [run](View::run) at a time.

use super::geometry::{MOST_RANK, View};
use super::record::is_record;
use super::state::{Cause, Machine};
use super::term::Addr;

impl Machine {
    /// Copies their bits. The views have no cell in common.
    #[inline(never)]
    pub fn copy_cells(&mut self, to: View, from: View) {
        let run = to.run().min(from.run());
        let size = from.bytes_of(1);
        let to_step = to.bytes_of(to.step());
        let from_step = from.bytes_of(from.step());
        let cells = from.cells();
        let mut done = 0u64;
        while done < cells {
            let target = to.nth(done);
            let source = from.nth(done);
            if to_step == size && from_step == size {
                self.copy_bytes(target, source, run * size);
            } else {
                for index in 0..run {
                    let place = target.byte(index.wrapping_mul(to_step));
                    self.copy_cell(from.cell, place, source.byte(index.wrapping_mul(from_step)), size);
                }
            }
            done += run;
        }
    }

    #[inline]
    fn copy_cell(&mut self, cell: u32, to: Addr, from: Addr, size: u64) {
        if is_record(cell) {
            self.copy_bytes(to, from, size);
        } else {
            self.store_bits(to, size as u32, self.load_bits(from, size as u32));
        }
    }

    /// An independent copy of a view, which is only read.
    #[inline(never)]
    pub fn clone_view(&mut self, view: View) -> View {
        let copy = self.new_block(view, false);
        if self.delegates_copy(copy, view, false, true) {
            return copy;
        }
        self.copy_cells(copy, view);
        for index in 0..copy.terms() {
            self.retain(self.term_at(copy.first.byte(8 * index)), 1);
        }
        copy
    }

    /// Ends an exclusive view, whose cells go to one that holds nothing yet. `is_new` if none of its block does.
    pub fn move_cells(&mut self, to: View, from: View, is_new: bool) {
        self.counts.cells_copied += from.cells();
        if !self.delegates_copy(to, from, true, is_new) {
            self.copy_cells(to, from);
            self.leave_block(from);
        }
    }

    /// Overwrites an array with the cells of a frozen view, which is only read.
    #[inline(never)]
    pub fn assign(&mut self, to: View, from: View, site: u32) {
        self.expect_extents(to, from, u32::MAX, site);
        self.expect_rule(to.cell == from.cell || from.cells() == 0);
        for index in 0..from.terms() {
            self.retain(self.term_at(from.nth(index)), 1);
            self.release(self.term_at(to.nth(index)));
        }
        self.copy_cells(to, from);
    }

    /// Stops the run unless the two have the same extents, on every axis but this one.
    #[inline]
    pub fn expect_extents(&mut self, a: View, b: View, but: u32, site: u32) {
        for axis in 0..MOST_RANK as u32 {
            if axis != but && a.extent(axis) != b.extent(axis) {
                let extents = (u64::from(a.extent(axis)) << 32) | u64::from(b.extent(axis));
                self.fail_at(site, Cause::ShapesDiffer, u64::from(axis), extents);
            }
        }
    }
}
