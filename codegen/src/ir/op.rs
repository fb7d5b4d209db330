//! The operations. Each comment gives the arguments and then the results.

use std::sync::Arc;

use bend_net::{Axis, Prim};
use strum::{Display, EnumString};

use super::{Exit, FunctionId, Inst, Ownership, Region, Routine, Schedule, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A primitive of the machine, or the same in each lane of vectors. One that makes a `Nat` does not test its size.
    Prim(Prim),
    /// integer -> another type of integer: the low bits, or the same number if there are more
    Cast,
    /// bool, a, b -> a if it is true, else b
    Select,
    Convert(Conversion),
    /// -> any value: it stands for one that is never used
    Undefined,
    /// u32 -> the entry there
    Table(Arc<[u32]>),
    /// whether the C compiler is to work it out -> a string of these code points
    Text(Arc<[u32]>),

    /// a scalar for each lane -> vector
    Pack,
    /// vector -> scalar
    Lane(u8),

    /// view -> a number of the measure's type
    Measure(Measure),
    /// view, start: u32 or i64, extent: u32 -> the view of that range along the axis, which lies within the first
    Subview(Axis),
    /// view -> one with the same first cell
    Reindex(Reindex),
    /// view, index -> value. The index counts cells of the block from the view's first, and needs no test. A vector takes its lanes
    /// from that cell on.
    Load(Field),
    /// view, index, value ->
    Store(Field),
    /// view, index, value -> . It combines the value into that field in one step, which no other thread can come between.
    Atomic(Prim, Field),
    /// index: u32, extent: u32, site: u32 -> the index. It stops the run unless that is below the extent.
    Check,
    /// -> a view of this many bytes in the frame, until the region ends. It has no owner and no length.
    Buffer(u32),
    /// -> the address of a word in the frame, until the region ends
    Slot,

    Routine(Routine),
    Call(FunctionId),
    /// The arguments of each -> the results of each. It offers all calls but the first to other workers, under the
    /// number of a site.
    Fork(Vec<FunctionId>, u32),

    /// integer -> what its region yields: the one for the key with its bits, or else the last
    Switch(Vec<u64>),
    /// The first values of its region's parameters -> what it breaks with
    Loop,
    /// count, first values -> last values. Its region takes the counter and the values, and yields the next ones. A
    /// count of zero or less runs nothing.
    For(For),
    Par(Par),
    /// A template of `cuda/grid/`, with these numbers as its parameters. It calls its regions.
    Schedule(Schedule, Vec<u32>),
}

impl Op {
    pub const MAP: Op = Op::Par(Par { kind: ParKind::Map, cell: Vec::new() });
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Conversion {
    /// number or view -> term
    Box,
    /// term -> number or view; it consumes the term
    Unbox,
    /// term -> number; it leaves the term
    Peek,
    /// number -> the word that a field of its type holds
    ToField,
    FromField,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    Extent(Axis),
    /// The cells from one index of the axis to the next.
    Stride(Axis),
    Rank,
}

impl Measure {
    pub const LENGTH: Measure = Measure::Extent(Axis::FIRST);

    pub fn ty(self) -> Type {
        if let Measure::Stride(_) = self { Type::INDEX } else { Type::U32 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reindex {
    /// It also takes a `u32`, by which the stride is multiplied.
    Step(Axis),
    Without(Axis),
    Transpose,
    /// The stride is one, as it is known to be.
    Unit(Axis),
}

/// Where in a cell a value lies, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub cell_size: u32,
    pub offset: u32,
}

impl Field {
    /// The whole of a cell of this type.
    pub fn whole(ty: Type) -> Field {
        Field { cell_size: ty.bytes(), offset: 0 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct For {
    pub level: Level,
    /// Whether it is known that no iteration touches a cell that another writes.
    pub is_independent: bool,
    /// Whether the count is known to be positive.
    pub is_entered: bool,
    /// Whether the C compiler is to unroll it, after any vectorising.
    pub is_unrolled: bool,
}

/// What runs a loop's iterations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Level {
    #[default]
    Serial,
    /// The lanes of vectors.
    Lanes,
    /// One after another, each on vectors of its own.
    Superword,
    /// One after another, and they are so few that no pass need look at the loop again.
    Remainder,
}

/// Iterations that may run in any order, or at once. The first argument is their count, which is positive. The first
/// region takes the index and yields a value. The second, if there is one, takes two values and combines them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Par {
    pub kind: ParKind,
    /// For a kind with a target, how a value lies in its cells. Such a value holds no reference.
    pub cell: Vec<Field>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum ParKind {
    /// count -> . It has no value.
    Map,
    /// count -> the values combined, in the fixed bracketing
    Reduce,
    /// count, target -> . Cell i becomes the prefix that ends with value i. Iteration i may first read that cell.
    Scan,
    /// count, target -> . An iteration yields an index of the target and then a value, which is combined into the cell
    /// there. Any order and bracketing gives the same cells.
    Histogram,
    /// count, target -> . Likewise, but the cell becomes the value of the last iteration that names it.
    Scatter,
}

/// What limits the moving and dropping of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// It may run anywhere that its arguments are defined.
    Pure,
    /// It may be dropped, but not moved.
    Reads,
    /// It may stop the run, and does nothing else.
    Fails,
    Writes,
}

impl Inst {
    /// Its own, apart from what its regions do.
    pub fn effect(&self, types: &[Type]) -> Effect {
        match &self.op {
            Op::Prim(_) | Op::Cast | Op::Select | Op::Undefined | Op::Pack | Op::Lane(_) => Effect::Pure,
            Op::Measure(_) | Op::Subview(_) | Op::Reindex(_) => Effect::Pure,
            Op::Convert(Conversion::ToField | Conversion::FromField) => Effect::Pure,
            Op::Convert(conversion) => {
                let other =
                    if *conversion == Conversion::Box { self.args[0] } else { self.results[0].into() }.ty(types);
                match (other, conversion) {
                    (Type::Scalar(scalar), _) if !bend_net::Type::Scalar(scalar).is_wide() => Effect::Pure,
                    (Type::View(_), Conversion::Unbox) | (_, Conversion::Peek) => Effect::Reads,
                    _ => Effect::Writes,
                }
            }
            Op::Load(_) | Op::Table(_) | Op::Buffer(_) | Op::Slot | Op::Switch(_) | Op::For(_) => Effect::Reads,
            Op::Par(Par { kind: ParKind::Map | ParKind::Reduce, .. }) => Effect::Reads,
            // It may never end.
            Op::Check | Op::Loop => Effect::Fails,
            Op::Routine(routine) => routine.effect(),
            Op::Store(_) | Op::Atomic(..) | Op::Text(_) => Effect::Writes,
            Op::Call(_) | Op::Fork(..) | Op::Par(_) | Op::Schedule(..) => Effect::Writes,
        }
    }

    /// Whether it is pure, or is a switch that only chooses between such values.
    pub fn only_computes(&self, types: &[Type]) -> bool {
        let computes = |arm: &Region| arm.exit == Exit::Yield && arm.insts.iter().all(|inst| inst.only_computes(types));
        self.effect(types) == Effect::Pure || matches!(self.op, Op::Switch(_)) && self.regions.iter().all(computes)
    }

    /// Whether it loads a cell that nothing can write.
    pub fn reads_frozen(&self, types: &[Type]) -> bool {
        matches!(self.op, Op::Load(_)) && self.args[0].ty(types) == Type::View(Ownership::Frozen)
    }

    /// Whether the instruction after it may run.
    pub fn falls_through(&self) -> bool {
        match &self.op {
            Op::Switch(_) => self.regions.iter().any(|arm| arm.exit == Exit::Yield),
            Op::Routine(routine) => !matches!(routine, Routine::Unreachable | Routine::Stop),
            _ => true,
        }
    }

    /// The name of its primitive without the type, or an empty one.
    pub fn verb(&self) -> &'static str {
        if let Op::Prim(prim) = self.op { prim.verb() } else { "" }
    }

    /// Whether it tests an index or an assertion, and does nothing else.
    pub fn is_test(&self) -> bool {
        matches!(self.op, Op::Check | Op::Routine(Routine::Expect))
    }

    /// Whether it tests an index that is a literal. A load may need it without using its result.
    pub fn tests_literal(&self) -> bool {
        self.op == Op::Check && self.args[0].value().is_none()
    }

    pub fn is_loop(&self) -> bool {
        matches!(self.op, Op::Loop | Op::For(_) | Op::Par(_))
    }
}
