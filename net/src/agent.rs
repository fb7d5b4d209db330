//! Agents, and the typed wires between them.

use std::sync::Arc;

use super::book::{Book, CtorId, DefId, Net};
use super::{Axis, LayoutId, Par, Prim, Scalar};
use bend_machine::term::is_wide;

/// An index into [`Def::wires`](super::Def::wires).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wire(pub u32);

impl Wire {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a wire carries. An input that takes `Any` takes every type; the way back is [`Op::Cast`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Any,
    Scalar(Scalar),
    Array,
    Frozen,
}

impl Type {
    pub const ENUM: Type = Type::Scalar(Scalar::Enum);
    pub const FLAG: Type = Type::Scalar(Scalar::Flag);
    pub const CASE: Type = Type::Scalar(Scalar::Case);
    pub const NAT: Type = Type::Scalar(Scalar::Nat);
    pub const U32: Type = Type::Scalar(Scalar::U32);

    pub fn is_scalar(self) -> bool {
        matches!(self, Type::Scalar(_))
    }

    /// Whether every value of the same source type is a scalar too. `None{}` is an enum, but `Some{x}` is not.
    pub fn is_number(self) -> bool {
        self.is_scalar() && self != Type::ENUM
    }

    /// Whether its terms are constructors without fields. A cast between two such types keeps the constructor.
    pub fn is_constructor(self) -> bool {
        matches!(self, Type::ENUM | Type::FLAG | Type::CASE)
    }

    /// Whether it is a number that needs a box to be a term.
    pub fn is_wide(self) -> bool {
        matches!(self, Type::Scalar(scalar) if is_wide(scalar as u32))
    }

    pub fn is_view(self) -> bool {
        matches!(self, Type::Array | Type::Frozen)
    }
}

/// What an input is connected to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Port {
    Wire(Wire),
    /// A number agent, as zero-extended bits.
    Number(Scalar, u64),
}

impl Port {
    pub fn constructor(id: CtorId) -> Port {
        Port::Number(Scalar::Enum, u64::from(id.0))
    }

    /// Some value of a scalar, from which the machine finds how such cells are stored.
    pub fn sample(scalar: Scalar) -> Port {
        Port::Number(scalar, if scalar == Scalar::Case { crate::Known::Unit as u64 } else { 0 })
    }

    pub const fn u32(number: u32) -> Port {
        Port::Number(Scalar::U32, number as u64)
    }

    pub fn bits(self) -> Option<u64> {
        if let Port::Number(_, bits) = self { Some(bits) } else { None }
    }

    pub fn wire(self) -> Option<Wire> {
        match self {
            Port::Wire(wire) => Some(wire),
            Port::Number(..) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Agent {
    pub op: Op,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Wire>,
    pub origin: Origin,
}

/// Where an agent was written, for a profile or a report: an index into [`Book::origins`], counted from one.
/// The default is for an agent whose time belongs to the def around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin(pub u32);

impl Origin {
    pub fn or(self, outer: Origin) -> Origin {
        if self == Origin::default() { outer } else { self }
    }
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Op {
    /// DUP. The input's wire goes on from one auxiliary port, and the output is the other. The copy of a term that is
    /// known to be a number may have that number's type.
    Dup,
    /// ERA.
    Era,
    /// Gives a value the type that it is known to have.
    Cast,
    Operate(Prim),
    /// index, extent, site -> the same index. Unless it is below the extent, a fail-stop.
    CheckIndex,
    /// A constructor with at least one field. One with none is a number.
    Make(CtorId),
    /// The number of a value's constructor.
    Which,
    /// The fields of a value that is known to have this constructor.
    Open(CtorId),
    /// The same, of a value that is only read. The fields that are terms are borrowed from it.
    Peek(CtorId),
    /// A string, from its code points.
    Text(Arc<[u32]>),
    /// A definition with all of its arguments but the last.
    Closure(DefId),
    Apply,
    /// Applies a closure to nothing, on the device. The closure is copied there, and its result back.
    Offload,
    Call(DefId),
    /// Runs a body on the wires that it carries, and again for each `Next` there, in constant space. Its model is a call.
    Loop(DefId),
    /// Ends an iteration of this body, with the carried wires for the one after. Its model is a tail call.
    Next(DefId),
    /// Calls that may run at once. The inputs and the outputs are those of each, in order.
    Fork(Vec<DefId>),
    Par(Box<Par>),
    Switch(Box<Switch>),
    View(ViewOp),
    /// Reads a site and any values, and stops the run if two of the views in them overlap.
    Watch,
    /// string, whether to stop, site -> . Writes the string on standard error, or else stops the run with it.
    Trace,
    /// A fail-stop. It takes the number of a [message](crate::message), three numbers for that, and a site; or nothing,
    /// in a place that no checked program reaches.
    Fail,
}

/// Chooses one net by the bits of a number. Nothing reduces in the others. An arm's results are the agent's outputs,
/// and it may use the wires around it, provided that every arm consumes the same ones.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Switch {
    pub cases: Vec<(u64, Net)>,
    pub default: Net,
}

impl Switch {
    pub fn arms(&self) -> impl Iterator<Item = &Net> {
        self.cases.iter().map(|(_, arm)| arm).chain([&self.default])
    }

    pub fn arm_for(&self, bits: u64) -> &Net {
        self.cases.iter().find(|case| case.0 == bits).map_or(&self.default, |case| &case.1)
    }

    pub fn arms_mut(&mut self) -> impl Iterator<Item = &mut Net> {
        self.cases.iter_mut().map(|(_, arm)| arm).chain([&mut self.default])
    }
}

/// The agents on views. An `array` is any view that can be written, and a `&` marks a view that is only read.
/// A `site` is the number by which a fail-stop finds its place in [`Book::sites`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ViewOp {
    /// depth, cell, site -> array
    New,
    /// an extent for each of so many axes, cell, site -> array
    NewTensor(u32),
    /// &view -> the extent of an axis. That of one which it lacks is one.
    Extent(Axis),
    /// &view -> its number of axes
    Rank,
    /// &view, index -> cell
    Get(Index),
    /// &view, index -> a cell that is a term, borrowed from the view
    Peek(Index),
    /// array, index, cell -> array
    Set(Index),
    /// array, index, cell -> array, old cell
    Swap(Index),
    /// &view, index -> each leaf of a flat record
    GetFields(Index, LayoutId),
    /// array, index, each leaf of a flat record -> array
    SetFields(Index, LayoutId),
    /// &view -> array, with no gaps
    Clone,
    /// array, site -> array, array
    Halves,
    /// array, place, site -> array, array
    Split(Axis),
    /// array, array, site -> array
    Join(Axis),
    /// `Join`, proved to be of the parts of one split, in order.
    Rejoin(Axis),
    /// view, an extent for each of so many axes, site -> the same cells in C order, frozen if the view is
    Reshape(u32),
    /// frozen, the selection's numbers -> frozen
    Select(Selection),
    /// frozen of two axes -> frozen
    Transpose,
    /// array, the selection's numbers -> an array that only `PutBack` may take; the part
    Take { selection: Selection, is_proved: bool },
    /// what `Take` gave, an array of the part's shape, site -> array. The two are proved if that is the part itself.
    PutBack { is_proved: bool },
    /// array, &frozen of the same shape, site -> array
    Assign,
    /// array, site -> array whose length is a power of two
    AsArray,
    /// array of one cell -> the same, emptied; its cell
    Leaf,
    /// emptied array, cell -> array of one cell
    Refill,
    /// array -> frozen
    Freeze,
    /// frozen -> array
    Thaw,
    /// `Thaw`, of the lender's own reference at the end of a loan.
    EndLoan,
    /// frozen, site -> array: `EndLoan`, proved to leave no reader.
    Reclaim,
    /// array, index, expected, cell -> array, old cell; atomic
    CompareSwap,
    /// array, index, operand -> array, old cell; atomic
    Update(Prim),
}

/// What a fused rule must do to keep an index inside its view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Index {
    /// Mask it: the view's length is a power of two.
    Masked,
    /// Nothing: other agents have checked or wrapped it.
    Exact,
    /// The same, with an index for each of so many axes, two or more. The other modes are for one axis.
    Each(u32),
}

impl Index {
    pub fn exact(rank: u32) -> Index {
        if rank == 1 { Index::Exact } else { Index::Each(rank) }
    }

    pub fn rank(self) -> u32 {
        if let Index::Each(rank) = self { rank } else { 1 }
    }
}

/// Some of the cells along one axis. Other agents have checked its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    /// Those at an index. The part lacks the axis.
    Index(Axis),
    /// Its numbers are the first index, the count and the step.
    Range(Axis),
}

impl Selection {
    pub fn axis(self) -> Axis {
        let (Selection::Index(axis) | Selection::Range(axis)) = self;
        axis
    }
}

impl ViewOp {
    pub const LENGTH: ViewOp = ViewOp::Extent(Axis::FIRST);
    pub const NEW_SLICE: ViewOp = ViewOp::NewTensor(1);

    /// Whether the agent gives one of a view's dimensions.
    pub fn measures(self) -> bool {
        matches!(self, ViewOp::Extent(_) | ViewOp::Rank)
    }

    pub fn only_reads(self) -> bool {
        self.measures() || matches!(self, ViewOp::Get(_) | ViewOp::GetFields(..) | ViewOp::Peek(_) | ViewOp::Clone)
    }

    /// How it names a cell, if it does.
    pub fn index(self) -> Option<Index> {
        use ViewOp::{CompareSwap, Get, GetFields, Peek, Set, SetFields, Swap, Update};
        match self {
            Get(index) | Peek(index) | Set(index) | Swap(index) | GetFields(index, _) | SetFields(index, _) => {
                Some(index)
            }
            CompareSwap | Update(_) => Some(Index::Masked),
            _ => None,
        }
    }

    /// The most axes that it makes or names. One that only measures may name any.
    pub(crate) fn rank(self) -> u32 {
        match self {
            ViewOp::NewTensor(rank) | ViewOp::Reshape(rank) => rank,
            ViewOp::Split(axis) | ViewOp::Join(axis) | ViewOp::Rejoin(axis) => axis.number() + 1,
            ViewOp::Select(selection) | ViewOp::Take { selection, .. } => selection.axis().number() + 1,
            _ => self.index().map_or(1, Index::rank),
        }
    }
}

impl Op {
    /// The definition, if the agent is one call of it or has that for its model.
    pub fn callee(&self) -> Option<DefId> {
        if let &(Op::Call(def) | Op::Loop(def) | Op::Next(def)) = self { Some(def) } else { None }
    }
}

/// One call of a [`Op::Call`] or [`Op::Fork`].
pub struct Branch<'a> {
    pub def: DefId,
    pub inputs: &'a [Port],
    pub outputs: &'a [Wire],
}

impl Agent {
    pub fn new(op: Op, inputs: Vec<Port>, outputs: Vec<Wire>) -> Agent {
        Agent { op, inputs, outputs, origin: Origin::default() }
    }

    /// Puts a value on a wire whose type it fits. The simplifier leaves nothing of this.
    pub fn connect(port: Port, wire: Wire) -> Agent {
        Agent::new(Op::Cast, vec![port], vec![wire])
    }

    /// Whether the outputs that are terms are borrowed from the first input.
    pub fn peeks(&self) -> bool {
        matches!(self.op, Op::Peek(_) | Op::View(ViewOp::Peek(_)))
    }

    /// Whether it can take more than constant time, so that it is worth running beside another.
    pub fn is_costly(&self) -> bool {
        use ViewOp::{Assign, Clone, EndLoan, Join, New, NewTensor, PutBack, Reshape, Thaw};
        match self.op {
            Op::Call(_) | Op::Loop(_) | Op::Next(_) | Op::Fork(_) | Op::Apply | Op::Offload | Op::Par(_) => true,
            Op::View(op) => matches!(
                op,
                New | NewTensor(_)
                    | Clone
                    | Join(_)
                    | Reshape(_)
                    | Assign
                    | Thaw
                    | EndLoan
                    | PutBack { is_proved: false }
            ),
            _ => false,
        }
    }

    /// The number of agents, with those in its arms.
    pub fn size(&self) -> usize {
        if let Op::Switch(switch) = &self.op { 1 + switch.arms().map(Net::size).sum::<usize>() } else { 1 }
    }

    pub fn par(&self) -> Option<&Par> {
        if let Op::Par(par) = &self.op { Some(par) } else { None }
    }

    /// The wires that it takes, and those that its arms do, some of which they make themselves.
    pub fn mentions(&self) -> Vec<Port> {
        let mut ports = Vec::new();
        let mut add = |agent: &Agent, _| {
            ports.extend(&agent.inputs);
            if let Op::Switch(switch) = &agent.op {
                ports.extend(switch.arms().flat_map(|arm| &arm.results));
            }
        };
        add(self, false);
        if let Op::Switch(switch) = &self.op {
            switch.arms().for_each(|arm| arm.visit(&mut add));
        }
        ports.retain(|port: &Port| port.wire().is_some());
        ports
    }

    /// The calls that this agent makes, in order.
    pub fn branches<'a>(&'a self, book: &Book) -> Vec<Branch<'a>> {
        let (mut inputs, mut outputs) = (&self.inputs[..], &self.outputs[..]);
        let branch = |&def| {
            let callee = book.def(def);
            let inputs = inputs.split_off(..callee.params).unwrap_or_default();
            Branch { def, inputs, outputs: outputs.split_off(..callee.results.len()).unwrap_or_default() }
        };
        self.callees().iter().map(branch).collect()
    }

    pub fn callees(&self) -> &[DefId] {
        match &self.op {
            Op::Call(def) | Op::Loop(def) | Op::Next(def) => std::slice::from_ref(def),
            Op::Fork(defs) => defs,
            Op::Par(par) => par.model.as_slice(),
            _ => &[],
        }
    }

    /// For each input, whether the agent only reads it. Such a wire passes through the agent and keeps its name.
    pub fn reads(&self, book: &Book) -> Vec<bool> {
        let mut reads = match self.op {
            Op::Dup | Op::Which | Op::Peek(_) => vec![true],
            Op::View(ViewOp::Assign) => vec![false, true],
            Op::View(op) => vec![op.only_reads()],
            Op::Watch => vec![true; self.inputs.len()],
            Op::Par(ref par) => par.reads(book),
            _ => self.callees().iter().flat_map(|&def| book.def(def).borrowed_params()).collect(),
        };
        reads.resize(self.inputs.len(), false);
        reads
    }
}
