//! Strength reduction: an integer that is a product of a loop's counter is carried, and stepped by an addition.
//!
//! That goes for the counter's low 32 bits too. A C compiler would otherwise vectorise the whole counter, and narrow it.

use rustc_hash::FxHashMap;

use crate::ir::{Builder, For, Function, Inst, Level, Op, Operand, Renaming, Type, Value, operands};

/// Each takes a register.
const MOST_CARRIED: usize = 6;

pub fn reduce_strength(function: &mut Function) {
    Builder::rewrite(function, |b, mut inst| {
        if matches!(inst.op, Op::For(For { level: Level::Lanes, .. })) {
            carry_products(b, &mut inst);
        }
        Err(inst)
    });
}

/// Leaves some dead code, in the loop and before it.
fn carry_products(b: &mut Builder, inst: &mut Inst) {
    let body = &mut inst.regions[0];
    let (counter, inside) = (body.params[0], body.own_values());
    // For each affine value: its step, and whether a product or a narrowing went into it.
    let mut steps: FxHashMap<Value, (Operand, bool)> = [(counter, (Operand::index(1), false))].into_iter().collect();
    let mut at_start = Renaming::of(&[counter], &[Operand::index(0)]);
    for own in &body.insts {
        let &[result] = &own.results[..] else { continue };
        let ty = result.ty(&b.types);
        let step = |arg: &Operand| match arg.value().filter(|value| inside.contains(value)) {
            Some(value) => steps.get(&value).copied().map(Some),
            None => Some(None),
        };
        let Some(args) =
            own.args.iter().map(step).collect::<Option<Vec<_>>>().filter(|_| ty.is_integer() && ty != Type::NAT)
        else {
            continue;
        };
        let step = match (own.verb(), &args[..]) {
            (_, &[Some((step, _))]) if own.op == Op::Cast && ty.bytes() <= b.ty(step).bytes() => {
                (b.cast(step, ty), true)
            }
            ("add", &[Some(step), None] | &[None, Some(step)]) | ("sub", &[Some(step), None]) => step,
            ("add" | "sub", &[Some(x), Some(y)]) => (b.prim(own.verb(), &[x.0, y.0]), x.1 || y.1),
            ("sub", &[None, Some((step, is_costly))]) => {
                (b.mul(step, Operand::integer(ty.scalar().expect("it is an integer"), -1)), is_costly)
            }
            ("mul", &[Some((step, is_costly)), None]) => (b.mul(step, own.args[1]), is_costly),
            ("mul", &[None, Some((step, is_costly))]) => (b.mul(step, own.args[0]), is_costly),
            _ => continue,
        };
        steps.insert(result, step);
        b.copy(own, &mut at_start, None);
    }

    // Only those that something other than these sums needs.
    let mut wanted = Vec::new();
    body.visit(&mut |own| {
        if !own.results.first().is_some_and(|result| steps.contains_key(result)) {
            let used =
                own.args.iter().chain(own.regions.iter().flat_map(|arm| &arm.args)).filter_map(|arg| arg.value());
            wanted.extend(used.filter(|value| steps.get(value).is_some_and(|step| step.1)));
        }
    });
    wanted.sort();
    wanted.dedup();
    if wanted.len() > MOST_CARRIED {
        wanted = body
            .insts
            .iter()
            .filter(|own| own.op == Op::Cast && own.args == [counter.into()])
            .map(|own| own.results[0])
            .collect();
        wanted.retain(|value| steps.contains_key(value));
    }
    let types: Vec<_> = wanted.iter().map(|value| value.ty(&b.types)).collect();
    let carried = b.fresh(&types);
    body.substitute(&wanted.iter().copied().zip(operands(&carried)).collect());
    let open = b.begin(&[]);
    body.args.extend(wanted.iter().zip(&carried).map(|(value, &now)| b.add(now.into(), steps[value].0)));
    body.insts.extend(b.end(open, Default::default()).insts);
    body.params.extend(carried);
    inst.args.extend(wanted.iter().map(|&value| at_start.get(value.into())));
    inst.results.extend(b.fresh(&types));
}
