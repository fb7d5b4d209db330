//! `parallel for`, and the parallel let.
//!
//! A loop takes the first of these forms that it fits:
//!
//! 1. a histogram or a scatter, if each iteration ends by giving one cell of a slice one value;
//! 2. a fork for each range, if it only writes what it owns and accumulates numbers;
//! 3. a fork over chunks of the first range, each with views to accumulate into and buffers of writes to itself. On a
//!    GPU, whose threads accumulate atomically, a loop that needs no buffer is one chunk.

use super::Typer;
use super::classify::{Changed, Kind};
use super::fork::{Combine, Shared, Split};
use super::loops::Enclosing;
use super::mentions::{Mentions, fold};
use super::ranges::{Axis, Range, Source};
use super::records::Bundle;
use super::scope::Role;
use super::select::Window;
use crate::diagnostic::{Problem, Result};
use crate::kernel::tree::{Statement, Value, Var};
use crate::kernel::types::Ty;
use crate::number::Number;
use crate::stack::deep;
use crate::syntax::kernel::ast::{self, Binary, Clause, Expr, Form as Syntax};
use crate::term::ParallelLoop;

/// A loop, and what it does with the variables outside it.
#[derive(Clone)]
struct Plan<'s> {
    axes: Vec<Axis<'s>>,
    body: ast::Block<'s>,
    changed: Vec<(Var, Kind)>,
}

impl<'s> Plan<'s> {
    fn range(&self, position: usize) -> &Range<'s> {
        self.axes[position].range().expect("a parallel loop has only ranges")
    }
}

impl<'s> Typer<'_, 's> {
    pub(super) fn parallel_for(&mut self, clauses: &[Clause<'s>], body: ast::Block<'s>) -> Result<()> {
        if let Some(clause) = clauses.iter().find(|clause| !matches!(clause.source.form, Syntax::Range { .. })) {
            let help = format!("loop over its indices: `0..len({})`", self.quoted(clause.source.span));
            return Err(Problem::Malformed("a `parallel for` takes ranges").at(clause.source.span).help(help));
        }
        let all = Mentions::of(self.book(), |mentions| mentions.clauses(clauses, |mentions| mentions.block(body)));
        let mentions = Mentions::of(self.book(), |mentions| mentions.block(body));
        self.sealed(&all, |this| {
            let axes = this.axes(clauses, true)?;
            let (changed, read) = this.classify(clauses, &mentions)?;
            this.report(&changed, &read);
            let plan = Plan { axes, body, changed: changed.iter().map(|own| (own.var, own.kind.clone())).collect() };
            let owned = changed.iter().filter(|own| matches!(own.kind, Kind::OwnedByIndex(_) | Kind::OwnedByBand));
            for (own, position) in owned.flat_map(|own| (0..clauses.len()).map(move |position| (own, position))) {
                let index = clauses[position].target.span;
                this.require(&plan.range(position).first.ty, &Number::U32.into(), index).map_err(|error| {
                    error
                        .related(own.mentions[0].span, "it decides which cells an iteration owns")
                        .help("make the bounds of the range `U32`s")
                })?;
            }
            let needs_chunks = |own: &Changed<'_, 's>| {
                matches!(own.kind, Kind::Accumulated(_) | Kind::Scattered) && this.is_owned_view(own.var)
            };
            let is_wide = (0..clauses.len()).any(|position| plan.range(position).count.ty != Number::U32.into());
            match &changed[..] {
                _ if changed.iter().any(|own| this.must_be_serial(own)) => this.serially(&plan),
                [only] if !is_wide && let Some((index, value)) = this.deposit_of(&plan, only) => {
                    this.deposit(&plan, only, index, value)
                }
                _ if is_wide || changed.iter().any(needs_chunks) => this.in_chunks(&plan),
                _ => this.forked(&plan, &[]),
            }
        })
    }

    /// For `bend check --ownership`.
    fn report(&mut self, changed: &[Changed<'_, 's>], read: &[Var]) {
        let mut report =
            ParallelLoop { kernel: self.header.name.span, span: self.at, is_written: true, ..ParallelLoop::default() };
        for Changed { var, kind, mentions } in changed {
            let (name, write) = (self.name_of(*var), mentions.iter().find(|mention| mention.is_write()));
            match kind {
                Kind::OwnedByIndex(axes) => {
                    let index = |axis| {
                        write
                            .and_then(|write| write.indices.get(axis).copied().flatten())
                            .filter(|_| axes.contains(&axis))
                    };
                    let indices: Vec<_> =
                        (0..=axes.iter().copied().max().unwrap_or(0)).map(|axis| index(axis).unwrap_or("..")).collect();
                    report.owns.push(format!("`{name}[{}]`", indices.join(", ")));
                }
                Kind::OwnedByBand => report.owns.push(format!("a band of `{name}`")),
                Kind::Accumulated(combine) => report.accumulates.push(format!("`{name}` (by {})", combine.verb())),
                Kind::Scattered => report.scatters.push(format!("`{name}`")),
            }
        }
        let is_view = |var: &&Var| self.view(&self.type_of(**var)).is_some();
        report.reads = read.iter().filter(is_view).map(|&var| format!("`{}`", self.name_of(var))).collect();
        self.host.book_mut().parallel_loops.push(report);
    }

    /// Whether a view cannot be shared out again, or written through a buffer. An outer loop is then the parallel one, or none is.
    fn must_be_serial(&self, changed: &Changed<'_, 's>) -> bool {
        let local = &self.locals[changed.var.0];
        let is_shared = |axis: &usize| {
            local.windows.iter().any(|window| matches!(window, Window::Share { axis: own, .. } if own == axis))
        };
        let rank = self.ranked(&local.ty).map_or(0, |(_, rank)| rank);
        local.buffer.is_some()
            || match &changed.kind {
                Kind::OwnedByIndex(axes) => axes.iter().any(is_shared),
                Kind::OwnedByBand => is_shared(&0),
                Kind::Scattered => {
                    changed.mentions.iter().any(|mention| !mention.is_plain || mention.indices.len() != rank)
                }
                Kind::Accumulated(_) => false,
            }
    }

    /// The statements of one iteration, whose first index is `index`.
    fn iteration(&mut self, plan: &Plan<'s>, index: Value<'s>) -> Result<()> {
        let banded: Vec<_> =
            plan.changed.iter().filter(|(_, kind)| *kind == Kind::OwnedByBand).map(|&(var, _)| var).collect();
        if !banded.is_empty() {
            let Range { end, step, .. } = plan.range(0).clone();
            let left = self.integer(end, Binary::Sub, index.clone())?;
            let to =
                self.verb("min", [step, left]).and_then(|width| self.integer(index.clone(), Binary::Add, width))?;
            banded
                .iter()
                .for_each(|var| self.locals[var.0].windows.push(Window::Band { from: index.clone(), to: to.clone() }));
        }
        let (innermost, moves) = (self.label(), self.scope.moves.len());
        let enclosing = Enclosing { span: self.at, outermost: None, innermost, depth: self.depth(), moves };
        let (block, ()) =
            self.framed(|this| this.loop_body(enclosing, |this| this.scoped(|this| this.statements(plan.body))))?;
        self.undo_moves(moves);
        self.push(Statement::Labelled(innermost, block));
        banded.iter().for_each(|var| _ = self.locals[var.0].windows.pop());
        Ok(())
    }

    fn serially(&mut self, plan: &Plan<'s>) -> Result<()> {
        let [outer, inner] = [(); 2].map(|()| self.label());
        self.scoped(|this| {
            this.counted(outer, plan.range(0), |this, index| {
                this.enter(&plan.axes[0], index.clone())?;
                this.nest(&plan.axes[1..], inner, &mut |this, _| this.iteration(plan, index.clone()))
            })
        })
    }

    /// A fork for the first range that has no index yet.
    fn forked(&mut self, plan: &Plan<'s>, indices: &[Value<'s>]) -> Result<()> {
        let position = indices.len();
        if position == plan.axes.len() {
            return self.iteration(plan, indices[0].clone());
        }
        let range = plan.range(position);
        self.share_out(plan, position, (range.count.clone(), range.step.clone()), |this, number| {
            let index = this.rising(range, number).map(|index| this.fixed(index))?;
            this.enter(&plan.axes[position], index.clone())?;
            Ok((index.clone(), move |this: &mut Self, plan: &Plan<'s>| {
                this.forked(plan, &[indices, &[index]].concat())
            }))
        })
    }

    fn in_chunks(&mut self, plan: &Plan<'s>) -> Result<()> {
        let (range, mut cells) = (plan.range(0), self.number(Number::U64, 0));
        let mut has_private = false;
        for &(var, ref kind) in &plan.changed {
            if matches!(kind, Kind::Accumulated(_)) && self.is_owned_view(var) {
                let own = self.shape(&self.place(var)).and_then(|shape| self.product(&shape))?;
                cells = self.integer(cells, Binary::Add, own)?;
                has_private = true;
            }
        }
        let counts: Vec<_> = (0..plan.axes.len()).map(|position| plan.range(position).count.clone()).collect();
        let (count, work) = (self.convert(range.count.clone(), Number::U64)?, self.product(&counts)?);
        let mut size = self.base("Range.chunk", [count.clone(), work, cells])?;
        if has_private && plan.changed.iter().all(|(_, kind)| *kind != Kind::Scattered) {
            let on_grid = self.on_grid()?;
            size =
                self.choose(on_grid, true, |_, on_grid, _| Ok(if on_grid { count.clone() } else { size.clone() }))?;
        }
        let chunks = self
            .verb("div_ceil", [count.clone(), size.clone()])
            .and_then(|chunks| self.convert(chunks, Number::U32))?;
        let span = self
            .convert(range.step.clone(), Number::U64)
            .and_then(|step| self.integer(size.clone(), Binary::Mul, step))?;
        let width = self
            .verb("min", [span, self.number(Number::U64, u32::MAX.into())])
            .and_then(|width| self.convert(width, Number::U32))?;
        self.share_out(plan, 0, (chunks, width), |this, number| {
            let before =
                this.convert(number, Number::U64).and_then(|number| this.integer(number, Binary::Mul, size.clone()))?;
            let own =
                this.integer(count, Binary::Sub, before.clone()).and_then(|left| this.verb("min", [size, left]))?;
            let count = this.convert(own, range.count.ty.number().unwrap_or(Number::U32))?;
            let chunk = Range { first: this.rising(range, before)?, count, ..range.clone() };
            Ok((chunk.first.clone(), |this: &mut Self, plan: &Plan<'s>| {
                let mut plan = plan.clone();
                plan.axes[0].source = Source::Range(chunk);
                this.serially(&plan)
            }))
        })
    }

    /// Forks over one range, in `count` pieces of this width. For the number of a piece, `start` gives its first index and
    /// what to do in it. That is given the plan with the piece's own variables in it.
    fn share_out<Rest: FnOnce(&mut Self, &Plan<'s>) -> Result<()>>(
        &mut self,
        plan: &Plan<'s>,
        position: usize,
        (count, width): (Value<'s>, Value<'s>),
        start: impl FnOnce(&mut Self, Value<'s>) -> Result<(Value<'s>, Rest)>,
    ) -> Result<()> {
        let (mut views, mut extents, mut gathered, mut results) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for &(var, ref kind) in &plan.changed {
            let split = match *kind {
                Kind::OwnedByIndex(_) | Kind::OwnedByBand => {
                    let axis = if let Kind::OwnedByIndex(axes) = kind { axes[position] } else { 0 };
                    Split::Cut { axis, first: plan.range(position).first.clone(), width: width.clone() }
                }
                Kind::Accumulated(combine) if self.is_owned_view(var) => Split::Private(combine),
                Kind::Accumulated(combine) => {
                    gathered.push((var, None));
                    results.push((combine, self.type_of(var)));
                    continue;
                }
                Kind::Scattered => {
                    let entry = self.entry_type(var)?;
                    let parts = self.list_type(self.frozen_type(&self.tensor_type(entry.clone(), 1)));
                    gathered.push((var, Some(entry)));
                    results.push((Combine::Append { is_reversed: plan.range(position).is_reversed }, parts));
                    continue;
                }
            };
            extents.push(if let Split::Cut { axis, .. } = split {
                Some((axis, self.extent(&self.place(var), axis)?))
            } else {
                None
            });
            views.push(Shared { var, split });
        }
        let totals = self.fork(count, &views, &results, |this, number, shares| {
            this.scoped(|this| {
                let (origin, rest) = start(this, number)?;
                for ((view, &share), extent) in views.iter().zip(shares).zip(extents) {
                    this.locals[view.var.0].stand_in = Some(share);
                    this.locals[share.0].windows.extend(extent.map(|(axis, extent)| Window::Share {
                        axis,
                        origin: origin.clone(),
                        extent,
                    }));
                }
                for ((var, entry), (combine, ty)) in gathered.iter().zip(&results) {
                    this.start_gathering(*var, entry.as_ref(), *combine, ty)?;
                }
                let own = |(var, kind): &(Var, Kind)| (this.locals[var.0].stand_in.unwrap_or(*var), kind.clone());
                rest(this, &Plan { changed: plan.changed.iter().map(own).collect(), ..plan.clone() })?;
                views.iter().for_each(|view| this.locals[view.var.0].stand_in = None);
                gathered.iter().map(|&(var, _)| this.end_gathering(var)).collect()
            })
        })?;
        for (((var, entry), (combine, _)), total) in gathered.into_iter().zip(results).zip(totals) {
            match entry {
                Some(_) => self.replay(var, total)?,
                None => self.combine(combine, self.value_of(var), total).and_then(|total| self.store(var, total))?,
            }
        }
        Ok(())
    }

    /// The record of a cell's indices and its new value.
    fn entry_type(&self, var: Var) -> Result<Ty> {
        let (view, rank) = self.ranked(&self.type_of(var))?;
        Ok(self.bundle_type(Bundle::Record, std::iter::repeat_n(Number::U32.into(), rank).chain([view.cell])))
    }

    /// Gives a piece of a loop its own accumulator for a number, or its own buffer for a view.
    fn start_gathering(&mut self, var: Var, entry: Option<&Ty>, combine: Combine, ty: &Ty) -> Result<()> {
        if let Some(entry) = entry {
            let buffer = self.base("Buffer.new", [self.type_value(entry.clone())])?;
            self.locals[var.0].buffer = Some(self.hold(buffer));
            return Ok(());
        }
        let (own, identity) =
            (self.variable(self.locals[var.0].name, ty.clone(), Role::Part), self.identity(combine, ty)?);
        self.set(own, identity);
        self.locals[var.0].stand_in = Some(own);
        Ok(())
    }

    fn end_gathering(&mut self, var: Var) -> Result<Value<'s>> {
        match (self.locals[var.0].buffer.take(), self.locals[var.0].stand_in.take()) {
            (Some(buffer), _) => self.base("Buffer.parts", [self.value_of(buffer)]),
            (None, own) => Ok(self.value_of(own.unwrap_or(var))),
        }
    }

    /// Makes the buffered writes, in the order of the iterations.
    fn replay(&mut self, var: Var, parts: Value<'s>) -> Result<()> {
        let ((_, rank), label) = (self.ranked(&self.type_of(var))?, self.label());
        self.reclaim(var)?;
        self.walk(label, parts, |this, part| {
            let part = super::expr::Operand::Value(part);
            let shape = this.shape(&part)?;
            this.each_index(&shape, &[], &mut |this, position| {
                let entry = this.read_cell(&part, position).and_then(|entry| this.unbundle(entry, rank + 1))?;
                this.write_cell(var, &entry[..rank], entry[rank].clone())
            })
        })
    }

    /// The index and the value with which each iteration ends, if that is all that it does to the one variable that it changes.
    fn deposit_of(&self, plan: &Plan<'s>, changed: &Changed<'_, 's>) -> Option<(Expr<'s>, Expr<'s>)> {
        let (last, before) = plan.body.split_last()?;
        let (target, value) = match last.kind {
            ast::Kind::Update { target, value, .. } => (target, value),
            ast::Kind::Assign { targets: &[target], values: &[value], ty: None, .. } => (
                target,
                fold(self.book(), target, value)
                    .filter(|_| changed.kind != Kind::Scattered)
                    .map_or(value, |(_, other)| other),
            ),
            _ => return None,
        };
        let Syntax::Index(base, &[index]) = target.form else { return None };
        let is_only = matches!(changed.mentions[..], [only] if only.span == target.span && only.is_plain && base.name().is_some());
        let is_slice = self.ranked(&self.type_of(changed.var)).is_ok_and(|(_, rank)| rank == 1)
            && self.locals[changed.var.0].windows.is_empty();
        let is_measured = Mentions::of(self.book(), |mentions| mentions.block(plan.body))
            .iter()
            .filter(|mention| self.lookup(mention.name).is_some_and(|(var, _)| var == changed.var))
            .count()
            > 1;
        let fits = matches!(changed.kind, Kind::Accumulated(_) | Kind::Scattered)
            && plan.axes.len() == 1
            && !may_continue(before);
        (fits && is_only && is_slice && !is_measured).then_some((index, value))
    }

    fn deposit(&mut self, plan: &Plan<'s>, changed: &Changed<'_, 's>, index: Expr<'s>, value: Expr<'s>) -> Result<()> {
        let ((view, _), var) = (self.ranked(&self.type_of(changed.var))?, changed.var);
        self.check_available(var)?;
        self.reclaim(var)?;
        let lifted =
            self.lift(("parallel", super::block::Barrier::Parallel), &[Number::U32.into()], |this, params| {
                let number = this.nth(plan.range(0), this.value_of(params[0]))?;
                this.enter(&plan.axes[0], number)?;
                let enclosing = Enclosing {
                    span: this.at,
                    outermost: None,
                    innermost: this.label(),
                    depth: 0,
                    moves: this.scope.moves.len(),
                };
                this.loops.push(enclosing);
                this.statements(&plan.body[..plan.body.len() - 1])?;
                let mentions = Mentions::of(this.book(), |mentions| {
                    [index, value].into_iter().for_each(|expr| mentions.expr(expr))
                });
                let pair = this.sealed(&mentions, |this| {
                    let pair = [this.check(index, &Number::U32.into())?, this.check(value, &view.cell)?];
                    Ok(this.computed(this.bundle(Bundle::Tuple, pair)))
                });
                this.loops.pop();
                pair
            })?;
        let (env, [function]) = self.with_environment([lifted]);
        let mut args = vec![function];
        if let Kind::Accumulated(combine) = changed.kind {
            args.push(self.template_function("combine", &[view.cell.clone(), view.cell], |this, cells| {
                this.combine(combine, cells[0].clone(), cells[1].clone())
            })?);
        }
        let name = format!(
            "{}.{}",
            if view.is_array { "Array" } else { "Slice" },
            if args.len() == 1 { "scatter" } else { "histogram" }
        );
        args.extend([env, plan.range(0).count.clone(), self.value_of(var)]);
        self.at(changed.mentions[0].span, |this| this.base(&name, args)).map(|written| self.set(var, written))
    }

    /// The values of `a, b = parallel f(x), g(y)`. A view that several of them mention is lent to all.
    pub(super) fn parallel_let(&mut self, values: &[Expr<'s>], hints: &[Option<Ty>]) -> Result<Vec<Value<'s>>> {
        let mut seen = rustc_hash::FxHashMap::default();
        for (position, value) in values.iter().enumerate() {
            for mention in Mentions::of(self.book(), |mentions| mentions.expr(value)) {
                let view = self.lookup(mention.name).map(|(var, _)| var).filter(|&var| self.is_owned_view(var));
                if let Some(var) = view.filter(|&var| *seen.entry(var).or_insert(position) != position) {
                    self.at(mention.span, |this| this.reader(var))?;
                }
            }
        }
        self.pin_loans("two branches of the parallel let mention it, so it is lent to both");
        let (mut blocks, mut results) = (Vec::new(), Vec::new());
        for (value, hint) in values.iter().zip(hints) {
            let ty = self.unknowns.fresh(value.span);
            let result = self.temporary(ty.clone());
            let branch = |this: &mut Self| {
                this.expr(value, hint.as_ref())
                    .and_then(|operand| this.coerce(operand, &ty))
                    .map(|value| this.set(result, value))
            };
            blocks.push(self.framed(branch)?.0);
            results.push(Value { span: value.span, ..self.value_of(result) });
        }
        self.push(Statement::Fork(self.at, blocks));
        self.end_loans(self.depth(), 0).map(|()| results)
    }
}

/// Whether these statements may end their iteration early.
fn may_continue(block: ast::Block<'_>) -> bool {
    block.iter().any(|statement| match statement.kind {
        ast::Kind::Continue => true,
        ast::Kind::If { then, otherwise, .. } => deep(|| may_continue(then) || may_continue(otherwise)),
        ast::Kind::Match { cases, .. } => deep(|| cases.iter().any(|case| may_continue(case.body))),
        _ => false,
    })
}
