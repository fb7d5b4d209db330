//! What one pass over a context saw. The facts and the report are read from the last pass over each.

use rustc_hash::FxHashMap;

use super::region::{Misfit, Region, Way};
use super::solve::ContextId;
use crate::typed::{DefId, Site, Var};

#[derive(Default)]
pub(super) struct Trace {
    pub events: Vec<(Site, Event)>,
    /// The contexts that it enters, with the place of the call if it names a def.
    pub calls: Vec<(ContextId, Option<Site>)>,
    pub origins: FxHashMap<Region, Origin>,
    /// The first variable that was bound to each region.
    pub names: FxHashMap<Region, Var>,
    /// Every variable that is bound to a view.
    pub views: Vec<Operand>,
    /// The variables that hold a view and are used more than once.
    pub aliased: Vec<Var>,
    pub gives_back: Vec<Region>,
    /// Those of them that no result lacks.
    pub always_gives_back: Vec<Region>,
    /// The views in each parameter.
    pub given: Vec<Vec<Region>>,
    /// The fields of a def's [`Tag::Answer`](super::value::Tag::Answer) that it may be called without, by their positions.
    pub withheld: Vec<(DefId, usize)>,
}

pub(super) enum Event {
    Fork(Vec<Branch>),
    Join([Operand; 2], Result<Region, Doubt>),
    /// The end of `with_index` or `with_range`, which joins a part to the rest of this view.
    PutBack(Operand, Option<Doubt>),
    Loan(Operand, Option<Doubt>),
    /// A thaw, or a match on a frozen array, that may find another reader. Only `@in_place` heeds it.
    SharedThaw,
    /// `Array.fork`, and the two handles that it gives.
    Alias(Operand, [Region; 2]),
}

pub(super) struct Branch {
    pub result: Var,
    pub owns: Vec<Operand>,
    pub reads: Vec<Var>,
}

/// A view, and the variable through which the code reached it.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub variable: Option<Var>,
    pub region: Region,
}

/// Why a join, a loan or a thaw may copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Doubt {
    Unsafe,
    Misfit(Misfit),
    ComputedAxis,
    OtherPart,
    FrozenSides,
    OtherReader,
    ReaderInResult,
    ReaderInSharedCell,
}

/// How a region first came into a context.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// In a parameter, or in a variable that a lambda has captured.
    Given(Var),
    /// The first or the second part of a split.
    Part(Region, Way, usize),
    /// Some part, of which nothing more is known.
    Within(Region),
    Joined(Region, Region),
    Either(Region, Region),
    Result(DefId),
    New,
    Cloned,
    Thawed,
    Reshaped,
    /// From a join or a loan that is not proved.
    Unproved(Site),
    Unsafe,
    Unknown,
}

impl Event {
    pub fn doubt(&self) -> Option<Doubt> {
        match *self {
            Event::Join(_, outcome) => outcome.err(),
            Event::PutBack(_, doubt) | Event::Loan(_, doubt) => doubt,
            Event::SharedThaw => Some(Doubt::OtherReader),
            Event::Fork(_) | Event::Alias(..) => None,
        }
    }
}
