//! Writes out the loops that are called with a small, known count, such as the taps of a filter or the lanes of a tile.
//!
//! That leaves the loop around them with only arithmetic in its body, so that it is the one that is vectorised.

use crate::{Agent, Book, Calls, Def, DefId, Net, Op, Port, Prim, Scalar, Type};

const MOST_ITERATIONS: u64 = 16;
/// In agents: what a loop may grow to. It is room for a block of 4 x 16 cells.
const LARGEST_LOOP: usize = 1500;
/// Any other definition must stay small enough to be expanded in a loop.
const LARGEST_OTHER: usize = 300;

/// A definition of the form `match n: case 0n: .. case 1n+p: ..; itself(p, ..)`, which makes no other call.
struct Counted<'a> {
    def: &'a Def,
    counter: usize,
    /// What comes before the match.
    head: &'a [Agent],
    body: &'a [Agent],
    next: &'a [Port],
    end: &'a Net,
}

/// Gives the definitions that it has changed. The simplifier then has much to fold.
pub fn unroll_short_loops(book: &mut Book) -> Vec<DefId> {
    let calls = Calls::new(book);
    let on_cycle = calls.on_cycle();
    let mut is_body = vec![false; book.defs.len()];
    calls.references().for_each(|reference| is_body[reference.to.index()] |= reference.is_par);
    let mut changed = Vec::new();
    // Code that runs once is better left small.
    for id in calls.callees_first(book.ids().filter(|id| on_cycle[id.index()] || is_body[id.index()])) {
        if is_worth_unrolling_in(book, id, is_body[id.index()] || book.is_loop(id)) {
            let mut def = book.def(id).clone();
            let mut net = std::mem::take(&mut def.net);
            unroll_in(book, id, &mut def, &mut net);
            book.defs[id.index()] = Def { net, ..def };
            changed.push(id);
        }
    }
    changed
}

/// Only if no call would be left, but the one that makes it a loop itself.
fn is_worth_unrolling_in(book: &Book, id: DefId, is_loop: bool) -> bool {
    let net = &book.def(id).net;
    let mut growth = 0;
    let keeps_call = net.any(|agent, is_tail| match short_call(book, id, agent) {
        Some((counted, count)) => {
            growth += counted.def.net.size() * count.max(1) as usize;
            false
        }
        None => is_call(agent) && !(is_tail && agent.op == Op::Call(id)),
    });
    !keeps_call && growth > 0 && net.size() + growth <= if is_loop { LARGEST_LOOP } else { LARGEST_OTHER }
}

fn is_call(agent: &Agent) -> bool {
    matches!(agent.op, Op::Apply | Op::Par(_)) || !agent.callees().is_empty()
}

fn short_call<'a>(book: &'a Book, caller: DefId, agent: &Agent) -> Option<(Counted<'a>, u64)> {
    let Op::Call(id) = agent.op else { return None };
    let is_short = |port: &Port| matches!(port, Port::Number(Scalar::Nat, ..=MOST_ITERATIONS));
    let counted = (id != caller && agent.inputs.iter().any(is_short)).then(|| Counted::of(book, id))??;
    let Port::Number(_, count @ ..=MOST_ITERATIONS) = agent.inputs[counted.counter] else { return None };
    Some((counted, count))
}

fn unroll_in(book: &Book, id: DefId, def: &mut Def, net: &mut Net) {
    for mut agent in std::mem::take(&mut net.agents) {
        if let Some((counted, count)) = short_call(book, id, &agent) {
            let results = counted.write_out(count, agent.inputs, def, &mut net.agents);
            net.agents.extend(results.into_iter().zip(agent.outputs).map(|(port, wire)| Agent::connect(port, wire)));
            continue;
        }
        if let Op::Switch(switch) = &mut agent.op {
            switch.arms_mut().for_each(|arm| unroll_in(book, id, def, arm));
        }
        net.agents.push(agent);
    }
}

impl<'a> Counted<'a> {
    fn of(book: &'a Book, id: DefId) -> Option<Counted<'a>> {
        let def = book.def(id);
        let (last, head) = def.net.tail()?;
        let Op::Switch(switch) = &last.op else { return None };
        let [(0, end)] = &switch.cases[..] else { return None };
        let counter = last.inputs[0].wire().filter(|wire| def.param_types().get(wire.index()) == Some(&Type::NAT))?;
        let (call, body) = switch.default.tail()?;
        if call.op != Op::Call(id) || def.net.any(|agent, _| is_call(agent) && !std::ptr::eq(agent, call)) {
            return None;
        }
        let (pred, next) = (Op::Operate(Prim::named("Nat.pred")?), call.inputs[counter.index()].wire()?);
        let gives_one_less =
            |agent: &Agent| agent.op == pred && agent.inputs == [Port::Wire(counter)] && agent.outputs == [next];
        body.iter().any(gives_one_less).then_some(Counted {
            def,
            counter: counter.index(),
            head,
            body,
            next: &call.inputs,
            end,
        })
    }

    /// Appends the agents of every iteration, and gives the results.
    fn write_out(&self, count: u64, mut arguments: Vec<Port>, into: &mut Def, out: &mut Vec<Agent>) -> Vec<Port> {
        for left in (0..=count).rev() {
            let (agents, results) =
                if left == 0 { (&self.end.agents[..], &self.end.results[..]) } else { (self.body, self.next) };
            let mut net = Net { agents: [self.head, agents].concat(), results: results.to_vec() };
            arguments.resize(self.def.wires.len(), Port::Number(Scalar::Nat, 0));
            self.rename(&mut net, &mut arguments, into);
            out.append(&mut net.agents);
            arguments = net.results;
        }
        arguments
    }

    /// Gives a copy of some of the loop new wires. `ports` has what each of the old ones has become.
    fn rename(&self, net: &mut Net, ports: &mut [Port], into: &mut Def) {
        let replace = |port: &mut Port, ports: &[Port]| *port = port.wire().map_or(*port, |wire| ports[wire.index()]);
        for agent in &mut net.agents {
            agent.inputs.iter_mut().for_each(|port| replace(port, ports));
            if let Op::Switch(switch) = &mut agent.op {
                switch.arms_mut().for_each(|arm| self.rename(arm, ports, into));
            }
            for output in &mut agent.outputs {
                let new = into.new_wire(self.def.wires[output.index()]);
                ports[output.index()] = Port::Wire(new);
                *output = new;
            }
        }
        net.results.iter_mut().for_each(|port| replace(port, ports));
    }
}
