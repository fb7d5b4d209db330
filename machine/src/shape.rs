//! Splitting, joining and reshaping views. None of it moves a cell, unless no strides give the view that is asked for.

use super::geometry::{Axis, View};
use super::state::{Cause, Machine};
use super::term::Addr;
use super::view::LONGEST_ARRAY;

/// What is known of a join.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Fact {
    Unknown,
    /// Its sides are said to be the parts of one split, and it stops the run if they are not.
    Checked,
    /// They are said to be, and nothing looks.
    Trusted,
}

impl View {
    /// Whether `next` goes on where this exclusive view ends.
    #[inline]
    pub fn touches(self, axis: u32, next: View) -> bool {
        self.owner == next.owner
            && self.is_like(next, axis)
            && self.part(axis, self.extent(axis), 0).first == next.first
    }

    /// With the extent of the next view added.
    #[inline]
    pub fn followed_by(self, axis: u32, next: View) -> View {
        self.with_axis(axis, self.extent(axis).wrapping_add(next.extent(axis)), self.stride(axis))
    }
}

impl Machine {
    /// A view whose parts before and after this place may go their own ways.
    #[inline]
    pub fn ready_to_split(&mut self, axis: Axis, view: View, at: u32, site: u32) -> View {
        if axis == Axis::HALVES && at == 0 {
            self.fail_at(site, Cause::HalvesOfOneCell, 0, 0);
        }
        if axis != Axis::HALVES && at > view.extent(axis.0) {
            self.fail_at(site, Cause::SplitOutside, u64::from(view.extent(axis.0)), u64::from(at));
        }
        self.exclusive(view)
    }

    #[inline]
    pub fn join(&mut self, axis: Axis, left: View, right: View, fact: Fact, site: u32) -> View {
        if fact != Fact::Trusted {
            self.expect_to_fit(axis, left, right, site);
        }
        let lower = self.exclusive(left);
        let upper = self.exclusive(right);
        if fact != Fact::Trusted && !lower.touches(axis.number(), upper) {
            return self.join_by_copy(axis.number(), lower, upper, fact, site);
        }
        lower.followed_by(axis.number(), upper)
    }

    #[inline]
    fn expect_to_fit(&mut self, axis: Axis, left: View, right: View, site: u32) {
        let first = u64::from(left.extent(axis.number()));
        let second = u64::from(right.extent(axis.number()));
        if axis == Axis::HALVES && first != second {
            self.fail_at(site, Cause::UnequalHalves, first, second);
        }
        self.expect_extents(left, right, axis.number(), site);
        let most = if axis == Axis::HALVES { LONGEST_ARRAY } else { u64::from(u32::MAX) };
        if first + second > most {
            self.fail_at(site, Cause::JoinTooLong, first + second, most);
        }
    }

    #[inline(never)]
    fn join_by_copy(&mut self, axis: u32, lower: View, upper: View, fact: Fact, site: u32) -> View {
        if fact == Fact::Checked {
            self.fail_at(site, Cause::PartsLieApart, 0, 0);
        }
        if lower.extent(axis) == 0 {
            return upper;
        }
        let joined = lower.followed_by(axis, upper);
        if upper.cells() == 0 {
            return joined;
        }
        self.expect_rule(lower.cell == upper.cell && lower.rank == upper.rank);
        let at = lower.extent(axis);
        if axis == 0 && self.grows_at_end(lower, upper.cells()) {
            self.move_cells(joined.part(0, at, upper.extent(0)), upper, false);
            return joined;
        }
        if axis == 0 && self.grows_at_start(upper, lower.cells()) {
            let first = Addr(upper.first.0 - upper.bytes_of(lower.cells()));
            let longer = View { first, ..upper.followed_by(0, lower) };
            self.move_cells(longer.part(0, 0, at), lower, false);
            return longer;
        }
        let room = lower.room_for_join(axis, upper);
        let whole = if room == 0 { self.new_block(joined, false) } else { self.new_block_with_room(joined, room) };
        self.move_cells(whole.part(axis, 0, at), lower, true);
        self.move_cells(whole.part(axis, at, upper.extent(axis)), upper, false);
        whole
    }

    fn expect_cells(&mut self, view: View, shape: View, site: u32) {
        if view.cells() != shape.cells() {
            self.fail_at(site, Cause::CountsDiffer, view.cells(), shape.cells());
        }
    }

    /// An array's cells in C order, with the extents of a shape.
    #[inline(never)]
    pub fn reshape(&mut self, array: View, shape: View, site: u32) -> View {
        self.expect_cells(array, shape, site);
        let view = self.exclusive(array);
        let regrouped = view.regrouped(shape);
        if regrouped.rank != 0 {
            return regrouped;
        }
        let dense = self.new_block(view, false);
        self.move_cells(dense, view, true);
        dense.regrouped(shape)
    }

    #[inline(never)]
    pub fn reshape_frozen(&mut self, frozen: View, shape: View, site: u32) -> View {
        self.expect_cells(frozen, shape, site);
        let regrouped = frozen.regrouped(shape);
        if regrouped.rank != 0 {
            return regrouped.as_part();
        }
        self.counts.cells_copied += frozen.cells();
        let dense = self.clone_view(frozen);
        self.release(frozen.owner);
        self.freeze(dense.regrouped(shape))
    }

    pub fn as_array(&mut self, slice: View, site: u32) -> View {
        if !slice.extent(0).is_power_of_two() {
            self.fail_at(site, Cause::NotAPowerOfTwo, u64::from(slice.extent(0)), 0);
        }
        slice
    }
}
