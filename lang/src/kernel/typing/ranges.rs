//! What a `for` runs over: a range of integers, a view or a list.

use super::Typer;
use super::expr::Operand;
use super::mentions::Mentions;
use super::scope::Role;
use crate::diagnostic::{Problem, Result};
use crate::kernel::tree::{Form, Value};
use crate::number::Number;
use crate::syntax::kernel::ast::{Binary, Clause, Expr, Form as Syntax};

/// The integers `first`, `first + step` and so on. None of these values can change.
#[derive(Clone)]
pub(super) struct Range<'s> {
    pub first: Value<'s>,
    pub step: Value<'s>,
    pub end: Value<'s>,
    /// A `U64` if the integers have more than 32 bits, and otherwise a `U32`.
    pub count: Value<'s>,
    pub is_reversed: bool,
}

/// One clause of a `for`.
#[derive(Clone)]
pub(super) struct Axis<'s> {
    pub target: Expr<'s>,
    pub source: Source<'s>,
}

#[derive(Clone)]
pub(super) enum Source<'s> {
    Range(Range<'s>),
    /// A read-only view, and the range of its first axis.
    View(Range<'s>, Value<'s>),
    /// A list or a string.
    List(Value<'s>),
}

impl<'s> Axis<'s> {
    pub fn range(&self) -> Option<&Range<'s>> {
        if let Source::Range(range) | Source::View(range, _) = &self.source { Some(range) } else { None }
    }
}

impl<'s> Typer<'_, 's> {
    /// Reads all the bounds, once. With `is_statement`, the views that are lent to the loop stay so until it ends.
    pub(super) fn axes(&mut self, clauses: &[Clause<'s>], is_statement: bool) -> Result<Vec<Axis<'s>>> {
        let mut axes = Vec::new();
        for (position, clause) in clauses.iter().enumerate() {
            self.refuse_dependence(&clauses[..position], clause)?;
            let source = self.at(clause.source.span, |this| this.source(clause, is_statement))?;
            match &source {
                Source::List(list) if position > 0 && !self.is_data(&list.ty)? => {
                    let why =
                        "this list would be read once for each round of the loops before it, but it is not `Data`";
                    return Err(Problem::Malformed(why).at(clause.source.span).help("give it the type `List<&2, ..>`"));
                }
                _ if is_statement => self.end_unpinned_loans()?,
                _ => {}
            }
            axes.push(Axis { target: clause.target, source });
        }
        Ok(axes)
    }

    fn refuse_dependence(&self, outer: &[Clause<'s>], clause: &Clause<'s>) -> Result<()> {
        let mentioned =
            |expr| Mentions::of(self.book(), |mentions| mentions.expr(expr)).into_iter().map(|mention| mention.name);
        let indices: Vec<_> = outer.iter().flat_map(|clause| mentioned(clause.target)).collect();
        let index = |name: &str| indices.iter().find(|index| name.split('.').next() == Some(index.text));
        mentioned(clause.source).find_map(|name| Some((name, index(name.text)?))).map_or(Ok(()), |(name, index)| {
            Err(Problem::Malformed("the ranges of one `for` cannot depend on each other")
                .at(name.span)
                .related(index.span, "it is this index")
                .help("write one loop or generator inside the other"))
        })
    }

    fn source(&mut self, clause: &Clause<'s>, is_statement: bool) -> Result<Source<'s>> {
        let (source, is_reversed) = match clause.source.form {
            Syntax::Range { from: Some(from), to: Some(to), step } => {
                return self.range(from, to, step, clause.is_reversed).map(Source::Range);
            }
            Syntax::Call { callee, args: &[inner], .. }
                if callee.name().is_some_and(|name| name.text == "reversed" && self.is_free(name)) =>
            {
                (inner, true)
            }
            _ => (clause.source, false),
        };
        let operand = self.view_argument(source, None)?;
        if let Some("List" | "String") = self.base_name(operand.ty()) {
            let list = self.owned(operand)?;
            let list = if is_reversed { self.verb("reverse", [list])? } else { list };
            return Ok(Source::List(self.fixed(list)));
        }
        let Some(kind) = self.view(operand.ty()) else {
            return Err(self.wrong_kind("a range, a view or a list", operand.ty()).help("a range is written `0..n`"));
        };
        // A new view holds none of the cells that it was computed from.
        let is_place = matches!(operand, Operand::Place(_));
        if is_statement && is_place {
            self.end_unpinned_loans()?;
        }
        let view = self.frozen(operand).map(|view| self.fixed(view))?;
        if is_statement && (is_place || kind.is_frozen) {
            self.pin_loans("it is lent to this loop");
        }
        self.over_view(view, is_reversed)
    }

    pub(super) fn over_view(&mut self, view: Value<'s>, is_reversed: bool) -> Result<Source<'s>> {
        let count = self.extent(&Operand::Value(view.clone()), 0)?;
        Ok(Source::View(Range { is_reversed, ..self.up_to(count) }, view))
    }

    /// `0..count`
    pub(super) fn up_to(&self, count: Value<'s>) -> Range<'s> {
        let number = count.ty.number().unwrap_or(Number::U32);
        Range {
            first: self.number(number, 0),
            step: self.number(number, 1),
            end: count.clone(),
            count,
            is_reversed: false,
        }
    }

    fn range(&mut self, from: Expr<'s>, to: Expr<'s>, step: Option<Expr<'s>>, is_reversed: bool) -> Result<Range<'s>> {
        // A negative step stops the run. It does not make the bounds signed.
        let is_negative = |this: &mut Self, step: &Expr<'s>| this.default_type(step) == Some(Number::I32);
        let written: Vec<_> = [from, to].into_iter().chain(step.filter(|step| !is_negative(self, step))).collect();
        let mut values = Vec::new();
        for operand in self.alike(&written, None)? {
            values.push(self.owned(operand).map(|value| self.fixed(value))?);
        }
        let typed = written.iter().position(|bound| self.default_type(bound).is_none()).unwrap_or(0);
        let ty = self.known(&values[typed].ty);
        let Some(number) = ty.number().filter(|&number| !number.is_float() && number != Number::Char) else {
            return self.at(written[typed].span, |this| Err(this.wrong_kind("an integer", &ty)));
        };
        values.iter().zip(&written).try_for_each(|(value, bound)| self.require(&value.ty, &ty, bound.span))?;
        let step = match (values.get(2), step) {
            (Some(step), _) => step.clone(),
            (None, Some(step)) if !number.is_signed() => {
                return self.at(step.span, |this| {
                    Err(this.refuse("a step must be more than 0").help("to count down, write `reversed(a..b)`"))
                });
            }
            (None, Some(step)) => self.check(step, &ty).map(|step| self.fixed(step))?,
            (None, None) => self.number(number, 1),
        };
        let (first, end) = (values[0].clone(), values[1].clone());
        if step.literal().is_none_or(|bits| !(1..128).contains(&bits)) {
            let is_positive = self.verb("is_gt", [step.clone(), self.number(number, 0)])?;
            self.stop_unless(is_positive, |this| Ok(this.string("the step of a range must be more than 0")))?;
        }
        let count = self.count(number, &first, &end, &step)?;
        Ok(Range { first, step, end, count, is_reversed })
    }

    /// The distance between two signed bounds is right in the unsigned type, where it cannot overflow.
    fn count(&mut self, number: Number, first: &Value<'s>, end: &Value<'s>, step: &Value<'s>) -> Result<Value<'s>> {
        let unsigned = if number.word_width().is_some_and(|width| width <= 32) { Number::U32 } else { Number::U64 };
        let end = if first.literal() == Some(0) && !number.is_signed() {
            end.clone()
        } else {
            self.verb("max", [first.clone(), end.clone()])?
        };
        let [end, first, step] = [end, first.clone(), step.clone()].map(|value| self.convert(value, unsigned));
        let (distance, step) = (self.integer(end?, Binary::Sub, first?)?, step?);
        if step.literal() == Some(1) { Ok(distance) } else { self.verb("div_ceil", [distance, step]) }
    }

    /// The integer that has this many before it, counting up.
    pub(super) fn rising(&mut self, range: &Range<'s>, position: Value<'s>) -> Result<Value<'s>> {
        let position = self.convert(position, range.first.ty.number().unwrap_or(Number::U32))?;
        let offset = self.integer(position, Binary::Mul, range.step.clone())?;
        self.integer(range.first.clone(), Binary::Add, offset)
    }

    /// The same in the range's own direction.
    pub(super) fn nth(&mut self, range: &Range<'s>, position: Value<'s>) -> Result<Value<'s>> {
        if !range.is_reversed {
            return self.rising(range, position);
        }
        // A `Nat` stops the run where another type would wrap, so an empty range must not step back from 0.
        let one = self.number(range.count.ty.number().unwrap_or(Number::U32), 1);
        let count = self.verb("max", [range.count.clone(), one.clone()])?;
        let last = self.integer(count, Binary::Sub, one)?;
        self.integer(last, Binary::Sub, position).and_then(|position| self.rising(range, position))
    }

    /// Declares the variables of a clause, for this integer of its range.
    pub(super) fn enter(&mut self, axis: &Axis<'s>, index: Value<'s>) -> Result<()> {
        let Source::View(_, view) = &axis.source else { return self.bind(axis.target, index, Role::Counter) };
        let element = self.at(view.span, |this| match this.ranked(&view.ty)?.1 {
            1 => this.read_cell(&Operand::Value(view.clone()), &[index]),
            _ => this.base("FrozenTensor.index", [view.clone(), this.axis(0), index]),
        })?;
        self.bind(axis.target, element, Role::Variable)
    }

    pub(super) fn string(&self, text: &str) -> Value<'s> {
        let codes: Vec<_> = text.chars().map(u32::from).collect();
        Value { span: self.at, ty: self.string_type(), form: Form::String(self.host.arena().alloc_slice_copy(&codes)) }
    }
}
