//! `sum`, `min`, `reduce`, `scan` and the rest, in the bulk operations' fixed bracketing.

use super::Typer;
use super::arithmetic::Operation;
use super::expr::Operand;
use super::function::{Callable, Indexed};
use super::generator::Elements;
use super::records::Bundle;
use crate::diagnostic::{KernelProblem, Result};
use crate::kernel::tree::Value;
use crate::kernel::types::{Head, Ty};
use crate::number::Number;
use crate::syntax::kernel::ast::{Binary, Expr, Form as Syntax, Operator};

/// A range of 2^32 or more is reduced in blocks of this many. It is a power of two, so the bracketing is the same.
const BLOCK: u64 = 1 << 31;

#[derive(Clone, Copy)]
pub(super) enum Reduction<'s> {
    Sum,
    Any,
    All,
    /// `min` or `max`
    Extreme(&'static str),
    /// `argmin` or `argmax`, with the comparison that a better element passes.
    Position(Binary),
    /// `reduce`, with its operator.
    By(Expr<'s>),
}

/// How elements are combined, and what stands for none.
struct Reducer<'s> {
    op: Value<'s>,
    none: Option<Value<'s>>,
}

/// Whether it is a type of numbers of at most 32 bits.
fn is_narrow(ty: &Ty) -> bool {
    ty.number().is_some_and(|number| number == Number::F32 || number.word_width().is_some_and(|width| width <= 32))
}

impl<'s> Typer<'_, 's> {
    /// The elements of a generator, or the cells of a view or a list. With `keeps_axes`, a view's are not renumbered.
    fn elements(
        &mut self,
        expr: Expr<'s>,
        hint: Option<&Ty>,
        keeps_axes: impl Fn(&Self, &Ty) -> bool,
    ) -> Result<Elements<'s>> {
        if let Syntax::Generator(generator) = expr.form {
            return self.at(expr.span, |this| this.generated(generator, hint));
        }
        self.view_argument(expr, hint).and_then(|operand| self.cells_of(operand, expr, keeps_axes))
    }

    fn cells_of(
        &mut self,
        mut operand: Operand<'s>,
        expr: Expr<'s>,
        keeps_axes: impl Fn(&Self, &Ty) -> bool,
    ) -> Result<Elements<'s>> {
        if self.base_name(operand.ty()) == Some("List") {
            operand = Operand::Value(self.owned(operand).and_then(|list| self.slice_of(list))?);
        }
        let Some(view) = self.view(operand.ty()) else {
            return self.at(expr.span, |this| Err(this.wrong_kind("a generator or a view", operand.ty())));
        };
        let mut formula = self.formula(operand, None)?;
        if view.rank != Ty::nat(1) && !keeps_axes(self, &view.cell) {
            let count = self.common_shape(&mut formula, None).and_then(|shape| self.extent_for(&shape))?;
            for view in formula.views() {
                let flat = self.frozen_type(&self.tensor_type(self.ranked(&view.ty)?.0.cell, 1));
                *view = self.base_giving(
                    "FrozenTensor.reshape",
                    [view.clone(), self.indices(std::slice::from_ref(&count))],
                    &flat,
                )?;
            }
        }
        self.elements_of(formula)
    }

    /// Whether the bracketing makes no difference, so that each axis can be reduced by itself.
    fn is_associative(&self, reduction: Reduction<'s>, element: &Ty) -> bool {
        let number = self.known(element).number();
        match reduction {
            Reduction::Any | Reduction::All => true,
            Reduction::Sum => number.is_some_and(|number| !number.is_float()),
            Reduction::Extreme(_) => number.is_some(),
            Reduction::Position(_) | Reduction::By(_) => false,
        }
    }

    pub(super) fn reduction(
        &mut self,
        reduction: Reduction<'s>,
        source: Expr<'s>,
        hint: Option<&Ty>,
    ) -> Result<Value<'s>> {
        let is_position = matches!(reduction, Reduction::Position(_));
        let hint = hint.filter(|hint| !is_position && self.view(hint).is_none());
        let keeps_axes = |this: &Self, cell: &Ty| this.is_associative(reduction, cell);
        let mut elements = match source.form {
            Syntax::Generator(_) => self.elements(source, hint, keeps_axes)?,
            _ => match self.view_argument(source, hint.filter(|hint| hint.head != Head::Action))? {
                spread if self.base_name(spread.ty()) == Some("Spread") && !is_position => {
                    return self.across_ranks(reduction, spread, source);
                }
                operand => self.cells_of(operand, source, keeps_axes)?,
            },
        };
        let ty = self.known(&elements.element.result);
        if !self.is_data(&ty)? {
            return Err(KernelProblem::CellNotData(self.show_type(&ty)).at(source.span));
        }
        let (reducer, is_associative) = (self.reducer(reduction, &ty, source)?, self.is_associative(reduction, &ty));
        elements = match (&elements.condition, &reducer.none) {
            (Some(_), Some(none)) if is_associative => self.padded(elements.clone(), none)?,
            _ => self.filtered(elements)?,
        };
        let Elements { counts, element, .. } = &elements;
        let total = match reduction {
            _ if is_associative => self.reduce_axes(&reducer, element, counts, &[])?,
            Reduction::Position(better) => {
                let count = self.extent_for(counts)?;
                let best = self.reduce_range(&reducer, count, &mut |this, number| {
                    let element =
                        this.unflattened(number.clone(), counts).map(|positions| this.invoke(element, &positions))?;
                    match is_narrow(&ty) {
                        true => this.merit(element, number, better),
                        false => Ok(this.bundle(Bundle::Record, [element, number])),
                    }
                })?;
                return match is_narrow(&ty) {
                    true => self.convert(best, Number::U32).and_then(|low| self.verb("not", [low])),
                    false => self.unpair(best).map(|[_, position]| position),
                };
            }
            _ => {
                let count = if let [only] = &counts[..] { only.clone() } else { self.product(counts)? };
                self.reduce_range(&reducer, count, &mut |this, number| {
                    this.unflattened(number, counts).map(|positions| this.invoke(element, &positions))
                })?
            }
        };
        if self.view(&ty).is_some() { self.base("Tensor.thaw", [total]) } else { Ok(total) }
    }

    /// The action that reduces a spread tensor.
    fn across_ranks(&mut self, reduction: Reduction<'s>, spread: Operand<'s>, source: Expr<'s>) -> Result<Value<'s>> {
        let (cell, spread) = (self.known(spread.ty()).args[0].clone(), self.owned(spread)?);
        let Reducer { op, none } = self.reducer(reduction, &cell, source)?;
        let name = if none.is_some() { "Spread.reduce_or" } else { "Spread.reduce" };
        self.base(name, [op, spread].into_iter().chain(none))
    }

    /// Puts a value that changes nothing in the place of each element that is not kept.
    fn padded(
        &mut self,
        Elements { counts, element, condition }: Elements<'s>,
        none: &Value<'s>,
    ) -> Result<Elements<'s>> {
        let element = self.of_positions("kept", &counts, |this, positions| {
            let is_kept = condition.map_or(this.bool(true), |condition| this.invoke(&condition, &positions));
            this.choose(is_kept, true, |this, is_kept, _| {
                Ok(if is_kept { this.invoke(&element, &positions) } else { none.clone() })
            })
        })?;
        Ok(Elements { counts, element, condition: None })
    }

    fn reducer(&mut self, reduction: Reduction<'s>, ty: &Ty, source: Expr<'s>) -> Result<Reducer<'s>> {
        let operator = |binary| Operator { binary, sign: source.span };
        let (view, cell) = (self.view(ty), self.view(ty).map_or(ty.clone(), |view| view.cell));
        let (operation, none) = match reduction {
            Reduction::By(op) => return Ok(Reducer { op: self.operator_argument(op, ty)?, none: None }),
            Reduction::Position(_) if is_narrow(ty) => {
                let merits = [Number::U64.into(), Number::U64.into()];
                let op = self.template_function("combine", &merits, |this, sides| {
                    this.verb("max", [sides[0].clone(), sides[1].clone()])
                })?;
                return Ok(Reducer { op, none: None });
            }
            Reduction::Position(better) => {
                return Ok(Reducer { op: self.better_of(operator(better), ty)?, none: None });
            }
            Reduction::Any | Reduction::All => {
                self.require(ty, &self.bool_type(), source.span)?;
                let is_all = matches!(reduction, Reduction::All);
                (
                    Operation::Binary(operator(if is_all { Binary::BitAnd } else { Binary::BitOr })),
                    Some(self.bool(is_all)),
                )
            }
            Reduction::Extreme(name) => {
                let def =
                    self.function_for(&cell, name).ok_or_else(|| self.wrong_kind("elements that are numbers", ty))?;
                (Operation::Call(def), None)
            }
            Reduction::Sum => {
                if cell == self.bool_type()
                    || cell.number().and_then(Number::word_width).is_some_and(|width| width < 32)
                {
                    return Err(KernelProblem::NarrowSum(self.show_type(&cell)).at(source.span));
                }
                let zero = self.zero(&cell)?.filter(|_| self.method(&cell, "add", true).is_some());
                let mut zero = zero.ok_or_else(|| self.wrong_kind("elements that are numbers", ty))?;
                if view.is_some() {
                    zero = self
                        .new_tensor(&vec![self.u32(0); self.ranked(ty)?.1], zero)
                        .and_then(|empty| self.frozen(Operand::Value(empty)))?;
                }
                (Operation::Binary(operator(Binary::Add)), Some(zero))
            }
        };
        let op = self.template_function("combine", &[ty.clone(), ty.clone()], |this, sides| {
            this.operate(operation, sides.into_iter().map(Operand::Value).collect())
                .and_then(|combined| this.coerce(combined, ty))
        })?;
        Ok(Reducer { op, none })
    }

    fn operator_argument(&mut self, op: Expr<'s>, element: &Ty) -> Result<Value<'s>> {
        let ty = Ty::function([element.clone(), element.clone()].into_iter(), element.clone());
        let function = self.template_argument(op, &ty, &ty)?;
        self.require(&function.ty, &ty, op.span).map(|()| function)
    }

    /// A `U64` that is greatest for the first best element, so that any order finds that. The position, with its bits turned
    /// over, is the low half.
    fn merit(&mut self, mut element: Value<'s>, position: Value<'s>, better: Binary) -> Result<Value<'s>> {
        let (is_float, is_greatest) = (self.known(&element.ty) == Number::F32.into(), better == Binary::Gt);
        if is_float {
            // Either way -0 becomes 0, and a NaN still sorts last.
            element = self.verb(if is_greatest { "add" } else { "sub" }, [self.number(Number::F32, 0), element])?;
        }
        let mut key = self.sort_key(element).and_then(|key| self.convert(key, Number::U32))?;
        if !(is_float || is_greatest) {
            key = self.verb("not", [key])?;
        }
        let high =
            self.convert(key, Number::U64).and_then(|key| self.verb("shln", [key, self.number(Number::Nat, 32)]))?;
        let low = self.verb("not", [position]).and_then(|low| self.convert(low, Number::U64))?;
        self.verb("or", [high, low])
    }

    /// Of two elements with their positions, the left unless the right is strictly better. A NaN is better than any number.
    fn better_of(&mut self, comparison: Operator, element: &Ty) -> Result<Value<'s>> {
        let ty = self.bundle_type(Bundle::Record, [element.clone(), Number::U32.into()]);
        self.template_function("combine", &[ty.clone(), ty], |this, sides| {
            let ([left, _], [right, _]) = (this.unpair(sides[0].clone())?, this.unpair(sides[1].clone())?);
            let mut is_better = this.binary_values(comparison, right.clone(), left.clone())?;
            if element.number().is_some_and(Number::is_float) {
                let left_is_number = this.verb("is_nan", [left]).and_then(|is_nan| this.verb("not", [is_nan]))?;
                let wins =
                    this.verb("is_nan", [right]).and_then(|is_nan| this.verb("and", [is_nan, left_is_number]))?;
                is_better = this.verb("or", [is_better, wins])?;
            }
            this.choose(is_better, true, |_, is_better, _| Ok(sides[usize::from(is_better)].clone()))
        })
    }

    fn reduce_axes(
        &mut self,
        reducer: &Reducer<'s>,
        element: &Callable,
        counts: &[Value<'s>],
        outer: &[Value<'s>],
    ) -> Result<Value<'s>> {
        let Some(count) = counts.get(outer.len()) else { return Ok(self.invoke(element, outer)) };
        self.reduce_range(reducer, count.clone(), &mut |this, position| {
            this.reduce_axes(reducer, element, counts, &[outer, &[position]].concat())
        })
    }

    /// `element` is given a number of the type of `count`.
    fn reduce_range(
        &mut self,
        reducer: &Reducer<'s>,
        count: Value<'s>,
        element: &mut dyn FnMut(&mut Self, Value<'s>) -> Result<Value<'s>>,
    ) -> Result<Value<'s>> {
        if count.ty != Number::U32.into() {
            let size = self.number(Number::U64, BLOCK);
            let blocks =
                self.verb("div_ceil", [count.clone(), size.clone()]).and_then(|blocks| self.extent_for(&[blocks]))?;
            return self.reduce_range(reducer, blocks, &mut |this, block| {
                let first = this
                    .convert(block, Number::U64)
                    .and_then(|block| this.integer(block, Binary::Mul, size.clone()))?;
                let own = this
                    .integer(count.clone(), Binary::Sub, first.clone())
                    .and_then(|left| this.verb("min", [left, size.clone()]))?;
                let own = this.convert(own, Number::U32)?;
                this.reduce_range(reducer, own, &mut |this, offset| {
                    let number = this
                        .convert(offset, Number::U64)
                        .and_then(|offset| this.integer(first.clone(), Binary::Add, offset))?;
                    element(this, number)
                })
            });
        }
        let Indexed { function, env } = self.indexed("term", element)?;
        match reducer.none.clone() {
            Some(none) => self.base("Range.reduce", [function, reducer.op.clone(), env, self.u32(0), count, none]),
            None => self.base("Range.reduce_some", [function, reducer.op.clone(), env, count]),
        }
    }

    pub(super) fn scan(&mut self, op: Expr<'s>, source: Expr<'s>, hint: Option<&Ty>) -> Result<Value<'s>> {
        let cell = hint.and_then(|hint| self.view(hint)).map(|view| view.cell);
        let elements = self.elements(source, cell.as_ref(), |_, _| false)?;
        if elements.counts.len() > 1 {
            return self.at(source.span, |this| Err(this.refuse("`scan` takes one range")));
        }
        let elements = self.filtered(elements)?;
        let (cells, op) = (self.tabulate_flat(&elements)?, self.operator_argument(op, &elements.element.result)?);
        self.base("Slice.prefixes", [op, cells])
    }
}
