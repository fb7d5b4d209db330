//! What to tell a program that uses a variable twice. For a view, that goes by what the first use did with it.

use super::Checker;
use crate::diagnostic::{Diagnostic, Problem};
use crate::eval::{Style, Thunk, Value};
use crate::source::Span;
use crate::term::{Binder, Book, Form, Function, Term};
use crate::typed::DefId;

impl Checker<'_> {
    pub(super) fn used_twice(&mut self, binder: Binder, ty: &Thunk, first: Span, second: Span) -> Diagnostic {
        let family = match self.eval.force(ty) {
            Ok(Value::Data(datatype, args, _)) => {
                let rank = args.get(1).and_then(|rank| self.eval.quote(rank, Style::Normal, self.context.depth()).ok());
                Family::of(self.book, datatype, rank.and_then(|rank| rank.as_nat(&self.book.known)))
            }
            _ => None,
        };
        let (name, is_data) = (self.book.name(binder), self.is_data(ty).unwrap_or(false));
        let (first, second) = (first.min(second), first.max(second));
        let whole =
            [first, second].map(|span| self.book.sources.text(span)).into_iter().find(|written| *written != name);
        let shown = whole.filter(|_| name == "_").unwrap_or(name);
        let body = self.book.def(self.subject.def).function().and_then(Function::body).filter(|_| family.is_some());
        let fate = body.map_or(Fate::Moved, |body| Fate::of(self.book, body, [first, second]));
        // To use the whole of a matched view beside one of its halves is to use it after a split.
        let hint = family
            .map(|family| whole.map_or_else(|| family.hint(shown, &fate), |whole| family.hint(whole, &Fate::Split)));
        let mut error = Problem::UsedTwice { name: shown.into(), is_data, hint }.at(second);
        if matches!(fate, Fate::Forked) {
            error = error.label("and to another here");
        }
        if first != second {
            error = error.related(first, fate.label(self.book));
        }
        match whole {
            Some(whole) => error.note(format!("`{whole}` has been matched, so each use of it is a use of its fields")),
            None => error,
        }
    }
}

/// One of Base's types of view, and its operations that a message recommends.
#[derive(Clone, Copy)]
struct Family {
    name: &'static str,
    split: &'static str,
    join: &'static str,
}

const FAMILIES: [Family; 4] = [
    Family { name: "Array", split: "`Array.halves`", join: "`Array.node`" },
    Family { name: "Tensor", split: "`Tensor.split`", join: "`Tensor.join`" },
    Family { name: "Slice", split: "`Slice.split_at`", join: "`Slice.join`" },
    Family {
        name: "Tile",
        split: "`Tile.split_rows` or `Tile.split_cols`",
        join: "`Tile.join_rows` or `Tile.join_cols`",
    },
];

/// What became of a view at its first use.
enum Fate {
    Split,
    Lent,
    Frozen,
    /// It went to one branch of a parallel let, and the second use is in another.
    Forked,
    Passed(DefId),
    Moved,
}

impl Fate {
    fn of(book: &Book, body: &Term, [first, second]: [Span; 2]) -> Fate {
        let mut fate = Fate::Moved;
        let mut is_forked = false;
        body.visit(|term, _| match term.form() {
            Form::Let(bindings, _) if bindings.len() > 1 => {
                let branches = [first, second].map(|used| bindings.iter().position(|(_, value)| contains(value, used)));
                is_forked |= matches!(branches, [Some(one), Some(other)] if one != other);
            }
            Form::Apply(head, args) if args.iter().any(|arg| arg.span() == first) => {
                if let Form::Global(def) = *head.form() {
                    fate = Fate::in_call_of(book, def);
                }
            }
            _ => {}
        });
        if is_forked { Fate::Forked } else { fate }
    }

    fn in_call_of(book: &Book, def: DefId) -> Fate {
        match &*book.def(def).name {
            _ if !book.def(def).in_base => Fate::Passed(def),
            "Array.halves" | "Slice.split_at" | "Tile.split_rows" | "Tile.split_cols" | "Tensor.split"
            | "Tensor.cut" => Fate::Split,
            "Array.lend" | "Slice.lend" | "Tensor.lend" => Fate::Lent,
            "Array.freeze" | "Slice.freeze" | "Tensor.freeze" => Fate::Frozen,
            _ => Fate::Passed(def),
        }
    }

    /// What is written under the first use.
    fn label(&self, book: &Book) -> String {
        match *self {
            Fate::Split => "split here".to_owned(),
            Fate::Lent => "lent here".to_owned(),
            Fate::Frozen => "frozen here".to_owned(),
            Fate::Forked => "given to one branch here".to_owned(),
            Fate::Passed(def) => format!("given to `{}` here", book.def(def).name),
            Fate::Moved => "first used here".to_owned(),
        }
    }
}

impl Family {
    fn of(book: &Book, datatype: DefId, rank: Option<u64>) -> Option<Family> {
        let name = rank.and_then(|rank| book.ranked_name(datatype, rank)).or(book.base_name(datatype))?;
        FAMILIES.into_iter().find(|family| family.name == name)
    }

    fn hint(self, view: &str, fate: &Fate) -> String {
        let Family { name, split, join } = self;
        let whole = if name == "Tile" { "Tensor" } else { name };
        let (lend, clone) = (format!("lend it with `{whole}.lend`"), format!("clone it with `{whole}.clone`"));
        match fate {
            Fate::Split => format!(
                "the cells of `{view}` now belong to its parts: use those, or rejoin them with {join}; to keep the whole \
                 as well, first {clone}"
            ),
            Fate::Lent => format!(
                "the borrower reads `{view}` through its argument, and `{whole}.lend` then gives it back beside the \
                 result: use that; to write while it is read, split it with {split} and lend one part, or {clone}"
            ),
            Fate::Frozen => {
                format!(
                    "read the frozen view, or get the cells back with `{whole}.thaw`; to read for a while only, {lend}"
                )
            }
            Fate::Forked => format!(
                "each branch owns what it writes: split it with {split} and give each a part; if they only read, {lend}; \
                 if each needs all of it, {clone}"
            ),
            Fate::Passed(_) | Fate::Moved => format!(
                "a view has one owner: go on with the one that its first use gives back; or split it with {split}, \
                 {lend} to share it for reading, or {clone}"
            ),
        }
    }
}

fn contains(term: &Term, used: Span) -> bool {
    let mut found = false;
    term.visit(|part, _| found |= part.span() == used);
    found
}
