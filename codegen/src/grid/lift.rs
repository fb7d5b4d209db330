//! Makes a `par` of a serial loop that accumulates integers into cells, as a `parallel for` that does so is written for a GPU.
//!
//! Each view that it writes must be *owned*, so that an iteration has its own index on some axis, or *accumulated*: only
//! ever changed by `cell = cell operator amount`, which becomes atomic.

use bend_net::{Axis, Prim};
use rustc_hash::{FxHashMap, FxHashSet};

use super::copy::{Step, copy, expand, has, is_par, is_write, repeats, written_view};
use super::device::{for_kernel, is_kernel, is_temporary};
use super::nest::{Condition, LARGEST_U32, ZERO};
use super::sums::{gathers, neutral, operators_of, reduction};
use super::temporaries::merge_arms;
use crate::analysis::{Linear, Linears};
use crate::ir::{
    Builder, Definitions, For, Function, Inst, Measure, Op, Operand, Ownership, Region, Renaming, Routine, Type, Value,
};
use crate::passes::simplify;

/// The iterations that are worth a launch: of straight code; with loops in them; and with a `par` that writes, which is
/// otherwise a launch for each.
const FEWEST: [i64; 3] = [4096, 32, 1024];
/// In one function, which keeps the work linear.
const MOST_TRIED: usize = 64;

/// Whether a region has a store of some operator on a load.
pub fn may_accumulate(region: &Region) -> bool {
    let definitions = Definitions::of(region);
    region.any(|inst| Deposit::of(inst, &definitions).is_some())
}

/// A loop is tried on a copy of the function, since only its form for a kernel shows which cells it touches.
pub fn lift_loops(function: &mut Function) {
    fn candidates(region: &Region, found: &mut Vec<Value>) {
        for inst in region.insts.iter().filter(|inst| !is_par(inst)) {
            let is_counted = matches!(inst.op, Op::For(_));
            found.extend((is_counted && may_accumulate(&inst.regions[0])).then(|| inst.regions[0].params[0]));
            inst.regions.iter().for_each(|inner| candidates(inner, found));
        }
    }
    let mut counters = Vec::new();
    candidates(&function.body, &mut counters);
    for counter in counters.into_iter().take(MOST_TRIED) {
        let mut trial = function.clone();
        let Some(counter) = prepare(&mut trial, counter) else { continue };
        simplify(&mut trial);
        merge_arms(&mut trial);
        simplify(&mut trial);
        if lift(&mut trial, counter).is_some() {
            *function = trial;
        }
    }
}

fn counts(inst: &Inst, counter: Value) -> bool {
    matches!(inst.op, Op::For(_)) && inst.regions[0].params[0] == counter
}

/// Gives a loop a second form for a kernel, for when it is long, and gives the counter of that.
fn prepare(function: &mut Function, counter: Value) -> Option<Value> {
    let mut prepared = None;
    Builder::rewrite(function, |b, inst| {
        if !counts(&inst, counter) {
            return Err(inst);
        }
        let body = &inst.regions[0];
        let launches = body.any(|inner| is_par(inner) && has(inner, is_write));
        let fewest = Operand::index(FEWEST[usize::from(body.insts.iter().any(repeats)) + usize::from(launches)]);
        let is_long = Condition::ordered(b, &[(fewest, inst.args[0]), (inst.args[0], LARGEST_U32)]);
        let lifted = |b: &mut Builder| {
            let own = |&arg: &Operand| match b.ty(arg) {
                ty @ Type::View(Ownership::Unique) => b.op(Op::Routine(Routine::Exclusive), &[arg], ty),
                _ => arg,
            };
            let args = inst.args.iter().map(own).collect();
            let results = for_kernel(b, &inst, args);
            prepared = b.written().last().map(|copy| copy.regions[0].params[0]);
            results
        };
        Ok(b.if_else(is_long.0, lifted, |b| {
            b.append(inst.clone());
            crate::ir::operands(&inst.results)
        }))
    });
    prepared
}

fn lift(function: &mut Function, counter: Value) -> Option<()> {
    let (before, mut root) = (function.clone(), None);
    before.body.visit(&mut |inst| root = root.or(counts(inst, counter).then_some(inst)));
    let root = root.filter(|root| is_kernel(root, &before.types))?;
    let mut analysis = Analysis {
        linears: Linears::narrow(Definitions::of(&before.body), &before.types),
        types: &before.types,
        deposits: Vec::new(),
    };
    for view in analysis.shared_views(root)? {
        analysis.accumulate(root, view)?;
    }
    (!analysis.deposits.is_empty() && operators_of(root).is_some()).then_some(())?;
    let mut parallel = FxHashSet::default();
    root.visit(&mut |inst| {
        // An inner count must be known to fit that of a `par`.
        if matches!(inst.op, Op::For(_))
            && (std::ptr::eq(inst, root) || analysis.is_short(inst.args[0]))
            && let Some(views) = analysis.shared_views(inst)
            && views.iter().all(|view| analysis.deposits.iter().any(|it| it.store.args[0] == *view))
        {
            parallel.insert(inst.regions[0].params[0]);
        }
    });
    let mut b = Builder::over(function);
    let lifter = Lifter { deposits: analysis.deposits, parallel };
    function.body = copy(&mut b, &before.body, &mut Renaming::default(), &mut |b, inst, own| lifter.rule(b, inst, own));
    function.types = b.types;
    Some(())
}

/// `cell = cell operator amount`
struct Deposit<'a> {
    load: &'a Inst,
    update: &'a Inst,
    store: &'a Inst,
    operator: Prim,
}

impl<'a> Deposit<'a> {
    fn of(store: &'a Inst, definitions: &Definitions<'a>) -> Option<Deposit<'a>> {
        let Op::Store(field) = store.op else { return None };
        let update = definitions.get(store.args[2])?;
        (0..update.args.len()).find_map(|side| {
            let load = definitions.get(update.args[side]).filter(|load| load.op == Op::Load(field))?;
            Some(Deposit { load, update, store, operator: gathers(update, side)? })
        })
    }
}

struct Analysis<'a> {
    linears: Linears<'a>,
    types: &'a [Type],
    deposits: Vec<Deposit<'a>>,
}

fn accesses(root: &Inst, view: Operand) -> Vec<&Inst> {
    let mut found = Vec::new();
    root.visit(&mut |inst| {
        found.extend((inst.args.contains(&view) && !matches!(inst.op, Op::Measure(_))).then_some(inst))
    });
    found
}

impl<'a> Analysis<'a> {
    /// The views that a loop writes and its iterations do not own. Nothing, if it is not clear which it writes.
    fn shared_views(&mut self, root: &Inst) -> Option<Vec<Operand>> {
        let (inside, mut written) = (root.regions[0].own_values(), Vec::new());
        root.visit(&mut |inst| written.extend(written_view(inst).filter(|view| !written.contains(view))));
        let (made, mut outer): (Vec<_>, Vec<_>) =
            written.into_iter().partition(|view| view.value().is_some_and(|view| inside.contains(&view)));
        made.iter().all(|&view| self.linears.definitions.get(view).is_some_and(is_temporary)).then_some(())?;
        outer.retain(|&view| self.owned_axis(root, view, &inside).is_none());
        Some(outer)
    }

    /// Whether a count was made of a `u32`.
    fn is_short(&self, count: Operand) -> bool {
        match self.linears.definitions.get(count).map(|inst| (&inst.op, &inst.args[..])) {
            _ if count.ty(self.types) == Type::U32 => true,
            Some((Op::Cast, &[from])) => self.is_short(from),
            Some((Op::Select, &[_, one, other])) => self.is_short(one) && self.is_short(other),
            _ => count.constant().is_some_and(|count| count <= u32::MAX.into()),
        }
    }

    /// The index on each axis of a place. The last axis, whose stride is one, has no name.
    fn indices(&mut self, place: Operand) -> Option<FxHashMap<Option<Axis>, Linear>> {
        let (mut found, mut rest) = (FxHashMap::<_, Linear>::default(), vec![place]);
        while let Some(part) = rest.pop() {
            let inst = self.linears.definitions.get(part).filter(|_| part.ty(self.types) == Type::INDEX);
            let stride = |it: Operand| match self.linears.definitions.get(it)?.op {
                Op::Measure(Measure::Stride(axis)) => Some(axis),
                _ => None,
            };
            let (axis, index) = match inst.map(|inst| (inst.verb(), &inst.args[..])) {
                Some(("add", both)) => {
                    rest.extend(both);
                    continue;
                }
                Some(("mul", &[one, other])) => {
                    stride(other).map(|axis| (Some(axis), one)).or_else(|| Some((Some(stride(one)?), other)))?
                }
                _ if let Some(axis) = stride(part) => (Some(axis), Operand::index(1)),
                _ => (None, part),
            };
            let sum = found.remove(&axis).unwrap_or_default().plus(1, &self.linears.of(index), Type::U32);
            found.insert(axis, sum);
        }
        Some(found)
    }

    /// One on which every access has the same index, which differs in each iteration.
    fn owned_axis(&mut self, root: &Inst, view: Operand, inside: &FxHashSet<Value>) -> Option<Option<Axis>> {
        let counter = root.regions[0].params[0];
        let place = |inst: &Inst| matches!(inst.op, Op::Load(_) | Op::Store(_)).then(|| inst.args[1]);
        let places =
            accesses(root, view).into_iter().map(|inst| self.indices(place(inst)?)).collect::<Option<Vec<_>>>()?;
        let is_own = |(axis, index): &(&Option<Axis>, &Linear)| {
            index.coefficient(counter) % 2 != 0
                && index.terms.keys().all(|term| *term == counter || !inside.contains(term))
                && places.iter().all(|other| other.get(axis) == Some(index))
        };
        places[0].iter().find(is_own).map(|(&axis, _)| axis)
    }

    /// Takes in the deposits into a view, if nothing else touches it.
    fn accumulate(&mut self, root: &'a Inst, view: Operand) -> Option<()> {
        let (all, mut uses) = (accesses(root, view), FxHashMap::<Operand, u32>::default());
        root.regions[0].visit_uses(&mut |operand| *uses.entry(operand).or_default() += 1);
        let found: Vec<_> = all.iter().filter_map(|inst| Deposit::of(inst, &self.linears.definitions)).collect();
        let is_sound = |it: &Deposit| {
            let is_alike = |other: &Deposit| other.store.op != it.store.op || other.operator == it.operator;
            it.load.args[..] == it.store.args[..2]
                && [it.load, it.update].iter().all(|inst| uses.get(&inst.results[0].into()) == Some(&1))
                && found.iter().all(is_alike)
        };
        // A deposit is its load and its store, with no other of the view between them.
        let is_pair =
            |(pair, it): (&[&Inst], &Deposit)| std::ptr::eq(pair[0], it.load) && std::ptr::eq(pair[1], it.store);
        let is_whole = all.len() == 2 * found.len() && all.chunks(2).zip(&found).all(is_pair);
        let holds = |region: &Region, wanted: &Inst| region.insts.iter().any(|inst| std::ptr::eq(inst, wanted));
        let is_once =
            |it: &Deposit| has(root, |inst| inst.regions.iter().any(|own| holds(own, it.load) && holds(own, it.store)));
        (is_whole && found.iter().all(|it| is_sound(it) && is_once(it))).then(|| self.deposits.extend(found))
    }
}

struct Lifter<'a> {
    deposits: Vec<Deposit<'a>>,
    /// The counters of the loops whose iterations are independent, once the deposits are atomic.
    parallel: FxHashSet<Value>,
}

impl Lifter<'_> {
    fn rule(&self, b: &mut Builder, inst: &Inst, renaming: &mut Renaming) -> Step {
        for deposit in &self.deposits {
            // With the neutral element for the cell, the update gives the amount.
            if std::ptr::eq(inst, deposit.load) {
                return Step::Replace(vec![neutral(deposit.operator)]);
            } else if let (true, Op::Store(field)) = (std::ptr::eq(inst, deposit.store), &inst.op) {
                let atomic = Op::Atomic(deposit.operator, *field);
                return Step::Replace(b.nested(atomic, renaming.all(&inst.args), &[], Vec::new()));
            }
        }
        let Op::For(For { is_entered, .. }) = inst.op else { return Step::Copy };
        let (args, body) = (renaming.all(&inst.args), &inst.regions[0]);
        let Some(operators) = self.parallel.contains(&body.params[0]).then(|| operators_of(inst)).flatten() else {
            return Step::Copy;
        };
        let is_entered = if is_entered { Operand::TRUE } else { b.less(ZERO, args[0]) };
        let run = |b: &mut Builder| {
            reduction(b, &operators, &args, |b, params| {
                expand(b, body, params, renaming, &mut |b, inst, renaming| self.rule(b, inst, renaming))
            })
        };
        Step::Replace(b.if_else(is_entered, run, |_| args[1..].to_vec()))
    }
}
