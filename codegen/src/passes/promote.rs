//! Keeps in registers the cells that every iteration of a loop reads and writes, as a sum into an array does.

use rustc_hash::FxHashMap;

use crate::analysis::{Access, Linear, Linears};
use crate::ir::{
    Builder, Definitions, Effect, Field, For, Function, Inst, Level, Op, Operand, Renaming, Type, operands,
};

/// Cells in more runs than this are too costly to tell apart.
const MOST_RUNS: usize = 8;

struct Cell {
    view: Operand,
    /// As a value from outside the loop, and as a linear form.
    index: (Operand, Linear),
    field: Field,
    ty: Type,
    is_written: bool,
}

pub fn promote_cells(function: &mut Function) {
    // Indices are sums of values from anywhere before the loop.
    let before = function.clone();
    let mut linears = Linears::narrow(Definitions::of(&before.body), &before.types);
    let mut plans = FxHashMap::default();
    before.body.visit(&mut |inst| {
        if matches!(inst.op, Op::For(For { level: Level::Serial, .. })) {
            plans.extend(plan(inst, &mut linears, &before.types).map(|plan| (inst.regions[0].params[0], plan)));
        }
    });
    Builder::rewrite(function, |b, inst| {
        let Some((cells, uses)) = inst.regions.first().and_then(|body| plans.remove(body.params.first()?)) else {
            return Err(inst);
        };
        let Op::For(attributes) = inst.op else { unreachable!("only a `for` has a plan") };
        let runs = if attributes.is_entered { Operand::TRUE } else { b.less(Operand::index(0), inst.args[0]) };
        let are_apart = are_apart(b, &cells);
        let applies = b.prim("and", &[runs, are_apart]);
        let as_written = |b: &mut Builder| {
            if are_apart == Operand::TRUE {
                return inst.args[1..].to_vec();
            }

            let mut renaming = Renaming::default();
            b.copy(
                &Inst { op: Op::For(For { level: Level::Remainder, ..attributes }), ..inst.clone() },
                &mut renaming,
                None,
            );
            renaming.all(&operands(&inst.results))
        };
        Ok(b.if_else(applies, |b| promoted(b, &inst, attributes, &cells, &uses), as_written))
    });
}

/// The cells, and for each instruction of the body the one that it touches.
fn plan(inst: &Inst, linears: &mut Linears, types: &[Type]) -> Option<(Vec<Cell>, Vec<Option<usize>>)> {
    let body = &inst.regions[0];
    let does_more = |inst: &Inst| inst.effect(types) > Effect::Fails && !matches!(inst.op, Op::Store(_));
    if body.any(|inst| inst.is_loop() || inst.tests_literal() || does_more(inst)) {
        return None;
    }
    let (inside, accesses) = (body.own_values(), Access::all(body, linears));
    let is_outside = |operand: &Operand| operand.value().is_none_or(|value| !inside.contains(&value));
    // A view that is made in the loop may have the cells of another.
    if !accesses.iter().all(|access| is_outside(&access.view)) {
        return None;
    }
    let is_fixed = |inst: &Inst| matches!(inst.op, Op::Load(_) | Op::Store(_)) && inst.args[..2].iter().all(is_outside);
    let is_held = |write: &Access| {
        let own = body.insts.iter().filter(|inst| is_fixed(inst) && inst.args[0] == write.view).count();
        write.writes && own == accesses.iter().filter(|other| write.may_alias(other, types)).count()
    };
    let mut views: Vec<_> = accesses.iter().filter(|access| access.writes).collect();
    views.dedup_by_key(|access| access.view);
    views.retain(|access| is_held(access));
    let mut cells: Vec<Cell> = Vec::new();
    let mut touch = |inst: &Inst| {
        let Access { view, index, field, writes } =
            Access::of(inst, linears).filter(|it| views.iter().any(|held| held.view == it.view))?;
        let at = cells
            .iter()
            .position(|cell| (cell.view, &cell.index.1, cell.field) == (view, &index, field))
            .unwrap_or_else(|| {
                let ty = if writes { inst.args[2].ty(types) } else { inst.results[0].ty(types) };
                cells.push(Cell { view, index: (inst.args[1], index), field, ty, is_written: false });
                cells.len() - 1
            });
        cells[at].is_written |= writes;
        Some(at)
    };
    let uses = body.insts.iter().map(&mut touch).collect();
    (!cells.is_empty() && runs(&cells).len() <= MOST_RUNS).then_some((cells, uses))
}

/// The lowest and the highest of each set of cells that are known distances apart.
fn runs(cells: &[Cell]) -> Vec<[&Cell; 2]> {
    let distance = |from: &Cell, to: &Cell| to.index.1.constant.wrapping_sub(from.index.1.constant) as i32;
    let mut runs: Vec<[&Cell; 2]> = Vec::new();
    for cell in cells {
        match runs.iter_mut().find(|[other, _]| other.view == cell.view && other.index.1.terms == cell.index.1.terms) {
            Some([low, _]) if distance(low, cell) < 0 => *low = cell,
            Some([_, high]) if distance(high, cell) > 0 => *high = cell,
            Some(_) => {}
            None => runs.push([cell; 2]),
        }
    }
    runs
}

/// Indices wrap, so runs that look apart may not be.
fn are_apart(b: &mut Builder, cells: &[Cell]) -> Operand {
    let (runs, mut all) = (runs(cells), Operand::TRUE);
    for (at, [low, high]) in runs.iter().enumerate() {
        for [other_low, other_high] in runs[..at].iter().filter(|other| other[0].view == low.view) {
            let orders = [b.less(high.index.0, other_low.index.0), b.less(other_high.index.0, low.index.0)];
            let either = b.prim("or", &orders);
            all = b.prim("and", &[all, either]);
        }
    }
    all
}

fn promoted(b: &mut Builder, inst: &Inst, attributes: For, cells: &[Cell], uses: &[Option<usize>]) -> Vec<Operand> {
    let (body, own) = (&inst.regions[0], inst.results.len());
    let mut first = inst.args[1..].to_vec();
    first.extend(cells.iter().map(|cell| b.load(cell.field, cell.view, cell.index.0, cell.ty)));
    let mut last = b.for_loop(For { is_entered: true, ..attributes }, inst.args[0], &first, |b, counter, carried| {
        let (mut renaming, mut held) =
            (Renaming::of(&body.params, &[&[counter], carried].concat()), carried[own..].to_vec());
        for (inst, &cell) in body.insts.iter().zip(uses) {
            match cell {
                Some(cell) if inst.results.is_empty() => held[cell] = renaming.get(inst.args[2]),
                Some(cell) => renaming.bind(&inst.results, &[held[cell]]),
                None => b.copy(inst, &mut renaming, None),
            }
        }
        [renaming.all(&body.args), held].concat()
    });
    for (cell, value) in cells.iter().zip(last.split_off(own)).filter(|(cell, _)| cell.is_written) {
        b.store(cell.field, cell.view, cell.index.0, value);
    }
    last
}
