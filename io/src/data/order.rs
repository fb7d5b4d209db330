//! The order of the bytes in a cell, and of the cells in an array. A cell has 1, 2, 4 or 8 bytes.

use super::Result;

/// The side of a square of cells that is transposed at once, so that both sides of the copy stay in the cache.
const SQUARE: usize = 32;

pub fn swap_bytes(cells: &mut [u8], size: usize) {
    match size {
        2 => cells.as_chunks_mut().0.iter_mut().for_each(|cell| *cell = u16::from_be_bytes(*cell).to_le_bytes()),
        4 => cells.as_chunks_mut().0.iter_mut().for_each(|cell| *cell = u32::from_be_bytes(*cell).to_le_bytes()),
        8 => cells.as_chunks_mut().0.iter_mut().for_each(|cell| *cell = u64::from_be_bytes(*cell).to_le_bytes()),
        _ => {}
    }
}

/// Rearranges an array whose first index varies fastest, so that its last does. It has at least two dimensions.
pub fn from_fortran(to: &mut [u8], shape: &[u32], size: u64) -> Result<()> {
    let (shape, mut from): (Vec<_>, _) = (shape.iter().map(|&extent| extent as usize).collect(), Vec::new());
    from.try_reserve_exact(to.len()).map_err(std::io::Error::from)?;
    from.extend_from_slice(to);
    match size {
        2 => reverse_axes::<[u8; 2]>(to.as_chunks_mut().0, from.as_chunks().0, &shape),
        4 => reverse_axes::<[u8; 4]>(to.as_chunks_mut().0, from.as_chunks().0, &shape),
        8 => reverse_axes::<[u8; 8]>(to.as_chunks_mut().0, from.as_chunks().0, &shape),
        _ => reverse_axes(to, &from, &shape),
    }
    Ok(())
}

/// Each choice of the middle indices is a plane, across the first axis and the last, which is transposed.
fn reverse_axes<T: Copy>(to: &mut [T], from: &[T], shape: &[usize]) {
    let &[rows, ref middle @ .., columns] = shape else { unreachable!("one dimension has only one order") };
    let planes: usize = middle.iter().product();
    for plane in 0..planes {
        let peel = |(rest, reversed), &extent| (rest / extent, reversed * extent + rest % extent);
        let (_, from_plane) = middle.iter().rev().fold((plane, 0), peel);
        for top in (0..rows).step_by(SQUARE) {
            for left in (0..columns).step_by(SQUARE) {
                for row in top..rows.min(top + SQUARE) {
                    let line = &mut to[(row * planes + plane) * columns..][left..columns.min(left + SQUARE)];
                    for (column, cell) in (left..).zip(line) {
                        *cell = from[(column * planes + from_plane) * rows + row];
                    }
                }
            }
        }
    }
}
