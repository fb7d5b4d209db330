//! Histograms and scatters, as maps that update cells atomically. A block counts in its shared memory if the cells fit.

use bend_machine::grid::MOST_PARTIALS;
use bend_net::{Prim, Scalar};

use super::assign::through_cells;
use super::batch::{self, BYTES_IN_FLIGHT};
use super::copy::{Step, copy, expand, is_par, kind, lambda, map, repeat, repeats, types_of};
use super::nest::{Condition, Nest, ONE, ZERO};
use super::pool::device_slice;
use super::sums::neutral;
use super::team::{self, BLOCK, SHARED_BYTES, put};
use crate::analysis::operators;
use crate::ir::{
    Builder, Field, For, Inst, Measure, Op, Operand, Ownership, Par, ParKind, Renaming, Routine, Type, prim,
};

/// What a reduction keeps of a block's shared memory.
const RESERVED_BYTES: i64 = 10 << 10;

pub fn is_atomic(inst: &Inst) -> bool {
    matches!(inst.op, Op::Atomic(..))
}

/// Writes an outermost `par` with no histogram or scatter left in it.
pub fn as_maps(b: &mut Builder, par: &Inst) -> Vec<Operand> {
    let regions = par.regions.iter().map(|region| copy(b, region, &mut Renaming::default(), &mut inner_as_map));
    let par = Inst { regions: regions.collect(), ..par.clone() };
    match kind(&par) {
        Some(ParKind::Histogram) => histogram(b, &par),
        Some(ParKind::Scatter) => scatter(b, &par),
        _ => return repeat(b, &par),
    }
    Vec::new()
}

fn inner_as_map(b: &mut Builder, inst: &Inst, renaming: &mut Renaming) -> Step {
    let Some(kind @ (ParKind::Histogram | ParKind::Scatter)) = kind(inst) else { return Step::Copy };
    let regions = inst.regions.iter().map(|region| copy(b, region, renaming, &mut inner_as_map)).collect();
    let par = Inst { args: renaming.all(&inst.args), regions, ..inst.clone() };
    if kind == ParKind::Histogram {
        histogram(b, &par);
        return Step::Replace(Vec::new());
    }
    // One thread of the team makes the writes, in order.
    let first = map(b, ONE, |b, _| {
        b.for_loop(For::default(), par.args[0], &[], |b, index, _| {
            let value = b.expand(&par.regions[0], &[index]);
            put(b, &par, par.args[1], value[0], &value[1..]);
            Vec::new()
        });
    });
    b.append(first);
    Step::Replace(Vec::new())
}

fn histogram(b: &mut Builder, par: &Inst) {
    let (Op::Par(Par { cell, .. }), Some(operators)) = (&par.op, operators(&par.regions[1])) else {
        unreachable!("a kernel's histogram may be reordered")
    };
    let deposits = map(b, par.args[0], |b, index| {
        let value = b.expand(&par.regions[0], &[index]);
        for ((&field, operator), &amount) in cell.iter().zip(operators).zip(&value[1..]) {
            b.nested(Op::Atomic(operator, field), vec![par.args[1], value[0], amount], &[], Vec::new());
        }
    });
    b.append(deposits);
}

/// One kernel finds the last iteration that names each cell, and in the next only those write.
fn scatter(b: &mut Builder, par: &Inst) {
    let (length, field) = (b.measure(Measure::LENGTH, par.args[1]), Field::whole(Type::U32));
    let last = device_slice(b, length, Scalar::U32, true);
    for writes in [false, true] {
        let pass = map(b, par.args[0], |b, index| {
            let (value, number) = (b.expand(&par.regions[0], &[index]), b.cast(index, Type::U32));
            if !writes {
                b.nested(Op::Atomic(prim(Scalar::U32, "max"), field), vec![last, value[0], number], &[], Vec::new());
                return;
            }
            let winner = b.load(field, last, value[0], Type::U32);
            let is_last = b.prim("is_eq", &[winner, number]);
            b.when(is_last, |b| put(b, par, par.args[1], value[0], &value[1..]));
        });
        b.append(pass);
    }
    b.run(Routine::ReleaseView, &[last]);
}

/// One field of the cells of a view, and its copy in shared memory.
struct Bins {
    view: Operand,
    operator: Prim,
    field: Field,
    cells: Operand,
    offset: Operand,
}

/// A map over *leaves*, each of which runs one `par` over keys, with all the atomics.
pub struct Leaves<'a> {
    leaves: &'a Inst,
    keys: &'a Inst,
    count: Operand,
    bins: Vec<Bins>,
    bytes: Operand,
    /// That the bins fit, and are worth clearing and adding up in each block.
    pub fit: Condition,
}

impl<'a> Leaves<'a> {
    pub fn of(b: &mut Builder, leaves: &'a Inst, keys: &'a Inst) -> Option<Leaves<'a>> {
        let (mut nest, mut atomics, inside) = (Nest::new(leaves), Vec::new(), keys.regions[0].own_values());
        keys.visit(&mut |inst| atomics.extend(is_atomic(inst).then_some(inst)));
        let (count, mut bins, mut bytes, mut all) = (nest.on_host(b, keys.args[0])?, Vec::<Bins>::new(), ZERO, ZERO);
        for inst in atomics {
            let (Op::Atomic(operator, field), view) = (inst.op.clone(), inst.args[0]) else { continue };
            if bins.iter().any(|it| (it.view, it.operator, it.field) == (view, operator, field)) {
                continue;
            }
            let is_own =
                |inst: &Inst| !is_atomic(inst) && !matches!(inst.op, Op::Measure(_)) && inst.args.contains(&view);
            (!inside.contains(&view.value()?) && !keys.regions[0].any(is_own)).then_some(())?;
            let cells = match nest.definitions.get(view) {
                Some(part) => nest.on_host(b, *part.args.get(2)?).map(|length| b.cast(length, Type::INDEX))?,
                None => b.get(Routine::Span, &[view]),
            };
            bins.push(Bins { view, operator, field, cells, offset: b.cast(bytes, Type::U32) });
            let size = b.mul(cells, Operand::index(Type::Scalar(operator.output()).bytes().into()));
            let (end, rest) = (b.add(bytes, size), Operand::index(7));
            let end = b.add(end, rest);
            (bytes, all) = (b.prim("and", &[end, Operand::index(!7)]), b.add(all, cells));
        }
        let room = SHARED_BYTES - if keys.results.is_empty() { 0 } else { RESERVED_BYTES };
        let has_loop = keys.regions[0].insts.iter().any(repeats);
        let fit = Condition::ordered(b, &[(bytes, Operand::index(room)), (if has_loop { ZERO } else { all }, count)]);
        Some(Leaves { leaves, keys, count, bins, bytes, fit })
    }

    /// Each leaf gets as many blocks as fill the device, if it has the keys for them.
    pub fn launch(&self, b: &mut Builder) -> Vec<Operand> {
        let batch = batch::size(&self.keys.regions[0], &b.types, 2 * BYTES_IN_FLIGHT).min(8);
        let window = Operand::index((BLOCK * batch).into());
        let (windows, share) =
            (b.div_ceil(self.count, window), b.div_ceil(Operand::index(MOST_PARTIALS as i64), self.leaves.args[0]));
        let each = b.div_ceil(windows, share);
        let (parts, length) = (b.div_ceil(windows, each), b.mul(each, window));
        let (blocks, divisor) = (b.mul(parts, self.leaves.args[0]), b.cast(parts, Type::U32));
        let block = lambda(b, &[Type::INDEX], |b, block| {
            let block = b.cast(block[0], Type::U32);
            let [leaf, part] = ["div", "mod"].map(|verb| b.prim(verb, &[block, divisor]));
            let [leaf, part] = [leaf, part].map(|number| b.cast(number, Type::INDEX));
            let first = b.mul(part, length);
            let left = b.sub(self.count, first);
            let count = b.min(left, length);
            expand(b, &self.leaves.regions[0], &[leaf], &mut Renaming::default(), &mut |b, inst, renaming| {
                if is_par(inst) { Step::Replace(self.count_part(b, first, count, renaming)) } else { Step::Copy }
            })
        });
        let regions = [block].into_iter().chain(self.keys.regions.get(1).cloned()).collect();
        let all = Inst { args: vec![blocks], regions, ..self.keys.clone() };
        let mut launch = |b: &mut Builder, map: &Inst| team::launch(b, map, BLOCK, u32::MAX.into(), self.bytes);
        if all.results.is_empty() { (launch(b, &all), Vec::new()).1 } else { through_cells(b, &all, &mut launch) }
    }

    /// A block adds to the cells only what is not neutral, so a view may be longer than the cells that the keys can reach.
    fn count_part(&self, b: &mut Builder, first: Operand, count: Operand, renaming: &mut Renaming) -> Vec<Operand> {
        let own = |b: &mut Builder, bins: &Bins| {
            let view = b.op(Op::Routine(Routine::Staged), &[bins.offset], Type::View(Ownership::Staged));
            (view, Type::Scalar(bins.operator.output()))
        };
        for bins in &self.bins {
            let (view, ty) = own(b, bins);
            let clear = map(b, bins.cells, |b, bin| b.store(Field::whole(ty), view, bin, neutral(bins.operator)));
            b.append(clear);
        }
        let key = lambda(b, &[Type::INDEX], |b, index| {
            let index = b.add(first, index[0]);
            expand(b, &self.keys.regions[0], &[index], renaming, &mut |b, inst, renaming| {
                let is_for = |it: &&Bins| inst.op == Op::Atomic(it.operator, it.field) && inst.args[0] == it.view;
                let Some(bins) = self.bins.iter().find(is_for) else { return Step::Copy };
                let (view, ty) = own(b, bins);
                let args = [vec![view], renaming.all(&inst.args[1..])].concat();
                Step::Replace(b.nested(Op::Atomic(bins.operator, Field::whole(ty)), args, &[], Vec::new()))
            })
        });
        let combine = self.keys.regions.get(1).map(|it| copy(b, it, renaming, &mut |_, _, _| Step::Copy));
        let regions = [key].into_iter().chain(combine).collect();
        let results = b.nested(self.keys.op.clone(), vec![count], &types_of(b, &self.keys.results), regions);
        for bins in &self.bins {
            let (view, ty) = own(b, bins);
            let add = map(b, bins.cells, |b, bin| {
                let amount = b.load(Field::whole(ty), view, bin, ty);
                let (counts, args) =
                    (b.prim("is_ne", &[amount, neutral(bins.operator)]), [renaming.get(bins.view), bin, amount]);
                b.when(counts, |b| _ = b.nested(Op::Atomic(bins.operator, bins.field), args.to_vec(), &[], Vec::new()));
            });
            b.append(add);
        }
        results
    }
}
