//! A kernel for a device: the class that the templates of `cuda/bulk/` want, and the four functions of a job.

use super::cells::{cell_type, layout};
use super::kernel::{Kernel, Kind};
use super::wires::{c_type, convert};
use crate::print::{Lines, literal};
use bend_net::{Access, Cell, Op, Port, Type};

const TEMPLATES: [&str; 8] = [
    include_str!("../../cuda/bulk/cells.cuh"),
    include_str!("../../cuda/lanes.cuh"),
    include_str!("../../cuda/bulk/warp.cuh"),
    include_str!("../../cuda/bulk/source.cuh"),
    include_str!("../../cuda/bulk/reduce.cuh"),
    include_str!("../../cuda/bulk/scan.cuh"),
    include_str!("../../cuda/bulk/write.cuh"),
    include_str!("../../cuda/bulk/job.cuh"),
];

/// A thread's code has a copy of the operator for each item of its chunk. Past this many agents in all, memory is not
/// what limits it, and a longer chunk would only cost registers and NVRTC's time.
const MOST_UNROLLED: usize = 1024;

pub fn define_all(out: &mut Lines, kernels: &[Kernel]) {
    TEMPLATES.iter().for_each(|file| out.line(file));
    for kernel in kernels {
        out.line(format!("\n// The kernel of {}.", kernel.conventions.name(kernel.id)));
        define_class(out, kernel);
        define_job(out, kernel);
    }
}

fn define_class(out: &mut Lines, kernel: &Kernel) {
    let (kind, book) = (kernel.kind, kernel.conventions.book);
    let wires: String = kernel.value.iter().enumerate().map(|(at, &ty)| format!("{} r{at}; ", c_type(ty))).collect();
    let merge = match kernel.reorders.map(|prim| prim.verb()) {
        None => "InOrder",
        Some("add") => "Add",
        Some("min") => "Min",
        Some("max") => "Max",
        Some(_) => "Other",
    };
    let inputs = kernel.inputs();
    let (source, own) = (kernel.source.map(|source| inputs.views[source][0]), inputs.own);
    let (read, written) = (kernel.cell_read(), kernel.cell_written());
    let cell = |cell: Option<Cell>| cell.map_or("NoCell".into(), |cell| cell_type(book, cell));
    out.open(format!("struct Bulk{}", kernel.id.0));
    out.line(format!("struct Env {{ {}}};", kernel.env_fields()));
    out.line(format!("struct Value {{ {wires}}};"));
    out.line(format!("typedef {} Cell;", cell(read)));
    out.line(format!("typedef {} Written;", cell(written)));
    for constant in [
        format!("Bulk KIND = Bulk::{kind:?}"),
        format!("Merge MERGE = Merge::{merge}"),
        format!("u32 LAYOUT = {}", layout(book, written.unwrap_or(Cell::Wire(Type::Any)))),
        format!("u32 BOXED_BYTES = {}", boxed_bytes(kernel)),
        format!("u32 MOST_CHUNK = {}", (MOST_UNROLLED / kernel.size.max(1)).max(2)),
        format!("bool READS_ENV = {}", kernel.reads_env()),
        format!("u32 SOURCE_SLOT = {}, OWN_SLOT = {}", source.unwrap_or(0), own.unwrap_or(0)),
    ] {
        out.line(format!("static constexpr {constant};"));
    }

    out.open("HOT Value element(Machine *m, const Env *env, u32 index, Cell cell)");
    out.line(kernel.give_element());
    out.close();
    if let Some((prim, neutral)) =
        kernel.reorders.filter(|_| kind == Kind::Histogram).and_then(|prim| Some((prim, prim.neutral()?)))
    {
        out.line(format!("static constexpr Written NEUTRAL = {};", literal(prim.output(), neutral)));
        out.line(format!("HOT Written merge(Written a, Written b) {{ return {}(a, b); }}", prim.entry().c_name));
    } else if let Some(combine) = kernel.par.combine {
        out.open("HOT Value combine(Machine *m, Value a, Value b)");
        out.line(kernel.give_value(combine, [kernel.wires("a"), kernel.wires("b")].concat()));
        out.close();
    }
    if written.is_some() {
        out.open("HOT void store(Machine *m, Written *cell, Value value)");
        out.line(kernel.store("*cell"));
        out.close();
    }
    out.close_type();
}

/// The most that making a cell of a value allocates.
fn boxed_bytes(kernel: &Kernel) -> usize {
    let Some(pack) = kernel.par.pack.filter(|_| kernel.cell_written() == Some(Cell::Wire(Type::Any))) else { return 0 };
    let mut words = 2 * kernel.value.iter().filter(|ty| ty.is_wide()).count();
    kernel.conventions.book.def(pack).net.visit(&mut |agent, _| {
        words += if let Op::Make(_) = agent.op { 1 + agent.inputs.len() } else { 0 };
    });
    8 * words
}

fn define_job(out: &mut Lines, kernel: &Kernel) {
    let (id, inputs, outputs) = (kernel.id.0, kernel.inputs(), kernel.outputs());
    let slot = |index: usize| format!("Addr_word(slots, {index})");
    let input = |index: usize, ty| convert(&format!("Machine_term_at(m, {})", slot(index)), Type::Any, ty);
    let (book, count) = (kernel.conventions.book, input(inputs.count, Type::U32));

    let needs = |(index, view, cell): (usize, Access, Cell)| match view {
        Access::Write(_) => format!(" + block_demand({count}, sizeof({}))", cell_type(book, cell)),
        Access::Update(_) => {
            format!(" + Machine_exclusive_demand(m, Machine_term_at(m, {}))", slot(inputs.views[index][0]))
        }
        _ => String::new(),
    };
    out.open(format!("COLD u64 job_needs{id}(Machine *m, Addr slots)"));
    // A wire of any type may come from a cell that is no term.
    for (_, view) in
        kernel.par.views.iter().zip(&inputs.views).filter(|(view, _)| view.cell() == Some(Cell::Wire(Type::Any)))
    {
        out.line(format!("if ({}.cell != TERM_CELL) return 0;", input(view[0], Type::Frozen)));
    }
    // A job takes cells that lie side by side.
    let model = book.def(kernel.id);
    for wire in model.param_wires().filter(|wire| model.wires[wire.index()].is_view()) {
        let is_taken = inputs.views.iter().copied().flatten().chain(&inputs.own).any(|&index| index == wire.index());
        if is_taken && !kernel.conventions.strides.ends_in_unit(kernel.id, Port::Wire(wire), 1) {
            out.line(format!("if ({}.strides[0] != 1) return 0;", input(wire.index(), Type::Frozen)));
        }
    }
    out.line(format!("const u64 own = bulk_needs<Bulk{id}>(m, slots);"));
    out.line(format!("return own == 0 ? 0 : own{};", kernel.other_views().map(needs).collect::<String>()));
    out.close();

    out.open(format!("COLD Addr job_begin{id}(Machine *m, Addr slots)"));
    let view = |(index, view, cell): (usize, Access, Cell)| match view {
        Access::Write(_) => format!("blank_slice(m, {count}, {}, false)", layout(book, cell)),
        Access::Update(_) => format!("exclusive_in_slot(m, {})", slot(inputs.views[index][0])),
        _ => input(inputs.views[index][0], Type::Frozen),
    };
    let env = inputs.env.iter().zip(kernel.env()).map(|(&index, &ty)| input(index, ty));
    let env: Vec<_> = kernel.other_views().map(view).chain(env).collect();
    out.line(format!("return bulk_begin<Bulk{id}>(m, slots, {{{}}});", env.join(", ")));
    out.close();

    out.line(format!("COLD void job_run{id}(Machine *m, Addr job, Team team) {{ bulk_run<Bulk{id}>(m, job, team); }}"));

    out.open(format!("COLD void job_end{id}(Machine *m, Addr record, Addr slots)"));
    out.line(format!("const auto job = bulk_end<Bulk{id}>(m, record);"));
    let array = |index| if Some(index) == kernel.target { "job.out".into() } else { format!("job.env.v{index}") };
    let arrays = outputs.views.iter().enumerate().filter(|(_, output)| output.is_some()).map(|(index, _)| array(index));
    let own = if kernel.par.cell.is_some() { vec!["job.out".into()] } else { kernel.wires("job.result") };
    for (index, (result, &ty)) in arrays.chain(own).zip(&kernel.conventions.book.def(kernel.id).results).enumerate() {
        out.line(format!("Machine_store(m, {}, {});", slot(index), convert(&result, ty, Type::Any)));
    }
    out.close();
}
