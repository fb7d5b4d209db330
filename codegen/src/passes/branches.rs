//! If-conversion: in a loop that goes to lanes, works out every arm of a switch and chooses between the results.
//!
//! The C compiler does that only for arms with no float arithmetic and no cell, since it takes either to be able to trap.

use bend_net::Scalar;
use rustc_hash::FxHashSet;

use crate::analysis::{Access, Linears};
use crate::ir::{
    Builder, Definitions, Effect, Exit, For, Function, Inst, Level, Op, Operand, Ownership, Region, Renaming, Type,
    Value,
};

/// In instructions.
const LARGEST_SWITCH: usize = 120;
const DEEPEST_TEST: u32 = 8;

pub fn convert_branches(function: &mut Function) {
    if !function.body.any(|inst| in_lanes(inst).is_some_and(|body| body.any(|inner| !inner.regions.is_empty()))) {
        return;
    }
    let before = function.clone();
    let (mut linears, types) = (Linears::new(Definitions::of(&before.body), &before.types), &before.types);
    let mut b = Builder::over(function);
    function.body.visit_mut(&mut |inst| {
        let Some(body) = in_lanes(inst) else { return };
        let mut renaming = Renaming::default();
        let straight = b.arm(|b| {
            for inner in &body.insts {
                b.origin = inner.origin;
                // The C compiler knows a total only by its usual shape.
                if !is_left_by_compiler(inner, types)
                    || inner.inputs().any(|value| body.params[1..].contains(&value))
                    || !can_convert(inner, &mut linears, types)
                {
                    b.copy(inner, &mut renaming, None);
                    continue;
                }
                for store in convert(b, inner, &mut renaming, &mut |store| Access::of(store, &mut linears)) {
                    b.store(store.cell.field, store.view, store.index, store.value);
                }
            }
            renaming.all(&body.args)
        });
        inst.regions[0] = Region { params: body.params.clone(), ..straight };
    });
    function.types = b.types;
}

fn in_lanes(inst: &Inst) -> Option<&Region> {
    matches!(inst.op, Op::For(For { level: Level::Lanes, .. })).then(|| &inst.regions[0])
}

fn is_left_by_compiler(inst: &Inst, types: &[Type]) -> bool {
    let may_trap = |inst: &Inst| match inst.op {
        Op::Prim(_) => inst.args[0].ty(types).is_float() || inst.results[0].ty(types).is_float(),
        _ => touches_cell(inst),
    };
    inst.regions.iter().any(|arm| arm.any(may_trap))
}

fn touches_cell(inst: &Inst) -> bool {
    matches!(inst.op, Op::Load(_) | Op::Store(_))
}

fn can_convert(switch: &Inst, linears: &mut Linears, types: &[Type]) -> bool {
    let accesses: Vec<_> = switch.regions.iter().flat_map(|arm| Access::all(arm, linears)).collect();
    let (mut is_plain, in_indices) = (true, sources(&accesses, &linears.definitions));
    switch.visit(&mut |inst| {
        is_plain &= inst.results.iter().all(|result| result.ty(types).scalar().is_some())
            && match inst.op {
                Op::Switch(_) => {
                    let arms = || inst.regions.iter();
                    arms().all(|arm| arm.exit == Exit::Yield && is_ordered(arm))
                        && (!arms().any(|arm| arm.any(touches_cell))
                            || is_on_data(inst.args[0], &in_indices, &linears.definitions, types, DEEPEST_TEST))
                }
                Op::Store(_) => {
                    inst.args[0].ty(types) == Type::View(Ownership::Unique) && inst.args[2].ty(types).scalar().is_some()
                }
                _ => touches_cell(inst) || inst.effect(types) == Effect::Pure,
            };
    });
    // The stores are made last, and each once, so two of them must be to one cell or surely not.
    let stores = || accesses.iter().filter(|access| access.writes);
    is_plain
        && switch.regions.iter().map(Region::size).sum::<usize>() <= LARGEST_SWITCH
        && stores().all(|a| stores().all(|z| a.view != z.view || a.index.terms == z.index.terms))
}

/// Whether an arm neither loads from a view that it may have stored to, nor does so for a store that it may not make.
fn is_ordered(arm: &Region) -> bool {
    let mut stored = FxHashSet::default();
    arm.insts.iter().all(|inst| {
        let (mut is_early, mut own) = (true, Vec::new());
        inst.visit(&mut |inner| match inner.op {
            Op::Load(_) => is_early &= !stored.contains(&inner.args[0]),
            Op::Store(_) => {
                is_early &= inst.regions.is_empty() || !stored.contains(&inner.args[0]);
                own.push(inner.args[0]);
            }
            _ => {}
        });
        stored.extend(own);
        is_early
    })
}

/// Whether a test is only of floats, and of cells that are not among these values. It then says nothing of an index that is
/// made of those, so a cell under it whose index needs no test exists either way.
fn is_on_data(
    test: Operand,
    in_indices: &FxHashSet<Value>,
    definitions: &Definitions,
    types: &[Type],
    depth: u32,
) -> bool {
    let Some(value) = test.value().filter(|value| !value.ty(types).is_float()) else { return true };
    let is_part = |&arg: &Operand| depth > 0 && is_on_data(arg, in_indices, definitions, types, depth - 1);
    !in_indices.contains(&value)
        && definitions.get(test).is_some_and(|inst| match inst.op {
            Op::Load(_) => true,
            Op::Prim(_) | Op::Cast => inst.args.iter().all(is_part),
            _ => false,
        })
}

/// All that the indices of some accesses are worked out from.
fn sources(accesses: &[Access], definitions: &Definitions) -> FxHashSet<Value> {
    let mut pending: Vec<_> = accesses.iter().flat_map(|access| access.index.terms.keys().copied()).collect();
    let mut found = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if found.insert(value) {
            pending.extend(definitions.get(value.into()).into_iter().flat_map(Inst::inputs));
        }
    }
    found
}

/// One that has yet to be made.
struct Store {
    /// As it was written, which tells it from the others.
    cell: Access,
    view: Operand,
    index: Operand,
    value: Operand,
}

/// Writes an instruction with no switch and no store, and gives the stores that are due.
fn convert(
    b: &mut Builder,
    inst: &Inst,
    renaming: &mut Renaming,
    cell_of: &mut dyn FnMut(&Inst) -> Option<Access>,
) -> Vec<Store> {
    let args = renaming.all(&inst.args);
    let keys = match inst.op {
        Op::Switch(ref keys) => keys,
        Op::Store(_) => {
            let cell = cell_of(inst).expect("a store has a cell");
            return vec![Store { cell, view: args[0], index: args[1], value: args[2] }];
        }
        _ => {
            b.copy(inst, renaming, None);
            return Vec::new();
        }
    };
    let mut arm = |b: &mut Builder, arm: &Region| {
        let mut stores: Vec<Store> = Vec::new();
        for store in arm.insts.iter().flat_map(|inner| convert(b, inner, renaming, cell_of)) {
            stores.retain(|earlier| earlier.cell != store.cell);
            stores.push(store);
        }
        (renaming.all(&arm.args), stores)
    };
    let (mut results, mut stores) = arm(b, &inst.regions[keys.len()]);
    for (&key, region) in keys.iter().zip(&inst.regions) {
        let (own, own_stores) = arm(b, region);
        let is_taken = has_bits(b, args[0], key);
        results = own.into_iter().zip(results).map(|(own, other)| choose(b, is_taken, own, other)).collect();
        stores = merged(b, is_taken, own_stores, stores);
    }
    renaming.bind(&inst.results, &results);
    stores
}

/// A cell that only one side stores to gets its old value from the other.
fn merged(b: &mut Builder, bit: Operand, then: Vec<Store>, mut otherwise: Vec<Store>) -> Vec<Store> {
    let old = |b: &mut Builder, store: &Store| b.load(store.cell.field, store.view, store.index, b.ty(store.value));
    let mut stores = Vec::new();
    for store in then {
        let twin = otherwise.iter().position(|other| other.cell == store.cell);
        let other = twin.map_or_else(|| old(b, &store), |at| otherwise.remove(at).value);
        stores.push(Store { value: choose(b, bit, store.value, other), ..store });
    }
    for store in otherwise {
        let kept = old(b, &store);
        stores.push(Store { value: choose(b, bit, kept, store.value), ..store });
    }
    stores
}

/// Writes a region that only computes, with every arm of its switches, and gives what it yields.
pub fn without_branches(b: &mut Builder, region: &Region, renaming: &mut Renaming) -> Vec<Operand> {
    region.insts.iter().for_each(|inst| _ = convert(b, inst, renaming, &mut |_| None));
    renaming.all(&region.args)
}

fn unsigned(ty: Type) -> Type {
    match ty.bytes() {
        1 => Type::Scalar(Scalar::U8),
        2 => Type::Scalar(Scalar::U16),
        4 => Type::U32,
        _ => Type::U64,
    }
}

/// One or zero.
pub fn has_bits(b: &mut Builder, number: Operand, bits: u64) -> Operand {
    let key = Operand::Const(b.ty(number).scalar().expect("a switch takes a number"), bits);
    let both = [number, key].map(|it| b.cast(it, unsigned(b.ty(number))));
    let is_equal = b.prim("is_eq", &both);
    b.cast(is_equal, Type::U32)
}

/// By one or zero. Of a `select`, the C compiler would make a branch again.
pub fn choose(b: &mut Builder, bit: Operand, then: Operand, otherwise: Operand) -> Operand {
    let ty = b.ty(then);
    let [then, otherwise] =
        [then, otherwise].map(|it| if ty.is_float() { b.prim("bits", &[it]) } else { b.cast(it, unsigned(ty)) });
    let [zero, bit] = [Operand::u32(0), bit].map(|it| b.cast(it, unsigned(ty)));
    let (mask, differences) = (b.sub(zero, bit), b.prim("xor", &[then, otherwise]));
    let changes = b.prim("and", &[differences, mask]);
    let bits = b.prim("xor", &[otherwise, changes]);
    if ty.is_float() { b.prim("from_bits", &[bits]) } else { b.cast(bits, ty) }
}
