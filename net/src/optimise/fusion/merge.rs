//! Makes one `par` of two over the same indices: a producer and its consumer, or neighbours.
//!
//! The first body runs once for each index, as before, and hands its cells straight to the second. Its arrays stay
//! outputs, which `narrow` drops if nothing else reads them.

use super::Pass;
use super::draft::Draft;
use crate::build::Build;
use crate::{Access, Agent, Book, DefId, Finding, Hindrance, Op, Par, ParKind, Port, Type};

/// How many agents back the first of the two is looked for.
const NEAREST: usize = 256;
/// In agents. Each merge copies both bodies.
const LARGEST_BODY: usize = 600;
/// Neighbours save only a pass over their inputs, and more views and values than this would cost registers.
const MOST_STREAMS: usize = 8;

fn par(agent: &Agent) -> &Par {
    agent.par().expect("it is a `par`")
}

impl Pass<'_> {
    pub fn fuse(&mut self, mut agent: Agent) {
        if agent.par().is_none() {
            return self.build.agents.push(agent);
        }
        // What had to wait for the first of a pair goes after the agent that they have become.
        let mut after = Vec::new();
        let mut hindered = Vec::new();
        while let Some((position, links, stays)) = self.partner(&agent, &mut hindered) {
            let between = self.build.agents.split_off(position + 1);
            let first = self.build.agents.pop().expect("it is at that position");
            let (later, earlier): (Vec<_>, Vec<_>) = between.into_iter().zip(stays).partition(|(_, stays)| *stays);
            self.build.agents.extend(earlier.into_iter().map(|(agent, _)| agent));
            after.splice(..0, later.into_iter().map(|(agent, _)| agent));
            agent = self.merge(&first, &agent, &links, &mut after);
            self.changed = true;
        }
        let env = par(&agent).split_inputs(&agent.inputs).env;
        for (index, &input) in agent.inputs.iter().enumerate() {
            let Some(first) = self.facts.producer(self.facts.unfrozen(input)).filter(|first| first.par().is_some())
            else {
                continue;
            };
            let why = match hindered.iter().find(|(outputs, _)| *outputs == first.outputs) {
                Some(&(_, why)) => why,
                None if index < agent.inputs.len() - env.len() => Hindrance::Branch,
                None if first.inputs[0] == agent.inputs[0] => Hindrance::Gather,
                None => Hindrance::Lengths,
            };
            self.book.remark(first.origin, Finding::NotFused(agent.origin, why));
        }
        self.build.agents.push(agent);
        self.build.agents.append(&mut after);
    }

    /// The position of the nearest producer that can be merged with this agent, or else of such a neighbour.
    fn partner(
        &self,
        second: &Agent,
        hindered: &mut Vec<(Vec<crate::Wire>, Hindrance)>,
    ) -> Option<(usize, Vec<Option<usize>>, Vec<bool>)> {
        let agents = &self.build.agents;
        let earlier =
            || (agents.len().saturating_sub(NEAREST)..agents.len()).rev().filter(|&at| agents[at].par().is_some());
        let feeds = |first: &Agent| {
            let env = par(second).split_inputs(&second.inputs).env.len();
            let views = &second.inputs[..second.inputs.len() - env];
            views.iter().any(|&view| self.facts.unfrozen(view).wire().is_some_and(|wire| first.outputs.contains(&wire)))
        };
        let (producers, neighbours): (Vec<_>, Vec<_>) = earlier().partition(|&at| feeds(&agents[at]));
        hindered.clear();
        for &position in producers.iter().chain(neighbours.iter().take(MOST_STREAMS).filter(|_| self.with_neighbours)) {
            match self.plan(position, second, producers.contains(&position)) {
                Ok((links, stays)) => return Some((position, links, stays)),
                Err(why) if producers.contains(&position) => hindered.push((agents[position].outputs.clone(), why)),
                Err(_) => {}
            }
        }
        None
    }

    fn plan(&self, position: usize, second: &Agent, feeds: bool) -> Result<(Vec<Option<usize>>, Vec<bool>), Hindrance> {
        let (book, first) = (&*self.book, &self.build.agents[position]);
        let (one, other) = (par(first), par(second));
        let require = |holds: bool, why| if holds { Ok(()) } else { Err(why) };
        require(one.kind.takes_any_views(), Hindrance::NotAMap)?;
        let has_parts = |par: &Par| par.views.iter().any(|view| view.cell().is_none());
        require(!has_parts(one), Hindrance::NotAMap)?;
        require(!has_parts(other), Hindrance::Gather)?;
        require(first.inputs[0] == second.inputs[0], Hindrance::Lengths)?;
        let size = |par: &Par| book.def(par.body).net.size();
        require(size(one) + size(other) <= LARGEST_BODY, Hindrance::Size)?;

        let (made, taken) = (one.split_outputs(&first.outputs).views, other.split_inputs(&second.inputs).views);
        let link = |(&access, inputs): (&Access, &&[Port])| {
            let array = self.facts.unfrozen(*inputs.first()?).wire();
            made.iter()
                .zip(&one.views)
                .position(|(&output, own)| output.is_some() && output == array && own.cell() == access.cell())
        };
        let links: Vec<_> = other.views.iter().zip(&taken).map(link).collect();
        let linked: Vec<_> =
            taken.iter().zip(&links).filter(|(_, link)| link.is_some()).map(|(ports, _)| ports[0]).collect();
        // Whether nothing but the second agent reads an array of the first.
        let dies = |array: crate::Wire| {
            let is_last = |view: &Port| {
                view.wire()
                    .is_some_and(|wire| self.facts.uses(wire) == linked.iter().filter(|other| *other == view).count())
            };
            let mut views = linked.iter().filter(|&&view| self.facts.unfrozen(view) == Port::Wire(array));
            self.facts.uses(array) == 0 || (self.facts.uses(array) == 1 && views.any(is_last))
        };
        let stays = self.stays_after(first, &self.build.agents[position + 1..], second, &linked);
        let stays = stays.ok_or(Hindrance::Dependence)?;

        if !other.kind.takes_any_views() {
            require(
                feeds && one.kind == ParKind::Map && made.iter().flatten().all(|&array| dies(array)),
                Hindrance::Kept,
            )?;
            require(other.kind == ParKind::Segments || is_cheap(book, one), Hindrance::Costly)?;
        } else if !links.iter().flatten().any(|&view| made[view].is_some_and(dies)) {
            // No array is saved, so neither loop may become any worse for the other.
            require(self.with_neighbours && is_plain(book, one) && is_plain(book, other), Hindrance::Kept)?;
            let streams = |par: &Par| par.views.len() + par.value_types(book).len();
            require(streams(one) + streams(other) - linked.len() <= MOST_STREAMS, Hindrance::Size)?;
        }
        Ok((links, stays))
    }

    fn merge(&mut self, first: &Agent, second: &Agent, links: &[Option<usize>], after: &mut Vec<Agent>) -> Agent {
        let (one, other) = (par(first), par(second));
        self.book.remark(first.origin, Finding::Fused(second.origin));
        let mut draft = Draft::of(self.book, first);
        draft.append(self.book, second, links);
        draft.origin = second.origin.or(first.origin);
        draft.body.def.name.clone_from(&self.book.def(other.body).name);
        match (one.combine, other.combine) {
            (Some(left), Some(right)) => draft.par.combine = Some(combine_both(self.book, left, right)),
            (Some(_), None) => {}
            (None, _) => draft.par = other.clone(),
        }
        for (ports, link) in other.split_inputs(&second.inputs).views.iter().zip(links) {
            if let Some(wire) = link.and_then(|_| ports[0].wire()) {
                *self.facts.lost.entry(wire).or_default() += 1;
            }
        }
        if !other.kind.takes_any_views() {
            for index in (0..one.views.len()).rev() {
                let view = &draft.views[index];
                // A scan that took over an `Update` is still in place.
                let is_scanned = view.output.is_none() && matches!(view.access, Access::Update(_));
                if !view.access.is_read() && !is_scanned {
                    let array = view.output.map(Port::Wire);
                    after.retain(|agent| agent.inputs.first().is_none_or(|&input| Some(input) != array));
                    self.stop_writing(&mut draft, index);
                }
            }
        }
        let mut merged = draft.finish(self.book);
        // A long chain would otherwise leave a copy of its body for each link.
        if let Some(old) = [one.body, other.body].into_iter().find(|&body| body >= self.first_new)
            && let Op::Par(par) = &mut merged.op
        {
            self.book.defs.swap_remove(old.index());
            par.body = old;
        }
        merged
    }
}

/// Whether its body takes a short time, so that it may run twice, or in a loop that is not parallel.
fn is_cheap(book: &Book, par: &Par) -> bool {
    !book.def(par.body).net.any(|agent, _| agent.is_costly())
}

/// Whether it is straight-line code on numbers.
fn is_plain(book: &Book, par: &Par) -> bool {
    let is_plain = |id: DefId| {
        let def = book.def(id);
        !def.net.any(|agent, _| agent.is_costly()) && !def.wires.iter().chain(&def.results).any(|&ty| ty == Type::Any)
    };
    par.parts().all(is_plain)
}

/// Of pairs of values.
fn combine_both(book: &mut Book, first: DefId, second: DefId) -> DefId {
    let (first, second) = (book.def(first), book.def(second));
    let value = [&first.results[..], &second.results].concat();
    let (mut build, params) = Build::new(second.name.clone(), &value.repeat(2));
    let (left, right) = params.split_at(value.len());
    let (left, right) = (left.split_at(first.results.len()), right.split_at(first.results.len()));
    let mut results = build.inline(first, &[left.0, right.0].concat());
    results.extend(build.inline(second, &[left.1, right.1].concat()));
    book.add(build.finish(results, &value))
}
