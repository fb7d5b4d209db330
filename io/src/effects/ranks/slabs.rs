//! Which rank has which rows of a spread tensor, and which rows of others each needs for a step.

use std::ops::Range;

/// Rows that may lie past either end of a periodic tensor.
pub type Rows = Range<i64>;

#[derive(Clone, Copy)]
pub struct Slabs {
    pub rows: u32,
    pub ranks: u32,
}

#[derive(Clone, Copy)]
pub struct Stencil {
    pub halo: u32,
    pub is_periodic: bool,
}

/// Consecutive rows of one rank, counted from the first of its slab.
#[derive(Debug, PartialEq)]
pub struct Piece {
    pub owner: u32,
    pub rows: Range<u32>,
}

impl Slabs {
    /// It agrees with `$Spread.first` in Base.
    pub fn of(self, rank: u32) -> Range<u32> {
        let first = |rank| (u64::from(self.rows) * u64::from(rank) / u64::from(self.ranks)) as u32;
        first(rank)..first(rank + 1)
    }

    fn owner(self, row: u32) -> u32 {
        (((u64::from(row) + 1) * u64::from(self.ranks) - 1) / u64::from(self.rows)) as u32
    }

    /// The rows at the start and at the end of a slab that a step writes, and whose windows reach outside it.
    pub fn edges(self, rank: u32, Stencil { halo, is_periodic }: Stencil) -> [Rows; 2] {
        let (own, halo) = (self.of(rank), i64::from(halo));
        let (first, end, fixed) = (i64::from(own.start), i64::from(own.end), if is_periodic { 0 } else { halo });
        let inner = end.min(first + halo);
        [first..inner, inner.max(end - halo)..end]
            .map(|edge| edge.start.max(fixed)..edge.end.min(i64::from(self.rows) - fixed))
    }

    /// The windows of some rows, together.
    pub fn around(self, rows: &Rows, halo: u32) -> impl Iterator<Item = Piece> + use<> {
        let mut left = if rows.is_empty() { 0..0 } else { rows.start - i64::from(halo)..rows.end + i64::from(halo) };
        std::iter::from_fn(move || {
            let row = left.clone().next()?.rem_euclid(self.rows.into()) as u32;
            let (owner, slab) = (self.owner(row), self.of(self.owner(row)));
            let count = i64::from(slab.end - row).min(left.end - left.start);
            left.start += count;
            Some(Piece { owner, rows: row - slab.start..row - slab.start + count as u32 })
        })
    }

    /// Each piece of this rank's that another needs, with that rank. Those for one come in the order of its own needs.
    pub fn wanted_from(self, rank: u32, stencil: Stencil) -> impl Iterator<Item = (u32, Range<u32>)> {
        let own = self.of(rank);
        let near = self.around(&(own.start.into()..own.end.into()), stencil.halo.min(self.rows));
        let mut others: Vec<_> = near.map(|piece| piece.owner).filter(|&other| other != rank).collect();
        others.sort_unstable();
        others.dedup();
        others.into_iter().flat_map(move |other| {
            let needs = self.edges(other, stencil).into_iter().flat_map(move |edge| self.around(&edge, stencil.halo));
            needs.filter(move |piece| piece.owner == rank).map(move |piece| (other, piece.rows))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(slabs: Slabs, stencil: Stencil) {
        let (halo, rows, mut written) = (i64::from(stencil.halo), i64::from(slabs.rows), Vec::new());
        for rank in 0..slabs.ranks {
            let ([top, bottom], own) = (slabs.edges(rank, stencil), slabs.of(rank));
            written.extend(
                top.clone().chain(i64::from(own.start) + halo..i64::from(own.end) - halo).chain(bottom.clone()),
            );
            let mut pieces = Vec::new();
            for edge in [top, bottom].into_iter().filter(|edge| !edge.is_empty()) {
                let whole = |Piece { owner, rows }| rows.map(move |row| i64::from(slabs.of(owner).start + row));
                let window = (edge.start - halo..edge.end + halo).map(|row| row.rem_euclid(rows));
                assert!(slabs.around(&edge, stencil.halo).flat_map(whole).eq(window));
                pieces.extend(slabs.around(&edge, stencil.halo));
            }
            for other in (0..slabs.ranks).filter(|&other| other != rank) {
                let sent = slabs.wanted_from(other, stencil).filter(|&(to, _)| to == rank).map(|(_, rows)| rows);
                assert!(sent.eq(pieces.iter().filter(|piece| piece.owner == other).map(|piece| piece.rows.clone())));
            }
        }
        assert!(written.into_iter().eq(if stencil.is_periodic { 0..rows } else { halo..rows - halo }));
    }

    #[test]
    fn each_row_is_written_once_and_what_is_sent_is_what_is_needed() {
        for (rows, ranks) in (0..14).flat_map(|rows| (1..9).map(move |ranks| (rows, ranks))) {
            for (halo, is_periodic) in (0..6).flat_map(|halo| [(halo, false), (halo, true)]) {
                check(Slabs { rows, ranks }, Stencil { halo, is_periodic });
            }
        }
    }
}
