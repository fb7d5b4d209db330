//! Gives each `par` to the CPU's workers, as a recursion over halves whose forks are latent and whose leaves are loops.
//!
//! A leaf has about the same work whatever an iteration costs, so a nest forks by its work and not by its shape.

mod deposit;
mod outline;
mod reduce;
mod scan;
mod serial;
mod sums;

use bend_net::Origin;
pub(super) use outline::outlined;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cost::work;
use super::{interchange, interleave, lockstep};
use crate::analysis::operators;
use crate::ir::{
    Builder, Field, For, Function, FunctionId, Linkage, Module, Op, Operand, Ownership, Par, ParKind, Region, Renaming,
    Routine, Type, Value,
};
use crate::report::{Finding, Remarks};

/// In simple operations. Less than this is not worth another worker's while.
pub(super) const LEAST_WORK: i64 = 1 << 17;
/// A loop whose work is not known is cut into about this many leaves.
const LEAVES: i64 = 1024;
/// Loops with this many iterations between them have enough for every worker, so those inside them are not shared.
const ENOUGH: i64 = 512;
/// The grain of such a loop.
const UNSHARED: Operand = Operand::index(1 << 40);

pub fn share_out(module: &mut Module, id: FunctionId, remarks: &mut Remarks) {
    let mut function = std::mem::take(&mut module[id]);
    Builder::rewrite(&mut function, |b, mut inst| {
        if matches!(
            inst.op,
            Op::Par(Par { kind: ParKind::Map | ParKind::Reduce, .. }) | Op::For(For { is_independent: true, .. })
        ) && inst.regions[0].any(|inner| matches!(inner.op, Op::Par(_)))
            && interchange::reads_closer(&inst.regions[0])
        {
            let body = serial::without_reductions(b, &inst.regions[0], &mut Renaming::default());
            if interchange::applies(inst.args[0], &body, &b.types) {
                inst.regions[0] = body;
            }
        }
        Err(inst)
    });
    // The work of a nest is counted while its inner loops are still in it.
    let mut grains: FxHashMap<Value, Operand> = FxHashMap::default();
    let (nested, mut around) = (super::nested_loops(&function.body), FxHashMap::default());
    counts_around(&function.body, &mut Vec::new(), &mut around);
    Builder::rewrite(&mut function, |b, mut inst| {
        if matches!(inst.op, Op::Loop | Op::For(_)) && inst.regions[0].any(|inner| matches!(inner.op, Op::Par(_))) {
            // It will look like an innermost loop with a call in it, of which there is nothing to report.
            inst.origin = Origin::default();
        }
        if let (Op::Par(_), [body, ..]) = (&inst.op, &inst.regions[..]) {
            let own = grain(b, inst.args[0], body);
            let outer = around[&body.params[0]].iter().fold(Operand::index(1), |product, &count| {
                let product = b.mul(product, count);
                b.min(product, Operand::index(ENOUGH))
            });
            let is_enough = b.prim("is_le", &[Operand::index(ENOUGH), outer]);
            // A literal grain lets a short loop, or the levels of a tree, be written out.
            let is_short = b.prim("is_le", &[inst.args[0], own]) == Operand::TRUE;
            let is_tree = inst.regions.get(1).is_some_and(|combine| operators(combine).is_none());
            let keeps_own = is_enough != Operand::TRUE && (is_short || is_tree);
            grains.insert(body.params[0], if keeps_own { own } else { b.select(is_enough, UNSHARED, own) });
        }
        Err(inst)
    });
    let first_new = module.functions.len();
    let mut workers =
        Workers { module, first_new, name: function.name.clone(), origin: function.origin, largest_own_leaf: 0 };
    Builder::rewrite(&mut function, |b, inst| {
        let Op::Par(Par { kind, cell }) = &inst.op else { return Err(inst) };
        let (count, body) = (inst.args[0], &inst.regions[0]);
        let grain = grains[&body.params[0]];
        let is_short = count.constant().zip(grain.constant()).is_some_and(|(count, grain)| count <= grain);
        if grain != UNSHARED {
            remarks.add(inst.origin, if is_short { Finding::TooShortToShare } else { Finding::Parallel });
        }
        if body.any(|inner| inner.callees().iter().any(|callee| callee.index() >= first_new)) {
            // Likewise.
            b.origin = Origin::default();
        }
        workers.largest_own_leaf = match (nested.contains(&body.params[0]), around[&body.params[0]].len()) {
            (false, _) => 0,
            (true, 0 | 1) => reduce::SMALL_BODY,
            // The rows of three axes are short.
            (true, _) => 4 * reduce::SMALL_BODY,
        };
        let work = Iterations { count, grain, body, combine: inst.regions.get(1) };
        let target =
            inst.args.get(1).map(|&view| Cells { view, fields: cell.clone(), types: work.value_types(b, cell.len()) });
        match (kind, &target) {
            (ParKind::Scan, Some(target)) => workers.scan(b, &work, target),
            (ParKind::Histogram, Some(target)) => workers.histogram(b, &work, target),
            (ParKind::Scatter, Some(target)) => workers.scatter(b, &work, target),
            _ => return Ok(workers.reduce(b, &work)),
        }
        Ok(Vec::new())
    });
    if function.linkage == Linkage::Light {
        module.functions[first_new..].iter_mut().for_each(|outlined| outlined.linkage = Linkage::Light);
    }
    module[id] = function;
}

/// The most iterations that are not worth sharing.
fn grain(b: &mut Builder, count: Operand, body: &Region) -> Operand {
    let (whole, each) =
        work(b, body).map_or((count, Operand::index(LEAVES)), |work| (Operand::index(LEAST_WORK), work));
    let each = b.prim("max", &[each, Operand::index(1)]);
    let grain = b.prim("div", &[whole, each]);
    let mut least = Operand::index(if lockstep::applies(b, count, body) { lockstep::LANES } else { 1 });
    if interchange::applies(count, body, &b.types) || interleave::applies(count, body, &b.types) {
        // Its iterations will run side by side, along rows that should be long.
        let workers = b.get(Routine::Workers, &[]);
        // Halving gives one or two workers equal shares. More need smaller pieces to even out.
        let (are_few, more) = (b.less(workers, Operand::index(3)), b.mul(workers, Operand::index(4)));
        let pieces = b.select(are_few, workers, more);
        let share = b.prim("div", &[count, pieces]);
        least = b.prim("max", &[share, Operand::index(16)]);
        least = b.min(least, Operand::index(4096));
    }
    b.prim("max", &[grain, least])
}

/// For each `par`, by its index: the counts of those around it in all of whose iterations it is as long.
fn counts_around(
    region: &Region,
    outer: &mut Vec<(Operand, FxHashSet<Value>)>,
    found: &mut FxHashMap<Value, Vec<Operand>>,
) {
    for inst in &region.insts {
        let depth = outer.len();
        if let Op::Par(Par { kind, .. }) = inst.op {
            let is_even = |own: &FxHashSet<Value>| inst.args[0].value().is_none_or(|count| !own.contains(&count));
            let counts = outer.iter().filter(|(_, own)| is_even(own)).map(|&(count, _)| count);
            let is_plain = matches!(kind, ParKind::Map | ParKind::Reduce);
            found.insert(inst.regions[0].params[0], counts.filter(|_| is_plain).collect());
            outer.extend(is_plain.then(|| (inst.args[0], inst.regions[0].own_values())));
        }
        inst.regions.iter().for_each(|inner| counts_around(inner, outer, found));
        outer.truncate(depth);
    }
}

struct Workers<'a> {
    /// It gets the recursions.
    module: &'a mut Module,
    /// They are numbered from this one on, so that no other function can change their names.
    first_new: usize,
    /// Of the function that the loops are in.
    name: String,
    origin: Origin,
    /// In instructions. If the loop in hand is in another, the cost of starting it shows, so a body this small gets a
    /// second copy for when it is not shared.
    largest_own_leaf: usize,
}

#[derive(Clone, Copy)]
struct Iterations<'a> {
    count: Operand,
    grain: Operand,
    body: &'a Region,
    combine: Option<&'a Region>,
}

impl Iterations<'_> {
    /// Those of the last wires that the body yields.
    fn value_types(&self, b: &Builder, wires: usize) -> Vec<Type> {
        b.types_of(&self.body.args[self.body.args.len() - wires..])
    }

    fn value(&self, b: &mut Builder, first: Operand, k: Operand) -> Vec<Operand> {
        let index = b.add(first, k);
        b.expand(self.body, &[index])
    }

    fn combined(&self, b: &mut Builder, left: &[Operand], right: &[Operand]) -> Vec<Operand> {
        self.combine.map(|combine| b.expand(combine, &[left, right].concat())).unwrap_or_default()
    }

    /// The value that leaves any other as it is, if the operator gives one result in any order.
    fn neutral(&self) -> Option<Vec<Operand>> {
        let operators = self.combine.map_or(Some(Vec::new()), operators)?;
        operators.into_iter().map(|prim| Some(Operand::Const(prim.output(), prim.neutral()?))).collect()
    }
}

/// The cells of a view, each of which holds a value.
#[derive(Clone)]
struct Cells {
    view: Operand,
    fields: Vec<Field>,
    types: Vec<Type>,
}

impl Cells {
    fn get(&self, b: &mut Builder, index: Operand) -> Vec<Operand> {
        self.fields.iter().zip(&self.types).map(|(&field, &ty)| b.load(field, self.view, index, ty)).collect()
    }

    fn put(&self, b: &mut Builder, index: Operand, value: &[Operand]) {
        self.fields.iter().zip(value).for_each(|(&field, &wire)| b.store(field, self.view, index, wire));
    }
}

/// Values in the frame, with an array for each wire, which is how a vectoriser wants a record.
pub struct Planes(Vec<Cells>);

impl Planes {
    pub fn new(b: &mut Builder, types: &[Type], length: i64) -> Planes {
        // The spare line keeps the planes from sharing their cache sets.
        let plane = |&ty: &Type| {
            let view = b.op(Op::Buffer(length as u32 * ty.bytes() + 64), &[], Type::View(Ownership::Unique));
            Cells { view, fields: vec![Field::whole(ty)], types: vec![ty] }
        };
        Planes(types.iter().map(plane).collect())
    }

    pub fn get(&self, b: &mut Builder, index: Operand) -> Vec<Operand> {
        self.0.iter().flat_map(|plane| plane.get(b, index)).collect()
    }

    pub fn put(&self, b: &mut Builder, index: Operand, value: &[Operand]) {
        self.0.iter().zip(value).for_each(|(plane, &wire)| plane.put(b, index, &[wire]));
    }
}

/// A loop that carries nothing, and whose iterations are independent.
pub fn for_each(b: &mut Builder, count: Operand, body: impl FnOnce(&mut Builder, Operand)) {
    b.for_loop(For { is_independent: true, ..For::default() }, count, &[], |b, k, _| {
        body(b, k);
        Vec::new()
    });
}

impl Workers<'_> {
    fn reserve(&mut self) -> FunctionId {
        self.module.add(Function::default())
    }
}
