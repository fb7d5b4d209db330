//! What a constructor stands for. Those of numbers and arrays describe only a model.

use bend_net::Type;

use crate::typed::{CtorId, DefId, Program};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Meaning {
    Zero,
    Succ,
    Char,
    /// A number and its bits as a `Word`, between which two defs of Base convert.
    Word {
        open: DefId,
        close: DefId,
    },
    /// A view of one cell, or of more. The type is that of an array or of a frozen array.
    Leaf(Type),
    Node(Type),
    /// A step of an action. An effect's request has the same type, and no arm matches that.
    Step,
    Data,
}

impl Meaning {
    pub fn of(program: &dyn Program, constructor: CtorId) -> Meaning {
        let declared = program.constructor(constructor);
        let base = |verb| program.base_def(&format!("${}.{verb}", declared.name));
        match declared.name.as_str() {
            _ if !declared.in_base => Meaning::Data,
            "Zero" => Meaning::Zero,
            "Succ" => Meaning::Succ,
            "Chr" => Meaning::Char,
            "ALeaf" => Meaning::Leaf(Type::Array),
            "ANode" => Meaning::Node(Type::Array),
            "FLeaf" => Meaning::Leaf(Type::Frozen),
            "FNode" => Meaning::Node(Type::Frozen),
            "Emit" | "Halt" => Meaning::Step,
            _ => base("to_word")
                .zip(base("from_word"))
                .map_or(Meaning::Data, |(open, close)| Meaning::Word { open, close }),
        }
    }
}
