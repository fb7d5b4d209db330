//! Generators, as the functions of their indices; and the tensors that are made of them.

use super::Typer;
use super::block::Barrier;
use super::cellwise::Formula;
use super::expr::Operand;
use super::function::{Callable, Indexed};
use super::mentions::Mentions;
use super::ranges::{Axis, Source};
use super::scope::Role;
use crate::diagnostic::{KernelProblem, Problem, Result};
use crate::kernel::tree::Value;
use crate::kernel::types::Ty;
use crate::number::Number;
use crate::syntax::kernel::ast::{Binary, Expr, Generator};

/// So many elements that are views are all made before any is copied into the tensor of them.
const FEW_VIEWS: u32 = 32;

/// A value for each of the positions of a box. Elements that are views are read-only.
#[derive(Clone)]
pub(super) struct Elements<'s> {
    /// `U32`s or `U64`s.
    pub counts: Vec<Value<'s>>,
    pub element: Callable,
    /// Which of them are kept.
    pub condition: Option<Callable>,
}

impl<'s> Typer<'_, 's> {
    /// A helper that takes a position on each of these counts.
    pub(super) fn of_positions(
        &mut self,
        kind: &'static str,
        counts: &[Value<'s>],
        body: impl FnOnce(&mut Self, Vec<Value<'s>>) -> Result<Value<'s>>,
    ) -> Result<Callable> {
        let params: Vec<_> = counts.iter().map(|count| count.ty.clone()).collect();
        let lifted = self.lift((kind, Barrier::Generator), &params, |this, params| {
            body(this, params.iter().map(|&param| this.value_of(param)).collect())
        })?;
        Ok(self.define(lifted))
    }

    pub(super) fn elements_of(&mut self, mut formula: Formula<'s>) -> Result<Elements<'s>> {
        let counts = self.common_shape(&mut formula, None)?;
        let element = self.of_positions("element", &counts, |this, indices| this.cell_of(&formula, &indices, None))?;
        Ok(Elements { counts, element, condition: None })
    }

    /// `hint` is the type that is wanted of the elements.
    pub(super) fn generated(&mut self, generator: Generator<'s>, hint: Option<&Ty>) -> Result<Elements<'s>> {
        let mut axes = self.axes(generator.clauses, false)?;
        for (axis, clause) in axes.iter_mut().zip(generator.clauses) {
            let Source::List(list) = axis.source.clone() else { continue };
            let element = self.element_type(&list.ty)?;
            axis.source = match self.zero(&element)?.filter(|_| self.is_data(&element).unwrap_or(false)) {
                Some(_) => self
                    .slice_of(list)
                    .and_then(|slice| self.frozen(Operand::Value(slice)))
                    .and_then(|view| self.over_view(view, false))?,
                None if generator.clauses.len() == 1 => return self.mapped_list(generator, list, element, hint),
                None => return Err(KernelProblem::NoZero(self.show_type(&element)).at(clause.source.span)),
            };
        }
        let counts: Vec<_> = axes.iter().filter_map(Axis::range).map(|range| range.count.clone()).collect();
        let function = |this: &mut Self, kind, expr, hint: Option<&Ty>| {
            this.of_positions(kind, &counts, |this, positions| {
                for (axis, position) in axes.iter().zip(positions) {
                    this.nth(axis.range().expect("the lists are slices by now"), position)
                        .and_then(|index| this.enter(axis, index))?;
                }
                this.element(expr, hint)
            })
        };
        let condition = generator
            .condition
            .map(|condition| function(self, "condition", condition, Some(&self.bool_type())))
            .transpose()?;
        if let Some((written, condition)) = generator.condition.zip(condition.as_ref()) {
            self.require(&condition.result, &self.bool_type(), written.span)?;
        }
        Ok(Elements { element: function(self, "element", generator.element, hint)?, counts, condition })
    }

    fn element(&mut self, expr: Expr<'s>, hint: Option<&Ty>) -> Result<Value<'s>> {
        self.sealed(&Mentions::of(self.book(), |mentions| mentions.expr(expr)), |this| {
            let operand = this.expr(expr, hint)?;
            let value =
                if this.view(operand.ty()).is_some() { this.frozen_tensor(operand) } else { this.owned(operand) }?;
            Ok(this.computed(value))
        })
    }

    /// The elements of a list that cannot be cells are mapped one after another.
    fn mapped_list(
        &mut self,
        generator: Generator<'s>,
        list: Value<'s>,
        ty: Ty,
        hint: Option<&Ty>,
    ) -> Result<Elements<'s>> {
        let element = self.unknowns.fresh(self.at);
        let found = self.list_type(element.clone());
        let prepend = self.lift(("element", Barrier::Generator), &[ty, found.clone()], |this, params| {
            this.bind(generator.clauses[0].target, this.value_of(params[0]), Role::Variable)?;
            let is_kept = generator.condition.map_or(Ok(this.bool(true)), |condition| this.condition(condition))?;
            this.choose(is_kept, true, |this, is_kept, _| {
                let rest = this.value_of(params[1]);
                let Some(first) = is_kept.then(|| this.element(generator.element, hint)).transpose()? else {
                    return Ok(rest);
                };
                this.require(&first.ty, &element, first.span)?;
                Ok(this.construct(this.book().known.cons, rest.ty.clone(), vec![first, rest]))
            })
        })?;
        let (prepend, label) = (self.define(prepend), self.label());
        let found = self.hold(self.list(found, Vec::new()));
        self.walk(label, list, |this, item| {
            let longer = this.invoke(&prepend, &[item, this.value_of(found)]);
            this.set(found, longer);
            Ok(())
        })?;
        let slice = self.verb("reverse", [self.value_of(found)]).and_then(|list| self.slice_of(list))?;
        self.formula(Operand::Value(slice), None).and_then(|formula| self.elements_of(formula))
    }

    /// `from_list`
    pub(super) fn slice_of(&mut self, list: Value<'s>) -> Result<Value<'s>> {
        let element = self.element_type(&list.ty)?;
        let zero = self.zero(&element)?.ok_or_else(|| match self.known(&element).head {
            crate::kernel::types::Head::Unknown(_) => self.unknown_type(),
            _ => KernelProblem::NoZero(self.show_type(&element)).at(self.at),
        })?;
        self.new_type(element, 1)?;
        let list = if list.ty == self.string_type() { self.verb("to_list", [list])? } else { list };
        self.base("Slice.from_list", [list, zero])
    }

    /// The position on each axis of the element with this number, in C order.
    pub(super) fn unflattened(&mut self, mut number: Value<'s>, counts: &[Value<'s>]) -> Result<Vec<Value<'s>>> {
        let (mut positions, wide) = (Vec::new(), number.ty.number().unwrap_or(Number::U32));
        for (axis, count) in counts.iter().enumerate().rev() {
            let mut position = number.clone();
            if axis > 0 {
                let divisor = self.convert(count.clone(), wide)?;
                position = self.integer(number.clone(), Binary::Mod, divisor.clone())?;
                number = self.integer(number, Binary::Div, divisor)?;
            }
            positions.push(self.convert(position, count.ty.number().unwrap_or(Number::U32))?);
        }
        positions.reverse();
        Ok(positions)
    }

    /// A function of the number of an element, which is below 2^32.
    fn by_number(&mut self, function: &Callable, counts: &[Value<'s>]) -> Result<Indexed<'s>> {
        self.indexed("cell", |this, number| {
            this.unflattened(number, counts).map(|positions| this.invoke(function, &positions))
        })
    }

    /// The elements that are kept, on one axis.
    pub(super) fn filtered(&mut self, elements: Elements<'s>) -> Result<Elements<'s>> {
        let Some(condition) = &elements.condition else { return Ok(elements) };
        let (count, Indexed { function, env }) =
            (self.extent_for(&elements.counts)?, self.by_number(condition, &elements.counts)?);
        let kept = Operand::Value(self.base("Range.filter", [function, env, count])?);
        let counts = self.shape(&kept)?;
        let element = self.of_positions("kept", &counts, |this, position| {
            let positions =
                this.read_cell(&kept, &position).and_then(|number| this.unflattened(number, &elements.counts))?;
            Ok(this.invoke(&elements.element, &positions))
        })?;
        Ok(Elements { counts, element, condition: None })
    }

    /// A slice of all the elements, in C order.
    pub(super) fn tabulate_flat(&mut self, elements: &Elements<'s>) -> Result<Value<'s>> {
        self.new_type(elements.element.result.clone(), 1)?;
        let (count, Indexed { function, env }) =
            (self.extent_for(&elements.counts)?, self.by_number(&elements.element, &elements.counts)?);
        self.base("Slice.tabulate", [function, env, count])
    }

    /// The indices are `U32`s.
    fn element_at(&mut self, elements: &Elements<'s>, indices: &[Value<'s>]) -> Result<Value<'s>> {
        let positions = indices
            .iter()
            .zip(&elements.counts)
            .map(|(index, count)| self.convert(index.clone(), count.ty.number().unwrap_or(Number::U32)));
        let positions = positions.collect::<Result<Vec<_>>>()?;
        Ok(self.invoke(&elements.element, &positions))
    }

    pub(super) fn tabulate(&mut self, elements: Elements<'s>) -> Result<Value<'s>> {
        let ty = self.new_type(elements.element.result.clone(), elements.counts.len())?;
        if elements.counts.len() == 1 {
            return self.tabulate_flat(&elements);
        }
        let shape = elements
            .counts
            .iter()
            .map(|count| self.extent_for(std::slice::from_ref(count)))
            .collect::<Result<Vec<_>>>()?;
        let Some(zero) = self.zero(&elements.element.result)? else {
            let cells = self.tabulate_flat(&elements)?;
            return self.base_giving("Tensor.reshape", [cells, self.indices(&shape)], &ty);
        };
        let tensor = self.new_tensor(&shape, zero).map(|tensor| self.hold(tensor))?;
        self.each_cell(tensor, &shape, &mut |this, share, within, indices| {
            this.element_at(&elements, indices).and_then(|cell| this.write_cell(share, within, cell))
        })?;
        Ok(self.value_of(tensor))
    }

    /// `[generator]`
    pub(super) fn comprehension(&mut self, generator: Generator<'s>, hint: Option<&Ty>) -> Result<Value<'s>> {
        if let (Some(condition), [_, _, ..]) = (generator.condition, generator.clauses) {
            return Err(Problem::Malformed("a tensor with an `if` has one range")
                .at(condition.span)
                .help("to keep the shape, write `e if c else other` as the element"));
        }
        let cell = hint.and_then(|hint| self.view(hint)).map(|view| view.cell);
        let elements = self.generated(generator, cell.as_ref()).and_then(|elements| self.filtered(elements))?;
        if self.view(&elements.element.result).is_some() { self.stacked(elements) } else { self.tabulate(elements) }
    }

    /// The record of the extents of the first of so many views, or of zeros if there is none.
    fn first_shape(
        &mut self,
        count: Value<'s>,
        rank: usize,
        first: &dyn Fn(&mut Self) -> Result<Value<'s>>,
    ) -> Result<Value<'s>> {
        let is_empty = self.verb("is_zero", [count])?;
        self.choose(is_empty, true, |this, is_empty, _| {
            let first = (!is_empty).then(|| first(this)).transpose()?;
            let shape = first.map_or(Ok(vec![this.u32(0); rank]), |first| this.shape(&Operand::Value(first)))?;
            Ok(this.bundle(super::records::Bundle::Record, shape))
        })
    }

    fn shape_of_first_cell(&mut self, views: &Operand<'s>, rank: usize) -> Result<Value<'s>> {
        let count = self.extent(views, 0)?;
        self.first_shape(count, rank, &|this| this.read_cell(views, &[this.u32(0)]))
    }

    /// The extents that a view has to have. If it has others, the run stops.
    fn expect_shape(&mut self, view: &Operand<'s>, shape: &[Value<'s>]) -> Result<Vec<Value<'s>>> {
        let own = self.shape(view)?;
        shape.iter().zip(own).map(|(extent, own)| self.base("Run.same", [extent.clone(), own])).collect()
    }

    /// The number in C order of the element at these `U32` indices.
    fn flattened(&mut self, indices: &[Value<'s>], shape: &[Value<'s>]) -> Result<Value<'s>> {
        indices[1..].iter().zip(&shape[1..]).try_fold(indices[0].clone(), |number, (index, extent)| {
            let before = self.integer(number, Binary::Mul, extent.clone())?;
            self.integer(before, Binary::Add, index.clone())
        })
    }

    /// A tensor whose last axes are those of its elements, which are views of one shape.
    ///
    /// That shape is known only once one of them is made. So the first is made early, and each of the others by the iteration
    /// that copies it into place and drops it. If they are few, waiting for the first would show, and all are made early.
    /// On a GPU one kernel makes them all, and of the early one only the shape is used.
    fn stacked(&mut self, elements: Elements<'s>) -> Result<Value<'s>> {
        let (Elements { counts, element, .. }, (view, rank)) = (&elements, self.ranked(&elements.element.result)?);
        self.new_type(view.cell.clone(), counts.len() + rank)?;
        let outer =
            counts.iter().map(|count| self.extent_for(std::slice::from_ref(count))).collect::<Result<Vec<_>>>()?;
        let Some(zero) = self.zero(&view.cell)? else { return self.stacked_early(&elements, outer, rank) };
        let all = self.extent_for(counts)?;
        let are_few = self.verb("is_le", [all.clone(), self.u32(FEW_VIEWS)])?;
        let count =
            self.choose(are_few, true, |this, are_few, _| Ok(if are_few { all.clone() } else { this.u32(1) }))?;
        let on_grid = self.on_grid()?;
        let made =
            self.choose(on_grid, true, |this, on_grid, _| Ok(if on_grid { this.u32(0) } else { count.clone() }))?;
        let Indexed { function, env } = self.by_number(element, counts)?;
        let early = self.base("Slice.tabulate", [function, env, made])?;
        let (early, on_grid) = (self.readable(Operand::Value(early))?, self.on_grid()?);
        let inner = self.choose(on_grid, true, |this, on_grid, _| {
            let origin = vec![this.u32(0); counts.len()];
            match on_grid {
                true => this.first_shape(all.clone(), rank, &|this| this.element_at(&elements, &origin)),
                false => this.shape_of_first_cell(&early, rank),
            }
        })?;
        let inner = self.unbundle(inner, rank)?;
        let tensor = self.new_tensor(&[&outer[..], &inner].concat(), zero).map(|tensor| self.hold(tensor))?;
        self.each_cell(tensor, &outer, &mut |this, share, _, indices| {
            let number = this.flattened(indices, &outer)?;
            let on_grid = this.on_grid()?;
            let is_early = this.choose(on_grid, true, |this, on_grid, _| match on_grid {
                true => Ok(this.bool(false)),
                false => this.verb("is_lt", [number.clone(), count.clone()]),
            })?;
            let own = Operand::Value(this.choose(is_early, true, |this, is_early, _| match is_early {
                true => this.read_cell(&early, std::slice::from_ref(&number)),
                false => this.element_at(&elements, indices),
            })?);
            let shape = [outer.clone(), this.expect_shape(&own, &inner)?].concat();
            this.each_cell_after(share, &shape, indices, &mut |this, share, within, indices| {
                this.read_cell(&own, &indices[outer.len()..]).and_then(|cell| this.write_cell(share, within, cell))
            })
        })?;
        Ok(self.value_of(tensor))
    }

    /// The same, for cells that have no zero with which to make the tensor first.
    fn stacked_early(&mut self, elements: &Elements<'s>, outer: Vec<Value<'s>>, rank: usize) -> Result<Value<'s>> {
        let views = self.tabulate_flat(elements).and_then(|views| self.readable(Operand::Value(views)))?;
        let inner: Vec<_> = self
            .shape_of_first_cell(&views, rank)
            .and_then(|shape| self.unbundle(shape, rank))?
            .into_iter()
            .map(|extent| self.hold(extent))
            .collect();
        let count = self.shape(&views)?;
        self.each_index(&count, &[], &mut |this, number| {
            let shape: Vec<_> = inner.iter().map(|&extent| this.value_of(extent)).collect();
            let same =
                this.read_cell(&views, number).and_then(|view| this.expect_shape(&Operand::Value(view), &shape))?;
            inner.iter().zip(same).for_each(|(&extent, same)| this.set(extent, same));
            Ok(())
        })?;
        let counts: Vec<_> =
            outer.iter().cloned().chain(inner.into_iter().map(|extent| self.value_of(extent))).collect();
        let element = self.of_positions("element", &counts, |this, indices| {
            let number = this.flattened(&indices[..outer.len()], &outer)?;
            this.read_cell(&views, &[number])
                .and_then(|view| this.read_cell(&Operand::Value(view), &indices[outer.len()..]))
        })?;
        self.tabulate(Elements { counts, element, condition: None })
    }
}
