//! Termination: a self-call's arguments are compared with the patterns that the case tree has matched so far.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Checker;
use crate::diagnostic::{Problem, Result};
use crate::eval::{Thunk, Value};
use crate::limits::Limit;
use crate::number::Number;
use crate::source::Span;
use crate::stack::deep;
use crate::term::{Form, Level, Literal, Term};
use crate::typed::CtorId;

/// An index into [`Columns::slots`].
pub(super) type SlotId = usize;

/// A tree of slots for each parameter, and for the scrutinee of each enclosing match in a leaf.
#[derive(Clone, Default)]
pub(super) struct Columns {
    /// The parameters come first.
    pub slots: Vec<Slot>,
    /// For each parameter, whether it is erased.
    pub erased: Vec<bool>,
}

#[derive(Clone)]
pub(super) enum Slot {
    /// The case tree has not reached it. None is left at a leaf.
    Pending,
    Bound(Level),
    Split(CtorId, Range<SlotId>),
    Literal(Literal),
}

impl Columns {
    pub fn add(&mut self, count: usize) -> Range<SlotId> {
        let first = self.slots.len();
        self.slots.resize(first + count, Slot::Pending);
        first..first + count
    }

    /// The pattern in a slot, as a value.
    pub fn value(&self, slot: SlotId) -> Option<Thunk> {
        match &self.slots[slot] {
            Slot::Pending => None,
            Slot::Bound(level) => Some(Thunk::variable(*level)),
            Slot::Literal(literal) => Some(Thunk::known(Value::Literal(literal.clone()))),
            Slot::Split(constructor, fields) => {
                let fields = deep(|| fields.clone().map(|field| self.value(field)).collect::<Option<_>>())?;
                Some(Thunk::constructor(*constructor, fields))
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Size {
    Smaller,
    Equal,
    Unknown,
}

impl Checker<'_> {
    /// From left to right, each argument must equal its column until one is smaller.
    pub(super) fn descends(&self, args: &[Term], span: Span) -> Result<()> {
        let columns = self.context.columns.erased.iter().zip(args).enumerate().filter(|(_, (erased, _))| !**erased);
        let mut comparison = Comparison { checker: self, known: FxHashMap::default() };
        let mut sizes = columns.map(|(slot, (_, arg))| (comparison.size(arg, self.context.depth(), slot), arg));
        let error = || Problem::NoDescent(self.book.def(self.subject.def).name.to_string()).at(span);
        match sizes.find(|(size, _)| *size != Size::Equal) {
            _ if self.subject.is_unsafe => Ok(()),
            Some((Size::Smaller, _)) => Ok(()),
            _ if comparison.is_exhausted() => Err(self.book.limits.exceeded(Limit::Terms).at(span)),
            Some((_, arg)) => {
                let error = error().related(arg.span(), "this is neither its parameter nor a part of it");
                let counting = "to count down, take a `Nat` first, match it as `0n` or `1n+p`, and pass `p`";
                Err(if self.book.sources.text(arg.span()).contains(" - ") { error.note(counting) } else { error })
            }
            None => Err(error()),
        }
    }
}

struct Comparison<'c, 'p> {
    checker: &'c Checker<'p>,
    /// A part may meet a slot by exponentially many routes. Its term is held, so that no other takes its address.
    known: FxHashMap<(*const Form, Level, SlotId), (Size, Term)>,
}

impl Comparison<'_, '_> {
    fn is_exhausted(&self) -> bool {
        self.known.len() as u64 > self.checker.book.limits.most(Limit::Terms)
    }

    fn size(&mut self, arg: &Term, depth: Level, slot: SlotId) -> Size {
        let (arg, depth) = self.checker.context.unaliased(arg, depth);
        let key = (std::ptr::from_ref(arg.form()), depth, slot);
        match self.known.get(&key) {
            Some(&(size, _)) => size,
            None if self.is_exhausted() => Size::Unknown,
            None => {
                let size = self.size_afresh(arg, depth, slot);
                self.known.insert(key, (size, arg.clone()));
                size
            }
        }
    }

    fn size_afresh(&mut self, arg: &Term, depth: Level, slot: SlotId) -> Size {
        let Checker { context, book, .. } = self.checker;
        match (arg.form(), &context.columns.slots[slot]) {
            (Form::Var(index), _) if context.entry(index.to_level(depth)).slot == Some(slot) => Size::Equal,
            (Form::Literal(arg), Slot::Literal(pattern)) => literal_size(arg, pattern),
            (Form::Literal(literal), Slot::Split(..)) => {
                let (constructor, parts) = literal.open(&book.known);
                let parts: Vec<_> = parts.into_iter().map(|part| Term::new(arg.span(), Form::Literal(part))).collect();
                deep(|| self.size_of_parts(arg, Some((constructor, &parts)), depth, slot))
            }
            (Form::Constructor(constructor, parts), _) => {
                deep(|| self.size_of_parts(arg, Some((*constructor, parts)), depth, slot))
            }
            _ => deep(|| self.size_of_parts(arg, None, depth, slot)),
        }
    }

    /// Compares field by field, and failing that looks for all of `arg` inside a field of the pattern.
    fn size_of_parts(&mut self, arg: &Term, built: Option<(CtorId, &[Term])>, depth: Level, slot: SlotId) -> Size {
        let Slot::Split(constructor, fields) = &self.checker.context.columns.slots[slot] else { return Size::Unknown };
        let mut stopped_at = None;
        if let Some((_, parts)) = built.filter(|(own, parts)| own == constructor && parts.len() == fields.len()) {
            let mut whole = Size::Equal;
            for (part, field) in parts.iter().zip(fields.clone()) {
                match self.size(part, depth, field) {
                    Size::Smaller => whole = Size::Smaller,
                    Size::Equal => {}
                    Size::Unknown => {
                        stopped_at = Some(field);
                        break;
                    }
                }
            }
            if stopped_at.is_none() {
                return whole;
            }
        }
        // Trying the field that failed once more would be exponential.
        let mut others = fields.clone().filter(|&field| Some(field) != stopped_at);
        if others.any(|field| self.size(arg, depth, field) != Size::Unknown) { Size::Smaller } else { Size::Unknown }
    }
}

fn literal_size(arg: &Literal, pattern: &Literal) -> Size {
    match (arg, pattern) {
        _ if arg == pattern => Size::Equal,
        (Literal::Number(Number::Nat, arg), Literal::Number(Number::Nat, pattern)) if arg < pattern => Size::Smaller,
        (Literal::String(arg), Literal::String(pattern)) if pattern.codes().ends_with(arg.codes()) => Size::Smaller,
        _ => Size::Unknown,
    }
}
