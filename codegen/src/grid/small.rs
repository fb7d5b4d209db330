//! Keeps a short `par` on the host if all that it reads lies only there, as when a program searches a file's header. A launch,
//! and the copies for it, would take a thousand times as long.

use rustc_hash::FxHashSet;

use super::copy::{has, is_par, is_write, kind, repeat, repeats, replace_outermost, types_of, written_view};
use super::device::runs_on_device;
use super::nest::Condition;
use crate::ir::{
    Builder, Definitions, Exit, FunctionId, Inst, Linkage, Module, Op, Operand, ParKind, Region, Routine, Type,
    operands,
};

const LONGEST: i64 = 1024;

/// The views that a `par` loads from or writes, each with whether it writes.
fn touched(par: &Inst) -> Vec<(Operand, bool)> {
    let mut views = Vec::new();
    par.regions[0].visit(&mut |inst| {
        views.extend(written_view(inst).map(|view| (view, true)));
        views.extend(matches!(inst.op, Op::Load(_)).then(|| (inst.args[0], false)));
    });
    views
}

/// A view, or the one that it is made of.
fn whole(definitions: &Definitions, view: Operand) -> Operand {
    use Routine::{Exclusive, Freeze, Lent};
    match definitions.get(view) {
        Some(Inst { op: Op::Subview(_) | Op::Reindex(_) | Op::Routine(Exclusive | Freeze | Lent), args, .. }) => {
            whole(definitions, args[0])
        }
        _ => view,
    }
}

/// For each outermost `par` in turn, whether the host could run it, and may have what it reads. `far` has the whole views that
/// kernels have surely written.
fn judge(region: &Region, function: (&Definitions, &[Type]), mut far: FxHashSet<Operand>, verdicts: &mut Vec<bool>) {
    let (whole, types) = (|&(view, _): &(Operand, bool)| whole(function.0, view), function.1);
    for inst in &region.insts {
        if !is_par(inst) {
            inst.regions.iter().for_each(|inner| judge(inner, function, far.clone(), verdicts));
            continue;
        }
        let (views, own) = (touched(inst), inst.regions[0].own_values());
        let may_stay = matches!(kind(inst), Some(ParKind::Map | ParKind::Reduce))
            && inst.args[0].constant().is_none_or(|count| count <= LONGEST)
            && inst.regions.iter().flat_map(|it| &it.insts).all(|it| !repeats(it) && runs_on_device(it, types))
            && views.iter().all(|(view, _)| view.value().is_some_and(|view| !own.contains(&view)))
            && views.iter().any(|&(_, is_written)| !is_written)
            && !views.iter().any(|it| !it.1 && far.contains(&whole(it)));
        far.extend(views.iter().filter(|it| it.1 && !may_stay).map(whole));
        verdicts.push(may_stay);
    }
}

/// Adds a function for each such loop, for the CPU's passes to compile.
pub fn keep_on_host(module: &mut Module, id: FunctionId) {
    let (mut function, mut verdicts) = (std::mem::take(&mut module[id]), Vec::new());
    judge(&function.body, (&Definitions::of(&function.body), &function.types), FxHashSet::default(), &mut verdicts);
    let (name, mut verdicts) = (function.name.clone(), verdicts.into_iter());
    replace_outermost(&mut function, is_par, |b, par| {
        let mut views = verdicts.next()?.then(|| touched(par))?;
        let mut stays = Condition::ordered(b, &[(par.args[0], Operand::index(LONGEST))]);
        views.dedup();
        for (view, is_written) in views {
            let is_near = b.get(Routine::IsNear, &[view, Operand::bool(is_written)]);
            stays.require(b, is_near);
        }
        Some(b.if_else(stays.0, |b| call_alone(b, module, &name, par), |b| repeat(b, par)))
    });
    module[id] = function;
}

/// Likewise for each reduction whose result is data on the heap, such as the writes that a scatter has collected.
pub fn keep_data_on_host(module: &mut Module, id: FunctionId) {
    let mut function = std::mem::take(&mut module[id]);
    let name = function.name.clone();
    replace_outermost(&mut function, is_par, |b, par| {
        // `coherence` does not see the cells that such a loop writes.
        let has_target = has(par, |inst| is_par(inst) && is_write(inst));
        (types_of(b, &par.results).contains(&Type::Term) && !has_target).then(|| call_alone(b, module, &name, par))
    });
    module[id] = function;
}

fn call_alone(b: &mut Builder, module: &mut Module, caller: &str, par: &Inst) -> Vec<Operand> {
    let alone =
        Region { insts: vec![par.clone()], exit: Exit::Return, args: operands(&par.results), params: Vec::new() };
    let (callee, captures) = b.outline(module, format!("host{}_{caller}", module.functions.len()), alone);
    module[callee].linkage = Linkage::Light;
    b.nested(Op::Call(callee), captures, &types_of(b, &par.results), Vec::new())
}
