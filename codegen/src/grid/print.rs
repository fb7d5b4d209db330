//! The kernels as CUDA: the functions that they are made of, and for each a `__global__` that hands those to a schedule.

use itertools::Itertools;

use super::kernel::{Kernel, Kernels, Schedule};
use crate::SUPPORT;
use crate::ir::{Conversion, FunctionId, Module, Type};
use crate::print::{self, Lines, c_type, conversion, literal, results_type, unpack_results};

pub fn cuda_source(kernels: &Kernels, most_rank: u32) -> String {
    let mut out = Lines::new(false);
    print::functions(&mut out, &kernels.module);
    let can_fail = kernels.list.iter().any(|kernel| kernel.may_fail);
    kernels.list.iter().for_each(|kernel| define(&mut out, &kernels.module, kernel, can_fail, most_rank));
    // With nothing called, the machine that a thread passes round never leaves its registers.
    let inlined = |text: &str| text.replace("\nCOLD ", "\nHOT ").replace("\nFN ", "\nHOT ");
    let parts = [
        include_str!("../../cuda/grid/base.cuh"),
        &inlined(&bend_machine::header(most_rank)),
        &inlined(SUPPORT),
        include_str!("../../cuda/lanes.cuh"),
        include_str!("../../cuda/grid/thread.cuh"),
        include_str!("../../cuda/grid/reduce.cuh"),
        include_str!("../../cuda/grid/histogram.cuh"),
        &out.finish(),
    ];
    parts.join("\n")
}

fn define(out: &mut Lines, module: &Module, kernel: &Kernel, can_fail: bool, most_rank: u32) {
    let keys = matches!(kernel.schedule, Schedule::Histogram { .. }).then(|| "i64 keys".to_owned());
    let captures = || kernel.captures.iter().enumerate();
    let words = captures().map(|(at, ty)| {
        let axes = (0..most_rank).filter(|_| ty.is_view());
        format!("u64 a{at}{}", axes.map(|axis| format!(", u64 extent{at}_{axis}, u64 stride{at}_{axis}")).join(""))
    });
    let params = ["i64 count".to_owned()].into_iter().chain(keys).chain(words).join(", ");
    out.open(format!("GRID_KERNEL({}, {params})", kernel.name));
    out.line(format!("BEGIN_THREAD({can_fail});"));
    for (at, &ty) in captures() {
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
    let results = &module[kernel.element].results;
    let (value, parts) = (results_type(results), |name| unpack_results(name, results.len()));
    let mut lambda = |name: &str, params: &str, function: FunctionId, args: Vec<String>| {
        let args = args.into_iter().chain(captures().map(|(at, _)| format!("c{at}"))).join(", ");
        let comma = if args.is_empty() { "" } else { ", " };
        out.line(format!("const auto {name} = [=]({params}) {{ return {}(m{comma}{args}); }};", module[function].name));
    };
    let call = match &kernel.schedule {
        Schedule::Map => {
            lambda("element", "i64 i", kernel.element, vec!["i".into()]);
            "grid_map(count, element)".to_owned()
        }
        Schedule::Reduce { combine, finish, operators, batch } => {
            lambda("element", "i64 i", kernel.element, vec!["i".into()]);
            lambda("combine", &format!("{value} x, {value} y"), *combine, [parts("x"), parts("y")].concat());
            lambda("finish", &format!("{value} x"), *finish, parts("x"));
            match operators {
                Some(operators) => {
                    let neutral = operators
                        .iter()
                        .map(|it| format!("({}){}", c_type(Type::Scalar(it.output())), neutral(*it)))
                        .join(", ");
                    format!("grid_sum<{batch}>(workspace, count, {value}{{{neutral}}}, element, combine, finish)")
                }
                None => format!("grid_reduce<limited({batch}), {value}>(workspace, count, element, combine, finish)"),
            }
        }
        &Schedule::Histogram { target, operator, is_in_shared, batch } => {
            lambda("element", "i64 leaf, i64 key", kernel.element, vec!["leaf".into(), "key".into()]);
            lambda("bins", "i64 leaf", target, vec!["leaf".into()]);
            let (ty, verb) = (c_type(Type::Scalar(operator.output())), operator.verb());
            format!(
                "grid_histogram<{batch}, {is_in_shared}, Atomic_{verb}, {ty}>(count, keys, {}, bins, element)",
                neutral(operator)
            )
        }
    };
    out.line(format!("{call};"));
    out.close();
}

fn neutral(operator: bend_net::Prim) -> String {
    literal(operator.output(), operator.neutral().expect("it may be reordered"))
}
