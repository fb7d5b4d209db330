//! Turns a recursive call into a loop, if its results only become parts of the rule's own results.
//!
//! In `f(h) <> map(t)` the node can be made first, with a hole for its tail, which the next iteration fills. In
//! `x + sum(t)`, on integers, `x` can go into a total first. This is tail recursion modulo contexts (Leijen and
//! Lorenzen, 2023).

use bend_net::{Agent, Book, Def, DefId, Net, Op, Port, Prim, Wire};

use super::{Ending, Rule, Version};
use crate::ir::{self, Operand, Routine, Type};

/// What lies round a result of the call.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Hole,
    Total(Prim),
}

/// The end of a path: a call of the rule itself, or a fork whose last branch is one, and then constructors or sums.
pub struct TailContext {
    /// Where the call is among its net's agents.
    pub call: usize,
    /// For each result, unless it is passed on as it is, the first agent that takes the call's own.
    takers: Vec<Option<Taker>>,
}

#[derive(Clone, Copy)]
struct Taker {
    context: Context,
    output: Wire,
    input: usize,
}

impl TailContext {
    fn find(book: &Book, id: DefId, net: &Net) -> Option<TailContext> {
        let call = net.agents.iter().rposition(|agent| !can_go_first(book.def(id), agent))?;
        let branch = net.agents[call].branches(book).pop().filter(|branch| branch.def == id)?;
        // For each result, the outermost value so far that holds it.
        let mut outermost: Vec<_> = branch.outputs.iter().map(|&wire| Port::Wire(wire)).collect();
        let mut takers = vec![None; outermost.len()];
        for agent in &net.agents[call + 1..] {
            let position = |port| outermost.iter().position(|outer| outer == port);
            let mut held = agent.inputs.iter().enumerate().filter_map(|(input, port)| Some((input, position(port)?)));
            let Some((input, result)) = held.next() else { continue };
            let context = match agent.op {
                Op::Make(id) if book.constructor(id).packs().is_none() => Context::Hole,
                Op::Operate(prim) if prim.neutral().is_some() => Context::Total(prim),
                _ => return None,
            };
            let output = agent.outputs[0];
            if held.next().is_some()
                || takers[result].get_or_insert(Taker { context, output, input }).context != context
            {
                return None;
            }
            outermost[result] = Port::Wire(output);
        }
        (outermost == net.results && takers.iter().any(Option::is_some)).then_some(TailContext { call, takers })
    }

    fn contexts(&self) -> impl Iterator<Item = Option<Context>> {
        self.takers.iter().map(|taker| taker.map(|taker| taker.context))
    }
}

/// For each result of a definition, what lies round it on the first path where anything does. A tree is better built from its leaves.
pub fn contexts(book: &Book, id: DefId, is_tree: bool) -> Vec<Option<Context>> {
    let mut contexts = vec![None; book.def(id).results.len()];
    let found = book.def(id).net.endings().into_iter().filter_map(|net| TailContext::find(book, id, net));
    for tail in found.filter(|it| !(is_tree && it.contexts().any(|context| context == Some(Context::Hole)))) {
        contexts.iter_mut().zip(tail.contexts()).for_each(|(context, needed)| *context = context.or(needed));
    }
    contexts
}

/// Whether an agent may fire before a call that it follows. It must not fail, nor free what the call has borrowed.
fn can_go_first(def: &Def, agent: &Agent) -> bool {
    match agent.op {
        Op::Make(_) | Op::Text(_) | Op::Closure(_) => true,
        Op::Operate(prim) => !prim.is_checked(),
        Op::Dup => !def.type_of(agent.inputs[0]).is_view(),
        Op::Era => def.type_of(agent.inputs[0]).is_scalar(),
        _ => false,
    }
}

/// What carries the outer part of a result from one iteration to the next.
#[derive(Clone, Copy)]
pub struct Accumulator {
    context: Context,
    /// The address of the first hole, or the neutral total.
    first: Operand,
    now: Operand,
}

fn neutral(prim: Prim) -> Operand {
    Operand::Const(prim.output(), prim.neutral().expect("a total's operation has one"))
}

impl<'a> Rule<'a, '_> {
    pub(super) fn can_go_first(&self, agent: &Agent) -> bool {
        can_go_first(self.def, agent)
    }

    pub(super) fn is_accumulating(&self) -> bool {
        self.accumulators.iter().any(Option::is_some)
    }

    pub(super) fn accumulated(&self) -> Vec<Operand> {
        self.accumulators.iter().flatten().map(|accumulator| accumulator.now).collect()
    }

    /// Gives the first value of each accumulator.
    pub(super) fn begin_accumulating(&mut self) -> Vec<Operand> {
        // Whatever else ends the rule is then no tail call, and a bounce must be one.
        if self.version != Version::Peel && self.is_hot() && !self.conventions.bounces(self.id) {
            let contexts = contexts(self.conventions.book, self.id, self.conventions.recursion(self.id).is_tree);
            let mut begin = |context| {
                let first = match context {
                    Context::Hole => self.b.op(ir::Op::Slot, &[], Type::Addr),
                    Context::Total(prim) => neutral(prim),
                };
                Accumulator { context, first, now: first }
            };
            self.accumulators = contexts.into_iter().map(|context| context.map(&mut begin)).collect();
        }
        self.accumulated()
    }

    /// Takes the accumulators' values from the front of a loop's parameters, and gives the others.
    pub(super) fn carry_accumulators<'p>(&mut self, mut carried: &'p [Operand]) -> &'p [Operand] {
        for accumulator in self.accumulators.iter_mut().flatten() {
            accumulator.now = *carried.split_off_first().expect("the loop carries each");
        }
        carried
    }

    /// How a path ends, if it is with a call that the rule's accumulators can make its next iteration.
    pub(super) fn tail_context(&self, net: &Net) -> Option<TailContext> {
        let is_carried = |(needed, held): (Option<Context>, &Option<Accumulator>)| {
            needed.is_none() || needed == held.map(|accumulator| accumulator.context)
        };
        let tail = self.is_accumulating().then(|| TailContext::find(self.conventions.book, self.id, net))??;
        let fits = tail.contexts().zip(&self.accumulators).all(is_carried);
        fits.then_some(tail)
    }

    /// What the rule gives, once an iteration has ended with these results.
    pub(super) fn finish_accumulating(&mut self, results: Vec<Operand>) -> Vec<Operand> {
        let finish = |(result, accumulator)| match accumulator {
            Some(Accumulator { context: Context::Hole, first, now }) => {
                self.b.run(Routine::StoreWord, &[now, result]);
                self.b.get(Routine::LoadWord, &[first])
            }
            Some(Accumulator { context: Context::Total(prim), now, .. }) => {
                self.b.op(ir::Op::Prim(prim), &[now, result], Type::Scalar(prim.output()))
            }
            None => result,
        };
        results.into_iter().zip(self.accumulators.clone()).map(finish).collect()
    }

    /// The rest of a path from its call on, with that call as the next iteration.
    pub(super) fn accumulate(&mut self, net: &'a Net, tail: &TailContext) -> Ending {
        let (call, after) = (&net.agents[tail.call], &net.agents[tail.call + 1..]);
        self.b.origin = call.origin;
        if let Some(offers) = self.offers(call) {
            let (shells, open) = (self.shells.clone(), self.b.begin(&[]));
            let results = self.fork(call);
            self.bind_all(&call.outputs, &results);
            self.agents(after, after.len());
            let ending = self.give(&net.results);
            let (offered, latent) = (self.b.end(open, ending), self.b.arm(|_| Vec::new()));
            self.b.branch(offers, offered, latent);
            self.shells = shells;
        }
        let mut branches = call.branches(self.conventions.book);
        let last = branches.pop().expect("it is a call");
        for branch in &branches {
            let results = self.call(branch);
            self.bind_all(branch.outputs, &results);
        }
        for (output, context) in last.outputs.iter().zip(tail.contexts()) {
            self.values[output.index()] =
                if let Some(Context::Total(prim)) = context { Some(neutral(prim)) } else { None };
        }
        self.agents(after, after.len());
        self.free_spare_shells(&[]);
        let mut accumulated = Vec::new();
        for ((taker, &outer), accumulator) in tail.takers.iter().zip(&net.results).zip(self.accumulators.clone()) {
            let Some(Accumulator { now, .. }) = accumulator else { continue };
            accumulated.push(match *taker {
                Some(Taker { context: Context::Total(prim), .. }) => self.operate(prim, &[now, self.value(outer)]),
                Some(Taker { output, input, .. }) => {
                    self.b.run(Routine::StoreWord, &[now, self.value(outer)]);
                    self.b.get(Routine::FieldAddress, &[self.value(Port::Wire(output)), Operand::u32(input as u32)])
                }
                None => now,
            });
        }
        self.next_iteration(last.inputs, accumulated)
    }
}
