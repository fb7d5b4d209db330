//! How each wire of a loop changes from one iteration to the next, within a strip.

use rustc_hash::FxHashMap;

use super::condition::{Condition, is_ordered};
use super::course::Course;
use super::verb::{Ring, Window, constant, operand_type, verb};
use bend_net::{Agent, Op, Port, Scalar, Type, ViewOp, Wire};

/// A wrap that is known to come every few iterations would make every strip too short.
const FEWEST_STEPS: u32 = 8;
/// A longer stride is a hash, which wraps at almost every step.
const LONGEST_STRIDE: u32 = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Steady,
    /// The low 32 bits move by a fixed stride, which is given if it is known before the program runs. A linear `Nat`
    /// has a short, known stride, and the whole of it moves by that.
    Linear(Option<u32>),
    Irregular,
}

pub fn is_short(stride: u32) -> bool {
    (stride as i32).unsigned_abs() <= LONGEST_STRIDE
}

/// How a wire that is not irregular gets its value.
#[derive(Clone)]
pub enum Source<'a> {
    /// A parameter to which each iteration adds (true) or from which it subtracts these steady ports, if any.
    Parameter(Vec<(bool, Port)>),
    /// An agent whose inputs are all steady.
    Hoisted(&'a Agent),
    Ring(&'a Agent, Ring),
    /// The strip must end before `moving` leaves the window.
    Windowed {
        agent: &'a Agent,
        window: Window,
        moving: Port,
        steady: Port,
    },
    /// The result is this operand for as long as the condition holds: a `min`, a `max` or a widening.
    Passed(Port, Condition),
}

pub struct Motions<'a, 'c> {
    pub course: &'c Course<'a>,
    /// The views that the loop writes. Nothing, if they may have other names.
    written: Option<Vec<Port>>,
    known: FxHashMap<Wire, (Motion, Source<'a>)>,
}

impl<'a, 'c> Motions<'a, 'c> {
    pub fn new(course: &'c Course<'a>, aliases_arrays: bool) -> Self {
        let writes = course.agents.iter().filter(|agent| matches!(agent.op, Op::View(op) if !op.only_reads()));
        let written: Vec<_> = writes.map(|agent| course.origin(agent.inputs[0])).collect();
        let written = (!aliases_arrays || written.is_empty()).then_some(written);
        Motions { course, written, known: FxHashMap::default() }
    }

    pub fn of(&mut self, port: Port) -> Motion {
        let Some(wire) = self.course.origin(port).wire() else { return Motion::Steady };
        if let Some((motion, _)) = self.known.get(&wire) {
            return *motion;
        }
        // A parameter whose step depends on itself meets this entry.
        self.known.insert(wire, (Motion::Irregular, Source::Parameter(Vec::new())));
        let found = if wire.index() < self.course.def.params { self.parameter(wire) } else { self.produced(wire) };
        self.known.extend(found.map(|found| (wire, found)));
        self.known[&wire].0
    }

    /// The source of a wire that [`Motions::of`] has found steady or linear.
    pub fn source(&self, wire: Wire) -> Source<'a> {
        self.known[&wire].1.clone()
    }

    fn is_steady(&mut self, port: Port) -> bool {
        self.of(port) == Motion::Steady
    }

    fn stride(&mut self, port: Port) -> Option<u32> {
        if let Motion::Linear(stride) = self.of(port) { stride } else { Some(0) }
    }

    fn parameter(&mut self, param: Wire) -> Option<(Motion, Source<'a>)> {
        let (first, others) = self.course.calls.split_first()?;
        let steps = self.steps(first[param.index()], param)?;
        if others.iter().any(|call| self.steps(call[param.index()], param).as_ref() != Some(&steps)) {
            return None;
        }
        let stride = steps.iter().try_fold(0u32, |total, &(adds, step)| {
            let step = constant(step)? as u32;
            Some(if adds { total.wrapping_add(step) } else { total.wrapping_sub(step) })
        });
        let motion = if steps.is_empty() { Motion::Steady } else { Motion::Linear(stride) };
        Some((motion, Source::Parameter(steps)))
    }

    /// The steady amounts by which `port` differs from `param`.
    fn steps(&mut self, mut port: Port, param: Wire) -> Option<Vec<(bool, Port)>> {
        let (mut steps, ty) = (Vec::new(), self.course.def.wires[param.index()]);
        while self.course.origin(port) != Port::Wire(param) {
            let agent = self.course.producer(port).filter(|agent| self.course.def.type_of(agent.inputs[0]) == ty)?;
            let (rest, adds, step) = match Ring::of(agent)? {
                Ring::Add(a @ Port::Number(..), b) => (b, true, a),
                Ring::Add(a, b) if self.is_steady(b) => (a, true, b),
                Ring::Add(a, b) if self.is_steady(a) => (b, true, a),
                Ring::Subtract(a, b) if self.is_steady(b) => (a, false, b),
                _ => return None,
            };
            // Any chain of such steps has a short stride, since a body is not long.
            if ty == Type::NAT && constant(step).is_none_or(|step| step > 0x1000) {
                return None;
            }
            steps.push((adds, self.course.origin(step)));
            port = rest;
        }
        Some(steps)
    }

    fn produced(&mut self, wire: Wire) -> Option<(Motion, Source<'a>)> {
        // The set-up runs these ahead of time, so they must have no effect.
        let agent = self.course.producer(Port::Wire(wire)).filter(|agent| self.is_pure(agent))?;
        let motions: Vec<_> = agent.inputs.iter().map(|&port| self.of(port)).collect();
        if motions.contains(&Motion::Irregular) {
            return None;
        }
        if motions.iter().all(|&motion| motion == Motion::Steady) {
            return Some((Motion::Steady, Source::Hoisted(agent)));
        }
        let (motion, source) = match (Ring::of(agent), Window::of(agent)) {
            (Some(ring), _) => (Motion::Linear(self.ring_stride(ring)?), Source::Ring(agent, ring)),
            (_, Some(window)) => self.windowed(agent, window)?,
            _ => self.passed(agent)?,
        };
        let is_exact = matches!(motion, Motion::Linear(Some(stride)) if is_short(stride));
        (is_exact || self.course.def.wires[wire.index()] != Type::NAT).then_some((motion, source))
    }

    fn is_pure(&self, agent: &Agent) -> bool {
        match agent.op {
            Op::Operate(_) => true,
            Op::View(ViewOp::Get(_)) => {
                let ty = self.course.def.wires[agent.outputs[0].index()];
                let view = self.course.origin(agent.inputs[0]);
                ty == Type::U32 && self.written.as_ref().is_some_and(|written| !written.contains(&view))
            }
            Op::View(op) => op.measures(),
            _ => false,
        }
    }

    /// Nothing, if the result is not linear.
    fn ring_stride(&mut self, ring: Ring) -> Option<Option<u32>> {
        let mut scaled = |moving, by, scale: fn(u32, u64) -> Option<u32>| {
            self.is_steady(by).then(|| scale(self.stride(moving)?, constant(by)?))
        };
        // A product that overflows is as good as unknown, and no `Nat` may have such a stride.
        let multiply = |stride, by| Some((stride as i32).checked_mul(i32::try_from(by).ok()?)? as u32);
        let wrapping = |stride: u32, by: u64| Some(stride.wrapping_mul(by as u32));
        match ring {
            Ring::Multiply(a, b) => {
                let is_nat = [a, b].iter().any(|port| matches!(port, Port::Number(Scalar::Nat, _)));
                let scale = if is_nat { multiply } else { wrapping };
                scaled(a, b, scale).or_else(|| scaled(b, a, scale))
            }
            Ring::ShiftLeft(a, by) => scaled(a, by, |stride, by| Some(if by < 32 { stride << by } else { 0 })),
            Ring::Add(a, b) => Some(self.stride(a).zip(self.stride(b)).map(|(a, b)| a.wrapping_add(b))),
            Ring::Subtract(a, b) => Some(self.stride(a).zip(self.stride(b)).map(|(a, b)| a.wrapping_sub(b))),
        }
    }

    /// The two operands, with the one that moves first.
    fn moving_and_steady(&mut self, agent: &Agent, commutes: bool) -> Option<(Port, Port)> {
        let &[a, b] = &agent.inputs[..] else { return None };
        if self.is_steady(b) { Some((a, b)) } else { (commutes && self.is_steady(a)).then_some((b, a)) }
    }

    fn windowed(&mut self, agent: &'a Agent, window: Window) -> Option<(Motion, Source<'a>)> {
        let (moving, steady) = self.moving_and_steady(agent, window.commutes())?;
        let (stride, last) = (self.stride(moving), constant(steady).map_or(u32::MAX, |bits| window.last(bits)));
        if stride.is_some_and(|stride| last / FEWEST_STEPS < (stride as i32).unsigned_abs()) {
            return None;
        }
        let motion = if window.follows() { Motion::Linear(stride) } else { Motion::Steady };
        Some((motion, Source::Windowed { agent, window, moving, steady }))
    }

    fn passed(&mut self, agent: &Agent) -> Option<(Motion, Source<'a>)> {
        let scalar = operand_type(agent).filter(|&scalar| is_ordered(scalar))?;
        let (moving, low, high) = match verb(agent) {
            "min" => self.moving_and_steady(agent, true).map(|(moving, bound)| (moving, moving, bound))?,
            "max" => self.moving_and_steady(agent, true).map(|(moving, bound)| (moving, bound, moving))?,
            "to_nat" => (agent.inputs[0], Port::Number(scalar, 0), agent.inputs[0]),
            _ => return None,
        };
        Some((self.of(moving), Source::Passed(moving, Condition::Below { low, high, gap: 0 })))
    }
}
