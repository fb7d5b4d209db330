//! Takes the one branch of an `F64`'s `sin`, `cos` and `tan` out of a loop, so that it vectorises.
//!
//! The branch is for a *distant* angle, which needs a long reduction. A first loop only works out the angles. Unless one
//! is distant, the second has the functions' straight paths, which give the same bits.

use bend_net::Scalar;

use crate::analysis::{Access, Linears, are_independent};
use crate::ir::{
    Builder, Definitions, Effect, For, Function, Inst, Level, Op, Operand, Region, Renaming, Routine, Type,
};

pub fn test_angles_first(function: &mut Function) {
    if !function.body.any(|inst| straight_path(inst).is_some()) {
        return;
    }
    let before = function.clone();
    let mut linears = Linears::new(Definitions::of(&before.body), &before.types);
    let mut chosen = Vec::new();
    before.body.visit(&mut |inst| {
        if let (Op::For(attributes @ For { level: Level::Serial, .. }), [body]) = (&inst.op, &inst.regions[..])
            && can_be_rehearsed(body, &before.types)
            && (attributes.is_independent || are_independent(body, &Access::all(body, &mut linears), &before.types))
        {
            chosen.push(body.params[0]);
        }
    });
    Builder::rewrite(function, |b, inst| match inst.op {
        Op::For(attributes) if chosen.contains(&inst.regions[0].params[0]) => Ok(two_loops(b, &inst, attributes)),
        _ => Err(inst),
    });
}

fn straight_path(inst: &Inst) -> Option<Routine> {
    let Op::Prim(prim) = inst.op else { return None };
    match (prim.output(), prim.verb()) {
        (Scalar::F64, "sin") => Some(Routine::NearSin),
        (Scalar::F64, "cos") => Some(Routine::NearCos),
        (Scalar::F64, "tan") => Some(Routine::NearTan),
        _ => None,
    }
}

/// Whether an iteration has angles, carries nothing, and would find the same ones without its stores.
fn can_be_rehearsed(body: &Region, types: &[Type]) -> bool {
    let is_store = |inst: &Inst| matches!(inst.op, Op::Store(_));
    let does_more = |inst: &Inst| inst.is_loop() || inst.effect(types) > Effect::Reads;
    let is_plain =
        |inst: &Inst| is_store(inst) || !(does_more(inst) || inst.regions.iter().any(|arm| arm.any(does_more)));
    let mut after_store = body.insts.iter().skip_while(|inst| !is_store(inst));
    body.params.len() == 1
        && body.insts.iter().any(|inst| straight_path(inst).is_some())
        && body.insts.iter().all(is_plain)
        && after_store.all(|inst| is_store(inst) || inst.reads_frozen(types) || inst.effect(types) == Effect::Pure)
}

fn two_loops(b: &mut Builder, inst: &Inst, attributes: For) -> Vec<Operand> {
    let (count, body) = (inst.args[0], &inst.regions[0]);
    // Gives the angles.
    let iteration = |b: &mut Builder, k: Operand, stores: bool| {
        let (mut renaming, mut angles) = (Renaming::of(&body.params, &[k]), Vec::new());
        for inst in body.insts.iter().filter(|inst| stores || !matches!(inst.op, Op::Store(_))) {
            let Some(routine) = straight_path(inst) else {
                b.copy(inst, &mut renaming, None);
                continue;
            };
            let angle = renaming.get(inst.args[0]);
            renaming.bind(&inst.results, &[b.get(routine, &[angle])]);
            angles.push(angle);
        }
        angles
    };
    // The search is no loop of the program's, so there is nothing to report of it.
    let origin = std::mem::take(&mut b.origin);
    let distant = b.for_loop(attributes, count, &[Operand::u64(0)], |b, k, so_far| {
        let angles = iteration(b, k, false);
        let note = |any, angle| {
            let is_distant = b.get(Routine::IsDistant, &[angle]);
            let bit = b.select(is_distant, Operand::u64(1), Operand::u64(0));
            b.prim("or", &[any, bit])
        };
        vec![angles.into_iter().fold(so_far[0], note)]
    });
    b.origin = origin;
    let has_distant = b.prim("is_ne", &[distant[0], Operand::u64(0)]);
    let has_distant = b.get(Routine::Rarely, &[has_distant]);
    let as_written = For { level: Level::Remainder, ..For::default() };
    b.if_else(
        has_distant,
        |b| b.for_loop(as_written, count, &[], |b, k, _| b.expand(body, &[k])),
        |b| {
            b.for_loop(attributes, count, &[], |b, k, _| {
                iteration(b, k, true);
                Vec::new()
            })
        },
    )
}
