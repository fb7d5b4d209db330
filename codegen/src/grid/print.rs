//! The kernels as CUDA: for each its function, and a `__global__` that makes values of its words.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::kernel::{Kernel, Kernels};
use crate::SUPPORT;
use crate::ir::{Conversion, Effect, Function, Op, Operand, Region, Schedule, Type, operands};
use crate::print::{self, Lines, c_type, conversion};

pub fn cuda_source(kernels: &Kernels, most_rank: u32) -> String {
    let mut out = Lines::new(false);
    print::functions(&mut out, &kernels.module);
    let can_fail = kernels.list.iter().any(|kernel| kernel.may_fail);
    for (kernel, function) in kernels.list.iter().zip(&kernels.module.functions) {
        define(&mut out, kernel, function, can_fail && !is_harmless(kernel, function), most_rank);
    }
    // With nothing called, the machine that a thread passes round never leaves its registers.
    let inlined = |text: &str| text.replace("\nCOLD ", "\nHOT ").replace("\nFN ", "\nHOT ");
    let parts = [
        include_str!("../../cuda/grid/base.cuh"),
        &inlined(&bend_machine::header(most_rank)),
        &inlined(SUPPORT),
        include_str!("../../cuda/lanes.cuh"),
        include_str!("../../cuda/exit.cuh"),
        include_str!("../../cuda/grid/thread.cuh"),
        include_str!("../../cuda/grid/cells.cuh"),
        include_str!("../../cuda/grid/reduce.cuh"),
        include_str!("../../cuda/grid/segments.cuh"),
        include_str!("../../cuda/grid/scan.cuh"),
        include_str!("../../cuda/grid/product.cuh"),
        &out.finish(),
    ];
    parts.join("\n")
}

/// Whether it may run on cells that a failed kernel has left unwritten, so that its threads need not first wait for the
/// flag. It is a map in which what is loaded goes only into arithmetic, and from there into cells.
fn is_harmless(kernel: &Kernel, function: &Function) -> bool {
    let (mut loaded, mut is_harmless) = (FxHashSet::<Operand>::default(), kernel.schedule == Schedule::GridMap);
    function.body.visit(&mut |inst| {
        let relied_on = if let Op::Store(_) = inst.op { &inst.args[..2] } else { &inst.args };
        let follows = relied_on.iter().any(|arg| loaded.contains(arg));
        is_harmless &= !follows || inst.effect(&function.types) == Effect::Pure;
        if follows || matches!(inst.op, Op::Load(_)) {
            loaded.extend(operands(&inst.results));
        }
    });
    let passes_on = |region: &Region| region.args.iter().any(|arg| loaded.contains(arg));
    is_harmless && !function.body.any(|inst| inst.regions.iter().any(passes_on))
}

fn define(out: &mut Lines, kernel: &Kernel, function: &Function, tests_flag: bool, most_rank: u32) {
    let captures = function.param_types();
    let words = captures.iter().enumerate().map(|(at, ty)| {
        let axes = (0..most_rank).filter(|_| ty.is_view());
        format!(", u64 a{at}{}", axes.map(|axis| format!(", u64 extent{at}_{axis}, u64 stride{at}_{axis}")).join(""))
    });
    // Two tiles of a product take turns, so that one can add while the other waits at its barrier.
    let is_large_tile = kernel.schedule == Schedule::GridProduct && kernel.numbers[0] == super::tiles::LARGE;
    let resident = if is_large_tile { "TWO_BLOCKS" } else { "ANY_BLOCKS" };
    out.open(format!("GRID_KERNEL({}, {resident}{})", kernel.name, words.format("")));
    out.line(format!("BEGIN_THREAD({tests_flag});"));
    for (at, &ty) in captures.iter().enumerate() {
        let value = match ty {
            Type::View(_) => {
                let first = format!("View_from_fields(0, a{at}, extent{at}_0, stride{at}_0)");
                (1..most_rank).fold(first, |view, axis| {
                    format!("View_with_axis({view}, {axis}, (u32)extent{at}_{axis}, stride{at}_{axis})")
                })
            }
            Type::Term => format!("a{at}"),
            _ => conversion(Conversion::FromField, ty, &format!("a{at}")),
        };
        out.line(format!("const {} c{at} = {value};", c_type(ty)));
    }
    out.line(format!("{}(m{});", function.name, (0..captures.len()).map(|at| format!(", c{at}")).join("")));
    out.close();
}
