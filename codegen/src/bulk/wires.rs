//! How the values on wires are spelled, in the C that binds a job to its operator.

use bend_net::Type;

use crate::ir::{self, Conversion, Ownership};
use crate::print;

fn in_ir(ty: Type) -> ir::Type {
    match ty {
        Type::Any => ir::Type::Term,
        Type::Scalar(scalar) => ir::Type::Scalar(scalar),
        Type::Array | Type::Frozen => ir::Type::View(Ownership::Shared),
    }
}

pub fn c_type(ty: Type) -> String {
    print::c_type(in_ir(ty))
}

pub fn results_type(types: &[Type]) -> String {
    print::results_type(&types.iter().copied().map(in_ir).collect::<Vec<_>>())
}

/// The type that a cell stores for a wire of this one.
pub fn stored(ty: Type) -> Type {
    if crate::build::stored(in_ir(ty)) == ir::Type::Term { Type::Any } else { ty }
}

/// Consumes a term for the value that it is, or a value for its term.
pub fn convert(value: &str, from: Type, to: Type) -> String {
    match from {
        _ if from == to => value.to_owned(),
        Type::Any => print::conversion(Conversion::Unbox, in_ir(to), value),
        _ => print::conversion(Conversion::Box, in_ir(from), value),
    }
}
