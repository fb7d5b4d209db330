//! Spends the C compiler's time only where a run spends its own.
//!
//! Code is *slack* if its speed hardly shows: it runs once, or only as the reducer arrives, or it always makes a tensor,
//! which takes longer than what lies round that, or only slack code calls it. In a program of kernels that is most of the
//! text. Slack code calls the machine's routines instead of expanding them, its loops that are not slack move to functions
//! of their own, and what is left is optimised lightly.

use std::mem::take;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::compose::compose_views;
use super::prune::callees_first;
use super::workers::{LEAST_WORK, outlined};
use crate::ir::{
    Builder, Conversion, Exit, Function, FunctionId, Inst, Linkage, Module, Op, Operand, Region, Routine, Type,
    operands,
};

/// In instructions. Less slack code than this does not pay for another function.
const LEAST_SLACK: usize = 40;
/// A function with more of the bulky routines than this calls them all.
const MOST_BULKY: usize = 8;

/// How much code a routine expands to.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Bulk {
    /// It is a call already, or it must stay in its frame.
    None,
    /// It is next to nothing, once it is optimised.
    Small,
    /// It has a fast path and a slow one.
    Middling,
    /// It boxes a view, or looks at how cells are stored.
    Bulky,
}

fn bulk(inst: &Inst, types: &[Type]) -> Bulk {
    use Routine::*;
    match inst.op {
        Op::Convert(Conversion::Box | Conversion::Unbox)
            if inst.args[0].ty(types).is_view() || inst.results[0].ty(types).is_view() =>
        {
            Bulk::Bulky
        }
        Op::Routine(Freeze | ReleaseView | ShareView | Reclaim | Join | BlankTensor) => Bulk::Bulky,
        Op::Routine(GetCell | SwapCell | EmptyLeaf | RefillLeaf) => Bulk::Bulky,
        Op::Routine(Retain | Release | RetainReader | ReleaseReader | Dissolve | Free | Object | Allocate)
        | Op::Routine(Unshare | Prepend | DissolveString | UnshareString | ReadyToSplit) => Bulk::Middling,
        Op::Routine(Word | LoadWord | StoreWord | Field | SetField | WriteHeader | ConstructorOf | PackNumber)
        | Op::Routine(Relabel | Shape | BlankSlice | Exclusive | Lent | Unboxed | FirstCell | CheckNat | Settle) => {
            Bulk::Small
        }
        Op::Convert(_) | Op::Measure(_) | Op::Subview(_) | Op::Reindex(_) | Op::Check => Bulk::Small,
        _ => Bulk::None,
    }
}

/// The exits that a path through a region may take without having made a tensor.
fn exits_without_tensor(region: &Region, makers: &[bool]) -> Vec<Exit> {
    use Routine::{BlankSlice, BlankTensor, NewArray, NewTensor, Stop, Unreachable};
    let mut exits = Vec::new();
    for inst in &region.insts {
        let inner: Vec<_> =
            inst.regions.iter().flat_map(|inner| exits_without_tensor(inner, makers)).unique().collect();
        let (leaving, goes_on) = match &inst.op {
            Op::Routine(NewArray | NewTensor | BlankTensor | BlankSlice | Stop | Unreachable) => (&[][..], false),
            Op::Call(callee) => (&[][..], !makers[callee.index()]),
            Op::Switch(_) => (&[Exit::Return, Exit::Break, Exit::Continue][..], inner.contains(&Exit::Yield)),
            Op::Loop => (&[Exit::Return][..], inner.contains(&Exit::Break)),
            _ => (&[][..], true),
        };
        exits.extend(leaving.iter().filter(|exit| inner.contains(exit)));
        if !goes_on {
            return exits;
        }
    }
    exits.extend(Some(region.exit).filter(|&exit| exit != Exit::Unreachable));
    exits
}

/// Whether a region always makes a tensor, unless it stops the run. `makers` says so of each function.
pub fn makes_tensor(region: &Region, makers: &[bool]) -> bool {
    exits_without_tensor(region, makers).is_empty()
}

/// Whether a loop with this body makes a tensor each time that it comes round.
pub fn repeats_tensor(body: &Region, makers: &[bool]) -> bool {
    exits_without_tensor(body, makers).iter().all(|exit| matches!(exit, Exit::Return | Exit::Break))
}

pub fn economise(module: &mut Module, is_usual: &[bool]) {
    let (order, mut makers) = (callees_first(module), vec![false; module.functions.len()]);
    order.iter().for_each(|&id| makers[id.index()] = makes_tensor(&module[id].body, &makers));
    let (is_called_slackly, mut wrappers) = (called_slackly(module, &order, &makers), FxHashMap::default());
    for id in order {
        let mut function = take(&mut module[id]);
        let (linkage, is_usual) = (function.linkage, is_usual[id.index()]);
        let runs_once = runs_once(&function);
        let is_all_slack = makers[id.index()] || runs_once || is_called_slackly[id.index()];
        let is_slack = is_all_slack || !is_usual;
        let mut bulky = 0;
        function.body.visit(&mut |inst| bulky += usize::from(bulk(inst, &function.types) == Bulk::Bulky));
        let mut economy = Economy {
            b: Builder::over(&mut function),
            module,
            wrappers: &mut wrappers,
            makers: &makers,
            function: (&function.name, function.origin),
            least_called: match linkage {
                Linkage::Unoptimised => [Some(Bulk::Small); 2],
                _ => [(bulky > MOST_BULKY).then_some(Bulk::Bulky), Some(Bulk::Middling)],
            },
            moves_loops: false,
            moved: 0,
            has_fast_loop: false,
        };
        // What lies round a loop that the reducer arrives by is mostly its set-up, which is best left with it.
        let is_mostly_slack = is_all_slack
            || function.body.paths().iter().flat_map(|path| &path.insts).any(|inst| economy.is_slack_loop(inst));
        let is_long = economy.slack_size(&function.body, is_slack) >= LEAST_SLACK;
        economy.moves_loops = is_mostly_slack && is_long && !matches!(linkage, Linkage::Inline | Linkage::Unoptimised);
        if !is_usual {
            function.body.visit_mut(&mut keep_rolled);
        }
        economy.region(&mut function.body, is_slack, runs_once);
        let is_light = economy.moves_loops || linkage == Linkage::Cold || (!is_usual && linkage != Linkage::Inline);
        if is_light && !economy.has_fast_loop && linkage != Linkage::Unoptimised {
            function.linkage = Linkage::Light;
        }
        function.types = economy.b.types;
        if function.linkage == Linkage::Light {
            compose_views(&mut function);
        }
        module[id] = function;
    }
}

fn runs_once(function: &Function) -> bool {
    matches!(function.linkage, Linkage::Cold | Linkage::Unoptimised)
}

/// Whether a region of an instruction is slack, given whether the instruction is.
fn is_slack_within(inst: &Inst, inner: &Region, is_slack: bool, makers: &[bool]) -> bool {
    if inst.is_loop() { repeats_tensor(inner, makers) } else { is_slack || makes_tensor(inner, makers) }
}

/// For each function, whether it has no loop and only slack code calls it. `order` has callees first.
fn called_slackly(module: &Module, order: &[FunctionId], makers: &[bool]) -> Vec<bool> {
    fn strike(region: &Region, is_slack: bool, makers: &[bool], found: &mut [bool]) {
        for inst in &region.insts {
            inst.callees().iter().for_each(|callee| found[callee.index()] &= is_slack);
            for inner in &inst.regions {
                strike(inner, is_slack_within(inst, inner, is_slack, makers), makers, found);
            }
        }
    }
    let is_plain = |it: &Function| it.entry.is_none() && it.linkage == Linkage::Auto && !it.body.any(Inst::is_loop);
    let (mut found, mut is_seen) = (module.functions.iter().map(is_plain).collect_vec(), vec![false; order.len()]);
    // A function that comes after one of its callers is in a recursion.
    for &id in order {
        module[id]
            .body
            .visit(&mut |inst| inst.callees().iter().for_each(|it| found[it.index()] &= is_seen[it.index()]));
        is_seen[id.index()] = true;
    }
    for &id in order.iter().rev() {
        // An entry is compiled as if it ran once, but the reducer may go through it often.
        let function = &module[id];
        let is_slack = found[id.index()] || makers[id.index()] || (runs_once(function) && function.entry.is_none());
        strike(&function.body, is_slack, makers, &mut found);
    }
    found
}

fn keep_rolled(inst: &mut Inst) {
    if let Op::For(attributes) = &mut inst.op {
        attributes.is_unrolled = false;
    }
}

/// Whether a loop has a literal count, and less work than would be worth sharing.
fn is_brief(inst: &Inst) -> bool {
    let (Op::For(_), [body]) = (&inst.op, &inst.regions[..]) else { return false };
    inst.args[0].constant().is_some_and(|count| count.saturating_mul(body.size() as i64) <= LEAST_WORK)
        && !body.any(Inst::is_loop)
}

struct Economy<'a> {
    b: Builder,
    module: &'a mut Module,
    /// For an operation, by the types of its arguments and results, a function that does just that.
    wrappers: &'a mut FxHashMap<(Op, Vec<Type>, Vec<Type>), FunctionId>,
    /// For each function, whether it is known always to make a tensor.
    makers: &'a [bool],
    /// Its name and origin.
    function: (&'a str, bend_net::Origin),
    /// The least bulk that is called: in code that is not slack, and in code that is.
    least_called: [Option<Bulk>; 2],
    moves_loops: bool,
    moved: usize,
    /// Whether a loop that is not slack has stayed.
    has_fast_loop: bool,
}

impl Economy<'_> {
    fn is_slack_loop(&self, inst: &Inst) -> bool {
        inst.is_loop() && repeats_tensor(&inst.regions[0], self.makers)
    }

    fn slack_size(&self, region: &Region, is_slack: bool) -> usize {
        let within = |inst: &Inst| -> usize {
            inst.regions
                .iter()
                .map(|inner| self.slack_size(inner, is_slack_within(inst, inner, is_slack, self.makers)))
                .sum()
        };
        region.insts.iter().map(|inst| usize::from(is_slack) + within(inst)).sum()
    }

    fn region(&mut self, region: &mut Region, is_slack: bool, runs_once: bool) {
        let open = self.b.begin(&[]);
        for mut inst in take(&mut region.insts) {
            self.b.origin = inst.origin;
            if runs_once && is_brief(&inst) {
                keep_rolled(&mut inst);
            } else if inst.is_loop() && !self.is_slack_loop(&inst) {
                self.has_fast_loop |= !(self.moves_loops && self.move_out(&mut inst));
            }
            let mut regions = take(&mut inst.regions);
            for inner in &mut regions {
                let is_slack = is_slack_within(&inst, inner, is_slack, self.makers);
                self.region(inner, is_slack, runs_once && !inst.is_loop());
            }
            inst.regions = regions;
            if is_slack && matches!(inst.op, Op::Text(_)) {
                inst.args[0] = Operand::FALSE;
            }
            if self.least_called[usize::from(is_slack)].is_some_and(|least| bulk(&inst, &self.b.types) >= least) {
                self.call_instead(&mut inst);
            }
            self.b.append(inst);
        }
        region.insts = self.b.end(open, Default::default()).insts;
    }

    /// Makes a call of a loop, if it can be one.
    fn move_out(&mut self, inst: &mut Inst) -> bool {
        let (exit, args) = (Exit::Return, operands(&inst.results));
        let body = Region { params: Vec::new(), insts: vec![inst.clone()], exit, args };
        let is_vector = |value: &crate::ir::Value| matches!(value.ty(&self.b.types), Type::Vector(..));
        if inst.takes(Exit::Return)
            || !inst.falls_through()
            || body.captures().iter().chain(&inst.results).any(is_vector)
        {
            return false;
        }
        let (id, args) = outlined(&mut self.b, self.module, format!("loop{}_{}", self.moved, self.function.0), body);
        self.module[id].origin = self.function.1;
        (inst.op, inst.args, inst.regions) = (Op::Call(id), args, Vec::new());
        self.moved += 1;
        true
    }

    fn call_instead(&mut self, inst: &mut Inst) {
        // A view is many words, and its count is in just one.
        if let Op::Routine(routine @ (Routine::RetainReader | Routine::ReleaseReader)) = inst.op {
            let owner = self.b.get(Routine::Owner, &inst.args);
            (inst.op, inst.args) = match routine {
                Routine::RetainReader => (Op::Routine(Routine::Retain), vec![owner, Operand::u64(1)]),
                _ => (Op::Routine(Routine::Release), vec![owner]),
            };
        }
        let key = (inst.op.clone(), self.b.types_of(&inst.args), self.b.types_of(&operands(&inst.results)));
        let wrapper = self.wrappers.entry(key).or_insert_with_key(|(op, params, results)| {
            let mut b = Builder::default();
            let body = b.region(params, |b, args| (Exit::Return, b.nested(op.clone(), args.to_vec(), results, vec![])));
            // It is named by what it does, so that no other part of the program can change its name.
            let words = params.iter().chain(results).fold(format!("{op:?}"), |words, ty| format!("{words} {ty}"));
            let words: Vec<_> = words.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
            let (name, results) = (format!("do_{}", words.join("_").to_lowercase()), results.clone());
            self.module.add(Function {
                name,
                linkage: Linkage::Cold,
                types: b.types,
                results,
                body,
                ..Function::default()
            })
        });
        inst.op = Op::Call(*wrapper);
    }
}
