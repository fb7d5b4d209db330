//! Values, as the host sees them.
//!
//! A term that a method takes or gives is a reference that its holder must use or erase, unless the method says that
//! it only reads.

use super::{Evaluator, Message};
use crate::{Error, Stats};
use bend_machine::cell::{TERM_CELL, cell_size, constructor_in, is_constructor};
use bend_machine::geometry::View;
use bend_machine::known::Known;
use bend_machine::object::{ONE_REFERENCE, enum_term, header, header_fields, header_id, object_term};
use bend_machine::state::Cause;
use bend_machine::string::char_term;
use bend_machine::term::{Addr, MOST_LABEL, Tag, Term};
use bend_net::{CtorId, DefId, Scalar};

pub struct Heap<'a> {
    pub(super) evaluator: &'a mut dyn Evaluator,
    /// The cell of the wire on which each result comes back.
    root: Addr,
    /// The handles that have been made since they were last asked for.
    new_handles: Vec<(u64, Term)>,
}

/// The content of an array's cell, or of a field.
pub enum Content {
    Number(u32, u64),
    Term(Term),
}

impl<'a> Heap<'a> {
    pub fn new(evaluator: &'a mut dyn Evaluator) -> Result<Heap<'a>, Error> {
        let root = evaluator.allocate(&[Term::EMPTY.0])?;
        Ok(Heap { evaluator, root, new_handles: Vec::new() })
    }

    /// Finishes the erasures, and gives the run's figures.
    pub fn finish(self) -> Result<Stats, Error> {
        self.evaluator.reduce()?;
        let mut stats = self.evaluator.stats()?;
        // The root's cell is the host's.
        stats.counts.frees += 1;
        Ok(stats)
    }

    fn con(&mut self, left: Term, right: Term) -> Result<Term, Error> {
        Ok(Term::at(Tag::CON, self.evaluator.allocate(&[left.0, right.0])?))
    }

    /// Reduces `function ~ CON(result, argument)`, for the result.
    fn evaluate(&mut self, function: Term, argument: Term) -> Result<Term, Error> {
        let node = self.con(Term::at(Tag::VAR, self.root), argument)?;
        self.evaluator.push(function, node);
        self.evaluator.reduce()?;
        let result = Term(self.evaluator.read(self.root)?);
        self.evaluator.write(self.root, Term::EMPTY.0)?;
        Ok(result)
    }

    /// The value of a definition that takes nothing.
    pub fn call(&mut self, def: DefId) -> Result<Term, Error> {
        self.call_with(def, &[])
    }

    pub(crate) fn call_with(&mut self, def: DefId, arguments: &[Term]) -> Result<Term, Error> {
        let arguments = arguments.iter().try_rfold(Term::era(), |rest, &argument| self.con(argument, rest))?;
        self.evaluate(Term::reference(def.0), arguments)
    }

    /// The one word that it has allocated for itself.
    pub(crate) fn into_root(self) -> Addr {
        self.root
    }

    pub fn is_interruptible(&self) -> bool {
        self.evaluator.is_interruptible()
    }

    pub fn check_in(&mut self) -> Result<(), Error> {
        self.evaluator.check_in()
    }

    pub fn apply(&mut self, closure: Term, argument: Term) -> Result<Term, Error> {
        expect(closure.tag() == Tag::CLOSURE)?;
        self.evaluate(closure, argument)
    }

    /// Applies, to nothing, a closure from another heap.
    pub fn apply_message(&mut self, closure: Message) -> Result<Message, Error> {
        let closure = closure.unpack(self.evaluator)?;
        let result = self.apply(closure, enum_term(Known::Erased as u32))?;
        Message::pack(self.evaluator, result)
    }

    pub fn erase(&mut self, value: Term) {
        if value.is_counted() {
            self.evaluator.erase(value);
        }
    }

    /// Has given the reference up by the time it returns, so that what runs next finds a count that it can rely on.
    pub fn erase_now(&mut self, value: Term) -> Result<(), Error> {
        self.erase(value);
        self.evaluator.reduce()
    }

    /// The number of a value's constructor. Only reads.
    pub fn constructor(&mut self, value: Term) -> Result<CtorId, Error> {
        if value.is_enum() {
            return Ok(CtorId(value.payload() as u32));
        }
        if matches!(value.tag(), Tag::PACKED | Tag::CTOR) && value.label() < MOST_LABEL {
            return Ok(CtorId(value.label()));
        }
        expect(value.tag() == Tag::CTOR)?;
        Ok(CtorId(header_id(self.evaluator.read(value.addr())?)))
    }

    /// The fields of a constructor, which stay its own. Only reads.
    pub fn fields(&mut self, value: Term) -> Result<Vec<Term>, Error> {
        if matches!(value.tag(), Tag::CTOR | Tag::PACKED) && value.label() == Known::SCon as u32 {
            return Ok(self.uncons(value, Known::SCon, Known::SNil)?.into_iter().flat_map(<[_; 2]>::from).collect());
        }
        let count = if value.tag() == Tag::CTOR { header_fields(self.evaluator.read(value.addr())?) } else { 0 };
        (1..=count).map(|index| self.evaluator.read(value.addr().word(index)).map(Term)).collect()
    }

    /// Trades a reference to a constructor for one to each of its fields.
    pub fn open(&mut self, value: Term) -> Result<Vec<Term>, Error> {
        let fields = self.fields(value)?;
        if value.is_counted() && fields.last().is_some_and(|tail| tail.is_counted() && tail.addr() == value.addr()) {
            // The rest of a string is in the same node.
            return Ok(fields);
        }
        let is_shared = value.is_counted() && self.evaluator.read(value.addr())? >= 2 * ONE_REFERENCE;
        for (index, field) in (1..).zip(&fields).filter(|(_, field)| field.is_counted()) {
            if is_shared {
                let bits = self.evaluator.read(field.addr())?;
                self.evaluator.write(field.addr(), bits + ONE_REFERENCE)?;
            } else {
                self.evaluator.write(value.addr().word(index), enum_term(Known::Erased as u32).0)?;
            }
        }
        self.erase(value);
        Ok(fields)
    }

    /// The head and the tail of a list or a string that has these constructors, unless it is empty. Only reads.
    pub fn uncons(&mut self, list: Term, cons: Known, nil: Known) -> Result<Option<(Term, Term)>, Error> {
        if list == enum_term(nil as u32) {
            return Ok(None);
        }
        if cons == Known::SCon && list.is_short_string() {
            return Ok(Some((list.short_head(), list.short_tail())));
        }
        expect(list.tag() == Tag::CTOR)?;
        let mut word = |index| self.evaluator.read(list.addr().word(index));
        let bits = word(0)?;
        expect(header_id(bits) == cons as u32 && header_fields(bits) == 2)?;
        let (first, rest) = (Term(word(1)?), Term(word(2)?));
        Ok(Some(if cons == Known::SCon { (list.node_head(first), list.node_tail(first, rest)) } else { (first, rest) }))
    }

    /// The elements of a list or the characters of a string, which stay its own. Only reads.
    pub fn elements(&mut self, mut list: Term) -> Result<Vec<Term>, Error> {
        let mut elements = Vec::new();
        while let [head, tail] = self.fields(list)?[..] {
            elements.push(head);
            list = tail;
        }
        Ok(elements)
    }

    /// Only reads.
    pub(super) fn content(&mut self, value: Term) -> Result<Content, Error> {
        Ok(match value.tag() {
            Tag::WIDE => Content::Number(value.label(), self.evaluator.read(value.addr().word(1))?),
            _ if value.is_number() && !value.is_enum() => {
                Content::Number(value.scalar(), value.number_bits(value.scalar()))
            }
            _ => Content::Term(value),
        })
    }

    /// Only reads.
    pub(super) fn view(&mut self, boxed: Term) -> Result<View, Error> {
        self.evaluator.read_view(boxed)
    }

    /// A cell that is no record. Only reads.
    pub(super) fn cell(&mut self, cell: u32, addr: Addr) -> Result<Content, Error> {
        let bits = self.bits(addr, cell_size(cell))?;
        match cell {
            TERM_CELL => self.content(Term(bits)),
            _ if is_constructor(cell) => Ok(Content::Term(constructor_in(cell, bits))),
            _ => Ok(Content::Number(cell, bits)),
        }
    }

    /// The number of so many bytes at an address that is aligned for it.
    pub(super) fn bits(&mut self, addr: Addr, bytes: u32) -> Result<u64, Error> {
        let word = self.evaluator.read(Addr(addr.0 & !7))?;
        Ok(word >> (addr.0 % 8 * 8) & u64::MAX >> (64 - 8 * bytes))
    }

    /// Only reads.
    pub fn read_u64(&mut self, value: Term) -> Result<u64, Error> {
        match self.content(value)? {
            Content::Number(scalar, bits) if scalar == Scalar::U64 as u32 => Ok(bits),
            _ => Err(wrong_type()),
        }
    }

    pub fn make_u64(&mut self, bits: u64) -> Result<Term, Error> {
        Ok(Term::pack(Tag::WIDE, Scalar::U64 as u32, self.object(Tag::WIDE, 0, &[Term(bits)])?.payload()))
    }

    pub fn make(&mut self, constructor: Known, fields: &[Term]) -> Result<Term, Error> {
        if fields.is_empty() {
            Ok(enum_term(constructor as u32))
        } else {
            self.object(Tag::CTOR, constructor as u32, fields)
        }
    }

    /// With as many characters to a node as fit.
    pub fn make_string(&mut self, characters: impl DoubleEndedIterator<Item = char>) -> Result<Term, Error> {
        let empty = enum_term(Known::SNil as u32);
        let (mut first, mut rest) = (empty, empty);
        for character in characters.rev().map(|character| char_term(character.into())) {
            let mut longer = first.with_first(character);
            if longer == Term::EMPTY {
                if first != empty {
                    rest = self.make(Known::SCon, &[first, rest])?;
                }
                longer = character;
            }
            first = longer;
        }
        if first == empty || (rest == empty && first.is_short_string()) {
            Ok(first)
        } else {
            self.make(Known::SCon, &[first, rest])
        }
    }

    /// A handle with a second reference, which [`Heap::take_new_handles`] gives to whoever watches for its last use.
    pub fn make_handle(&mut self, number: u64) -> Result<Term, Error> {
        let words =
            [header(Known::Handle as u32, 1) + ONE_REFERENCE, Term::pack(Tag::SCALAR, Scalar::Nat as u32, number).0];
        let handle = object_term(Tag::CTOR, Known::Handle as u32, self.evaluator.allocate(&words)?);
        self.new_handles.push((number, handle));
        Ok(handle)
    }

    pub fn take_new_handles(&mut self) -> Vec<(u64, Term)> {
        std::mem::take(&mut self.new_handles)
    }

    /// Only reads.
    pub fn handle_number(&mut self, handle: Term) -> Result<u64, Error> {
        expect(handle.is_handle())?;
        Ok(Term(self.evaluator.read(handle.addr().word(1))?).payload())
    }

    /// Whether this is the only reference to a handle, and no copy of it has gone to another heap.
    pub fn is_last_use(&mut self, handle: Term) -> Result<bool, Error> {
        let is_here = Term(self.evaluator.read(handle.addr().word(1))?).label() == Scalar::Nat as u32;
        Ok(is_here && self.evaluator.read(handle.addr())? < 2 * ONE_REFERENCE)
    }

    /// A closure that captures nothing.
    pub fn closure(&mut self, def: DefId) -> Result<Term, Error> {
        self.object(Tag::CLOSURE, def.0, &[])
    }

    fn object(&mut self, tag: Tag, id: u32, fields: &[Term]) -> Result<Term, Error> {
        let words: Vec<_> =
            [header(id, fields.len() as u32)].into_iter().chain(fields.iter().map(|field| field.0)).collect();
        Ok(object_term(tag, id, self.evaluator.allocate(&words)?))
    }
}

/// Only a net written by hand can give the host a value of the wrong type.
pub fn wrong_type() -> Error {
    Error::from_cause(Cause::NoRule, [0, 0])
}

pub fn expect(is_well_typed: bool) -> Result<(), Error> {
    if is_well_typed { Ok(()) } else { Err(wrong_type()) }
}
