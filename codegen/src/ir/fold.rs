//! Constant folding, and the identities that need no more than an operation's own arguments.

use super::{Op, Operand, Routine, Type};

impl Op {
    /// The result, if the constants among the arguments settle it.
    pub fn evaluate(&self, args: &[Operand], ty: Type) -> Option<Operand> {
        let bits = |operand: &Operand| if let Operand::Const(_, bits) = *operand { Some(bits) } else { None };
        match (self, args) {
            (Op::Cast, [integer]) => Some(Operand::integer(ty.scalar()?, integer.constant()?)),
            (Op::Select, &[test, then, otherwise]) => Some(if test.constant()? == 0 { otherwise } else { then }),
            (Op::Routine(Routine::Unlikely | Routine::Rarely), &[test]) => test.constant().map(|_| test),
            (Op::Prim(prim), _) if let Some(result) = prim.evaluate(args.iter().map(bits)) => {
                Some(Operand::Const(prim.output(), result))
            }
            (Op::Prim(prim), &[a, b]) if ty.is_integer() => {
                let zero = Operand::integer(ty.scalar()?, 0);
                match (prim.verb(), a.constant(), b.constant()) {
                    ("add" | "sub" | "or" | "xor" | "shln" | "shrn", _, Some(0)) | ("mul" | "div", _, Some(1)) => {
                        Some(a)
                    }
                    ("add" | "or" | "xor", Some(0), _) | ("mul", Some(1), _) => Some(b),
                    ("mul" | "and", Some(0), _) | ("mul" | "and", _, Some(0)) | ("mod" | "wrap", _, Some(1)) => {
                        Some(zero)
                    }
                    ("and", Some(1), _) if ty == Type::BOOL => Some(b),
                    ("and", _, Some(1)) if ty == Type::BOOL => Some(a),
                    ("sub" | "xor", ..) if a == b => Some(zero),
                    ("min" | "max" | "and" | "or", ..) if a == b => Some(a),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
