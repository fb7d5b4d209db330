//! Splitting, joining and reshaping views. None of it moves a cell, unless two views that are joined lie apart.

use super::state::{Cause, Machine};
use super::term::{Addr, Tag};
use super::view::{MOST_CELLS, View};

/// The direction in which a view is cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Axis {
    /// Along an array, into parts of one length.
    Halves,
    /// Along a slice, or between the columns of a tile.
    Columns,
    Rows,
}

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
    #[inline]
    pub fn extent(self, axis: Axis) -> u32 {
        if axis == Axis::Rows { self.rows } else { self.length }
    }

    /// The view from the same first cell, with another extent.
    #[inline]
    pub fn before(self, axis: Axis, at: u32) -> View {
        if axis == Axis::Rows { View { rows: at, ..self } } else { View { length: at, ..self } }
    }

    #[inline]
    pub fn after(self, axis: Axis, at: u32) -> View {
        let mut rest = self.before(axis, self.extent(axis) - at);
        rest.first =
            if axis == Axis::Rows { self.row_start(at) } else { self.first.byte(self.bytes_of(u64::from(at))) };
        rest
    }

    /// Whether the views have shapes that a split along the axis can give.
    #[inline]
    fn fits(self, axis: Axis, next: View) -> bool {
        match axis {
            Axis::Halves => self.shape() == next.shape(),
            Axis::Columns => self.rows == next.rows,
            Axis::Rows => self.length == next.length && self.stride != 0,
        }
    }

    /// Whether `next`, which fits, goes on where this exclusive view ends.
    #[inline]
    pub fn touches(self, axis: Axis, next: View) -> bool {
        self.owner == next.owner
            && self.stride == next.stride
            && self.after(axis, self.extent(axis)).first == next.first
    }
}

impl Machine {
    /// A view whose parts `before` and `after` this place may go their own ways.
    #[inline]
    pub fn ready_to_split(&mut self, axis: Axis, view: View, at: u32, site: u32) -> View {
        let may_be_empty = axis == Axis::Columns && view.stride == 0;
        if at > view.extent(axis) || (!may_be_empty && (at == 0 || at == view.extent(axis))) {
            let cause = match axis {
                Axis::Halves => Cause::HalvesOfOneCell,
                Axis::Columns => Cause::SplitOutsideColumns,
                Axis::Rows => Cause::SplitOutsideRows,
            };
            self.fail_at(site, cause, view.described(), u64::from(at));
        }
        self.exclusive(view)
    }

    #[inline]
    pub fn join(&mut self, axis: Axis, left: View, right: View, fact: Fact, site: u32) -> View {
        if fact != Fact::Trusted && !left.fits(axis, right) {
            let cause = match axis {
                Axis::Halves => Cause::UnequalHalves,
                Axis::Columns => Cause::UnequalRows,
                Axis::Rows => Cause::UnequalColumns,
            };
            self.fail_at(site, cause, left.described(), right.described());
        }
        let lower = self.exclusive(left);
        let upper = self.exclusive(right);
        if fact != Fact::Trusted && !lower.touches(axis, upper) {
            return self.join_by_copy(axis, lower, upper, fact, site);
        }
        lower.before(axis, lower.extent(axis) + upper.extent(axis))
    }

    #[inline(never)]
    fn join_by_copy(&mut self, axis: Axis, lower: View, upper: View, fact: Fact, site: u32) -> View {
        if fact == Fact::Checked {
            self.fail_at(site, Cause::PartsLieApart, lower.described(), upper.described());
        }
        if lower.length == 0 || upper.length == 0 {
            return if lower.length == 0 { upper } else { lower };
        }
        let cells = lower.cells() + upper.cells();
        if cells > MOST_CELLS {
            self.fail_at(site, Cause::BadLength, cells, 0);
        }
        self.expect_rule(lower.cell == upper.cell);
        let at = lower.extent(axis);
        let joined = lower.before(axis, at + upper.extent(axis));
        if self.grows_at_end(axis, lower, upper.cells()) {
            self.move_cells(joined.after(axis, at), upper);
            return joined;
        }
        if self.grows_at_start(axis, upper, lower.cells()) {
            let first = Addr(upper.first.0 - upper.bytes_of(lower.cells()));
            let longer = View { first, ..upper.before(axis, joined.extent(axis)) };
            self.move_cells(longer, lower);
            return longer;
        }
        let room = lower.room_for_join(axis, upper);
        let whole = if room == 0 { self.new_block(joined, false) } else { self.new_block_with_room(joined, room) };
        self.move_cells(whole, lower);
        self.move_cells(whole.after(axis, at), upper);
        whole
    }

    /// Ends an exclusive view, whose cells go to the top left corner of a new one.
    fn move_cells(&mut self, to: View, from: View) {
        debug_assert!(from.owner.tag() == Tag::BLOCK);
        self.counts.cells_copied += from.cells();
        if !self.delegates_copy(to, from, true) {
            self.copy_cells(to, from);
            self.leave_block(from);
        }
    }

    /// A slice's cells, row by row.
    pub fn as_tile(&mut self, slice: View, rows: u32, columns: u32, site: u32) -> View {
        let shape = View { rows, length: columns, stride: columns, ..slice };
        if slice.rows != 1 || slice.length == 0 || shape.cells() != slice.cells() {
            self.fail_at(site, Cause::WrongTileShape, slice.described(), shape.shape());
        }
        let view = self.exclusive(slice);
        View { owner: view.owner, first: view.first, ..shape }
    }

    /// A tile's rows, end to end: a copy if there are gaps between them.
    pub fn as_slice(&mut self, tile: View) -> View {
        let mut view = self.exclusive(tile);
        if view.rows > 1 && view.stride != view.length {
            let scattered = view;
            view = self.new_block(scattered, false);
            self.move_cells(view, scattered);
        }
        View { length: view.rows * view.length, rows: 1, stride: 0, ..view }
    }

    pub fn as_array(&mut self, slice: View, site: u32) -> View {
        if !slice.length.is_power_of_two() {
            self.fail_at(site, Cause::NotAPowerOfTwo, slice.described(), 0);
        }
        slice
    }
}

impl View {
    /// The shape as a message gives it: with no rows unless the view is a tile.
    #[inline]
    pub fn described(self) -> u64 {
        if self.stride == 0 { u64::from(self.length) } else { self.shape() }
    }
}
