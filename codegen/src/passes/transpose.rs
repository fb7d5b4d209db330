//! Cuts into blocks a nest that writes along rows what it reads down columns, so that each cache line is fetched once.

use crate::analysis::Strides;
use crate::ir::{Builder, Definitions, Effect, Exit, For, Function, Inst, Level, Op, Operand, Region, Renaming, Type};

/// A line of each column is used whole, and those of a block stay in the first-level cache whatever their stride.
const ROWS: i64 = 32;
const COLUMNS: i64 = 64;
/// In cells. A smaller tensor is in the cache anyway.
const FEWEST_CELLS: i64 = 1 << 15;

pub fn block_transpositions(function: &mut Function) {
    Builder::rewrite(function, |b, inst| {
        let Some(inner) = inst.regions.first().filter(|_| inst.op == Op::MAP).and_then(|body| row_of(body, &b.types))
        else {
            return Err(inst);
        };
        let (rows, columns) = (inst.args[0], inner.args[0]);
        let is_fixed = columns.value().is_none_or(|count| !inst.regions[0].own_values().contains(&count));
        let is_small = rows.constant().zip(columns.constant()).is_some_and(|(n, m)| n.saturating_mul(m) < FEWEST_CELLS);
        if !is_fixed || is_small || !crosses(&inst.regions[0], &inner.regions[0]) {
            return Err(inst);
        }
        let band = b.region(&[Type::INDEX], |b, band| {
            let (blocks, in_turn) =
                (b.div_ceil(columns, Operand::index(COLUMNS)), For { level: Level::Remainder, ..For::default() });
            let down = piece(b, rows, ROWS, band[0]);
            b.for_loop(in_turn, blocks, &[], |b, block, _| {
                let across = piece(b, columns, COLUMNS, block);
                b.for_loop(in_turn, down[1], &[], |b, row, _| {
                    let mut values = Renaming::of(&inst.regions[0].params, &[b.add(down[0], row)]);
                    with_part_of_row(b, &inst.regions[0], across, &mut values);
                    Vec::new()
                })
            });
            (Exit::Yield, Vec::new())
        });
        let bands = b.div_ceil(rows, Operand::index(ROWS));
        Ok(b.nested(Op::MAP, vec![bands], &[], vec![band]))
    });
}

/// Its first index, and its count.
fn piece(b: &mut Builder, count: Operand, length: i64, number: Operand) -> [Operand; 2] {
    let first = b.mul(number, Operand::index(length));
    let left = b.sub(count, first);
    [first, b.min(left, Operand::index(length))]
}

/// The innermost parallel loop that a body ends with, if it only reads before that.
fn row_of<'a>(region: &'a Region, types: &[Type]) -> Option<&'a Inst> {
    let (last, before) = region.insts.split_last()?;
    before.iter().all(|inst| inst.regions.is_empty() && inst.effect(types) <= Effect::Fails).then_some(())?;
    before.iter().all(|inst| !matches!(inst.op, Op::Load(_)) || inst.reads_frozen(types)).then_some(())?;
    match (&last.op, &last.regions[..]) {
        (Op::Switch(_), [skip, arm] | [arm, skip]) if skip.insts.is_empty() && last.results.is_empty() => {
            row_of(arm, types)
        }
        (op, [row]) => {
            (*op == Op::MAP && !row.any(|inst| inst.is_loop() || !inst.callees().is_empty())).then_some(last)
        }
        _ => None,
    }
}

/// Whether some cells lie next to each other from row to row, but apart along one.
fn crosses(body: &Region, row: &Region) -> bool {
    let definitions = Definitions::of(body);
    let [mut down, mut along] = [body, row].map(|region| Strides::new(&definitions, region.params[0]));
    row.any(|inst| {
        matches!(inst.op, Op::Load(_) | Op::Store(_))
            && down.of(inst.args[1]) == Some(1)
            && along.of(inst.args[1]).is_none_or(|stride| stride.abs() > 16)
    })
}

fn with_part_of_row(b: &mut Builder, region: &Region, [first, count]: [Operand; 2], values: &mut Renaming) {
    let Some((last, before)) = region.insts.split_last() else { return };
    before.iter().for_each(|inst| b.copy(inst, values, None));
    b.origin = last.origin;
    if last.op == Op::MAP {
        b.for_loop(For { is_independent: true, is_entered: true, ..For::default() }, count, &[], |b, k, _| {
            values.bind(&last.regions[0].params, &[b.add(first, k)]);
            last.regions[0].insts.iter().for_each(|inst| b.copy(inst, values, None));
            Vec::new()
        });
        return;
    }
    let arm = |arm: &Region| {
        b.region(&[], |b, _| {
            with_part_of_row(b, arm, [first, count], values);
            (arm.exit, Vec::new())
        })
    };
    let arms = last.regions.iter().map(arm).collect();
    b.nested(last.op.clone(), values.all(&last.args), &[], arms);
}
