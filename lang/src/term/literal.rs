//! Literals: compact stand-ins for trees of constructors, opened one layer at a time.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::{Form, Known, Term};
use crate::number::Number;
use crate::typed::CtorId;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Literal {
    /// The bits are zero-extended.
    Number(Number, u64),
    String(Text),
    /// The low `width` bits, as found inside a number. A program cannot write this or a `Bit`.
    Word {
        width: u8,
        bits: u64,
    },
    Bit(bool),
}

/// The tail of a string, which shares the whole.
#[derive(Clone, Debug)]
pub(crate) struct Text {
    whole: Rc<Vec<u32>>,
    from: usize,
}

impl Text {
    pub fn codes(&self) -> &[u32] {
        &self.whole[self.from..]
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.codes() == other.codes()
    }
}

impl Eq for Text {}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.codes().hash(state);
    }
}

impl Term {
    /// The number that this is, if it is a `Nat` made of a literal, `Zero` and `Succ`.
    pub fn as_nat(&self, known: &Known) -> Option<u64> {
        let (mut inner, mut successors) = (self, 0);
        loop {
            match inner.form() {
                Form::Constructor(constructor, fields) if *constructor == known.wrapper(Number::Nat) => {
                    (inner, successors) = (fields.first()?, successors + 1);
                }
                Form::Constructor(constructor, _) if *constructor == known.zero => return Some(successors),
                Form::Literal(Literal::Number(Number::Nat, more)) => return more.checked_add(successors),
                _ => return None,
            }
        }
    }
}

impl Literal {
    pub fn string(codes: &[u32]) -> Self {
        Self::String(Text { whole: Rc::new(codes.to_vec()), from: 0 })
    }

    /// The outermost constructor and its fields.
    pub fn open(&self, known: &Known) -> (CtorId, SmallVec<[Literal; 2]>) {
        match *self {
            Self::Number(Number::Nat, 0) => (known.zero, smallvec![]),
            Self::Number(number, bits) => {
                let inner = match number.word_width() {
                    Some(width) => Self::Word { width, bits },
                    None if number == Number::Nat => Self::Number(Number::Nat, bits - 1),
                    None => Self::Number(Number::U32, bits),
                };
                (known.wrapper(number), smallvec![inner])
            }
            Self::String(ref text) => match text.codes().first() {
                None => (known.string_nil, smallvec![]),
                Some(&code) => {
                    let tail = Text { whole: text.whole.clone(), from: text.from + 1 };
                    (known.string_cons, smallvec![Self::Number(Number::Char, code.into()), Self::String(tail)])
                }
            },
            Self::Word { width: 0, .. } => (known.word_nil, smallvec![]),
            Self::Word { width, bits } => {
                (known.word_cons, smallvec![Self::Bit(bits & 1 == 1), Self::Word { width: width - 1, bits: bits >> 1 }])
            }
            Self::Bit(bit) => (known.bool(bit), smallvec![]),
        }
    }

    /// The number that opens to `constructor{self}`, if there is one.
    pub fn wrapped(&self, constructor: CtorId, known: &Known) -> Option<Literal> {
        let number = Number::ALL.into_iter().find(|&number| known.wrapper(number) == constructor)?;
        let bits = match (number, self) {
            (Number::Nat, &Self::Number(Number::Nat, below)) => below.checked_add(1)?,
            (Number::Char, &Self::Number(Number::U32, code)) => code,
            (_, &Self::Word { width, bits }) if number.word_width() == Some(width) => bits,
            _ => return None,
        };
        Some(Self::Number(number, bits))
    }
}
