//! Gives an innermost loop's iterations to the lanes of vectors, if they are independent, or else says what prevents it.
//!
//! The C compiler chooses the instructions. It is told that no iteration needs another's cells, which it could not see.

use super::cost::{has_lanes, is_long};
use crate::analysis::{Access, Linear, Linears, are_independent, is_reduction};
use crate::ir::{Definitions, Effect, For, Function, Inst, Level, Op, Operand, Region, Routine, Type, Value};
use crate::report::{Finding, Obstacle, Remarks};

/// In instructions. In a longer body the loop's own count and jump hardly show.
const LONGEST_UNROLLED: usize = 48;

pub fn assign_lanes(function: &mut Function, remarks: &mut Remarks) {
    let before = function.clone();
    let mut linears = Linears::new(Definitions::of(&before.body), &before.types);
    function.body.visit_mut(&mut |inst| {
        let has_loaded_count = matches!(inst.op, Op::For(_)) && is_loaded(inst.args[0], &linears.definitions, 8);
        let is_innermost = inst.is_loop() && !inst.regions[0].any(Inst::is_loop);
        match (&mut inst.op, &inst.regions[..]) {
            (Op::For(attributes @ For { level: Level::Serial | Level::Superword, .. }), [body]) if is_innermost => {
                let does_more = |inst: &Inst| {
                    !inst.regions.is_empty() || is_long(inst) || matches!(inst.op, Op::Call(_) | Op::Routine(_))
                };
                // A loop whose count is loaded is short and uneven, as the rows of a sparse matrix are, and unrolling adds mispredictions.
                attributes.is_unrolled = body.size() <= LONGEST_UNROLLED && !body.any(does_more) && !has_loaded_count;
                if attributes.level == Level::Serial {
                    let obstacle = obstacle(body, attributes.is_independent, &mut linears, &before.types);
                    if obstacle.is_none_or(|obstacle| obstacle == Obstacle::Gather) {
                        (attributes.level, attributes.is_independent) = (Level::Lanes, true);
                    }
                    remarks.add(inst.origin, obstacle.map_or(Finding::Vectorised, Finding::NotVectorised));
                }
            }
            (Op::Loop, _) if is_innermost => remarks.add(inst.origin, Finding::NotVectorised(Obstacle::UnknownCount)),
            _ => {}
        }
    });
}

/// Whether a number comes from a cell, in so many steps.
fn is_loaded(number: Operand, definitions: &Definitions, steps: u32) -> bool {
    definitions.get(number).filter(|_| steps > 0).is_some_and(|inst| {
        matches!(inst.op, Op::Load(_)) || inst.args.iter().any(|&arg| is_loaded(arg, definitions, steps - 1))
    })
}

fn obstacle(body: &Region, is_independent: bool, linears: &mut Linears, types: &[Type]) -> Option<Obstacle> {
    let mut found = None;
    body.visit(&mut |inst| {
        found = found.or(match inst.op {
            Op::Call(_) | Op::Fork(..) => Some(Obstacle::Call),
            Op::Check => Some(Obstacle::IndexTest),
            Op::Routine(Routine::Expect | Routine::Stop) => Some(Obstacle::Assertion),
            Op::Routine(Routine::CheckNat) => Some(Obstacle::NatTest),
            Op::Routine(routine) if routine.may_take_long() => Some(Obstacle::Call),
            Op::Routine(_) | Op::Convert(_) | Op::Text(_) if inst.effect(types) != Effect::Pure => Some(Obstacle::Heap),
            Op::Prim(prim) if !has_lanes(inst, types) => Some(Obstacle::Scalar(prim)),
            _ => None,
        });
    });
    if found.is_some() {
        return found;
    }
    let (inside, accesses) = (body.own_values(), Access::all(body, linears));
    let mut uses = Vec::new();
    body.visit_uses(&mut |operand| uses.extend(operand.value()));
    for (&carried, &next) in body.params[1..].iter().zip(&body.args) {
        let step = linears.of(next).plus(-1, &Linear::atom(carried.into()), Type::INDEX);
        let is_induction = step.terms.keys().all(|term| !inside.contains(term));
        let is_total = || {
            is_reduction(&linears.definitions, carried, next) && !is_observed(body, carried, next, &linears.definitions)
        };
        if uses.contains(&carried) && !is_induction && !is_total() {
            return Some(if carried.ty(types).is_float() { Obstacle::FloatOrder } else { Obstacle::Recurrence });
        }
    }
    if !(is_independent || are_independent(body, &accesses, types)) {
        return Some(Obstacle::SharedCells);
    }
    let is_affine = |term| {
        term == body.params[0] || !inside.contains(&term) || {
            let is_product = |inst: &Inst| inst.verb() == "mul" && inst.args.contains(&body.params[0].into());
            linears.definitions.get(term.into()).is_some_and(is_product)
        }
    };
    (!accesses.iter().all(|access| access.index.terms.keys().copied().all(is_affine))).then_some(Obstacle::Gather)
}

/// Whether a running total is stored, or decides anything, on its way.
fn is_observed(body: &Region, carried: Value, next: Operand, definitions: &Definitions) -> bool {
    let mut tainted = vec![carried.into()];
    let mut is_observed = false;
    body.visit(&mut |inst| {
        let operands = inst.args.iter().filter(|arg| tainted.contains(*arg)).count();
        let is_step = operands == 1
            && inst.results.first().is_some_and(|&result| is_reduction(definitions, carried, result.into()));
        is_observed |= operands > 0 && !is_step;
        tainted.extend(
            inst.results
                .iter()
                .map(|&result| Operand::from(result))
                .filter(|&result| is_reduction(definitions, carried, result)),
        );
    });
    is_observed || body.args.iter().filter(|&&arg| tainted.contains(&arg) && arg != next).count() > 0
}
