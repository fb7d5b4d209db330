//! The ways in which a GPU's threads share a loop. Each is a function of the same name in `cuda/grid/`.

use strum::{Display, EnumString};

/// Those of a grid are whole kernels. Until one is launched, its first arguments are its blocks and their bytes of
/// shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Schedule {
    GridMap,
    GridReduce,
    /// A reduction whose operator allows any order.
    GridSum,
    GridScan,
    GridSegments,
    GridShortSegments,
    GridProduct,
    GridTreeProduct,
    /// Within a kernel, by the threads that run one of its iterations.
    TeamReduce,
    TeamScan,
}

/// What a region of a schedule takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    Index,
    /// Values like those that the region with this number yields.
    Like(usize),
}

impl Schedule {
    /// For each region. A reduction has its last, which takes the result, only once it is launched.
    pub fn parameters(self) -> &'static [&'static [Parameter]] {
        use Parameter::{Index, Like};
        const ONE: &[Parameter] = &[Index];
        const TWO: &[Parameter] = &[Index, Index];
        const COMBINE: &[Parameter] = &[Like(0), Like(0)];
        match self {
            Schedule::GridMap => &[ONE],
            Schedule::GridReduce => &[ONE, COMBINE, &[Like(0)]],
            Schedule::GridSum => &[ONE, COMBINE, &[], &[Like(0)]],
            Schedule::GridScan => &[ONE, COMBINE, &[Index, Like(0)]],
            Schedule::GridSegments | Schedule::GridShortSegments => &[TWO, COMBINE, ONE, &[Index, Like(0)]],
            Schedule::GridProduct => &[TWO, TWO, TWO, &[Index, Index, Like(0)], &[Like(0), Like(1), Like(2)]],
            Schedule::GridTreeProduct => &[TWO, TWO, TWO, &[Index, Index, Like(0)], &[Like(1), Like(2)], COMBINE],
            Schedule::TeamReduce => &[ONE, COMBINE],
            Schedule::TeamScan => &[ONE, COMBINE, &[Index, Like(0)], ONE],
        }
    }
}
