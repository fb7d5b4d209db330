//! Expands the calls that are made in loops, so that a nest of loops is one piece of code however it was split into defs.

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use super::economise::{makes_tensor, repeats_tensor};
use super::simplify::simplify;
use crate::ir::{Builder, Exit, Function, FunctionId, Inst, Linkage, Module, Op, Region, Renaming, Routine};

/// In instructions: a callee with a loop, or one in the body of a `par`.
const LARGEST_CALLEE: usize = 1200;
/// Any other callee.
const LARGEST_STRAIGHT: usize = 400;
/// One that makes a tensor.
const LARGEST_SLACK: usize = 40;
/// A serial loop that is no longer takes in any callee, as a stencil's takes in its step.
const LARGEST_DRIVER: usize = 40;
const MOST_DRIVEN: usize = 3;
/// Past this a function takes in no more, which keeps the work linear.
const LARGEST_CALLER: usize = 4000;
/// Inlining a deeper nest saves nothing, and would copy a long chain into each of its links.
const DEEPEST_NEST: usize = 5;

/// A function whose body yields its results.
struct Callee {
    function: Function,
    size: usize,
    /// Whether a call costs next to nothing beside the tensor that it makes.
    is_slack: bool,
    touches_cells: bool,
    /// Whether it has loops, and they only go through objects. No pass gains from seeing those in a nest.
    walks_heap: bool,
}

/// `usual` tells which functions of a module a run uses if it has the module from its start. The others keep their
/// calls of loops: they are there for the reducer to arrive by, and a copy of each inner loop would be compiled for each.
///
/// If it is `for_cpu`, a long serial loop keeps its calls of functions that make a tensor, unless it has a number to tell
/// them. One that always makes a tensor also keeps those that touch no cell.
pub fn inline(module: &mut Module, for_cpu: bool, usual: impl FnOnce(&Module) -> Vec<bool>) {
    let mut calls: DiGraphMap<FunctionId, ()> = DiGraphMap::new();
    for id in module.ids() {
        calls.add_node(id);
        module[id].body.visit(&mut |inst| inst.callees().iter().for_each(|&callee| _ = calls.add_edge(id, callee, ())));
    }
    let (mut callees, mut as_written) = (Vec::from_iter(module.ids().map(|_| None)), Vec::new());
    let mut makers = vec![false; module.functions.len()];
    // Callees come before their callers.
    for component in tarjan_scc(&calls) {
        for &id in &component {
            if module[id].body.any(Inst::is_loop) && calls.neighbors(id).next().is_some() {
                as_written.push((id, module[id].clone()));
            }
            expand(&mut module[id], &callees, for_cpu.then_some(&makers));
            if component.len() == 1 && !calls.contains_edge(id, id) {
                makers[id.index()] = for_cpu && makes_tensor(&module[id].body, &makers);
                callees[id.index()] = as_callee(&module[id], makers[id.index()]);
            }
        }
    }
    let is_usual = usual(module);
    callees.iter_mut().for_each(|callee| _ = callee.take_if(|it| it.function.body.any(Inst::is_loop)));
    for (id, function) in as_written.into_iter().filter(|(id, _)| !is_usual[id.index()]) {
        module[id] = function;
        expand(&mut module[id], &callees, for_cpu.then_some(&makers));
    }
}

/// `makers` says of each function whether it always makes a tensor.
fn expand(function: &mut Function, callees: &[Option<Callee>], makers: Option<&[bool]>) {
    let mut b = Builder::over(function);
    let mut room = LARGEST_CALLER.saturating_sub(function.body.size());
    expand_in(&mut b, &mut function.body, &mut Renaming::default(), Context::Once, (callees, makers), &mut room);
    function.types = b.types;
    simplify(function);
}

fn depth(region: &Region) -> usize {
    let inner = |inst: &Inst| usize::from(inst.is_loop()) + inst.regions.iter().map(depth).max().unwrap_or(0);
    region.insts.iter().map(inner).max().unwrap_or(0)
}

fn as_callee(function: &Function, makes_tensor: bool) -> Option<Callee> {
    let (size, depth) = (function.body.size(), depth(&function.body));
    if size > LARGEST_CALLEE || depth >= DEEPEST_NEST || function.linkage == Linkage::Inline {
        return None;
    }
    let function = yielding(function)?;
    let is_slack = makes_tensor && size > LARGEST_SLACK;
    let touches_cells = function.body.any(|inst| matches!(inst.op, Op::Load(_) | Op::Store(_)));
    let is_heap = |inst: &Inst| matches!(inst.op, Op::Routine(Routine::Field | Routine::StringTail));
    let walks_heap = !touches_cells && function.body.any(|inst| inst.is_loop() && inst.regions[0].any(is_heap));
    Some(Callee { function, size, is_slack, touches_cells, walks_heap })
}

/// A copy whose body yields its results, if it can take the place of a call.
pub fn yielding(function: &Function) -> Option<Function> {
    let mut function = function.clone();
    let mut b = Builder::over(&mut function);
    let yields = function.body.yield_for(Exit::Return, &mut || b.fresh(&function.results));
    function.types = b.types;
    let bounces = |inst: &Inst| matches!(inst.op, Op::Routine(Routine::TailEnter | Routine::TailEnterTwice));
    (yields && function.body.exit == Exit::Yield && !function.body.any(bounces)).then_some(function)
}

#[derive(Clone, Copy, PartialEq)]
enum Context {
    Once,
    Loop,
    /// A short loop round a few calls.
    Driver,
    /// A longer one that always makes a tensor, beside which a call costs nothing.
    Slack,
    Par,
}

fn is_driver(body: &Region) -> bool {
    let mut calls = 0;
    body.visit(&mut |inst| calls += inst.callees().len());
    body.size() <= LARGEST_DRIVER && calls <= MOST_DRIVEN
}

fn expand_in(
    b: &mut Builder,
    region: &mut Region,
    renaming: &mut Renaming,
    context: Context,
    known @ (callees, makers): (&[Option<Callee>], Option<&[bool]>),
    room: &mut usize,
) {
    let open = b.begin(&[]);
    for mut inst in std::mem::take(&mut region.insts) {
        inst.args = renaming.all(&inst.args);
        let pays = |callee: &&Callee| {
            let is_small = callee.size <= LARGEST_STRAIGHT || callee.function.body.any(Inst::is_loop);
            let gains =
                !callee.is_slack || inst.args.iter().any(|arg| arg.constant().is_some_and(|number| number != 0));
            let fits = is_small && callee.size <= *room && !(makers.is_some() && callee.walks_heap);
            match context {
                Context::Once => false,
                Context::Loop => fits && gains,
                Context::Driver => fits,
                Context::Slack => fits && gains && callee.touches_cells,
                Context::Par => true,
            }
        };
        if let Op::Call(id) = inst.op
            && let Some(Callee { function, size, .. }) = callees[id.index()].as_ref().filter(pays)
        {
            *room = room.saturating_sub(*size);
            b.origin = inst.origin;
            let mut own = Renaming::of(&function.body.params, &inst.args);
            let mut copy = b.arm(|b| {
                function.body.insts.iter().for_each(|inner| b.copy(inner, &mut own, Some(&function.types)));
                own.all(&function.body.args)
            });
            // Its own calls are in a loop now.
            let inside = if context == Context::Slack { context } else { Context::Loop };
            expand_in(b, &mut copy, renaming, inside, known, room);
            copy.insts.into_iter().for_each(|inner| b.append(inner));
            renaming.bind(&inst.results, &copy.args);
            continue;
        }
        for inner in &mut inst.regions {
            let inside = match inst.op {
                Op::Par(_) => Context::Par,
                Op::Loop if is_driver(inner) => Context::Driver,
                Op::Loop if makers.is_some_and(|makers| repeats_tensor(inner, makers)) => Context::Slack,
                Op::Loop => Context::Loop,
                // An arm that leaves the loop runs once.
                _ if context != Context::Par && inner.exit == Exit::Return => Context::Once,
                _ => context,
            };
            expand_in(b, inner, renaming, inside, known, room);
        }
        b.append(inst);
    }
    region.args = renaming.all(&region.args);
    region.insts = b.end(open, (Exit::Unreachable, Vec::new())).insts;
}
