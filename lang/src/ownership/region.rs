//! Regions: which cells a view has, said without numbers.
//!
//! A split makes a new *cut*, and its parts are the parent's range up to that cut and from it. So two views touch if
//! one ends at the cut where the other starts, in whatever order their ancestors were split and rejoined.

/// A place between cells. It has a meaning only beside the [`Cuts`] that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cut(pub u32);

/// From one cut to another.
pub(super) type Range = [Cut; 2];

/// All the rows, or all the columns, of a tile. These two cuts mean the same everywhere.
const ALL: Range = [Cut(0), Cut(1)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Region {
    /// Of a tile, the cells of the slice that it was made from.
    pub cells: Range,
    pub rows: Range,
    pub columns: Range,
}

/// How a view is split or joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Way {
    Halves,
    Along,
    Rows,
    Columns,
}

/// Why two regions are not known to make one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Misfit {
    Swapped,
    Apart,
    Unequal,
}

impl Region {
    pub fn cuts(self) -> [Cut; 6] {
        [self.cells[0], self.cells[1], self.rows[0], self.rows[1], self.columns[0], self.columns[1]]
    }

    pub fn from_cuts([start, end, top, bottom, left, right]: [Cut; 6]) -> Region {
        Region { cells: [start, end], rows: [top, bottom], columns: [left, right] }
    }

    /// Whether a tile has all the cells of its slice.
    pub fn is_whole(self) -> bool {
        self.rows == ALL && self.columns == ALL
    }

    fn range(self, way: Way) -> Range {
        match way {
            Way::Halves | Way::Along => self.cells,
            Way::Rows => self.rows,
            Way::Columns => self.columns,
        }
    }

    fn with(self, way: Way, range: Range) -> Region {
        match way {
            Way::Halves | Way::Along => Region { cells: range, ..self },
            Way::Rows => Region { rows: range, ..self },
            Way::Columns => Region { columns: range, ..self },
        }
    }

    /// The two as one, if `next` goes on where this ends.
    pub fn followed_by(self, way: Way, next: Region) -> Option<Region> {
        let ([start, cut], [_, end]) = (self.range(way), next.range(way));
        (next == self.with(way, [cut, end])).then(|| self.with(way, [start, end]))
    }
}

/// The cuts made so far, each with the range that it halves, if it is known to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cuts(Vec<Option<Range>>);

impl Cuts {
    pub fn new() -> Cuts {
        Cuts(vec![None; ALL.len()])
    }

    pub fn all(&self) -> impl Iterator<Item = Cut> + use<> {
        (0..self.0.len() as u32).map(Cut)
    }

    pub fn fresh(&mut self) -> Cut {
        self.0.push(None);
        Cut(self.0.len() as u32 - 1)
    }

    pub fn halved_by(&self, cut: Cut) -> Option<Range> {
        self.0[cut.0 as usize]
    }

    pub fn set_halved_by(&mut self, cut: Cut, range: Option<Range>) {
        self.0[cut.0 as usize] = range;
    }

    /// A region that touches no other. That claims nothing, so any view may be given one.
    pub fn root(&mut self) -> Region {
        Region { cells: [self.fresh(), self.fresh()], rows: ALL, columns: ALL }
    }

    pub fn split(&mut self, way: Way, whole: Region) -> [Region; 2] {
        let ([start, end], cut) = (whole.range(way), self.fresh());
        self.set_halved_by(cut, (way == Way::Halves).then_some([start, end]));
        [whole.with(way, [start, cut]), whole.with(way, [cut, end])]
    }

    pub fn join(&self, way: Way, first: Region, second: Region) -> Result<Region, Misfit> {
        match first.followed_by(way, second) {
            Some(whole) if way == Way::Halves && self.halved_by(first.cells[1]) != Some(whole.cells) => {
                Err(Misfit::Unequal)
            }
            Some(whole) => Ok(whole),
            None if second.followed_by(way, first).is_some() => Err(Misfit::Swapped),
            None => Err(Misfit::Apart),
        }
    }
}
