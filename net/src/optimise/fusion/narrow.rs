//! Leaves a `par` only the views and the environment that it needs, each in the form that says most.

use rustc_hash::FxHashMap;

use super::Pass;
use super::draft::{Binding, Draft, View};
use crate::build::NO_SITE;
use crate::optimise::prune::is_inert;
use crate::{Access, Agent, Axis, Book, Cell, Def, Op, Par, ParKind, Port, Type, ViewOp};

impl Pass<'_> {
    pub fn narrow(&mut self, agent: Agent) {
        let Some(par) = agent.par() else { return self.build.agents.push(agent) };
        if agent.outputs.iter().all(|&wire| self.facts.uses(wire) == 0) && cannot_fail(self.book, par) {
            self.changed = true;
            return;
        }
        let mut draft = Draft::of(self.book, &agent);
        let mut after = Vec::new();
        let mut changed = self.narrow_env(&mut draft) | self.zip_env(&mut draft);
        if draft.par.kind.takes_any_views() {
            for index in 0..draft.views.len() {
                changed |= self.part_in_place_of_share(&mut draft, index, &mut after)
                    || draft.update_in_place_of_part(self.book, index)
                    || self.write_in_place_of_new(&mut draft, index);
            }
            changed |= self.drop_writes(&mut draft, &mut after);
        }
        changed |= drop_reads(&mut draft);
        // The facts know nothing of a view that has just been frozen.
        changed = changed || self.reuse_array(&mut draft);
        self.build.agents.push(if changed { draft.finish(self.book) } else { agent });
        self.build.agents.append(&mut after);
        self.changed |= changed;
    }

    /// Moves constants into the body, and gives each other port one parameter, of its own type.
    fn narrow_env(&mut self, draft: &mut Draft) -> bool {
        let size = draft.body.agents.iter().map(Agent::size).sum::<usize>() + 1;
        let takes_constants = draft.env.iter().any(|binding| binding.outer.wire().is_none()) && *self.room >= size;
        if takes_constants {
            *self.room -= size;
        }
        let (mut bound, mut changed) = (FxHashMap::default(), takes_constants);
        for Binding { outer, inner } in std::mem::take(&mut draft.env) {
            let ty = self.build.def.type_of(outer);
            let is_typed = ty == draft.body.def.type_of(inner) || ty == Type::Array;
            let value = match bound.get(&outer) {
                _ if takes_constants && outer.wire().is_none() => outer,
                Some(&earlier) => earlier,
                None if is_typed => {
                    draft.env.push(Binding { outer, inner });
                    bound.insert(outer, inner);
                    continue;
                }
                None => *bound.entry(outer).or_insert(draft.bind(outer, ty)),
            };
            draft.define(&[inner], &[value]);
            changed = true;
        }
        changed
    }

    fn zip_env(&mut self, draft: &mut Draft) -> bool {
        let mut changed = false;
        for index in 0..draft.env.len() {
            let Binding { outer, inner } = draft.env[index];
            let is_frozen = draft.body.def.type_of(inner) == Type::Frozen;
            changed |=
                is_frozen && self.lengths.is_at_least(self.id, outer, draft.count) && draft.zip(self.book, index);
        }
        changed
    }

    /// If every share is known to be whole. What is left over is split off.
    fn part_in_place_of_share(&mut self, draft: &mut Draft, index: usize, after: &mut Vec<Agent>) -> bool {
        let view = &mut draft.views[index];
        let (Access::Share(axis), &[array, step]) = (view.access, &view.inputs[..]) else { return false };
        let is_exact =
            axis == Axis::FIRST && step == Port::u32(1) && self.lengths.is_exactly(self.id, array, draft.count);
        if !is_exact {
            let needed =
                draft.count.bits().zip(step.bits()).map(|(count, step)| count * step).filter(|&cells| cells > 0);
            let extent = self.lengths.literal(self.id, array, axis).map(u64::from);
            let Some((needed, extent)) = needed.zip(extent).filter(|(needed, extent)| needed <= extent) else {
                return false;
            };
            if needed < extent {
                let inputs = vec![array, Port::u32(needed as u32), NO_SITE];
                let parts = self.build.agent(Op::View(ViewOp::Split(axis)), inputs, &[Type::Array; 2]);
                let done = self.build.def.new_wire(Type::Array);
                let joined = view.output.replace(done).into_iter().collect();
                after.push(Agent::new(
                    Op::View(ViewOp::Rejoin(axis)),
                    vec![Port::Wire(done), parts[1], NO_SITE],
                    joined,
                ));
                view.inputs[0] = parts[0];
            }
        }
        view.access = Access::Part(axis);
        true
    }

    /// The body is given the value that the array would have been filled with.
    fn write_in_place_of_new(&mut self, draft: &mut Draft, index: usize) -> bool {
        let View { access: Access::Update(cell), ref inputs, .. } = draft.views[index] else { return false };
        let is_new = |agent: &&Agent| matches!(agent.op, Op::View(ViewOp::New | ViewOp::NEW_SLICE));
        let Some(new) = self.facts.only_for(inputs[0]).filter(is_new) else { return false };
        let (value, uses) = (new.inputs[1], draft.uses());
        let is_read = draft.views[index].params.iter().filter_map(|port| port.wire()).any(|wire| uses.count(wire) > 0);
        if is_read && (!matches!(cell, Cell::Wire(_)) || self.build.def.type_of(value) == Type::Array) {
            return false;
        }
        let view = &mut draft.views[index];
        (view.access, view.inputs) = (Access::Write(cell), Vec::new());
        let params = std::mem::take(&mut view.params);
        if is_read {
            let inner = draft.bind(value, self.build.def.type_of(value));
            draft.define(&params, &[inner]);
        }
        true
    }

    /// Those of cells that nothing reads afterwards, and those that leave a cell as it was.
    fn drop_writes(&mut self, draft: &mut Draft, after: &mut Vec<Agent>) -> bool {
        let mut changed = false;
        for index in (0..draft.views.len()).rev() {
            let view = &draft.views[index];
            let Some(output) = view.output.filter(|_| view.access.cell().is_some()) else { continue };
            let is_kept = self.facts.uses(output) > 0;
            // An agent must give something.
            let is_last = draft.own_outputs.len() + draft.views.iter().filter_map(|view| view.output).count() == 1;
            if !is_last && (!is_kept || view.params == view.results) {
                let frozen = self.stop_writing(draft, index);
                let reclaim = |frozen| Agent::new(Op::View(ViewOp::Reclaim), vec![frozen, NO_SITE], vec![output]);
                after.extend(frozen.filter(|_| is_kept).map(reclaim));
                changed = true;
            }
        }
        changed
    }

    /// Drops a `Write`, or makes a `Read` of an `Update` and gives its frozen view.
    pub fn stop_writing(&mut self, draft: &mut Draft, index: usize) -> Option<Port> {
        let view = draft.views.remove(index);
        let Access::Update(cell) = view.access else { return None };
        let frozen = self.build.view(ViewOp::Freeze, &view.inputs, Type::Frozen);
        let read = View { access: Access::Read(cell), inputs: vec![frozen], output: None, results: Vec::new(), ..view };
        draft.views.insert(index, read);
        Some(frozen)
    }

    /// Writes a new slice over an array that is read for the last time, if their cells are stored alike.
    fn reuse_array(&mut self, draft: &mut Draft) -> bool {
        for (read, view) in draft.views.iter().enumerate() {
            let Access::Read(cell) = view.access else { continue };
            let freeze = self.facts.only_for(view.inputs[0]).filter(|agent| agent.op == Op::View(ViewOp::Freeze));
            if let Some(array) = freeze.map(|freeze| freeze.inputs[0])
                && let Some(written) = draft.views.iter().position(|view| view.access == Access::Write(cell))
                && !cell.wires(self.book).contains(&Type::Any)
                && self.has_no_alias(array)
                && self.lengths.is_exactly(self.id, array, draft.count)
            {
                let params = view.params.clone();
                let view = &mut draft.views[written];
                (view.access, view.inputs, view.params) = (Access::Update(cell), vec![array], params);
                draft.views.remove(read);
                return true;
            }
        }
        false
    }
}

/// Drops the cells and the environment that the body does not use, and reads each view once.
fn drop_reads(draft: &mut Draft) -> bool {
    let before = draft.views.len() + draft.env.len();
    let mut read: FxHashMap<_, Vec<Port>> = FxHashMap::default();
    for view in draft.views.clone().into_iter().filter(|view| view.access.is_read()) {
        match read.get(&(view.access, view.inputs[0])) {
            Some(earlier) => {
                draft.views.retain(|other| other.params != view.params);
                draft.define(&view.params, earlier);
            }
            None => _ = read.insert((view.access, view.inputs[0]), view.params),
        }
    }
    let uses = draft.uses();
    let is_used = |port: &Port| port.wire().is_some_and(|wire| uses.count(wire) > 0);
    draft.views.retain(|view| !view.access.is_read() || view.params.iter().any(is_used));
    draft.env.retain(|binding| is_used(&binding.inner));
    draft.views.len() + draft.env.len() < before
}

fn cannot_fail(book: &Book, par: &Par) -> bool {
    let is_harmless = |def: &Def| !def.net.any(|agent, _| !is_inert(&agent.op) && !matches!(agent.op, Op::Switch(_)));
    // Another handle may see what goes into a target.
    let is_seen = book.aliases_arrays && matches!(par.kind, ParKind::Histogram | ParKind::Scatter);
    !is_seen && par.parts().all(|part| is_harmless(book.def(part)))
}
