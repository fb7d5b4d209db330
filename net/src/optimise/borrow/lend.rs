//! Within one definition: which values are only peeked into, and which are lent to calls.
//!
//! The fields of a borrowed value are borrowed. So are those of an owned value, for as long as it has a use ahead. Where
//! it has none left it is opened after all, and if it is given away first, the fields that are still needed are copied.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::copies::Copies;
use crate::optimise::prune::drop_unused_agents;
use crate::optimise::uses::Uses;
use crate::{Agent, Book, CtorId, Def, DefId, Net, Op, Port, Type, ViewOp, Wire};

/// Owned values that are peeked into at once. Each agent looks at them all.
const MOST_PEEKS: usize = 12;

pub fn lend_values(book: &mut Book, copies: &mut Copies, id: DefId) {
    // A use ahead keeps a value's parts alive, so it must not be one that is dropped afterwards.
    drop_unused_agents(&mut book.defs[id.index()]);
    let uses = Uses::new(book.def(id));
    let net = std::mem::take(&mut book.defs[id.index()].net);
    let def = book.def(id).clone();
    let lent = def.borrowed.iter().copied().collect();
    let mut lender = Lender {
        book,
        copies,
        id,
        def,
        uses,
        place: 0,
        ahead: vec![],
        lent,
        wholes: FxHashMap::default(),
        path: Path::default(),
    };
    let net = lender.net(net, true);
    let mut def = Def { net, ..lender.def };
    drop_unused_agents(&mut def);
    book.defs[id.index()] = def;
}

#[derive(Clone)]
struct Peek {
    value: Wire,
    /// `None` if the value is a view, and its one field a cell.
    constructor: Option<CtorId>,
    fields: Vec<Wire>,
}

/// What holds on the path that is being walked. Wires go by their original names.
#[derive(Clone, Default)]
struct Path {
    /// Of values that this definition owns, and of their parts; each after the one that gave its value.
    peeks: Vec<Peek>,
    renamed: FxHashMap<Wire, Wire>,
}

struct Lender<'a> {
    book: &'a mut Book,
    copies: &'a mut Copies,
    id: DefId,
    def: Def,
    uses: Uses,
    place: usize,
    /// The places that are still to run, in each enclosing net.
    ahead: Vec<Range<usize>>,
    /// The borrowed parameters and their parts.
    lent: FxHashSet<Wire>,
    /// For a part of a frozen view, the view that it was selected from.
    wholes: FxHashMap<Wire, Wire>,
    path: Path,
}

impl Lender<'_> {
    fn is_used_ahead(&self, wire: Wire) -> bool {
        self.ahead.iter().any(|range| self.uses.is_within(wire, range))
    }

    fn is_term(&self, wire: Wire) -> bool {
        self.def.wires[wire.index()] == Type::Any
    }

    fn holder(&self, field: Wire) -> Option<Wire> {
        self.path.peeks.iter().find(|peek| peek.fields.contains(&field) && self.is_term(field)).map(|peek| peek.value)
    }

    /// Whether something keeps the wire's value alive past the current agent.
    fn outlives_agent(&self, wire: Wire) -> bool {
        self.lent.contains(&wire)
            || self.holder(wire).map_or_else(|| self.is_used_ahead(wire), |holder| self.outlives_agent(holder))
    }

    /// Whether it is a part of a frozen view that does, so that keeping it too delays no thaw.
    fn whole_outlives_agent(&self, wire: Wire) -> bool {
        self.wholes.get(&wire).is_some_and(|&whole| self.outlives_agent(whole) || self.whole_outlives_agent(whole))
    }

    /// The fields that have been peeked at in a value, at any depth.
    fn parts(&self, value: Wire) -> Vec<Wire> {
        let mut parts = Vec::new();
        for peek in &self.path.peeks {
            if peek.value == value || parts.contains(&peek.value) {
                parts.extend(peek.fields.iter().filter(|&&field| self.is_term(field)));
            }
        }
        parts
    }

    /// The first value that is owned, has been peeked into, has no use ahead, and passes the test.
    fn dying(&self, test: impl Fn(Wire) -> bool) -> Option<usize> {
        let dies = |value| self.holder(value).is_none() && !self.is_used_ahead(value) && test(value);
        self.path.peeks.iter().position(|peek| dies(peek.value))
    }

    fn port(&self, port: Port) -> Port {
        port.wire().and_then(|wire| self.path.renamed.get(&wire)).map_or(port, |&wire| Port::Wire(wire))
    }

    /// An agent whose outputs take over from these wires.
    fn redefine(&mut self, op: Op, value: Wire, wires: &[Wire], out: &mut Vec<Agent>) {
        let inputs = vec![self.port(Port::Wire(value))];
        let outputs: Vec<_> = wires.iter().map(|wire| self.def.new_wire(self.def.wires[wire.index()])).collect();
        self.path.renamed.extend(wires.iter().copied().zip(outputs.iter().copied()));
        out.push(Agent::new(op, inputs, outputs));
    }

    /// Opens the values that have had their last use.
    fn open_the_dead(&mut self, out: &mut Vec<Agent>) {
        while let Some(index) = self.dying(|_| true) {
            let parts = self.parts(self.path.peeks[index].value);
            let Peek { value, constructor, fields } = self.path.peeks.remove(index);
            let Some(constructor) = constructor.filter(|_| parts.iter().any(|&part| self.is_used_ahead(part))) else {
                continue;
            };
            self.redefine(Op::Open(constructor), value, &fields, out);
            for peek in self.path.peeks.clone().iter().filter(|peek| parts.contains(&peek.value)) {
                peek.constructor.inspect(|&id| self.redefine(Op::Peek(id), peek.value, &peek.fields, out));
            }
        }
    }

    /// Copies the parts that are needed of each dying value that passes the test, which then lends nothing more.
    fn detach(&mut self, test: impl Fn(&Self, Wire) -> bool, now: Range<usize>, out: &mut Vec<Agent>) {
        while let Some(index) = self.dying(|value| test(self, value)) {
            let value = self.path.peeks[index].value;
            let parts = self.parts(value);
            self.path.peeks.retain(|peek| peek.value != value && !parts.contains(&peek.value));
            for part in parts {
                if self.is_used_ahead(part) || self.uses.is_within(part, &now) {
                    self.redefine(Op::Dup, part, &[part], out);
                }
            }
        }
    }

    fn net(&mut self, net: Net, is_tail: bool) -> Net {
        let (has_tail, count) = (net.ends_in_tail(), net.agents.len());
        self.ahead.push(self.place..self.uses.end_of_net(self.place));
        let mut agents = Vec::new();
        let examined = |agent: &Agent| match agent.op {
            Op::Open(id) if self.book.may_lie_flat(id) => None,
            Op::Open(_) | Op::Which => Some(agent.inputs[0]),
            _ => None,
        };
        let examined: FxHashSet<_> = net.agents.iter().filter_map(examined).collect();
        for (index, mut agent) in net.agents.into_iter().enumerate() {
            // Such a cell is a term, so it has no box to be made. Through an alias it could be replaced.
            if let Op::View(ViewOp::Get(mode)) = agent.op
                && self.is_term(agent.outputs[0])
                && examined.contains(&Port::Wire(agent.outputs[0]))
                && !(self.book.aliases_arrays && self.def.type_of(agent.inputs[0]) == Type::Array)
            {
                agent.op = Op::View(ViewOp::Peek(mode));
            }
            self.open_the_dead(&mut agents);
            let is_last = has_tail && index + 1 == count;
            self.agent(agent, is_last, is_tail && is_last, &mut agents);
        }
        self.open_the_dead(&mut agents);
        self.ahead.pop();
        self.place += 1;
        Net { agents, results: net.results.iter().map(|&port| self.port(port)).collect() }
    }

    fn agent(&mut self, mut agent: Agent, is_last: bool, is_tail: bool, out: &mut Vec<Agent>) {
        let start = self.place;
        self.place += 1;
        let end = match &agent.op {
            Op::Switch(switch) => switch.arms().fold(self.place, |start, _| self.uses.end_of_net(start)),
            _ => self.place,
        };
        self.ahead.last_mut().expect("an agent is in a net").start = end;

        let kept = agent.inputs.first().and_then(|port| port.wire()).filter(|&wire| self.outlives_agent(wire));
        match (&agent.op, kept) {
            (Op::View(ViewOp::Peek(_)), Some(view)) if self.lent.contains(&view) => self.lent.extend(&agent.outputs),
            (Op::View(ViewOp::Peek(_)), Some(value)) if self.path.peeks.len() < MOST_PEEKS => {
                self.path.peeks.push(Peek { value, constructor: None, fields: agent.outputs.clone() });
            }
            (&Op::View(ViewOp::Peek(mode)), _) => agent.op = Op::View(ViewOp::Get(mode)),
            (&Op::Open(constructor), Some(value)) if self.lent.contains(&value) => {
                self.lent.extend(agent.outputs.iter().filter(|field| self.def.wires[field.index()] == Type::Any));
                agent.op = Op::Peek(constructor);
            }
            (&Op::Open(constructor), Some(value)) if self.path.peeks.len() < MOST_PEEKS => {
                self.path.peeks.push(Peek { value, constructor: Some(constructor), fields: agent.outputs.clone() });
                agent.op = Op::Peek(constructor);
            }
            (Op::Cast, Some(value))
                if self.def.wires[value.index()] == Type::Any
                    && self.def.wires[agent.outputs[0].index()].is_scalar() =>
            {
                agent.op = Op::Dup;
            }
            (Op::View(ViewOp::Select(_) | ViewOp::Transpose), _) => {
                self.wholes.extend(agent.inputs[0].wire().map(|whole| (agent.outputs[0], whole)));
            }
            (Op::Call(_) | Op::Fork(_), _) => self.choose_callees(&mut agent, is_tail),
            (Op::Par(_), _) => self.box_environment(&mut agent, out),
            _ => {}
        }

        if let Op::Switch(switch) = &mut agent.op {
            // What an arm opens is not in scope after it, and a view cannot be opened.
            let escapes = |this: &Self, value| {
                !this.is_term(value) || this.parts(value).iter().any(|&part| this.is_used_ahead(part))
            };
            self.detach(escapes, start..end, out);
            // Only the switch's outputs are used after it, so a long chain of such arms needs no long search.
            let rest = self.ahead.pop_if(|_| is_last);
            let before = self.path.clone();
            for arm in switch.arms_mut() {
                *arm = self.net(std::mem::take(arm), is_tail);
                self.path.clone_from(&before);
            }
            self.ahead.extend(rest);
        } else if !self.path.peeks.is_empty() {
            let reads = agent.reads(self.book);
            let inputs = || agent.inputs.iter().zip(&reads);
            let is_lost = |this: &Self, value| {
                inputs().any(|(&port, &is_read)| port == Port::Wire(value) && !(is_read && this.is_term(value)))
            };
            self.detach(is_lost, start..end, out);
        }
        agent.inputs.iter_mut().for_each(|port| *port = self.port(*port));
        out.push(agent);
    }

    /// A `par` only reads a term, so any box that it needs has a wire of its own, which is erased afterwards.
    fn box_environment(&mut self, agent: &mut Agent, out: &mut Vec<Agent>) {
        let types = agent.par().map(|par| par.input_types(self.book)).unwrap_or_default();
        for (port, ty) in agent.inputs.iter_mut().zip(types) {
            if self.def.type_of(*port) != ty {
                let boxed = self.def.new_wire(ty);
                out.push(Agent::connect(self.port(*port), boxed));
                *port = Port::Wire(boxed);
            }
        }
    }

    fn choose_callees(&mut self, agent: &mut Agent, is_tail: bool) {
        // Branches that share a value all borrow it, rather than contend for its counts, and it dies after the join.
        let can_linger = matches!(&agent.op, Op::Fork(defs) if !defs.iter().any(|&def| self.copies.may_thaw(def)));
        let is_shared = |port: Port| can_linger && agent.inputs.iter().filter(|&&other| other == port).count() > 1;
        let is_kept = |wire| self.outlives_agent(wire) || (!is_tail && self.whole_outlives_agent(wire));
        let is_lent = |&port: &Port| port.wire().map(|wire| is_kept(wire) || is_shared(port));
        let lent: Vec<_> = agent.inputs.iter().map(|port| (is_lent(port), self.def.type_of(*port))).collect();

        let mut lent = &lent[..];
        let callees = match &mut agent.op {
            Op::Call(callee) => std::slice::from_mut(callee),
            Op::Fork(callees) => callees,
            _ => return,
        };
        for callee in callees {
            let arguments = lent.split_off(..self.book.def(*callee).params).expect("a call has all its arguments");
            let recurses = *callee == self.copies.source(self.id);
            let params = self.book.def(*callee).param_types().to_vec();
            // A loop never borrows more than it did, so its copies cannot tail-call each other round a cycle.
            let offered = |param: Wire| {
                let has_it = recurses && self.def.borrowed.contains(&param);
                let (is_lent, ty) = arguments[param.index()];
                // Nothing would free a box that the call made for a borrower.
                let needs_box = params[param.index()] == Type::Any && (ty.is_wide() || ty.is_view());
                !needs_box && is_lent.map_or(has_it, |is_lent| is_lent && (has_it || !(recurses && is_tail)))
            };
            *callee = self.copies.borrowing(self.book, *callee, offered);
        }
    }
}
