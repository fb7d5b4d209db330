//! What the passes tell a user about the loops of a program.

use std::fmt;

use super::{Book, Origin};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Remark {
    pub origin: Origin,
    pub finding: Finding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Finding {
    /// A recursion that forks became a `par`.
    Parallel,
    /// The same, but a test at run time chooses between the two.
    ParallelIfRegular,
    /// The same, with leaves that differ.
    ParallelByTables,
    StaysForks(Irregularity),
    /// A `par` became a part of the later one at that origin.
    Fused(Origin),
    /// A `par` makes an array for the one at that origin.
    NotFused(Origin, Hindrance),
}

/// Why a recursion that forks is no parallel loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Irregularity {
    #[error("it does not call itself two or more times on exactly one path")]
    Calls,
    #[error("it does work between its levels, and not only at its leaves")]
    InnerWork,
    #[error("its branches get different data, other than numbers and the parts of arrays")]
    Data,
    #[error("a join is not proved to be of the parts of one split")]
    Join,
    #[error("its arrays are not each cut along one axis into one part for each branch, in the same order")]
    Parts,
    #[error("its state is not just tensors that are each cut along one axis, and joined along it")]
    Shares,
    #[error("its shape depends on values that do not follow from a leaf's number")]
    Tests,
    #[error("its leaves differ in depth or in size, and are cheap or are combined in an order that matters")]
    Uneven,
    #[error("its leaves are too cheap to work out their own arguments, which are not linear in their numbers")]
    Arguments,
    #[error("the way that it combines results depends on the level")]
    Combine,
    #[error("it brackets an operator that is not associative otherwise than a reduction would")]
    Bracketing,
    #[error("it builds data and splits no array")]
    Builds,
}

/// Why two `par` agents were not fused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Hindrance {
    #[error("their lengths are not known to be equal")]
    Lengths,
    #[error("that one reads cells other than at its own index")]
    Gather,
    #[error("that one needs something that waits for all of this one")]
    Dependence,
    #[error("the array is needed elsewhere too")]
    Kept,
    #[error("that one would repeat this one's work, or do it in order")]
    Costly,
    #[error("this one does not make each cell from one index")]
    NotAMap,
    #[error("that one is in a branch of its own")]
    Branch,
    #[error("together they would be too large")]
    Size,
}

impl Book {
    /// A sentence about the code at the remark's origin.
    pub fn explain(&self, finding: Finding) -> impl fmt::Display {
        let other = |origin| match self.source(origin).and_then(|source| source.place.as_ref()) {
            Some(place) => format!("the loop at {place}"),
            None => "a later loop".to_owned(),
        };
        match finding {
            Finding::Parallel => "the recursion became a parallel loop".to_owned(),
            Finding::ParallelIfRegular => {
                "the recursion became a parallel loop, for the calls whose leaves are all alike".to_owned()
            }
            Finding::ParallelByTables => {
                "the recursion became a parallel loop over leaves that differ, which a serial pass lists first"
                    .to_owned()
            }
            Finding::StaysForks(why) => format!("the recursion stays a tree of forks: {why}"),
            Finding::Fused(origin) => format!("fused into {}", other(origin)),
            Finding::NotFused(origin, why) => format!("not fused into {}: {why}", other(origin)),
        }
    }

    pub(crate) fn remark(&mut self, origin: Origin, finding: Finding) {
        self.remarks.push(Remark { origin, finding });
    }
}
