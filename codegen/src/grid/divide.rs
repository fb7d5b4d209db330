//! Makes a multiplication of each division in a kernel by a `u32` that the host has. A GPU has no instruction that divides.

use super::copy::{Step, copy, types_of};
use crate::ir::{Builder, Inst, Operand, Renaming, Routine, Type};

pub fn by_reciprocals(b: &mut Builder, launch: &Inst) -> Vec<Operand> {
    let outside: Vec<_> = launch.regions.iter().flat_map(|region| region.captures()).collect();
    let mut reciprocals: Vec<(Operand, Operand)> = Vec::new();
    let divisor = |b: &Builder, inst: &Inst| {
        let by = inst.args.get(1)?.value().filter(|by| outside.contains(by) && by.ty(&b.types) == Type::U32)?;
        matches!(inst.verb(), "div" | "mod" | "wrap").then_some(Operand::from(by))
    };
    launch.visit(&mut |inst| {
        if let Some(by) = divisor(b, inst).filter(|by| !reciprocals.iter().any(|known| known.0 == *by)) {
            reciprocals.push((by, b.get(Routine::Reciprocal, &[by])));
        }
    });
    let mut rule = |b: &mut Builder, inst: &Inst, renaming: &mut Renaming| {
        let Some(&(by, reciprocal)) = reciprocals.iter().find(|known| Some(known.0) == divisor(b, inst)) else {
            return Step::Copy;
        };
        let number = renaming.get(inst.args[0]);
        let quotient = b.get(Routine::Quotient, &[number, reciprocal]);
        let multiple = b.mul(quotient, by);
        Step::Replace(vec![if inst.verb() == "div" { quotient } else { b.sub(number, multiple) }])
    };
    let regions = launch.regions.iter().map(|region| copy(b, region, &mut Renaming::default(), &mut rule)).collect();
    b.nested(launch.op.clone(), launch.args.clone(), &types_of(b, &launch.results), regions)
}
