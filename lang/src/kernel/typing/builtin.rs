//! What a function's name means if the program does not declare it: one of the names below, or else `T.name`.

use super::Typer;
use super::arithmetic::Operation;
use super::call::{Arg, Callee};
use super::expr::Operand;
use super::reduction::Reduction;
use crate::diagnostic::{Diagnostic, KernelProblem, Result};
use crate::kernel::tree::Value;
use crate::kernel::types::{Head, Param, Ty};
use crate::number::Number;
use crate::syntax::ast::Name;
use crate::syntax::kernel::ast::{Binary, Expr, Form as Syntax};
use crate::term::KernelName;
use crate::typed::DefId;

/// Each name, and what it takes.
pub(super) const FUNCTIONS: [(&str, &str); 32] = [
    ("len", "a view, as in `len(v)`"),
    ("shape", "a view, as in `shape(v)`"),
    ("fill", "a value and then each extent, as in `fill(0.0, rows, columns)`"),
    ("copy", "a view, as in `copy(v)`"),
    ("from_list", "a list, as in `from_list(xs)`"),
    ("to_list", "a view, as in `to_list(v)`"),
    ("freeze", "an owned view, as in `freeze(v)`"),
    ("thaw", "a read-only view, as in `thaw(f)`"),
    ("split_at", "an owned view and an index, as in `split_at(v, k)`"),
    ("join", "two owned views, as in `join(a, b)`"),
    ("transpose", "a view of rank 2, as in `transpose(m)`"),
    ("reshape", "a view and then each new extent, as in `reshape(v, rows, columns)`"),
    ("concat", "two views, as in `concat(a, b)`"),
    ("sort", "an owned slice, as in `sort(v)`"),
    ("sort_by", "an owned slice and a key, as in `sort_by(v, x => x % 10)`"),
    ("matmul", "two views of rank 2, as in `matmul(a, b)`"),
    ("sum", "a view or a generator, as in `sum(v[i] for i in 0..n)`"),
    ("any", "a view or a generator, as in `any(x > 0 for x in v)`"),
    ("all", "a view or a generator, as in `all(x > 0 for x in v)`"),
    ("min", "two numbers, a view or a generator"),
    ("max", "two numbers, a view or a generator"),
    ("argmin", "a view or a generator, as in `argmin(v)`"),
    ("argmax", "a view or a generator, as in `argmax(v)`"),
    ("reduce", "an operator and then a view or a generator, as in `reduce((a, b) => a * b, v)`"),
    ("scan", "an operator and then a view or a generator, as in `scan((a, b) => a + b, v)`"),
    ("wrap", "an index, an `I32` offset and an extent, as in `wrap(i, -1, n)`"),
    ("clamp", "an index, an `I32` offset and an extent, as in `clamp(i, -1, n)`"),
    ("show", "one value, as in `show(x)`"),
    ("trace", "one value, as in `trace(x)`"),
    ("random", "a seed and a position, as in `random(seed, i)`"),
    ("uniform", "a seed and a position, as in `uniform(seed, i)`"),
    ("normal", "a seed and a position, as in `normal(seed, i)`"),
];

/// What to write for a name of Python's or NumPy's.
pub(super) fn counterpart(name: &str) -> Option<&'static str> {
    Some(match name.strip_prefix("np.").unwrap_or(name) {
        "range" | "arange" => "a range is written `0..n`, and a tensor of its numbers `[i for i in 0..n]`",
        "enumerate" | "zip" => "loop over the indices: `for i in 0..len(v)`",
        "print" => "write `IO.print(..)` in a kernel of type `IO(..)`, or `trace(..)` in any",
        "zeros" | "ones" | "full" | "zeros_like" => "write `fill(0.0, rows, columns)`",
        "int" => "write `I32(x)`, `U32(x)` or `I64(x)`",
        "float" => "write `F32(x)` or `F64(x)`",
        "str" => "write `show(x)`, or `f\"{x}\"`",
        "True" | "False" => "write `true` or `false`",
        "sorted" => "write `sort(copy(v))`",
        "dot" => "write `sum(a * b)`, or `matmul(a, b)`",
        "mean" => "write `sum(v) / F32(len(v))`",
        "reversed" => "`reversed(..)` stands only after the `in` of a `for`",
        _ => return None,
    })
}

impl<'s> Typer<'_, 's> {
    pub(super) fn builtin(&mut self, name: Name<'s>, args: &'s [Expr<'s>], hint: Option<&Ty>) -> Result<Operand<'s>> {
        if let Some(&(_, usage)) = FUNCTIONS.iter().find(|(own, _)| *own == name.text) {
            self.note_meaning(name, KernelName::Builtin { usage });
        }
        if let Some(value) = self.of_views(name, args, hint)? {
            return Ok(value);
        }
        let value = match (name.text, args) {
            ("sum", &[source]) => self.reduction(Reduction::Sum, source, hint)?,
            ("any", &[source]) => self.reduction(Reduction::Any, source, None)?,
            ("all", &[source]) => self.reduction(Reduction::All, source, None)?,
            ("min", &[source]) => self.reduction(Reduction::Extreme("min"), source, hint)?,
            ("max", &[source]) => self.reduction(Reduction::Extreme("max"), source, hint)?,
            ("argmin", &[source]) => self.reduction(Reduction::Position(Binary::Lt), source, None)?,
            ("argmax", &[source]) => self.reduction(Reduction::Position(Binary::Gt), source, None)?,
            ("reduce", &[op, source]) => self.reduction(Reduction::By(op), source, hint)?,
            ("scan", &[op, source]) => self.scan(op, source, hint)?,
            ("min" | "max", [_, _, ..]) => return self.extreme(name, args, hint),
            ("wrap" | "clamp", &[index, offset, extent]) => {
                let is_index = self.default_type(index).is_none_or(|own| own == Number::U32);
                let first = self.expr(index, Some(&Number::U32.into()).filter(|_| is_index).or(hint))?;
                if name.text == "clamp" && *first.ty() != Number::U32.into() {
                    return self.method_call(name, args, Some((0, first)), hint);
                }
                let args = vec![Arg::Ready(first), Arg::Written(offset), Arg::Written(extent)];
                self.apply(Callee::Def(self.base_def(&format!("Index.{}", name.text))?), args, None)?
            }
            ("show", &[shown]) => self.view_argument(shown, None).and_then(|shown| self.show(shown))?,
            ("trace", &[shown]) => self
                .view_argument(shown, None)
                .and_then(|shown| self.show(shown))
                .and_then(|text| self.base("Run.trace", [text]))?,
            ("random" | "uniform" | "normal", &[seed, position]) => {
                let args = [self.counter_word(seed)?, self.counter_word(position)?];
                self.base(&format!("Random.{}", if name.text == "random" { "bits" } else { name.text }), args)?
            }
            _ => return self.method_call(name, args, None, hint),
        };
        Ok(Operand::Value(value))
    }

    /// Any integer, as a `U64`.
    fn counter_word(&mut self, expr: Expr<'s>) -> Result<Value<'s>> {
        let is_literal = matches!(expr.form, Syntax::Number(numeral) if !numeral.digits.starts_with('-'));
        let value = self.value(expr, is_literal.then(|| Number::U64.into()).as_ref())?;
        match self.known(&value.ty).number() {
            Some(number) if !number.is_float() => self.convert(value, Number::U64),
            _ => self.at(expr.span, |this| Err(this.wrong_kind("an integer", &value.ty))),
        }
    }

    /// `T(x)`
    pub(super) fn conversion(&mut self, number: Number, args: &[Expr<'s>]) -> Result<Operand<'s>> {
        let &[arg] = args else {
            return Err(KernelProblem::Usage {
                name: number.type_name().into(),
                wanted: "one number, `Bool` or view to convert",
            }
            .at(self.at));
        };
        let hint = match arg.form {
            Syntax::Number(numeral) => {
                Some(if numeral.is_whole || number.is_float() { number } else { Number::F64 }.into())
            }
            _ => None,
        };
        let operand = self.expr(arg, hint.as_ref())?;
        self.operate(Operation::Convert(number), vec![operand])
    }

    /// `T.name`. On floats, the `min` and `max` of a kernel let a NaN win, which upstream's do not.
    pub(super) fn function_for(&self, ty: &Ty, name: &str) -> Option<DefId> {
        match (self.known(ty).number().is_some_and(Number::is_float), name) {
            (true, "min") => self.method(ty, "minimum", true),
            (true, "max") => self.method(ty, "maximum", true),
            _ => self.method(ty, name, false),
        }
    }

    fn extreme(&mut self, name: Name<'s>, args: &[Expr<'s>], hint: Option<&Ty>) -> Result<Operand<'s>> {
        let mut operands = self.alike(args, hint)?.into_iter();
        let first = operands.next().expect("there are two or more");
        let ty = self.cell_or_own_type(&first);
        let def = self.function_for(&ty, name.text).ok_or_else(|| self.no_function(name, Some(&ty)))?;
        self.note_meaning(name, KernelName::Def(def));
        operands.try_fold(first, |best, next| self.operate(Operation::Call(def), vec![best, next]))
    }

    pub(super) fn no_function(&self, name: Name<'s>, ty: Option<&Ty>) -> Diagnostic {
        if let Some(&(_, wanted)) = FUNCTIONS.iter().find(|(own, _)| *own == name.text) {
            return KernelProblem::Usage { name: name.text.into(), wanted }.at(self.at);
        }
        if self.scope.get(name.text).is_some() {
            return KernelProblem::WrongKind {
                wanted: "a function",
                found: self.scope.get(name.text).map(|var| self.show_type(&self.type_of(var))).unwrap_or_default(),
            }
            .at(name.span);
        }
        let exists = Number::ALL
            .into_iter()
            .find(|&number| number.is_float() && self.method(&number.into(), name.text, false).is_some());
        match (ty, exists) {
            (Some(Ty { head: Head::Unknown(_), .. }), _) => self.unknown_type(),
            (Some(ty), Some(float)) if ty.number().is_some() => {
                let help = format!("convert its argument: `{}({}(..))`", name.text, float.type_name());
                KernelProblem::NoFunction { name: name.text.into(), ty: self.show_type(ty) }.at(name.span).help(help)
            }
            _ => self.undefined(name),
        }
    }

    /// Calls `T.name`, for the type of the first argument that has one of its own. `first` is that, if it has been computed.
    pub(super) fn method_call(
        &mut self,
        name: Name<'s>,
        args: &'s [Expr<'s>],
        first: Option<(usize, Operand<'s>)>,
        hint: Option<&Ty>,
    ) -> Result<Operand<'s>> {
        let is_typed = |this: &mut Self, arg: Expr<'s>| {
            this.default_type(arg).is_none() && !matches!(arg.form, Syntax::Lambda(..))
        };
        if args.iter().any(|arg| matches!(arg.form, Syntax::Generator(_) | Syntax::Range { .. })) {
            return Err(self.no_function(name, None));
        }
        let first = match (first, args.iter().position(|arg| is_typed(self, arg))) {
            (None, Some(position)) => {
                Some((position, self.expr(args[position], hint.filter(|hint| self.view(hint).is_none()))?))
            }
            (first, _) => first,
        };
        let candidates: Vec<Ty> = match (&first, self.common_default(args)) {
            (Some((_, operand)), _) => vec![self.known(operand.ty())],
            (None, Some(default)) if !args.is_empty() => {
                [self.literal_type(default, hint), default, Number::F32].map(Ty::from).into()
            }
            (None, _) => return Err(self.no_function(name, None)),
        };
        let own = candidates
            .iter()
            .find_map(|ty| self.ranked_function(ty, name.text).or_else(|| self.function_for(ty, name.text)));
        let cell = self.view(&candidates[0]).map(|view| view.cell);
        // A name that views do not have is their cells'.
        let of_cell = cell.as_ref().and_then(|cell| self.function_for(cell, name.text)).filter(|_| own.is_none());
        let def =
            own.or(of_cell).ok_or_else(|| self.no_function(name, Some(cell.as_ref().unwrap_or(&candidates[0]))))?;
        self.note_meaning(name, KernelName::Def(def));
        let scheme = self.scheme(Callee::Def(def))?;
        let mut all: Vec<_> = args.iter().map(|arg| Arg::Written(arg)).collect();
        first.into_iter().for_each(|(position, operand)| all[position] = Arg::Ready(operand));
        if scheme.params.len() != args.len()
            || scheme.params.iter().any(|param| param.ty.number().is_none() || param.is_index)
        {
            return self.apply(Callee::Def(def), all, hint).map(Operand::Value);
        }
        let operand = |(arg, param): (Arg<'s>, &Param)| match arg {
            Arg::Written(expr) => self.expr(expr, Some(&param.ty)),
            Arg::Ready(operand) => Ok(operand),
        };
        let operands = all.into_iter().zip(&scheme.params).map(operand).collect::<Result<_>>()?;
        self.operate(Operation::Call(def), operands)
    }

    /// A function under `Slice`, `Tile` or `FrozenSlice`.
    fn ranked_function(&self, ty: &Ty, name: &str) -> Option<DefId> {
        let (Head::Data(datatype), Ok((_, rank))) = (ty.head, self.ranked(ty)) else { return None };
        let key = format!("{}.{name}", self.book().ranked_name(datatype, rank as u64)?);
        self.host.declared(Name { text: &key, span: self.at }).ok().flatten()
    }
}
