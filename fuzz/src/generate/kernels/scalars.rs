//! Expressions of any type but a view's. They only read.

use super::Writer;
use super::scope::Local;
use super::syntax::{Expr, Function, boolean, builtin, count};
use super::types::{Type, U32};
use crate::generate::number::Number;

/// What tells an expression's type.
#[derive(Clone, Copy, PartialEq)]
pub enum Typing {
    /// Its context does, so its literals are bare.
    Wanted,
    /// It does, perhaps by a literal's default.
    Own,
    /// It does, and it is not a bare literal. So it can choose a function's type.
    Explicit,
}

pub fn operators(number: Number) -> &'static [&'static str] {
    match number {
        Number::F32 | Number::F64 => &["+", "*", "-", "+", "*", "-", "/", "/", "%"],
        Number::Nat => &["+", "-", "*", "/", "%"],
        _ => &["+", "^", "*", "-", "+", "*", "/", "%", "&", "|", "<<", ">>"],
    }
}

impl Writer {
    pub(super) fn scalar(&mut self, ty: &Type, typing: Typing, depth: usize) -> Expr {
        self.part(|this| {
            let (grows, inner) = (depth.min(1), depth.saturating_sub(1));
            let large = grows * usize::from(this.has_room());
            let made = match this.choose.weighted(&[5, 16 * grows, grows, 2 * large, large]) {
                0 => None,
                1 => Some(this.compound(ty, typing, inner)),
                2 => {
                    let condition = this.condition(inner);
                    let [yes, no] = [(); 2].map(|()| this.scalar(ty, typing, inner));
                    Some(Expr::Conditional(Box::new([condition, yes, no])))
                }
                3 => this.reduction(ty, inner),
                _ => Some(this.call(ty, inner)),
            };
            made.unwrap_or_else(|| this.leaf(ty, typing, depth))
        })
    }

    pub(super) fn condition(&mut self, depth: usize) -> Expr {
        self.scalar(&Type::Bool, Typing::Wanted, depth)
    }

    /// A variable, a cell or a field, converted if need be, or else a literal.
    fn leaf(&mut self, ty: &Type, typing: Typing, depth: usize) -> Expr {
        // An index holds expressions in its turn, so the leaves end at variables.
        let is_near = self.leaves < 2;
        let slots = self.slots(|local| local.is_readable() && (is_near || !local.ty.is_view()));
        let (same, other): (Vec<_>, Vec<_>) = slots.into_iter().partition(|slot| slot.ty == *ty);
        let other: Vec<_> =
            other.into_iter().filter(|slot| slot.ty.number().is_some() && ty.number().is_some()).collect();
        self.leaves += 1;
        let leaf = match (self.choose.weighted(&[3, 9 * same.len().min(1), 4 * other.len().min(1)]), ty) {
            (1, _) => self.among(&same).map(|slot| self.reach(&slot, depth)),
            (2, Type::Number(to)) => {
                self.among(&other).map(|slot| Function::Conversion(*to).of([self.reach(&slot, depth)]))
            }
            (_, Type::Number(number)) => Some(self.literal(*number, typing)),
            (_, Type::Bool) if self.choose.chance(90) => Some(self.parity()),
            (_, Type::Bool) => Some(boolean(self.choose.chance(50))),
            _ => None,
        };
        let leaf = leaf.unwrap_or_else(|| self.compound(ty, typing, 0));
        self.leaves -= 1;
        leaf
    }

    /// A condition that holds about as often as not.
    pub(super) fn parity(&mut self) -> Expr {
        let word = self.local(|local| local.is_readable() && local.ty == U32).map_or(count(1), |local| local.path);
        let (symbol, operand) = self.choose.pick(&[("%", 2), ("%", 3), ("&", 2), ("&", 5)]);
        word.with(symbol, count(operand)).with(self.choose.pick(&["==", "!=", ">"]), count(0))
    }

    fn compound(&mut self, ty: &Type, typing: Typing, depth: usize) -> Expr {
        match ty {
            Type::Number(number) => self.arithmetic(*number, typing, depth),
            Type::Bool => self.logic(depth),
            Type::Record(fields) => Function::Record(ty.clone())
                .of(Vec::from_iter(fields.iter().map(|field| self.scalar(field, Typing::Wanted, depth)))),
            Type::List(element) => self.list(element, depth),
            Type::View { .. } => unreachable!("a view is not a scalar"),
        }
    }

    /// The right operand of an operator, which is no divisor of zero.
    pub(super) fn right_operand(&mut self, symbol: &str, number: Number, typing: Typing, depth: usize) -> Expr {
        match symbol {
            "<<" | ">>" if self.choose.chance(30) => self.scalar(&U32, Typing::Wanted, depth).with("%", count(70)),
            "<<" | ">>" => count(self.choose.pick(&[1, 3, 0, 7, 8, 15, 16, 31, 32, 63, 64])),
            "/" | "%" if !number.is_float() && self.choose.chance(60) => {
                let operand = self.scalar(&Type::Number(number), typing, depth);
                let one = self.whole_literal(number, 1, Typing::Wanted);
                operand.binary(if number == Number::Nat { "+" } else { "|" }, Some(number), one)
            }
            "/" | "%" if !number.is_float() => self.literal(number, typing),
            _ => self.scalar(&Type::Number(number), typing, depth),
        }
    }

    fn binary(&mut self, symbol: &'static str, number: Number, typing: Typing, depth: usize) -> Expr {
        let typings = match typing {
            Typing::Wanted => [Typing::Wanted; 2],
            _ if !matches!(symbol, "<<" | ">>") && self.choose.chance(40) => [Typing::Wanted, Typing::Own],
            _ => [Typing::Own, Typing::Wanted],
        };
        let left = self.scalar(&Type::Number(number), typings[0], depth);
        let operands = Box::new([left, self.right_operand(symbol, number, typings[1], depth)]);
        Expr::Binary { symbol, number: Some(number), operands, is_spaced: !self.choose.chance(10) }
    }

    fn arithmetic(&mut self, number: Number, typing: Typing, depth: usize) -> Expr {
        let (ty, float) = (Type::Number(number), usize::from(number.is_float()));
        let measured = self.scope.those(|local| ty == U32 && local.ty.is_view() && local.is_variable());
        match self.choose.weighted(&[
            14,
            3,
            2,
            usize::from(number != Number::Nat),
            2 * float,
            2 * float,
            measured.len().min(1),
        ]) {
            0 => {
                let symbol = self.choose.pick(operators(number));
                self.binary(symbol, number, typing, depth)
            }
            1 => {
                let from = if self.choose.chance(15) { Type::Bool } else { Type::Number(self.number()) };
                match self.scalar(&from, Typing::Own, depth) {
                    Expr::Literal(..) if from != Type::Bool => self.literal(number, Typing::Explicit),
                    operand => Function::Conversion(number).of([operand]),
                }
            }
            2 => {
                let name = self.choose.pick(&["min", "max"]);
                self.numeric(name, number, 2, depth)
            }
            3 => match self.scalar(&ty, typing, depth) {
                literal @ Expr::Literal(..) => literal,
                operand => {
                    let negates = number.is_float() || number.is_signed() && self.choose.chance(70);
                    Expr::Unary(if negates { "-" } else { "!" }, Some(number), Box::new(operand))
                }
            },
            4 => self.numeric("fma", number, 3, depth),
            5 => {
                let is_elementary = number == Number::F32 && self.choose.chance(25);
                let names =
                    if is_elementary { ["exp", "log", "sin", "tanh"] } else { ["abs", "sqrt", "floor", "rint"] };
                let name = self.choose.pick(&names);
                self.numeric(name, number, 1, depth)
            }
            _ => builtin("len", [self.choose.pick(&measured).path]),
        }
    }

    /// A call whose first argument that is not a bare literal gives the function's type.
    fn numeric(&mut self, name: &'static str, number: Number, arity: usize, depth: usize) -> Expr {
        let telling = self.choose.below(arity);
        let argument = |position: usize| match position.cmp(&telling) {
            std::cmp::Ordering::Less => self.literal(number, Typing::Wanted),
            std::cmp::Ordering::Equal => self.scalar(&Type::Number(number), Typing::Explicit, depth),
            std::cmp::Ordering::Greater => self.scalar(&Type::Number(number), Typing::Wanted, depth),
        };
        Function::Numeric(name, number).of(Vec::from_iter((0..arity).map(argument)))
    }

    fn logic(&mut self, depth: usize) -> Expr {
        let number = self.number();
        match self.choose.weighted(&[4, 8, 4, 1, usize::from(number.is_float())]) {
            0 => self.parity(),
            1 => {
                let symbol = self.choose.pick(&["<", ">", "<=", ">=", "==", "!="]);
                self.binary(symbol, number, Typing::Own, depth)
            }
            2 => self.condition(depth).binary(self.choose.pick(&["&&", "||"]), None, self.condition(depth)),
            3 => Expr::Unary("!", None, Box::new(self.condition(depth))),
            _ => {
                let name = self.choose.pick(&["is_nan", "is_finite"]);
                self.numeric(name, number, 1, depth)
            }
        }
    }

    fn list(&mut self, element: &Type, depth: usize) -> Expr {
        let (ty, grows) = (element.list(), depth.min(1));
        let is_held = |local: &Local| local.is_readable() && local.ty == ty;
        match (self.choose.weighted(&[3, 2, grows, 2]), self.local(is_held)) {
            (1, _) if self.leaves < 2 => {
                let shape = self.shape(1);
                builtin("to_list", [self.view(element, &shape, depth)])
            }
            (2, _) => builtin("List.reverse", [self.scalar(&ty, Typing::Own, depth - 1)]),
            (3, Some(tail)) => self.scalar(element, Typing::Own, depth).binary("<>", None, tail.path),
            _ => {
                let length = 1 + self.choose.below(3);
                Function::List.of(Vec::from_iter((0..length).map(|_| self.scalar(element, Typing::Own, 0))))
            }
        }
    }
}
