//! The way that an iteration takes through a loop's switches, within a strip.

use rustc_hash::{FxHashMap, FxHashSet};

use super::verb::{constant, verb};
use crate::rule::Origins;
use crate::text::literal;
use bend_net::{Agent, Book, Def, DefId, Net, Op, Port, Prim, Scalar, Switch, Type, ViewOp, Wire};

/// A switch, by its place in memory.
pub type SwitchId = *const Switch;

/// That a switch takes one arm throughout a strip.
#[derive(Clone, Copy)]
pub struct Guess<'a> {
    pub switch: &'a Switch,
    pub number: Port,
    /// Counts the cases and then the default.
    pub arm: usize,
    pub reason: Reason,
}

#[derive(Clone, Copy)]
pub enum Reason {
    /// The other arms leave the loop, or do more than arithmetic.
    Exit,
    /// The other arms are for an edge: they need an equality, or they guard against a read that this arm makes.
    Edge,
    /// This arm gives this port where the other resets or holds a counter.
    Advance(Port),
}

impl Guess<'_> {
    pub fn id(&self) -> SwitchId {
        self.switch
    }

    pub fn avoids_exit(&self) -> bool {
        matches!(self.reason, Reason::Exit)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Computation {
    Operation(Prim),
    Measure(ViewOp),
}

#[derive(Clone)]
pub struct Course<'a> {
    pub def: &'a Def,
    pub id: DefId,
    origins: &'a Origins,
    producers: FxHashMap<Wire, &'a Agent>,
    /// The outputs of guessed switches, and of agents that only repeat earlier ones.
    aliases: FxHashMap<Wire, Port>,
    /// What is worked out on the way to the agent being followed. A write renames its view, so the optimiser has
    /// missed the repeats that start from the view's size.
    computed: FxHashMap<(Computation, Vec<Port>), Wire>,
    pub guesses: Vec<Guess<'a>>,
    /// All that an iteration may fire, but for its switches and its last call.
    pub agents: Vec<&'a Agent>,
    /// The arguments of each call that starts the next iteration.
    pub calls: Vec<&'a [Port]>,
    /// Whether some switch is not guessed.
    pub branches: bool,
    /// Whether an iteration may find that it cannot stay in the strip. It then starts again outside it.
    pub leaves: bool,
    /// Whether that may be too late.
    pub leaves_after_write: bool,
}

impl<'a> Course<'a> {
    pub fn new(book: &'a Book, id: DefId, origins: &'a Origins, refuted: &FxHashSet<SwitchId>) -> Option<Self> {
        let def = book.def(id);
        let mut producers = FxHashMap::default();
        def.net.visit(&mut |agent, _| producers.extend(agent.outputs.first().map(|&wire| (wire, agent))));
        let mut course = Course {
            def,
            id,
            origins,
            producers,
            aliases: FxHashMap::default(),
            computed: FxHashMap::default(),
            guesses: Vec::new(),
            agents: Vec::new(),
            calls: Vec::new(),
            branches: false,
            leaves: false,
            leaves_after_write: false,
        };
        course.goes_round(&def.net).then(|| {
            course.follow(&def.net, true, false, refuted);
            course
        })
    }

    /// The port that has the same value, and is made earliest.
    pub fn origin(&self, port: Port) -> Port {
        let port = self.origins.of(port);
        port.wire().and_then(|wire| self.aliases.get(&wire)).copied().unwrap_or(port)
    }

    /// Whether the wire needs a variable.
    pub fn is_own(&self, wire: Wire) -> bool {
        self.origin(Port::Wire(wire)) == Port::Wire(wire)
    }

    /// The port's value in C.
    pub fn name(&self, port: Port) -> String {
        match self.origin(port) {
            Port::Wire(wire) => wire.to_string(),
            Port::Number(scalar, bits) => literal(scalar, bits),
        }
    }

    pub fn producer(&self, port: Port) -> Option<&'a Agent> {
        self.producers.get(&self.origin(port).wire()?).copied()
    }

    /// The arm that this switch is guessed to take.
    pub fn arm(&self, switch: &Switch) -> Option<&'a Net> {
        self.guesses.iter().find(|guess| std::ptr::eq(guess.switch, switch)).and_then(|g| g.switch.arms().nth(g.arm))
    }

    /// Whether some iteration gives the parameter a new value.
    pub fn changes(&self, param: Wire) -> bool {
        self.calls.iter().any(|call| self.origin(call[param.index()]) != Port::Wire(param))
    }

    /// Whether a net in tail position can reach the next iteration by arithmetic alone.
    pub fn goes_round(&self, net: &Net) -> bool {
        let Some((last, before)) = net.tail() else { return false };
        before.iter().all(|agent| self.is_arithmetic(agent))
            && match &last.op {
                Op::Switch(switch) => switch.arms().any(|arm| self.goes_round(arm)),
                op => *op == Op::Call(self.id),
            }
    }

    /// A loop that calls, allocates or counts references has nothing to gain.
    fn is_arithmetic(&self, agent: &Agent) -> bool {
        match &agent.op {
            Op::Operate(_) => true,
            Op::Switch(switch) => switch.arms().flat_map(|arm| &arm.agents).all(|agent| self.is_arithmetic(agent)),
            Op::View(op) if op.measures() => true,
            Op::Dup | Op::Era => self.def.type_of(agent.inputs[0]).is_scalar(),
            Op::View(ViewOp::Get(_)) => self.def.wires[agent.outputs[0].index()].is_scalar(),
            Op::View(ViewOp::Set(_) | ViewOp::Swap(_)) => self.is_never_counted(agent.inputs[2]),
            _ => false,
        }
    }

    /// Whether no value of the same source type has a count, so that one can be overwritten unseen.
    fn is_never_counted(&self, value: Port) -> bool {
        let is_truth = matches!(value, Port::Number(Scalar::Enum, 0 | 1));
        let producer = self.origins.of(value).wire().and_then(|wire| self.producers.get(&wire));
        is_truth || self.def.type_of(value).is_number() || producer.is_some_and(|agent| !verb(agent).is_empty())
    }

    /// Takes in a net, and says whether a cell may have been written by its end.
    fn follow(&mut self, net: &'a Net, is_tail: bool, mut written: bool, refuted: &FxHashSet<SwitchId>) -> bool {
        if is_tail && !self.goes_round(net) {
            self.leaves = true;
            self.leaves_after_write |= written;
            return written;
        }
        for (index, agent) in net.agents.iter().enumerate() {
            let is_tail = is_tail && index + 1 == net.agents.len();
            match &agent.op {
                Op::Call(_) => self.calls.push(&agent.inputs),
                Op::Switch(switch) => written = self.branch(agent, switch, is_tail, written, refuted),
                _ if self.repeats(agent) => {}
                op => {
                    written |= matches!(op, Op::View(op) if !op.only_reads());
                    self.agents.push(agent);
                }
            }
        }
        written
    }

    /// Notes what an agent works out, and says whether that is known already.
    fn repeats(&mut self, agent: &Agent) -> bool {
        let computation = match agent.op {
            Op::Operate(prim) => Computation::Operation(prim),
            Op::View(op) if op.measures() => Computation::Measure(op),
            _ => return false,
        };
        let (operands, output) = (agent.inputs.iter().map(|&port| self.origin(port)).collect(), agent.outputs[0]);
        let first = *self.computed.entry((computation, operands)).or_insert(output);
        self.aliases.extend((first != output).then_some((output, Port::Wire(first))));
        first != output
    }

    fn branch(
        &mut self,
        agent: &'a Agent,
        switch: &'a Switch,
        is_tail: bool,
        written: bool,
        refuted: &FxHashSet<SwitchId>,
    ) -> bool {
        let number = agent.inputs[0];
        let guess = self.guess(switch, number, is_tail).map(|(arm, reason)| Guess { switch, number, arm, reason });
        let Some(guess) = guess.filter(|guess| !refuted.contains(&guess.id())) else {
            self.branches = true;
            return switch.arms().fold(false, |any, arm| {
                let outside = self.computed.clone();
                let written = self.follow(arm, is_tail, written, refuted);
                self.computed = outside;
                any | written
            });
        };
        self.guesses.push(guess);
        let arm = switch.arms().nth(guess.arm).expect("a guess names an arm");
        let written = self.follow(arm, is_tail, written, refuted);
        for (&output, &result) in agent.outputs.iter().zip(&arm.results) {
            if self.def.type_of(result) == self.def.wires[output.index()] {
                self.aliases.insert(output, self.origin(result));
            }
        }
        written
    }

    /// The arm that most iterations probably take.
    fn guess(&self, switch: &Switch, number: Port, is_tail: bool) -> Option<(usize, Reason)> {
        let only = |test: &dyn Fn(&Net) -> bool| {
            let mut passing = switch.arms().enumerate().filter(|(_, arm)| test(arm));
            passing.next().filter(|_| passing.next().is_none()).map(|(arm, _)| arm)
        };
        if is_tail && !switch.arms().all(|arm| self.goes_round(arm)) {
            return only(&|arm| self.goes_round(arm)).map(|arm| (arm, Reason::Exit));
        }
        let default = switch.cases.len();
        if self.def.type_of(number) != Type::ENUM {
            return Some((default, Reason::Edge));
        }
        let arm_for = |truth: bool| switch.cases.iter().position(|case| case.0 == u64::from(truth)).unwrap_or(default);
        let touches_cell = |agent: &Agent, _| matches!(agent.op, Op::View(op) if !op.measures());
        if let Some(arm) = self.usual_truth(number, 0).map(arm_for).or_else(|| only(&|arm| arm.any(touches_cell))) {
            return Some((arm, Reason::Edge));
        }
        let [(_, first)] = &switch.cases[..] else { return None };
        let advance = |arm, net, other| Some((arm, Reason::Advance(self.advanced(net, other, is_tail)?)));
        advance(0, first, &switch.default).or_else(|| advance(1, &switch.default, first))
    }

    /// Two numbers are seldom equal.
    fn usual_truth(&self, test: Port, depth: usize) -> Option<bool> {
        const DEEPEST: usize = 8;
        let agent = self.producer(test).filter(|_| depth < DEEPEST)?;
        let either = |truth| agent.inputs.iter().any(|&port| self.usual_truth(port, depth + 1) == Some(truth));
        match verb(agent) {
            "is_eq" | "is_zero" => Some(false),
            "is_ne" => Some(true),
            "not" => self.usual_truth(agent.inputs[0], depth + 1).map(|truth| !truth),
            "and" => either(true).then_some(true),
            "or" => either(false).then_some(false),
            _ => None,
        }
    }

    /// A computed value that `arm` gives where `other` gives zero or a parameter.
    fn advanced(&self, arm: &Net, other: &Net, is_tail: bool) -> Option<Port> {
        let given = |net: &Net| match net.agents.last() {
            Some(last) if is_tail => (last.op == Op::Call(self.id)).then(|| last.inputs.clone()),
            _ => Some(net.results.clone()),
        };
        let is_param = |port| self.origin(port).wire().is_some_and(|wire| wire.index() < self.def.params);
        let advances = |&(new, old): &(Port, Port)| {
            matches!(self.producer(new).map(verb), Some("add" | "sub" | "inc"))
                && (constant(old) == Some(0) || is_param(old))
        };
        given(arm)?.into_iter().zip(given(other)?).find(advances).map(|(new, _)| new)
    }
}
