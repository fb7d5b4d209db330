//! Keeps a short `par` on the host if all that it reads lies only there, as when a program searches a file's header. A launch,
//! and the copies for it, would take a thousand times as long.

use super::copy::{is_par, kind, repeat, repeats, replace_outermost, types_of, written_view};
use super::device::runs_on_device;
use super::nest::Condition;
use crate::ir::{
    Builder, Exit, Function, FunctionId, Linkage, Module, Op, Operand, ParKind, Region, Routine, operands,
};

const LONGEST: i64 = 1024;

/// Adds a function for each such loop, for the CPU's passes to compile.
pub fn keep_on_host(module: &mut Module, id: FunctionId) {
    let mut function = std::mem::take(&mut module[id]);
    let name = function.name.clone();
    replace_outermost(&mut function, is_par, |b, par| {
        let (body, mut views) = (&par.regions[0], Vec::new());
        body.visit(&mut |inst| {
            views.extend(written_view(inst).map(|view| (view, true)));
            views.extend(matches!(inst.op, Op::Load(_)).then(|| (inst.args[0], false)));
        });
        let own = body.own_values();
        let is_plain = matches!(kind(par), Some(ParKind::Map | ParKind::Reduce))
            && par.regions.iter().flat_map(|it| &it.insts).all(|it| !repeats(it) && runs_on_device(it, &b.types))
            && views.iter().all(|(view, _)| view.value().is_some_and(|view| !own.contains(&view)));
        (is_plain && views.iter().any(|&(_, is_written)| !is_written)).then_some(())?;
        let mut stays = Condition::ordered(b, &[(par.args[0], Operand::index(LONGEST))]);
        stays.possible()?;
        views.dedup();
        for (view, is_written) in views {
            let is_near = b.get(Routine::IsNear, &[view, Operand::bool(is_written)]);
            stays.require(b, is_near);
        }
        let mut alone =
            Region { insts: vec![par.clone()], exit: Exit::Return, args: operands(&par.results), params: Vec::new() };
        alone.params = alone.captures();
        let (types, name) = (types_of(b, &par.results), format!("small{}_{name}", module.functions.len()));
        let callee = module.add(Function { name, linkage: Linkage::Light, ..Function::of(&alone, &b.types, &types) });
        let call = |b: &mut Builder| b.nested(Op::Call(callee), operands(&alone.params), &types, Vec::new());
        Some(b.if_else(stays.0, call, |b| repeat(b, par)))
    });
    module[id] = function;
}
