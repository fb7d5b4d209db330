//! How types and numbers are spelled in C.

use std::fmt::Display;

use bend_net::Scalar;
use itertools::Itertools;

use crate::ir::{Conversion, Operand, Ownership, Type};

pub fn c_type(ty: Type) -> String {
    match ty {
        Type::Term => "Term".into(),
        Type::Addr => "Addr".into(),
        Type::View(Ownership::Staged) => "Staged".into(),
        Type::View(_) => "View".into(),
        Type::Scalar(Scalar::Enum | Scalar::Case | Scalar::Char) => "u32".into(),
        Type::FLAG => "u8".into(),
        Type::NAT => "u64".into(),
        Type::Scalar(_) => ty.to_string(),
        Type::Vector(scalar, lanes) => format!("VECTOR({}, {lanes})", c_type(Type::Scalar(scalar))),
    }
}

/// One result has its own type, and several share a record.
pub fn results_type(types: &[Type]) -> String {
    match types {
        [] => "void".into(),
        [only] => c_type(*only),
        _ => format!("Results_{}", types.iter().map(|&ty| c_type(ty)).join("_")),
    }
}

pub fn results_declaration(types: &[Type]) -> Option<String> {
    let fields: String = types.iter().enumerate().map(|(index, &ty)| format!("{} r{index}; ", c_type(ty))).collect();
    (types.len() > 1).then(|| format!("typedef struct {{ {fields}}} {};", results_type(types)))
}

/// The statement that returns these values.
pub fn give(types: &[Type], values: &[String]) -> String {
    match values {
        [] => "return;".into(),
        [only] => format!("return {only};"),
        _ => format!("return STRUCT({}, {});", results_type(types), values.join(", ")),
    }
}

/// The parts of a variable that holds `count` results.
pub fn unpack_results(variable: &str, count: usize) -> Vec<String> {
    (0..count).map(|index| if count == 1 { variable.to_owned() } else { format!("{variable}.r{index}") }).collect()
}

pub fn literal(scalar: Scalar, bits: u64) -> String {
    match scalar {
        Scalar::F32 => format!("f32_from_bits({bits:#x}u)"),
        Scalar::F64 => format!("f64_from_bits({bits:#x}ull)"),
        Scalar::I16 => format!("(i16){bits}u"),
        Scalar::I32 => format!("(i32){bits}u"),
        Scalar::I64 if bits as i64 != i64::MIN => format!("{}ll", bits as i64),
        Scalar::I64 => format!("(i64){bits}ull"),
        Scalar::Nat | Scalar::U64 => format!("{bits}ull"),
        Scalar::Enum | Scalar::Flag | Scalar::Case | Scalar::Char | Scalar::U8 | Scalar::U16 | Scalar::U32 => {
            format!("{bits}u")
        }
    }
}

pub fn operand(operand: Operand) -> String {
    match operand {
        Operand::Value(value) => format!("v{}", value.0),
        Operand::Const(scalar, bits) => literal(scalar, bits),
    }
}

/// Between a term and a value of this type.
pub fn conversion(conversion: Conversion, ty: Type, value: &str) -> String {
    let name = if ty.is_view() { "view".to_owned() } else { ty.to_string() };
    match conversion {
        Conversion::Box | Conversion::Unbox | Conversion::Peek => format!("{conversion}_{name}(m, {value})"),
        Conversion::ToField => format!("field_of_{name}({value})"),
        Conversion::FromField => format!("{name}_of_field({value})"),
    }
}

pub fn number_list(numbers: &[u32]) -> String {
    numbers.iter().map(|number| format!("{number}u")).join(", ")
}

/// Each item after a comma, to follow the machine in a list of parameters or arguments.
pub fn after_machine(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| format!(", {item}")).collect()
}
