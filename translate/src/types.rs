//! The types of portable Rust, and the inference of those of unsuffixed literals.

use std::collections::HashMap;
use std::rc::Rc;

use proc_macro2::LineColumn;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Int {
    pub name: &'static str,
    pub bits: u32,
    pub signed: bool,
}

impl Int {
    pub const I32: Self = Self { name: "i32", bits: 32, signed: true };
    pub const U32: Self = Self { name: "u32", bits: 32, signed: false };
    pub const U64: Self = Self { name: "u64", bits: 64, signed: false };
    pub const USIZE: Self = Self { name: "usize", bits: 64, signed: false };

    fn named(name: &str) -> Option<Self> {
        let names = ["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize"];
        let name = names.into_iter().find(|known| *known == name)?;
        Some(Self { name, bits: name[1..].parse().unwrap_or(64), signed: name.starts_with('i') })
    }

    pub fn max(self) -> u64 {
        u64::MAX >> (64 - self.bits + u32::from(self.signed))
    }

    /// Whether C computes with it as an `int`.
    pub fn is_promoted(self) -> bool {
        self.bits < 32
    }

    /// The type in which C's arithmetic on it wraps.
    pub fn wrapping(self) -> Self {
        match self {
            Self { signed: false, bits: 32.., .. } => self,
            Self { bits: 64, .. } => Self::U64,
            _ => Self::U32,
        }
    }

    pub fn suffix(self) -> &'static str {
        match (self.bits, self.signed) {
            (64, false) => "ull",
            (64, true) => "ll",
            (32, false) => "u",
            _ => "",
        }
    }
}

#[derive(Clone)]
pub enum Ty {
    Unit,
    Never,
    Bool,
    Int(Int),
    Float(&'static str),
    /// A newtype, struct or enum, by its name in C.
    Named(String),
    Array(Box<Ty>, Rc<syn::Expr>),
    Reference(Box<Ty>),
    Pointer,
    /// The type, not yet known, of the unsuffixed literal at this place.
    Literal {
        at: LineColumn,
        float: bool,
    },
}

impl Ty {
    pub fn primitive(name: &str) -> Option<Self> {
        match name {
            "bool" => Some(Self::Bool),
            "f32" => Some(Self::Float("f32")),
            "f64" => Some(Self::Float("f64")),
            _ => Int::named(name).map(Self::Int),
        }
    }

    /// Rust's choice for a literal that nothing constrains.
    pub fn or_default(&self) -> Self {
        match self {
            Self::Literal { float: true, .. } => Self::Float("f64"),
            Self::Literal { float: false, .. } => Self::Int(Int::I32),
            known => known.clone(),
        }
    }

    /// Its name in C, less any declarator.
    pub fn name(&self) -> &str {
        match self {
            Self::Unit | Self::Never | Self::Pointer => "void",
            Self::Bool => "bool",
            Self::Int(int) => int.name,
            Self::Float(name) => name,
            Self::Named(name) => name,
            Self::Array(inner, _) | Self::Reference(inner) => inner.name(),
            Self::Literal { float: true, .. } => "f64",
            Self::Literal { float: false, .. } => "i32",
        }
    }

    pub fn is_void(&self) -> bool {
        matches!(self, Self::Unit | Self::Never)
    }
}

/// What the uses of a body's literals have shown about their types.
#[derive(Default)]
pub struct Inference(HashMap<LineColumn, Ty>);

impl Inference {
    pub fn resolve(&self, ty: &Ty) -> Ty {
        match ty {
            Ty::Literal { at, .. } => self.0.get(at).map_or_else(|| ty.clone(), |bound| self.resolve(bound)),
            _ => ty.clone(),
        }
    }

    /// Records that `a` and `b` are one type, which it returns. Telling when they cannot be is left to rustc.
    pub fn unify(&mut self, a: &Ty, b: &Ty) -> Ty {
        match (self.resolve(a), self.resolve(b)) {
            (Ty::Never, other) | (other, Ty::Never) => other,
            (Ty::Literal { at: a, .. }, same @ Ty::Literal { at: b, .. }) if a == b => same,
            (Ty::Literal { at, .. }, other) | (other, Ty::Literal { at, .. }) => {
                self.0.insert(at, other.clone());
                other
            }
            (Ty::Array(a, length), Ty::Array(b, _)) => Ty::Array(Box::new(self.unify(&a, &b)), length),
            (Ty::Reference(a), Ty::Reference(b)) => Ty::Reference(Box::new(self.unify(&a, &b))),
            (a, _) => a,
        }
    }
}
