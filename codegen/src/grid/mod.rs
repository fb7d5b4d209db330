//! A program as ordinary CUDA kernels, one for each `par`, and fused rules for the CPU that launch them.
//!
//! | Step | Modules |
//! |---|---|
//! | bring each nest together, and keep the heap out of it | `inline`, `unread`, `device`, `temporaries` |
//! | leave to the host what is short or gives data, and the outer loop of what is very long | `small`, `few` |
//! | find more `par` loops, and make maps of histograms and scatters | `lift`, `sums`, `atomics` |
//! | take out the tests of indices | `checks` |
//! | give the iterations to teams of threads | `tiles`, `collapse`, `assign`, `segments`, `team`, `pool` |
//! | spread the serial loops that are left | `flatten`, `bins`, `unwrap`, with `dependence` and `offsets` |
//! | choose the schedules of the rest | `schedule`, `batch`, `rows`, `divide` |
//! | choose the scalars that stay on the device, and write the launches | `placement`, `host`, `kernel` |
//! | make the host fetch the cells that it touches | `coherence` |
//! | write the CUDA | `print` |
//!
//! A step that needs sizes has the host test them, with the code that `nest` writes, and choose between kernels.

mod assign;
mod atomics;
mod batch;
mod bins;
mod calls;
mod checks;
mod coherence;
mod collapse;
mod copy;
mod dependence;
mod device;
mod divide;
mod few;
mod flatten;
mod host;
mod inline;
mod kernel;
mod lift;
mod nest;
mod offsets;
mod placement;
mod pool;
mod print;
mod rows;
mod schedule;
mod segments;
mod small;
mod sums;
mod team;
mod temporaries;
mod tiles;
mod unread;
mod unwrap;

use bend_net::Book;
use calls::CallGraph;
use copy::{has, is_launch, is_par, repeat, replace_outermost};
pub use kernel::{Kernel, Kernels};
use nest::Condition;

use crate::build::{self, Conventions};
use crate::ir::{Builder, Entry, Function, FunctionId, Inst, Module, Op, Operand, ParKind};
use crate::passes::{FIND_LOOPS, FOR_CPU, Optimiser, Pass, hoist, simplify};
use crate::{Rules, Target};

/// Why a program is left to the net evaluator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Unsuited {
    #[strum(to_string = "it marks calls for the device")]
    Offloads,
    #[strum(to_string = "it shares arrays unsafely, or checks its ownership facts")]
    Unchecked,
    #[strum(to_string = "it has a recursion of forks that is no parallel loop")]
    IrregularForks,
    #[strum(to_string = "it has no parallel loop")]
    NoLoops,
    #[strum(to_string = "one of its parallel loops needs the heap")]
    Loop,
}

pub struct Grid<'a> {
    pub kernels: Kernels,
    pub host: Rules<'a>,
    most_rank: u32,
}

impl<'a> Grid<'a> {
    /// `target` is the host's processor.
    pub fn new(book: &'a Book, target: &Target) -> Result<Grid<'a>, Unsuited> {
        if book.offloads() {
            return Err(Unsuited::Offloads);
        }
        if book.checks_facts || book.aliases_arrays {
            return Err(Unsuited::Unchecked);
        }
        // The reducer would touch cells without fetching them, so every definition is fused.
        let conventions = Conventions::all_on_cpu(book);
        let (mut module, mut optimiser) = (build::module(&conventions, &[]), Optimiser::new(target));
        // The rules are there from the start, so the entries for a reducer that has begun without them go.
        let usual = build::usual_entries(&conventions);
        for function in &mut module.functions {
            function.entry.take_if(|entry| matches!(entry, Entry::Reducer(def) if usual.binary_search(def).is_err()));
        }
        optimiser.run(&mut module, &[Pass::Prune]);
        // Most programs that are not suited show it before any costly pass.
        if !module.functions.iter().any(|function| function.body.any(is_par) || lift::may_accumulate(&function.body)) {
            return Err(Unsuited::NoLoops);
        }
        optimiser.run(&mut module, FIND_LOOPS);
        let mut kernels = split(&mut module, &mut optimiser)?;
        for kernel in &mut kernels.list {
            let def =
                book.source(kernel.origin).map(|source| source.def.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
            kernel.name += &def.map(|def| format!("_of_{def}")).unwrap_or_default();
        }
        optimiser.run(&mut module, FOR_CPU);
        Ok(Grid { host: Rules::launching(book, module, kernels.scalars), kernels, most_rank: book.most_rank() })
    }

    pub fn cuda_source(&self) -> String {
        print::cuda_source(&self.kernels, self.most_rank)
    }
}

/// Takes the kernels out of a module, which is left with the host's part.
pub fn split(module: &mut Module, optimiser: &mut Optimiser) -> Result<Kernels, Unsuited> {
    let calls = CallGraph::new(module);
    if module.ids().any(|id| module[id].body.any(|inst| matches!(inst.op, Op::Fork(..)) && calls.reenters(id, inst))) {
        return Err(Unsuited::IrregularForks);
    }
    inline::expand_calls(module);
    optimiser.run(module, &[Pass::Prune, Pass::Simplify, Pass::Hoist, Pass::Simplify]);
    // The functions that `small` adds keep their `par` loops, for the CPU.
    let own = module.functions.len();
    for id in module.ids() {
        if module[id].body.any(Inst::is_loop) {
            small::keep_data_on_host(module, id);
            prepare(&mut module[id]);
            small::keep_on_host(module, id);
            schedule_all(&mut module[id])?;
        }
    }
    optimiser.run(module, &[Pass::Simplify]);
    let has_launch = |module: &Module, id: FunctionId| id.index() < own && module[id].body.any(is_launch);
    if !module.ids().any(|id| has_launch(module, id)) {
        return Err(Unsuited::NoLoops);
    }

    let calls = CallGraph::new(module);
    let mut kernels = Kernels::default();
    let launches = calls.leading_to(|id| has_launch(module, id) || module[id].body.any(coherence::may_launch));
    for id in module.ids() {
        if has_launch(module, id) {
            host::launch_all(&mut module[id], &|inst| calls.reenters(id, inst), &mut kernels);
        }
        coherence::keep_coherent(&mut module[id], &launches);
    }
    if !kernels.module.functions.iter().all(kernel::fits) {
        return Err(Unsuited::Loop);
    }
    optimiser.run(module, &[Pass::Simplify]);
    let mut for_device = Optimiser { usual_entries: None, ..Optimiser::new(optimiser.target) };
    kernels.module.functions.iter_mut().for_each(|function| function.entry = Some(Entry::Named));
    for_device.run(&mut kernels.module, &[Pass::Simplify, Pass::Hoist, Pass::Simplify, Pass::Promote, Pass::Simplify]);
    Ok(kernels)
}

fn prepare(function: &mut Function) {
    /// A tensor may be read only for the sake of another that is unread.
    const LONGEST_CHAIN: usize = 8;
    for _ in 0..LONGEST_CHAIN {
        if !function.body.any(is_par) || !unread::drop_unread(function) {
            break;
        }
        simplify(function);
    }
    few::launch_in_turn(function);
    device::prepare(function);
    simplify(function);
}

/// Puts a schedule in the place of each outermost `par`.
fn schedule_all(function: &mut Function) -> Result<(), Unsuited> {
    let step = |function: &mut Function, pass: &dyn Fn(&mut Function)| {
        pass(function);
        simplify(function);
    };
    let each = |function: &mut Function, rule: fn(&mut Builder, &Inst) -> Option<Vec<Operand>>| {
        step(function, &|function| replace_outermost(function, is_par, rule));
    };
    step(function, &lift::lift_loops);
    step(function, &sums::share_long_sums);
    if !function.body.any(is_par) {
        return Ok(());
    }
    step(function, &temporaries::merge_arms);
    if function.body.any(|inst| is_par(inst) && !device::is_kernel(inst, &function.types)) {
        return Err(Unsuited::Loop);
    }
    each(function, |b, par| has(par, device::is_temporary).then(|| temporaries::forward(b, par)));
    each(function, |b, par| Some(atomics::as_maps(b, par)));
    each(function, assign::settle_checks);
    step(function, &tiles::tile_contractions);
    each(function, |b, par| Some(assign::assign(b, par)));
    each(function, spread);
    step(function, &hoist);
    each(function, |b, par| unwrap::unwrap_indices(b, par).map(|plainer| choose(b, &[plainer], par)));
    // Where a block counts keys and sums as well, a reduction over the blocks is left.
    while function.body.any(is_par) {
        each(function, |b, par| Some(schedule::schedule(b, par)));
    }
    replace_outermost(function, is_launch, |b, launch| Some(divide::by_reciprocals(b, launch)));
    // The host could not bound the size of one that is left.
    if function.body.any(device::is_temporary) { Err(Unsuited::Loop) } else { Ok(()) }
}

/// Runs the first of the better versions of a `par` whose condition holds, or else the `par` itself.
fn choose(b: &mut Builder, better: &[(Condition, Inst)], par: &Inst) -> Vec<Operand> {
    let Some(((condition, first), rest)) = better.split_first() else { return repeat(b, par) };
    b.if_else(condition.0, |b| repeat(b, first), |b| choose(b, rest, par))
}

/// Spreads the loops inside each `par` over threads, where it can.
fn spread(b: &mut Builder, par: &Inst) -> Option<Vec<Operand>> {
    (copy::kind(par) != Some(ParKind::Scan)).then_some(())?;
    let (loops_run, plain) = flatten::assume_loops_run(b, par);
    let better = [flatten::flatten(b, &plain, true), flatten::flatten(b, &plain, false), bins::share_keys(b, &plain)];
    let mut better: Vec<_> = better.into_iter().flatten().collect();
    better.iter_mut().for_each(|(condition, _)| condition.require(b, loops_run.0));
    Some(choose(b, &better, par))
}
