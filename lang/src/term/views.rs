//! The names of the types of views: `Slice`, `Tile` and `&V` are ways to write a `Tensor` or a `FrozenTensor`.

use super::{Book, Form, Literal, Removed, Term};
use crate::number::Number;
use crate::source::Span;
use crate::typed::DefId;

/// Each def of Base that is written `Name<T>`, with the datatype and the rank that it stands for.
const RANKED: [(&str, &str, u64); 3] =
    [("Slice", "Tensor", 1), ("Tile", "Tensor", 2), ("FrozenSlice", "FrozenTensor", 1)];

/// Each owned view, and its read-only form.
const READ_ONLY: [(&str, &str); 3] = [("Tensor", "FrozenTensor"), ("Slice", "FrozenSlice"), ("Array", "Frozen")];

impl Book {
    /// The name of a declaration, if it is Base's.
    pub fn base_name(&self, def: DefId) -> Option<&str> {
        Some(self.def(def)).filter(|def| def.in_base).map(|def| &*def.name)
    }

    /// Whether this is a def that takes its argument in angle brackets, as a datatype does.
    pub fn is_ranked(&self, def: DefId) -> bool {
        self.def(def).function().is_some() && RANKED.iter().any(|&(name, ..)| self.base_name(def) == Some(name))
    }

    /// The name that a tensor's type has at this rank, if it has one of its own.
    pub fn ranked_name(&self, datatype: DefId, rank: u64) -> Option<&'static str> {
        let name = self.base_name(datatype)?;
        RANKED.iter().find(|&&(_, general, own)| (general, own) == (name, rank)).map(|&(name, ..)| name)
    }

    /// `name<args>`
    pub fn applied_type(&self, span: Span, name: DefId, args: Vec<Term>) -> Term {
        match self.is_ranked(name) {
            true => Term::call(span, name, args),
            false => Term::new(span, Form::Data(name, args.into(), Removed::default())),
        }
    }

    /// `&name<args>`, if that is a view.
    pub fn read_only_type(&self, span: Span, name: DefId, mut args: Vec<Term>) -> Option<Term> {
        let mut name = self.base_name(name)?;
        if name == "Tile" {
            args.push(Term::new(span, Form::Literal(Literal::Number(Number::Nat, 2))));
            name = "Tensor";
        }
        let (_, frozen) = READ_ONLY.iter().find(|&&(owned, frozen)| name == owned || name == frozen)?;
        Some(self.applied_type(span, self.base_def(frozen)?, args))
    }
}
