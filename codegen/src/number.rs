//! How a number is worked out and kept in a cell, for a rule and for its strips alike.

use bend_net::{Index, Prim, Type};

pub fn operate(prim: Prim, operands: &[String]) -> String {
    let call = format!("{}({})", prim.entry().c_name, operands.join(", "));
    if prim.entry().checked { format!("Machine_checked_nat(m, {call})") } else { call }
}

/// The type that a cell stores for a wire of this one.
pub fn stored(ty: Type) -> Type {
    if matches!(ty, Type::ENUM | Type::NAT) { Type::Any } else { ty }
}

/// An index that lies within the view.
pub fn wrapped(view: &str, index: &str, mode: Index) -> String {
    match mode {
        Index::Masked => format!("WRAP({view}, {index})"),
        Index::Exact => index.to_owned(),
    }
}
