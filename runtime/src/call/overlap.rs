//! Whether two strided arrays have a byte in common. Two columns of one matrix have none, though their ranges meet.
//!
//! From the lowest cell of one and the highest of the other, the question is whether some multiples of their strides add up
//! to the distance. That is a knapsack problem, but slices of one array leave only a choice or two for each stride.

use bend_machine::geometry::View;

/// After so many choices, the arrays are taken to overlap.
const MOST_STEPS: u32 = 1 << 16;

/// A stride in bytes, and the most times that it may be taken.
type Step = (i128, i128);

fn steps(view: View) -> impl Iterator<Item = Step> {
    let step = move |axis| (i128::from(view.bytes_of(view.stride(axis)) as i64), i128::from(view.extent(axis)) - 1);
    (0..view.rank).map(step)
}

/// The addresses of its first byte and of its last.
fn bounds(view: View) -> (i128, i128) {
    let first = i128::from(view.first.0);
    let cell = (first, first + i128::from(view.bytes_of(1)) - 1);
    steps(view).fold(cell, |(low, high), (stride, most)| (low + stride.min(0) * most, high + stride.max(0) * most))
}

/// Of those that move at all, the shortest first.
fn sorted(steps: impl Iterator<Item = Step>) -> Vec<Step> {
    let mut steps: Vec<_> = steps.filter(|&(_, most)| most > 0).map(|(stride, most)| (stride.abs(), most)).collect();
    steps.sort_unstable();
    steps
}

pub fn overlap(a: View, b: View) -> bool {
    let ((a_low, a_high), (b_low, b_high)) = (bounds(a), bounds(b));
    if a.cells() == 0 || b.cells() == 0 || a_high < b_low || b_high < a_low {
        return false;
    }
    let all = sorted(steps(a).chain(steps(b)).filter(|&(stride, _)| stride != 0));
    let merged = all.chunk_by(|x, y| x.0 == y.0).map(|same| (same[0].0, same.iter().map(|step| step.1).sum()));
    let within_cells = i128::from(a.bytes_of(1) + b.bytes_of(1)) - 2;
    reaches(&merged.collect::<Vec<_>>(), b_high - a_low, within_cells, &mut { MOST_STEPS })
}

/// Whether the steps can cover a distance, or fall short of it by at most `slack`.
fn reaches(steps: &[Step], distance: i128, slack: i128, budget: &mut u32) -> bool {
    let Some((&(stride, most), shorter)) = steps.split_last() else { return distance <= slack };
    if distance % shorter.iter().fold(stride, |divisor, step| gcd(divisor, step.0)) > slack {
        return false;
    }
    let rest = slack + shorter.iter().map(|(stride, most)| stride * most).sum::<i128>();
    let fewest = ((distance - rest).max(0) + stride - 1) / stride;
    (fewest..=most.min(distance / stride)).any(|times| {
        *budget = budget.saturating_sub(1);
        *budget == 0 || reaches(shorter, distance - times * stride, slack, budget)
    })
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// It may say so wrongly, but not of a slice or a transpose of an ordinary array.
pub fn repeats_a_cell(view: View) -> bool {
    if view.cells() == 0 || view.is_contiguous() {
        return false;
    }
    let extend = |span, (stride, most): Step| (stride >= span).then(|| span + stride * most);
    sorted(steps(view)).into_iter().try_fold(i128::from(view.bytes_of(1)), extend).is_none()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use bend_machine::number::Scalar;
    use bend_machine::term::Addr;

    fn bytes(view: View) -> BTreeSet<u64> {
        (0..view.cells()).flat_map(|cell| view.nth(cell).0..view.nth(cell).0 + view.bytes_of(1)).collect()
    }

    #[test]
    fn the_answers_are_those_of_listing_every_byte() {
        let mut views = Vec::new();
        for (cell, first) in [(Scalar::U8, 1003), (Scalar::U32, 1000), (Scalar::U32, 1012)] {
            for (rows, row_stride) in [(0, 1), (1, 9), (3, 7), (4, -5), (2, 0), (5, 2i64)] {
                for (columns, stride) in [(1, 1), (3, 1), (3, -2), (2, 11i64)] {
                    let shape = View { first: Addr(first), rank: 2, ..View::line(0, cell as u32) };
                    views.push(shape.with_axis(0, rows, row_stride as u64).with_axis(1, columns, stride as u64));
                }
            }
        }
        for &a in &views {
            assert!(repeats_a_cell(a) || bytes(a).len() as u64 == a.bytes_of(a.cells()), "{a:?}");
            views.iter().for_each(|&b| assert_eq!(overlap(a, b), !bytes(a).is_disjoint(&bytes(b)), "{a:?} {b:?}"));
        }
    }
}
