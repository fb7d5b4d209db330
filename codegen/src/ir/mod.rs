//! The loop IR: typed SSA values in nested regions, with no gotos. `docs/ir.md` describes its text form.
//!
//! Reference counts and allocation are explicit, so a value may have any number of uses.

mod builder;
mod fold;
mod op;
mod routine;
mod schedule;
mod text;
mod validate;
mod walk;

use std::ops::{Index, IndexMut};

use bend_net::{Origin, Scalar};
pub use builder::{Builder, Renaming, prim};
pub use op::{Conversion, Effect, Field, For, Level, Measure, Op, Par, ParKind, Reindex};
pub use routine::Routine;
pub use schedule::{Parameter, Schedule};
use strum::{Display, EnumString};
pub use text::ParseError;
pub use walk::Definitions;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Module {
    pub functions: Vec<Function>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub u32);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    /// An identifier of C, which no other function has.
    pub name: String,
    pub linkage: Linkage,
    pub entry: Option<Entry>,
    /// The type of each value.
    pub types: Vec<Type>,
    pub results: Vec<Type>,
    /// Its parameters are the function's.
    pub body: Region,
    pub origin: Origin,
}

/// What the C compiler is to do with a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Linkage {
    /// Expand it at every call.
    Inline,
    /// As it sees fit.
    #[default]
    Auto,
    /// Compile it once: neither expand nor clone it.
    Single,
    /// Never expand it. It runs once, or seldom.
    Cold,
    /// Never expand it, and spend little time on it.
    Light,
    /// Spend no time on it.
    Unoptimised,
}

/// How code outside the module gets to a function. The numbers are those of definitions in the Book.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// The reducer calls it with the address of the arguments, which it replaces with the results.
    Reducer(u32),
    /// It takes a closure and an argument.
    Closure(u32),
    /// It takes a closure and two arguments.
    Curried(u32),
    /// Support code calls it by name.
    Named,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Value(Value),
    /// Its bits, zero-extended.
    Const(Scalar, u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Scalar(Scalar),
    /// With this many lanes.
    Vector(Scalar, u8),
    /// The machine's uniform word.
    Term,
    /// The address of a word.
    Addr,
    View(Ownership),
}

/// Who else may touch a view's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Ownership {
    /// Nobody: no other view that is in use names them.
    Unique,
    /// Anybody may read them, and nobody writes.
    Frozen,
    /// `@unsafe` code may write them through another view.
    Shared,
    /// They lie in the shared memory of a GPU's thread block, whose threads may all write them.
    Staged,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    pub op: Op,
    pub args: Vec<Operand>,
    pub results: Vec<Value>,
    pub regions: Vec<Region>,
    pub origin: Origin,
}

/// Instructions in order. They may use any value that is defined before them, here or in a region around this one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Region {
    pub params: Vec<Value>,
    pub insts: Vec<Inst>,
    pub exit: Exit,
    /// What it takes to the exit.
    pub args: Vec<Operand>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Exit {
    /// To the instruction that holds the region.
    Yield,
    /// To the start of the innermost `loop`. Like the next two, it never leaves a `for` or a `par`.
    Continue,
    /// Out of the innermost `loop`.
    Break,
    Return,
    /// No run gets here.
    #[default]
    Unreachable,
}

impl Type {
    pub const BOOL: Type = Type::Scalar(Scalar::Enum);
    pub const FLAG: Type = Type::Scalar(Scalar::Flag);
    pub const CASE: Type = Type::Scalar(Scalar::Case);
    pub const NAT: Type = Type::Scalar(Scalar::Nat);
    pub const U32: Type = Type::Scalar(Scalar::U32);
    pub const U64: Type = Type::Scalar(Scalar::U64);
    /// That of loop counters, and of the indices of cells.
    pub const INDEX: Type = Type::Scalar(Scalar::I64);

    pub fn is_view(self) -> bool {
        matches!(self, Type::View(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::Scalar(scalar) | Type::Vector(scalar, _) if matches!(scalar, Scalar::F32 | Scalar::F64))
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Type::Scalar(_)) && !self.is_float()
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Type::Scalar(Scalar::I16 | Scalar::I32 | Scalar::I64))
    }

    pub fn scalar(self) -> Option<Scalar> {
        if let Type::Scalar(scalar) = self { Some(scalar) } else { None }
    }

    /// Its size in a variable.
    pub fn bytes(self) -> u32 {
        match self {
            Type::Scalar(Scalar::U8 | Scalar::Flag) => 1,
            Type::Scalar(Scalar::U16 | Scalar::I16) => 2,
            Type::Scalar(Scalar::Enum | Scalar::Case | Scalar::Char | Scalar::U32 | Scalar::I32 | Scalar::F32) => 4,
            Type::Scalar(_) | Type::Term | Type::Addr => 8,
            Type::Vector(scalar, lanes) => Type::Scalar(scalar).bytes() * u32::from(lanes),
            Type::View(_) => 32,
        }
    }
}

impl Operand {
    pub const FALSE: Operand = Operand::Const(Scalar::Enum, 0);
    pub const TRUE: Operand = Operand::Const(Scalar::Enum, 1);

    pub fn u32(number: u32) -> Operand {
        Operand::Const(Scalar::U32, number.into())
    }

    pub fn u64(number: u64) -> Operand {
        Operand::Const(Scalar::U64, number)
    }

    pub const fn index(number: i64) -> Operand {
        Operand::Const(Scalar::I64, number as u64)
    }

    pub fn bool(truth: bool) -> Operand {
        Operand::Const(Scalar::Enum, truth.into())
    }

    /// An integer of this type, with as many of the number's low bits as it holds.
    pub fn integer(scalar: Scalar, number: i64) -> Operand {
        Operand::Const(scalar, number as u64 & (u64::MAX >> (64 - 8 * Type::Scalar(scalar).bytes())))
    }

    pub fn value(self) -> Option<Value> {
        if let Operand::Value(value) = self { Some(value) } else { None }
    }

    /// The number that a constant integer stands for. A `u64` above `i64::MAX` comes out negative.
    pub fn constant(self) -> Option<i64> {
        match self {
            Operand::Const(Scalar::F32 | Scalar::F64, _) | Operand::Value(_) => None,
            Operand::Const(Scalar::I16, bits) => Some((bits as i16).into()),
            Operand::Const(Scalar::I32, bits) => Some((bits as i32).into()),
            Operand::Const(_, bits) => Some(bits as i64),
        }
    }

    pub fn ty(self, types: &[Type]) -> Type {
        match self {
            Operand::Value(value) => value.ty(types),
            Operand::Const(scalar, _) => Type::Scalar(scalar),
        }
    }
}

impl Value {
    pub fn ty(self, types: &[Type]) -> Type {
        types[self.0 as usize]
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Operand {
        Operand::Value(value)
    }
}

pub fn operands(values: &[Value]) -> Vec<Operand> {
    values.iter().copied().map(Operand::Value).collect()
}

impl Function {
    pub fn param_types(&self) -> Vec<Type> {
        self.body.params.iter().map(|param| param.ty(&self.types)).collect()
    }
}

impl Module {
    pub fn ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    pub fn add(&mut self, function: Function) -> FunctionId {
        self.functions.push(function);
        FunctionId(self.functions.len() as u32 - 1)
    }
}

impl FunctionId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Index<FunctionId> for Module {
    type Output = Function;

    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }
}

impl IndexMut<FunctionId> for Module {
    fn index_mut(&mut self, id: FunctionId) -> &mut Function {
        &mut self.functions[id.index()]
    }
}
