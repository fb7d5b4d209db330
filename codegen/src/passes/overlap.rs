//! Ends a loop over small cells with a whole vector that overlaps the one before, in place of many single iterations.
//!
//! That does some iterations twice, so the loop must not read what it writes.

use crate::Target;
use crate::ir::{Builder, For, Function, Inst, Level, Op, Operand, Ownership, Type};

/// With fewer, what the C compiler leaves over is short.
const FEWEST_LANES: i64 = 16;

pub fn overlap_tails(function: &mut Function, target: &Target) {
    Builder::rewrite(function, |b, inst| {
        let Op::For(attributes @ For { level: Level::Lanes, .. }) = inst.op else { return Err(inst) };
        let (count, body) = (inst.args[0], &inst.regions[0]);
        let Some(lanes) = lanes(&inst, &b.types, target) else { return Err(inst) };
        if count.constant().is_some_and(|count| count < lanes || count % lanes == 0) {
            return Err(inst);
        }
        let run = |b: &mut Builder, attributes: For, first: Operand, count: Operand| {
            b.for_loop(attributes, count, &[], |b, k, _| {
                let counter = b.add(first, k);
                b.expand(body, &[counter])
            })
        };
        let (zero, whole) = (Operand::index(0), For { is_entered: true, ..attributes });
        let is_short = b.less(count, Operand::index(lanes));
        let singly = |b: &mut Builder| run(b, For { level: Level::Remainder, ..For::default() }, zero, count);
        Ok(b.if_else(is_short, singly, |b| {
            let (most, last) = (b.prim("and", &[count, Operand::index(-lanes)]), b.sub(count, Operand::index(lanes)));
            run(b, whole, zero, most);
            run(b, For { is_unrolled: false, ..whole }, last, Operand::index(lanes))
        }))
    });
}

fn lanes(inst: &Inst, types: &[Type], target: &Target) -> Option<i64> {
    let (mut smallest, mut read, mut written) = (u32::MAX, Vec::new(), Vec::new());
    inst.regions[0].visit(&mut |inst| {
        if let Op::Load(field) | Op::Store(field) = inst.op {
            smallest = smallest.min(field.cell_size);
            if inst.results.is_empty() { &mut written } else { &mut read }.push(inst.args[0]);
        }
    });
    let lanes = i64::from(target.vector_bytes / smallest);
    let is_apart = |view: &Operand| !read.contains(view) && view.ty(types) != Type::View(Ownership::Shared);
    let repeats = inst.results.is_empty() && written.iter().all(is_apart);
    (repeats && smallest.is_power_of_two() && lanes >= FEWEST_LANES).then_some(lanes)
}
