//! Cells that every iteration reads while it writes others of the same view, as `d[i, k]` is in shortest paths.
//!
//! One iteration at most writes such a cell. So in the ranges before and after that one, it is loaded once.

use super::evolution::{Evolution, Evolutions};
use crate::ir::{Inst, Op, Operand, Ownership, Region, Type};

pub struct Pivot<'a> {
    pub load: &'a Inst,
    /// The indices at which its view is written.
    pub stores: Vec<Operand>,
}

pub fn pivots<'a>(body: &'a Region, types: &'a [Type]) -> Vec<Pivot<'a>> {
    let (mut evolutions, inside) = (Evolutions::new(body, types), body.own_values());
    let mut stores = Vec::new();
    body.visit(&mut |inst| stores.extend(matches!(inst.op, Op::Store(_)).then(|| [inst.args[0], inst.args[1]])));
    // A view that is made in the loop may have the cells of another.
    if stores.iter().any(|[view, _]| view.value().is_none_or(|view| inside.contains(&view))) {
        return Vec::new();
    }
    let pivot = |load: &'a Inst| {
        let (Op::Load(_), &[view, index]) = (&load.op, &load.args[..]) else { return None };
        let stores: Vec<_> = stores.iter().filter(|store| store[0] == view).map(|store| store[1]).collect();
        let is_pivot = view.ty(types) == Type::View(Ownership::Unique)
            && !stores.is_empty()
            && evolutions.of(index) == Evolution::Invariant
            && stores.iter().all(|&index| evolutions.of(index) == Evolution::Affine(Some(1)));
        is_pivot.then_some(Pivot { load, stores })
    };
    body.insts.iter().filter_map(pivot).collect()
}
