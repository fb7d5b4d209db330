//! The sizes of a contraction's blocks, which follow from the target's registers and caches.

use super::shape::Contraction;
use crate::Target;
use crate::ir::Type;

const LINE_BYTES: i64 = 64;
/// Beside the sums: two vectors of the right operand, one of the left, and one for a step between.
const SPARE_REGISTERS: i64 = 4;
/// More rows than this waste too many at the edge.
const MOST_ROWS: i64 = 12;
/// What the sums of a block may take. They are touched only once for many terms, so they need no near cache.
const SUMS_BYTES: i64 = 1 << 20;
/// A larger second-level cache is used as if it had this size, so that all the buffers fit the run time's `STACK_RESERVE`.
const LARGEST_CACHE: i64 = 1 << 20;
/// How many terms of a tree are combined in registers.
pub const LEAF: i64 = 8;
/// The levels of a tree that are kept between batches of terms.
const LEVELS: i64 = 6;

/// In cells.
pub struct Layout {
    pub cell: Type,
    pub lanes: i64,
    /// The block of sums that stays in registers, as rows and vectors in each.
    pub rows: i64,
    pub vectors: i64,
    /// The terms that are laid out at a time. Those of one block of registers' columns fit half the first-level cache.
    pub batch: i64,
    /// A batch of left operands for these rows stays in the second-level cache.
    pub block_rows: i64,
    /// Beside it is a batch of right operands for this many columns.
    pub strip: i64,
    pub block_columns: i64,
    /// How many values of each sum are kept.
    pub levels: i64,
}

impl Layout {
    /// Nothing, if it has so many operands that no useful block fits.
    pub fn new(contraction: &Contraction, target: &Target) -> Option<Layout> {
        let cell = Type::Scalar(contraction.scalar);
        let [left, right, sums] =
            [contraction.update.left.len(), contraction.update.right.len(), contraction.sums.len()]
                .map(|count| count as i64);
        let (bytes, is_tree) = (i64::from(cell.bytes()), contraction.combine.is_some());
        let lanes = i64::from(target.widest_vector_bytes) / bytes;
        let (rows, vectors, levels) = match is_tree {
            true => (LEAF, 1, LEVELS),
            false => (((i64::from(target.vector_registers) - SPARE_REGISTERS) / (2 * sums)).min(MOST_ROWS), 2, 1),
        };
        let (near, far) =
            (i64::from(target.first_cache_bytes), i64::from(target.second_cache_bytes).min(LARGEST_CACHE));
        let columns = lanes * vectors;
        let batch = 1 << (near / 2 / (right * (columns * bytes).max(LINE_BYTES))).checked_ilog2()?.min(9);
        let multiple = |most: i64, unit: i64| Some(most / unit * unit).filter(|&count| count > 0);
        let block_rows = multiple((far * 3 / 8 / (left * batch * bytes)).min(256), rows)?;
        let strip = multiple((far / 4 / (right * batch * bytes)).min(256), columns)?;
        let block_columns = multiple((SUMS_BYTES / (sums * levels * block_rows * bytes)).min(1024), columns)?;
        (batch >= LEAF).then_some(Layout {
            cell,
            lanes,
            rows,
            vectors,
            batch,
            block_rows,
            strip,
            block_columns,
            levels,
        })
    }

    pub fn columns(&self) -> i64 {
        self.lanes * self.vectors
    }

    pub fn most_terms(&self) -> Option<i64> {
        (self.levels > 1).then_some(self.batch << self.levels)
    }

    /// The distance between rows of this length: an odd number of cache lines, so that they fall in different sets.
    pub fn pitch(&self, length: i64) -> i64 {
        let line = LINE_BYTES / i64::from(self.cell.bytes());
        (((length + line - 1) / line) | 1) * line
    }
}
