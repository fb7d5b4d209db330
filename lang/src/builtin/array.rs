//! The machine's operations on arrays, slices and tiles, by their names in Base.

use bend_net::{Axis, Prim, Type, ViewOp};

use super::prim;

/// How a view turns what a program asks for into the number of a cell.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Indexing {
    Array,
    Slice,
    Tile,
}

#[derive(Clone, Copy)]
pub(crate) enum ArrayOp {
    /// An agent that takes the arguments at these types, and gives this many arrays.
    Shape(ViewOp, &'static [Type], usize),
    Join(Axis),
    /// An array is handed back beside the answer of these two, and a frozen one needs no handing back.
    Measure(ViewOp, Type),
    Get(Indexing, Type),
    Set(Indexing),
    Swap(Indexing),
    Clone,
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
        use ArrayOp::{Get, Set, Shape, Swap};
        matches!(self, Get(..) | Set(_) | Swap(_) | Shape(ViewOp::New | ViewOp::NewSlice, ..))
    }

    pub fn named(name: &str) -> Option<ArrayOp> {
        use Type::{Any, Array, Frozen};
        let (family, verb) = name.split_once('.')?;
        let (indexing, ty) = match family {
            "Array" => (Indexing::Array, Array),
            "Frozen" => (Indexing::Array, Frozen),
            "Slice" => (Indexing::Slice, Array),
            "FrozenSlice" => (Indexing::Slice, Frozen),
            "Tile" => (Indexing::Tile, Array),
            _ => return None,
        };
        Some(match (family, verb) {
            (_, "size") | ("Tile", "columns") => ArrayOp::Measure(ViewOp::Size, ty),
            ("Tile", "rows") => ArrayOp::Measure(ViewOp::Rows, ty),
            (_, "get" | "get_unchecked") => ArrayOp::Get(indexing, ty),
            (_, "set") => ArrayOp::Set(indexing),
            (_, "swap") => ArrayOp::Swap(indexing),
            (_, "clone") => ArrayOp::Clone,
            ("Array" | "Slice", "freeze") => ArrayOp::Freeze,
            ("Array" | "Slice", "thaw") => ArrayOp::Thaw,
            ("Array" | "Slice", "lend") => ArrayOp::Lend,
            ("Array", "new") => ArrayOp::Shape(ViewOp::New, &[Type::NAT, Any], 1),
            ("Slice", "new") => ArrayOp::Shape(ViewOp::NewSlice, &[Type::U32, Any], 1),
            ("Array", "halves") => ArrayOp::Shape(ViewOp::Halves, &[Array], 2),
            ("Slice", "split_at") | ("Tile", "split_cols") => {
                ArrayOp::Shape(ViewOp::Split(Axis::Columns), &[Array, Type::U32], 2)
            }
            ("Tile", "split_rows") => ArrayOp::Shape(ViewOp::Split(Axis::Rows), &[Array, Type::U32], 2),
            ("Array", "node") => ArrayOp::Join(Axis::Halves),
            ("Slice", "join") | ("Tile", "join_cols") => ArrayOp::Join(Axis::Columns),
            ("Tile", "join_rows") => ArrayOp::Join(Axis::Rows),
            ("Tile", "from_slice") => ArrayOp::Shape(ViewOp::AsTile, &[Array, Type::U32, Type::U32], 1),
            ("Tile", "to_slice") => ArrayOp::Shape(ViewOp::AsSlice, &[Array], 1),
            ("Slice", "to_array") => ArrayOp::Shape(ViewOp::AsArray, &[Array], 1),
            ("Slice", "from_array" | "same_array") | ("Frozen", "to_slice") | ("Array", "join") => ArrayOp::First,
            ("Array", "fork") => ArrayOp::Fork,
            ("Array", "atomic.cas") => ArrayOp::CompareSwap,
            ("Array", "atomic.exch") => ArrayOp::Update(prim("U32.second")),
            ("Array", "atomic.fadd") => ArrayOp::Update(prim("F32.add")),
            _ => ArrayOp::Update(prim(&format!("U32.{}", verb.strip_prefix("atomic.")?))),
        })
    }
}
