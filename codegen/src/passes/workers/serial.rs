//! A reduction as serial loops, for one that walks down a column while the loop around it could run along the rows.
//!
//! The fixed bracketing is that of a binary counter. A subtree waits in the slot for its height until another as high comes,
//! and at the end those that are left are combined from the right.

use super::reduce::{running_total, written_out};
use super::{Iterations, Planes, UNSHARED};
use crate::ir::{Builder, For, Inst, Op, Operand, Par, ParKind, Region, Renaming, Type};

/// The height of the subtrees that are written out.
const GROUP: i64 = 3;
/// In instructions: a body that is worth so many copies.
const LARGEST_BODY: usize = 100;

/// A copy of a region, with serial loops for the innermost reductions of numbers that are in it or in its arms.
pub fn without_reductions(b: &mut Builder, region: &Region, renaming: &mut Renaming) -> Region {
    let types: Vec<_> = region.params.iter().map(|param| param.ty(&b.types)).collect();
    b.region(&types, |b, params| {
        renaming.bind(&region.params, params);
        for inst in &region.insts {
            let types: Vec<_> = inst.results.iter().map(|result| result.ty(&b.types)).collect();
            let results = match (&inst.op, &inst.regions[..]) {
                (Op::Switch(_), arms) => {
                    let arms = arms.iter().map(|arm| without_reductions(b, arm, renaming)).collect();
                    b.nested(inst.op.clone(), renaming.all(&inst.args), &types, arms)
                }
                (Op::Par(Par { kind: ParKind::Reduce, .. }), [body, combine])
                    if body.size() + combine.size() <= LARGEST_BODY
                        && !body.any(Inst::is_loop)
                        && types.iter().all(|ty| ty.scalar().is_some()) =>
                {
                    let [body, combine] = [body, combine].map(|part| without_reductions(b, part, renaming));
                    let count = renaming.get(inst.args[0]);
                    reduce(b, &Iterations { count, grain: UNSHARED, body: &body, combine: Some(&combine) }, &types)
                }
                _ => {
                    b.copy(inst, renaming, None);
                    continue;
                }
            };
            renaming.bind(&inst.results, &results);
        }
        (region.exit, renaming.all(&region.args))
    })
}

/// The place of the highest bit.
fn log2(b: &mut Builder, number: Operand) -> Operand {
    let place = b.prim("log2", &[number]);
    b.cast(place, Type::INDEX)
}

fn reduce(b: &mut Builder, work: &Iterations, types: &[Type]) -> Vec<Operand> {
    let (zero, one, size) = (Operand::index(0), Operand::index(1), Operand::index(1 << GROUP));
    if let Some(neutral) = work.neutral() {
        return running_total(b, work, zero, work.count, &neutral);
    }
    let heights = work.count.constant().map_or(u32::BITS, |count| count.max(1).ilog2() + 1);
    let waiting = Planes::new(b, types, heights.into());
    let (groups, rest) = (b.prim("div", &[work.count, size]), b.prim("mod", &[work.count, size]));
    for (count, height, start) in [(groups, GROUP, zero), (rest, 0, b.mul(groups, size))] {
        b.for_loop(For::default(), count, &[], |b, number, _| {
            let (length, height) = (Operand::index(1 << height), Operand::index(height));
            let offset = b.mul(number, length);
            let first = b.add(start, offset);
            let (subtree, next) = (written_out(b, work, first, length), b.add(number, one));
            let changed_bits = b.prim("xor", &[number, next]);
            let carries = log2(b, changed_bits);
            let subtree = b.for_loop(For::default(), carries, &subtree, |b, carry, right| {
                let slot = b.add(height, carry);
                let left = waiting.get(b, slot);
                work.combined(b, &left, right)
            });
            let slot = b.add(height, carries);
            waiting.put(b, slot, &subtree);
            Vec::new()
        });
    }
    let less = b.sub(work.count, one);
    let up_to_lowest = b.prim("xor", &[work.count, less]);
    let (lowest, highest) = (log2(b, up_to_lowest), log2(b, work.count));
    let (last, above, higher) = (waiting.get(b, lowest), b.add(lowest, one), b.sub(highest, lowest));
    b.for_loop(For::default(), higher, &last, |b, step, right| {
        let slot = b.add(above, step);
        let place = b.cast(slot, Type::NAT);
        let bits = b.prim("shrn", &[work.count, place]);
        // A loop of one iteration or none, so that the choice is made once for all that run side by side.
        let waits = b.prim("and", &[bits, one]);
        b.for_loop(For::default(), waits, right, |b, _, right| {
            let left = waiting.get(b, slot);
            work.combined(b, &left, right)
        })
    })
}
