//! Expands the calls that the CPU's `inline` leaves, where a device gains by it. A kernel can make no call, and a scalar that
//! passes to a function, or comes back from one, must come to the host.

use super::calls::CallGraph;
use super::copy::{Step, copy, is_par, top_loops};
use crate::ir::{Builder, Function, Inst, Module, Op, Region, Renaming};
use crate::passes::yielding;

/// In instructions: a callee that launches kernels one after another, if it has other callers; and any other.
const LARGEST_COPIED: usize = 300;
const LARGEST_PLAIN: usize = 16;
const LARGEST_CALLER: usize = 8000;

pub fn expand_calls(module: &mut Module) {
    let calls = CallGraph::new(module);
    let (launches, mut callers) = (calls.leading_to(|id| module[id].body.any(is_par)), vec![0; module.functions.len()]);
    for function in &module.functions {
        function.body.visit(&mut |inst| inst.callees().iter().for_each(|callee| callers[callee.index()] += 1));
    }
    let mut bodies: Vec<Option<Function>> = vec![None; module.functions.len()];
    for id in calls.callees_first() {
        // A recursion keeps no scalar on the device, so a loop of launches is better left outside it.
        let recurs = module[id].body.any(|inst| calls.reenters(id, inst));
        let is_wanted = |callee: usize, body: &Region| {
            let is_straight = top_loops(body).into_iter().all(is_par);
            let largest = if launches[callee] { LARGEST_COPIED } else { LARGEST_PLAIN };
            (launches[callee] && callers[callee] == 1 && !recurs) || (is_straight && body.size() <= largest)
        };
        let function = &mut module[id];
        if launches[id.index()] {
            let (mut b, room) = (Builder::over(function), LARGEST_CALLER.saturating_sub(function.body.size()));
            let mut expander = Expander { bodies: &bodies, is_wanted: &is_wanted, room };
            function.body = expander.region(&mut b, &function.body, &mut Renaming::default(), false);
            function.types = b.types;
        }
        if callers[id.index()] > 0 && !recurs {
            bodies[id.index()] = yielding(function);
        }
    }
}

struct Expander<'a> {
    bodies: &'a [Option<Function>],
    is_wanted: &'a dyn Fn(usize, &Region) -> bool,
    room: usize,
}

impl Expander<'_> {
    fn region(&mut self, b: &mut Builder, region: &Region, renaming: &mut Renaming, is_in_par: bool) -> Region {
        copy(b, region, renaming, &mut |b, inst, renaming| self.inst(b, inst, renaming, is_in_par))
    }

    fn inst(&mut self, b: &mut Builder, inst: &Inst, renaming: &mut Renaming, is_in_par: bool) -> Step {
        if is_par(inst) && !is_in_par {
            let regions = inst.regions.iter().map(|inner| self.region(b, inner, renaming, true)).collect();
            let types = super::copy::types_of(b, &inst.results);
            return Step::Replace(b.nested(inst.op.clone(), renaming.all(&inst.args), &types, regions));
        }
        let Op::Call(id) = inst.op else { return Step::Copy };
        let Some(Function { body, types, .. }) = &self.bodies[id.index()] else { return Step::Copy };
        let size = body.size();
        if size > self.room || !(is_in_par || (self.is_wanted)(id.index(), body)) {
            return Step::Copy;
        }
        self.room -= size;
        let mut own = Renaming::of(&body.params, &renaming.all(&inst.args));
        let copied = b.arm(|b| {
            body.insts.iter().for_each(|inner| b.copy(inner, &mut own, Some(types)));
            own.all(&body.args)
        });
        let mut rule = |b: &mut Builder, inst: &Inst, renaming: &mut Renaming| match is_in_par {
            true => self.inst(b, inst, renaming, true),
            false => Step::Copy,
        };
        Step::Replace(super::copy::expand(b, &copied, &[], &mut Renaming::default(), &mut rule))
    }
}
