//! Regions: which cells a view has, said without numbers.
//!
//! A split makes a new *cut*, and its parts are the parent's range up to that cut and from it. So two views touch if
//! one ends at the cut where the other starts, in whatever order their ancestors were split and rejoined.

use bend_net::MOST_RANK;

/// A place between cells. It has a meaning only beside the [`Cuts`] that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cut(pub u32);

/// From one cut to another.
pub(super) type Range = [Cut; 2];

/// The whole of an axis. These two cuts mean the same everywhere.
const ALL: Range = [Cut(0), Cut(1)];

/// First the cells of the slice from which it was shaped, and then how much of each axis of that shape it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Region([Range; 1 + MOST_RANK]);

/// How a view is split or joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Way {
    Halves,
    /// A slice, whose parts may be reshaped and still be joined.
    Along,
    /// These two are the axes of a tile, and differ from those of any tensor only in how they are told.
    Rows,
    Columns,
    Axis(usize),
}

impl Way {
    pub fn of(rank: Option<u32>, axis: u64) -> Option<Way> {
        match (rank, axis) {
            (Some(1), 0) => Some(Way::Along),
            (Some(2), 0) => Some(Way::Rows),
            (Some(2), 1) => Some(Way::Columns),
            _ => (axis < MOST_RANK as u64).then_some(Way::Axis(axis as usize)),
        }
    }

    /// One for each range of a region.
    pub fn all() -> impl Iterator<Item = Way> {
        std::iter::once(Way::Along).chain((0..MOST_RANK).map(Way::Axis))
    }

    fn place(self) -> usize {
        match self {
            Way::Halves | Way::Along => 0,
            Way::Rows => 1,
            Way::Columns => 2,
            Way::Axis(axis) => 1 + axis,
        }
    }
}

/// Why two regions are not known to make one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Misfit {
    Swapped,
    Apart,
    Unequal,
}

impl Region {
    pub fn cells(self) -> Range {
        self.0[0]
    }

    pub fn map(self, mut change: impl FnMut(Cut) -> Cut) -> Region {
        Region(self.0.map(|range| range.map(&mut change)))
    }

    /// Also tells `change` whether the cut is an end of an axis of which the region has only a part.
    pub fn map_with_edges(self, mut change: impl FnMut(Cut, bool) -> Cut) -> Region {
        Region(self.0.map(|range| range.map(|cut| change(cut, range != ALL && ALL.contains(&cut)))))
    }

    pub fn zip_with(self, other: Region, mut combine: impl FnMut(Cut, Cut) -> Cut) -> Region {
        Region(std::array::from_fn(|place| [0, 1].map(|side| combine(self.0[place][side], other.0[place][side]))))
    }

    /// Whether it has all the cells of its slice.
    pub fn is_whole(self) -> bool {
        self.0[1..] == [ALL; MOST_RANK]
    }

    fn range(self, way: Way) -> Range {
        self.0[way.place()]
    }

    fn with(mut self, way: Way, range: Range) -> Region {
        self.0[way.place()] = range;
        self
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
        Region([ALL; 1 + MOST_RANK]).with(Way::Along, [self.fresh(), self.fresh()])
    }

    /// One that may have gaps, so that its cells may move if it is reshaped.
    pub fn root_with_gaps(&mut self) -> Region {
        self.root().with(Way::Rows, [self.fresh(), self.fresh()])
    }

    pub fn split(&mut self, way: Way, whole: Region) -> [Region; 2] {
        let ([start, end], cut) = (whole.range(way), self.fresh());
        self.set_halved_by(cut, (way == Way::Halves).then_some([start, end]));
        [whole.with(way, [start, cut]), whole.with(way, [cut, end])]
    }

    pub fn join(&self, way: Way, first: Region, second: Region) -> Result<Region, Misfit> {
        match first.followed_by(way, second) {
            Some(whole) if way == Way::Halves && self.halved_by(first.cells()[1]) != Some(whole.cells()) => {
                Err(Misfit::Unequal)
            }
            Some(whole) => Ok(whole),
            None if second.followed_by(way, first).is_some() => Err(Misfit::Swapped),
            None => Err(Misfit::Apart),
        }
    }
}
