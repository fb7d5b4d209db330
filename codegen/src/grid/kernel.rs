//! Moves a schedule out into a function for the device, and writes the host's call that launches it.

use bend_net::{MOST_RANK, Origin};
use rustc_hash::FxHashSet;

use super::copy::has;
use crate::ir::{
    Builder, Conversion, Effect, Exit, Function, Inst, Linkage, Module, Op, Operand, Ownership, Region, Routine,
    Schedule, Type, Value,
};

#[derive(Default)]
pub struct Kernels {
    /// For each kernel, a function that takes what it captures.
    pub module: Module,
    pub list: Vec<Kernel>,
    /// How many cells hold scalars on the device.
    pub scalars: u32,
}

pub struct Kernel {
    pub name: String,
    pub origin: Origin,
    pub schedule: Schedule,
    /// The schedule's parameters.
    pub numbers: Vec<u32>,
    pub may_fail: bool,
}

/// Whether a kernel's parameters fit in the 4 KiB that they may take. Two words are not captures, and a view takes one
/// and then two for each axis.
pub fn fits(function: &Function) -> bool {
    2 + function.param_types().iter().map(|ty| if ty.is_view() { 1 + 2 * MOST_RANK } else { 1 }).sum::<usize>() <= 512
}

impl Kernels {
    /// Two schedules with the same code share a kernel.
    pub fn launch(&mut self, b: &mut Builder, mut inst: Inst) {
        let Op::Schedule(schedule, numbers) = inst.op.clone() else { unreachable!("each `par` has been given one") };
        let shape: Vec<_> = inst.args.drain(..2).collect();
        let (origin, mut written) = (inst.origin, FxHashSet::default());
        let mut body = Region { insts: vec![inst], exit: Exit::Return, ..Region::default() };
        find_written(&body, &mut written);
        body.params = body.captures();
        let function = Function { linkage: Linkage::Inline, ..Function::of(&body, &b.types, &[]) };
        let is_same = |other: &Function| (&other.types, &other.body) == (&function.types, &function.body);
        let number = self.module.functions.iter().position(is_same).unwrap_or_else(|| {
            let name = format!("kernel{}", self.list.len());
            let may_fail = body.any(|inst| inst.op != Op::Loop && inst.effect(&b.types) == Effect::Fails);
            self.module.add(Function { name: format!("{name}_body"), ..function.clone() });
            self.list.push(Kernel { name, origin, schedule, numbers, may_fail });
            self.list.len() - 1
        });
        body.params.iter().for_each(|&value| pass(b, value.into(), written.contains(&value)));
        let shape = [0, 1].map(|at| b.cast(shape[at], Type::U32));
        b.run(Routine::Launch, &[Operand::u32(number as u32), shape[0], shape[1]]);
    }
}

/// The views that a region uses in any other way than to load from or to measure.
fn find_written(region: &Region, written: &mut FxHashSet<Value>) {
    written.extend(region.args.iter().filter_map(|arg| arg.value()));
    for inst in region.insts.iter().filter(|inst| !matches!(inst.op, Op::Load(_) | Op::Measure(_))) {
        written.extend(inst.args.iter().filter_map(|arg| arg.value()));
        inst.regions.iter().for_each(|inner| find_written(inner, written));
    }
}

fn pass(b: &mut Builder, operand: Operand, is_written: bool) {
    match b.ty(operand) {
        Type::View(ownership) => {
            b.run(Routine::PassView, &[operand, Operand::bool(is_written && ownership != Ownership::Frozen)])
        }
        Type::Term => b.run(Routine::PassWord, &[operand]),
        _ => {
            let word = b.op(Op::Convert(Conversion::ToField), &[operand], Type::Term);
            b.run(Routine::PassWord, &[word]);
        }
    }
}

/// Whether an instruction holds a launch.
pub fn launches(inst: &Inst) -> bool {
    has(inst, |inner| inner.op == Op::Routine(Routine::Launch))
}
