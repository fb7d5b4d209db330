//! One block of a contraction's results: it starts the sums, lays out the operands a batch at a time, and finishes.

use super::layout::Layout;
use super::nest::{Loops, Step};
use super::registers::{Batch, Registers};
use super::shape::Contraction;
use crate::ir::{Builder, Field, For, Level, Op, Operand, Ownership, Renaming, Type};

const ZERO: Operand = Operand::index(0);
const ONE: Operand = Operand::index(1);

/// Consecutive iterations of some loops, which are numbered as one.
#[derive(Clone, Copy)]
pub struct Range {
    pub first: Operand,
    pub count: Operand,
}

impl Range {
    /// One of so many nearly equal shares, which start at multiples of `unit`.
    pub fn share(b: &mut Builder, all: Operand, unit: i64, number: Operand, shares: Operand) -> Range {
        let (units, next) = (b.div_ceil(all, Operand::index(unit)), b.add(number, ONE));
        let [first, end] = [number, next].map(|number| {
            let before = b.mul(number, units);
            let before = b.prim("div", &[before, shares]);
            let start = b.mul(before, Operand::index(unit));
            b.min(start, all)
        });
        Range { first, count: b.sub(end, first) }
    }

    /// `body` is given the number of each piece, its start within the whole, and the piece.
    fn in_pieces(self, b: &mut Builder, length: i64, body: impl FnOnce(&mut Builder, Operand, Operand, Range)) {
        let pieces = b.div_ceil(self.count, Operand::index(length));
        in_order(b, pieces, |b, number| {
            let start = b.mul(number, Operand::index(length));
            let left = b.sub(self.count, start);
            let piece = Range { first: b.add(self.first, start), count: b.min(left, Operand::index(length)) };
            body(b, number, start, piece);
        });
    }
}

/// A loop that carries nothing, and that later passes leave as it is.
pub fn in_order(b: &mut Builder, count: Operand, body: impl FnOnce(&mut Builder, Operand)) {
    repeat(b, For { level: Level::Remainder, ..For::default() }, count, body);
}

fn repeat(b: &mut Builder, attributes: For, count: Operand, body: impl FnOnce(&mut Builder, Operand)) {
    b.for_loop(attributes, count, &[], |b, counter, _| {
        body(b, counter);
        Vec::new()
    });
}

/// Tables of one size in the frame.
#[derive(Clone, Copy)]
pub struct Tables {
    view: Operand,
    cell: Type,
    count: usize,
    pitch: i64,
    /// From one table to the next.
    size: i64,
}

impl Tables {
    pub fn new(b: &mut Builder, layout: &Layout, count: usize, rows: i64, pitch: i64) -> Tables {
        let size = layout.pitch(rows * pitch);
        let bytes = (count as i64 * size) as u32 * layout.cell.bytes();
        let view = b.op(Op::Buffer(bytes), &[], Type::View(Ownership::Unique));
        Tables { view, cell: layout.cell, count, pitch, size }
    }

    /// The place of a cell of the first table.
    pub fn place(&self, b: &mut Builder, row: Operand, column: Operand) -> Operand {
        let start = b.mul(row, Operand::index(self.pitch));
        b.add(start, column)
    }

    /// How far a cell is from one that is so many tables, rows and columns before it.
    pub fn distance(&self, table: usize, row: i64, column: i64) -> Operand {
        Operand::index(table as i64 * self.size + row * self.pitch + column)
    }

    pub fn load(&self, b: &mut Builder, place: Operand, distance: Operand, ty: Type) -> Operand {
        let index = b.add(place, distance);
        b.load(Field::whole(self.cell), self.view, index, ty)
    }

    pub fn store(&self, b: &mut Builder, place: Operand, distance: Operand, value: Operand) {
        let index = b.add(place, distance);
        b.store(Field::whole(self.cell), self.view, index, value);
    }

    /// Sets a cell of each table.
    fn put(&self, b: &mut Builder, row: Operand, column: Operand, values: &[Operand]) {
        let place = self.place(b, row, column);
        for (table, &value) in values.iter().enumerate() {
            let value = if b.ty(value).is_signed() { b.cast(value, self.cell) } else { value };
            self.store(b, place, self.distance(table, 0, 0), value);
        }
    }

    /// Sets a rectangle of each table to zero. Its columns are counted in vectors.
    fn clear(&self, b: &mut Builder, registers: &Registers, rows: Range, columns: Range) {
        let zero = registers.broadcast(b, Operand::Const(registers.contraction.scalar, 0));
        in_order(b, rows.count, |b, row| {
            in_order(b, columns.count, |b, vector| {
                let (row, vector) = (b.add(rows.first, row), b.add(columns.first, vector));
                let column = b.mul(vector, Operand::index(registers.layout.lanes));
                self.put(b, row, column, &vec![zero; self.count]);
            });
        });
    }
}

pub struct Block<'a> {
    contraction: &'a Contraction<'a>,
    layout: &'a Layout,
    /// The values of the nest that have been worked out before the blocks.
    known: &'a Renaming,
    rows: Range,
    columns: Range,
    registers: Registers<'a>,
}

/// Given the position of an iteration in its range, and what the values of the nest are in it.
type Body<'f> = &'f mut dyn FnMut(&mut Builder, Operand, &mut Renaming);

impl<'a> Block<'a> {
    pub fn new(
        b: &mut Builder,
        contraction: &'a Contraction,
        layout: &'a Layout,
        known: &'a Renaming,
        rows: Range,
        columns: Range,
    ) -> Block<'a> {
        Block { contraction, layout, known, rows, columns, registers: Registers::new(b, contraction, layout) }
    }

    pub fn write(&self, b: &mut Builder, terms: Operand) {
        let (Contraction { update, .. }, layout, registers) = (self.contraction, self.layout, &self.registers);
        let row_blocks = b.div_ceil(self.rows.count, Operand::index(layout.rows));
        self.clear_edges(b, row_blocks, terms);
        self.start(b);
        Range { first: ZERO, count: terms }.in_pieces(b, layout.batch, |b, number, start, terms_now| {
            let end = b.add(start, terms_now.count);
            let batch = Batch { number, count: terms_now.count, is_last: b.prim("is_eq", &[end, terms]) };
            let terms = (self.contraction.terms, terms_now);
            self.lay_out(b, registers.left, &update.left, (self.contraction.rows, self.rows), terms);
            self.columns.in_pieces(b, layout.strip, |b, _, start, strip| {
                self.lay_out(b, registers.right, &update.right, terms, (self.contraction.columns, strip));
                let column_blocks = b.div_ceil(strip.count, Operand::index(layout.columns()));
                in_order(b, column_blocks, |b, across| {
                    let in_strip = b.mul(across, Operand::index(layout.columns()));
                    let column = b.add(start, in_strip);
                    in_order(b, row_blocks, |b, down| {
                        let row = b.mul(down, Operand::index(layout.rows));
                        registers.add_terms(b, batch, row, column, in_strip);
                    });
                });
            });
        });
        self.finish(b);
    }

    /// The registers at the edges hold more rows and columns than there are. What lay in the frame might be subnormal,
    /// which some processors are slow on.
    fn clear_edges(&self, b: &mut Builder, row_blocks: Operand, terms: Operand) {
        let (layout, registers) = (self.layout, &self.registers);
        let from_zero = |count| Range { first: ZERO, count };
        let (all_rows, batch) =
            (b.mul(row_blocks, Operand::index(layout.rows)), b.min(terms, Operand::index(layout.batch)));
        let spare_rows = Range { first: self.rows.count, count: b.sub(all_rows, self.rows.count) };
        let in_last_strip = b.prim("mod", &[self.columns.count, Operand::index(layout.strip)]);
        let [(all_vectors, spare_vectors), (_, spare_in_strip)] = [self.columns.count, in_last_strip].map(|columns| {
            let (blocks, whole) = (
                b.div_ceil(columns, Operand::index(layout.columns())),
                b.prim("div", &[columns, Operand::index(layout.lanes)]),
            );
            let all = b.mul(blocks, Operand::index(layout.vectors));
            (all, Range { first: whole, count: b.sub(all, whole) })
        });
        let batch_vectors = b.div_ceil(batch, Operand::index(layout.lanes));
        registers.left.clear(b, registers, spare_rows, from_zero(batch_vectors));
        registers.right.clear(b, registers, from_zero(batch), spare_in_strip);
        if self.contraction.combine.is_none() {
            registers.sums.clear(b, registers, spare_rows, from_zero(all_vectors));
            registers.sums.clear(b, registers, from_zero(self.rows.count), spare_vectors);
        }
    }

    fn start(&self, b: &mut Builder) {
        self.each_result(b, &mut |b, row, column, values| {
            let firsts = self.contraction.start(b, values);
            self.registers.sums.put(b, row, column, &firsts);
        });
    }

    fn finish(&self, b: &mut Builder) {
        self.each_result(b, &mut |b, row, column, values| {
            let (tables, place) = (self.registers.sums, self.registers.sums.place(b, row, column));
            let total = |b: &mut Builder, table| tables.load(b, place, tables.distance(table, 0, 0), self.layout.cell);
            self.contraction.finish(b, values, &total);
        });
    }

    /// Computes some operands into a table each. The loops go in the order that reads the nearer cells.
    fn lay_out(
        &self,
        b: &mut Builder,
        tables: Tables,
        operands: &[Operand],
        down: (Loops, Range),
        across: (Loops, Range),
    ) {
        let steps = self.contraction.steps_for(operands, down.0 | across.0);
        let write = |b: &mut Builder, is_turned: bool| {
            let (outer, inner) = if is_turned { (across, down) } else { (down, across) };
            self.each(b, outer, false, &mut self.known.clone(), &mut |b, outer, values| {
                self.each(b, inner, true, values, &mut |b, inner, values| {
                    steps.iter().for_each(|step| b.copy(&step.inst, values, None));
                    let (row, column) = if is_turned { (inner, outer) } else { (outer, inner) };
                    tables.put(b, row, column, &values.all(operands));
                });
            });
            Vec::new()
        };
        let is_turned = match [down.0, across.0].map(|loops| self.stride(&steps, loops)) {
            [_, Some(ONE) | None] | [None, _] => Operand::FALSE,
            [Some(ONE), _] => Operand::TRUE,
            [Some(down), Some(across)] => b.less(down, across),
        };
        b.if_else(is_turned, |b| write(b, true), |b| write(b, false));
    }

    /// How far the first load among some steps that the innermost of these loops moves is moved by it, if that shows.
    fn stride(&self, steps: &[&Step], loops: Loops) -> Option<Operand> {
        let Contraction { nest, indices, .. } = self.contraction;
        let innermost = 1 << loops.ilog2();
        let loads = steps.iter().map(|step| &step.inst).filter(|inst| matches!(inst.op, Op::Load(_)));
        let term = loads
            .flat_map(|load| indices.terms(load.args[1]).0)
            .find(|term| nest.loops_of(term.index) & innermost != 0)?;
        match term.stride {
            Some(stride) => nest.is_fixed(stride).then(|| self.known.get(stride)),
            None => indices.definition(term.index).is_none_or(|inst| inst.verb() != "mul").then_some(ONE),
        }
    }

    fn each_result(&self, b: &mut Builder, body: &mut dyn FnMut(&mut Builder, Operand, Operand, &mut Renaming)) {
        self.each(b, (self.contraction.rows, self.rows), false, &mut self.known.clone(), &mut |b, row, values| {
            let columns = (self.contraction.columns, self.columns);
            self.each(b, columns, true, values, &mut |b, column, values| body(b, row, column, values));
        });
    }

    /// Goes through a range of some loops, in runs along the innermost of them.
    fn each(
        &self,
        b: &mut Builder,
        (loops, range): (Loops, Range),
        is_innermost: bool,
        values: &mut Renaming,
        body: Body,
    ) {
        let members = self.contraction.nest.members(loops);
        let (last, outer) = members.split_last().expect("rows, columns and terms each have a loop");
        let attributes = match is_innermost {
            true => For { is_independent: true, ..For::default() },
            false => For { level: Level::Remainder, ..For::default() },
        };
        let mut run = |b: &mut Builder, values: &mut Renaming, run: Range, position| {
            repeat(b, attributes, run.count, |b, k| {
                let (counter, position) = (b.add(run.first, k), b.add(position, k));
                values.bind(&[last.counter], &[counter]);
                body(b, position, values);
            });
        };
        if outer.is_empty() {
            return run(b, values, range, ZERO);
        }
        let (length, end) = (self.known.get(last.count), b.add(range.first, range.count));
        let final_one = b.sub(end, ONE);
        let [first_run, last_run] = [range.first, final_one].map(|iteration| b.prim("div", &[iteration, length]));
        let others = b.sub(last_run, first_run);
        let runs = b.add(others, ONE);
        in_order(b, runs, |b, number| {
            let mut number = b.add(first_run, number);
            let origin = b.mul(number, length);
            for (depth, own) in outer.iter().enumerate().rev() {
                let count = self.known.get(own.count);
                values.bind(&[own.counter], &[if depth == 0 { number } else { b.prim("mod", &[number, count]) }]);
                number = b.prim("div", &[number, count]);
            }
            let (start, beyond) = (b.prim("max", &[origin, range.first]), b.add(origin, length));
            let stop = b.min(beyond, end);
            let (part, position) =
                (Range { first: b.sub(start, origin), count: b.sub(stop, start) }, b.sub(start, range.first));
            run(b, values, part, position);
        });
    }
}
