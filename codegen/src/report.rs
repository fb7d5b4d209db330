//! What became of each loop, for the person who wrote it.

use std::fmt;

use bend_net::{Book, Origin, Prim};
use itertools::Itertools;
use rustc_hash::FxHashSet;

/// A line for each thing that the passes found, in the order of the source.
#[derive(Debug)]
pub struct Report(Vec<(String, String, String)>);

impl Report {
    pub(crate) fn new(book: &Book, remarks: &Remarks) -> Report {
        let of_nets = book.remarks.iter().map(|remark| (remark.origin, book.explain(remark.finding).to_string()));
        // A contraction's other loops lay its operands out, or run when it is small.
        let is_summary = |finding: &Finding| matches!(finding, Finding::Blocked { .. });
        let blocked: FxHashSet<_> =
            remarks.0.iter().filter(|(_, it)| is_summary(it)).map(|(origin, _)| origin).collect();
        let shown = remarks
            .0
            .iter()
            .filter(|(origin, it)| !blocked.contains(origin) || is_summary(it) || *it == Finding::Parallel);
        let of_loops = shown.map(|(origin, finding)| (*origin, finding.to_string()));
        let line = |(origin, text)| {
            let source = book.source(origin)?;
            let def = source.def.split(['$', '~']).next().unwrap_or_default();
            Some((source.place.clone()?, def.to_owned(), text))
        };
        let position = |(place, ..): &(String, String, String)| {
            let mut parts = place.rsplitn(3, ':');
            let [column, line] = [(); 2].map(|()| parts.next().and_then(|number| number.parse::<u32>().ok()));
            (parts.next().map(str::to_owned), line, column)
        };
        Report(of_nets.chain(of_loops).filter_map(line).unique().sorted_by_cached_key(position).collect())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|(place, def, text)| writeln!(f, "{place}: {def}: {text}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    Parallel,
    TooShortToShare,
    Vectorised,
    /// How many sums.
    SumsInLanes(usize),
    /// The sums that a contraction keeps in registers.
    Blocked {
        rows: i64,
        columns: i64,
    },
    Skewed,
    NotVectorised(Obstacle),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    UnknownCount,
    Call,
    Heap,
    IndexTest,
    Assertion,
    NatTest,
    /// A primitive that has no vector instruction.
    Scalar(Prim),
    FloatOrder,
    Recurrence,
    SharedCells,
    Gather,
}

#[derive(Default)]
pub struct Remarks(pub Vec<(Origin, Finding)>);

impl Remarks {
    pub fn add(&mut self, origin: Origin, finding: Finding) {
        self.0.push((origin, finding));
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Finding::Parallel => f.write_str("runs in parallel"),
            Finding::TooShortToShare => f.write_str("runs on one thread: it has too little work to share"),
            Finding::Vectorised => f.write_str("vectorised"),
            Finding::SumsInLanes(sums) => write!(f, "vectorised: {sums} sums are carried in vectors"),
            Finding::Blocked { rows, columns } => {
                write!(f, "vectorised: it is blocked as a matrix product, with {rows} x {columns} sums in registers")
            }
            Finding::Skewed => {
                f.write_str("tiled in time: successive sweeps run together, if its tensors outgrow the cache")
            }
            Finding::NotVectorised(obstacle) => write!(f, "not vectorised: {obstacle}"),
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Obstacle::UnknownCount => "when it ends depends on what it computes",
            Obstacle::Call => "it calls a recursion, a closure or a large def, or makes an array",
            Obstacle::Heap => "it makes, reads or frees data on the heap",
            Obstacle::IndexTest => "it tests an index that it computes",
            Obstacle::Assertion => "it asserts something of what it computes, or divides by that",
            Obstacle::NatTest => "it tests a `Nat` for overflow, which a `U32` or a `U64` would not need",
            Obstacle::Scalar(prim) => return write!(f, "`{}` has no vector instruction here", prim.name()),
            Obstacle::FloatOrder => {
                "it carries a float, whose operations keep their order; `reduce` has a tree that vectorises"
            }
            Obstacle::Recurrence => "each iteration needs a value from the one before",
            Obstacle::SharedCells => "an iteration may touch a cell that another writes",
            Obstacle::Gather => "it reads or writes at computed indices, which only some processors do in vectors",
        })
    }
}
