//! Types in messages, as a kernel writes them.

use super::{Head, Ty};
use crate::kernel::tree::Var;
use crate::stack::deep;
use crate::term::{Book, Quantity};

impl Ty {
    pub fn show(&self, book: &Book, param: &dyn Fn(Var) -> String) -> String {
        let args: Vec<_> = deep(|| self.args.iter().map(|arg| arg.show(book, param)).collect());
        let applied = |name: &str, open, close| {
            if args.is_empty() { name.to_owned() } else { format!("{name}{open}{}{close}", args.join(", ")) }
        };
        let operand = |position: usize| match self.args[position].head {
            Head::Pair | Head::Function(_) => format!("({})", args[position]),
            _ => args[position].clone(),
        };
        match self.head {
            Head::Number(number) => number.type_name().to_owned(),
            Head::Data(def) => match (book.base_name(def), &args[..]) {
                (Some(name @ ("Tensor" | "FrozenTensor")), [cell, rank]) => {
                    let mark = if name == "Tensor" { "" } else { "&" };
                    match rank.as_str() {
                        "1n" => format!("{mark}Slice<{cell}>"),
                        "2n" => format!("{mark}Tile<{cell}>"),
                        _ => format!("{mark}Tensor<{cell}, {rank}>"),
                    }
                }
                (Some("Frozen"), _) => applied("&Array", '<', '>'),
                _ => applied(&book.def(def).name, '<', '>'),
            },
            Head::Pair if args[..2] == ["&2", "&2"] => format!("Sigma<&2, &2, {}, _ => {}>", args[2], args[3]),
            Head::Pair => format!(
                "{} & {}",
                operand(2),
                if self.args[3].head == Head::Pair { args[3].clone() } else { operand(3) }
            ),
            Head::Function(_) => format!("{} -> {}", operand(0), args[1]),
            Head::Action => applied("IO", '(', ')'),
            Head::Kind => match self.args[0].head {
                Head::Quantity(Quantity::Many) => "Data".to_owned(),
                Head::Quantity(Quantity::Once) => "Type".to_owned(),
                _ => applied("Kind", '(', ')'),
            },
            Head::Quant => "Quant".to_owned(),
            Head::Quantity(quantity) => format!("&{}", quantity as usize),
            Head::Meet => args.join(" <&> "),
            Head::Equal => format!("{{{} == {} : {}}}", args[0], args[1], args[2]),
            Head::Call(def) => applied(&book.def(def).name, '(', ')'),
            Head::Constructor(constructor) => format!("{}{{{}}}", book.constructor(constructor).name, args.join(", ")),
            Head::Literal(number, bits) => number.scalar().literal(bits),
            Head::Successor => format!("1n+{}", args[0]),
            Head::Param(variable) => applied(&param(variable), '(', ')'),
            Head::Bound(_) | Head::Unknown(_) => "_".to_owned(),
        }
    }
}
