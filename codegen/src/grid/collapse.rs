//! Makes one map of a nest of maps that write only in the innermost, with neighbouring lanes on neighbouring cells.

use rustc_hash::FxHashSet;

use super::copy::{Step, copy, expand, is_par, is_write, kind, map, renamed, repeat, top_loops, way_to, written_view};
use super::device::is_temporary;
use super::flatten::unit_accesses;
use super::nest::{Condition, LARGE, Nest, ONE, ZERO};
use crate::ir::{Builder, Definitions, Exit, For, Inst, Op, Operand, ParKind, Region, Renaming, Type};

/// Has `then` write the flattest form of a map. That is in a loop over slabs, each with a count that a `u32` holds.
pub fn collapsed(b: &mut Builder, par: &Inst, then: &mut dyn FnMut(&mut Builder, &Inst)) {
    let Some((inner, width)) = inner_map(b, par) else { return then(b, par) };
    let (body, nest, count) = (&par.regions[0], Nest::new(par), par.args[0]);
    let along = |counter| unit_accesses(&inner.regions[0], &nest.definitions, counter);
    let is_turned = along(body.params[0]) > along(inner.regions[0].params[0]);
    let mut slab = |b: &mut Builder, first: Operand, height: Operand| {
        let (total, fastest) = (b.mul(height, width), b.cast(if is_turned { height } else { width }, Type::U32));
        let flat = map(b, total, |b, index| {
            let index = b.cast(index, Type::U32);
            let indices = if is_turned { ["mod", "div"] } else { ["div", "mod"] }.map(|verb| {
                let own = b.prim(verb, &[index, fastest]);
                b.cast(own, Type::INDEX)
            });
            let row = b.add(first, indices[0]);
            one_iteration(b, body, inner, [row, indices[1]]);
        });
        collapsed(b, &flat, then);
    };
    let fitting = b.prim("div", &[LARGE, width]);
    let tallest = b.max(fitting, ONE);
    let slabs = b.div_ceil(count, tallest);
    if slabs == ONE {
        return slab(b, ZERO, count);
    }
    b.for_loop(For { is_entered: true, ..For::default() }, slabs, &[], |b, number, _| {
        let first = b.mul(number, tallest);
        let left = b.sub(count, first);
        let height = b.min(left, tallest);
        slab(b, first, height);
        Vec::new()
    });
}

/// Writes the body of a map, with only one iteration of the map inside it.
pub fn one_iteration(b: &mut Builder, body: &Region, inner: &Inst, [own, of_inner]: [Operand; 2]) {
    expand(b, body, &[own], &mut Renaming::default(), &mut |_, inst, _| match std::ptr::eq(inst, inner) {
        true => Step::Splice(0, vec![of_inner]),
        false => Step::Copy,
    });
}

/// A copy of a map in which each nest of maps is one, for a team to share. Nothing, if it has no such nest.
pub fn collapsed_inside(b: &mut Builder, par: &Inst) -> Option<Inst> {
    let mut has_nest = false;
    let body = copy(b, &par.regions[0], &mut Renaming::default(), &mut |b, inst, renaming| {
        if !is_par(inst) {
            return Step::Copy;
        }
        let own = renamed(b, inst, renaming);
        if kind(inst) != Some(ParKind::Map) || inner_map(b, &own).is_none() {
            return Step::Replace(repeat(b, &own));
        }
        has_nest = true;
        collapsed(b, &own, &mut |b, flat| _ = repeat(b, flat));
        Step::Replace(Vec::new())
    });
    has_nest.then(|| Inst { regions: vec![body], ..par.clone() })
}

/// The one loop of a map's body and its count, which is one if the loop is not reached. Each of its iterations can run
/// the rest of the body as well.
pub fn inner_map<'a>(b: &mut Builder, par: &'a Inst) -> Option<(&'a Inst, Operand)> {
    let (body, mut nest) = (&par.regions[0], Nest::new(par));
    let [inner] = top_loops(body)[..] else { return None };
    (kind(inner) == Some(ParKind::Map) && inner.regions[0].exit == Exit::Yield).then_some(())?;
    let beside: Vec<_> = body.paths().into_iter().flat_map(|path| &path.insts).collect();
    (!beside.iter().any(|inst| is_write(inst) || is_temporary(inst)) && reads_stay(body, &beside)).then_some(())?;
    let (count, mut is_reached) = (nest.on_host(b, inner.args[0])?, Condition::ALWAYS);
    for (switch, arm) in way_to(body, inner)? {
        let is_taken = nest.takes(b, switch, arm)?;
        is_reached.require(b, is_taken);
    }
    Some((inner, b.select(is_reached.0, count, ONE)))
}

/// Whether these instructions load no cell that the body may write.
pub fn reads_stay(body: &Region, insts: &[&Inst]) -> bool {
    let (own, mut written) = (body.own_values(), FxHashSet::default());
    body.visit(&mut |inst| written.extend(written_view(inst)));
    let definitions = Definitions::of(body);
    let is_outside = |view: &Operand| view.value().is_some_and(|view| !own.contains(&view));
    let are_named = written.iter().all(|view| is_outside(view) || definitions.get(*view).is_some_and(is_temporary));
    let stays = |view: &Operand| are_named && is_outside(view) && !written.contains(view);
    insts.iter().all(|inst| !matches!(inst.op, Op::Load(_)) || stays(&inst.args[0]))
}
