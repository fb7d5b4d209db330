//! Finds the iterations of a `par` that count keys into bins of their own, so that whole blocks can share the keys.
//!
//! Their loop becomes a map within the `par`, whose deposits are atomic.

use bend_net::{Axis, Prim};

use super::copy::{Step, expand, is_write, map};
use super::dependence::{Access, accesses, counter, varying};
use super::nest::{Condition, LARGE, Nest, ONE, ZERO};
use super::sums::{gathers, neutral};
use crate::ir::{Builder, Exit, Inst, Op, Operand, Region, Reindex, Renaming, Type};

/// With fewer, most threads of a block would have none.
const FEWEST_KEYS: i64 = 128;

/// `cell = cell operator amount`
struct Deposit<'a> {
    load: &'a Inst,
    update: &'a Inst,
    store: &'a Inst,
    operator: Prim,
}

/// A `par` in that form, and the test that the host must make before it may run that instead.
pub fn share_keys(b: &mut Builder, par: &Inst) -> Option<(Condition, Inst)> {
    let (body, mut nest) = (&par.regions[0], Nest::new(par));
    (!body.any(|inst| is_write(inst) && !matches!(inst.op, Op::Store(_)))).then_some(())?;
    let [Access { inst: load, loops }, Access { inst: store, .. }] = &accesses(body, &b.types)?[..] else {
        return None;
    };
    let (&[keys], Op::Load(field)) = (&loops[..], &load.op) else { return None };
    let update = nest.definitions.get(*store.args.get(2)?)?;
    let operator = gathers(update, update.args.iter().position(|&arg| arg == load.results[0].into())?)?;
    let mut uses = 0;
    body.visit_uses(&mut |operand| {
        uses += u32::from([load.results[0], update.results[0]].map(Operand::from).contains(&operand))
    });
    let is_plain =
        par.results.is_empty() && keys.results.is_empty() && body.insts.iter().any(|inst| std::ptr::eq(inst, keys));
    let is_whole = field.cell_size == Type::Scalar(operator.output()).bytes() && store.op == Op::Store(*field);
    let is_one_cell = load.args[..] == store.args[..2] && uses == 2 && is_straight(&keys.regions[0], store);
    (is_plain && is_whole && is_one_cell).then_some(())?;

    // The index is where the bins start, which the loop does not change, plus a bin's number.
    let varying = varying(body, &b.types);
    let is_fixed = |operand: Operand| {
        !operand.value().is_some_and(|value| varying.contains(&value) || keys.regions[0].own_values().contains(&value))
    };
    let (start, offset) = match nest.definitions.get(load.args[1]).map(|sum| (sum.verb(), &sum.args[..]))? {
        ("add", &[start, offset] | &[offset, start]) if is_fixed(start) => (start, offset),
        _ => (ZERO, load.args[1]),
    };
    let bin =
        nest.definitions.get(offset).filter(|cast| cast.op == Op::Cast && b.ty(cast.args[0]) == Type::U32)?.args[0];
    let (count, last) = (nest.count(b, counter(keys)?)?, nest.range(b, bin).1);
    let mut condition = Condition::ALWAYS;
    for (less, more) in [(Operand::index(FEWEST_KEYS), count), (count, LARGE), (last, LARGE)] {
        condition.require_that(b, less, "is_le", more);
    }
    let bins = b.add(last, ONE);
    let (bins, deposit) = (b.cast(bins, Type::U32), Deposit { load, update, store, operator });

    let leaf = b.region(&[Type::INDEX], |b, index| {
        expand(b, body, index, &mut Renaming::default(), &mut |b, inst, renaming| {
            if !std::ptr::eq(inst, keys) {
                return Step::Copy;
            }
            let cells = b.reindex(Reindex::Unit(Axis::FIRST), &load.args[..1]);
            let target = b.subview(Axis::FIRST, cells, renaming.get(start), bins);
            let each = map(b, count, |b, key| {
                renaming.bind(&keys.regions[0].params, &[key]);
                let args = [vec![target], deposit.yielded(b, &keys.regions[0], offset, renaming)].concat();
                b.nested(Op::Atomic(operator, *field), args, &[], Vec::new());
            });
            b.append(each);
            Step::Replace(Vec::new())
        });
        (Exit::Yield, Vec::new())
    });
    Some((condition, Inst { regions: vec![leaf], ..par.clone() }))
}

/// Whether only switches lie between a region and an instruction in it.
fn is_straight(region: &Region, wanted: &Inst) -> bool {
    region.paths().iter().any(|path| path.insts.iter().any(|inst| std::ptr::eq(inst, wanted)))
}

impl Deposit<'_> {
    /// Writes a region without the deposit, and gives what it yields and then the bin and the amount. A path that makes
    /// no deposit gives the neutral amount.
    fn yielded(&self, b: &mut Builder, region: &Region, offset: Operand, renaming: &mut Renaming) -> Vec<Operand> {
        let mut deposit = vec![ZERO, neutral(self.operator)];
        let values =
            expand(b, &Region { params: Vec::new(), ..region.clone() }, &[], renaming, &mut |b, inst, renaming| {
                if inst == self.load || inst == self.update {
                    // The cell starts as the neutral element, so its update gives the amount.
                    return if inst == self.load { Step::Replace(vec![neutral(self.operator)]) } else { Step::Copy };
                }
                if inst == self.store {
                    deposit = renaming.all(&[offset, inst.args[2]]);
                    return Step::Replace(Vec::new());
                }
                if !inst.regions.iter().any(|arm| arm.any(|inner| inner == self.store)) {
                    return Step::Copy;
                }
                let arm = |arm: &Region| {
                    b.region(&[], |b, _| {
                        let values = self.yielded(b, arm, offset, renaming);
                        (arm.exit, if arm.exit == Exit::Yield { values } else { Vec::new() })
                    })
                };
                let arms = inst.regions.iter().map(arm).collect();
                let types = [super::copy::types_of(b, &inst.results), b.types_of(&deposit)].concat();
                let mut results = b.nested(inst.op.clone(), renaming.all(&inst.args), &types, arms);
                deposit = results.split_off(inst.results.len());
                Step::Replace(results)
            });
        [values, deposit].concat()
    }
}
