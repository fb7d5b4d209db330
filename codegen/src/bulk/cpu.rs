//! A kernel for the CPU: the definitions that the files of `c/bulk/` want, a copy of those files, and a function that
//! stands in for the model.

use super::kernel::{Kernel, layout};
use crate::number::stored;
use crate::text::{Lines, after_machine, c_type, literal, pack_results, results_type};
use bend_net::{BulkKind, BulkRole, Scalar, Type};

const TREE: &str = include_str!("../../c/bulk/tree.h");

/// The most bytes of values in a tile. With its tree, that is half of a first-level cache.
const TILE_BYTES: usize = 8 << 10;
/// A histogram or a scatter needs the cache for the cells that it writes.
const DEPOSIT_TILE: usize = 256;

pub fn define_all(out: &mut Lines, kernels: &[Kernel]) {
    out.line(include_str!("../../c/bulk/both_targets.h"));
    out.line(include_str!("../../c/bulk/common.h"));
    for kernel in kernels {
        let macros = macros(kernel);
        out.line(format!("\n// The kernel of {}.", kernel.conventions.name(kernel.id)));
        macros.iter().for_each(|(name, text)| out.line(format!("#define {name} {text}")));
        out.line(format!("typedef struct {{ {}}} BulkEnv;", kernel.env_fields()));
        define_algorithm(out, kernel);
        define_entry(out, kernel);
        macros.iter().for_each(|(name, _)| out.line(format!("#undef {}", name.trim_end_matches("(name)"))));
    }
}

fn macros(kernel: &Kernel) -> Vec<(&'static str, String)> {
    let bytes = |&ty| match ty {
        Type::Scalar(Scalar::U8) => 1,
        Type::Scalar(Scalar::Enum | Scalar::Char | Scalar::U32 | Scalar::I32 | Scalar::F32) => 4,
        _ => 8,
    };
    let fitting = 1 << (TILE_BYTES / kernel.value.iter().map(bytes).sum::<usize>()).ilog2();
    let wires = kernel.value.iter().enumerate().map(|(index, &ty)| format!("X({}, r{index}) ", c_type(ty)));
    let stores_wire = kernel.cell_written().is_some_and(|cell| kernel.value == [cell] && stored(cell) != Type::Any);
    let mut macros = vec![
        ("OWN(name)", format!("name##{}", kernel.id.0)),
        ("EACH_WIRE", wires.collect()),
        ("BULK_TILE", format!("{}u", if kernel.kind.deposits() { DEPOSIT_TILE } else { fitting })),
        ("BULK_REORDERS", u8::from(kernel.reorders.is_some()).to_string()),
        ("BULK_IS_POINTWISE", u8::from(kernel.pointwise_cell().is_some()).to_string()),
        ("BULK_STORES_WIRE", u8::from(stores_wire).to_string()),
    ];
    if let Some(operator) = kernel.reorders.filter(|_| kernel.kind == BulkKind::Histogram) {
        macros.extend([
            ("BULK_CELL", c_type(kernel.value[1])),
            ("BULK_OPERATOR", operator.prim.entry().c_name.to_owned()),
            ("BULK_NEUTRAL", literal(operator.prim.output(), operator.neutral)),
        ]);
    }
    macros
}

fn define_algorithm(out: &mut Lines, kernel: &Kernel) {
    let files = match kernel.kind {
        BulkKind::Tabulate | BulkKind::Update => {
            out.open("BULK_LEAF void bulk_leaf(Machine *m, const BulkCall *call, u32 first, u32 count)");
            strip(out, kernel, "first", vec!["call->out".into()]);
            return out.close();
        }
        BulkKind::Reduce | BulkKind::ReduceRange => [TREE, include_str!("../../c/bulk/reduce.h")],
        BulkKind::ReduceSegments => [TREE, include_str!("../../c/bulk/segments.h")],
        BulkKind::Scan | BulkKind::ScanInPlace => [TREE, include_str!("../../c/bulk/scan.h")],
        BulkKind::Histogram => ["", include_str!("../../c/bulk/histogram.h")],
        BulkKind::Scatter => ["", include_str!("../../c/bulk/scatter.h")],
    };
    out.line(include_str!("../../c/bulk/values.h"));

    out.open("HOT BulkPlanes bulk_map(Machine *m, const BulkCall *call, u32 first, u32 count, BulkPlanes into)");
    if kernel.maps_nothing() {
        out.line(format!("return (BulkPlanes){{CELLS({}, call->cells) + first}};", c_type(kernel.value[0])));
    } else {
        strip(out, kernel, "0", kernel.wires("into").iter().map(|plane| format!("bulk_view({plane})")).collect());
        out.line("return into;");
    }
    out.close();

    if let Some(cell) = kernel.pointwise_cell() {
        out.open("HOT BulkValue bulk_element(Machine *m, const BulkCall *call, u64 at)");
        out.line("const BulkEnv *env = call->env;");
        out.line(kernel.give_element(
            "BulkValue",
            "(u32)at",
            &format!("CELLS({}, call->cells)[at]", c_type(stored(cell))),
        ));
        out.close();
    }
    if !kernel.kind.deposits() {
        out.open("HOT BulkValue bulk_combine(Machine *m, BulkValue a, BulkValue b)");
        out.line(kernel.give_value("BulkValue", BulkRole::Combine, [kernel.wires("a"), kernel.wires("b")].concat()));
        out.close();
    }
    if let Some(cell) = kernel.cell_written() {
        out.open("HOT void bulk_store(Machine *m, View out, u64 at, BulkValue value)");
        out.line(kernel.store(&format!("CELLS({}, out)[at]", c_type(stored(cell)))));
        out.close();
    }
    files.iter().for_each(|file| out.line(file));
}

/// Writes the values of `count` indices from `first` on to these arrays, from `place` on.
fn strip(out: &mut Lines, kernel: &Kernel, place: &str, arrays: Vec<String>) {
    let cells = (kernel.kind.reads_cells() && kernel.kind != BulkKind::Update).then_some("call->cells");
    let arguments = ["count", "first", place].into_iter().chain(cells).map(String::from);
    out.line("const BulkEnv *env = call->env;");
    out.line(format!("{};", kernel.call(BulkRole::Strip, arguments.chain(arrays).chain(kernel.env_wires()))));
}

/// It takes, consumes and gives just what the model does.
fn define_entry(out: &mut Lines, kernel: &Kernel) {
    let (conventions, kind) = (kernel.conventions, kernel.kind);
    let model = conventions.book.def(kernel.bulk.model);
    let names: Vec<_> = model.param_wires().map(|wire| wire.to_string()).collect();
    let params = model.param_types().iter().zip(&names).map(|(&ty, name)| format!("{} {name}", c_type(ty)));
    out.open(format!("FN {} bulk{}(Machine *m{})", results_type(&model.results), kernel.id.0, after_machine(params)));
    let stops = match kind {
        BulkKind::Tabulate => Some("w0 == 0 || w0 > MOST_CELLS"),
        BulkKind::ReduceSegments => Some("w1 == 0"),
        _ => None,
    };
    if let Some(condition) = stops {
        out.line(format!("if ({condition}) return {};", conventions.call(kernel.bulk.model, &names)));
    }
    out.line(format!("const BulkEnv env = {{{}}};", names[kind.operands().len()..].join(", ")));
    out.line("BulkCall call = {.env = &env};");
    let written = kernel.cell_written().unwrap_or(Type::Any);
    // A strip drops the constructor that it overwrites.
    let is_zeroed = kind == BulkKind::Tabulate && written == Type::ENUM;
    let blank = |length: &str| format!("call.out = blank_slice(m, {length}, {}, {is_zeroed});", layout(written));
    // The model splits the view, which detaches it from any other handle.
    let own = "call.cells = call.out = w0.length > 1 ? Machine_exclusive(m, w0) : w0;".to_owned();
    let (prepare, run) = match kind {
        BulkKind::Tabulate => (blank("w0"), "bulk_for_each(m, &call, bulk_leaf, w0, 1);"),
        BulkKind::Update => (own, "bulk_for_each(m, &call, bulk_leaf, w0.length, 1);"),
        BulkKind::Reduce => ("call.cells = w0;".into(), "const BulkValue value = bulk_run(m, &call, 0, w0.length);"),
        BulkKind::ReduceRange => (String::new(), "const BulkValue value = bulk_run(m, &call, w0, w1);"),
        BulkKind::ReduceSegments => (
            format!("call.cells = w0; call.length = w1; {}", blank("u32_div_ceil(w0.length, w1)")),
            "bulk_run(m, &call);",
        ),
        BulkKind::Scan => (format!("call.cells = w0; {}", blank("w0.length")), "bulk_run(m, &call);"),
        BulkKind::ScanInPlace => (own, "bulk_run(m, &call);"),
        BulkKind::Histogram | BulkKind::Scatter => ("call.out = w0;".into(), "bulk_run(m, &call, w1);"),
    };
    out.line(prepare);
    out.line(run);
    for ((name, &ty), is_borrowed) in names.iter().zip(model.param_types()).zip(model.borrowed_params()) {
        match ty {
            Type::Any if !is_borrowed => out.line(format!("Machine_release(m, {name});")),
            Type::Frozen if !is_borrowed => out.line(format!("Machine_release_view(m, {name});")),
            _ => {}
        }
    }
    let value = || pack_results(kernel.value, &kernel.wires("value"));
    out.line(format!("return {};", kernel.cell_written().map_or_else(value, |_| "call.out".into())));
    out.close();
}
