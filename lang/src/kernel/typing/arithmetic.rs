//! Operators and other functions of numbers, which also apply to each cell of a view.

use super::Typer;
use super::call::{Arg, Callee};
use super::expr::Operand;
use crate::diagnostic::{Diagnostic, KernelProblem, Result};
use crate::kernel::tree::Value;
use crate::kernel::types::{Head, Ty};
use crate::number::Number;
use crate::source::Span;
use crate::syntax::kernel::ast::{Binary, Expr, Operator};
use crate::typed::DefId;

#[derive(Clone, Copy)]
pub(super) enum Operation {
    Binary(Operator),
    Negate,
    Not,
    Convert(Number),
    Call(DefId),
}

/// What an operator calls, in the namespace of its operands' type.
pub(super) fn verb(binary: Binary) -> &'static str {
    match binary {
        Binary::Add => "add",
        Binary::Sub => "sub",
        Binary::Mul => "mul",
        Binary::Div => "div",
        Binary::Mod => "mod",
        Binary::ShiftLeft => "shln",
        Binary::ShiftRight => "shrn",
        Binary::BitAnd | Binary::And => "and",
        Binary::BitXor => "xor",
        Binary::BitOr | Binary::Or => "or",
        Binary::Append | Binary::Cons => "append",
        Binary::Eq => "is_eq",
        Binary::Ne => "is_ne",
        Binary::Lt => "is_lt",
        Binary::Le => "is_le",
        Binary::Gt => "is_gt",
        Binary::Ge => "is_ge",
    }
}

impl<'s> Typer<'_, 's> {
    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: Expr<'s>,
        right: Expr<'s>,
        hint: Option<&Ty>,
    ) -> Result<Operand<'s>> {
        let operands = match operator.binary {
            Binary::And | Binary::Or => {
                let (truth, decides) = (self.bool_type(), operator.binary == Binary::Or);
                let first = self.check(left, &truth)?;
                let branch = |this: &mut Self, holds, _: &Ty| {
                    if holds == decides { Ok(this.bool(decides)) } else { this.check(right, &truth) }
                };
                return self.choose(first, true, branch).map(Operand::Value);
            }
            Binary::Cons => {
                let cons = Callee::Constructor(self.book().known.cons);
                return self.apply(cons, vec![Arg::Written(left), Arg::Written(right)], hint).map(Operand::Value);
            }
            binary if binary.is_shift() => vec![self.expr(left, hint)?, self.expr(right, Some(&Number::U32.into()))?],
            binary => self.alike(&[left, right], hint.filter(|_| !binary.is_comparison()))?,
        };
        self.operate(Operation::Binary(operator), operands)
    }

    /// Operands that should have one type. Those that take theirs from the context come last, and take it from the others.
    pub(super) fn alike(&mut self, exprs: &[Expr<'s>], hint: Option<&Ty>) -> Result<Vec<Operand<'s>>> {
        let mut hint = match self.common_default(exprs) {
            Some(default) => Some(self.literal_type(default, hint).into()),
            None => hint.map(|hint| self.view(hint).map_or_else(|| hint.clone(), |view| view.cell)),
        };
        let mut order: Vec<_> = (0..exprs.len()).collect();
        order.sort_by_cached_key(|&position| self.default_type(exprs[position]).is_some());
        let mut operands = Vec::new();
        for position in order {
            let operand = self.expr(exprs[position], hint.as_ref())?;
            if operands.is_empty() {
                hint = Some(self.cell_or_own_type(&operand));
            }
            operands.push((position, operand));
        }
        operands.sort_by_key(|&(position, _)| position);
        Ok(operands.into_iter().map(|(_, operand)| operand).collect())
    }

    /// An operation on values that are no views.
    pub(super) fn compute(&mut self, operation: Operation, mut values: Vec<Value<'s>>) -> Result<Value<'s>> {
        let ty = self.known(&values[0].ty);
        let unary = |this: &Self, verb, symbol: &str| {
            this.method(&ty, verb, true).ok_or_else(|| this.no_operator(symbol, &ty, this.at))
        };
        let def = match operation {
            Operation::Binary(operator) => return self.binary_values(operator, values.remove(0), values.remove(0)),
            Operation::Convert(number) => return self.convert(values.remove(0), number),
            Operation::Negate if ty.number().is_some_and(|number| !number.is_signed()) => {
                let help = "convert it first, as in `-I32(x)`; `0 - x` wraps round";
                return Err(self.refuse("an unsigned number cannot be negated").help(help));
            }
            Operation::Negate => unary(self, "neg", "-")?,
            Operation::Not => unary(self, "not", "!")?,
            Operation::Call(def) => def,
        };
        self.call(def, values)
    }

    fn no_operator(&self, symbol: &str, ty: &Ty, span: Span) -> Diagnostic {
        if matches!(ty.head, Head::Unknown(_)) {
            return self.unknown_type();
        }
        let error = KernelProblem::NoOperator { symbol: symbol.to_owned(), ty: self.show_type(ty) }.at(span);
        match (ty.head, symbol) {
            _ if *ty == self.string_type() && symbol == "+" => {
                error.help("`++` appends strings, and `f\"..\"` formats them")
            }
            _ if *ty == self.bool_type() => error.help("to count with a `Bool`, write `U32(..)`"),
            (Head::Number(number), "^") if number.is_float() => error.help("a power is `pow(x, y)`"),
            (Head::Data(_) | Head::Pair, "==" | "!=") => {
                error.help("`match` on it, or define `is_eq` under its type's name")
            }
            _ => error,
        }
    }

    pub(super) fn binary_values(
        &mut self,
        operator: Operator,
        left: Value<'s>,
        mut right: Value<'s>,
    ) -> Result<Value<'s>> {
        let (ty, Operator { binary, sign }) = (self.known(&left.ty), operator);
        let is_base = ty.number().is_some() || self.base_name(&ty).is_some();
        if binary.is_shift() && is_base {
            self.require(&right.ty, &Number::U32.into(), right.span)?;
            right = self.convert(right, Number::Nat)?;
        } else if is_base && !self.unknowns.unify(&ty, &right.ty) {
            return Err(self.mixed(sign, &left, &right));
        }
        // As outside kernels, so that a recursion is seen to end.
        if let (Binary::Add, Some(Number::Nat), Some(count @ 1..=8)) = (binary, ty.number(), left.literal()) {
            let successor = self.book().known.wrapper(Number::Nat);
            return Ok((0..count).fold(right, |below, _| self.construct(successor, ty.clone(), vec![below])));
        }
        let may_be_zero =
            ty.number().is_some_and(|number| !number.is_float()) && right.literal().is_none_or(|bits| bits == 0);
        if matches!(binary, Binary::Div | Binary::Mod) && may_be_zero && ty != Number::Char.into() {
            let is_zero = self.verb("is_eq", [right.clone(), self.number(ty.number().unwrap_or(Number::U32), 0)])?;
            right = self.at(sign, |this| this.base("Run.divisor", [right, is_zero]))?;
        }
        if let Some(def) = self.method(&ty, verb(binary), true) {
            return self.call(def, vec![left, right]);
        }
        match binary {
            _ if binary.is_comparison() && (ty == self.bool_type() || ty == Number::Char.into()) => {
                let (left, right) = (self.convert(left, Number::U32)?, self.convert(right, Number::U32)?);
                self.binary_values(operator, left, right)
            }
            Binary::Eq if ty == self.string_type() => self.base("String.eq", [left, right]),
            Binary::Ne if ty == self.string_type() || self.method(&ty, "is_eq", true).is_some() => {
                let is_equal = self.binary_values(Operator { binary: Binary::Eq, sign }, left, right)?;
                self.base("Bool.not", [is_equal])
            }
            _ => Err(self.no_operator(self.text(sign), &ty, sign)),
        }
    }

    /// The cure converts the side that loses least.
    fn mixed(&self, sign: Span, left: &Value<'s>, right: &Value<'s>) -> Diagnostic {
        let (symbol, [left_type, right_type]) =
            (self.text(sign).to_owned(), [left, right].map(|side| self.show_type(&side.ty)));
        let error = KernelProblem::MixedOperands { symbol, left: left_type, right: right_type }.at(sign);
        let range = |side: &Value<'s>| match self.known(&side.ty).number() {
            Some(number) => (number.is_float(), number.word_width().unwrap_or(48), number.is_signed()),
            None => (side.ty == self.string_type(), u8::from(side.ty == self.string_type()) * u8::MAX, false),
        };
        // The left of `+=` keeps its type.
        let is_update = self.text(Span { end: sign.end + 1, ..sign }).ends_with('=') && !self.text(sign).ends_with('=');
        let (from, to) = if range(left) < range(right) && !is_update { (left, right) } else { (right, left) };
        self.cure(&from.ty, &to.ty, from.span).into_iter().fold(error, Diagnostic::help)
    }
}
