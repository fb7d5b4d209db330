//! The functions that measure, make and rearrange views.

use super::Typer;
use super::call::{Arg, Callee};
use super::expr::Operand;
use super::function::Indexed;
use super::records::Bundle;
use crate::diagnostic::Result;
use crate::kernel::tree::Value;
use crate::kernel::types::Ty;
use crate::number::Number;
use crate::syntax::ast::Name;
use crate::syntax::kernel::ast::{Binary, Expr, Operator};

impl<'s> Typer<'_, 's> {
    /// `None` if the call is of none of these.
    pub(super) fn of_views(
        &mut self,
        name: Name<'s>,
        args: &'s [Expr<'s>],
        hint: Option<&Ty>,
    ) -> Result<Option<Operand<'s>>> {
        let cell = hint.and_then(|hint| self.view(hint)).map(|view| view.cell);
        let is_ours = match name.text {
            "fill" | "from_list" => {
                return self.new_view(name, args, cell.as_ref()).map(|view| Some(Operand::Value(view)));
            }
            "len" | "shape" | "copy" | "to_list" | "thaw" | "transpose" | "freeze" | "sort" => args.len() == 1,
            "concat" | "matmul" | "split_at" | "join" | "sort_by" => args.len() == 2,
            "reshape" => args.len() > 1,
            _ => false,
        };
        let Some(&written) = args.first().filter(|_| is_ours) else { return Ok(None) };
        let first = match name.text {
            "freeze" | "sort" | "sort_by" | "split_at" | "join" => {
                self.expr(written, hint.map(|hint| self.owned_type(hint)).as_ref().filter(|_| cell.is_some()))?
            }
            _ => self.view_argument(written, cell.as_ref())?,
        };
        let Some(view) = self.view(first.ty()) else { return self.of_other(name, args, first, hint).map(Some) };
        let value = match name.text {
            "len" => self.readable(first).and_then(|view| self.whole_extent(&view, 0))?,
            "shape" => {
                let (rank, view) = (self.ranked(first.ty())?.1, self.readable(first)?);
                (0..rank)
                    .map(|axis| self.whole_extent(&view, axis))
                    .collect::<Result<Vec<_>>>()
                    .map(|shape| self.bundle(Bundle::Tuple, shape))?
            }
            "copy" => self.copied(first)?,
            "to_list" => self.frozen_tensor(first).and_then(|view| self.nested_lists(view))?,
            "freeze" => self.owned(first).and_then(|view| self.frozen(Operand::Value(view)))?,
            "thaw" => self
                .frozen(first)
                .and_then(|frozen| self.base(if view.is_array { "Array.thaw" } else { "Tensor.thaw" }, [frozen]))?,
            "transpose" => self.matrix(first, None).and_then(|matrix| self.base("FrozenTensor.transpose", [matrix]))?,
            "reshape" => {
                let (shape, ty) = (self.extents(&args[1..])?, self.new_type(view.cell, args.len() - 1)?);
                let view = self.frozen_tensor(first)?;
                self.base_giving("FrozenTensor.reshape", [view, self.indices(&shape)], &self.frozen_type(&ty))?
            }
            "concat" => {
                let second = self.view_argument(args[1], Some(&view.cell))?;
                let (first, second) = (self.frozen_tensor(first)?, self.frozen_tensor(second)?);
                self.base("FrozenTensor.concat", [first, Value { span: args[1].span, ..second }])?
            }
            "matmul" => self.matmul(first, args[1], &view.cell)?,
            "split_at" => {
                self.with_arguments("Tensor.split", vec![Arg::Ready(first), self.first_axis(), Arg::Written(args[1])])?
            }
            "join" => {
                self.with_arguments("Tensor.join", vec![self.first_axis(), Arg::Ready(first), Arg::Written(args[1])])?
            }
            _ => self.sort(first, args.get(1).copied(), view.cell)?,
        };
        Ok(Some(Operand::Value(value)))
    }

    /// The same names, where the first argument is no view.
    fn of_other(
        &mut self,
        name: Name<'s>,
        args: &'s [Expr<'s>],
        first: Operand<'s>,
        hint: Option<&Ty>,
    ) -> Result<Operand<'s>> {
        match (name.text, self.base_name(first.ty())) {
            ("len", Some("List" | "String")) => {
                let length = self.owned(first).and_then(|list| self.verb("length", [list]))?;
                self.convert(length, Number::U32).map(Operand::Value)
            }
            (_, Some("List")) if name.text != "join" => {
                let help = format!("make a slice of the list: `from_list({})`", self.quoted(first.span()));
                self.at(first.span(), |this| Err(this.wrong_kind("a view", first.ty()).help(help)))
            }
            _ if self.method(first.ty(), name.text, false).is_some() => {
                self.method_call(name, args, Some((0, first)), hint)
            }
            _ => self.at(first.span(), |this| Err(this.wrong_kind("a view", first.ty()))),
        }
    }

    fn first_axis(&self) -> Arg<'s> {
        Arg::Ready(Operand::Value(self.axis(0)))
    }

    fn with_arguments(&mut self, name: &str, args: Vec<Arg<'s>>) -> Result<Value<'s>> {
        self.apply(Callee::Def(self.base_def(name)?), args, None)
    }

    fn extents(&mut self, exprs: &[Expr<'s>]) -> Result<Vec<Value<'s>>> {
        exprs.iter().map(|extent| self.check(extent, &Number::U32.into())).collect()
    }

    fn new_view(&mut self, name: Name<'s>, args: &'s [Expr<'s>], cell: Option<&Ty>) -> Result<Value<'s>> {
        match (name.text, args) {
            ("fill", [value, extents @ ..]) if !extents.is_empty() => {
                let value = self.expr(value, cell)?;
                let value = if self.view(value.ty()).is_some() { self.frozen(value) } else { self.owned(value) }?;
                self.extents(extents).and_then(|shape| self.new_tensor(&shape, value))
            }
            ("from_list", [list]) => {
                let quantity = self.unknowns.fresh(self.at);
                let list =
                    self.value(list, cell.map(|cell| self.base_type("List", [quantity, cell.clone()])).as_ref())?;
                if matches!(self.base_name(&list.ty), Some("List" | "String")) {
                    self.slice_of(list)
                } else {
                    Err(self.wrong_kind("a list", &list.ty))
                }
            }
            _ => Err(self.no_function(name, None)),
        }
    }

    /// The elements along the first axis of a read-only tensor, as a function of the index.
    pub(super) fn along(
        &mut self,
        view: Value<'s>,
        each: impl FnOnce(&mut Self, Value<'s>) -> Result<Value<'s>>,
    ) -> Result<(Indexed<'s>, Value<'s>)> {
        let (rank, view) = (self.ranked(&view.ty)?.1, self.fixed(view));
        let whole = Operand::Value(view.clone());
        let count = self.extent(&whole, 0)?;
        let indexed = self.indexed("item", |this, index| {
            let item = if rank == 1 {
                this.read_cell(&whole, &[index])
            } else {
                this.base("FrozenTensor.index", [view, this.axis(0), index])
            }?;
            each(this, item)
        })?;
        Ok((indexed, count))
    }

    fn nested_lists(&mut self, view: Value<'s>) -> Result<Value<'s>> {
        let is_last = self.ranked(&view.ty)?.1 == 1;
        let (Indexed { function, env }, count) =
            self.along(view, |this, item| if is_last { Ok(item) } else { this.nested_lists(item) })?;
        self.base("Range.to_list", [function, env, count])
    }

    /// A view of rank 2, to be read.
    fn matrix(&mut self, operand: Operand<'s>, cell: Option<&Ty>) -> Result<Value<'s>> {
        let cell = cell.cloned().unwrap_or_else(|| self.cell_or_own_type(&operand));
        self.coerce(operand, &self.frozen_type(&self.tensor_type(cell, 2)))
    }

    fn matmul(&mut self, left: Operand<'s>, right: Expr<'s>, cell: &Ty) -> Result<Value<'s>> {
        let Some(number) = self.known(cell).number().filter(|number| number.is_float()) else {
            return self.at(left.span(), |this| Err(this.wrong_kind("a view of `F32` or of `F64`", left.ty())));
        };
        let right = self.view_argument(right, Some(cell))?;
        let args = [self.matrix(left, Some(cell))?, self.matrix(right, Some(cell))?];
        self.base(&format!("{}.matmul", number.type_name()), args)
    }

    fn sort(&mut self, cells: Operand<'s>, key: Option<Expr<'s>>, cell: Ty) -> Result<Value<'s>> {
        self.require(cells.ty(), &self.tensor_type(cell.clone(), 1), cells.span())?;
        let ordered = if key.is_some() { self.unknowns.fresh(self.at) } else { cell.clone() };
        let mut args = Vec::new();
        if let Some(written) = key {
            let ty = Ty::function([cell].into_iter(), ordered.clone());
            args.push(self.template_argument(written, &ty, &ty)?);
            self.require(&args[0].ty, &ty, written.span)?;
        }
        let ordered = self.known(&ordered);
        let is_number = ordered.number().is_some() || ordered == self.bool_type();
        let comparable = is_number || self.method(&ordered, "is_lt", true).is_some();
        if !comparable || !self.is_data(&ordered)? {
            let help = "sort by a key that is a number or a string, or define `is_lt` under the type's name";
            return self.at(key.map_or(cells.span(), |key| key.span), |this| {
                Err(this.wrong_kind("values that `<` can compare", &ordered).help(help))
            });
        }
        args.push(match is_number {
            true => self.template_function("key", std::slice::from_ref(&ordered), |this, value| {
                this.sort_key(value[0].clone()).and_then(|key| this.convert(key, Number::U64))
            }),
            false => self.template_function("before", &[ordered.clone(), ordered.clone()], |this, sides| {
                this.binary_values(Operator { binary: Binary::Lt, sign: this.at }, sides[0].clone(), sides[1].clone())
            }),
        }?);
        let name =
            format!("Slice.{}sort{}", if is_number { "radix_" } else { "" }, if key.is_some() { "_by" } else { "" });
        self.consuming(cells, |this, cells| this.base(&name, args.into_iter().chain([cells])))
    }

    /// A number that is never negative and has the place in sorting of this one, or of a `Bool`. It needs no more bits.
    pub(super) fn sort_key(&mut self, value: Value<'s>) -> Result<Value<'s>> {
        match self.known(&value.ty).number().map(|number| (number, number.word_width())) {
            Some((number, _)) if number.is_float() => self.verb("sort_key", [value]),
            Some((number, Some(width))) if number.is_signed() => {
                let unsigned = if width > 32 { Number::U64 } else { Number::U32 };
                let (bits, half) = (self.convert(value, unsigned)?, self.number(unsigned, 1 << (width - 1)));
                self.integer(bits, Binary::Add, half)
            }
            _ => Ok(value),
        }
    }
}
