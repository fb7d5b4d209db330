//! The defs that another language may call, and the types of what crosses.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use crate::{CtorId, DefId, Flat, Scalar};

/// The request by which an exported action gives its result to the event loop.
pub const RETURN: &str = "$return";

/// A root of a Book. It takes a term for each parameter, and gives one.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Export {
    pub def: DefId,
    pub signature: Signature,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Signature {
    pub name: String,
    pub params: Vec<Param>,
    pub result: Type,
    /// Whether the def gives an `IO` of that.
    pub is_action: bool,
    /// What each [`Type::Recursive`] in it stands for. A number means the same in all of a program's signatures.
    pub recursive: BTreeMap<u32, Type>,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Param {
    pub name: String,
    pub ty: Type,
    /// Whether a tensor in it may have a last stride other than one, which makes for slower code.
    pub is_strided: bool,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Type {
    Unit,
    Bool,
    Number(#[serde(with = "by_number")] Scalar),
    String,
    /// Of two or more: pairs that nest to the right.
    Tuple(Vec<Type>),
    List(Box<Type>),
    /// Never of another, since a caller could not tell their `None`s apart. That is a [`Type::Data`].
    Maybe(Box<Type>),
    Tensor(Tensor),
    Data(Data),
    /// A datatype that holds itself: its key in [`Signature::recursive`], and its name. It has no [`Type::parts`].
    Recursive(u32, String),
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Tensor {
    /// `Bool`, or else one that is [flat](Type::flat).
    pub cell: Box<Type>,
    /// What `View::cell` holds. For a record, it has only the size until the program has been lowered.
    pub stored: u32,
    pub rank: u32,
    pub passing: Passing,
    /// Whether it is an `Array` or a `Frozen`, whose length is a power of two.
    pub is_array: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Passing {
    /// Frozen: the def reads the caller's cells.
    Lent,
    /// Owned, and proved to be given back: the def writes the caller's cells.
    InPlace,
    /// Owned: the def gets a copy.
    Owned,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Data {
    pub name: String,
    pub variants: Vec<Variant>,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Variant {
    pub name: String,
    /// Its number in the Book, or in the checked program until that has been lowered.
    pub constructor: u32,
    pub fields: Vec<(String, Type)>,
}

impl Tensor {
    /// That of its cells, unless they are records.
    pub fn scalar(&self) -> Option<Scalar> {
        Scalar::from_repr(self.stored)
    }
}

impl Type {
    /// How it lies in a cell, if it is a fixed-width number or a record of such.
    pub fn flat(&self) -> Option<Flat> {
        match self {
            Type::Number(Scalar::Nat | Scalar::Char) => None,
            &Type::Number(scalar) => Some(Flat::Leaf(scalar)),
            Type::Data(Data { variants, .. })
                if let [only] = &variants[..]
                    && !only.fields.is_empty() =>
            {
                let fields = only.fields.iter().map(|(_, ty)| ty.flat()).collect::<Option<_>>()?;
                Some(Flat::Record(CtorId(only.constructor), fields))
            }
            _ => None,
        }
    }

    /// The types directly within it.
    pub fn parts(&self) -> Vec<&Type> {
        match self {
            Type::Tuple(parts) => parts.iter().collect(),
            Type::List(part) | Type::Maybe(part) => vec![part],
            Type::Data(data) => data.variants.iter().flat_map(|variant| &variant.fields).map(|(_, ty)| ty).collect(),
            _ => Vec::new(),
        }
    }

    pub fn parts_mut(&mut self) -> Vec<&mut Type> {
        match self {
            Type::Tuple(parts) => parts.iter_mut().collect(),
            Type::List(part) | Type::Maybe(part) => vec![part],
            Type::Data(data) => data.variants.iter_mut().flat_map(|it| &mut it.fields).map(|(_, ty)| ty).collect(),
            _ => Vec::new(),
        }
    }
}

impl Signature {
    /// Those of the parameters and the result, and the recursive ones that they refer to.
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.params.iter().map(|param| &param.ty).chain([&self.result]).chain(self.recursive.values())
    }

    pub fn types_mut(&mut self) -> impl Iterator<Item = &mut Type> {
        self.params.iter_mut().map(|param| &mut param.ty).chain([&mut self.result]).chain(self.recursive.values_mut())
    }

    /// Those that a value of one of its types may hold.
    pub fn tensors<'a>(&'a self, ty: &'a Type) -> Vec<&'a Tensor> {
        let (mut left, mut seen, mut tensors) = (vec![ty], Vec::new(), Vec::new());
        while let Some(ty) = left.pop() {
            match ty {
                Type::Tensor(tensor) => tensors.push(tensor),
                Type::Recursive(key, _) if !seen.contains(key) => {
                    seen.push(*key);
                    left.push(&self.recursive[key]);
                }
                _ => left.extend(ty.parts()),
            }
        }
        tensors
    }
}

/// As the source would have it, but for a datatype's arguments.
impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Type::Unit => f.write_str("Unit"),
            Type::Bool => f.write_str("Bool"),
            Type::Number(scalar) => write!(f, "{scalar:?}"),
            Type::String => f.write_str("String"),
            Type::Tuple(parts) => {
                let spell = |ty: &Type| if let Type::Tuple(_) = ty { format!("({ty})") } else { ty.to_string() };
                f.write_str(&parts.iter().map(spell).collect::<Vec<_>>().join(" & "))
            }
            Type::List(element) => write!(f, "List<{element}>"),
            Type::Maybe(value) => write!(f, "Maybe<{value}>"),
            &Type::Tensor(Tensor { ref cell, rank, passing, is_array, .. }) => {
                let sign = if passing == Passing::Lent { "&" } else { "" };
                match rank {
                    _ if is_array => write!(f, "{sign}Array<{cell}>"),
                    1 => write!(f, "{sign}Slice<{cell}>"),
                    2 => write!(f, "{sign}Tile<{cell}>"),
                    _ => write!(f, "{sign}Tensor<{cell}, {rank}n>"),
                }
            }
            Type::Data(Data { name, .. }) | Type::Recursive(_, name) => f.write_str(name),
        }
    }
}

impl Display for Signature {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let params: Vec<_> = self.params.iter().map(|param| format!("{}: {}", param.name, param.ty)).collect();
        write!(f, "{}({}) -> ", self.name, params.join(", "))?;
        if self.is_action { write!(f, "IO({})", self.result) } else { self.result.fmt(f) }
    }
}

mod by_number {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::Scalar;

    pub fn serialize<S: Serializer>(scalar: &Scalar, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(*scalar as u32)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Scalar, D::Error> {
        Scalar::from_repr(u32::deserialize(deserializer)?).ok_or_else(|| Error::custom("no scalar has this number"))
    }
}
