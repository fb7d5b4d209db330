//! Rough costs, in units of one simple operation.

use bend_net::Scalar;
use rustc_hash::FxHashSet;

use crate::ir::{Builder, Inst, Op, Operand, Region, Routine, Type, Value};

/// Whether it is a primitive of dozens of operations, or one that loops.
pub fn is_long(inst: &Inst) -> bool {
    const VERBS: [&str; 18] = [
        "pow", "atan2", "exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan",
        "sinh", "cosh", "tanh", "erf",
    ];
    let Op::Prim(prim) = inst.op else { return false };
    VERBS.contains(&prim.verb()) || prim.name().starts_with("Random.") || matches!(prim.name(), "F32.mod" | "F64.mod")
}

/// Whether it is a long primitive with branches, which keep a loop out of vectors.
pub fn is_branching(inst: &Inst) -> bool {
    let Op::Prim(prim) = inst.op else { return false };
    let is_straight = match prim.output() {
        Scalar::F32 => prim.verb() != "mod",
        Scalar::F64 => matches!(prim.verb(), "exp" | "log" | "log2" | "log10" | "tanh" | "erf"),
        _ => prim.name() == "Random.bits",
    };
    is_long(inst) && !is_straight
}

/// Whether vectors can do what it does, if it is arithmetic. They divide integers only by a literal.
pub fn has_lanes(inst: &Inst, types: &[Type]) -> bool {
    let divides = matches!(inst.verb(), "div" | "mod" | "wrap") && inst.args[1].ty(types).is_integer();
    !(is_branching(inst) || divides && inst.args[1].value().is_some())
}

pub fn is_costly(inst: &Inst) -> bool {
    is_long(inst) || matches!(inst.verb(), "div" | "mod" | "sqrt")
}

/// Of one run of a region, as a value before it; nothing, if that depends on what the region computes.
pub fn work(b: &mut Builder, region: &Region) -> Option<Operand> {
    work_within(b, region, &region.own_values())
}

fn work_within(b: &mut Builder, region: &Region, inside: &FxHashSet<Value>) -> Option<Operand> {
    /// No count times this overflows.
    const MOST: Operand = Operand::index(1 << 24);
    let (mut fixed, mut total) = (1, Operand::index(0));
    for inst in &region.insts {
        let mut inner = Operand::index(0);
        for region in &inst.regions {
            let own = work_within(b, region, inside)?;
            inner = if inner == Operand::index(0) { own } else { b.prim("max", &[inner, own]) };
        }
        match inst.op {
            Op::For(_) | Op::Par(_) if inst.args[0].value().is_none_or(|count| !inside.contains(&count)) => {
                let (count, each) = (b.min(inst.args[0], MOST), b.min(inner, MOST));
                inner = b.mul(count, each);
            }
            Op::For(_) | Op::Par(_) | Op::Loop | Op::Call(_) | Op::Fork(..) => return None,
            Op::Routine(Routine::Unlikely | Routine::CheckNat | Routine::Unreachable | Routine::Stop) => {}
            Op::Routine(Routine::Expect) => fixed += 1,
            Op::Routine(routine) if routine.may_take_long() => return None,
            Op::Routine(_) => fixed += 16,
            _ if is_branching(inst) => fixed += 256,
            _ if is_long(inst) => fixed += 32,
            _ if is_costly(inst) => fixed += 8,
            _ => fixed += 1,
        }
        total = b.add(total, inner);
    }
    Some(b.add(total, Operand::index(fixed)))
}
