//! A program as ordinary CUDA kernels, one for each `par`, and fused rules for the CPU that launch them.
//!
//! | Module | Does |
//! |---|---|
//! | `device` | says what a kernel can run |
//! | `nested` | gives each `par` within another to a thread or a warp |
//! | `sums`, `flatten`, `bins`, `unwrap` | give each `par` a better shape, under a test for the host where they need one |
//! | `nest`, `dependence`, `offsets` | the analyses that those stand on |
//! | `placement`, `host`, `kernel` | choose the scalars that stay on the device, and replace each `par` with a launch |
//! | `coherence` | makes the host fetch the cells that it touches |
//! | `print` | writes the CUDA |

mod bins;
mod calls;
mod coherence;
mod copy;
mod dependence;
mod device;
mod flatten;
mod host;
mod kernel;
mod nest;
mod nested;
mod offsets;
mod placement;
mod print;
mod sums;
mod unwrap;

use bend_net::Book;
use calls::CallGraph;
use copy::{is_par, repeat, replace_outermost};
pub use kernel::{Kernel, Kernels, Schedule};
use nest::Condition;

use crate::build::{self, Conventions};
use crate::ir::{Builder, Entry, Function, Inst, Module, Op, Operand, ParKind};
use crate::passes::{FIND_LOOPS, FOR_CPU, Optimiser, Pass};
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
    #[strum(to_string = "one of its parallel loops needs the heap, or is of a kind that only the evaluator has")]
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
        // The evaluator shares out segments of any length.
        let has_segments =
            |op: &bend_net::Op| matches!(op, bend_net::Op::Par(par) if par.kind == bend_net::ParKind::Segments);
        if book.defs.iter().any(|def| def.net.any(|agent, _| has_segments(&agent.op))) {
            return Err(Unsuited::Loop);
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
        if !module.functions.iter().any(|function| function.body.any(is_par)) {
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
    let mut each = |module: &mut Module, pass: fn(&mut Function), then: &[Pass]| {
        module.functions.iter_mut().filter(|function| function.body.any(Inst::is_loop)).for_each(pass);
        optimiser.run(module, then);
    };
    each(module, device::prepare, &[Pass::Simplify]);
    each(
        module,
        |function| replace_outermost(function, is_par, |b, par| Some(nested::unnest(b, par))),
        &[Pass::Simplify],
    );
    if module
        .functions
        .iter()
        .any(|function| function.body.any(|inst| is_par(inst) && !device::is_kernel(inst, &function.types)))
    {
        return Err(Unsuited::Loop);
    }
    each(module, sums::share_long_sums, &[Pass::Simplify]);
    each(module, spread, &[Pass::Simplify, Pass::Hoist, Pass::Simplify]);
    each(module, unwrap, &[Pass::Simplify]);

    let mut kernels = Kernels::default();
    let launches = calls.leading_to(|id| module[id].body.any(is_par));
    for id in module.ids() {
        if module[id].body.any(is_par) {
            let is_reentrant = module[id].body.any(|inst| calls.reenters(id, inst));
            host::launch_all(&mut module[id], is_reentrant, &mut kernels);
        }
        coherence::keep_coherent(&mut module[id], &launches);
    }
    if !kernels.list.iter().all(Kernel::fits) {
        return Err(Unsuited::Loop);
    }
    optimiser.run(module, &[Pass::Simplify]);
    let mut for_device = Optimiser { usual_entries: None, ..Optimiser::new(optimiser.target) };
    kernels.module.functions.iter_mut().for_each(|function| function.entry = Some(Entry::Named));
    for_device.run(&mut kernels.module, &[Pass::Simplify, Pass::Hoist, Pass::Simplify, Pass::Promote, Pass::Simplify]);
    Ok(kernels)
}

/// Runs the first of the better versions of a `par` whose condition holds, or else the `par` itself.
fn choose(b: &mut Builder, better: &[(Condition, Inst)], par: &Inst) -> Vec<Operand> {
    let Some(((condition, first), rest)) = better.split_first() else { return repeat(b, par) };
    b.if_else(condition.0, |b| repeat(b, first), |b| choose(b, rest, par))
}

/// Spreads the loops inside each `par` over threads, where it can.
fn spread(function: &mut Function) {
    replace_outermost(function, is_par, |b, par| {
        if matches!(&par.op, Op::Par(par) if par.kind == ParKind::Histogram) {
            return Some(bins::as_one_leaf(b, par));
        }
        if device::is_for_warps(par) {
            return None;
        }
        let (loops_run, plain) = flatten::assume_loops_run(b, par);
        let better =
            [flatten::flatten(b, &plain, true), flatten::flatten(b, &plain, false), bins::share_keys(b, &plain)];
        let mut better: Vec<_> = better.into_iter().flatten().collect();
        better.iter_mut().for_each(|(condition, _)| condition.require(b, loops_run.0));
        Some(choose(b, &better, par))
    });
}

fn unwrap(function: &mut Function) {
    replace_outermost(function, is_par, |b, par| {
        let plainer = unwrap::unwrap_indices(b, par)?;
        Some(choose(b, &[plainer], par))
    });
}
