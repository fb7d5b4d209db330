//! Where the cells of a view lie: an extent and a stride for each axis, from a first cell. None of this touches memory.
//!
//! A view with no cells may have any strides and any first cell, and a caller's array may have negative strides. So
//! the arithmetic wraps.

use super::cell::cell_size;
use super::term::{Addr, Term};

/// Generated code has the greatest rank of its own program here, which keeps its views small.
pub const MOST_RANK: usize = 6;

/// The axis along which a view is cut, counted from its first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Axis(pub u32);

impl Axis {
    pub const FIRST: Axis = Axis(0);
    /// Along an array, into parts of one length.
    pub const HALVES: Axis = Axis(6);

    #[inline]
    pub fn number(self) -> u32 {
        if self == Axis::HALVES { 0 } else { self.0 }
    }
}

/// Some cells of one block. An array has one axis. Past its rank, a view has extents of one and strides of zero.
///
/// A view with no cells keeps no block alive, so nothing may follow its owner.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct View {
    /// The block, if this view has its cells to itself; otherwise the box that it holds a reference to.
    pub owner: Term,
    pub first: Addr,
    /// In cells.
    pub strides: [u64; MOST_RANK],
    pub extents: [u32; MOST_RANK],
    /// How a cell is stored: see [`TERM_CELL`](super::cell::TERM_CELL).
    pub cell: u32,
    pub rank: u32,
}

/// Of [`View::layout`].
#[inline]
pub fn cell_in_layout(layout: u64) -> u32 {
    (layout >> 32) as u32 & 0x0FFF_FFFF
}

#[inline]
pub fn rank_in_layout(layout: u64) -> u32 {
    (layout >> 60) as u32
}

impl View {
    /// The view with these first fields of a box. Its later axes are left to [`View::with_axis`].
    #[inline]
    pub fn from_fields(owner: u64, first: u64, layout: u64, stride: u64) -> View {
        let view = View {
            owner: Term(owner),
            first: Addr(first),
            strides: [0; MOST_RANK],
            extents: [1; MOST_RANK],
            cell: cell_in_layout(layout),
            rank: rank_in_layout(layout),
        };
        view.with_axis(0, layout as u32, stride)
    }

    /// From the top: the rank, the way that cells are stored, and the first extent.
    #[inline]
    pub fn layout(self) -> u64 {
        (u64::from(self.rank) << 60) | (u64::from(self.cell) << 32) | u64::from(self.extents[0])
    }

    /// A shape of one axis, which has no cells yet.
    #[inline]
    pub fn line(length: u32, cell: u32) -> View {
        View { cell, rank: 1, ..View::from_fields(0, 0, u64::from(length), 1) }
    }

    #[inline]
    pub fn extent(self, axis: u32) -> u32 {
        if (axis as usize) < MOST_RANK { self.extents[axis as usize] } else { 1 }
    }

    #[inline]
    pub fn stride(self, axis: u32) -> u64 {
        if (axis as usize) < MOST_RANK { self.strides[axis as usize] } else { 0 }
    }

    #[inline]
    pub fn with_axis(self, axis: u32, extent: u32, stride: u64) -> View {
        let mut view = self;
        if (axis as usize) < MOST_RANK {
            view.extents[axis as usize] = extent;
            view.strides[axis as usize] = stride;
        }
        view
    }

    /// It stops at the greatest number, which no block has room for.
    #[inline]
    pub fn cells(self) -> u64 {
        let mut cells = u64::from(self.extents[0]);
        for axis in 1..MOST_RANK {
            cells = cells.saturating_mul(u64::from(self.extents[axis]));
        }
        cells
    }

    /// The size of so many cells.
    #[inline]
    pub fn bytes_of(self, cells: u64) -> u64 {
        cells.wrapping_mul(u64::from(cell_size(self.cell)))
    }

    /// `offset` is the sum of each index times its stride.
    #[inline]
    pub fn cell_at(self, offset: u64) -> Addr {
        Addr(self.first.0.wrapping_add(self.bytes_of(offset)))
    }

    /// The same shape, in C order with no gaps.
    #[inline]
    pub fn dense(self) -> View {
        let mut view = self;
        let mut stride = 1u64;
        for axis in (0..MOST_RANK).rev() {
            if axis == 0 || (axis as u32) < self.rank {
                view.strides[axis] = stride;
                stride = stride.wrapping_mul(u64::from(self.extents[axis]));
            }
        }
        view
    }

    /// Whether the two have the same extents and strides, on every axis but this one.
    #[inline]
    pub fn is_like(self, other: View, but: u32) -> bool {
        let mut is_like = true;
        for axis in 0..MOST_RANK {
            is_like = is_like
                && self.strides[axis] == other.strides[axis]
                && (axis as u32 == but || self.extents[axis] == other.extents[axis]);
        }
        is_like
    }

    /// The `count` indices of an axis from `from` on.
    #[inline]
    pub fn part(self, axis: u32, from: u32, count: u32) -> View {
        self.far_part(axis, u64::from(from), count)
    }

    /// The same, from a place that may lie in a later row.
    #[inline]
    pub fn far_part(self, axis: u32, from: u64, count: u32) -> View {
        let first = self.cell_at(self.stride(axis).wrapping_mul(from));
        View { first, ..self.with_axis(axis, count, self.stride(axis)) }
    }

    /// With a stride `step` times as long.
    #[inline]
    pub fn stepped(self, axis: u32, step: u32) -> View {
        self.with_axis(axis, self.extent(axis), self.stride(axis).wrapping_mul(u64::from(step)))
    }

    /// The cells at the first index of an axis, which the result lacks.
    #[inline]
    pub fn without(self, axis: u32) -> View {
        let mut view = View { rank: self.rank - 1, ..self };
        for later in 0..MOST_RANK as u32 {
            if later >= axis {
                view = view.with_axis(later, self.extent(later + 1), self.stride(later + 1));
            }
        }
        view
    }

    #[inline]
    pub fn transposed(self) -> View {
        self.with_axis(0, self.extent(1), self.stride(1)).with_axis(1, self.extent(0), self.stride(0))
    }

    /// The stride from each cell to the next in C order, within a [run](View::run).
    pub fn step(self) -> u64 {
        for axis in (0..self.rank).rev() {
            if self.extent(axis) != 1 {
                return self.stride(axis);
            }
        }
        1
    }

    /// The most cells that lie evenly spaced, from each multiple of that number in C order.
    pub fn run(self) -> u64 {
        let step = self.step();
        let mut run = 1u64;
        for axis in (0..self.rank).rev() {
            if self.extent(axis) != 1 && self.stride(axis) != run.wrapping_mul(step) {
                return run;
            }
            run = run.wrapping_mul(u64::from(self.extent(axis)));
        }
        run
    }

    /// Whether its cells lie side by side, in C order.
    pub fn is_contiguous(self) -> bool {
        self.step() == 1 && self.run() == self.cells()
    }

    /// The cell with this number in C order.
    pub fn nth(self, number: u64) -> Addr {
        let mut outer = number;
        let mut offset = 0u64;
        for axis in (1..self.rank).rev() {
            offset = offset.wrapping_add((outer % u64::from(self.extent(axis))).wrapping_mul(self.stride(axis)));
            outer /= u64::from(self.extent(axis));
        }
        self.cell_at(offset.wrapping_add(outer.wrapping_mul(self.stride(0))))
    }

    /// The same cells in C order, with the extents of a shape that has as many. The rank is zero if no strides give that.
    ///
    /// A last stride of one stays so, since compiled code counts on it.
    pub fn regrouped(self, shape: View) -> View {
        let last = self.stride(self.rank - 1);
        let mut view = View { owner: self.owner, first: self.first, cell: self.cell, ..shape };
        let mut stride = last;
        // The evenly spaced cells that the old axes from `old` on have, and that no new axis has taken.
        let mut left = 1u64;
        let mut old = if self.cells() == 0 { 0 } else { self.rank };
        for axis in (0..shape.rank).rev() {
            let extent = u64::from(shape.extent(axis));
            while old > 0 && !left.is_multiple_of(extent) {
                old -= 1;
                if self.extent(old) != 1 && left == 1 {
                    stride = self.stride(old);
                } else if self.extent(old) != 1 && self.stride(old) != stride.wrapping_mul(left) {
                    view.rank = 0;
                }
                left *= u64::from(self.extent(old));
            }
            view = view.with_axis(axis, shape.extent(axis), stride);
            stride = stride.wrapping_mul(extent);
            left /= extent.max(1);
        }
        if last == 1 && view.stride(shape.rank - 1) != 1 {
            view.rank = 0;
        }
        view
    }
}
