//! How each wire of a loop changes from one iteration to the next, within a strip.

use rustc_hash::FxHashMap;

use crate::emit::rule::Origins;
use crate::machine::number::evaluate;
use crate::net::{Agent, Def, Op, Port, Scalar, Wire};

/// A wrap that is known to come every few iterations would make every strip too short.
const FEWEST_STEPS: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Steady,
    /// Moves by a fixed stride, modulo 2^32. The stride is given if it is known before the program runs.
    Linear(Option<u32>),
    Irregular,
}

/// How a wire that is not irregular gets its value.
#[derive(Clone)]
pub enum Source<'a> {
    /// A number, or a parameter that does not change.
    Given,
    Counter,
    /// A parameter to which each iteration adds (true) or from which it subtracts these steady ports.
    Induction(Vec<(bool, Port)>),
    /// An agent whose inputs are all steady.
    Hoisted(&'a Agent),
    /// A primitive with a linear operand. The strip must end before that operand leaves the window.
    Derived {
        agent: &'a Agent,
        stride: Stride,
        window: Option<Window>,
    },
}

/// A stride, from the operands of a primitive.
#[derive(Clone, Copy)]
pub enum Stride {
    Zero,
    Same(Port),
    Sum(Port, Port),
    Difference(Port, Port),
    /// The primitive itself, applied to the linear operand's stride in place of that operand.
    Scaled(Port),
}

/// The range within which a primitive treats its `moving` operand linearly, from its other, steady one.
#[derive(Clone, Copy)]
pub struct Window {
    pub moving: Port,
    pub steady: Port,
    pub kind: WindowKind,
}

#[derive(Clone, Copy)]
pub enum WindowKind {
    /// The steady operand's lowest run of ones: `and` keeps those bits.
    LowOnes,
    /// Its lowest run of zeros: `or` and `xor` keep those.
    LowZeros,
    /// The bits that a right shift by it drops.
    ShiftedOut,
    /// One period of a division by it.
    Period,
}

impl WindowKind {
    /// The last position in the window.
    fn last(self, steady: u64) -> u32 {
        let low_bits = |count: u64| if count < 32 { (1 << count) - 1 } else { u32::MAX };
        match self {
            WindowKind::LowOnes => low_bits(steady.trailing_ones().into()),
            WindowKind::LowZeros => low_bits(steady.trailing_zeros().into()),
            WindowKind::ShiftedOut => low_bits(steady),
            WindowKind::Period => (steady as u32).wrapping_sub(1),
        }
    }
}

pub struct Motions<'a> {
    pub def: &'a Def,
    pub origins: &'a Origins,
    producers: FxHashMap<Wire, &'a Agent>,
    counter: Wire,
    next: &'a [Port],
    known: FxHashMap<Wire, (Motion, Source<'a>)>,
}

fn primitive(agent: &Agent) -> &'static str {
    if let Op::Operate(prim) = agent.op { prim.entry().name } else { "" }
}

fn constant(port: Port) -> Option<u64> {
    if let Port::Number(_, bits) = port { Some(bits) } else { None }
}

impl<'a> Motions<'a> {
    /// Nothing, unless each iteration takes exactly one from the counter.
    pub fn new(
        def: &'a Def,
        origins: &'a Origins,
        agents: &[&'a Agent],
        counter: Wire,
        next: &'a [Port],
    ) -> Option<Self> {
        let producers = agents.iter().filter_map(|&agent| Some((*agent.outputs.first()?, agent))).collect();
        let motions = Motions { def, origins, producers, counter, next, known: FxHashMap::default() };
        motions
            .producer(next[counter.index()])
            .is_some_and(|agent| motions.decrements_counter(agent))
            .then_some(motions)
    }

    fn producer(&self, port: Port) -> Option<&'a Agent> {
        self.producers.get(&self.origins.of(port).wire()?).copied()
    }

    fn decrements_counter(&self, agent: &Agent) -> bool {
        primitive(agent) == "Nat.pred" && self.origins.of(agent.inputs[0]) == Port::Wire(self.counter)
    }

    pub fn of(&mut self, port: Port) -> Motion {
        let Some(wire) = self.origins.of(port).wire() else { return Motion::Steady };
        if let Some((motion, _)) = self.known.get(&wire) {
            return *motion;
        }
        // A parameter whose step depends on itself meets this entry.
        self.known.insert(wire, (Motion::Irregular, Source::Given));
        let found = if wire.index() < self.def.params { self.parameter(wire) } else { self.produced(wire) };
        self.known.extend(found.map(|found| (wire, found)));
        self.known[&wire].0
    }

    /// The source of a wire that [`Motions::of`] has found steady or linear.
    pub fn source(&self, wire: Wire) -> Source<'a> {
        self.known[&wire].1.clone()
    }

    fn stride(&mut self, port: Port) -> Option<u32> {
        if let Motion::Linear(stride) = self.of(port) { stride } else { Some(0) }
    }

    fn parameter(&mut self, param: Wire) -> Option<(Motion, Source<'a>)> {
        if param == self.counter {
            return Some((Motion::Linear(Some(u32::MAX)), Source::Counter));
        }
        let steps = self.steps(self.next[param.index()], param)?;
        if steps.is_empty() {
            return Some((Motion::Steady, Source::Given));
        }
        let stride = steps.iter().try_fold(0u32, |total, &(adds, step)| {
            constant(step)
                .map(|step| if adds { total.wrapping_add(step as u32) } else { total.wrapping_sub(step as u32) })
        });
        Some((Motion::Linear(stride), Source::Induction(steps)))
    }

    /// The steady amounts by which `port` differs from `param`.
    fn steps(&mut self, mut port: Port, param: Wire) -> Option<Vec<(bool, Port)>> {
        let mut steps = Vec::new();
        while self.origins.of(port) != Port::Wire(param) {
            let agent = self.producer(port)?;
            let (rest, step) = match (primitive(agent), &agent.inputs[..]) {
                ("U32.inc", &[a]) => (a, (true, Port::Number(Scalar::U32, 1))),
                ("U32.add", &[a, b]) if self.is_fixed(b) => (a, (true, b)),
                ("U32.add", &[a, b]) if self.is_fixed(a) => (b, (true, a)),
                ("U32.sub", &[a, b]) if self.is_fixed(b) => (a, (false, b)),
                _ => return None,
            };
            steps.push(step);
            port = rest;
        }
        Some(steps)
    }

    fn is_fixed(&mut self, port: Port) -> bool {
        self.of(port) == Motion::Steady
    }

    fn produced(&mut self, wire: Wire) -> Option<(Motion, Source<'a>)> {
        let agent = self.producer(Port::Wire(wire))?;
        // The set-up runs these ahead of time, so they must not be able to fail.
        if !matches!(agent.op, Op::Operate(prim) if !prim.entry().checked)
            && !matches!(agent.op, Op::View(op) if op.measures())
        {
            return None;
        }
        let motions: Vec<_> = agent.inputs.iter().map(|&port| self.of(port)).collect();
        if motions.contains(&Motion::Irregular) {
            return None;
        }
        if motions.iter().all(|&motion| motion == Motion::Steady) {
            return Some((Motion::Steady, Source::Hoisted(agent)));
        }
        let (stride, window) = self.linear_rule(agent)?;
        if let Some(Window { moving, steady, kind }) = window
            && let Some(step) = self.stride(moving)
            && constant(steady).map_or(u32::MAX, |bits| kind.last(bits)) / FEWEST_STEPS < (step as i32).unsigned_abs()
        {
            return None;
        }
        let motion = match stride {
            Stride::Zero => Motion::Steady,
            Stride::Same(a) => Motion::Linear(self.stride(a)),
            Stride::Sum(a, b) => Motion::Linear(self.stride(a).zip(self.stride(b)).map(|(a, b)| a.wrapping_add(b))),
            Stride::Difference(a, b) => {
                Motion::Linear(self.stride(a).zip(self.stride(b)).map(|(a, b)| a.wrapping_sub(b)))
            }
            Stride::Scaled(moving) => Motion::Linear(self.scaled(agent, moving)),
        };
        Some((motion, Source::Derived { agent, stride, window }))
    }

    fn scaled(&mut self, agent: &Agent, moving: Port) -> Option<u32> {
        let Op::Operate(prim) = agent.op else { return None };
        let stride = self.stride(moving)?.into();
        let operand = |&port: &Port| if port == moving { Some(stride) } else { constant(port) };
        let second = agent.inputs.get(1).map_or(Some(0), operand)?;
        Some(evaluate(prim.0, operand(&agent.inputs[0])?, second) as u32)
    }

    /// The primitives that keep a value linear. At least one operand is linear, and none is irregular.
    fn linear_rule(&mut self, agent: &Agent) -> Option<(Stride, Option<Window>)> {
        let (a, b) = (agent.inputs[0], agent.inputs.get(1).copied().unwrap_or(Port::Number(Scalar::Nat, 1)));
        let name = primitive(agent);
        let commutes = matches!(name, "U32.mul" | "U32.and" | "U32.or" | "U32.xor");
        let (moving, steady) = if commutes && self.is_fixed(a) { (b, a) } else { (a, b) };
        let window = |kind| Some(Window { moving, steady, kind });
        Some(match name {
            "U32.inc" | "U32.from_nat" => (Stride::Same(a), None),
            "Nat.pred" if self.decrements_counter(agent) => (Stride::Same(a), None),
            "U32.add" => (Stride::Sum(a, b), None),
            "U32.sub" => (Stride::Difference(a, b), None),
            _ if !self.is_fixed(steady) => return None,
            "U32.mul" | "U32.shl" | "U32.shln" => (Stride::Scaled(moving), None),
            "U32.and" => (Stride::Same(moving), window(WindowKind::LowOnes)),
            "U32.or" | "U32.xor" => (Stride::Same(moving), window(WindowKind::LowZeros)),
            "U32.mod" | "U32.wrap" => (Stride::Same(moving), window(WindowKind::Period)),
            "U32.div" => (Stride::Zero, window(WindowKind::Period)),
            "U32.shrn" => (Stride::Zero, window(WindowKind::ShiftedOut)),
            _ => return None,
        })
    }
}
