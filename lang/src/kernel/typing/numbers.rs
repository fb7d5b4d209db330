//! Literals, conversions, and the arithmetic that the elaboration itself needs.

use super::Typer;
use crate::diagnostic::{Problem, Result};
use crate::kernel::tree::{Form, Value};
use crate::kernel::types::Ty;
use crate::number::Number;
use crate::stack::deep;
use crate::syntax::kernel::ast::{Binary, Expr, Form as Syntax, Numeral};

impl<'s> Typer<'_, 's> {
    pub(super) fn number(&self, number: Number, bits: u64) -> Value<'s> {
        Value { span: self.at, ty: number.into(), form: Form::Number(number, bits) }
    }

    pub(super) fn u32(&self, value: u32) -> Value<'s> {
        self.number(Number::U32, value.into())
    }

    pub(super) fn axis(&self, axis: usize) -> Value<'s> {
        self.number(Number::Nat, axis as u64)
    }

    /// The type of a number, or of the cells of a view of numbers.
    pub(super) fn wanted_number(&self, hint: Option<&Ty>) -> Option<Number> {
        let hint = self.known(hint?);
        self.view(&hint).map_or(hint, |view| view.cell).number().filter(|&number| number != Number::Char)
    }

    /// The type that `hint` gives to literals whose own would be `default`. A float never becomes an integer.
    pub(super) fn literal_type(&self, default: Number, hint: Option<&Ty>) -> Number {
        self.wanted_number(hint).filter(|wanted| wanted.is_float() || !default.is_float()).unwrap_or(default)
    }

    pub(super) fn numeral(&self, numeral: Numeral<'_>, hint: Option<&Ty>) -> Result<Value<'s>> {
        let number = numeral.suffix.unwrap_or_else(|| self.literal_type(own_type(numeral), hint));
        match number.read(numeral.digits) {
            Ok(bits) => Ok(self.number(number, bits)),
            Err(_) if !numeral.is_whole && !number.is_float() => {
                Err(self.refuse("an integer has no fraction and no exponent"))
            }
            Err(_) if numeral.digits.starts_with('-') && !number.is_signed() => {
                let help =
                    format!("the wanted type is `{}`: subtract instead, or work in `I32` or `I64`", number.type_name());
                Err(self.refuse("an unsigned number cannot be negative").help(help))
            }
            Err(why) => {
                Err(Problem::Malformed(why).at(self.at).help("give it a wider type, as in `U64(..)` or `x: F64 = ..`"))
            }
        }
    }

    /// For an expression that takes its type from its context, as `1 / 2` does, the type that it has without one.
    pub(super) fn default_type(&mut self, expr: Expr<'s>) -> Option<Number> {
        if let Some(&known) = self.default_types.get(&std::ptr::from_ref(expr)) {
            return known;
        }
        let found = deep(|| match expr.form {
            Syntax::Number(numeral) if numeral.suffix.is_none() => Some(own_type(numeral)),
            Syntax::Negate(inner) => self.default_type(inner).map(|own| wider(own, Number::I32)),
            Syntax::Not(inner) => self.default_type(inner),
            Syntax::Binary(operator, left, _) if operator.binary.is_shift() => self.default_type(left),
            Syntax::Binary(operator, left, right) if operator.binary.is_arithmetic() => {
                self.common_default(&[right, left])
            }
            Syntax::Conditional { then, otherwise, .. } => self.common_default(&[then, otherwise]),
            Syntax::Call { callee, args: args @ [_, ..], .. } => {
                let name = callee.name().filter(|&name| self.is_free(name))?;
                let own = self.common_default(args)?;
                let keeps_type = |this: &mut Self, number: Number| {
                    let def = this.method(&number.into(), name.text, false);
                    def.is_some_and(|def| {
                        this.scheme(super::Callee::Def(def)).is_ok_and(|scheme| scheme.result == number.into())
                    })
                };
                [own, Number::F32].into_iter().find(|&number| keeps_type(self, number))
            }
            _ => None,
        });
        self.default_types.insert(expr, found);
        found
    }

    pub(super) fn common_default(&mut self, exprs: &[Expr<'s>]) -> Option<Number> {
        exprs.iter().try_fold(Number::U32, |common, expr| Some(wider(common, self.default_type(expr)?)))
    }

    /// `T(value)`, of a number or a `Bool`.
    pub(super) fn convert(&mut self, value: Value<'s>, to: Number) -> Result<Value<'s>> {
        let from = match self.known(&value.ty).number() {
            Some(from) if from == to => return Ok(value),
            Some(from) if from != Number::Char => from,
            _ if value.ty == self.bool_type() || value.ty == Number::Char.into() => {
                return self.verb("to_u32", [value]).and_then(|code| self.convert(code, to));
            }
            _ => return self.at(value.span, |this| Err(this.wrong_kind("a number or a `Bool`", &value.ty))),
        };
        if let Some(small @ ..128) = value.literal().filter(|_| !from.is_float() && !to.is_float()) {
            return Ok(self.number(to, small));
        }
        // Where upstream has a conversion that does not saturate, ours has another name.
        let name = |verb| format!("{}.{verb}_{}", from.type_name(), to.type_name().to_lowercase());
        let name =
            Some(name("saturate")).filter(|name| self.book().base_def(name).is_some()).unwrap_or_else(|| name("to"));
        self.base(&name, [value])
    }

    /// Calls Base's function of this name for the type of the first argument.
    pub(super) fn verb<const N: usize>(&mut self, verb: &str, args: [Value<'s>; N]) -> Result<Value<'s>> {
        let name = match self.known(&args[0].ty).number() {
            Some(number) => number.type_name().to_owned(),
            None => self.base_name(&args[0].ty).unwrap_or_default().to_owned(),
        };
        self.base(&format!("{name}.{verb}"), args)
    }

    /// `left + right`, `-` or `*` on integers, with nothing written for a zero or a one that changes nothing.
    pub(super) fn integer(&mut self, left: Value<'s>, operator: Binary, right: Value<'s>) -> Result<Value<'s>> {
        match (left.literal(), operator, right.literal()) {
            (_, Binary::Add | Binary::Sub, Some(0)) | (_, Binary::Mul | Binary::Div, Some(1)) => Ok(left),
            (Some(0), Binary::Add, _) | (Some(1), Binary::Mul, _) => Ok(right),
            _ => self.verb(super::arithmetic::verb(operator), [left, right]),
        }
    }

    /// The product of some counts, as a `U64`.
    pub(super) fn product(&mut self, counts: &[Value<'s>]) -> Result<Value<'s>> {
        counts.iter().try_fold(self.number(Number::U64, 1), |product, count| {
            let count = self.convert(count.clone(), Number::U64)?;
            self.integer(product, Binary::Mul, count)
        })
    }

    /// The same as a `U32`. If it is too large for one, the run stops.
    pub(super) fn extent_for(&mut self, counts: &[Value<'s>]) -> Result<Value<'s>> {
        match counts {
            [only] if only.ty == Number::U32.into() => Ok(only.clone()),
            _ => self.product(counts).and_then(|product| self.base("Range.extent", [product])),
        }
    }
}

fn own_type(numeral: Numeral<'_>) -> Number {
    match (numeral.is_whole, numeral.digits.starts_with('-')) {
        (false, _) => Number::F32,
        (true, true) => Number::I32,
        (true, false) => Number::U32,
    }
}

fn wider(a: Number, b: Number) -> Number {
    [Number::F32, Number::I32].into_iter().find(|number| [a, b].contains(number)).unwrap_or(Number::U32)
}
