//! The text forms of nets, which `docs/nets.md` describes.

mod parse_book;
mod parse_combinators;
mod print_book;
mod print_combinators;
mod print_dot;
mod token;

use std::str::FromStr;

use super::{Axis, Index, LayoutId, Op, Program, Scalar, Type, ViewOp};

/// Why a text is not a net.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct ParseError {
    /// The byte at which the text goes wrong.
    pub offset: usize,
    pub message: String,
}

impl FromStr for Program {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Program, ParseError> {
        let start = token::skip_blanks(text.trim_start_matches('\u{feff}'));
        let parsed = if start.starts_with('@') {
            parse_combinators::parse(start).map(Program::Combinators)
        } else {
            parse_book::parse(start).map(Program::Written)
        };
        parsed.map_err(|problem| problem.locate(text))
    }
}

const TYPES: [(&str, Type); 15] = [
    ("any", Type::Any),
    ("array", Type::Array),
    ("frozen", Type::Frozen),
    ("enum", Type::ENUM),
    ("nat", Type::NAT),
    ("char", Type::Scalar(Scalar::Char)),
    ("u8", Type::Scalar(Scalar::U8)),
    ("u16", Type::Scalar(Scalar::U16)),
    ("i16", Type::Scalar(Scalar::I16)),
    ("u32", Type::U32),
    ("i32", Type::Scalar(Scalar::I32)),
    ("f32", Type::Scalar(Scalar::F32)),
    ("u64", Type::Scalar(Scalar::U64)),
    ("i64", Type::Scalar(Scalar::I64)),
    ("f64", Type::Scalar(Scalar::F64)),
];

const AXES: [(&str, Axis); 3] = [("halves", Axis::Halves), ("columns", Axis::Columns), ("rows", Axis::Rows)];

/// The agents that are written as one word.
const SIMPLE_OPS: &[(&str, Op)] = &[
    ("dup", Op::Dup),
    ("era", Op::Era),
    ("cast", Op::Cast),
    ("check_index", Op::CheckIndex),
    ("which", Op::Which),
    ("apply", Op::Apply),
    ("offload", Op::Offload),
    ("fail", Op::Fail),
    ("trace", Op::Trace),
    ("watch", Op::Watch),
    ("new", Op::View(ViewOp::New)),
    ("new_slice", Op::View(ViewOp::NewSlice)),
    ("size", Op::View(ViewOp::Size)),
    ("rows", Op::View(ViewOp::Rows)),
    ("stride", Op::View(ViewOp::Stride)),
    ("get", Op::View(ViewOp::Get(Index::Masked))),
    ("get_exact", Op::View(ViewOp::Get(Index::Exact))),
    ("peek_cell", Op::View(ViewOp::Peek(Index::Masked))),
    ("peek_cell_exact", Op::View(ViewOp::Peek(Index::Exact))),
    ("set", Op::View(ViewOp::Set(Index::Masked))),
    ("set_exact", Op::View(ViewOp::Set(Index::Exact))),
    ("swap", Op::View(ViewOp::Swap(Index::Masked))),
    ("swap_exact", Op::View(ViewOp::Swap(Index::Exact))),
    ("clone", Op::View(ViewOp::Clone)),
    ("halves", Op::View(ViewOp::Halves)),
    ("split_columns", Op::View(ViewOp::Split(Axis::Columns))),
    ("split_rows", Op::View(ViewOp::Split(Axis::Rows))),
    ("join_halves", Op::View(ViewOp::Join(Axis::Halves))),
    ("join_columns", Op::View(ViewOp::Join(Axis::Columns))),
    ("join_rows", Op::View(ViewOp::Join(Axis::Rows))),
    ("rejoin_halves", Op::View(ViewOp::Rejoin(Axis::Halves))),
    ("rejoin_columns", Op::View(ViewOp::Rejoin(Axis::Columns))),
    ("rejoin_rows", Op::View(ViewOp::Rejoin(Axis::Rows))),
    ("as_tile", Op::View(ViewOp::AsTile)),
    ("as_slice", Op::View(ViewOp::AsSlice)),
    ("as_array", Op::View(ViewOp::AsArray)),
    ("leaf", Op::View(ViewOp::Leaf)),
    ("refill", Op::View(ViewOp::Refill)),
    ("freeze", Op::View(ViewOp::Freeze)),
    ("thaw", Op::View(ViewOp::Thaw)),
    ("end_loan", Op::View(ViewOp::EndLoan)),
    ("reclaim", Op::View(ViewOp::Reclaim)),
    ("compare_swap", Op::View(ViewOp::CompareSwap)),
];

/// The agents that are written as one word and the name of a layout.
fn field_ops(layout: LayoutId) -> [(&'static str, ViewOp); 4] {
    [
        ("get_fields", ViewOp::GetFields(Index::Masked, layout)),
        ("get_fields_exact", ViewOp::GetFields(Index::Exact, layout)),
        ("set_fields", ViewOp::SetFields(Index::Masked, layout)),
        ("set_fields_exact", ViewOp::SetFields(Index::Exact, layout)),
    ]
}

/// Separates a name from the number that tells it apart from another with the same spelling.
const HOMONYM: char = '\'';

fn spelling<T: PartialEq>(table: &[(&'static str, T)], wanted: &T) -> &'static str {
    table.iter().find(|(_, entry)| entry == wanted).expect("the table lists every case").0
}

fn meaning<T: Clone>(table: &[(&str, T)], wanted: &str) -> Option<T> {
    table.iter().find(|(name, _)| *name == wanted).map(|(_, entry)| entry.clone())
}
