//! The machine's operations on arrays and tensors, by their names in Base.

use bend_net::{Prim, Type, ViewOp};

use super::prim;

/// How a program names a cell.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Indexing {
    /// By one index, which wraps.
    Array,
    /// By a list of indices, each of which is checked.
    Tensor,
}

/// How a program names a part of a tensor, on the axis that is its second argument.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    Index,
    Range,
}

#[derive(Clone, Copy)]
pub(crate) enum ArrayOp {
    /// An agent that takes the arguments at these types and a site, and gives this many arrays.
    Shape(ViewOp, &'static [Type], usize),
    NewTensor,
    Reshape(Type),
    Assign,
    Split,
    Cut,
    Join,
    Node,
    Select(Part),
    With(Part),
    Transpose,
    /// An array is handed back beside the answer of these two, and a frozen one needs no handing back.
    Extent(Type),
    Get(Indexing, Type),
    Set(Indexing),
    Swap(Indexing),
    Clone(Type),
    Freeze,
    Thaw,
    Lend,
    Fork,
    /// Gives its first argument. Any other has been computed by now, writes and all, and only its release is left.
    First,
    CompareSwap,
    Update(Prim),
}

impl ArrayOp {
    /// Whether it moves a cell to or from wires. The cell's type is then its first type parameter.
    pub fn moves_a_cell(self) -> bool {
        use ArrayOp::{Assign, Get, NewTensor, Set, Shape, Swap};
        matches!(self, Get(..) | Set(_) | Swap(_) | NewTensor | Assign | Shape(ViewOp::New, ..))
    }

    pub fn named(name: &str) -> Option<ArrayOp> {
        use Type::{Any, Array, Frozen};
        let (family, verb) = name.split_once('.')?;
        let (indexing, ty) = match family {
            "Array" => (Indexing::Array, Array),
            "Frozen" => (Indexing::Array, Frozen),
            "Tensor" => (Indexing::Tensor, Array),
            "FrozenTensor" => (Indexing::Tensor, Frozen),
            "Slice" if verb == "to_array" => return Some(ArrayOp::Shape(ViewOp::AsArray, &[Array], 1)),
            "Slice" => return matches!(verb, "from_array" | "same_array").then_some(ArrayOp::First),
            _ => return None,
        };
        Some(match (family, verb) {
            (_, "size" | "extent") => ArrayOp::Extent(ty),
            (_, "get" | "get_unchecked") => ArrayOp::Get(indexing, ty),
            (_, "set") => ArrayOp::Set(indexing),
            (_, "swap") => ArrayOp::Swap(indexing),
            (_, "clone" | "copy") => ArrayOp::Clone(ty),
            ("Array" | "Tensor", "freeze") => ArrayOp::Freeze,
            ("Array" | "Tensor", "thaw") => ArrayOp::Thaw,
            ("Array" | "Tensor", "lend") => ArrayOp::Lend,
            ("Tensor", "new") => ArrayOp::NewTensor,
            ("Tensor" | "FrozenTensor", "reshape") => ArrayOp::Reshape(ty),
            ("Tensor", "assign") => ArrayOp::Assign,
            ("Tensor", "split") => ArrayOp::Split,
            ("Tensor", "cut") => ArrayOp::Cut,
            ("Tensor", "join") => ArrayOp::Join,
            ("Tensor", "with_index") => ArrayOp::With(Part::Index),
            ("Tensor", "with_range") => ArrayOp::With(Part::Range),
            ("FrozenTensor", "index") => ArrayOp::Select(Part::Index),
            ("FrozenTensor", "range") => ArrayOp::Select(Part::Range),
            ("FrozenTensor", "transpose") => ArrayOp::Transpose,
            ("Array", "new") => ArrayOp::Shape(ViewOp::New, &[Type::NAT, Any], 1),
            ("Array", "halves") => ArrayOp::Shape(ViewOp::Halves, &[Array], 2),
            ("Array", "node") => ArrayOp::Node,
            ("Frozen", "to_slice") | ("Array", "join") => ArrayOp::First,
            ("Array", "fork") => ArrayOp::Fork,
            ("Array", "atomic.cas") => ArrayOp::CompareSwap,
            ("Array", "atomic.exch") => ArrayOp::Update(prim("U32.second")),
            ("Array", "atomic.fadd") => ArrayOp::Update(prim("F32.add")),
            _ => ArrayOp::Update(prim(&format!("U32.{}", verb.strip_prefix("atomic.")?))),
        })
    }
}
