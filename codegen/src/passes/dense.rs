//! Gives a loop over short rows, such as of `x, y, z` or of colours, a second version for when the rows have no gaps.
//!
//! Their stride is a literal there, so the C compiler loads whole vectors and takes them apart.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use bend_net::Origin;
use rustc_hash::FxHashMap;

use crate::analysis::{Access, Linear, Linears};
use crate::ir::{Builder, Definitions, For, Function, Level, Op, Operand, Region, Renaming, Value, operands};

const SHORT_ROWS: RangeInclusive<usize> = 2..=4;
/// In instructions.
const LARGEST_BODY: usize = 200;

pub fn version_for_dense_rows(function: &mut Function) {
    let before = function.clone();
    let mut linears = Linears::new(Definitions::of(&before.body), &before.types);
    let mut guesses = FxHashMap::default();
    before.body.visit(&mut |inst| {
        if let (Op::For(For { level: Level::Serial, is_independent: true, .. }), [body]) = (&inst.op, &inst.regions[..])
            && body.size() <= LARGEST_BODY
            && !body.any(|inner| inner.is_loop() || inner.is_test())
        {
            guesses.insert(body.params[0], strides(body, &mut linears));
        }
    });
    Builder::rewrite(function, |b, mut inst| {
        let guess = inst.regions.first().and_then(|body| guesses.remove(body.params.first()?));
        let Some(guess) = guess.filter(|guess| !guess.is_empty()) else { return Err(inst) };
        let (mut renaming, mut is_dense) = (Renaming::default(), Operand::TRUE);
        for (stride, length) in guess {
            let is_right = b.prim("is_eq", &[stride.into(), length]);
            is_dense = b.prim("and", &[is_dense, is_right]);
            renaming.bind(&[stride], &[length]);
        }
        let dense = b.arm(|b| {
            b.copy(&inst, &mut renaming, None);
            renaming.all(&operands(&inst.results))
        });
        // One line in the report is enough.
        inst.origin = Origin::default();
        let other = b.arm(|b| {
            let results = operands(&inst.results);
            b.append(inst);
            results
        });
        Ok(b.branch(is_dense, dense, other))
    });
}

/// Each stride by which a loop steps over a few cells side by side, and their number.
fn strides(body: &Region, linears: &mut Linears) -> BTreeMap<Value, Operand> {
    let (inside, accesses) = (body.own_values(), Access::all(body, linears));
    let mut found = BTreeMap::new();
    // Whole vectors would not be worth their shuffles.
    if accesses.iter().any(|access| access.index.coefficient(body.params[0]) > *SHORT_ROWS.end() as i64) {
        return found;
    }
    for product in body.insts.iter().filter(|inst| inst.verb() == "mul") {
        let is_outside = |side: &usize| product.args[*side].value().is_some_and(|value| !inside.contains(&value));
        let Some(side) = (0..2).find(is_outside) else { continue };
        let mut row = accesses.iter().filter(|access| access.index.coefficient(product.results[0]) == 1).peekable();
        let Some(&&Access { view, index: Linear { ref terms, .. }, .. }) = row.peek() else { continue };
        let beside = row.filter(|other| (other.view, &other.index.terms) == (view, terms));
        let cells: BTreeSet<_> = beside.map(|access| access.index.constant).collect();
        if linears.of(product.args[1 - side]).coefficient(body.params[0]) == 1
            && SHORT_ROWS.contains(&cells.len())
            && cells.iter().copied().eq(0..cells.len() as i64)
        {
            found.extend(product.args[side].value().map(|stride| (stride, Operand::index(cells.len() as i64))));
        }
    }
    found
}
