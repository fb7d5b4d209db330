//! Turns a recursive call into a loop, if its results only become parts of the rule's own results.
//!
//! In `f(h) <> map(t)` the node can be made first, with a hole for its tail, which the next iteration fills. In
//! `x + sum(t)`, on integers, `x` can go into a total first. This is tail recursion modulo contexts (Leijen and
//! Lorenzen, 2023).

use super::Rule;
use super::recursion::Version;
use crate::number::operate;
use crate::text::{c_type, literal};
use bend_net::{Agent, Book, Def, DefId, Net, Op, Port, Prim, Wire};

/// What carries, from one iteration to the next, the outer part of a result.
#[derive(Clone, Copy, PartialEq)]
pub enum Carrier {
    Hole,
    Total(Prim),
}

/// The end of a path: a call of the rule itself, or a fork whose last branch is one, and then constructors or sums.
pub struct Wrapping {
    /// Where the call is among its net's agents.
    pub call: usize,
    /// For each result, unless it is passed on as it is, the first agent that takes the call's own.
    takers: Vec<Option<Taker>>,
}

#[derive(Clone, Copy)]
struct Taker {
    carrier: Carrier,
    output: Wire,
    input: usize,
}

impl Wrapping {
    fn find(book: &Book, id: DefId, net: &Net) -> Option<Wrapping> {
        let call = net.agents.iter().rposition(|agent| !can_go_first(book.def(id), agent))?;
        let branch = net.agents[call].branches(book).pop().filter(|branch| branch.def == id)?;
        // For each result, the outermost value so far that holds it.
        let mut outermost: Vec<_> = branch.outputs.iter().map(|&wire| Port::Wire(wire)).collect();
        let mut takers = vec![None; outermost.len()];
        for agent in &net.agents[call + 1..] {
            let position = |port| outermost.iter().position(|outer| outer == port);
            let mut held = agent.inputs.iter().enumerate().filter_map(|(input, port)| Some((input, position(port)?)));
            let Some((input, result)) = held.next() else { continue };
            let carrier = match agent.op {
                Op::Make(id) if book.constructor(id).packs().is_none() => Carrier::Hole,
                Op::Operate(prim) if prim.neutral().is_some() => Carrier::Total(prim),
                _ => return None,
            };
            let output = agent.outputs[0];
            if held.next().is_some()
                || takers[result].get_or_insert(Taker { carrier, output, input }).carrier != carrier
            {
                return None;
            }
            outermost[result] = Port::Wire(output);
        }
        (outermost == net.results && takers.iter().any(Option::is_some)).then_some(Wrapping { call, takers })
    }

    fn carriers(&self) -> impl Iterator<Item = Option<Carrier>> {
        self.takers.iter().map(|taker| taker.map(|taker| taker.carrier))
    }
}

/// For each result of a definition, what the first path that wraps it needs. A tree is better built from its leaves.
pub fn carriers(book: &Book, id: DefId, is_tree: bool) -> Vec<Option<Carrier>> {
    let mut carriers = vec![None; book.def(id).results.len()];
    let wrappings = book.def(id).net.endings().into_iter().filter_map(|net| Wrapping::find(book, id, net));
    for wrapping in wrappings.filter(|it| !(is_tree && it.carriers().any(|carrier| carrier == Some(Carrier::Hole)))) {
        carriers.iter_mut().zip(wrapping.carriers()).for_each(|(carrier, needed)| *carrier = carrier.or(needed));
    }
    carriers
}

/// Whether an agent may fire before a call that it follows. It must not fail, nor free what the call has borrowed.
fn can_go_first(def: &Def, agent: &Agent) -> bool {
    match agent.op {
        Op::Make(_) | Op::Text(_) | Op::Closure(_) => true,
        Op::Operate(prim) => !prim.entry().checked,
        Op::Dup => !def.type_of(agent.inputs[0]).is_view(),
        Op::Era => def.type_of(agent.inputs[0]).is_scalar(),
        _ => false,
    }
}

fn neutral(prim: Prim) -> String {
    literal(prim.output(), prim.neutral().expect("a total's operation has one"))
}

impl<'a> Rule<'a> {
    pub(super) fn can_go_first(&self, agent: &Agent) -> bool {
        can_go_first(self.def, agent)
    }

    pub(super) fn is_wrapping(&self) -> bool {
        self.carriers.iter().any(Option::is_some)
    }

    /// Whether a value is a result of the call that the next iteration will make.
    pub(super) fn is_missing(&self, value: Port) -> bool {
        value.wire().is_some_and(|wire| self.missing.contains(&wire))
    }

    pub(super) fn begin_wrapping(&mut self) {
        // Whatever else ends the rule is then no tail call, and a bounce must be one.
        if self.version == Version::Peel || !self.conventions.is_hot(self.id) || self.conventions.bounces(self.id) {
            return;
        }
        self.carriers = carriers(self.conventions.book, self.id, self.conventions.recursion(self.id).is_tree);
        for (index, carrier) in self.carriers.iter().enumerate() {
            match *carrier {
                Some(Carrier::Hole) => {
                    self.out.line(format!("Term outer{index};"));
                    self.out.line(format!("Addr hole{index} = (Addr)&outer{index};"));
                }
                Some(Carrier::Total(prim)) => {
                    self.out.line(format!("{} total{index} = {};", c_type(self.def.results[index]), neutral(prim)));
                }
                None => {}
            }
        }
    }

    /// How a path ends, if it is with a call that the rule's carriers can make its next iteration.
    pub(super) fn wrapping(&self, net: &Net) -> Option<Wrapping> {
        let is_carried =
            |(needed, carrier): (Option<Carrier>, &Option<Carrier>)| needed.is_none() || needed == *carrier;
        let wrapping = self.is_wrapping().then(|| Wrapping::find(self.conventions.book, self.id, net))??;
        let fits = wrapping.carriers().zip(&self.carriers).all(is_carried);
        fits.then_some(wrapping)
    }

    /// What the rule gives, once an iteration has ended with these results.
    pub(super) fn finish_wrapping(&mut self, results: &[Port]) -> Vec<String> {
        let results = self.values_as(results, &self.def.results).into_iter().enumerate();
        let finish = |(index, result): (usize, String)| match self.carriers[index] {
            Some(Carrier::Hole) => {
                self.out.line(format!("Machine_store(m, hole{index}, {result});"));
                format!("outer{index}")
            }
            Some(Carrier::Total(prim)) => operate(prim, &[format!("total{index}"), result]),
            None => result,
        };
        results.map(finish).collect()
    }

    /// The rest of a path from its call on, with that call as the next iteration.
    pub(super) fn wrap_next_iteration(&mut self, net: &'a Net, wrapping: &Wrapping) {
        let (call, after) = (&net.agents[wrapping.call], &net.agents[wrapping.call + 1..]);
        let mut branches = call.branches(self.conventions.book);
        self.declare(&call.outputs);
        if self.offers(call) {
            let shells = self.shells.clone();
            self.open_offer(call);
            self.agents(after, after.len());
            self.give(&net.results);
            self.out.close();
            self.shells = shells;
        }
        let last = branches.pop().expect("it is a call");
        branches.iter().for_each(|branch| self.call(branch));
        for (&output, carrier) in last.outputs.iter().zip(wrapping.carriers()) {
            match carrier {
                Some(Carrier::Total(prim)) => self.out.line(format!("{output} = {};", neutral(prim))),
                _ => self.missing.push(output),
            }
        }
        self.agents(after, after.len());
        self.missing.clear();
        self.free_spare_shells(&[]);
        for (index, (taker, &outer)) in wrapping.takers.iter().zip(&net.results).enumerate() {
            let (Some(Taker { carrier, output, input }), outer) = (*taker, self.value(outer)) else { continue };
            if let Carrier::Total(prim) = carrier {
                self.out.line(format!("total{index} = {};", operate(prim, &[format!("total{index}"), outer])));
            } else {
                self.out.line(format!("Machine_store(m, hole{index}, {outer});"));
                self.out.line(format!("hole{index} = Addr_word(Term_addr({output}), {});", input + 1));
            }
        }
        self.next_iteration(last.inputs);
        self.out.line("continue;");
    }
}
