//! Moves a schedule out into a function for the device, and writes the host's call that launches it.

use bend_net::{MOST_RANK, Origin};
use rustc_hash::FxHashSet;

use super::copy::lambda;
use crate::ir::{
    Builder, Conversion, Effect, Exit, Function, Inst, Linkage, Module, Op, Operand, Ownership, Region, Routine,
    Schedule, Type, Value,
};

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

impl Default for Kernels {
    /// With the one that `launch.h` knows by its number, which copies a view with gaps.
    fn default() -> Kernels {
        let mut kernels = Kernels { module: Module::default(), list: Vec::new(), scalars: 0 };
        let mut b = Builder::default();
        let (op, numbers) = (Schedule::GridMap, vec![1]);
        let body = b.region(&[Type::INDEX, Type::View(Ownership::Unique), Type::View(Ownership::Frozen)], |b, args| {
            let each = lambda(b, &[Type::INDEX], |b, number| {
                b.run(Routine::CopyCell, &[args[1], args[2], number[0]]);
                Vec::new()
            });
            (Exit::Return, b.nested(Op::Schedule(op, numbers.clone()), vec![args[0]], &[], vec![each]))
        });
        let copy = Kernel { name: "copy_view".into(), origin: b.origin, schedule: op, numbers, may_fail: false };
        kernels.add(copy, Function::of(&body, &b.types, &[]));
        kernels
    }
}

impl Kernels {
    fn add(&mut self, kernel: Kernel, function: Function) -> usize {
        self.module.add(Function { name: format!("{}_body", kernel.name), linkage: Linkage::Inline, ..function });
        self.list.push(kernel);
        self.list.len() - 1
    }

    /// Two schedules with the same code share a kernel.
    pub fn launch(&mut self, b: &mut Builder, mut inst: Inst) {
        let Op::Schedule(schedule, numbers) = inst.op.clone() else { unreachable!("each `par` has been given one") };
        let shape: Vec<_> = inst.args.drain(..2).collect();
        let (origin, mut written) = (inst.origin, FxHashSet::default());
        let mut body = Region { insts: vec![inst], exit: Exit::Return, ..Region::default() };
        find_written(&body, &mut written);
        body.params = body.captures();
        let function = Function::of(&body, &b.types, &[]);
        let is_same = |other: &Function| (&other.types, &other.body) == (&function.types, &function.body);
        let number = self.module.functions.iter().position(is_same).unwrap_or_else(|| {
            let may_fail = body.any(|inst| inst.op != Op::Loop && inst.effect(&b.types) == Effect::Fails);
            let name = format!("kernel{}", self.list.len());
            self.add(Kernel { name, origin, schedule, numbers, may_fail }, function.clone())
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
