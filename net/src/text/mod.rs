//! The text forms of nets, which `docs/nets.md` describes.

mod parse_book;
mod parse_combinators;
mod print_book;
mod print_combinators;
mod print_dot;
mod token;

use std::str::FromStr;
use std::sync::LazyLock;

use super::{Axis, Index, LayoutId, MOST_RANK, Op, Program, Scalar, Selection, Type, ViewOp};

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

const TYPES: [(&str, Type); 17] = [
    ("any", Type::Any),
    ("array", Type::Array),
    ("frozen", Type::Frozen),
    ("enum", Type::ENUM),
    ("flag", Type::FLAG),
    ("case", Type::CASE),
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

const AXES: [(&str, Axis); 7] = [
    ("0", Axis(0)),
    ("1", Axis(1)),
    ("2", Axis(2)),
    ("3", Axis(3)),
    ("4", Axis(4)),
    ("5", Axis(5)),
    ("halves", Axis::HALVES),
];

/// The other agents that are written as one word.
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
];

/// The ways to name a cell, each with the end of an agent's name.
fn index_modes() -> impl Iterator<Item = (String, Index)> {
    let each = (2..=MOST_RANK as u32).map(|rank| (format!("_{rank}"), Index::Each(rank)));
    [(String::new(), Index::Masked), ("_exact".to_owned(), Index::Exact)].into_iter().chain(each)
}

/// The agents on views that are written as one word. One with two names is printed with the first.
static VIEW_OPS: LazyLock<Vec<(String, ViewOp)>> = LazyLock::new(|| {
    use ViewOp::*;
    let plain = [
        ("new", New),
        ("new_slice", ViewOp::NEW_SLICE),
        ("size", ViewOp::LENGTH),
        ("rank", Rank),
        ("clone", Clone),
        ("assign", Assign),
        ("halves", Halves),
        ("join_halves", Join(Axis::HALVES)),
        ("rejoin_halves", Rejoin(Axis::HALVES)),
        ("transpose", Transpose),
        ("put_back", PutBack { is_proved: false }),
        ("put_back_proved", PutBack { is_proved: true }),
        ("as_array", AsArray),
        ("leaf", Leaf),
        ("refill", Refill),
        ("freeze", Freeze),
        ("thaw", Thaw),
        ("end_loan", EndLoan),
        ("reclaim", Reclaim),
        ("compare_swap", CompareSwap),
    ];
    let mut ops = Vec::from(plain.map(|(name, op)| (name.to_owned(), op)));
    for (end, mode) in index_modes() {
        let on_cell = [("get", Get(mode)), ("peek_cell", Peek(mode)), ("set", Set(mode)), ("swap", Swap(mode))];
        ops.extend(on_cell.map(|(name, op)| (format!("{name}{end}"), op)));
    }
    for number in 0..MOST_RANK as u32 {
        let (axis, rank) = (Axis(number), number + 1);
        ops.extend([(format!("new_{rank}"), NewTensor(rank)), (format!("reshape_{rank}"), Reshape(rank))]);
        let along = [("extent", Extent(axis)), ("split", Split(axis)), ("join", Join(axis)), ("rejoin", Rejoin(axis))];
        ops.extend(along.map(|(name, op)| (format!("{name}_{number}"), op)));
        for (name, selection) in [("index", Selection::Index(axis)), ("range", Selection::Range(axis))] {
            ops.extend([
                (format!("{name}_{number}"), Select(selection)),
                (format!("take_{name}_{number}"), Take { selection, is_proved: false }),
                (format!("take_{name}_{number}_proved"), Take { selection, is_proved: true }),
            ]);
        }
    }
    ops
});

/// The agents that are written as one word and the name of a layout.
fn field_ops(layout: LayoutId) -> Vec<(String, ViewOp)> {
    let both = |(end, mode)| {
        [
            (format!("get_fields{end}"), ViewOp::GetFields(mode, layout)),
            (format!("set_fields{end}"), ViewOp::SetFields(mode, layout)),
        ]
    };
    index_modes().flat_map(both).collect()
}

/// Separates a name from the number that tells it apart from another with the same spelling.
const HOMONYM: char = '\'';

fn spelling<'a, T: PartialEq>(table: &'a [(impl AsRef<str>, T)], wanted: &T) -> &'a str {
    table.iter().find(|(_, entry)| entry == wanted).expect("the table lists every case").0.as_ref()
}

fn meaning<T: Clone>(table: &[(impl AsRef<str>, T)], wanted: &str) -> Option<T> {
    table.iter().find(|(name, _)| name.as_ref() == wanted).map(|(_, entry)| entry.clone())
}
