//! Translates the arguments of a request into Rust values, and Rust values into answers.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use rustix::io::Errno;

use super::data::{self, Dtype};
use super::system::{Unit, strerror};
use super::table::Handle;
use bend_machine::cell::cell_of;
use bend_machine::geometry::View;
use bend_machine::known::Known;
use bend_machine::state::Cause;
use bend_machine::term::{MOST_PAYLOAD, Tag, Term};
use bend_net::Scalar;
use bend_runtime::Error;
use bend_runtime::host::{Heap, expect, wrong_type};

/// A `String`. It leaves a program as UTF-8, and each maximal invalid sequence enters one as U+FFFD.
pub struct Text(pub Vec<u8>);

/// A list of `U32`, one for each byte.
pub struct Bytes(pub Vec<u8>);

/// A `U64`.
pub struct Wide(pub u64);

/// A tensor with no cells, which stands for its type.
#[derive(Clone, Copy)]
pub struct Sample {
    pub dtype: Dtype,
    pub rank: u32,
}

pub fn shape_of(view: View) -> Vec<u32> {
    view.extents[..view.rank as usize].to_vec()
}

/// A shape of 1 to 6 axes, which has no cells yet.
pub fn view_of(cell: u32, shape: &[u32]) -> View {
    let line = View { rank: shape.len() as u32, ..View::line(0, cell) };
    (0..).zip(shape).fold(line, |view, (axis, &extent)| view.with_axis(axis, extent, 0))
}

/// A handle that an effect will answer again. It keeps the program's reference, so that nothing closes it meanwhile.
#[derive(Clone, Copy)]
pub struct Held {
    pub handle: Handle,
    term: Term,
}

/// An answer that was made away from the heap.
pub type Answer = Box<dyn Encode + Send>;

/// The two forms in which files and sockets carry data.
pub trait Payload: Encode + Send + 'static {
    /// The argument of an effect that writes this form.
    type Outgoing: Decode + Send + 'static;
    const UNIT: Unit;

    fn from_bytes(bytes: Vec<u8>) -> Self;
    fn to_bytes(outgoing: Self::Outgoing) -> Result<Vec<u8>, Errno>;
}

impl Payload for Text {
    type Outgoing = Text;
    const UNIT: Unit = Unit::Character;

    fn from_bytes(bytes: Vec<u8>) -> Text {
        Text(bytes)
    }

    fn to_bytes(text: Text) -> Result<Vec<u8>, Errno> {
        Ok(text.0)
    }
}

impl Payload for Bytes {
    type Outgoing = Vec<u32>;
    const UNIT: Unit = Unit::Byte;

    fn from_bytes(bytes: Vec<u8>) -> Bytes {
        Bytes(bytes)
    }

    fn to_bytes(words: Vec<u32>) -> Result<Vec<u8>, Errno> {
        words.into_iter().map(|word| u8::try_from(word).map_err(|_| Errno::INVAL)).collect()
    }
}

pub trait Decode: Sized {
    /// Only reads the term.
    fn read(heap: &mut Heap, term: Term) -> Result<Self, Error>;

    /// Uses the term up.
    fn take(heap: &mut Heap, term: Term) -> Result<Self, Error> {
        let value = Self::read(heap, term)?;
        heap.erase(term);
        Ok(value)
    }
}

fn payload(scalar: Scalar, term: Term) -> Result<u64, Error> {
    expect(term.tag() == Tag::SCALAR && term.label() == scalar as u32)?;
    Ok(term.payload())
}

/// A value that the loop passes on without looking at it.
impl Decode for Term {
    fn read(_: &mut Heap, term: Term) -> Result<Term, Error> {
        Ok(term)
    }

    fn take(_: &mut Heap, term: Term) -> Result<Term, Error> {
        Ok(term)
    }
}

impl Decode for u32 {
    fn read(_: &mut Heap, term: Term) -> Result<u32, Error> {
        Ok(payload(Scalar::U32, term)? as u32)
    }
}

impl Decode for bool {
    fn read(heap: &mut Heap, term: Term) -> Result<bool, Error> {
        Ok(heap.constructor(term)? == Known::True.into())
    }
}

impl Decode for Wide {
    fn read(heap: &mut Heap, term: Term) -> Result<Wide, Error> {
        heap.read_u64(term).map(Wide)
    }
}

/// Any number of the type stands for it.
impl Decode for Dtype {
    fn read(_: &mut Heap, term: Term) -> Result<Dtype, Error> {
        Dtype::of(cell_of(term)).ok_or_else(wrong_type)
    }
}

impl Decode for Sample {
    fn read(heap: &mut Heap, term: Term) -> Result<Sample, Error> {
        let view = heap.any_tensor(term)?;
        Ok(Sample { dtype: Dtype::of(view.cell).ok_or_else(wrong_type)?, rank: view.rank })
    }
}

impl Decode for String {
    fn read(heap: &mut Heap, term: Term) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(&Text::read(heap, term)?.0).into_owned())
    }
}

impl Decode for PathBuf {
    fn read(heap: &mut Heap, term: Term) -> Result<PathBuf, Error> {
        Ok(OsString::from_vec(Text::read(heap, term)?.0).into())
    }
}

impl<T: Decode> Decode for Option<T> {
    fn read(heap: &mut Heap, term: Term) -> Result<Option<T>, Error> {
        heap.fields(term)?.first().map(|&value| T::read(heap, value)).transpose()
    }
}

impl Decode for Handle {
    fn read(heap: &mut Heap, term: Term) -> Result<Handle, Error> {
        heap.handle_number(term).map(Handle)
    }
}

impl Decode for Held {
    fn read(heap: &mut Heap, term: Term) -> Result<Held, Error> {
        Ok(Held { handle: Handle::read(heap, term)?, term })
    }

    fn take(heap: &mut Heap, term: Term) -> Result<Held, Error> {
        Held::read(heap, term)
    }
}

/// A surrogate is encoded like any other code, and a code past Unicode as U+FFFD.
impl Decode for Text {
    fn read(heap: &mut Heap, mut string: Term) -> Result<Text, Error> {
        let mut bytes = Vec::with_capacity(64);
        while let Some((character, rest)) = heap.uncons(string, Known::SCon, Known::SNil)? {
            match payload(Scalar::Char, character)? as u32 {
                code @ ..0x80 => bytes.push(code as u8),
                code @ 0xD800..0xE000 => {
                    bytes.extend([0xED, 0x80 | (code >> 6 & 0x3F) as u8, 0x80 | (code & 0x3F) as u8]);
                }
                code => {
                    let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
                    bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
                }
            }
            string = rest;
        }
        Ok(Text(bytes))
    }
}

impl<T: Decode> Decode for Vec<T> {
    fn read(heap: &mut Heap, mut list: Term) -> Result<Vec<T>, Error> {
        let mut elements = Vec::new();
        while let Some((head, tail)) = heap.uncons(list, Known::Con, Known::Nil)? {
            elements.push(T::read(heap, head)?);
            list = tail;
        }
        Ok(elements)
    }
}

/// A tuple with one part for each field.
pub trait Arguments: Sized {
    /// Uses the fields up.
    fn take(heap: &mut Heap, fields: &[Term]) -> Result<Self, Error>;
}

macro_rules! arguments {
    ($($index:literal: $Type:ident),*) => {
        impl<$($Type: Decode),*> Arguments for ($($Type,)*) {
            fn take(heap: &mut Heap, fields: &[Term]) -> Result<Self, Error> {
                expect(fields.len() == [$($index),*].len())?;
                Ok(($($Type::take(heap, fields[$index])?,)*))
            }
        }
    };
}

impl Arguments for () {
    fn take(_: &mut Heap, fields: &[Term]) -> Result<(), Error> {
        expect(fields.is_empty())
    }
}

arguments!(0: A);
arguments!(0: A, 1: B);
arguments!(0: A, 1: B, 2: C);
arguments!(0: A, 1: B, 2: C, 3: D);
arguments!(0: A, 1: B, 2: C, 3: D, 4: E);

pub trait Encode {
    /// To be called once, since a term inside the value moves into the result.
    fn encode(&self, heap: &mut Heap) -> Result<Term, Error>;
}

fn number(scalar: Scalar, bits: impl Into<u64>) -> Term {
    Term::pack(Tag::SCALAR, scalar as u32, bits.into())
}

fn list(heap: &mut Heap, elements: impl DoubleEndedIterator<Item = Term>) -> Result<Term, Error> {
    let end = heap.make(Known::Nil, &[])?;
    elements.rev().try_fold(end, |rest, element| heap.make(Known::Con, &[element, rest]))
}

fn wrap(heap: &mut Heap, constructor: Known, content: &impl Encode) -> Result<Term, Error> {
    let content = content.encode(heap)?;
    heap.make(constructor, &[content])
}

impl Encode for Term {
    fn encode(&self, _: &mut Heap) -> Result<Term, Error> {
        Ok(*self)
    }
}

impl Encode for () {
    fn encode(&self, heap: &mut Heap) -> Result<Term, Error> {
        heap.make(Known::Unit, &[])
    }
}

impl Encode for bool {
    fn encode(&self, heap: &mut Heap) -> Result<Term, Error> {
        heap.make(if *self { Known::True } else { Known::False }, &[])
    }
}

impl Encode for u32 {
    fn encode(&self, _: &mut Heap) -> Result<Term, Error> {
        Ok(number(Scalar::U32, *self))
    }
}

/// A `Nat`.
impl Encode for u64 {
    fn encode(&self, _: &mut Heap) -> Result<Term, Error> {
        if *self > MOST_PAYLOAD {
            return Err(Error::from_cause(Cause::NatOverflow, [0, 0]));
        }
        Ok(number(Scalar::Nat, *self))
    }
}

impl Encode for Wide {
    fn encode(&self, heap: &mut Heap) -> Result<Term, Error> {
        heap.make_u64(self.0)
    }
}

impl Encode for Held {
    fn encode(&self, _: &mut Heap) -> Result<Term, Error> {
        Ok(self.term)
    }
}

/// One that is new.
impl Encode for Handle {
    fn encode(&self, heap: &mut Heap) -> Result<Term, Error> {
        heap.make_handle(self.0)
    }
}

impl Encode for Text {
    fn encode(&self, heap: &mut Heap) -> Result<Term, Error> {
        // The standard library replaces maximal invalid sequences, just as the WHATWG decoder does.
        let text = String::from_utf8_lossy(&self.0);
        heap.make_string(text.chars())
    }
}

impl Encode for Bytes {
    fn encode(&self, heap: &mut Heap) -> Result<Term, Error> {
        list(heap, self.0.iter().map(|&byte| number(Scalar::U32, byte)))
    }
}

impl<T: Encode> Encode for Vec<T> {
    fn encode(&self, heap: &mut Heap) -> Result<Term, Error> {
        let elements: Vec<_> = self.iter().map(|element| element.encode(heap)).collect::<Result<_, _>>()?;
        list(heap, elements.into_iter())
    }
}

impl<A: Encode, B: Encode> Encode for (A, B) {
    fn encode(&self, heap: &mut Heap) -> Result<Term, Error> {
        let parts = [self.0.encode(heap)?, self.1.encode(heap)?];
        heap.make(Known::Tuple, &parts)
    }
}

impl<T: Encode> Encode for Option<T> {
    fn encode(&self, heap: &mut Heap) -> Result<Term, Error> {
        match self {
            Some(value) => wrap(heap, Known::Some, value),
            None => heap.make(Known::None, &[]),
        }
    }
}

fn failure(heap: &mut Heap, errno: Errno, text: String) -> Result<Term, Error> {
    wrap(heap, Known::Fail, &(errno.raw_os_error() as u32, Text(text.into())))
}

impl<T: Encode> Encode for io::Result<T> {
    fn encode(&self, heap: &mut Heap) -> Result<Term, Error> {
        match self {
            Ok(value) => wrap(heap, Known::Done, value),
            Err(error) => {
                let errno = Errno::from_io_error(error).unwrap_or(Errno::IO);
                failure(heap, errno, strerror(errno))
            }
        }
    }
}

/// The outcome of an effect whose type has no place for a failure, which therefore stops the run.
impl Encode for Result<(), Error> {
    fn encode(&self, heap: &mut Heap) -> Result<Term, Error> {
        self.as_ref().map_err(|error| Error::FailStop(error.to_string()))?.encode(heap)
    }
}

impl<T: Encode> Encode for data::Result<T> {
    fn encode(&self, heap: &mut Heap) -> Result<Term, Error> {
        match self {
            Ok(value) => wrap(heap, Known::Done, value),
            Err(data::Failure { errno, text }) => failure(heap, *errno, text.clone()),
        }
    }
}
