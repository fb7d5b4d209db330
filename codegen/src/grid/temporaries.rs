//! Does without the tensors that an iteration makes, where a cell is better computed again than kept. So a row's
//! `exp(row - max(row))` takes no memory, and nor does a result that is only copied into place.

use rustc_hash::FxHashMap;

use super::copy::{Step, before, copy, has, kind, repeat, repeats, top_loops, way_to, written_view};
use super::device::is_temporary;
use crate::ir::{
    Builder, Definitions, Effect, Exit, Function, Inst, Op, Operand, Ownership, ParKind, Region, Renaming, Routine,
    Type,
};

/// The loops that may each compute a cell again, and the instructions that it may take.
const MOST_READERS: usize = 3;
const LONGEST_REPEATED: usize = 64;
/// In one `par`, which keeps the work linear.
const MOST_FORWARDED: usize = 32;

/// A generator has an arm for no cells and one for some, and each makes a slice. One is made before the switch instead.
pub fn merge_arms(function: &mut Function) {
    let mut shapes = FxHashMap::default();
    Builder::rewrite(function, |b, mut inst| {
        if inst.op == Op::Routine(Routine::Shape) {
            shapes.insert(Operand::from(inst.results[0]), inst.args.clone());
        }
        if inst.op != Op::Switch(vec![0]) || b.ty(inst.args[0]) != Type::U32 {
            return Err(inst);
        }
        for at in 0..inst.results.len() {
            let made = |arm: &Region, length: Operand| {
                let view = arm.args.get(at)?.value().filter(|_| arm.exit == Exit::Yield)?;
                let made = arm.insts.iter().find(|it| is_temporary(it) && it.results[0] == view)?;
                let shape = shapes.get(&made.args[0]).filter(|shape| shape[..2] == [Operand::u32(1), length])?;
                made.args[1].constant().map(|_| (view, shape.clone(), made.args[1]))
            };
            let arms = (made(&inst.regions[0], Operand::u32(0)), made(&inst.regions[1], inst.args[0]));
            let (Some((empty, ..)), Some((full, shape, layout))) = arms else { continue };
            let shape = b.op(Op::Routine(Routine::Shape), &shape, Type::View(Ownership::Frozen));
            let merged = b.op(Op::Routine(Routine::Temporary), &[shape, layout], b.ty(full.into()));
            for (arm, own) in inst.regions.iter_mut().zip([empty, full]) {
                arm.insts.retain(|it| it.results != [own]);
                arm.substitute(&FxHashMap::from_iter([(own, merged)]));
            }
        }
        Err(inst)
    });
}

/// Writes a `par` in which each load of such a temporary is the code that made the cell.
pub fn forward(b: &mut Builder, par: &Inst) -> Vec<Operand> {
    let mut par = par.clone();
    for _ in 0..MOST_FORWARDED {
        let (body, mut found) = (&par.regions[0], None);
        let mut search = |region| found = found.take().or_else(|| Producer::in_region(region, body, &b.types));
        search(body);
        body.visit(&mut |inst| inst.regions.iter().for_each(&mut search));
        let Some(producer) = found else { break };
        let rule = &mut |b: &mut Builder, inst: &Inst, renaming: &mut Renaming| producer.rule(b, inst, renaming);
        par.regions[0] = copy(b, body, &mut Renaming::default(), rule);
    }
    repeat(b, &par)
}

/// The map that fills a temporary, and does nothing else.
struct Producer<'a> {
    view: Operand,
    map: &'a Inst,
    store: &'a Inst,
    /// What the arms around the map work out for it.
    set_up: Vec<&'a Inst>,
}

fn writers(body: &Region, view: Operand) -> Vec<&Inst> {
    let mut found = Vec::new();
    body.visit(&mut |inst| found.extend((written_view(inst) == Some(view)).then_some(inst)));
    found
}

/// Whether it stops the run for another reason than an index, which must then be tested whether or not a cell is used.
fn asserts(inst: &Inst) -> bool {
    has(inst, |inner| matches!(inner.op, Op::Routine(Routine::Expect | Routine::Stop)))
}

/// The loads of a view, each with the number of loops around it.
fn loads<'a>(region: &'a Region, view: Operand, depth: usize, found: &mut Vec<(&'a Inst, usize)>) {
    for inst in &region.insts {
        found.extend((matches!(inst.op, Op::Load(_)) && inst.args[0] == view).then_some((inst, depth)));
        inst.regions.iter().for_each(|inner| loads(inner, view, depth + usize::from(inst.is_loop()), found));
    }
}

impl<'a> Producer<'a> {
    /// The last comes first, so that a result goes straight into place before its operands are judged.
    fn in_region(region: &'a Region, body: &'a Region, types: &[Type]) -> Option<Producer<'a>> {
        let made = region.insts.iter().rev().filter(|inst| is_temporary(inst));
        made.filter_map(|made| Producer::of(made.results[0].into(), region)).find(|it| it.pays(region, body, types))
    }

    fn of(view: Operand, region: &'a Region) -> Option<Producer<'a>> {
        let [store] = writers(region, view)[..] else { return None };
        let holds_store = |it: &&Inst| it.regions[0].insts.iter().any(|inner| std::ptr::eq(inner, store));
        let map = top_loops(region).into_iter().find(holds_store).filter(|it| kind(it) == Some(ParKind::Map))?;
        (matches!(store.op, Op::Store(_)) && store.args[1] == map.regions[0].params[0].into()).then_some(())?;
        let way = way_to(region, map)?;
        let set_up = way.first().map_or(Vec::new(), |&(switch, arm)| before(&switch.regions[arm], &way[1..], map));
        Some(Producer { view, map, store, set_up })
    }

    fn pays(&self, region: &Region, body: &Region, types: &[Type]) -> bool {
        let (mut readers, mut uses, own) = (Vec::new(), 0, body.own_values());
        loads(region, self.view, 0, &mut readers);
        region.visit_uses(&mut |operand| uses += usize::from(operand == self.view));
        let (definitions, element) = (Definitions::of(body), &self.map.regions[0]);
        // Stores name a temporary or a view from outside, unless a switch has chosen between those.
        let is_named = |view: Operand| {
            view.value().is_some_and(|view| !own.contains(&view)) || definitions.get(view).is_some_and(is_temporary)
        };
        let stays = |view: Operand| match writers(body, view)[..] {
            [] => true,
            [_] => definitions.get(view).is_some() && Producer::of(view, region).is_some(),
            _ => false,
        };
        let is_repeatable = |inst: &Inst| match inst.op {
            _ if std::ptr::eq(inst, self.store) => true,
            Op::Load(_) => inst.args[0] != self.view && is_named(inst.args[0]) && stays(inst.args[0]),
            _ => inst.effect(types) <= Effect::Fails,
        };
        let has_loop = element.insts.iter().any(repeats);
        let is_cheap = !has_loop && element.size() <= LONGEST_REPEATED && readers.len() <= MOST_READERS;
        let is_alike = |&(load, depth): &(&Inst, usize)| {
            let is_same_type = load.results[0].ty(types) == self.store.args[2].ty(types);
            matches!((&load.op, &self.store.op), (Op::Load(one), Op::Store(other)) if one == other)
                && is_same_type
                && depth <= 1
        };
        uses == readers.len() + 1
            && readers.iter().all(is_alike)
            && (is_cheap || readers.len() <= 1 && !(has_loop && asserts(self.map)))
            && !body.any(|inst| written_view(inst).is_some_and(|view| !is_named(view)))
            && !self.set_up.iter().any(|inst| repeats(inst))
            && self.set_up.iter().chain([&self.map]).all(|inst| !has(inst, |inner| !is_repeatable(inner)))
    }

    fn rule(&self, b: &mut Builder, inst: &Inst, renaming: &Renaming) -> Step {
        let is_idle = std::ptr::eq(inst, self.map) && !asserts(inst);
        if is_idle || std::ptr::eq(inst, self.store) {
            return Step::Replace(Vec::new());
        }
        if is_temporary(inst) && self.view == inst.results[0].into() {
            return Step::Replace(vec![self.view]);
        }
        if !matches!(inst.op, Op::Load(_)) || inst.args[0] != self.view {
            return Step::Copy;
        }
        let (element, mut own) = (&self.map.regions[0], renaming.clone());
        own.bind(&element.params, &[renaming.get(inst.args[1])]);
        let steps = self.set_up.iter().copied().chain(element.insts.iter().filter(|it| !std::ptr::eq(*it, self.store)));
        steps.for_each(|step| b.copy(step, &mut own, None));
        Step::Replace(vec![own.get(self.store.args[2])])
    }
}
